// The ledger without a node: a test states what an action costs and what else is wrong with it.
import { randomUUID } from "node:crypto";
import { inProcess } from "../../src/api/in-process.js";
import { OPERATIONS } from "../../src/api/operations/index.js";
import { InterceptApi } from "../../src/api/sdk.js";
import { reason } from "../../src/decision/reason.js";
import { commit } from "../../src/engine/ledger/commit.js";
import { createOversight } from "../../src/engine/oversight/oversight.js";
import { toPlainJson } from "../../src/engine/transactions/bigint-json.js";
import { PolicySet } from "../../src/policy/policy-set.js";
import { loadPolicy } from "../../src/policy/policy.js";
import { Store } from "../../src/store/store.js";

export const START = Date.UTC(2026, 0, 1);
export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

export const [WALLET, PAYEE, STRANGER, RELAY] = ["2", "3", "4", "5"].map((digit) => digit.repeat(43).padStart(44, "2"));
const MINTS = ["6", "7", "8"].map((digit) => digit.repeat(43).padStart(44, "2"));

export const policyOf = (risk = {}, { scope, ...more } = {}) => ({
  version: "1",
  agent: "agent",
  wallet: WALLET,
  scope: { actions: ["transfer"], assets: MINTS, transfers: { allowedDestinations: [PAYEE] }, ...scope },
  security: { feeRecipients: [RELAY] },
  tools: { look: { effect: "read" } },
  risk: {
    maxTransactionUsd: 1e9,
    maxFeesUsd: 1e9,
    dailySpendLimitUsd: 100,
    circuitBreaker: { blocks: 1_000_000 },
    ...risk,
  },
  ...more,
});

export const codesOf = ({ reasons }) => reasons.map(({ code }) => code);

/** Pays one token of its own to each of a listed payee, an unlisted one and a relay, priced at what that is to cost. */
function transactionOf({ usd, fees = 0, unlisted = 0, to = PAYEE }) {
  const payments = [
    { to, usd: usd - unlisted },
    { to: STRANGER, usd: unlisted },
    { to: RELAY, usd: fees },
  ]
    .map((payment, at) => ({ ...payment, mint: MINTS[at] }))
    .filter((payment) => payment.usd !== 0);
  const byMint = (valueOf) => Object.fromEntries(payments.map((payment) => [payment.mint, valueOf(payment)]));
  const effects = {
    wallet: WALLET,
    walletSigns: true,
    programs: [],
    touched: [],
    actions: payments.map(({ to, mint }) => ({ action: "transfer", step: 0, to, in: { mint, amount: 1n, max: 1n } })),
    findings: [],
    cautions: [],
    fees: { network: 0n, rentWithOthers: 0n, rentWithVenues: 0n },
    net: {},
    mints: byMint(() => ({ decimals: 0, multiplier: 1, powers: [] })),
  };
  return { effects, prices: byMint(({ usd }) => ({ usd, outflowUsd: usd })) };
}

/** With `usd` it is a transaction, else a tool call. */
export function proposalOf(policy, { sessionId, secrets, ...stated }) {
  const { usd, codes = [], message = "Ours.", key } = stated;
  const given = codes.map((code) => reason(code, message));
  const subject = { sessionId, secrets, summary: "An action" };
  if (usd === undefined) {
    const facts = { stated, tool: "look", given };
    return { policy, subject: { ...subject, kind: "tool_call", facts }, facts: { actionKey: key, given } };
  }
  const transaction = transactionOf(stated);
  const landing = { messageHash: key, blockhash: "", slot: 1, needsUs: false, ...stated.landing };
  const facts = { stated, judged: toPlainJson(transaction), objections: given };
  return {
    policy,
    subject: { ...subject, kind: "transaction", facts },
    facts: { actionKey: key, given, transaction, landing },
  };
}

export function openLedger(options, ...documents) {
  const clock = { now: START };
  const now = () => clock.now;
  /** What has changed in the world since, for an action that is judged again. */
  const since = {};
  const proposeAgain = async (policy, { sessionId, secrets, facts }) =>
    proposalOf(policy, { sessionId, secrets, ...facts.stated, ...since });
  const policies = new PolicySet((documents.length > 0 ? documents : [policyOf()]).map(loadPolicy));
  const store = new Store({ now, ...options });
  const engine = { policies, store, now, proposeAgain };
  const oversight = new InterceptApi(inProcess(OPERATIONS, createOversight(engine, options)));

  const propose = ({ agent = "agent", key = randomUUID(), ...stated } = {}) =>
    commit(engine, proposalOf(policies.require(agent), { key, ...stated }));
  const used = async (agent = "agent") => (await oversight.agents.status(agent)).budgets[0].usedUsd;
  const close = () => oversight.close().then(() => store.close());
  const { approvals, audit, agents } = oversight;
  return { approvals, audit, agents, store, clock, since, propose, used, close };
}
