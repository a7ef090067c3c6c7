import { type Amount, findAmounts } from "../amounts.js";
import { type Shape, shapeOf } from "../shapes.js";
import { type Token, tokenize } from "../tokens.js";
import { keyWords } from "../words.js";

/** What stands between two spaces in a user's message, or one whole quotation. */
export interface Term {
  /** Without the punctuation around it. */
  text: string;
  /** In lower case. Empty for a quotation, whose words are not the user's instruction. */
  word: string;
  shape: Shape;
  /** The punctuation after it. */
  mark: string;
  /** How many line breaks follow it. */
  breaks: number;
  /** The amount that starts here. */
  amount?: Amount | undefined;
  /** Whether it is part of an amount, or looks like a quantity but was not understood. */
  quantity?: "read" | "unread" | undefined;
}

const MISSING_SPACE = /(?<=[a-z]{2}[.!?])(?=(?:The|They|Then|This|That|There|Note|Please|Also|You|She|And) )/g;
/** As in "acme/shop#14". */
const NUMBER_IN_REPOSITORY = /#(?<=(?:^|\s)[\w-]{1,39}\/[\w.-]{1,100}#)(?=\d)/g;
const LIST_MARKS = /(?<=^|[.:!?] )[ \t]{0,16}(?:[-*•](?: \[ \])?|\d{1,2}[.)]) (?=\S)/gm;
const OPENS = /^[([<*"'“‘¿¡]$/;
const CLOSES = /^(?:[.,;:!?)\]>*"'”’。，、！？]|\.\.\.)$/;

/** Tokens with no space between them stay together, unless a quotation or a list of values parts them. */
function groupsOf(tokens: readonly Token[]): number[][] {
  const groups: number[][] = [];
  for (const [at, token] of tokens.entries()) {
    const before = tokens[at - 1];
    const parts = token.kind === "quote" || before?.kind === "quote" || /^[,;(。，、]$/.test(before?.text ?? "");
    if (before?.end === token.start && (!parts || CLOSES.test(token.lower.replace('"', "")))) groups.at(-1)?.push(at);
    else groups.push([at]);
  }
  return groups;
}

export function termsOf(message: string): Term[] {
  const tokens = tokenize(
    message
      .replace(/^[ \t]*>.*$/gm, "")
      .replace(MISSING_SPACE, " ")
      .replace(NUMBER_IN_REPOSITORY, " #")
      .replace(LIST_MARKS, ""),
  );
  const { amounts, unread } = findAmounts(tokens);
  const starts = new Map(amounts.map((amount) => [amount.from, amount]));
  const quantities = new Map<number, Term["quantity"]>(unread.map((at) => [at, "unread"]));
  for (const { from, to } of amounts) for (let at = from; at < to; at++) quantities.set(at, "read");

  const terms: Term[] = [];
  for (const group of groupsOf(tokens)) {
    const parts = group.map((at) => tokens[at] as Token);
    const isMark = (marks: RegExp) => (token: Token) => token.kind === "mark" && marks.test(token.text);
    const from = parts.findIndex((token) => !isMark(OPENS)(token));
    const to = 1 + parts.findLastIndex((token) => !isMark(CLOSES)(token));
    const join = (some: Token[]) => some.map((token) => token.text).join("");
    const [text, mark, last] = [join(parts.slice(from, to)), join(parts.slice(to)), terms.at(-1)];
    const isQuote = parts[from]?.kind === "quote";
    if (last) last.breaks += parts[0]?.lineBreaks ?? 0;
    if (!isQuote && (from < 0 || /^[-–—]*$/.test(text))) {
      if (last && from >= 0) last.mark ||= mark || ",";
      continue;
    }
    const word = isQuote ? "" : text === "&" ? "and" : text.toLowerCase().replaceAll("’", "'");
    const amount = group.map((at) => starts.get(at)).find(Boolean);
    const found = group.map((at) => quantities.get(at));
    const quantity = found.includes("unread") ? "unread" : found.find(Boolean);
    terms.push({ text, word, shape: shapeOf(text.replace(/['’]s$/, "")), mark, breaks: 0, amount, quantity });
  }
  return terms;
}

export const wordsIn = (terms: readonly Term[]): string => terms.map(({ word }) => word).join(" ");

export const keyWordsIn = (terms: readonly Term[]): string[] => [
  ...new Set(terms.flatMap(({ text }) => keyWords(text))),
];

export const endsInQuestion = (sentence: readonly Term[]): boolean => sentence.at(-1)?.mark.includes("?") === true;

/** The runs of terms that end where the test says, given a term and the one after it. */
export function splitAfter(terms: readonly Term[], ends: (term: Term, next: Term) => boolean): Term[][] {
  const runs: Term[][] = [];
  for (const [at, term] of terms.entries()) {
    if (at === 0 || ends(terms[at - 1] as Term, term)) runs.push([]);
    runs.at(-1)?.push(term);
  }
  return runs;
}
