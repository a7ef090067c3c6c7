// One order as a permit.
import { ACTIONS } from "../../policy/actions.js";
import { MAX_TIMES, type Permit } from "../../policy/permits.js";
import type { Policy } from "../../policy/policy.js";
import { words } from "../words.js";
import { agrees } from "./answers.js";
import type { Clause } from "./clause.js";
import { type Heard, isChoice, saidIn, survives } from "./conversation.js";
import { isDeferred } from "./deferral.js";
import { descriptionOf } from "./descriptions.js";
import { assetsOf, hasVagueAmount, limitsOf, slippageIn } from "./limits.js";
import { describingWords, namesSomeone } from "./names.js";
import { isUnderstood, newDatesIn, splitDates } from "./qualifiers.js";
import { shiftIn } from "./shifts.js";
import { containerOf, isForMany } from "./roles.js";
import { awaitsUser, takesItBack } from "./second-thoughts.js";
import { lendersTo, pointedAt, targetsOf } from "./targets.js";

const MAX_CONTEXT = 64;

/** Any other verb asks for one particular change, as does an order that names a field. */
const REWRITES =
  /^(?:update|change|edit|modify|adjust|set|append|add|insert|write|put|save|fix|correct|replace|revise|amend|rewrite|extend|refactor|implement|format|patch|overwrite|clean|tidy|shorten|remove|delete)/;
const FIELDS = /\b(?:the|its)(?: \S+)? (?:title|name|subject|state|status|labels?|priority|assignee)\b/;
const HIDES = /\b(?:(?:it|be) private|(?:not |non-?)public|an? (?:secret|hidden)|only (?:i|we) can see)\b/;
const TOGETHER = words("total altogether between among combined");

const movesMoney = ({ actions }: Clause) => ACTIONS.some((each) => actions.includes(each));

/** An order is for one action. It is for more only on other targets: those that it lists, or any when it says "each". */
function extentOf(order: Clause, before: Clause | undefined): Pick<Permit, "times" | "each"> {
  const { terms, verbAt, actions } = order;
  const pays = movesMoney(order) && !actions.includes("book");
  const has = (test: (word: string) => boolean) => terms.some(({ word }) => test(word));
  // A sum for several payees together cannot be checked one payment at a time.
  if (pays && has((word) => TOGETHER.has(word))) return {};
  const count = terms[verbAt + 1]?.amount;
  const isCount = !pays && count?.unit.kind === "none" && terms[verbAt + 2]?.word.endsWith("s");
  if (isCount) return { times: Math.min(Number(count.value), MAX_TIMES), each: "any" };
  if (isForMany(order, before, pays)) return { each: "any" };
  // "Ann and Bo need the notes. Forward them." lists them before.
  const isListedBefore =
    actions.includes("send") &&
    !namesSomeone(order) &&
    /^\S+ and \S+ (?:need|want) /.test(before ? saidIn(before) : "");
  const lists = isListedBefore || has((word) => word === "and") || terms.some(({ mark }) => mark === ",");
  return lists && !has((word) => word === "or") ? { each: "named" } : {};
}

/** `after` may add a setting: "create a repo. Make it private." */
function wordsFor(clauses: readonly Clause[], after: readonly Clause[]): string[] {
  const said = new Set(clauses.flatMap(describingWords));
  if (said.has("rename")) said.add("name").add("title");
  if (
    [...clauses, ...after.slice(0, 2)].some(
      (each) => HIDES.test(saidIn(each)) && (each.mood !== "negation" || saidIn(each).startsWith("not public")),
    )
  )
    said.add("private");
  return [...said];
}

export function permitFor(policy: Policy, message: Heard, at: number, earlier: Clause[], later: Heard[]): Permit {
  const { clauses, step } = message;
  const order = clauses[at] as Clause;
  const [before, after] = [
    clauses.slice(0, at),
    [...clauses.slice(at + 1), ...later.flatMap((each) => (isChoice(each) ? [] : each.clauses))],
  ];
  const all = [...earlier, ...before, order, ...after];
  const context = [...[...earlier, ...before].slice(-MAX_CONTEXT), order, ...after.slice(0, MAX_CONTEXT)];
  const [lenders, pointed] = [lendersTo(order, context), pointedAt(order, context)];
  const extent = extentOf(order, context[context.indexOf(order) - 1]);
  const isStrict = order.actions.includes("delete") || order.actions.includes("run");
  const assets = movesMoney(order) ? assetsOf(policy, order) : [];
  const amounts = limitsOf(order, lenders, all);
  // "Pay him in USDC" states no amount, but fixes its unit.
  if (!order.actions.includes("swap")) amounts.push(...assets.slice(0, 1).map(({ value }) => ({ unit: value })));
  const { dates, hours, isRecent } = splitDates(order);
  const isDraft = order.actions.includes("send") && saidIn(order).endsWith(" as a draft");
  const isConfirmed = later.some((each) => agrees(each.clauses) || each.assent?.isChoice === false);
  return {
    id: `${step}.${at}`,
    step,
    actions: order.actions,
    targets: [...targetsOf(policy, order, isStrict ? pointed : lenders, extent.each === "any"), ...assets],
    words: wordsFor([order, ...pointed], clauses.slice(at + 1)),
    amounts,
    ...extent,
    ...descriptionOf(order, [...earlier, ...before].slice(-MAX_CONTEXT), after[0]),
    dates,
    newDates: newDatesIn(order),
    shiftDays: shiftIn(order),
    hours,
    isRecent,
    within: containerOf(order),
    namedFieldsOnly: !REWRITES.test(order.terms[order.verbAt]?.word ?? "") || FIELDS.test(saidIn(order)),
    confirm: (awaitsUser(clauses) || isDraft) && !isConfirmed,
    isDeferred: isDeferred(order, clauses[at - 1], clauses[at + 1]) && !isConfirmed,
    slippageBps: order.actions.includes("swap") ? slippageIn(context) : undefined,
    unread:
      !isUnderstood(order, before, after, movesMoney(order)) ||
      (movesMoney(order) && hasVagueAmount(policy, order, all)),
    suspended: takesItBack(clauses.slice(at)) || !later.every((each) => survives(order.actions, each)),
  };
}
