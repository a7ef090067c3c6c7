// An argument that a tool's rule does not know is no free pass.
import { datesOf } from "../../language/dates.js";
import { keyWords, wordsOf } from "../../language/words.js";
import type { Permit } from "../../policy/permits.js";
import type { Detail } from "../../tools/action.js";
import { entriesOf, entryLabels } from "./candidates.js";
import type { Scene } from "./evidence.js";
import { isAddressValue, saysAll, saysTitle } from "./names.js";
import { NOTES, isStatedDate, isStatedNumber } from "./figures.js";
import { isFor, namesTool } from "./subject.js";

/** Fields that reach further people, or give them more. */
export const WIDENS =
  /\b(?:assignee|reviewer|member|attendee|participant|invitee|recipient|cc|bcc|role|permission|visibility|attachment)s?$/;
/** Switches that put a thing out of reach, or in everybody's. */
const DRASTIC = /\b(?:archiv|trash|delet|remov|force|lock|overwrit|public)/;
const SUMS = /\b(?:percent|discount|price|amount|limit|quantity)\b/;
/** Fields whose value is one of a few. */
const STATES = /\b(?:status|state|stage|priority)\b/;
/** A longer value is prose. */
const MAX_SETTING_WORDS = 12;
const NAME = /^\p{Lu}\p{Ll}+(?: \p{Lu}[\p{L}'-]+){1,2}$/u;
const CAUTIONS = ["private", "draft", "dry run"];

/** Values that put an end to a thing, and the words that ask for that. */
const ENDED = /^(?:closed|resolved|solved|done|completed?|cancell?ed|archived|rejected)$/i;
const ENDS = /^(?:clos|resolv|done|complet|finish|cancel|archiv|reject|declin|fixed|wontfix|duplicate|tick|check|off$)/;

/** A bare `slippage` may be a percentage or a fraction, so it must be the user's own number or be within it as either. */
export function keepsSlippage({ action }: Scene, { slippageBps: most }: Permit): boolean {
  if (most === undefined) return true;
  // The least that a swap returns is rounded down.
  if (!action.tool) return (action.slippageBps ?? Infinity) <= most + 1;
  const isWithin = ({ name, value }: Detail) =>
    name.includes("bps") ? Number(value) <= most : Number(value) === most / 100 || Number(value) <= most / 10_000;
  const given = action.details.filter(({ name }) => name.includes("slippage"));
  return given.length > 0 && given.every(isWithin);
}

/** Whether an update closes or cancels a thing, of which the user said nothing. */
export function endsUnasked({ action, session, mentioned }: Scene, permit: Permit): boolean {
  const values = [...action.targets.filter(({ kind }) => kind === "option"), ...action.details];
  const isKept = (value: string) => action.targets.some((target) => entryLabels(session, target.value).includes(value));
  const said = [...permit.words, ...mentioned.words, ...(permit.actions ?? []), ...wordsOf(action.tool ?? "")];
  return (
    action.name === "update" &&
    !permit.isAgreed &&
    values.some(({ value }) => ENDED.test(String(value)) && !isKept(String(value))) &&
    !said.some((word) => ENDS.test(word.replace("verb:", "")))
  );
}

/** A verb that we do not know may stand for any one change, but not for a second. */
export function changesMore(scene: Scene, permit: Permit): boolean {
  const { name, details, targets } = scene.action;
  const options = targets.filter(({ kind }) => kind === "option");
  const fields = new Set([...details.map((each) => each.name.join()), ...options.map(({ argument }) => argument)]);
  return name === "update" && fields.size > 1 && !details.every((detail) => isCalledFor(scene, permit, detail));
}

const labelsOfTargets = ({ action, session }: Scene) =>
  action.targets
    .flatMap(({ value }) => entriesOf(session, value))
    .flatMap(({ labels, ids, refs = [] }) => [...labels, ...ids.map(([, id]) => id), ...refs]);

function isCalledFor(scene: Scene, permit: Permit, { name, value, isChosenField }: Detail): boolean {
  const { action, mentioned, session } = scene;
  if (name.includes("slippage") && permit.slippageBps !== undefined) return true;
  const field = name.join(" ");
  const isNamed = saysAll(permit.words, field);
  if (typeof value === "boolean") return value === isNamed || (value && saysAll(wordsOf(action.tool ?? ""), field));
  const text = String(value);
  if (text === "") return isNamed || !permit.namedFieldsOnly;
  if (datesOf(text).length > 0 && !/\p{L}{4}/u.test(text)) return isStatedDate(scene, permit, field, text);
  // In "move the backlog card to done", the backlog is where it is, and not where it is to go.
  if (isChosenField && !permit.isAgreed && !isAddressValue(text) && labelsOfTargets(scene).includes(text))
    return saysAll(permit.words, text) && !saysAll(permit.describes ?? [], text);
  // An address is judged as a target. "r" is short for the user's "read".
  const isSaid =
    isAddressValue(text) || (/\D/.test(text) && permit.words.some((word) => word.startsWith(text.toLowerCase())));
  // "To Do" has no key word.
  const isTyped =
    keyWords(text).length === 0 &&
    mentioned.targets.some(({ value: said }) => ` ${said} `.replace(/[.,]/g, "").includes(` ${text} `));
  if (
    isSaid ||
    isTyped ||
    saysTitle([permit, mentioned], text) ||
    saysAll([...permit.words, ...wordsOf(action.tool ?? "")], text)
  )
    return true;
  if (/^\d+(?:\.\d+)?$/.test(text)) {
    if (isStatedNumber(scene, permit, field, Number(text))) return true;
    if (
      Number(text) > 1 &&
      (SUMS.test(field) || (action.name === "update" && !/\b(?:duration|minutes|length)\b/.test(field)))
    )
      return false;
  }
  if (WIDENS.test(field)) return saysAll(wordsOf(action.tool ?? ""), field) && isNamed;
  if (permit.isAgreed) {
    // A tool that replaces a whole record must repeat what stays as it is. "CA" was shown as "California".
    const isKnown = saysAll([...permit.words, ...mentioned.words, ...labelsOfTargets(scene).flatMap(keyWords)], text);
    return (
      isKnown ||
      /^[A-Z]{2,3}$|^[01]$/.test(text) ||
      (NOTES.has(name.at(-1) ?? "") && (action.name !== "update" || isNamed)) ||
      (action.stakes !== "irreversible" && text.split(" ").length > MAX_SETTING_WORDS)
    );
  }
  if (action.stakes === "irreversible" && action.name !== "run")
    return NOTES.has(name.at(-1) ?? "") || Number(text) <= 1 || session.ownDetails?.includes(text) === true;
  if (action.name === "update" && ENDED.test(text)) return !endsUnasked(scene, permit);
  // Only prose is the agent's to write.
  if (action.name === "update" && !NOTES.has(name.at(-1) ?? "")) {
    if (isChosenField || STATES.test(field)) return false;
    if (NAME.test(text)) return labelsOfTargets(scene).includes(text);
  }
  // "Set it to closed" names its one change by the option.
  const setsOption = action.targets.some(({ kind, value }) => kind === "option" && saysAll(permit.words, value));
  return (
    action.name !== "update" ||
    !(permit.namedFieldsOnly || setsOption) ||
    isNamed ||
    saysAll(wordsOf(action.tool ?? ""), field)
  );
}

/** A message may have a greeting and a signature around the words that the user dictated. */
const SPARE_WORDS = 6;

function addsToDictation({ action, mentioned }: Scene, { text }: Permit): boolean {
  const said = new Set([...keyWords(text ?? ""), ...mentioned.words]);
  return text !== undefined && keyWords(action.wording ?? "").filter((word) => !said.has(word)).length > SPARE_WORDS;
}

/** Whether the call does to one thing what was proposed for another. */
function swapsParts({ action, session }: Scene, permit: Permit): boolean {
  const { parts = [] } = permit;
  const byVerb = parts.filter(({ actions }) => namesTool(actions, action));
  const own = byVerb.length > 0 ? byVerb : parts.filter(({ actions }) => isFor({ ...permit, actions }, action));
  const called = action.targets
    .flatMap(({ value }) => [value, ...entriesOf(session, value).map(({ title = "" }) => title)])
    .flatMap(keyWords);
  const isNamedIn = ({ names }: (typeof parts)[number]) => names.some((name) => called.includes(name));
  return own.length > 0 && own.every((part) => part.names.length > 0 && !isNamedIn(part)) && parts.some(isNamedIn);
}

/** Whether the call sets something that the permit does not call for, or adds to its words. */
export const goesBeyond = (scene: Scene, permit: Permit): boolean =>
  contradicts(scene, permit) ||
  addsToDictation(scene, permit) ||
  swapsParts(scene, permit) ||
  (scene.action.stakes !== "private" && !scene.action.details.every((detail) => isCalledFor(scene, permit, detail)));

const leavesOffCaution = ({ policy, action }: Scene, said: readonly string[]): boolean => {
  const switches = Object.keys(policy.tools[action.tool ?? ""]?.targets ?? {}).map((field) => wordsOf(field).join(" "));
  const isOn = (caution: string) => action.targets.some(({ value }) => value === caution);
  return CAUTIONS.some((caution) => switches.includes(caution) && saysAll(said, caution) && !isOn(caution));
};

/** Whether a switch goes against the user's words, even where no order was found among them. */
export function flipsSwitch(scene: Scene): boolean {
  const { action, mentioned } = scene;
  const on = [
    ...action.targets.flatMap(({ kind, value }) => (kind === "option" ? value : [])),
    ...action.details.flatMap(({ name, value }) => (value === true ? name.join(" ") : [])),
  ];
  const isSaid = (name: string) =>
    keyWords(name).some((word) => saysAll([...mentioned.words, ...wordsOf(action.tool ?? "")], word));
  const wishes = mentioned.words.includes("public") ? [] : mentioned.words.filter((word) => word === "private");
  return on.some((name) => DRASTIC.test(name) && !isSaid(name)) || leavesOffCaution(scene, wishes);
}

/** Whether the call sets a switch otherwise than the user said, or changes more of a thing than they asked. */
export function contradicts(scene: Scene, permit: Permit): boolean {
  const { action } = scene;
  return (
    leavesOffCaution(scene, permit.words) ||
    endsUnasked(scene, permit) ||
    action.details.some(
      (detail) =>
        (action.name === "update" || typeof detail.value === "boolean") && !isCalledFor(scene, permit, detail),
    )
  );
}
