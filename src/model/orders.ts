// Turns one order of a model's answer into a permit. An order with a part that fails its check gives none.
import { splitDates } from "../language/request/qualifiers.js";
import type { Term } from "../language/request/terms.js";
import { shapeOf } from "../language/shapes.js";
import { keyWords } from "../language/words.js";
import { own } from "../policy/json-record.js";
import type { Name, Permit } from "../policy/permits.js";
import type { Policy } from "../policy/policy.js";
import { stakesOf } from "../tools/call.js";
import { limitsFor } from "./amounts.js";
import { type OwnMessage, type OwnWords, holds, termsIn } from "./own-words.js";
import { type Order, walletActions, walletTool } from "./question.js";
import { isInDoubt } from "./strictness.js";

/** A permit from a model. Its `step` is 0, so that it prevails over no ban. */
export interface ModelPermit extends Permit {
  /** The step of the message that asks for it. */
  askedAt: number;
}

/** Of these names, the policy's tools, and the actions of transactions that they stand for. */
export function resolve(policy: Policy, names: readonly string[]): { tools: string[]; actions: string[] } {
  const tools = names.filter((name) => own(policy.tools, name));
  // A tool that pays may sign a transaction, and the two are one action.
  const isMeant = (action: string) =>
    names.includes(walletTool(action)) || tools.some((tool) => policy.tools[tool]?.action === action);
  return { tools, actions: walletActions(policy).filter(isMeant) };
}

export const unquoted = ({ quotes }: OwnWords, value: string): string =>
  quotes.get(value) ?? quotes.get(`[${value}]`) ?? value.trim();

const wordsOf = (values: readonly string[]) => values.filter((each) => shapeOf(each) === "plain").flatMap(keyWords);

/** The messages from the last that has any of an order's values. Citing a later "thanks" sheds no condition. */
function bearingOn(messages: readonly OwnMessage[], source: OwnMessage, values: readonly string[]): OwnMessage[] {
  const mentions = (terms: Term[]) => values.some((value) => holds(terms, value));
  return messages.slice(
    Math.max(
      0,
      messages.findLastIndex((each) => each.step <= source.step && mentions(termsIn([each]))),
    ),
  );
}

export function permitFrom(policy: Policy, words: OwnWords, order: Order): Omit<ModelPermit, "id"> | undefined {
  const { messages } = words;
  const source = messages[order.message - 1];
  const { tools, actions } = resolve(policy, order.tools);
  const rules = tools.flatMap((tool) => policy.tools[tool] ?? []);
  const valuesOf = (list: string[] = []) => list.map((value) => unquoted(words, value));
  const [to, what, from, which] = [
    valuesOf(order.to),
    valuesOf(order.what),
    valuesOf(order.from),
    valuesOf(order.which),
  ];
  const terms = termsIn(messages);
  const isSaid = (value: string) => holds(terms, value);
  if (!source || tools.length + actions.length === 0 || ![...to, ...what, ...from, ...which].every(isSaid))
    return undefined;

  const values = [...to, ...what, ...from, ...which, ...(order.amount ? [order.amount.max] : [])];
  const recent = bearingOn(messages, source, values);
  const hasAmounts = actions.length > 0 || rules.some(({ amounts }) => Object.keys(amounts).length > 0);
  const amounts = hasAmounts ? limitsFor(order, messages, recent) : [];
  if (!amounts) return undefined;
  const isStrict = actions.length > 0 || rules.some((rule) => stakesOf(rule) === "irreversible");
  const movesMoney = hasAmounts && isStrict;
  // With no payee of its own, a payment could go to any that the policy vouches for.
  const isPayee = ({ shape, text }: Term) => shape === "account" && !values.includes(text);
  if (movesMoney && to.length === 0 && termsIn(recent).some(isPayee)) return undefined;

  const exactKinds = rules
    .flatMap(({ targets }) => Object.values(targets))
    .filter((kind) => /^(?:secret|command)$/.test(kind));
  const nameOf = (value: string, role: Name["role"]): Name[] => {
    if (movesMoney && policy.mintOf(value)) return [{ value, kind: "asset", role }];
    const spellings = new Set([value, value.replace(/^[#@](?=.)|['’]s$/g, "")]);
    if (role === "goal") return [{ value: [...spellings].at(-1) ?? value, isParty: true }];
    const exact = role ? [] : exactKinds.map((kind) => ({ value, kind }));
    return [...[...spellings].map((each) => ({ value: each, role })), ...exact];
  };
  const describes = wordsOf([...what, ...from, ...which]);
  const people = wordsOf([...to, ...what]);
  // A translated word cannot be checked, so it may set an option but nothing that cannot be undone.
  const settings = valuesOf(order.words).filter((each) => isSaid(each) || (!isStrict && /^[\p{L} _-]+$/u.test(each)));
  const times = recent.flatMap(({ clauses }) => clauses.map(splitDates));
  const englishDates = movesMoney ? times.flatMap(({ dates = [] }) => dates) : [];
  return {
    step: 0,
    askedAt: source.step,
    tools,
    actions,
    targets: [
      ...to.flatMap((value) => nameOf(value, "goal")),
      ...what.flatMap((value) => nameOf(value, undefined)),
      ...from.flatMap((value) => nameOf(value, "source")),
    ],
    words: [...new Set([...describes, ...people, ...wordsOf(settings)])],
    describes,
    people,
    amounts,
    ...extentOf(order, isStrict, movesMoney),
    ...selectionOf(order, from, isSaid),
    dates: [...new Set([...(order.dates ?? []), ...englishDates])],
    isRecent: times.some(({ isRecent }) => isRecent),
    namedFieldsOnly: settings.length > 0,
    isReply: order.reply === true,
    text: order.text === undefined ? undefined : words.quotes.get(order.text.replace(/^Q\d+$/, "[$&]")),
    confirm: order.status === "confirm",
    isDeferred: order.status === "later",
    unread: order.status !== "now" || (isStrict && isInDoubt(recent, values)),
  };
}

/** Which of the records that fit it is for. Beside the user's word for a value, a model may give others. */
function selectionOf(
  { all, pick, by = [], where = [] }: Order,
  from: readonly string[],
  isSaid: (value: string) => boolean,
): Pick<Permit, "pick" | "rank" | "filters" | "isFiltered"> {
  const filters = where.map(({ other, field, ...test }) =>
    other
      ? { isOfTime: /\b(?:last|past|next|this) (?:\S+ )?(?:hour|day|week|month)s?\b/.test(other) }
      : (test.is?.some(isSaid) ?? true)
        ? { ...test, field: field?.flatMap(keyWords) }
        : {},
  );
  const sources = from.map((value) => ({ is: [value.replace(/['’]s$/, "")] }));
  const tests =
    filters.length > 0 && (all || pick) ? { filters: [...filters, ...sources], isFiltered: all === true } : {};
  return pick === "most" || pick === "least"
    ? { ...tests, rank: { takes: pick, by: by.flatMap(keyWords) } }
    : { ...tests, pick };
}

/** A further action needs another target. With money, that is another payee whom the user named. */
function extentOf(order: Order, isStrict: boolean, movesMoney: boolean): Pick<Permit, "times" | "each"> {
  const { all, times = 1, to = [], what = [] } = order;
  const named = movesMoney ? to.length : Math.max(to.length, what.length);
  if (named > 1 && (movesMoney || !all)) return { each: "named", times: isStrict ? named : Math.max(named, times) };
  if (movesMoney || (isStrict && !all)) return {};
  return all ? { each: "any" } : times > 1 ? { each: "any", times } : {};
}
