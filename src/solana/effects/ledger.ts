import type { Address } from "../../registry/address.js";
import { SOL_MINT } from "../../registry/tokens.js";
import { ACCOUNT_OVERHEAD_BYTES } from "../account.js";
import type { ChainObservation } from "../chain/observation.js";
import { NodeFault } from "../chain/faults.js";
import { isWrappedSol } from "../programs/account-state.js";
import type { Caution, Finding } from "./effects.js";
import { type Flow, type Holder, type Holding, holdingOf, isOurs, foreignAuthority } from "./holding.js";

/** A delegation or deactivation of stake, which moves no lamports. */
export interface StakeEvent {
  step: number;
  action: "stake" | "unstake";
  holder: Holder;
  lamports: bigint;
}

/** Tracks the accounts of one transaction through its instructions, and collects flows and findings. */
export class Ledger {
  readonly holdings = new Map<Address, Holding>();
  readonly flows: Flow[] = [];
  readonly stakeEvents: StakeEvent[] = [];
  readonly findings: Finding[] = [];
  readonly cautions: Caution[] = [];
  /** Stake accounts that a venue's instruction takes whole. `isGiven` once the wallet has begun to hand one over. */
  readonly stakeDeposits = new Map<Address, { step: number; via?: Address; isGiven?: boolean }>();
  /** Accounts that have a finding, so that the comparison of states does not report them again. */
  readonly reported = new Set<Address>();
  /** Accounts with venues whose rent is the wallet's, each with the step that claims it. */
  readonly ownAccounts = new Map<Address, number>();
  /** Those of them that a step opens and does nothing else with, so that all it pays into them is rent. */
  readonly openedAccounts = new Set<Address>();
  /** Accounts that a venue closes to the wallet, each with the last step that does. */
  readonly closedAccounts = new Map<Address, number>();
  /** Set during a swap whose program unwraps the output through an account of its own. */
  unwrapping?: { account: Address; via: Address };
  /** By mint, as transfers that succeeded state them. */
  readonly decimals = new Map<Address, number>();
  /** The top-level instruction that is being followed. */
  step = 0;

  constructor(
    readonly observation: ChainObservation,
    readonly wallet: Address,
  ) {
    for (const key of observation.keys) this.holdings.set(key, this.opening(key));
  }

  opening(address: Address): Holding {
    return holdingOf(address, this.observation.before.get(address), this.wallet, this.observation.clock);
  }

  /** Only a faulty node can report an account that the transaction does not name. */
  at(address: Address): Holding {
    const holding = this.holdings.get(address);
    if (!holding) throw new NodeFault("reports a call on an account that is not in the transaction");
    return holding;
  }

  rentFor(space: number): bigint {
    return BigInt(space + ACCOUNT_OVERHEAD_BYTES) * this.observation.rentPerByte;
  }

  report(kind: Finding["kind"], account: Address, text: string): void {
    this.reported.add(account);
    if (!this.findings.some((finding) => finding.text === text)) this.findings.push({ kind, text });
  }

  addOwnAccounts(accounts: readonly Address[] = [], step = this.step): void {
    for (const account of accounts) this.ownAccounts.set(account, step);
  }

  caution(caution: Caution): void {
    if (!this.cautions.some(({ text }) => text === caution.text)) this.cautions.push(caution);
  }

  /** `as` stands in for the source's holder where the wallet draws on an account that is not its own. */
  moveLamports(from: Holding, to: Holding, amount: bigint, as: Holder = from.holder): void {
    from.lamports -= amount;
    to.lamports += amount;
    if (from === to) return;
    this.record({
      mint: SOL_MINT,
      amount,
      received: amount,
      from: as,
      to: this.receiver(as, to, true),
      isLamports: true,
    });
  }

  record({ mint, amount, received, from, to, isLamports }: Omit<Flow, "step">): void {
    if (amount > 0n) this.flows.push({ step: this.step, mint, amount, received, from, to, isLamports });
  }

  /** Who a payment into this account counts as going to. If someone else can empty it, that is who. */
  receiver(from: Holder | undefined, { holder, token, stake }: Holding, isLamports: boolean): Holder {
    if (!isOurs(holder)) return holder;
    const holdsLamports = isLamports || (token && isWrappedSol(token.mint));
    const controllers = [
      holdsLamports ? token?.closeAuthority : undefined,
      // What a venue pays into an account with a standing approval is the wallet's own earlier choice.
      isOurs(from) && token?.allowance && !this.holdings.get(holder.account)?.approvedHere ? token.delegate : undefined,
      foreignAuthority(stake, this.wallet),
      // A nonce account's own key can spend its lamports on fees, whoever its authority is.
      holder.role === "nonce" ? holder.account : undefined,
    ];
    const controller = controllers.find((address) => address !== undefined && address !== this.wallet);
    return controller ? { ...holder, owner: controller, role: undefined } : holder;
  }

  /** Who a venue's payout into this account goes to. */
  receiverAt(address: Address): Holder {
    return this.receiver(undefined, this.at(address), false);
  }

  /** After an account is emptied, whatever is made at its address is another account. */
  close(address: Address): void {
    this.holdings.set(address, holdingOf(address, null, this.wallet, this.observation.clock));
  }
}
