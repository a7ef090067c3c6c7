import { InterceptError } from "../decision/errors.js";
import { PolicySet } from "./policy-set.js";
import type { PolicyInput } from "./schema.js";
import { readPolicy } from "./signature.js";

/** Reads the policies that are to run in the agent's own process. */
export function readLocalPolicies(sources: readonly (string | PolicyInput)[]): PolicySet {
  const policies = sources.map((source) => readPolicy(source).policy);
  if (policies.some(({ mode }) => mode === "enforced")) {
    throw new InterceptError(
      "invalid_policy",
      "An enforced policy runs only on the server, never in the agent's process. " +
        "Start `intercept serve` with it, and connect by its URL and an API key.",
    );
  }
  return new PolicySet(policies);
}
