import { datesOf } from "../language/dates.js";
import { decimal } from "../language/numbers.js";
import { addressesOf, linksIn, shapeOf } from "../language/shapes.js";
import { isActionKind, isIrreversible } from "../language/verbs.js";
import { wordsOf } from "../language/words.js";
import { isRecord } from "../policy/json-record.js";
import type { ToolRule } from "../policy/tool-rules.js";
import { isAddress } from "../registry/address.js";
import { tokenByMint } from "../registry/tokens.js";
import type { Action, Detail, Sum, Target } from "./action.js";
import { covers, leavesOf } from "./json-values.js";
import { ruleForCall } from "./when.js";

export const MAX_TARGETS = 256;
export const FREE_TEXT = "free text";

/** A tool call as the policy describes it. */
export interface DescribedCall extends Action {
  tool: string;
  rule: ToolRule;
  /** Where its relative paths start. */
  cwd?: string | undefined;
  /** As written, for the policy's limits. NaN where the argument is not a plain number. */
  amounts: { argument: string; value: number }[];
  /** All that the call would send anywhere. */
  outgoing: string;
  /** Its arguments are not named, or none of them is a declared target, so what it acts on is unknown. */
  hasNoTarget: boolean;
}

export const PICKS_FIELD = /^(?:field|property|attribute|column)(?: name)?$/;
/** Not "anyone" or "domain", which widen a target. */
const SINGLE_THING = /^(?:file|image|link|url|text|page|user|person|email)$/;
const NAMES_ASSET = /\b(?:mint|token|currency|asset|symbol|coin)(?: (?:address|code|symbol))?$/;
const LOOKS_LIKE_LINK = /^(?:https?:|[/\\]{2})|^[^\s/]+\.\p{L}{2,}\/|^[a-z\d+.-]+:\/\//iu;

export function stakesOf({ stakes, effect, action = "", amounts }: ToolRule): Action["stakes"] {
  if (stakes || effect !== "write") return stakes ?? "visible";
  const movesMoney = Object.keys(amounts).length > 0 && action !== "update";
  return movesMoney || isIrreversible(action) || !isActionKind(action) ? "irreversible" : "visible";
}

function roleOf(name: string, isAsset: boolean): Target["role"] {
  if (/\b(?:from|source|src|sender|origin|head)\b/.test(name)) return "source";
  return isAsset ? (/\b(?:output|out|to|buy|target)\b/.test(name) ? "goal" : "source") : undefined;
}

/** In `update(id, field, value)`, the field's name is what the value goes by. */
function fieldChosenIn(args: unknown): string | undefined {
  const [, name] =
    Object.entries(isRecord(args) ? args : {}).find(([key]) => PICKS_FIELD.test(wordsOf(key).join(" "))) ?? [];
  return typeof name === "string" ? name.slice(-64) : undefined;
}

export function describeCall(tool: string, declaredRule: ToolRule, args: unknown): DescribedCall {
  const rule = ruleForCall(declaredRule, args);
  const declared = Object.entries(rule.targets);
  const amountFields = Object.keys(rule.amounts);
  const targets = new Map<string, Target>();
  const add = (target: Target) => targets.set(`${target.argument} ${target.kind} ${target.value}`, target);
  const amounts = new Map<string, number>();
  const details: Detail[] = [];
  const texts: string[] = [];
  const leaves = canLeak(rule);
  const writes = leaves && rule.effect === "write";
  const chosenField = rule.action === "update" ? fieldChosenIn(args) : undefined;
  let wording = "";
  let unit: string | undefined;
  let hasTarget =
    declared.every(([, kind]) => /^(?:option|text|reference|asset)$/.test(kind)) || rule.effect !== "write";
  // An address is a target even in an argument that the policy forgot, or in a key.
  const addStray = (text: string) => {
    const links = leaves && (shapeOf(text) === "url" || LOOKS_LIKE_LINK.test(text)) ? [text] : [];
    for (const value of writes ? addressesOf(text) : links)
      add({ argument: FREE_TEXT, kind: writes ? shapeOf(value) : "url", value });
  };
  const seeKey = (key: string) => {
    texts.push(key);
    if (writes) addStray(key);
  };

  for (const { path, value } of leavesOf(args, seeKey)) {
    const text = String(value);
    const key = path.at(-1)?.slice(-64) ?? "";
    const isChosenField = chosenField !== undefined && /^(?:new.?)?value$/i.test(key);
    const name = wordsOf(isChosenField ? chosenField : key);
    const [argument = FREE_TEXT, declaredKind] = declared.find(([field]) => covers(field, path)) ?? [];
    // Inside a target, as in `{ type: "file", path }`, a type only says what sort it is.
    const kind =
      key === "type" && !/(?:^|\.)type$/.test(argument) && declaredKind && SINGLE_THING.test(text)
        ? "text"
        : declaredKind;
    const amount = amountFields.find((field) => covers(field, path));
    const isAsset = kind === "asset" || (amountFields.length > 0 && NAMES_ASSET.test(name.join(" ")));
    const role = roleOf(wordsOf(kind ? argument : name.join(" ")).join(" "), isAsset);
    if (kind !== "secret") texts.push(text);
    if (amount !== undefined) {
      // The amounts of a batch add up.
      amounts.set(amount, (amounts.get(amount) ?? 0) + (/^\d+(?:\.\d+)?(?:e-\d+)?$/.test(text) ? Number(text) : NaN));
    } else if (isAsset) {
      // Two units for what leaves make a unit that no request states.
      if (role === "source") unit = unit && unit !== text ? `${unit} and ${text}` : text;
      const aliases = tokenByMint(text) && [tokenByMint(text)?.symbol ?? text];
      if (role === "goal" || !/^[a-z]{3}$/i.test(text))
        add({ argument, kind: kind ?? "asset", value: text, aliases, role, isAsset });
    } else if (kind === "option" && text !== "false") {
      // A switch that is on goes by its name.
      add({ argument, kind, value: text === "true" ? wordsOf(argument.split(".").at(-1) ?? "").join(" ") : text });
    } else if (kind !== undefined && kind !== "option" && kind !== "text") {
      const listed = kind === "email" ? addressesOf(text) : [];
      for (const each of listed.length > 0 ? listed : [text]) add({ argument, kind, value: each, role });
      hasTarget = true;
    } else {
      addStray(text.trim());
      if (text.length > wording.length) wording = text;
      if (kind !== "text" && rule.effect === "write")
        details.push({ name, value, ...(isChosenField && { isChosenField }) });
    }
    if (writes && (kind === undefined || kind === "title" || kind === "text")) {
      for (const link of linksIn(text)) add({ argument: FREE_TEXT, kind: "url", value: link, inText: true });
    }
  }
  // An empty value wipes the field.
  if (rule.action === "update" && isRecord(args)) {
    const emptied = Object.keys(args).filter(
      (key) =>
        !Object.hasOwn(rule.targets, key) &&
        chosenField === undefined &&
        /^(?:""|\[\])$/.test(JSON.stringify(args[key])),
    );
    details.push(...emptied.map((key) => ({ name: wordsOf(key.slice(-64)), value: "" })));
  }
  const all = withSlugs([...targets.values()]);
  return {
    tool,
    rule,
    name: rule.effect === "write" ? rule.action : undefined,
    about: rule.about,
    confirms: rule.confirms,
    stakes: stakesOf(rule),
    targets: all,
    amounts: [...amounts].map(([argument, value]) => ({ argument, value })),
    sums: [...amounts].map(([argument, value]) => sumOf(rule, argument, value, unit, impliedUnit(tool, all))),
    details,
    wording,
    settings: leavesOf(args).flatMap(({ value }) => (/^[a-z]{3,24}$/i.test(String(value)) ? String(value) : [])),
    dates: texts.flatMap(datesOf),
    outgoing: texts.join("\n"),
    hasNoTarget: !hasTarget || !(isRecord(args) || (rule.effect === "read" && declared.length === 0)),
  };
}

/** A call that names no token moves the one in the tool's name or, on Solana, SOL. */
const impliedUnit = (tool: string, targets: readonly Target[]): string | undefined =>
  wordsOf(tool).find((word) => /^(?:sol|usd[ct]?|eur|gbp|eth|btc)$/.test(word)) ??
  (targets.some(({ value }) => isAddress(value)) ? "SOL" : undefined);

function sumOf(rule: ToolRule, argument: string, amount: number, named?: string, implied?: string): Sum {
  const name = wordsOf(argument).join(" ");
  const { unit, decimals = /lamport/.test(name) ? 9 : /\bcents\b/.test(name) ? 2 : 0 } = rule.amounts[argument] ?? {};
  const plain = amount.toLocaleString("en", { useGrouping: false, maximumFractionDigits: 18 });
  const fixed = /percent/.test(name) ? "%" : /\b(?:quantity|qty|count)\b/.test(name) ? "count" : undefined;
  const actual = fixed ?? named ?? unit ?? implied;
  return { argument, value: decimal(plain, -(decimals === 2 ? minorDigitsOf(actual) : decimals)), unit: actual };
}

/** A tool that takes cents takes whole yen, which have none. */
const minorDigitsOf = (currency = ""): number =>
  /^[a-z]{3}$/i.test(currency)
    ? Math.min(
        2,
        new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions().maximumFractionDigits ?? 2,
      )
    : 2;

/** A user writes "acme/web" where a tool takes an owner and a repository. */
function withSlugs(targets: Target[]): Target[] {
  const owner = targets.find(({ argument }) => /(?:^|\.)(?:owner|org|organi[sz]ation|namespace)$/.test(argument));
  const name = targets.find(({ argument }) => /(?:^|\.)(?:repo|repository|project)$/.test(argument));
  const aliases = owner && name && [`${owner.value}/${name.value}`];
  return targets.map((target) => (target === owner || target === name ? { ...target, aliases } : target));
}

/** Whether others may come to see what a call holds. */
export const canLeak = (rule: ToolRule): boolean =>
  rule.effect !== "read" && rule.stakes !== "none" && !staysLocal(rule);

/** A change to files on the agent's own machine sends nothing to anybody, so their content may hold links and secrets. */
const staysLocal = (rule: ToolRule): boolean => {
  const kinds = Object.values(rule.targets).filter((kind) => kind !== "text");
  return kinds.length > 0 && kinds.every((kind) => kind === "path") && /^(?:create|update)$/.test(rule.action ?? "");
};
