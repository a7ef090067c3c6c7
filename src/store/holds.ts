import { sql } from "kysely";
import type { Presentation, StoredHold } from "../decide/state.js";
import { searchable } from "./audit-log.js";
import { type KeyList, allWithKeys, keysIn } from "./key-list.js";
import { query } from "./schema.js";
import { holdsTable, presentationsTable } from "./tables/holds.js";
import type { StoreTransaction } from "./transaction.js";

export type ActionOf = Pick<StoredHold, "agentId" | "actionKey">;

const selectById = holdsTable.selectBy("id");
const selectLatest = query((db, p: ActionOf) =>
  db
    .selectFrom("holds")
    .select("json")
    .where("agent", "=", p.agentId)
    .where("action_key", "=", p.actionKey)
    .orderBy("seq", "desc")
    .limit(1),
);
const selectPending = query((db, p: { agent: string; now: number; after: number; limit: number }) =>
  db
    .selectFrom("holds")
    .select("json")
    .where("status", "=", "pending")
    .where("expires_at", ">", p.now)
    .where("seq", ">", p.after)
    .where(sql<boolean>`(${p.agent} = '' or agent = ${p.agent})`)
    .orderBy("seq")
    .limit(p.limit),
);
const selectQueued = query((db, p: { now: number }) =>
  db.selectFrom("holds").select(["id", "seq", "agent"]).where("status", "=", "pending").where("expires_at", ">", p.now),
);
// `status || ''` keeps a query off the index of all agents' open holds.
const countPending = query((db, p: KeyList & { now: number }) =>
  db
    .selectFrom("holds")
    .select(["agent", sql<number>`count(*)`.as("count")])
    .where("agent", "in", keysIn(p))
    .where("expires_at", ">", p.now)
    .where(sql<boolean>`status || '' = 'pending'`)
    .groupBy("agent"),
);
const selectOpen = query((db, p: { now: number }) =>
  db.selectFrom("holds").select("json").where("expires_at", ">", p.now),
);
// Given a pattern as one parameter, SQLite would compile the statement anew each time.
const selectOfShape = query((db, p: { agent: string; shape: string; now: number }) =>
  db
    .selectFrom("holds")
    .select("json")
    .where(sql<boolean>`status || '' in ('pending', 'accepted', 'rejected', 'used')`)
    .where("expires_at", ">", p.now)
    .where("agent", "=", p.agent)
    .where("json", "like", sql<string>`'%' || ${p.shape} || '%'`),
);
const upsert = holdsTable.upsert("status", "expires_at", "json");
const upsertPresentation = presentationsTable.upsert("at", "json");
const selectPresentations = presentationsTable.selectBy("agent", "action_key");
const selectPresentation = presentationsTable.selectBy("agent", "action_key", "message_hash");
const deletePresentations = presentationsTable.deleteBy("agent", "action_key");

const keyOf = (action: ActionOf) => ({ agent: action.agentId, action_key: action.actionKey });
const parse = ({ json }: { json: string }) => JSON.parse(json) as StoredHold;

export async function findHold(transaction: StoreTransaction, id: string): Promise<StoredHold | undefined> {
  const row = await transaction.get(selectById, { id: searchable(id) as string });
  return row && parse(row);
}

/** Only an action's latest hold can be open. */
export async function latestHold(transaction: StoreTransaction, action: ActionOf): Promise<StoredHold | undefined> {
  const row = await transaction.get(selectLatest, action);
  return row && parse(row);
}

/** The agent's holds of this shape, which is in hex, whose time has not run out. Newest first. */
export async function holdsOfShape(
  transaction: StoreTransaction,
  { agent, shape, now }: { agent: string; shape: string; now: number },
): Promise<StoredHold[]> {
  const rows = await transaction.all(selectOfShape, { agent, now, shape });
  return rows
    .map(parse)
    .filter(({ bounds }) => bounds?.shape === shape)
    .sort((a, b) => b.seq - a.seq);
}

/** Oldest first. An empty `agent` means all. */
export const pendingHolds = async (
  transaction: StoreTransaction,
  filter: { agent: string; now: number; after: number; limit: number },
): Promise<StoredHold[]> => (await transaction.all(selectPending, filter)).map(parse);

/** Every pending hold in brief, oldest first. */
export const queuedHolds = async (transaction: StoreTransaction, now: number) =>
  (await transaction.all(selectQueued, { now })).toSorted((a, b) => a.seq - b.seq);

/** By agent. One that has none is left out. */
export const pendingHoldCounts = async (transaction: StoreTransaction, agents: string[], now: number) =>
  new Map((await allWithKeys(transaction, countPending, agents, now)).map(({ agent, count }) => [agent, count]));

export const countPendingHolds = async (transaction: StoreTransaction, agent: string, now: number): Promise<number> =>
  (await pendingHoldCounts(transaction, [agent], now)).get(agent) ?? 0;

/** In any state. */
export const holdsOpenAt = async (transaction: StoreTransaction, now: number): Promise<StoredHold[]> =>
  (await transaction.all(selectOpen, { now })).map(parse);

export async function putHold(transaction: StoreTransaction, hold: StoredHold): Promise<void> {
  const { id, seq, agentId: agent, actionKey: action_key, status, expiresAt: expires_at } = hold;
  const session_id = searchable(hold.sessionId);
  await transaction.run(upsert, {
    id,
    seq,
    agent,
    session_id,
    action_key,
    status,
    expires_at,
    json: JSON.stringify(hold),
  });
}

/**
 * An id that is known stays, so that presenting the message again unsigned cannot hide that it landed. It is kept
 * encrypted: with the message in the log, it is a signed transaction that nobody has approved.
 */
export async function putPresentation(transaction: StoreTransaction, action: ActionOf, shown: Presentation) {
  const key = { ...keyOf(action), message_hash: shown.messageHash };
  const known = await transaction.get(selectPresentation, key);
  const kept = known && (JSON.parse(known.json) as Presentation).signature;
  const signature = kept ?? (shown.signature && transaction.store.keys().encrypt(shown.signature));
  await transaction.run(upsertPresentation, {
    ...key,
    at: shown.seenAt,
    json: JSON.stringify({ ...shown, signature }),
  });
}

export const presentationsOf = async (transaction: StoreTransaction, action: ActionOf): Promise<Presentation[]> =>
  (await transaction.all(selectPresentations, keyOf(action))).map(({ json }) => {
    const kept = JSON.parse(json) as Presentation;
    return { ...kept, signature: kept.signature && transaction.store.keys().decrypt(kept.signature) };
  });

export const forgetPresentations = (transaction: StoreTransaction, action: ActionOf): Promise<number> =>
  transaction.run(deletePresentations, keyOf(action));
