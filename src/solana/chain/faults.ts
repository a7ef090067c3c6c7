import * as z from "zod";
import { Refusal } from "../../decision/reason.js";

/** What kind of trouble the node had, which says whether and how to ask again. */
export type FaultKind = "rate_limit" | "transient" | "too_many_accounts" | "timeout" | "other";

/** Its message completes "The RPC node …". A node's own text is never repeated, since it may echo the key. */
export class NodeFault extends Refusal {
  constructor(
    what: string,
    readonly kind: FaultKind = "other",
  ) {
    super("SYS_RPC", `The RPC node ${what}.`);
  }
}

const KNOWN_ERRORS = new Map<number, [string, FaultKind]>([
  [429, ["is rate-limiting us", "rate_limit"]],
  [-32429, ["is rate-limiting us", "rate_limit"]],
  [-32005, ["is unhealthy, behind or rate-limiting us", "transient"]],
  [-32016, ["is behind a slot that it served before", "transient"]],
  [-32603, ["had an internal error", "transient"]],
  [-32615, ["reads too few accounts at once", "too_many_accounts"]],
]);

/** The node answered a call with an error. */
export class RpcError extends NodeFault {
  constructor(
    readonly method: string,
    readonly rpcCode: number,
    readonly data: unknown,
  ) {
    const [what, kind] = KNOWN_ERRORS.get(rpcCode) ?? ["gave an error", "other"];
    super(`${what} (${method}, code ${rpcCode})`, kind);
  }
}

/** Invalid parameters, a failed preflight, a bad signature, and no history. */
const ERRORS_OF_THE_CALL = new Set([-32602, -32002, -32003, -32011]);

/** Whether a healthy node answers this call so too, so that asking elsewhere or in another way is no use. */
export const isAboutTheCall = (fault: unknown): boolean =>
  fault instanceof RpcError && ERRORS_OF_THE_CALL.has(fault.rpcCode);

const compiled = new WeakMap<z.ZodType, z.ZodType | undefined>();

/** Compiling a schema pays only in a process that uses it again. */
export function compiledIfReused<T>(schema: z.ZodType<T>): z.ZodType<T> {
  if (!compiled.get(schema)) compiled.set(schema, compiled.has(schema) ? z.compile(schema) : undefined);
  return (compiled.get(schema) as z.ZodType<T> | undefined) ?? schema;
}

/** Checks the shape of a result. Replies are assumed honest, but may be malformed. */
export function readResult<T>(schema: z.ZodType<T>, result: unknown, method: string): T {
  const parsed = compiledIfReused(schema).safeParse(result);
  if (!parsed.success) throw new NodeFault(`answered ${method} with something that is not a result of it`);
  return parsed.data;
}
