import { EventEmitter } from "node:events";
import { existsSync } from "node:fs";
import { InterceptError, messageOf } from "../decision/errors.js";
import { connectTo } from "./connect.js";
import { type Connection, DiskFull, StoreFault } from "./connection.js";
import { DatabaseClock } from "./database-clock.js";
import { HighWaterMark } from "./high-water-mark.js";
import { KeySource } from "./key-source.js";
import type { StoreKeys } from "./keys.js";
import { type Location, keyFileOf, parseLocation } from "./location.js";
import { migrate, readIdentity } from "./migrations.js";
import { PolicyStores, type StoreUsers } from "./policy-stores.js";
import { fileReserve, tableReserve } from "./reserve.js";
import { acceptRollback } from "./rollback.js";
import { StateFolder } from "./state-folder.js";
import { readState } from "./state.js";
import { HOUR_MS } from "../decision/time.js";
import type { StoreContext, Work } from "./transaction.js";
import { WorkQueue } from "./work-queue.js";
import { WriteGuard } from "./write-guard.js";

export type { StoreTransaction } from "./transaction.js";

export interface StoreOptions {
  /** A SQLite path, a postgres:// URL or ":memory:". Default: INTERCEPT_STORE, else the project's .intercept/store.db. */
  store?: string;
  /** The secret that signs the audit log, 32 characters or more. Default: INTERCEPT_STORE_KEY, else a key file. */
  storeKey?: string;
  /** Refuse a store that does not exist yet, in place of making it. Default: only if a policy has used another. */
  storeMustExist?: boolean;
  /** How long to wait for a locked or silent store. Default 10,000. */
  storeTimeoutMs?: number;
  /** How long the text of tool results and secret arguments is kept. Default 168, a week. */
  secretTtlHours?: number;
  /** Where this machine keeps the store's high-water mark. Default: INTERCEPT_STATE_DIR, else ~/.local/state/intercept. */
  stateDir?: string;
  /** The clock, in milliseconds since 1970. */
  now?: () => number;
}

const nothing = async () => {};

/** The ledger, the audit log and the other modules' tables. It opens on first use, and again after any fault. */
export class Store implements StoreContext {
  readonly location: Location;
  readonly kind: Location["kind"];
  /** The SQLite file, if that is what the store is. */
  readonly file: string | undefined;
  /** Where the key is kept, unless it was given or the store is in memory. */
  readonly keyFile: string | undefined;
  readonly stateFolder: StateFolder;
  readonly now: () => number;
  readonly secretTtlMs: number;
  readonly timeoutMs: number;
  /**
   * Emits "append" with the transaction that is adding an audit record, "record" once that is durable, and
   * "unrecorded" with a block that could not be written.
   */
  readonly events = new EventEmitter().setMaxListeners(0);
  readonly #mustExist: boolean | undefined;
  readonly #policyStores: PolicyStores;
  readonly #keys: KeySource;
  readonly #clock: DatabaseClock;
  readonly #writes: WorkQueue;
  readonly #reads: WorkQueue;
  readonly #scans: WorkQueue;
  /** A store in memory has none: it cannot go back, or fill a disk. */
  readonly #guard: WriteGuard | undefined;

  /** `users` lead to the store that they have used. */
  constructor(options: StoreOptions = {}, users: StoreUsers = {}) {
    const given = options.store ?? (process.env.INTERCEPT_STORE || undefined);
    const secret = options.storeKey ?? (process.env.INTERCEPT_STORE_KEY || undefined);
    const folder = (this.stateFolder = new StateFolder(options.stateDir));
    this.#policyStores = new PolicyStores(users, folder);
    const location = (this.location = parseLocation(given ?? this.#policyStores.findDefault()));
    this.kind = location.kind;
    this.file = location.kind === "sqlite" ? location.file : undefined;
    this.keyFile = secret === undefined ? keyFileOf(location) : undefined;
    this.#keys = new KeySource(secret, this.keyFile);
    this.timeoutMs = Math.ceil(inRange("storeTimeoutMs", options.storeTimeoutMs ?? 10_000, 600_000));
    this.secretTtlMs = Math.ceil(inRange("secretTtlHours", options.secretTtlHours ?? 168, 87_600) * HOUR_MS);
    this.#mustExist = options.storeMustExist;
    this.#clock = new DatabaseClock(options.now);
    this.now = () => this.#clock.now();

    const connect = () => this.#connect();
    if (location.kind === "memory") {
      this.#scans = this.#reads = this.#writes = new WorkQueue(this, { access: "write", groupCommit: false, connect });
      return;
    }
    const reserve = this.file ? fileReserve(this.file) : tableReserve((work) => this.#writes.submit(work));
    const guard = (this.#guard = new WriteGuard(new HighWaterMark(folder, location), reserve));
    const [precheck, finish]: Work<void>[] = [this.#precheck, (transaction) => guard.finish(transaction)];
    this.#writes = new WorkQueue(this, { access: "write", groupCommit: true, connect, precheck, finish });
    const reader = () => new WorkQueue(this, { access: "read", groupCommit: false, connect });
    this.#reads = reader();
    // SQLite runs in this thread, so a further connection would run nothing sooner.
    this.#scans = this.file ? this.#reads : reader();
    this.events.once("append", () => this.#policyStores.remember(location, given === undefined));
  }

  /**
   * Runs the work under the store's write lock, and resolves once its changes are durable. If it throws, they are
   * undone. The work must not call `transaction` or `read`: it would wait for itself.
   */
  transaction<T>(work: Work<T>): Promise<T> {
    const guard = this.#guard;
    if (!guard) return this.#writes.submit(work);
    const admitted: Work<T> = async (transaction) => {
      await guard.admit(transaction);
      this.#clock.requireOnTime();
      return work(transaction);
    };
    return this.#writes.submit(admitted).catch(async (error: unknown) => {
      if (error instanceof DiskFull) guard.noteDiskFull();
      if (guard.hasUnrecordedRollback) await this.urgent(nothing).catch(nothing);
      throw error;
    });
  }

  /**
   * `transaction` for work that only takes power away, such as a pause. It runs on a full disk, with a fast clock and
   * after a rollback too. The work may be run again after a failed try.
   */
  async urgent<T>(work: Work<T>): Promise<T> {
    const guard = this.#guard;
    for (;;) {
      try {
        return await this.#writes.submit(async (transaction) => {
          await guard?.admitUrgent(transaction);
          return work(transaction);
        });
      } catch (error) {
        if (!(error instanceof StoreFault && (await guard?.releaseReserve(error)))) throw error;
      }
    }
  }

  /** Runs work that changes nothing, on one snapshot, without waiting for the write lock. */
  read<T>(work: Work<T>): Promise<T> {
    return this.#reads.submit(work);
  }

  /** `read` for a step of a long query. No decision waits behind it for PostgreSQL's answer. */
  scan<T>(work: Work<T>): Promise<T> {
    return this.#scans.submit(work);
  }

  /** `read` for an answer that gives access. It fails if the store has gone back, since a revoked key may be back too. */
  async readCurrent<T>(work: Work<T>): Promise<T> {
    const guard = this.#guard;
    if (!guard) return this.read(work);
    const expected = guard.expected();
    const [state, result] = await this.read((transaction) =>
      Promise.all([readState(transaction, expected.position?.seq), work(transaction)]),
    );
    if (this.#keys.isExpected(state.retiredKeys) && guard.isCurrent(state, expected)) return result;
    // Only under the write lock is it certain what has happened.
    await this.urgent(async (transaction) => transaction.known.clear());
    await this.urgent(async () => guard.requireCurrent());
    return this.read(work);
  }

  /** Takes a store that has gone back as it is. Returns why it was blocked, if it was. */
  async accept(data: { by: string; note?: string }): Promise<string | undefined> {
    const why = await this.urgent((transaction) =>
      acceptRollback(transaction, this.#guard?.mark.lineage() ?? [], data),
    );
    // This starts the new mark.
    await this.urgent(nothing);
    return why;
  }

  /** Whether anything has used the store yet. */
  get opened(): boolean {
    return this.#keys.publicKey !== undefined;
  }

  /** The key that the store says its log is signed with. */
  publicKey(): Promise<string> {
    return this.read(async (transaction) => (await readIdentity(transaction))?.public_key as string);
  }

  /** The key that we hold, whether or not it is the store's. */
  ownKeys(): StoreKeys | undefined {
    return this.#keys.own();
  }

  keys(): StoreKeys {
    return this.#keys.require();
  }

  async close(): Promise<void> {
    await this.#scans.close();
    await this.#reads.close();
    await this.#writes.close();
  }

  /** Since we last wrote, the store may have been migrated, given another key, restored or replaced. */
  readonly #precheck: Work<void> = async (transaction) => {
    if (!transaction.known.has("prechecked")) {
      const [identity, state] = await Promise.all([
        readIdentity(transaction),
        this.#guard?.inspect(transaction),
        this.kind === "postgres" && this.#clock.compare(transaction),
      ]);
      this.#keys.expect(identity?.public_key, state?.retiredKeys);
      transaction.known.set("prechecked", true);
    }
    this.keys();
  };

  async #connect(): Promise<Connection> {
    const missing = this.file && !existsSync(this.file);
    if (missing && (this.#mustExist || this.opened)) throw new StoreFault(`${this.file} does not exist`);
    if (missing) this.#requireNoOther();
    const connection = await connectTo(this.location, this.timeoutMs);
    try {
      const { publicKey, retiredKeys } = await migrate(connection, this, () => this.#newKey(), this.kind === "memory");
      this.#keys.expect(publicKey, retiredKeys);
      return connection;
    } catch (error) {
      await connection.abandon();
      await connection.close();
      throw error instanceof StoreFault ? error : new StoreFault(`could not be opened (${messageOf(error)})`);
    }
  }

  #requireNoOther(): void {
    if (this.#mustExist === undefined && this.location.kind !== "memory")
      this.#policyStores.requireNoOther(this.location);
  }

  #newKey(): string {
    if (this.#mustExist) throw new StoreFault("has never been used: check that it is the right one");
    this.#requireNoOther();
    if (this.kind === "postgres" && !this.ownKeys()) {
      process.emitWarning(`Keep ${this.keyFile}: every process that writes to this store needs it.`);
    }
    return this.#keys.create();
  }
}

function inRange(name: string, value: number, most: number): number {
  if (value > 0 && value <= most) return value;
  throw new InterceptError("invalid_input", `${name} must be above 0 and at most ${most}.`);
}
