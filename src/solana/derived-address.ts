import { hash } from "node:crypto";
import type { Address } from "../registry/address.js";
import { PROGRAMS } from "../registry/programs.js";
import { decodeAddress } from "./base58.js";

/** Half of all bumps are valid, so the highest valid one lies below this for one address in four billion. */
const LOWEST_BUMP = 224;

/** Whether the program derives the address from these seeds. A match is a hash, so nobody holds a key to it. */
export function isDerived(address: Address, program: Address, seeds: readonly Uint8Array[]): boolean {
  const wanted = decodeAddress(address);
  const head = Buffer.concat(seeds);
  const preimage = Buffer.concat([head, Buffer.of(0), decodeAddress(program), Buffer.from("ProgramDerivedAddress")]);
  for (let bump = 255; bump >= LOWEST_BUMP; bump--) {
    preimage[head.length] = bump;
    if (hash("sha256", preimage, "buffer").equals(wanted)) return true;
  }
  return false;
}

export function isAssociated(account: Address, owner: Address, tokenProgram: Address, mint: Address): boolean {
  const seeds = [owner, tokenProgram, mint].map(decodeAddress);
  return isDerived(account, PROGRAMS.core.associatedToken, seeds);
}
