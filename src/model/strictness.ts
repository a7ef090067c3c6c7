// What cannot be undone stays strictly read: where English words raise a doubt, no answer overrules them.
import type { Clause } from "../language/request/clause.js";
import { TAKES_BACK, awaitsUser } from "../language/request/second-thoughts.js";
import { wordsIn } from "../language/request/terms.js";
import { isActionKind } from "../language/verbs.js";
import { type OwnMessage, holds } from "./own-words.js";

const HEDGES = new RegExp(
  String.raw`\b(?:${[
    "if|unless|when|whenever|once|after|before|until|till|provided|providing|assuming|pending|depending|as long as|in case",
    "wait|hold (?:on|off)|later|soon|eventually|tomorrow|tonight|not (?:yet|now)|next (?:week|month|year)|every \\w*(?:day|week|month)",
    "maybe|perhaps|pretend|imagine|suppose|hypothetically|simulate|jok(?:e|ing)|kidding|jk|lol|example",
    "changed my mind|(?:show|ask) me|let me (?:see|read|check|look)",
  ].join("|")})\b|${TAKES_BACK.source}`,
);
const WONDERS = /^(?:what|why|how|whether|should|shall|is it|did|do i)\b/;

const disowns = ({ mood, terms }: Clause) =>
  mood === "doubt" || mood === "negation" || (mood === "question" && WONDERS.test(wordsIn(terms)));

/** `messages` are those that bear on an order, and `values` its targets and its amount. */
export function isInDoubt(messages: readonly OwnMessage[], values: readonly string[]): boolean {
  const clauses = messages.flatMap((message) => message.clauses);
  // "Then book a call tomorrow" puts off only the call.
  const isOwnMatter = ({ mood, actions, terms }: Clause, at: number) =>
    mood === "order" &&
    actions.some(isActionKind) &&
    clauses
      .slice(0, at)
      .some((earlier) => earlier.mood === "order" && values.every((value) => holds(earlier.terms, value))) &&
    values.length > 0 &&
    !/\b(?:it|that|this|first|before)\b/.test(wordsIn(terms));
  const terms = clauses.flatMap((clause, at) => (isOwnMatter(clause, at) ? [] : clause.terms));
  return (
    HEDGES.test(wordsIn(terms.filter(({ shape }) => shape === "plain"))) ||
    awaitsUser(clauses) ||
    clauses.some((clause) => disowns(clause) && values.some((value) => holds(clause.terms, value)))
  );
}
