import type { Handlers } from "../../api/operations/index.js";
import type {
  EvaluateOptions,
  EvaluatedBatch,
  Executed,
  Signed,
  SignedBatch,
  SignedMessage,
  SignOptions,
} from "../../api/schemas/transactions.js";
import { guardKeyOf } from "../../custody/custody.js";
import type { SignerInput } from "../../custody/keyring.js";
import type { Decision } from "../../decision/decision.js";
import { InterceptError } from "../../decision/errors.js";
import { merged } from "../../decision/merged.js";
import type { Policy } from "../../policy/policy.js";
import type { TransactionInput } from "../../solana/wire/transaction-input.js";
import type { Engine } from "../engine.js";
import { type Batch, commitAll, gatherEach } from "../ledger/batch.js";
import { refuseUnknownAgent } from "../ledger/commit.js";
import { write } from "../ledger/write.js";
import { send, withFirstTry } from "../signing/execute.js";
import { signMessage } from "../signing/message.js";
import { LANDING_TIMEOUT_MS } from "../signing/send.js";
import { type SignResult, signAll } from "../signing/sign.js";
import { gatherTransaction } from "./gather.js";

export interface SigningOptions {
  /** A key file's path or a kit signer, or several. Each policy uses the one whose address it needs. */
  signer?: SignerInput | readonly SignerInput[];
  /** How long `execute` follows a transaction before it answers `unknown`. Default and most: 100,000. */
  landingTimeoutMs?: number;
}

const only = <T>({ approved, refused }: Batch<T>) => (refused ?? approved?.[0]) as T;
const signedText = ({ message }: SignResult) => message?.final.wire.toString("base64");

/** An approved batch speaks through its last decision, whose budgets count them all. */
function decisionOn({ approved, refused, row }: Batch<{ decision: Decision }>) {
  if (!approved) return { ...(refused?.decision as Decision), row };
  const decisions = approved.map(({ decision }) => decision);
  return { ...(decisions.at(-1) as Decision), decisions };
}

export function createTransactions(engine: Engine, given: SigningOptions): Handlers<"transactions"> {
  const { landingTimeoutMs = LANDING_TIMEOUT_MS } = given;
  if (!(landingTimeoutMs > 0 && landingTimeoutMs <= LANDING_TIMEOUT_MS)) {
    throw new InterceptError("invalid_input", `landingTimeoutMs must be above 0 and at most ${LANDING_TIMEOUT_MS}.`);
  }

  /** The schemas tie each field to a verdict, which the types of the parts cannot. */
  async function withPolicy<T>({ agentId }: EvaluateOptions, work: (policy: Policy) => Promise<Decision>): Promise<T> {
    const policy = engine.policies.find(agentId);
    return (await (policy ? work(policy) : refuseUnknownAgent(engine, agentId))) as T;
  }

  async function evaluateAll(policy: Policy, inputs: readonly TransactionInput[], options: EvaluateOptions) {
    // An advisory wallet that only asks may well have the key too.
    const isGuarded = policy.mode === "enforced" && engine.keyring.has(guardKeyOf(policy) ?? "");
    const all = await gatherEach(inputs, (input) => gatherTransaction(engine, policy, input, options, isGuarded));
    const proposals = all.map(({ proposal }) => proposal);
    return commitAll(engine, proposals, async (decided) => ({ decision: await write(decided) }));
  }

  async function signOne(policy: Policy, input: TransactionInput, options: SignOptions, sends: boolean) {
    const idempotencyKeys = options.idempotencyKey === undefined ? undefined : [options.idempotencyKey];
    return only(await signAll(engine, policy, [input], merged(options, { idempotencyKeys }), sends));
  }

  return {
    evaluate: (input, options) =>
      withPolicy<Decision>(options, async (policy) => only(await evaluateAll(policy, [input], options)).decision),

    evaluateAll: (inputs, options) =>
      withPolicy<EvaluatedBatch>(options, async (policy) => decisionOn(await evaluateAll(policy, inputs, options))),

    sign: (input, options) =>
      withPolicy<Signed>(options, async (policy) => {
        const result = await signOne(policy, input, options, false);
        return result.message
          ? merged(result.decision, { transaction: signedText(result) })
          : withFirstTry(engine, result);
      }),

    signAll: (inputs, options) =>
      withPolicy<SignedBatch>(options, async (policy) => {
        const keys = options.idempotencyKeys;
        if (keys && (keys.length !== inputs.length || new Set(keys).size < keys.length))
          throw new InterceptError("invalid_input", "idempotencyKeys must give each transaction a key of its own.");
        const batch = await signAll(engine, policy, inputs, options, false);
        if (batch.refused) return { ...(await withFirstTry(engine, batch.refused)), row: batch.row };
        return { ...decisionOn(batch), transactions: batch.approved?.map(signedText) };
      }),

    execute: (input, options) =>
      withPolicy<Executed>(options, async (policy) => {
        const result = await signOne(policy, input, options, true);
        return result.message ? send(engine, policy, result, landingTimeoutMs) : withFirstTry(engine, result);
      }),

    signMessage: (message, options) =>
      withPolicy<SignedMessage>(options, (policy) => signMessage(engine, policy, message, options)),
  };
}
