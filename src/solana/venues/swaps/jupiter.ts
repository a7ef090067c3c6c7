import { PROGRAMS } from "../../../registry/programs.js";
import { BPS, dividedUp } from "../../amounts.js";
import type { Reader } from "../../reader.js";
import { type Decode, type VenueInstruction, anchorDecoder } from "../decoder.js";
import type { SwapTerms } from "../terms.js";
import { upkeep } from "../upkeep.js";
import { type Bounds, afterSlippage } from "./bounds.js";
import { skipRoutePlan } from "./jupiter-plan.js";

/** Indexes in a route's list of accounts. */
interface Layout {
  source: number;
  /** Where the last pool pays, and where Jupiter measures the output. */
  collector: number;
  /** Where the output is sent on to. If it is absent, the output stays in `collector`. */
  forwardTo: number;
  /** In a `_v2` route the remaining accounts start here, with one for each fee that is set. */
  fee: number;
  /** A shared route starts with the id of the program authority whose accounts it uses. */
  shared?: true;
}

const ROUTE: Layout = { source: 2, collector: 3, forwardTo: 4, fee: 6 };
const EXACT_OUT_ROUTE: Layout = { ...ROUTE, fee: 7 };
const SHARED: Layout = { source: 3, collector: 5, forwardTo: 6, fee: 9, shared: true };
const ROUTE_V2: Layout = { source: 1, collector: 2, forwardTo: 7, fee: 10 };
const SHARED_V2: Layout = { source: 2, collector: 4, forwardTo: 5, fee: 12, shared: true };

/** Turns a route's fixed amount, quote and slippage into bounds. Both are net of the platform fee, on either side. */
type Mode = (amount: bigint, quote: bigint, slippageBps: bigint) => Bounds;

const roundUp = (scaled: bigint): bigint => dividedUp(scaled, BPS);
const lessSlippage = (quote: bigint, bps: bigint): bigint => (bps < BPS ? quote * (BPS - bps) : 0n);

const exactIn: Mode = (amount, quote, bps) => ({ maxIn: amount, minOut: roundUp(lessSlippage(quote, bps)) });
const exactOut: Mode = (amount, quote, bps) => ({ maxIn: roundUp(quote * (BPS + bps)), minOut: amount });
/** The old routes are known to round their minimum up. The `_v2` routes are not, so theirs is rounded down. */
const exactInV2: Mode = (amount, quote, bps) => ({ maxIn: amount, minOut: afterSlippage(quote, bps) });

function readBounds(args: Reader, mode: Mode): Bounds {
  const [amount, quote, slippageBps] = [args.u64(), args.u64(), args.u16()];
  return { slippageBps, ...mode(amount, quote, BigInt(slippageBps)) };
}

function routeTerms(instruction: VenueInstruction, layout: Layout, bounds: Bounds, feeRates: number[]): SwapTerms {
  const collector = instruction.at(layout.collector);
  const destination = instruction.optionalAt(layout.forwardTo) ?? collector;
  const feeAccounts = feeRates.filter(Boolean).map((_, index) => instruction.at(layout.fee + index));
  return {
    kind: "swap",
    source: instruction.at(layout.source),
    destination,
    ...bounds,
    ...(destination !== collector && { minOutBeforeTransferFee: true }),
    ...(feeAccounts.length > 0 && { platformFeeAccounts: feeAccounts }),
  };
}

const route =
  (layout: Layout, mode: Mode): Decode =>
  (args, instruction) => {
    skipRoutePlan(args.skip(layout.shared ? 1 : 0));
    const bounds = readBounds(args, mode);
    return routeTerms(instruction, layout, bounds, [args.u8()]);
  };

/** Spends whatever the source has gained since the ledger was set, and anyone can set a ledger. */
const ledgerRoute =
  (layout: Layout): Decode =>
  (args, instruction) => {
    skipRoutePlan(args.skip(layout.shared ? 1 : 0));
    const [quote, slippageBps] = [args.u64(), args.u16()];
    const minOut = roundUp(lessSlippage(quote, BigInt(slippageBps)));
    return routeTerms(instruction, layout, { maxIn: "balance", minOut, slippageBps }, [args.u8()]);
  };

/** The terms come first, so the plan and its pool types need not be understood. */
const routeV2 =
  (layout: Layout, mode: Mode): Decode =>
  (args, instruction) => {
    args.skip(layout.shared ? 1 : 0);
    const bounds = readBounds(args, mode);
    const platformFeeBps = args.u16();
    const surplusFeeBps = args.u16();
    // Up to the whole of the surplus over the quote, this fee cannot touch the bounds.
    if (surplusFeeBps > BPS) return undefined;
    return routeTerms(instruction, layout, bounds, [platformFeeBps, surplusFeeBps]);
  };

export const jupiter = anchorDecoder(PROGRAMS.jupiter.jupiterV6, {
  route: route(ROUTE, exactIn),
  exact_out_route: route(EXACT_OUT_ROUTE, exactOut),
  route_with_token_ledger: ledgerRoute(ROUTE),
  shared_accounts_route: route(SHARED, exactIn),
  shared_accounts_exact_out_route: route(SHARED, exactOut),
  shared_accounts_route_with_token_ledger: ledgerRoute(SHARED),
  route_v2: routeV2(ROUTE_V2, exactInV2),
  exact_out_route_v2: routeV2(ROUTE_V2, exactOut),
  shared_accounts_route_v2: routeV2(SHARED_V2, exactInV2),
  shared_accounts_exact_out_route_v2: routeV2(SHARED_V2, exactOut),
  // A token account's state says whose its rent is. A ledger cannot be closed, so its rent is lost.
  create_token_account: upkeep,
  close_wsol_token_account: upkeep,
  create_token_ledger: upkeep,
  set_token_ledger: upkeep,
});
