import type { ReplayReport } from "../../api/schemas/audit.js";
import { decide } from "../../decide/decide.js";
import type { Facts } from "../../decide/facts.js";
import { checkLimits } from "../../decide/limits.js";
import type { SessionSnapshot } from "../../decide/permits/evidence.js";
import { asSettled } from "../../decide/reservations.js";
import type { Charge } from "../../decide/meters.js";
import type { Reservation, State, StoredHold } from "../../decide/state.js";
import type { Code } from "../../decision/codes.js";
import type { Decision } from "../../decision/decision.js";
import type { Reason } from "../../decision/reason.js";
import type { Policy } from "../../policy/policy.js";
import { type AuditRecord, recordOf } from "../../store/audit-log.js";
import { rowsFrom } from "../../store/audit-search.js";
import { charge } from "../../store/meters.js";
import { changeReservation, findReservation, putReservation } from "../../store/reservations.js";
import { readSecret } from "../../store/secrets.js";
import { Store, type StoreTransaction } from "../../store/store.js";
import type { Engine } from "../engine.js";
import { type DecisionData, decisionDataOf, subjectOf } from "../ledger/decision-record.js";
import { loadMeters } from "../ledger/load.js";
import type { SettlementData } from "../ledger/settlement.js";
import { recordedProposal } from "../sessions/recorded-call.js";
import { type TransactionRecord, recordedFacts } from "../transactions/record.js";
import { startReplay } from "./replay-start.js";

/** What people, the chain or the clock did. Another policy would not have changed it. */
const AS_RECORDED = new Set<Code>([
  "SEC_PAUSED",
  "SEC_CIRCUIT_OPEN",
  "SEC_APPROVAL_REJECTED",
  "SEC_APPROVAL_USED",
  "SEC_ORIGINAL_STILL_LIVE",
  "SEC_IDEMPOTENCY_KEY",
  "RISK_LIKELY_DUPLICATE",
  "SEC_PLAN",
  "SYS_CLOCK",
  "SYS_RPC",
]);

/** Judges the agent's recorded decisions by another policy, counting its rolling limits in a ledger of their own. */
export async function replay(
  engine: Engine,
  policy: Policy,
  since: number,
  limit: number,
  mayUseSums = true,
): Promise<ReplayReport> {
  const tally = () => ({ approved: 0, requires_approval: 0, blocked: 0 });
  const report: ReplayReport = { replayed: 0, skipped: 0, before: tally(), after: tally(), changed: 0, changes: [] };
  const ledger = new Store({ store: ":memory:" });
  try {
    const { from, isUncounted, changesSums } = await startReplay(engine.store, ledger, policy, since, mayUseSums);
    for await (const row of rowsFrom(engine.store, from, policy.risk.group ? undefined : policy.agent)) {
      const record = recordOf(row);
      if (await changesSums(record)) return await replay(engine, policy, since, limit, false);
      if (record.type === "settlement") await ledger.transaction((transaction) => release(transaction, record));
      const data = decisionDataOf(record);
      const { id, at, agentId, summary, decision: before } = record;
      if (!data || !agentId || !before) continue;

      const asked = agentId === policy.agent && at >= since;
      const inputs = asked ? await inputsOf(engine, policy, record, data) : undefined;
      const decided = inputs && ledger.transaction((transaction) => decideAgain(transaction, policy, inputs, record));
      const decision = await decided?.catch(() => undefined);
      if (!decision) {
        if (asked) report.skipped++;
        const shares = agentId === policy.agent || (data.group !== undefined && data.group === policy.risk.group?.name);
        if (shares && before === "approved" && isUncounted(record))
          await ledger.transaction((transaction) => countAsItWent(transaction, { ...policy, agent: agentId }, record));
        continue;
      }
      const { decision: after, reasons } = decision;
      report.replayed++;
      report.before[before]++;
      report.after[after]++;
      if (after !== before && report.changed++ < limit) {
        report.changes.push({ evaluationId: id, at, summary, before, after, reasons });
      }
    }
    return report;
  } finally {
    await ledger.close();
  }
}

interface Inputs {
  facts: Facts;
  session: SessionSnapshot | undefined;
}

/** Where the session's snapshot has expired, or was never kept, the recorded findings stand in for it. */
async function inputsOf(
  engine: Engine,
  policy: Policy,
  record: AuditRecord,
  data: DecisionData,
): Promise<Inputs | undefined> {
  const { session: hash, kind } = data;
  const snapshot = hash && (await engine.store.scan((transaction) => readSecret(transaction, hash)));
  const session = snapshot ? (JSON.parse(snapshot) as SessionSnapshot) : undefined;
  const facts =
    kind === "transaction" ? recordedFacts(data.facts as TransactionRecord) : await callFacts(engine, policy, record);
  if (!facts) return undefined;
  const kept = data.reasons.filter(({ code }) => AS_RECORDED.has(code) && code !== facts.given[0]?.code);
  const given = [...facts.given, ...kept];
  return { facts: { ...facts, id: record.id, actionKey: record.id, landing: data.landing, given }, session };
}

/** Nothing, if any of the call's text has expired. */
async function callFacts({ store }: Engine, policy: Policy, record: AuditRecord) {
  const found = await store.scan((transaction) => subjectOf(transaction, record));
  return found?.whole ? { given: [] as Reason[], call: recordedProposal(policy, found.subject) } : undefined;
}

async function stateAt(transaction: StoreTransaction, policy: Policy, { at, data }: AuditRecord): Promise<State> {
  const { landing, approval, effects } = data as DecisionData;
  const reservation = landing && (await findReservation(transaction, policy.agent, landing.messageHash));
  // What a person accepted then, they would have accepted under this policy too.
  const hold = approval && { status: "accepted", reasons: approval.waived, upToUsd: Infinity, expiresAt: Infinity };
  const meters = await loadMeters(transaction, policy, at, landing, effects?.actions);
  return { ...meters, clock: at, reservation, hold: hold as StoredHold | undefined };
}

function count(transaction: StoreTransaction, writes: { charges: Charge[]; reservation?: Reservation | undefined }) {
  for (const each of writes.charges) charge(transaction, each);
  if (writes.reservation) putReservation(transaction, writes.reservation);
}

async function decideAgain(
  transaction: StoreTransaction,
  policy: Policy,
  { facts, session }: Inputs,
  record: AuditRecord,
): Promise<Decision> {
  const { decision, writes } = decide(policy, facts, { ...(await stateAt(transaction, policy, record)), session });
  count(transaction, writes);
  return decision;
}

async function countAsItWent(transaction: StoreTransaction, policy: Policy, record: AuditRecord): Promise<void> {
  const { exposure, landing } = record.data as DecisionData;
  const state = await stateAt(transaction, policy, record);
  count(transaction, checkLimits(policy, exposure && landing && { exposure, landing }, state).ifApproved);
}

async function release(transaction: StoreTransaction, { agentId = "", at, data }: AuditRecord): Promise<void> {
  const { messageHash, outcome } = data as SettlementData;
  const was = await findReservation(transaction, agentId, messageHash);
  if (was) changeReservation(transaction, was, asSettled(was, outcome, at));
}
