import { merged } from "../decision/merged.js";
import type { ActionClaim, Claim, ClaimedAsset } from "../language/intent/claim.js";
import { type Address, isAddress } from "../registry/address.js";
import { devnetMint } from "../policy/devnet.js";
import { type Policy, isFeeRecipient } from "../policy/policy.js";
import type { Action, Effects } from "../solana/effects/effects.js";
import type { Prices } from "../solana/prices/source.js";
import { Valuation } from "./valuation.js";

/** Everything that a transaction is judged on, besides the policy. The audit log keeps it. */
export interface TransactionFacts {
  effects: Effects;
  prices: Prices;
  /** Absent when the agent gave no intent. */
  claim?: Claim;
  /** Whether the intent holds a figure, such as an amount, in text that could not be read. */
  hasUnreadFigure?: boolean | undefined;
  /** The step of a plan that the agent says this is. It is checked as a second claim. */
  planned?: Claim;
  /** Whether it can land on devnet and nowhere else. */
  isDevnet?: boolean;
  /** Whether `effects` are the tightened ones, which assertions in the bytes that we sign hold the wallet to. */
  isAsserted?: boolean;
  /** Why they are not, where they would have helped. */
  whyUnasserted?: string | undefined;
  /** Absent outside a session. */
  session?: { namedByUser: Address[] };
}

/** The facts as one policy sees them. */
export interface Case extends TransactionFacts {
  policy: Policy;
  value: Valuation;
  /** What the transaction does, without its fees. */
  actions: Action[];
  /** Tips, Jupiter's own fee, and payments to the policy's fee recipients. */
  feePayments: Action[];
}

export function stepsOf(claim: Claim | undefined): ActionClaim[] {
  if (claim === undefined || claim.action === "unstructured") return [];
  return claim.action === "sequence" ? claim.steps : [claim];
}

/** Nothing for a name that the policy does not define, or an address with parts left out. */
export const recipientOf = ({ to }: ActionClaim, policy: Policy): Address | undefined =>
  to === undefined || isAddress(to) ? to : policy.addressOf(to);

export function openCase(policy: Policy, facts: TransactionFacts): Case {
  const claimed = [...stepsOf(facts.claim), ...stepsOf(facts.planned)];
  const isFee = ({ to, platformFee }: Action) => {
    if (to === undefined || !isFeeRecipient(policy, to)) return false;
    // A fee recipient can also be paid on purpose, and then the payment is a transfer like any other.
    const isOnPurpose =
      claimed.length > 0
        ? claimed.some((step) => recipientOf(step, policy) === to)
        : policy.allowedDestinations.has(to) && policy.scope.actions.includes("transfer");
    return platformFee || !isOnPurpose;
  };
  const { actions } = facts.effects;
  return merged(facts, {
    policy,
    value: new Valuation(policy, facts.effects, facts.prices),
    actions: actions.filter((action) => !isFee(action)),
    feePayments: actions.filter(isFee),
  });
}

export function mintOfClaim({ policy, isDevnet }: Case, asset: ClaimedAsset | undefined): Address | undefined {
  if (asset?.mint !== undefined) return isDevnet ? devnetMint(asset.mint) : asset.mint;
  return asset?.symbol === undefined ? undefined : policy.mintOf(asset.symbol);
}
