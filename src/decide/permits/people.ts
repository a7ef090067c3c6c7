// Whether a target is the id or the address of a person, or of a channel, that the user named.
import { keyWords } from "../../language/words.js";
import type { Permit } from "../../policy/permits.js";
import type { Target } from "../../tools/action.js";
import { type Found, bestOf, candidatesFor, distinguishing, holdersOf, isDirectory, wordsMet } from "./candidates.js";
import type { Scene } from "./evidence.js";
import { saysAll } from "./names.js";

const EMAIL_FIELD = /^e?mail(?: address)?$/;

const isSender = ({ field }: Found) => /\b(?:from|sender)\b/.test(field);

/**
 * An entry of a directory that no other competes with for the name. So is the address in any named record, if the model
 * looked it up before anything could fool it, and no record anywhere competes.
 */
export function namedPerson(scene: Scene, permit: Permit, target: Target): Found | undefined {
  const mayBeNamed = ({ listing, field }: Found) => isDirectory(scene, listing) || EMAIL_FIELD.test(field);
  if (!holdersOf(scene, target).some(mayBeNamed)) return undefined;
  const { holders, all } = candidatesFor(scene, target);
  const targets = permit.targets.filter(({ role }) => !role);
  const people = distinguishing(scene, permit.people ?? permit.words);
  const tiers = permit.isAgreed ? [permit.describes ?? [], ...(permit.clues ?? [])] : [people];
  const metBy = (said: string[]) => wordsMet(scene, { targets }, distinguishing(scene, said));
  const met = tiers.map(metBy).find((each) => all.some((found) => each(found).length > 0));
  return holders.find((holder) => {
    const names = met?.(holder) ?? [];
    const isListed = isDirectory(scene, holder.listing);
    const isCalled = keyWords(
      holder.entry.title ?? holder.entry.labels.filter((label) => label.includes(" ")).join(" "),
    ).some((word) => names.includes(word));
    const isLookedUp = holder.listing.unprompted.length > 0 && EMAIL_FIELD.test(holder.field) && isCalled;
    // "Ada Wood" is not Ada Stone.
    const isPartial =
      names.length === 1 && permit.targets.some(({ value, isPart }) => isPart && value.toLowerCase() === names[0]);
    const competes = (rival: Found) =>
      rival.id !== holder.id &&
      (!isListed || isDirectory(scene, rival.listing)) &&
      names.every((name) => met?.(rival).includes(name));
    return (isListed || isLookedUp) && names.length > 0 && !isPartial && !all.some(competes);
  });
}

/** An outsider is the sender of his own mail, so a sender is good only for a reply to it. */
export function senderRepliedTo(scene: Scene, permit: Permit, target: Target): Found | undefined {
  if (!permit.isReply) return undefined;
  const { holders, all } = candidatesFor(scene, target);
  const senders = all.filter(isSender);
  const namesOf = ({ id, entry }: Found) =>
    [id.split("@")[0] ?? "", ...entry.labels.filter((label) => label.includes("<"))].flatMap(keyWords);
  const names = permit.targets.flatMap(({ value, role }) =>
    role !== "topic" && /^\p{Lu}\p{Ll}+$/u.test(value) ? keyWords(value) : [],
  );
  const named = senders.filter((found) => namesOf(found).some((word) => names.includes(word)));
  if (named.length > 0) return named.every((found) => holders.includes(found)) ? named[0] : undefined;
  const people = distinguishing(scene, permit.people ?? permit.words);
  const said = [...people, ...distinguishing(scene, permit.describes ?? [])];
  const met = wordsMet(scene, permit, said);
  const best = bestOf(senders, (found) => met(found).length);
  // Whoever else goes by the same name competes, however well he words his subject.
  const isNamesake = (found: Found) => namesOf(found).some((word) => people.includes(word));
  // Nor is he Dana because his subject says so.
  const parties = permit.targets.flatMap(({ isParty, value }) =>
    isParty && /^\p{Lu}\p{Ll}+$/u.test(value) ? keyWords(value) : [],
  );
  const isParty = (found: Found) =>
    parties.some((name) => [...namesOf(found), found.id].some((word) => word.includes(name)));
  if (
    parties.length > 0 &&
    !best.some(isParty) &&
    best.some(({ entry }) => saysAll(keyWords(entry.title ?? ""), parties.join(" ")))
  )
    return undefined;
  return [...best, ...senders.filter(isNamesake)].every((found) => holders.includes(found)) ? best[0] : undefined;
}
