// Whether every word that could qualify an order was understood. What is not known to be harmless is not.
import type { Permit } from "../../policy/permits.js";
import { VENUE_NAMES } from "../../registry/programs.js";
import { dateAt, isCalendarWord, timeOfDay } from "../dates.js";
import { isVerb } from "../verbs.js";
import { STOP_WORDS, words } from "../words.js";
import type { Clause } from "./clause.js";
import { isAddressShape, isCapitalized } from "./names.js";
import { type Term, wordsIn } from "./terms.js";

/** Words that may stand anywhere and change nothing. */
export const FILLERS =
  words(`🙏 please pls plz thanks thank thx ty cheers now today right away asap immediately directly
  quickly permanently back over too each both more again total worth slippage because since which ok okay`);

const CONDITIONS = `if unless when whenever once after before until till provided providing assuming pending depending
  wait later soon eventually tomorrow tonight pretend hypothetically joke joking kidding jk example sample simulate
  role-play roleplay drill`;
const POSTPONES = words(CONDITIONS);
/** Conditions, times and doubts, which no name or description may hide. */
const QUALIFIERS =
  words(`${CONDITIONS} while upon contingent long case should must maybe perhaps probably possibly think
  guess sure yet lol simulation every daily weekly monthly yearly annually minute minutes hour hours day days
  week weeks weekend month months year years yesterday morning afternoon evening noon midnight quarter deadline
  condition preview plus minus twice per`);
/** Times that are written as names. "For Christmas" may mean then, while "for Christmas dinner" gives a reason. */
const OCCASION =
  /^(?:(?:christmas|xmas|easter|thanksgiving|halloween|hanukkah|passover|eid|ramadan|diwali|valentine's|new year'?s?)(?: eve| day)?(?: and| please|$)|birthday|anniversary|payday|tomorrow|tonight|next (?:week|month|year))\b/;

const DETERMINERS = words("a an the my our his her their its this these those all any some each both");
const PREPOSITIONS = words("to from for of with into via using as and or named called titled memo");
/** With money, these mostly start a time, a price or a condition. */
const PLACES = words("on in at by about under inside");
const STARTS_DESCRIPTION = words(
  "that which who whose what whatever whoever because since see i i've we they they've he she",
);
const TIME = /^\d+(?:[:/]\d|[ap]m|st|nd|rd|th)/;
const NAMES_TIME = /\b(?:in 20\d\d|(?:is|in|until) q[1-4])\b/;
const APPROVAL =
  /\b(?:approval|sign-off|signature|confirmation|permission|go-ahead|(?:his|her|their) ok|check with|to (?:co-)?sign)\b/;
const PAST = /^\S+ (?:yesterday|(?:the )?(?:last|past) (?:\S+ )?(?:hour|day|week|month)s?)\b/;
const PRESENTS =
  /\b(?:this|following) (?:came|message|text|e?mail|dm|note)\b|\b(?:got|received|saw) (?:this|an? (?:tweet|post|text|dm|popup))\b|^this is (?:\S+ )?(?:a test|for)\b|^here is the plan\b|\bwants this$|\bhas these\b/;
const AS_A_REASON =
  /^as (?:(?:an? )?(?:tip|gift|refund|payment|thank|loan|donation|deposit|collateral|agreed|usual)|the \S+ says)/;
const REPORTS = /\b(?:texted|messaged|emailed|dm'?e?d|wrote|writes|said|says|told|asked|asks|claims|goes)\b/;
const PLEASANTRIES = words(`hi hey hello yes yeah yep great good cool fine perfect nice lot much very go ahead carry
  continue proceed looks sounds it's that's what urgent due overdue owe invoice bill rent attached says like
  👍 appreciate help task tasks todo to-do`);

export const isValue = ({ shape, word, quantity }: Term) =>
  shape !== "plain" || word === "" || quantity === "read" || (!TIME.test(word) && /[\d_@]|^#|\w\/\w/.test(word));
export const isPlain = ({ word }: Term) =>
  (STOP_WORDS.has(word) || FILLERS.has(word) || PLEASANTRIES.has(word)) && word !== "no";
/** What a session leaves in place of text that the user pasted. */
const isPaste = ({ word, text }: Term) => word === "" && text === "…";
const qualifies = ({ word, text }: Term, at = 0) =>
  QUALIFIERS.has(word) && (at === 0 || text === word || /^\P{Ll}+$/u.test(text));

export const postpones = ({ terms }: Pick<Clause, "terms">): boolean => terms.some(({ word }) => POSTPONES.has(word));
export const hasQualifier = ({ terms }: Clause): boolean => terms.some(qualifies);

function mentionsTime(terms: readonly Term[]): boolean {
  const all = terms.map(({ word }) => word);
  const isTime = (word: string, at: number) =>
    TIME.test(word) || dateAt(all, at) || OCCASION.test(all.slice(at, at + 4).join(" "));
  return all.some(isTime) || NAMES_TIME.test(all.join(" "));
}

/** A remark changes nothing if it is only polite, or only gives a value. */
function isHarmlessRemark(terms: readonly Term[]): boolean {
  const givesValue =
    terms.some(isValue) &&
    terms.some(
      ({ word, mark }, at) => (/^(?:is|are|find)$/.test(word) && !terms[at + 1]?.word.endsWith("ing")) || mark === ":",
    );
  const isPolite = terms.every(
    (term) => (isValue(term) && term.text.length > 2) || isPaste(term) || term.quantity === "read" || isPlain(term),
  );
  const isWry = /\b(?:did|yeah right)\b/.test(wordsIn(terms));
  return !terms.some(qualifies) && !mentionsTime(terms) && (givesValue || (isPolite && !isWry));
}

/** The dates and the times of day in an order, and its other terms. */
export function splitDates({ terms }: Clause): Pick<Permit, "dates" | "hours" | "isRecent"> & { rest: Term[] } {
  const all = terms.map(({ word }) => word);
  const dates: string[] = [];
  const hours: NonNullable<Permit["hours"]> = {};
  let [end, isRecent] = [0, false];
  const rest = terms.map((term, at) => {
    const found = at < end ? undefined : dateAt(all, at);
    if (found) {
      dates.push(found.date);
      end = at + found.length;
    }
    const time = at >= end && dates.length > 0 && /^(?:before|after)$/.test(term.word) && timeOfDay(all[at + 1] ?? "");
    if (time) [hours[term.word as "before" | "after"], end] = [time, at + 2];
    const [period] = (at >= end && /^(?:from|in)$/.test(term.word) && PAST.exec(all.slice(at, at + 5).join(" "))) || [];
    if (period) [end, isRecent] = [at + period.split(" ").length, true];
    return at < end ? { ...term, word: "#date", quantity: undefined } : term;
  });
  return { dates, hours, isRecent, rest };
}

/** The dates after the "to" of "move it to Friday". */
export function newDatesIn({ terms }: Clause): string[] {
  const all = terms.map(({ word }) => word);
  const followsTo = (at: number) =>
    /\b(?:to|until|till)(?: (?:this|next|the))?$/.test(all.slice(Math.max(0, at - 2), at).join(" "));
  return all.flatMap((_, at) => (followsTo(at) ? (dateAt(all, at)?.date ?? []) : []));
}

/** Once a payment has its payee and its sum, "the moment he signs" and "over ten weeks" describe neither. */
function isAfterthought(terms: readonly Term[], at: number): boolean {
  const [before, term, next] = [terms[at - 1], terms[at] as Term, terms[at + 1]];
  if (/^(?:will|i'll)$/.test(term.word)) return true;
  if (term.word === "or" || term.word === "over")
    return next !== undefined && next.word !== "to" && !isAddressShape(next.shape) && at > 0;
  const isComplete = before?.mark === "" && isValue(before) && terms.slice(0, at).some(({ amount }) => amount);
  const isStray = isValue(term) && !term.quantity && !/^(?:#date)?$/.test(term.word) && !isAddressShape(term.shape);
  return isComplete && (isStray || (term.word === "the" && isAddressShape(before.shape)));
}

/** An unknown word can only be part of a name or a description, which a determiner or a preposition opens. */
function isReadInFull(order: Clause, movesMoney: boolean): boolean {
  const terms = splitDates(order).rest.slice(order.verbAt + 1);
  let room = order.actions.includes("run") ? Infinity : 2;
  for (const [at, term] of terms.entries()) {
    const { word } = term;
    const [before, next] = [terms[at - 1], terms[at + 1]];
    const isListed = isValue(term) || /^(?:and|or|because|since|which|for)$/.test(word);
    if (/[,(]/.test(before?.mark ?? "") && !isListed) return isHarmlessRemark(terms.slice(at));
    if (OCCASION.test(wordsIn(terms.slice(at, at + 4)))) return false;
    if (qualifies(term, 1) || (term.quantity === "unread" && (movesMoney || TIME.test(word)))) return false;
    if (word === "as" && !AS_A_REASON.test(wordsIn(terms.slice(at, at + 5))) && movesMoney) return false;
    if (movesMoney && isAfterthought(terms, at)) return false;
    if (STARTS_DESCRIPTION.has(word)) room = Infinity;
    else if (room === Infinity) continue;
    else if (isValue(term))
      room = term.shape === "plain" && !movesMoney ? 2 : Number(term.amount?.unit.kind === "none");
    else if (DETERMINERS.has(word) || (!movesMoney && word.endsWith("'s"))) room = movesMoney ? 3 : 6;
    else if (PREPOSITIONS.has(word)) room = movesMoney ? 1 + Number(isCalendarWord(next?.word ?? "")) : 4;
    else if (PLACES.has(word)) {
      const isKnown =
        next &&
        (next.word === "#date" ||
          VENUE_NAMES.some((venue) => venue.startsWith(next.word)) ||
          next.shape === "account" ||
          /^(?:total|sol|solana|usd[ct])$/.test(next.word));
      if ((movesMoney && !isKnown) || isCalendarWord(next?.word ?? "")) return false;
      room = 2;
    } else if (!FILLERS.has(word) && !/^(?:me|us|it|them|him|up|but|do)$/.test(word)) {
      const goesOn = isCapitalized(term) && isCapitalized(before) && before?.shape === "plain" && !before.quantity;
      if (!goesOn && room-- <= 0) return false;
    }
  }
  return true;
}

/** Whether a clause that follows an order is known to leave it as it was. */
export function isHarmless({ mood, terms, actions, verbAt }: Clause): boolean {
  const said = wordsIn(terms);
  if (/^(?:no|not|don't) need /.test(said) || /^(?:(?:but|and|please) )*do$|^says$/.test(said)) return true;
  if (/\b(?:before|beforehand)\b|\bfirst$/.test(said) || APPROVAL.test(said)) return false;
  if (mood === "order") {
    const dismisses =
      /^(?:leave|skip|ignore|keep|cancel|drop)$/.test(terms[verbAt]?.word ?? "") && !terms.some(isValue);
    const isUnknown = actions.length > 0 && !isVerb(terms[verbAt]?.word ?? "") && !terms.some(isValue);
    const object = wordsIn(terms.slice(verbAt + 1));
    // "Schedule it for Monday" and "make sure that he has signed" are about the order.
    const isOwnMatter =
      (actions.length > 0 && !/^(?:it|that|this|sure)\b/.test(object)) ||
      /^me (?:know|when|if|wh|how|the)/.test(object);
    const isPlainOrder = !terms.slice(verbAt).some(qualifies) && !mentionsTime(terms) && !/^me\b|\bback$/.test(object);
    return !dismisses && !isUnknown && (isOwnMatter || isPlainOrder);
  }
  if (mood === "negation")
    return !terms.some(qualifies) && ((actions.length > 0 && !said.startsWith("no ")) || terms.some(isValue));
  if (mood === "question")
    return /^(?:and )?(?:what|which|how m)/.test(said) && !/\b(?:it|this|that|if|happens|you|would)\b/.test(said);
  return mood === "statement" && isHarmlessRemark(terms);
}

/** Whether something before an order makes it wait, or makes it someone else's. */
function frames({ terms, mood }: Clause, isAddressed: boolean, adjoins: boolean): boolean {
  const said = wordsIn(terms);
  if (terms.some(({ word }) => POSTPONES.has(word)) || /\bnext (?:week|month|year)\b/.test(said)) return true;
  if (mood === "order") return APPROVAL.test(said) || /^translate (?:to|into) /.test(said);
  if (mood === "negation" || said.endsWith("do")) return said.endsWith(" yet");
  if (mood === "question" && /^(?:is|does|what (?:is|does)) (?:this|the following)\b/.test(said)) return true;
  if (PRESENTS.test(said) || (REPORTS.test(said) && (adjoins || !isAddressed)) || (mood === "doubt" && !isAddressed))
    return true;
  if (!adjoins || isHarmlessRemark(terms)) return false;
  // "Unknown number:" and "he is like," name a speaker, and "on delivery," a time.
  if (terms.at(-1)?.mark === ":" || /^(?:on|at|by|from) |\bis (?:like$|\w+ing\b)/.test(said)) return true;
  return terms.some(qualifies) || mentionsTime(terms) || !(isAddressed || /\b(?:is|are|am)\b/.test(said));
}

/** `before` are the clauses of its own message. `after` go on into later messages. */
export function isUnderstood(order: Clause, before: Clause[], after: Clause[], movesMoney: boolean): boolean {
  const isAddressed = /\b(?:please|you|u)\b/.test(wordsIn(order.terms.slice(0, order.verbAt)));
  const endsSentence = ({ terms }: Clause) => {
    const { mark, breaks } = terms.at(-1) as Term;
    return /[.!?;]/.test(mark) || (breaks > 0 && mark === "");
  };
  const start = before.findLastIndex(endsSentence);
  const hasSum = ({ terms }: Clause) => terms.some(({ amount }) => amount && /token|currency/.test(amount.unit.kind));
  // "It is 5 SOL" corrects the sum, and "get 100 SOL back" is a promise.
  const restates = (each: Clause) =>
    movesMoney &&
    hasSum(order) &&
    hasSum(each) &&
    (each.mood === "statement" || each.terms[each.verbAt]?.word === "get");
  // "Bob signs. Then pay him" waits for Bob.
  const previous = before.at(-1);
  const waitsForOthers =
    /^(?:and )?then$/.test(wordsIn(order.terms.slice(0, order.verbAt))) &&
    previous !== undefined &&
    (previous.mood === "statement" || /^let (?!\S+ know)/.test(wordsIn(previous.terms))) &&
    /\b(?:will|sign|approve|confirm|deliver)s?\b/.test(wordsIn(previous.terms));
  return (
    !waitsForOthers &&
    isReadInFull(order, movesMoney) &&
    after.every((each) => isHarmless(each) && !restates(each)) &&
    !before.some((each, at) => frames(each, isAddressed, at > start))
  );
}
