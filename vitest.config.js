import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const common = { testTimeout: 60_000, hookTimeout: 60_000, setupFiles: ["test/support/state-folder.js"] };

/** Stress tests, and those that start many processes. */
const LONG = [
  "test/stress/**/*.test.js",
  "test/store/{stress,cli}.test.js",
  "test/evaluate/random-mixes.test.js",
  "test/server/{end-to-end,cli}.test.js",
  "test/adapters/{examples,hook-command,mcp-filesystem,mcp-hours,mcp-proxy}.test.js",
  "test/docs/guides.test.js",
  "test/package/release.test.js",
];

/** These replace a module, or look at a warning that is given once a minute, so they cannot share modules. */
const ISOLATED = ["test/{evaluate/purity,sandbox/missing-litesvm,server/many-policies,model/asking}.test.js"];

// "main", "isolated" and "long" need nothing but Node. The others need venue programs or a browser.
export default defineConfig({
  test: {
    // Many tests wait for a server or a child process, so one worker to a core would leave cores idle.
    maxWorkers: availableParallelism() + 2,
    projects: [
      {
        test: {
          ...common,
          name: "main",
          // Loading the source afresh for each file takes about as long as the tests themselves.
          isolate: false,
          include: ["test/**/*.test.{js,ts}"],
          exclude: ["test/{programs,browser}/**", ...ISOLATED, ...LONG],
        },
      },
      { test: { ...common, name: "isolated", include: ISOLATED } },
      { test: { ...common, name: "long", include: LONG } },
      { test: { ...common, name: "programs", include: ["test/programs/**/*.test.{js,ts}"] } },
      { test: { ...common, name: "browser", include: ["test/browser/**/*.test.{js,ts}"] } },
    ],
  },
});
