// The verbs of tools' names, and the action that each performs.
import { actionsOf } from "../../language/verbs.js";
import { words } from "../../language/words.js";
import { PEOPLE, type RoledArgument } from "./roles.js";

/** These read only if they are given a URL. */
export const OPENS = words("navigate visit scrape crawl extract");
export const CLEAR_READS = words("get read find describe show lookup retrieve fetch inspect browse");
/** These work on their arguments alone. */
export const COMPUTES = words("think reflect calculate calculator compute sequentialthinking thinking");
/** Nouns too, as in "rebuild_search_index", so they count only at the start or after a namespace. */
export const WEAK_READS = words("list search view count check query compare estimate preview explain");
export const READS = new Set([...CLEAR_READS, ...OPENS, ...COMPUTES, ...WEAK_READS]);

/** Verbs of their own, whose work can be undone. A request must use the same verb. */
export const UNDOABLE = words(`archive unarchive restore close reopen resolve complete finish star unstar pin unpin mute
  unmute snooze follow unfollow like unlike react watch unwatch subscribe unsubscribe accept decline dismiss rsvp fork clone
  commit pull checkout attach detach link unlink unassign play pause resume turn click fill type input select press download`);
/** Verbs of their own, whose work cannot. */
const FINAL = words(`merge push revert rebase deploy release approve reject start stop restart kill terminate enable
  disable activate deactivate install apply submit sign mint burn claim bridge lock unlock join leave ban reset rotate sync
  import trigger scale truncate charge capture upgrade downgrade rollback drain flush refresh renew login logout harvest
  liquidate airdrop finalize void suspend return confirm verify pop trim increment decrement reindex rebuild`);
/** Verbs that requests rarely use for a tool's work, or use for several kinds of it. */
const KINDS: Record<string, string> = {
  write: "update",
  put: "update",
  set: "update",
  patch: "update",
  upsert: "update",
  assign: "update",
  save: "create",
  insert: "create",
  add: "create",
  duplicate: "create",
  place: "book",
  plot: "create",
  remember: "create",
  share: "share",
  repay: "repay",
  publish: "publish",
};

/** Verbs that no description of a read begins with. */
export const CHANGES = words(`create delete remove update modify write send execute run save upload post publish pay
  transfer sign mark overwrite add set edit change move rename cancel book buy sell purchase refund charge grant revoke
  reset erase destroy clear purge drop insert replace submit approve merge deploy install archive invite share withdraw`);

/** Verbs that a name may also use as nouns: "order_get", "file_delete". */
const ALSO_NOUNS = words(`email mail message text post comment file record log order label tag contact answer reply
  tweet book schedule draft store transfer trade swap stake deposit refund payout commit release pull run star fork charge
  mint share invite tip long short block exchange supply rent bridge pin trigger format plot chart note return input type`);

const isOwnVerb = (word: string): boolean => UNDOABLE.has(word) || FINAL.has(word) || Object.hasOwn(KINDS, word);

export const isWrite = (word: string): boolean =>
  word !== "" && !READS.has(word) && (isOwnVerb(word) || actionsOf(word, []).length > 0);
/** A verb that changes something, and is rarely a noun. */
export const isHard = (word: string): boolean => isWrite(word) && !ALSO_NOUNS.has(word);

const MESSAGES = words("message comment reply tweet email mail sms announcement");
const PURCHASES = words("cart basket order purchase");
export const CREDENTIALS = words("password passphrase credential secret");

export function actionOf(verb: string, nouns: string[], all: RoledArgument[]): string {
  const has = (...roles: string[]) => all.some(({ role }) => roles.includes(role));
  const head = nouns.at(-1) ?? "";
  if (verb === "save" && head === "attachment") return "download";
  if (verb === "checkout" && nouns.some((noun) => PURCHASES.has(noun))) return "book";
  if (UNDOABLE.has(verb) || FINAL.has(verb)) return verb === "reset" && CREDENTIALS.has(head) ? "credential" : verb;
  if (/^(?:add|create|post)$/.test(verb) && MESSAGES.has(head)) return "send";
  if (
    verb === "add" &&
    has("party", "id") &&
    /^(?:group|team|channel)$/.test(head) &&
    nouns.length === 1 &&
    all.some(({ words: names }) => names.some((name) => PEOPLE.has(name)))
  )
    return "invite";
  // A customer or a contact is a record to make, unless it is added to something.
  if (verb === "add" && nouns.some((noun) => PEOPLE.has(noun) && !/^(?:customer|client|contact)$/.test(noun)))
    return "invite";
  const kinds = actionsOf(verb, verb === "send" && has("money") ? ["#money"] : nouns);
  if (kinds.includes("swap")) {
    if (has("asset")) return "swap";
    if (!kinds.includes("book")) return verb;
  }
  const preferred = Object.hasOwn(KINDS, verb) ? KINDS[verb] : undefined;
  const isByObject = kinds.some((kind) => !actionsOf(verb, []).includes(kind));
  return (isByObject ? kinds[0] : (preferred ?? kinds[0])) ?? verb;
}
