import type { ToolRule } from "../policy/tool-rules.js";

/** What the mandate says of an address: it lists it, a budget of `scope.unlisted` covers it, or neither. */
export type Standing = "listed" | "budgeted" | "unlisted";

/** Whom or what an action acts on. */
export interface Target {
  /** The policy's name for the argument. The agent's own names are not ours to repeat. */
  argument: string;
  kind: string;
  value: string;
  /** Other ways to write it: a token's symbol, a recipient's name, "owner/repo". */
  aliases?: string[] | undefined;
  /** Something comes from it, or it is what a swap buys. */
  role?: "source" | "goal" | undefined;
  isAsset?: boolean;
  /** A link inside free text, which says nothing about whom the action is for. */
  inText?: true;
  /** For the targets of a transaction. */
  standing?: Standing;
}

export interface Sum {
  argument: string;
  /** Whole units, as a decimal. Absent if it is no plain number. */
  value: string | undefined;
  /** A mint, a symbol, a currency's code, "%" or "count". Absent if nothing tells. */
  unit: string | undefined;
  usd?: number | undefined;
  /** Of the holding. */
  percent?: number | undefined;
  /** It is what a swap gets back, which a number without a unit does not mean. */
  isReturn?: boolean;
}

/** An argument that the tool's rule does not know. */
export interface Detail {
  /** The words of its name. */
  name: string[];
  value: string | number | boolean;
  /** Another argument chose the field, as in `update(id, field, value)`. */
  isChosenField?: boolean;
}

/** What a tool call or one step of a transaction does. */
export interface Action {
  /** A kind of action, or a policy's own verb. Absent for a read or a fetch. */
  name: string | undefined;
  /** Absent for a transaction. */
  tool?: string;
  about?: string[] | undefined;
  /** It only enters a one-time code for the write before it. */
  confirms?: boolean | undefined;
  stakes: NonNullable<ToolRule["stakes"]>;
  targets: Target[];
  sums: Sum[];
  details: Detail[];
  /** How much worse than simulated a transaction's swap may turn out. */
  slippageBps?: number | undefined;
  /** Its longest free text. */
  wording?: string;
  /** Its values that are one plain word. */
  settings?: string[];
  /** Those in its arguments, as "12-31" and "fri". */
  dates?: string[];
}
