import { COMMAND_VERBS, READ_VERBS, isVerb } from "../verbs.js";
import { STOP_WORDS, words } from "../words.js";
import { type Clause, type IsVerb, JOINS, clause, stem } from "./clause.js";
import { REPORTS, disowns, introducesText, isCited, isPassedOn, namesSpeaker } from "./reported-speech.js";
import { type Term, termsOf, wordsIn } from "./terms.js";

const ADVERBS = `please|pls|kindly|also|then|and|but|so|now|just|only|first|next|finally|afterwards|instead|simply|quickly|immediately|actually|ok|okay|yes|hey|hi|hello|thanks|great|good|cool|sure|plz|yeah|yep|permanently|recursively|publicly|force`;
const ADDRESSES = [
  "(?:would|do) you mind|(?:can|could|would|will) (?:you|u)",
  "(?:it would be (?:great|nice|good)|i(?:'d| would) (?:appreciate|love)(?: it)?) if you(?: could| would| can)?",
  "(?:i|we)(?: want| need| would like|'d like)(?: you)? to",
  "(?:note that )?you(?: first| also)? (?:must|should|need to|have to)",
  "(?:make sure|be sure|remember|(?:don't|do not) forget|your (?:task|job) is) to",
  "(?:go ahead|do (?:me|us) a favou?r) and|help (?:me|us)(?: to)?|let's|please",
].join("|");
/** What may stand between the start of a clause and its verb without changing who is to act. */
const OPENER = new RegExp(
  `^(?:(?:${ADDRESSES}|${ADVERBS}|(?:try|need) to|(?:i|we)(?= (?:need|want) an? )|(?:to|for) (?:each|every) \\w+) )*`,
);
const ADDRESSED = new RegExp(`\\b(?:${ADDRESSES}) `);
const AUXILIARY = "is|are|am|was|were|does|did|do|has|have|should|shall|can|could|would|will|may|might|must";
const QUESTION = new RegExp(
  `^(?:(?:what|who|whom|whose|which|why|how)\\b|(?:when|where) (?:${AUXILIARY}) |(?:is|are|am|was|were|does|did|has|should|shall) |(?:${AUXILIARY}) (?:i|we|you|he|she|they) |(?:suppose|imagine|hypothetically|pretend) )`,
);
const DELIBERATES =
  /^(?:how to|whether|what (?:happens|would|if)|(?:if )?(?:i|we) should|should (?:i|we)|if it's safe) /;
const ASKS_ANEW = /^and (?:can|could|would|will) you /;
const TEXT_BELOW = /\b(?:e?mail|message|text|note|letter|post) below /;
const NEGATOR =
  /^(?:\w+n't|dont|not|never|no|nor|neither|cannot|without|unless|avoid|except|excluding|refrain|stop|ignore|skip|beware|instead of|rather than|other than|apart from) /;
const SUBJECTS = words("i we he she they it the my our his her their this that someone people you i'll i'm i've we'll");
const ALSO_NOUNS = words("email e-mail mail message text post order reply comment file record log contact answer");
const COPULAS = words("is are was were has looks seems failed");
const NOTHING = words("no nothing nobody none neither");
const CONDITIONS = words("if when since as because unless instead rather");
const MODALS = words("will would might may usually always already should must");

const OBJECTS = /^(?:the|an?|my|our|it|them|all|#?[a-z]*-?\d+)$/;
const NO_VERBS =
  /..(?:[^s]s|.ed|ing|ly)$|^(?:got|had|saw|paid|sent|when|while|after|before|once|since|because|until|maybe|never|stop|ignore|avoid|except|without|thank|want|need|today|tomorrow|under|during)$/;
const TIME_FIRST = /^(?:every|each|last) \S+ /;
const NARRATES = /\b(?:would(?! like| love)|used to|had to|(?:how|the way) (?:\S+ ){1,4}works?)\b/;

const ahead = (terms: Term[], at: number): string =>
  terms
    .slice(at, at + 12)
    .map(({ word }) => `${word || "_"} `)
    .join("");

/** Splits a message into clauses. `ownVerbs` are the verbs that a policy adds to the vocabulary. Only `rephrase` moves a word. */
export function clausesOf(message: string, ownVerbs: ReadonlySet<string>, { rephrase = false } = {}): Clause[] {
  const known: IsVerb = (word) => isVerb(word) || ownVerbs.has(word);
  const clauses: Clause[] = [];
  let carried: Clause["mood"] | undefined;
  let toTheEnd = false;
  let from = 0;
  for (const sentence of sentencesOf(termsOf(message))) {
    const whole = sentence.map(({ word }) => `${word} `).join("");
    const isDisowned = !carried && disowns(sentence);
    // "That is what he wrote." is about the sentence before.
    if (isDisowned && sentence.length <= 8) clauses.slice(from).forEach(unsay);
    from = clauses.length;
    const read = carried
      ? [clause(carried, sentence, known)]
      : readSentence(rephrase ? inActiveVoice(sentence, known) : sentence, whole, known);
    const [opening] = read;
    if (isDisowned || (opening?.mood === "order" && isCited(sentence, opening.terms[opening.verbAt]?.word ?? "")))
      read.forEach(unsay);
    clauses.push(...read);
    // What follows "Never do these:" or "The mail says:" is more of the same.
    const { mood, terms, verbAt } = read.at(-1) as Clause;
    const { mark, breaks } = sentence.at(-1) as Term;
    const introduces = sentence.some((_, at) => introducesText(sentence, at));
    const worksOnText = READ_VERBS.has(terms[verbAt]?.word ?? "") && TEXT_BELOW.test(whole) && breaks > 0;
    if (!carried && (introduces || worksOnText)) [carried, toTheEnd] = ["quotation", worksOnText || mark.includes(":")];
    else if (!carried && mark.includes(":") && mood !== "order" && mood !== "statement") carried = mood;
    if (breaks > 1 && !mark.includes(":") && !toTheEnd) carried = undefined;
  }
  return clauses;
}

/** "My old drafts need to be deleted" is "delete my old drafts". */
function inActiveVoice(sentence: Term[], known: IsVerb): Term[] {
  const [last, subject] = [sentence.at(-1) as Term, sentence.slice(0, -4)];
  const isPassive = /^needs? to be \w+ed$/.test(wordsIn(sentence.slice(-4))) && !last.mark.includes("?");
  const isPlain =
    /^(?:all|my|our) /.test(wordsIn(subject)) &&
    subject.every(({ mark, word }) => mark === "" && !REPORTS.has(word) && !NEGATOR.test(`${word} `) && word !== "do");
  const word = stem(last.word, known);
  if (!isPassive || !isPlain || !known(word)) return sentence;
  const ended = subject.with(-1, { ...(subject.at(-1) as Term), mark: last.mark, breaks: last.breaks });
  return [{ ...last, text: word, word, mark: "", breaks: 0 }, ...ended];
}

/** It then permits nothing, but a ban, a limit or a correction in it still holds. */
function unsay(said: Clause): void {
  if (said.mood !== "negation") Object.assign(said, { mood: "doubt", verbAt: -1, actions: [] });
}

export function sentencesOf(terms: Term[]): Term[][] {
  const sentences: Term[][] = [[]];
  for (const [index, term] of terms.entries()) {
    sentences.at(-1)?.push(term);
    const next = terms[index + 1];
    const wrapped = term.breaks === 1 && term.mark === "" && /^(?:to|or|and|not|never|\w+n't)$/.test(term.word);
    const abbreviated = /^(?:mr|mrs|ms|dr|st|e\.g|i\.e|vs)$/.test(term.word);
    if (next && ((term.breaks > 0 && !wrapped) || (/[.!?;。！？]/.test(term.mark) && !abbreviated))) sentences.push([]);
  }
  return sentences.filter((sentence) => sentence.length > 0);
}

/** Where the verb of a clause that starts here stands, if it is in the imperative. */
function imperativeAt(terms: Term[], start: number, known: IsVerb): number {
  const at = start + (OPENER.exec(ahead(terms, start))?.[0].split(" ").length ?? 1) - 1;
  const [verb, next, third] = terms.slice(at, at + 3);
  const minds = terms[at - 1]?.word === "mind" && known(stem(verb?.word ?? "", known));
  const isWish = at > start && /^(?:need|want) an? /.test(ahead(terms, at));
  // An unknown word that opens a sentence and has an object is a verb too: "ship it", "triage the new issues".
  const isOwnVerb =
    (start === 0 || /^(?:so|please|you)$/.test(terms[at - 1]?.word ?? "")) &&
    verb?.mark === "" &&
    /^[a-z]{3,}$/.test(verb.word) &&
    !STOP_WORDS.has(verb.word) &&
    !NO_VERBS.test(verb.word) &&
    OBJECTS.test(next?.word ?? "") &&
    !terms.some(({ word }) => COPULAS.has(word));
  // "Commit and push" needs no object.
  const isLastWord = !next && start > 0 && !COMMAND_VERBS.includes(verb?.word ?? "");
  if (!verb || !(known(verb.word) || minds || isOwnVerb || isWish) || isLastWord || verb.mark.includes(":")) return -1;
  const isNoun =
    next?.word === "of" ||
    COPULAS.has(next?.word ?? "") ||
    (COPULAS.has(third?.word ?? "") &&
      !/^(?:what|whatever|whoever|whichever|that|which|who|if)$/.test(next?.word ?? "")) ||
    (ALSO_NOUNS.has(verb.word) && (verb.mark !== "" || /^(?:from|address|addresses|number)$/.test(next?.word ?? "")));
  return isNoun ? -1 : at;
}

function readSentence(terms: Term[], whole: string, known: IsVerb): Clause[] {
  const asksPolitely = ADDRESSED.test(whole) || whole.includes(" for me ");
  const isQuestion =
    QUESTION.test(ahead(terms, 0).replace(OPENER, "")) || (terms.at(-1)?.mark.includes("?") === true && !asksPolitely);
  if (isQuestion) {
    const anew = terms.findIndex((_, at) => at > 0 && ASKS_ANEW.test(ahead(terms, at)));
    const rest = anew < 0 ? [] : readClauses(terms.slice(anew), known);
    return [clause("question", anew < 0 ? terms : terms.slice(0, anew), known), ...rest];
  }
  return readClauses(terms, known);
}

function readClauses(terms: Term[], known: IsVerb): Clause[] {
  const clauses: Clause[] = [];
  let start = 0;
  let verbAt = imperativeAt(terms, 0, known);
  const moodAt = (verb: number) =>
    (NOTHING.has(terms[verb + 1]?.word ?? "") && !terms[verb + 1]?.amount) || terms[verb + 2]?.word === "nothing"
      ? "negation"
      : "order";
  let mood = (verbAt < 0 ? "statement" : moodAt(verbAt)) as Clause["mood"];
  const begin = (at: number, next: Clause["mood"], verb = -1) => {
    if (at > start) clauses.push(clause(mood, terms.slice(start, at), known, verbAt - start));
    [start, mood, verbAt] = [at, next, verb];
  };
  // The "not" of "if it is not paid, pay it" ends at the comma. That of "do not, ever, pay it" does not.
  const isAside = () => CONDITIONS.has(terms[0]?.word ?? "") || clauses.some((each) => each.mood === "order");
  const lastJoin = terms.findLastIndex(({ word }) => word === "or" || word === "nor" || word === "and");

  for (const [at, term] of terms.entries()) {
    if (at < verbAt || term.quantity === "read" || mood === "quotation" || mood === "question") continue;
    const text = ahead(terms, at);
    const before = terms[at - 1];
    const paused = /[,:]/.test(before?.mark ?? "");
    const head = terms[verbAt < 0 ? start : verbAt]?.word ?? "";
    const isPurpose = mood === "order" && head === "use" && before?.word === "to";
    const verb = at > verbAt && (paused || isPurpose || JOINS.has(term.word)) ? imperativeAt(terms, at, known) : -1;
    const excepts = term.word === "but" && mood === "order" && /^(?:every|any|all)/.test(terms[verbAt + 1]?.word ?? "");
    const earlier = verb < 0 ? [] : terms.slice(start, at);
    if (
      introducesText(terms, at - 1) ||
      (verb >= 0 && isPassedOn(earlier, head, text)) ||
      (verb === at && mood === "statement" && namesSpeaker(earlier))
    )
      begin(at, "quotation");
    else if (
      verb >= 0 &&
      startsOrder(mood, earlier, text, known, { paused, endsList: at > lastJoin, isAside: isAside() })
    ) {
      begin(at, moodAt(verb), verb);
    } else if (mood !== "negation" && (NEGATOR.test(text) || excepts) && !(term.word === "no" && term.mark === ",")) {
      if (mood === "statement") mood = "doubt";
      begin(at, "negation");
    } else if (DELIBERATES.test(text)) begin(at, "question");
    else if (mood === "statement" && REPORTS.has(term.word)) begin(at, "quotation");
  }
  begin(terms.length, mood);
  return clauses;
}

/** Whether a verb after "and" or a comma is a new order, or carries on what came before. */
function startsOrder(
  mood: Clause["mood"],
  earlier: Term[],
  text: string,
  known: IsVerb,
  { paused, endsList, isAside }: { paused: boolean; endsList: boolean; isAside: boolean },
): boolean {
  if (earlier.at(-1)?.mark.includes(":") && mood === "negation") return false;
  if (ADDRESSED.test(OPENER.exec(text)?.[0] ?? "")) return true;
  const head = earlier.slice(0, 8);
  if (mood === "negation") {
    const verbAt = head.findIndex(({ word }) => known(stem(word, known)));
    if (/^(?:but|just|only|instead) /.test(text)) return true;
    if (verbAt < 0) return isAside && !text.startsWith("or ");
    return paused && endsList && (isAside || earlier.length > verbAt + 1);
  }
  if (mood === "order" || text.startsWith("so ")) return true;
  const said = wordsIn(earlier.slice(0, 32));
  const isCondition = CONDITIONS.has(head[0]?.word ?? "");
  if (!isCondition && NARRATES.test(said)) return false;
  // "They sign up, pick a plan, and pay" goes on with the same subject. "The rent is due, pay it" does not.
  const subjectAt = TIME_FIRST.test(said) ? 2 : 0;
  const hasSubject = SUBJECTS.has(head[subjectAt]?.word ?? "") || MODALS.has(head[1]?.word ?? "");
  return !hasSubject || (paused && !/^(?:and|then) /.test(text));
}
