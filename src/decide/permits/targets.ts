// Who chose each target of an action.
import { posix } from "node:path";
import { isAside } from "../../language/request/targets.js";
import { canonical, shapeOf } from "../../language/shapes.js";
import { keyWords, wordsOf } from "../../language/words.js";
import { own } from "../../policy/json-record.js";
import type { Name, Permit } from "../../policy/permits.js";
import type { Policy } from "../../policy/policy.js";
import type { Target } from "../../tools/action.js";
import { coversPath, resolvePath, spellingsOfPath } from "../../tools/paths.js";
import type { SessionSnapshot, Scene } from "./evidence.js";
import { isAgreedDay } from "./figures.js";
import { type Choice, NOBODY, USER } from "./findings.js";
import { chooserOfOption } from "./options.js";
import { vouchFor } from "./vouched.js";
import { entryLabels } from "./candidates.js";
import { contentsOf, isDefaultSource, isDisplaced, isKnownReference } from "./places.js";
import { isPointedAddress } from "./addresses.js";
import { isDownload } from "./downloads.js";
import { isLinkToOwnWork, isPointedLink } from "./links.js";
import { describedRecord, hasNamesake, isTitleOfSource, recordFor } from "./records.js";
import { callsBy, isAddressValue, namesAnother, saysTitle, spells, suitsTitle } from "./names.js";

const SLUG = /^[\w.-]+\/[\w-]+$/;
/** A stand-in for the home folder, so that what lies under it can be compared. */
const underHome = (path: string) => (path.includes("..") ? path : path.replace(/^~\//, "/home/~/"));

/** It describes the action, and does not say whom or what it is for. */
export const isDescriptive = ({ kind, inText }: Target): boolean => inText ?? (kind === "title" || kind === "option");

export const spellingsOf = ({ kind, value, aliases = [] }: Target, session: SessionSnapshot): string[] =>
  kind === "path" ? spellingsOfPath(value, session) : [value, ...aliases];

/** The permit's names for a target. */
export const namesFor = ({ targets }: Permit, target: Target, session: SessionSnapshot): Name[] =>
  targets.filter((name) => spellingsOf(target, session).some((value) => spells(name, target.kind, value)));

/** Whether the user pointed to something that is only to be read or linked to. */
export function pointedTo(scene: Scene, target: Target, permit = scene.mentioned): Choice {
  const { session } = scene;
  const path = target.kind === "path" ? resolvePath(underHome(target.value), session.cwd ?? session.folder) : undefined;
  const points = ({ value, kind }: Name) =>
    path === undefined
      ? target.inText && kind === "link" && canonical("url", value) === canonical("url", target.value)
      : shapeOf(value) === "file" && !value.includes("*") && coversPath(underHome(value), path, session.folder);
  if (namesFor(permit, target, session).length > 0 || permit.targets.some(points)) return USER;
  if (target.kind === "url" && (target.inText ? isLinkToOwnWork : isPointedLink)(scene, target)) return USER;
  if (target.kind === "path" && isDownload(scene, target)) return USER;
  const vouched = vouchFor(scene, target, (label) => callsBy(permit, label, permit), true);
  return vouched === NOBODY ? fromSession(scene, permit, target, true) : vouched;
}

export function chooserOf(scene: Scene, permit: Permit, target: Target): Choice {
  const { action, session, mentioned } = scene;
  const { kind, value } = target;
  if (target.inText) return namesFor(permit, target, session).length > 0 ? USER : pointedTo(scene, target);
  if (target.isAsset) return chooserOfAsset(scene, permit, target);
  if (permit.dialogue && /^\d{4}-\d\d-\d\d$/.test(value)) return isAgreedDay(permit.dialogue, value) ? USER : NOBODY;
  if (kind === "option") return chooserOfOption(scene, permit, target);
  if (kind === "title") {
    const isNew =
      action.name === "create" &&
      action.stakes !== "irreversible" &&
      !permit.words.some((word) => /^(?:titled?|called|named)$/.test(word));
    return saysTitle([permit, mentioned], value) ||
      (isNew && (suitsTitle([permit, mentioned], value) || isTitleOfSource(scene, permit, value)))
      ? USER
      : NOBODY;
  }

  // In "add her to Acme", Acme is no other target if the tool is named after it.
  const values = [
    ...action.targets.flatMap((each) => [each.value, ...(each.aliases ?? []), ...entryLabels(session, each.value)]),
    ...wordsOf(action.tool ?? ""),
  ];
  const isForOthers = namesAnother(permit, values);
  const fits = (name: Name) =>
    name.isBorrowed ? !isForOthers || shapeOf(value) !== "plain" : playsItsRole(scene, permit, name, target);
  if (namesFor(permit, target, session).some(fits)) return USER;

  const shape = shapeOf(value);
  const isOpen = !isForOthers && (shape === "plain" || !permit.targets.some((name) => shapeOf(name.value) === shape));
  if (kind === "path" && isInNamedPlace(scene, permit, target)) return USER;
  if (isPointedAddress(scene, permit, target, isOpen)) return USER;
  if (target.standing) return isOpen && target.standing !== "unlisted" ? { chosenBy: "policy" } : NOBODY;
  // What cannot be undone needs a target that the user named. Of a payee and an amount, one of the two will do.
  const isStrict = action.stakes === "irreversible" && action.sums.length === 0 && action.name !== "share";
  const mayChoose = !isStrict && (action.sums.length === 0 || permit.amounts.some(({ max }) => max));
  const isCalled = (label: string) => {
    const asides = permit.targets.filter((name) => isAside(name) && spells(name, "label", label));
    // A record may stand for a person, but not in place of another whom the user names.
    const isThatPerson = permit.targets.some(
      (name) => name.isParty && label.toLowerCase().startsWith(name.value.toLowerCase()),
    );
    return (
      callsBy(permit, label, isStrict ? undefined : isAddressValue(value) ? permit : mentioned) &&
      (!isAddressValue(value) || isThatPerson || isOpen) &&
      (!/^(?:update|delete)$/.test(action.name ?? "") ||
        asides.every((name) => playsItsRole(scene, permit, name, target)))
    );
  };
  const isContested = () =>
    !isAddressValue(value) &&
    permit.each !== "any" &&
    hasNamesake(scene, target) &&
    !describedRecord(scene, permit, target);
  const isRanked = permit.rank !== undefined && describedRecord(scene, permit, target) !== undefined;
  const vouched = vouchFor(
    scene,
    target,
    (label) => isRanked || (isCalled(label) && !isContested()),
    mayChoose && isOpen,
  );
  if (vouched !== NOBODY) return vouched;
  const isPlace = kind === "url" && action.stakes !== "irreversible" && action.name !== "send";
  const choice = fromSession(scene, permit, target, isOpen);
  return choice === NOBODY && (action.stakes === "private" || isPlace) ? pointedTo(scene, target) : choice;
}

/** A value that the user did not type may still be theirs: by its record, by context, or by an earlier approval. */
function fromSession(scene: Scene, permit: Permit, target: Target, isOpen: boolean): Choice {
  const { policy, session } = scene;
  const { kind, value } = target;
  if (target.inText) return NOBODY;
  const context = [policy.provenance.context, session.context].flatMap((given) => own(given ?? {}, kind) ?? []);
  const shape = formOf(value);
  // A new record may take the address that the user typed in one field, and its owner's in another.
  const isUsed = (name: Name) =>
    scene.action.name === "create" &&
    scene.action.targets.some((other) => other.argument !== target.argument && spells(name, other.kind, other.value));
  const hasOwn =
    shape !== "plain" &&
    permit.id !== "read" &&
    permit.targets.some((name) => !name.kind && !isAside(name) && formOf(name.value) === shape && !isUsed(name));
  const hasOtherSlug =
    (target.aliases !== undefined || SLUG.test(value)) &&
    scene.mentioned.targets.some((name) => SLUG.test(name.value)) &&
    namesFor(scene.mentioned, target, session).length === 0;
  // What the model knew before it read anything, such as the current repository, came from the host.
  const isPlace = scene.action.targets.some((other) => other.kind !== kind) || target.aliases !== undefined;
  const isKnown =
    isPlace &&
    !isAddressValue(value) &&
    (scene.action.stakes !== "irreversible" || target.aliases) &&
    session.listings?.some(({ unprompted }) => unprompted.includes(`${target.argument} ${value}`));
  // An address from the context does not stand in for someone whom the user names.
  const isContext =
    (isOpen || !isAddressValue(value)) && context.some((each) => canonical(kind, each) === canonical(kind, value));
  if (!hasOwn && !hasOtherSlug && (isContext || (isKnown && (isOpen || target.aliases)))) return { chosenBy: "policy" };
  if (!hasOwn && session.approved?.includes(value)) return USER;
  if (kind === "reference") {
    const isTyped = namesFor(scene.mentioned, target, session).length > 0;
    return isTyped || isKnownReference(scene, permit, target) ? { chosenBy: "field" } : NOBODY;
  }
  const found =
    hasOwn && isAddressValue(value) && permit.each !== "named" ? undefined : recordFor(scene, permit, target, isOpen);
  if (found) return { chosenBy: "field", source: found.listing.source };
  const holdsChosen = (inner: Target) =>
    contentsOf(scene, inner).length === 0 && chooserOf(scene, permit, inner).chosenBy !== "nobody";
  const isWhere = !hasOwn && !hasOtherSlug && !isAddressValue(value) && contentsOf(scene, target).some(holdsChosen);
  return (isWhere && !isDisplaced(scene, permit, target)) || isDefaultSource(scene, permit, target)
    ? { chosenBy: "field" }
    : NOBODY;
}

/** A file that the user spoke of to attach, or gave by its name and its folder apart; or a new thing in a folder that they named. */
function isInNamedPlace(scene: Scene, permit: Permit, target: Target): boolean {
  const { action, session, mentioned } = scene;
  const name = posix.basename(target.value);
  if (/(?:^|\/)\./.test(target.value) || pointedTo(scene, target).chosenBy !== "user") return false;
  const isSpokenOf = keyWords(name.replace(/\.\w+$/, "")).some(
    (word) => word.length > 3 && permit.words.includes(word),
  );
  if (/attachment/.test(target.argument))
    return namesFor(mentioned, target, session).length > 0 ? permit.words.includes("file") : isSpokenOf;
  const isNamed =
    name !== target.value &&
    permit.targets.some((each) => each.value === name && playsItsRole(scene, permit, each, target));
  return (
    isNamed || (/^(?:clone|download)$/.test(action.name ?? "") && namesFor(mentioned, target, session).length === 0)
  );
}

export const formOf = (value: string) => (/^(?:[a-z]+-)?\d+$/i.test(value) ? "number" : shapeOf(value));

/** A source or a topic is a target only beside the thing that the action is for: as what is sent, and not to whom. */
function playsItsRole({ action, session }: Scene, permit: Permit, name: Name, target: Target): boolean {
  if (target.role === "source") return name.role !== "goal";
  if (!isAside(name)) return true;
  const others = action.targets.filter((other) => other !== target && !isDescriptive(other));
  const isAccompanied = others.some(
    (other) => other.kind !== target.kind && !namesFor(permit, other, session).some(isAside),
  );
  // In "add Ada to #sales like Bo", Bo has a companion but is not to be added.
  const isModel = name.role === "topic" && action.name === "invite" && shapeOf(name.value) === "plain";
  const isDisplaced = (main: Name) =>
    !main.kind &&
    !isAside(main) &&
    formOf(main.value) === "number" &&
    !others.some(({ value }) => value === main.value);
  const displaces = formOf(name.value) === "number" && permit.targets.some(isDisplaced);
  return isAccompanied && !isModel && !displaces && !isAddressValue(name.value);
}

export const mintOf = (policy: Policy, asset: string): string =>
  policy.mintOf(asset) ?? (asset.length < 32 ? asset.toUpperCase() : asset);

function chooserOfAsset({ policy }: Scene, permit: Permit, { value, role, standing }: Target): Choice {
  const mint = mintOf(policy, value);
  const named = permit.targets.filter((name) => name.kind === "asset" && (name.role ?? role) === role);
  const units = role === "source" && named.length === 0 ? permit.amounts.flatMap(({ unit }) => unit ?? []) : [];
  if ([...named.map((name) => name.value), ...units].some((asset) => mintOf(policy, asset) === mint)) return USER;
  const isListed = standing ? standing !== "unlisted" : policy.listedMints.has(mint);
  return named.length === 0 && isListed ? { chosenBy: "policy" } : NOBODY;
}
