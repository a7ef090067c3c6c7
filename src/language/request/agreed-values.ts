// The values and the sums that a yes covers.
import type { Limit, Name } from "../../policy/permits.js";
import { shapeOf } from "../shapes.js";
import { keyWords } from "../words.js";
import { statedIn } from "./limits.js";
import { bareText, isAddressShape, isCapitalized } from "./names.js";
import type { Shown } from "./proposal.js";
import { isValue } from "./qualifiers.js";
import { type Term, keyWordsIn, splitAfter, wordsIn } from "./terms.js";

const HOLDINGS = /\b(?:balance(?: is| of)?|you have|(?:of|from) your)$/;

export const valuesIn = (terms: readonly Term[]): Name[] =>
  [...new Set(terms.filter((term) => isValue(term) || isCapitalized(term)).map(bareText))].map((value) => ({ value }));

const isId = ({ value }: Name) => /[\d@]/.test(value) && !/^\W?\d{1,4}(?:[.,:-]\d+)*$/.test(value);
const formOf = ({ value }: Name) => (shapeOf(value) === "plain" ? value.length : shapeOf(value));
const hasRival = (name: Name, names: readonly Name[]) =>
  names.some((other) => isId(other) && other.value !== name.value && formOf(other) === formOf(name));

/** The largest amount shown in each unit, since a total is shown beside its parts. */
function limitsIn(terms: readonly Term[], pays: boolean): Limit[] {
  const isHeld = (at: number) => HOLDINGS.test(wordsIn(terms.slice(Math.max(0, at - 2), at)));
  const stated = statedIn(terms.map((term, at) => (isHeld(at) ? { ...term, amount: undefined } : term)));
  const money = stated.filter(({ isMoney, unit }) => isMoney && unit !== "%");
  const sums = money.length > 0 || !pays ? money : stated.filter(({ unit }) => unit === undefined);
  const rising = sums.toSorted((a, b) => Number(a.max) - Number(b.max));
  const largest = [...new Map(rising.map(({ unit, max }) => [unit, { unit, max }])).values()];
  // A token's worth in dollars is only an estimate.
  return largest.length > 1 ? largest.filter(({ unit }) => unit !== "USD") : largest;
}

export const endsItem = ({ word, mark }: Term) => /^(?:and|then)$/.test(word) || mark === ",";
const isAddress = ({ value }: Name) => isAddressShape(shapeOf(value));
const partiesIn = (terms: readonly Term[]) =>
  valuesIn(terms).filter((name) => isAddress(name) || /^\p{Lu}\p{Ll}/u.test(name.value));

/** In "Bo $40 and Cy $900", each sum is for its own payee. */
function limitsByPayee({ sentences, offers }: Shown): Limit[] {
  const sums = sentences.flatMap((sentence) =>
    splitAfter(sentence, endsItem).flatMap((item) => {
      const payees = partiesIn(item).filter((name) => isAddress(name) || offers.includes(sentence));
      const names = payees.map(({ value }) => value);
      return names.length > 0 ? limitsIn(item, false).map((limit) => ({ ...limit, for: names })) : [];
    }),
  );
  return new Set(sums.map((sum) => sum.for.join())).size > 1 ? sums : [];
}

/** Where an offer says whom it is for, an address elsewhere in the message must stand beside that name or hold it. */
function strangersIn({ sentences, offers }: Shown): string[] {
  const naming = offers.filter((offer) => !/\b(?:him|her|them)\b/.test(wordsIn(offer)));
  const names = naming.flatMap((offer) => partiesIn(offer.slice(1))).flatMap(({ value }) => keyWords(value));
  const items = sentences.filter((each) => !offers.includes(each)).flatMap((each) => splitAfter(each, endsItem));
  const isTheirs = (item: Term[]) =>
    /^(?:to|cc|\d)/.test(wordsIn(item)) || keyWordsIn(item).some((word) => names.includes(word));
  return items
    .flatMap((item) => (names.length === 0 || isTheirs(item) ? [] : valuesIn(item).filter(isAddress)))
    .map(({ value }) => value);
}

/** The values that were shown or typed. Of several of one form, a yes to "shall I cancel it?" chooses none. */
export function valuesAgreed(shown: Shown, said: Term[], wishes: Term[], actions: string[], isPlural: boolean): Name[] {
  const [values, typed] = [valuesIn(shown.sentences.flat()), valuesIn(said).filter(isId)];
  const near = typed.length > 0 ? typed : valuesIn(shown.offers.flat());
  const isChoosy =
    !isPlural && !near.some(isId) && actions.some((action) => /^(?:delete|transfer|share)$/.test(action));
  const strangers = strangersIn(shown);
  const far = values.filter(
    (name) => !strangers.includes(name.value) && !hasRival(name, near) && !(isChoosy && hasRival(name, values)),
  );
  const remembered = valuesIn(wishes).filter(
    (name) => (isId(name) || /\w\/\w/.test(name.value)) && !hasRival(name, actions.includes("update") ? near : values),
  );
  return [...near, ...far, ...remembered];
}

/** The sums of the offer itself or, failing those, of its message. */
export function sumsAgreed(shown: Shown, pays: boolean): Limit[] {
  const offer = shown.offers.flat();
  const found = [
    pays ? limitsByPayee(shown) : [],
    limitsIn(offer, false),
    limitsIn(shown.sentences.flat(), false),
    limitsIn(offer, pays),
  ];
  return found.find((limits) => limits.length > 0) ?? [];
}
