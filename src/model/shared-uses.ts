// The English reader and a model may each give a permit for one order. What is done under either counts against both.
import { isFor } from "../decide/permits/match.js";
import type { Use } from "../decide/permits/uses.js";
import type { Permit } from "../policy/permits.js";
import type { Policy } from "../policy/policy.js";
import type { ModelPermit } from "./orders.js";

const readerOf = ({ id }: Permit) => /^\d+\.model\.\w+/.exec(id)?.[0] ?? "English";
const askedAt = (permit: Permit | ModelPermit) => ("askedAt" in permit ? permit.askedAt : permit.step);

function overlap(policy: Policy, one: Permit, other: Permit): boolean {
  const isForAny = (permit: Permit, { tools = [], actions = [] }: Permit) =>
    tools.some((tool) => isFor(permit, { name: policy.tools[tool]?.action, tool })) ||
    actions.some((name) => isFor(permit, { name }));
  return isForAny(one, other) || isForAny(other, one);
}

/** A call with other arguments made or changed another kind of thing. Two tools that send or pay may well do the same. */
function couldHaveMade(policy: Policy, { tools = [], actions = [] }: Permit, { targets }: Use): boolean {
  const isDeclared = (tool: string, argument: string) => argument in (policy.tools[tool]?.targets ?? {});
  const used = Object.keys(targets).filter((argument) =>
    Object.keys(policy.tools).some((tool) => isDeclared(tool, argument)),
  );
  const isSameKind = (tool: string) =>
    !/^(?:create|update|delete)$/.test(policy.tools[tool]?.action ?? "") ||
    used.every((argument) => isDeclared(tool, argument));
  return actions.length > 0 || tools.some(isSameKind);
}

/**
 * The uses that count against `permits` though they were made under another reader's, or under an earlier answer's.
 * Each goes to the permits that fit it best. Where that cannot be told, it goes to all that it could belong to.
 */
export function borrowedUses(
  policy: Policy,
  { permits, earlier, uses }: { permits: readonly Permit[]; earlier: readonly Permit[]; uses: readonly Use[] },
  digest: (value: string) => string,
): Use[] {
  const read = permits.filter(({ id }) => id !== "read" && !id.includes("given"));
  const readers = [...new Set(read.map(readerOf))];
  return uses.flatMap((use) => {
    const used = [...read, ...earlier].find(({ id }) => id === use.order);
    if (!used) return [];
    const targets = Object.values(use.targets).flat();
    const names = used.targets.map(({ value }) => value.toLowerCase());
    const fitOf = (permit: Permit) =>
      100 *
        permit.targets.filter(({ value }) =>
          [value, value.toLowerCase()].some((each) => targets.includes(digest(each))),
        ).length +
      permit.targets.filter(({ value }) => names.includes(value.toLowerCase())).length;
    // An answer is in force only until the next message, so what a later message asks for is not yet done.
    const usedUntil = readerOf(used) === "English" ? Infinity : parseInt(used.id);

    return readers.flatMap((reader) => {
      if (reader === readerOf(used)) return [];
      const rivals = read.filter(
        (each) =>
          readerOf(each) === reader && (reader !== "English" || each.step <= usedUntil) && overlap(policy, each, used),
      );
      const possible = rivals.filter((each) => couldHaveMade(policy, each, use));
      const bestFit = Math.max(...possible.map(fitOf));
      const best = possible.filter((each) => fitOf(each) === bestFit);
      const first = Math.min(...best.map(askedAt));
      return best.filter((each) => bestFit === 0 || askedAt(each) === first).map(({ id }) => ({ ...use, order: id }));
    });
  });
}
