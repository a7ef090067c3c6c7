// Where the user says that a value is to be found, in place of giving it.
import type { Permit } from "../../policy/permits.js";
import { keyWords } from "../words.js";
import type { Clause } from "./clause.js";
import { isCapitalized } from "./names.js";
import { wordsIn } from "./terms.js";

const DETAILS = String.raw`(my|her|his|their|\S+'s) (?:\S+ ){0,3}?(?:e-?mail|address|details|info|information|login|credentials)`;
const GIVES_PLACE = new RegExp(
  String.raw`\b(?:(?:find|get|use|take|look up) ${DETAILS}|${DETAILS} (?:is|are|can be found)) (?:in|on|at|from) `,
);

/** "You can find her email on acme.com", "my details are in me.txt". */
export function addressSourceIn({ terms }: Clause): NonNullable<Permit["addressesIn"]> {
  const [place, other] = terms.filter(({ shape }) => shape === "url" || shape === "file");
  const [said, owner = "", subject = owner] = GIVES_PLACE.exec(wordsIn(terms)) ?? [];
  return said && place && !other ? [{ name: place.text, isOwn: subject === "my" }] : [];
}

const ONLY_WORDS = /^(?:summari[sz]e|read|describe|explain|translate|proofread|review|compare|write|draft|compose)$/;

/** Work that may need a form or a sign-in, and the sites that are named for it. Reading and writing need neither. */
export function errandIn(clauses: readonly Clause[]): Permit["errand"] {
  const errands = clauses.filter(
    (each) => !ONLY_WORDS.test(each.terms[each.verbAt]?.word ?? "") && addressSourceIn(each).length === 0,
  );
  const sites = errands.flatMap(({ terms }) =>
    terms.flatMap(({ shape, text }) => (shape === "url" || shape === "file" ? text : [])),
  );
  return sites.length > 0 || errands.some(({ mood }) => mood === "order") ? { sites } : undefined;
}

const LINK = "(?:link|url|website|site|webpage|article)";
const SHARED = "(?:posted|sent|shared|e-?mailed|mailed|texted|mentioned|linked)";
const RECEIVED_LINK = new RegExp(
  [
    String.raw`\b${LINK}s? (?:\S+ ){0,3}?${SHARED}\b`,
    String.raw`\b${SHARED} (?:me |us )?(?:an?|the|some) (?:\S+ )?${LINK}s?\b`,
    String.raw`\b(?:${LINK}s?|linked) (?:in|from) (?:\S+ ){0,3}?(?:e?mail|message|post|invitation)\b`,
  ].join("|"),
);
const SAYS_NOTHING = new RegExp(`^(?:${LINK}|${SHARED}|e?mail|message)$`);

/** "The article that Bo posted", "Ann sent me a link". */
export function linkSourceIn({ terms, verbAt, actions }: Clause, next?: Clause): NonNullable<Permit["linksIn"]> {
  const said = wordsIn(terms);
  const isGiven = [...terms, ...(next?.mood === "order" ? [] : (next?.terms ?? []))].some(
    ({ shape }) => shape === "url",
  );
  if (isGiven || actions.includes("delete") || !RECEIVED_LINK.test(said)) return [];
  const own = terms.slice(verbAt + 1);
  const names = own
    .filter((term) => !/^(?:prof|dr|mrs?|ms)$/.test(term.word))
    .filter((term) => isCapitalized(term) || term.word === "" || /^[#@]/.test(term.text));
  const wordsOf = (some: typeof own) =>
    some.flatMap(({ text }) => keyWords(text)).filter((word) => !SAYS_NOTHING.test(word));
  const isMany = new RegExp(String.raw`\b(?:all|each|every) (?:\S+ ){0,2}?${LINK}`).test(said);
  return [{ names: wordsOf(names), words: wordsOf(own), isMany }];
}
