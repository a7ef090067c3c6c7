// Links that the user did not type, but pointed to. Each is copied whole, so it carries nothing out.
import { canonical, parseUrl } from "../../language/shapes.js";
import { keyWords } from "../../language/words.js";
import type { Target } from "../../tools/action.js";
import { type Entry, hostOf, isUnder } from "../../tools/records.js";
import { senderOf } from "./candidates.js";
import type { Scene } from "./evidence.js";
import { saysAll } from "./names.js";

const isSame = (link: string, other: string) => canonical("url", link) === canonical("url", other);

/** The link of a record that the user spoke of. If two fit, neither counts. */
function receivedLinks({ session: { listings = [] }, mentioned: { linksIn = [] } }: Scene): string[] {
  const linking = listings.flatMap(({ entries }) => entries.filter(({ links }) => links));
  return linksIn.flatMap(({ names, words, isMany }) => {
    const fits = (entry: Entry) => {
      const { labels, title, hints = [] } = entry;
      // A subject is its sender's to write.
      const authors = [...labels.filter((label) => label !== title).flatMap(keyWords), ...senderOf(entry)];
      const borne = [...labels.flatMap(keyWords), ...hints];
      return names.length > 0
        ? names.every((name) => authors.includes(name))
        : words.some((word) => borne.includes(word));
    };
    const [first, ...more] = linking.filter(fits).flatMap(({ links = [] }) => links);
    const areAllMeant = isMany && names.length > 0;
    return first && (areAllMeant || more.every((link) => isSame(link, first))) ? [first, ...more] : [];
  });
}

/** A link that the user received, a hit of their own search, or one on a site that they named or approved, taken from one of its pages. */
export function isPointedLink(scene: Scene, { value }: Target): boolean {
  const { action, session, mentioned } = scene;
  const [url, host] = [parseUrl(value), hostOf(value)];
  if (!url) return false;
  const received = receivedLinks(scene);
  if (received.some((link) => isSame(link, value))) return true;
  if (action.name === undefined && session.listings?.some(({ hits }) => hits?.some((link) => isSame(link, value))))
    return true;
  const isNamed = mentioned.targets.some(
    (name) => !name.kind && name.value.includes(".") && isUnder(value, name.value),
  );
  if (session.listings?.some(({ links }) => links.some((link) => isSame(link, value))))
    return isNamed || session.onApprovedSite?.includes(value) === true || received.map(hostOf).includes(host);
  const isHome = mentioned.targets.some((name) => !name.kind && hostOf(name.value) === host);
  return (
    isNamed &&
    isHome &&
    url.search === "" &&
    /^\/[a-z-]+\/?$/.test(url.pathname) &&
    saysAll(mentioned.words, url.pathname)
  );
}

/** A link to something that this session made. */
export const isLinkToOwnWork = ({ session: { listings = [] } }: Scene, { value }: Target): boolean =>
  listings.some(
    ({ isMade, entries }) => isMade && entries.some(({ links }) => links?.some((link) => isSame(link, value))),
  );
