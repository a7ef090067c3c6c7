// What an auditor reads in the package is what runs.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/stores.js";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const files = readdirSync("dist", { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => join(entry.parentPath, entry.name));
const scripts = files.filter((file) => /\.c?js$/.test(file));
const mapOf = (file) => JSON.parse(readFileSync(`${file}.map`, "utf8"));

test("the build holds text only, and each script has a map with its sources", () => {
  expect(files.filter((file) => !/\.(c?js|d\.ts|map|json|css|html|svg|txt)$/.test(file))).toEqual([]);
  expect(scripts).toContain(manifest.bin.intercept);
  expect(scripts.filter((file) => !existsSync(`${file}.map`))).toEqual([]);
  for (const { sources, sourcesContent } of scripts.map(mapOf)) expect(sourcesContent).toHaveLength(sources.length);
});

test("no library that is listed as a dependency is bundled", () => {
  const sources = scripts.flatMap((file) => mapOf(file).sources);
  const bundled = new Set(sources.flatMap((path) => /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []));
  expect([...bundled].sort()).toEqual(["kysely", "preact"]);
  const { dependencies, peerDependencies, optionalDependencies } = manifest;
  for (const name of bundled) {
    expect({ ...dependencies, ...peerDependencies, ...optionalDependencies }).not.toHaveProperty(name);
  }
});

test("the public types need no bundled library, since users do not install those", () => {
  const entries = Object.values(manifest.exports).flatMap(({ types }) => types ?? []);
  const args = ["--ignoreConfig", "--listFilesOnly", "--module", "nodenext", ...entries];
  const needed = execFileSync("node_modules/.bin/tsc", args, { encoding: "utf8" });
  expect(needed).toContain("node_modules/zod/");
  expect(needed).not.toMatch(/node_modules.(kysely|preact)/);
});

test("an edit to the program or to a dependency takes effect at the next run", () => {
  const folder = temporaryFolder();
  mkdirSync(join(folder, "node_modules"));
  for (const name of readdirSync("node_modules").filter((each) => each !== "commander")) {
    symlinkSync(resolve("node_modules", name), join(folder, "node_modules", name));
  }
  for (const path of ["package.json", "dist/cli", "node_modules/commander"]) {
    cpSync(path, join(folder, path), { recursive: true });
  }
  const help = () => execFileSync(process.execPath, [manifest.bin.intercept, "init", "--help"], { cwd: folder });
  const edit = (path, from, to) => {
    expect(from).toHaveLength(to.length); // V8 accepts stale compiled code for a source of the same length.
    writeFileSync(join(folder, path), readFileSync(path, "utf8").replaceAll(from, to));
  };

  expect(String(help())).toMatch(/Usage:.*strict starter policy/s);
  edit("dist/cli/commands.cjs", "strict starter policy", "edited starter policy");
  edit("node_modules/commander/lib/help.js", "Usage:", "Edits:");
  expect(String(help())).toMatch(/Edits:.*edited starter policy/s);
});
