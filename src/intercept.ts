import { connectRemote } from "./api/client/client.js";
import { REMOTE_OPTIONS, type RemoteOptions } from "./api/client/transport.js";
import { inProcess } from "./api/in-process.js";
import { OPERATIONS } from "./api/operations/index.js";
import { type Backend, InterceptApi } from "./api/sdk.js";
import { InterceptError } from "./decision/errors.js";
import { startEngine } from "./engine/local.js";
import { type EngineOptions, checkOptionNames } from "./engine/options.js";
import { readLocalPolicies } from "./policy/local-policies.js";
import type { PolicyInput } from "./policy/schema.js";

/** The options for judging in this process. */
export interface InterceptOptions extends EngineOptions {
  /** A path or the policy itself, or one for each agent. */
  policy: string | PolicyInput | readonly (string | PolicyInput)[];
}

function backendFor(options: Partial<InterceptOptions & RemoteOptions>): Backend {
  checkOptionNames(options, ["policy", ...REMOTE_OPTIONS]);
  const { url, policy } = options;
  if (url !== undefined && policy !== undefined) {
    throw new InterceptError("invalid_input", "Give `url` or `policy`, not both: a server has its own policies.");
  }
  if (url !== undefined && options.model !== undefined) {
    throw new InterceptError("invalid_input", "A server asks its own model: give it to `intercept serve --model`.");
  }
  if (url !== undefined) return connectRemote({ ...options, url });
  if (policy === undefined) {
    throw new InterceptError("invalid_input", "Give a `policy` to judge in this process, or the `url` of a server.");
  }
  const files = [policy].flat().filter((source) => typeof source === "string");
  return inProcess(OPERATIONS, startEngine(readLocalPolicies([policy].flat()), options, files));
}

/**
 * Judges an agent's transactions and tool calls: in this process, given a `policy`, or on a server, given its `url`.
 * Make one and keep it.
 *
 * @example
 * const intercept = new Intercept({ policy: "intercept.policy.json", rpcUrl: process.env.INTERCEPT_RPC_URL });
 * const result = await intercept.evaluate(transaction, { intent: "Swap 1,200 USDC to SOL on Jupiter" });
 * if (result.decision !== "approved") console.log(result.reasons);
 * await intercept.close();
 */
export class Intercept extends InterceptApi {
  constructor(options: Partial<InterceptOptions & RemoteOptions>) {
    super(backendFor(options));
  }
}
