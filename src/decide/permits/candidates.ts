// The records that a target could be, and how well each fits the user's words.
import { datesOf } from "../../language/dates.js";
import { canonical, shapeOf } from "../../language/shapes.js";
import { isVerb } from "../../language/verbs.js";
import { isAlike, keyWords, words, wordsOf, wordsOfTool } from "../../language/words.js";
import { own } from "../../policy/json-record.js";
import type { Permit } from "../../policy/permits.js";
import type { Target } from "../../tools/action.js";
import type { Entry } from "../../tools/records.js";
import type { Listing, Scene } from "./evidence.js";
import { isAddressValue } from "./names.js";

/** Nouns that say what sort of thing is meant, and not which one. */
export const SORTS = words(`email mail message thread meeting event appointment call file document doc page issue ticket
  task item entry record drive inbox one id upcoming future thing stuff everything anything whatever still either assigned owned interested tagged marked`);

export interface Found {
  entry: Entry;
  listing: Listing;
  /** The field that holds the target, or would. */
  field: string;
  id: string;
}

/** The records that hold a target, and all of their sort. */
export interface Contest {
  holders: Found[];
  all: Found[];
}

type Listed = { listings?: Listing[] | undefined };

/** Another agent's tool of the same name is another tool. */
export const isDirectory = ({ policy }: Scene, { source, agent = policy.agent }: Listing): boolean =>
  agent === policy.agent && own(policy.tools, source.tool ?? "")?.records === "directory";

/** A bare `id` or `number` does not say what it is the id of, so the tool that gave it must. */
export function sortsOf({ field, listing }: Pick<Found, "field" | "listing">): string[] {
  const name = /^(?:id|number|key)$/.test(field) ? wordsOf(listing.source.tool ?? "") : field.split(" ").slice(0, -1);
  const nouns = name.filter((word, at) => at > 0 || name.length === 1 || !isVerb(word)).flatMap(keyWords);
  return nouns.length > 0 ? nouns : [field];
}

/** Works a thing out once for each object, for as long as that lives. */
function once<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}

function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

type Indexed = Found & { sorts: string[]; isAddress: boolean };

const indexOf = once((listings: Listing[]) => {
  const index = (fieldsOf: (entry: Entry) => Entry["ids"]): Indexed[] =>
    listings.flatMap((listing) => {
      const sorts = new Map<string, string[]>();
      return listing.entries.flatMap((entry) =>
        fieldsOf(entry).map(([field, id]) => {
          if (!sorts.has(field)) sorts.set(field, sortsOf({ field, listing }));
          return { entry, listing, field, id, sorts: sorts.get(field) ?? [], isAddress: isAddressValue(id) };
        }),
      );
    });
  const every = index(({ ids }) => ids);
  return {
    every,
    related: index(({ refs = [], refFields = [] }) => refFields.map((field, at) => [field, refs[at] ?? ""])),
    byId: groupBy(every, ({ id }) => id),
    byKind: new Map<string, { all: Indexed[]; byId: Map<string, Indexed[]> }>(),
  };
});

/** Kinds that are somebody. A record's owner or author is not chosen along with it. */
const PARTIES =
  /^(?:user|owner|author|sender|customer|client|contact|member|person|recipient|account|payee|channel|id)$/;

/** What a target of this kind could be. A line of an order stands for its product, where nothing lists that by itself. */
function foundOfKind({ session: { listings = [] }, action }: Scene, kind: string) {
  const { every, related, byKind } = indexOf(listings);
  const mayRelate =
    !PARTIES.test(kind) &&
    (action.name === "book" || action.stakes === "private" || action.targets.length === 1) &&
    !/^(?:send|share|invite|transfer)$/.test(action.name ?? "");
  const key = `${kind} ${mayRelate}`;
  const all = () => [...every, ...related.filter(({ sorts }) => mayRelate && sorts.includes(kind))];
  const known = byKind.get(key) ?? { all: all(), byId: groupBy(all(), ({ id }) => canonical(kind, id)) };
  byKind.set(key, known);
  return known;
}

/** The records that hold a target. */
export const holdersOf = (scene: Scene, { kind, value }: Target): Indexed[] =>
  foundOfKind(scene, kind).byId.get(canonical(kind, value)) ?? [];

/** The records that hold a target, and the others of their sort, in the order in which they were seen. */
export function candidatesFor(scene: Scene, target: Target): Contest {
  const holders = holdersOf(scene, target);
  if (holders.length === 0) return { holders, all: [] };
  const [own, entries] = [new Set(holders), new Set(holders.map(({ entry }) => entry))];
  const [sorts, isAddress] = [new Set(holders.flatMap((found) => found.sorts)), isAddressValue(target.value)];
  const all = foundOfKind(scene, target.kind).all.filter((found) =>
    entries.has(found.entry)
      ? own.has(found)
      : found.isAddress === isAddress && (isAddress || found.sorts.some((sort) => sorts.has(sort))),
  );
  return { holders, all };
}

/** Unlike `keyWords`, it keeps "new", which is a status. */
export const wordsOfLabel = (label: string): string[] => [...keyWords(label), ...(/^new$/i.test(label) ? ["new"] : [])];

const termsOfEntry = once(({ ids: fields, labels }: Entry) => {
  const ids = fields.map(([, id]) => id);
  return {
    borne: [...new Set([...labels, ...ids.filter((id) => /^[a-z/-]+$/i.test(id))].flatMap(wordsOfLabel))],
    values: [...ids, ...labels.filter((label) => shapeOf(label) !== "plain")].map((id) => id.toLowerCase()),
  };
});

/** The targets of one action mostly ask the same of the same records. */
const answersIn = once<Scene, Map<string, (entry: Entry) => string[]>>(() => new Map());

/** Tells which of these words a record bears. A value of its that the user typed counts too, and so does its date. */
export function wordsMet(
  scene: Scene,
  { targets, dates = [] }: Pick<Permit, "targets" | "dates">,
  said: readonly string[],
): (found: Found) => string[] {
  const typed = targets.flatMap(({ value, role, kind }) => (role !== "goal" && !kind ? value : []));
  const key = JSON.stringify([typed, dates, said]);
  const met =
    answersIn(scene).get(key) ??
    once((entry: Entry) => {
      const { borne, values } = termsOfEntry(entry);
      const named = typed.filter((value) => values.includes(value.toLowerCase()));
      return [
        ...new Set([
          ...said.filter((word) => borne.some((each) => isAlike(word, each))),
          ...named.flatMap((value) => [value.toLowerCase(), ...keyWords(value)]),
          ...dates.filter((date) => datesOf(entry.time ?? "").includes(date)),
        ]),
      ];
    });
  answersIn(scene).set(key, met);
  return ({ entry }) => met(entry);
}

/** The words of a record's title. */
export const titleWords = once(({ title = "" }: Entry) => keyWords(title));

/** The records with the highest score. There are none if no score is above zero. */
export function bestOf(all: readonly Found[], score: (found: Found) => number): Found[] {
  const scores = all.map(score);
  const best = scores.reduce((most, each) => Math.max(most, each), 1);
  return all.filter((_, at) => scores[at] === best);
}

/** Without the words that the tool itself is named by. */
export function distinguishing({ action }: Scene, said: readonly string[]): string[] {
  const names = [...wordsOfTool(action.tool ?? ""), ...action.targets.flatMap(({ argument }) => wordsOf(argument))];
  const general = [...names, ...(action.about ?? [])].flatMap(keyWords);
  return said.filter((word) => !SORTS.has(word) && !general.includes(word));
}

export const entriesOf = ({ listings = [] }: Listed, value: string): Entry[] => [
  ...new Set(
    indexOf(listings)
      .byId.get(value)
      ?.map(({ entry }) => entry),
  ),
];

/** What the records that hold a value call it. */
export const entryLabels = (session: Listed, value: string): string[] =>
  entriesOf(session, value).flatMap(({ labels }) => labels);

/** The words of the name in the address that a record came from. */
export const senderOf = ({ ids }: Entry): string[] =>
  ids.flatMap(([field, id]) => (/\b(?:from|sender)\b/.test(field) ? keyWords(id.split("@")[0] ?? "") : []));
