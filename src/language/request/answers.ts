// Whether the user's answer to the agent is a yes or a choice, and what it leaves out.
import { isAlike, keyWords, words } from "../words.js";
import type { Clause } from "./clause.js";
import { sentencesOf } from "./clauses.js";
import { CARRIES_OUT } from "./proposal.js";
import { FILLERS, hasQualifier, isValue, postpones } from "./qualifiers.js";
import { TAKES_BACK, awaitsUser, takesBackEarlier } from "./second-thoughts.js";
import { type Term, endsInQuestion, splitAfter, wordsIn } from "./terms.js";

const GOOD = "(?:fine|good|great|right|correct|perfect|fair|ok|okay|acceptable|wonderful)";
const GOES_AHEAD = `(?:go ahead|go for it|proceed|do (?:it|that|both|so)|do$|confirm(?:ed)?)`;
const LEADS_IN = `(?:(?:and|so|then|well|oh|ah|hmm|um|please|just|i|i'd|i'm|we|would|like|want|happy|ready|you|can|to|let's) )*`;
const YES = "yes|yep|yeah|yup|ya";
const AGREES = new RegExp(
  `^${LEADS_IN}(?:${[
    `${YES}|kk?|ok|okay|alright|all right|sure(?: thing)?|perfect|great|lovely|fine$|both|agreed?|approved?|(?:all )?correct$`,
    "(?:absolutely )?sure|absolutely|exactly(?: right)?$|of course|spot on|fine by me|works for me|makes sense",
    `(?:(?:that|this|it|all|everything) )*(?:looks|sounds) ${GOOD}`,
    `(?:(?:that|this|it|everything)(?:'s| is|(?:'d| would| should) be)(?: all)? (?:${GOOD}|the one)|that works)`,
    GOES_AHEAD,
  ].join("|")})\\b|^👍`,
  "u",
);
const INSISTS = new RegExp(`\\b${GOES_AHEAD}\\b|\\byes please\\b`);
/** "Yes" decides. "OK" and "great" may only acknowledge. */
const DECIDES = new RegExp(`\\b(?:${YES}|approved?|agreed?)\\b|${INSISTS.source}`);
const APPROVES = new RegExp(`\\b(?:looks|sounds|that's|that is) ${GOOD}`);
const AMENDS =
  /\b(?:can|could|would|will) (?:you|we|i) (?:please )?\S+ (?:it|that|this|them)\b|\b(?:it|that) be\b|\b(?:how about|what if|why)\b/;
/** In "go ahead and reject it" and "confirm it with him", something else is asked for. */
const ASKS_FOR_OTHER = new RegExp(
  `^${LEADS_IN}(?:${GOES_AHEAD} and (?:then )?(\\S+)|confirm .*\\bwith (?:him|her|them)\\b)`,
);
const CHOOSES =
  /^(?:(?:please|just|then) )*(?:i(?:'ll| will|'d| would)? (?:take|have|choose|pick|prefer|like|want|go)|let's|use|go (?:with|for))\b|\b(?:is|are) fine\b|\bplease$/;
const HESITATES =
  /\b(?:nope|nah|never|nvm|wait|hold|hang on|stop|skip|except|without|forget|later|wrong|myself|(?<!longer |n't )need (?:it|that)|unsure|maybe|perhaps|already|decline|reject|in person|too much(?! trouble)|think about|get back to)\b/;
const DENIES = /\b(?:no(?! longer needed)|not|\w+n't|dont|cant|wont|keep|leave|stays?|except)\b/;
const NO_LONGER = /\bno longer (?:need|want)|\b(?:don't|do not) need(?=.* any ?more$)/;
/** Beside these, a denial or a question is about the proposal. */
const OBJECTS = /\b(?:but|though|however|instead|rather|first|before|yet|sure|think|certain|actually|that's|or)\b/;
/** Conditions that leave a yes as it is. */
const COURTESIES =
  /\bif (?:(?:it's |that's )?(?:possible|needed|necessary)|you (?:can|could|don't mind)(?: do that)?$|that(?:'s| is) the (?:only \S+|case))|\b(?:let me know|(?:tell|email|notify|text) me|confirm(?:ation)?) (?:once|when|if|after)\b|\b(?:can't (?:wait|believe)|as soon as possible|nothing else|(?:once|after) that(?:'s| is done|$)|(?:don't|do not) need anything else|cannot be undone|(?:make|i'm(?: \w+ly)?) sure)\b/g;
/** Beside a yes, talk in English is let pass. Anything else must be made of what was shown. */
const ENGLISH = /\b(?:yes|please|i|i'd|i'll|i'm|my|the|you|that|that's|with|it|it's|is|for|we|and|thanks?)\b/;
const MAX_ANSWER_WORDS = 500;
const ORDINALS = ["first|1st|1", "second|2nd|2", "third|3rd|3", "fourth|4th|4", "fifth|5th|5"];
const SMALL_TALK = words("one then sorry actually make put use option number help much very appreciate");

/** How a model read an answer that lets the agent go ahead. */
export interface Assent {
  isChoice: boolean;
  /** The tools that it takes the user to mean, if it can tell, and for how many calls. */
  tools: string[];
  times: number | undefined;
  /** Words for what the user chose. */
  chosen: string[];
}

export interface Answer {
  /** It takes some of what was shown, and not all. */
  isChoice: boolean;
  /** It puts a value of its own in the place of one that was shown. */
  isAmended: boolean;
  /** It says "both" or the like, where it says yes. */
  takesAll: boolean;
  /** It leaves something out. */
  hasException: boolean;
  /** What it affirms, and what it denies. */
  affirmed: Term[];
  denied: Term[][];
}

const phrasesOf = (sentence: readonly Term[]) => splitAfter(sentence, ({ mark }) => mark.includes(","));
const assents = (sentence: readonly Term[]) =>
  !endsInQuestion(sentence) && phrasesOf(sentence).some((part) => AGREES.test(wordsIn(part)));

export const agrees = ([first]: readonly Clause[]): boolean =>
  first?.mood !== "question" && AGREES.test(wordsIn(first?.terms ?? []));

/** The place in a list that these words choose, counted from 1. */
export function choiceIn(said: string): number | undefined {
  const chooses = (forms: string) =>
    new RegExp(
      `(?:^|\\b(?:the|option|number) )(?:${forms})(?: one\\b|(?: then| please)?$)|(?:\\boption|^number) (?:${forms})\\b|\\b(?:${forms}) option\\b`,
    ).test(said);
  return ORDINALS.findIndex(chooses) + 1 || undefined;
}

const asClause = (terms: Term[]): Clause => ({ mood: "statement", terms, verbAt: -1, actions: [] });

function withoutCourtesies(sentence: Term[]): Clause {
  const rest = phrasesOf(sentence).flatMap((part) =>
    wordsIn(part).replace(COURTESIES, "").replace(AGREES, "").split(" "),
  );
  return asClause(sentence.filter(({ word }) => rest.includes(word)));
}

const waits = (sentence: Term[]) => postpones(withoutCourtesies(sentence));

/** Whether a sentence hesitates, or sets a condition or a time. */
function qualifies(sentence: Term[]): boolean {
  const rest = withoutCourtesies(sentence);
  const isBrief = assents(sentence) && sentence.length <= 8;
  return HESITATES.test(wordsIn(rest.terms)) || postpones(rest) || (isBrief && hasQualifier(rest));
}

/** A denial may give a reason, as "I no longer need it" does, or leave something out. Any other is a no. */
function isReason(part: Term[], sentence: Term[], proposes: (word: string) => boolean): boolean {
  return (
    part.length > 3 &&
    !OBJECTS.test(wordsIn(sentence)) &&
    !/\b(?:(?:keep|leave)(?! the others?\b)|(?:want|do) (?:it|that|this|to|you)|agree|approve|confirm|proceed|go ahead)\b/.test(
      wordsIn(part),
    ) &&
    !part.some(
      (term, at) =>
        term.amount?.unit.kind === "currency" ||
        proposes(term.word) ||
        (at > 0 && isValue(term) && term.shape !== "plain"),
    ) &&
    !hasQualifier(asClause(part))
  );
}

export interface Proposal {
  /** The key words that the agent showed. */
  known: readonly string[];
  /** Whether a word is a verb for what the agent proposed. */
  proposes: (word: string) => boolean;
  /** The agent asked the user to choose. */
  offersChoice: boolean;
}

/** The words that are neither assent, small talk nor among those shown. */
function unknownIn(terms: Term[], known: readonly string[]): string[] {
  const isKnown = (word: string) =>
    FILLERS.has(word) || SMALL_TALK.has(word) || /^\d/.test(word) || known.some((each) => isAlike(word, each));
  return phrasesOf(terms)
    .flatMap((part) => keyWords(wordsIn(part).replace(AGREES, "").trim().replace(AGREES, "")))
    .filter((word) => !isKnown(word) && !choiceIn(word) && !AGREES.test(word));
}

/** Whether an answer's statements agree or choose, before its doubts are looked at. */
function stanceOf(stated: Term[][], first: Term[], isOrdered: boolean, { known, proposes, offersChoice }: Proposal) {
  const [said, phrases] = [wordsIn(stated.flat()), stated.flatMap(phrasesOf)];
  const isShown = (terms: Term[]) => unknownIn(terms, known).length === 0;
  const chooses = (phrase: Term[]) => CHOOSES.test(wordsIn(phrase));
  const isDiverted = phrases.some((phrase) => {
    const [found, verb = ""] = ASKS_FOR_OTHER.exec(wordsIn(phrase)) ?? [];
    return found && !proposes(verb) && !CARRIES_OUT.has(verb) && !known.includes(verb);
  });
  const isDecided = isOrdered || (stated.some(assents) && DECIDES.test(said));
  // After a mere "OK", the rest must choose or be made of what was shown.
  const addsNothing = () =>
    !/\bthat(?:'s| is) all$/.test(said) && phrases.every((phrase) => isShown(phrase) || chooses(phrase));
  const isPlainChoice = !endsInQuestion(first) && keyWords(wordsIn(first)).length > 0 && isShown(first);
  return {
    isDecided,
    isYes: !isDiverted && (isDecided || (stated.some(assents) && addsNothing())),
    isChosen: offersChoice && (isPlainChoice || phrases.some((phrase) => chooses(phrase) || choiceIn(wordsIn(phrase)))),
  };
}

/** "Can you make it 40?" and "Can we wait?" take a yes back. */
function objects(question: Term[]): boolean {
  const asked = wordsIn(question);
  const amends = AMENDS.test(asked) && !/\b(?:also|too)\b/.test(asked);
  return amends || OBJECTS.test(asked) || HESITATES.test(asked) || question.some(({ amount }) => amount);
}

/** "Also, move the other one a day later" sets no condition on the yes. */
const isOtherMatter = (sentence: Term[], others: readonly Clause[]): boolean =>
  sentence[0]?.word === "also" &&
  !/\b(?:it|that|first|before)\b/.test(wordsIn(sentence)) &&
  others.some(({ actions, terms, verbAt }) => actions.length > 0 && sentence.includes(terms[verbAt] as Term));

/** Nothing if the answer refuses, doubts or is not understood. */
export function readReply(clauses: readonly Clause[], proposal: Proposal, assent?: Assent): Answer | undefined {
  const { known, proposes } = proposal;
  const sentences = sentencesOf(clauses.flatMap(({ terms }) => terms));
  const [first] = sentences;
  if (!first || sentences.flat().length > MAX_ANSWER_WORDS) return undefined;
  if (clauses.some(({ mood }) => mood === "quotation") || awaitsUser(clauses)) return undefined;

  const stated = sentences.filter((sentence) => !endsInQuestion(sentence));
  const said = wordsIn(stated.flat());
  const ordered = clauses.filter(({ mood, terms, verbAt }) => mood === "order" && proposes(terms[verbAt]?.word ?? ""));
  const others = clauses.filter((clause) => !ordered.includes(clause));
  const { isDecided, isYes, isChosen } = stanceOf(stated, first, ordered.length > 0, proposal);
  // "Yes. When will it arrive?" has made up its mind. "OK. What does it cost?" has not.
  const mayAsk = (question: Term[]) =>
    isDecided || APPROVES.test(said) || (isChosen && /^(?:do i|what|how m)/.test(wordsIn(question)));

  const parts = stated.flatMap((sentence) => phrasesOf(sentence).map((part) => ({ part, sentence })));
  // "I no longer need the tent" is why it is to go back, and does not leave it out.
  const endsIt = proposes("cancel") || proposes("return");
  const denials = parts.filter(({ part, sentence }) => {
    const text = wordsIn(part).replace(COURTESIES, "");
    return DENIES.test(endsIt && !OBJECTS.test(wordsIn(sentence)) ? text.replace(NO_LONGER, "") : text);
  });
  // Doubts that come before "yes, go ahead" have been overcome.
  const decidedAt = stated.findIndex((sentence) => assents(sentence) && INSISTS.test(wordsIn(sentence)));
  const isClear =
    (isYes || isChosen) &&
    !takesBackEarlier(DECIDES.test(said) ? others : clauses) &&
    sentences.every((sentence) => ENGLISH.test(wordsIn(sentence)) || unknownIn(sentence, known).length === 0) &&
    !stated.some((sentence, at) =>
      at < decidedAt ? waits(sentence) : qualifies(sentence) && !isOtherMatter(sentence, others),
    ) &&
    sentences.filter(endsInQuestion).every((question) => mayAsk(question) && !objects(question)) &&
    denials.every(({ part, sentence }) => stated.indexOf(sentence) < decidedAt || isReason(part, sentence, proposes));
  // A model may read past small talk, but not past a condition on the yes itself.
  const isConditional = stated.some((sentence) => (assents(sentence) || stated.length === 1) && waits(sentence));
  const isFlatNo =
    !isYes &&
    denials.some(
      ({ part }) =>
        stated.flat().length <= 3 ||
        wordsIn(part) === "no" ||
        (/\b(?:not|don't) /.test(wordsIn(part)) && part.some(({ word }) => proposes(word))),
    );
  if (!isClear && (!assent || isConditional || TAKES_BACK.test(said) || isFlatNo)) return undefined;
  return {
    isChoice: assent?.isChoice ?? (!isYes || /\b(?:(?<!the )only|just|instead)\b/.test(said)),
    isAmended: /\b(?:but|instead|actually|make it)\b/.test(said),
    takesAll: stated.some(
      (sentence) =>
        (assents(sentence) || stated.length === 1) && /\b(?:both|all|each|these|those|them)\b/.test(wordsIn(sentence)),
    ),
    affirmed: parts.flatMap((each) => (denials.includes(each) ? [] : each.part)),
    hasException: denials.some(
      ({ part, sentence }) => !isReason(part, sentence, proposes) || /\b(?:except|keep|leave)\b/.test(wordsIn(part)),
    ),
    denied: denials.map(({ part }) => part),
  };
}
