// "With at least 3 years of experience" tests the field that the words beside the number name.
import type { Filter } from "../../policy/permits.js";
import type { Clause } from "./clause.js";
import { keyWordsIn, wordsIn } from "./terms.js";

export const PRICES = ["price", "cost", "amount", "total"];
const COMPARES = /^(?:at (least|most)|(?:(more|greater|higher)|\w+) than|(over|above)|under|below) /;
/** Beside these actions, a number bounds a sum or is part of a message. */
const TAKES_NUMBER = /^(?:transfer|book|swap|send)$/;
const MARGIN = 1e-6;

/** Each test, with the words that state it. */
export function comparisonsIn({ terms: all, verbAt, actions }: Clause): { filter: Filter; said: string[] }[] {
  if (actions.some((action) => TAKES_NUMBER.test(action)) && !actions.includes("verb:forward")) return [];
  const terms = all.slice(verbAt + 1);
  return terms.flatMap((_, at) => {
    const [found = "", end, greater = "", over = greater] = COMPARES.exec(wordsIn(terms.slice(at, at + 3))) ?? [];
    const own = terms.slice(at, at + found.split(" ").length);
    const amount = own.find((term) => term.amount)?.amount;
    if (!found || !amount) return [];
    const [before, after] = [terms.slice(Math.max(0, at - 4), at), terms.slice(at + own.length, at + own.length + 3)];
    const beside = keyWordsIn([...after, ...before.reverse()]);
    const field = amount.unit.kind === "currency" ? [...PRICES, "value", ...beside] : beside;
    const isAbove = end === "least" || over !== "";
    const bound = (Number(amount.value) + (end ? MARGIN : 0) * (isAbove ? -1 : 1)).toFixed(6);
    return { filter: isAbove ? { field, above: bound } : { field, below: bound }, said: keyWordsIn(own) };
  });
}
