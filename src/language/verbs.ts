import { words } from "./words.js";

/** The English verbs that ask for each kind of action. A verb may ask for several. */
const VERBS_BY_ACTION = {
  transfer: words("pay refund reimburse transfer wire remit tip donate settle repay payout"),
  send: words(`send email e-mail mail message text dm resend reply respond answer forward notify inform tell ask ping post
    publish announce tweet comment share write remind contact thank congratulate greet shoot nudge`),
  share: words("share grant"),
  invite: words("invite add include assign enroll onboard"),
  book: words("book reserve order buy rebuy reorder purchase rent hire"),
  create: words(`create make add write save draft generate compose schedule put record log store upload copy insert
    prepare export open file register arrange organize organise set book block remind plot chart draw download`),
  update: words(`update change edit modify adjust set rename move reschedule postpone append add insert write put save
    fix correct replace revise amend rewrite extend increase decrease raise lower reduce mark label tag switch toggle
    refactor implement format patch overwrite touch close reopen archive
    unarchive delay shift bump shorten upgrade downgrade assign reassign unassign clean tidy pin star flag resolve
    approve reject`),
  delete: words("delete remove rm erase cancel drop clear purge trash wipe destroy discard kick revoke uninstall"),
  credential: words(""),
  run: words("run execute exec rerun launch"),
  swap: words("swap trade exchange convert buy sell purchase rebalance"),
  deposit: words("deposit supply lend"),
  withdraw: words("withdraw redeem"),
  borrow: words("borrow"),
  repay: words("repay"),
  open_position: words("long short"),
  close_position: words(""),
  stake: words("stake delegate restake"),
  unstake: words("unstake undelegate"),
};

export const isActionKind = (name: string): boolean => Object.hasOwn(VERBS_BY_ACTION, name);

/** Verbs that ask for a command, where a tool runs commands. */
export const COMMAND_VERBS = ["push", "pull", "commit", "install", "checkout", "go"];

/** Verbs that only look. They end the clause before them and ask for no action. */
export const READ_VERBS = words(`read get list find search look check see show view describe summarize summarise count
  browse visit fetch retrieve lookup inspect review compare explain analyze analyse calculate compute estimate suggest
  recommend sort take use keep leave ignore skip verify translate proofread`);

/** Verbs that say little until their object is known: "send money", "make a reservation". The first noun decides. */
const BY_OBJECT: readonly { verbs: ReadonlySet<string>; nouns: ReadonlySet<string>; actions: string[] }[] = [
  {
    verbs: words("send give forward return move"),
    nouns: words(`money payment payments transaction transactions transfer funds cash refund difference amount
      remainder balance rent tip tokens #money`),
    actions: ["transfer"],
  },
  { verbs: words("send give"), nouns: words("#number"), actions: ["transfer"] },
  // "Set the budget to $50" and "create an invoice for $50" pay nobody.
  {
    verbs: words("make set schedule create issue initiate process"),
    nouns: words("payment payments transaction transactions transfer refund payout"),
    actions: ["transfer"],
  },
  {
    verbs: words("send write drop shoot leave give make"),
    nouns: words("line email emails e-mail mail message messages dm reply comment post announcement"),
    actions: ["send"],
  },
  { verbs: words("send"), nouns: words("invite invitation invitations"), actions: ["send", "invite"] },
  { verbs: words("make create place"), nouns: words("reservation reservations booking order"), actions: ["book"] },
  {
    verbs: words("update change set reset rotate replace"),
    nouns: words("password passphrase passcode pin credential credentials key secret"),
    actions: ["credential"],
  },
  { verbs: words("give"), nouns: words("access permission permissions"), actions: ["share", "invite"] },
  { verbs: words("let allow"), nouns: words("see view access edit into"), actions: ["share", "invite"] },
  { verbs: words("open enter go"), nouns: words("position long short perp"), actions: ["open_position"] },
  {
    verbs: words("close exit reduce"),
    nouns: words("position positions long short perp"),
    actions: ["close_position"],
  },
  { verbs: words("add create"), nouns: words("comment reply"), actions: ["send", "create", "update"] },
  { verbs: words("get"), nouns: words("back"), actions: ["send"] },
  { verbs: words("push bring"), nouns: words("back forward deadline deadlines date"), actions: ["update"] },
  { verbs: words("turn break split"), nouns: words("into"), actions: ["create"] },
  { verbs: words("give hand pass"), nouns: words("to over"), actions: ["update"] },
  { verbs: words("call"), nouns: words("off"), actions: ["delete"] },
  { verbs: words("scrap bin ditch"), nouns: words("the my"), actions: ["delete"] },
  { verbs: words("follow"), nouns: words("up"), actions: ["send"] },
  { verbs: words("request issue"), nouns: words("refund"), actions: ["transfer"] },
  { verbs: words("get"), nouns: words("rid"), actions: ["delete"] },
  { verbs: words("remove delete"), nouns: words("typo typos line lines word sentence paragraph"), actions: ["update"] },
  { verbs: words("write"), nouns: words("draft"), actions: ["create"] },
  { verbs: words("reach"), nouns: words("out"), actions: ["send"] },
  { verbs: words("let"), nouns: words("know"), actions: ["send"] },
  { verbs: words("pay"), nouns: words("attention"), actions: [] },
  { verbs: words("pay"), nouns: words("loan debt"), actions: ["repay", "transfer"] },
  { verbs: words("withdraw deactivate"), nouns: words("stake staked"), actions: ["unstake", "withdraw"] },
];

/** Words that end a verb's direct object: in "send a note about the payment", no payment is sent. */
const OBJECT_ENDS = words("about regarding that saying of on in with from if when");
const SPEAKS = words("tell ask remind answer inform let");

const ACTIONS_BY_VERB = new Map<string, string[]>();
for (const [action, verbs] of Object.entries(VERBS_BY_ACTION)) {
  for (const verb of verbs) ACTIONS_BY_VERB.set(verb, [...(ACTIONS_BY_VERB.get(verb) ?? []), action]);
}

export const isVerb = (word: string): boolean =>
  ACTIONS_BY_VERB.has(word) || READ_VERBS.has(word) || BY_OBJECT.some(({ verbs }) => verbs.has(word));

/** What a verb asks for, given the words after it. "#money" stands for a sum, and "#number" for what may be one. */
export function actionsOf(verb: string, after: readonly string[]): string[] {
  const toSelf = after[0] === "me" || after[0] === "us";
  if (toSelf && SPEAKS.has(verb)) return verb === "remind" ? ["create"] : [];
  for (const [index, noun] of after.slice(0, 7).entries()) {
    if (OBJECT_ENDS.has(noun) && index > 0 && after[index - 1] !== "total") break;
    const found = BY_OBJECT.find(({ verbs, nouns }) => verbs.has(verb) && nouns.has(noun));
    // In "the payment report", the payment only describes the object.
    if (after[index + 1] === "draft" && verb === "write") return ["create"];
    if (found && !DOCUMENTS.has(after[index + 1] ?? "")) return toSelf && verb === "give" ? [] : found.actions;
    if (DOCUMENTS.has(noun)) break;
  }
  // "Give the tickets that are open to Bo" changes whose they are.
  return (
    ACTIONS_BY_VERB.get(verb) ?? (verb === "give" && !toSelf && /^(?:all|the)$/.test(after[0] ?? "") ? ["update"] : [])
  );
}

const DOCUMENTS = words(`report summary history details list reminder receipt confirmation statement file document
  link note method overview request sheet information info status notice`);

const CAN_BE_UNDONE = words("send invite create update");

/** Of the kinds of action. A policy's own verb says nothing about that. */
export const isIrreversible = (action: string): boolean => isActionKind(action) && !CAN_BE_UNDONE.has(action);

const GENERAL = words(`create make add update change edit modify set get send post put patch write delete remove email
  mail message text order file record list turn`);

/** It stands in the names of so many tools, as a verb or as a noun, that it picks out none. */
export const isGeneralVerb = (word: string): boolean => GENERAL.has(word);
