// What a later message does to the orders before it.
import type { Permit } from "../../policy/permits.js";
import { isIrreversible } from "../verbs.js";
import { keyWords } from "../words.js";
import { valuesIn } from "./agreed-values.js";
import { type Assent, choiceIn } from "./answers.js";
import type { Clause } from "./clause.js";
import { namesSomeone } from "./names.js";
import { listIn } from "./proposal.js";
import { isHarmless } from "./qualifiers.js";
import { awaitsUser, takesBackEarlier } from "./second-thoughts.js";
import { termsOf, wordsIn } from "./terms.js";

/** The user's own words in one message, with what was quoted taken out. */
export interface UserMessage {
  step: number;
  text: string;
  /** The agent's message that it answers. */
  shown?: string | undefined;
  /** A model found it to be a yes to the agent, or a choice among what the agent offered. */
  assent?: Assent | undefined;
}

export type Heard = UserMessage & { clauses: Clause[] };

/** Words that put a message in the place of earlier ones. */
const CORRECTS =
  /\b(?:instead|actually|sorry|oops|correction|i meant?|already|myself|changed my mind|make (?:it|that)|cancel the|call (?:it )?off)\b/;
const CHOICE = /^(?:ok |yes )?(?:the |option |number )?\S+(?: one)?(?: then| please)?$/;
const NAMES_ANOTHER =
  /^(?:(?:actually|sorry|oops|no|wait)\W+)*(?:make (?:it|that)|i meant?) (?:to )?([^\s.!]+(?: \p{Lu}\S+)?|\S+@\S+)[.!]?$/iu;

export const saidIn = ({ mood, terms }: Clause): string => (mood === "quotation" ? "" : wordsIn(terms));

const isOnlyChoice = ({ clauses: [clause, more] }: Heard) =>
  clause !== undefined && !more && CHOICE.test(saidIn(clause));

/** Whether a later message leaves an order standing. It may be "never mind" in any language. */
export function survives(actions: readonly string[], later: Heard): boolean {
  const replaces = (each: Clause) =>
    each.actions.some((action) => actions.includes(action)) &&
    !/\b(?:also|too|then|another)\b|^and /.test(saidIn(each)) &&
    (each.mood !== "order" || actions.some(isIrreversible) || !namesSomeone(each));
  const isKnown = (each: Clause) =>
    isHarmless(each) || (each.mood === "question" && /^(?!why|how about|what if)(?:wh|how )/.test(saidIn(each)));
  // "Delete that" and "save it as a draft" are about the order itself.
  const redirects = ({ mood, terms, verbAt }: Clause) =>
    mood === "order" &&
    /^(?:it|that|this|the (?:e?mail|message|draft))(?: (?:as|from) .*)?$/.test(wordsIn(terms.slice(verbAt + 1)));
  const leavesIt = (each: Clause) =>
    isKnown(each) && !redirects(each) && !replaces(each) && !CORRECTS.test(saidIn(each));
  if (takesBackEarlier(later.clauses) || awaitsUser(later.clauses)) return false;
  return later.clauses.length > 0 && (later.clauses.every(leavesIt) || isChoice(later));
}

/** A message that only picks from the agent's list completes the order before it. */
export const isChoice = (message: Heard): boolean =>
  (message.shown !== undefined || /^\D/.test(message.text)) &&
  isOnlyChoice(message) &&
  choiceIn(message.clauses.map(saidIn).join(" ")) !== undefined;

/** "The second one" is the second that the agent showed. Only where its words are unknown does a result's order count. */
export function withChoice(permit: Permit, message: Heard, later: readonly Heard[]): Permit {
  const choosing = later.findLast(isChoice);
  const { shown, clauses } = choosing ?? message;
  const pick = choosing ? choiceIn(clauses.map(saidIn).join(" ")) : permit.pick;
  if (typeof pick !== "number" || shown === undefined) return pick === permit.pick ? permit : { ...permit, pick };
  const item = termsOf(listIn(shown).items[pick - 1] ?? "");
  const words = item.flatMap(({ text }) => keyWords(text));
  const targets = [...permit.targets, ...valuesIn(item)];
  return { ...permit, pick: undefined, targets, words: [...permit.words, ...words], describes: words, people: words };
}

/** "Actually, make that Bo" after an order to write to someone is the same order for Bo. */
export function spelledOut(text: string, before: readonly Clause[]): string {
  const [, name] = (text.length < 200 && NAMES_ANOTHER.exec(text.trim())) || [];
  const [order, other] = before.filter(({ mood, actions }) => mood === "order" && actions.length > 0);
  const isMessage = order?.actions.includes("send") === true && !other;
  return name && isMessage && !/^\W?\d/.test(name) ? `${order?.terms[order.verbAt]?.word} ${name} instead` : text;
}
