import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { randomAddress } from "../../src/sandbox/tokens.js";
import { Store } from "../../src/store/store.js";
import { onEachStore, temporaryFolder } from "../support/stores.js";
import { interceptOn } from "./open.js";

const POLICY = { version: "1", agent: "agent" };

/** Makes a project with a subfolder, a home and a folder elsewhere. `from(folder)` changes the working folder. */
function newProject() {
  const [root, home, elsewhere] = [temporaryFolder(), temporaryFolder(), temporaryFolder()];
  const sub = join(root, "src", "deep");
  mkdirSync(sub, { recursive: true });
  const cwd = vi.spyOn(process, "cwd");
  vi.stubEnv("HOME", home);
  onTestFinished(() => (cwd.mockRestore(), vi.unstubAllEnvs()));
  const from = (folder, options) => {
    cwd.mockReturnValue(folder);
    return interceptOn({ policy: POLICY, ...options });
  };
  return { root, sub, home, elsewhere, from };
}
const isPaused = async ({ agents }) => (await agents.status()).paused;

test.each([undefined, "data/ledger.db"])(
  "a paused agent stays paused in a subfolder, with the store %s",
  async (store) => {
    const { root, sub, elsewhere, from } = newProject();
    await from(root, { store }).agents.pause();
    expect([await isPaused(from(sub, { store })), readdirSync(sub)]).toEqual([true, []]);
    expect(await isPaused(from(elsewhere, { store }))).toBe(false);
  },
);

test("a first start in a subfolder makes the store at the project's root", async () => {
  const { root, sub, from } = newProject();
  writeFileSync(join(root, "package.json"), "{}");
  await from(sub).agents.pause();
  expect([await isPaused(from(root)), existsSync(join(root, ".intercept/store.db"))]).toEqual([true, true]);
});

test("a policy file leads to its store from anywhere", async () => {
  const { root, sub, home, elsewhere, from } = newProject();
  const [beside, apart] = [join(root, "policy.json"), join(temporaryFolder(), "policy.json")];
  for (const file of [beside, apart]) writeFileSync(file, JSON.stringify(POLICY));
  await from(root).agents.pause();
  expect(await isPaused(from(elsewhere, { policy: beside }))).toBe(true);
  await from(sub, { policy: apart }).agents.pause("*");
  expect(await isPaused(from(home, { policy: apart }))).toBe(true);
});

test("a subfolder's own store is still used", async () => {
  const { root, sub, from } = newProject();
  await from(sub, { store: join(sub, ".intercept/store.db") }).agents.pause();
  await from(root).agents.status();
  expect([await isPaused(from(sub)), await isPaused(from(root))]).toEqual([true, false]);
});

test("~ is the home folder, unless a store was made in a folder of that name", async () => {
  const { root, home, elsewhere, from } = newProject();
  await from(root, { store: "~/x.db" }).agents.pause();
  expect([existsSync(join(home, "x.db")), readdirSync(root)]).toEqual([true, ["src"]]);
  expect(await isPaused(from(elsewhere, { store: " ~/x.db\r" }))).toBe(true);
  await from(root, { store: join(root, "~", "old.db") }).agents.pause();
  expect(await isPaused(from(root, { store: "~/old.db" }))).toBe(true);
});

test.each([
  "host=127.0.0.1 dbname=ledger user=me password=hunter2",
  "dbname=ledger",
  "Server=127.0.0.1;Database=ledger;User Id=me;Pwd=hunter2",
  "postgres:/me:hunter2@127.0.0.1/ledger",
  "postgres//me:hunter2@127.0.0.1/ledger",
  "me:hunter2@127.0.0.1:5432/ledger",
  '"postgres://me:hunter2@127.0.0.1/ledger"',
  "127.0.0.1:5432/ledger",
  "sqlite:store.db",
  "file:store.db",
  "$HOME/store.db",
  "${DATA}/store.db",
  "%APPDATA%/store.db",
  "undefined/store.db",
  "~someone/store.db",
  ":memory",
  "memory",
])("%s is refused, and neither repeated nor made", (store) => {
  const { root, from } = newProject();
  expect(() => from(root, { store })).toThrow(/^store must be a SQLite path, a postgres:\/\/ URL or ":memory:"\.$/);
  expect(readdirSync(root)).toEqual(["src"]);
});

test("a store that was made under a connection string is pointed out, and odd but honest paths are taken", () => {
  const { root, from } = newProject();
  writeFileSync(join(root, "host=db password=hunter2"), "");
  expect(() => from(root, { store: "host=db password=hunter2" })).toThrow(/^(?!.*hunter2).*rename it/);
  for (const store of ["my store.db", "ann@home/a.db", "backups/2027-01-02T10:00.db", "memory.db", "year=2027/a.db"]) {
    expect(new Store({ store }).file).toBe(join(root, store));
  }
});

onEachStore("a policy that has used a store", (newStore, kind) => {
  test("gets no new one by a slip, but only on purpose", async () => {
    const { root, elsewhere, from } = newProject();
    const [used, mistyped, scratch] = [await newStore(), await newStore(), temporaryFolder()];
    vi.stubEnv("TMPDIR", scratch);
    const policy = join(root, "policy.json");
    writeFileSync(policy, JSON.stringify(POLICY));
    await from(root, { policy, ...used }).agents.pause();

    await expect(isPaused(from(root, { policy, ...mistyped }))).rejects.toThrow(/policy.json has used .*store create/);
    expect(existsSync(mistyped.store)).toBe(false);
    const forgotten = await isPaused(from(elsewhere, { policy })).catch(({ message }) => message);
    expect(forgotten).toEqual(kind === "sqlite" ? true : expect.stringContaining("has used"));

    await from(root, { policy, store: join(scratch, "test.db") }).agents.pause();
    await expect(isPaused(from(root, { policy, ...mistyped }))).rejects.toThrow("has used");
    expect(await isPaused(from(root, { policy, ...used }))).toBe(true);
    await from(root, { policy, ...mistyped, storeMustExist: false }).agents.status();
    expect(await isPaused(from(root, { policy, ...mistyped }))).toBe(false);
  });
});

test("an agent and its wallet get no second store by a slip, though the policy is an object", async () => {
  const { root, elsewhere, from } = newProject();
  const scratch = temporaryFolder();
  vi.stubEnv("TMPDIR", scratch);
  const policy = { ...POLICY, wallet: randomAddress(), risk: { maxTransactionUsd: 10, dailySpendLimitUsd: 100 } };
  await from(root, { policy, store: "ledger.db" }).agents.pause();

  await expect(isPaused(from(root, { policy, store: "legder.db" }))).rejects.toThrow(/wallet \w+ has used .*ledger.db/);
  await expect(isPaused(from(elsewhere, { policy }))).rejects.toThrow("store create");
  expect([existsSync(join(root, "legder.db")), readdirSync(elsewhere)]).toEqual([false, []]);

  const allowed = [
    { policy, store: join(scratch, "test.db") },
    { policy, store: "wanted.db", storeMustExist: false },
    { policy: { ...policy, wallet: randomAddress() }, store: "other-wallet.db" },
    { policy: { ...policy, agent: "other" }, store: "other-agent.db" },
    // With no wallet, a name is too little to go by: a service may keep a store for each of its users.
    { policy: POLICY, store: "ann.db" },
    { policy: POLICY, store: "bo.db" },
  ];
  for (const options of allowed) expect(await from(root, options).agents.pause()).toMatchObject({ paused: true });
});

test.skipIf(process.platform === "win32")("a folder that cannot be made is an error, and no endless loop", () => {
  const { code } = transformSync(readFileSync("src/store/folder.ts", "utf8"), { loader: "ts" });
  const script = `${code}
    import { rmdirSync } from "node:fs";
    rmdirSync(process.cwd());
    try { makePrivateFolder("./a/b"); } catch (error) { console.log(error.code); }`;
  const options = { cwd: temporaryFolder(), timeout: 10_000, encoding: "utf8" };
  expect(execFileSync(process.execPath, ["--input-type=module", "-e", script], options)).toBe("ENOENT\n");
});
