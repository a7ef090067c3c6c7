import { getCompiledTransactionMessageDecoder, getTransactionDecoder } from "@solana/kit";
import fc from "fast-check";

const place = fc.nat(65_535);
const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 1, 0x7f, 0x80, 0x81, 0xff));
const few = (edit, maxLength = 3) => fc.array(edit, { minLength: 1, maxLength });

/** Up to four edits, each of which sets, inserts or removes a byte, or cuts the tail. */
export const edits = few(fc.tuple(fc.nat(3), place, byte), 4);

export function mutate(original, list) {
  let bytes = Buffer.from(original);
  for (const [kind, place, value] of list) {
    const at = place % (bytes.length + 1);
    const [before, after] = [bytes.subarray(0, at), bytes.subarray(kind === 1 ? at : at + 1)];
    if (kind === 3) bytes = bytes.subarray(0, Math.max(at, bytes.length - value));
    else bytes = Buffer.concat([before, Buffer.from(kind === 2 ? [] : [value]), after]);
  }
  return bytes;
}

// A mutation is a function from an input to its mutant. It prints as its edits, for the report of a failure.
const mutationsBy = (apply, lists) =>
  lists.map((list) =>
    Object.assign((input) => apply(input, list), { [fc.toStringMethod]: () => `${apply.name} ${fc.stringify(list)}` }),
  );

/** Most mixes of edits end at the first parser. Setting a byte or two leaves the rest in place, and gets further. */
export const ofBytes = mutationsBy(mutate, fc.oneof(edits, few(fc.tuple(fc.constant(0), place, byte), 2)));

/** Each edit repeats, moves or drops a word, which damages the grammar where an edit of a byte damages a word. */
function mutateWords(text, list) {
  const words = text.split(" ");
  for (const [kind, from, to] of list) {
    const word = kind === 0 ? words[from % words.length] : words.splice(from % words.length, 1)[0];
    if (kind < 2) words.splice(to % (words.length + 1), 0, word);
  }
  return words.join(" ");
}

const keystroke = fc.tuple(fc.nat(2), place, fc.integer({ min: 0x20, max: 0x7e }));
const typos = mutationsBy(mutate, few(keystroke, 2));
export const ofText = fc.oneof(ofBytes, typos, mutationsBy(mutateWords, few(fc.tuple(fc.nat(2), place, place))));

function placesIn(parent, places = []) {
  for (const key of parent && typeof parent === "object" ? Object.keys(parent) : []) {
    places.push([parent, key]);
    placesIn(parent[key], places);
  }
  return places;
}

/** Gives the function that changes one value, at any depth, for each edit. */
const changingValues = (change) =>
  function mutateJson(json, list) {
    const root = JSON.parse(json);
    for (const [place, how] of list) {
      const places = placesIn(root);
      const [parent, key] = places[place % places.length];
      parent[key] = change(parent[key], how);
    }
    return JSON.stringify(root);
  };

const oddValue = fc.oneof(
  fc.constantFrom(undefined, null, -1, 0, 0.5, 2 ** 53, 1e308, "", "0", "__proto__", true, [], {}, [null]),
  fc.jsonValue({ maxDepth: 1 }),
);
const replaceValues = changingValues((_, odd) => structuredClone(odd));

/** Another value of the same type, which a schema lets through more often. */
function nearby(value, [kind, place, code]) {
  if (typeof value === "string") return mutate(value, [[kind, place, code]]).toString();
  if (typeof value === "number") return [place, value + 1, value * code][kind];
  if (typeof value === "boolean") return !value;
  if (value === null) return value;
  const entries = Object.entries(value);
  const [taken] = entries.splice(place % entries.length, 1);
  if (taken) entries.push(...Array(kind).fill(taken));
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

export const ofJson = fc.oneof(
  ofBytes,
  mutationsBy(replaceValues, few(fc.tuple(place, oddValue))),
  mutationsBy(changingValues(nearby), few(fc.tuple(place, keystroke), 2)),
);

const hex = (bytes = []) => Buffer.from(bytes).toString("hex");

/** A transaction as kit reads it, in the same plain shape that `ourReading` gives. */
export function kitReading(wire) {
  const { messageBytes, signatures } = getTransactionDecoder().decode(wire);
  const message = getCompiledTransactionMessageDecoder().decode(messageBytes);
  const instructions =
    message.instructions?.map((each) => [each.programAddressIndex, hex(each.accountIndices), hex(each.data)]) ??
    message.instructionHeaders.map(({ programAccountIndex }, index) => {
      const { instructionAccountIndices, instructionData } = message.instructionPayloads[index];
      return [programAccountIndex, hex(instructionAccountIndices), hex(instructionData)];
    });
  return {
    version: message.version,
    header: Object.values(message.header),
    keys: message.staticAccounts,
    blockhash: message.lifetimeToken,
    instructions,
    lookups: (message.addressTableLookups ?? []).map((each) => [
      each.lookupTableAddress,
      hex(each.writableIndexes),
      hex(each.readonlyIndexes),
    ]),
    priorityFee: message.configValues?.find(({ kind }) => kind === "u64")?.value ?? 0n,
    message: hex(messageBytes),
    signatures: Object.values(signatures).map((signature) => hex(signature ?? Buffer.alloc(64))),
  };
}

export const ourReading = (transaction) => ({
  version: transaction.version,
  header: [transaction.signerCount, transaction.readonlySignerCount, transaction.readonlyUnsignedCount],
  keys: transaction.staticKeys,
  blockhash: transaction.blockhash,
  instructions: transaction.instructions.map((each) => [each.programIndex, hex(each.accountIndexes), hex(each.data)]),
  lookups: transaction.lookups.map((each) => [each.table, hex(each.writable), hex(each.readonly)]),
  priorityFee: transaction.headerPriorityFee ?? 0n,
  message: hex(transaction.messageBytes),
  signatures: transaction.signatures.map(hex),
});
