// By how much an order moves a date: "back by a week", "two days later".
import type { Permit } from "../../policy/permits.js";
import { own } from "../../policy/json-record.js";
import type { Clause } from "./clause.js";
import { wordsIn } from "./terms.js";

/** The fewest and the most days in each unit. A few hours may pass midnight. */
const DAYS: Record<string, [number, number]> = {
  minute: [0, 1 / 1440],
  hour: [0, 1 / 24],
  day: [1, 1],
  week: [7, 7],
  month: [28, 31],
  year: [365, 366],
};

const EARLIER = /\b(?:earlier|sooner|bring|pull|shorten)\b/;
const LATER = /\b(?:later|postpone|delay|extend|push)\b/;

export function shiftIn({ terms }: Clause): Permit["shiftDays"] {
  const [shift, other] = terms.flatMap(({ word }, at) => {
    const [days, count] = [own(DAYS, word.replace(/s$/, "")), terms[at - 1]];
    const isShift =
      /^(?:by|back|forward|out|up)$/.test(terms[at - 2]?.word ?? "") ||
      /^(?:later|earlier|back|forward)\b/.test(wordsIn(terms.slice(at + 1, at + 2)));
    const times = /^(?:an?|another)$/.test(count?.word ?? "") ? 1 : Number(count?.amount?.value);
    return days && isShift && times > 0 ? { least: Math.floor(days[0] * times), most: Math.ceil(days[1] * times) } : [];
  });
  if (!shift || other) return undefined;
  const said = wordsIn(terms);
  const later: [number, number] = [shift.least, shift.most];
  const earlier: [number, number] = [-shift.most, -shift.least];
  // "Move it back" is said for both.
  return EARLIER.test(said) ? [earlier] : LATER.test(said) ? [later] : [earlier, later];
}
