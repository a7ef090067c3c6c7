import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { startTestServer } from "../support/server.js";
import { temporaryFolder } from "../support/stores.js";

const CLI = resolve("dist/cli/main.cjs");
const run = promisify(execFile);
const PROMPT = { hook_event_name: "UserPromptSubmit", prompt: "Hi." };

/** The files that the hook loaded to answer the event. */
async function loadedFor(event, cwd, env = {}) {
  const listModules = 'process.on("exit", () => require("fs").writeSync(2, Object.keys(require.cache).join()));';
  writeFileSync(join(cwd, "list.cjs"), listModules);
  const running = run(process.execPath, ["--require", "./list.cjs", CLI, "hook"], {
    cwd,
    env: { ...process.env, ...env },
  });
  running.child.stdin.end(JSON.stringify({ session_id: "s", cwd, ...event }));
  return (await running).stderr;
}

test("a hook that asks a server loads neither zod nor the engine's libraries", async () => {
  const server = await startTestServer();
  onTestFinished(() => server.close());
  const env = { INTERCEPT_URL: server.url, INTERCEPT_API_KEY: server.keys.host };
  const loaded = await loadedFor(PROMPT, temporaryFolder(), env);

  expect(await server.as("host").sessions.list()).toMatchObject([{ request: "Hi." }]);
  expect(loaded).toContain("commander");
  expect(loaded).not.toMatch(/node_modules.(zod|kysely|libsql|hono|@solana)/);
});

test("a hook that judges by itself loads no other command, and the shell parser only for a command", async () => {
  const cwd = temporaryFolder();
  await run(process.execPath, [CLI, "hook", "init"], { cwd });
  const before = (tool_name, tool_input) => loadedFor({ hook_event_name: "PreToolUse", tool_name, tool_input }, cwd);

  const loaded = await before("Read", { file_path: join(cwd, "list.cjs") });
  expect(loaded).toContain("libsql");
  expect(loaded).not.toMatch(/commands\.cjs|node_modules.(unbash|kysely|hono|@solana|pg)/);
  expect(await before("Bash", { command: "git status" })).toContain("unbash");
});

test("the hook's file holds no code that simulates, prices, signs or serves", () => {
  const { sources } = JSON.parse(readFileSync("dist/cli/hook.cjs.map", "utf8"));
  expect(sources).toContain("../../src/engine/sessions/sessions.ts");
  const unwanted = /src\/(solana\/(effects|venues|gather|chain\/rpc)|engine\/signing|server|sandbox)/;
  expect(sources.filter((source) => unwanted.test(source))).toEqual([]);
});
