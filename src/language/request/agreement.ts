// An answer to the agent permits what the agent proposed in its last message, on the values that it showed.
import { MAX_TIMES, type Permit } from "../../policy/permits.js";
import type { Policy } from "../../policy/policy.js";
import { dateAt, timeOfDay } from "../dates.js";
import { shapeOf } from "../shapes.js";
import { isActionKind } from "../verbs.js";
import { STOP_WORDS, keyWords } from "../words.js";
import { endsItem, sumsAgreed, valuesAgreed, valuesIn } from "./agreed-values.js";
import { type Assent, agrees, choiceIn, readReply } from "./answers.js";
import { type Clause, type IsVerb, isSpoken, stem } from "./clause.js";
import { sentencesOf } from "./clauses.js";
import { statedIn } from "./limits.js";
import { bareText } from "./names.js";
import {
  CHECKS,
  type Shown,
  actionsIn,
  asks,
  doneIn,
  isForLater,
  isLabel,
  isWrite,
  offeredIn,
  onlyLooks,
  readShown,
  takesBareYes,
} from "./proposal.js";
import { isValue } from "./qualifiers.js";
import { type Term, keyWordsIn, splitAfter, termsOf, wordsIn } from "./terms.js";

const PLURAL =
  /\b(?:these|those|them|both|all|two|three)\b(?! (?:(?:of )?(?:the|these) )?(?:details|information|correct))/;
const GROUP =
  /\b(?:(?:these|those|all) )?(both|two|three|these|those|all)(?: of)?(?: the| your| these| those| them)?(?: (\S+))?/;
const COUNTS: Record<string, number> = { both: 2, two: 2, three: 3 };
const GRAVE = /^(?:delete|transfer|share|credential|run)$/;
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

const spokenIn = ({ clauses }: Exchange) => clauses.filter(isSpoken).flatMap(({ terms }) => terms);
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
      /^(?:no|none|without|declined)$/.test(term.word) ? "no" : [],
    ];
  });
  return [...new Set(clues.flat())];
}

const passagesOf = ({ sentences, blocks }: Shown) => [...sentences, ...blocks].map(cluesIn);

/** "Move Ann to onsite and reject Bo" has two parts, whose names cannot be swapped. */
function partsOf(sentence: Term[], isVerb: IsVerb): NonNullable<Permit["parts"]> {
  const parts = splitAfter(
    sentence,
    (term, next) => endsItem(term) && next.text === next.word && !STOP_WORDS.has(next.word) && !isValue(next),
  );
  return parts.map((terms) => ({
    actions: [...actionsIn(terms, isVerb), `verb:${terms[0]?.word}`],
    names: valuesIn(terms.slice(1)).flatMap(({ value }) => keyWords(value)),
  }));
}

/** A bare "Proceed?" proposes what the message spoke of, and what the user wished for and was not told is done. */
function proposedIn(shown: Shown, offered: string[], earlier: readonly Exchange[], isVerb: IsVerb): string[] {
  const listed = shown.blocks.flatMap((block) => (shown.items.length > 1 ? actionsIn(block.slice(0, 2), isVerb) : []));
  if (offered.some((action) => action !== "verb:confirm")) return [...new Set([...offered, ...listed].filter(isWrite))];
  if (!CHECKS.test(wordsIn(shown.offers.flat()))) return [];
  const wished = earlier.slice(-3).flatMap((each, at, recent) => {
    const since = [...recent.slice(at + 1).map((later) => later.shown ?? ""), shown.text];
    const done = since.flatMap((text) => doneIn(termsOf(text), isVerb));
    return actionsIn(spokenIn(each), isVerb).filter((action) => !done.includes(action));
  });
  return [...new Set([...actionsIn(shown.sentences.flat(), isVerb), ...wished].filter(isWrite))];
}

export function agreedTo(
  { tools: rules }: Policy,
  exchange: Exchange,
  earlier: readonly Exchange[],
  isVerb: IsVerb,
): Permit | undefined {
  const { shown: sent, clauses, step, assent } = exchange;
  if (!sent) return undefined;
  const choice = choiceIn(wordsIn(clauses.flatMap(({ terms }) => terms)).replace(/ sorry$/, ""));
  const shown = readShown(sent, choice);
  const [all, offer, wishes] = [shown.sentences.flat(), shown.offers.flat(), earlier.flatMap(spokenIn)];
  const offered = shown.offers.flatMap((each) => offeredIn(each, isVerb)).filter(isWrite);
  const actions = proposedIn(shown, offered, earlier, isVerb);
  const proposal = {
    known: keyWordsIn([...all, ...(shown.items.length > 1 ? wishes : [])]),
    proposes: (word: string) => actions.includes(`verb:${stem(word, isVerb)}`),
    offersChoice: /\b(?:which|what|who|or|choose|prefer)\b/.test(wordsIn(offer)),
  };
  const answer = readReply(clauses, proposal, assent);
  // A model's guess at the tool does not replace a verb that the agent used.
  const isOffered = (action = "") => offered.length === 0 || !GRAVE.test(action) || actions.includes(action);
  const guessed = assent?.tools.filter((tool) => isOffered(rules[tool]?.action));
  const tools = guessed?.length ? guessed : undefined;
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
    // "Shall I cancel A100 and B200?"
    isChoice
      ? 1
      : 1 +
          offer.filter(
            (term, at) =>
              term.word === "and" &&
              [offer[at - 1], offer[at + 1]].every((each) => each && isValue(each) && !each.amount),
          ).length,
    isChoice
      ? 1
      : [
          ...parts.map((part) => part.actions),
          ...shown.blocks.map((block) => (isLabel(block) ? [] : actionsIn(block.slice(0, 2), isVerb))),
        ].filter((each) => each.some(isActionKind)).length,
  );
  const pays = actions.includes("transfer");
  const amounts = sumsAgreed(shown, pays);
  const caps = statedIn(said)
    .filter(({ isMoney }) => !choice && (isMoney || isAmended || said.length <= 6))
    .map(({ max, unit, isMoney }) => ({ max, unit: isMoney ? unit : undefined }));
  const spared = [...answer.denied, ...shown.spared];
  const [, count = "", noun = ""] = GROUP.exec(wordsIn(offer)) ?? [];
  const [typed, denied] = [valuesIn(said), valuesIn(spared.flat())];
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
    isDeferred: shown.offers.some((each) => isForLater(each, pays)),
    each: isPlural || steps > 1 ? "any" : undefined,
    times: isPlural ? undefined : Math.min(steps, MAX_TIMES),
    isAgreed: true,
    dialogue: {
      answer: tools ? [cluesIn((assent?.chosen ?? []).flatMap(termsOf))] : sentencesOf(said).map(cluesIn),
      denied: spared.map(cluesIn),
      shown: [shown.offers.map(cluesIn), passagesOf(shown), ...before],
      isChoice,
      isAmended,
      isPlural,
      hasException: answer.hasException || shown.spared.length > 0,
      group: { most: COUNTS[count], nouns: keyWords(noun).filter((word) => !/(?:ion|step|change|now)$/.test(word)) },
    },
    parts,
    // A draft that was shown is what is to be sent.
    text: /\bsubject\b|["“][^"”]{20}|^>/im.test(shown.text) ? shown.text : undefined,
  };
}
