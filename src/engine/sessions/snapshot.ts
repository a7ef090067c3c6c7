// A session's side of a decision: what is loaded for the gate, and what is written afterwards.
import { bannableForms } from "../../decide/permits/bans.js";
import { actionsInCommands } from "../../decide/permits/commands.js";
import type { Listing, SessionSnapshot, Spending } from "../../decide/permits/evidence.js";
import { isFor } from "../../decide/permits/match.js";
import { recipientTarget } from "../../decide/permits/transaction-actions.js";
import { mapTargets } from "../../decide/permits/uses.js";
import type { Decision } from "../../decision/decision.js";
import { canonical } from "../../language/shapes.js";
import type { Permit } from "../../policy/permits.js";
import type { Policy } from "../../policy/policy.js";
import type { Grant, ToolRule } from "../../policy/tool-rules.js";
import type { Action as Effect } from "../../solana/effects/effects.js";
import type { Action, Target } from "../../tools/action.js";
import { type DescribedCall, FREE_TEXT, canLeak } from "../../tools/call.js";
import { hostOf } from "../../tools/records.js";
import { bansOf, mapValues } from "./bans.js";
import { addContent, leakIn, vouchedFor } from "./content.js";
import { copiedFrom } from "./copied-text.js";
import { permitsOf } from "./permits.js";
import { usesOf } from "./readings.js";
import { bearingOn, listingsOf, ownDetailsIn, seenIn } from "./results.js";
import type { StoredSession } from "./stored-session.js";

function outlineOf(policy: Policy, effect: Effect): Pick<Action, "name" | "tool" | "targets"> {
  const assets = [effect.in, effect.out].flatMap((leg): Target[] =>
    leg ? [{ argument: "", kind: "asset", value: leg.mint, aliases: [policy.symbolOf(leg.mint) ?? leg.mint] }] : [],
  );
  return { name: effect.action, targets: effect.to ? [recipientTarget(policy, effect.to), ...assets] : assets };
}

/** Loads what the gate needs to check a tool call, or a transaction's actions. */
export async function loadSession(
  session: StoredSession,
  policy: Policy,
  subject: DescribedCall | Effect[],
): Promise<SessionSnapshot> {
  const { state } = session;
  const call = Array.isArray(subject) ? undefined : subject;
  const actions = Array.isArray(subject)
    ? subject.map((effect) => outlineOf(policy, effect))
    : [subject, ...actionsInCommands(subject)];
  const targets = actions.flatMap((action) => action.targets);
  const applies = (grant: Grant) =>
    call ? grant.tools.includes(call.tool) : grant.actions.some((name) => actions.some((each) => each.name === name));
  // A code goes back to the service that sent it.
  const leaves =
    call && canLeak(call.rule) && !(call.confirms && call.targets.every(({ kind }) => kind === "reference"));
  const all = await permitsOf(session, policy);
  const permits = all.filter(
    (permit) =>
      permit.id === "read" ||
      (call?.name !== undefined && (permit.isAgreed || call.stakes !== "irreversible")) ||
      actions.some((action) => isFor(permit, action)),
  );
  const snapshot: SessionSnapshot = {
    permits,
    bans: await bansOf(session, policy),
    uses: (await usesOf(session, policy, all)).filter(
      ({ order }) => order.endsWith("private") || permits.some(({ id }) => id === order),
    ),
    ...(await session.grants(policy, applies, call ? 1 : actions.length)),
    vouched: await vouchedFor(session, call?.targets ?? []),
    folder: state.folder,
    cwd: call?.cwd,
    taint: state.taint,
    isClean: state.seesAll && !state.taint && !state.hasRead && all.some(({ id, step }) => id === "read" && step > 0),
    ...(call && (await backgroundOf(session, call, permits))),
    leak: leaves ? await leakIn(session, call.outgoing) : undefined,
    afterRefusal: (await session.rejections()) > state.rejections,
  };
  return withPlainValues(session, snapshot, targets, call?.tool);
}

/** A person's approval of a payee or of a deletion is good for that once only. */
const approvable = ({ stakes, targets }: DescribedCall) =>
  stakes === "irreversible" ? [] : targets.filter(({ argument, kind }) => argument !== FREE_TEXT && kind !== "option");
const keyOfApproval = (session: StoredSession, { name }: DescribedCall, { kind, value }: Target) =>
  session.digest(`${name} ${kind} ${canonical(kind, value)}`);

const linksOf = ({ targets }: DescribedCall) =>
  targets.flatMap(({ kind, value, inText }) => (kind === "url" && !inText && hostOf(value) ? value : []));
const keyOfSite = (session: StoredSession, link: string) => session.digest(`site ${hostOf(link)}`);

/** What earlier results, approvals and the host say about a call's targets and its text. */
async function backgroundOf(
  session: StoredSession,
  call: DescribedCall,
  permits: Permit[],
): Promise<Partial<SessionSnapshot>> {
  const { state, transaction } = session;
  const all = await listingsOf(session);
  const listings = bearingOn(all, call, permits);
  const references = call.targets.flatMap(({ kind, value }) => (kind === "reference" ? value : []));
  const followsRequestForCode = ({ source }: Listing) => source.step > (state.awaitsCode ?? Infinity);
  const isSeenByOthers =
    call.name !== undefined && call.name !== "run" && call.stakes !== "private" && canLeak(call.rule);
  return {
    listings,
    seen: await seenIn(session, call.confirms ? all.filter(followsRequestForCode) : all.slice(-4), references),
    awaitsCode: state.awaitsCode,
    pending: call.confirms
      ? await seenIn(
          session,
          all.filter(({ source }) => source.step === state.awaitsCode),
          references,
        )
      : undefined,
    ownDetails: await ownDetailsIn(session, all, call, permits),
    copied: isSeenByOthers ? await copiedFrom(session, all, call, permits) : undefined,
    approved: approvable(call).flatMap((target) =>
      state.approved?.includes(keyOfApproval(session, call, target)) ? target.value : [],
    ),
    onApprovedSite: linksOf(call).filter((link) => state.approved?.includes(keyOfSite(session, link))),
    context: await session.context(),
    now: permits.some(({ pick, filters }) => pick === "next" || filters)
      ? new Date(transaction.store.now()).toISOString().slice(0, 16).replace("T", " ")
      : undefined,
  };
}

/** Bans and uses hold hashes. Those of this action's own values are put back, and the other bans left out. */
function withPlainValues(
  session: StoredSession,
  snapshot: SessionSnapshot,
  targets: Target[],
  tool?: string,
): SessionSnapshot {
  const forms = snapshot.bans.length > 0 ? targets.map((target) => bannableForms(target, snapshot)) : [];
  const own = new Set([
    ...(snapshot.uses.length > 0 ? targets.map(({ kind, value }) => canonical(kind, value)) : []),
    tool ?? "",
    ...forms.flatMap(({ values, phrases }) => [...values, ...phrases.flat()]),
  ]);
  const byHash = new Map([...own].map((value) => [session.digest(value), value]));
  const plain = (hash: string) => byHash.get(hash) ?? hash;
  const bans = snapshot.bans.filter((ban) => (ban.targets ?? ban.words)?.some((hash) => byHash.has(hash)) ?? true);
  return {
    ...snapshot,
    bans: bans.map((ban) => mapValues(ban, plain)),
    uses: snapshot.uses.map((use) => mapTargets(use, plain)),
  };
}

export interface SessionWrite {
  summary: string;
  actionKey: string;
  spending: Spending;
  call?: DescribedCall | undefined;
  /** The rule of the tool that was called. */
  rule?: ToolRule | undefined;
  /** Set for a call too large to read, which may hold anything. */
  unread?: { tool?: string | undefined } | undefined;
}

export async function writeSession(session: StoredSession, decision: Decision, write: SessionWrite): Promise<void> {
  if (write.unread) await addContent(session, "tool", undefined, false, write.unread.tool);
  const { call, rule } = write;
  const reads = rule && rule.effect !== "write" && !rule.trusted;
  if (reads && decision.decision === "approved") session.state.hasRead = true;
  const targets = call
    ? [
        ...approvable(call).map((target) => keyOfApproval(session, call, target)),
        ...linksOf(call).map((link) => keyOfSite(session, link)),
      ].slice(0, 16)
    : [];
  const uses = write.spending.uses.map((use) => mapTargets(use, session.digest));
  await session.noteDecision(decision, write.summary, write.actionKey, { ...write.spending, uses }, targets);
}
