import * as z from "zod";
import { statusOf } from "../decide/holds.js";
import { decisionDataOf } from "../engine/ledger/decision-record.js";
import { findAction } from "../engine/oversight/actions.js";
import { listGrants } from "../engine/sessions/grants.js";
import type { Rpc } from "../solana/chain/rpc.js";
import { type AuditRecord, ledgerTime } from "../store/audit-log.js";
import { findHold } from "../store/holds.js";
import type { Progress } from "./console-types.js";
import { GENESIS_HASHES } from "../registry/clusters.js";
import type { RequestContext } from "./route.js";

const CLUSTERS = new Map<string, string>(Object.entries(GENESIS_HASHES).map(([name, hash]) => [hash, name]));

async function clusterOf(rpc: Rpc): Promise<string | undefined> {
  const genesis = rpc.genesisHash ?? (await rpc.call("getGenesisHash", [], z.string()).catch(() => undefined));
  return genesis === undefined ? undefined : (CLUSTERS.get(genesis) ?? "custom");
}

/** What has become of a decision since it was made. */
export async function progressOf({ engine, operations }: RequestContext, record: AuditRecord): Promise<Progress> {
  const action = (await findAction(engine, record.id)) && (await operations.actions.get(record.id, {}));
  const cluster = action?.signature && engine.rpc ? await clusterOf(engine.rpc) : undefined;
  const holdId = decisionDataOf(record)?.hold?.id;
  return engine.store.read(async (transaction) => {
    const hold = holdId === undefined ? undefined : await findHold(transaction, holdId);
    if (!hold) return { action, cluster, grants: [] };
    const { id, seq, sessionId = "", expiresAt, upToUsd, answer, replacedBy } = hold;
    const status = statusOf(hold, await ledgerTime(transaction));
    const grants = await listGrants(transaction, { sessionId, limit: 1 }, (grant) => grant.holdId === id);
    return { action, cluster, grants, hold: { id, seq, status, expiresAt, upToUsd, answer, replacedBy } };
  });
}
