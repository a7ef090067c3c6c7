import { InterceptError } from "../decision/errors.js";
import { ModelReader } from "../model/reader.js";
import type { PolicySet } from "../policy/policy-set.js";
import { Store } from "../store/store.js";
import type { Engine } from "./engine.js";
import type { EngineOptions } from "./options.js";
import { proposeCallAgain } from "./sessions/recorded-call.js";

/** All that tool calls need. It imports nothing that talks to a node, simulates or signs. */
export function engineWithoutChain(policies: PolicySet, options: EngineOptions, policyFiles: readonly string[]) {
  const engine: Engine = {
    policies,
    rpc: undefined,
    gatherer: undefined,
    keyring: new Map(),
    reader: ModelReader.from(options),
    store: new Store(options, { files: policyFiles, policies: policies.all() }),
    now: options.now ?? Date.now,
    async proposeAgain(policy, subject) {
      if (subject.kind === "tool_call") return proposeCallAgain(engine, policy, subject);
      throw new InterceptError("unavailable", "This process judges tool calls only.");
    },
  };
  return engine;
}
