import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { sql } from "kysely";
import Database from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { queriesOver } from "../../src/store/query-builder.js";
import { onEachStore, temporaryFolder } from "../support/stores.js";
import { codesOf } from "./ledger-kit.js";
import { ledgerOn } from "./open.js";

const inFolder = () => join(temporaryFolder(), "store.db");

function expectUnrecorded(decision) {
  expect(decision.decision).toBe("blocked");
  expect(codesOf(decision)).toEqual(["SYS_STORE"]);
  expect(decision.receipt).toBeUndefined();
}

/** A loopback relay to the database. `cutAt` drops a connection when it sends that text, and `stall` swallows all. */
async function startRelay(store) {
  const url = new URL(store);
  const [port, host] = [Number(url.port || 5432), url.hostname];
  const relay = { sockets: new Set(), cutAll: () => relay.sockets.forEach((socket) => socket.destroy()) };
  const server = createServer((client) => {
    const database = connect(port, host);
    for (const socket of [client, database]) {
      relay.sockets.add(socket.on("error", () => {}).on("close", () => (client.destroy(), database.destroy())));
    }
    client.on("data", (chunk) =>
      relay.cutAt && chunk.includes(relay.cutAt) ? client.destroy() : relay.stall || database.write(chunk),
    );
    database.pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void (relay.cutAll(), server.close()));
  url.host = `127.0.0.1:${server.address().port}`;
  url.password ||= "hunter2";
  /** As a database that restarts: connections end, and new ones are refused. Returns what brings it back. */
  function stop() {
    server.close();
    relay.cutAll();
    return () => once(server.listen(Number(url.port), "127.0.0.1"), "listening");
  }
  return Object.assign(relay, { url, stop });
}

onEachStore("faults", (newStore, kind) => {
  // SQLite waits only for a lock. PostgreSQL must do its honest work within this too, on a busy machine.
  const storeTimeoutMs = kind === "postgres" ? 4000 : 200;

  test("a writer that never lets go blocks decisions but not readers, until it does", async () => {
    const options = await newStore();
    const [hog, { propose, used, store }] = [ledgerOn(options), ledgerOn({ ...options, storeTimeoutMs })];
    await store.publicKey();
    await propose({ usd: 1 });
    const letGo = await new Promise((resolve) => hog.store.transaction(() => new Promise(resolve)));
    const waiting = Promise.all([propose({ usd: 1 }), propose({ usd: 1 })]);
    expect(await Promise.race([waiting, used()])).toBe(1);
    (await waiting).forEach(expectUnrecorded);
    letGo();
    expect((await propose({ usd: 1 })).decision).toBe("approved");
    expect(await used()).toBe(2);
  });

  test("a write that fails undoes the whole decision, and its words are not passed on", async () => {
    const { propose, used, audit, store } = ledgerOn(await newStore());
    store.events.once("append", () => {
      throw new Error("an expected test warning");
    });
    const [failed, other] = await Promise.all([propose({ usd: 1 }), propose({ usd: 2 })]);
    expectUnrecorded(failed);
    expect(failed.reasons[0].message).toBe("The decision could not be recorded.");
    expect([other.decision, await used()]).toEqual(["approved", 2]);
    expect(await audit.verify()).toMatchObject({ ok: true, records: 1 });
  });

  test.runIf(kind === "postgres")("a lost or silent connection blocks, names no password, and heals", async () => {
    const options = await newStore();
    const relay = await startRelay(options.store);
    const { propose, used, audit } = ledgerOn({ ...options, store: relay.url.href, storeTimeoutMs });
    for (const fault of [{ cutAt: "commit\0" }, { cutAt: "user" }, { stall: true }]) {
      expect((await propose({ usd: 1 })).decision).toBe("approved");
      if (fault.cutAt === "user") relay.cutAll();
      Object.assign(relay, fault);
      const decision = await propose({ usd: 10 });
      expectUnrecorded(decision);
      expect(JSON.stringify(decision)).not.toContain(relay.url.password);
      Object.assign(relay, { cutAt: undefined, stall: false });
    }
    await propose({ usd: 1 });
    relay.cutAll();
    expect((await propose({ usd: 1 })).decision).toBe("approved");
    expect([await used(), (await audit.verify()).ok]).toEqual([5, true]);
  });

  test.runIf(kind === "postgres")(
    "a database that goes away under load blocks, and is used again when it is back",
    async () => {
      const options = await newStore();
      const relay = await startRelay(options.store);
      const { propose, used, audit, store } = ledgerOn({ ...options, store: relay.url.href });
      const { receipt } = await propose({ usd: 1 });
      let restart;
      let appended = 0;
      store.events.on("append", () => {
        if (++appended === 3) restart = relay.stop();
      });
      const amid = [1, 2, 3, 4].map(() => propose({ usd: 10 }));
      // On a slow machine, those ahead of the stop can have a commit of their own.
      const answers = await Promise.all(amid);
      const kept = answers.slice(0, 2).filter(({ decision }) => decision === "approved").length;
      answers.slice(kept).forEach(expectUnrecorded);
      expectUnrecorded(await propose({ usd: 10 }));
      await expect(used()).rejects.toMatchObject({ code: "unavailable" });
      await restart();
      expect((await propose({ usd: 1 })).budgets[0].usedUsd).toBe(2 + 10 * kept);
      expect(await audit.verify({ receipts: [receipt] })).toMatchObject({ ok: true, records: 2 + kept });
    },
  );

  test.runIf(kind === "postgres")("a caller's mistake does not cost the connection", async () => {
    const options = await newStore();
    const relay = await startRelay(options.store);
    const { approvals } = ledgerOn({ ...options, store: relay.url.href });
    for (let i = 0; i < 3; i++) await expect(approvals.get("nothing")).rejects.toMatchObject({ code: "not_found" });
    expect(relay.sockets.size).toBe(2);
  });
});

test("a full disk blocks, and decisions resume when there is room", async () => {
  const { propose, store, audit, used } = ledgerOn({ store: inFolder() });
  // SQLite fails at this cap just as it does when the disk is full.
  const cap = (pages) => {
    const pragma = queriesOver()((db) => ({ compile: () => sql.raw(`pragma max_page_count = ${pages}`).compile(db) }));
    return store.transaction((transaction) => transaction.all(pragma, {}));
  };
  await cap(1);
  const decisions = [];
  for (let i = 0; i < 8; i++) decisions.push(...(await Promise.all([1, 2, 3].map(() => propose({ usd: 1 })))));
  expectUnrecorded(decisions.at(-1));
  expect(decisions.at(-1).reasons[0].message).toMatch(/disk is full/);
  const approved = decisions.filter(({ decision }) => decision === "approved");
  await cap(1_000_000);
  expect((await propose({ usd: 1 })).decision).toBe("approved");
  expect(await used()).toBe(approved.length + 1);
  expect(await audit.verify({ receipts: approved.map(({ receipt }) => receipt) })).toMatchObject({ ok: true });
});

test("a file that is locked or is no database blocks from the start, until it is put right", async () => {
  const [junk, locked] = [inFolder(), inFolder()];
  writeFileSync(junk, "not a database ".repeat(100));
  const other = new Database(locked);
  other.exec("begin exclusive");
  const ledgers = [junk, locked].map((store) => ledgerOn({ store, storeTimeoutMs: 50 }));
  for (const { propose } of ledgers) expectUnrecorded(await propose());
  writeFileSync(junk, "");
  other.exec("rollback");
  other.close();
  for (const { propose } of ledgers) expect((await propose()).decision).toBe("approved");
});

test("a URL that cannot be read blocks without being repeated", async () => {
  const decision = await ledgerOn({
    store: "postgres://me:hunter2@127.0.0.1:port/db",
    storeKey: "k".repeat(32),
  }).propose();
  expectUnrecorded(decision);
  expect(JSON.stringify(decision)).not.toContain("hunter2");
});
