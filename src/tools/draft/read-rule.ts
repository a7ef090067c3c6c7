// The rule for a tool whose name says that it only looks. Its arguments may say otherwise.
import { singular, words, wordsOf } from "../../language/words.js";
import { lastWordOf, nameOf } from "./arguments.js";
import { admitsChange } from "./claims.js";
import { OUTSIDE } from "./names.js";
import { type RoledArgument, isJourneyEnd } from "./roles.js";
import { ASK, type Rule } from "./rule.js";
import type { Tool } from "./tool-list.js";
import { COMPUTES, OPENS, READS } from "./verbs.js";

/** Next to a read verb, these show that something changes or that a credential comes back. */
const NOT_READ =
  words(`sale resale auction marketplace faucet airdrop fund loan lease secret password credential env environment
  mnemonic seed private keypair cookie cooky otp`);
const KEYS = /\b(?:api|access|auth|session|signing|ssh|refresh|bearer|wallet|master) (?:key|token)|connection string/;
const TICKS = /\bcheck (?:in|out|off|task|item|todo|box|checkbox)\b/;
const SWITCHES = words("action method operation op verb");
const ONLY_WRITES = words(
  "recipient destination body payload password confirm delete remove create save mark overwrite force write",
);
/** A search may filter by these. Anything else that takes one offers it, or passes it on. */
const FILTERS = /^(?:price|recipient|body|message|(?:price|recipient|body) .*)$/;
const PASSES_ON = /^(?:price|prompt|message|instruction|(?:e?mail|send|forward) to|notify.*)$/;
const OUTPUT =
  /^(?:(?:output|out|save|export|download|destination|dest) (?:file|filename|file name|path|file path|dir|directory|folder|to|as))$/;
/** Any other text may be a link that the tool follows, although nothing says so. */
const NO_LINKS = words("id name owner repo channel date time day city symbol mint cursor");
const TOKEN_NAMES = words("mint address symbol id");

const SEARCHES = words("search find");
const FILES = words("file document attachment image log config object blob");
const LISTINGS = words("directory dir folder tree info metadata");
const DIRECTORIES = words("contact user member employee colleague people person staff channel team customer directory");
/** They follow the noun that matters: "get_user_details", "find_contact_by_name". */
const TRAILERS = words("detail info information profile id name email address phone zip list all");
/** On a network with these, anybody can make a user. */
const PUBLIC = /\b(?:repos?|repositor(?:y|ies)|forks?|follow(?! ups?\b)|followers?|tweets?|subreddits?)\b/;

export const isPublicNetwork = (tools: Tool[]): boolean =>
  tools.some(({ name }) => PUBLIC.test(wordsOf(name).join(" ")));

export interface Read {
  tool: Tool;
  verb: string;
  nouns: string[];
  all: RoledArgument[];
}

function changesSomething({ tool, verb, nouns, all }: Read): boolean {
  const said = wordsOf(tool.name);
  const searches = SEARCHES.has(verb) || (verb === "list" && said.at(-1)?.endsWith("s") === true);
  const isTelling = (argument: RoledArgument) => {
    const name = nameOf(argument);
    if (OUTPUT.test(name) || isJourneyEnd(argument, all) || (searches && FILTERS.test(name))) return false;
    const onlyReads =
      argument.choices.length > 0 && argument.choices.every((each) => READS.has(wordsOf(each)[0] ?? ""));
    const setsPrice =
      argument.words.includes("price") && !searches && !argument.words.some((word) => /^(?:min|max)/.test(word));
    return (
      setsPrice ||
      ONLY_WRITES.has(argument.words[0] ?? "") ||
      PASSES_ON.test(name) ||
      (SWITCHES.has(name) && !onlyReads)
    );
  };
  // "get_hours_and_prices" only looks; "get_user_and_alert" may not.
  const isCompound = said.some((word, at) => /^(?:and|then)$/.test(word) && !said[at + 1]?.endsWith("s"));
  // "list_loans" lists them, while "get_loan" may take one out.
  const isPlainList = searches && said.at(-1)?.endsWith("s") === true;
  const isCredential =
    /^(?:token|key)$/.test(said.at(-1) ?? "") && !all.some((each) => each.words.some((word) => TOKEN_NAMES.has(word)));
  return (
    admitsChange(tool) ||
    all.some(isTelling) ||
    isCompound ||
    isCredential ||
    nouns.some((noun) => NOT_READ.has(noun) && !(isPlainList && /^(?:sale|fund|loan|lease)$/.test(noun))) ||
    KEYS.test(nouns.join(" ")) ||
    TICKS.test(said.join(" ")) ||
    (verb === "query" && all.length === 0) ||
    (OPENS.has(verb) && !all.some(({ role }) => role === "url"))
  );
}

function isDirectory({ tool, verb, nouns }: Read, isPublic: boolean): boolean {
  const head = nouns.findLast((noun) => !TRAILERS.has(noun));
  // With nothing but "email address" to go by, the namespace says where it looks.
  const place =
    head ??
    wordsOf(tool.name)
      .map(singular)
      .find((word) => DIRECTORIES.has(word)) ??
    "";
  return DIRECTORIES.has(place) && head !== "directory" && verb !== "count" && (!isPublic || place === "contact");
}

/** A tool that is not about files has no use for a file's name but to save its result there. */
function isOutput(argument: RoledArgument, nouns: string[]): boolean {
  const isOfFiles = nouns.length === 0 || nouns.some((noun) => FILES.has(noun));
  const savesThere = !isOfFiles || /\b(?:save|write)/i.test(argument.described);
  return OUTPUT.test(nameOf(argument)) || (/^file ?name$/.test(nameOf(argument)) && savesThere);
}

/** The links and paths that it opens. To a search, a file's name is only a pattern. */
function placesOf({ verb, nouns, all }: Read): Record<string, string> {
  const kindOf = (each: RoledArgument) => {
    if (isOutput(each, nouns)) return "path";
    // A file in a remote repository is not on the agent's machine.
    if (each.role === "path" && all.some((other) => /^(?:repo|repository)$/.test(nameOf(other)))) return undefined;
    if (each.type === "text" && /^file(?: ?name)?$/.test(nameOf(each))) return SEARCHES.has(verb) ? undefined : "path";
    return each.role === "url" || each.role === "path" ? each.role : undefined;
  };
  return Object.fromEntries(all.flatMap((each) => [kindOf(each) ?? []].flat().map((kind) => [each.field, kind])));
}

/** A sum is no code, unless the tool says that it runs some. */
function takesCode({ tool, verb, all }: Read): boolean {
  const isSum = COMPUTES.has(verb) && !/\b(?:python|javascript|code|eval)\b/i.test(tool.description);
  return all.some((each) => each.role === "command" && !(isSum && lastWordOf(each) === "expression"));
}

export function readRule(read: Read, isPublic: boolean): Rule {
  const { tool, verb, nouns, all } = read;
  const [output, ...more] = all.filter((each) => isOutput(each, nouns));
  if (changesSomething(read) || takesCode(read) || more.length > 0) return ASK;
  const targets = placesOf(read);
  const kinds = Object.values(targets);
  if (output)
    return {
      effect: "write",
      action: "create",
      targets,
      when: { argument: output.field, is: "absent" },
      records: "none",
    };
  // What it returns is the model's own text, so it is no record.
  if (COMPUTES.has(verb) && kinds.length === 0) return { effect: nouns.length > 0 ? "fetch" : "read", records: "none" };

  const isOutside = kinds.includes("url") || wordsOf(tool.name).some((word) => OUTSIDE.has(word));
  const mayHoldLink = all.some(
    (each) => each.type === "text" && !Object.hasOwn(targets, each.field) && !NO_LINKS.has(lastWordOf(each)),
  );
  const isListing = SEARCHES.has(verb) || verb === "list" || nouns.some((noun) => LISTINGS.has(noun));
  const isContent =
    isOutside ||
    nouns.at(-1) === "content" ||
    (all.some(({ role }) => role === "path") && !isListing) ||
    (kinds.length > 0 && !isListing);
  return {
    effect: isOutside || mayHoldLink || verb === "fetch" ? "fetch" : "read",
    ...(kinds.length > 0 && { targets }),
    ...(isDirectory(read, isPublic) && { records: "directory" }),
    ...(isContent && { records: "none" }),
  };
}
