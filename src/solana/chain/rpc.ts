import type * as z from "zod";
import { InterceptError } from "../../decision/errors.js";
import { httpUrl } from "../../net/http.js";
import { GENESIS_HASHES } from "../../registry/clusters.js";
import { Endpoint } from "./endpoint.js";
import { NodeFault, isAboutTheCall, readResult } from "./faults.js";
import type { RpcCall } from "./json-rpc.js";

export type { RpcCall };

const MAX_URLS = 8;
/** How long a node that failed is asked last. */
const AVOID_MS = 30_000;
const GENESIS_CALL: RpcCall = { method: "getGenesisHash", params: [], optional: true };
const OTHER_CLUSTER = "serves another cluster than the others in rpcUrl";
const UNKNOWN_CLUSTER = "is a fallback off mainnet, and the first URL in rpcUrl has not said which cluster is meant";
const NO_GENESIS_HASH = "is a fallback that does not answer getGenesisHash, so it may serve another cluster";

interface Node {
  endpoint: Endpoint;
  failedAt: number;
  /** Whether it has been asked which cluster it serves. */
  isIdentified: boolean;
}

/** JSON-RPC over one or more nodes, with one deadline over all attempts. Every failure is a `NodeFault`. */
export class Rpc {
  readonly #nodes: Node[];
  #genesisHash: string | undefined;

  /** `urls` are in order of preference. One text may hold several, as an environment variable must, between commas. */
  constructor(
    urls: string | readonly string[],
    readonly timeoutMs = 10_000,
  ) {
    const invalid = (message: string) => new InterceptError("invalid_input", message);
    const listed = [urls].flat().flatMap((text) => String(text).split(/[\s,]+(?=https?:\/\/)/));
    this.#nodes = listed.map((url) => {
      const parsed = httpUrl(url);
      if (!parsed) throw invalid("rpcUrl must be an http:// or https:// URL, or a list of them.");
      return { endpoint: new Endpoint(parsed), failedAt: -Infinity, isIdentified: false };
    });
    if (this.#nodes.length === 0 || this.#nodes.length > MAX_URLS) throw invalid(`rpcUrl takes 1 to ${MAX_URLS} URLs.`);
    if (!(timeoutMs > 0 && timeoutMs <= 600_000)) throw invalid("timeoutMs must be between 1 and 600,000.");
  }

  /** Identifies the cluster, once a node has answered. */
  get genesisHash(): string | undefined {
    return this.#genesisHash;
  }

  /** The moment, on the `performance.now()` clock, by which work begun now must end. */
  deadline(): number {
    return performance.now() + this.timeoutMs;
  }

  async call<T>(method: string, params: unknown[], schema: z.ZodType<T>, deadline = this.deadline()): Promise<T> {
    const [result] = await this.batch([{ method, params }], deadline);
    return readResult(schema, result, method);
  }

  /** Makes all the calls to one node, in one round trip, and returns their results in order. */
  async batch(calls: readonly RpcCall[], deadline = this.deadline()): Promise<unknown[]> {
    const isAvoided = ({ failedAt }: Node) => Number(performance.now() - failedAt < AVOID_MS);
    const nodes = this.#nodes.toSorted((a, b) => isAvoided(a) - isAvoided(b));
    for (;;) {
      // A node that hangs must leave time for the others.
      const now = performance.now();
      const until = now + (deadline - now) / nodes.length;
      const node = nodes.shift() as Node;
      try {
        return await this.#ask(node, calls, until);
      } catch (error) {
        if (!(error instanceof NodeFault) || isAboutTheCall(error)) throw error;
        node.failedAt = performance.now();
        if (nodes.length === 0) throw error;
      }
    }
  }

  async #ask(node: Node, calls: readonly RpcCall[], deadline: number): Promise<unknown[]> {
    if (node.isIdentified) return node.endpoint.ask(calls, deadline);
    const results = await node.endpoint.ask([...calls, GENESIS_CALL], deadline);
    this.#identify(node, results.pop());
    return results;
  }

  /** The first URL says which cluster is meant. Until it has, only mainnet may stand in: real money is judged there. */
  #identify(node: Node, genesisHash: unknown): void {
    const isFirst = node === this.#nodes[0];
    if (typeof genesisHash === "string") {
      const expected = this.#genesisHash ?? (isFirst ? genesisHash : GENESIS_HASHES["mainnet-beta"]);
      if (genesisHash !== expected) throw new NodeFault(this.#genesisHash ? OTHER_CLUSTER : UNKNOWN_CLUSTER);
      this.#genesisHash = genesisHash;
    } else if (!isFirst) throw new NodeFault(NO_GENESIS_HASH);
    node.isIdentified = true;
  }
}
