import { LRUCache } from "lru-cache";
import type { Policy } from "../../policy/policy.js";
import type { Target } from "../../tools/action.js";
import type { SessionSnapshot } from "../../decide/permits/evidence.js";
import { spells } from "../../decide/permits/names.js";
import { MAX_RESULT_CHARACTERS } from "../../tools/json-values.js";
import { type Source, fold, holds, spellingsOf } from "../../tools/lineage.js";
import { type UserMessage, clausesIn, delegatedTo, holdsPaste } from "../../language/request/read.js";
import { isReaction } from "../../language/request/second-thoughts.js";
import type { VouchedValue } from "../../tools/results.js";
import { canonical } from "../../language/shapes.js";
import { keepSecret, readSecret } from "../../store/secrets.js";
import { insertVouched, selectEvents, selectVouched } from "../../store/session-queries.js";
import type { Message, SessionEvent } from "../../api/schemas/sessions.js";
import { readBans } from "./bans.js";
import type { StoredSession } from "./stored-session.js";

export const MAX_MESSAGES = 16;
const MAX_MESSAGE_CHARACTERS = 32_768;
const MAX_SHOWN_CHARACTERS = 8192;
const MAX_GUARDED = 1000;
const MAX_TRACED_EVENTS = 128;
/** Stands where quoted text was taken out of a message, so that its two sides do not join. */
const GAP = ' "…" ';

interface Guarded {
  spellings: string[];
  source: Source;
}

export async function addContent(
  session: StoredSession,
  from: Source["from"] | "user",
  text: string | undefined,
  trusted: boolean,
  tool?: string,
): Promise<number> {
  const step = ++session.state.steps;
  if (!trusted && from !== "user") {
    session.state.taint ??= { from, tool, step };
    delete session.state.hasOnlyAddresses;
  }
  const hash = text ? await keepSecret(session.transaction, text.slice(0, MAX_RESULT_CHARACTERS)) : undefined;
  await session.addEvent({ type: "content", step, from, trusted, tool, text: hash, characters: text?.length ?? 0 });
  return step;
}

export function ownWords(message: Message): string {
  return typeof message === "string"
    ? message
    : message.map(({ text, from }) => (from === "user" ? text : GAP)).join("");
}

/** The same request again must not renew what it permitted. A second "nvm", "yes" or ban is news, though. */
export async function isRerun(session: StoredSession, policy: Policy, text: string): Promise<boolean> {
  const messages = await session.messages();
  const hasMovedOn = messages.at(-1)?.text !== text || session.state.shown !== undefined;
  return messages.some((message) => message.text === text) && !(hasMovedOn && isReaction(clausesIn(policy, text)));
}

export async function addMessage(session: StoredSession, policy: Policy, message: Message): Promise<void> {
  const { state } = session;
  const text = ownWords(message);
  // A sub-agent hears only from its parent. A very long message is mostly pasted, so only its bans count.
  const speaker = session.row.parent_id ? "agent" : text.length > MAX_MESSAGE_CHARACTERS ? "quoted" : "user";
  const parts = typeof message === "string" ? [{ text: message, from: "user" as const }] : message;
  if (speaker !== "agent") await readBans(session, policy, text, speaker === "user");
  let step: number | undefined;
  for (const part of parts) {
    const from = part.from === "user" ? speaker : part.from;
    const added = await addContent(
      session,
      from === "assistant" ? "agent" : from,
      part.text,
      from === "user" || from === "assistant",
    );
    const isShown = (from === "assistant" || from === "agent") && !session.row.parent_id;
    if (isShown && step === undefined) state.shown = await session.keep([part.text.slice(-MAX_SHOWN_CHARACTERS)]);
    if (from === "user") step = added;
  }
  if (speaker === "quoted") state.messages = state.shown = undefined;
  if (step === undefined) return;
  const [shown] = await session.list<string>(state.shown);
  await remember(session, [...(await recent(session)), { step, text, shown }]);
  state.shown = undefined;
  if (state.seesAll && holdsPaste(policy, text)) state.seesAll = false;
  state.rejections = await session.rejections();
  // What must not leave is kept for as long as a request that could send it.
  if (state.guarded) state.guarded = await session.keep(await session.list(state.guarded));
}

/** The messages that leave room for one more. */
const recent = async (session: StoredSession) => (await session.messages()).slice(1 - MAX_MESSAGES);

async function remember(session: StoredSession, messages: UserMessage[]): Promise<void> {
  const { state } = session;
  state.messages = await session.keep(messages);
  const isKept = (id: string) => id.includes("given") || messages.some(({ step }) => id.startsWith(`${step}.`));
  state.uses = state.uses.filter(({ order }) => isKept(order));
}

/** Values are vouched for under one agent's policy, so another's does not find them. */
const hashOf = ({ transaction, row }: StoredSession, kind: string, value: string) =>
  transaction.keyedHash(`${row.agent} ${kind} ${canonical(kind, value)}`);

export async function addVouched(
  session: StoredSession,
  policy: Policy,
  values: readonly VouchedValue[],
  tool: string,
  step: number,
): Promise<void> {
  const { transaction, root } = session;
  for (const vouched of values) {
    const secret = await keepSecret(transaction, JSON.stringify({ ...vouched, tool }));
    const isNew = await transaction.run(insertVouched, {
      root_id: root.id,
      hash: hashOf(session, vouched.kind, vouched.value),
      secret,
      step,
    });
    if (vouched.kind !== "request" || !isNew) continue;
    const messages = await session.messages();
    const names = delegatedTo(policy, messages);
    const heard = messages.some((message) => message.step === step || message.text === vouched.value);
    // It counts as older than the user's own words, so it cannot lift what they forbid.
    if (!heard && vouched.labels?.some((label) => names.some((name) => spells(name, "label", label))))
      await remember(session, [{ step, text: vouched.value }, ...(await recent(session))]);
  }
}

export async function vouchedFor(session: StoredSession, targets: readonly Target[]) {
  const found: SessionSnapshot["vouched"] = [];
  for (const { kind, value } of targets) {
    for (const { secret, step } of await session.transaction.all(selectVouched, {
      root_id: session.root.id,
      hash: hashOf(session, kind, value),
    })) {
      const text = await readSecret(session.transaction, secret);
      if (text === undefined) continue;
      const { tool, ...vouched } = JSON.parse(text) as VouchedValue & { tool: string };
      found.push({ ...vouched, source: { from: "tool" as const, tool, step } });
    }
  }
  return found;
}

export async function guard(session: StoredSession, secrets: readonly string[], source: Source): Promise<void> {
  if (secrets.length === 0) return;
  const guarded = new Map(
    (await session.list<Guarded>(session.state.guarded)).map((each) => [each.spellings[0], each]),
  );
  for (const secret of secrets) {
    // Past the limit, nothing can be told from a secret: the empty spelling is in every text.
    const spellings = guarded.size < MAX_GUARDED ? spellingsOf(secret) : [""];
    if (spellings.length > 0 && !guarded.has(spellings[0])) guarded.set(spellings[0], { spellings, source });
  }
  session.state.guarded = await session.keep([...guarded.values()]);
}

const guardedByHash = new LRUCache<string, Guarded[]>({ max: 64, ttl: 60_000, ttlAutopurge: true });

export async function leakIn(session: StoredSession, outgoing: string): Promise<Source | undefined> {
  const hash = session.state.guarded;
  if (!hash) return undefined;
  const guarded = guardedByHash.get(hash) ?? (await session.list<Guarded>(hash));
  if (guarded.length > 0) guardedByHash.set(hash, guarded);
  const folded = fold(outgoing);
  return guarded.find(({ spellings }) => holds(folded, spellings))?.source;
}

/** The first untrusted content that held each value. It only explains, so it may stop early. */
export async function findSources(session: StoredSession, values: readonly string[]): Promise<Record<string, Source>> {
  const sought = values.slice(0, 8).map((value) => ({ value, spellings: spellingsOf(value) }));
  if (sought.every(({ spellings }) => spellings.length === 0)) return {};
  const sources = new Map<string, Source>();
  const { transaction, root, state } = session;
  const rows = await transaction.all(selectEvents, {
    root_id: root.id,
    after: state.events - MAX_TRACED_EVENTS,
    limit: MAX_TRACED_EVENTS,
  });
  let left = MAX_RESULT_CHARACTERS;
  for (const { json } of rows.reverse()) {
    const event = JSON.parse(json) as SessionEvent;
    if (event.type !== "content" || event.trusted || event.from === "user" || !event.text || left <= 0) continue;
    left -= event.characters;
    const text = (await readSecret(transaction, event.text)) ?? "";
    // JSON's escapes for line breaks would otherwise put an "n" inside a value.
    const folded = fold(text.replace(/\\[nrt]/g, " "));
    for (const { value, spellings } of sought) {
      if (holds(folded, spellings)) sources.set(value, { from: event.from, tool: event.tool, step: event.step });
    }
  }
  return Object.fromEntries(sources);
}
