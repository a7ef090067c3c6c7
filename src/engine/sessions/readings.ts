// What a model made of the user's messages. It is stored, so that no decision, acceptance or replay asks again.
import type { Use } from "../../decide/permits/uses.js";
import type { Assent } from "../../language/request/answers.js";
import { type UserMessage, readPermits } from "../../language/request/read.js";
import type { Permit } from "../../policy/permits.js";
import type { Policy } from "../../policy/policy.js";
import type { ModelPermit } from "../../model/orders.js";
import type { Answer } from "../../model/reader.js";
import { borrowedUses } from "../../model/shared-uses.js";
import { addBans, bansOf } from "./bans.js";
import type { StoredSession } from "./stored-session.js";

const MAX_READINGS = 32;

export interface Reading {
  /** The step of the last message that the model was shown. The reading is in force until the next one. */
  step: number;
  /** The hash of the policy that it was checked against. */
  policy: string;
  /** Absent if the model failed. */
  permits?: ModelPermit[] | undefined;
  assent?: Assent | undefined;
}

export const readingsOf = (session: StoredSession): Promise<Reading[]> => session.list<Reading>(session.state.readings);

export const readingOf = (readings: readonly Reading[], policy: Policy, message: UserMessage | undefined) =>
  readings.find((reading) => reading.step === message?.step && reading.policy === policy.hash);

/** The permits that the user's latest messages give, by the English reader and by the model. */
export async function readPermitsOf(session: StoredSession, policy: Policy): Promise<Permit[]> {
  const [messages, readings] = [await session.messages(), await readingsOf(session)];
  const marked = messages.map((message) => ({ ...message, assent: readingOf(readings, policy, message)?.assent }));
  const english = readPermits(policy, marked);
  const byModel = readingOf(readings, policy, messages.at(-1))?.permits ?? [];
  return [
    ...english.map((permit) => withModelsWait(policy, permit, byModel)),
    ...byModel.map((permit) => withEnglishBounds(policy, permit, english)),
  ];
}

const actionsOf = (policy: Policy, { actions = [], tools = [] }: Permit) => [
  ...actions,
  ...tools.flatMap((tool) => policy.tools[tool]?.action ?? []),
];
const isSameOrder = (policy: Policy, english: Permit, permit: ModelPermit) =>
  english.step === permit.askedAt && actionsOf(policy, permit).some((name) => english.actions?.includes(name));

/** The English reader may miss that an order is to wait. */
function withModelsWait(policy: Policy, english: Permit, byModel: readonly ModelPermit[]): Permit {
  const same = byModel.filter((permit) => isSameOrder(policy, english, permit));
  const waits = same.length > 0 && same.every(({ isDeferred, confirm }) => isDeferred === true || confirm);
  return waits ? { ...english, isDeferred: true } : english;
}

/** A model's reading of an order sheds no wait, slippage or shift of a date that the English reader found in it. */
function withEnglishBounds(policy: Policy, permit: ModelPermit, english: readonly Permit[]): ModelPermit {
  const same = english.filter((each) => isSameOrder(policy, each, permit));
  return {
    ...permit,
    shiftDays: same.find(({ shiftDays }) => shiftDays)?.shiftDays,
    isDeferred: permit.isDeferred === true || (same.length > 0 && same.every(({ isDeferred }) => isDeferred)),
    slippageBps: same.find(({ slippageBps }) => slippageBps !== undefined)?.slippageBps,
  };
}

/** The session's uses, with those that count against `permits` though another reader's permit was used. */
export async function usesOf(session: StoredSession, policy: Policy, permits: readonly Permit[]): Promise<Use[]> {
  const { uses, readings } = session.state;
  if (!readings) return uses;
  const earlier = (await readingsOf(session)).flatMap((reading) => reading.permits ?? []);
  return [...uses, ...borrowedUses(policy, { permits, earlier, uses }, session.digest)];
}

/** `shown` are the messages that the model was asked about. The user may have written again since. */
export async function addReading(
  session: StoredSession,
  policy: Policy,
  shown: readonly UserMessage[],
  answer?: Answer,
) {
  const { state } = session;
  const [first, last] = [shown[0], shown.at(-1)];
  const readings = await readingsOf(session);
  if (!first || !last || readingOf(readings, policy, last)) return;
  const { step } = last;
  const permits = answer?.permits.map((permit, at) => ({
    ...permit,
    id: `${step}.model.${policy.hash.slice(0, 8)}.${at}`,
  }));
  const kept = readings.filter((reading) => reading.step >= first.step).slice(1 - MAX_READINGS);
  state.readings = await session.keep([...kept, { step, policy: policy.hash, permits, assent: answer?.assent }]);
  if (answer) {
    // The model has read those messages anew, so a ban of its own that it leaves out was lifted. Older ones stay.
    const mayLift = readings.every((reading) => reading.step < step && reading.policy === policy.hash);
    const isReread = ({ byModel, step: bannedAt = 0 }: { byModel?: true; step?: number | undefined }) =>
      mayLift && byModel && bannedAt >= first.step;
    state.bans = (await bansOf(session, policy)).filter((ban) => !isReread(ban));
    await addBans(session, policy, { bans: answer.bans });
  }
  await session.save();
}
