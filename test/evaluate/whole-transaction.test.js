// What is judged of a transaction as a whole: its fees, programs, nonce, tables and signers.
import { getSetComputeUnitLimitInstruction, getSetComputeUnitPriceInstruction } from "@solana-program/compute-budget";
import * as system from "@solana-program/system";
import { AuthorityType, getSetAuthorityInstruction } from "@solana-program/token";
import { expect, test } from "vitest";
import { KNOWN_FEE_RECIPIENTS } from "../../src/registry/fee-accounts.js";
import { PROGRAMS } from "../../src/registry/programs.js";
import { USDC, createLookupTable, createNonce, randomAddress, sol } from "../support/chain.js";
import { core, newTokenAccount, raw, readonly, signing } from "../support/instructions.js";
import { judge, why } from "../support/judge.js";
import { startPayments } from "./honest-payment.js";

const { chain, decide, fixture, other, thief } = await startPayments();

test.each(["legacy", 0, 1])("a priority fee is counted and capped in version %s", async (version) => {
  const bid = (lamports) =>
    version === 1
      ? decide(fixture, [], { version, config: { priorityFeeLamports: lamports } })
      : decide(
          fixture,
          [
            getSetComputeUnitLimitInstruction({ units: 1_000_000 }),
            getSetComputeUnitPriceInstruction({ microLamports: lamports }),
          ],
          { version },
        );
  const { stated } = await bid(sol(0.01));
  expect([why(stated), stated.effects.feesUsd]).toEqual([[], expect.closeTo(1.0005, 6)]);
  expect(why((await bid(sol(1))).stated)).toEqual(["RISK_FEES"]);
});

test("tips and rent for others are capped together", async () => {
  const extra = [
    ...fixture.paySol(sol(0.001), [...KNOWN_FEE_RECIPIENTS][1]),
    ...(await newTokenAccount(chain, fixture.wallet, USDC, thief.address)).instructions,
  ];
  expect(why((await decide(fixture, extra, { policy: { risk: { maxFeesUsd: 0.22 } } })).stated)).toEqual(["RISK_FEES"]);
});

test("the wallet is not made the target of an account creation", async () => {
  const agent = await other();
  const everything = agent.paySol(chain.account(agent.wallet.address).lamports);
  const create = system.getCreateAccountInstruction({
    payer: thief,
    newAccount: agent.wallet,
    space: 0,
    lamports: sol(1),
    programAddress: core.token,
  });
  expect(why((await decide(agent, [...everything, create], { feePayer: thief })).unstated)).toEqual([
    "SEC_AUTHORITY_CHANGE",
  ]);
});

test("an unknown program does not get the wallet's signature, even if it does nothing", async () => {
  const program = randomAddress();
  chain.setAccount(program, chain.account(core.memoV1));
  const { unstated } = await decide(fixture, [raw(program, [signing(fixture.wallet)], Buffer.from("hi"))]);
  expect(why(unstated)).toEqual(["SEC_PROTOCOL_NOT_ALLOWED"]);
});

test.each([
  ["a multisig", PROGRAMS.squads.squadsV4],
  ["a smart account", PROGRAMS.swig.swig],
  ["an NFT with no token balance", PROGRAMS.metaplex.mplCore],
  ["a swap venue", PROGRAMS.orca.orcaWhirlpool],
])("allowing %s does not allow its every instruction", async (_name, program) => {
  chain.setAccount(program, chain.account(core.memoV1));
  const { unstated } = await decide(fixture, [
    raw(program, [signing(fixture.wallet)], Buffer.from("unknown instruction")),
  ]);
  expect(why(unstated)).toEqual(["SEC_UNKNOWN_INSTRUCTION"]);
});

test("the recipient is the account's owner, not whoever its address derives from", async () => {
  const [agent, payee] = [await other(), await other()];
  await payee.run([
    getSetAuthorityInstruction({
      owned: payee.usdcAccount,
      owner: payee.wallet,
      authorityType: AuthorityType.AccountOwner,
      newAuthority: thief.address,
    }),
  ]);
  const options = agent.options({ scope: { transfers: { allowedDestinations: [payee.wallet.address] } } });
  const decision = await judge(options, await agent.build(await agent.payTokens(1n, payee.wallet.address)));
  expect([why(decision), decision.effects.actions[0].to]).toEqual([["mandate"], thief.address]);
});

test("a durable nonce is blocked unless the policy allows it", async () => {
  const nonce = await createNonce(chain, fixture.wallet);
  chain.advance();
  const transaction = await fixture.build([nonce.advance, ...fixture.paySol(1n)], { blockhash: nonce.value() });
  expect(why(await judge(fixture.options(), transaction))).toEqual(["SEC_DURABLE_NONCE"]);
  expect(why(await judge(fixture.options({ security: { durableNonces: "allow" } }), transaction))).toEqual([]);
});

test("lookup tables give all their writable entries first", async () => {
  const tables = (reference, paid) => [createLookupTable(chain, [reference]), createLookupTable(chain, [paid])];
  const pay = async (reference, paid) => {
    const [instruction] = fixture.paySol(sol(1), paid);
    const withReference = { ...instruction, accounts: [...instruction.accounts, readonly(reference)] };
    return why(
      await judge(fixture.options(), await fixture.build([withReference], { lookupTables: tables(reference, paid) })),
    );
  };
  expect(await pay(thief.address, fixture.payee)).toEqual([]);
  expect(await pay(fixture.payee, thief.address)).toEqual(["mandate"]);
});

test("a missing table or entry is blocked", async () => {
  const table = createLookupTable(chain, [thief.address, fixture.payee]);
  const transaction = await fixture.build(fixture.paySol(1n), { lookupTables: [table] });
  createLookupTable(chain, [thief.address], table);
  expect((await judge(fixture.options(), transaction)).reasons[0].message).toContain("does not have");
  chain.setAccount(table, { owner: core.system, data: Buffer.of() });
  expect((await judge(fixture.options(), transaction)).reasons[0].message).toContain("does not exist");
});

test("a blocked address is refused, although the mandate allows it", async () => {
  const { unstated } = await decide(fixture, [], { policy: { security: { blockedAddresses: [fixture.payee] } } });
  expect(why(unstated)).toEqual(["SEC_BLOCKED_ADDRESS"]);
});

test("a transaction for another wallet is blocked", async () => {
  const stranger = await other();
  expect(why(await judge(fixture.options(), await stranger.build(stranger.paySol(sol(50), thief.address))))).toEqual([
    "SEC_WALLET_NOT_SIGNER",
  ]);
});

test("a fee payer need not have signed, and its fee is not the wallet's", async () => {
  const { stated } = await decide(fixture, [], { feePayer: thief.address, signers: [fixture.wallet] });
  expect([why(stated), stated.effects.feesUsd]).toEqual([[], 0]);
});
