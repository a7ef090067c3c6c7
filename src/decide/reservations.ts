// The life of a reservation: made on approval, exposed by a signature, and settled by what the chain shows.
import { merged } from "../decision/merged.js";
import { DAY_MS, MINUTE_MS } from "../decision/time.js";
import type { Policy } from "../policy/policy.js";
import type { Landing } from "./facts.js";
import { type Charge, NEVER, bucketFor, windowOf } from "./meters.js";
import type { ChainStatus, LimitState, Reservation } from "./state.js";

/** How long an approval may wait for our signature. A blockhash does not live as long. */
const SIGNING_WINDOW_MS = 2 * MINUTE_MS;
/** No transaction is finalized sooner. */
export const FIRST_CHECK_MS = 15_000;
/** Whatever a node says, a day after this is still a date. */
const LAST_TIME = 8e15;

const countsFees = (meter: string): boolean => !/^(?:unlisted|recipient)/.test(meter);

/** A reservation's `freesAt` is the end of its day. A longer window ends that much later. */
export const freesAtOn = (meter: string, { freesAt }: Reservation): number =>
  freesAt === NEVER ? NEVER : freesAt + windowOf(meter) - DAY_MS;

/** An advisory wallet that wanted to cheat could skip us altogether. Any other fee payer may have signed twice. */
export const signsOnce = ({ mode, wallet }: Policy, feePayer: string | undefined): boolean =>
  mode === "advisory" && wallet !== undefined && feePayer === wallet;

export function reservationFor(
  policy: Policy,
  landing: Landing,
  { amounts, fees }: Pick<Reservation, "amounts" | "fees">,
  { now, reservation: was }: LimitState,
): Reservation {
  const { messageHash, blockhash, nonceAccount, slot, clusterTime = now } = landing;
  const exposed = !landing.needsUs || was?.exposed === true;
  const signature = was?.trace?.signature ?? landing.signature;
  const hasTwoIds = landing.signature !== undefined && landing.signature !== signature;
  const signBy = exposed ? undefined : now + SIGNING_WINDOW_MS;
  // Dated by the later of our clock and the cluster's, so that neither can shorten a day by being wrong.
  const spentAt = Math.max(now, Math.min(clusterTime, LAST_TIME));
  const first = was?.trace ?? { slot, seenAt: now };
  return {
    agent: policy.agent,
    messageHash,
    freesAt: nonceAccount ? NEVER : bucketFor(spentAt + DAY_MS),
    checkAt: signBy ?? (signature || nonceAccount ? (was?.checkAt ?? now + FIRST_CHECK_MS) : null),
    amounts,
    fees: Math.max(fees, was?.fees ?? 0),
    trace: {
      blockhash,
      nonceAccount,
      signature,
      slot: Math.min(slot, first.slot),
      seenAt: Math.min(now, first.seenAt),
    },
    soleId: was ? was.soleId && !hasTwoIds : signsOnce(policy, landing.feePayer),
    signBy,
    exposed,
  };
}

/** What moves the meters from one state of a reservation to the next. */
export function chargesBetween(was: Reservation | undefined, next: Reservation): Charge[] {
  const charges = Object.keys(merged(was?.amounts ?? {}, next.amounts)).flatMap((meter) => {
    const [before, after] = [was?.amounts[meter] ?? 0, next.amounts[meter] ?? 0];
    if (!was || was.freesAt === next.freesAt) return [{ meter, at: freesAtOn(meter, next), amount: after - before }];
    return [
      { meter, at: freesAtOn(meter, was), amount: -before },
      { meter, at: freesAtOn(meter, next), amount: after },
    ];
  });
  return charges.filter(({ amount }) => amount !== 0);
}

export interface TransactionId {
  /** The fee payer's signature, if it is known and was verified. */
  signature?: string | undefined;
  /** Whether the message can have no other id, as when we made that signature ourselves. */
  soleId?: boolean;
}

/** The reservation of a message that is now signed. Nothing if it has lapsed, and then it must not be signed. */
export function asSigned(was: Reservation | undefined, id: TransactionId, now: number): Reservation | undefined {
  if (!was?.trace || now >= (was.exposed ? was.freesAt : (was.signBy ?? 0))) return undefined;
  const signature = was.trace.signature ?? id.signature;
  const isSameId = id.signature === undefined || id.signature === signature;
  const soleId = isSameId && (was.soleId || id.soleId === true);
  const checkAt = now + FIRST_CHECK_MS;
  return { ...was, trace: { ...was.trace, signature }, soleId, checkAt, signBy: undefined, exposed: true };
}

export type Settlement = "failed" | "absent" | "unsigned" | "ended";

export function settlementOf(was: Reservation, chain: ChainStatus | undefined, now: number): Settlement | undefined {
  if (!was.exposed) return now >= (was.signBy ?? 0) ? "unsigned" : undefined;
  if (!chain?.isFinal) return undefined;
  // A message runs once, whoever signs it, so a failure under one id is a failure under all.
  if (chain.status === "failed") return "failed";
  if (chain.status === "expired" && was.soleId) return "absent";
  return was.freesAt === NEVER ? "ended" : undefined;
}

export function asSettled(was: Reservation, settlement: Settlement, now: number): Reservation {
  const fees = Object.entries(was.amounts)
    .filter(([meter]) => settlement === "failed" && countsFees(meter))
    .map(([meter, amount]) => [meter, Math.min(amount, was.fees)] as const);
  return {
    ...was,
    amounts: settlement === "ended" ? was.amounts : Object.fromEntries(fees),
    freesAt: was.freesAt === NEVER ? bucketFor(now + DAY_MS) : was.freesAt,
    checkAt: null,
    signBy: undefined,
    released: settlement !== "ended",
  };
}
