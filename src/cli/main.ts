#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { Command } from "commander";
import { messageOf } from "../decision/errors.js";
import { hideSecrets } from "../policy/secret-text.js";
import { visible } from "../decision/text.js";
import { own } from "../policy/json-record.js";

/** The hook starts for every tool call, so the build keeps it apart from the other commands, in a file of its own. */
async function commandsFor(name = "") {
  const hook = () => import("./commands/hook.js");
  if (name === "hook") return [hook];
  const { COMMANDS } = await import("./commands/index.js");
  const asked = own(COMMANDS, name);
  return asked ? [asked] : [...Object.values(COMMANDS), hook];
}

async function run(): Promise<void> {
  const program = new Command("intercept").description("Judges an AI agent's actions before they run.");
  program.enablePositionalOptions().showHelpAfterError("Add --help to see the options.");
  // An error about an argument quotes it.
  program.configureOutput({ outputError: (text, write) => write(hideSecrets(text)) });
  program.version(
    (JSON.parse(readFileSync(`${import.meta.dirname}/../../package.json`, "utf8")) as { version: string }).version,
  );
  const modules = await Promise.all((await commandsFor(process.argv[2])).map((load) => load()));
  for (const register of new Set(modules.map((each) => each.register))) register(program);
  await program.parseAsync();
}

run().catch((error: unknown) => {
  console.error(`intercept: ${messageOf(error).split("\n").map(visible).join("\n")}`);
  process.exitCode ??= 1;
});
