import type { Decision } from "../decision/decision.js";
import { merged } from "../decision/merged.js";
import type { TransactionInput } from "../solana/wire/transaction-input.js";
import type { Fields, Methods } from "./operation.js";
import type { EngineOperations } from "./operations/index.js";
import { rejectUnknownKeys } from "./option-names.js";
import type { AuditEntry } from "./schemas/audit.js";
import type { OpenSessionOptions } from "./schemas/sessions.js";
import type {
  EvaluateOptions,
  EvaluatedBatch,
  Executed,
  SignAllOptions,
  SignedBatch,
  SignMessageOptions,
  SignOptions,
  Signed,
  SignedMessage,
} from "./schemas/transactions.js";
import { Session } from "./session.js";
import { SIGNATURES, type Signature, type Tables } from "./signatures.js";

/** Where operations run: in this process, or on a server. */
export interface Backend extends Pick<EngineOperations, "subscribe" | "close"> {
  isRemote: boolean;
  run(signature: Signature, input: Fields): Promise<unknown>;
}

/** Collects the arguments of a call into the operation's input. */
function inputOf({ args, options: optionNames }: Signature, given: unknown[]): Fields {
  const options = given[args.length] ?? {};
  // A method with no options may be handed an index, as in `ids.map(approvals.get)`.
  if (optionNames.length > 0 || typeof options === "object") rejectUnknownKeys(options, optionNames);
  return merged(options, Object.fromEntries(args.map((name, at) => [name, given[at]])));
}

function methodsOf<Group extends keyof Tables>(group: Group, backend: Backend): Methods<Tables[Group]> {
  const methods = SIGNATURES.filter((each) => each.group === group).map((signature) => [
    signature.name,
    async (...args: unknown[]) => backend.run(signature, inputOf(signature, args)),
  ]);
  return Object.fromEntries(methods) as Methods<Tables[Group]>;
}

/** Held actions. An id is the `evaluationId` of any decision that held the action. */
export interface Approvals extends Methods<Tables["approvals"]> {}
/** What became of each payment and tool call. */
export interface Actions extends Methods<Tables["actions"]> {}
/** Budgets and pauses. With one policy, the agent's id may be left out. */
export interface Agents extends Methods<Tables["agents"]> {}
/** The grants that people gave to sessions. */
export interface Grants extends Methods<Tables["grants"]> {}
/** Several transactions, registered as one job. */
export interface Plans extends Methods<Tables["plans"]> {}

/** The audit log. */
export interface Audit extends Methods<Tables["audit"]> {
  /** Calls back with each record that this process writes, or that a server's log gains. Returns what stops it. */
  subscribe(listener: (entry: AuditEntry) => void): () => void;
}

/** Conversations, in which tool calls are judged and targets are traced. */
export interface Sessions extends Omit<Methods<Tables["sessions"]>, "open" | "resume"> {
  /** Opens a session, or resumes the one with this `key`. */
  open(options?: OpenSessionOptions): Promise<Session>;
  /** Returns the handle of a session that is open already. */
  resume(sessionId: string): Promise<Session>;
}

/** What only a server has: API keys and signed policies. */
export interface Administration extends Methods<Tables["identity"]> {
  credentials: Methods<Tables["credentials"]>;
  policies: Methods<Tables["policies"]>;
}

/** The methods of `Intercept`. They are a class of their own so that a server's client need not load the engine. */
export class InterceptApi {
  /** Waits for and answers held actions. */
  readonly approvals: Approvals;
  /** Finds a payment by its signature, and tells its outcome. */
  readonly actions: Actions;
  /** Searches, verifies and replays the log. */
  readonly audit: Audit;
  /** Reads budgets, and pauses or resumes agents. */
  readonly agents: Agents;
  /** Judges tool calls, and traces who chose a target. */
  readonly sessions: Sessions;
  /** Lists and revokes the grants of sessions. */
  readonly grants: Grants;
  /** Registers several transactions as one job. */
  readonly plans: Plans;
  /** A server's credentials and signed policies. Absent in process. */
  readonly server: Administration | undefined;
  private readonly transactions: Methods<Tables["transactions"]>;

  constructor(private readonly backend: Backend) {
    this.transactions = methodsOf("transactions", backend);
    this.approvals = methodsOf("approvals", backend);
    this.actions = methodsOf("actions", backend);
    this.agents = methodsOf("agents", backend);
    this.grants = methodsOf("grants", backend);
    this.plans = methodsOf("plans", backend);
    this.audit = { ...methodsOf("audit", backend), subscribe: (listener) => backend.subscribe(listener) };
    const sessions = methodsOf("sessions", backend);
    this.sessions = {
      ...sessions,
      open: async (...args) => new Session(this.sessions, (await sessions.open(...args)).id),
      resume: async (...args) => new Session(this.sessions, (await sessions.resume(...args)).id),
    };
    if (!backend.isRemote) return;
    this.server = {
      ...methodsOf("identity", backend),
      credentials: methodsOf("credentials", backend),
      policies: methodsOf("policies", backend),
    };
  }

  /**
   * Judges a transaction. A hazard, a fault or malformed bytes give a decision, never an exception.
   *
   * @example
   * const result = await intercept.evaluate(transaction, { intent: "Swap 1,200 USDC to SOL on Jupiter" });
   * if (result.decision === "approved") await signAndSend(transaction);
   */
  evaluate(transaction: TransactionInput, options?: EvaluateOptions): Promise<Decision> {
    return this.transactions.evaluate(transaction, options);
  }

  /**
   * Judges a transaction and, if it is approved, signs it.
   *
   * @example
   * const result = await intercept.sign(transaction, { intent });
   * if (result.decision === "approved") await send(result.transaction);
   */
  sign(transaction: TransactionInput, options?: SignOptions): Promise<Signed> {
    return this.transactions.sign(transaction, options);
  }

  /**
   * Judges, signs and sends a transaction, and follows it to confirmation.
   *
   * @example
   * const result = await intercept.execute(transaction, { intent });
   * if (result.decision === "approved") console.log(result.signature, result.status);
   */
  execute(transaction: TransactionInput, options?: SignOptions): Promise<Executed> {
    return this.transactions.execute(transaction, options);
  }

  /** Judges up to 256 transactions that belong together. If any is refused, none is approved and nothing is reserved. */
  evaluateAll(transactions: TransactionInput[], options?: EvaluateOptions): Promise<EvaluatedBatch> {
    return this.transactions.evaluateAll(transactions, options);
  }

  /** Like `evaluateAll`, and if all are approved, signs them. */
  signAll(transactions: TransactionInput[], options?: SignAllOptions): Promise<SignedBatch> {
    return this.transactions.signAll(transactions, options);
  }

  /** Signs a plain message, if the policy allows that. */
  signMessage(message: Uint8Array, options?: SignMessageOptions): Promise<SignedMessage> {
    return this.transactions.signMessage(message, options);
  }

  /**
   * Starts a conversation with the user's own words, in which tool calls are then judged.
   *
   * @example
   * const session = await intercept.openSession({ request: "Email ann@example.com the agenda." });
   * const { decision } = await session.authorize({ tool: "send_mail", args: { to: "ann@example.com" } });
   */
  openSession(options?: OpenSessionOptions): Promise<Session> {
    return this.sessions.open(options);
  }

  /** Finishes what is under way, and closes the store or ends the subscriptions to a server. */
  close(): Promise<void> {
    return this.backend.close();
  }
}
