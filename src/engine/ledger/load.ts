// Reads the state for one decision. Reads that are made together cost PostgreSQL one round trip.
import type { Landing } from "../../decide/facts.js";
import { limitsOf } from "../../decide/limits.js";
import { type Reading, rateMeter, strikesMeter, windowOf } from "../../decide/meters.js";
import type { PortfolioHistory } from "../../decide/portfolio-history.js";
import type { LimitState, State } from "../../decide/state.js";
import { merged } from "../../decision/merged.js";
import { DAY_MS, MINUTE_MS } from "../../decision/time.js";
import type { Policy } from "../../policy/policy.js";
import { actionOfRecord, actionsAt, actionsByTerm, keyTerm, transferTerm } from "../../store/actions.js";
import { headOf } from "../../store/audit-log.js";
import { presentationsOf } from "../../store/holds.js";
import { freesWithin, readMeter } from "../../store/meters.js";
import { pauseOf } from "../../store/pauses.js";
import { readPortfolioHistory } from "../../store/portfolios.js";
import { findReservation } from "../../store/reservations.js";
import { selectSigning } from "../../store/signings.js";
import type { StoreTransaction } from "../../store/store.js";
import type { Engine } from "../engine.js";
import type { Proposal } from "../proposal.js";
import { loadSession } from "../sessions/snapshot.js";
import { StoredSession } from "../sessions/stored-session.js";
import { fromPlainJson } from "../transactions/bigint-json.js";
import { findPlan } from "../transactions/plans.js";
import { actionOf } from "./holds.js";
import { holdOfAction } from "./same-action.js";

/** More than a person would accept in ten minutes, with the failed ones between them. */
const SAME_TRANSFERS = 10;

export type Loaded = Awaited<ReturnType<typeof load>>;

export async function load(engine: Engine, transaction: StoreTransaction, { policy, subject, facts }: Proposal) {
  const { agent } = policy;
  const { landing, step, sessionId, actionKey, idempotencyKey } = facts;
  const offer = facts.signing?.offer;
  const own = actionOf(transaction, { agentId: agent, actionKey, kind: subject.kind, sessionId: subject.sessionId });
  const [head, pause, hold, reservation, signing, isPolicyReplaced, plan, portfolio, found, keyed, sameTransfers] =
    await Promise.all([
      headOf(transaction),
      pauseOf(transaction, agent),
      holdOfAction(transaction, own, facts),
      landing && findReservation(transaction, agent, landing.messageHash),
      landing && offer && transaction.get(selectSigning, { agent, hash: landing.messageHash }),
      facts.signing && isReplaced(engine, transaction, policy),
      step && findPlan(transaction, step.planId),
      facts.balances && readPortfolioHistory(transaction, agent),
      sessionId === undefined ? undefined : StoredSession.find(transaction, sessionId),
      idempotencyKey === undefined ? undefined : actionsByTerm(transaction, keyTerm(agent, idempotencyKey)),
      offer && idempotencyKey === undefined
        ? actionsByTerm(transaction, transferTerm(agent, offer.repeatKey), SAME_TRANSFERS)
        : undefined,
    ]);

  const action = { ...own, actionKey: hold?.actionKey ?? own.actionKey };
  const clock = transaction.store.now();
  const now = clock > head.at ? clock : head.at;
  const session = found?.row.agent === agent ? found : undefined;
  const asked = facts.call?.call ?? facts.transaction?.effects.actions;
  const isHoldInForce = hold && now < hold.expiresAt && ["pending", "accepted", "rejected"].includes(hold.status);
  const [meters, snapshot, presentations, ofMessage, ofHold] = await Promise.all([
    loadMeters(transaction, policy, now, landing, facts.transaction?.effects.actions),
    session && asked && loadSession(session, policy, asked),
    landing && hold?.status === "accepted" ? presentationsOf(transaction, action) : undefined,
    actionsAt(transaction, reservation?.actions),
    isHoldInForce ? actionOfRecord(transaction, hold.id) : undefined,
  ]);
  const state: State = merged(meters, {
    clock,
    pause,
    hold: facts.replacesHold ? undefined : hold,
    keyed: keyed?.[0],
    ofMessage,
    sameTransfers,
    presentations,
    reservation,
    signing: signing && { finalHash: signing.final_hash },
    isPolicyReplaced,
    plan,
    portfolio: fromPlainJson(portfolio) as PortfolioHistory | undefined,
    hasSession: session !== undefined,
    session: snapshot,
  });
  const story = [state.keyed, ...ofMessage.toReversed(), ofHold].find(
    (each) => each && (each.idempotencyKey ?? idempotencyKey) === (idempotencyKey ?? each.idempotencyKey),
  );
  return { transaction, state, action, session, signing, story };
}

export async function isReplaced(
  { policies }: Engine,
  transaction: StoreTransaction,
  policy: Policy,
): Promise<boolean> {
  return !((await policies.isCurrent?.(transaction, policy)) ?? policies.find(policy.agent) === policy);
}

export async function loadMeters(
  transaction: StoreTransaction,
  policy: Policy,
  now: number,
  landing: Landing | undefined,
  actions: readonly { to?: string | undefined }[] = [],
): Promise<LimitState> {
  const recipients = actions.flatMap(({ to }) => to ?? []);
  const budgets = landing ? limitsOf(policy, recipients).map(({ meter }) => meter) : [];
  const counters = [strikesMeter(policy.agent)];
  if (policy.risk.maxActionsPerMinute !== undefined) counters.push(rateMeter(policy.agent));
  const freedUntil = await earlierClock(transaction, budgets, now, landing?.clusterTime);
  const meters: Record<string, Reading> = {};
  const read = async (meter: string, at: number) => {
    meters[meter] = await readMeter(transaction, { meter, now: at }, true);
  };
  await Promise.all([...budgets.map((meter) => read(meter, freedUntil)), ...counters.map((meter) => read(meter, now))]);
  return { now, freedUntil, meters };
}

/** A live cluster's clock is past the day that this was written. An earlier one is a test chain's, or a recording's. */
const LIVE_SINCE = Date.UTC(2027, 0, 1);
/** How far ahead of such a chain our clock may have been when it dated the spending. */
const MAX_CLOCK_LEAD_MS = 28 * DAY_MS;

/**
 * Spending is freed by the earlier of our clock and the cluster's. But a test chain's clock can be years behind, and
 * one that is weeks before all the spending says nothing about when a day is over.
 */
async function earlierClock(transaction: StoreTransaction, meters: string[], now: number, cluster = now) {
  if (cluster >= LIVE_SINCE || now - cluster < MINUTE_MS) return Math.min(now, cluster);
  const from = Math.max(cluster, 0);
  for (const meter of meters) {
    if (await freesWithin(transaction, { meter, from, to: from + windowOf(meter) + MAX_CLOCK_LEAD_MS })) return from;
  }
  return now;
}
