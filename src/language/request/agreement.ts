// An answer to the agent permits what the agent proposed in its last message, on the values that it showed.
import { type Limit, MAX_TIMES, type Name, type Permit } from "../../policy/permits.js";
import { dateAt, timeOfDay } from "../dates.js";
import { shapeOf } from "../shapes.js";
import { isActionKind } from "../verbs.js";
import { STOP_WORDS, keyWords } from "../words.js";
import { type Assent, agrees, choiceIn, readAnswer } from "./answers.js";
import { type Clause, type IsVerb, isSpoken, stem } from "./clause.js";
import { sentencesOf } from "./clauses.js";
import { statedIn } from "./limits.js";
import { bareText, isCapitalized } from "./names.js";
import { type Shown, actionsIn, asks, isWrite, onlyLooks, readShown, takesBareYes } from "./proposal.js";
import { isValue } from "./qualifiers.js";
import { type Term, termsOf, wordsIn } from "./terms.js";

const HOLDINGS = /\b(?:balance(?: is| of)?|you have|(?:of|from) your)$/;
const PLURAL = /\b(?:these|those|them|both|all|two|three)\b/;
/** How many of the exchanges before an answer may say what it is about. */
const MAX_EARLIER = 6;

/** The agent's message, and the user's answer. */
export interface Exchange {
  shown?: string | undefined;
  clauses: readonly Clause[];
  step: number;
  /** How a model read the answer. */
  assent?: Assent | undefined;
}

export const valuesIn = (terms: readonly Term[]): Name[] =>
  [...new Set(terms.filter((term) => isValue(term) || isCapitalized(term)).map(bareText))].map((value) => ({ value }));

const keyWordsIn = (terms: readonly Term[]) => [...new Set(terms.flatMap(({ text }) => keyWords(text)))];
const spokenIn = ({ clauses }: Exchange) => clauses.filter(isSpoken).flatMap(({ terms }) => terms);
const isId = ({ value }: Name) => /[\d@]/.test(value) && !/^\W?\d{1,4}(?:[.,:-]\d+)*$/.test(value);
const formOf = ({ value }: Name) => (shapeOf(value) === "plain" ? value.length : shapeOf(value));
const hasRival = (name: Name, names: readonly Name[]) =>
  names.some((other) => isId(other) && other.value !== name.value && formOf(other) === formOf(name));

/** What a passage could call a record by: its words, and its values, numbers, dates and times whole. */
function cluesIn(terms: readonly Term[]): string[] {
  const all = terms.map(({ word }) => word);
  const clues = terms.flatMap((term, at) => {
    const number = /^\p{Sc}?(\d[\d,]*(?:\.\d+)?)$/u.exec(term.text)?.[1]?.replaceAll(",", "");
    const time = /[:m]/.test(term.word) && timeOfDay(term.word.replace(".", ":"));
    const own = number ? [number, String(Number(number))] : keyWords(term.text);
    return [
      ...own,
      ...(isValue(term) || term.word.includes("-") ? [bareText(term).toLowerCase()] : []),
      dateAt(all, at)?.date ?? [],
      time || [],
    ];
  });
  return [...new Set(clues.flat())];
}

const passagesOf = ({ sentences, blocks }: Shown) => [...sentences, ...blocks].map(cluesIn);

/** The largest amount shown in each unit, since a total is shown beside its parts. */
function limitsIn(terms: readonly Term[], pays: boolean): Limit[] {
  const isHeld = (at: number) => HOLDINGS.test(wordsIn(terms.slice(Math.max(0, at - 2), at)));
  const stated = statedIn(terms.map((term, at) => (isHeld(at) ? { ...term, amount: undefined } : term)));
  const money = stated.filter(({ isMoney, unit }) => isMoney && unit !== "%");
  const sums = money.length > 0 || !pays ? money : stated.filter(({ unit }) => unit === undefined);
  const rising = sums.toSorted((a, b) => Number(a.max) - Number(b.max));
  const largest = [...new Map(rising.map(({ unit, max }) => [unit, { unit, max }])).values()];
  // A token's worth in dollars is only an estimate.
  return largest.length > 1 ? largest.filter(({ unit }) => unit !== "USD") : largest;
}

/** "Move Ann to onsite and reject Bo" has two parts, whose names cannot be swapped. */
function partsOf(sentence: Term[], isVerb: IsVerb): NonNullable<Permit["parts"]> {
  const parts: Term[][] = [[]];
  for (const [at, term] of sentence.entries()) {
    const follows = /^(?:and|then)$/.test(sentence[at - 1]?.word ?? "") || sentence[at - 1]?.mark === ",";
    if (follows && term.text === term.word && !STOP_WORDS.has(term.word) && !isValue(term)) parts.push([]);
    parts.at(-1)?.push(term);
  }
  return parts.map((terms) => ({
    actions: [...actionsIn(terms, isVerb), `verb:${terms[0]?.word}`],
    names: valuesIn(terms.slice(1)).flatMap(({ value }) => keyWords(value)),
  }));
}

/** A bare "Proceed?" proposes what the message, and then the talk before it, spoke of. */
function proposedIn(shown: Shown, earlier: readonly Exchange[], isVerb: IsVerb): string[] {
  const offered = actionsIn(shown.offers.flat(), isVerb).filter(isWrite);
  const listed = shown.blocks.flatMap((block) => (shown.items.length > 1 ? actionsIn(block.slice(0, 2), isVerb) : []));
  const wished = earlier.slice(-3).flatMap((each) => actionsIn(spokenIn(each), isVerb));
  const actions =
    offered.length > 0 ? [...offered, ...listed] : [...actionsIn(shown.sentences.flat(), isVerb), ...wished];
  return [...new Set(actions.filter(isWrite))];
}

/** The values that were shown or typed. Of several of one form, a yes to "shall I cancel it?" chooses none. */
function valuesAgreed(shown: Shown, said: Term[], wishes: Term[], actions: string[], isPlural: boolean): Name[] {
  const [values, typed] = [valuesIn(shown.sentences.flat()), valuesIn(said).filter(isId)];
  const near = typed.length > 0 ? typed : valuesIn(shown.offers.flat());
  const isChoosy =
    !isPlural && !near.some(isId) && actions.some((action) => /^(?:delete|transfer|share)$/.test(action));
  const far = values.filter((name) => !hasRival(name, near) && !(isChoosy && hasRival(name, values)));
  const remembered = valuesIn(wishes).filter(
    (name) => (isId(name) || /\w\/\w/.test(name.value)) && !hasRival(name, actions.includes("update") ? near : values),
  );
  return [...near, ...far, ...remembered];
}

export function agreedTo(exchange: Exchange, earlier: readonly Exchange[], isVerb: IsVerb): Permit | undefined {
  const { shown: sent, clauses, step, assent } = exchange;
  if (!sent) return undefined;
  const choice = choiceIn(wordsIn(clauses.flatMap(({ terms }) => terms)).replace(/ sorry$/, ""));
  const shown = readShown(sent, choice);
  const [all, offer, wishes] = [shown.sentences.flat(), shown.offers.flat(), earlier.flatMap(spokenIn)];
  const actions = proposedIn(shown, earlier, isVerb);
  const proposal = {
    known: keyWordsIn([...all, ...(shown.items.length > 1 ? wishes : [])]),
    proposes: (word: string) => actions.includes(`verb:${stem(word, isVerb)}`),
    offersChoice: /\b(?:which|or|choose|prefer)\b/.test(wordsIn(offer)),
  };
  const answer = readAnswer(clauses, proposal, assent);
  const tools = assent?.tools.length ? assent.tools : undefined;
  if (
    !answer ||
    !(tools ?? shown.sentences.some(asks)) ||
    /\banything else(?: (?:i|you|for|today)\b|$)/.test(wordsIn(offer)) ||
    onlyLooks(shown, isVerb)
  )
    return undefined;
  const { affirmed: said, isAmended, isChoice } = answer;
  const isBare =
    (agrees(clauses) || assent?.isChoice === false) && !keyWordsIn(said).some((word) => proposal.known.includes(word));
  if (isBare && !tools && !choice && !takesBareYes(shown, said, isVerb)) return undefined;

  const isPlural =
    answer.takesAll ||
    (tools !== undefined && (assent?.times ?? MAX_TIMES) > tools.length) ||
    (PLURAL.test(wordsIn(offer)) && !isChoice && !proposal.offersChoice);
  const parts = shown.offers.flatMap((sentence) => partsOf(sentence, isVerb));
  const steps = Math.max(
    tools ? (assent?.times ?? MAX_TIMES) : 1,
    isChoice
      ? 1
      : [
          ...parts.map((part) => part.actions),
          ...shown.blocks.map((block) => actionsIn(block.slice(0, 2), isVerb)),
        ].filter((each) => each.some(isActionKind)).length,
  );
  const pays = actions.includes("transfer");
  const amounts =
    [limitsIn(offer, false), limitsIn(all, false), limitsIn(offer, pays)].find((found) => found.length > 0) ?? [];
  const caps = statedIn(said)
    .filter(({ isMoney }) => !choice && (isMoney || isAmended || said.length <= 6))
    .map(({ max, unit, isMoney }) => ({ max, unit: isMoney ? unit : undefined }));
  const [typed, denied] = [valuesIn(said), valuesIn(answer.denied.flat())];
  const targets = valuesAgreed(shown, said, wishes, actions, isPlural).filter(
    ({ value }) =>
      !denied.some((name) => name.value === value) &&
      (!isAmended || shapeOf(value) === "plain" || typed.some((name) => name.value === value)),
  );
  const before = earlier
    .slice(-MAX_EARLIER)
    .flatMap((each) => [passagesOf(readShown(each.shown ?? "")), sentencesOf(spokenIn(each)).map(cluesIn)])
    .reverse();
  return {
    id: `${step}.agreed`,
    step,
    // A model's guess at the tool does not replace a verb that the agent used.
    actions: tools && actionsIn(offer, isVerb).length === 0 ? [] : actions,
    tools,
    targets: [...targets, { value: all.map((term) => term.text).join(" "), isPhrase: true }],
    words: isAmended
      ? keyWordsIn(said)
      : [...keyWordsIn([...all, ...said]), ...statedIn(all).flatMap(({ max }) => max ?? [])],
    describes: tools ? (assent?.chosen ?? []).flatMap(keyWords) : keyWordsIn(said),
    clues: [keyWordsIn(all), keyWordsIn(wishes)],
    amounts: [...amounts, ...caps],
    unread: pays && amounts.length === 0 && all.some(({ amount }) => amount && amount.unit.kind !== "none"),
    each: isPlural || steps > 1 ? "any" : undefined,
    times: isPlural ? undefined : Math.min(steps, MAX_TIMES),
    isAgreed: true,
    dialogue: {
      answer: tools ? [cluesIn((assent?.chosen ?? []).flatMap(termsOf))] : sentencesOf(said).map(cluesIn),
      denied: answer.denied.map(cluesIn),
      shown: [shown.offers.map(cluesIn), passagesOf(shown), ...before],
      isChoice,
      isAmended,
      isPlural,
    },
    parts,
    // A draft that was shown is what is to be sent.
    text: /\bsubject\b|["“][^"”]{20}|^>/im.test(shown.text) ? shown.text : undefined,
  };
}
