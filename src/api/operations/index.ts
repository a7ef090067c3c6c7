import { type Fields, type Implementation, type Operation, callHandler } from "../operation.js";
import type { AuditEntry } from "../schemas/audit.js";
import { actions } from "./actions.js";
import { agents } from "./agents.js";
import { approvals } from "./approvals.js";
import { audit } from "./audit.js";
import { grants } from "./grants.js";
import { plans } from "./plans.js";
import { sessions } from "./sessions.js";
import { transactions } from "./transactions.js";

/** What the engine does. The SDK's methods, the server's routes, OpenAPI and the client are all made from this. */
export const OPERATIONS = { transactions, sessions, grants, plans, approvals, actions, agents, audit };

type Group = keyof typeof OPERATIONS;

/** The type that the engine's implementation of a group must have. */
export type Handlers<Name extends Group> = Implementation<(typeof OPERATIONS)[Name]>;

export type EngineOperations = { [Name in Group]: Handlers<Name> } & {
  /** Calls back with each new audit record. Returns the function that stops it. */
  subscribe(listener: (entry: AuditEntry) => void): () => void;
  close(): Promise<void>;
};

/** The group and name of each operation. */
export const NAMES = new Map<Operation, [Group, string]>(
  Object.entries(OPERATIONS).flatMap(([group, table]) =>
    Object.entries<Operation>(table).map(([name, operation]) => [operation, [group as Group, name]]),
  ),
);

/** Runs an operation in the engine. The input must have been checked. */
export function invoke(engine: EngineOperations, operation: Operation, input: Fields): Promise<unknown> {
  const [group, name] = NAMES.get(operation) as [Group, string];
  return callHandler(engine[group], name, operation, input);
}
