import type { Address } from "../registry/address.js";
import { SOL_MINT } from "../registry/tokens.js";
import type { Account } from "../solana/account.js";
import { least, total } from "../solana/amounts.js";
import type { ChainObservation } from "../solana/chain/observation.js";
import type { Action, Effects } from "../solana/effects/effects.js";
import { holdingOf, isOurs, isSpendable } from "../solana/effects/holding.js";

/** The least that an account's balance may change by. Amounts leave the network fee out. */
export interface BalanceBound {
  account: Address;
  /** Whether its balance is tokens, not lamports. */
  isToken: boolean;
  /** Absent for a token account that the transaction makes. */
  opening?: bigint | undefined;
  leastChange: bigint;
}

/** The worst that a judged transaction may do to one of the wallet's accounts. */
export interface Bound extends BalanceBound {
  /** As the simulation left it. */
  state: Account | null;
  /** The asset that the wallet can spend from it, if any. */
  mint: Address | undefined;
  /** In the simulation. */
  change: bigint;
}

/** Interest accrues by the second, and a lender's instructions state no bound on it. One part in this many. */
const INTEREST_MARGIN = 1000n;
const interestOn = (amount: bigint) => amount / INTEREST_MARGIN + 1n;

/** How much worse than simulated an action may turn out in this asset. */
function toleranceOf({ action, in: outflow, out: inflow }: Action, mint: Address): bigint {
  let tolerance = 0n;
  if (outflow?.mint === mint)
    tolerance += outflow.max - outflow.amount + (action === "repay" ? interestOn(outflow.amount) : 0n);
  if (inflow?.mint === mint)
    tolerance += inflow.amount - inflow.min + (action === "swap" ? 0n : interestOn(inflow.amount));
  return tolerance;
}

const sizeOf = ({ isToken, change }: Pick<Bound, "isToken" | "change">) =>
  isToken ? 2n * (change < 0n ? -change : change) : 1n;

/**
 * One for each account that is the wallet's when the transaction ends, and that it can change. With `isBinding`, the
 * accounts of one asset cannot do worse than the actions even when taken together.
 */
export function boundsOf(observation: ChainObservation, { wallet, actions }: Effects, isBinding = false): Bound[] {
  const { before, after, clock, feePayer, fee } = observation;
  const own = [...after].flatMap(([account, state]) => {
    const { holder, token, lamports } = holdingOf(account, state, wallet, clock);
    if (!isOurs(holder)) return [];
    const start = holdingOf(account, before.get(account), wallet, clock);
    const opening = token ? (start.token?.mint === token.mint ? start.token.amount : undefined) : start.lamports;
    const change = (token?.amount ?? lamports) - (opening ?? 0n) + (account === feePayer ? fee.least : 0n);
    const mint = isSpendable(holder) ? holder.mint : undefined;
    return { account, state, isToken: token !== undefined, opening, change, mint };
  });

  const largestFirst = own.toSorted((a, b) => Number(sizeOf(b) - sizeOf(a)));
  return own.map((bound) => {
    const { isToken, change, mint } = bound;
    if (mint === undefined) return { leastChange: change, ...bound };
    // The tolerance belongs to the token account that trades, and to the wallet itself only if there is none.
    const trading = own.some((each) => each.mint === mint && each.isToken && each.change !== 0n);
    const isTolerant = isBinding
      ? bound === largestFirst.find((each) => each.mint === mint)
      : !trading || (isToken && change !== 0n);
    const tolerance = isTolerant ? total(actions, (action) => toleranceOf(action, mint)) : 0n;
    // Dust that a route happens to leave is not a guaranteed output.
    const isPromised = mint === SOL_MINT || actions.some(({ out }) => out?.mint === mint);
    return { leastChange: isPromised ? change - tolerance : least(change - tolerance, 0n), ...bound };
  });
}
