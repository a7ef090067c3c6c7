// What a tool's name says that it does. A description or an annotation counts only where the name agrees with it.
import { singular, words, wordsOf } from "../../language/words.js";
import { admitsChange, claimsToRead, openingVerbs } from "./claims.js";
import type { Tool } from "./tool-list.js";
import { CHANGES, CLEAR_READS, COMPUTES, READS, WEAK_READS, isHard, isWrite } from "./verbs.js";

export const OUTSIDE = words("web webpage internet online google bing brave http browse");
/** What a name with no verb ends in if it only looks: "git_status". */
const FACTS = words(`status info information detail history stat statistic metadata summary diff tree schema balance
  price total count average`);

/** These only look if the tool says so too. */
const CLAIMED_FACTS = words("log diff balance address snapshot");

/** A tool that makes something may be said to "get" or "return" it, but not to do these. */
const LISTS = words("list search show");

const QUERIES = words("query q name limit page cursor");
const JOINS = words("and or then");
const PARTICLES = words("the for from with into and all new through via selected batch bulk multiple");

export type Naming =
  | { effect: "read" | "write"; verb: string; nouns: string[] }
  /** `unknown`: the name tells nothing. `ask`: it tells of more than one rule can cover. */
  | { effect: "unknown" | "ask" };

/** The words before the last separator. They name a server or a resource. */
const prefixOf = (name: string): string[] => wordsOf(/^.*(?:__|[.:/])/.exec(name)?.[0] ?? "");

/** The starts of names that are no verbs: a clear verb follows them in some tool, or most tools with that prefix have them. */
export function namespacesOf(names: readonly string[]): ReadonlySet<string> {
  const counts = new Map<string, number>();
  const count = (key: string) => counts.set(key, (counts.get(key) ?? 0) + 1);
  const parsed = names.map((name) => {
    const [all, prefix] = [wordsOf(name), prefixOf(name)];
    const first = all[prefix.length] ?? "";
    const keys = { prefix: `${prefix.join(" ")}/`, first: [...prefix, first].join(" ") };
    count(keys.prefix);
    if (!isWrite(first) && !READS.has(first)) count(keys.first);
    return { all, start: prefix.length, keys };
  });
  const found = parsed.flatMap(({ all, start, keys }) => {
    const verbAt = all.findIndex((word, at) => at >= start && (READS.has(word) || isHard(word)));
    const isClear = all[verbAt] === "get" || isHard(all[verbAt] ?? "");
    const sharers = counts.get(keys.first) ?? 0;
    const isCommon = sharers > 1 && 2 * sharers > (counts.get(keys.prefix) ?? 0);
    const length = Math.max(isClear ? verbAt : 0, isCommon ? start + 1 : 0);
    return all.slice(0, length).map((_, last) => all.slice(0, last + 1).join(" "));
  });
  return new Set(found);
}

function nounsAround(all: string[], at: number): string[] {
  const isNoun = (word: string) => word.length > 2 && word.length <= 32 && !PARTICLES.has(word);
  const after = all.slice(at + 1).filter(isNoun);
  return (after.length > 0 ? after : all.slice(0, at).filter(isNoun)).map(singular);
}

/** "create_or_update" is an update, and "get_or_create" a create. Other pairs are two actions. */
function joined(all: string[], at: number): Naming | undefined {
  const others = all.filter((word, index) => index > at && JOINS.has(all[index - 1] ?? "") && isWrite(word));
  const [verb = "", other] = [all[at], others[0]];
  if (other === undefined) return undefined;
  const isMild = others.length === 1 && /^(?:create|update)$/.test(other) && /^(?:get|find|create|add)$/.test(verb);
  return isMild ? { effect: "write", verb: other, nouns: nounsAround(all, all.indexOf(other)) } : { effect: "ask" };
}

/** A tool's name in words, with what the rest of its list and its own description add. */
interface Name {
  all: string[];
  /** A verb before this place is part of a server's name, as in "search/delete_index". */
  start: number;
  /** Whether that many of its first words are a namespace. */
  isNamespace: (length: number) => boolean;
  claimsRead: boolean;
}

const named = ({ all }: Name, effect: "read" | "write", at: number): Naming =>
  joined(all, at) ?? { effect, verb: all[at] ?? "", nouns: nounsAround(all, at) };

/** Whether the read verb is really a noun, and the verb comes later: "list_item_delete", "list_push_item". */
function hasLaterVerb(verb: string, after: string[]): boolean {
  const [second = "", third = ""] = after;
  const last = after.at(-1) ?? "";
  if (isHard(last)) return verb !== "get" || /^(?:create|delete|remove|send)$/.test(last);
  // In "get_merge_request" the second word only describes.
  if (/^(?:requests?|status|history|logs?)$/.test(third)) return false;
  return (
    (CHANGES.has(second) && isHard(second)) || (WEAK_READS.has(verb) && after.some(isHard) && singular(last) === last)
  );
}

function byReadVerb(name: Name, at: number): Naming | undefined {
  const [before, verb = "", after] = [name.all.slice(name.start, at), name.all[at], name.all.slice(at + 1)];
  if (hasLaterVerb(verb, after)) return joined(name.all, at) ?? { effect: "ask" };
  const previous = before.at(-1) ?? "";
  const isClear = verb === "get" || COMPUTES.has(verb) || (CLEAR_READS.has(verb) && after.length > 0);
  const isOfPlural = before.length === 1 && singular(previous) !== previous;
  const isPlain = (isClear || isOfPlural || OUTSIDE.has(previous) || name.claimsRead) && !before.some(isWrite);
  // Whether POST is the method or posts are what is searched, this only looks.
  const isPostedSearch = previous === "post" && verb === "search";
  return name.isNamespace(at) || isPlain || isPostedSearch ? named(name, "read", at) : undefined;
}

/** For a name whose verb, if it has one, may as well be a noun. */
function byNouns(name: Name, tool: Tool): Naming {
  const { all, start, isNamespace, claimsRead } = name;
  const leadingAt = (test: (word: string) => boolean) =>
    all.findIndex((word, at) => at >= start && test(word) && isNamespace(at) && !isNamespace(at + 1));
  const writeAt = leadingAt(isWrite);
  const last = all.at(-1) ?? "";
  const endsInFact = FACTS.has(last) || FACTS.has(singular(last)) || WEAK_READS.has(last);
  const isFact = claimsRead
    ? endsInFact || all.some((word) => CLAIMED_FACTS.has(singular(word)))
    : endsInFact && writeAt < 0 && isNamespace(all.length - 1);
  if (isFact && all.length > 1) return { effect: "read", verb: "get", nouns: all.slice(start).map(singular) };
  if (writeAt >= 0) return named(name, "write", writeAt);
  // A verb that we do not know is one if the description starts with it.
  const ownAt = leadingAt((word) => word.length <= 32 && openingVerbs(tool.description).includes(word));
  return ownAt >= 0 && tool.claims !== "reads" ? named(name, "write", ownAt) : byDescription(name, tool);
}

/** "Get a ride" and "get the password" do more than look. */
const OBTAINS = /^\W*gets? an? (?!list|summary)|\b(?:new|pass(?:word|phrase)|secret|token|key|code|credential)s?\b/i;

/** For a name with no verb that we know: "place_order", "day_schedule". */
function byDescription({ all, start }: Name, tool: Tool): Naming {
  const nouns = nounsAround(all.slice(start), -1);
  const opening = openingVerbs(tool.description);
  const verb = opening.find((each) => each !== "return" && isWrite(each));
  if (verb && tool.claims !== "reads")
    return { effect: "write", verb, nouns: nouns.length > 1 ? nouns.slice(1) : nouns };
  // With no argument but a query, and no word in its name that could be a verb, there is little else that it can do.
  const takesLittle =
    tool.arguments?.every(({ words: names }) => QUERIES.has(names.at(-1) ?? "")) === true && !all.some(isWrite);
  const fetches = takesLittle && !OBTAINS.test(tool.description ?? "");
  const looks = opening.some((each) => LISTS.has(each) || (fetches && /^(?:get|look|find|retrieve)$/.test(each)));
  const isListing = looks && !admitsChange(tool) && !all.some(isHard);
  return isListing && (nouns.length > 1 || (takesLittle && all.length > 1))
    ? { effect: "read", verb: "list", nouns: nouns.filter((noun) => !READS.has(noun)) }
    : { effect: "unknown" };
}

export function readName(tool: Tool, namespaces: ReadonlySet<string>): Naming {
  const all = wordsOf(tool.name);
  const start = prefixOf(tool.name).length;
  const isNamespace = (length: number) => length <= start || namespaces.has(all.slice(0, length).join(" "));
  const ownWords = all.filter((_, at) => !isNamespace(at + 1));
  const name = { all, start, isNamespace, claimsRead: claimsToRead(tool, ownWords) };
  const firstAt = (test: (word: string, at: number) => boolean) =>
    all.findIndex((word, at) => at >= start && test(word, at));

  const [opens, ...more] = tool.arguments ?? [];
  if (
    /^(?:open|load) (?:\w+ )?(?:web ?)?(?:page|url|link|site)$/.test(ownWords.join(" ")) &&
    opens?.words.at(-1) === "url" &&
    more.length === 0
  )
    return { effect: "read", verb: "visit", nouns: ["page"] };
  const at = firstAt((word) => READS.has(word) || isHard(word));
  if (at < 0) return byNouns(name, tool);
  if (READS.has(all[at] ?? "")) return byReadVerb(name, at) ?? byNouns(name, tool);
  // In "refund_open_order" the first word is the verb, unless other tools share it.
  const softAt = firstAt((word, index) => index < at && isWrite(word) && !isNamespace(index + 1));
  return named(name, "write", softAt >= 0 ? softAt : at);
}
