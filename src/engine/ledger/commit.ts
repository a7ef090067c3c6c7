import { openCase } from "../../decide/case.js";
import { decide } from "../../decide/decide.js";
import { judgeTransaction } from "../../decide/judge-transaction.js";
import type { ChainStatus, Presentation, State } from "../../decide/state.js";
import type { Decision } from "../../decision/decision.js";
import type { Judgment } from "../../decision/judgment.js";
import { merged } from "../../decision/merged.js";
import { type Reason, Refusal, reason } from "../../decision/reason.js";
import { identifier } from "../../policy/fields.js";
import { appendEvent, newRecordId } from "../../store/audit-log.js";
import { StoreFault } from "../../store/connection.js";
import { countPendingHolds } from "../../store/holds.js";
import type { StoreTransaction } from "../../store/store.js";
import type { Engine } from "../engine.js";
import type { Proposal } from "../proposal.js";
import { findSources } from "../sessions/content.js";
import { isBlockhashLive } from "../../solana/chain/blockhash.js";
import { chainStatuses } from "./chain-status.js";
import { load } from "./load.js";
import { NOT_RECORDED, admitRefusal, hasRoom } from "./refusals.js";
import { refreshOutcomes, settle } from "./settlement.js";
import { type Decided, write } from "./write.js";

/** Turns a proposal into a stored decision. It never throws, and approves nothing that is not durable. */
export const commit = (engine: Engine, proposal: Proposal): Promise<Decision> =>
  withDecisions(engine, [proposal], write).then(
    ([decision]) => decision as Decision,
    (error: unknown) => blockUnrecorded(engine, proposal, error),
  );

type FromChain = Pick<State, "isSettled" | "hasFreshOutcomes" | "chain">;

/** Ends a store transaction in which only the chain can tell whether an action may go ahead. */
class ChainNeeded extends Error {
  constructor(readonly rows: Map<number, Decided>) {
    super();
  }
}

/**
 * For each proposal in turn: loads the state, decides, and runs `apply`, all in one store transaction. The node is
 * never asked under the store's lock. Where it must be, the transaction is undone, the node is asked, and we start again.
 */
export async function withDecisions<T>(
  engine: Engine,
  proposals: readonly Proposal[],
  apply: (decided: Decided, at: number) => Promise<T>,
): Promise<T[]> {
  const fromChain: FromChain[] = [];
  for (;;) {
    try {
      return await engine.store.transaction(async (transaction) => {
        const applied: T[] = [];
        const wanting = new Map<number, Decided>();
        for (const [at, proposal] of proposals.entries()) {
          const decided = await loadAndDecide(engine, transaction, proposal, fromChain[at]);
          if (decided.needs) wanting.set(at, decided);
          // The rest are still decided, so that one new start serves them all.
          if (wanting.size === 0) applied.push(await apply(decided, at));
        }
        if (wanting.size > 0) throw new ChainNeeded(wanting);
        return applied;
      });
    } catch (error) {
      if (!(error instanceof ChainNeeded)) throw error;
      let isSettled = false;
      for (const [at, decided] of error.rows) {
        const found: FromChain =
          isSettled && decided.needs === "settlement" ? { isSettled } : await consultChain(engine, decided);
        isSettled ||= found.isSettled === true;
        fromChain[at] = { ...fromChain[at], ...found };
      }
    }
  }
}

async function loadAndDecide(engine: Engine, transaction: StoreTransaction, proposal: Proposal, fromChain?: FromChain) {
  const { policy } = proposal;
  const facts = merged(proposal.facts, { id: newRecordId() });
  const loaded = await load(engine, transaction, proposal);
  const state = Object.assign(loaded.state, fromChain);
  let result = decide(policy, facts, state);
  if (result.needs === "sources" && loaded.session && state.session) {
    state.session.sources = await findSources(loaded.session, result.writes.session?.wantsSources ?? []);
    result = decide(policy, facts, state);
  }
  if (result.needs === "pendingHolds") {
    state.pendingHolds = await countPendingHolds(transaction, policy.agent, state.now);
    state.areHoldsFull = !(await hasRoom(transaction, "holds", policy.agent));
    result = decide(policy, facts, state);
  }
  if (result.needs === "sources") throw new Error("The gate asked twice for the sources of its values.");
  return merged(merged(proposal, loaded), result);
}

async function consultChain(engine: Engine, decided: Decided): Promise<FromChain> {
  const { presentations, keyed, sameTransfers = [] } = decided.state;
  if (decided.needs === "chain") return { chain: await askChain(engine, decided, presentations) };
  if (decided.needs === "settlement") return settle(engine, true).then(() => ({ isSettled: true }));
  await refreshOutcomes(engine, keyed ? [keyed] : sameTransfers);
  return { hasFreshOutcomes: true };
}

async function askChain({ rpc }: Engine, { facts }: Proposal, presentations: Presentation[] = []) {
  if (!rpc) return { statuses: {} };
  const { landing, signing } = facts;
  const others = presentations.filter(({ messageHash }) => messageHash !== landing?.messageHash);
  try {
    const [found, isLive] = await Promise.all([
      chainStatuses(rpc, others),
      signing && landing && isBlockhashLive(rpc, landing.blockhash),
    ]);
    const statuses = Object.fromEntries(others.map(({ messageHash }, at) => [messageHash, found[at] as ChainStatus]));
    return { statuses, isBlockhashLive: isLive };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { fault: error.reason };
  }
}

/** Blocks a request outside `decide`: it has no policy, or its signature is withheld after it was approved. */
export async function refuse(engine: Engine, why: Reason, asker?: string, approval?: Decision): Promise<Decision> {
  const summary = approval ? `The signature for ${approval.evaluationId} was withheld.` : "A request with no policy";
  const data = {
    reasons: [why],
    notes: approval ? [summary] : [],
    ...(approval?.effects && { effects: approval.effects }),
  };
  // Webhooks repeat it, so it must not be free text.
  const agentId = identifier.safeParse(asker).data;
  const event = { type: "decision", agentId, decision: "blocked", summary, data } as const;
  const id = newRecordId();
  try {
    const receipt = await engine.store.transaction(async (transaction) => {
      // Anyone can make up a name, so only one with a policy has an allowance of its own.
      const known = agentId && engine.policies.find(agentId)?.agent;
      const isRecorded = approval || (await admitRefusal(transaction, known, data.reasons, () => event));
      return isRecorded ? appendEvent(transaction, event, { id }) : undefined;
    });
    return { evaluationId: id, decision: "blocked", ...data, ...(receipt ? { receipt } : { notes: [NOT_RECORDED] }) };
  } catch (error) {
    return announceUnrecorded(engine, agentId, data, error);
  }
}

export const refuseUnknownAgent = (engine: Engine, asker: string | undefined): Promise<Decision> =>
  refuse(engine, reason("SEC_UNKNOWN_AGENT", "No policy is for that agent."), asker);

/** The block for a decision that could not be stored. It still says all that the transaction's own facts show. */
export function blockUnrecorded(engine: Engine, { policy, facts }: Proposal, error: unknown): Decision {
  // Any other error may have come from judging it, and would only come again.
  const transaction = error instanceof StoreFault ? facts.transaction : undefined;
  const judged = transaction && judgeTransaction(openCase(policy, transaction));
  const { reasons = [], notes = [], effects } = judged ?? {};
  return announceUnrecorded(engine, policy.agent, { reasons: [...reasons, ...facts.given], notes, effects }, error);
}

function announceUnrecorded(engine: Engine, agentId: string | undefined, known: Judgment, error: unknown): Decision {
  // Any other error's text could quote the action, so it goes to the operator and not to the model.
  if (!(error instanceof StoreFault)) process.emitWarning(error as Error);
  const fault = reason(
    error instanceof StoreFault ? error.reasonCode : "SYS_STORE",
    error instanceof StoreFault ? error.message : "The decision could not be recorded.",
  );
  const { notes, effects } = known;
  const reasons = [...known.reasons.filter(({ code }) => code !== "SYS_STORE"), fault];
  const decision: Decision = {
    evaluationId: newRecordId(),
    decision: "blocked",
    reasons,
    notes,
    ...(effects && { effects }),
  };
  engine.store.events.emit("unrecorded", decision, agentId);
  return decision;
}
