// The console's lists of what happened. Each row comes with all that it shows.
import * as z from "zod";
import { actionState } from "../api/schemas/actions.js";
import type { ActionStory } from "../api/schemas/actions.js";
import type { AuditEntry } from "../api/schemas/audit.js";
import { position } from "../api/schemas/fields.js";
import { publicStory } from "../engine/oversight/actions.js";
import { actionOfRecord } from "../store/actions.js";
import { ledgerTime } from "../store/audit-log.js";
import { EVERY_AGENT } from "../store/pauses.js";
import type { StoreTransaction } from "../store/store.js";
import { titleOf } from "./console-titles.js";
import type { HistoryPage, HistoryRow, TimelineEntry } from "./console-types.js";
import type { RequestContext } from "./route.js";
import { acrossAgents } from "./scope.js";
import { visibleTimeline } from "./shared-sessions.js";

const PAGE = 50;
const RECORD_TYPES = {
  answers: ["accepted", "rejected"],
  pauses: ["pause", "resume"],
  grants: ["grant", "grant_revoked"],
  policies: ["policy"],
  keys: ["credential"],
  records: [undefined],
};

export const historyFilter = z.strictObject({
  /** A state of actions, or a kind of record. By default, all actions. */
  kind: z.enum([...actionState.options, ...(Object.keys(RECORD_TYPES) as (keyof typeof RECORD_TYPES)[])]).optional(),
  text: z.string().trim().max(200).optional(),
  agentId: z.string().max(200).optional(),
  since: position.optional(),
  until: position.optional(),
  before: position.optional(),
});
type Filter = Omit<z.output<typeof historyFilter>, "kind">;

function newest<Item extends { seq: number }>(all: Item[]): { items: Item[]; next: number | undefined } {
  const items = all.sort((a, b) => b.seq - a.seq).slice(0, PAGE);
  return { items, next: items[PAGE - 1]?.seq };
}

async function records(call: RequestContext, filter: Filter, types: (string | undefined)[]) {
  const list = async (agentId?: string, type?: string) =>
    (await call.operations.audit.list({ ...filter, agentId, type, limit: PAGE })).entries;
  const found = await Promise.all(types.map((type) => acrossAgents(call, filter.agentId, (id) => list(id, type))));
  // Only a list across all agents holds the pauses of all already.
  if (filter.agentId ?? call.credential.agents)
    found.push(...(await Promise.all(types.map((type) => list(EVERY_AGENT, type)))));
  return newest(found.flat());
}

async function actionOf(transaction: StoreTransaction, recordId: string): Promise<ActionStory | undefined> {
  const story = await actionOfRecord(transaction, recordId);
  return story && publicStory(story, await ledgerTime(transaction));
}

/** What an index finds, such as a signature or a payee. Other text is looked for in the records of decisions. */
async function actions(call: RequestContext, { text, ...filter }: Filter, state: ActionStory["state"] | undefined) {
  const list = (options: object) =>
    acrossAgents(call, filter.agentId, async (agentId) => {
      return (await call.operations.actions.list({ limit: PAGE, ...options, agentId, search: text })).actions;
    });
  if (!text || (await list({ limit: 1 })).length > 0) return newest(await list({ ...filter, state }));
  const { items, next } = await records(call, { ...filter, text }, ["decision"]);
  const found = await call.engine.store.scan((each) => Promise.all(items.map(({ id }) => actionOf(each, id))));
  const distinct = new Map(found.flatMap((action) => (action ? [[action.id, action]] : [])));
  return { items: [...distinct.values()].filter((action) => action.state === (state ?? action.state)), next };
}

async function rowOfAction(call: RequestContext, transaction: StoreTransaction, action: ActionStory) {
  const { holdId, id, agentId, createdAt: at, state, worstCaseUsd, kind, recipients, steps } = action;
  const summary = (kind === "tool_call" && (await titleOf(transaction, id))) || action.summary;
  const payees = Object.entries(call.policies.find(agentId)?.recipients ?? {})
    .filter(([, address]) => recipients.includes(address))
    .map(([name]) => name);
  const answer = steps.findLast(({ by }) => by);
  const details = [
    payees.length > 0 && `To ${payees.join(", ")}.`,
    answer && `${answer.type === "accepted" ? "Accepted" : "Rejected"} by ${answer.by}.`,
  ];
  const detail = details.filter(Boolean).join(" ");
  return { id: holdId ?? id, at, agentId, state, summary, detail, worstCaseUsd } satisfies HistoryRow;
}

async function rowOfRecord(
  call: RequestContext,
  transaction: StoreTransaction,
  entry: AuditEntry,
): Promise<HistoryRow> {
  const { id, at, agentId, type, summary, by } = entry;
  const action = await actionOf(transaction, id);
  const about = action && (await rowOfAction(call, transaction, action));
  const detail = [by && `By ${by}.`, type !== "decision" && about?.summary].filter(Boolean).join(" ");
  return { id, at, agentId, type, summary, detail, worstCaseUsd: about?.worstCaseUsd };
}

export async function historyOf(call: RequestContext, input: z.output<typeof historyFilter>): Promise<HistoryPage> {
  const { kind, ...filter } = input;
  const rowsOf = async <Item>(
    { items, next }: { items: Item[]; next: number | undefined },
    rowOf: (call: RequestContext, transaction: StoreTransaction, item: Item) => Promise<HistoryRow>,
  ) => ({
    rows: await call.engine.store.scan((each) => Promise.all(items.map((item) => rowOf(call, each, item)))),
    next,
  });
  const state = actionState.safeParse(kind).data;
  if (state || !kind) return rowsOf(await actions(call, filter, state), rowOfAction);
  return rowsOf(await records(call, filter, RECORD_TYPES[kind as keyof typeof RECORD_TYPES]), rowOfRecord);
}

/** A session's events, where each decision says what has become of its action. */
export async function timelineOf(call: RequestContext, id: string, after: number, limit: number) {
  const events = await visibleTimeline(call, id, after, limit);
  return call.engine.store.scan((transaction) =>
    Promise.all(
      events.map(async (event): Promise<TimelineEntry> => {
        const action = event.type === "decision" ? await actionOf(transaction, event.evaluationId) : undefined;
        if (event.type !== "decision" || !action) return event;
        const isRepeat = action.id !== event.evaluationId && action.sessionId === event.sessionId;
        return isRepeat ? { ...event, isRepeat } : { ...event, row: await rowOfAction(call, transaction, action) };
      }),
    ),
  );
}
