import { merged } from "../decision/merged.js";
import { Refusal } from "../decision/reason.js";
import type { Policy } from "../policy/policy.js";
import { least } from "../solana/amounts.js";
import type { ChainObservation } from "../solana/chain/observation.js";
import type { Effects } from "../solana/effects/effects.js";
import { networkFeeOf } from "../solana/programs/network-fee.js";
import type { Transaction } from "../solana/wire/decode.js";
import { type FinalMessage, type AssertionInput, addAssertions, staysWithin } from "./assertions.js";
import { boundsOf } from "./bounds.js";
import { isBudget } from "./budget.js";
import { type Draft, compile, draftOf } from "./draft.js";
import { guardsOf } from "./guards.js";
import { replaceableOf } from "./replaceable.js";
import { WRAPPER_CALLS, cannotSign, tooLargeForVault, wrap } from "./vault.js";

interface JudgedTransaction {
  /** As it was simulated. */
  simulated: Transaction;
  observation: ChainObservation;
  effects: Effects;
  /** Whether `effects` promise more than the bytes do, so that only assertions can make them true. */
  isTightened?: boolean;
  /** Whether we send it ourselves, so that no client has to read its version. */
  isSentByUs?: boolean;
}

export interface Made extends FinalMessage {
  /** Whether its assertions hold the wallet to the tightened effects. */
  isBinding?: boolean;
  /** Why not. */
  whyLoose?: string;
}

type Form = Pick<AssertionInput, "bounds" | "guards" | "onlyBalances">;

/** The judged message, in the form that we sign. `whyUnchangeable` says why it must not change, if so. */
export async function finalMessage(
  policy: Policy,
  judged: JudgedTransaction,
  whyUnchangeable: string | undefined,
  simulate: (transaction: Transaction) => Promise<ChainObservation>,
): Promise<Made> {
  const { custody, signing } = policy;
  const { simulated, observation, effects } = judged;
  const replaceable = replaceableOf(observation, effects.wallet);
  const mustBeEmpty = effects.closableByRouter;
  const without = (why: string, transaction: Transaction) => {
    if (mustBeEmpty?.[0]) {
      throw cannotSign(
        `Its router may close ${mustBeEmpty[0]} and keep any SOL that is wrapped before it lands. That takes an ` +
          `assertion, and none can be added: ${why}. Ask for a route through another router.`,
      );
    }
    if (replaceable[0]) {
      throw cannotSign(
        `It pays into ${replaceable[0].account}, which could be replaced before it lands. That takes assertions, ` +
          `and none can be added: ${why}. An associated token account or a new stake account needs none.`,
      );
    }
    if (signing.assertions !== "required")
      return { transaction, notes: [`No assertions were added: ${why}.`], whyLoose: why };
    throw cannotSign(`The policy requires assertions, and none can be added: ${why}.`);
  };
  if (whyUnchangeable && custody.kind !== "squads") return without(whyUnchangeable, simulated);
  if (whyUnchangeable) throw cannotSign(`A vault's transaction must be wrapped, but ${whyUnchangeable}.`);

  const bounds = boundsOf(observation, effects);
  const payer = custody.kind === "signer" ? effects.wallet : custody.agentKey;
  /** The strongest assertions that fit one of the drafts, or why none do. */
  const asserted = async (drafts: Draft[], extraCalls = 0): Promise<Made | string> => {
    let why = "the policy turns them off";
    for (const form of signing.assertions === "off" ? [] : [...bindingForms(policy, judged), { bounds }]) {
      for (const draft of drafts) {
        const added = await addAssertions({ draft, observation, replaceable, mustBeEmpty, payer, extraCalls, ...form });
        if (typeof added !== "string") return merged(added, "guards" in form ? { isBinding: true } : { whyLoose: why });
        why = added;
      }
    }
    return why;
  };
  if (custody.kind !== "squads") {
    const draft = judgedDraft(judged);
    // Version 1 has more than three times the room, which spares a person the decision on a listed program.
    const added = await asserted(
      effects.listedCalls && judged.isSentByUs ? [draft, { ...draft, version: 1 }] : [draft],
    );
    return typeof added === "string" ? without(added, simulated) : added;
  }

  const wrapper = await wrap(custody, effects.wallet, judgedDraft(judged), observation);
  // Version 1 has more than three times the room. It comes last, as not every client reads it yet.
  const asV1: Draft = { ...wrapper, version: 1 };
  let final = await asserted([wrapper, asV1], WRAPPER_CALLS);
  if (typeof final === "string") {
    const bare = compile(wrapper) ?? compile(asV1);
    if (!bare) throw tooLargeForVault();
    final = without(final, bare);
  }

  // An instruction can fail or behave differently when a program calls it, so the wrapper gets a simulation of its own.
  const wrapped = await simulate(final.transaction);
  if (wrapped.failure !== undefined) {
    throw new Refusal("SEC_SIMULATION_FAILED", `The vault's wrapper fails in simulation: ${wrapped.failure}.`);
  }
  if (staysWithin(bounds, boundsOf(wrapped, effects))) return final;
  throw new Refusal("SEC_SIMULATION_FAILED", "Inside the vault's wrapper it does worse than was judged.");
}

/** The forms of assertions that an approval can rest on, the strongest first. */
function bindingForms({ signing }: Policy, { observation, effects, isTightened }: JudgedTransaction): Form[] {
  if (!isTightened) return [];
  const bounds = boundsOf(observation, effects, true);
  const whole = { bounds, guards: guardsOf(observation, effects, bounds) };
  if (effects.listedCalls || signing.assertions === "required") return [whole];
  // A venue that we decode is trusted with the rest, as it is where no assertion fits.
  const tightened = effects.actions.filter(({ assertedBps }) => assertedBps !== undefined);
  const traded = bounds.filter(({ mint }) =>
    tightened.some((swap) => mint === swap.in?.mint || mint === swap.out?.mint),
  );
  return [whole, { ...whole, bounds: traded, onlyBalances: true }];
}

function judgedDraft({ simulated, observation }: JudgedTransaction): Draft {
  const draft = draftOf(simulated, observation.keys);
  const instructions = draft.instructions.filter((each) => !isBudget(each));
  const base = networkFeeOf(merged(simulated, { headerPriorityFee: 0n }), instructions);
  // The cluster's default limit may be lower than our estimate, and the judged fee with it.
  const priorityFee = least(draft.budget.priorityFee, observation.fee.most - base.most);
  return { ...draft, budget: { ...draft.budget, priorityFee: priorityFee > 0n ? priorityFee : 0n } };
}
