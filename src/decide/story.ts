// One action, however many records it has. It is a summary of those records, made by folding them in one at a time.
import type { Verdict } from "../decision/codes.js";
import type { Decision } from "../decision/decision.js";
import type { Exposure } from "../decision/judgment.js";
import { merged } from "../decision/merged.js";
import { type Attempt, OUTCOMES, type OutcomeData, leadingAttempt, mayPay, withNews } from "./attempts.js";
import type { Landing } from "./facts.js";

export const STATES = ["blocked", "held", "accepted", "rejected", "lapsed", "approved", ...OUTCOMES.slice(1)] as [
  ActionState,
  ...ActionState[],
];
export type ActionState =
  | ("blocked" | "held" | "accepted" | "rejected" | "lapsed" | "approved")
  | Exclude<Attempt["outcome"], "not_signed">;

export interface Step {
  type: ActionState | "ran";
  at: number;
  recordId: string;
  by?: string | undefined;
  codes?: string[] | undefined;
  signature?: string | undefined;
}

export interface Story {
  /** These two are those of its first record. */
  id: string;
  seq: number;
  agentId: string;
  sessionId?: string | undefined;
  kind: "transaction" | "tool_call" | "message";
  summary: string;
  createdAt: number;
  updatedAt: number;
  state: ActionState;
  idempotencyKey?: string | undefined;
  hold?: { id: string; expiresAt: number } | undefined;
  worstCaseUsd?: number | undefined;
  recipients: string[];
  attempts: Attempt[];
  steps: Step[];
}

/** An audit record, as far as a story reads it. */
export interface StoryRecord {
  seq: number;
  id: string;
  at: number;
  type: string;
  agentId?: string | undefined;
  sessionId?: string | undefined;
  decision?: Verdict | undefined;
  summary: string;
  data: unknown;
}

export interface DecisionStory extends Pick<Decision, "reasons" | "effects" | "hold"> {
  kind?: "transaction" | "tool_call";
  facts?: unknown;
  exposure?: Exposure;
  landing?: Landing;
  idempotencyKey?: string;
  /** Whether our signature was made for this decision. */
  signed?: boolean;
}

const MAX_STEPS = 20;
const MAX_DEAD_ATTEMPTS = 10;

/** An approval for a key that we do not hold stays `approved` until its signature is reported. */
function stateOf({ outcome, isFinal }: Attempt): ActionState {
  if (outcome === "not_signed") return isFinal ? "lapsed" : "approved";
  return outcome === "unknown" && !isFinal ? "approved" : outcome;
}

function withStep(story: Story, { id, at }: StoryRecord, step: Omit<Step, "at" | "recordId">): Story {
  const steps = [...story.steps, merged(step, { at, recordId: id })];
  return { ...story, updatedAt: at, steps: steps.length > MAX_STEPS ? steps.toSpliced(1, 1) : steps };
}

export const attemptOf = (story: Story | undefined, messageHash: string): Attempt | undefined =>
  story?.attempts.find((attempt) => attempt.messageHash === messageHash);

export function withOutcome(story: Story, news: OutcomeData, now: number): Story {
  const was = attemptOf(story, news.messageHash);
  const next = withNews(was, news, now);
  const all = was ? story.attempts.map((each) => (each === was ? next : each)) : [...story.attempts, next];
  const attempts = all.filter((each, at) => mayPay(each) || at >= all.length - MAX_DEAD_ATTEMPTS);
  return { ...story, attempts, state: stateOf(leadingAttempt(attempts) as Attempt) };
}

export function withVerdict(was: Story | undefined, record: StoryRecord): Story {
  const { id, seq, at, agentId = "", sessionId, summary, decision } = record;
  const data = record.data as DecisionStory;
  const { kind = "tool_call", facts, reasons, effects, hold, exposure, landing } = data;
  const state: ActionState = "blocked";
  const first = { id, seq, agentId, sessionId, createdAt: at, updatedAt: at, state, attempts: [], steps: [] };
  const story: Story = merged(was ?? first, {
    kind: kind === "transaction" && "message" in (facts as object) ? ("message" as const) : kind,
    idempotencyKey: was?.idempotencyKey ?? data.idempotencyKey,
    summary,
    worstCaseUsd: effects?.worstCaseUsd === undefined || !exposure ? undefined : exposure.outflowUsd + exposure.feesUsd,
    recipients: [...new Set(effects?.actions.flatMap(({ action, to }) => (to && action !== "fee" ? to : [])))],
  });
  const codes = [...new Set(reasons.map(({ code }) => code))];
  // A refusal changes nothing for a hold that is open, or for a message that is out.
  if (decision === "blocked") return withStep(was ?? story, record, { type: "blocked", codes });
  if (decision === "requires_approval") {
    const held = was?.attempts.some(mayPay) ? was : { ...story, state: "held" as const };
    return withStep({ ...held, hold }, record, { type: "held", codes });
  }

  const approved = withStep({ ...story, state: "approved" }, record, { type: "approved" });
  if (!landing || story.kind !== "transaction") return approved;
  const { messageHash, signature, needsUs } = landing;
  if (!data.signed && !signature)
    return withOutcome(approved, { messageHash, outcome: needsUs ? "not_signed" : "unknown" }, at);
  const signed = withOutcome(approved, { messageHash, outcome: "signed", signature }, at);
  // A message that is approved again has not been signed again.
  const isKnown = signature !== undefined && attemptOf(was, messageHash)?.signature === signature;
  return isKnown ? signed : withStep(signed, record, { type: "signed", signature });
}

/** Folds in a person's answer, the run of an accepted call, or an outcome. */
export function withEvent(story: Story, record: StoryRecord): Story {
  const { type, at, data } = record;
  if (type === "outcome") {
    const news = data as OutcomeData;
    const next = withOutcome(story, news, at);
    const attempt = attemptOf(next, news.messageHash) ?? { ...news, at };
    return withStep(next, record, { type: stateOf(attempt), signature: attempt.signature });
  }
  if (type !== "accepted" && type !== "rejected")
    return withStep({ ...story, state: "approved" }, record, { type: "ran" });
  const { approver: by, holdId: id, expiresAt } = data as { approver: string; holdId: string; expiresAt?: number };
  const hold = expiresAt === undefined ? story.hold : { id, expiresAt };
  return withStep({ ...story, hold, state: story.attempts.some(mayPay) ? story.state : type }, record, { type, by });
}
