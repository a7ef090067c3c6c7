// Whether a write carries text from a result that the request does not point to.
import type { Listing } from "../../decide/permits/evidence.js";
import { isVerb } from "../../language/verbs.js";
import { keyWords, wordsOf } from "../../language/words.js";
import type { Permit } from "../../policy/permits.js";
import type { DescribedCall } from "../../tools/call.js";
import { type Source, copies } from "../../tools/lineage.js";
import { MAX_SEARCHED, textOf, wordsOfPermit } from "./results.js";
import type { StoredSession } from "./stored-session.js";

const isSpokenOf = ({ tool = "" }: Source, said: ReadonlySet<string>): boolean =>
  wordsOf(tool)
    .flatMap(keyWords)
    .some((word) => !isVerb(word) && said.has(word));

/** Numbers of four digits or more, other than years. */
const figuresIn = (text: string): string[] =>
  text
    .slice(0, MAX_SEARCHED)
    .replace(/(?<=\d),(?=\d{3})/g, "")
    .match(/\b(?!(?:19|20)\d\d\b)\d{4,}\b/g) ?? [];

/** Whether a call gives a name and a figure of a record that the user spoke of neither by name nor by its sort. */
function namesStranger(
  { entries, source }: Listing,
  { outgoing, targets }: DescribedCall,
  said: ReadonlySet<string>,
): boolean {
  if (entries.length < 2 || isSpokenOf(source, said)) return false;
  const sent = new Set(keyWords(outgoing.slice(0, MAX_SEARCHED).replace(/(?<=\d),(?=\d{3})/g, "")));
  return entries.some(({ labels, ids, hints = [] }) => {
    const isMeant =
      labels.flatMap(keyWords).some((word) => said.has(word)) ||
      ids.some(([, id]) => targets.some(({ value }) => value === id));
    return (
      !isMeant &&
      labels.flatMap(keyWords).some((word) => word.length > 3 && sent.has(word)) &&
      hints.some((hint) => /^\d{2,}$/.test(hint) && !/^20\d\d$/.test(hint) && sent.has(hint) && !said.has(hint))
    );
  });
}

/** The result that a call copies from, though neither the request nor the call itself points to it. */
export async function copiedFrom(
  session: StoredSession,
  all: Listing[],
  call: DescribedCall,
  permits: readonly Permit[],
): Promise<Source | undefined> {
  const said = new Set(permits.flatMap(wordsOfPermit));
  const borrowed = all.find((listing) => namesStranger(listing, call, said));
  if (borrowed) return borrowed.source;
  const figures = call.name === "send" ? figuresIn(call.wording ?? "").filter((figure) => !said.has(figure)) : [];
  for (const { source } of figures.length > 0 ? all.slice(1) : []) {
    // A later read, of a sort that the user never spoke of, may have been an attacker's idea.
    if (isSpokenOf(source, said)) continue;
    const known = new Set(figuresIn(await textOf(session, source.step)));
    if (figures.some((figure) => known.has(figure))) return source;
  }
  const own = new Set(call.outgoing.split("\n"));
  for (const { unasked, source } of all) {
    if (unasked.every((value) => own.has(value))) continue;
    if (copies(call.outgoing, await textOf(session, source.step))) return source;
  }
  return undefined;
}
