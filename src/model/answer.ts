// A model's answer is checked against the user's words and the policy, and never trusted.
import * as z from "zod";
import type { Assent } from "../language/request/answers.js";
import { keyWords } from "../language/words.js";
import { shapeOf } from "../language/shapes.js";
import type { Ban } from "../policy/permits.js";
import type { Policy } from "../policy/policy.js";
import { boundedJson } from "../tools/json-values.js";
import { ModelFault } from "./model.js";
import { type ModelPermit, permitFrom, resolve, unquoted } from "./orders.js";
import { type OwnWords, holds, termsIn } from "./own-words.js";
import { type Forbidden, MAX_ORDERS, type Order, banSchema, lastSchema, orderSchema } from "./question.js";

const MAX_ANSWER_CHARACTERS = 65_536;

/** An order that is malformed can be left out by itself. A ban cannot, since the orders may count on it. */
const answerSchema = z.object({
  orders: z.array(orderSchema.optional().catch(undefined)).max(MAX_ORDERS),
  bans: z.array(banSchema).max(MAX_ORDERS).default([]),
  last: lastSchema.optional().catch(undefined),
});

const nonsense = () => new ModelFault("The model's answer does not fit the question.");

function bansFrom(policy: Policy, words: OwnWords, { message, tools: names = [], targets = [] }: Forbidden): Ban[] {
  const { tools, actions } = resolve(policy, names);
  const step = words.messages[message - 1]?.step;
  const values = targets.map((value) => unquoted(words, value));
  const isKnown = names.length === 0 || tools.length + actions.length > 0;
  if (step === undefined || !isKnown || !values.every((value) => holds(termsIn(words.messages), value)))
    throw nonsense();
  const ban: Ban = { ...(names.length > 0 && { tools, actions }), step, byModel: true };
  const described = values.filter((value) => shapeOf(value) === "plain").map(keyWords);
  return values.length === 0
    ? [ban]
    : [{ ...ban, targets: values }, ...described.map((each) => ({ ...ban, words: each }))];
}

/** An order that is listed twice would be carried out twice. */
function repeats(permit: Omit<ModelPermit, "id">, earlier: Omit<ModelPermit, "id">): boolean {
  const shares = (one: readonly string[] = [], other: readonly string[] = []) =>
    one.some((each) => other.includes(each));
  const payees = ({ targets }: typeof permit) =>
    targets.flatMap(({ isParty, value }) => (isParty ? value.toLowerCase() : []));
  const aim = ({ targets, words, dates, pick }: typeof permit) => JSON.stringify([targets, words, dates, pick]);
  const [sum, other] = [permit.amounts[0]?.max, earlier.amounts[0]?.max];
  const isSamePayment =
    sum !== undefined &&
    (shares(payees(permit), payees(earlier)) || payees(permit).length * payees(earlier).length === 0);
  return (
    (shares(permit.tools, earlier.tools) || shares(permit.actions, earlier.actions)) &&
    sum === other &&
    (isSamePayment || aim(permit) === aim(earlier))
  );
}

/** The model cannot see what the agent showed. It says only that the user agreed, to the use of which tools, and in which words. */
function assentFrom(
  policy: Policy,
  words: OwnWords,
  last: string | undefined,
  orders: readonly Order[],
): Assent | undefined {
  const latest = orders.filter(({ message }) => message === words.messages.length);
  if ((last !== "yes" && last !== "choice") || latest.some(({ status }) => status !== "now")) return undefined;
  const values = latest.flatMap(({ to = [], what = [], from = [], which = [], words: settings = [] }) => [
    ...to,
    ...what,
    ...from,
    ...which,
    ...settings,
  ]);
  return {
    isChoice: last === "choice",
    tools: [...new Set(latest.flatMap(({ tools }) => resolve(policy, tools).tools))],
    times: latest.some(({ all }) => all) ? undefined : latest.reduce((sum, { times = 1 }) => sum + times, 0),
    chosen: values.map((value) => unquoted(words, value)),
  };
}

/** What is left of an answer once it is checked. It throws if the answer is nonsense as a whole. */
export function readAnswer(policy: Policy, words: OwnWords, answer: unknown) {
  const json = boundedJson(answer, MAX_ANSWER_CHARACTERS) ?? "null";
  // Models write null for a field that does not apply.
  const parsed = answerSchema.safeParse(JSON.parse(json, (_, value: unknown) => value ?? undefined));
  if (!parsed.success) throw nonsense();
  const orders = parsed.data.orders.flatMap((order) => order ?? []);
  const permits = orders.flatMap((order) => permitFrom(policy, words, order) ?? []);
  return {
    permits: permits.filter((permit, at) => !permits.slice(0, at).some((earlier) => repeats(permit, earlier))),
    bans: parsed.data.bans.flatMap((ban) => bansFrom(policy, words, ban)),
    assent: assentFrom(policy, words, parsed.data.last, orders),
  };
}
