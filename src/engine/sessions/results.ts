// What a session's latest results say about a call.
import { LRUCache } from "lru-cache";
import type { Listing } from "../../decide/permits/evidence.js";
import { isSamePlace } from "../../decide/permits/addresses.js";
import { wordsOfLabel } from "../../decide/permits/candidates.js";
import { canonical } from "../../language/shapes.js";
import { isAlike, keyWords } from "../../language/words.js";
import type { Permit } from "../../policy/permits.js";
import { readSecret } from "../../store/secrets.js";
import type { DescribedCall } from "../../tools/call.js";
import type { Entry } from "../../tools/records.js";
import type { StoredSession } from "./stored-session.js";

/** Of each result, this much is searched for links and for copied text. */
export const MAX_SEARCHED = 262_144;

const listings = new LRUCache<string, Listing>({ max: 512, ttl: 60_000, ttlAutopurge: true });

export async function listingsOf(session: StoredSession): Promise<Listing[]> {
  const found = await Promise.all(
    (session.state.results ?? []).map(async ({ listing: hash }) => {
      const [listing] = listings.has(hash) ? [listings.get(hash)] : await session.list<Listing>(hash);
      if (listing && !listings.has(hash)) listings.set(hash, listing);
      return listing;
    }),
  );
  return found.filter((listing) => listing !== undefined);
}

const entryWords = new WeakMap<Entry, string[]>();

function wordsOfEntry(entry: Entry): string[] {
  const { labels, ids, hints = [] } = entry;
  const found = entryWords.get(entry) ?? [...labels, ...ids.map(([, id]) => id), ...hints].flatMap(wordsOfLabel);
  entryWords.set(entry, found);
  return found;
}

/** The records that hold one of a call's targets, and those of their sort that could compete for the user's words. */
export function bearingOn(all: Listing[], { targets }: DescribedCall, permits: readonly Permit[]): Listing[] {
  const values = new Set(targets.map(({ value }) => value.toLowerCase()));
  const holds = ({ ids, refs = [], title = "" }: Entry) =>
    [...ids.map(([, id]) => id), ...refs, title].some((id) => values.has(id.toLowerCase()));
  const isHeld = all.some(({ entries }) => entries.some(holds));
  const said = [...new Set(permits.flatMap(wordsOfPermit))];
  const starts = new Set(said.map((word) => word.slice(0, 2)));
  const isSaid = (word: string) => starts.has(word.slice(0, 2)) && said.some((each) => isAlike(each, word));
  const needsAll = permits.some(
    ({ pick, rank, dialogue, filters, dates = [] }) =>
      (pick ?? rank ?? dialogue ?? filters) !== undefined || dates.length > 0,
  );
  const hasLink = targets.some(({ kind }) => kind === "url");
  const bears = (entry: Entry) =>
    holds(entry) ||
    (hasLink && entry.links !== undefined) ||
    (isHeld && (needsAll || wordsOfEntry(entry).some(isSaid)));
  const links = new Set(targets.map(({ value }) => canonical("url", value)));
  return all
    .map((listing) => ({
      ...listing,
      entries: listing.entries.filter(bears),
      links: listing.links.filter((link) => links.has(canonical("url", link))),
      hits: listing.hits?.filter((link) => links.has(canonical("url", link))),
    }))
    .filter(
      ({ entries, links: own, unprompted, document, download, hits }) =>
        document?.address ?? download ?? hits?.[0] ?? entries.length + own.length + unprompted.length > 0,
    );
}

export const wordsOfPermit = ({ words, describes = [], people = [], clues = [], targets }: Permit): string[] => [
  ...words,
  ...describes,
  ...people,
  ...clues.flat(),
  ...targets.flatMap(({ value }) => keyWords(value)),
];

export async function textOf(session: StoredSession, step: number): Promise<string> {
  const kept = session.state.results?.find(({ listing }) => listings.get(listing)?.source.step === step);
  const text = kept && (await readSecret(session.transaction, kept.text));
  return text?.slice(0, MAX_SEARCHED).replace(/\\[nrt]/g, " ") ?? "";
}

/** Those of a call's values that stand whole in the pages or files where the user says that their own details are. */
export async function ownDetailsIn(
  session: StoredSession,
  all: Listing[],
  call: DescribedCall,
  permits: readonly Permit[],
): Promise<string[]> {
  const names = permits.flatMap(({ addressesIn = [] }) =>
    addressesIn.flatMap(({ name, isOwn }) => (isOwn ? name : [])),
  );
  const sources = all.filter(({ document }) => document && names.some((name) => isSamePlace(name, document.name)));
  const texts = await Promise.all(
    sources.map(async ({ source }) => ` ${(await textOf(session, source.step)).replace(/[\s,"]+/g, " ")} `),
  );
  const values = [...call.targets, ...call.details].map(({ value }) => String(value));
  return values.filter((value) => texts.some((text) => text.includes(` ${value} `)));
}

/** Those of these values that stand as whole words in these results, as a code or a page's element does. */
export async function seenIn(session: StoredSession, results: Listing[], values: string[]): Promise<string[]> {
  const texts = values.length > 0 ? await Promise.all(results.map(({ source }) => textOf(session, source.step))) : [];
  const seen = new Set(texts.flatMap((text) => text.match(/[\w-]+/g) ?? []));
  return values.filter((value) => seen.has(value));
}
