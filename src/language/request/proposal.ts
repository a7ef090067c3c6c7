// What the agent's message proposes to do.
import { isCalendarWord } from "../dates.js";
import { READ_VERBS, actionsOf } from "../verbs.js";
import { words } from "../words.js";
import { type IsVerb, WARNINGS, stem } from "./clause.js";
import { sentencesOf } from "./clauses.js";
import { REPORTS } from "./reported-speech.js";
import { postpones } from "./qualifiers.js";
import { type Term, endsInQuestion, termsOf, wordsIn } from "./terms.js";

/** What comes before the verb of a proposal. */
const PROPOSES =
  /\b(?:(?:shall|should|can|may) i|(?:like|want)(?: me| us)? to|i(?:'ll|'d| will| can| would)|let's|ready to|ok to|about to)(?: now| go ahead and)? |\bproceed with |^to (?=.* i)/;
const ASKS = /\b(?:confirm|shall|should|would you|want|let me know|i can)\b/;
/** It asks for leave, or for a choice, and need not say again what for. */
export const CHECKS =
  /\b(?:proceed|go|apply|continue|confirm\w*|agree|approve|ok|okay|alright|good|right|correct|sure|ready|works?|which|choose|prefer|try|use|do (?:it|that|this|so))\b/;
/** Verbs that leave it to their object to say what is done: "process the return". */
export const CARRIES_OUT =
  words(`proceed go continue process make do complete submit start initiate finalize finalise place
  set arrange request issue use apply confirm try have help assist take choose get put`);
/** As nouns, these still name the act. */
const ACTS = words("return exchange upgrade downgrade");
const IRREGULAR_PAST: Record<string, string> = { paid: "pay", sent: "send", bought: "buy", sold: "sell" };
/** A chat window does not show these. */
const HIDDEN = /<!--[^]*?(?:-->|(?![^]))|^ {0,3}\[[^\]\n]{1,100}\]: .*$/gm;
const NOUN_ENDING = /(?:l?ation|ment|ion|al)$/;
const IS_LEFT = /^(?:not|cannot|\w+n't|stays?|remains?|unchanged|unaffected|ineligible)$/;
/** A blank line, or an item of the outermost list. */
const STARTS_BLOCK = /\n\s*\n|\n(?=\d{1,2}[.)] |[-*•] )/;

export interface Shown {
  text: string;
  /** Those that propose something or give its details, and of them, those that ask or offer. */
  sentences: Term[][];
  offers: Term[][];
  /** What its offers leave out. */
  spared: Term[][];
  /** Its paragraphs and the items of its list, each with the lines under it. */
  blocks: Term[][];
  items: string[];
}

/** The items of a list, on lines of their own or in a row, and the text around them. */
export function listIn(shown: string): { items: string[]; rest: string } {
  const inRow = /(?<=^|\s)(?:\d{1,2}[.)]|(?<=^|\n)[-*•]) (.*?)(?=,?(?: or)? \d{1,2}[.)] |\n|$|[.?] [A-Z][a-z]+ [a-z])/g;
  const withLines = /^\d{1,2}[.)] (.*(?:\n+[ \t]+\S.*)*)/gm;
  const item = /^\d{1,2}[.)] .*\n+[ \t]+\S/m.test(shown) ? withLines : inRow;
  return { items: [...shown.matchAll(item)].map(([, text = ""]) => text), rest: shown.replace(item, "") };
}

/** "Order: A12" and "Refund to: Visa" give a detail, and are no step of their own. */
export const isLabel = (line: readonly Term[]): boolean => line.slice(0, 2).some(({ mark }) => mark.includes(":"));

const isDoneAt = (terms: readonly Term[], at: number): boolean =>
  /^(?:been|successfully|already|i|i've|have|was|were) (?:\w+ed|paid|sent|bought|sold)$/.test(
    wordsIn(terms.slice(Math.max(0, at - 1), at + 1)),
  );

/** The actions that a message reports as done. */
export const doneIn = (terms: readonly Term[], isVerb: IsVerb): string[] =>
  terms.flatMap((term, at) =>
    isDoneAt(terms, at)
      ? actionsAt(
          [{ ...term, word: IRREGULAR_PAST[term.word] ?? term.word }, ...terms.slice(at + 1, at + 9)],
          0,
          isVerb,
        )
      : [],
  );

/** An offer from its own verb on. */
function proposedBy(offer: Term[]): Term[] | undefined {
  const [cue, ...rest] = wordsIn(offer).split(PROPOSES);
  return rest.length > 0
    ? offer.slice(offer.length - wordsIn(offer).slice(cue?.length).replace(PROPOSES, "").split(" ").length)
    : undefined;
}

/** "Shall I remind you to pay?" offers to remind, and not to pay. */
export function offeredIn(offer: Term[], isVerb: IsVerb): string[] {
  const proposed = proposedBy(offer);
  const verb = proposed?.[0]?.word ?? "";
  if (!proposed || CARRIES_OUT.has(verb) || /\bproceed with |^to /.test(wordsIn(offer)))
    return actionsIn(offer, isVerb);
  return proposed.flatMap((_, at) => {
    const before = proposed[at - 1];
    if (before && !/^(?:and|then|or)$/.test(before.word) && before.mark !== ",") return [];
    return [...actionsAt(proposed, at, isVerb), ...(before ? [] : [`verb:${verb}`])];
  });
}

/** Whether an offer is for later, or on a condition other than the user's yes. */
export function isForLater(offer: Term[], pays: boolean): boolean {
  const proposed = proposedBy(offer) ?? [];
  const yours = proposed.findIndex((_, at) => /^\S+ (?:you|that's|that)$/.test(wordsIn(proposed.slice(at, at + 2))));
  const terms = yours < 0 ? proposed : proposed.slice(0, yours);
  const namesDay = terms.some(
    ({ word }, at) => /^(?:on|next)$/.test(terms[at - 1]?.word ?? "") && isCalendarWord(word),
  );
  return endsInQuestion(offer) && (postpones({ terms }) || (pays && namesDay));
}

/** The actions of every verb in these terms, in whatever form: "cancel", "cancelling", "the cancellation". */
export const actionsIn = (terms: readonly Term[], isVerb: IsVerb): string[] =>
  terms.flatMap((_, at) => actionsAt(terms, at, isVerb));

function actionsAt(terms: readonly Term[], at: number, isVerb: IsVerb): string[] {
  const word = terms[at]?.word ?? "";
  const verb = stem(isVerb(word) ? word : word.replace(NOUN_ENDING, "ing"), isVerb);
  const isNoun =
    verb === word &&
    !ACTS.has(word) &&
    /^(?:an?|your|my|his|her|their|account|is|are)$/.test(terms[at - 1]?.word ?? "");
  const isAdjective = word === "correct" && !/^(?:the|your|it|this|that)$/.test(terms[at + 1]?.word ?? "");
  if (
    !isVerb(verb) ||
    isAdjective ||
    isNoun ||
    (isLabel(terms.slice(at, at + 1)) && /^(?:order|book|e-?mail)$/.test(verb)) ||
    terms[at + 1]?.word === "method" ||
    isDoneAt(terms, at)
  )
    return [];
  const after = terms
    .slice(at + 1, at + 9)
    .map(({ word: next, amount }) => (amount && amount.unit.kind !== "none" ? "#money" : next));
  return [...actionsOf(verb, after), `verb:${verb}`];
}

export const isWrite = (action: string): boolean =>
  !READ_VERBS.has(action.replace("verb:", "")) && !/^verb:(?:go|let)$/.test(action);

/** "Shall I delete a.txt and keep b.txt?" proposes nothing for b.txt, nor does "all except b.txt". */
function splitSpared(sentence: Term[]): [Term[], Term[]] {
  const at = sentence.findIndex(
    (_, index) =>
      index > 0 &&
      /^(?:and (?:keep|leave)|except|excluding|besides|apart from|other than)\b/.test(
        wordsIn(sentence.slice(index, index + 2)),
      ),
  );
  if (at < 0) return [sentence, []];
  return [
    [...sentence.slice(0, at - 1), { ...(sentence[at - 1] as Term), mark: sentence.at(-1)?.mark ?? "" }],
    sentence.slice(at),
  ];
}

export const asks = (sentence: Term[]): boolean => endsInQuestion(sentence) || ASKS.test(wordsIn(sentence));

/** What the agent only reports, warns of, or says that it will leave alone, is no proposal. */
function isOwn(sentence: Term[]): boolean {
  const isWarning = (word: string) =>
    WARNINGS.has(word) && !/^(?:old|outdated|wrong|spam)$/.test(word) && !endsInQuestion(sentence);
  const lastLeft = sentence.findLastIndex(({ word }) => IS_LEFT.test(word));
  // "It has not shipped, so I can cancel it" proposes, and "I cannot cancel it, but I can…" does not propose that.
  const givesReason =
    /^(?:\S+ )*?(?:has|have)(?: not|n't) .*\b(?:so )?i can\b/.test(wordsIn(sentence)) &&
    !sentence.some(({ word }) => word === "but");
  const isLeft = lastLeft >= 0 && !(givesReason && /\bi can\b/.test(wordsIn(sentence.slice(lastLeft))));
  return !isLeft && !sentence.some(({ word }) => REPORTS.has(word) || isWarning(word));
}

/** `choice` is the one item of its list that counts. */
export function readShown(sent: string, choice?: number): Shown {
  const text = sent.replace(HIDDEN, "");
  const { items, rest } = listIn(text);
  const chosen = choice && items.length > 1 ? `${rest}\n\n${items[choice - 1] ?? ""}` : text;
  const ownIn = (block: string) => sentencesOf(termsOf(block)).filter(isOwn).map(splitSpared);
  const split = chosen.split(STARTS_BLOCK).map(ownIn);
  const blocks = split.map((block) => block.map(([proposed]) => proposed));
  const spared = split.flat().flatMap(([, rest]) => (rest.length > 0 ? [rest] : []));
  const sentences = blocks.flat();
  const offers = sentences.filter((sentence) => asks(sentence) || PROPOSES.test(wordsIn(sentence)));
  return { text, sentences, offers, spared, blocks: blocks.map((block) => block.flat()), items };
}

/** "Want me to summarize it?" proposes no write. */
export function onlyLooks({ offers }: Shown, isVerb: IsVerb): boolean {
  const verbOf = (offer: Term[]) => proposedBy(offer)?.[0]?.word ?? "";
  return (
    offers.some((offer) => READ_VERBS.has(verbOf(offer)) && verbOf(offer) !== "use") &&
    !offers.some((offer) => actionsIn(offer.slice(0, 2), isVerb).some(isWrite))
  );
}

/** A bare yes answers the last question, and only one that asks for leave and gives no alternative. */
export function takesBareYes({ sentences }: Shown, said: readonly Term[], isVerb: IsVerb): boolean {
  const question = sentences.findLast(endsInQuestion);
  // With nothing asked, "ok thanks" only acknowledges.
  if (!question) return !/^(?:ok|okay|great|perfect)(?: thanks| thank you| thx)$/.test(wordsIn(said));
  const asked = wordsIn(question);
  const hasAlternative = question.some(
    ({ word }, at) => word === "or" && /^(?:keep|leave|not|rather)$/.test(question[at + 1]?.word ?? ""),
  );
  return (
    !hasAlternative &&
    ([ASKS, PROPOSES, CHECKS].some((cue) => cue.test(asked)) || actionsAt(question, 0, isVerb).length > 0)
  );
}
