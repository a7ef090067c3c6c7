import * as token2022 from "@solana-program/token-2022";
import { describe, expect, test } from "vitest";
import { createMint2022, randomAddress, sol, usdc } from "../support/chain.js";
import { key } from "../support/instructions.js";
import { judge, why } from "../support/judge.js";
import { startPayments } from "./honest-payment.js";

const { chain, fixture } = await startPayments();

describe("Token-2022", () => {
  async function sending(extensions, raw, stated, price = 1) {
    const { mint, mintTo } = await createMint2022(chain, { extensions });
    await mintTo(fixture.wallet.address, usdc(1000));
    const options = { ...fixture.options({ scope: { assets: [mint] } }), prices: { ...fixture.prices, [mint]: price } };
    return judge(
      options,
      await fixture.build(await fixture.payTokens(raw, fixture.payee, mint)),
      `Send ${stated} ${mint} to ${fixture.payee}`,
    );
  }
  const authority = randomAddress();

  test("scaled amounts are compared as displayed", async () => {
    const scaled = [
      token2022.extension("ScaledUiAmountConfig", {
        authority,
        multiplier: 2,
        newMultiplier: 2,
        newMultiplierEffectiveTimestamp: 0n,
      }),
    ];
    expect(why(await sending(scaled, usdc(5), 10))).toEqual([]);
    expect(why(await sending(scaled, usdc(10), 10))).toEqual(["amount"]);
  });

  test("a transfer fee is part of what leaves", async () => {
    const fee = { epoch: 0n, maximumFee: usdc(100), transferFeeBasisPoints: 500 };
    const config = {
      transferFeeConfigAuthority: authority,
      withdrawWithheldAuthority: authority,
      withheldAmount: 0n,
      olderTransferFee: fee,
      newerTransferFee: fee,
    };
    const decision = await sending([token2022.extension("TransferFeeConfig", config)], usdc(100), 100);
    expect([why(decision), decision.effects.worstCaseUsd]).toEqual([[], 100]);
  });

  test("a mint with long metadata is read whole", async () => {
    const {
      mint,
      authority: issuer,
      mintTo,
    } = await createMint2022(chain, {
      extensions: [token2022.extension("MetadataPointer", { authority, metadataAddress: authority })],
    });
    await mintTo(fixture.wallet.address, 5n);
    const account = chain.account(mint);
    chain.setAccount(mint, {
      ...account,
      lamports: sol(1),
      data: Buffer.concat([
        account.data,
        Buffer.of(19, 0, 0, 8),
        Buffer.alloc(2048),
        Buffer.of(25, 0, 56, 0),
        key(issuer.address),
        Buffer.from(Float64Array.of(3, 0, 3).buffer),
      ]),
    });
    const { effects } = await judge(
      fixture.options(),
      await fixture.build(await fixture.payTokens(5n, fixture.payee, mint)),
    );
    expect(effects.actions[0].in.amount).toBe("0.000015");
  });

  test("an outflow with no price is never counted as nothing", async () => {
    expect(why(await sending([], 1n, "0.000001", 0))).toEqual(["RISK_PRICE_MISSING"]);
  });
});
