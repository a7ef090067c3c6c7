import { inProcess } from "../../api/in-process.js";
import { approvals } from "../../api/operations/approvals.js";
import { sessions } from "../../api/operations/sessions.js";
import type { Backend } from "../../api/sdk.js";
import type { EngineOptions } from "../../engine/options.js";
import { createApprovals } from "../../engine/oversight/approvals.js";
import { subscribe } from "../../engine/oversight/audit.js";
import { startWebhooks } from "../../engine/oversight/webhooks.js";
import { createSessions } from "../../engine/sessions/sessions.js";
import { engineWithoutChain } from "../../engine/without-chain.js";
import { readLocalPolicies } from "../../policy/local-policies.js";

/** Sessions and holds in this process, and no more: a hook starts for every tool call, and pays for all that it loads. */
export function localBackend(policyFile: string, options: EngineOptions): Backend {
  const engine = engineWithoutChain(readLocalPolicies([policyFile]), options, [policyFile]);
  const webhooks = startWebhooks(engine.store, options);
  return inProcess(
    { sessions, approvals },
    {
      sessions: createSessions(engine),
      approvals: createApprovals(engine),
      subscribe: (listener) => subscribe(engine, listener),
      async close() {
        await webhooks?.close();
        await engine.store.close();
      },
    },
  );
}
