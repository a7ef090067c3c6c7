// What must hold however large the store is, as counts of statements and rows, and as query plans.
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { searchActions } from "../../src/store/actions.js";
import { Batch } from "../../src/store/batch.js";
import { onEachStore, runSql } from "../support/stores.js";
import { DAY, HOUR, MINUTE, PAYEE, START, STRANGER, policyOf } from "./ledger-kit.js";
import { ledgerOn } from "./open.js";

const FILLER = 6000;

/** What the work gave, the statements that it ran, and how many rows they returned. */
async function watching(work) {
  const spy = vi.spyOn(Batch.prototype, "execute");
  onTestFinished(() => spy.mockRestore());
  const result = await work();
  const statements = spy.mock.calls.map(([, statement]) => statement);
  const rows = (await Promise.all(spy.mock.results.map(({ value }) => value))).flat().length;
  spy.mockRestore();
  return { result, statements, rows };
}

/** Copies of the last record and its action, ten seconds apart. */
async function fill(options, { clock }) {
  const copies = (
    table,
    columns,
  ) => `with recursive n(i) as (select 1 union all select i + 1 from n where i < ${FILLER})
    insert into ${table} select seq + i, ${columns} from n, (select * from ${table} order by seq desc limit 1) last;`;
  await runSql(
    options,
    copies("audit", "id || i, at + i * 10000, type, agent, session_id, verdict, hash, signature, body") +
      copies("actions", "at + i * 10000, agent, session_id, kind, state, kept, json") +
      "analyze audit; analyze actions",
  );
  clock.now += (FILLER + 1) * 10_000;
}

async function planOf(options, kind, { sql, values }) {
  let next = 0;
  const literal = (value) => (typeof value === "string" ? `'${value}'` : String(value));
  const text = sql.replace(/\?|\$\d+/g, () => literal(values[next++]));
  if (kind === "postgres") return JSON.stringify(await runSql(options, `explain ${text}`));
  const db = new (await import("libsql")).default(options.store);
  onTestFinished(() => db.close());
  return JSON.stringify(db.prepare(`explain query plan ${text}`).all());
}

onEachStore("a large store", (newStore, kind) => {
  test("what is rare and old is found by an index, in a few statements", async () => {
    const options = await newStore();
    const unlisted = { destinations: { maxTransactionUsd: 9, dailyUsd: 9 } };
    const ledger = ledgerOn(options, policyOf(), policyOf({}, { agent: "rare", scope: { unlisted } }));
    const { audit, store, propose } = ledger;
    const rare = await propose({ agent: "rare", usd: 1, unlisted: 1 });
    const blocked = await propose({ usd: 500 });
    await propose({ usd: 1 });
    await fill(options, ledger);

    const records = (filter) => async () => (await audit.list(filter)).entries;
    const actions = (filter) => () => searchActions(store, filter, 50);
    for (const [search, { evaluationId }, index] of [
      [records({ agentId: "rare" }), rare, "audit_by_agent"],
      [records({ decision: "blocked" }), blocked, "audit_by_verdict"],
      [records({ agentId: "agent", decision: "blocked" }), blocked, "audit_by_verdict"],
      [records({ agentId: "rare", decision: "approved", type: "decision" }), rare, "audit_by_agent"],
      [records({ search: STRANGER }), rare, "action_terms"],
      [actions({ agentId: "rare" }), rare, "actions_by_agent"],
      [actions({ state: "blocked" }), blocked, "actions_by_state"],
      [actions({ term: STRANGER }), rare, "action_terms"],
    ]) {
      const { result, statements } = await watching(search);
      expect(result.map(({ id }) => id)).toEqual([evaluationId]);
      expect(statements.length).toBeLessThanOrEqual(8);
      const plan = await planOf(options, kind, statements.at(-1));
      expect(plan).toContain(index);
      expect(plan).not.toMatch(/SCAN a|Seq Scan on (audit|actions)/);
    }
  });

  test("the status of many agents takes a few statements, and a hold looks at its own agent's holds alone", async () => {
    const options = await newStore();
    const names = Array.from({ length: 120 }, (_, at) => `agent${at}`);
    const { agents, propose } = ledgerOn(options, ...names.map((agent) => policyOf({}, { agent })));
    const hold = (agent) => propose({ agent, usd: 1, codes: ["SEC_MINT_POWERS"] });
    await Promise.all(names.flatMap((agent, at) => [propose({ agent, usd: 1 + (at % 7) }), at % 3 && hold(agent)]));
    await agents.pause("agent77", { by: "ann" });

    const { result, statements } = await watching(() => agents.list());
    expect(result.map(({ budgets, pendingHolds, paused }) => [budgets[0].usedUsd, pendingHolds, paused])).toEqual(
      names.map((_, at) => [1 + (at % 7), Math.sign(at % 3), at === 77]),
    );
    expect(statements.length).toBeLessThan(25);
    const counting = (await watching(() => hold("agent0"))).statements.find(({ sql }) => sql.includes("count(*)"));
    // PostgreSQL rightly reads so small a table whole.
    if (kind === "sqlite") expect(await planOf(options, kind, counting)).toContain("holds_by_agent");
  });

  test("a search for text reads its period alone, and a bounded part in each statement", async () => {
    const options = await newStore();
    const ledger = ledgerOn(options);
    await ledger.propose({ usd: 1 });
    await fill(options, ledger);
    const countOf = async (filter) =>
      (await watching(() => ledger.audit.list({ text: "nowhere", ...filter }))).statements.length;
    expect(await countOf({ since: ledger.clock.now - HOUR })).toBeLessThan(20);
    expect(await countOf({ until: START + HOUR })).toBeLessThan(20);
    expect(await countOf({})).toBeGreaterThan(FILLER / 100);
    const { entries } = await ledger.audit.list({ since: START + HOUR, until: START + 2 * HOUR, limit: 500 });
    expect(entries).toHaveLength(360);
  });

  test("a period is searched whole after the clock was set back", async () => {
    const { audit, agents, clock, propose } = ledgerOn(await newStore());
    const ids = [];
    for (const hours of [0, 9, 1, 2]) {
      clock.now = START + hours * HOUR;
      if (hours === 1) await agents.resume("agent", { by: "ann", acceptClock: true });
      ids.push((await propose({ usd: 1 })).evaluationId);
    }
    const found = async (period) => (await audit.list({ type: "decision", ...period })).entries.map(({ id }) => id);
    expect(await found({ since: START + 2 * HOUR })).toEqual([ids[3], ids[1]]);
    expect(await found({ until: START + 2 * HOUR })).toEqual([ids[2], ids[0]]);
  });

  test("an address finds every record of its actions, a page at a time", async () => {
    const { audit, approvals, propose } = ledgerOn(await newStore(), policyOf());
    const { hold } = await propose({ usd: 10, codes: ["SEC_MINT_POWERS"] });
    await propose();
    await propose({ usd: 1 });
    await approvals.accept(hold.id, { approver: "ann" });
    const first = await audit.list({ search: PAYEE, limit: 2 });
    const second = await audit.list({ search: PAYEE, before: first.next });
    expect([...first.entries, ...second.entries].map(({ type, decision = type }) => decision)).toEqual([
      "accepted",
      "approved",
      "requires_approval",
    ]);
  });

  test("a replay reads no further back than a limit counts", async () => {
    const options = await newStore();
    const ledger = ledgerOn(options);
    const { audit, clock, propose } = ledger;
    await propose();
    await fill(options, ledger);
    clock.now += 2 * DAY;
    await propose({ usd: 30 });
    clock.now += 3 * DAY;
    await propose({ usd: 20 });
    clock.now += 23 * HOUR;
    await propose({ usd: 10 });

    const replay = (risk) => audit.replay({ policy: policyOf(risk), since: clock.now - HOUR });
    const { result, rows } = await watching(() => replay({ dailySpendLimitUsd: 30 }));
    expect([result.replayed, result.changed]).toEqual([1, 0]);
    expect(rows).toBeLessThan(100);
    expect((await replay({ dailySpendLimitUsd: 29 })).changed).toBe(1);
    expect((await replay({ weeklySpendLimitUsd: 59, dailySpendLimitUsd: 50 })).changed).toBe(1);
  });

  test("a replay takes older spending from the ledger, and decides as if it had read every record", async () => {
    const { audit, agents, clock, propose } = ledgerOn(await newStore(), policyOf({ dailySpendLimitUsd: 1e6 }));
    const payment = fc.record({
      gap: fc.oneof(fc.nat(3000), fc.nat(6 * HOUR)),
      usd: fc.integer({ min: 1, max: 30 }),
      fees: fc.nat(2),
      lead: fc.constantFrom(0, 0, 20 * MINUTE),
      isUnsigned: fc.constantFrom(false, false, false, true),
    });
    const times = [];
    for (const { gap, lead, isUnsigned, ...cost } of fc.sample(payment, { seed: 16, numRuns: 150 })) {
      times.push((clock.now += gap));
      await propose({ ...cost, landing: { needsUs: isUnsigned, clusterTime: clock.now + lead } });
      if (!isUnsigned) continue;
      clock.now += 3 * MINUTE;
      await agents.settle();
    }

    for (const risk of [
      { dailySpendLimitUsd: 200 },
      { dailySpendLimitUsd: 1e6, dailyLossLimitUsd: 10 },
      { dailySpendLimitUsd: 1e6, weeklySpendLimitUsd: 1100, monthlySpendLimitUsd: 1600 },
    ]) {
      for (const since of [times[70], times[125] - 10 * MINUTE]) {
        const replay = (more) => watching(() => audit.replay({ policy: policyOf({ ...risk, ...more }), since }));
        // The ledger has no sum for this group, so the records are read.
        const read = await replay({ group: { name: "new", dailySpendLimitUsd: 1e6 } });
        const summed = await replay();
        expect(summed.result).toEqual(read.result);
        expect(summed.result.changed).toBeGreaterThan(0);
        expect(summed.statements.length).toBeLessThan(read.statements.length);
      }
    }
  });

  test.each([
    ["approved again", {}, ({ propose }) => propose({ usd: 80, key: "early" })],
    ["given back", { needsUs: true }, ({ agents }) => agents.settle()],
  ])("a replay counts older spending until it was %s", async (_, landing, change) => {
    const ledger = ledgerOn(await newStore());
    const { audit, clock, propose } = ledger;
    await propose({ usd: 80, key: "early", landing });
    const since = (clock.now += HOUR);
    await propose({ usd: 15 });
    clock.now += HOUR;
    await change(ledger);

    const policy = policyOf({ dailySpendLimitUsd: 90 });
    const [whole, late] = [await audit.replay({ policy, since: START }), await audit.replay({ policy, since })];
    expect(whole.changes).toMatchObject([{ at: since, after: "blocked" }]);
    expect(late.changes).toEqual(whole.changes);
  });

  test("a replay counts an old approval with a durable nonce, which can still land", async () => {
    const { audit, clock, propose } = ledgerOn(await newStore());
    await propose({ usd: 30, landing: { nonceAccount: STRANGER } });
    clock.now += 9 * DAY;
    await propose({ usd: 10 });
    const changedBy = async (dailySpendLimitUsd) =>
      (await audit.replay({ policy: policyOf({ dailySpendLimitUsd }), since: clock.now })).changed;
    expect([await changedBy(40), await changedBy(39)]).toEqual([0, 1]);
  });
});
