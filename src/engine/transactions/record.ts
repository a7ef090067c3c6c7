import type { TransactionFacts } from "../../decide/case.js";
import type { Facts } from "../../decide/facts.js";
import type { GroundingFacts } from "../../decide/permits/session.js";
import type { PortfolioFacts } from "../../decide/portfolio.js";
import type { Reason } from "../../decision/reason.js";
import type { Claim } from "../../language/intent/claim.js";
import { fromPlainJson } from "./bigint-json.js";

/** A transaction's `Subject.facts`. */
export interface TransactionRecord {
  /** In base64, without signatures. Absent for input that was no transaction. */
  transaction?: string;
  /** The same way: what we sign in its place, with assertions or a wrapper. */
  final?: string;
  /** In base64, in place of a transaction: a plain message to sign. */
  message?: string;
  intent?: string | Claim;
  /** The agent's free text. It is only shown to people. */
  reason?: string;
  /** Whether it could not land without our signature. Judging it again may happen where no key is. */
  needsUs?: boolean;
  /** Against what it would have our key do, or against its going out without our assertions. */
  objections?: Reason[];
  /** `TransactionFacts` as plain JSON. Absent when it was refused before it could be judged. */
  judged?: unknown;
  refusal?: Reason;
  grounding?: GroundingFacts;
  /** `PortfolioFacts` as plain JSON, where the policy limited the portfolio. */
  portfolio?: unknown;
}

/** The facts that a recorded transaction was decided on. */
export function recordedFacts(record: TransactionRecord): Omit<Facts, "id" | "actionKey"> {
  const { judged, refusal, grounding, portfolio, message, objections = [] } = record;
  if (message !== undefined) return { given: [], message: Buffer.from(message, "base64") };
  if (refusal) return { given: [refusal] };
  return {
    given: objections,
    transaction: fromPlainJson(judged) as TransactionFacts,
    recorded: { grounding, portfolio: fromPlainJson(portfolio) as PortfolioFacts | undefined },
  };
}
