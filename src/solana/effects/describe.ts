import { merged } from "../../decision/merged.js";
import type { Address } from "../../registry/address.js";
import { venueOf } from "../../registry/programs.js";
import { SOL_MINT } from "../../registry/tokens.js";
import { least, total } from "../amounts.js";
import type { ChainObservation } from "../chain/observation.js";
import type { Action, Effects } from "./effects.js";
import { cautionUntested, followSteps } from "./follow-steps.js";
import { type Flow, inStep, isOurs, isSpendable, leaves, sumOf } from "./holding.js";
import { Ledger } from "./ledger.js";
import { checkListed, creditListedSale, listedSteps, readListed } from "./listed-program.js";
import { rentLeft } from "./locked-sol.js";
import { nativeStakeActions } from "./native-stake.js";
import { readPositions, withoutReceiptMoves } from "./position.js";
import { deadEndAt } from "./recipients.js";
import { reconcile } from "./reconcile.js";
import { isTopUp, rentAtRisk, separateRent, sponsorRefunds } from "./rent.js";
import { type StepEffects, type Trade, lamportsOwed, paymentOf, readTrade } from "./trade.js";

/** `Effects` without the mints' details, which may have to be read afterwards. */
type Description = Omit<Effects, "mints"> & { provenDecimals?: ReadonlyMap<Address, number> };

/** Works out what a simulated transaction does to a wallet. `listed`: programs with no decoder. A pure function. */
export function describe(
  observation: ChainObservation,
  wallet: Address,
  listed: ReadonlySet<Address> = new Set(),
): Description {
  const { steps, failure, feePayer, fee } = observation;
  const ledger = new Ledger(observation, wallet);
  const programs = [...new Set(steps.map(({ instruction }) => instruction.program))];
  const fromBytes = {
    wallet,
    walletSigns: observation.signers.includes(wallet),
    durableNonce: observation.nonceAccount !== undefined,
    programs: programs.map((program) => ({ program, venue: venueOf(program) })),
  };
  const network = feePayer === wallet ? fee.most : 0n;
  if (failure !== undefined) {
    const fees = { network, rentWithOthers: 0n, rentWithVenues: 0n };
    const noEffects = { actions: [], findings: [], cautions: [], net: {} };
    return { ...fromBytes, ...noEffects, failure, touched: touchedBy(ledger), fees };
  }

  const opening = spendableBalances(ledger);
  ledger.at(feePayer).lamports -= fee.most;
  const { trades, positionInstructions, ...noted } = followSteps(ledger);
  const { rent, flows } = separateRent(ledger);
  let surplus = reconcile(ledger);
  const net = netChange(opening, ledger, surplus);
  const filled = trades.filter(({ terms }) => !terms.later);
  surplus = creditTrades(ledger, filled, flows, surplus);
  const overestimate = feePayer === wallet ? least(surplus, fee.most - fee.least) : 0n;
  const undecoded = listedSteps(ledger, listed);
  creditListedSale(ledger, undecoded, flows, surplus - overestimate);
  if (surplus > overestimate && fromBytes.programs.every(({ venue }) => venue === "core")) {
    ledger.report(
      "unexplained",
      wallet,
      `brings the wallet ${surplus - overestimate} lamports by no instruction that we saw`,
    );
  }

  const positions = readPositions(ledger, positionInstructions, flows);
  const actions: Action[] = [...nativeStakeActions(ledger, positions.explained), ...positions.actions];
  const refunds = sponsorRefunds(ledger, flows);
  const isRent = (flow: Flow) => refunds.includes(flow) || isTopUp(ledger, flow);
  let topUps = 0n;
  const listedPayments: Flow[] = [];
  for (const step of steps.keys()) {
    const own = inStep(flows, step).filter((flow) => !positions.explained.has(flow));
    const trade = trades.find((each) => each.step === step);
    const effects: StepEffects = trade
      ? readTrade(ledger, trade, own)
      : undecoded.includes(step)
        ? readListed(step, own)
        : { actions: [], unexplained: own.filter(leaves) };
    const payments = effects.unexplained.filter((flow) => !isRent(flow));
    if (undecoded.includes(step)) listedPayments.push(...payments);
    topUps += sumOf(effects.topUps ?? []) + sumOf(effects.unexplained.filter(isRent));
    actions.push(...effects.actions, ...payments.map(paymentOf));
  }
  for (const action of actions) {
    if (action.in) action.in.held ??= heldBefore(action.step, action.in.mint, opening, flows);
    const deadEnd = action.to && deadEndAt(ledger, action.to);
    if (deadEnd) action.deadEnd = deadEnd;
  }

  cautionUntested(ledger, actions);
  const listedCalls = checkListed(ledger, listed, { actions, flows, payments: listedPayments });

  const { asFee, withVenues } = rentLeft(ledger, rent, actions);
  return merged(fromBytes, {
    listedCalls,
    touched: touchedBy(ledger),
    actions: withoutReceiptMoves(actions.sort((a, b) => a.step - b.step)),
    ...noted,
    findings: ledger.findings,
    cautions: ledger.cautions,
    fees: {
      network: network - overestimate,
      rentWithOthers: topUps + rentAtRisk(ledger) + asFee,
      rentWithVenues: withVenues,
    },
    net,
    provenDecimals: ledger.decimals,
  });
}

/** Assigns lamports that arrived with no instruction: to each trade its minimum, and the rest to the last sale for SOL. */
function creditTrades(ledger: Ledger, trades: readonly Trade[], flows: Flow[], surplus: bigint): bigint {
  const owed = trades.map((trade) => lamportsOwed(trade, inStep(flows, trade.step)));
  const isPaidDirectly = ({ destination }: Trade, index: number) =>
    destination.mint === SOL_MINT && isOurs(destination) && (destination.role === "wallet" || owed[index] !== 0n);
  const last = trades.findLastIndex(isPaidDirectly);
  let left = surplus;
  for (const [index, { step }] of trades.entries()) {
    const owedLater = total(owed.slice(index + 1), (amount) => amount);
    const amount = index === last && left > owedLater ? left - owedLater : least(left, owed[index] ?? 0n);
    left -= amount;
    if (amount === 0n) continue;
    const to = ledger.at(ledger.wallet).holder;
    flows.push({ step, mint: SOL_MINT, amount, received: amount, from: undefined, to, isLamports: true });
  }
  return left;
}

function spendableBalances(ledger: Ledger): Map<Address, bigint> {
  const balances = new Map<Address, bigint>();
  for (const { holder, token, lamports } of ledger.holdings.values()) {
    if (isSpendable(holder)) balances.set(holder.mint, (balances.get(holder.mint) ?? 0n) + (token?.amount ?? lamports));
  }
  return balances;
}

function netChange(opening: ReadonlyMap<Address, bigint>, ledger: Ledger, surplus: bigint): Record<Address, bigint> {
  const change = spendableBalances(ledger);
  change.set(SOL_MINT, (change.get(SOL_MINT) ?? 0n) + surplus);
  for (const [mint, amount] of opening) change.set(mint, (change.get(mint) ?? 0n) - amount);
  return Object.fromEntries([...change].filter(([, amount]) => amount !== 0n));
}

function heldBefore(
  step: number,
  mint: Address,
  opening: ReadonlyMap<Address, bigint>,
  flows: readonly Flow[],
): bigint {
  const earlier = flows.filter((flow) => flow.step < step && flow.mint === mint);
  const change = ({ from, to, amount, received }: Flow) =>
    (isSpendable(to) ? received : 0n) - (isSpendable(from) ? amount : 0n);
  return (opening.get(mint) ?? 0n) + total(earlier, change);
}

function touchedBy({ holdings, flows }: Ledger): Address[] {
  const touched = new Set(holdings.keys());
  for (const { holder } of holdings.values()) touched.add(holder.owner).add(holder.mint);
  for (const { to } of flows) if (to) touched.add(to.owner);
  return [...touched];
}
