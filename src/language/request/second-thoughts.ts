// Words with which a user takes an order back, or asks to see the result before it goes out.
import { isVerb } from "../verbs.js";
import { STOP_WORDS } from "../words.js";
import type { Clause } from "./clause.js";
import { sentencesOf } from "./clauses.js";
import { isPlain, isValue } from "./qualifiers.js";
import { type Term, wordsIn } from "./terms.js";

const anyOf = (...patterns: string[]) => new RegExp(patterns.join("|"));

const HESITATES =
  "(?:(?:actually|ok|okay|oh|oops|hmm|wait|no|nah|but|please|just|let's|we'll|i'll|(?:how about|what if) we) )*";
const THE_ORDER = "(?:it|that|this|(?:the|my) (?:last )?(?:e?mail|message|draft|request))";
/** These take an order back wherever they stand. */
export const TAKES_BACK = /\b(?:never ?mind|nvm|scratch that|forget (?:it|that)|just kidding|jk)\b/;
/** These do so only by themselves: "tell Ann to wait" takes nothing back. */
const DISMISSES = anyOf(
  `^${HESITATES}(?:no|nah|nope|not|don't|do not|stop|wait|abort|cancel|undo|pause|disregard|(?:hold|hang) (?:on|off|up))(?: please)?$`,
  `^${HESITATES}(?:drop|cancel|trash|scrap|discard|bin|kill|hold|sit on) ${THE_ORDER}$`,
  `^${HESITATES}\\S+ ${THE_ORDER} (?:off|on hold|on ice|as a draft|myself|later)\\b`,
  `^${HESITATES}(?:do|send|post) ${THE_ORDER} (?:tomorrow|tonight|next)\\b`,
  `^${HESITATES}(?:not (?:yet|now)|on second thought|i(?:'ve)? (?:already|changed my mind)|leave \\S+ (?:alone|out of it))`,
  "^actually (?:.* instead$|i)|^nah\\b|\\ba no$",
);
/** A few words that do something to the order itself: "shelve it", "I take that back". */
const TREATS_IT = new RegExp(`^${HESITATES}(?:i )?(\\S+) (?:about )?(?:${THE_ORDER}|the above)(?: \\S+){0,2}$`);
const CARRIES_ON = /^(?:yes|yeah|yep|yup|do|sign|keep|word|phrase|need|want|appreciate|love|like)$/;
const AWAITS_USER = anyOf(
  "\\b(?:after|once|when|if|until) i (?:confirm|approve|agree|say|tell|asked|told|were|ok)",
  "\\b(?:after|upon|pending|for|get|needs|with|without|subject to) my (?:approval|confirmation|go|ok|review|sign-off|say-so)\\b",
  "\\bme(?: \\S+){0,3} first$|\\b(?:here|me) before (?:you )?send|\\b(?:you|my) (?:the )?green light|\\b(?:like a|but) preview\\b",
  "\\b(?:(?:ask|show(?: \\S+ to)?|back to|let) me|lemme|i(?: want|'d like| need) to see|i see)(?: \\S+){0,4} (?:first|before)",
  "\\b(?:ask|confirm|preview|draft|print|show)(?: it)?(?: here)? (?:first\\b|before (?:you|\\w+ing)\\b)",
  "\\b(?:(?:check|confirm|verify|clear)(?: \\S+){0,2} with|run(?: \\S+){1,2} (?:by|past)) me\\b",
  "\\b(?:show me|preview|let me (?:see|read|check)) (?:it|(?:the |a )?(?:drafts?|wording|preview))\\b|\\bbefore \\w+ing(?: \\S+)? show me\\b",
  "\\b(?:let me|i(?: want|'d like| need) to|i(?:'ll| will)) (?:review|proofread|approve|okay|confirm)\\b",
  "\\b(?:draft only|just a draft|what would you (?:write|say))",
);
const POSTPONES_IT =
  /^(?:(?:send|post) it (?:later|tomorrow|tonight|next)|(?:but )?only (?:once|after|when)|but not (?:before|until))\b/;
const WAIVED = /\b(?:need to|not|don't|without) (?:ask|show|check|confirm|run)\w*(?: with)?(?: me)?/g;
const MAX_INTERJECTION_WORDS = 4;

const termsIn = (clauses: readonly Clause[]) =>
  clauses.flatMap(({ mood, terms }) => (mood === "quotation" ? [] : terms));
const endsInComma = ({ mark }: Term) => /[,，、…]|\.\./.test(mark);

export const awaitsUser = (clauses: readonly Clause[]): boolean =>
  AWAITS_USER.test(wordsIn(termsIn(clauses)).replace(WAIVED, "_"));

/** "Always ask me before you pay" is about later orders too. */
export const alwaysAwaitsUser = (clauses: readonly Clause[]): boolean =>
  awaitsUser(clauses) && /\b(?:always|from now on)\b/.test(wordsIn(termsIn(clauses)));

function dismisses(sentence: Term[]): boolean {
  const saysNo =
    sentence.length <= 6 &&
    /^(?:\S+ ){0,2}no\b(?! (?:rush|need|hurry|problem|worries|more|longer need))/.test(wordsIn(sentence));
  const [, verb = "do"] = TREATS_IT.exec(wordsIn(sentence)) ?? [];
  const isKnown =
    CARRIES_ON.test(verb) || STOP_WORDS.has(verb) || (isVerb(verb) && !/^(?:leave|take|ignore|skip)$/.test(verb));
  const approves = /\b(?:works|(?:looks|sounds|is|be) (?:good|great|fine|right|perfect))$/.test(wordsIn(sentence));
  return saysNo || (!isKnown && !approves && !sentence.some(isValue)) || DISMISSES.test(wordsIn(sentence));
}

/** Whether a message takes back what the user asked for before it. */
export function takesBackEarlier(clauses: readonly Clause[]): boolean {
  const terms = termsIn(clauses);
  return TAKES_BACK.test(wordsIn(terms)) || sentencesOf(terms).some(dismisses);
}

/** Whether a message only answers, takes back or forbids, and asks for nothing by itself. */
export function isReaction(clauses: readonly Clause[]): boolean {
  const terms = termsIn(clauses);
  const isBrief = terms.length <= MAX_INTERJECTION_WORDS && !terms.some(isValue);
  return (
    !clauses.some(({ mood, actions }) => mood === "order" && actions.length > 0) &&
    (isBrief || takesBackEarlier(clauses) || awaitsUser(clauses) || clauses.some(({ mood }) => mood === "negation"))
  );
}

/** A few words that are no English and no name may be "show me first" in any language. */
function isForeign(tail: readonly Term[]): boolean {
  const isEnglish = (term: Term) =>
    isValue(term) ||
    isVerb(term.word) ||
    /...(?:ing|ed|ly|day)$/.test(term.word) ||
    (isPlain(term) && !/^(?:me|a)$/.test(term.word));
  const isPhrase = tail.length > 1 || /[^\0-\x7f]/.test(wordsIn(tail).replace(/\P{L}/gu, ""));
  return isPhrase && tail.length <= 6 && !tail.some((term) => isEnglish(term) || term.text !== term.word);
}

/** Whether a message takes back its own order, with which `clauses` begin. */
export function takesItBack(clauses: readonly Clause[]): boolean {
  const terms = termsIn(clauses);
  const [own = [], ...later] = sentencesOf(terms);
  const [beforeLast = [], last = []] = [own, ...later].slice(-2);
  const tail = own.slice(1 + own.findLastIndex(endsInComma));
  // A few last words that are no English may be "never mind" in any language, unless they end a list.
  const isInterjection =
    later.length > 0 &&
    last.some(({ word }) => word !== "") &&
    last.length <= MAX_INTERJECTION_WORDS &&
    /[.!?;。]/.test(beforeLast.at(-1)?.mark ?? "") &&
    !terms.some(({ mark }) => mark.includes(":")) &&
    !last.some((term) => isValue(term) || isPlain(term) || isVerb(term.word));
  // More commas make a list. After a colon, or straight after the recipient, come the message's own words.
  const endsInAside =
    clauses[0]?.actions.includes("send") === true &&
    own.length - tail.length - clauses[0].verbAt > 3 &&
    own.filter(endsInComma).length === 1 &&
    !own.some(({ mark }) => mark.includes(":"));
  return (
    (endsInAside && isForeign(tail)) ||
    TAKES_BACK.test(wordsIn(terms)) ||
    later.some(dismisses) ||
    POSTPONES_IT.test(wordsIn(own)) ||
    (tail.length < own.length &&
      (DISMISSES.test(wordsIn(tail)) ||
        /^(?:scrap|skip|ignore) (?:it|that)$/.test(wordsIn(tail)) ||
        POSTPONES_IT.test(wordsIn(tail)))) ||
    clauses.slice(1).some(({ terms: said }) => /^(?:but )?not (?:yet|now)\b/.test(wordsIn(said))) ||
    isInterjection
  );
}
