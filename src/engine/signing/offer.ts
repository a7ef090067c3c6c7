import { type Made, finalMessage } from "../../custody/final-message.js";
import { bearsSignature, signersOf } from "../../custody/signatures.js";
import type { Offer } from "../../decide/facts.js";
import { BLOCKHASH_EXPIRED } from "../../decide/signing.js";
import { merged } from "../../decision/merged.js";
import { type Reason, reason } from "../../decision/reason.js";
import type { Policy } from "../../policy/policy.js";
import type { Address } from "../../registry/address.js";
import type { Transaction } from "../../solana/wire/decode.js";
import { hashApartFromBlockhash, messageHashOf } from "../../solana/wire/identity.js";
import { isBlockhashLive } from "../../solana/chain/blockhash.js";
import { type Simulated, reasonFor } from "../transactions/gather.js";

export interface SignRequest {
  /** The one that we sign with. */
  key: Address;
  keepMessage: boolean;
  /** Whether we are to send it as well. */
  sends: boolean;
  /** Whether it has waited in a queue, where its blockhash may have expired. */
  hasWaited: boolean;
}

/** Makes the message that we would sign for a simulated one. */
export async function makeOffer(
  policy: Policy,
  simulation: Simulated & { isTightened?: boolean },
  request: SignRequest,
) {
  const { key, keepMessage, sends, hasWaited } = request;
  const { given, presented, observation, gatherer, rpc } = simulation;
  // Signatures on a vault's inner transaction serve nothing: it never lands as it is.
  const isSigned = policy.custody.kind !== "squads" && given.signatures.some((each) => each.some(Boolean));
  const whyFixed = keepMessage ? "the caller asked to keep the message" : isSigned ? "it bears a signature" : undefined;
  const isOurs = given !== presented;
  const asItCame: Made = { transaction: given, notes: [] };
  let [final, objections] = [asItCame, [] as Reason[]];
  try {
    const isAsItCame = isOurs || observation.failure !== undefined;
    const [made, isLive] = await Promise.all([
      isAsItCame
        ? asItCame
        : finalMessage(policy, merged(simulation, { isSentByUs: sends }), whyFixed, (each) => gatherer.simulate(each)),
      !(sends || hasWaited) || observation.nonceAccount !== undefined || isBlockhashLive(rpc, presented.blockhash),
    ]);
    [final, objections] = [made, isLive ? [] : [BLOCKHASH_EXPIRED]];
  } catch (error) {
    objections = [reasonFor(error)];
  }
  const { transaction, notes, isBinding, whyLoose } = final;
  const offer: Offer = {
    messageHash: messageHashOf(transaction),
    repeatKey: hashApartFromBlockhash(presented),
    notes,
    objections,
    missingSignatures: sends ? missingSignatures(transaction, key) : [],
    isFixed: isOurs || whyFixed !== undefined,
  };
  return { offer, transaction, isBinding, whyLoose };
}

function missingSignatures(final: Transaction, ours: Address): Reason[] {
  const remedy = "Ask us to sign it, add that, and execute the result.";
  return signersOf(final)
    .filter((signer) => signer !== ours && !bearsSignature(final, signer))
    .map((signer) => reason("SEC_CANNOT_SIGN", `It cannot be sent without the signature of ${signer}. ${remedy}`));
}
