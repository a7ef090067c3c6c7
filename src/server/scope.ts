import { LRUCache } from "lru-cache";
import type { Fields, Scope } from "../api/operation.js";
import { InterceptError } from "../decision/errors.js";
import { merged } from "../decision/merged.js";
import { refuseUnknownAgent, refuse } from "../engine/ledger/commit.js";
import { NO_SUCH } from "../engine/no-such.js";
import { StoredSession } from "../engine/sessions/stored-session.js";
import type { Credential } from "../api/schemas/access.js";
import { UNKNOWN_SESSION } from "../engine/sessions/tool-calls.js";
import { findRecord } from "../store/audit-log.js";
import { EVERY_AGENT } from "../store/pauses.js";
import type { Store } from "../store/store.js";
import { reaches } from "./credentials.js";
import type { RequestContext, Route } from "./route.js";

// Anything that belongs to an agent outside a credential's `agents` is answered as not found.

export const isAgent = ({ roles }: Credential): boolean => roles.includes("agent");

/** A pause of all agents is every key's business. */
export const sees = (credential: Credential, agentId: string | undefined): boolean =>
  agentId === EVERY_AGENT || reaches(credential, agentId);

export const soleAgentOf = ({ agents }: Credential): string | undefined =>
  agents?.length === 1 ? agents[0] : undefined;

/** The agent that a request is about. It is left open only for a credential that reaches every agent. */
export function agentFor({ credential }: RequestContext, given: string | undefined): string | undefined {
  const agentId = given ?? soleAgentOf(credential);
  if (reaches(credential, agentId)) return agentId;
  if (agentId === undefined) throw new InterceptError("invalid_input", "Name the agent: this key is for several.");
  throw new InterceptError("not_found", "No policy is for that agent.");
}

/** A list that is filtered by agent, for the agent given or else for all that the credential reaches. */
export async function acrossAgents<T>(
  { credential }: RequestContext,
  given: string | undefined,
  list: (agentId: string | undefined) => Promise<T[]>,
): Promise<T[]> {
  if (given !== undefined) return reaches(credential, given) ? list(given) : [];
  const found: T[] = [];
  for (const agentId of new Set(credential.agents ?? [undefined])) found.push(...(await list(agentId)));
  return found;
}

export function requireReach<T extends { agentId?: string }>(
  { credential }: RequestContext,
  thing: T | undefined,
  ifNot: string,
): T {
  if (thing && sees(credential, thing.agentId)) return thing;
  throw new InterceptError("not_found", ifNot);
}

/** A session's agent never changes. */
const agentsOfSessions = new WeakMap<Store, LRUCache<string, string>>();

/** The session's agent, if the credential may use that session. */
export async function agentOfSession(
  { credential, engine: { store } }: RequestContext,
  id: string,
): Promise<string | undefined> {
  if (isAgent(credential)) return id === credential.sessionId ? soleAgentOf(credential) : undefined;
  let known = agentsOfSessions.get(store);
  if (!known) agentsOfSessions.set(store, (known = new LRUCache({ max: 10_000 })));
  const agentId = known.get(id) ?? (await store.read((transaction) => StoredSession.find(transaction, id)))?.row.agent;
  if (agentId !== undefined) known.set(id, agentId);
  return reaches(credential, agentId) ? agentId : undefined;
}

export async function requireSession(call: RequestContext, id: string): Promise<string> {
  if (await agentOfSession(call, id)) return id;
  throw new InterceptError("not_found", NO_SUCH.session);
}

type ScopedInput = Fields & { id: string; agentId?: string; session?: string };
type Guard = (call: RequestContext, input: ScopedInput, run: (narrowed?: Fields) => unknown) => unknown;

/** Each calls `run` only if the credential reaches what the input names, and may fill in what it leaves out. */
const GUARDS: Record<Scope, Guard> = {
  none: (_call, _input, run) => run(),
  handler: (_call, _input, run) => run(),
  agent: (call, { agentId }, run) => run({ agentId: agentFor(call, agentId) }),
  session: async (call, { id }, run) => run({ id: await requireSession(call, id) }),
  allAgents({ credential }, _input, run) {
    if (credential.agents)
      throw new InterceptError("forbidden", "This needs a key that is not limited to some agents.");
    return run();
  },
  async plan(call, { id }, run) {
    requireReach(call, await call.operations.plans.get(id, {}), NO_SUCH.plan);
    return run();
  },
  // The record is read first, because the engine's refusal would tell the verdict on another agent's action.
  async hold(call, { id }, run) {
    requireReach(call, await call.engine.store.read((transaction) => findRecord(transaction, id)), NO_SUCH.hold);
    return run();
  },
  async proposal(call, input, run) {
    const { credential, engine } = call;
    const session = input.session ?? credential.sessionId;
    let agentId = input.agentId ?? soleAgentOf(credential);
    if (session !== undefined) agentId ??= await agentOfSession(call, session);
    if (!reaches(credential, agentId)) return refuseUnknownAgent(engine, soleAgentOf(credential));
    if (isAgent(credential) && session !== credential.sessionId) return refuse(engine, UNKNOWN_SESSION, agentId);
    return run({ agentId, session });
  },
};

/** Runs a route's handler behind the check that its `scope` names. */
export function handleInScope(route: Route, input: Fields, call: RequestContext): unknown {
  const actor = route.actorField && { [route.actorField]: call.credential.name };
  const run = (narrowed?: Fields) => route.handle(merged(input, { ...narrowed, ...actor }), call);
  return GUARDS[route.scope](call, input as ScopedInput, run);
}
