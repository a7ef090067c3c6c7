import { type QueryCreator, sql } from "kysely";
import { type Tables, query } from "./schema.js";

type Idle = { before: number; now: number; limit: number };

/** The roots of the families that nothing has touched since then, and in which no hold is in force. */
function idleRoots(db: QueryCreator<Tables>, p: Idle) {
  const held = db
    .selectFrom("holds")
    .innerJoin("sessions as holder", "holder.id", "holds.session_id")
    .select("holder.root_id")
    .where("expires_at", ">", p.now);
  return db
    .selectFrom("sessions as root")
    .select("root.id")
    .whereRef("root.id", "=", "root.root_id")
    .where("root.updated_at", "<", p.before)
    .where("root.id", "not in", held);
}

const deleteEvents = query((db, p: Idle) => {
  const old = db.selectFrom("session_events").select(["root_id", "seq"]).where("root_id", "in", idleRoots(db, p));
  return db.deleteFrom("session_events").where(sql<boolean>`(root_id, seq) in ${old.limit(p.limit)}`);
});
const deleteVouched = query((db, p: Idle) => {
  const old = db
    .selectFrom("vouched_values")
    .select(["root_id", "hash", "secret"])
    .where("root_id", "in", idleRoots(db, p));
  return db.deleteFrom("vouched_values").where(sql<boolean>`(root_id, hash, secret) in ${old.limit(p.limit)}`);
});
// A family with a key stays: opening that key again would otherwise give a clean session to a tainted conversation.
const deleteSessions = query((db, p: Idle) => {
  const keyed = db.selectFrom("sessions as member").select("member.id").where("member.key", "is not", null);
  const old = idleRoots(db, p).where((eb) =>
    eb.not(eb.exists(keyed.where("member.root_id", "=", sql.ref<string>("root.id")))),
  );
  return db.deleteFrom("sessions").where("root_id", "in", old.limit(p.limit));
});

/** In the order in which they must run. */
export const idleSessionDeletions = [deleteEvents, deleteVouched, deleteSessions];
