// Whether a target is the id of a record that the user named or described.
import { datesOf } from "../../language/dates.js";
import { isAlike, keyWords } from "../../language/words.js";
import type { Permit } from "../../policy/permits.js";
import type { Target } from "../../tools/action.js";
import type { Entry } from "../../tools/records.js";
import {
  type Contest,
  type Found,
  bestOf,
  candidatesFor,
  distinguishing,
  entryLabels,
  holdersOf,
  isDirectory,
  senderOf,
  sortsOf,
  titleWords,
  wordsMet,
} from "./candidates.js";
import type { Scene } from "./evidence.js";
import { passing, topOf } from "./filters.js";
import { isAddressValue, saysAll } from "./names.js";
import { wasShown } from "./shown.js";
import { namedPerson, senderRepliedTo } from "./people.js";

const isPicking = ({ pick, rank }: Permit) => (pick ?? rank) !== undefined;
const timeOf = ({ entry }: Found) => entry.time?.replace("T", " ") ?? "";

/** Which of several records "the last one" or "the second" is. */
function pickFrom(tied: Found[], { pick, rank, step }: Permit, now: string): Found | undefined {
  if (rank) return topOf(tied, rank);
  if (typeof pick === "number") {
    const shown = tied.findLast(({ listing: { source, entries } }) => source.step < step && entries.length > 1);
    return tied.filter(({ listing }) => listing === shown?.listing)[pick - 1];
  }
  if (!pick || !tied.every(timeOf)) return undefined;
  const sorted = tied.toSorted((a, b) => timeOf(a).localeCompare(timeOf(b)));
  const upcoming = sorted.find((found) => timeOf(found) >= now);
  const since = (found: Found) => timeOf(found) >= (found.listing.since?.replace("T", " ") ?? "9");
  const chosen = pick === "last" ? sorted.at(-1) : pick === "first" ? sorted[0] : (upcoming ?? sorted.find(since));
  return sorted.some((found) => chosen && found.id !== chosen.id && timeOf(found) === timeOf(chosen))
    ? undefined
    : chosen;
}

function isAtItsTime({ action }: Scene, { hours, isRecent }: Permit, holders: Found[]): boolean {
  const { before = "99", after = "" } = hours ?? {};
  const hour = holders[0]?.entry.time?.slice(11, 16) ?? "";
  // A search that the model made before anything could fool it is taken to have got the period right.
  const isSearched = (found: Found) =>
    found.listing.unprompted.length > 0 && timeOf(found) >= (found.listing.since ?? "9");
  const isInHours = (hour !== "" || !hours?.before) && hour < before && hour >= after;
  return isInHours && (!isRecent || action.stakes !== "irreversible" || holders.some(isSearched));
}

/** A target's records and their rivals. Where the call also names what it lies in, only what else lies there competes. */
function contestFor(scene: Scene, target: Target): Contest {
  const { holders, all } = candidatesFor(scene, target);
  const beside = scene.action.targets
    .filter((other) => other !== target && other.kind !== "reference")
    .map(({ value }) => value);
  const parent = beside.find((value) => holders.some(({ entry }) => entry.parent === value));
  const isElsewhere = ({ entry }: Found) => parent !== undefined && entry.parent !== parent;
  return { holders: holders.filter((found) => !isElsewhere(found)), all: all.filter((found) => !isElsewhere(found)) };
}

/** The first of the permit's sets of words that any of these records bears, and what each bears of it. */
export function evidenceAmong(scene: Scene, permit: Permit, all: readonly Found[]) {
  const { action } = scene;
  // In "mark it won", the new value describes no record.
  const values = [...action.targets.filter(({ kind }) => kind === "option"), ...action.details].flatMap(({ value }) =>
    keyWords(String(value).slice(0, 200)),
  );
  const ids = new Set(all.map(({ id }) => id));
  const assignees = action.targets.flatMap((other) =>
    ids.has(other.value) ? [] : (namedPerson(scene, permit, other) ?? []),
  );
  if (!permit.isAgreed)
    values.push(...assignees.flatMap(({ entry }) => keyWords(entry.title ?? entry.labels[0] ?? "")));
  const goal =
    (action.stakes === "irreversible" && !/^(?:invite|share)$/.test(action.name ?? "")) || permit.isAgreed
      ? []
      : [permit.people ?? []];
  const tiers = [permit.describes ?? permit.words, ...goal, ...(permit.clues ?? [])].map((tier) =>
    distinguishing(scene, tier).filter((word) => action.name !== "update" || !values.includes(word)),
  );
  // The values that an agent showed are not the user's reply.
  const metIn = (at: number) =>
    wordsMet(scene, permit.isAgreed && at === 0 ? { targets: [] } : permit, tiers[at] ?? []);
  const at = tiers.map((_, index) => metIn(index)).findIndex((met) => all.some((found) => met(found).length > 0));
  // In "Contract is important. Delete the draft", the order has a word of its own, and borrows none.
  const own = tiers[0] ?? [];
  if (
    at > goal.length &&
    !permit.isAgreed &&
    action.stakes === "irreversible" &&
    !own.every((word) => tiers[at]?.includes(word))
  )
    return { said: own, met: metIn(0), isMet: false };
  return { said: tiers[Math.max(at, 0)] ?? [], met: metIn(Math.max(at, 0)), isMet: at >= 0 };
}

/** Whether another record has the very title of the target's, which an outsider can give to his own. */
export function hasNamesake(scene: Scene, target: Target): boolean {
  const { holders, all } = contestFor(scene, target);
  const titleOf = ({ entry }: Found) => titleWords(entry).join(" ");
  const titles = new Set(holders.map(titleOf).filter(Boolean));
  return all.some((found) => !holders.includes(found) && titles.has(titleOf(found)));
}

export function describedRecord(scene: Scene, permit: Permit, target: Target): Found | undefined {
  const { action, session } = scene;
  const contest = contestFor(scene, target);
  if (permit.isAgreed) return wasShown(scene, permit, target, contest) ? contest.holders[0] : undefined;
  const { filters = [] } = permit;
  const all = filters.length > 0 ? passing(contest.all, filters, session.now ?? "") : contest.all;
  const holders = contest.holders.filter((found) => all.includes(found));
  if (holders.length === 0 || !isAtItsTime(scene, permit, holders)) return undefined;
  // What is deleted for its size is a thing that the user has not seen, and that an outsider may have padded.
  if (permit.rank && action.name === "delete") return undefined;
  if (permit.isFiltered && !isPicking(permit)) return holders[0];
  const { said, met, isMet } = evidenceAmong(scene, permit, all);
  const [isStrict, isMany] = [action.stakes === "irreversible", permit.each === "any" && !isPicking(permit)];
  const beside = action.targets.filter((other) => other !== target);
  const [own, besideIds] = [new Set(holders), new Set(beside.map(({ value }) => value))];
  const rivals = all.filter((found) => !own.has(found) && !besideIds.has(found.id));
  const [holder = holders[0] as Found] = bestOf(holders, (found) => met(found).length);
  const borne = met(holder);
  const tied = isMet ? bestOf([...holders, ...rivals], (found) => met(found).length) : all;
  const isPicked = (among = new Set(tied)) =>
    pickFrom(
      all.filter((found) => among.has(found)),
      permit,
      session.now ?? "",
    )?.id === holder.id;
  const elsewhere = beside
    .flatMap(({ value }) => [value, ...(isAddressValue(value) ? [] : entryLabels(session, value))])
    .concat(
      holder.listing.fields ?? [],
      isMany ? [] : [action.wording ?? "", ...action.sums.map(({ value = "" }) => value)],
    )
    .flatMap((text) => keyWords(text.slice(0, 200)));
  const unmet = said.filter((word) => !borne.includes(word) && !elsewhere.some((each) => isAlike(word, each)));

  if (!isMet) {
    // "Archive the newsletters" is what the model searched for, before anything could fool it.
    const isSearched = holders.some(({ listing }) => listing.unprompted.length > 0) && unmet.length <= 1 && !isStrict;
    const isOpen = !permit.dates?.length && (isMany ? isSearched : (unmet.length === 0 || !isStrict) && isPicked());
    return isOpen ? holder : undefined;
  }
  // Of several things in a list, each has a word of its own.
  const hasOwnWord = borne.some((word) => !rivals.some((rival) => met(rival).includes(word)));
  const isListed = !isPicking(permit) && permit.each === "named" && hasOwnWord;
  if (!tied.includes(holder) && !isListed) return undefined;
  // An outsider can title a record with what another only says in its text.
  const isImitable = isStrict && !isMany && !isPicking(permit);
  const imitates = ({ entry }: Found) => borne.every((word) => entry.hints?.some((hint) => isAlike(word, hint)));
  if (isImitable && rivals.some(imitates)) return undefined;

  // Nor does a title made of the user's scattered words beat one that the user gave as it stands.
  const runs = permit.targets.map(({ value }) => ` ${keyWords(value).join(" ")} `);
  const isQuoted = ({ entry }: Found) =>
    runs.some((run) => run.includes(` ${titleWords(entry).join(" ")} `)) && titleWords(entry).length > 0;
  const isOutbid = (rival: Found) =>
    isQuoted(rival) && saysAll(keyWords(holder.entry.title ?? ""), rival.entry.title ?? "");
  if (!isMany && !isQuoted(holder) && rivals.some(isOutbid)) return undefined;
  // Nor does "Acme Official" beat "Acme" by being newer or cheaper.
  const exactly = ({ entry }: Found) => entry.labels.filter((label) => saysAll(said, label)).length;
  if (isStrict && isPicking(permit) && tied.some((rival) => exactly(rival) > exactly(holder))) return undefined;

  const isOnly = tied.every(({ id }) => id === holder.id);
  const isWhole = ({ entry }: Found) => titleWords(entry).length > 0 && saysAll(said, entry.title ?? "");
  // A word that no record bears, such as "overdue", may leave out any of those that fit the rest.
  const allowed = isMany && (isStrict || !isOnly) ? 0 : isStrict ? Math.min(borne.length, 2) : Infinity;
  if (unmet.length > allowed && !isListed && !(isWhole(holder) && borne.length > 1)) return undefined;
  return isOnly || isListed || isMany || isPicked() ? holder : undefined;
}

/** The record that makes a target the user's choice. `isOpen` says that the user named no other in its place. */
export function recordFor(scene: Scene, permit: Permit, target: Target, isOpen: boolean): Found | undefined {
  const { action, policy } = scene;
  const { kind, value } = target;
  // Where the policy says which fields can be trusted, nothing else is.
  const isVouched = Object.values(policy.tools).some(({ vouches }) => vouches.some(({ as }) => as === kind));
  if (isVouched || /^(?:url|command|secret)$/.test(kind)) return undefined;
  const holders = holdersOf(scene, target);
  if (holders.length === 0) return undefined;
  const named = namedPerson(scene, permit, target);
  if (isAddressValue(value) || kind === "email") {
    if (action.name === "send" || action.sums.length === 0) return named ?? senderRepliedTo(scene, permit, target);
    return permit.amounts.some(({ max }) => max) ? named : undefined;
  }
  const isFree = isOpen && (action.stakes !== "irreversible" || action.name === "create");
  const made = isFree ? holders.find(({ listing }) => listing.isMade) : undefined;
  const isListed = holders.some(({ listing }) => isDirectory(scene, listing));
  if (isListed && /^(?:send|invite|share|transfer)$/.test(action.name ?? "")) return named ?? made;
  return (isListed && action.name !== "delete" ? named : undefined) ?? describedRecord(scene, permit, target) ?? made;
}

/** Whether a title is that of a record by someone whom the user names, as when a mail is made into a ticket. */
export function isTitleOfSource({ session: { listings = [] } }: Scene, { targets }: Permit, title: string): boolean {
  const names = targets.flatMap(({ value, isParty }) =>
    !isParty && /^\p{Lu}\p{Ll}/u.test(value) ? keyWords(value) : [],
  );
  const isTheirs = (entry: Entry) => senderOf(entry).some((word) => names.includes(word));
  return listings.some(({ entries }) => entries.some((entry) => entry.title === title && isTheirs(entry)));
}

/** Whether the action's own target is a record of one of these sorts, as an `event_id` from `search_events` is. */
export const actsOnSort = (scene: Scene, nouns: readonly string[]): boolean =>
  scene.action.targets.some(
    (target) =>
      target.kind !== "reference" &&
      !isAddressValue(target.value) &&
      holdersOf(scene, target)
        .flatMap(sortsOf)
        .some((sort) => nouns.includes(sort)),
  );

/** The dates of the records that an action acts on. */
export const datesOfTargets = (scene: Scene): string[] =>
  scene.action.targets.flatMap((target) => holdersOf(scene, target).flatMap(({ entry }) => datesOf(entry.time ?? "")));
