// Searches a table whose rows are in the log's order, newest first, in windows that each cost a bounded time.
import { type RawBuilder, sql } from "kysely";
import { headOf } from "./audit-log.js";
import { pacer } from "./paced.js";
import type { Query } from "./query.js";
import { query } from "./schema.js";
import type { StoreTransaction, Work } from "./transaction.js";

/** How many rows one statement may look at. SQLite holds up the event loop for that long, and PostgreSQL other reads. */
export const WINDOW_ROWS = 256;
const END = Number.MAX_SAFE_INTEGER;

export interface Reader {
  scan<T>(work: Work<T>): Promise<T>;
}

export interface Period {
  since?: number | undefined;
  until?: number | undefined;
}

/** Places in the log. */
interface Span {
  from: number;
  before: number;
}

const selectBounds = query((db, p: { since: number; until: number }) => {
  const places = db.selectFrom("audit").select("seq").limit(1);
  return db.selectNoFrom([
    places.where("at", "<", p.since).orderBy("at", "desc").orderBy("seq", "desc").as("earlier"),
    places.where("at", ">=", p.until).orderBy("at").orderBy("seq").as("later"),
    places
      .where(sql<boolean>`type = 'clock'`)
      .orderBy(sql`seq + 0`)
      .as("clock"),
  ]);
});

/** Where a period lies in the log. Times only grow along it, unless a person has accepted a clock that was set back. */
export async function spanOf(transaction: StoreTransaction, { since = 0, until = END }: Period): Promise<Span> {
  const [bounds, head] = await Promise.all([transaction.get(selectBounds, { since, until }), headOf(transaction)]);
  const { earlier, later } = bounds?.clock === null ? bounds : { earlier: null, later: null };
  return { from: (earlier ?? -1) + 1, before: later ?? head.seq + 1 };
}

type Window = Span & Record<"since" | "until" | "limit" | "offset", number> & { value: string };

/** A way to go through a table by one index. */
interface Path<Criteria, Row> {
  /** The place that a window's worth of the index's entries reaches back to. */
  edge: Query<Window, { seq: number }>;
  matches: Query<Window & Criteria, Row>;
}

interface Searched<Criteria> {
  table: "audit" | "actions";
  columns: string[];
  /** The criteria that are columns with an index. */
  indexed: (keyof Criteria & string)[];
  /** All that a row must meet, apart from its time and its term. */
  where(p: Criteria): RawBuilder<boolean>[];
}

export const unlessEmpty = (column: string, value: string): RawBuilder<boolean> =>
  sql<boolean>`(${value} = '' or ${sql.ref(column)} = ${value})`;

/** In `Criteria`, an empty text means any. `term` is one of `action_terms`. */
export class LogSearch<Criteria extends Record<string, string> & { term: string }, Row> {
  readonly #paths = new Map<string, Path<Criteria, Row>>();

  constructor(private readonly searched: Searched<Criteria>) {
    for (const column of ["", "term", ...searched.indexed]) this.#paths.set(column, this.#pathBy(column));
  }

  #pathBy(column: string): Path<Criteria, Row> {
    const { table, columns } = this.searched;
    const isTerm = column === "term";
    // See `INDEXES` in schema.ts. The index of sessions is older than those.
    const place = sql.raw(isTerm ? "action_terms.seq" : ["", "session_id"].includes(column) ? "seq" : "seq + 0");
    const within = (p: Window) =>
      sql<boolean>`${column ? sql`${sql.ref(column)} = ${p.value} and ` : sql``}${place} >= ${p.from} and ${place} < ${p.before}`;
    const edge = query((db, p: Window) =>
      db
        .selectFrom(isTerm ? "action_terms" : table)
        .select("seq")
        .where(within(p))
        .orderBy(place, "desc")
        .limit(1)
        .offset(p.offset),
    );
    const matches = query((db, p: Window & Criteria) => {
      const source = isTerm ? `action_terms join ${table} on ${table}.seq = action_terms.seq` : table;
      const conditions = [within(p), sql`at + 0 >= ${p.since} and at + 0 < ${p.until}`, ...this.searched.where(p)];
      const select = sql<Row>`select ${sql.raw(columns.join(", "))} from ${sql.raw(source)}
        where ${sql.join(conditions, sql` and `)} order by ${place} desc limit ${p.limit}`;
      return { compile: () => select.compile(db) };
    });
    return { edge, matches };
  }

  /** One statement, for a term that few rows have. */
  byTerm(transaction: StoreTransaction, criteria: Criteria, limit: number): Promise<Row[]> {
    const all = { value: criteria.term, from: 0, before: END, since: 0, until: END, limit, offset: 0 };
    return transaction.all(this.#path("term").matches, Object.assign(all, criteria));
  }

  async newest(store: Reader, criteria: Criteria, range: Period & Partial<Span>, limit: number, size = WINDOW_ROWS) {
    const { since = 0, until = END } = range;
    const span = await store.scan((transaction) => spanOf(transaction, range));
    const given = criteria.term ? ["term"] : this.searched.indexed.filter((column) => criteria[column]);
    const from = Math.max(span.from, range.from ?? 0);
    const window = { from, before: Math.min(span.before, range.before ?? END), since, until, offset: size - 1 };
    const found: Row[] = [];
    for (const giveWay = pacer(); window.before > from && found.length < limit; await giveWay()) {
      window.before = await store.scan(async (transaction) => {
        const reachOf = async (column: string) => {
          const [path, bounds] = [this.#path(column), { ...window, value: criteria[column] ?? "", limit }];
          return { path, ...bounds, from: (await transaction.get(path.edge, bounds))?.seq ?? from };
        };
        // The index whose entries reach back farthest is the one that rules out most.
        const reaches = await Promise.all((given.length > 0 ? given : [""]).map(reachOf));
        const { path, ...bounds } = reaches.reduce((best, each) => (each.from < best.from ? each : best));
        found.push(...(await transaction.all(path.matches, { ...criteria, ...bounds, limit: limit - found.length })));
        return bounds.from;
      });
    }
    return found;
  }

  #path(column: string): Path<Criteria, Row> {
    return this.#paths.get(column) as Path<Criteria, Row>;
  }
}
