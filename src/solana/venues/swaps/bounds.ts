import { merged } from "../../../decision/merged.js";
import type { Address } from "../../../registry/address.js";
import { BPS } from "../../amounts.js";
import type { Reader } from "../../reader.js";
import type { Decode, VenueInstruction } from "../decoder.js";
import type { SwapTerms } from "../terms.js";

export type Bounds = Pick<SwapTerms, "maxIn" | "minOut" | "slippageBps">;
export type ReadBounds = (args: Reader) => Bounds;

/** The two ways in which venues write a swap's amounts. */
export const inThenOut: ReadBounds = (args) => ({ maxIn: args.u64(), minOut: args.u64() });
export const outThenIn: ReadBounds = (args) => ({ minOut: args.u64(), maxIn: args.u64() });

/** The least that a quote guarantees, rounded down. */
export const afterSlippage = (quote: bigint, bps: bigint): bigint => (bps < BPS ? (quote * (BPS - bps)) / BPS : 0n);

/**
 * A concentrated pool stops at a price limit and fills in part. The threshold of an exact input still binds the output,
 * but that of an exact output binds only the input, which may then buy next to nothing.
 */
export function limitedBounds(amount: bigint, threshold: bigint, exactIn: boolean, hasPriceLimit: boolean): Bounds {
  if (exactIn) return { maxIn: amount, minOut: threshold };
  return { maxIn: threshold, minOut: hasPriceLimit ? 0n : amount };
}

/** Indexes in an instruction's list of accounts. */
export interface PoolLayout {
  source: number;
  destination: number;
  payees: readonly number[];
}

export function poolSwap(
  { at }: VenueInstruction,
  layout: PoolLayout,
  bounds: Bounds,
  morePayees: readonly (Address | undefined)[] = [],
): SwapTerms {
  return {
    kind: "swap",
    source: at(layout.source),
    destination: at(layout.destination),
    ...bounds,
    payees: [...layout.payees.map(at), ...morePayees.filter((payee) => payee !== undefined)],
  };
}

/** Decodes a swap whose accounts are all at fixed indexes. */
export const swapAt =
  (layout: PoolLayout, readBounds: ReadBounds): Decode =>
  (args, instruction) =>
    poolSwap(instruction, layout, readBounds(args));

export const beforeTransferFee = (terms: SwapTerms): SwapTerms => merged(terms, { minOutBeforeTransferFee: true });
