// Current nodes return, with a simulation, every account's lamports and every token account's mint, owner and amount.
import * as z from "zod";
import { ADDRESS_SHAPE, type Address } from "../../registry/address.js";
import { PROGRAMS } from "../../registry/programs.js";
import { compiledIfReused } from "./faults.js";

const address = z.string().regex(ADDRESS_SHAPE);
const lamports = z.array(z.number().refine((value) => Number.isInteger(value) && value >= 0));
const tokens = z.array(
  z.object({
    accountIndex: z.int().min(0),
    mint: address,
    owner: address,
    programId: z.enum([PROGRAMS.core.token, PROGRAMS.core.token2022]),
    uiTokenAmount: z.object({ amount: z.string().regex(/^\d{1,20}$/) }),
  }),
);
const resultSchema = z.object({
  value: z.object({
    preBalances: lamports,
    postBalances: lamports,
    preTokenBalances: tokens,
    postTokenBalances: tokens,
  }),
});

export interface Balance {
  lamports: bigint;
  token?: { program: Address; mint: Address; owner: Address; amount: bigint };
}

export type SimulatedBalances = Record<"before" | "after", ReadonlyMap<Address, Balance>>;

/** Nothing, if the node left any of them out. `keys` are the transaction's accounts, in order. */
export function readSimulatedBalances(result: unknown, keys: readonly Address[]): SimulatedBalances | undefined {
  const value = compiledIfReused(resultSchema).safeParse(result).data?.value;
  if (value?.preBalances.length !== keys.length || value.postBalances.length !== keys.length) return undefined;
  const byKey = (amounts: number[], listed: z.infer<typeof tokens>) => {
    const tokenAt = new Map(
      listed.map(({ accountIndex, programId: program, mint, owner, uiTokenAmount }) => [
        accountIndex,
        { program, mint, owner, amount: BigInt(uiTokenAmount.amount) },
      ]),
    );
    return new Map(keys.map((key, at) => [key, { lamports: BigInt(amounts[at] ?? 0), token: tokenAt.get(at) }]));
  };
  return {
    before: byKey(value.preBalances, value.preTokenBalances),
    after: byKey(value.postBalances, value.postTokenBalances),
  };
}
