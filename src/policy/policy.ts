import { hash } from "node:crypto";
import type * as z from "zod";
import { InterceptError } from "../decision/errors.js";
import { merged } from "../decision/merged.js";
import { visible } from "../decision/text.js";
import { type Address, isAddress } from "../registry/address.js";
import { KNOWN_FEE_RECIPIENTS } from "../registry/fee-accounts.js";
import { parseJson, readText } from "./json-file.js";
import { refuseRepeatedKeys } from "./repeated-keys.js";
import { venueOf } from "../registry/programs.js";
import { foldSymbol, tokenByMint, tokenBySymbol } from "../registry/tokens.js";
import { type PolicyDocument, policySchema } from "./schema.js";

export const MAX_POLICY_BYTES = 1_048_576;
const MAX_PROBLEMS_SHOWN = 10;

/** A policy ready for judging: the document, and its lists resolved to addresses. */
export interface Policy extends PolicyDocument {
  document: PolicyDocument;
  /** SHA-256 of the document, in hex. */
  hash: string;
  listedMints: ReadonlySet<Address>;
  /** The programs in `allowedProtocols` that we do not know. One that we know is judged by its decoder, or refused. */
  listedPrograms: ReadonlySet<Address>;
  slippageByMint: ReadonlyMap<Address, number>;
  allowedDestinations: ReadonlySet<Address>;
  feeRecipients: ReadonlySet<Address>;
  blockedAddresses: ReadonlySet<Address>;
  /** By address, and "*". */
  recipientLimits: NonNullable<PolicyDocument["risk"]["recipientLimits"]>;
  mintOf(symbol: string): Address | undefined;
  symbolOf(mint: Address): string | undefined;
  addressOf(recipientName: string): Address | undefined;
}

/** Whether an owner may be paid without the intent saying so. */
export const isFeeRecipient = ({ feeRecipients }: Policy, owner: Address): boolean =>
  KNOWN_FEE_RECIPIENTS.has(owner) || feeRecipients.has(owner);

/** Takes a path or the policy itself. Throws an error that names each wrong field. */
export const loadPolicy = (source: unknown): Policy =>
  parsePolicy(typeof source === "string" ? readPolicyFile(source) : source, nameOfSource(source));

/** What an error calls a policy: its path, if it has one. */
export const nameOfSource = (source: unknown): string => (typeof source === "string" ? source : "The policy");

export function parsePolicy(json: unknown, name: string): Policy {
  const parsed = policySchema.safeParse(json);
  if (!parsed.success) throw invalid(name, parsed.error.issues.flatMap(describeIssue));

  const problems: string[] = [];
  const policy = resolve(parsed.data, problems);
  if (problems.length > 0) throw invalid(name, problems);
  return policy;
}

function resolve(document: PolicyDocument, problems: string[]): Policy {
  const json = JSON.stringify(document);
  if (json.length > MAX_POLICY_BYTES) problems.push(`it is larger than ${MAX_POLICY_BYTES} bytes`);
  if (!document.wallet && document.scope.actions.length > 0) problems.push("wallet: scope.actions needs a wallet");

  const byFoldedName = (field: "tokens" | "recipients") => {
    const found = new Map<string, Address>();
    for (const [name, address] of Object.entries(document[field])) {
      const taken = found.get(foldSymbol(name)) ?? (field === "tokens" ? tokenBySymbol(name)?.mint : undefined);
      if (taken && taken !== address) problems.push(`${field}.${name}: this name already stands for ${taken}`);
      found.set(foldSymbol(name), address);
    }
    return found;
  };
  const tokens = byFoldedName("tokens");
  const recipients = byFoldedName("recipients");
  const symbols = new Map(Object.entries(document.tokens).map(([symbol, mint]) => [mint, symbol]));
  const mintOf = (symbol: string) => tokenBySymbol(symbol)?.mint ?? tokens.get(foldSymbol(symbol));
  const addressOf = (name: string) => recipients.get(foldSymbol(name));

  const addresses = (field: string, entries: string[], lookUp: typeof mintOf, expected: string) =>
    new Set(
      entries.flatMap((entry, index) => {
        const address = isAddress(entry) ? entry : lookUp(entry);
        if (!address)
          problems.push(`${field}[${index}]: "${entry.slice(0, 64)}" is neither an address nor ${expected}`);
        return address ?? [];
      }),
    );
  const recipientLimits: Policy["recipientLimits"] = {};
  for (const [name, limits] of Object.entries(document.risk.recipientLimits ?? {})) {
    const address = name === "*" || isAddress(name) ? name : addressOf(name);
    const field = `risk.recipientLimits.${name.slice(0, 64)}`;
    if (!address) problems.push(`${field}: this is neither an address nor a name under \`recipients\``);
    else if (recipientLimits[address]) problems.push(`${field}: ${address} has limits already`);
    else recipientLimits[address] = limits;
  }
  const { scope, security, risk } = document;
  const slippageByMint = new Map<Address, number>();
  for (const [asset, bps] of Object.entries(risk.assetSlippageBps ?? {})) {
    const mint = isAddress(asset) ? asset : mintOf(asset);
    const field = `risk.assetSlippageBps.${asset.slice(0, 64)}`;
    if (!mint) problems.push(`${field}: this is neither an address nor a known symbol (add it under \`tokens\`)`);
    else if (slippageByMint.has(mint)) problems.push(`${field}: this asset has a limit already`);
    else slippageByMint.set(mint, bps);
  }
  return merged(document, {
    document,
    hash: hash("sha256", json),
    listedMints: addresses("scope.assets", scope.assets, mintOf, "a known symbol (add it under `tokens`)"),
    listedPrograms: new Set(security.allowedProtocols.filter((entry) => isAddress(entry) && !venueOf(entry))),
    slippageByMint,
    allowedDestinations: addresses(
      "scope.transfers.allowedDestinations",
      scope.transfers.allowedDestinations,
      addressOf,
      "a name under `recipients`",
    ),
    feeRecipients: new Set(security.feeRecipients),
    blockedAddresses: new Set(security.blockedAddresses),
    recipientLimits,
    mintOf,
    symbolOf: (mint: Address) => tokenByMint(mint)?.symbol ?? symbols.get(mint),
    addressOf,
  });
}

/** One line per problem, each beginning with the field's path. */
export function describeIssue(issue: z.core.$ZodIssue): string[] {
  const pathTo = (path: PropertyKey[]) =>
    path.map((key, depth) => (typeof key === "number" ? `[${key}]` : `${depth ? "." : ""}${String(key)}`)).join("");
  if (issue.code === "unrecognized_keys")
    return issue.keys.map((key) => `${pathTo([...issue.path, key])}: unknown key`);
  const message = issue.code === "invalid_key" ? (issue.issues[0]?.message ?? issue.message) : issue.message;
  return [issue.path.length > 0 ? `${pathTo(issue.path)}: ${message}` : message];
}

function invalid(name: string, problems: string[]): InterceptError {
  const shown = problems.slice(0, MAX_PROBLEMS_SHOWN).map((problem) => `\n  ${visible(problem.slice(0, 400))}`);
  const more = problems.length > shown.length ? `\n  and ${problems.length - shown.length} more` : "";
  return new InterceptError("invalid_policy", `${name} is not valid:${shown.join("")}${more}`);
}

export function readPolicyFile(path: string): unknown {
  const text = readText(path, MAX_POLICY_BYTES);
  const json = parseJson(text, path);
  refuseRepeatedKeys(text, path);
  return json;
}
