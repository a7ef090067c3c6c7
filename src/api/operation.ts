import * as z from "zod";
import type { Code } from "../decision/codes.js";
import type { Role } from "./schemas/access.js";

export const MIB = 1_048_576;

/** How a server keeps a key to the agents that it may reach. server/scope.ts enforces each. */
export type Scope =
  | "agent" // `agentId` is one of them
  | "session" // `id` is a session of one of them
  | "hold" // `id` is a hold of one of them
  | "plan" // `id` is a plan of one of them
  | "proposal" // `agentId` and `session` are the key's own, or else the answer is a block on record
  | "allAgents" // the key is not limited to some agents
  | "none" // nothing that it shows or changes belongs to an agent
  | "handler"; // its handler in server/routes checks

export interface Definition<
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
  Args extends readonly string[] = readonly string[],
> {
  summary: string;
  roles: readonly Role[];
  scope: Scope;
  /** The fields of `input` that the SDK's method takes as arguments, in order. The others are its options. */
  args?: Args;
  /** `:id` in the path is one of its fields. The others are in the query of a GET, and otherwise in the body. */
  input?: Input;
  output?: Output;
  /** The fields of `input` that have another form over HTTP. */
  httpInput?: z.ZodRawShape;
  /** Over HTTP, the output is this field of an object. */
  replyField?: string;
  /** The output is a decision, so the client turns a fault into a block. An approval must come with the `proof` field. */
  decides?: { proof?: string; ifTooLarge?: Code; ifNoReply?: object };
  /** The largest body. Default 64 KiB. */
  maxBytes?: number;
  /** A body that repeats a key is refused. */
  uniqueKeys?: true;
  /** How much longer than usual the client waits for the reply. */
  extraTimeoutMs?: number;
  /** It stays open, so it counts toward `concurrentWaits` and not `concurrentRequests`. */
  longLived?: true;
  /** It can keep the process busy, and its text is stored. So an agent's key runs one at a time, and has a quota. */
  costly?: true;
}

export interface Operation<
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
  Args extends readonly string[] = readonly string[],
> extends Definition<Input, Output, Args> {
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  args: Args;
  input: Input;
}

const noInput = z.strictObject({});

const definerFor =
  (method: Operation["method"]) =>
  <
    Input extends z.ZodObject = typeof noInput,
    Output extends z.ZodType = z.ZodVoid,
    const Args extends readonly string[] = [],
  >(
    path: string,
    definition: Definition<Input, Output, Args>,
  ) =>
    ({ method, path, args: [], input: noInput, ...definition }) as Operation<Input, Output, Args>;

export const get = definerFor("GET");
export const post = definerFor("POST");
export const put = definerFor("PUT");
export const del = definerFor("DELETE");

export type Table = Record<string, Operation>;
export type Fields = Record<string, unknown>;
export type OutputOf<Each extends Operation> = z.output<NonNullable<Each["output"]>>;

/** The named fields in order and then the options. Each may be left out if all after it may. */
type CallerArguments<Input, Names> = Names extends readonly [infer First extends keyof Input, ...infer Rest]
  ? {} extends Input
    ? [value?: Input[First], ...CallerArguments<Omit<Input, First>, Rest>]
    : [value: Input[First], ...CallerArguments<Omit<Input, First>, Rest>]
  : {} extends Input
    ? [options?: Input]
    : [options: Input];

type CheckedArguments<Input, Names> = Names extends readonly [infer First extends keyof Input, ...infer Rest]
  ? [value: Input[First], ...CheckedArguments<Omit<Input, First>, Rest>]
  : [options: Input];

/** A table's operations as the SDK offers them. */
export type Methods<T extends Table> = {
  [Name in keyof T]: (
    ...args: CallerArguments<z.input<T[Name]["input"]>, T[Name]["args"]>
  ) => Promise<OutputOf<T[Name]>>;
};

/** The same as the engine implements them: the arguments are checked already, and defaults are filled in. */
export type Implementation<T extends Table> = {
  [Name in keyof T]: (
    ...args: CheckedArguments<z.output<T[Name]["input"]>, T[Name]["args"]>
  ) => Promise<OutputOf<T[Name]>>;
};

/** Calls the method that implements an operation, with the input spread into its arguments. */
export function callHandler(handlers: object, name: string, { args }: Operation, input: Fields): Promise<unknown> {
  const options = Object.fromEntries(Object.entries(input).filter(([field]) => !args.includes(field)));
  const handler = Reflect.get(handlers, name) as (...args: unknown[]) => Promise<unknown>;
  return handler.call(handlers, ...args.map((field) => input[field]), options);
}
