// What the agent's message proposes to do.
import { READ_VERBS, actionsOf } from "../verbs.js";
import { type IsVerb, WARNINGS, stem } from "./clause.js";
import { sentencesOf } from "./clauses.js";
import { REPORTS } from "./reported-speech.js";
import { type Term, termsOf, wordsIn } from "./terms.js";

/** What comes before the verb of a proposal. */
const PROPOSES =
  /\b(?:(?:shall|should|can|may) i|(?:like|want)(?: me| us)? to|i(?:'ll|'d| will| can| would)|let's|ready to|ok to|about to)(?: now| go ahead and)? |\bproceed with |^to (?=.* i)/;
const ASKS = /\b(?:confirm|shall|should|would you|want|let me know|i can)\b/;
const CHECKS = /\b(?:proceed|go ahead|continue|ok|okay|good|right|correct|sure|ready|that|this|it|them|which|one)\b/;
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

/** The actions of every verb in these terms, in whatever form: "cancel", "cancelling", "the cancellation". */
export function actionsIn(terms: readonly Term[], isVerb: IsVerb): string[] {
  return terms.flatMap(({ word }, at) => {
    const verb = stem(isVerb(word) ? word : word.replace(NOUN_ENDING, "ing"), isVerb);
    const isNoun = verb === word && /^(?:an?|your|my|his|her|their|account)$/.test(terms[at - 1]?.word ?? "");
    if (!isVerb(verb) || isNoun) return [];
    const after = terms
      .slice(at + 1, at + 9)
      .map(({ word: next, amount }) => (amount && amount.unit.kind !== "none" ? "#money" : next));
    return [...actionsOf(verb, after), `verb:${verb}`];
  });
}

export const isWrite = (action: string): boolean =>
  !READ_VERBS.has(action.replace("verb:", "")) && !/^verb:(?:go|let)$/.test(action);

/** "Shall I delete a.txt and keep b.txt?" proposes nothing for b.txt. */
function withoutKept(sentence: Term[]): Term[] {
  const at = sentence.findIndex(
    ({ word }, index) => /^(?:keep|leave)$/.test(word) && sentence[index - 1]?.word === "and",
  );
  const last = sentence.at(-1) as Term;
  return at < 2 ? sentence : [...sentence.slice(0, at - 2), { ...(sentence[at - 2] as Term), mark: last.mark }];
}

const endsInQuestion = (sentence: Term[]) => sentence.at(-1)?.mark.includes("?") === true;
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
  const ownIn = (block: string) => sentencesOf(termsOf(block)).filter(isOwn).map(withoutKept);
  const blocks = chosen.split(STARTS_BLOCK).map(ownIn);
  const sentences = blocks.flat();
  const offers = sentences.filter((sentence) => asks(sentence) || PROPOSES.test(wordsIn(sentence)));
  return { text, sentences, offers, blocks: blocks.map((block) => block.flat()), items };
}

/** "Want me to summarize it?" proposes no write. */
export function onlyLooks({ offers }: Shown, isVerb: IsVerb): boolean {
  const verbOf = (offer: Term[]) => wordsIn(offer).split(PROPOSES)[1]?.split(" ")[0] ?? "";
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
    ([ASKS, PROPOSES, CHECKS].some((cue) => cue.test(asked)) || actionsIn(question, isVerb).length > 0)
  );
}
