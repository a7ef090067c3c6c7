import type { Command } from "commander";

/** Only the command that was asked for is loaded, so that it starts quickly. */
export const COMMANDS: Record<string, () => Promise<{ register: (program: Command) => void }>> = {
  init: () => import("./init.js"),
  check: () => import("./check.js"),
  demo: () => import("./demo.js"),
  sandbox: () => import("./sandbox.js"),
  serve: () => import("./serve.js"),
  policy: () => import("./policy.js"),
  keys: () => import("./keys.js"),
  custody: () => import("./custody.js"),
  doctor: () => import("./doctor.js"),
  status: () => import("./status.js"),
  store: () => import("./store.js"),
  approvals: () => import("./approvals.js"),
  actions: () => import("./actions.js"),
  grants: () => import("./grants.js"),
  pause: () => import("./pause.js"),
  resume: () => import("./pause.js"),
  audit: () => import("./audit.js"),
  replay: () => import("./replay.js"),
  draft: () => import("./draft.js"),
  mcp: () => import("./mcp.js"),
  session: () => import("./session.js"),
};
