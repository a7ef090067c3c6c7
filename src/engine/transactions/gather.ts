import { hash } from "node:crypto";
import type { EvaluateOptions } from "../../api/schemas/transactions.js";
import { sessionIdOf } from "../../api/session.js";
import { guardKeyOf, viewOf } from "../../custody/custody.js";
import { bearsSignature, unsignedText } from "../../custody/signatures.js";
import { type TransactionFacts, openCase, recipientOf, stepsOf } from "../../decide/case.js";
import type { Landing } from "../../decide/facts.js";
import { tighten } from "../../decide/tighten.js";
import { type Reason, Refusal, reason } from "../../decision/reason.js";
import type { Policy } from "../../policy/policy.js";
import type { Rpc } from "../../solana/chain/rpc.js";
import type { Gathered, Gatherer } from "../../solana/gather.js";
import { type Transaction, decodeTransaction } from "../../solana/wire/decode.js";
import { hashApartFromBlockhash, messageHashOf, transactionIdOf } from "../../solana/wire/identity.js";
import { type TransactionInput, wireBytesOf } from "../../solana/wire/transaction-input.js";
import { StoreFault } from "../../store/connection.js";
import { selectSigningByFinal } from "../../store/signings.js";
import type { Store } from "../../store/store.js";
import type { Engine } from "../engine.js";
import type { Proposal, Subject } from "../proposal.js";
import { askAboutTransaction } from "../sessions/ask-model.js";
import { toPlainJson } from "./bigint-json.js";
import { namedByUser } from "./grounding.js";
import { claimOfStep } from "./plans.js";
import type { TransactionRecord } from "./record.js";
import { shapeOf } from "./shape.js";
import { readIntent } from "./stated-intent.js";

/** What signing needs of a transaction that could be simulated. */
export interface Simulated extends Gathered {
  /** As it came. */
  given: Transaction;
  /** The same, unless we made `given`: then what we made it from. */
  presented: Transaction;
  simulated: Transaction;
  /** Of `presented`. */
  messageHash: string;
  needsUs: boolean;
  gatherer: Gatherer;
  rpc: Rpc;
}

export async function proposeTransactionAgain(engine: Engine, policy: Policy, subject: Subject): Promise<Proposal> {
  const { transaction = "", intent, needsUs = false, judged } = subject.facts as TransactionRecord;
  const options = { intent, session: subject.sessionId };
  const { isDevnet, isAsserted } = (judged ?? {}) as Pick<TransactionFacts, "isDevnet" | "isAsserted">;
  const { proposal } = await gatherTransaction(engine, policy, transaction, options, needsUs, isDevnet);
  // An acceptance signs nothing. Whether the assertions are there is checked again when it is used.
  const tight = isAsserted && proposal.facts.transaction && tighten(policy, proposal.facts.transaction);
  if (tight) judgeAs(proposal, tight);
  return proposal;
}

/** Replaces the facts that a proposal is decided on, and that its record keeps. */
export function judgeAs({ facts, subject }: Proposal, transaction: TransactionFacts): void {
  facts.transaction = transaction;
  (subject.facts as TransactionRecord).judged = toPlainJson(transaction);
}

/** Simulates and prices a transaction. `isGuarded`: the key that the policy signs with is ours alone to use. */
export async function gatherTransaction(
  engine: Engine,
  policy: Policy,
  input: TransactionInput,
  options: EvaluateOptions,
  isGuarded: boolean,
  wasDevnet = false,
): Promise<{ proposal: Proposal; simulation?: Simulated }> {
  const { gatherer, rpc, keyring, store } = engine;
  const { wallet } = policy;
  const record: TransactionRecord = {};
  const sessionId = sessionIdOf(options.session);
  const subjectOf = (summary: string): Subject => ({ kind: "transaction", sessionId, summary, facts: record });
  try {
    const { claim, reference: step, hasUnreadFigure } = readIntent(options.intent ?? undefined);
    record.intent = typeof options.intent === "string" ? options.intent : claim;
    record.reason = options.reason;
    const given = decodeTransaction(wireBytesOf(input));
    record.transaction = unsignedText(given);
    if (!wallet) throw new Refusal("SEC_WALLET_NOT_SIGNER", "The policy names no wallet, so it allows no transaction.");
    if (!gatherer || !rpc) throw new Refusal("SYS_RPC", "No RPC node is set, so the transaction cannot be simulated.");
    const key = guardKeyOf(policy) ?? wallet;
    const isSigned = keyring.has(key) && bearsSignature(given, key);
    const presented = isSigned ? await originalOf(store, policy, given) : given;
    if (presented !== given) record.transaction = unsignedText(presented);

    const planned = step && (await claimOfStep(engine, policy, step));
    const steps = stepsOf(claim ?? planned);
    const view = viewOf(policy, wallet, presented);
    const also = isGuarded ? view.also : [];
    const gathered = await gatherer.gather(view.transaction, policy, {
      wallet,
      mentionedMints: steps.flatMap((each) => [each.in?.mint ?? [], each.out?.mint ?? []].flat()),
      mentionedPayees: steps.flatMap((each) => recipientOf(each, policy) ?? []),
      also,
      wasDevnet,
      unwrap: view.unwrap,
    });
    const { observation, effects, prices, balances, isDevnet } = gathered;

    const transaction: TransactionFacts = {
      effects,
      prices,
      claim,
      planned,
      hasUnreadFigure,
      ...(isDevnet && { isDevnet }),
    };
    const messageHash = messageHashOf(presented);
    if (sessionId !== undefined) {
      await askAboutTransaction(engine, sessionId, transaction, messageHash);
      const recipients = effects.actions.flatMap(({ to }) => to ?? []);
      transaction.session = { namedByUser: await namedByUser(engine, policy, sessionId, recipients) };
    }
    const objections = view.objections(observation);
    // Where we sign, an assertion that the account is still empty goes in, or nothing is signed.
    if (!isGuarded && presented === given) objections.push(...(effects.closableByRouter ?? []).map(mayBeKept));
    const needsUs = isGuarded && effects.walletSigns && !isSigned;
    record.judged = toPlainJson(transaction);
    if (objections.length > 0) record.objections = objections;
    if (needsUs) record.needsUs = true;

    const landing: Landing = {
      messageHash,
      blockhash: presented.blockhash,
      nonceAccount: observation.nonceAccount,
      // What we sign may be another message, under another id.
      signature: needsUs ? undefined : transactionIdOf(given),
      feePayer: given.staticKeys[0],
      slot: observation.slot,
      clusterTime: Number(observation.clock.unixTimestamp) * 1000,
      needsUs,
    };
    const actionKey = hashApartFromBlockhash(presented);
    const shape = shapeOf(openCase(policy, transaction), observation);
    const facts = { actionKey, shape, sessionId, given: objections, transaction, landing, step, balances };
    const subject = subjectOf(effects.failure ? "A transaction that fails." : "Moves nothing but fees.");
    return {
      proposal: { policy, subject, facts },
      simulation: { given, presented, simulated: view.transaction, messageHash, needsUs, gatherer, rpc, ...gathered },
    };
  } catch (error) {
    // Whatever went wrong, the answer is a decision on record, and it is no.
    record.refusal = reasonFor(error);
    const facts = { actionKey: hash("sha256", `unjudged ${record.transaction}`), given: [record.refusal] };
    return { proposal: { policy, subject: subjectOf("A transaction that could not be judged."), facts } };
  }
}

const mayBeKept = (account: string) =>
  reason(
    "SEC_UNCHECKED_PROGRAM",
    `Its router may close ${account} and keep any SOL that is wrapped before it lands, so a person must approve it. ` +
      "Ask for a route through another router.",
  );

/** A message that we made stands for the one that we made it from, so that the two count as one. */
export async function originalOf(store: Store, { agent }: Policy, final: Transaction): Promise<Transaction> {
  const row = await store.read((each) => each.get(selectSigningByFinal, { agent, hash: messageHashOf(final) }));
  return row?.presented ? decodeTransaction(Buffer.from(row.presented, "base64")) : final;
}

export function reasonFor(error: unknown): Reason {
  if (error instanceof Refusal) return error.reason;
  if (error instanceof StoreFault) return reason("SYS_STORE", error.message);
  return reason("SEC_UNEXPLAINED_CHANGE", "The transaction, or the node's account of it, could not be read.");
}
