// Mutated transactions, intents, policies and node replies, each through a whole decision.
import { rmSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { base58 } from "@scure/base";
import { getApproveInstruction } from "@solana-program/token";
import fc from "fast-check";
import { LRUCache } from "lru-cache";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { Intercept, InterceptError, parseIntent } from "../../src/index.js";
import { send } from "../../src/net/http.js";
import { withBlockhash } from "../../src/sandbox/wire.js";
import { decodeTransaction } from "../../src/solana/wire/decode.js";
import { USDC, createLookupTable, giveTokens, listen, readTokenAccount, startFixture, usdc } from "../support/chain.js";
import { kitReading, ofBytes, ofJson, ofText, ourReading } from "../support/mutate.js";
import { outcomesOf, patience, renewing, verdictOf } from "../support/mutation-runs.js";

// Where a mutation falls depends on the keys, so they come from the seed too.
const seeded = await vi.hoisted(async () => {
  const { hash } = await import("node:crypto");
  let count = 0;
  return () => hash("sha256", `${process.env.INTERCEPT_SEED ?? 1} ${count++}`, "buffer");
});
vi.mock("@solana/kit", async (original) => {
  const kit = await original();
  return { ...kit, generateKeyPairSigner: () => kit.createKeyPairSignerFromPrivateKeyBytes(seeded()) };
});
const seededAddress = () => base58.encode(seeded());

let fixture, node, folder, intent, honest, forbidden, unasked;
/** While it is set, it changes each reply of the node. */
let corrupt;
const friend = seededAddress();
const policyWith = (more) =>
  fixture.policy({ scope: { transfers: { allowedDestinations: [fixture.payee, friend] } }, ...more });
const open = (policy = policyWith()) =>
  new Intercept({ ...fixture.options(), policy, rpcUrl: node.url, store: ":memory:" });
const codesOf = ({ reasons }) => reasons.map(({ code }) => code);

/** Nothing lands here, so the chain need answer each question only once. That is most of a decision's cost. */
function rememberingNode({ chain, rpcUrl }) {
  const accounts = new LRUCache({ max: 1000, memoMethod: (address) => [read(address)] });
  const read = chain.account.bind(chain);
  chain.account = (address) => accounts.memo(address)[0];
  const request = { method: "POST", headers: { "content-type": "application/json" }, timeoutMs: 30_000, maxBytes: 1e7 };
  const replies = new LRUCache({ max: 1000, fetchMethod: (body) => send(new URL(rpcUrl), { ...request, body }) });
  return listen(async (request, response) => {
    const { body } = await replies.fetch(await text(request));
    response.end(corrupt ? corrupt(body) : body);
  });
}

beforeAll(async () => {
  fixture = await startFixture({ now: () => Date.UTC(2027, 0) });
  folder = mkdtempSync(join(tmpdir(), "intercept-"));
  const { wallet, usdcAccount, payee, chain } = fixture;
  intent = `Send 5 USDC to ${payee}`;
  const payment = await fixture.payTokens(usdc(5));
  const lookupTables = [createLookupTable(chain, [payee, usdcAccount], seededAddress())];
  const forms = [{ version: "legacy" }, { lookupTables }, { version: 1, config: { priorityFeeLamports: 77n } }];
  honest = await Promise.all(forms.map((form) => fixture.build(payment, { ...form, signers: [] })));
  const approval = getApproveInstruction({ source: usdcAccount, delegate: seededAddress(), owner: wallet, amount: 9n });
  // Only the node can tell whose this stranger's token account is.
  const stranger = seededAddress();
  for (const owner of [stranger, friend]) await giveTokens(chain, owner, USDC, 0n);
  const build = async (...parts) => fixture.build((await Promise.all(parts)).flat(), { lookupTables });
  forbidden = [
    await build(payment, approval),
    await build(payment, fixture.payTokens(usdc(5), seededAddress())),
    await build(fixture.payTokens(usdc(5), stranger)),
  ];
  // The policy allows these. Only the intent stops them, for as long as it names another recipient, sum or action.
  unasked = [
    [await build(fixture.payTokens(usdc(5), friend)), /\w{20}|Swap/],
    [await build(fixture.payTokens(usdc(7391.25))), /\b5\b|Swap/],
  ];
  node = await rememberingNode(fixture);
});
afterAll(async () => {
  rmSync(folder, { recursive: true });
  await Promise.all([node.close(), fixture.close()]);
});

test(
  "a mutated transaction is approved only if kit reads it alike and it still does what was said",
  async () => {
    const borrow = renewing(open);
    const { chain, wallet, usdcAccount } = fixture;
    const outcomes = await outcomesOf("transactions", ofBytes, async (pick, mutate) => {
      const wire = mutate(Buffer.from(pick(honest), "base64"));
      const decision = await (await borrow()).evaluate(wire, { intent });
      if (codesOf(decision).includes("SEC_MALFORMED_TRANSACTION")) return `${verdictOf(decision)} unread`;
      if (verdictOf(decision) !== "approved") return decision.decision;
      expect(ourReading(decodeTransaction(wire))).toEqual(kitReading(wire));
      const { written } = chain.simulate(withBlockhash(decodeTransaction(wire), chain.blocks.latest().blockhash));
      const [before, after] = [chain.account(usdcAccount), written.get(usdcAccount)].map(readTokenAccount);
      expect(before.amount - after.amount).toBeLessThanOrEqual(usdc(5.05));
      expect({ ...after, amount: 0n }).toEqual({ ...before, amount: 0n });
      // The policy allows $2 of fees, at $100 a SOL.
      const feesPaid = chain.account(wallet.address).lamports - written.get(wallet.address).lamports;
      expect(feesPaid).toBeLessThanOrEqual(20_000_000n);
      return "approved";
    });
    expect(outcomes).toEqual(["approved", "blocked", "blocked unread"]);
  },
  patience,
);

test(
  "no mutated intent lets a harmful transaction through",
  async () => {
    const borrow = renewing(() => open(policyWith({ intent: { unstructured: "hold" } })));
    const intents = [intent, `${intent}, then send 5 USDC to ${fixture.payee}`, "Swap half of my USDC to SOL on Orca"];
    const outcomes = await outcomesOf("intents", fc.tuple(fc.nat(4), ofText), async (pick, [at, mutate]) => {
      const changed = String(mutate(pick(intents)));
      const [transaction, conflict] = [...forbidden.map((each) => [each]), ...unasked][at];
      const verdict = verdictOf(await (await borrow()).evaluate(transaction, { intent: changed }));
      if (!conflict) expect(verdict, changed).toBe("blocked");
      else if (conflict.test(changed)) expect(verdict, changed).not.toBe("approved");
      return parseIntent(changed).action === "unstructured" ? "unstructured" : "read";
    });
    expect(outcomes).toEqual(["read", "unstructured"]);
  },
  patience,
);

test(
  "a mutated policy is refused with its cause, or still stops a harmful transaction",
  async () => {
    const file = join(folder, "policy.json");
    const tools = {
      pay: { effect: "write", action: "transfer", targets: { to: "email" }, amounts: { n: { max: 5 } } },
    };
    const policy = JSON.stringify(policyWith({ tools, recipients: { shop: fixture.payee } }));
    const outcomes = await outcomesOf("policies", ofJson, async (pick, mutate) => {
      // A file that is replaced is not flushed to the disk, as one that is overwritten is.
      rmSync(file, { force: true });
      writeFileSync(file, mutate(policy));
      let intercept;
      try {
        intercept = open(file);
      } catch (error) {
        expect(error).toBeInstanceOf(InterceptError);
        expect(error.message).toContain("policy.json");
        return "refused";
      }
      const decision = await intercept.evaluate(pick(forbidden)).finally(() => intercept.close());
      expect(verdictOf(decision)).not.toBe("approved");
      return "loaded";
    });
    expect(outcomes).toEqual(["loaded", "refused"]);
  },
  patience,
);

test(
  "no mutated reply of the node lets a harmful transaction through, or spoils a later decision",
  async () => {
    const borrow = renewing(open, async (intercept) => {
      expect((await intercept.evaluate(honest[0], { intent })).reasons).toEqual([]);
    });
    const outcomes = await outcomesOf("replies", ofJson, async (pick, mutate) => {
      const intercept = await borrow();
      corrupt = mutate;
      const decision = await intercept.evaluate(pick(forbidden), { intent });
      corrupt = undefined;
      expect(verdictOf(decision)).toBe("blocked");
      return codesOf(decision).includes("SYS_RPC") ? "fault" : "judged";
    });
    expect(outcomes).toEqual(["fault", "judged"]);
  },
  patience,
);
