// A swap whose lookup tables are new is judged from the simulation's balances, and must get the same decision.
import { base58 } from "@scure/base";
import {
  getBase64EncodedWireTransaction,
  getCompiledTransactionMessageDecoder,
  getCompiledTransactionMessageEncoder,
  getTransactionDecoder,
} from "@solana/kit";
import { expect, onTestFinished, test } from "vitest";
import demo from "../../src/demo/recordings.json";
import { Intercept } from "../../src/intercept.js";
import { PROGRAMS } from "../../src/registry/programs.js";
import { serveRecording } from "../../src/sandbox/recorded-node.js";
import { Observer } from "../../src/solana/chain/observer.js";
import { Rpc } from "../../src/solana/chain/rpc.js";
import { decodeTransaction } from "../../src/solana/wire/decode.js";
import { resolveMessage } from "../../src/solana/wire/resolve.js";
import fixtures from "../fixtures/swap-recordings.json";
import { startFaultProxy } from "../support/chain.js";
import { bytes, discriminator, u16, u64 } from "../support/programs.js";

const recordings = { ...demo, ...fixtures };
const dataOf = (account) => Buffer.from(account?.data ?? "", "base64");

function accountsOf({ transaction, before }) {
  const message = decodeTransaction(Buffer.from(transaction, "base64"));
  const tables = new Map(message.lookups.map(({ table }) => [table, dataOf(before[table]).subarray(56)]));
  const { keys, writable } = resolveMessage(message, tables);
  const loaded = keys.slice(message.staticKeys.length);
  const isWritable = (key) => writable.includes(key);
  return { keys, writable: loaded.filter(isWritable), readonly: loaded.filter((key) => !isWritable(key)) };
}

/** The recording as a current node would answer. */
function withBalances(recording) {
  const { keys, ...loadedAddresses } = accountsOf(recording);
  const after = { ...recording.before, ...recording.after };
  const lamports = (state) => keys.map((key) => state[key]?.lamports ?? 0);
  const tokens = (state) =>
    keys.flatMap((key, accountIndex) => {
      const data = dataOf(state[key]);
      if (!state[key]?.owner.startsWith("Token") || !(data.length === 165 || data[165] === 2)) return [];
      const [mint, owner] = [0, 32].map((at) => base58.encode(data.subarray(at, at + 32)));
      const uiTokenAmount = { amount: String(data.readBigUInt64LE(64)) };
      return { accountIndex, mint, owner, programId: state[key].owner, uiTokenAmount };
    });
  const simulation = {
    ...recording.simulation,
    loadedAddresses,
    preBalances: lamports(recording.before),
    postBalances: lamports(after),
    preTokenBalances: tokens(recording.before),
    postTokenBalances: tokens(after),
  };
  return { ...recording, simulation };
}

async function decide(recording, method = "evaluate") {
  const node = await serveRecording(recording);
  const proxy = await startFaultProxy(node.url);
  onTestFinished(() => Promise.all([proxy.close(), node.close()]));
  const policy = {
    version: "1",
    agent: "trader",
    wallet: recording.wallet,
    scope: { actions: ["swap"], assets: ["USDC", "SOL"] },
    security: { allowedProtocols: ["jupiter", "orca", "okx"] },
    risk: { maxTransactionUsd: 25_000, dailySpendLimitUsd: 100_000, maxFeesUsd: 5 },
  };
  const signer = { address: recording.wallet, signTransactions: () => Promise.reject(new Error("We lack the key.")) };
  const intercept = new Intercept({ policy, rpcUrl: proxy.url, prices: recording.prices, signer, store: ":memory:" });
  const { decision, reasons, effects } = await intercept[method](recording.transaction).finally(() =>
    intercept.close(),
  );
  return { verdict: { decision, reasons, effects }, trips: proxy.requests.length };
}

test.each(Object.keys(recordings))("%s gets the same decision from balances as from reads", async (name) => {
  expect((await decide(withBalances(recordings[name]))).verdict).toEqual((await decide(recordings[name])).verdict);
});

test.each(["jupiter-route", "jupiter-two-hops", "jupiter-shared-accounts", "jupiter-with-tip", "jupiter-exact-out"])(
  "%s takes one round trip at first sight, and two on an older node",
  async (name) => {
    expect(await decide(withBalances(recordings[name]))).toMatchObject({ verdict: { decision: "approved" }, trips: 1 });
    expect(await decide(recordings[name])).toMatchObject({ verdict: { decision: "approved" }, trips: 2 });
  },
);

const route = recordings["jupiter-route"];
const loadedWith = (isWanted) => accountsOf(route).writable.find((key) => isWanted(route.before[key]));
const vault = loadedWith((account) => account?.owner === PROGRAMS.core.token);
const pool = loadedWith((account) => account?.owner === PROGRAMS.orca.orcaWhirlpool);

test("a loaded token account of the wallet is read", async () => {
  const owned = (state) => {
    const data = dataOf(state[vault]);
    data.set(base58.decode(route.wallet), 32);
    return { ...state, [vault]: { ...state[vault], data: data.toString("base64") } };
  };
  const recording = { ...route, before: owned(route.before), after: owned(route.after) };
  const { verdict, trips } = await decide(withBalances(recording));
  expect(trips).toBe(2);
  expect(verdict).toEqual((await decide(recording)).verdict);
});

test("a loaded account that a call does more with than move tokens is read", async () => {
  const info = { nonceAccount: pool, nonceAuthority: route.wallet, newAuthorized: vault };
  const call = { programId: PROGRAMS.core.system, parsed: { type: "authorizeNonce", info }, stackHeight: 2 };
  const innerInstructions = structuredClone(route.simulation.innerInstructions);
  const isSwap = ({ instructions }) => instructions.some(({ programId }) => programId === PROGRAMS.orca.orcaWhirlpool);
  innerInstructions.find(isSwap).instructions.push(call);
  const { verdict, trips } = await decide(
    withBalances({ ...route, simulation: { ...route.simulation, innerInstructions } }),
  );
  expect([verdict.reasons.map(({ code }) => code), trips]).toEqual([["SEC_AUTHORITY_CHANGE"], 2]);
});

/** The recording with another instruction in place of Jupiter's. */
function withRouter(recording, change) {
  const { messageBytes, signatures } = getTransactionDecoder().decode(Buffer.from(recording.transaction, "base64"));
  const message = getCompiledTransactionMessageDecoder().decode(messageBytes);
  const { staticAccounts, instructions } = message;
  change(
    instructions.find((each) => staticAccounts[each.programAddressIndex] === PROGRAMS.jupiter.jupiterV6),
    staticAccounts,
  );
  const changed = { signatures, messageBytes: getCompiledTransactionMessageEncoder().encode(message) };
  return { ...recording, transaction: getBase64EncodedWireTransaction(changed) };
}

const withSystemProgram = withRouter(route, ({ accountIndices }) =>
  accountIndices.push(accountsOf(route).keys.indexOf(PROGRAMS.core.system)),
);

test.each([
  ["required", "not given", true, route],
  ["where possible", "given", true, withSystemProgram],
  ["where possible", "not given", false, route],
  [undefined, "given", false, withSystemProgram],
])(
  "with assertions %s and the System program %s, a loaded account that could be a small nonce account is read: %s",
  async (assertions, _, isRead, { transaction }) => {
    const small = (state) =>
      Object.fromEntries(
        Object.entries(state).map(([key, account]) => [
          key,
          account?.owner === PROGRAMS.orca.orcaWhirlpool ? { ...account, lamports: 5_000_000 } : account,
        ]),
      );
    const node = await serveRecording(
      withBalances({ ...route, transaction, before: small(route.before), after: small(route.after) }),
    );
    onTestFinished(() => node.close());
    const rpc = new Rpc(node.url);
    const options = { wallet: route.wallet, assertions, also: [], likelyMints: [], deadline: rpc.deadline() };
    const { before } = await new Observer(rpc).observe(decodeTransaction(Buffer.from(transaction, "base64")), options);
    expect(before.has(pool)).toBe(isRead);
  },
);

test.each([
  ["swap", "evaluate", []],
  ["swap_tob_v3", "evaluate", ["SEC_UNCHECKED_PROGRAM"]],
  ["swap_tob_v3", "sign", ["SEC_CANNOT_SIGN"]],
])("OKX's %s into SOL, with no assertion, gets from %s %j", async (name, method, codes) => {
  const recording = withRouter(route, (instruction, keys) => {
    const terms = Buffer.from(instruction.data).subarray(-19);
    keys[instruction.programAddressIndex] = PROGRAMS.okx.okxRouterV2;
    instruction.accountIndices.shift();
    instruction.data = bytes(discriminator(name), u64(7), terms.subarray(0, 16), u16(50));
  });
  const { verdict } = await decide(recording, method);
  expect(verdict.reasons.map(({ code }) => code)).toEqual(codes);
});

test("token balances that the node leaves out are read", async () => {
  const { simulation, ...rest } = withBalances(route);
  const recording = { ...rest, simulation: { ...simulation, preTokenBalances: [], postTokenBalances: [] } };
  expect(await decide(recording)).toMatchObject({ verdict: { decision: "approved" }, trips: 2 });
});
