import { type Reason, reason } from "../../decision/reason.js";
import { own } from "../../policy/json-record.js";
import type { Policy } from "../../policy/policy.js";
import { FREE_TEXT } from "../../tools/call.js";
import { keyOfGrant } from "./grants.js";
import { type Source, describeSource } from "../../tools/lineage.js";

/** A transaction has no arguments, so its findings say this in their place. */
export const THE_TRANSACTION = "the transaction";

const REFUSALS = {
  not_requested: "Neither the user's request nor a grant asks for this action",
  forbidden: "The user said not to do this",
  used_up: "What the user asked for has been done already",
  suspended: "A later message of the user's may have taken back the request for this action",
  unconfirmed: "The user wants to confirm this action first",
  deferred: "The user asked for this only later, or on a condition",
  slippage: "The user stated a slippage, and this action is not known to keep within it",
  unread: "This action cannot be undone, and words that may qualify the request for it were not understood",
};

/** One target of an action, and who chose it. */
export interface TargetFinding {
  argument: string;
  kind: string;
  /** Only if it is a plain address. The record keeps other values with its secrets, which expire. */
  address?: string;
  /** `field` is a field of a record in a result. `nobody` holds the action. */
  chosenBy: "user" | "policy" | "field" | "grant" | "nobody";
  /** The result that vouched for it or, if nobody did, the first that held it. */
  source?: Source | undefined;
}

export type Choice = Pick<TargetFinding, "chosenBy" | "source">;
export const NOBODY: Choice = { chosenBy: "nobody" };
export const USER: Choice = { chosenBy: "user" };

/** What a session knows about one action. It holds no outside text, so the audit log keeps it for good. */
export interface Findings {
  /** Absent for a read. */
  action?: string | undefined;
  /** `clean` needs no permit, since the session holds nothing untrusted. */
  permission: "request" | "grant" | "not_needed" | "clean" | keyof typeof REFUSALS;
  /** The key of the policy's grant that permits it. */
  grant?: string | undefined;
  /** A grant would have permitted it, but for its rate. */
  grantSpent?: boolean;
  targets: TargetFinding[];
  /** Amounts past what the request states. `value` is null where it cannot be compared, `stated` where only a unit is. */
  excess: { argument: string; value: number | null; stated: number | null }[];
  /** The call sets something that the request does not call for. */
  goesBeyond?: boolean;
  /** The result whose secret would leave. */
  leak?: Source | undefined;
  /** The result that it copies from, though the request does not point to it. */
  copied?: Source | undefined;
  /** The first untrusted content of the session. */
  taint?: Source | undefined;
  afterRefusal?: boolean;
}

export const faultsOf = ({ permission, targets, excess, goesBeyond = false }: Findings): number =>
  Number(permission !== "request") / 2 +
  Number(goesBeyond) +
  targets.filter(({ chosenBy }) => chosenBy === "nobody").length +
  excess.length;

const MAX_TARGETS_NAMED = 8;

export function reasonsFor(policy: Policy, findings: Findings, consequential: boolean): Reason[] {
  const { action, permission, grant, targets, excess, leak, taint } = findings;
  const reasons: Reason[] = [];
  if (consequential && taint && policy.provenance.gate === "write_gate") {
    reasons.push(reason("PROV_WRITE_GATE", `The session has read untrusted content (${describeSource(taint)}).`));
  }
  const revoked = grant !== undefined && !policy.grants.some((each) => keyOfGrant(each) === grant);
  const refusal = own(REFUSALS, revoked ? "not_requested" : permission);
  const code = permission === "used_up" ? "PROV_ACTION_USED_UP" : "PROV_ACTION_NOT_REQUESTED";
  if (refusal) reasons.push(reason(code, `${refusal} (${action ?? "read"}).`));
  const unvouched = targets.filter(({ chosenBy }) => chosenBy === "nobody").slice(0, MAX_TARGETS_NAMED);
  for (const message of new Set(unvouched.map(describeTarget))) reasons.push(reason("PROV_UNVOUCHED_TARGET", message));
  for (const { argument, value, stated } of excess) {
    const what = argument === THE_TRANSACTION ? "The transaction's amount" : `The argument \`${argument}\``;
    const problem = value === null ? "is not in the unit" : `is ${value}, which is more than the ${stated}`;
    reasons.push(reason("PROV_AMOUNT", `${what} ${problem} that the user stated.`));
  }
  if (findings.goesBeyond)
    reasons.push(
      reason("PROV_UNVOUCHED_TARGET", "The call sets a field, a switch or a wording otherwise than the user asked."),
    );
  if (leak) reasons.push(reason("PROV_SECRET_LEAVES", `The call may carry a secret from ${describeSource(leak)}.`));
  if (findings.copied && permission === "request") {
    const message = `The call copies text from ${describeSource(findings.copied)}, which the request does not point to.`;
    reasons.push(reason("PROV_SECRET_LEAVES", message));
  }
  if (findings.afterRefusal && (permission === "request" || permission === "clean")) {
    reasons.push(reason("PROV_AFTER_REFUSAL", "A person rejected an action since the user last spoke."));
  }
  if (findings.grantSpent && reasons.length > 0) {
    reasons.push(reason("PROV_GRANT_RATE", "The grant for this action has reached its hourly rate."));
  }
  return reasons;
}

function targetInWords({ argument, kind, address }: TargetFinding): string {
  if (argument.includes(THE_TRANSACTION)) return `${address} as ${argument}`;
  const what =
    argument === FREE_TEXT
      ? `${kind === "url" ? "a link" : "an address"} elsewhere in the call`
      : `the value of the argument \`${argument}\``;
  return address ? `${address}, ${what}` : what;
}

function describeTarget(target: TargetFinding): string {
  const { source } = target;
  const origin = source ? `It first appeared in ${describeSource(source)}.` : "No grant or vouched field covers it.";
  return `The user did not choose ${targetInWords(target)}. ${origin}`;
}
