import { afterAll, expect } from "vitest";
import { fundedKey, startFixture, usdc } from "../support/chain.js";
import { judge, why } from "../support/judge.js";

/** A local chain for one test file, and an honest payment for other instructions to ride on. */
export async function startPayments() {
  const fixture = await startFixture();
  const { chain } = fixture;
  const thief = await fundedKey(chain);
  afterAll(() => fixture.close());

  async function decide(agent, extra, { intent = `Send 250 USDC to ${fixture.payee}`, policy, prices, ...build } = {}) {
    const transaction = await agent.build([...(await agent.payTokens(usdc(250))), ...extra], build);
    const options = { ...agent.options(policy), ...(prices && { prices: { ...fixture.prices, ...prices } }) };
    const [stated, unstated] = [await judge(options, transaction, intent), await judge(options, transaction)];
    expect(why(stated)).not.toContain("SEC_SIMULATION_FAILED");
    return { stated, unstated };
  }
  return { fixture, chain, thief, decide, other: () => fixture.newWallet() };
}
