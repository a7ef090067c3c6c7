// The accounts behind a lookup table that we have never seen cannot be read beside the simulation, since their
// addresses are not known yet. In a swap they are pools and their vaults, for which the simulation's balances are enough.
import type { Address } from "../../registry/address.js";
import { KNOWN_FEE_RECIPIENTS } from "../../registry/fee-accounts.js";
import { PROGRAMS, venueOf } from "../../registry/programs.js";
import { ACCOUNT_OVERHEAD_BYTES, type Account } from "../account.js";
import { decodeAddress } from "../base58.js";
import { NONCE_BYTES, TOKEN_ACCOUNT_BYTES, TOKEN_AMOUNT_AT } from "../programs/account-state.js";
import { operationsOf } from "../programs/index.js";
import type { Operation } from "../programs/operation.js";
import { accountsReadBy, termsOf } from "../venues/index.js";
import type { ChainObservation, Step } from "./observation.js";
import type { Balance, SimulatedBalances } from "./simulated-balances.js";

const { core } = PROGRAMS;
/** Their accounts can be the wallet's without any token balance showing it. */
const AUTHORITY_PROGRAMS: readonly Address[] = [core.stake, core.addressLookupTable];
/** The rate at which accounts from before 2026 were funded. */
const OLD_RENT_PER_BYTE = 6960n;
/** A tenth of a SOL. A pool's accounts hold their rent, which is less. */
const MAX_POOL_LAMPORTS = 100_000_000n;
const TOKEN_STATE_AT = 108;

/** Whether the policy insists on them. */
export type Assertions = "required" | "where possible";

interface Unread {
  accounts: ReadonlySet<Address>;
  /** Those of them that the transaction can write. */
  writable: readonly Address[];
  balances: SimulatedBalances;
  wallet: Address;
  /** Present if assertions will be made, which must cover each account of the wallet that the transaction can write. */
  assertions: Assertions | undefined;
}

/**
 * The observation with the unread token accounts filled in. Nothing, if their state could bear on the judgment.
 * `known` are the accounts as far as they were known before the simulation.
 */
export function completeFromBalances(
  observation: ChainObservation,
  known: Pick<ChainObservation, "keys" | "writable">,
  given: Omit<Unread, "accounts" | "writable">,
): ChainObservation | undefined {
  const { keys, steps, before, after } = observation;
  const { balances, wallet } = given;
  const accounts = new Set(keys.filter((key) => !before.has(key) && !known.keys.includes(key)));
  const writable = observation.writable.filter((key) => !known.writable.includes(key));
  // One that was read for another reason has no final state.
  if (!writable.every((key) => accounts.has(key))) return undefined;

  const unread = { accounts, writable, ...given };
  const tokens = [...balances.before.values(), ...balances.after.values()].flatMap(({ token }) => token ?? []);
  const mints = new Set(tokens.map(({ mint }) => mint));
  const needsNoState = (key: Address) =>
    !accounts.has(key) ||
    KNOWN_FEE_RECIPIENTS.has(key) ||
    venueOf(key) !== undefined ||
    (mints.has(key) && !writable.includes(key));
  const needsOnlyBalances = ({ instruction, calls }: Step) =>
    accountsReadBy(instruction).length === 0 &&
    (termsOf(instruction, { wallet, before, after, calls })?.kind === "swap"
      ? calls.flatMap(operationsOf).every((operation) => staysInPools(operation, unread))
      : instruction.accounts.every(needsNoState));
  const mustRead =
    keys.some((key) => AUTHORITY_PROGRAMS.includes(key)) ||
    writable.some((key) => couldBeOwn(key, unread, observation)) ||
    // A Token-2022 mint may charge a fee or have a hook.
    tokens.some(({ program, mint }) => program === core.token2022 && accounts.has(mint)) ||
    !steps.every(needsOnlyBalances);
  if (mustRead) return undefined;

  const filled = (side: keyof SimulatedBalances) => {
    const state = new Map(observation[side]);
    for (const key of writable) {
      const account = tokenAccountFrom(balances[side].get(key));
      if (account) state.set(key, account);
    }
    return state;
  };
  return { ...observation, before: filled("before"), after: filled("after") };
}

function couldBeOwn(
  key: Address,
  { balances, wallet, assertions }: Unread,
  { steps, rentPerByte }: ChainObservation,
): boolean {
  const [before, after] = [balances.before.get(key), balances.after.get(key)];
  if (key === wallet || before?.token?.owner === wallet || after?.token?.owner === wallet) return true;
  if (before?.token || after?.token) return before?.token?.owner !== after?.token?.owner;
  if (!assertions || !before || KNOWN_FEE_RECIPIENTS.has(key)) return false;
  // A nonce account that the simulation leaves alone looks like any other. Only the System program can change it, and
  // an instruction can call no program that it is not given.
  const isInReach = steps.some(
    ({ instruction: { accounts } }) => accounts.includes(key) && accounts.includes(core.system),
  );
  if (isInReach || assertions === "required") return true;
  // The runtime has once been set to drop that rule, so a balance like a nonce account's is enough too.
  const nonceRents = [rentPerByte, OLD_RENT_PER_BYTE].map(
    (rate) => rate * BigInt(NONCE_BYTES + ACCOUNT_OVERHEAD_BYTES),
  );
  return before.lamports > MAX_POOL_LAMPORTS || nonceRents.includes(before.lamports);
}

/** Whether all that it does to unread accounts is move tokens into them, or out of them on another's authority. */
function staysInPools(operation: Operation, { accounts, writable, balances, wallet }: Unread): boolean {
  const isKnown = (key: Address) => !accounts.has(key) || balances.before.get(key)?.token !== undefined;
  if ("cosigners" in operation && operation.cosigners.includes(wallet) && accounts.has(operation.authority))
    return false;
  switch (operation.op) {
    case "moveTokens":
      return (
        isKnown(operation.from) &&
        isKnown(operation.to) &&
        !(operation.authority === wallet && accounts.has(operation.from))
      );
    case "mint":
    case "burn":
      return isKnown(operation.account) && !(operation.authority === wallet && accounts.has(operation.account));
    case "sync":
      return isKnown(operation.account);
    default: {
      const named: unknown[] = Object.values(operation).flat();
      return !writable.some((key) => named.includes(key));
    }
  }
}

/** A stranger's token account, as far as its balance tells. */
function tokenAccountFrom(balance: Balance | undefined): Account | undefined {
  if (!balance?.token) return undefined;
  const { program, mint, owner, amount } = balance.token;
  const data = Buffer.alloc(TOKEN_ACCOUNT_BYTES);
  data.set(decodeAddress(mint));
  data.set(decodeAddress(owner), 32);
  data.writeBigUInt64LE(amount, TOKEN_AMOUNT_AT);
  data[TOKEN_STATE_AT] = 1;
  return { lamports: balance.lamports, owner: program, data, space: TOKEN_ACCOUNT_BYTES };
}
