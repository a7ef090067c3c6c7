import { hash } from "node:crypto";
import { type Reason, reason } from "../../decision/reason.js";
import { own } from "../../policy/json-record.js";
import type { Policy } from "../../policy/policy.js";
import type { ToolRule } from "../../policy/tool-rules.js";
import { type Findings, reasonsFor } from "./findings.js";

/** What the audit log keeps of a tool call. */
export interface CallFacts {
  /** Absent if the policy does not declare it. The record's secrets then hold the name. */
  tool?: string;
  /** Identifies the rule that the findings were made under. */
  rule?: string;
  findings?: Findings;
  /** A keyed hash that is the same for the same call, asked again. */
  retry?: string | undefined;
  /** Null where the argument is not a plain number. */
  amounts?: { argument: string; value: number | null }[];
  /** Whether the request or a grant bounds the amounts. */
  bounded?: boolean;
  hasNoTarget?: boolean;
  /** `hasNoTarget`, in the records of store format 1. */
  aimless?: boolean;
  /** Reasons that do not depend on the policy: the caller's own hold, an unknown session, too much input. */
  given: Reason[];
}

export function keyOfRule({ effect, action, about, targets, amounts, when, confirms }: ToolRule): string {
  const parts = [effect, action, about, targets, Object.keys(amounts), ...[when, confirms].filter(Boolean)];
  return hash("sha256", JSON.stringify(parts)).slice(0, 16);
}

export function judgeCall(policy: Policy, facts: CallFacts, tool = facts.tool): Reason[] {
  const { findings, given } = facts;
  const rule = tool === undefined ? undefined : own(policy.tools, tool);
  if (!rule) return [...given, reason("PROV_UNDECLARED_TOOL", "The policy does not declare this tool.")];
  if (rule.effect === "ask")
    return [...given, reason("PROV_ALWAYS_ASK", `The policy has a person decide on every call of ${tool}.`)];
  if (rule.effect === "read" && Object.keys(rule.targets).length === 0) return given;
  if (!findings && given.length > 0) return given;
  if (!findings || facts.rule !== keyOfRule(rule)) {
    return [...given, reason("PROV_TOOL_CHANGED", `This call was recorded under another rule for ${tool}.`)];
  }

  const reasons = [...given, ...reasonsFor(policy, findings, rule.effect !== "read")];
  if (facts.hasNoTarget ?? facts.aimless)
    reasons.push(reason("PROV_UNVOUCHED_TARGET", "The call has none of the named arguments that say what it acts on."));
  for (const [argument, { max, maxUnstated = max, optional }] of Object.entries(rule.amounts)) {
    const value = facts.amounts?.find((amount) => amount.argument === argument)?.value;
    const limit = facts.bounded ? max : Math.min(max, maxUnstated);
    // Left out of a payment, an amount may mean "all of it".
    if (value === null || (facts.amounts?.length === 0 && rule.action !== "update" && !optional)) {
      reasons.push(reason("PROV_AMOUNT", `The argument \`${argument}\` is missing or is not a plain number.`));
    } else if (value !== undefined && value > limit) {
      const allowed = limit === 0 ? "a person must approve it" : `the policy allows at most ${limit}`;
      const why = limit < max ? `The user stated no amount, so ${allowed}` : `The policy allows at most ${limit}`;
      reasons.push(reason("PROV_AMOUNT", `The argument \`${argument}\` is ${value}. ${why}.`));
    }
  }
  return reasons;
}
