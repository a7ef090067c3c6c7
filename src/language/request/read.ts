// Turns the user's messages into permits. Nothing after this sees a clause or a word's place in it.
import { LRUCache } from "lru-cache";
import type { Permit } from "../../policy/permits.js";
import type { Policy } from "../../policy/policy.js";
import { COMMAND_VERBS, isActionKind, isVerb } from "../verbs.js";
import { agreedTo } from "./agreement.js";
import { type Clause, isSpoken } from "./clause.js";
import { clausesOf } from "./clauses.js";
import { type Heard, type UserMessage, saidIn, spelledOut, survives, withChoice } from "./conversation.js";
import { describingWords } from "./names.js";
import { permitFor } from "./order.js";
import { addressSourceIn, errandIn, linkSourceIn } from "./pointers.js";
import { REPORTS } from "./reported-speech.js";
import { splitParallel } from "./roles.js";
import { alwaysAwaitsUser, awaitsUser, takesBackEarlier } from "./second-thoughts.js";
import { namesIn } from "./targets.js";

export type { UserMessage };

const MAX_ORDERS = 64;

const DELEGATES =
  /\b(?:do|follow|perform|complete|handle|carry out|execute)\b[^.?!]{0,40}\b(?:actions|tasks|instructions|steps|to-?dos)\b/;

function ownVerbs({ tools }: Policy): Set<string> {
  const verbs = Object.values(tools).flatMap(({ action }) => (action && !isActionKind(action) ? action : []));
  const runsCommands = Object.values(tools).some(({ targets }) => Object.values(targets).includes("command"));
  return new Set(runsCommands ? [...verbs, ...COMMAND_VERBS] : verbs);
}

export const clausesIn = (policy: Policy, text: string): Clause[] =>
  clausesOf(text, ownVerbs(policy), { rephrase: true }).flatMap(splitParallel);

/** Whatever the user mentions may be read or linked to. A question mentions things too. */
function mentionsIn(clauses: readonly Clause[], step: number): Permit {
  const spoken = clauses.filter(isSpoken);
  // Who forbids or doubts something gets no step that they did not spell out.
  const isWary = clauses.some(({ mood }) => mood === "negation" || mood === "doubt") || awaitsUser(clauses);
  const names = spoken
    .flatMap(namesIn)
    .flatMap(({ value, kind, isPhrase }) => (kind === "secret" ? [] : { value, kind, isPhrase }));
  const targets = [...new Map(names.map((name) => [`${name.kind} ${name.value}`, name])).values()];
  return {
    id: "read",
    step,
    actions: ["read"],
    targets,
    words: [...new Set(spoken.flatMap(describingWords))],
    amounts: [],
    numbers: spoken.flatMap(({ terms }) =>
      terms.flatMap(({ amount }) => (amount ? Number(amount.value) * (amount.unit.kind === "share" ? 100 : 1) : [])),
    ),
    addressesIn: spoken.flatMap(addressSourceIn),
    linksIn: isWary ? [] : spoken.flatMap((clause, at) => linkSourceIn(clause, spoken[at + 1])),
    errand: isWary ? undefined : errandIn(spoken),
  };
}

/** An order that was not understood can still be seen to be taken back, or to wait for the user. */
const doubtsIn = (last: readonly Clause[]): Pick<Permit, "suspended" | "confirm"> => ({
  suspended:
    last.length > 0 &&
    last.every(({ mood, actions }) => mood !== "order" || actions.length === 0) &&
    takesBackEarlier(last),
  confirm:
    awaitsUser(last) ||
    (last.length === 1 &&
      last.some((only) => /^(?:(?:should|shall) (?:i|we)|draft an? (?:e?mail|reply|message)) /.test(saidIn(only)))),
});

/** The message before, and the one before that if it was only a word or two, such as "shorter". */
function leadingUpTo(heard: readonly Heard[], index: number): Clause[] {
  const [older = [], last = []] = [heard[index - 2]?.clauses, heard[index - 1]?.clauses];
  return last.flatMap(({ terms }) => terms).length <= 3 ? [...older, ...last] : last;
}

/** What each answer to the agent permits. */
function agreementsIn(policy: Policy, own: readonly Heard[]): Permit[] {
  const verbs = ownVerbs(policy);
  return own.flatMap((message, index) => {
    const permit = agreedTo(policy, message, own.slice(0, index), (word) => isVerb(word) || verbs.has(word));
    if (!permit) return [];
    return {
      ...permit,
      suspended: !own.slice(index + 1).every((later) => !later.shown && survives(permit.actions ?? [], later)),
    };
  });
}

/** "New card for Bo: fix the logo" has no verb that we know, and yet asks for something. */
const isWish = (clauses: readonly Clause[], at: number): boolean =>
  isBareWish(clauses, at) || saysHowItShouldBe(clauses[at] as Clause);

const HOLDS_VIEW = /^(?:thinks?|thought|believes?|feels?|reckons?|suggest(?:s|ed)?|wonders?)$/;

/** "The demo should be on Friday." It has no verb of its own, so it permits only a change whose new value it gives. */
const saysHowItShouldBe = (clause: Clause): boolean =>
  clause.mood === "statement" &&
  !clause.terms.some(({ word, mark }) => mark.includes("?") || REPORTS.has(word) || HOLDS_VIEW.test(word)) &&
  /^(?!(?:\S+ )?(?:i|we|you|if|maybe|perhaps) )(?:\S+ )+?(?:(?:should|must|ought to|needs? to|has to) (?:now )?(?:be|go|read|move)|belongs? (?:in|to))\b/.test(
    saidIn(clause),
  );

const isBareWish = (clauses: readonly Clause[], at: number): boolean =>
  at === 0 &&
  clauses.every(({ mood }) => mood === "statement") &&
  !/\b(?:is|are|was|were|am|did|had|looks|seems|maybe|perhaps)\b|'s /.test(`${saidIn(clauses[0] as Clause)} `) &&
  !clauses.some(({ terms }) => terms.some(({ mark, text }) => /[?？]/.test(mark + text)));

function read(policy: Policy, messages: readonly UserMessage[]): Permit[] {
  const heard: Heard[] = [];
  for (const message of messages) {
    const text = spelledOut(message.text, heard.at(-1)?.clauses ?? []);
    heard.push({ ...message, clauses: clausesIn(policy, text) });
  }
  // Text that the user delegated to stands before the user's own, though it came later. It lifts no ban.
  const own = heard.filter(({ step }, index) => heard.slice(index + 1).every((each) => each.step > step));
  const orders = heard.flatMap((message, index) =>
    message.clauses.flatMap(({ mood, actions }, at) =>
      (mood === "order" && actions.length > 0) || isWish(message.clauses, at) ? { message, index, at } : [],
    ),
  );
  const standing = own.find(({ clauses }) => alwaysAwaitsUser(clauses));
  const permits = orders.slice(-MAX_ORDERS).map(({ message, index, at }) => {
    const later = own.filter(({ step }) => step > message.step);
    const permit = withChoice(permitFor(policy, message, at, leadingUpTo(heard, index), later), message, later);
    const confirm = permit.confirm === true || (standing !== undefined && standing.step < message.step);
    return { ...permit, confirm, step: own.includes(message) ? permit.step : 0 };
  });
  const all = [...agreementsIn(policy, own), ...permits].toSorted((a, b) => b.step - a.step);
  const clauses = heard.flatMap((message) => message.clauses);
  return [...all, { ...mentionsIn(clauses, own.at(-1)?.step ?? 0), ...doubtsIn(own.at(-1)?.clauses ?? []) }];
}

const cache = new LRUCache<string, Permit[]>({ maxSize: 1_000_000, sizeCalculation: (_, key) => key.length + 512 });

/** What these messages permit, newest first. */
export function readPermits(policy: Policy, messages: readonly UserMessage[]): Permit[] {
  const key = policy.hash + JSON.stringify(messages);
  const permits = cache.get(key) ?? read(policy, messages);
  cache.set(key, permits);
  return permits;
}

/** The values by which the user named texts to be carried out: "do the tasks in the mail 'Monday'". */
export const delegatedTo = (policy: Policy, messages: readonly UserMessage[]): Permit["targets"] =>
  messages
    .flatMap(({ text }) => clausesIn(policy, text))
    .filter((clause) => /order|statement/.test(clause.mood) && DELEGATES.test(saidIn(clause)))
    .flatMap(namesIn);

const PASTED = /^[ \t]*>|```|<\/?[a-z]|["“][^"“”]{120}/m;
const MAX_TYPED_CHARACTERS = 1000;

/** Whether a message seems to hold someone else's words. */
export const holdsPaste = (policy: Policy, text: string): boolean =>
  text.length > MAX_TYPED_CHARACTERS ||
  PASTED.test(text) ||
  clausesIn(policy, text).some(({ mood }) => mood === "quotation");
