// INTERCEPT_MUTATIONS sets how many mutations test/stress runs in all, and INTERCEPT_SEED which.
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished } from "vitest";

/** A request or an answer takes a session and four to six decisions, where the others take one. */
const SHARES = { transactions: 0.3, intents: 0.2, policies: 0.2, replies: 0.2, requests: 0.05, answers: 0.05 };
const TOTAL = Number(process.env.INTERCEPT_MUTATIONS ?? 8000);
const settings = { seed: Number(process.env.INTERCEPT_SEED ?? 1), endOnFailure: true, timeout: 30_000 };
export const patience = 60_000 + TOTAL * 20;
/** What a decision says when our own code threw. */
const CRASH = /could not be (read|recorded)/;
const USES_PER_STORE = 250;

/** Runs the property, and returns the outcomes that it met, so that a run which reached nothing fails. */
export async function outcomesOf(kind, mutations, check) {
  const counts = {};
  const property = fc.asyncProperty(fc.nat(11), mutations, async (pick, mutation) => {
    const outcome = await check((choices) => choices[pick % choices.length], mutation);
    counts[outcome] = (counts[outcome] ?? 0) + 1;
  });
  await fc.assert(property, { ...settings, numRuns: Math.ceil(TOTAL * SHARES[kind]) });
  if (process.env.INTERCEPT_MUTATIONS) console.log(kind, JSON.stringify(counts));
  return Object.keys(counts).sort();
}

export function verdictOf({ decision, reasons }) {
  expect(reasons.map(({ message }) => message).join()).not.toMatch(CRASH);
  return decision;
}

/**
 * Gives the function that lends an `Intercept`. A store keeps all that it was told, so it is replaced now and then.
 * `inspect` sees each before it closes.
 */
export function renewing(open, inspect) {
  let intercept;
  let uses = 0;
  async function retire() {
    if (intercept) await inspect?.(intercept);
    await intercept?.close();
    // Native memory is freed only between turns of the event loop.
    await setImmediate();
  }
  onTestFinished(retire);
  return async () => {
    if (uses++ % USES_PER_STORE === 0) intercept = await retire().then(open);
    return intercept;
  };
}
