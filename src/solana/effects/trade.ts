import { merged } from "../../decision/merged.js";
import type { Address } from "../../registry/address.js";
import type { VenueName } from "../../registry/programs.js";
import { SOL_MINT } from "../../registry/tokens.js";
import { least, most, total } from "../amounts.js";
import { mintOf, transferFeeOf } from "../programs/mint.js";
import type { LaterFill, SwapTerms } from "../venues/terms.js";
import type { Action } from "./effects.js";
import { type Flow, type Holder, arrives, assetOf, isOurs, leaves, sumOf } from "./holding.js";
import type { Ledger } from "./ledger.js";
import { fillsRent, isAboutRent, isTopUp } from "./rent.js";

/** A swap instruction, with its accounts as they stood when it began. */
export interface Trade {
  step: number;
  venue?: VenueName;
  terms: SwapTerms;
  source: Holder;
  destination: Holder;
  maxIn: bigint;
}

/** The actions of one instruction, and the wallet's payments in it that they do not explain. */
export interface StepEffects {
  actions: Action[];
  unexplained: Flow[];
  /** Rent that it has the wallet top up, outside its terms. */
  topUps?: Flow[];
}

export function beginTrade(ledger: Ledger, terms: SwapTerms, venue: VenueName | undefined): Trade {
  const source = ledger.at(terms.source);
  const maxIn = terms.maxIn === "balance" ? (source.token?.amount ?? source.lamports) : terms.maxIn;
  const destination = ledger.receiverAt(terms.destination);
  if (terms.unwrapsVia && destination.mint === SOL_MINT) beginUnwrapping(ledger, destination, terms.unwrapsVia);
  const holding = (holder: Holder, mint: Address | undefined) => (mint ? { ...holder, mint: assetOf(mint) } : holder);
  return {
    step: ledger.step,
    venue,
    terms,
    maxIn,
    source: holding(source.holder, terms.mints?.input),
    destination: holding(destination, terms.mints?.output),
  };
}

/** The router pays back the output alone. Whether it closes the account can change on landing, so it must hold no more. */
function beginUnwrapping(ledger: Ledger, destination: Holder, via: Address): void {
  const { account } = destination;
  if (isAboutRent(ledger, ledger.at(account).lamports, destination)) ledger.unwrapping = { account, via };
  else if (isOurs(destination))
    ledger.report(
      "beneficiary",
      account,
      `lets the router close ${account} and keep the wrapped SOL that is already in it`,
    );
}

export const gained = (flows: readonly Flow[], mint: Address): bigint =>
  total(flows, (flow) => (flow.mint === mint && arrives(flow) ? flow.received : 0n));

export const lost = (flows: readonly Flow[], mint: Address): bigint =>
  total(flows, (flow) => (flow.mint === mint && leaves(flow) ? flow.amount : 0n));

/** The lamports that must have reached the wallet with no instruction, for this trade to have kept its terms. */
export function lamportsOwed({ source, destination, terms }: Trade, flows: readonly Flow[]): bigint {
  if (source.mint === SOL_MINT || !isOurs(destination)) return 0n;
  const due = destination.mint === SOL_MINT ? terms.minOut : 0n;
  const viaWallet = terms.payees ? 0n : lost(flows, SOL_MINT);
  return most(0n, due + viaWallet - gained(flows, SOL_MINT));
}

export function readTrade(ledger: Ledger, trade: Trade, flows: readonly Flow[]): StepEffects {
  const { step, venue, terms, source, destination } = trade;
  const relayed = flows.filter((flow) => isRelayed(trade, flow));
  const paid = flows.filter((flow) => leaves(flow) && !relayed.includes(flow));
  // A co-signer's own trade.
  if (!isOurs(source) && paid.length === 0) return { actions: [], unexplained: [] };
  if (!isOurs(destination)) {
    ledger.report(
      "beneficiary",
      destination.account,
      `sends the swap's output to ${destination.owner}, not to the wallet`,
    );
  }

  const [input, output] = [source.mint, terms.later?.mint ?? destination.mint];
  const fees = [...new Set(terms.platformFeeAccounts)].flatMap((account) => platformFeeIn(flows, account) ?? []);
  const cuts = fees.flatMap((each) => each.cuts);
  const onTop = terms.feesOnTop ? total(fees, ({ fee }) => (fee.in?.mint === input ? fee.in.amount : 0n)) : 0n;
  const maxIn = trade.maxIn + onTop;
  const topUps = topUpsIn(ledger, trade, paid);
  const unexplained: Flow[] = [];
  // A route may pass any token through the wallet, but it can spend only what it brought, or what the terms allow.
  const spendable = new Map<Address, bigint>([[input, maxIn + (input === output ? 0n : gained(flows, input))]]);
  let spent = 0n;
  for (const flow of paid.filter((each) => !topUps.includes(each))) {
    const { mint, amount, to } = flow;
    const isCut = cuts.includes(flow);
    const available = spendable.get(mint) ?? (mint === output || terms.payees ? 0n : gained(flows, mint));
    const isToPool = !terms.payees || !to || terms.payees.includes(to.account);
    if (amount <= available && (isToPool || isCut)) {
      spendable.set(mint, available - amount);
      if (mint === input) spent += amount;
    } else if (!isCut || mint !== output) unexplained.push(flow);
  }

  const cutFromOutput = input === output ? 0n : lost(cuts, output);
  const received = most(0n, gained(flows, output) - cutFromOutput - sumOf(relayed));
  if (sumOf(relayed) > gained(flows, output)) unexplained.push(...relayed);
  const promised = leastOutput(ledger, terms, output, received, cutFromOutput);
  // The program enforced its minimum on an account of the builder's choosing, so a shortfall here went elsewhere.
  if (terms.mints && isOurs(destination) && received < promised)
    ledger.report("beneficiary", destination.account, "sends the swap's output to an account that is not the wallet's");
  const swap: Action = {
    action: "swap",
    step,
    venue,
    slippageBps: terms.slippageBps,
    ...(terms.aliases && { aliases: terms.aliases }),
    in: { mint: input, amount: input === output ? spent : most(0n, spent - gained(flows, input)), max: maxIn },
    out: { mint: output, amount: received, min: least(received, promised) },
  };
  if (terms.later) return { actions: asOrder(ledger, swap, terms.later, promised), unexplained, topUps };
  const withinTerms = fees.filter((each) => !each.cuts.some((cut) => unexplained.includes(cut)));
  return { actions: [swap, ...withinTerms.map(({ fee }) => fee)], unexplained, topUps };
}

/** The venue's minimum, less what is taken off the output after the venue has checked it. */
function leastOutput({ observation }: Ledger, terms: SwapTerms, mint: Address, received: bigint, cut: bigint): bigint {
  const minOut =
    terms.minOutBeforePlatformFee && cut > 0n ? (terms.minOut * received) / (received + cut) : terms.minOut;
  const account = terms.minOutBeforeTransferFee ? observation.before.get(mint) : undefined;
  return minOut - transferFeeOf(account ? mintOf(account, observation.clock) : undefined, minOut);
}

/** The closing of the output account to the router, which then pays the output back as SOL. */
const isRelayed = ({ terms, destination }: Trade, { from, to, isLamports }: Flow): boolean =>
  isLamports &&
  destination.mint === SOL_MINT &&
  from?.account === destination.account &&
  to !== undefined &&
  to.account === terms.unwrapsVia;

/** Nothing arrives yet, so an order is judged on what it promises. */
function asOrder(ledger: Ledger, swap: Action, { mint, price, fee }: LaterFill, promised: bigint): Action[] {
  const { step, venue } = swap;
  if (price === "market")
    ledger.caution({ kind: "deferred", text: `places an order on ${venue} whose price we cannot check now` });
  const order: Action = { ...swap, out: { mint, amount: promised, min: promised }, fillsLater: price };
  const to = fee && ledger.at(fee.account).holder;
  if (!fee || isOurs(to)) return [order];
  return [order, { ...paymentOf({ step, mint, amount: fee.amount, to }), platformFee: true }];
}

/** A pool may charge rent beside the trade, even to one of its payees. It shows as lamports beyond the terms. */
function topUpsIn(ledger: Ledger, { terms, source, maxIn }: Trade, paid: readonly Flow[]): Flow[] {
  if (!terms.payees) return [];
  const lamports = paid.filter(({ isLamports }) => isLamports);
  let excess = sumOf(lamports) - (source.role === "wallet" ? maxIn : 0n);
  const candidates = new Set([
    ...lamports.filter((flow) => fillsRent(ledger, flow)),
    ...lamports.filter((flow) => isTopUp(ledger, flow)),
  ]);
  return [...candidates].filter(({ amount }) => {
    const isBeyond = excess > 0n;
    excess -= amount;
    return isBeyond;
  });
}

/** The fee is what stays in the fee account, which may also be one that the route passes through. */
function platformFeeIn(flows: readonly Flow[], account: Address): { cuts: Flow[]; fee: Action } | undefined {
  const cuts = flows.filter(({ to }) => to && to.account === account && !isOurs(to));
  const passedOn = total(flows, ({ from, amount }) => (from && from.account === account ? amount : 0n));
  const amount = sumOf(cuts) - passedOn;
  const [first] = cuts;
  return first && amount > 0n
    ? { cuts, fee: merged(paymentOf({ ...first, amount }), { platformFee: true }) }
    : undefined;
}

export function paymentOf({ step, mint, amount, to }: Pick<Flow, "step" | "mint" | "amount" | "to">): Action {
  const outflow = { mint, amount, max: amount };
  if (!to) return { action: "burn", step, in: outflow };
  // Lamports in an account for another token are not its owner's to spend: whoever can close it gets them.
  return { action: "transfer", step, in: outflow, to: to.mint === mint ? to.owner : to.account };
}
