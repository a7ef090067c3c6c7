// What hosted nodes do that a bare validator does not: limits of rate, batch and size, lagging reads, and outages.
import { text } from "node:stream/consumers";
import * as token from "@solana-program/token";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Intercept } from "../../src/intercept.js";
import { GENESIS_HASHES } from "../../src/registry/clusters.js";
import { listen, randomAddress, serveChain, startFaultProxy, startFixture, usdc } from "../support/chain.js";
import { why } from "../support/judge.js";

let fixture, payment;
beforeAll(async () => {
  fixture = await startFixture();
  payment = await fixture.build(await fixture.payTokens(usdc(5)));
});
afterAll(() => fixture.close());

function connect(rpcUrl, options) {
  const intercept = new Intercept({ ...fixture.options(), rpcUrl, store: ":memory:", ...options });
  onTestFinished(() => intercept.close());
  return intercept;
}

async function proxyOf(url = fixture.rpcUrl) {
  const proxy = await startFaultProxy(url);
  onTestFinished(() => proxy.close());
  return proxy;
}

/** A node that answers by itself where `refuse` returns `[status, body, headers]`. */
async function hosted(refuse) {
  const seen = [];
  const { url, close } = await listen(async (request, response) => {
    const body = await text(request);
    const [status, reply, headers] = refuse(JSON.parse(body)) ?? [];
    seen.push({ at: Date.now(), isBatch: body.startsWith("["), refused: status !== undefined });
    if (status) return response.writeHead(status, headers).end(JSON.stringify(reply));
    const options = { method: "POST", headers: { "content-type": "application/json" }, body };
    response.end(await (await fetch(fixture.rpcUrl, options)).text());
  });
  onTestFinished(close);
  return { url, seen };
}

const MAINNET = { method: "getGenesisHash", edit: () => ({ result: GENESIS_HASHES["mainnet-beta"] }) };
const NO_GENESIS = { method: "getGenesisHash", edit: () => ({ error: { code: -32601, message: "Method not found" } }) };
const error = (code, id = null) => ({ jsonrpc: "2.0", id, error: { code, message: "No" } });

test.each([
  ["HTTP 403", () => [403, error(-32403)]],
  ["HTTP 413", () => [413, error(-32413)]],
  ["HTTP 429", () => [429, error(-32429)]],
  ["HTTP 500", () => [500, "Internal error"]],
  ["one error", () => [200, error(-32600)]],
  ["one error in a list", () => [200, [error(-32600)]]],
  ["an error for each call", (calls) => [200, calls.map(({ id }) => error(-32600, id))]],
  ["an internal error for each call", (calls) => [200, calls.map(({ id }) => error(-32603, id))]],
  ["an empty list", () => [200, []]],
])("a batch refused with %s goes call by call, and is not tried again", async (_, refusal) => {
  const node = await hosted((request) => (Array.isArray(request) ? refusal(request) : undefined));
  const intercept = connect(node.url);
  expect(why(await intercept.evaluate(payment))).toEqual([]);
  node.seen.length = 0;
  expect(why(await intercept.evaluate(payment))).toEqual([]);
  expect(node.seen.filter(({ refused }) => refused)).toEqual([]);
});

const isLargeRead = ({ method, params }) => method === "getMultipleAccounts" && params[0].length > 5;

test.each([413, 200])(
  "reads are split for a node that takes five accounts, and says so with HTTP %i",
  async (status) => {
    const node = await hosted((request) => ([request].flat().some(isLargeRead) ? [status, error(-32615)] : undefined));
    const intercept = connect(node.url);
    expect(why(await intercept.evaluate(payment))).toEqual([]);
    const many = await Promise.all(
      [1, 2, 3, 4, 5, 6].map((amount) => fixture.paySol(BigInt(amount) * 10n ** 7n, randomAddress())),
    );
    const payroll = await fixture.build(many.flat());
    expect((await intercept.evaluate(payroll)).effects.actions).toHaveLength(6);
    node.seen.length = 0;
    expect((await intercept.evaluate(payroll)).effects.actions).toHaveLength(6);
    expect(node.seen).toMatchObject([{ refused: false }]);
  },
);

test("ten payments at once pass a node that takes ten requests a second and no batches", async () => {
  let taken = [];
  const node = await hosted((request) => {
    taken = taken.filter((at) => at > Date.now() - 1000);
    if (taken.length >= 10) return [429, error(-32429)];
    taken.push(Date.now());
    return Array.isArray(request) ? [403, error(-32403)] : undefined;
  });
  // At that rate they need most of the default timeout, which a busy machine would pass.
  const intercept = connect(node.url, { timeoutMs: 30_000 });
  const payments = await Promise.all(
    Array.from({ length: 10 }, (_, i) => fixture.build(fixture.paySol(10n ** 7n + BigInt(i)))),
  );
  const decisions = await Promise.all(payments.map((each) => intercept.evaluate(each)));
  expect(decisions.flatMap(why)).toEqual([]);
});

test("Retry-After is obeyed, and one beyond the timeout blocks with no further request", async () => {
  let wait = "1";
  const node = await hosted(() => (wait ? [429, "", { "retry-after": [wait, (wait = undefined)][0] }] : undefined));
  const intercept = connect(node.url);
  expect(why(await intercept.evaluate(payment))).toEqual([]);
  expect(node.seen[1].at - node.seen[0].at).toBeGreaterThanOrEqual(990);

  [wait, node.seen.length] = ["30", 0];
  expect((await intercept.evaluate(payment)).reasons).toMatchObject([{ code: "SYS_RPC", message: /rate-limiting/ }]);
  expect(node.seen).toHaveLength(1);
});

test.each([{ drop: true }, { status: 401 }, { status: 503 }, { stall: true }, { garbage: true }])(
  "the next URL takes over from one that fails, which is then left alone: %o",
  async (fault) => {
    const [first, second] = [await proxyOf(), await proxyOf()];
    first.inject(fault);
    second.inject(MAINNET);
    const intercept = connect([first.url, second.url], { timeoutMs: fault.stall ? 5000 : 10_000 });
    expect(why(await intercept.evaluate(payment))).toEqual([]);
    first.requests.length = 0;
    expect(why(await intercept.evaluate(payment))).toEqual([]);
    expect(first.requests).toEqual([]);
  },
);

test("a URL of another cluster is never used", async () => {
  const [first, second] = [await proxyOf(), await proxyOf()];
  second.inject({ method: "getGenesisHash", edit: () => ({ result: randomAddress() }) });
  const intercept = connect([first.url, second.url]);
  expect(why(await intercept.evaluate(payment))).toEqual([]);
  expect(second.requests).toEqual([]);
  first.inject({ status: 401 });
  expect((await intercept.evaluate(payment)).reasons[0].message).toContain("another cluster");
});

test.each([
  ["gives the same genesis hash", [], [], undefined],
  ["gives none", [], [NO_GENESIS], /does not answer getGenesisHash/],
  ["is mainnet's, behind a first URL that gives none", [NO_GENESIS], [MAINNET], undefined],
  ["is not mainnet's, behind a first URL that gives none", [NO_GENESIS], [], /off mainnet/],
])("a fallback that %s", async (_, ofFirst, ofSecond, refusal) => {
  const [first, second] = [await proxyOf(), await proxyOf()];
  for (const fault of ofFirst) first.inject(fault);
  for (const fault of ofSecond) second.inject(fault);
  const intercept = connect([first.url, second.url]);
  expect(why(await intercept.evaluate(payment))).toEqual([]);
  first.inject({ status: 401 });
  const { reasons } = await intercept.evaluate(payment);
  expect(reasons).toMatchObject(refusal ? [{ code: "SYS_RPC", message: expect.stringMatching(refusal) }] : []);
});

test("a test cluster does not stand in for a first URL that has never answered", async () => {
  const first = await proxyOf();
  first.inject({ status: 401 });
  expect((await connect([first.url, fixture.rpcUrl]).evaluate(payment)).reasons[0].message).toContain("off mainnet");
});

test("reads that always trail the simulation are used when its balances confirm them", async () => {
  const proxy = await proxyOf();
  const intercept = connect(proxy.url);
  for (let slot = 0; slot < 20; slot++) fixture.chain.advance();
  proxy.inject({ method: "getMultipleAccounts", lagSlots: 2 });
  expect([why(await intercept.evaluate(payment)), proxy.requests.length]).toEqual([[], 1]);
});

/** Serves the wallet's token account as `change` leaves it, from two slots ago, for this many reads. */
const staleReads = (change, times) => ({
  method: "getMultipleAccounts",
  lagSlots: 2,
  times,
  edit({ result }, { params: [addresses] }) {
    const account = result.value[addresses.indexOf(fixture.usdcAccount)];
    const data = Buffer.from(account.data[0], "base64");
    change(data);
    account.data[0] = data.toString("base64");
  },
});

test.each([
  ["another balance", (data) => data.writeBigUInt64LE(1n, 64)],
  ["another owner", (data) => data.fill(7, 32, 64)],
  ["a delegate", (data) => data.fill(7, 72, 108).writeUInt32LE(1, 72)],
  ["a close authority", (data) => data.fill(7, 129, 165).writeUInt32LE(1, 129)],
])("trailing reads that show %s are waited out, and never judged by", async (_, change) => {
  const proxy = await proxyOf();
  const intercept = connect(proxy.url, { timeoutMs: 1500 });
  proxy.inject(staleReads(change, Infinity));
  expect(why(await intercept.evaluate(payment))).toEqual(["SYS_RPC"]);
  proxy.reset();
  proxy.inject(staleReads(change, 2));
  expect([why(await connect(proxy.url).evaluate(payment)), proxy.count("simulateTransaction")]).toEqual([[], 1]);
});

test("an approval is found although trailing reads lack it", async () => {
  const proxy = await proxyOf();
  proxy.inject({ method: "getMultipleAccounts", lagSlots: 1, times: 2 });
  const approval = { source: fixture.usdcAccount, delegate: randomAddress(), owner: fixture.wallet, amount: 1n };
  const transaction = await fixture.build([token.getApproveInstruction(approval)]);
  expect(why(await connect(proxy.url).evaluate(transaction))).toEqual(["SEC_DELEGATION"]);
});

test("an older node's trailing reads are waited out", async () => {
  const old = await serveChain(fixture.chain, { oldNode: true });
  onTestFinished(() => old.close());
  const proxy = await proxyOf(old.url);
  proxy.inject({ method: "getMultipleAccounts", lagSlots: 2, times: 3 });
  expect([why(await connect(proxy.url).evaluate(payment)), proxy.count("getMultipleAccounts")]).toEqual([[], 4]);
});
