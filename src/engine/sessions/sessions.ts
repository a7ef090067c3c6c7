import { randomUUID } from "node:crypto";
import type { Handlers } from "../../api/operations/index.js";
import type { OpenSessionOptions, SessionEvent, SessionInfo } from "../../api/schemas/sessions.js";
import { InterceptError } from "../../decision/errors.js";
import { readSecret } from "../../store/secrets.js";
import {
  insertSession,
  releaseKey,
  selectEvents,
  selectSessionByKey,
  selectSessions,
} from "../../store/session-queries.js";
import type { Engine } from "../engine.js";
import { askBeforeForgetting } from "./ask-model.js";
import { addMessage, isRerun, ownWords } from "./content.js";
import { addGrant, suggestGrant } from "./grants.js";
import { addGiven } from "./permits.js";
import { questionAbout } from "./recorded-call.js";
import { StoredSession, emptyState } from "./stored-session.js";
import { authorize, observe } from "./tool-calls.js";

const MAX_SHOWN_CHARACTERS = 20_000;

export function createSessions(engine: Engine): Handlers<"sessions"> {
  const { store } = engine;
  const policyOf = ({ row }: StoredSession) => engine.policies.require(row.agent);
  const reading = <T>(id: string, work: (session: StoredSession) => Promise<T>) =>
    store.read(async (transaction) => work(await StoredSession.require(transaction, id)));
  const changing = (id: string, work: (session: StoredSession) => Promise<void>) =>
    store.transaction(async (transaction) => {
      const session = await StoredSession.require(transaction, id);
      await work(session);
      await session.save();
    });

  return {
    open: async (options) => ({ id: await open(engine, options) }),
    resume: (id) => reading(id, async () => ({ id })),
    authorize: (id, call) => authorize(engine, id, call),
    observe: (id, observation) => observe(engine, id, observation),
    async addMessage(id, message) {
      await askBeforeForgetting(engine, id);
      await changing(id, (session) => addMessage(session, policyOf(session), message));
    },
    question: (id, evaluationId) => reading(id, (session) => questionAbout(session, evaluationId)),
    permit: (id, given) => changing(id, (session) => addGiven(session, policyOf(session), given)),
    get: (id) => reading(id, infoOf),
    list: ({ agentId, before, limit }) =>
      store.read(async (transaction) => {
        const last = before === undefined ? undefined : (await StoredSession.require(transaction, before)).row;
        const page = { at: last?.created_at ?? Number.MAX_SAFE_INTEGER, id: last?.id ?? "", limit };
        const infos = [];
        for (const { id } of await transaction.all(selectSessions, {
          ...page,
          agent: agentId ?? "",
          anyAgent: agentId ? 0 : 1,
        })) {
          infos.push(await infoOf(await StoredSession.require(transaction, id)));
        }
        return infos;
      }),
    timeline: (id, page) =>
      reading(id, async ({ transaction, root }) => {
        const events = [];
        for (const { seq, json } of await transaction.all(selectEvents, { root_id: root.id, ...page })) {
          const event = JSON.parse(json) as SessionEvent;
          if (event.type === "content" && event.text)
            event.text = (await readSecret(transaction, event.text))?.slice(0, MAX_SHOWN_CHARACTERS);
          events.push({ seq, ...event });
        }
        return events;
      }),
    suggestGrant: (id, call) => reading(id, (session) => suggestGrant(session, policyOf(session), call)),
    grant: (id, grant, given) => changing(id, (session) => addGrant(session, grant, given)),
  };
}

function open(engine: Engine, options: OpenSessionOptions): Promise<string> {
  const { agentId, request, parent, key, fresh, folder, permits, bans, context, unseenInput } = options;
  return engine.store.transaction(async (transaction) => {
    const above = parent === undefined ? undefined : await StoredSession.require(transaction, parent);
    const policy = engine.policies.require(agentId ?? above?.row.agent);
    const { agent } = policy;
    const existing = key === undefined ? undefined : await transaction.get(selectSessionByKey, { agent, key });
    if (existing && fresh) await transaction.run(releaseKey, existing);
    const resumed = fresh ? undefined : existing;
    if (resumed && above && resumed.root_id !== above.root.id) {
      throw new InterceptError("conflict", "The session with this key has another parent.");
    }
    const id = resumed?.id ?? randomUUID();
    if (!resumed) {
      const now = transaction.store.now();
      const json = above ? "{}" : JSON.stringify(emptyState(folder));
      const family = { parent_id: parent ?? null, root_id: above?.root.id ?? id };
      await transaction.run(insertSession, {
        id,
        agent,
        key: key ?? null,
        ...family,
        created_at: now,
        updated_at: now,
        json,
      });
    }
    if ((request ?? permits ?? bans ?? context ?? unseenInput) === undefined) return id;
    const session = await StoredSession.require(transaction, id);
    if (unseenInput) session.state.seesAll = false;
    if (context) await session.setContext(context);
    // Resuming must not renew what was permitted at the start.
    await addGiven(session, policy, { permits: resumed ? [] : permits, bans });
    const parts = typeof request === "string" ? [{ text: request, from: "user" as const }] : (request ?? []);
    const heard = resumed && (await isRerun(session, policy, ownWords(parts)));
    await addMessage(session, policy, heard ? parts.filter(({ from }) => from !== "user") : parts);
    await session.save();
    return id;
  });
}

async function infoOf(session: StoredSession): Promise<SessionInfo> {
  const { row, root, state } = session;
  return {
    id: row.id,
    agentId: row.agent,
    key: row.key ?? undefined,
    parent: row.parent_id ?? undefined,
    createdAt: row.created_at,
    updatedAt: root.updated_at,
    request: (await session.messages()).at(-1)?.text.slice(0, 2000),
    taint: state.taint,
  };
}
