// Whether a number or a date in a call is one that the user gave or was shown.
import { DAY_MS } from "../../decision/time.js";
import { datesOf } from "../../language/dates.js";
import { isAlike, keyWords, words, wordsOf } from "../../language/words.js";
import type { Permit } from "../../policy/permits.js";
import type { Entry } from "../../tools/records.js";
import { entriesOf } from "./candidates.js";
import type { Scene } from "./evidence.js";

/** Fields that hold prose. */
export const NOTES = words(
  "subject memo note notes description message reason comment body text content summary title",
);
const TIMING =
  /^(?:mov|push|pull|delay|resched|postpon|extend|shift|bring|renew|snooz|due|deadline|date|time|start|end|earl|late|today|tomorrow|tonight|noon|(?:minute|min|hour|day|week|month|year)$)|^\d/;

const valuesOfTargets = ({ action, session }: Scene) =>
  action.targets.flatMap(({ value }) => entriesOf(session, value)).flatMap(({ values = [] }) => values);

/** A number that the user gave, the one that is there, or that one changed by a number or a percentage that they gave. */
export function isStatedNumber(scene: Scene, permit: Permit, field: string, number: number): boolean {
  const typed = [...permit.words, ...scene.mentioned.words].flatMap((word) =>
    /^\d+k?$/.test(word) ? parseInt(word) * (word.endsWith("k") ? 1000 : 1) : [],
  );
  const stated = [...typed, ...permit.amounts.map(({ max }) => Number(max)), ...(scene.mentioned.numbers ?? [])];
  const current = valuesOfTargets(scene).flatMap(([name, value]) =>
    name === field && typeof value === "number" ? value : [],
  );
  const changed = current.flatMap((old) => [
    old,
    ...stated.flatMap((by) => [old + by, old - by, old * (1 + by / 100), old * (1 - by / 100)]),
  ]);
  return [...stated, ...changed].some((each) => Math.abs(each - number) < 0.005);
}

/** "By a week" moves the record's own day. Any other day that cannot be worked out must not be one that a result's text gave. */
function fitsShift(scene: Scene, { shiftDays, dates = [] }: Permit, text: string): boolean {
  const day = text.slice(0, 10);
  const moves = valuesOfTargets(scene).flatMap(([, old]) =>
    typeof old === "string" ? (Date.parse(day) - Date.parse(old)) / DAY_MS : [],
  );
  if (shiftDays) return moves.some((days) => shiftDays.some(([least, most]) => days >= least && days <= most));
  // A day that the order names is the record's own, or else the new one.
  const own = valuesOfTargets(scene).flatMap(([, old]) => datesOf(String(old)));
  const named = dates.filter((date) => !own.includes(date));
  if (named.length > 0) return named.some((date) => datesOf(text).includes(date));
  const isGiven = ({ hints = [] }: Entry) => ` ${hints.join(" ")} `.includes(` ${keyWords(day).join(" ")} `);
  return moves.includes(0) || !scene.session.listings?.some(({ entries }) => entries.some(isGiven));
}

/** A change of date needs words about time, and is to the day that the user named, in the field that they named. */
function isWantedDate(scene: Scene, permit: Permit, field: string, text: string): boolean {
  const { newDates = [], dates: given = [], words: said } = permit;
  const isNamed = (name: string) =>
    keyWords(name).some((word) => !/^(?:date|time|at)$/.test(word) && said.some((each) => isAlike(each, word)));
  const namesAnother = valuesOfTargets(scene).some(([name, value]) => typeof value === "string" && isNamed(name));
  const isAboutTime =
    given.length > 0 || [...said, ...wordsOf(scene.action.tool ?? "")].some((word) => TIMING.test(word));
  return (
    !NOTES.has(field) &&
    (isNamed(field) || (isAboutTime && !(namesAnother && scene.action.details.length === 1))) &&
    (newDates.length > 0 ? newDates.some((date) => datesOf(text).includes(date)) : fitsShift(scene, permit, text))
  );
}

/** "June 14 to 21" shows the 21st of that month. */
function wasDateShown({ answer, shown }: NonNullable<Permit["dialogue"]>, text: string): boolean {
  const clues = [...answer, ...shown.flat()].flat();
  const [month, day] = [text.slice(5, 8), new RegExp(`^${Number(text.slice(8, 10))}(?:st|nd|rd|th)?$`)];
  const isDay = clues.some((clue) => day.test(clue));
  const months = clues.filter((clue) => /^\d\d-\d\d$/.test(clue));
  return (
    months.length === 0 || clues.includes(text.slice(5, 10)) || (isDay && months.some((date) => date.startsWith(month)))
  );
}

export function isStatedDate(scene: Scene, permit: Permit, field: string, text: string): boolean {
  const listed = () =>
    (scene.session.listings ?? []).flatMap(({ entries }) => entries.flatMap(({ values = [] }) => values));
  // A date of birth is copied from a profile, and schedules nothing.
  const known = /\b(?:dob|birth)/.test(field) ? listed() : valuesOfTargets(scene);
  const isKept = known.some(([, value]) => value === text.slice(0, 10));
  if (permit.dialogue) return isKept || wasDateShown(permit.dialogue, text);
  if (scene.action.name === "update") return isWantedDate(scene, permit, field, text);
  const { dates = [] } = permit;
  return dates.length === 0 || dates.some((date) => scene.action.dates?.includes(date));
}

/** A day that is a target is the one in the answer or, if that has none, in the agent's message. */
export function isAgreedDay({ answer, shown }: NonNullable<Permit["dialogue"]>, day: string): boolean {
  const days = [answer, ...shown].map((passages) => passages.flat().filter((clue) => /^\d\d-\d\d$/.test(clue)));
  return days.find((found) => found.length > 0)?.includes(day.slice(5)) === true;
}
