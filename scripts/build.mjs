// Builds dist/: the SDK, the command line, the console, type declarations and the policy's JSON Schema.
import { execSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { build } from "esbuild";

const { bin, exports, dependencies, peerDependencies, optionalDependencies } = JSON.parse(
  readFileSync("package.json", "utf8"),
);
const readable = { bundle: true, sourcemap: true, logLevel: "warning" };
// Listed libraries stay outside the bundles, so that updating one changes what runs. Kysely is inside and not listed:
// it only writes our fixed SQL, and loading its hundreds of files takes longer than a decision.
const external = Object.keys({ ...dependencies, ...peerDependencies, ...optionalDependencies });
const forNode = { ...readable, external, platform: "node", target: "node20.19" };

rmSync("dist", { recursive: true, force: true });
await build({
  ...forNode,
  entryPoints: Object.values(exports).flatMap(
    (entry) => entry.default?.replace(/^\.\/dist\/(.*)\.js$/, "src/$1.ts") ?? [],
  ),
  outbase: "src",
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  splitting: true,
  format: "esm",
});

// The operations' signatures are plain data, but deriving them loads zod, which a hook that asks a server can do without.
const signaturesAsData = {
  name: "signatures-as-data",
  setup: (bundler) =>
    bundler.onLoad({ filter: /api[\\/]signatures\.ts$/ }, async ({ path }) => {
      const { outputFiles } = await build({
        entryPoints: [path],
        bundle: true,
        write: false,
        platform: "node",
        format: "esm",
      });
      const { SIGNATURES } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
      return { contents: `export const SIGNATURES = ${JSON.stringify(SIGNATURES, null, 2)};` };
    }),
};

// Most of a hook's events hold no shell command and no link, so these are required when they are first called.
const onFirstUse = {
  name: "on-first-use",
  setup(bundler) {
    const namespace = "on-first-use";
    bundler.onResolve({ filter: /^(tldts|unbash)$/, namespace: "file" }, ({ path }) => ({ path, namespace }));
    bundler.onLoad({ filter: /./, namespace }, async ({ path }) => {
      const getters = Object.keys(await import(path)).map((name) => `get "${name}"() { return load()["${name}"]; }`);
      return {
        contents: `let library; const load = () => (library ??= require("${path}")); module.exports = { ${getters.join(", ")} };`,
      };
    });
  },
};

// `main` loads the hook or the other commands, so that neither compiles the other's code.
const PARTS = { "./commands/hook.js": "hook", "./commands/index.js": "commands" };
const partsApart = {
  name: "parts-apart",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\/commands\// }, ({ path }) => ({ path: `./${PARTS[path]}.cjs`, external: true })),
};

// A hook starts for every tool call, and Node loads CommonJS faster than ES modules.
await build({
  ...forNode,
  entryPoints: { main: "src/cli/main.ts", hook: "src/cli/commands/hook.ts", commands: "src/cli/commands/index.ts" },
  outdir: dirname(bin.intercept),
  outExtension: { ".js": ".cjs" },
  format: "cjs",
  plugins: [partsApart, signaturesAsData, onFirstUse],
  define: { "import.meta.dirname": "__dirname", "import.meta.filename": "__filename" },
  supported: { "dynamic-import": false },
});

await build({
  ...readable,
  entryPoints: [
    { in: "src/console/main.tsx", out: "console" },
    { in: "src/console/styles/index.css", out: "console" },
    "src/console/index.html",
    "src/console/icon.svg",
  ],
  outdir: "dist/console",
  entryNames: "[name]",
  loader: { ".html": "copy", ".svg": "copy" },
  banner: { js: `/*! Includes Preact.\n${readFileSync("node_modules/preact/LICENSE", "utf8")}*/` },
  // The server does not send the maps, so the files do not point to them.
  sourcemap: "external",
  format: "esm",
  target: "es2023",
});
copyFileSync("node_modules/kysely/LICENSE", "dist/kysely-license.txt");
execSync("tsc", { stdio: "inherit" });

const { policyJsonSchema } = await import("../dist/index.js");
writeFileSync("dist/policy.schema.json", `${JSON.stringify(policyJsonSchema(), null, 2)}\n`);
