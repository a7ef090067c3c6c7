import { sql } from "kysely";
import { type AuditRecord, recordOf, rowsAfter, searchable } from "./audit-log.js";
import { LogSearch, type Period, WINDOW_ROWS, unlessEmpty } from "./log-search.js";
import { mapPaced, paced } from "./paced.js";
import { query } from "./schema.js";
import type { AuditRow } from "./tables/audit.js";
import type { Store } from "./store.js";
import type { Work } from "./transaction.js";

interface AuditFilter extends Period {
  agentId?: string;
  sessionId?: string;
  decision?: string;
  type?: string;
  /** A signature or a recipient of the record's action. */
  search?: string;
  /** Found anywhere in the record, in any letter case. */
  text?: string;
  /** Only records with a lower `seq`. */
  before?: number;
}

const PAGE = 100;

type Criteria = Record<"term" | "agent" | "session_id" | "verdict" | "type" | "pattern", string>;

const indexed = ["session_id", "agent", "verdict", "type"] as const;
const records = new LogSearch<Criteria, Pick<AuditRow, "body" | "hash" | "signature">>({
  table: "audit",
  columns: ["body", "hash", "signature"],
  indexed: [...indexed],
  where: (p) => [
    ...indexed.map((column) => unlessEmpty(column, p[column])),
    sql<boolean>`(${p.pattern} = '%%' or lower(body) like lower(${p.pattern}) escape '!')`,
  ],
});

// With no lower bound, so that a forged row cannot hide below one.
const selectFirstPage = query((db) => db.selectFrom("audit").selectAll().orderBy("seq").limit(PAGE));
const selectOfAgent = query((db, p: { agent: string; after: number }) =>
  db
    .selectFrom("audit")
    .selectAll()
    .where("agent", "=", p.agent)
    .where(sql`seq + 0`, ">", p.after)
    .orderBy(sql`seq + 0`)
    .limit(PAGE),
);

/** The newest records that match, newest first. */
export async function searchRecords(store: Store, filter: AuditFilter, limit: number): Promise<AuditRecord[]> {
  const asStored = JSON.stringify(filter.text ?? "").slice(1, -1);
  const criteria = {
    term: searchable(filter.search) ?? "",
    agent: searchable(filter.agentId) ?? "",
    session_id: searchable(filter.sessionId) ?? "",
    verdict: searchable(filter.decision) ?? "",
    type: searchable(filter.type) ?? "",
    pattern: `%${asStored.replace(/[!%_]/g, "!$&")}%`,
  };
  // Reading a record's text costs several times as much as reading its columns.
  return mapPaced(await records.newest(store, criteria, filter, limit, WINDOW_ROWS / (asStored ? 4 : 1)), recordOf);
}

async function* pages(store: Store, first: Work<AuditRow[]>, next: (after: number) => Work<AuditRow[]>) {
  for (let rows = await store.scan(first); ; rows = await store.scan(next((rows.at(-1) as AuditRow).seq))) {
    yield* paced(rows);
    if (rows.length < PAGE) return;
  }
}

const pageAfter =
  (after: number, agent?: string): Work<AuditRow[]> =>
  (transaction) =>
    agent === undefined ? rowsAfter(transaction, after, PAGE) : transaction.all(selectOfAgent, { agent, after });

/** Every row, oldest first, read a page at a time. */
export const allRows = (store: Store): AsyncGenerator<AuditRow> =>
  pages(store, (transaction) => transaction.all(selectFirstPage, {}), pageAfter);

/** The rows from a place on, of one agent or of all. */
export const rowsFrom = (store: Store, from: number, agent: string | undefined): AsyncGenerator<AuditRow> =>
  pages(store, pageAfter(from - 1, agent), (after) => pageAfter(after, agent));
