import { base58 } from "@scure/base";
import type { Address } from "../../registry/address.js";
import { PROGRAMS } from "../../registry/programs.js";
import type { InnerInstruction, Instruction } from "../instruction.js";
import { Reader, unlessMalformed } from "../reader.js";
import { loaderV3, loaderV4, lookupTables, votes } from "./administration.js";
import { type CoreProgram, Fields, type Layout } from "./layout.js";
import type { Operation } from "./operation.js";
import { stake } from "./stake.js";
import { system } from "./system.js";
import { BATCH_TAG, token } from "./token.js";

const { core } = PROGRAMS;

const indexed = (program: CoreProgram) => ({
  program,
  byTag: new Map(program.layouts.map((layout) => [layout.tag, layout])),
  byType: new Map(program.layouts.map((layout) => [layout.type, layout])),
});

// The other core programs (memo, compute budget, associated accounts, signature checks) act only by calling these.
const DECODED = new Map<Address, ReturnType<typeof indexed>>([
  [core.system, indexed(system)],
  [core.token, indexed(token)],
  [core.token2022, indexed(token)],
  [core.stake, indexed(stake)],
  [core.addressLookupTable, indexed(lookupTables)],
  [core.vote, indexed(votes)],
  [core.loaderV3, indexed(loaderV3)],
  [core.loaderV4, indexed(loaderV4)],
]);

/** What an instruction does by itself, leaving out what it calls. Empty for programs that are not core ones. */
export function operationsOf(instruction: Instruction | InnerInstruction): Operation[] {
  const { program } = instruction;
  if (!DECODED.has(program)) return [];
  if ("parsed" in instruction) return fromParsed(program, instruction.parsed);
  const { accounts, data } = instruction;
  const bytes = () => (typeof data === "string" ? Buffer.from(base58.decode(data)) : data);
  const operations = unlessMalformed(() => fromBytes({ program, accounts, data: bytes() }));
  return operations ?? [{ op: "unknown", program, mentions: accounts }];
}

const meaningOf = (layout: Layout | undefined, fields: Fields) => layout && (layout.meaning?.(fields) ?? []);

function fromBytes({ program, accounts, data }: Instruction): Operation[] | undefined {
  const decoded = DECODED.get(program);
  const reader = new Reader(data);
  const tag = decoded?.program.readTag(reader);
  if (decoded?.program === token && tag === BATCH_TAG) return fromBatch(program, accounts, reader);

  const layout = decoded?.byTag.get(tag);
  const names = layout?.accounts?.split(" ") ?? [];
  const info: Record<string, unknown> = { signers: accounts.slice(names.length), ...layout?.args?.(reader) };
  names.forEach((name, index) => (info[name] = accounts[index]));
  return meaningOf(layout, new Fields(info));
}

function fromBatch(program: Address, accounts: readonly Address[], reader: Reader): Operation[] {
  const operations: Operation[] = [];
  for (let used = 0; reader.remaining > 0;) {
    const count = reader.u8();
    operations.push(
      ...operationsOf({ program, accounts: accounts.slice(used, used + count), data: reader.bytes(reader.u8()) }),
    );
    used += count;
  }
  return operations;
}

function fromParsed(program: Address, parsed: unknown): Operation[] {
  const whole = new Fields({ parsed });
  const operations = unlessMalformed(() => {
    const instruction = whole.nested("parsed");
    const type = instruction.text("type");
    const fields = instruction.has("info") ? instruction.nested("info") : new Fields({});
    if (type !== "batch") return meaningOf(DECODED.get(program)?.byType.get(type), fields);
    return Object.values(fields.nested("instructions").info).flatMap((inner) => fromParsed(program, inner));
  });
  return operations ?? [{ op: "unknown", program, mentions: whole.mentions }];
}
