import type { Decision } from "../../decision/decision.js";
import { InterceptError } from "../../decision/errors.js";
import { type Reason, reason } from "../../decision/reason.js";
import { own } from "../../policy/json-record.js";
import type { Policy } from "../../policy/policy.js";
import { MAX_TARGETS, describeCall } from "../../tools/call.js";
import { MAX_ARGUMENT_CHARACTERS, MAX_DEPTH, MAX_RESULT_CHARACTERS, boundedJson } from "../../tools/json-values.js";
import { type CallFacts, keyOfRule } from "../../decide/permits/judge-call.js";
import { UNKNOWN_SESSION } from "../../decide/permits/session.js";
import { asksForCode, isFailure, isOnlyAddresses, secretsIn, structureOf, vouchedIn } from "../../tools/results.js";
import { StoreFault } from "../../store/connection.js";
import { commit, refuse } from "../ledger/commit.js";
import type { Engine } from "../engine.js";
import { useAcceptance } from "../ledger/holds.js";
import { readInput } from "../../api/input.js";
import type { Proposal } from "../proposal.js";
import { type Observation, type ToolCall, callSchema, observationSchema } from "../../api/schemas/sessions.js";
import { askAboutCall } from "./ask-model.js";
import { addContent, addVouched, guard } from "./content.js";
import { addResult } from "./listing.js";
import { StoredSession } from "./stored-session.js";

export { UNKNOWN_SESSION };

/** Keyed, because arguments may be secret. One acceptance covers exactly this. */
const keyOfCall = ({ transaction, row }: StoredSession, { tool, cwd }: ToolCall, args: string | undefined) =>
  transaction.keyedHash(`${JSON.stringify([row.id, tool, cwd])}${args}`);

const argumentsOf = ({ args }: ToolCall) => boundedJson(args ?? {}, MAX_ARGUMENT_CHARACTERS);

export async function authorize(engine: Engine, sessionId: string, input: ToolCall): Promise<Decision> {
  const call = readInput(callSchema, input, "call");
  let proposal: Proposal | Reason;
  let agentId: string | undefined;
  try {
    proposal = await propose(engine, sessionId, call, (agent) => engine.policies.find((agentId = agent)));
    if (!("code" in proposal)) await askAboutCall(engine, proposal);
  } catch (error) {
    proposal = reason("SYS_STORE", error instanceof StoreFault ? error.message : "The session could not be read.");
  }
  return "code" in proposal ? refuse(engine, proposal, agentId) : commit(engine, proposal);
}

export async function propose(
  engine: Engine,
  sessionId: string,
  input: ToolCall,
  policyOf: (agent: string) => Policy | undefined,
): Promise<Proposal | Reason> {
  const { tool, callId, cwd, hold } = input;
  const args = argumentsOf(input);
  const found = await engine.store.read(async (transaction) => {
    const session = await StoredSession.find(transaction, sessionId);
    if (!session) return undefined;
    const actionKey = keyOfCall(session, input, args);
    const retry = callId && `${actionKey}${transaction.keyedHash(callId).slice(0, 16)}`;
    return { agent: session.row.agent, actionKey, retry };
  });
  const policy = found && policyOf(found.agent);
  if (!policy) return UNKNOWN_SESSION;

  const { actionKey, retry } = found;
  const rule = own(policy.tools, tool);
  // The call is judged from its own copy, which the caller cannot change meanwhile.
  const call = rule && args !== undefined ? { ...describeCall(tool, rule, JSON.parse(args)), cwd } : undefined;
  const tooLarge = args === undefined || (call?.targets.length ?? 0) > MAX_TARGETS;
  const facts: CallFacts = {
    retry,
    given: hold ? [reason(hold.code, hold.message)] : [],
    ...(rule && { tool, rule: keyOfRule(rule) }),
  };
  if (tooLarge) {
    const limits = `${MAX_ARGUMENT_CHARACTERS} characters, ${MAX_DEPTH} levels or ${MAX_TARGETS} targets`;
    facts.given.push(reason("PROV_INPUT_TOO_LARGE", `The arguments are past the limit of ${limits}.`));
  }
  const summary = `Call ${rule ? tool : "an undeclared tool"}`;
  const secrets: Record<string, string> = { call: JSON.stringify({ tool, callId, cwd, hold }), args: args ?? "null" };
  if (call && !tooLarge && call.targets.length > 0)
    secrets.targets = JSON.stringify(call.targets.map(({ value }) => value));

  const isPlainRead = rule?.effect === "read" && Object.keys(rule.targets).length === 0;
  return {
    policy,
    subject: { kind: "tool_call", sessionId, summary, facts, secrets },
    facts: {
      actionKey,
      sessionId,
      given: [],
      call: { facts, call: tooLarge || isPlainRead ? undefined : call },
    },
    undeclaredTool: rule ? undefined : tool,
    unread: tooLarge ? { tool: facts.tool } : undefined,
  };
}

export async function observe(engine: Engine, sessionId: string, input: Observation): Promise<void> {
  const observation = readInput(observationSchema, input, "observation");
  const { tool, result } = observation;
  const args = argumentsOf(observation);
  const json = boundedJson(result, MAX_RESULT_CHARACTERS + 1);
  const text = result === undefined || json === undefined ? undefined : typeof result === "string" ? result : json;
  const structure =
    text === undefined ? undefined : structureOf(typeof result === "string" ? result : JSON.parse(text));

  await engine.store.transaction(async (transaction) => {
    const session = await StoredSession.require(transaction, sessionId);
    const policy = engine.policies.require(session.row.agent);
    const rule = own(policy.tools, tool);
    const declared = rule && tool;
    const isUnprompted =
      session.state.seesAll === true && (!session.state.taint || session.state.hasOnlyAddresses === true);
    const step = await addContent(session, "tool", text, rule?.trusted === true && json !== undefined, declared);
    if (isUnprompted && rule?.records === "directory" && isOnlyAddresses(structure))
      session.state.hasOnlyAddresses = true;
    if (rule) await addVouched(session, policy, vouchedIn(rule, structure), tool, step);
    const given: unknown = JSON.parse(args ?? "null");
    const call = rule && args !== undefined ? describeCall(tool, rule, given) : undefined;
    if (call && text)
      await addResult(session, policy, {
        call,
        args: given,
        text,
        isText: typeof result === "string",
        structure,
        step,
        isUnprompted,
      });
    await guard(session, secretsIn(rule, structure), { from: "tool", tool: declared, step });

    const actionKey = keyOfCall(session, observation, args);
    const { state } = session;
    const held = state.held.find((each) => each.actionKey === actionKey);
    const isAccepted =
      state.everHeld && (await useAcceptance(transaction, { agentId: policy.agent, actionKey, sessionId }));
    if (isAccepted) session.approve(held?.targets ?? []);
    session.spend(held?.uses ?? []);
    if (call?.name !== undefined && call.stakes !== "none")
      state.awaitsCode = (isAccepted || !held) && asksForCode(call, text ?? "") ? step : undefined;
    // A change that failed may be tried again. A payment or a message may have gone out all the same.
    if (call?.name === "update" && call.sums.length === 0 && isFailure(structure))
      state.uses = state.uses.filter((use) => use.running !== actionKey && !held?.uses.includes(use));
    state.held = state.held.filter((each) => each.actionKey !== actionKey);
    // Once a call has run, asking again is no retry, and a transaction is no part of it.
    for (const use of state.uses) {
      if (use.retry?.startsWith(actionKey)) delete use.retry;
      if (use.running === actionKey) delete use.running;
    }
    await session.save();
  });
  if (json === undefined) {
    throw new InterceptError(
      "invalid_input",
      `The result is past the limit of ${MAX_RESULT_CHARACTERS} characters or ${MAX_DEPTH} levels. Do not show it to the model.`,
    );
  }
}
