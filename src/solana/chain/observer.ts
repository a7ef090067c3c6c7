import * as z from "zod";
import type { Address } from "../../registry/address.js";
import { ACCOUNT_OVERHEAD_BYTES, type Account } from "../account.js";
import { CLOCK, clockIn } from "../programs/clock.js";
import { type Mint, isMint, mintOf } from "../programs/mint.js";
import { accountsReadBy } from "../venues/index.js";
import type { Transaction } from "../wire/decode.js";
import { type ResolvedMessage, type Tables, accountsOf, resolveMessage } from "../wire/resolve.js";
import { AccountHints, type Wanted } from "./account-hints.js";
import { type AccountQuery, type Simulation, readAccounts, readSimulation, simulationCall } from "./calls.js";
import { NodeFault, readResult } from "./faults.js";
import { OTHER_SLOT, awaitReads, balancesConfirm } from "./lagging-reads.js";
import { type ChainObservation, observationOf } from "./observation.js";
import type { Rpc, RpcCall } from "./rpc.js";
import { readSimulatedBalances } from "./simulated-balances.js";
import { TableCache } from "./table-cache.js";
import { type Assertions, completeFromBalances } from "./unread-accounts.js";

const MAX_ATTEMPTS = 4;
const RENT_CALL = { method: "getMinimumBalanceForRentExemption", params: [0] };
const RENT_LIFETIME_MS = 600_000;
const rentPerByteSchema = z
  .int()
  .min(ACCOUNT_OVERHEAD_BYTES)
  .transform((lamports) => BigInt(lamports) / BigInt(ACCOUNT_OVERHEAD_BYTES));

interface ObserveOptions {
  /** Without it, every account is read, and at the simulation's own slot. */
  wallet?: Address;
  /** Present if assertions will be made from the observation. */
  assertions?: Assertions | undefined;
  /** Programs with no decoder that may be called. Every account that one is given is read. */
  listed?: ReadonlySet<Address>;
  /** Further accounts to read in the same round trip. */
  also: readonly Address[];
  /** Mints that are likely to matter, although a plain token transfer does not name its mint. */
  likelyMints: readonly Address[];
  deadline: number;
}

/** In place of an observation: why it must be made again. */
type Retry = string;

/** Simulates a transaction and reads the state around it, in one round trip where it can. */
export class Observer {
  readonly #tables = new TableCache();
  readonly #hints = new AccountHints();
  #rent?: { perByte: bigint; readAt: number };
  #nodeGivesBalances = true;

  constructor(private readonly rpc: Rpc) {}

  async observe(transaction: Transaction, options: ObserveOptions): Promise<ChainObservation> {
    const mayLeaveUnread = options.wallet && !transaction.staticKeys.some((key) => options.listed?.has(key));
    for (let attempt = 1; ; attempt++) {
      const { tables, unknown } = this.#tables.find(transaction);
      const readsTablesFirst = unknown.length > 0 && !(attempt === 1 && mayLeaveUnread && this.#nodeGivesBalances);
      const read = readsTablesFirst && (await readAccounts(this.rpc, unknown, options.deadline));
      const outcome = await (read
        ? this.#simulate(transaction, this.#tables.add(tables, unknown, read), [], options)
        : this.#simulate(transaction, tables, unknown, options));
      if (typeof outcome !== "string") return outcome;
      if (attempt === MAX_ATTEMPTS) throw new NodeFault(outcome);
    }
  }

  /** Those of these mints that exist. Only ones that were never seen and are not in the observation cost a round trip. */
  async mints(addresses: readonly Address[], seen: ChainObservation, deadline: number): Promise<Map<Address, Mint>> {
    const { before, after, clock } = seen;
    const found = new Map<Address, Mint>();
    for (const address of addresses) {
      const account = after.get(address) ?? before.get(address);
      const mint = account ? mintOf(account, clock) : this.#hints.mints.get(address);
      if (mint) found.set(address, mint);
    }
    const missing = addresses.filter((address) => !found.has(address));
    if (missing.length === 0) return found;

    const late = await readAccounts(this.rpc, missing, deadline);
    this.#hints.learn(late, clock);
    for (const address of missing) {
      const account = late.get(address);
      const mint = account && mintOf(account, clock);
      if (mint) found.set(address, mint);
    }
    return found;
  }

  forgetMint(address: Address): void {
    this.#hints.mints.delete(address);
  }

  /** `newTables` are read beside the simulation, so the accounts that they load are not. */
  async #simulate(
    transaction: Transaction,
    tables: Tables,
    newTables: readonly Address[],
    options: ObserveOptions,
  ): Promise<ChainObservation | Retry> {
    const resolved = newTables.length === 0 ? resolveMessage(transaction, tables) : undefined;
    const known = resolved ?? accountsOf(transaction, tables);
    const { query, watched } = this.#hints.choose(known, this.#wanted(resolved, newTables, options));
    // The node refuses to simulate with a table that does not exist, and the table's read then says so.
    const call = { optional: !resolved, ...simulationCall(transaction.wire.toString("base64"), watched) };
    const { result, slots, ...state } = await this.#ask(query, call, options.deadline);
    const message = resolved ?? resolveMessage(transaction, this.#tables.add(tables, newTables, state.before));
    if (result === undefined) return "did not simulate the transaction";

    const simulation = readSimulation(result, watched);
    const observation = observationOf(transaction, message, simulation, state);
    if (simulation.failure !== undefined) return observation;
    this.#nodeGivesBalances = simulation.loadedKeys !== undefined;
    const fault = this.#faultIn(simulation, transaction, message, known.writable);
    if (fault) return fault;
    if (message.keys.some((key) => isCutMint(state.before.get(key)))) return "returns only part of a mint";

    const { wallet, assertions, deadline } = options;
    const lag = Math.max(...slots.map((readAt) => Math.abs(readAt - simulation.slot)));
    if (lag === 0 && resolved) return observation;
    const balances = readSimulatedBalances(result, message.keys);
    const isConfirmed = wallet && balances && (lag === 0 || balancesConfirm(observation, balances, wallet, lag));
    if (!isConfirmed) {
      const readsTrail = Math.max(...slots) <= simulation.slot;
      return resolved && readsTrail ? awaitReads(this.rpc, observation, query, deadline) : OTHER_SLOT;
    }
    if (resolved) return observation;
    const completed =
      this.#nodeGivesBalances && completeFromBalances(observation, known, { balances, wallet, assertions });
    return completed || "left accounts unread";
  }

  /** What to read besides the transaction's accounts. Without `resolved`, its instructions are not known yet. */
  #wanted(resolved: ResolvedMessage | undefined, newTables: readonly Address[], options: ObserveOptions): Wanted {
    const { listed, also, likelyMints } = options;
    if (!resolved) return { whole: newTables, heads: [CLOCK, ...also], mints: likelyMints };
    const lent = resolved.instructions.flatMap(({ program, accounts }) => (listed?.has(program) ? accounts : []));
    return {
      whole: resolved.instructions.flatMap(accountsReadBy),
      heads: [CLOCK, ...also, ...lent],
      mints: likelyMints.filter((mint) => !this.#hints.mints.has(mint)),
    };
  }

  /** The round trip: the reads, the simulation, and the rent if that is due. */
  async #ask(query: AccountQuery, simulation: RpcCall, deadline: number) {
    const rent = this.#rent && performance.now() - this.#rent.readAt < RENT_LIFETIME_MS ? this.#rent : undefined;
    // The reads go first: they are quick, so a new slot seldom falls between them and the simulation's start.
    const results = await this.rpc.batch([...query.calls, simulation, ...(rent ? [] : [RENT_CALL])], deadline);
    const [result, rentResult] = results.slice(query.calls.length);
    const { accounts: before, slots } = query.read(results);
    const rentPerByte = rent?.perByte ?? readResult(rentPerByteSchema, rentResult, RENT_CALL.method);
    this.#rent = rent ?? { perByte: rentPerByte, readAt: performance.now() };
    const clock = clockIn(before);
    if (!clock) throw new NodeFault("did not return the cluster's clock");
    this.#hints.learn(before, clock);
    return { result, slots, before, clock, rentPerByte };
  }

  #faultIn(
    { loadedKeys, after, inner }: Simulation,
    transaction: Transaction,
    message: ResolvedMessage,
    writable: readonly Address[],
  ): Retry | undefined {
    if (loadedKeys && loadedKeys.join() !== message.keys.slice(transaction.staticKeys.length).join()) {
      this.#tables.forget(transaction);
      return "resolves the lookup tables to other accounts than they hold";
    }
    if (writable.some((key) => !after.has(key) && !this.#hints.isForeign(key))) return "keeps changing its accounts";
    const isKnownStep = (index: number) => index < message.instructions.length;
    return [...inner.keys()].every(isKnownStep) ? undefined : "reports instructions that are not there";
  }
}

const isCutMint = (account: Account | null | undefined) =>
  account && isMint(account) && account.data.length < account.space;
