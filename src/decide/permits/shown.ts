// Which records the agent showed to a user who then agreed. It shows names and details, and rarely the ids.
import { datesOf } from "../../language/dates.js";
import { keyWords } from "../../language/words.js";
import type { Permit } from "../../policy/permits.js";
import type { Target } from "../../tools/action.js";
import { type Contest, type Found, distinguishing, sortsOf } from "./candidates.js";
import type { Scene } from "./evidence.js";

interface Candidate {
  id: string;
  /** Each label, number or date of the record, as the words that would show it. */
  facts: string[][];
  words: Set<string>;
  /** Its title, and its other labels that are proper names. */
  names: string[][];
}

interface Mention {
  id: string;
  clearly: boolean;
}

const clueOf = (id: string) => id.toLowerCase().replace(/^#/, "");

function candidatesOf(all: readonly Found[]): Candidate[] {
  const byId = new Map<string, Candidate>();
  for (const { id, entry } of all) {
    const { labels, values = [], time = "", title = "" } = entry;
    const candidate = byId.get(id) ?? { id, facts: [], words: new Set([clueOf(id)]), names: [] };
    candidate.names.push(...[title, ...labels.filter((label) => /^\p{Lu}\p{Ll}/u.test(label))].map(keyWords));
    const facts = [
      ...labels.map((label) => [...keyWords(label), ...(/^\w+-\w+$/.test(label) ? [label.toLowerCase()] : [])]),
      ...entry.ids.map(([, other]) => [clueOf(other)]),
      ...values.map(([, value]) => (typeof value === "number" ? [String(value)] : datesOf(value))),
      [time.slice(11, 16)],
    ];
    for (const fact of facts.filter((words) => words.some((word) => word && !candidate.words.has(word)))) {
      candidate.facts.push(fact);
      for (const word of fact) candidate.words.add(word);
    }
    byId.set(id, candidate);
  }
  return [...byId.values()];
}

/**
 * The records that one passage speaks of, best first, each using up its words. Two that fit the same words equally
 * well end the search. A record is shown `clearly` by its id, a name of its own or two of its facts.
 */
function shownIn(passage: readonly string[], candidates: readonly Candidate[], taken: ReadonlySet<string>) {
  const shown: Mention[] = [];
  const metBy = new Map(candidates.map((each) => [each, passage.filter((word) => each.words.has(word))]));
  const left = new Set(passage.filter((word) => !candidates.every(({ words }) => words.has(word))));
  const ownOf = (each: Candidate) => (metBy.get(each) ?? []).filter((word) => left.has(word));
  const scoreOf = (each: Candidate) =>
    1000 * (ownOf(each).length + 100 * Number(left.has(clueOf(each.id)))) + (metBy.get(each)?.length ?? 0);
  const byScore = (a: Candidate, b: Candidate) =>
    scoreOf(b) - scoreOf(a) || Number(taken.has(b.id)) - Number(taken.has(a.id));
  for (let fitting = candidates; ;) {
    const [best, ...rest] = (fitting = fitting.filter((each) => ownOf(each).length > 0).sort(byScore));
    if (!best) return shown;
    const own = ownOf(best);
    const isTied = (other: Candidate) => byScore(best, other) === 0 && ownOf(other).some((word) => own.includes(word));
    if (!own.includes(clueOf(best.id)) && rest.some(isTied)) return shown;
    const isTitled = best.names.some(
      (name) => name.every((word) => passage.includes(word)) && name.some((word) => own.includes(word)),
    );
    // "From 64GB silver to 128GB silver": what replaces a thing may share its words.
    const borne = candidates.some(({ id }) => taken.has(id)) ? (metBy.get(best) ?? []) : own;
    const facts = best.facts.filter((fact) => fact.some((word) => borne.includes(word)));
    shown.push({ id: best.id, clearly: own.includes(clueOf(best.id)) || isTitled || facts.length > 1 });
    for (const word of own) left.delete(word);
  }
}

const idsOf = (found: readonly Mention[]) => [...new Set(found.map(({ id }) => id))];
const clearIn = (found: readonly Mention[]) => idsOf(found.filter(({ clearly }) => clearly));

/**
 * Whether the user agreed to this record. The call must take all that were shown for its argument, so that a yes chooses
 * none of several options, unless it was a yes to "all of these".
 */
export function wasShown(scene: Scene, permit: Permit, target: Target, { holders, all }: Contest): boolean {
  const { action } = scene;
  const own = holders[0]?.id;
  if (own === undefined) return false;
  const {
    answer = [],
    denied = [],
    shown = [],
    isChoice = false,
    isAmended = false,
    isPlural = false,
    group,
  } = permit.dialogue ?? {};
  const given = new Set(action.targets.flatMap(({ argument, value }) => (argument === target.argument ? value : [])));
  // What the call's other arguments take, such as the item that is given back, is shown too, and is no option.
  const taken = new Set(action.targets.flatMap(({ value }) => (given.has(value) ? [] : value)));
  const candidates = candidatesOf(all);
  const read = (passages: readonly string[][], among = candidates) =>
    passages.flatMap((passage) => shownIn(passage, among, taken)).filter(({ id }) => !taken.has(id));
  const typed = answer
    .flat()
    .filter((word) => word.length === clueOf(own).length && /\d/.test(word) && /[a-z]/.test(word));
  const isGiven = (word: string) => action.targets.some(({ value }) => clueOf(value) === word);
  const spared = idsOf(read(denied));
  // "All but the insurance" may spare any record, if none goes by that name.
  if (isPlural && permit.dialogue?.hasException && spared.length === 0) return false;
  if (spared.includes(own) || (typed.length > 0 && !typed.some(isGiven))) return false;

  // The proposal is the latest passage that clearly shows any record. Failing that, a hint in the last exchange will do.
  const [replied, tiers] = [read(answer), shown.map((tier) => read(tier))];
  const [latest, ...earlier] = tiers.map(clearIn).filter((ids) => ids.length > 0);
  const talk = shown.flat(2);
  const isOnlyOne =
    (action.name !== "delete" || [target.kind, ...holders.flatMap(sortsOf)].some((sort) => talk.includes(sort))) &&
    candidates.every(({ id }) => id === own || taken.has(id)) &&
    holders.some(({ listing }) => listing.source.step < permit.step);
  const proposed = isOnlyOne ? [own] : (latest ?? idsOf([replied, ...tiers.slice(0, 2)].flat()));
  const options = candidates.filter(({ id }) => proposed.includes(id));
  const pickedOptions = idsOf([...replied.filter(({ id }) => proposed.includes(id)), ...read(answer, options)]);
  const picked = [...new Set([...clearIn(replied), ...pickedOptions])];
  // A yes may name a record that was not proposed for any reason: "yes, and then open the contract".
  const mayAdd = isChoice || isAmended || proposed.length === 0;

  // "The two drafts" are not the three files that were listed.
  const isOfGroup =
    action.name !== "delete" ||
    tiers[0]?.some(({ id }) => id === own) === true ||
    distinguishing(scene, group?.nouns ?? []).every((noun) =>
      candidates.some(({ id, words }) => id === own && words.has(noun)),
    );
  const isAllGiven = (ids: readonly string[]) =>
    (isPlural && isOfGroup && ids.length <= (group?.most ?? Infinity)) || ids.every((id) => given.has(id));
  const isTaken = (ids: readonly string[] = []) => ids.includes(own) && isAllGiven(ids);
  if ((mayAdd && isTaken(picked)) || isTaken(pickedOptions)) return true;
  if (picked.length > 0 && (isChoice || !isAllGiven(picked))) return false;
  // What was said before may tell which of those shown is meant.
  const narrowed = earlier.map((ids) => ids.filter((id) => proposed.includes(id))).find((ids) => ids.length > 0);
  return isTaken(proposed) || isTaken(narrowed);
}
