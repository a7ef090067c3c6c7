// An attempt is one approved message of a payment. A payment has another only once the earlier ones cannot land.
import { merged } from "../decision/merged.js";

export const OUTCOMES = ["not_signed", "signed", "confirmed", "failed", "expired", "unknown"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** What was learnt about one message. */
export interface OutcomeData {
  messageHash: string;
  outcome: Outcome;
  /** Whether it can no longer land, or has landed in a finalized block. */
  isFinal?: boolean;
  signature?: string | undefined;
}

export interface Attempt extends OutcomeData {
  /** When it was approved or signed, whichever is later. */
  at: number;
  /** Some signers never give the same signature twice. Then the absence of one id proves nothing. */
  hasTwoIds?: boolean;
}

/** False only where it is proven that the message moved no money, and never will. */
export const mayPay = ({ outcome, isFinal }: Attempt): boolean =>
  !isFinal || outcome === "confirmed" || outcome === "unknown";

/** Whether the chain may have more to say about it. */
export const isOpen = ({ outcome, isFinal }: Attempt): boolean => !isFinal || outcome === "unknown";

/** The attempt that speaks for the payment. */
export const leadingAttempt = (attempts: readonly Attempt[]): Attempt | undefined =>
  attempts.find(({ outcome }) => outcome === "confirmed") ?? attempts.findLast(mayPay) ?? attempts.at(-1);

const isFromChain = ({ outcome }: OutcomeData) => ["confirmed", "failed", "expired"].includes(outcome);

/** Adds news to an attempt. What the chain has shown is not unlearnt, as when a node forgets a recent status. */
export function withNews(was: Attempt | undefined, news: OutcomeData, now: number): Attempt {
  if (!was) return merged(news, { at: now });
  const hasTwoIds = was.hasTwoIds || (!!was.signature && !!news.signature && was.signature !== news.signature);
  const known = hasTwoIds ? { ...was, hasTwoIds } : was;
  const hasLanded = news.outcome === "confirmed" || news.outcome === "failed";
  if (was.outcome === "confirmed" && was.isFinal) return known;
  if (isFromChain(was) && (!isFromChain(news) || (was.isFinal && news.outcome !== "confirmed"))) return known;
  // Approved once more, which says nothing new about a message that is out.
  const isApproval = !news.isFinal && (news.outcome === "not_signed" || news.outcome === "unknown");
  if (isApproval && was.outcome !== "not_signed") return known;

  const isDoubtful = news.outcome === "expired" && (hasTwoIds || was.outcome === "confirmed");
  return merged(known, {
    outcome: isDoubtful ? "unknown" : news.outcome,
    isFinal: news.isFinal,
    signature: hasLanded ? (news.signature ?? was.signature) : (was.signature ?? news.signature),
    at: was.outcome === "not_signed" ? now : was.at,
  });
}
