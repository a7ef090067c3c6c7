import { writeSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Command } from "commander";
import { locate, makeStateFolder, writeJsonFile } from "../../adapters/disk/files.js";
import { realPath } from "../../adapters/disk/real-path.js";
import { InterceptError, messageOf } from "../../decision/errors.js";
import { visible } from "../../decision/text.js";
import { parseJson, readText } from "../../policy/json-file.js";
import { type ConnectOptions, clientOf, withConnectOptions } from "../connect.js";
import { type ModelFlags, modelArguments, modelOf, withModelOptions } from "../model-options.js";

type Options = ConnectOptions & ModelFlags & { policy: string; agent?: string };

const MAX_INPUT_BYTES = 64 * 1024 * 1024;
/** Before Claude Code's shortest default timeout, 30 seconds, after which it would let the call through. */
const DEADLINE_MS = 20_000;
/** The only exit code that stops a call. */
const DENY = 2;

const programFile = () => realPath(resolve(process.argv[1] ?? "."));

async function guardFor({ url, allowHttp, policy, store, ...flags }: Options) {
  const model = modelOf(flags);
  if (url) return clientOf({ url, allowHttp });
  const { InterceptApi } = await import("../../api/sdk.js");
  const { localBackend } = await import("../../adapters/claude-code/local-backend.js");
  return new InterceptApi(localBackend(policy, { store, model }));
}

async function answer(options: Options): Promise<void> {
  let ranAlready = false;
  const fail = (error: unknown): never => {
    const text = `Intercept could not check this: ${messageOf(error).split("\n").map(visible).join("\n")}`;
    // A result cannot be withheld, but the turn can be ended before the model acts on it.
    if (ranAlready) writeSync(1, JSON.stringify({ continue: false, stopReason: text }));
    writeSync(2, `${text}\n`);
    process.exit(DENY);
  };
  process.exitCode = DENY;
  process.on("uncaughtException", fail);
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => fail("it was interrupted."));
  setTimeout(() => fail("no decision came in time."), DEADLINE_MS);
  try {
    const { readEvent } = await import("../../adapters/claude-code/events.js");
    const { answerHook } = await import("../../adapters/claude-code/hook.js");
    const event = readEvent(parseJson(readText(0, MAX_INPUT_BYTES), "The hook's input"));
    ranAlready = event.name.startsWith("Post");
    const folder = resolve(process.env.CLAUDE_PROJECT_DIR || event.cwd);
    const { policy, store, ownFiles } = locate(options, folder);
    const intercept = await guardFor({ ...options, policy, store });
    // An agent must not rewrite this program either.
    ownFiles.push(dirname(dirname(programFile())));
    const given = await answerHook(intercept, event, { agentId: options.agent, folder, ownFiles });
    await intercept.close();
    if (given?.decision === "deny") writeSync(2, `${given.text}\n`);
    if (given?.decision === "ask") {
      const output = { hookEventName: "PreToolUse", permissionDecision: "ask", permissionDecisionReason: given.text };
      writeSync(1, JSON.stringify({ hookSpecificOutput: output }));
    }
    process.exit(given?.decision === "deny" ? DENY : 0);
  } catch (error) {
    fail(error);
  }
}

async function init(options: Options & { settings: string; print?: true }): Promise<void> {
  const { readSettings, withHooks } = await import("../../adapters/claude-code/settings.js");
  const { claudeCodePolicy } = await import("../../adapters/claude-code/starter-policy.js");
  const { readPolicy } = await import("../../policy/signature.js");
  const { url, agent, print } = options;
  const { policy, store } = locate(options);
  if (!url && /^:memory:$|:\/\/[^/]*:[^/]*@|password=/.test(store)) {
    throw new InterceptError("invalid_input", "Give a store that lasts, and no password: set that in PGPASSWORD.");
  }
  const source = url
    ? ["--url", url, ...(options.allowHttp ? ["--allow-http"] : []), ...(agent ? ["--agent", agent] : [])]
    : ["--policy", policy, "--store", store, ...modelArguments(options)];
  const before = print ? {} : readSettings(options.settings);
  const settings = withHooks(before, [process.execPath, programFile(), "hook", ...source]);

  const starter = claudeCodePolicy(agent ?? "claude-code");
  readPolicy(starter);
  const isNew = writeJsonFile(policy, starter, false);
  if (!isNew && !readPolicy(policy).policy.tools.Read) {
    throw new InterceptError("conflict", `${policy} is not a policy for Claude Code. Name another with --policy.`);
  }
  makeStateFolder(dirname(policy));
  console.error(isNew ? `Wrote ${policy}.` : `Kept ${policy} as it is.`);
  if (print) return console.log(JSON.stringify(settings, null, 2));
  writeJsonFile(options.settings, settings, true);
  console.error(`Added the hooks to ${resolve(options.settings)}.`);
  if (before.disableAllHooks) console.error("That file sets disableAllHooks, so none will run until you remove it.");
}

export function register(program: Command): void {
  const withOptions = (command: Command) =>
    withModelOptions(withConnectOptions(command)).option("--agent <id>", "the agent's name");
  const hook = withOptions(program.command("hook"))
    .description("answer one of Claude Code's hooks, from standard input")
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : DENY))
    .action(answer);
  withOptions(hook.command("init"))
    .description("write a starter policy, and add the hooks to this project's settings")
    .option("--settings <file>", "Claude Code's settings", join(".claude", "settings.local.json"))
    .option("--print", "print the hooks, and leave the settings alone")
    .action(init);
}
