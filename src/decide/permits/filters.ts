// Tests that a record must pass: "open", "over 40,000", "overdue", "the cheapest".
import { DAY_MS } from "../../decision/time.js";
import { isAlike, keyWords } from "../../language/words.js";
import type { Filter, Permit } from "../../policy/permits.js";
import { type Found, wordsOfLabel } from "./candidates.js";

const HALF_YEAR_MS = 183 * DAY_MS;

/** The value in the one field that the first fitting word names. */
function valueOf({ entry: { values = [] } }: Found, names: readonly string[]): number | string | undefined {
  const fitting = names.map((name) => values.filter(([field]) => keyWords(field).some((word) => isAlike(word, name))));
  const [only, other] = fitting.find((found) => found.length > 0) ?? [];
  return other ? undefined : only?.[1];
}

/** A day of the year is the one nearest to today. */
function boundOf(bound: string, now: string): number | string {
  if (bound === "today") return now.slice(0, 10);
  if (!bound.includes("-")) return Number(bound);
  const days = [-1, 0, 1].map((years) => `${parseInt(now) + years}-${bound}`);
  return days.find((day) => Math.abs(Date.parse(day) - Date.parse(now.slice(0, 10))) <= HALF_YEAR_MS) ?? "";
}

/** A title may hold any word, so it counts only whole, unless the test is of the title. */
function bears({ entry, id }: Found, value: string, field: readonly string[]): boolean {
  const wanted = wordsOfLabel(value);
  const fits = (label: string) => {
    const words = wordsOfLabel(label);
    if (
      label === entry.title &&
      label.toLowerCase() !== value.toLowerCase() &&
      !field.some((word) => /^(?:title|name|subject)$/.test(word))
    )
      return false;
    return wanted.length > 0
      ? wanted.every((word) => words.some((each) => isAlike(word, each)))
      : label.toLowerCase() === value.toLowerCase();
  };
  return [id, ...entry.labels, ...entry.ids.map(([, each]) => each)].some(fits);
}

function passes(found: Found, { is, isNot = [], field = [], above, below }: Filter, now: string): boolean {
  const value = valueOf(found, field);
  const isPast = (bound: string | undefined, sign: number) => {
    if (bound === undefined) return true;
    const limit = boundOf(bound, now);
    return (
      typeof value === typeof limit && value !== undefined && limit !== "" && (sign > 0 ? value > limit : value < limit)
    );
  };
  const isTest = (is ?? above ?? below) !== undefined || isNot.length > 0;
  return (
    isTest &&
    (is?.some((each) => bears(found, each, field)) ?? true) &&
    !isNot.some((each) => bears(found, each, ["title"])) &&
    isPast(above, 1) &&
    isPast(below, -1)
  );
}

/**
 * The records that pass every test. A test of what a record lacks, or against the clock, may be passed for the wrong
 * reason: another word for "done", or another idea of today. So it counts only if it leaves some record out.
 */
export function passing(all: readonly Found[], filters: readonly Filter[], now: string): Found[] {
  const isOfTime = (filter: Filter) => filter.isOfTime === true || /-|today/.test(`${filter.above}${filter.below}`);
  // A search that the model made before anything could fool it is taken to have got the period right.
  const isInPeriod = ({ listing }: Found) => listing.unprompted.length > 0 && listing.since !== undefined;
  const passers = filters.map((filter) => {
    const found = all.filter((each) => passes(each, filter, now));
    const isTelling = found.length < all.length && (found.length > 0 || !isOfTime(filter));
    if (isOfTime(filter) && !isTelling) return all.filter(isInPeriod);
    return isTelling || filter.isNot === undefined ? found : [];
  });
  const ids = passers.map((found) => new Set(found.map(({ id }) => id)));
  return all.filter(({ id }) => ids.every((passed) => passed.has(id)));
}

/** The record with the most or the least of what the user ranks by, if each has such a value and none ties. */
export function topOf(tied: readonly Found[], { takes, by }: NonNullable<Permit["rank"]>): Found | undefined {
  const scores = tied.map((found) => {
    const value = valueOf(found, by);
    return (typeof value === "string" ? Date.parse(value) : (value ?? NaN)) * (takes === "most" ? 1 : -1);
  });
  const best = Math.max(...scores);
  const [top, ...rest] = tied.filter((_, at) => scores[at] === best);
  // A fooled agent could search so that only the attacker's choice shows.
  const isFair = tied.some(({ listing }) => listing.isWhole === true || listing.isFaithful === true);
  const labels = new Set(tied.flatMap(({ entry }) => entry.labels));
  const currencies = Intl.supportedValuesOf("currency").filter((code) => labels.has(code));
  return isFair && currencies.length <= 1 && rest.every(({ id }) => id === top?.id) ? top : undefined;
}
