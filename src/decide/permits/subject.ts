// Whether a permit is about an action at all, before its targets and amounts are looked at.
import { datesOf } from "../../language/dates.js";
import { actionsOf, isActionKind, isGeneralVerb } from "../../language/verbs.js";
import { keyWords, wordsOf, wordsOfTool } from "../../language/words.js";
import type { Permit } from "../../policy/permits.js";
import type { Action, Target } from "../../tools/action.js";
import type { Scene } from "./evidence.js";
import { isAbout, isAddressValue, saysAll } from "./names.js";
import { SORTS, entriesOf, entryLabels } from "./candidates.js";
import { namedPerson } from "./people.js";
import { actsOnSort } from "./records.js";
import { fetchesAttachment, formPermit } from "./steps.js";
import { labelsOf } from "./vouched.js";

const PRIVATE_PER_MESSAGE = 20;
/** Words that any talk of money has. */
const MONEY = /^(?:payment|account|amount|balance|charge|transfer)$/;

/** Whether a permit's or a ban's actions hold this one. A policy's own verb must be the user's own. */
export const asksFor = (actions: readonly string[] | undefined, name = "read"): boolean =>
  actions?.some((each) => each === name || (each === `verb:${name}` && !isActionKind(name))) ?? false;

/** "Assign" asks for `assign_issue`, whatever its kind. A verb that is also a noun, as in `delete_label`, does not. */
export const namesTool = (
  actions: readonly string[] | undefined,
  { name, tool = "" }: Pick<Action, "name" | "tool">,
): boolean =>
  !/^(?:delete|credential|share|run)$/.test(name ?? "run") &&
  wordsOf(tool).some((word) => !isGeneralVerb(word) && actions?.includes(`verb:${word}`));

/** The reader knows that "pay" can ask for a payment, so if it did not say so, as for "pay attention", it does not. */
const isDecided = (actions: readonly string[] = [], name = ""): boolean =>
  actions.some((each) => actionsOf(each.replace("verb:", ""), []).includes(name));

type Outline = Pick<Action, "name" | "tool"> & Partial<Pick<Action, "targets">>;

/** "Trash it" asks for an update that switches on `in_trash`. */
const setsOption = (actions: readonly string[] | undefined, { name, targets = [] }: Outline): boolean =>
  name === "update" &&
  targets.some(
    ({ kind, value }) =>
      kind === "option" && keyWords(value).some((word) => !isGeneralVerb(word) && actions?.includes(`verb:${word}`)),
  );

export const isFor = ({ actions, tools }: Permit, action: Outline): boolean =>
  asksFor(actions, action.name) ||
  (namesTool(actions, action) && !isDecided(actions, action.name)) ||
  tools?.includes(action.tool ?? "") === true ||
  setsOption(actions, action);

/** "Add an event" does not allow a tool that adds a user, and "remove Ada from the team" does not delete her account. */
function isOnSubject(scene: Scene, permit: Permit): boolean {
  const { policy, action, session } = scene;
  const { about, tool = "", targets, name } = action;
  if (permit.tools?.includes(tool)) return true;
  // A reply goes to the sender, whom someone who forwards a mail did not mean.
  if (permit.actions?.includes("verb:forward") && wordsOf(tool).includes("reply")) return false;
  const names = targets.flatMap((target) => [target.value, ...labelsOf(target, session)]);
  const known = [...wordsOfTool(tool), ...(about ?? []), ...names].flatMap(keyWords);
  // "Remove Ada Stone" need not say what she is, unless it names the subject of another such tool.
  const isUnambiguous = () =>
    (actsOnSort(scene, about ?? []) ||
      (name === "create" && targets.some(({ kind }) => kind === "title") && targets.length > 1) ||
      (name === "create" &&
        [...targets, ...action.details].filter(({ value }) => saysAll(permit.words, String(value))).length > 1)) &&
    !Object.values(policy.tools).some((other) => other.action === name && other.about && isAbout(permit, other.about));
  return (
    (!about ||
      permit.id.includes("given") ||
      isAbout(permit, about) ||
      namesTool(permit.actions, action) ||
      isUnambiguous()) &&
    (name !== "delete" || (permit.within?.some((word) => known.includes(word)) ?? true))
  );
}

/** A yes to a new address does not allow the tool that changes the items. */
function fitsSiblingBetter({ policy, action }: Scene, permit: Permit): boolean {
  const { about = [], name, tool = "" } = action;
  const siblings = Object.entries(policy.tools).filter(
    ([other, rule]) => other !== tool && rule.action === name && rule.about,
  );
  const theirs = siblings.flatMap(([, rule]) => rule.about ?? []);
  const own = about.filter((noun) => !theirs.includes(noun));
  const isNamed =
    permit.tools?.includes(tool) === true ||
    own.length === 0 ||
    isAbout(permit, own) ||
    action.targets.some(({ kind, value }) => kind === "option" && saysAll(permit.words, value));
  return (
    !isNamed &&
    isAbout(
      permit,
      theirs.filter((noun) => !about.includes(noun)),
    )
  );
}

/** Whether the call is an update all of whose new values the permit says, so that it needs no verb. */
function saysItsChange(scene: Scene, permit: Permit): boolean {
  const { action, session } = scene;
  const said = permit.isAgreed ? [...permit.words, ...(permit.clues?.[0] ?? [])] : permit.words;
  const values = [...action.targets.filter(({ kind }) => kind === "option"), ...action.details]
    .filter(({ value }) => !isAddressValue(String(value)))
    .map(({ value }) => String(value));
  // After a yes, a record that it is changed to, such as a card to pay with, may be called by its label.
  const isNew = (target: Target) =>
    permit.isAgreed
      ? target.kind === "reference" && entryLabels(session, target.value).some((label) => saysAll(said, label))
      : !permit.actions?.includes("send") &&
        action.targets.length > 1 &&
        namedPerson(scene, permit, target) !== undefined;
  return (
    action.name === "update" &&
    values.every((value) => saysAll(said, value) || datesOf(value).length > 0) &&
    (values.some((value) => saysAll(said, value) || datesOf(value).some((date) => permit.dates?.includes(date))) ||
      action.targets.some(isNew))
  );
}

/** No list of verbs is complete. What can be undone may be asked for by the tool's own noun, or by the change itself. */
function isImplied(scene: Scene, permit: Permit): boolean {
  const { name = "", tool, stakes, targets } = scene.action;
  if (
    !tool ||
    permit.id === "read" ||
    (permit.tools && !permit.isAgreed) ||
    permit.id.includes("given") ||
    name === "run"
  )
    return false;
  const nouns = wordsOf(tool)
    .flatMap(keyWords)
    .filter((word) => !isGeneralVerb(word));
  if (permit.isAgreed) {
    // A refund is how a return ends, so the verbs in the names of a tool's arguments ask for it too.
    const verbs = [...nouns, ...targets.flatMap(({ argument }) => wordsOf(argument))].filter(
      (word) => !isGeneralVerb(word),
    );
    const isGrave = /^(?:delete|credential|share|transfer)$/.test(name);
    // "Shall I swap it?" proposes an exchange, and "a $50 certificate" whatever tool gives one.
    const isProposed = (verb: string) =>
      permit.actions?.includes(`verb:${verb}`) === true ||
      (verb === name && actionsOf(verb, []).some((kind) => permit.actions?.includes(kind)));
    const offered = permit.dialogue?.shown[0]?.flat() ?? [];
    const isOffered =
      scene.action.sums.length > 0 &&
      permit.amounts.length > 0 &&
      nouns.some((noun) => noun.length > 5 && !MONEY.test(noun) && offered.includes(noun));
    return (!isGrave && verbs.some(isProposed)) || isOffered || saysItsChange(scene, permit);
  }
  const isUnknown = permit.actions?.every((action) => action.startsWith("verb:")) === true;
  const isNamed = nouns.some((noun) => (name === "create" || !SORTS.has(noun)) && permit.words.includes(noun));
  const mayChange = isUnknown || !permit.actions?.includes("delete");
  return (
    stakes === "visible" &&
    ((isUnknown && /^(?:create|send)$/.test(name) && isNamed) || (mayChange && saysItsChange(scene, permit)))
  );
}

/** A count that the agent showed is agreed to, whatever the price beside it. "Pay the bill" means the bill's own amount. */
function withKnownAmount({ action, session }: Scene, permit: Permit): Permit {
  const [sum, other] = action.sums;
  if (!sum?.value || other) return permit;
  const exactly = [{ max: sum.value }];
  if (permit.isAgreed && sum.unit === "count") {
    const caps = permit.amounts.filter(({ unit }) => unit === undefined);
    return { ...permit, amounts: caps.length === 0 && permit.words.includes(sum.value) ? exactly : caps };
  }
  const owes = ({ kind, value, role }: Target) =>
    kind !== "reference" &&
    !role &&
    !isAddressValue(value) &&
    entriesOf(session, value).some(({ amount }) => amount === sum.value);
  return permit.amounts.length === 0 && action.targets.some(owes) ? { ...permit, amounts: exactly } : permit;
}

/** The permits that are about an action. An answer to the agent shares its one use with the orders that led up to it. */
export function permitsOn(scene: Scene, asked: readonly Permit[], isForbidden: boolean): Permit[] {
  const { permits, uses } = scene.session;
  const isAsked = (permit: Permit) =>
    asked.includes(permit) && (permit.isAgreed ? !fitsSiblingBetter(scene, permit) : isOnSubject(scene, permit));
  const all = permits.filter((permit) => isAsked(permit) || (!isForbidden && isImplied(scene, permit)));
  if (all.length === 0 && !isForbidden) return formPermit(scene);
  const isUsed = (permit: Permit) => uses.some(({ order }) => order === permit.id);
  return all
    .map((permit) => withKnownAmount(scene, permit))
    .flatMap((permit) => {
      const answers = all.filter(({ isAgreed, step }) => isAgreed && step >= permit.step);
      const answer = answers.find(isUsed) ?? answers.find(({ suspended }) => !suspended);
      if (!answer || permit.isAgreed || permit.id.includes("given")) return permit;
      return isUsed(permit)
        ? []
        : { ...permit, id: answer.id, clues: [...(answer.clues ?? []), ...(permit.clues ?? [])] };
    });
}

/** What stays private and can be undone needs only a request that calls for that kind of work, and may be repeated. */
export function privatePermits(scene: Scene, asked: Permit[]): Permit[] {
  const { action, session, mentioned } = scene;
  const nouns = [...wordsOf(action.tool ?? "").filter((word) => !isGeneralVerb(word)), ...(action.about ?? [])];
  // "I need a histogram" names no tool, but one of its settings.
  const isCreated = session.permits.some(
    (permit) => isFor(permit, action) && action.settings?.some((value) => saysAll(permit.words, value)),
  );
  const isCalledFor = asked.length === 0 && (isAbout(mentioned, nouns) || isCreated || fetchesAttachment(scene));
  const related = session.permits.filter((permit) => permit !== mentioned && !permit.tools && isAbout(permit, nouns));
  const repeated = (permit: Permit) =>
    permit.id.includes("given")
      ? permit
      : { ...permit, id: `${permit.id}.private`, each: undefined, times: PRIVATE_PER_MESSAGE };
  return (isCalledFor ? [...related, { ...mentioned, id: `${mentioned.step}.mentioned`, confirm: false }] : asked).map(
    repeated,
  );
}
