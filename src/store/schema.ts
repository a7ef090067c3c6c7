import { queriesOver } from "./query-builder.js";
import { credentialsTable, loginsTable, policiesTable } from "./tables/access.js";
import { actionTermsTable, actionsTable, countersTable, vaultTurnsTable } from "./tables/actions.js";
import { auditTable, identityTable, secretsTable } from "./tables/audit.js";
import { holdsTable, presentationsTable } from "./tables/holds.js";
import {
  bucketsTable,
  metersTable,
  pausesTable,
  plansTable,
  portfoliosTable,
  reservationsTable,
} from "./tables/ledger.js";
import { grantUsesTable, sessionEventsTable, sessionsTable, vouchedValuesTable } from "./tables/sessions.js";
import { assertionsTable, signingsTable } from "./tables/signing.js";
import { checkpointsTable, reserveTable, stateTable, witnessTable } from "./tables/state.js";
import type { RowOf } from "./tables/table.js";
import { undeliveredTable } from "./tables/webhooks.js";

/** Entry n holds the tables that format n + 1 adds. Once a format is released, its tables are never edited. */
export const FORMATS = [
  [
    identityTable,
    auditTable,
    secretsTable,
    metersTable,
    bucketsTable,
    reservationsTable,
    pausesTable,
    holdsTable,
    presentationsTable,
    undeliveredTable,
    sessionsTable,
    sessionEventsTable,
    vouchedValuesTable,
    grantUsesTable,
    plansTable,
    portfoliosTable,
    signingsTable,
    credentialsTable,
    loginsTable,
    policiesTable,
  ],
  [
    stateTable,
    checkpointsTable,
    reserveTable,
    witnessTable,
    actionsTable,
    actionTermsTable,
    countersTable,
    vaultTurnsTable,
    assertionsTable,
    // New tables go here, one to a line.
  ],
];

/**
 * Entry n holds the indexes that format n + 1 adds, apart from those that a table declares.
 *
 * A query that orders by `seq + 0` can only use the index that names it so. With a plain `seq`, PostgreSQL may go back
 * through the whole table in the hope of an early match.
 */
export const INDEXES = [
  [],
  [
    "create index audit_by_time on audit (at, seq)",
    "create index audit_by_agent on audit (agent, (seq + 0))",
    "create index audit_by_verdict on audit (verdict, (seq + 0))",
    "create index audit_by_type on audit (type, (seq + 0))",
    "create index actions_by_agent on actions (agent, (seq + 0))",
    "create index actions_by_state on actions (state, (seq + 0))",
    "create index actions_by_session on actions (session_id, seq) where session_id is not null",
    "create index holds_by_agent on holds (agent, expires_at)",
    `create index sessions_with_grants on sessions (created_at, id) where json like '%"grants":[{%'`,
    `create index reservations_durable on reservations (frees_at) where json like '%"nonceAccount"%'`,
  ],
];

export type Tables = { [T in (typeof FORMATS)[number][number] as T["name"]]: RowOf<T> };

/**
 * Declares a query, at the top level of a module:
 *
 *     const selectAfter = query((db, p: { seq: number }) => db.selectFrom("audit").selectAll().where("seq", ">", p.seq));
 *
 * The function runs once, and the fields of `p` are placeholders: pass them on, never compute with them or spread `p`.
 */
export const query = queriesOver<Tables>();
