// Whether a message is to go out only later, or on a condition. What the message itself says is no such thing.
import { isCalendarWord } from "../dates.js";
import type { Clause } from "./clause.js";
import { type Term, wordsIn } from "./terms.js";

const LATER = String.raw`(?:tomorrow|tonight|later|next (?:week|month|year|\w+day)|this (?:afternoon|evening|weekend)|in (?:an?|\d+|two|a few) (?:minute|hour|day|week)s?|in the (?:morning|evening)|at (?:noon|midnight|\d\d?(?::\d\d)? ?[ap]m))`;
/** The agent can tell when its own work is done. */
const EVENT = String.raw`(?:once|when|after|as soon as|the moment|provided|unless) (?!(?:you|you're|you've|that|this|done|finished|ready|more|again|\w+ing)\b|it(?:'s| is) (?:done|ready))\S+ \S`;
/** "If he signs" is yet to happen, while "if it is overdue" can be looked up. */
const IF_SOMEONE_ACTS = String.raw`if (?:(?:the|my|our) )?(?:(?:they|we|i) (?!have|are|were|need)\w+|(?!it |there )\S+ (?!(?:is|was|has|does|exists|contains|includes|\w+ss)\b)\w+s)\b`;
const WAITS = new RegExp(
  String.raw`^(?:(?:but|only|and) )*(?:${LATER}(?!\S| (?:is|works)\b)|${EVENT}|${IF_SOMEONE_ACTS})`,
);
/** "Remind Bo tomorrow" and "tell Bo once he signs". "Ask Bo when he signs" is a question for him. */
const WAITS_TO_SPEAK = new RegExp(String.raw`^(?:${LATER}(?: (?:to|that|about) |$)|(?!when |unless )${EVENT})`);
const STARTS_CONTENT =
  /^(?:|that|which|who|saying|say|asking|ask|telling|tell|know|see|check|about|re|regarding|for|of|from|with|i|i'm|i'll|we|we're|we'll|it's|is|are|was|has|will)$/;
/** These take what is said straight after the person: "ask Bo if he signs". */
const REPORTS_SPEECH = /^(?:ask|tell|remind|inform|notify|let|reply|answer|respond|comment)$/;

function waitsAt(terms: readonly Term[], at: number): boolean {
  const [term, next] = terms.slice(at, at + 2);
  const isOnDay = term?.word === "on" && isCalendarWord(next?.word ?? "");
  return isOnDay || WAITS.test(wordsIn(terms.slice(at, at + 8)));
}

const runsOn = (clause: Clause | undefined): clause is Clause =>
  clause !== undefined && clause.terms.at(-1)?.breaks === 0 && !/[.!?;:]/.test(clause.terms.at(-1)?.mark ?? "");

export function isDeferred(order: Clause, before: Clause | undefined, after: Clause | undefined): boolean {
  const { terms, verbAt, actions } = order;
  if (!actions.includes("send")) return false;
  if (runsOn(before) && before.mood !== "order" && waitsAt(before.terms, 0)) return true;
  const rest = [...terms.slice(verbAt), ...(runsOn(order) && after?.mood === "negation" ? after.terms : [])];
  // A comma sets a last condition apart from what the message says. After a colon, all of it is the message.
  const tail = 1 + rest.findLastIndex(({ mark }, at) => mark === "," && at < rest.length - 1);
  if (tail > 0 && !rest.some(({ mark }) => mark.includes(":")) && waitsAt(rest, tail)) return true;
  if (REPORTS_SPEECH.test(terms[verbAt]?.word ?? ""))
    return WAITS_TO_SPEAK.test(wordsIn(rest.slice(2, 10).filter(({ word }, at) => at > 0 || word !== "know")));
  const content = rest.findIndex(
    ({ word }, at) => (at > 1 && STARTS_CONTENT.test(word)) || rest[at - 1]?.mark.includes(":"),
  );
  return rest.slice(0, content < 0 ? undefined : content).some((_, at) => waitsAt(rest, at));
}
