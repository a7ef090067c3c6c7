import { existsSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { appendEvent, rowsAfter } from "../../src/store/audit-log.js";
import { charge, readMeter } from "../../src/store/meters.js";
import { queriesOver } from "../../src/store/query-builder.js";
import { eraseExpiredSecrets, keepSecret, readSecret } from "../../src/store/secrets.js";
import { Store } from "../../src/store/store.js";
import { freezeStopwatch } from "../support/stopwatch.js";
import { onEachStore, runSql, temporaryFolder } from "../support/stores.js";

const query = queriesOver();
const insert = query((db, p) => db.insertInto("pauses").values({ agent: p.agent, json: "{}" }));
const find = query((db, p) => db.selectFrom("pauses").select("agent").where("agent", "=", p.agent));
const list = query((db) => db.selectFrom("pauses").select("agent").orderBy("agent"));

function open(options) {
  const store = new Store(options);
  onTestFinished(() => store.close());
  return store;
}
const add = (store, agent) => store.transaction((transaction) => transaction.run(insert, { agent }));
const names = async (store) => (await store.read((each) => each.all(list, {}))).map(({ agent }) => agent);

onEachStore("the store", (newStore) => {
  test("undoes only the work that failed in a shared commit", async () => {
    const store = open(await newStore());
    const thrower = store.transaction(async (transaction) => {
      await transaction.run(insert, { agent: "undone" });
      throw new Error("no");
    });
    const swallower = store.transaction(async (transaction) => {
      await transaction.run(insert, { agent: "b" });
      await transaction.run(insert, { agent: "b" }).catch(() => {});
    });
    const results = await Promise.allSettled([thrower, swallower, add(store, "a"), add(store, "a"), add(store, "c")]);
    expect(results.map(({ status }) => status === "fulfilled")).toEqual([false, false, true, false, true]);
    expect(await names(store)).toEqual(["a", "c"]);
  });

  test("work that fails after unanswered writes leaves neither them nor what it knew", async () => {
    const store = open(await newStore());
    const at = { meter: "m", now: 1 };
    const spend = (amount, then) =>
      store.transaction(async (transaction) => {
        await readMeter(transaction, at, true);
        charge(transaction, { meter: "m", at: 1000, amount });
        await appendEvent(transaction, { type: "test", summary: "", data: amount });
        await then?.(transaction);
        return (await readMeter(transaction, at, true)).total;
      });
    const fail = () => Promise.reject(new Error("no"));
    const readAndFail = (transaction) => transaction.all(list, {}).then(fail);
    const shared = await Promise.allSettled([spend(1), spend(2, fail), spend(4), spend(8, readAndFail), spend(16)]);
    expect(shared.map(({ value }) => value)).toEqual([1, undefined, 5, undefined, 21]);
    await expect(spend(32, readAndFail)).rejects.toThrow("no");
    expect(await spend(64)).toBe(85);
    const rows = await store.read((transaction) => rowsAfter(transaction, 0, 9));
    expect(rows.map(({ seq, body }) => `${seq} ${JSON.parse(body).data}`)).toEqual(["1 1", "2 4", "3 16", "4 64"]);
  });

  test("an unanswered write that is refused fails all that share its commit", async () => {
    const store = open(await newStore());
    await add(store, "a");
    // Slow work would end its group.
    freezeStopwatch();
    const write = (agent) => store.transaction(async (transaction) => transaction.write(insert, { agent }));
    for (const group of [() => [write("a")], () => [add(store, "b"), write("a"), add(store, "c"), write("d")]]) {
      const results = await Promise.allSettled(group());
      const kept = await names(store);
      expect(results[0].status).toBe("rejected");
      expect(kept).not.toContain("b");
      expect(results.filter(({ status }) => status === "fulfilled")).toHaveLength(kept.length - 1);
    }
  });

  test("meters read the same as their buckets, whoever wrote last and wherever the clock is", async () => {
    const options = await newStore();
    const stores = [open(options), open(options)];
    const step = fc.record({
      by: fc.nat(1),
      now: fc.nat(12),
      at: fc.integer({ min: 1, max: 12 }),
      amount: fc.integer({ min: -3, max: 9 }),
    });
    const buckets = Array.from({ length: 13 }, () => 0);
    for (const { by, now, at, amount } of fc.sample(fc.noBias(step), { seed: 1, numRuns: 300 })) {
      const added = Math.max(amount, -buckets[at]);
      buckets[at] += added;
      const reading = await stores[by].transaction(async (transaction) => {
        await readMeter(transaction, { meter: "m", now }, true);
        charge(transaction, { meter: "m", at, amount: added });
        return readMeter(transaction, { meter: "m", now }, true);
      });
      const next = buckets.flatMap((amount, at) => (at > now && amount > 0 ? { at, amount } : [])).slice(0, 2);
      const total = buckets.slice(now + 1).reduce((sum, each) => sum + each, 0);
      expect(reading).toEqual({ total, next });
    }
  });

  test("binds fresh parameters however a query was run before, and refuses what it cannot hold", async () => {
    const store = open(await newStore());
    await Promise.all([add(store, "a"), add(store, "b")]);
    await store.read(async (transaction) => {
      expect(await transaction.all(find, { agent: "a" })).toEqual([{ agent: "a" }]);
      expect(await transaction.get(find, { agent: "b" })).toEqual({ agent: "b" });
      expect(await transaction.get(find, { agent: "c" })).toBeUndefined();
    });
    for (const value of ["a\0b", true, undefined, NaN, {}])
      await expect(add(store, value)).rejects.toThrow(/stored value/);
  });

  test("is made once by several openers", async () => {
    const options = await newStore();
    const stores = [open(options), open(options), open(options)];
    await Promise.all(stores.map((store, index) => add(store, `agent${index}`)));
    expect(await names(stores[0])).toHaveLength(3);
  });

  test("keeps secret text until it expires", async () => {
    let now = 1e12;
    const options = await newStore();
    const store = open({ ...options, now: () => now, secretTtlHours: 1 });
    const text = "nul \0 and half a pair \ud800";
    const hash = await store.transaction((transaction) => keepSecret(transaction, text));
    expect(await store.read((transaction) => readSecret(transaction, hash))).toBe(text);
    now += 3_600_000;
    expect(await store.read((transaction) => readSecret(transaction, hash))).toBeUndefined();
    expect(await store.transaction(eraseExpiredSecrets)).toBe(1);
  });

  test("refuses a newer format, also while running, and leaves it untouched", async () => {
    const options = await newStore();
    const running = open(options);
    await add(running, "a");
    await runSql(options, "update intercept_store set format = 99");
    await expect(add(running, "b")).rejects.toThrow(/newer release/);
    await running.close();
    const bytes = () => running.file && readFileSync(running.file).toString("hex");
    const before = bytes();
    await expect(names(open(options))).rejects.toThrow(/newer release/);
    expect(bytes()).toBe(before);
    expect(await runSql(options, "select agent from pauses")).toEqual([{ agent: "a" }]);
  });

  test("reads, but never writes, with another key", async () => {
    const options = await newStore();
    await add(open(options), "a");
    const stranger = open({ ...options, storeKey: "x".repeat(32) });
    await expect(add(stranger, "b")).rejects.toThrow(/another key/);
    expect(await names(stranger)).toEqual(["a"]);
  });
});

test("a SQLite store and its key are private, and a lost key is never replaced", async () => {
  const store = join(temporaryFolder(), "new", "store.db");
  await add(open({ store }), "a");
  for (const file of [store, `${store}.key`, `${store}-wal`]) expect(statSync(file).mode & 0o077).toBe(0);
  renameSync(`${store}.key`, `${store}.kept`);
  const later = open({ store });
  await expect(add(later, "b")).rejects.toThrow(/key that is missing/);
  renameSync(`${store}.kept`, `${store}.key`);
  expect(await add(later, "b")).toBe(1);
});

test("Git is told to ignore our own folder, and no other", async () => {
  const root = temporaryFolder();
  for (const folder of [".intercept", "data"]) await add(open({ store: join(root, folder, "store.db") }), "a");
  expect(readFileSync(join(root, ".intercept/.gitignore"), "utf8")).toBe("*\n");
  expect(existsSync(join(root, "data/.gitignore"))).toBe(false);
});

test("each store in memory starts empty, with a key of its own", async () => {
  const first = open({ store: ":memory:" });
  await add(first, "a");
  const key = await first.publicKey();
  await first.close();
  const second = open({ store: ":memory:" });
  expect(await names(second)).toEqual([]);
  expect(await second.publicKey()).not.toBe(key);
  await expect(add(first, "b")).rejects.toThrow(/closed/);
});

test("a location that is no store is refused without being repeated", () => {
  for (const store of ["", "mysql://me:hunter2@127.0.0.1/db", 7]) {
    expect(() => new Store({ store })).toThrow(/^store must be a SQLite path, a postgres:\/\/ URL or ":memory:"\.$/);
  }
});
