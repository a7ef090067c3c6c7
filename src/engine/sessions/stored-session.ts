import type { Decision } from "../../decision/decision.js";
import { InterceptError } from "../../decision/errors.js";
import type { Policy } from "../../policy/policy.js";
import type { Grant } from "../../policy/tool-rules.js";
import type { Spending } from "../../decide/permits/evidence.js";
import type { Ban } from "../../policy/permits.js";
import { keyOfGrant } from "../../decide/permits/grants.js";
import type { Source } from "../../tools/lineage.js";
import type { UserMessage } from "../../language/request/read.js";
import { type Use, withUse } from "../../decide/permits/uses.js";
import { keepSecret, readSecret } from "../../store/secrets.js";
import {
  grantHasRoom,
  insertEvent,
  selectRejections,
  selectSession,
  updateSession,
  useGrant,
} from "../../store/session-queries.js";
import type { StoreTransaction } from "../../store/store.js";
import type { SessionRow } from "../../store/tables/sessions.js";
import { NO_SUCH } from "../no-such.js";
import type { SessionEvent } from "../../api/schemas/sessions.js";

/** What a session and its sub-agents share. Every part has a bound, so a long session costs no more than a short one. */
interface SessionState {
  events: number;
  steps: number;
  folder?: string | undefined;
  taint?: Source;
  /** Hashes of the store's secrets: the user's latest messages, the host's permits, and what must not leave. */
  messages?: string | undefined;
  permits?: string;
  guarded?: string;
  /** The hash of what a model made of the messages. */
  readings?: string;
  /** Absent in a session from store format 1, until they are read. */
  bans?: Ban[];
  /** The hash of the agent's last message, until the user answers it. */
  shown?: string | undefined;
  context?: string | undefined;
  /** For each of the latest results, the hashes of its records and of its text. */
  results?: { listing: string; text: string }[];
  /** Set while the session has seen all of the model's input, and the user has pasted nothing. */
  seesAll?: boolean;
  /** All that is untrusted is addresses from a directory, which cannot tell the model anything. */
  hasOnlyAddresses?: boolean;
  /** A read was allowed, so the model may have seen its result, whether or not anybody reports it. */
  hasRead?: true;
  /** The step of the last write's result, if that asked for a one-time code. */
  awaitsCode?: number | undefined;
  /** Keyed hashes of the targets that a person approved, each with its kind of action. */
  approved?: string[];
  uses: Use[];
  /** What held calls will use up if they run, and the targets that an acceptance approves. */
  held: { actionKey: string; uses: Use[]; targets?: string[] }[];
  /** How many holds had been rejected when the user last spoke. */
  rejections: number;
  /** Whether any action was held, without which none was rejected. */
  everHeld?: true;
  grants: StoredGrant[];
}

/** Store format 1 kept only `agent` and `grant`. */
export interface StoredGrant {
  agent: string;
  grant: Grant;
  sessionId?: string;
  at?: number;
  by?: string | undefined;
  holdId?: string | undefined;
}

export const emptyState = (folder: string | undefined): SessionState => ({
  events: 0,
  steps: 0,
  folder,
  bans: [],
  seesAll: true,
  uses: [],
  held: [],
  rejections: 0,
  grants: [],
});

const MAX_HELD = 16;
const MAX_APPROVED = 64;

type Without<Type, Key extends PropertyKey> = Type extends unknown ? Omit<Type, Key> : never;

/** A session as one store transaction sees it. */
export class StoredSession {
  private constructor(
    readonly transaction: StoreTransaction,
    readonly row: SessionRow,
    readonly root: SessionRow,
    readonly state: SessionState,
  ) {}

  static async find(transaction: StoreTransaction, id: unknown): Promise<StoredSession | undefined> {
    const row =
      typeof id === "string" && /^[\w-]{1,64}$/.test(id) ? await transaction.get(selectSession, { id }) : undefined;
    const root = row && row.root_id !== row.id ? await transaction.get(selectSession, { id: row.root_id }) : row;
    return row && root && new StoredSession(transaction, row, root, JSON.parse(root.json) as SessionState);
  }

  static async require(transaction: StoreTransaction, id: unknown): Promise<StoredSession> {
    const session = await StoredSession.find(transaction, id);
    if (!session) throw new InterceptError("not_found", NO_SUCH.session);
    return session;
  }

  /** A list that is kept as one of the store's secrets. It is empty once it has expired. */
  async list<Item>(hash: string | undefined): Promise<Item[]> {
    return JSON.parse((hash && (await readSecret(this.transaction, hash))) ?? "[]") as Item[];
  }

  /** Short, since the state holds many. */
  readonly digest = (text: string): string => this.transaction.keyedHash(text).slice(0, 24);

  keep(list: readonly unknown[]): Promise<string> {
    return keepSecret(this.transaction, JSON.stringify(list));
  }

  messages(): Promise<UserMessage[]> {
    return this.list(this.state.messages);
  }

  /** A sub-agent's context is its own, and takes the place of its root's. */
  async setContext(given: Record<string, string[]>): Promise<void> {
    const { row, root, transaction } = this;
    const context = await this.keep([given]);
    if (row.id === root.id) this.state.context = context;
    else
      await transaction.run(updateSession, {
        id: row.id,
        updated_at: transaction.store.now(),
        json: JSON.stringify({ context }),
      });
  }

  async context(): Promise<Record<string, string[]> | undefined> {
    const own = this.row.id === this.root.id ? {} : (JSON.parse(this.row.json) as { context?: string });
    return (await this.list<Record<string, string[]>>(own.context ?? this.state.context))[0];
  }

  /** A content event's `text` is the hash of a secret. */
  async addEvent(event: Without<SessionEvent, "sessionId" | "at">): Promise<void> {
    const json = JSON.stringify({ ...event, sessionId: this.row.id, at: this.transaction.store.now() });
    await this.transaction.run(insertEvent, { root_id: this.root.id, seq: ++this.state.events, json });
  }

  async save(): Promise<void> {
    await this.transaction.run(updateSession, {
      id: this.root.id,
      updated_at: this.transaction.store.now(),
      json: JSON.stringify(this.state),
    });
  }

  async rejections(): Promise<number> {
    return this.state.everHeld ? (await this.transaction.all(selectRejections, { root_id: this.root.id })).length : 0;
  }

  /** Its agent's grants that were given in this session or in one above it. */
  async grantsInForce(): Promise<StoredGrant[]> {
    const { row, root, transaction } = this;
    const given = this.state.grants.filter(({ agent }) => agent === row.agent);
    const line = new Set([undefined, root.id, row.id]);
    for (let id = row.parent_id; id && given.some(({ sessionId }) => !line.has(sessionId));) {
      line.add(id);
      id = (await transaction.get(selectSession, { id }))?.parent_id ?? null;
    }
    return given.filter(({ sessionId }) => line.has(sessionId));
  }

  /** This session's own grants that apply, and for each grant how many of `wanted` uses its hourly rate allows. */
  async grants(policy: Policy, applies: (grant: Grant) => boolean, wanted: number) {
    const grants = (await this.grantsInForce()).map(({ grant }) => grant).filter(applies);
    const grantUsesLeft: Record<string, number> = {};
    for (const grant of [...policy.grants.filter(applies), ...grants]) {
      const id = { agent: policy.agent, grant_key: keyOfGrant(grant) };
      let left = 0;
      while (left < wanted && (await grantHasRoom(this.transaction, id, grant.perHour, left + 1))) left++;
      grantUsesLeft[id.grant_key] = left;
    }
    return { grants, grantUsesLeft };
  }

  /** Notes a decision, and uses up what permitted it. */
  async noteDecision(
    { decision, evaluationId, approval }: Decision,
    summary: string,
    actionKey: string,
    { uses, grants }: Spending,
    targets: string[],
  ): Promise<void> {
    const { state } = this;
    state.held = state.held.filter((each) => each.actionKey !== actionKey);
    if (decision === "approved") {
      if (approval) this.approve(targets);
      this.spend(uses.map((use) => (use.by === "tool" ? { ...use, running: actionKey } : use)));
      for (const grant of grants)
        await useGrant(this.transaction, { agent: this.row.agent, grant_key: keyOfGrant(grant) }, grant.perHour);
    } else if (decision === "requires_approval") {
      state.everHeld = true;
      state.held = [...state.held.slice(1 - MAX_HELD), { actionKey, uses, targets }];
    }
    await this.addEvent({ type: "decision", evaluationId, decision, summary });
    await this.save();
  }

  approve(targets: readonly string[]): void {
    this.state.approved = [...new Set([...(this.state.approved ?? []), ...targets])].slice(-MAX_APPROVED);
  }

  spend(uses: readonly Use[]): void {
    this.state.uses = uses.reduce(withUse, this.state.uses);
  }
}
