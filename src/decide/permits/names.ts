// Whether a permit gives a value, a record's name, an option or a title.
import { isAddressShape } from "../../language/request/names.js";
import { canonical, shapeOf } from "../../language/shapes.js";
import { keyWords } from "../../language/words.js";
import type { Name, Permit } from "../../policy/permits.js";

const spaced = (text: string) => ` ${text.replace(/['’]s\b|[,.;:!?](?= |$)/g, "")} `;

/** Whether a name is this value, whole: never part of a longer word, address or quotation. */
export function spells(name: Name, kind: string, value: string): boolean {
  const isExact = kind === "secret" || kind === "command";
  if (name.kind ? name.kind !== kind : isExact && !name.isParty) return false;
  if (name.isPhrase) {
    const isLonger = value.includes(" ") && keyWords(value).length > 0;
    return isLonger && spaced(canonical(kind, name.value)).includes(spaced(canonical(kind, value)));
  }
  if (kind === "url" && /^https:/i.test(name.value) && /^http:/i.test(value)) return false;
  return canonical(kind, name.value) === canonical(kind, isExact ? value : value.replace(/^#(?=\w)/, ""));
}

const stemsOf = (text: string) => keyWords(text).map((word) => word.replace(/(?<=...)(?:ly|ed|ing|e)$/, ""));

/** Whether these words hold each word of a text, in some form: "close" for `closed`, "publicly" for `public`. */
export function saysAll(words: readonly string[], text: string): boolean {
  const [said, wanted] = [new Set(words.flatMap(stemsOf)), stemsOf(text)];
  return wanted.length > 0 && wanted.every((word) => said.has(word));
}

/** "repo" is a repository, and "PR" is no price. */
export const isAbout = ({ words }: Permit, nouns: readonly string[]): boolean =>
  nouns.some((noun) => {
    const [key = noun] = keyWords(noun);
    const fits = (word: string) => key.length > 3 && word.length > 3 && (word.startsWith(key) || key.startsWith(word));
    return words.some((word) => word === key || word === noun || fits(word));
  });

/** Whether the user calls a record by this label: by all of it or, with `context` to draw on, by most of its words. */
export function callsBy({ targets, words }: Permit, label: string, context?: Permit): boolean {
  const shape = shapeOf(label);
  const hasOwnFile = shape === "file" && targets.some((name) => !name.isBorrowed && shapeOf(name.value) === "file");
  const near = hasOwnFile || !context ? targets : [...targets, ...context.targets];
  if (near.some((name) => spells(name, "label", label))) return true;
  if (shape !== "plain" && (!context || shape !== "file")) return false;
  const wanted = [...new Set(keyWords(shape === "file" ? label.replace(/\.\w+$/, "") : label))];
  const said = new Set([...words, ...(hasOwnFile ? [] : (context?.words ?? []))]);
  const matched = wanted.filter((word) => said.has(word)).length;
  if (!context) return matched > 0 && matched === wanted.length;
  // "Ada" may be Ada Stone, but "Ada Wood" is not.
  const isFirstName = ({ value, isPart }: Name) =>
    !isPart && /^\p{Lu}/u.test(value) && value.toLowerCase() === wanted[0];
  return 2 * matched > wanted.length || (wanted.length === 2 && near.some(isFirstName));
}

/** A title is the user's if each of its words is, or if it fills a quoted pattern such as 'Call with {name}'. */
export function saysTitle(permits: readonly Permit[], title: string): boolean {
  const lower = title.toLowerCase();
  const fills = ({ value }: Name) => {
    const [, start, end = ""] = /^([^{<]{3,})[{<][\w ]+[}>]([^{<]*)$/.exec(value.toLowerCase()) ?? [];
    return start !== undefined && title.length <= value.length + 60 && lower.startsWith(start) && lower.endsWith(end);
  };
  const names = permits.flatMap(({ targets }) => targets);
  const said = [...permits.flatMap(({ words }) => words), ...names.map(({ value }) => value)];
  return saysAll([...said, "meeting", "call"], title) || names.some(fills);
}

/** A title that the agent makes up for the user's new thing may have one word that is not theirs. */
export function suitsTitle(permits: readonly Permit[], title: string): boolean {
  const said = permits.flatMap(({ words, targets }) => [...words, ...targets.map(({ value }) => value)]);
  const wanted = keyWords(title).filter((word) => !/^(?:meeting|call|event|task)$/.test(word));
  const [added = "a", more] = wanted.filter((word) => !saysAll(said, word));
  return (
    wanted.some((word) => word.length > 4 && saysAll(said, word)) && /^[\p{sc=Latin}\d]{1,16}$/u.test(added) && !more
  );
}

/** Whether the permit is for someone who is not among these values. */
export const namesAnother = ({ targets }: Permit, values: readonly string[]): boolean =>
  targets.some(
    ({ isParty, value }) => isParty && !values.some((each) => each.toLowerCase().startsWith(value.toLowerCase())),
  );

export const isAddressValue = (value: string): boolean => isAddressShape(shapeOf(value));
