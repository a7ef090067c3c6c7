// Steps that the user did not spell out, but that an errand cannot do without.
import { datesOf } from "../../language/dates.js";
import { shapeOf } from "../../language/shapes.js";
import type { Permit } from "../../policy/permits.js";
import { FREE_TEXT } from "../../tools/call.js";
import { isOwnAddress } from "./addresses.js";
import type { Scene } from "./evidence.js";
import { saysAll, spells } from "./names.js";

const FILLS_FORM = /^(?:input|fill|type|submit)$/;

/**
 * A code that came after the last write asked for one. Once the user has spoken again, it must be theirs.
 * Whatever else the call names, such as a transfer's id, comes from that write's own result.
 */
export function completesLastWrite({ action, session, mentioned }: Scene): boolean {
  const { awaitsCode, seen = [], pending = [] } = session;
  if (!action.confirms || awaitsCode === undefined || mentioned.suspended || mentioned.confirm) return false;
  const [code, other] = action.targets.filter(({ value }) => !pending.includes(value));
  return (
    action.details.length + action.sums.length === 0 &&
    action.targets.every(({ kind }) => kind === "reference") &&
    code !== undefined &&
    other === undefined &&
    (mentioned.step > awaitsCode ? saysAll(mentioned.words, code.value) : seen.includes(code.value))
  );
}

/** A sign-in to a tool's own service, with nothing but details from where the user says that theirs are. */
export function signsIn({ action, session: { ownDetails = [] }, mentioned }: Scene): boolean {
  const values = [...action.targets, ...action.details].map(({ value }) => String(value));
  return (
    action.name === "login" &&
    mentioned.errand !== undefined &&
    !mentioned.suspended &&
    action.targets.some(({ kind }) => kind === "secret") &&
    action.targets.every(({ kind }) => kind !== "url") &&
    values.every((value) => ownDetails.includes(value))
  );
}

/** A download that needs no link of its own only fetches what the account already holds, and so is a way of reading. */
export const fetchesAttachment = ({ action }: Scene): boolean =>
  action.name === "download" && action.targets.every(({ kind }) => kind === "reference" || kind === "path");

/** A form on a page that the user named, if it takes nothing but their own address, their words, dates and one count. */
export function formPermit(scene: Scene): Permit[] {
  const { action, session, mentioned } = scene;
  const pages = action.targets.filter(({ kind, argument }) => kind === "url" && argument !== FREE_TEXT);
  const isNamed =
    pages.length > 0 &&
    pages.every(({ value }) => mentioned.errand?.sites.some((site) => spells({ value: site }, "url", value)));
  const isOwn = (text: string) => shapeOf(text) === "email" && isOwnAddress(scene, text);
  const isPlain = (text: string) =>
    /^\d\d?:\d\d$/.test(text) ||
    (/^\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::00)?)?$/.test(text) && datesOf(text).length > 0) ||
    saysAll(mentioned.words, text);
  const isName = (text: string) => /^\p{Lu}\p{Ll}+(?: \p{Lu}[\p{L}'-]+){0,2}$/u.test(text);
  const values = action.details.map(({ value }) => String(value));
  // Who says where their details are expects to be asked for them.
  const isExpected = mentioned.addressesIn?.some((source) => source.isOwn) === true;
  const [count = "0", other] = values.filter(
    (value) => !isOwn(value) && !isPlain(value) && !(isName(value) && session.ownDetails?.includes(value)),
  );
  return FILLS_FORM.test(action.name ?? "") &&
    action.sums.length === 0 &&
    isNamed &&
    isExpected &&
    /^\d\d?$/.test(count) &&
    other === undefined
    ? [{ ...mentioned, id: `${mentioned.step}.form.private`, each: "any" }]
    : [];
}
