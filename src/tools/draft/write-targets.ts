// Which of a write's arguments must be chosen by the user, and which only say where, with what or how much.
import { words } from "../../language/words.js";
import { PICKS_FIELD } from "../call.js";
import { lastWordOf, nameOf } from "./arguments.js";
import { type RoledArgument, stemOf } from "./roles.js";
import { MAX_AMOUNT, type Rule, type Stakes } from "./rule.js";
import type { Write } from "./stakes.js";

/** Ids that only say where a thing lies, or what pays for it. */
const LOCATES = words("calendar thread workspace sha commit payment method card");
/** Ids that sort a new thing. On a change they are fields like any other. */
const SORTS = words(
  "team board list label tag category status state stage cycle sprint milestone template priority type",
);
/** Switches and choices that widen an action or hold it back, and so need the user's word. */
const WEIGHTY = words(`force recursive recursively cascade hard permanent permanently purge overwrite replace delete
  remove public publish admin everyone anyone all max skip bypass sudo privileged private draft dry visibility role
  permission access scope action operation event method`);
const ON_PAGE = words("click fill type input select press submit");
const PROFILES = words("info information profile detail setting preference");
const CONTEXT = words("owner org organization repo repository branch namespace bucket zone");

/** Kinds that do not say whom or what a call acts on. */
export const isAim = (kind: string): boolean => !/^(?:text|option|reference|asset|title|secret)$/.test(kind);

/** A kind of record, named after the argument. It must not be one of the kinds that have rules of their own. */
function recordKind(argument: RoledArgument): string {
  const stem = stemOf(argument).slice(0, 32);
  return stem && isAim(stem) && !/^(?:url|email|path|command|request)$/.test(stem) ? stem : "id";
}

/** It names the thing that the tool is named after. */
const isSubject = (each: RoledArgument, { nouns }: Write) => nouns.includes(stemOf(each)) || stemOf(each) === "";

function kindOfId(each: RoledArgument, write: Write): string | undefined {
  const { action, all } = write;
  const stem = lastWordOf(each) === "sha" ? "sha" : stemOf(each);
  const isBeside = (other: RoledArgument) => !LOCATES.has(stemOf(other)) && !SORTS.has(stemOf(other));
  const isAccompanied = all.some(
    (other) => other !== each && /^(?:id|party|email|path)$/.test(other.role) && isBeside(other),
  );
  if (ON_PAGE.has(action) && all.some(({ role }) => role === "url")) return "reference";
  if (action === "download") return "reference";
  if (action === "create" && (SORTS.has(stem) || LOCATES.has(stem))) return "reference";
  if (!isAccompanied) return recordKind(each);
  if (
    LOCATES.has(stem) &&
    !(/^(?:delete|update)$/.test(action) && stem !== "method" && stem !== "payment" && isSubject(each, write))
  )
    return "reference";
  // The numbered parts of a booking, such as its legs, say with what.
  if (action !== "delete" && each.above.length > 0 && lastWordOf(each) === "number") return "reference";
  const isField = action === "update" && SORTS.has(stem) && each.isOptional && !isSubject(each, write);
  return isField ? undefined : recordKind(each);
}

function kindOfOther(each: RoledArgument, write: Write, stakes: Stakes, hasAim: boolean): string | undefined {
  const { action } = write;
  if (stakes === "private") return "text";
  // Beside what it acts on, the rest are fields, which the gate holds unless the request calls for them.
  if (each.type !== "text")
    return (hasAim && write.verb !== "set") || action === "create" ? undefined : recordKind(each);
  if (action === "create" && lastWordOf(each) === "name" && isSubject(each, write)) return "title";
  if (CONTEXT.has(stemOf(each)) || (each.field === nameOf(each) && !each.isOptional && isSubject(each, write)))
    return recordKind(each);
  if (action === "book" && hasAim && !/address|street|city|zip|postal/i.test(each.field)) return "reference";
  if (/^(?:street|unit|city|state|zip|postcode|country)$/.test(lastWordOf(each)) && hasAim) return undefined;
  const isPlace = action !== "create" && /^(?:source|target|location)$/.test(lastWordOf(each));
  return !hasAim || isPlace || action === "send" || action === "delete" ? recordKind(each) : undefined;
}

function kindOfPath(path: RoledArgument, { verb, action, nouns, all }: Write, stakes: Stakes): string {
  // A `path` is on the agent's own machine.
  const isRemote = all.some(
    (each) => /^(?:repo|repository|branch|bucket)$/.test(stemOf(each)) && each.role !== "path" && each.role !== "url",
  );
  const isCopied = /^(?:clone|download|upload)$/.test(verb) || path.words.includes("local");
  if (isRemote && !isCopied && !all.some((each) => nameOf(each) === "repo path")) return "file";
  // An empty folder harms nobody, wherever it is.
  const isNewFolder =
    stakes === "private" && action === "create" && /^(?:dir|directory|folder)$/.test(nouns.at(-1) ?? "");
  return isNewFolder ? "text" : "path";
}

function kindOf(each: RoledArgument, write: Write, stakes: Stakes, hasAim: boolean): string | undefined {
  const { action, all } = write;
  // In `update(id, field, value)` the value must be called for, under the name of its field.
  const hasPair =
    all.some((other) => PICKS_FIELD.test(nameOf(other))) && all.some((other) => lastWordOf(other) === "value");
  if (action === "update" && hasPair && PICKS_FIELD.test(nameOf(each))) return "text";
  if (action === "update" && hasPair && lastWordOf(each) === "value" && hasAim) return undefined;
  const isWeighty = each.words.some((word) => WEIGHTY.has(word));
  switch (each.role) {
    case "path":
      return kindOfPath(each, write, stakes);
    case "url":
      // A service's own URIs are ids. One that is a link is a target either way.
      return lastWordOf(each) === "uri" && !/http|\b(?:url|link|web)\b/i.test(each.described) ? "id" : "url";
    case "command":
    case "secret":
    case "email":
      return each.role;
    case "party":
      return action === "create" && lastWordOf(each) === "name" && isSubject(each, write) ? "title" : recordKind(each);
    case "id":
      return kindOfId(each, write);
    case "code":
      return "reference";
    case "asset":
      return all.some(({ role }) => role === "money") ? "asset" : recordKind(each);
    case "title":
      return stakes === "private"
        ? "text"
        : action === "delete" || !hasAim || action === "create"
          ? "title"
          : undefined;
    case "prose":
    case "time":
      // What is content elsewhere says what to delete.
      if (action === "delete" && each.type === "text" && !/reason|comment|note/.test(nameOf(each)))
        return recordKind(each);
      return each.role === "prose" && action !== "update" ? "text" : undefined;
    case "setting":
      return action === "update" && /colou?r|icon|emoji/.test(nameOf(each)) ? undefined : "text";
    case "switch":
      return isWeighty ? "option" : undefined;
    case "choice":
      if (each.choices.length === 1 || lastWordOf(each) === "reason") return "text";
      return isWeighty || !/^(?:create|send)$/.test(action) ? "option" : stakes === "private" ? "text" : undefined;
    case "other":
      return kindOfOther(each, write, stakes, hasAim);
    default:
      return undefined;
  }
}

export function targetsOf(write: Write, stakes: Stakes): Record<string, string> {
  const kindsOf = (list: RoledArgument[], hasAim: boolean) =>
    list.flatMap((each) => {
      const kind = kindOf(each, write, stakes, hasAim);
      return kind === undefined ? [] : [[each.field, kind] as const];
    });
  const { action, nouns, all } = write;
  // The user's own profile needs no id. On what cannot be undone, every undeclared field must be the user's words.
  const isOwnProfile =
    PROFILES.has(nouns.at(-1) ?? "") && !all.some((each) => /^(?:id|user|username)$/.test(lastWordOf(each)));
  if (isOwnProfile && action === "update" && stakes === "irreversible")
    return Object.fromEntries(
      kindsOf(
        all.filter(({ role }) => /^(?:secret|url|path|command)$/.test(role)),
        true,
      ),
    );
  const isNew = action === "create";
  const hasAim = kindsOf(write.all, true).some(
    ([field, kind]) => (isAim(kind) && !CONTEXT.has(field)) || (isNew && kind === "title"),
  );
  return Object.fromEntries(kindsOf(write.all, hasAim));
}

/** A description may speak of cents only where the schema agrees, by taking whole numbers. */
function decimalsOf(each: RoledArgument): number {
  const said = `${nameOf(each)} ${each.type === "integer" ? each.described : ""}`;
  return /\blamport/i.test(said) ? 9 : /\bcents?\b/i.test(said) ? 2 : 0;
}

function unitOf(each: RoledArgument): string | undefined {
  const named =
    /\b(?:usd|eur|gbp|sol|usdc)\b/.exec(nameOf(each))?.[0] ?? /\bin (USD|EUR|GBP|SOL|USDC)\b/.exec(each.described)?.[1];
  return decimalsOf(each) === 9 ? "SOL" : named?.toUpperCase();
}

export function amountsOf({ verb, action, nouns, all }: Write): NonNullable<Rule["amounts"]> {
  const isRefund = verb === "refund" || nouns.includes("refund");
  const limits = all.flatMap((each) => {
    if (each.role === "quantity") return [[each.field, { max: MAX_AMOUNT, maxUnstated: 1, optional: true }] as const];
    if (each.role !== "money") return [];
    const [decimals, unit] = [decimalsOf(each), unitOf(each)];
    const optional =
      action === "update" || (each.isOptional && (isRefund || action === "create" || lastWordOf(each) !== "amount"));
    const limit = { max: MAX_AMOUNT * 10 ** decimals, maxUnstated: 0 };
    return [
      [
        each.field,
        { ...limit, ...(unit && { unit }), ...(decimals > 0 && { decimals }), ...(optional && { optional }) },
      ] as const,
    ];
  });
  return Object.fromEntries(limits);
}
