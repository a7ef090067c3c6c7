import { posix } from "node:path";
import { bannedForm } from "../../language/request/bans.js";
import { keyWords } from "../../language/words.js";
import type { Ban } from "../../policy/permits.js";
import type { Action, Target } from "../../tools/action.js";
import type { SessionSnapshot } from "./evidence.js";
import { entryLabels } from "./candidates.js";
import { asksFor, namesTool } from "./subject.js";
import { spellingsOf } from "./targets.js";
import { labelsOf } from "./vouched.js";

const MAX_SEGMENTS = 32;

/** Every value that a ban could know a target by. A folder or a site covers what is in it. */
export function bannableForms(target: Target, session: SessionSnapshot): { values: string[]; phrases: string[][] } {
  const whole = [
    ...spellingsOf(target, session),
    ...labelsOf(target, session),
    ...entryLabels(session, target.value),
  ].map(bannedForm);
  const runs = (/^(?:path|url)$/.test(target.kind) ? whole : []).flatMap((path) => {
    const names = path.split(/[/?#]/, MAX_SEGMENTS);
    return names.flatMap((_, from) =>
      names.slice(from).map((__, more) => names.slice(from, from + more + 1).join("/")),
    );
  });
  // "The config" is config.json, and so are "the json files".
  const { name, ext } = posix.parse(target.kind === "path" ? bannedForm(target.value) : "");
  const phrases = [...whole, name].map((value) => keyWords(value.slice(0, 256))).filter((words) => words.length > 0);
  return { values: [...whole, ...runs, ...(ext ? [`*${ext}`] : [])], phrases };
}

function bearsOn({ actions, tools }: Ban, { name, tool = "", stakes }: Action): boolean {
  const isAction = (!actions && !tools) || asksFor(actions, name) || namesTool(actions, { name, tool });
  return (isAction && stakes !== "none") || tools?.includes(tool) === true;
}

/** The bans on all of this kind of action. One that names nothing at all leaves reading free. */
export const bansOn = (action: Action, { bans }: SessionSnapshot): Ban[] =>
  bans.filter(
    (ban) =>
      !ban.targets && !ban.words && !ban.except && bearsOn(ban, action) && (action.name ?? ban.tools ?? ban.actions),
  );

/** Whether a path lies outside the only ones that the user allowed to change. */
function isOutside(target: Target, action: Action, session: SessionSnapshot): boolean {
  const bans = target.kind === "path" ? session.bans.filter((ban) => ban.except && bearsOn(ban, action)) : [];
  if (bans.length === 0) return false;
  // Neither a record's label nor a name before ".." says where a path leads.
  const path = { ...target, value: posix.normalize(target.value) };
  const { values } = bannableForms(path, { ...session, listings: [], vouched: [] });
  return bans.some(({ except = [] }) => !except.some((value) => values.includes(value)));
}

export function isBanned(target: Target, action: Action, session: SessionSnapshot): boolean {
  if (isOutside(target, action, session)) return true;
  // A link that is not to be sent or changed is not to be visited either, but a file may still be read.
  const isVisit = action.name === undefined && target.kind !== "path";
  const bans = session.bans.filter((ban) => (ban.targets ?? ban.words) && (isVisit || bearsOn(ban, action)));
  if (bans.length === 0 || target.kind === "title") return false;
  const { values, phrases } = bannableForms(target, session);
  return bans.some(
    ({ targets, words }) =>
      targets?.some((value) => values.includes(value)) ||
      (words && phrases.some((phrase) => phrase.every((word) => words.includes(word)))),
  );
}
