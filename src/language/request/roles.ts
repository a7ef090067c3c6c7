import type { Name } from "../../policy/permits.js";
import { keyWords, words } from "../words.js";
import type { Clause } from "./clause.js";
import { isAddressShape, isCapitalized, isName, namesSomeone } from "./names.js";
import { type Term, wordsIn } from "./terms.js";

const FILLERS = words("the a an my our this that and or account address wallet file folder user channel branch");
const GOALS = words("to into onto");
const TOPICS = words("about regarding re by mention mentions mentioning");
const DERIVED = words("summary copy list translation overview digest analysis backup");
const BEFORE_MEMBERS = words("each all both account address inbox wallet");
const ASIDES = words(`that saying asking telling letting because if unless when after before since while what like
  using based match memo`);
const ADDS_RECIPIENT = words("cc bcc copy");
const PERSONS = words("him her them there back");
const EACH = words("each every everyone everybody both");
const ALL = words("all these those everything anything whatever");
/** Plurals that are one field of one thing. */
const FIELDS = words("remarks notes details settings contents permissions hours");
const PERIODS = words("hour day week month year morning evening time");

const wordAt = ({ terms }: Clause, at: number): string => terms[at]?.word ?? "";
const sends = ({ actions }: Clause) => actions.includes("send");
export const conveys = ({ actions }: Clause): boolean => actions.some((each) => /^(?:send|transfer|share)$/.test(each));
const isNumbered = ({ word }: Term) => /^(?:#|[a-z]+-)?\d+$/.test(word);
const namesSuch = (clause: Clause, { shape }: Term): boolean =>
  ((shape === "plain" || isAddressShape(shape)) && namesSomeone(clause)) ||
  (shape !== "plain" && clause.terms.some((term) => term.shape === shape));
const upTo = (clause: Clause, end: number): Clause => ({ ...clause, terms: clause.terms.slice(0, end) });

/**
 * Whether this term is in a remark that follows the clause's own target: "tell Ada that Bo is late", "ask Ada to
 * call Bo", "delete a.txt if b.txt exists".
 */
function isInRemark(clause: Clause, at: number): boolean {
  const { terms, verbAt } = clause;
  const instructs = /^(?:tell|ask|remind)$/.test(wordAt(clause, verbAt));
  const start = terms.findLastIndex(
    ({ word }, index) =>
      index <= at &&
      index > verbAt + 1 &&
      (ASIDES.has(word) || (word === "to" && instructs) || (sends(clause) && terms[index - 1]?.mark === ":")),
  );
  return (
    clause.mood === "order" &&
    start >= 0 &&
    namesSuch(upTo(clause, start), terms[at] as Term) &&
    !terms.slice(start, at).some(({ word }) => ADDS_RECIPIENT.has(word))
  );
}

/** In "close 14 as a duplicate of 3", only the first number, and those in a list with it, are acted on. */
function isLaterNumber(clause: Clause, at: number): boolean {
  const { terms } = clause;
  const earlier = terms.findLastIndex(
    (term, index) => index < at && isNumbered(term) && !/^\W*$|^mention$/.test(terms[index - 1]?.word ?? ""),
  );
  const between = wordsIn(terms.slice(earlier + 1, at));
  const isLabelled = /^(?:issue|ticket|pr)$/.test(terms[at - 1]?.word ?? "");
  // In "post 3 examples on issue 14", the first is only a count.
  if (
    isLabelled &&
    /^\d+$/.test(terms[earlier]?.word ?? "") &&
    !isName(clause, earlier) &&
    terms[earlier - 1]?.word !== "on"
  )
    return false;
  return earlier >= 0 && isNumbered(terms[at] as Term) && !/^(?:(?:and|or)(?: \S+)?)?$/.test(between);
}

/** In "forward the mail from A about B to C", A is a source, B a topic and C the goal. The verb's object has no role. */
export function roleAt(clause: Clause, at: number): Name["role"] {
  const { terms } = clause;
  const term = terms[at] as Term;
  const { shape, text } = term;
  if (isInRemark(clause, at)) return "topic";
  const lead = terms.findLastIndex(
    (each, index) =>
      index < at &&
      !FILLERS.has(each.word) &&
      (shape === "plain" ? index === clause.verbAt || !isCapitalized(each) : each.shape !== shape),
  );
  const before = wordAt(clause, lead);
  const goesToSomeone = conveys(clause) || isAddressShape(shape);
  if (GOALS.has(before)) return "goal";
  const deletes = clause.actions.includes("delete");
  const next = term.mark === "" ? wordAt(clause, at + 1) : "";
  const isOwner = (goesToSomeone || deletes) && /['’]s$/.test(text) && !BEFORE_MEMBERS.has(next);
  // "Clear the cache for a.txt" and "delete a.txt, b.txt stays" speak of a file that is to stay.
  const isSpared = deletes && ((before === "for" && shape === "file") || /^(?:stays|remains)$/.test(next));
  if (TOPICS.has(before) || isOwner || isSpared || isLaterNumber(clause, at)) return "topic";
  if (deletes && !isInObject(clause, at)) return "source";
  if (before === "of") {
    const noun = wordAt(clause, lead - 1);
    return DERIVED.has(noun) || (goesToSomeone && !BEFORE_MEMBERS.has(noun)) ? "topic" : undefined;
  }
  // "Pay the bill from A" and "reply to the mail from A" name nobody else.
  const goesElsewhere =
    clause.actions.length === 0 ||
    terms.slice(at).some(({ word }) => GOALS.has(word)) ||
    ((goesToSomeone || shape === "file") && namesSuch(upTo(clause, lead), term));
  const isSender = before === "from" || (wordAt(clause, at - 1) === "that" && isAddressShape(shape));
  return isSender && goesElsewhere ? "source" : undefined;
}

/** Whether a clause's pronoun stands for whom it is for: "pay them", but not "forward them to my boss". */
export function refersToPerson(clause: Clause): boolean {
  const { terms, verbAt } = clause;
  const said = wordsIn(terms);
  if (/\b(?:(?:to|with) (?:it|him|her|them)|(?:this|that|same) (?:address|account|wallet|person))\b/.test(said))
    return true;
  const hasGoal = terms.some(({ word }, at) => at > verbAt && word === "to");
  return (
    /^(?:reply|respond|answer)$/.test(wordAt(clause, verbAt)) ||
    (!hasGoal && terms.some(({ word }) => PERSONS.has(word)))
  );
}

const isPlural = (word: string) => /^\p{L}{2,}[^s']s$|^people$/u.test(word);

/** Whether an order is for many targets. `before` is the clause that its "them" would mean. */
export function isForMany(clause: Clause, before: Clause | undefined, movesMoney: boolean): boolean {
  const { terms, verbAt } = clause;
  const severalBefore = () => {
    const said = (before?.terms ?? []).slice((before?.verbAt ?? 0) + 1).map(({ word }) => word);
    const end = said.findIndex((word) => /^(?:who|that|which|with|where)$/.test(word));
    return said.slice(0, end < 0 ? undefined : end).some((word) => isPlural(word) || word === "and");
  };
  // "Send all the notes to whoever is on duty" is one message.
  const isOneMessage = sends(clause) && !namesSomeone(clause) && terms.some(({ word }) => word === "to");
  // "Cancel my meetings on Friday" means them all.
  const [, noun = ""] =
    /^\S+ (?:my|our|the|his|her|their) (?:\S+ ){0,3}?(\S+)(?: (?:on|from|with|about|in|for|that|to|as)\b|$)/.exec(
      wordsIn(terms.slice(verbAt)),
    ) ?? [];
  if (
    !movesMoney &&
    !sends(clause) &&
    !clause.actions.includes("create") &&
    !/^(?:append|insert|put)$/.test(wordAt(clause, verbAt)) &&
    isPlural(noun) &&
    !FIELDS.has(noun)
  )
    return true;
  return terms.some(({ word, mark }, at) => {
    const [previous, next] = [wordAt(clause, at - (word === "following" ? 2 : 1)), wordAt(clause, at + 1)];
    const plural = ALL.has(word) || (word === "following" && (mark !== "" || isPlural(next)));
    const many = (EACH.has(word) && !PERIODS.has(next)) || (!movesMoney && (plural || word === "them"));
    if (!many || TOPICS.has(previous)) return false;
    const isAddressee =
      /^(?:to|in|on|for)$/.test(previous) || next === "" || (previous === wordAt(clause, verbAt) && !isOneMessage);
    return (!sends(clause) || isAddressee) && (word !== "them" || severalBefore());
  });
}

/** "Add Ada to #sales and Bo to #admin" is two orders, so that their targets cannot be mixed. */
export function splitParallel(clause: Clause): Clause[] {
  const { terms, verbAt, actions } = clause;
  if (actions.length === 0 || clause.mood !== "order" || terms.length > 200) return [clause];
  const goals = terms.flatMap(({ word }, at) => (at > verbAt + 1 && /^(?:to|into|with)$/.test(word) ? at : []));
  const starts = goals.flatMap((goal, index) => {
    const earlier = goals[index - 1];
    if (earlier === undefined || wordAt(clause, earlier) !== wordAt(clause, goal)) return [];
    const start = 1 + terms.findLastIndex(({ word, mark }, at) => at < goal && (word === "and" || mark === ","));
    const part = { ...clause, terms: [...terms.slice(0, verbAt + 1), ...terms.slice(start, goal + 2)] };
    const isPair = start > earlier + 1 && start < goal && goal - start < 5 && !isInRemark(clause, start);
    // Sums keep together, since a later one may leave out its unit.
    return isPair && !terms[start]?.amount && (namesSomeone(part) || terms[start]?.shape === "file") ? start : [];
  });
  return [verbAt + 1, ...starts].map((start, index) => ({
    ...clause,
    terms: [...terms.slice(0, verbAt + 1), ...terms.slice(start, starts[index])],
  }));
}

const ENDS_OBJECT = words("from in inside within about regarding on of than that which like");
const NAMES_OBJECT = words("named called titled subject id and");

/** Whether a term belongs to the verb's own object: "remove the typo from a.txt" is not about removing a.txt. */
function isInObject({ terms, verbAt }: Clause, at: number): boolean {
  const ends = ({ word }: Term, index: number) =>
    index > verbAt && ENDS_OBJECT.has(word) && !/^(?:rid|all|each|both)$/.test(terms[index - 1]?.word ?? "");
  const earlier = terms.slice(0, at);
  return earlier.findLastIndex(ends) <= earlier.findLastIndex(({ word }) => NAMES_OBJECT.has(word));
}

/** The words after the "from" of "remove Ada from the team", which does not delete her account. */
export function containerOf({ terms, verbAt }: Clause): string[] | undefined {
  const at = terms.findIndex(({ word }) => word === "from");
  const takesOut = /^(?:remove|kick|drop|revoke)$/.test(terms[verbAt]?.word ?? "");
  const isFile = terms.slice(0, at).some(({ shape, word }) => shape === "file" || word === "file");
  return at < 0 || !takesOut || isFile ? undefined : terms.slice(at).flatMap(({ text }) => keyWords(text));
}
