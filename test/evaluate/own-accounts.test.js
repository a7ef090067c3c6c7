// What a transaction may do with the wallet's own accounts, and where a payment would be lost.
import * as token from "@solana-program/token";
import { describe, expect, test } from "vitest";
import { starterPolicy } from "../../src/policy/starter.js";
import { KNOWN_FEE_RECIPIENTS } from "../../src/registry/fee-accounts.js";
import { Intercept } from "../../src/intercept.js";
import { SOL_MINT, USDC, createMint, giveTokens, randomAddress, sol, usdc } from "../support/chain.js";
import { core, newAccount, newTokenAccount } from "../support/instructions.js";
import { judge, why } from "../support/judge.js";
import { startPayments } from "./honest-payment.js";

const { chain, decide, fixture, other, thief } = await startPayments();

const junk = randomAddress();
createMint(chain, { mint: junk, decimals: 6 });
const close = (account, owner, destination = owner.address) =>
  token.getCloseAccountInstruction({ account, destination, owner });
const underStarter = async (agent, instructions, intent, build) =>
  judge(
    { ...agent.options(), policy: starterPolicy("agent", agent.wallet.address) },
    await agent.build(instructions, build),
    intent,
  );

describe("under the starter policy, with no intent or one that is not read", () => {
  test.each([
    [
      "wrapping SOL",
      async (a) => (await newTokenAccount(chain, a.wallet, SOL_MINT, a.wallet.address, sol(90))).instructions,
    ],
    ["unwrapping SOL", async (a) => [close(await giveTokens(chain, a.wallet.address, SOL_MINT, sol(5)), a.wallet)]],
    ["closing an empty account", async (a) => [close(await giveTokens(chain, a.wallet.address, junk, 0n), a.wallet)]],
    [
      "opening a token account",
      async (a) => (await newTokenAccount(chain, a.wallet, junk, a.wallet.address)).instructions,
    ],
    ["a tip", (a) => a.paySol(sol(0.001), [...KNOWN_FEE_RECIPIENTS][0])],
  ])("%s needs no person", async (_, make) => {
    const agent = await other();
    const instructions = await make(agent);
    for (const intent of [undefined, "Tidy up the wallet"])
      expect(why(await underStarter(agent, instructions, intent))).toEqual([]);
  });

  test("a large tip, a payment and a closing to a stranger are still refused", async () => {
    const agent = await other();
    const empty = await giveTokens(chain, agent.wallet.address, junk, 0n);
    expect(why(await underStarter(agent, agent.paySol(sol(1), [...KNOWN_FEE_RECIPIENTS][0])))).toEqual(["RISK_FEES"]);
    expect(why(await underStarter(agent, agent.paySol(sol(0.001))))).toEqual(["SEC_INTENT_REQUIRED", "mandate"]);
    expect(why(await underStarter(agent, [close(empty, agent.wallet, thief.address)]))).toContain(
      "SEC_FOREIGN_BENEFICIARY",
    );
  });
});

describe("SOL that is locked up in the wallet's own accounts", () => {
  test.each([
    [
      "an existing account for another token",
      async (a) => a.paySol(sol(90), await giveTokens(chain, a.wallet.address, junk, 1n)),
    ],
    [
      "a new account for another token",
      async (a) => (await newTokenAccount(chain, a.wallet, junk, a.wallet.address, sol(90))).instructions,
    ],
    [
      "an account that the wallet then hands to itself",
      async (a) => {
        const { address, instructions } = await newTokenAccount(chain, a.wallet, junk, a.wallet.address, sol(90));
        const authorityType = token.AuthorityType.AccountOwner;
        return [
          ...instructions,
          token.getSetAuthorityInstruction({
            owned: address,
            owner: a.wallet,
            authorityType,
            newAuthority: a.wallet.address,
          }),
        ];
      },
    ],
  ])("is counted and capped in %s", async (_, make) => {
    const agent = await other();
    const decision = await underStarter(agent, await make(agent));
    expect(why(decision)).toEqual(["RISK_DAILY_LIMIT", "RISK_FEES", "RISK_LOSS_LIMIT"]);
    expect(decision.effects.feesUsd).toBeCloseTo(9000, 1);
  });

  test("is counted as the rent of a token account that is far too large", async () => {
    const { address, create } = await newAccount(chain, fixture.wallet, core.token2022, 1_000_000);
    const mint = randomAddress();
    createMint(chain, { mint, decimals: 6, program: core.token2022 });
    const open = token.getInitializeAccount3Instruction(
      { account: address, mint, owner: fixture.wallet.address },
      { programAddress: core.token2022 },
    );
    expect(why((await decide(fixture, [create, open])).stated)).toEqual(["RISK_FEES"]);
  });

  test("is counted as the rent of accounts that the payment does not need, beyond one", async () => {
    const opened = () => newTokenAccount(chain, fixture.wallet, junk, fixture.wallet.address);
    const [first, second] = [await opened(), await opened()];
    const codes = async (...extra) =>
      why((await decide(fixture, extra.flat(), { policy: { risk: { maxFeesUsd: 0.05 } } })).stated);
    expect(await codes(first.instructions)).toEqual([]);
    expect(await codes(first.instructions, second.instructions)).toEqual(["RISK_FEES"]);
    expect(await codes(first.instructions, second.instructions, close(second.address, fixture.wallet))).toEqual([]);
  });
});

test("a sponsor may take back the rent of a temporary account, and no more", async () => {
  const { address, instructions } = await newTokenAccount(chain, thief, SOL_MINT, fixture.wallet.address);
  const refunding = async (lamports) =>
    why(
      (
        await decide(
          fixture,
          [...instructions, close(address, fixture.wallet), ...fixture.paySol(lamports, thief.address)],
          { feePayer: thief },
        )
      ).stated,
    );
  expect(await refunding(chain.rentFor(165))).toEqual([]);
  expect(await refunding(chain.rentFor(165) + 1n)).toEqual(["mandate", "side_effects"]);
});

describe("a recipient that the user named", () => {
  async function paying(to, instructions, what) {
    const intercept = new Intercept({
      ...fixture.options({ scope: { transfers: { allowedDestinations: [], fromRequest: true } } }),
      store: ":memory:",
    });
    const request = `Send ${what} to ${to}`;
    const session = await intercept.openSession({ request });
    const decision = await intercept.evaluate(await fixture.build(instructions), { intent: request, session });
    await intercept.close();
    return [decision.decision, ...why(decision)];
  }
  const HELD = ["requires_approval", "SEC_UNUSABLE_RECIPIENT"];
  const sendSol = (to) => paying(to, fixture.paySol(sol(0.8), to), "0.8 SOL");
  const sendUsdc = async (to) => paying(to, await fixture.payTokens(usdc(80), to), "80 USDC");
  const deadEnds = {
    "a token account": () => giveTokens(chain, randomAddress(), USDC, 0n),
    "a mint": () => {
      const mint = randomAddress();
      createMint(chain, { mint, decimals: 0 });
      return mint;
    },
  };

  test("is paid if it is a wallet, new or not", async () => {
    for (const to of [randomAddress(), thief.address])
      expect([await sendSol(to), await sendUsdc(to)]).toEqual([["approved"], ["approved"]]);
  });

  test.each(Object.entries(deadEnds))("is held if it is %s", async (_, make) => {
    const to = await make();
    expect([await sendSol(to), await sendUsdc(to)]).toEqual([HELD, HELD]);
  });

  test.each(Object.entries(deadEnds))("is held if it is %s that already has a token account", async (_, make) => {
    const to = await make();
    const destination = await giveTokens(chain, to, USDC, 0n);
    const transfer = token.getTransferInstruction({
      source: fixture.usdcAccount,
      destination,
      authority: fixture.wallet,
      amount: usdc(80),
    });
    expect(await paying(to, [transfer], "80 USDC")).toEqual(HELD);
  });

  test("is held if it is USDC's mint, or a program", async () => {
    const program = randomAddress();
    chain.setAccount(program, { owner: core.loaderV3, data: Buffer.alloc(36) });
    expect([await sendSol(USDC), await sendUsdc(program), await sendUsdc(core.token)]).toEqual([HELD, HELD, HELD]);
  });
});

test("a burn waits for a person if the intent states it, and is blocked otherwise", async () => {
  const agent = await other();
  const account = await giveTokens(chain, agent.wallet.address, junk, 100_000_000n);
  const burn = token.getBurnInstruction({ account, mint: junk, authority: agent.wallet, amount: 100_000_000n });
  const codes = async (intent) => why(await underStarter(agent, [burn, close(account, agent.wallet)], intent));
  expect(await codes(`Burn 100 ${junk}`)).toEqual(["SEC_BURN"]);
  expect(await codes(`Burn 10 ${junk}`)).toContain("amount");
  expect(await codes("Tidy up the wallet")).toContain("mandate");
});
