import type { Result } from "../../decide/decide.js";
import { withVerdict } from "../../decide/story.js";
import type { Decision } from "../../decision/decision.js";
import { merged } from "../../decision/merged.js";
import { putAction, toolTerm, transferTerm } from "../../store/actions.js";
import { appendEvent } from "../../store/audit-log.js";
import { forgetPresentations, putHold, putPresentation } from "../../store/holds.js";
import { charge } from "../../store/meters.js";
import { addPause } from "../../store/pauses.js";
import { writePlan } from "../../store/plans.js";
import { writePortfolioHistory } from "../../store/portfolios.js";
import { putReservation } from "../../store/reservations.js";
import { keepSecret } from "../../store/secrets.js";
import type { Proposal } from "../proposal.js";
import { writeSession } from "../sessions/snapshot.js";
import { toPlainJson } from "../transactions/bigint-json.js";
import type { DecisionData } from "./decision-record.js";
import type { Loaded } from "./load.js";
import { NOT_RECORDED, admitRefusal, countStored, hasRoom } from "./refusals.js";

/** A decision that is not yet stored, in the store transaction that its state was read in. */
export type Decided = Proposal & Loaded & Result & { signed?: boolean };

/** Stores a decision with all that follows from it, and adds its receipt. */
export async function write(decided: Decided): Promise<Decision> {
  const { transaction, policy, subject, facts, state, action, session, decision, writes } = decided;
  const content = () => [decision, subject, state.session];
  const isRecorded =
    decision.decision === "approved" ||
    writes.holds.opened ||
    (await admitRefusal(transaction, policy.agent, decision.reasons, content));
  const { receipt, story } = isRecorded ? await appendDecision(decided) : {};
  for (const each of writes.charges) charge(transaction, each);
  if (writes.reservation && story) {
    const actions = [...new Set([...(state.reservation?.actions ?? []), story.seq])];
    putReservation(transaction, merged(writes.reservation, { actions }), state.reservation);
  }

  const { closed, opened, presentation } = writes.holds;
  const { sessionId } = subject;
  if (closed) await putHold(transaction, closed);
  if (closed && !opened) await forgetPresentations(transaction, action);
  if (opened && receipt)
    await putHold(transaction, { ...opened, ...action, seq: receipt.seq, sessionId, status: "pending" });
  // An agent that floods us to have a form forgotten could as well never have shown it.
  const kept = presentation && (opened || (await hasRoom(transaction, "holds", policy.agent)));
  if (kept) await putPresentation(transaction, action, presentation);
  if (opened || kept) await countStored(transaction, "holds", policy.agent, opened ? content() : presentation);

  if (writes.pause) await addPause(transaction, writes.pause);
  if (writes.plan) await writePlan(transaction, writes.plan);
  if (writes.portfolio) await writePortfolioHistory(transaction, policy.agent, toPlainJson(writes.portfolio));
  // An unread call taints its session, whether or not it is recorded.
  if (session && writes.session && (isRecorded || (decided.unread && !session.state.taint))) {
    const { actionKey } = facts;
    await writeSession(session, decision, {
      summary: summaryOf(decided),
      actionKey,
      unread: decided.unread,
      call: facts.call?.call,
      rule: policy.tools[facts.call?.facts.tool ?? ""],
      ...writes.session,
    });
  }
  if (receipt) return merged(decision, { receipt });
  return {
    ...decision,
    evaluationId: decision.hold?.id ?? decision.evaluationId,
    notes: [...decision.notes, NOT_RECORDED],
  };
}

const summaryOf = ({ decision, subject }: Decided): string =>
  decision.effects?.actions.map((action) => action.summary).join(" ") || subject.summary;

async function appendDecision(decided: Decided) {
  const { transaction, policy, subject, facts, state, decision, writes, signed } = decided;
  const { evaluationId: id, decision: verdict, ...shown } = decision;
  const { exposure, landing, portfolio } = writes.record;
  const hashes: [string, string][] = [];
  for (const [name, text] of Object.entries(subject.secrets ?? {})) {
    hashes.push([name, await keepSecret(transaction, text, decision.hold?.expiresAt)]);
  }
  const data: DecisionData = merged(shown, {
    policyHash: policy.hash,
    group: policy.risk.group?.name,
    kind: subject.kind,
    exposure,
    actionId: decided.story?.id,
    idempotencyKey: facts.idempotencyKey,
    signed,
    // With the message, its id is a signed transaction, which a reader of the log must not be able to send.
    landing: landing?.signature && verdict !== "approved" ? { ...landing, signature: undefined } : landing,
    secrets: subject.secrets && Object.fromEntries(hashes),
    session: state.session && (await keepSecret(transaction, JSON.stringify(state.session))),
    facts: merged(subject.facts as object, { portfolio: toPlainJson(portfolio), ...writes.session?.recorded }),
  });
  const [summary, at] = [summaryOf(decided), state.now];
  const event = {
    type: "decision",
    agentId: policy.agent,
    sessionId: subject.sessionId,
    decision: verdict,
    summary,
    data,
  };
  const receipt = await appendEvent(transaction, event, { id, at });

  const story = withVerdict(decided.story, { id, at, seq: receipt.seq, ...event });
  // A tip beside a swap is a fee, so it makes no transfer of it.
  const isTransfer = verdict === "approved" && decision.effects?.actions.some(({ action }) => action === "transfer");
  const offer = facts.signing?.offer;
  putAction(
    transaction,
    decided.story,
    story,
    ...(offer && isTransfer ? [transferTerm(policy.agent, offer.repeatKey)] : []),
    ...(decided.undeclaredTool === undefined ? [] : [toolTerm(decided.undeclaredTool)]),
  );
  return { receipt, story };
}
