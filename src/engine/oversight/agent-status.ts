import type { AgentStatus } from "../../api/schemas/agents.js";
import { budgetOf, limitsOf } from "../../decide/limits.js";
import { ledgerTime } from "../../store/audit-log.js";
import { pendingHoldCounts } from "../../store/holds.js";
import { KEYS_PER_STATEMENT } from "../../store/key-list.js";
import { readMeters } from "../../store/meters.js";
import { pacer } from "../../store/paced.js";
import { EVERY_AGENT, allPauses } from "../../store/pauses.js";
import type { StoreTransaction } from "../../store/store.js";
import type { Engine } from "../engine.js";

export async function statusesIn(
  transaction: StoreTransaction,
  { policies }: Engine,
  agentIds: string[],
): Promise<AgentStatus[]> {
  const now = await ledgerTime(transaction);
  const agents = agentIds.map((agentId) => {
    const policy = policies.find(agentId);
    return { agentId, limits: policy ? limitsOf(policy) : [] };
  });
  const meters = agents.flatMap(({ limits }) => limits.map(({ meter }) => meter));
  const [readingOf, holds, pauses] = await Promise.all([
    readMeters(transaction, meters, now),
    pendingHoldCounts(transaction, agentIds, now),
    allPauses(transaction),
  ]);
  const pauseOf = (id: string) => pauses.find(({ agentId }) => agentId === id);
  return agents.map(({ agentId, limits }) => {
    const pause = pauseOf(agentId) ?? pauseOf(EVERY_AGENT);
    const budgets = limits.map((limit) => budgetOf(limit, readingOf(limit.meter)));
    return {
      agentId,
      paused: pause !== undefined,
      ...(pause && { pause }),
      budgets,
      pendingHolds: holds.get(agentId) ?? 0,
    };
  });
}

/** In several short reads, so that decisions can come between them. */
export async function statusesOf(engine: Engine, agentIds: string[]): Promise<AgentStatus[]> {
  const all: AgentStatus[] = [];
  for (const giveWay = pacer(); all.length < agentIds.length; await giveWay()) {
    const some = agentIds.slice(all.length, all.length + KEYS_PER_STATEMENT);
    all.push(...(await engine.store.scan((transaction) => statusesIn(transaction, engine, some))));
  }
  return all;
}
