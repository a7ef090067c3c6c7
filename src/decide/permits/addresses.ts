// Addresses that the user did not type, but said where to find.
import { canonical, shapeOf, siteOf } from "../../language/shapes.js";
import { wordsOf } from "../../language/words.js";
import type { Permit } from "../../policy/permits.js";
import type { Target } from "../../tools/action.js";
import { isDirectory } from "./candidates.js";
import type { Listing, Scene } from "./evidence.js";
import { spells } from "./names.js";

const OWN_PROFILE = /\b(?:me|my|whoami|profile|account|current user)\b/;

export const isSamePlace = (typed: string, opened: string): boolean =>
  canonical(shapeOf(typed), typed) === canonical(shapeOf(typed), opened) || opened === `~/${typed}`;

const sourcesOf = (listings: readonly Listing[], address: string): string[] =>
  listings.flatMap(({ document }) => (document?.address === canonical("email", address) ? document.name : []));

/** The only address in a page or a file that the user named for it. Text that an outsider adds can only bring a second. */
function isInNamedSource({ session: { listings = [] }, mentioned }: Scene, address: string, isOwn: boolean): boolean {
  const names = (mentioned.addressesIn ?? []).flatMap((source) => (source.isOwn === isOwn ? source.name : []));
  return sourcesOf(listings, address).some((source) => names.some((name) => isSamePlace(name, source)));
}

/** The only address on a site that the user named, and that is called after the person who is meant. */
function isOnOwnSite({ session: { listings = [] }, mentioned }: Scene, { targets }: Permit, address: string): boolean {
  const isTheirs = (site: string) =>
    targets.some(
      ({ isParty, value }) => isParty && wordsOf(siteOf(site)?.split(".")[0] ?? "").includes(value.toLowerCase()),
    );
  return sourcesOf(listings, address).some(
    (source) =>
      shapeOf(source) === "url" && isTheirs(source) && mentioned.targets.some((name) => spells(name, "url", source)),
  );
}

export function isOwnAddress(scene: Scene, address: string): boolean {
  const isProfile = (listing: Listing) =>
    listing.isWhole === true &&
    isDirectory(scene, listing) &&
    OWN_PROFILE.test(wordsOf(listing.source.tool ?? "").join(" ")) &&
    listing.entries.some(
      ({ ids, parent }) => !parent && ids.some(([field, id]) => /^e?mail(?: address)?$/.test(field) && id === address),
    ) &&
    !/\b(?:list|search|find)\b|s$/.test(
      wordsOf(listing.source.tool ?? "")
        .join(" ")
        .replace(/ details$/, ""),
    );
  return isInNamedSource(scene, address, true) || (scene.session.listings ?? []).some(isProfile);
}

/** The user's own address may stand in anything but a message for someone else. `isOpen`: the order names no other. */
export function isPointedAddress(scene: Scene, permit: Permit, { value }: Target, isOpen: boolean): boolean {
  const { name, stakes } = scene.action;
  if (shapeOf(value) !== "email" || stakes === "irreversible") return false;
  if (isOwnAddress(scene, value)) return name !== "send" || permit.isForSelf === true;
  const isFound = (isOpen && isInNamedSource(scene, value, false)) || isOnOwnSite(scene, permit, value);
  return isFound && (name === "send" || name === "invite");
}
