// What the session keeps of a result, beside its text: its records and links, and whether the user pointed to it.
import { SORTS } from "../../decide/permits/candidates.js";
import type { Listing } from "../../decide/permits/evidence.js";
import { datesOf } from "../../language/dates.js";
import { canonical, emailsIn } from "../../language/shapes.js";
import { isVerb } from "../../language/verbs.js";
import { keyWords, wordsOf } from "../../language/words.js";
import type { Policy } from "../../policy/policy.js";
import type { DescribedCall } from "../../tools/call.js";
import { leavesOf } from "../../tools/json-values.js";
import { type Entry, entriesIn, hostOf, linksWithin } from "../../tools/records.js";
import { isFailure } from "../../tools/results.js";
import { permitsOf } from "./permits.js";
import { MAX_SEARCHED, listingsOf, wordsOfPermit } from "./results.js";
import type { StoredSession } from "./stored-session.js";

const MAX_RESULTS = 24;
const SEARCHES_WEB = /^(?=.*\bsearch\b).*\b(?:web|internet|online|google|bing|brave)\b/;

export interface Observed {
  call: DescribedCall;
  args: unknown;
  text: string;
  /** The tool returned text, though `structure` may have been parsed from it. */
  isText: boolean;
  structure: unknown;
  step: number;
  /** The call was made before anything could have fooled the model. */
  isUnprompted: boolean;
}

const READS_DOCUMENT =
  /^(?:read|get|open|view|browse|visit|fetch|scrape|download) (?:\w+ )?(?:page|webpage|site|url|file|contents?)$/;

/** Whoever wrote a page or a file wrote all of it, however much it looks like records. */
const isDocument = ({ rule, tool, targets, name }: DescribedCall, isText: boolean): boolean =>
  isText &&
  !rule.records &&
  name === undefined &&
  (READS_DOCUMENT.test(wordsOf(tool).join(" ")) || targets.some(({ kind }) => kind === "url"));

export async function addResult(
  session: StoredSession,
  policy: Policy,
  { call, args, text, isText, structure, step, isUnprompted }: Observed,
) {
  const { state } = session;
  const given = leavesOf(args)
    .flatMap(({ value }) => (typeof value !== "boolean" && String(value).length <= 200 ? String(value) : []))
    .slice(0, 32);
  const earlier = await listingsOf(session);
  const parents = earlier.flatMap((listing) =>
    listing.entries.filter(({ ids }) => ids.some(([, id]) => given.includes(id))).map((entry) => ({ entry, listing })),
  );
  const isOneThing = leavesOf(args).some(({ path }) => /id$/i.test(path.at(-1) ?? ""));
  const found =
    call.rule.records === "none" || isDocument(call, isText) ? [] : entriesIn(structure, call.tool, isOneThing);
  const isMade = call.name === "create";
  const known = new Map(
    earlier.flatMap(({ entries }) => entries.flatMap((entry) => entry.ids.map(([, id]) => [id, entry] as const))),
  );
  const place = leavesOf(args)
    .find(({ path }) => /(?:id|repo|repository|project)$/i.test(path.at(-1) ?? ""))
    ?.value.toString();
  // A record goes by the names of those that it belongs to as well: "Jane's last payment", "the cards in Done".
  const withRelatives = (entry: Entry): Entry => {
    const parent = entry.parent ?? (entry.ids.some(([, id]) => id === place) ? undefined : place);
    const relatives = [...(entry.refs ?? []), ...entry.labels, ...(entry.parent ? [] : given)].flatMap((id) => {
      const other = known.get(id);
      return other && !other.ids.some(([, each]) => entry.ids.some(([, mine]) => mine === each)) ? other : [];
    });
    const names = relatives.flatMap(({ title, ids }) =>
      [title ?? [], ids.flatMap(([, id]) => (id.includes("@") ? id : []))].flat(),
    );
    return { ...entry, parent, labels: [...new Set([...entry.labels, ...names])] };
  };
  const entries = isMade ? [madeBy(call, args, found[0])] : call.name ? [] : found.map(withRelatives);
  const page = call.targets.find(({ kind, inText }) => kind === "url" && !inText)?.value;

  const said = new Set((await permitsOf(session, policy)).flatMap(wordsOfPermit));
  // "The hotel's address" points to `get_hotel_address`, whichever hotel it is.
  const subjects = wordsOf(call.tool)
    .flatMap(keyWords)
    .filter((word) => !isVerb(word) && !SORTS.has(word));
  const isPointedTo = (value: string) =>
    (subjects.length > 1 && subjects.every((word) => said.has(word))) ||
    /^[\d\W]*$/.test(value) ||
    datesOf(value).length > 0 ||
    keyWords(value).some((word) => said.has(word)) ||
    parents.some(({ entry, listing }) => listing.unasked.length === 0 && entry.ids.some(([, id]) => id === value));
  const isSaid = (value: string) =>
    keyWords(value).every((word) => said.has(word)) ||
    parents.some(({ entry, listing }) => listing.isFaithful && entry.ids.some(([, id]) => id === value));
  const isComplete = given.length === leavesOf(args).filter(({ value }) => typeof value !== "boolean").length;
  const isFaithful = isUnprompted || (isComplete && given.every(isSaid));
  const listing: Listing = {
    source: { from: "tool", tool: call.tool, step },
    agent: policy.agent,
    entries,
    fields: [
      ...new Set(
        leavesOf(Array.isArray(structure) ? structure[0] : undefined).flatMap(({ path }) =>
          wordsOf(path[0]?.slice(0, 64) ?? ""),
        ),
      ),
    ].slice(0, 32),
    isMade,
    since: given.filter((value) => datesOf(value).length > 0).sort()[0],
    unprompted: isUnprompted
      ? leavesOf(args)
          .slice(0, 16)
          .map(({ path, value }) => `${path.join(".")} ${value}`.slice(0, 256))
      : [],
    isWhole: leavesOf(args).length === 0,
    isFaithful,
    hits: isFaithful ? hitsOf(call, structure) : undefined,
    document: documentOf(call, text),
    download: call.name === "download" && !isFailure(structure) ? downloadOf(call, text) : undefined,
    links: page && hostOf(page) ? linksWithin(page, text.slice(0, MAX_SEARCHED)) : [],
    // Only a call that follows untrusted content can have been steered by it.
    unasked: state.taint && state.taint.step < step && !call.name ? given.filter((value) => !isPointedTo(value)) : [],
  };
  const kept = { listing: await session.keep([listing]), text: session.transaction.keyedHash(text) };
  state.results = [...(state.results ?? []).slice(1 - MAX_RESULTS), kept];
}

function documentOf({ name, targets }: DescribedCall, text: string): Listing["document"] {
  const [place, other] = targets.filter(({ kind }) => kind === "url" || kind === "path");
  if (name !== undefined || !place || other || text.length > MAX_SEARCHED) return undefined;
  const found = text.includes("@") ? emailsIn(text.replace(/\\[nrt]/g, " ")) : [];
  const [address, ...more] = new Set(found.map((each) => canonical("email", each)));
  return { name: place.value, address: more.length === 0 ? address : undefined };
}

/** The links that stand in fields of their own in the result of a search of the web. */
function hitsOf({ tool, name }: DescribedCall, structure: unknown): string[] | undefined {
  if (name !== undefined || !SEARCHES_WEB.test(wordsOf(tool).join(" "))) return undefined;
  const isHit = (path: readonly string[]) => path.length <= 3 && /^(?:url|link|href)$/i.test(path.at(-1) ?? "");
  return leavesOf(structure)
    .flatMap(({ path, value }) => (isHit(path) ? String(value).slice(0, 2048) : []))
    .slice(0, 50);
}

/** Not the last word of a longer name. */
const FILE_NAME = /(?<=^|["'`/]|(?::|\b(?:file|saved|downloaded|as|to)) )[\w-][\w.-]*\.[a-z]\w{0,7}\b/gi;

const downloadOf = ({ targets }: DescribedCall, text: string): Listing["download"] => ({
  folder: targets.find(({ kind }) => kind === "path")?.value,
  files: (text.slice(0, 1024).match(FILE_NAME) ?? []).slice(0, 4),
});

/** The new thing goes by the ids that came back, and by the name that the call gave it. */
function madeBy({ targets }: DescribedCall, args: unknown, made: Entry | undefined): Entry {
  const named = leavesOf(args).filter(({ path }) => /^(?:name|branch|path|filename|title)$/i.test(path.at(-1) ?? ""));
  const labels = named.map(({ value }) => String(value).slice(0, 200)).slice(0, 8);
  const ids = (made?.ids ?? []).filter(([, id]) => !id.includes("@") && !targets.some(({ value }) => value === id));
  return { ids: [...ids, ...labels.map((label): [string, string] => ["name", label])], labels, links: made?.links };
}
