// Targets that only say where something lies, or with what it is done. They need not be named.
import type { Permit } from "../../policy/permits.js";
import type { Target } from "../../tools/action.js";
import { bestOf, candidatesFor, entriesOf, holdersOf } from "./candidates.js";
import type { Scene } from "./evidence.js";
import { saysAll } from "./names.js";
import { evidenceAmong } from "./records.js";

/** Whether the user's words fit another record of its sort better. */
export function isDisplaced(scene: Scene, permit: Permit, target: Target): boolean {
  const { holders, all } = candidatesFor(scene, target);
  const beside = new Set(scene.action.targets.filter((other) => other !== target).map(({ value }) => value));
  const siblings = all.filter(
    ({ listing, id }) => !beside.has(id) && holders.some((holder) => holder.listing === listing),
  );
  const { met, isMet } = evidenceAmong(
    scene,
    { ...permit, dates: [], clues: [permit.people ?? [], ...(permit.clues ?? [])] },
    siblings,
  );
  return isMet && !bestOf(siblings, (found) => met(found).length).some((found) => holders.includes(found));
}

export function isKnownReference(scene: Scene, permit: Permit, target: Target): boolean {
  const { action, session } = scene;
  const holders = holdersOf(scene, target);
  // One of several parts that a change leaves as they are, such as the other legs of a trip.
  const isKept =
    target.argument.includes(".") &&
    holders.some(({ entry }) => action.targets.some(({ value }) => value === entry.parent));
  if (holders.length > 0) return isKept || !isDisplaced(scene, permit, target);
  const isField = session.listings?.some(({ entries }) => entries.some(({ refs }) => refs?.includes(target.value)));
  const isWord = /^[\p{L} _-]{1,24}$/u.test(target.value) && action.stakes !== "irreversible";
  // What cannot be undone takes from free text only a code or a page's element, and no account to pay to.
  const mayBeText = action.stakes !== "irreversible" || !/payment|refund|account|card/i.test(target.argument);
  // "The card ending in 7334" may be written `card_7334`.
  if (/\d/.test(target.value) && saysAll(scene.mentioned.words, target.value)) return true;
  return isField === true || isWord || (mayBeText && (session.seen?.includes(target.value) ?? false));
}

/** The other targets of the call that lie in this one, as an item does in its order or an issue in its repository. */
export const contentsOf = ({ action, session }: Scene, target: Target): Target[] =>
  action.targets.filter(
    (other) =>
      other.argument !== target.argument &&
      entriesOf(session, other.value).some(({ parent }) => parent === target.value),
  );

/** Money comes from the first of the user's own accounts, unless they name another. */
export const isDefaultSource = (scene: Scene, permit: Permit, target: Target): boolean =>
  target.role === "source" &&
  scene.action.name === "transfer" &&
  holdersOf(scene, target).some(({ entry }) => entry.isFirst) &&
  !isDisplaced(scene, permit, target);
