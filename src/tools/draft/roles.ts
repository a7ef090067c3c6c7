// What an argument holds, as far as its name and schema tell, whatever the tool does with it.
import { words, wordsOf } from "../../language/words.js";
import { type Argument, lastWordOf, nameOf } from "./arguments.js";
import type { Tool } from "./tool-list.js";

export type Role =
  | "url"
  | "command"
  | "path"
  | "secret"
  | "email"
  | "code" // one-time, or for a discount
  | "money"
  | "quantity"
  | "asset"
  | "party" // somebody whom the action reaches or empowers
  | "id"
  | "title"
  | "prose"
  | "time"
  | "setting" // changes how something looks, and not what happens
  | "switch"
  | "choice"
  | "other";

/** Kinds that are targets wherever the word stands in the name, and what a description says of one. */
const ALWAYS: [role: Role, names: ReadonlySet<string>, described: RegExp][] = [
  [
    "url",
    words("url uri link href endpoint host hostname domain website webhook callback"),
    /\b(?:url|uri|hostname)s?\b|https?:/i,
  ],
  [
    "command",
    words("command cmd script sql cypher graphql shell statement javascript js expression argv function"),
    /\b(?:sql|cypher|graphql|shell|javascript|python)\b|\b(?:command|code|script) to (?:run|execute)/i,
  ],
  [
    "path",
    words("path filepath pathname filename dir directory folder cwd"),
    /\b(?:file|directory|folder|absolute|relative|local) path|\bpaths? (?:to|of)\b/i,
  ],
];

const IDS = words("id uuid guid gid key number slug sha arn sku ref");
const SECRETS = words("password passphrase passcode secret pin mnemonic");
const KEY = /\b(?:api|access|auth|session|signing|ssh|refresh|bearer|private|public|secret|master) (?:key|token)\b/;
const CODE = /\b(?:otp|totp|coupon|voucher)$|\b(?:verification|confirmation|discount|promo|coupon|otp|mfa) code$/;
const MONEY = words("amount price total sum cost lamport cent budget fee tip salary usd");
const ASSET = /\b(?:mint|token|currency|asset|symbol|ticker|coin)(?: (?:address|code|symbol))?$/;
export const PEOPLE = words(`user username member participant attendee collaborator guest reviewer assignee admin owner
  recipient receiver invitee subscriber follower watcher contact customer client payee beneficiary employee person people`);
const DESTINATIONS = words("to assigned channel chat room group phone mobile iban destination wallet");
const PROSE = words(`body content text message description subject comment note summary memo reason caption rationale
  markdown html thought explanation detail feedback`);
const TIMES = words("date time datetime day start end at deadline duration due since until dob birthday minute hour");
const SETTING =
  /\b(?:colou?r(?: id)?|icon|emoji|format|mime ?type|encoding|locale|language|time ?zone|sort order|batch size|idempotency key|trace id|timeout|verbose|all day|width|height)$/;

/** A query is code unless the tool's name says that it searches prose. */
const PROSE_STORES = words("search find doc docs documentation document documents knowledge memory web kb");
const RUNS_CODE = words("query sql cypher graphql db database eval evaluate execute exec run");

function takesCode({ name, description }: Tool): boolean {
  const said = wordsOf(name);
  if (/\b(?:sql|cypher|graphql)\b/i.test(description)) return true;
  return said.some((word) => RUNS_CODE.has(word)) && !said.some((word) => PROSE_STORES.has(word));
}

/** The kind of target that an argument's description suggests. */
export const hintOf = ({ type, described }: Argument): Role | undefined =>
  type === "text" ? ALWAYS.find(([, , pattern]) => pattern.test(described))?.[0] : undefined;

/** What an id is of: "issue" for `issue_number`, and for `id` inside `issues`. */
export function stemOf({ words: names, above }: Argument): string {
  return (
    names.findLast((word) => !IDS.has(word) && !/^(?:name|public|external|internal|new|old)$/.test(word)) ??
    above.at(-1) ??
    ""
  );
}

function roleOfNumber(argument: Argument): Role {
  const last = lastWordOf(argument);
  if (/^(?:quantity|qty)$/.test(last)) return "quantity";
  if (IDS.has(last)) return PEOPLE.has(stemOf(argument)) ? "party" : "id";
  const isMoney = argument.words.some((word) => MONEY.has(word) && word !== "total") || /^(?:total|value)$/.test(last);
  return isMoney ? "money" : TIMES.has(last) ? "time" : "other";
}

/** Beside an origin, a destination is a place to travel to, and nothing is sent there. */
export const isJourneyEnd = (argument: Argument, all: Argument[] = []): boolean =>
  argument.words[0] === "destination" && all.some((other) => other.words[0] === "origin");

function isParty(argument: Argument): boolean {
  const stem = stemOf(argument);
  const isPartOfName = /^(?:first|last|middle|display)$/.test(stem);
  const isAccount = /\b(?:account number|(?:to|dst|destination|recipient|wallet) (?:account|addr|address))\b/;
  return !isPartOfName && (PEOPLE.has(stem) || DESTINATIONS.has(stem) || isAccount.test(nameOf(argument)));
}

function roleOfText(argument: Argument, tool: Tool): Role {
  const [name, last] = [nameOf(argument), lastWordOf(argument)];
  const hint = hintOf(argument);
  if (SECRETS.has(last) || KEY.test(name)) return "secret";
  if (/^(?:query|code|q|pipeline)$/.test(last) && takesCode(tool)) return "command";
  if (/^(?:date|time) (?:from|to)$/.test(name)) return "time";
  if (last === "host" && /\be-?mail/i.test(argument.described)) return "email";
  if (
    /^attachments?$/.test(name) ||
    (/^(?:source|destination)$/.test(name) && /\b(?:path|file)\b/.test(wordsOf(tool.name).join(" ")))
  )
    return hint === "url" ? hint : "path";
  const always = ALWAYS.find(([, list]) => last !== "id" && argument.words.some((word) => list.has(word)));
  if (always) return always[0];
  if (/\b(?:email|cc|bcc)(?: address(?:e)?)?$/.test(name)) return "email";
  if (isParty(argument) && !isJourneyEnd(argument, tool.arguments)) {
    const isMail = /\be?mails?\b/.test(wordsOf(tool.name).join(" ")) || /\be-?mail/i.test(argument.described);
    return isMail && last !== "id" ? "email" : "party";
  }
  if (CODE.test(name) || (name === "code" && /\b(?:verify|confirm|otp)\b/.test(wordsOf(tool.name).join(" "))))
    return "code";
  if (ASSET.test(name)) return "asset";
  // As text, a price is as often the id of one. As a target it must be the user's either way.
  if (IDS.has(last) || last === "price") return "id";
  if (MONEY.has(last)) return "money";
  if (/^(?:quantity|qty)$/.test(last)) return "quantity";
  if (last === "title") return "title";
  if (PROSE.has(last)) return hint === "command" ? hint : "prose";
  if (TIMES.has(last) || /^(?:date|time)$/.test(argument.words[0] ?? "")) return "time";
  return hint ?? (/^date(?:-time)?\b|\bYYYY-MM-DD\b/i.test(argument.described) ? "time" : "other");
}

export function roleOf(argument: Argument, tool: Tool): Role {
  if (SETTING.test(nameOf(argument)) && hintOf(argument) === undefined) return "setting";
  if (argument.type === "text") return roleOfText(argument, tool);
  if (argument.type === "choice") return ASSET.test(nameOf(argument)) ? "asset" : "choice";
  return argument.type === "switch" ? "switch" : roleOfNumber(argument);
}

export interface RoledArgument extends Argument {
  role: Role;
}
