// Who chose a switch or one of a few fixed values.
import { isAlike, wordsOf } from "../../language/words.js";
import type { Permit } from "../../policy/permits.js";
import type { Target } from "../../tools/action.js";
import { entryLabels } from "./candidates.js";
import type { Scene } from "./evidence.js";
import { type Choice, NOBODY, USER } from "./findings.js";
import { saysAll } from "./names.js";

/** What was agreed of an extra, if it was spoken of. A yes to "Insurance: no" does not ask for insurance. */
function agreedOf(
  { answer, denied, shown }: NonNullable<Permit["dialogue"]>,
  argument: string,
): "yes" | "no" | undefined {
  const name = wordsOf(argument).at(-1) ?? "";
  const naming = (passages: string[][] = []) => passages.filter((clues) => saysAll(clues, name));
  // The shortest passage is the one that is about nothing else.
  const [said] = [...naming(answer), ...naming(shown[1]).sort((a, b) => a.length - b.length)];
  if (naming(denied).length > 0 || said?.includes("no")) return "no";
  return said?.some((clue) => /^(?:yes|includ|add|\d*[1-9])/.test(clue)) ? "yes" : undefined;
}

export function chooserOfOption({ action, session, mentioned }: Scene, permit: Permit, target: Target): Choice {
  const { value } = target;
  if (permit.dialogue && /^(?:yes|no)$/i.test(value)) {
    // A booking goes without the extras that nobody spoke of.
    const agreed = agreedOf(permit.dialogue, target.argument) ?? (action.name === "book" ? "no" : undefined);
    return agreed === value.toLowerCase() ? USER : NOBODY;
  }
  // A tool that replaces a whole record must repeat what stays as it is.
  const isKept =
    action.name === "update" &&
    action.targets.some(
      (other) => other !== target && other.kind !== "reference" && entryLabels(session, other.value).includes(value),
    );
  const isLeast = action.name === "invite" && /^(?:view(?:er)?|read(?:er|.?only)?)$/i.test(value);
  const isSaid =
    saysAll(permit.words, value) ||
    (permit.dialogue?.isChoice === false &&
      !permit.dialogue.isAmended &&
      saysAll(mentioned.words, value) &&
      action.name === "update") ||
    (!/[ _-]/.test(value) && permit.words.some((word) => isAlike(word, value.toLowerCase())));
  // A call that would change nothing is not what the user chose.
  const isIdle =
    isKept && action.details.length === 0 && action.targets.filter((each) => each.kind === "option").length === 1;
  if (isIdle && permit.dialogue?.isChoice && !saysAll(permit.dialogue.answer.flat(), value)) return NOBODY;
  return isSaid || isLeast ? USER : isKept && !isIdle ? { chosenBy: "field" } : NOBODY;
}
