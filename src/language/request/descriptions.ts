// How an order describes a record or a person that it gives no id for.
import type { Permit } from "../../policy/permits.js";
import { keyWords, words } from "../words.js";
import { type Clause, WARNINGS, isSpoken } from "./clause.js";
import { choiceIn } from "./answers.js";
import { PRICES, comparisonsIn } from "./comparisons.js";
import { FILLERS, splitDates } from "./qualifiers.js";
import { wordsIn } from "./terms.js";

const PICKS: [RegExp, Permit["pick"]][] = [
  [/\b(?:last|latest|newest|most recent)\b(?! (?:\d|few|week|month|year|time|night))/, "last"],
  [/\b(?:first|earliest|oldest)\b(?!$| one)/, "first"],
  [/\bnext\b(?! (?:\d|week|month|year|\w+day))/, "next"],
];
const SIZES = ["size", "amount", "value", "total"];
const RANKS: [RegExp, NonNullable<Permit["rank"]>][] = [
  [/\b(?:largest|biggest)\b/, { takes: "most", by: SIZES }],
  [/\bsmallest\b/, { takes: "least", by: SIZES }],
  [/\b(?:most expensive|priciest)\b/, { takes: "most", by: PRICES }],
  [/\b(?:cheapest|least expensive)\b/, { takes: "least", by: PRICES }],
  [/\b(?:best|top|highest).rated\b/, { takes: "most", by: ["rating"] }],
];
const NO_DESCRIPTION = words(`last latest newest most recent first earliest oldest next second third fourth fifth rid
  largest biggest smallest expensive priciest cheapest least rated highest lowest`);
const STARTS_ASIDE = words("from about regarding re by");
const STARTS_MESSAGE = words("that saying say");
const WROTE = /^\S+(?: \S+)? (?:(?:has|just) )?(?:e-?mailed|mailed|wrote|messaged|sent me an? (?:e?mail|message))\b/;
const REPLIES = /^(?:reply|respond|answer)\b|\bback\b/;

type Part = "object" | "goal" | "aside" | "message";

/** Each key word with its part in the clause. In "forward Ann's mail to Bo", Ann is an aside and Bo the goal. */
function partsOf(clause: Clause): { word: string; part: Part }[] {
  const { verbAt, actions } = clause;
  const speaks = actions.includes("send");
  const tells = /^(?:tell|ask|remind|inform|notify) (?!whoever)/.test(wordsIn(clause.terms.slice(verbAt, verbAt + 2)));
  let part: Part = "object";
  return splitDates(clause).rest.flatMap(({ word, text, shape, mark }, at, terms) => {
    if (at <= verbAt || word === "#date" || part === "message") return [];
    // "Assigned to Bo" describes the object.
    if ((word === "to" && !/..ed$/.test(at > verbAt + 1 ? (terms[at - 1]?.word ?? "") : "")) || word === "into")
      part = at <= verbAt + 2 && speaks ? "object" : "goal";
    else if (STARTS_ASIDE.has(word)) part = "aside";
    else if (/^(?:in|with|cc)$/.test(word)) part = "object";
    // "Tell Ann Bo is late" is not for Bo.
    const startsRemark =
      tells && at > verbAt + 1 && /^(?:is|are|was|has|will|the|a|i|we|to|my|it's|i'm|we're)$/.test(word);
    if (startsRemark || (tells && at > verbAt + 1 && /^(?:is|are|was|has|will)$/.test(terms[at + 1]?.word ?? "")))
      part = "message";
    const isDictated = word === "" && /^(?:with|saying)$/.test(terms[at - 1]?.word ?? "");
    if (speaks && (isDictated || (STARTS_MESSAGE.has(word) && at > verbAt + 1))) part = "message";
    // What follows a comma is a remark, and no description.
    if (terms[at - 1]?.mark === "," && at > verbAt + 2 && part === "object" && verbAt >= 0 && word !== "and")
      part = "goal";
    const own = /['’]s$/.test(text) && !REPLIES.test(wordsIn(terms.slice(verbAt))) ? "aside" : part;
    if (speaks && mark.includes(":")) part = "message";
    const said =
      shape === "plain" && own !== "message" && !FILLERS.has(word)
        ? word === "new" && part !== "goal" && /^(?:are|is|still|all)$/.test(terms[at - 1]?.word ?? "")
          ? [word]
          : keyWords(text)
        : [];
    return said.map((each) => ({ word: each, part: own }));
  });
}

/** The words that the user gave for a message to carry: in quotes after "with" or "saying". */
function dictatedIn({ terms, actions }: Clause): string | undefined {
  const isCued = (at: number) => /^(?:with|saying|say|message|text|reply)$/.test(terms[at - 1]?.word ?? "");
  const quote = terms.find(({ word, text }, at) => word === "" && isCued(at) && !/[{<]/.test(text));
  return actions.includes("send") ? quote?.text : undefined;
}

/** Of "Bo Lee is ill", only Bo Lee can be the "him" of what follows. */
function subjectOf(clause: Clause): ReturnType<typeof partsOf> {
  const { mood, terms } = clause;
  const end = terms.findIndex(({ word }) => /^(?:is|are|was|has|just|will|won't|isn't|left|needs?|wants?)$/.test(word));
  const isAbout =
    (mood === "statement" || mood === "doubt") && end > 0 && !terms.some(({ word }) => WARNINGS.has(word));
  return isAbout ? partsOf({ ...clause, terms: terms.slice(0, end) }) : [];
}

/** "If we have not heard from Bo, mark him lost" speaks of Bo. "Do not touch Bo" rules him out. */
const maySpeakOf = (clause: Clause): boolean =>
  isSpoken(clause) || /^(?:have|has|did|is|are)n't\b/.test(wordsIn(clause.terms));

/** "The second largest" and "the three largest" are not the largest. */
function rankIn(said: string): Permit["rank"] {
  if (/\b(?:second|third|next|two|three|\d+\w*)[ -](?:\w+est|most|least)\b/.test(said)) return undefined;
  const [, end, field] = /\b(highest|lowest) (?!rated)(\w+)/.exec(said) ?? [];
  if (field) return { takes: end === "highest" ? "most" : "least", by: keyWords(field) };
  return RANKS.find(([pattern]) => pattern.test(said))?.[1];
}

/** `history` is what was said just before, for an order that says "her" or "it", or leaves out whom it is for. */
export function descriptionOf(order: Clause, history: readonly Clause[], next?: Clause): Partial<Permit> {
  const earlier = history.slice(-3);
  const own = partsOf(order);
  const said = wordsIn(order.terms.slice(order.verbAt));
  const lent = earlier.filter(isSpoken).flatMap(partsOf);
  const namesNobody = !own.some(({ part }) => part === "goal") || /\b(?:to|with) (?:him|her|them)\b/.test(said);
  const isPronoun =
    /^\S+ (?:\S+ )?(?:it|him|her|them|his|their)\b/.test(said) || /\bwith (?:him|her|them)\b/.test(said);
  const comparisons = comparisonsIn(order);
  const describes = (word: string) => !NO_DESCRIPTION.has(word) && !comparisons.some(({ said }) => said.includes(word));
  const select = (parts: typeof own, other: Part) =>
    parts.filter(({ word, part }) => part !== other && describes(word)).map(({ word }) => word);
  const picked = [said, ...(isPronoun ? earlier.map(({ terms }) => wordsIn(terms)) : [])].join(" ");
  const subject = earlier.flatMap(subjectOf);
  // In "Bo needs the notes. Forward them", Bo is whom it is for, and the notes are the thing.
  const things = earlier.flatMap((each) => {
    const from = each.terms.findIndex(
      ({ word }, at) =>
        /^(?:the|my|all)$/.test(word) && /^(?:needs?|wants?|over)$/.test(each.terms[at - 1]?.word ?? ""),
    );
    return from > 0 && isSpoken(each) ? partsOf({ ...each, terms: each.terms.slice(from) }) : [];
  });
  // "Add a lead and assign it to Bo" may be done in one call.
  const isAssigned =
    order.actions.includes("create") &&
    /^(?:assign|give) (?:it|them|him|her) to /.test(wordsIn(next?.terms.slice(next.verbAt) ?? []));
  const assignee = next && isAssigned ? partsOf(next) : [];
  // In "find the open tickets and close them", they are what was looked for.
  const sought = earlier
    .slice(-1)
    .flatMap((each) => (each.mood === "order" && each.actions.length === 0 ? partsOf(each) : []));
  const referent = [things, sought, subject].find((parts) => parts.length > 0) ?? lent;
  return {
    describes: select(isPronoun ? [...own, ...referent] : own, "goal"),
    people: select(
      namesNobody && (isPronoun || !order.actions.includes("send")) ? [...own, ...lent, ...assignee] : own,
      "aside",
    ),
    pick: choiceIn(said) ?? PICKS.find(([pattern]) => pattern.test(picked))?.[1],
    clues:
      isPronoun ||
      own.length === 0 ||
      (/\b(?:the|that|its|their|ones?)\b/.test(said) && !/\b(?:other|another|rest|else)\b/.test(said))
        ? history
            .filter(maySpeakOf)
            .slice(-6)
            .map((each) => select(partsOf(each), "goal"))
            .reverse()
        : [],
    rank: rankIn(picked),
    filters: comparisons.length > 0 ? comparisons.map(({ filter }) => filter) : undefined,
    isReply:
      REPLIES.test(said) ||
      (/\b(?:him|her|them)\b/.test(said) && earlier.some(({ terms }) => WROTE.test(wordsIn(terms)))),
    isForSelf: /^\S+ (?:me|myself)\b|\bto (?:me|myself|my (?:own )?(?:e-?mail|inbox))\b(?! and)/.test(said),
    text: dictatedIn(order),
  };
}
