import { SOL_MINT } from "../../registry/tokens.js";
import { most } from "../amounts.js";
import { isTokenProgram, isWrappedSol } from "../programs/account-state.js";
import { type Mint, mintOf, transferFeeOf } from "../programs/mint.js";
import type { Operation, OperationOf, TokenAuthority } from "../programs/operation.js";
import { type Holder, type Holding, assetOf, isOurs } from "./holding.js";
import type { Ledger } from "./ledger.js";

export function openTokens(ledger: Ledger, { account, mint, owner }: OperationOf<"openTokens">): void {
  const holding = ledger.at(account);
  holding.token = {
    mint,
    owner,
    amount: 0n,
    delegate: undefined,
    frozen: false,
    allowance: 0n,
    closeAuthority: undefined,
  };
  Object.assign(holding.holder, { owner, mint: assetOf(mint), role: owner === ledger.wallet ? "token" : undefined });
  sync(ledger, holding);
}

export function sync(ledger: Ledger, { token, lamports, holder }: Holding): void {
  if (token && isWrappedSol(token.mint)) token.amount = most(0n, lamports - ledger.rentFor(holder.space));
}

function mintState({ observation }: Ledger, holding: Holding): Mint | undefined {
  const account = holding.token && observation.before.get(holding.token.mint);
  return account ? mintOf(account, observation.clock) : undefined;
}

/** A signature beside a token multisig, or beside an authority that cannot sign for itself, is a vote. */
export function checkCosigning(ledger: Ledger, operation: Operation & TokenAuthority, isInner: boolean): void {
  const { authority, cosigners } = operation;
  const { wallet, observation } = ledger;
  if (authority === wallet || !cosigners.includes(wallet)) return;
  // A transfer hook's extra accounts sit in the same place, and may well include the recipient.
  const isForHook = isInner && operation.op === "moveTokens" && mintState(ledger, ledger.at(operation.from))?.hasHook;
  const isMultisig = isTokenProgram(ledger.at(authority).holder.program);
  if (!isMultisig && (isForHook || observation.signers.includes(authority))) return;
  ledger.report("control", authority, `casts the wallet's vote in the token multisig ${authority}`);
}

/** Takes tokens out of an account, and says whose they count as. */
function draw(ledger: Ledger, { token, holder }: Holding, amount: bigint, { authority }: TokenAuthority): Holder {
  if (token) {
    token.amount -= amount;
    if (token.delegate === authority) token.allowance -= amount;
    if (token.delegate === authority && token.allowance <= 0n) token.delegate = undefined;
  }
  return authority === ledger.wallet && !isOurs(holder) ? { ...holder, role: "delegated" } : holder;
}

export function moveTokens(ledger: Ledger, operation: OperationOf<"moveTokens">): void {
  const { amount } = operation;
  const [source, destination] = [ledger.at(operation.from), ledger.at(operation.to)];
  if (source === destination) return;
  const from = draw(ledger, source, amount, operation);
  const mint = (source.token ?? destination.token)?.mint;
  if (mint === undefined || !destination.token) {
    if (isOurs(from))
      ledger.report("unexplained", operation.to, `moves the wallet's tokens to ${operation.to}, which we cannot read`);
    return;
  }
  const received = amount - transferFeeOf(mintState(ledger, destination), amount);
  destination.token.amount += received;
  if (isWrappedSol(mint)) {
    source.lamports -= amount;
    destination.lamports += amount;
  }
  const to = ledger.receiver(from, destination, false);
  ledger.record({ mint: assetOf(mint), amount, received, from, to, isLamports: false });
  // A fee on a move between the wallet's own accounts is lost all the same.
  if (isOurs(from) && isOurs(to))
    ledger.record({ mint, amount: amount - received, received: 0n, from, isLamports: false });
}

export function mintTokens(ledger: Ledger, { account, mint, amount, authority }: OperationOf<"mint">): void {
  const { token, holder } = ledger.at(account);
  if (authority === ledger.wallet) ledger.report("control", mint, `uses the wallet's authority to mint ${mint}`);
  if (token) token.amount += amount;
  ledger.record({ mint, amount, received: amount, to: holder, isLamports: false });
}

export function burnTokens(ledger: Ledger, operation: OperationOf<"burn">): void {
  const holding = ledger.at(operation.account);
  const from = draw(ledger, holding, operation.amount, operation);
  ledger.record({ mint: from.mint, amount: operation.amount, received: 0n, from, isLamports: false });
}

export function approve(ledger: Ledger, operation: OperationOf<"approve" | "revoke">): void {
  const holding = ledger.at(operation.account);
  const grant = operation.op === "approve" ? operation : undefined;
  holding.approvedHere = grant !== undefined;
  if (holding.token) Object.assign(holding.token, { delegate: grant?.delegate, allowance: grant?.amount ?? 0n });
  else if (grant?.authority === ledger.wallet) {
    ledger.report(
      "delegation",
      grant.account,
      `lets ${ledger.at(grant.delegate).holder.account} spend from ${grant.account}`,
    );
  }
}

export function setTokenAuthority(
  ledger: Ledger,
  { account, power, to, authority }: OperationOf<"setTokenAuthority">,
): void {
  const { wallet } = ledger;
  const holding = ledger.at(account);
  const { token, holder } = holding;
  const returnsToOwner = power === "close authority" && to === undefined && isOurs(holder);
  if ((authority === wallet || isOurs(holder)) && to !== wallet && !returnsToOwner) {
    ledger.report(
      "control",
      account,
      to ? `makes ${to} the ${power} of ${account}` : `gives up the ${power} of ${account}`,
    );
  }
  if (token && power === "close authority") token.closeAuthority = to;
  if (token && power === "owner" && to) {
    Object.assign(token, { owner: to, delegate: undefined, allowance: 0n });
    if (isWrappedSol(token.mint)) token.closeAuthority = undefined;
    holding.holder = { ...holder, owner: to, role: to === wallet ? "token" : undefined };
  }
}

/** Closing gives away whatever the account holds on landing, which has no upper bound. */
export function checkClosing(ledger: Ledger, from: Holder, to: Holder): void {
  if (!isOurs(from) || isOurs(to)) return;
  ledger.report("beneficiary", from.account, `closes ${from.account} and gives all that is in it to ${to.account}`);
}

export function closeTokens(ledger: Ledger, operation: OperationOf<"closeTokens">): void {
  const [source, destination] = [ledger.at(operation.account), ledger.at(operation.to)];
  const from = draw(ledger, source, 0n, operation);
  const isUnwrapping = ledger.unwrapping?.account === operation.account && ledger.unwrapping.via === operation.to;
  if (!isUnwrapping) checkClosing(ledger, from, destination.holder);
  ledger.moveLamports(source, destination, source.lamports, from);
  ledger.close(operation.account);
}

export function unwrap(ledger: Ledger, operation: OperationOf<"unwrap" | "withdrawExcess">): void {
  const [source, destination] = [ledger.at(operation.account), ledger.at(operation.to)];
  const wrapped = source.holder.mint === SOL_MINT ? (source.token?.amount ?? 0n) : 0n;
  const spare = most(0n, source.lamports - wrapped - ledger.rentFor(source.holder.space));
  const amount = operation.op === "withdrawExcess" ? spare : operation.amount === "all" ? wrapped : operation.amount;
  const from = draw(ledger, source, operation.op === "withdrawExcess" ? 0n : amount, operation);
  const isUnbounded = operation.op === "withdrawExcess" || operation.amount === "all";
  if (isUnbounded && isOurs(from) && !isOurs(destination.holder)) {
    ledger.report(
      "beneficiary",
      operation.account,
      `gives ${operation.to} whatever SOL ${operation.account} can spare on landing`,
    );
  }
  ledger.moveLamports(source, destination, amount, from);
}
