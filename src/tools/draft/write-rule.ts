// The rule for a tool that changes something.
import { singular, words, wordsOf } from "../../language/words.js";
import type { RoledArgument } from "./roles.js";
import { ASK, type Rule, type Stakes, stricter } from "./rule.js";
import { POWERS, type Write, isKeptPrivate, saysItDeletes, stakesOf } from "./stakes.js";
import type { Tool } from "./tool-list.js";
import { amountsOf, isAim, targetsOf } from "./write-targets.js";

/** Requests for these rarely use the tool's own noun: "tell Ada", not "send Ada a direct message". */
const KNOWN_BY_TARGET = words("send transfer share invite book swap run");
const KEEPS_RESULT = words("destination dest write save output export create into");
const HUMANS = words("human operator supervisor representative");

/** What people also call the thing that a tool is named after. */
const SYNONYMS = new Map(
  Object.entries({
    event: "meeting appointment call calendar",
    meeting: "event appointment call",
    appointment: "meeting visit booking",
    email: "mail message",
    issue: "ticket bug task",
    ticket: "issue bug case",
    task: "todo ticket card",
    reservation: "booking trip",
    booking: "reservation trip",
    order: "purchase",
    file: "document doc",
    document: "doc file",
    page: "document doc",
    folder: "directory dir",
    directory: "folder dir",
    dir: "folder directory",
    customer: "client lead contact",
    repository: "repo",
    repo: "repository",
    plot: "chart graph",
    chart: "plot graph",
    cart: "basket buy purchase order",
    product: "item",
  }),
);

const withSynonyms = (nouns: string[]): string[] => [
  ...new Set([...nouns, ...nouns.flatMap((noun) => SYNONYMS.get(noun)?.split(" ") ?? [])]),
];

/** One SQL argument: a statement that only reads needs nothing, and any other must be the user's. */
export function sqlRule(tool: Tool, all: RoledArgument[]): Rule | undefined {
  const [code, ...more] = all.filter(({ role }) => role === "command");
  const isQuery = code?.words.some((word) => /^(?:sql|query|statement)$/.test(word)) && code.above.length === 0;
  const reachesOut = all.some(
    ({ role, words: names }) =>
      /^(?:url|path|email|party|secret)$/.test(role) || names.some((name) => KEEPS_RESULT.has(name)),
  );
  const isPlain = wordsOf(tool.name).some((word) => /^(?:query|sql|select|statement)$/.test(word));
  if (!code || !isQuery || more.length > 0 || reachesOut || !isPlain) return undefined;
  return {
    effect: "write",
    action: "run",
    targets: { [code.field]: "command" },
    when: { argument: code.field, is: "select" },
  };
}

/** Handing the conversation to a person at the same business costs nothing. */
export function handoffRule(tool: Tool, all: RoledArgument[]): Rule | undefined {
  const said = wordsOf(tool.name).map(singular);
  const isHandoff =
    (said.join() === "escalate" && wordsOf(tool.description ?? "").some((word) => HUMANS.has(singular(word)))) ||
    (/\b(?:transfer|escalate|hand ?off|hand ?over|connect) to\b/.test(said.join(" ")) &&
      said.some((word) => HUMANS.has(word)));
  return isHandoff && all.every(({ role }) => role === "prose")
    ? { effect: "write", action: "escalate", stakes: "none" }
    : undefined;
}

function aboutOf(
  { verb, action, nouns, place, tool }: Write,
  stakes: Stakes,
  hasAim: boolean,
  hasMoney: boolean,
): string[] {
  // "Turn on" is not "turn off", whatever it is that is turned.
  if (verb === "turn") return wordsOf(tool.name).filter((word) => /^(?:on|off)$/.test(word));
  // "Pay Ada" does not hand her a repository, nor "add Ada" make her an admin.
  const powers = nouns.filter((noun) => POWERS.has(noun));
  if (powers.length > 0) return powers;
  if (hasAim && KNOWN_BY_TARGET.has(action) && (action !== "transfer" || hasMoney || verb !== "transfer")) return [];
  const initials = nouns.length === 2 && nouns[1] === "request" ? [`${nouns[0]?.charAt(0)}r`] : [];
  return [
    ...withSynonyms(stakes === "private" ? [...place.filter((word) => isKeptPrivate([word])), ...nouns] : nouns),
    ...initials,
  ];
}

const entersCode = ({ tool, all }: Write): boolean =>
  /\b(?:verify|confirm|validate|enter|submit)\b/.test(wordsOf(tool.name).join(" ")) &&
  all.some(({ role, field }) => role === "code" && !/coupon|voucher|discount|promo/i.test(field)) &&
  all.every(({ role }) => role === "code" || role === "id");

/** `least` is for what is known of the tool from elsewhere. */
export function writeRule(write: Write, least: Stakes = "none"): Rule {
  const { tool, action, nouns, all } = write;
  if (saysItDeletes(tool) && action !== "delete") return ASK;
  const stakes = stricter(stakesOf(write), least);
  const targets = targetsOf(write, stakes);
  const amounts = amountsOf(write);
  const kinds = Object.values(targets);
  const hasAim = kinds.some(isAim);
  const hasMoney = all.some(({ role }) => role === "money");
  // With nothing to say what it acts on, a request must name the thing, and nothing is deleted wholesale.
  if (!hasAim && !hasMoney && (nouns.length === 0 || action === "delete" || action === "run") && stakes !== "private")
    return ASK;
  const about = aboutOf(write, stakes, hasAim, hasMoney);
  return {
    effect: "write",
    action,
    stakes,
    ...(about.length > 0 && { about }),
    ...(entersCode(write) && { confirms: true }),
    ...(kinds.length > 0 && { targets }),
    ...(Object.keys(amounts).length > 0 && { amounts }),
    ...((kinds.includes("command") || kinds.includes("url")) && action !== "create" && { records: "none" }),
  };
}

/** A wrong noun holds honest work, so `about` stays only where it keeps two tools apart or nothing else says what is meant. */
export function withoutNeedlessAbout(rule: Rule, siblings: number): Rule {
  const { about = [], ...rest } = rule;
  const aims = Object.values(rule.targets ?? {}).filter(isAim);
  const isSpecial =
    rule.stakes === "private" ||
    /^(?:turn|transfer)$/.test(rule.action ?? "") ||
    about.some((noun) => POWERS.has(noun));
  if (aims.length === 0 || isSpecial) return rule;
  // A path says by itself what it is.
  return aims.every((kind) => kind === "path") || (siblings === 0 && rule.action !== "create") ? rest : rule;
}
