import type { Address } from "../../registry/address.js";
import { type Instruction, accountAt } from "../instruction.js";
import { Reader, unlessMalformed } from "../reader.js";
import type { DecodeContext, Decoder } from "./decoder.js";
import { lighthouse } from "./lighthouse.js";
import { drift } from "./positions/drift.js";
import { jupiterEarn, jupiterVaults } from "./positions/jupiter-lend.js";
import { jupiterPerps } from "./positions/jupiter-perps.js";
import { kaminoFarms, kaminoVaults } from "./positions/kamino-vaults.js";
import { kamino } from "./positions/kamino.js";
import { marginfi } from "./positions/marginfi.js";
import { marinade } from "./positions/marinade.js";
import { stakePool } from "./positions/stake-pool.js";
import { dflow } from "./swaps/dflow.js";
import { jupiterDca, jupiterLimitV1, jupiterLimitV2 } from "./swaps/jupiter-orders.js";
import { jupiterRfq } from "./swaps/jupiter-rfq.js";
import { jupiter } from "./swaps/jupiter.js";
import { meteoraDammV1, meteoraDammV2, meteoraDbc, meteoraDlmm } from "./swaps/meteora.js";
import { okxV1, okxV2 } from "./swaps/okx.js";
import { orca } from "./swaps/orca.js";
import { pumpSwap } from "./swaps/pump-swap.js";
import { pump } from "./swaps/pump.js";
import { raydiumClmm } from "./swaps/raydium-clmm.js";
import { raydiumAmm, raydiumCpmm, raydiumLaunchlab, raydiumRouter, raydiumStable } from "./swaps/raydium.js";
import type { Terms } from "./terms.js";

const SWAP = ["swap"];
const SAVING = ["deposit", "withdraw"];
const LENDING = [...SAVING, "borrow", "repay"];
const STAKING = ["stake", "unstake"];

/** Each decoder, with the actions that were run on the real program or seen on mainnet. Its other actions are held. */
const REGISTERED: [Decoder, tested: readonly string[]][] = [
  [lighthouse, []],
  [jupiter, SWAP],
  [jupiterRfq, SWAP],
  [jupiterLimitV1, []],
  [jupiterLimitV2, []],
  [jupiterDca, []],
  [dflow, SWAP],
  [okxV1, SWAP],
  [okxV2, SWAP],
  [orca, SWAP],
  [raydiumAmm, SWAP],
  [raydiumCpmm, SWAP],
  [raydiumClmm, SWAP],
  [raydiumRouter, SWAP],
  [raydiumLaunchlab, SWAP],
  [raydiumStable, []],
  [meteoraDlmm, SWAP],
  [meteoraDammV1, SWAP],
  [meteoraDammV2, SWAP],
  [meteoraDbc, SWAP],
  [pump, SWAP],
  [pumpSwap, SWAP],
  [kamino, LENDING],
  [kaminoVaults, []],
  [kaminoFarms, []],
  [marginfi, LENDING],
  [drift, [...LENDING, "open_position", "close_position"]],
  [jupiterEarn, SAVING],
  [jupiterVaults, LENDING],
  [jupiterPerps, []],
  [marinade, STAKING],
  [stakePool, STAKING],
];

const BY_PROGRAM = new Map(REGISTERED.map(([decoder, tested]) => [decoder.program, { decoder, tested }]));

export const isTested = (program: Address, action: string): boolean =>
  BY_PROGRAM.get(program)?.tested.includes(action) ?? false;

/** Nothing, for an instruction that no decoder understands. */
export function termsOf(instruction: Instruction, context: DecodeContext): Terms | undefined {
  const { program, data } = instruction;
  const decoder = BY_PROGRAM.get(program)?.decoder;
  if (!decoder) return undefined;
  const args = new Reader(data);
  const at = (index: number) => accountAt(instruction, index);
  const optionalAt = (index: number) => (at(index) === program ? undefined : at(index));
  return unlessMalformed(() => decoder.select(args)?.(args, { at, optionalAt, ...instruction, ...context }));
}

export function accountsReadBy(instruction: Instruction): readonly Address[] {
  const decode = unlessMalformed(() =>
    BY_PROGRAM.get(instruction.program)?.decoder.select(new Reader(instruction.data)),
  );
  return decode?.needsState?.(instruction) ?? [];
}
