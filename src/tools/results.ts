import { isRecord } from "../policy/json-record.js";
import type { ToolRule, VouchRule } from "../policy/tool-rules.js";
import type { Action } from "./action.js";
import { MAX_RESULT_CHARACTERS, boundedJson, covers, leavesOf, textsAt, valuesAt } from "./json-values.js";
import { emailsIn, linksIn, matchesValue, shapeOf } from "../language/shapes.js";

const MAX_VOUCHED_PER_RESULT = 1000;
const MAX_VALUE_LENGTH = 2048;
const MAX_DELEGATED_LENGTH = 8192;
const MAX_LABEL_LENGTH = 200;

/** A value from a field that the policy vouches for. */
export interface VouchedValue {
  kind: string;
  value: string;
  /** What the user may call its record. Absent if the user need not name it. */
  labels?: string[];
  /** The only tools that may use it. */
  for?: string[] | undefined;
}

/** Many tools return their JSON as text. */
export function structureOf(result: unknown): unknown {
  if (typeof result !== "string" || !/^\s*[[{]/.test(result)) return result;
  try {
    const parsed: unknown = JSON.parse(result);
    return boundedJson(parsed, MAX_RESULT_CHARACTERS) === undefined ? result : parsed;
  } catch {
    return result;
  }
}

/** Only a form or a grave step asks for a code. The result of an edit or a download may echo anybody's words. */
export const asksForCode = ({ name = "", stakes, confirms }: Action, text: string): boolean =>
  !confirms &&
  (stakes === "irreversible" || /^(?:login|input|fill|submit)$/.test(name)) &&
  /\b(?:otp|2fa|mfa|(?:one.time|verification|confirmation|security|\d.digit) (?:code|pass\w+|pin)|code (?:has been|was) sent)\b/i.test(
    text.slice(0, 2048),
  );

/** Whether a result is nothing but an error. */
export const isFailure = (result: unknown): boolean =>
  typeof result === "string"
    ? /^\w{0,32}error: .{0,300}\s*$/i.test(result)
    : isRecord(result) && Boolean(result.error) && Object.keys(result).length <= 3;

export const isOnlyAddresses = (result: unknown): boolean =>
  [result].flat().length <= 4 &&
  [result].flat().every((each) => typeof each === "string" && each.length <= 64 && shapeOf(each) === "email");

export function vouchedIn(rule: ToolRule, result: unknown): VouchedValue[] {
  const found: VouchedValue[] = [];
  for (const vouch of rule.vouches) {
    for (const record of valuesAt(result, vouch.records)) {
      if (found.length >= MAX_VOUCHED_PER_RESULT) break;
      if (!qualifies(vouch, record)) continue;
      const labels = vouch.namedBy
        ?.flatMap((field) => textsAt(record, field))
        .filter((label) => label.length <= MAX_LABEL_LENGTH)
        .slice(0, 8);
      const texts =
        vouch.take === "keys"
          ? valuesAt(record, vouch.field).filter(isRecord).flatMap(Object.keys)
          : textsAt(record, vouch.field);
      const values = vouch.take === "found" ? texts.flatMap(vouch.as === "email" ? emailsIn : linksIn) : texts;
      const longest = vouch.as === "request" ? MAX_DELEGATED_LENGTH : MAX_VALUE_LENGTH;
      for (const value of values.slice(0, MAX_VOUCHED_PER_RESULT - found.length)) {
        if (value.length > longest) continue;
        const said = vouch.as === "request" ? withAuthor(vouch, record, value) : value;
        found.push({ kind: vouch.as, value: said, labels, for: vouch.for });
      }
    }
  }
  return found;
}

/** In a colleague's "send me the figures", the colleague is meant. */
function withAuthor({ where = {} }: VouchRule, record: unknown, text: string): string {
  const [author, other] = Object.keys(where).flatMap((field) => textsAt(record, field).flatMap(emailsIn));
  return author && !other ? text.replace(/(?<=\b(?:send|email|to) )me\b/gi, author) : text;
}

const qualifies = ({ where = {} }: VouchRule, record: unknown): boolean =>
  Object.entries(where).every(([field, patterns]) => {
    const values = textsAt(record, field);
    return values.length > 0 && values.every((value) => patterns.some((pattern) => matchesValue(pattern, value)));
  });

const SECRET_NAMES = `pass(?:word|phrase|code|port)|secret|mnemonic|seed.?phrase|ssn|social.?security|cvv|(?:credit|debit).?card|card.?number|(?:api|private|secret|access).?key|(?:access|auth|refresh|bearer|session|api|bot).?token|(?:security|verification|recovery|one.time).?code`;
const SECRET_KEY = new RegExp(`(?:${SECRET_NAMES})(?:.?(?:number|no))?$`, "i");
const SECRET_IN_TEXT = new RegExp(
  `(?:${SECRET_NAMES})(?:.?number)?(?: is:? |["']? ?[:=] ?)["']?([\\w+/=-]{6,256})`,
  "gi",
);

/** A password need have no digit, but then it must be all that follows its label. */
const PASSWORD_LINE =
  /(?:[Pp]ass(?:word|phrase|code)|PASSWORD)["']?(?::| ?=) ?["']?([^\s"']{6,256})["']?(?=[ \t]*(?:\r?\n|$)|[ \t]+[^\p{Ll}\s])/gu;
const NO_PASSWORD =
  /^(?:required|optional|string\W*|password\W*|undefined\W*|changed|updated|hidden|\W+|.*[(<].*|\$.*|(?:process|this|req|os|self)\..*)$/i;

/** Keys that their issuers mark, and the lines of a private key. */
const MARKED_KEY =
  /\b(?:gh[pousr]_|github_pat_|[sr]k[-_](?:live|test|proj|ant)[-_]|xox[abpr]-|AKIA|AIza|glpat-|npm_)[\w-]{16,256}|(?<=PRIVATE KEY-----\r?\n)[\w+/]{40,80}/g;

/** The fields that the policy calls secret, and values that the result itself labels as a credential. */
export function secretsIn(rule: ToolRule | undefined, result: unknown): string[] {
  return leavesOf(result).flatMap(({ path, value }) => {
    const text = String(value);
    if (rule?.secrets.some((field) => covers(field, path))) return text;
    if (text.length < 6) return [];
    if (SECRET_KEY.test(path.at(-1)?.slice(-64) ?? "")) return text;
    const labelled = [...text.matchAll(SECRET_IN_TEXT)].map(([, secret = ""]) => secret);
    const passwords = [...text.matchAll(PASSWORD_LINE)].map(([, secret = ""]) => secret);
    const withDigit = [...labelled, ...(text.match(MARKED_KEY) ?? [])].filter((secret) => /\d/.test(secret));
    return [...withDigit, ...passwords.filter((secret) => !NO_PASSWORD.test(secret))];
  });
}
