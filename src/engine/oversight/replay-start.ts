// What was spent before a replay's first decision. The ledger has it summed already, so those records need not be read.
import { limitsOf } from "../../decide/limits.js";
import { bucketFor, windowOf } from "../../decide/meters.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../decision/time.js";
import type { Policy } from "../../policy/policy.js";
import type { AuditRecord } from "../../store/audit-log.js";
import { spanOf } from "../../store/log-search.js";
import { charge, chargesWithin } from "../../store/meters.js";
import { pacer } from "../../store/paced.js";
import { durableFreeingAfter, findReservation } from "../../store/reservations.js";
import type { Store } from "../../store/store.js";
import type { DecisionData } from "../ledger/decision-record.js";
import type { SettlementData } from "../ledger/settlement.js";

/** Longer than the rate limit's window, and than it usually takes to learn that a transaction has failed. */
const RECENT_MS = 5 * MINUTE_MS;
/** Spending is dated by the cluster's clock where that is ahead of ours, and freed by it where it is behind. */
const SKEW_MS = HOUR_MS;

export interface ReplayStart {
  /** The place in the log to read from. */
  from: number;
  /** Whether an approval that is read must still be counted. */
  isUncounted: (record: AuditRecord) => boolean;
  /** Whether a record gave back or moved older spending, so that the sums are not what they were at `since`. */
  changesSums: (record: AuditRecord) => Promise<boolean>;
}

/** Gives the replay's own `ledger` the older spending that can count against the policy's limits from `since` on. */
export async function startReplay(
  store: Store,
  ledger: Store,
  policy: Policy,
  since: number,
  mayUseSums: boolean,
): Promise<ReplayStart> {
  const limits = policy.wallet === undefined ? [] : limitsOf(policy, Object.keys(policy.recipientLimits));
  const meters = limits.map(({ meter }) => meter);
  // The ledger has no sum for a recipient or a group that had no limit at the time.
  const isSummed = mayUseSums && !limits.some(({ name, recipient }) => recipient !== undefined || name === "group");
  const cut = bucketFor(since - (isSummed ? RECENT_MS : Math.max(...meters.map(windowOf)) + SKEW_MS));
  for (const meter of isSummed ? meters : []) await copySpending(store, ledger, policy, meter, cut);

  const [durable, span] = await store.scan((transaction) =>
    Promise.all([durableFreeingAfter(transaction, cut + DAY_MS), spanOf(transaction, { since: cut - SKEW_MS })]),
  );
  const stillOpen = new Set(durable.map(({ messageHash }) => messageHash));
  return {
    from: durable.reduce((first, { actions = [0] }) => Math.min(first, ...actions), span.from),
    isUncounted({ at, data }) {
      const { clusterTime = at, messageHash = "" } = (data as DecisionData).landing ?? {};
      return Math.max(at, clusterTime) > cut || stillOpen.has(messageHash);
    },
    async changesSums({ type, at, agentId, data }) {
      if (!isSummed || meters.length === 0 || at < since || agentId !== policy.agent) return false;
      const message =
        type === "settlement" ? (data as SettlementData) : type === "decision" && repeated(data as DecisionData);
      if (!message || stillOpen.has(message.messageHash)) return false;
      const reservation = await store.scan((each) => findReservation(each, agentId, message.messageHash));
      return (reservation?.trace?.seenAt ?? Infinity) <= cut;
    },
  };
}

/** The message of a decision that is not its action's first. */
const repeated = ({ actionId, landing }: DecisionData) => actionId !== undefined && landing;

/** Copies what was spent up to `cut`, a day at a time. A week and a month count what the daily limit does, for longer. */
async function copySpending(store: Store, ledger: Store, { agent }: Policy, meter: string, cut: number) {
  const longer = windowOf(meter) - DAY_MS;
  const source = { meter: longer > 0 ? `daily:${agent}` : meter, singlyUntil: store.now() - longer };
  for (let to = cut + DAY_MS, giveWay = pacer(); to > cut - longer - SKEW_MS; to -= DAY_MS, await giveWay()) {
    const span = { from: Math.max(to - DAY_MS, cut - longer - SKEW_MS), to };
    const charges = await store.scan((transaction) => chargesWithin(transaction, { ...source, ...span }));
    await ledger.transaction(async (transaction) => {
      for (const { at, amount } of charges) charge(transaction, { meter, at: at + longer, amount });
    });
  }
}
