import type { Address } from "../../registry/address.js";
import { PROGRAMS } from "../../registry/programs.js";
import { SOL_MINT } from "../../registry/tokens.js";
import type { Account } from "../account.js";
import { total } from "../amounts.js";
import {
  type TokenState,
  isWrappedSol,
  nonceAuthorityOf,
  stakeStateOf,
  tableAuthorityOf,
  tokenStateOf,
} from "../programs/account-state.js";
import type { ChainClock } from "../programs/clock.js";
import type { Role } from "../programs/operation.js";

/**
 * Who an account belongs to. A new account is funded before it is given an owner, so flows share this object and it is
 * filled in afterwards. Closing the account or changing its owner creates a new one.
 */
export interface Holder {
  account: Address;
  /** A token account's owner, else the account itself. */
  owner: Address;
  /** Present when it is the wallet's. */
  role?: Role;
  /** The asset that it holds. */
  mint: Address;
  program: Address;
  space: number;
  /** Given its space or its program in this transaction. */
  isNew: boolean;
}

export interface StakeControl {
  staker: Address;
  withdrawer: Address;
  /** The custodian, while a lockup is in force. */
  lockedBy?: Address;
}

/** The state of an account after the instructions followed so far. */
export interface Holding {
  holder: Holder;
  lamports: bigint;
  token?: TokenState;
  stake?: StakeControl;
  /** Whether its delegate was approved in this transaction. */
  approvedHere: boolean;
}

/** One movement of value. A mint has no `from`, and a burn no `to`. */
export interface Flow {
  step: number;
  mint: Address;
  amount: bigint;
  /** Less than `amount` by a transfer fee. */
  received: bigint;
  from?: Holder;
  to?: Holder;
  /** Plain lamports, which may be rent, rather than tokens. */
  isLamports: boolean;
}

export const isOurs = (holder: Holder | undefined): boolean => holder?.role !== undefined;
export const leaves = (flow: Flow): boolean => isOurs(flow.from) && !isOurs(flow.to);
export const arrives = (flow: Flow): boolean => isOurs(flow.to) && !isOurs(flow.from);
export const inStep = (flows: readonly Flow[], step: number): Flow[] => flows.filter((flow) => flow.step === step);
export const sumOf = (flows: readonly Flow[]): bigint => total(flows, ({ amount }) => amount);
export const isSpendable = (holder: Holder | undefined): boolean =>
  holder?.role === "wallet" || holder?.role === "token";

export const assetOf = (mint: Address): Address => (isWrappedSol(mint) ? SOL_MINT : mint);

/** Someone other than the wallet who can withdraw, direct or lock this stake. */
export const foreignAuthority = (stake: StakeControl | undefined, wallet: Address): Address | undefined =>
  [stake?.withdrawer, stake?.lockedBy, stake?.staker].find((address) => address !== undefined && address !== wallet);

function stakeControlOf(account: Account, clock: ChainClock): StakeControl | undefined {
  const state = stakeStateOf(account);
  if (!state) return undefined;
  const { staker, withdrawer, lockup } = state;
  const isLocked = lockup.unixTimestamp > clock.unixTimestamp || lockup.epoch > clock.epoch;
  return { staker, withdrawer, lockedBy: isLocked ? lockup.custodian : undefined };
}

/** Accounts are found by who controls them, never by how their address was derived. */
export function holdingOf(
  address: Address,
  account: Account | null | undefined,
  wallet: Address,
  clock: ChainClock,
): Holding {
  const token = account ? tokenStateOf(account) : undefined;
  const stake = account ? stakeControlOf(account, clock) : undefined;
  const holder: Holder = {
    account: address,
    owner: token?.owner ?? address,
    role: address === wallet ? "wallet" : undefined,
    mint: token ? assetOf(token.mint) : SOL_MINT,
    program: account?.owner ?? PROGRAMS.core.system,
    space: account?.space ?? 0,
    isNew: false,
  };
  if (token?.owner === wallet) holder.role = "token";
  else if (stake?.withdrawer === wallet) holder.role = "stake";
  else if (account && nonceAuthorityOf(account) === wallet) holder.role = "nonce";
  else if (account && tableAuthorityOf(account) === wallet) holder.role = "table";
  return { holder, lamports: account?.lamports ?? 0n, token, stake, approvedHere: false };
}
