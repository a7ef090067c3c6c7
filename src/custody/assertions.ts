import type { Address } from "../registry/address.js";
import { PROGRAMS } from "../registry/programs.js";
import { ACCOUNT_OVERHEAD_BYTES } from "../solana/account.js";
import { total } from "../solana/amounts.js";
import type { ChainObservation } from "../solana/chain/observation.js";
import { TOKEN_ACCOUNT_BYTES } from "../solana/programs/account-state.js";
import { operationsOf } from "../solana/programs/index.js";
import type { Transaction } from "../solana/wire/decode.js";
import type { BalanceBound, Bound } from "./bounds.js";
import { raiseLimits } from "./budget.js";
import { type Call, type Draft, MAX_LOCKS, SIGN, WRITE, compile, insert } from "./draft.js";
import type { Guards } from "./guards.js";
import {
  LIGHTHOUSE,
  Memory,
  SLOT_BYTES,
  assertBalance,
  assertIdentity,
  assertState,
  isDeployed,
} from "./lighthouse.js";
import type { Replaceable } from "./replaceable.js";

const { core } = PROGRAMS;
const UNITS_PER_INSTRUCTION = 6000;
const LIGHTHOUSE_BYTES = 1024 * 1024;
/** A transaction runs at most this many instructions, with all that they call. */
const MAX_TRACE = 64;
/** Making the scratch account calls the System program up to three times. */
const MEMORY_CALLS = 3;
/** With one of these, instructions name each other by index, so none can be put in front. */
const USES_INDEXES: Address[] = [core.ed25519, core.secp256k1];
/** With this they may. Pools mostly read it to see who calls them, and a wrong index only fails the transaction. */
const INSTRUCTIONS_SYSVAR = "Sysvar1nstructions1111111111111111111111111";
const NO_GUARDS: Guards = { first: [], last: [], balances: [] };

export interface AssertionInput {
  draft: Draft;
  observation: ChainObservation;
  bounds: readonly Bound[];
  replaceable: readonly Replaceable[];
  /** Accounts that must hold no more than their rent at the start. */
  mustBeEmpty?: readonly Address[] | undefined;
  /** Present if an approval is to rest on the assertions. */
  guards?: Guards | undefined;
  /** Leaves out who controls the accounts, to save room. */
  onlyBalances?: boolean;
  /** Lends the scratch account its rent. */
  payer: Address;
  /** Instructions that `draft` will run beyond those that were observed. */
  extraCalls?: number;
}

/** What we sign, and notes for the decision on how it is protected. */
export interface FinalMessage {
  transaction: Transaction;
  notes: string[];
}

/** The message with assertions that enforce its bounds, or the reason why they cannot be added. */
export async function addAssertions(input: AssertionInput): Promise<FinalMessage | string> {
  const { draft, observation, bounds, guards = NO_GUARDS } = input;
  if (!isDeployed(observation.before.get(LIGHTHOUSE))) return "this cluster does not have the Lighthouse program";
  if (bounds.length === 0) return "it leaves no account of the wallet to assert on";
  if ((input.guards || input.mustBeEmpty) && USES_INDEXES.some((program) => draft.roles.has(program)))
    return "its instructions refer to each other by index";
  const balances = [...bounds, ...guards.balances];
  const kept = balances.flatMap(({ opening, ...bound }) => (opening === undefined ? [] : { opening, ...bound }));
  /** Who controls each account, and the floors that are given. */
  const states = (floorOf: (bound: BalanceBound) => bigint | undefined) => [
    ...(input.onlyBalances ? [] : bounds.flatMap((bound) => assertState(bound.account, bound.state, floorOf(bound)))),
    ...(input.onlyBalances ? balances : guards.balances).flatMap((bound) => {
      const floor = floorOf(bound) ?? 0n;
      return floor > 0n ? assertBalance(bound.account, bound.isToken, "at least", floor) : [];
    }),
  ];
  const extent = input.onlyBalances ? " They cover only the traded assets, for lack of room." : "";

  // Changes, unlike balances, stay true whatever else the wallet does before this lands.
  const memory = await Memory.of(input.payer);
  if (canSaveBalances(input, memory)) {
    // The last slot first, so that all the rent is paid before the payer's balance is read.
    const saves = kept.map(({ account, isToken }, slot) => memory.saveBalance(slot, account, isToken)).reverse();
    const checks = [
      ...states(({ opening, leastChange }) => (opening === undefined ? leastChange : undefined)),
      ...kept.map(({ account, isToken, leastChange }, slot) =>
        memory.assertChange(slot, account, isToken, leastChange),
      ),
      ...(kept.length > 0 ? [memory.close()] : []),
    ];
    const transaction = compileWith(input, saves, checks, kept.length > 0 ? MEMORY_CALLS : 0);
    if (transaction)
      return { transaction, notes: [`Lighthouse assertions make it fail if it does worse than was judged.${extent}`] };
  }

  // A floor alone would let the transaction take whatever arrives before it lands.
  const ceilings = input.guards
    ? kept.map(({ account, isToken, opening }) => assertBalance(account, isToken, "at most", opening))
    : [];
  const floors = states(
    ({ account, opening = 0n, leastChange }) =>
      opening + leastChange - (account === observation.feePayer ? observation.fee.most : 0n),
  );
  const transaction = compileWith(input, ceilings, floors, 0);
  if (!transaction) return "they would pass a transaction's limit of size, accounts or instructions";
  const note =
    "Lighthouse assertions make it fail if it leaves lower balances than were judged, " +
    `as it will if the wallet spends ${input.guards ? "or receives " : ""}something else first.${extent}`;
  return { transaction, notes: [note] };
}

function compileWith(input: AssertionInput, opening: Call[], checks: Call[], innerCalls: number) {
  const { draft, observation, replaceable, guards = NO_GUARDS, mustBeEmpty = [], extraCalls = 0 } = input;
  // Accounts from before 2026 hold more rent than is due now.
  const mostRent = 2n * BigInt(ACCOUNT_OVERHEAD_BYTES + TOKEN_ACCOUNT_BYTES) * observation.rentPerByte;
  const areEmpty = mustBeEmpty.map((account) => assertBalance(account, false, "at most", mostRent));
  const first = [...areEmpty, ...guards.first, ...opening];
  const last = [...replaceable.map(({ account, state }) => assertIdentity(account, state)), ...guards.last, ...checks];
  const count = first.length + last.length + innerCalls;
  const observed = observation.steps.reduce((sum, { calls }) => sum + 1 + calls.length, 0);
  if (count + observed + extraCalls > MAX_TRACE) return undefined;
  const budget = raiseLimits(draft.budget, { units: count * UNITS_PER_INSTRUCTION, loadedBytes: LIGHTHOUSE_BYTES });
  const appended = insert({ ...draft, budget }, draft.instructions.length, last);
  // A durable nonce must stay first. A cluster that ran more than the usual accounts allows twice as many.
  const whole = insert(appended, observation.nonceAccount ? 1 : 0, first);
  return compile(whole, observation.keys.length > MAX_LOCKS ? 2 * MAX_LOCKS : MAX_LOCKS);
}

function canSaveBalances({ draft, observation, bounds, guards, payer }: AssertionInput, memory: Memory): boolean {
  const { roles } = draft;
  // The transaction's own assertions could write over the saved balances, or miss the rent that it takes.
  if ([LIGHTHOUSE, memory.address, ...USES_INDEXES].some((account) => roles.has(account))) return false;
  if (!guards && roles.has(INSTRUCTIONS_SYSVAR)) return false;
  const operations = observation.steps.flatMap(({ instruction, calls }) =>
    [instruction, ...calls].flatMap(operationsOf),
  );
  const balance = observation.before.get(payer)?.lamports ?? 0n;
  const spent = total(operations, (each) =>
    each.op === "pay" && each.from === payer ? (each.lamports === "all" ? balance : each.lamports) : 0n,
  );
  const tolerance = total(bounds, ({ account, change, leastChange }) =>
    account === payer ? change - leastChange : 0n,
  );
  const slots = bounds.length + (guards?.balances.length ?? 0);
  const rent = BigInt(ACCOUNT_OVERHEAD_BYTES + SLOT_BYTES * slots) * observation.rentPerByte;
  return roles.get(payer) === SIGN + WRITE && balance - observation.fee.most - spent - tolerance >= rent;
}

/** Whether another simulation keeps within the bounds, and leaves each account under the same control. */
export function staysWithin(bounds: readonly Bound[], actual: readonly Bound[]): boolean {
  const control = ({ account, state }: Bound) => Buffer.concat(assertState(account, state).map(({ data }) => data));
  return bounds.every((bound) => {
    const other = actual.find(({ account }) => account === bound.account);
    return other !== undefined && other.change >= bound.leastChange && control(other).equals(control(bound));
  });
}
