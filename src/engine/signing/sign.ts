// No signature leaves this file before its decision, its reservation and the signature itself are durable.
import { base58 } from "@scure/base";
import type { SignAllOptions } from "../../api/schemas/transactions.js";
import { guardKeyOf } from "../../custody/custody.js";
import { type Key, RemoteKey } from "../../custody/keyring.js";
import { bearsSignature, signersOf, unsignedText, withSignature } from "../../custody/signatures.js";
import { type TransactionId, asSigned } from "../../decide/reservations.js";
import { wasSigned } from "../../decide/signing.js";
import type { Trace } from "../../decide/state.js";
import type { Story } from "../../decide/story.js";
import type { Decision } from "../../decision/decision.js";
import { merged } from "../../decision/merged.js";
import { reason } from "../../decision/reason.js";
import type { Policy } from "../../policy/policy.js";
import { type Transaction, decodeTransaction } from "../../solana/wire/decode.js";
import { transactionIdOf } from "../../solana/wire/identity.js";
import type { TransactionInput } from "../../solana/wire/transaction-input.js";
import { insertSigning } from "../../store/signings.js";
import type { Engine } from "../engine.js";
import { type Batch, commitAll, gatherEach } from "../ledger/batch.js";
import { refuse } from "../ledger/commit.js";
import { type Decided, write } from "../ledger/write.js";
import type { Proposal } from "../proposal.js";
import { type Simulated, gatherTransaction, reasonFor } from "../transactions/gather.js";
import type { SignRequest } from "./offer.js";
import { confirmApproval, withdrawApprovals } from "./remote-key.js";
import { keepAssertions, makeTightenedOffer } from "./tightened-offer.js";
import { VAULT_BUSY, inLine, keepTurn, takeTurn } from "./vault-queue.js";

/** A transaction that is ready to be decided. The last three are absent if it cannot be signed whatever is decided. */
interface Prepared {
  proposal: Proposal;
  key?: Key;
  simulation?: Simulated;
  offered?: Transaction;
}

export interface SignResult {
  decision: Decision;
  /** The payment as it was before, if this is a retry: under its idempotency key, or of a message that we signed. */
  earlier?: Story | undefined;
  /** With `approved`. */
  message?: { final: Transaction; messageHash: string; needsUs: boolean; trace: Trace; isRepeat: boolean };
}

const VAULT_BATCH = reason("SEC_CANNOT_SIGN", "A vault's transactions land one after another, so sign them that way.");

/** Also one whose wrapper failed in simulation, as it does when another has just landed. */
const needsTurn = ({ simulation }: Prepared) =>
  !!simulation && simulation.given === simulation.presented && !simulation.effects.failure;

/** Judges transactions, and signs all of them or none. `sends` says that we are to send them as well. */
export async function signAll(
  engine: Engine,
  policy: Policy,
  inputs: readonly TransactionInput[],
  options: SignAllOptions,
  sends: boolean,
): Promise<Batch<SignResult>> {
  const { custody } = policy;
  const prepareAll = (hasWaited: boolean) =>
    gatherEach([...inputs.entries()], async ([row, input]) => {
      const prepared = await prepare(engine, policy, input, options, { sends, hasWaited });
      prepared.proposal.facts.idempotencyKey = options.idempotencyKeys?.[row];
      return prepared;
    });
  if (custody.kind === "squads" && inputs.length > 1)
    return { refused: { decision: await refuse(engine, VAULT_BATCH, policy.agent) } };
  const all = await prepareAll(false);
  // A wrapper that comes back to be sent has its place already, and those in line are waiting for it.
  if (custody.kind !== "squads" || !needsTurn(all[0] as Prepared)) return decideAndSign(engine, policy, all);

  return inLine(engine, custody.multisig, async ({ hasWaited, isLastTry }) => {
    const [one] = (hasWaited ? await prepareAll(true) : all) as [Prepared];
    const { simulation, proposal } = one;
    // If the store has failed, so will the decision.
    const turn =
      simulation && needsTurn(one) ? await takeTurn(engine, custody.multisig, simulation).catch(() => "kept") : "kept";
    if (turn === "busy" && !isLastTry) return undefined;
    if (turn === "busy") proposal.facts.given = [...proposal.facts.given, VAULT_BUSY];
    const batch = await decideAndSign(engine, policy, [one]);
    const isUsed = batch.approved?.[0]?.message?.isRepeat === false;
    if (simulation && turn === "taken" && !isUsed) await keepTurn(engine, policy, simulation.messageHash, 0);
    return batch;
  });
}

async function prepare(
  engine: Engine,
  policy: Policy,
  input: TransactionInput,
  options: SignAllOptions,
  request: Pick<SignRequest, "sends" | "hasWaited">,
): Promise<Prepared> {
  const key = engine.keyring.get(guardKeyOf(policy) ?? "");
  const { proposal, simulation } = await gatherTransaction(engine, policy, input, options, true);
  proposal.facts.signing = { hasKey: key !== undefined };
  if (!key || !simulation) return { proposal };
  const keepMessage = options.keepMessage === true;
  const { offer, transaction } = await makeTightenedOffer(engine, proposal, simulation, {
    key: key.address,
    keepMessage,
    ...request,
  });
  proposal.facts.signing.offer = offer;
  return { proposal, key, simulation, offered: transaction };
}

async function decideAndSign(engine: Engine, policy: Policy, all: Prepared[]): Promise<Batch<SignResult>> {
  const proposals = all.map(({ proposal }) => proposal);
  const batch = await commitAll(engine, proposals, (decided, at) => signAndWrite(decided, all[at] as Prepared));
  const key = all[0]?.key;
  if (!batch.approved || !(key instanceof RemoteKey)) return batch;

  const messages = batch.approved.flatMap(({ message }) => message ?? []);
  try {
    const ids = [];
    for (const message of messages) {
      const { final, messageHash, needsUs } = message;
      const present = bearsSignature(final, key.address) && final.signatures[signersOf(final).indexOf(key.address)];
      const ours = present || (await key.signTransaction(final));
      ids.push({ messageHash, ...idOf(final, key, ours, needsUs) });
      message.final = withSignature(final, key.address, ours);
    }
    await confirmApproval(engine, policy, ids);
    return batch;
  } catch (error) {
    await withdrawApprovals(engine, policy, messages);
    return { refused: { decision: await refuse(engine, reasonFor(error), policy.agent, batch.approved[0]?.decision) } };
  }
}

/** Runs in the decision's store transaction. */
async function signAndWrite(decided: Decided, { key, simulation, offered }: Prepared): Promise<SignResult> {
  const { transaction, policy, subject, state, writes, signing: bound } = decided;
  const isRepeat = wasSigned(state);
  const earlier = state.keyed ?? (isRepeat ? state.ofMessage?.at(-1) : undefined);
  if (!key || !simulation || !offered) return { decision: await write(decided), earlier };

  const { presented, messageHash, needsUs } = simulation;
  const final_hash = decided.facts.signing?.offer?.messageHash ?? "";
  let final = offered;
  if (bound && bound.final_hash !== final_hash)
    final = bound.final ? decodeTransaction(Buffer.from(bound.final, "base64")) : presented;
  const finalText = final.messageBytes.equals(presented.messageBytes) ? undefined : unsignedText(final);
  const facts = merged(subject.facts as object, { final: finalText });
  const recorded: Decided = merged(decided, { subject: { ...subject, facts } });
  if (decided.decision.decision !== "approved") return { decision: await write(recorded), earlier };

  // A key in this process signs at once, so that the one commit holds the transaction's id too.
  if (!(key instanceof RemoteKey)) {
    const ours = key.sign(final.messageBytes);
    const id = idOf(final, key, ours, needsUs);
    final = withSignature(final, key.address, ours);
    writes.reservation = asSigned(writes.reservation, id, state.now);
    writes.record.landing &&= { ...writes.record.landing, signature: id.signature };
    recorded.signed = true;
  }
  const trace = writes.reservation?.trace;
  if (!trace) throw new Error("An approval has no reservation to sign under.");
  const decision = await write(recorded);
  if (!bound) {
    const forms = { presented: finalText ? unsignedText(presented) : null, final: finalText ?? null };
    transaction.write(insertSigning, { agent: policy.agent, message_hash: messageHash, final_hash, ...forms });
    keepAssertions(decided, messageHash, final_hash);
  }
  return { decision, earlier, message: { final, messageHash, needsUs, trace, isRepeat } };
}

const idOf = (final: Transaction, key: Key, ours: Buffer, needsUs: boolean): TransactionId =>
  final.staticKeys[0] === key.address
    ? { signature: base58.encode(ours), soleId: needsUs }
    : { signature: transactionIdOf(final) };
