import { ledgerTime } from "../store/audit-log.js";
import { findHold, queuedHolds } from "../store/holds.js";
import { allPauses } from "../store/pauses.js";
import { titleOf } from "./console-titles.js";
import type { Inbox } from "./console-types.js";
import { reaches } from "./credentials.js";
import type { RequestContext } from "./route.js";
import { sees } from "./scope.js";

/** Agents take turns for the `limit` places, so that one agent's flood cannot bury another's hold. */
export const inboxOf = ({ engine, policies, credential }: RequestContext, limit: number): Promise<Inbox> =>
  engine.store.scan(async (transaction) => {
    const now = await ledgerTime(transaction);
    const turns = new Map<string, number>();
    const waiting = (await queuedHolds(transaction, now))
      .filter(({ agent }) => reaches(credential, agent) && policies.find(agent))
      .map((hold) => {
        const turn = turns.get(hold.agent) ?? 0;
        turns.set(hold.agent, turn + 1);
        return { ...hold, turn };
      });
    const listed = waiting.toSorted((a, b) => a.turn - b.turn).slice(0, limit);

    const holds: Inbox["holds"] = [];
    for (const { id, seq } of listed.sort((a, b) => a.seq - b.seq)) {
      const [hold, summary = ""] = await Promise.all([findHold(transaction, id), titleOf(transaction, id)]);
      if (hold)
        holds.push({ id, seq, agentId: hold.agentId, expiresAt: hold.expiresAt, upToUsd: hold.upToUsd, summary });
    }
    const pauses = (await allPauses(transaction)).filter(({ agentId }) => sees(credential, agentId));
    return { now, waiting: waiting.length, holds, pauses };
  });
