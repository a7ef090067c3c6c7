// The things that a result lists, each with its ids and with what a person would call it.
import { datesOf } from "../language/dates.js";
import { addressesOf, linksIn, parseUrl, shapeOf, siteOf } from "../language/shapes.js";
import { keyWords, wordsOf } from "../language/words.js";
import { isRecord } from "../policy/json-record.js";

const MAX_RECORDS = 300;
const MAX_FIELDS = 32;
const MAX_VALUE_LENGTH = 200;
const MAX_LINKS = 200;
const MAX_LINK_LENGTH = 2048;

export interface Entry {
  /** Values that stand in a field of their own, with the field's name. Free text holds none. */
  ids: [field: string, value: string][];
  /** Titles, names and other short texts. */
  labels: string[];
  title?: string | undefined;
  /** The ids of other records that it holds, such as its owner's. */
  refs?: string[] | undefined;
  /** The fields that hold each of `refs`. */
  refFields?: string[] | undefined;
  /** The id of what it lies in. */
  parent?: string | undefined;
  /** The words of its free text and its numbers. They choose nothing, but show whose record a text speaks of. */
  hints?: string[] | undefined;
  /** The links anywhere in it. Whoever wrote its text chose them. */
  links?: string[] | undefined;
  /** Its numbers and its days, by field. */
  values?: [field: string, value: number | string][] | undefined;
  /** What it is for, if it is a bill or the like. */
  amount?: string | undefined;
  isFirst?: boolean | undefined;
  /** Its first timestamp, as written. */
  time?: string | undefined;
}

const FREE_TEXT =
  /\b(?:body|description|content|message|notes?|snippet|patch|diff|markdown|html|comments?|reviews?|memo|bio|error|remarks?|blurb)\b|^text$/;
const SENTENCE = /^(?:[^\s@]+\s+){10}/;
const AUTHORED = /^(?:contents?|body|text|markdown|html|description|snippet)$/i;
const LISTS = /\b(?:list|search|find|query)\b/;
const IDENTIFIES =
  /\b(?:ids?|uuid|identifier|number|key|ts|sha|code|ref|sku|phone|mint|address|path|uri|username|login|handle|slug)$/;
const OWN_ID = /^(?:id|uuid|identifier|number|key|ts|sha)$/;
const LABELLED_LINE = /^(?:[-*] )?([\p{L}][\p{L} _/-]{0,30}): (.*)$/u;

const MAY_HOLD_LINK = /[\p{L}\d]\.\p{L}{2}|:\/\//u;

function addLinks(entry: Entry, text: string): void {
  const links = [...new Set([...(entry.links ?? []), ...linksIn(text)])];
  if (links.length > 0) entry.links = links.slice(0, MAX_FIELDS).map((link) => link.slice(0, MAX_LINK_LENGTH));
}

function addField(entry: Entry, key: string, value: unknown): void {
  const [field, text] = [wordsOf(key.slice(-64)).join(" "), String(value).trim()];
  if (MAY_HOLD_LINK.test(text)) addLinks(entry, text);
  if (typeof value === "boolean" || value === null || entry.ids.length + entry.labels.length >= MAX_FIELDS) return;
  const [measure, day] = /^-?\d{1,15}(?:\.\d+)?$|^(\d{4}-\d\d-\d\d)(?!\d)/.exec(text) ?? [];
  if (measure && !IDENTIFIES.test(field) && (entry.values ??= []).length < MAX_FIELDS)
    entry.values.push([field, day ?? Number(measure)]);
  const isTitle = /\b(?:name|title|subject|summary|text)$/.test(field);
  // Whatever its field is called, a sentence is somebody's own text.
  const isFree =
    (FREE_TEXT.test(field) && !IDENTIFIES.test(field)) || (!isTitle && SENTENCE.test(text.slice(0, MAX_VALUE_LENGTH)));
  if (typeof value === "number" && /^(?:amount|total|balance)(?: due)?$/.test(field)) entry.amount = text;
  if (isFree || (typeof value === "number" && !IDENTIFIES.test(field))) {
    entry.hints = [...(entry.hints ?? []), ...keyWords(text.slice(0, MAX_VALUE_LENGTH))].slice(0, MAX_FIELDS);
    return;
  }
  // Whoever writes a title can make it look like an id or an address.
  if (isTitle) entry.title ??= text.slice(0, MAX_VALUE_LENGTH);
  const addresses = isTitle || text.length > 2000 ? [] : addressesOf(text);
  const isSlug = /^(?:full name|repo|repository)$/.test(field) && /^[\w.-]+\/[\w.-]+$/.test(text);
  const isId = (field === "" || isSlug || IDENTIFIES.test(field)) && /^\S{1,128}$/.test(text);
  for (const id of addresses.length > 0 ? addresses : isId ? [text] : []) entry.ids.push([field, id]);
  if (!isTitle && datesOf(text).length > 0) entry.time ??= text.slice(0, 32);
  // An address is called by what stands before its domain.
  else if (addresses.length > 0) entry.labels.push(text.replace(/@[\w.-]+/g, "").slice(0, MAX_VALUE_LENGTH));
  else if (
    (!isId || isSlug || /^(?:|key|username|login|handle|slug)$/.test(field)) &&
    typeof value === "string" &&
    shapeOf(text) !== "url"
  )
    entry.labels.push(text.split("\n", 1)[0]?.slice(0, MAX_VALUE_LENGTH) ?? "");
}

/** Lines such as "Subject: Lunch". What follows the first block may be a body that only looks like more records. */
function labelledBlocks(text: string, isOneThing: boolean): Record<string, string>[] {
  const blocks = text
    .trim()
    .split(/\r?\n\s*\n/, isOneThing ? 1 : MAX_RECORDS)
    .map((block) => block.split(/\r?\n/, MAX_FIELDS).map((line) => LABELLED_LINE.exec(line)));
  const keysOf = (lines: (RegExpExecArray | null)[]) => lines.map((line) => line?.[1]).join();
  const [first = []] = blocks;
  // A block that comes twice was forged once, by line breaks inside a value.
  const ids = blocks.flatMap(([line]) => (/^id$/i.test(line?.[1] ?? "") ? [line?.[2]] : []));
  const isList =
    new Set(ids).size === ids.length &&
    blocks.every((lines) => lines.every(Boolean) && keysOf(lines) === keysOf(first));
  return (isList ? blocks : [first]).map((lines) => {
    const end = lines.indexOf(null);
    // A label that comes again was written inside a value.
    return Object.fromEntries(
      lines
        .slice(0, end < 0 ? undefined : end)
        .flatMap((line) => (line ? [[line[1] ?? "", line[2] ?? ""] as const] : []))
        .reverse(),
    );
  });
}

/** Beside a plain `id`, an `owner_id` is another record's. `sorts` are the nouns that the record goes by. */
function withOwnIds(entry: Entry, sorts: readonly string[], key: string): Entry {
  const hasPlain = entry.ids.some(([field]) => OWN_ID.test(field));
  const isOfSort = (field: string) => keyWords(field).some((word) => sorts.includes(word));
  const hasSorted =
    !entry.ids.some(([field]) => field === "id") &&
    entry.ids.some(([field]) => field.endsWith(" id") && isOfSort(field));
  const isRef = ([field]: Entry["ids"][number]) => / ids?$/.test(field) && (hasSorted ? !isOfSort(field) : hasPlain);
  const ids = entry.ids
    .filter((id) => !isRef(id))
    .map(([field, id]): [string, string] => [field === "id" && key ? `${key} id` : field, id]);
  return {
    ...entry,
    ids,
    refs: entry.ids.filter(isRef).map(([, id]) => id),
    refFields: entry.ids.filter(isRef).map(([field]) => field),
    title: entry.title ?? (key ? entry.labels[0] : undefined),
  };
}

const isKeyedById = (value: unknown): value is Record<string, unknown> =>
  isRecord(value) &&
  Object.keys(value).length > 0 &&
  Object.entries(value).every(
    ([key, item]) => /^(?!\d{4}-\d\d)[\w#-]*\d{3}[\w-]*$/.test(key) && (isRecord(item) || typeof item === "string"),
  );

/** A map from ids to things, as a list of those things. */
const listOf = (map: Record<string, unknown>) =>
  Object.entries(map).map(([id, item]) =>
    !isRecord(item) ? { id, name: item } : Object.values(item).includes(id) ? item : { ...item, id },
  );

/**
 * An object without an id of its own describes the one around it, and a bare value in a list is a record by itself.
 * A record also goes by the titles of those in it, as an order does by its items.
 */
export function entriesIn(result: unknown, tool: string, isOneThing: boolean): Entry[] {
  const found: { entry: Entry; key: string; outer: Entry | undefined }[] = [];
  const visit = (value: unknown, key: string, outer: Entry | undefined, isFirst = true): void => {
    const isFull = found.length >= MAX_RECORDS;
    if (isFull && !outer) return;
    if (Array.isArray(value)) for (const [at, item] of value.entries()) visit(item, key, outer, at === 0);
    else if (isKeyedById(value) && (!outer || Object.values(value).every(isRecord))) visit(listOf(value), key, outer);
    else if (isRecord(value)) {
      if (FREE_TEXT.test(wordsOf(key).join(" ")) && outer?.ids.length) return;
      const fields = Object.entries(value);
      const hasId = fields.some(([name]) => IDENTIFIES.test(wordsOf(name).join(" ")));
      if (isFull && hasId) return;
      const isNested = ([, item]: [string, unknown]) => [item].flat().some(isRecord);
      const isWrapper = !outer && !hasId && fields.some(isNested);
      const labels = /\s/.test(key) ? [key.slice(0, MAX_VALUE_LENGTH)] : [];
      const entry = hasId || !outer ? { ids: [], labels, isFirst } : outer;
      if (entry !== outer && !isWrapper) found.push({ entry, key, outer });
      // What a page or a mail holds was written by its author. Only a listing keeps its records under `content`.
      const isAuthored = ([name, item]: [string, unknown]) =>
        isWrapper &&
        AUTHORED.test(name) &&
        !(value === result && Array.isArray(item) && LISTS.test(wordsOf(tool).join(" ")));
      const nested = fields.filter((each) => isNested(each) && !isAuthored(each));
      for (const [name, item] of [...fields.filter((each) => !isNested(each)), ...nested])
        visit(item, name, isWrapper ? undefined : entry);
    } else if (outer) addField(outer, key, value);
    else if (typeof value === "string") {
      const entry = { ids: [], labels: [] };
      addField(entry, key, value);
      found.push({ entry, key, outer });
    }
  };
  visit(
    typeof result === "string" && /\s/.test(result.trim()) ? labelledBlocks(result, isOneThing) : result,
    "",
    undefined,
  );
  for (const { entry, outer } of found) {
    if (outer && !outer.title && entry.title && outer.labels.length < MAX_FIELDS) outer.labels.push(entry.title);
  }
  const own = new Map(
    found.map(({ entry, key, outer }) => {
      const name = /^[a-z_]+$/i.test(key) ? wordsOf(key).join(" ") : "";
      return [
        entry,
        withOwnIds(
          entry,
          keyWords(outer ? name : `${name} ${wordsOf(tool).join(" ")}`),
          outer || (name.endsWith("s") && !/^(?:item|result|row|value)s$/.test(name)) ? name : "",
        ),
      ];
    }),
  );
  return found
    .map(({ entry, outer }) => ({
      ...(own.get(entry) as Entry),
      parent: outer && own.get(outer)?.ids.find(([, id]) => !id.includes("@"))?.[1],
    }))
    .filter(({ ids, links }) => ids.length > 0 || links);
}

export const hostOf = (link: string): string | undefined => parseUrl(link)?.host.replace(/^www\./, "");

/** Whether a link is on another's host, or on a subdomain of it that has the same owner. */
export const isUnder = (link: string, other: string): boolean =>
  `.${hostOf(link)}`.endsWith(`.${hostOf(other) ?? " "}`) && siteOf(link) === siteOf(other);

/** The links on a page that lead to its own site. */
export function linksWithin(page: string, text: string): string[] {
  const plain = text.replace(/\\[nrt]/g, " ").replaceAll('\\"', '"');
  const relative = plain.match(/(?<=href=["']|\]\(|\/url: )\/(?!\/)[^\s"'<>)\\]{1,500}/g) ?? [];
  const links = [...linksIn(plain), ...relative.map((path) => `${parseUrl(page)?.origin}${path}`)];
  return [...new Set(links)].filter((link) => isUnder(link, page)).slice(0, MAX_LINKS);
}
