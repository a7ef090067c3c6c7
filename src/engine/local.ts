import type { EngineOperations } from "../api/operations/index.js";
import { openKeyring } from "../custody/keyring.js";
import type { PolicySet } from "../policy/policy-set.js";
import { Rpc } from "../solana/chain/rpc.js";
import { Gatherer } from "../solana/gather.js";
import { createPriceSource } from "../solana/prices/index.js";
import type { Engine } from "./engine.js";
import type { EngineOptions } from "./options.js";
import { createOversight } from "./oversight/oversight.js";
import { createGrants } from "./sessions/grants.js";
import { createPlans } from "./transactions/plans.js";
import { createSessions } from "./sessions/sessions.js";
import { createTransactions } from "./transactions/operations.js";
import { proposeTransactionAgain } from "./transactions/gather.js";
import { engineWithoutChain } from "./without-chain.js";

/** Wires the engine in this process. It runs whatever policies it is given, so its caller decides which may run. */
export function startEngine(
  policies: PolicySet,
  options: EngineOptions,
  policyFiles: readonly string[] = [],
): EngineOperations & { engine: Engine } {
  const rpc = options.rpcUrl === undefined ? undefined : new Rpc(options.rpcUrl, options.timeoutMs);
  const gatherer = rpc && new Gatherer(rpc, createPriceSource(options, rpc));
  const keyring = openKeyring(options.signer);
  const base = engineWithoutChain(policies, options, policyFiles);
  const engine: Engine = {
    ...base,
    rpc,
    gatherer,
    keyring,
    proposeAgain: (policy, subject) =>
      subject.kind === "tool_call"
        ? base.proposeAgain(policy, subject)
        : proposeTransactionAgain(engine, policy, subject),
  };
  const transactions = createTransactions(engine, options);
  const oversight = createOversight(engine, options);
  return {
    engine,
    ...oversight,
    transactions,
    sessions: createSessions(engine),
    grants: createGrants(engine),
    plans: createPlans(engine),
    async close() {
      await oversight.close();
      await engine.store.close();
    },
  };
}
