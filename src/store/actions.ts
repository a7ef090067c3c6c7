import { hash } from "node:crypto";
import { sql } from "kysely";
import { mayPay } from "../decide/attempts.js";
import { type Story, attemptOf } from "../decide/story.js";
import { searchable } from "./audit-log.js";
import { increment } from "./counters.js";
import { LogSearch, type Period, type Reader, unlessEmpty } from "./log-search.js";
import { mapPaced } from "./paced.js";
import { query } from "./schema.js";
import { actionTermsTable, actionsTable } from "./tables/actions.js";
import type { StoreTransaction } from "./transaction.js";

// These hold a space, so none can be taken for a signature, an address or an id.
export const keyTerm = (agent: string, key: string): string => `key ${hash("sha256", `${agent} ${key}`, "base64")}`;
export const toolTerm = (name: string): string => `tool ${hash("sha256", name.toLowerCase(), "base64")}`;
export const transferTerm = (agent: string, repeatKey: string): string => `transfer ${agent} ${repeatKey.slice(0, 32)}`;

const upsert = actionsTable.upsert("state", "kept", "json");
const insertTerm = actionTermsTable.upsert("seq");
const insertTermOfRecord = query((db, p: { term: string; id: string }) =>
  db
    .insertInto("action_terms")
    .columns(["term", "seq"])
    .expression(
      db
        .selectFrom("audit")
        .select([sql<string>`cast(${p.term} as text)`.as("term"), "seq"])
        .where("id", "=", p.id),
    )
    .onConflict((conflict) => conflict.doNothing()),
);
const selectBySeq = actionsTable.selectBy("seq");
const selectByRecord = query((db, p: { id: string }) => {
  const later = db
    .selectFrom("action_terms")
    .innerJoin("actions", "actions.seq", "action_terms.seq")
    .select("actions.seq")
    .where("term", "=", p.id)
    .orderBy("action_terms.seq")
    .limit(1);
  const first = db.selectFrom("audit").select("seq").where("id", "=", p.id);
  return db
    .selectFrom("actions")
    .select("json")
    .where("seq", "=", sql<number>`coalesce(${later}, ${first})`);
});

export interface ActionFilter extends Period {
  term?: string | undefined;
  agentId?: string | undefined;
  sessionId?: string | undefined;
  kind?: string | undefined;
  state?: string | undefined;
  /** These two bound `seq`. */
  from?: number | undefined;
  before?: number | undefined;
}

const criteriaOf = ({ term, agentId, sessionId, kind = "", state = "" }: ActionFilter) => ({
  term: searchable(term) ?? "",
  agent: searchable(agentId) ?? "",
  session_id: searchable(sessionId) ?? "",
  kind,
  state,
});

const actions = new LogSearch<ReturnType<typeof criteriaOf>, { json: string }>({
  table: "actions",
  columns: ["json"],
  indexed: ["session_id", "agent", "state"],
  where: (p) => (["session_id", "agent", "state", "kind"] as const).map((column) => unlessEmpty(column, p[column])),
});

const parse = ({ json }: { json: string }) => JSON.parse(json) as Story;

export async function actionAt(transaction: StoreTransaction, seq: number): Promise<Story | undefined> {
  const row = await transaction.get(selectBySeq, { seq });
  return row && parse(row);
}

export const actionsAt = async (transaction: StoreTransaction, seqs: readonly number[] = []): Promise<Story[]> =>
  (await Promise.all(seqs.map((seq) => actionAt(transaction, seq)))).filter((story) => story !== undefined);

/** The action that an audit record belongs to. */
export async function actionOfRecord(transaction: StoreTransaction, id: string): Promise<Story | undefined> {
  const row = await transaction.get(selectByRecord, { id: searchable(id) as string });
  return row && parse(row);
}

/** Newest first. */
export const actionsByTerm = async (transaction: StoreTransaction, term: string, limit = 1): Promise<Story[]> =>
  (await actions.byTerm(transaction, criteriaOf({ term }), limit)).map(parse);

/** Newest first. */
export const searchActions = async (store: Reader, filter: ActionFilter, limit: number): Promise<Story[]> =>
  mapPaced(await actions.newest(store, criteriaOf(filter), filter, limit), parse);

/** An action's recipients and signatures, the ids of its later records, and its key. */
function termsOf(story: Story | undefined) {
  const terms = { searched: new Set(story?.recipients), records: new Set<string>(), keys: new Set<string>() };
  if (!story) return terms;
  const { id, agentId, idempotencyKey, attempts, steps } = story;
  for (const { signature } of [...attempts, ...steps]) if (signature) terms.searched.add(signature);
  for (const { recordId } of steps) if (recordId !== id) terms.records.add(recordId);
  if (idempotencyKey !== undefined) terms.keys.add(keyTerm(agentId, idempotencyKey));
  return terms;
}

function indexNewTerms(transaction: StoreTransaction, was: Story | undefined, next: Story, more: string[]): void {
  const [before, now] = [termsOf(was), termsOf(next)];
  const added = (kind: keyof typeof now) => [...now[kind]].filter((term) => !before[kind].has(term));
  const searched = added("searched");
  for (const term of [...searched, ...added("records"), ...added("keys"), ...more])
    transaction.write(insertTerm, { term, seq: next.seq });
  if (!was) return;
  // So that the audit log can be searched by them too, each later record gets its action's recipients and signatures.
  for (const id of now.records) {
    for (const term of before.records.has(id) ? searched : now.searched)
      transaction.write(insertTermOfRecord, { term, id });
  }
}

/** Writes an action in place of what it was, indexes what is new in it, and counts each new outcome. */
export function putAction(
  transaction: StoreTransaction,
  was: Story | undefined,
  next: Story,
  ...terms: string[]
): void {
  const { seq, createdAt: at, agentId: agent, kind, state, attempts } = next;
  const kept = Number(state === "signed" || (next.idempotencyKey !== undefined && attempts.some(mayPay)));
  const session_id = searchable(next.sessionId);
  transaction.write(upsert, { seq, at, agent, session_id, kind, state, kept, json: JSON.stringify(next) });
  indexNewTerms(transaction, was, next, terms);
  for (const { messageHash, outcome, isFinal } of attempts) {
    const before = attemptOf(was, messageHash);
    const isApproval = !isFinal && (outcome === "not_signed" || outcome === "unknown");
    const isSame =
      before?.outcome === outcome && (before.isFinal || (outcome !== "not_signed" && outcome !== "unknown"));
    if (!isApproval && !isSame) increment(transaction, `outcome ${outcome}`);
  }
}
