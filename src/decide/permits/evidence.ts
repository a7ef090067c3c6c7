import type { Ban, Permit } from "../../policy/permits.js";
import type { Policy } from "../../policy/policy.js";
import type { Action } from "../../tools/action.js";
import type { Grant } from "../../policy/tool-rules.js";
import type { Source } from "../../tools/lineage.js";
import type { Place } from "../../tools/paths.js";
import type { Entry } from "../../tools/records.js";
import type { VouchedValue } from "../../tools/results.js";
import type { Use } from "./uses.js";

/** What one result lists. */
export interface Listing {
  source: Source;
  /** The agent whose tool gave it. */
  agent?: string;
  entries: Entry[];
  /** The names of the fields of its records. */
  fields?: string[];
  /** The call made its one entry. */
  isMade: boolean;
  /** The earliest date among the call's arguments. */
  since?: string | undefined;
  /** Each argument with its value, if the call was made before anything could have fooled the model. */
  unprompted: string[];
  /** The call had no arguments, so nobody can have narrowed what it lists. */
  isWhole?: boolean;
  /** The user's own words, or records that they point to, account for all of the call's arguments. */
  isFaithful?: boolean;
  /** A page's links to its own site. */
  links: string[];
  /** The page or file that it is the text of, and the address in it, if it has just one. */
  document?: { name: string; address: string | undefined } | undefined;
  /** The pages that a search of the web found. */
  hits?: string[] | undefined;
  /** Where a download went, and the names of files that its result gives. */
  download?: { folder: string | undefined; files: string[] } | undefined;
  /** The call's arguments that the user's words do not account for. */
  unasked: string[];
}

/** What a session holds that bears on one action. It is plain JSON, and the record keeps it as a secret. */
export interface SessionSnapshot extends Place {
  permits: Permit[];
  bans: Ban[];
  uses: Use[];
  /** The grants that a person gave to this session alone. */
  grants: Grant[];
  /** By a grant's key, how many more uses its hourly rate allows. */
  grantUsesLeft: Record<string, number>;
  /** What results vouched for among the action's targets. */
  vouched: (VouchedValue & { source: Source })[];
  /** The latest results, as far as they bear on the action's targets. */
  listings?: Listing[] | undefined;
  /** Its references that stand as whole words in the last few results. */
  seen?: string[] | undefined;
  /** Its targets that a person has approved for this kind of action. */
  approved?: string[] | undefined;
  /** Its values that stand in the page or file where the user says that their own details are. */
  ownDetails?: string[] | undefined;
  /** Its links to a site on which a person has approved a link. */
  onApprovedSite?: string[] | undefined;
  /** The step at which the last write asked for a one-time code. */
  awaitsCode?: number | undefined;
  /** Its references that stand in the result of that write. */
  pending?: string[] | undefined;
  context?: Record<string, string[]> | undefined;
  /** In UTC, as "2027-01-31 09:00". */
  now?: string | undefined;
  /** Nothing but the user's own words has reached the model, so nobody can have fooled it. */
  isClean?: boolean | undefined;
  taint?: Source | undefined;
  /** The result that the call copies from, though the request does not point to it. */
  copied?: Source | undefined;
  /** The result whose secret the call would carry. */
  leak?: Source | undefined;
  afterRefusal: boolean;
  /** Where each value of `wantsSources` first appeared. Loaded only on request, as it means reading the history. */
  sources?: Record<string, Source>;
}

/** What an action uses up if it goes ahead. */
export interface Spending {
  uses: Use[];
  grants: Grant[];
}

/** An action, with all that it is matched against. */
export interface Scene {
  policy: Policy;
  action: Action;
  session: SessionSnapshot;
  /** All that the user mentioned, as one permit to read it. */
  mentioned: Permit;
}
