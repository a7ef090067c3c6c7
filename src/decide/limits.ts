// The rolling limits. Amounts are millionths of a dollar.
import type { Code } from "../decision/codes.js";
import type { Budget } from "../decision/decision.js";
import type { Exposure } from "../decision/judgment.js";
import { merged } from "../decision/merged.js";
import { type Reason, reason } from "../decision/reason.js";
import { formatUsd } from "../decision/text.js";
import { MINUTE_MS, timeOf } from "../decision/time.js";
import type { Policy } from "../policy/policy.js";
import type { Landing } from "./facts.js";
import { forExit } from "./exits.js";
import { dailyLossLimitOf } from "./loss.js";
import { type Charge, type Reading, bucketFor, rateMeter, withCharge } from "./meters.js";
import { chargesBetween, freesAtOn, reservationFor } from "./reservations.js";
import type { LimitState, Reservation } from "./state.js";

/** $4 billion. Sums of two such amounts are still exact. */
const MAX_MICROS = 4e15;

// The rounding to 15 digits keeps $0.07 from becoming 70,001 millionths.
function inMicros(usd: number): number {
  const micros = usd * 1e6;
  return Number.isInteger(micros) ? micros : Number(micros.toPrecision(15));
}
const microsUp = (usd: number): number => Math.min(Math.ceil(inMicros(usd)), MAX_MICROS + 1);
const microsDown = (usd: number) => Math.min(Math.floor(inMicros(usd)), MAX_MICROS);

interface Limit {
  name: Budget["name"];
  meter: string;
  micros: number;
  recipient?: string;
}

const KINDS: Record<Budget["name"], { code: Code; words: string }> = {
  daily: { code: "RISK_DAILY_LIMIT", words: "the daily limit" },
  group: { code: "RISK_DAILY_LIMIT", words: "the group's daily limit" },
  weekly: { code: "RISK_PERIOD_LIMIT", words: "the weekly limit" },
  monthly: { code: "RISK_PERIOD_LIMIT", words: "the monthly limit" },
  unlistedAssets: { code: "RISK_UNLISTED_BUDGET", words: "the daily budget for unlisted tokens" },
  unlistedDestinations: { code: "RISK_UNLISTED_BUDGET", words: "the daily budget for unlisted payees" },
  dailyLoss: { code: "RISK_LOSS_LIMIT", words: "the daily limit on fees and slippage" },
  recipientDaily: { code: "RISK_RECIPIENT_LIMIT", words: "that recipient's daily limit" },
  recipientWeekly: { code: "RISK_RECIPIENT_LIMIT", words: "that recipient's weekly limit" },
  recipientMonthly: { code: "RISK_RECIPIENT_LIMIT", words: "that recipient's monthly limit" },
};

const limitIfSet = (name: Budget["name"], owner: string | undefined, usd: number | undefined): Limit[] =>
  usd === undefined ? [] : [{ name, meter: `${name}:${owner}`, micros: microsDown(usd) }];

/** The agent's own limits, and those on what it pays these recipients. */
export function limitsOf(policy: Policy, recipients: Iterable<string> = []): Limit[] {
  const { agent, risk, scope } = policy;
  return [
    ...limitIfSet("daily", agent, risk.dailySpendLimitUsd),
    ...limitIfSet("group", risk.group?.name, risk.group?.dailySpendLimitUsd),
    ...limitIfSet("unlistedAssets", agent, scope.unlisted.assets?.dailyUsd),
    ...limitIfSet("unlistedDestinations", agent, scope.unlisted.destinations?.dailyUsd),
    ...limitIfSet("dailyLoss", agent, dailyLossLimitOf(policy)),
    ...limitIfSet("weekly", agent, risk.weeklySpendLimitUsd),
    ...limitIfSet("monthly", agent, risk.monthlySpendLimitUsd),
    ...[...new Set(recipients)].flatMap((recipient) => limitsFor(policy, recipient)),
  ];
}

function limitsFor({ agent, recipientLimits }: Policy, recipient: string): Limit[] {
  const { dailyUsd, weeklyUsd, monthlyUsd } = { ...recipientLimits["*"], ...recipientLimits[recipient] };
  const owner = `${agent}:${recipient}`;
  return [
    ...limitIfSet("recipientDaily", owner, dailyUsd),
    ...limitIfSet("recipientWeekly", owner, weeklyUsd),
    ...limitIfSet("recipientMonthly", owner, monthlyUsd),
  ].map((each) => ({ ...each, recipient }));
}

function drawOn({ name, recipient }: Limit, exposure: Exposure): number {
  if (recipient) return microsUp(exposure.recipientsUsd?.[recipient] ?? 0);
  if (name === "unlistedAssets") return microsUp(exposure.unlistedAssetsUsd);
  if (name === "unlistedDestinations") return microsUp(exposure.unlistedDestinationsUsd);
  if (name === "dailyLoss") return microsUp(exposure.lossUsd ?? exposure.feesUsd);
  return microsUp(exposure.outflowUsd) + microsUp(exposure.feesUsd);
}

export function budgetOf({ name, micros, recipient }: Limit, { total, next: [next] }: Reading): Budget {
  const budget = {
    name,
    ...(recipient && { recipient }),
    limitUsd: micros / 1e6,
    usedUsd: total / 1e6,
    leftUsd: Math.max(0, micros - total) / 1e6,
  };
  // In a group, what frees up next is one payment, which may be another agent's.
  return next && name !== "group" ? merged(budget, { frees: { at: next.at, usd: next.amount / 1e6 } }) : budget;
}

/** What a transaction can cost. A tool call has none. */
export interface Spend {
  exposure: Exposure;
  landing: Landing;
}

export interface LimitCheck {
  reasons: Reason[];
  /** Whether a budget is too low, so that settling earlier reservations could change the answer. */
  isOverBudget: boolean;
  budgets: Budget[];
  /** What counts the action, and the budgets as they then stand. */
  ifApproved: { charges: Charge[]; reservation?: Reservation; budgets: Budget[] };
}

export function checkLimits(policy: Policy, spend: Spend | undefined, state: LimitState): LimitCheck {
  const { now, freedUntil, reservation: was } = state;
  // What has left the window stays in its bucket, as history.
  const amounts = Object.entries(spend && was ? was.amounts : {});
  const counted = Object.fromEntries(amounts.filter(([meter]) => was && freesAtOn(meter, was) > freedUntil));
  const check = spend
    ? checkBudgets(policy, spend, counted, state)
    : { reasons: [], isOverBudget: false, budgets: [], ifApproved: { charges: [], budgets: [] } };

  const perMinute = policy.risk.maxActionsPerMinute;
  // The same message is the same action.
  if (perMinute === undefined || Object.keys(counted).length > 0) return check;
  const meter = rateMeter(policy.agent);
  const { total, next } = state.meters[meter] as Reading;
  const again = next[0] ? ` Try again at ${timeOf(next[0].at)}.` : "";
  if (total >= perMinute)
    check.reasons.push(reason("RISK_RATE_LIMIT", `The limit is ${perMinute} actions a minute.${again}`));
  check.ifApproved.charges.push({ meter, at: bucketFor(now + MINUTE_MS), amount: 1 });
  return check;
}

function checkBudgets(policy: Policy, spend: Spend, counted: Reservation["amounts"], state: LimitState): LimitCheck {
  const { exposure, landing } = spend;
  const limits = limitsOf(policy, Object.keys(exposure.recipientsUsd ?? {})).map((each) => ({
    reading: state.meters[each.meter] as Reading,
    ...each,
  }));
  const amounts = { ...counted };
  const reasons: Reason[] = [];
  for (const limit of limits) {
    const { name, meter, micros, reading } = limit;
    const wanted = drawOn(limit, exposure);
    const added = Math.max(0, wanted - (counted[meter] ?? 0));
    if (added > 0) amounts[meter] = wanted;
    if (wanted === 0 || reading.total + added <= micros) continue;
    const cost = `${name === "dailyLoss" ? "lose" : "spend"} ${formatUsd(wanted / 1e6)}`;
    const to = limit.recipient ? ` on ${limit.recipient}` : "";
    reasons.push(reason(KINDS[name].code, `This can ${cost}${to}, and ${leftOf(limit, reading, state)}`));
  }

  const reservation = reservationFor(policy, landing, { amounts, fees: microsUp(exposure.feesUsd) }, state);
  const charges = chargesBetween(state.reservation && { ...state.reservation, amounts: counted }, reservation);
  const after = limits.map((limit) =>
    budgetOf(limit, charges.filter(({ meter }) => meter === limit.meter).reduce(withCharge, limit.reading)),
  );
  return {
    reasons: exposure.isExit ? forExit(reasons) : reasons,
    isOverBudget: reasons.length > 0,
    budgets: limits.map((limit) => budgetOf(limit, limit.reading)),
    ifApproved: { charges, reservation, budgets: after },
  };
}

function leftOf(limit: Limit, reading: Reading, { now, freedUntil }: LimitState): string {
  const { leftUsd, limitUsd, frees } = budgetOf(limit, reading);
  const more = frees ? ` ${formatUsd(frees.usd)} frees up at ${timeOf(frees.at)}.` : "";
  const skew = now - freedUntil > MINUTE_MS ? ` By the cluster's clock it is only ${timeOf(freedUntil)}.` : "";
  return `${formatUsd(leftUsd)} is left of ${KINDS[limit.name].words} of ${formatUsd(limitUsd)}.${more}${skew}`;
}
