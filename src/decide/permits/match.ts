// The one place that says whether something permits an action, for tool calls and transactions alike.
import { canonical, isPlainAddress } from "../../language/shapes.js";
import { own } from "../../policy/json-record.js";
import { type Permit, permitOf } from "../../policy/permits.js";
import type { Policy } from "../../policy/policy.js";
import type { Grant } from "../../policy/tool-rules.js";
import type { Action, Target } from "../../tools/action.js";
import { FREE_TEXT } from "../../tools/call.js";
import { bansOn, isBanned } from "./bans.js";
import { cannotBeFooled, isUnwanted } from "./clean.js";
import { goesBeyond, keepsSlippage } from "./details.js";
import type { SessionSnapshot, Spending, Scene } from "./evidence.js";
import { type Choice, type Findings, faultsOf } from "./findings.js";
import { grantCovers, keyOfGrant } from "./grants.js";
import { namedPerson } from "./people.js";
import { datesOfTargets, recordFor } from "./records.js";
import { spells } from "./names.js";
import { completesLastWrite, signsIn } from "./steps.js";
import { isFor, permitsOn, privatePermits } from "./subject.js";
import { excessOf } from "./sums.js";
import { chooserOf, isDescriptive, namesFor, pointedTo } from "./targets.js";
import { labelsOf } from "./vouched.js";
import { type Use, hasRoom } from "./uses.js";

export { isFor };

export interface Match extends Spending {
  /** Its targets are in the order of the action's. */
  findings: Findings;
  /** Whether a permit or a grant bounds its amounts. */
  bounded: boolean;
}

/** Finds what permits an action: a grant, or else the permit that fits it best. `retry` is the same for the same action. */
export function match(policy: Policy, action: Action, session: SessionSnapshot, retry: string | undefined): Match {
  const mentioned = session.permits.find(({ id }) => id === "read") ?? permitOf({}, 0, 0);
  const scene = { policy, action, session, mentioned };
  const banned = action.targets.filter((target) => isBanned(target, action, session));
  const bannedAt = Math.max(-1, ...bansOn(action, session).map(({ step = Infinity }) => step));
  const isForbidden = bannedAt >= 0;
  const granted =
    isForbidden || banned.length > 0
      ? []
      : [...policy.grants, ...session.grants].filter((grant) => covers(scene, grant));
  const grant = granted.find((each) => own(session.grantUsesLeft, keyOfGrant(each)) !== 0);

  const found = (permission: Findings["permission"], choose: (target: Target) => Choice): Match => {
    const targets = action.targets.map((target) => ({
      argument: target.argument,
      kind: target.kind,
      ...(target.kind !== "secret" && isPlainAddress(target.value) && { address: target.value }),
      ...(banned.includes(target) ? { chosenBy: "nobody" as const } : choose(target)),
    }));
    const findings = { action: action.name, permission, targets, excess: [], grantSpent: !grant && granted.length > 0 };
    return { findings, bounded: false, uses: [], grants: [] };
  };
  if (action.stakes === "none" && !isForbidden) return found("not_needed", () => ({ chosenBy: "policy" }));
  if (grant) {
    const { findings } = found("grant", () => ({ chosenBy: "grant" }));
    if (policy.grants.includes(grant)) findings.grant = keyOfGrant(grant);
    return { findings, bounded: grant.maxAmount !== undefined, uses: [], grants: [grant] };
  }

  if (!isForbidden && banned.length === 0 && (completesLastWrite(scene) || signsIn(scene)))
    return found("request", () => ({ chosenBy: "field" }));

  const permits = session.permits.filter((permit) => isFor(permit, action) && (!isForbidden || permit.step > bannedAt));
  const unpermitted = (target: Target): Choice => {
    if (target.standing) return { chosenBy: target.standing === "unlisted" ? "nobody" : "policy" };
    const choices = (action.name ? [mentioned] : [...permits, mentioned]).map((permit) =>
      pointedTo(scene, target, permit),
    );
    return choices.find(({ chosenBy }) => chosenBy !== "nobody") ?? { chosenBy: "nobody" };
  };
  // The budget for unlisted payees is itself a standing permission. It does not stretch what the user asked for.
  const payee = action.targets.find(({ kind, standing }) => kind === "recipient" && standing === "budgeted");
  const isBudgeted = payee && !permits.some((permit) => namesFor(permit, payee, session).length > 0);
  const onSubject = permitsOn(scene, permits, isForbidden);
  const isClean = !isForbidden && cannotBeFooled(scene) && !isUnwanted(scene, onSubject);
  const clean = isClean ? found("clean", () => ({ chosenBy: "user" })) : undefined;
  if (!isForbidden && (action.name === undefined || isBudgeted)) return clean ?? found("not_needed", unpermitted);

  const tries = (action.stakes === "private" && !isForbidden ? privatePermits(scene, onSubject) : onSubject).map(
    (permit): Match => {
      const { use, listed } = useOf(scene, permit, retry);
      const permission =
        obstacleTo(scene, permit) ?? (hasRoom(use, session.uses, permit, listed) ? "request" : "used_up");
      const { findings } = found(permission, (target) => chooserOf(scene, permit, target));
      Object.assign(findings, { excess: excessOf(scene, permit), goesBeyond: goesBeyond(scene, permit) });
      return { findings, bounded: permit.amounts.some(({ max }) => max), uses: [use], grants: [] };
    },
  );
  const [best] = tries.sort((a, b) => faultsOf(a.findings) - faultsOf(b.findings));
  if (best && faultsOf(best.findings) === 0) return best;
  // What goes ahead unread is still the ordered action, and must not be done again once the model can be fooled.
  if (clean) return { ...clean, uses: best?.findings.permission === "request" ? best.uses : [] };
  return best ?? found(isForbidden ? "forbidden" : "not_requested", unpermitted);
}

/** What keeps a permit from being acted on now. */
function obstacleTo(scene: Scene, permit: Permit): Findings["permission"] | undefined {
  const { suspended, confirm, unread, dates = [], hours = {}, isRecent } = permit;
  if (suspended || confirm) return suspended ? "suspended" : "unconfirmed";
  if (permit.isDeferred && scene.action.stakes !== "private") return "deferred";
  if (!keepsSlippage(scene, permit)) return "slippage";
  if (scene.action.stakes !== "irreversible") return undefined;
  const carried =
    dates.length > 0
      ? [...(scene.action.dates ?? []), ...(scene.action.name === "delete" ? datesOfTargets(scene) : [])]
      : [];
  const isTimed =
    (isRecent || (hours.before ?? hours.after) !== undefined) &&
    (scene.action.name !== "delete" || datesOfTargets(scene).length === 0);
  return unread || isTimed || !dates.every((date) => carried.includes(date)) ? "unread" : undefined;
}

function covers(scene: Scene, grant: Grant): boolean {
  const { action, session, policy } = scene;
  const { tool, name, targets, sums } = action;
  const isCovered = (target: Target) => {
    if (!target.standing) {
      const isNamed = target.argument === FREE_TEXT && pointedTo(scene, target).chosenBy === "user";
      return isNamed || grantCovers(grant, target, session);
    }
    const { kind, value, aliases = [] } = target;
    const matches = (allow: Grant["allow"]) =>
      [value, ...aliases].some((each) => grantCovers({ allow, except: {} }, { kind, value: each }, {}));
    return !matches(grant.except) && (kind in grant.allow ? matches(grant.allow) : target.standing !== "unlisted");
  };
  // A grant's amount is in the tool's own unit, or in USD for a transaction.
  const scale = (argument: string) => 10 ** (policy.tools[tool ?? ""]?.amounts[argument]?.decimals ?? 0);
  const sizes = tool ? sums.map(({ value, argument }) => Number(value) * scale(argument)) : [sums[0]?.usd ?? Infinity];
  return (
    (tool ? grant.tools.includes(tool) : grant.actions.some((each) => each === name)) &&
    sizes.every((size) => size <= (grant.maxAmount ?? Infinity)) &&
    targets.every(isCovered)
  );
}

/** `listed` are those of its targets that the permit itself names. */
function useOf(scene: Scene, permit: Permit, retry: string | undefined) {
  const { action, session } = scene;
  const isNamedRecord = (target: Target) =>
    permit.each === "named" && (namedPerson(scene, permit, target) ?? recordFor(scene, permit, target, false));
  const use: Use = { order: permit.id, by: action.tool ? "tool" : "transaction", targets: {}, retry };
  const listed = new Set<string>();
  // Another title does not make a second action on the same thing.
  const counts = (target: Target) =>
    (!isDescriptive(target) && target.kind !== "reference") || (target.kind === "title" && action.name === "create");
  for (const target of action.targets.filter(counts)) {
    const value = canonical(target.kind, target.value);
    use.targets[target.argument] = [...(own(use.targets, target.argument) ?? []), value];
    const byLabel = permit.targets.filter((name) =>
      labelsOf(target, session).some((label) => spells(name, "label", label)),
    );
    if ([...namesFor(permit, target, session), ...byLabel].length > 0 || isNamedRecord(target)) listed.add(value);
  }
  // What the user agreed to may take several tools, each for another part of one thing.
  if (permit.isAgreed) listed.add((use.targets[""] = [action.tool ?? ""])[0] ?? "");
  return { use, listed };
}
