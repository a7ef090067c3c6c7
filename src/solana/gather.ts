import { merged } from "../decision/merged.js";
import { DEVNET_USDC_MINT, onDevnet } from "../policy/devnet.js";
import { type Policy, isFeeRecipient } from "../policy/policy.js";
import type { Address } from "../registry/address.js";
import { GENESIS_HASHES } from "../registry/clusters.js";
import { PROGRAMS } from "../registry/programs.js";
import { SOL_MINT } from "../registry/tokens.js";
import { type Balances, readBalances } from "./chain/balances.js";
import { isBlockhashLive } from "./chain/blockhash.js";
import { readAccounts } from "./chain/calls.js";
import { NodeFault } from "./chain/faults.js";
import type { ChainObservation } from "./chain/observation.js";
import { Observer } from "./chain/observer.js";
import type { Rpc } from "./chain/rpc.js";
import { contradiction } from "./effects/contradictions.js";
import { describe } from "./effects/describe.js";
import type { Effects } from "./effects/effects.js";
import type { PriceSource, Prices } from "./prices/source.js";
import { isTokenProgram } from "./programs/account-state.js";
import type { Mint } from "./programs/mint.js";
import type { Transaction } from "./wire/decode.js";

const SOL: Mint = { decimals: 9, multiplier: 1, powers: [] };
const ONE_DOLLAR = { usd: 1, outflowUsd: 1 };

/** How many of a policy's assets and payees are read on speculation. Others cost a round trip when they turn up. */
const MAX_LIKELY = 24;

export interface Gathered {
  observation: ChainObservation;
  effects: Effects;
  prices: Prices;
  /** Of the listed assets, where the policy limits the portfolio. */
  balances?: Balances;
  /** Whether it can land on devnet and nowhere else. */
  isDevnet: boolean;
}

interface GatherOptions {
  wallet: Address;
  /** Mints that the intent names. */
  mentionedMints: readonly Address[];
  /** Payees that the intent names. */
  mentionedPayees: readonly Address[];
  /** Further accounts to read with the simulation. */
  also: readonly Address[];
  /** Whether these bytes were found to be devnet's before, while their blockhash lived. */
  wasDevnet?: boolean;
  /** For a wallet that signs through a multisig: shows the simulation as the wallet's own transaction. */
  unwrap?: (observation: ChainObservation) => ChainObservation;
}

/** All the I/O that judging a transaction needs. */
export class Gatherer {
  readonly #observer: Observer;

  constructor(
    private readonly rpc: Rpc,
    private readonly priceSource: PriceSource,
  ) {
    this.#observer = new Observer(rpc);
  }

  /** A simulation alone, for bytes whose effects were judged in another form. */
  simulate(transaction: Transaction): Promise<ChainObservation> {
    return this.#observer.observe(transaction, { also: [], likelyMints: [], deadline: this.rpc.deadline() });
  }

  async gather(transaction: Transaction, given: Policy, options: GatherOptions): Promise<Gathered> {
    const { wallet, mentionedMints, also, unwrap } = options;
    const deadline = this.rpc.deadline();
    const servesDevnet = this.#servesDevnet();
    // A simulation replaces the blockhash, so a devnet node would run a transaction for mainnet all the same.
    const isDevnet =
      servesDevnet &&
      (options.wasDevnet === true || (await isBlockhashLive(this.rpc, transaction.blockhash, deadline)));
    const policy = isDevnet ? onDevnet(given) : given;
    const isPriced = (mint: Address) => !isDevnet || mint !== DEVNET_USDC_MINT;

    const likely = [...new Set([SOL_MINT, ...mentionedMints, ...policy.listedMints])].slice(0, MAX_LIKELY);
    const lookup = this.priceSource.start(likely.filter(isPriced), policy, deadline);
    const watchesPortfolio = policy.risk.maxAssetShareBps !== undefined || policy.risk.maxDrawdown !== undefined;
    const [simulated, balances] = await Promise.all([
      this.#observer.observe(transaction, {
        wallet,
        listed: policy.listedPrograms,
        assertions: also.includes(PROGRAMS.lighthouse.lighthouse) ? assertionsUnder(policy) : undefined,
        also: [...lookup.accounts, ...also, ...likelyPayees(transaction, policy, options.mentionedPayees)],
        likelyMints: likely.slice(1),
        deadline,
      }),
      watchesPortfolio ? readBalances(this.rpc, wallet, policy.listedMints, deadline) : undefined,
    ]);
    // A node says which cluster it serves with its first answer.
    if (this.#servesDevnet() !== servesDevnet) return this.gather(transaction, given, options);
    const observation = unwrap?.(simulated) ?? simulated;
    const { provenDecimals = [], ...description } = await this.#describe(observation, wallet, policy, deadline);

    const traded = new Set(
      description.actions.flatMap((action) => [action.in?.mint ?? [], action.out?.mint ?? []].flat()),
    );
    if (servesDevnet && !isDevnet && traded.has(DEVNET_USDC_MINT) && !policy.listedMints.has(DEVNET_USDC_MINT)) {
      throw new NodeFault("serves devnet, where this transaction's blockhash is unknown or has expired");
    }
    const valued = [...new Set([SOL_MINT, ...traded, ...(balances ? policy.listedMints : [])])];
    const named = [...new Set([...valued, ...Object.keys(description.net)])].filter((mint) => mint !== SOL_MINT);
    const [mints, prices] = await Promise.all([
      this.#observer.mints(named, observation, deadline),
      lookup.finish(valued.filter(isPriced), observation.before),
    ]);
    if (isDevnet) prices[DEVNET_USDC_MINT] = ONE_DOLLAR;
    for (const [mint, decimals] of provenDecimals) {
      if ((mints.get(mint)?.decimals ?? decimals) === decimals) continue;
      this.#observer.forgetMint(mint);
      throw contradiction(mint);
    }
    mints.set(SOL_MINT, SOL);
    for (const mint of traded) {
      if (!mints.has(mint))
        description.findings.push({ kind: "unexplained", text: `moves ${mint}, a mint that we cannot read` });
    }
    const effects = merged(description, { mints: Object.fromEntries(mints) });
    return { observation, effects, prices, balances, isDevnet };
  }

  /** A token payment need not name its payee, who must be read to tell whether they can spend it. */
  async #describe(observation: ChainObservation, wallet: Address, policy: Policy, deadline: number) {
    const description = describe(observation, wallet, policy.listedPrograms);
    const unread = description.actions.flatMap(({ to, platformFee }) =>
      to === undefined || platformFee || isFeeRecipient(policy, to) || observation.before.has(to) ? [] : to,
    );
    if (unread.length === 0) return description;
    const payees = await readAccounts(this.rpc, [...new Set(unread)], deadline);
    return describe(
      { ...observation, before: new Map([...observation.before, ...payees]) },
      wallet,
      policy.listedPrograms,
    );
  }

  #servesDevnet(): boolean {
    return this.rpc.genesisHash === GENESIS_HASHES.devnet;
  }
}

function likelyPayees({ instructions, staticKeys }: Transaction, policy: Policy, mentioned: readonly Address[]) {
  const movesTokens = instructions.some(({ programIndex }) => isTokenProgram(staticKeys[programIndex] ?? ""));
  return movesTokens ? (mentioned.length > 0 ? mentioned : [...policy.allowedDestinations].slice(0, MAX_LIKELY)) : [];
}

const assertionsUnder = ({ signing }: Policy) => (signing.assertions === "required" ? "required" : "where possible");
