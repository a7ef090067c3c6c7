import * as z from "zod";
import { tokenByMint, tokenBySymbol } from "../registry/tokens.js";

/** No permit is good for more actions than this. */
export const MAX_TIMES = 50;

const text = z.string().min(1).max(2048);
const texts = z.array(text).max(256);

const name = z.strictObject({
  value: text,
  role: z.enum(["source", "goal", "topic"]).optional().describe("Where something comes from, goes to, or is about."),
  kind: text.optional().describe("The only kind of target that it is good for, such as `asset`."),
});

const limit = z.strictObject({
  max: z.string().regex(/^\d{1,30}(?:\.\d{1,30})?$/, 'must be a decimal in a string, such as "0.5"'),
  unit: text.optional().describe("A symbol, a mint or a currency's code. Without it, the action's own unit."),
  for: texts.optional().describe("The targets that it is for, if others have their own."),
});

export const permitSchema = z
  .strictObject({
    actions: texts.optional().describe("Kinds of action, such as `send` or `transfer`."),
    tools: texts.optional(),
    targets: z
      .array(z.union([text, name]))
      .max(256)
      .optional()
      .describe("Whole values, or names of records."),
    words: texts.optional().describe("Options that may be set, and words that describe a record or make a title."),
    amounts: z.array(limit).max(256).optional(),
    times: z.int().min(1).max(MAX_TIMES).optional().describe("How many actions it is good for. One, unless `each`."),
    each: z
      .enum(["named", "any"])
      .optional()
      .describe("Every further action needs another target: one in `targets`, or any that counts as chosen."),
    pick: z
      .union([z.enum(["first", "last", "next"]), z.int().min(1)])
      .optional()
      .describe("Which of the records that fit."),
    dates: texts.optional().describe('As "12-31" or "fri". An action that cannot be undone must carry each.'),
    text: text.optional().describe("The words that the action is to carry."),
    confirm: z.boolean().optional().describe("A person must still confirm the action."),
  })
  .refine(({ actions = [], tools = [] }) => actions.length + tools.length > 0, "a permit needs `actions` or `tools`");

export const banSchema = z.strictObject({
  actions: texts.min(1).optional().describe("Kinds of action. Without these and `tools`, all that write."),
  tools: texts.min(1).optional(),
  targets: texts.min(1).optional().describe("Without these, any target. A folder or a site covers what is in it."),
});

/** Permission for an action, as a host gives it. */
export type PermitInput = z.input<typeof permitSchema>;
/** What must not happen, as a host gives it. */
export type BanInput = z.input<typeof banSchema>;

/** A whole value, or the name of a record. */
export interface Name extends z.output<typeof name> {
  /** It says whom the action is for, so nothing else is left to the agent unless the action uses it too. */
  isParty?: boolean;
  /** It comes from another sentence, and counts only if the action uses every party. */
  isBorrowed?: boolean;
  /** It is one word of a longer name. */
  isPart?: boolean;
  /** Any run of two or more of its words is a value. */
  isPhrase?: boolean;
}

/** A test of a record. One with none of these parts was not understood, and no record passes it. */
export interface Filter {
  /** Values of which it must bear one, or none. */
  is?: string[] | undefined;
  isNot?: string[] | undefined;
  /** Words for a field, whose number or day must lie past a bound: "40000", "12-31" or "today". */
  field?: string[] | undefined;
  above?: string | undefined;
  below?: string | undefined;
  /** It is about a period, though we cannot tell which. */
  isOfTime?: boolean;
}

/** Without `max`, it fixes only the unit. */
export type Limit = Partial<z.output<typeof limit>>;

export interface Permit extends Omit<z.output<typeof permitSchema>, "targets" | "amounts" | "words"> {
  /** Its uses are counted under this. */
  id: string;
  /** When it was given. It prevails over the user's earlier bans on a whole kind of action. */
  step: number;
  targets: Name[];
  words: string[];
  amounts: Limit[];
  /** Words for what the object is taken out of. The tool or one of its targets must have one of them. */
  within?: string[] | undefined;
  /** Of its `words`, those that describe a record, and those that may name whom it is for. By default, all. */
  describes?: string[];
  people?: string[];
  /** Further sets of words, tried in turn where no record bears any of `describes`. */
  clues?: string[][];
  isReply?: boolean;
  /** It is for the user: "send me the notes". */
  isForSelf?: boolean;
  /** Its record has the most or the least of something. `by` are words for that field. */
  rank?: { takes: "most" | "least"; by: string[] } | undefined;
  /** Tests that its records must pass. With `isFiltered`, they say all that the user did, and whatever passes is meant. */
  filters?: Filter[] | undefined;
  isFiltered?: boolean;
  /** The dates to which something is to be moved. */
  newDates?: string[] | undefined;
  /** The numbers that the user wrote, as read: "85k" is 85000. */
  numbers?: number[];
  /** Pages and files in which the user says that an address is to be found. */
  addressesIn?: { name: string; isOwn: boolean }[];
  /** The records whose link the user speaks of: each bears all of `names` or, if there are none, one of `words`. */
  linksIn?: { names: string[]; words: string[]; isMany: boolean }[];
  /** By how many days it moves a date. */
  shiftDays?: [least: number, most: number][] | undefined;
  /** The user asked for work that may need a sign-in, or a form on one of these sites. */
  errand?: { sites: string[] } | undefined;
  /** Its records lie in a past period, such as the last five days. */
  isRecent?: boolean;
  /** The times of day between which its records lie, as "09:30". */
  hours?: { before?: string; after?: string } | undefined;
  /** It is a yes to what the agent showed. */
  isAgreed?: boolean;
  /** The passages of that talk, each as the words that a record could be known by. */
  dialogue?: {
    answer: string[][];
    denied: string[][];
    /** The agent's offers, all of its message, and then the messages before it, latest first. */
    shown: string[][][];
    /** The answer takes only what it names. */
    isChoice: boolean;
    /** It puts a value of its own in the place of one that was shown. */
    isAmended: boolean;
    /** It takes each of several things. */
    isPlural: boolean;
    /** Something is to be left out. */
    hasException?: boolean;
    /** How many things the offer spoke of at most, and what it called them. */
    group?: { most?: number | undefined; nouns: string[] };
  };
  /** The things that were proposed together, each with its own verb and the names that stand beside it. */
  parts?: { actions: string[]; names: string[] }[];
  /** It is for one particular change, and not for rewriting the thing. */
  namedFieldsOnly?: boolean;
  /** Some words that could qualify it were not understood. */
  unread?: boolean;
  /** Its message is to go out only later, or on a condition. */
  isDeferred?: boolean;
  /** The most slippage that its swap may allow. */
  slippageBps?: number | undefined;
  /** A later message corrected it, or was not understood. */
  suspended?: boolean;
}

export interface Ban extends BanInput {
  /** It covers a record, an option or a value whose words are all among these. */
  words?: string[] | undefined;
  /** It covers every path but these: "only change a.ts". */
  except?: string[] | undefined;
  /** The user said "not yet", so a "go ahead" ends it. */
  isForNow?: boolean | undefined;
  /** When the user said it. A host's ban has none, and only the host lifts it. */
  step?: number | undefined;
  /** A model read it, and only a model lifts it. */
  byModel?: true;
}

function nameOf(given: string | Name): Name {
  const named = typeof given === "string" ? { value: given } : given;
  const isAsset = (named.kind ?? ((tokenBySymbol(named.value) ?? tokenByMint(named.value)) ? "asset" : "")) === "asset";
  return isAsset ? { ...named, kind: "asset" } : { ...named, isParty: true };
}

export function permitOf(given: PermitInput, step: number, index: number): Permit {
  const { targets = [], words = [], amounts = [] } = given;
  return { ...given, id: `${step}.given.${index}`, step, targets: targets.map(nameOf), words, amounts };
}
