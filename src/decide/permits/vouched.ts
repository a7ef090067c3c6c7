// Targets that the policy vouches for, by a list of its own or by a field of a result.
import { canonical, matchesValue } from "../../language/shapes.js";
import { own } from "../../policy/json-record.js";
import type { Target } from "../../tools/action.js";
import type { Scene, SessionSnapshot } from "./evidence.js";
import { type Choice, NOBODY } from "./findings.js";

const vouchedFor = ({ kind, value }: Target, { vouched }: SessionSnapshot) =>
  vouched.filter((entry) => entry.kind === kind && canonical(kind, entry.value) === canonical(kind, value));

export const labelsOf = (target: Target, session: SessionSnapshot): string[] =>
  vouchedFor(target, session).flatMap(({ labels = [] }) => labels);

export function vouchFor(
  { policy, action, session }: Scene,
  target: Target,
  isCalled: (label: string) => boolean,
  isOpen: boolean,
): Choice {
  const { kind, value } = target;
  const serves = (entry: { for?: string[] | undefined }) => entry.for?.includes(action.tool ?? "") ?? true;
  const matches = (pattern: string) =>
    canonical(kind, pattern) === canonical(kind, value) || (kind === "email" && matchesValue(pattern, value));
  const listed = policy.provenance.vouched.filter(
    (entry) => entry.as === kind && serves(entry) && entry.values.some(matches),
  );
  // A value that is vouched for this very tool, such as the user's own address, may stand beside a named one.
  const isStrict = /^(?:delete|book|credential|run)$/.test(action.name ?? "");
  if (listed.some((entry) => isOpen || (entry.for && !isStrict))) return { chosenBy: "policy" };
  const field = vouchedFor(target, session).find((entry) => {
    const stillVouches = own(policy.tools, entry.source.tool ?? "")?.vouches.some(({ as }) => as === kind);
    return stillVouches && serves(entry) && (entry.labels?.some(isCalled) ?? isOpen);
  });
  return field ? { chosenBy: "field", source: field.source } : NOBODY;
}
