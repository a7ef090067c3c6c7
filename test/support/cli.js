// The built command line, as a user runs it.
import { execFile, spawn } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { createKeyPairSignerFromBytes } from "@solana/kit";
import { onTestFinished } from "vitest";
import { temporaryFolder } from "./stores.js";

const MAIN = resolve("dist/cli/main.cjs");
const inherited = () =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("INTERCEPT_")));

/** A shell in a new folder, with no INTERCEPT_ variables but those of `env`. */
export function shell(env = {}, cwd = temporaryFolder()) {
  const options = { cwd, env: { ...inherited(), ...env } };
  const node = (...args) =>
    new Promise((done) => {
      execFile(process.execPath, args, options, (error, out, err) => done({ code: error?.code ?? 0, out, err }));
    });
  const save = (name, value) => {
    writeFileSync(join(cwd, name), typeof value === "string" ? value : JSON.stringify(value), { mode: 0o600 });
    return name;
  };

  /** Starts a program that prints lines of JSON, and resolves with the first that has a `url`. */
  async function startNode(...args) {
    const child = spawn(process.execPath, args, options);
    const [lines, errors, closed] = [[], text(child.stderr), once(child, "close")];
    const stop = async (signal = "SIGTERM") => (child.kill(signal), (await closed)[0]);
    onTestFinished(() => stop("SIGKILL"));
    const ready = await new Promise((done, fail) => {
      createInterface(child.stdout).on("line", (line) => {
        lines.push(JSON.parse(line));
        if (lines.at(-1).url) done(lines.at(-1));
      });
      void closed.then(async () => fail(new Error(await errors)));
    });
    return { ...ready, lines, errors, stop };
  }
  return {
    cwd,
    startNode,
    start: (...args) => startNode(MAIN, ...args),
    node,
    save,
    run: (...args) => node(MAIN, ...args),
    with: (more) => shell({ ...env, ...more }, cwd),

    /** Writes a keypair file as solana-keygen does, and returns its signer. */
    keygen: (name) => {
      const { d, x } = generateKeyPairSync("ed25519").privateKey.export({ format: "jwk" });
      const bytes = Buffer.concat([d, x].map((half) => Buffer.from(half, "base64url")));
      save(name, [...bytes]);
      return createKeyPairSignerFromBytes(bytes);
    },
  };
}
