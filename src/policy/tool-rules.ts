import * as z from "zod";
import { ACTIONS } from "./actions.js";
import { nameFrom } from "./fields.js";

const word = z.string().regex(/^\p{Ll}[\p{Ll}_]{0,31}$/u, "must be one word in lower case");
export const TOOL_NAME = /^(?!__proto__$)[\w.:/@-]{1,128}$/;
const toolName = z.string().regex(TOOL_NAME, "a tool's name is up to 128 letters, digits or _ . : / @ -");
const field = z.string().max(256).describe("Keys joined by dots. Lists are entered, and * stands for any key.");
const kind = word.describe(
  "url, email, path, command, title, option, secret, asset, reference, text, or a name of your own.",
);
const patterns = z.array(z.string().min(1).max(1024));
const onlyFor = z.array(toolName).optional().describe("The only tools that may use these values.");

const vouch = z.strictObject({
  records: field.default("").describe("Where the records lie in the result. By default it is one, or a list of them."),
  field: field.default("").describe("The record's field that holds the value. By default, the record itself."),
  as: kind.describe("The kind of target that it is good for. `request` lets the user delegate to this text."),
  where: z.record(field, patterns).optional().describe("Only records whose fields match: exactly, or by @domain."),
  namedBy: z.array(field).min(1).optional().describe("Only when the user names the record by one of these fields."),
  take: nameFrom(["value", "keys", "found"])
    .default("value")
    .describe("The field whole, its keys, or each url or email found in its text."),
  for: onlyFor,
});

const tool = z
  .strictObject({
    effect: nameFrom(["read", "fetch", "write", "ask"]).describe(
      "read: changes nothing. fetch: a read that others can see. write: needs a request or a grant. ask: always held.",
    ),
    action: word.optional().describe("What a request must ask for: a kind of action, or a verb of your own."),
    stakes: nameFrom(["none", "private", "visible", "irreversible"])
      .optional()
      .describe("What a wrong call can cost. By default its action decides."),
    about: z.array(word).min(1).optional().describe("The request must also use one of these nouns."),
    targets: z.record(field, kind).default({}).describe("The arguments that say whom or what it acts on."),
    amounts: z
      .record(
        field,
        z.strictObject({
          max: z.number().min(0),
          maxUnstated: z.number().min(0).optional().describe("A lower limit for when the request states no amount."),
          unit: z.string().min(1).max(64).optional().describe("A symbol or a currency, for calls that name none."),
          decimals: z.int().min(0).max(18).optional().describe("2 for an amount in cents, 9 for one in lamports."),
          optional: z.boolean().optional().describe("It may be left out, as for a refund of a whole payment."),
        }),
      )
      .default({}),
    when: z
      .strictObject({ argument: field, is: nameFrom(["select", "absent"]) })
      .optional()
      .describe("The call only reads when this argument is one read-only SQL statement, or is left out."),
    confirms: z.boolean().optional().describe("It enters the one-time code that the write before it asked for."),
    records: nameFrom(["directory", "none"])
      .optional()
      .describe("directory: no outsider can add an entry to the result. none: the result holds no records."),
    vouches: z.array(vouch).default([]).describe("Fields of the result that no outsider can write."),
    secrets: z.array(field).default([]).describe("Fields of the result that must not leave."),
    trusted: z.boolean().default(false).describe("No outsider can write any of the result, so it does not taint."),
  })
  .refine(({ effect, action }) => effect !== "write" || action !== undefined, {
    path: ["action"],
    message: "a tool that writes needs an action",
  })
  .refine(({ vouches }) => vouches.every((each) => each.as !== "request" || (each.where && each.namedBy)), {
    path: ["vouches"],
    message: "text that stands for a request needs `where` and `namedBy`",
  });

export const grantSchema = z
  .strictObject({
    tools: z.array(toolName).default([]),
    actions: z.array(nameFrom(ACTIONS)).default([]).describe("Actions of transactions."),
    allow: z.record(kind, patterns).default({}).describe("For each kind, the patterns that every target must match."),
    except: z.record(kind, patterns).default({}).describe("Targets that the grant never covers."),
    maxAmount: z.number().min(0).optional().describe("In the tool's own unit, or in USD for a transaction."),
    perHour: z.int().min(1).max(100_000).describe("Uses in any 60 minutes, over all of the agent's sessions."),
  })
  .refine(({ tools, actions }) => tools.length + actions.length > 0, "a grant needs `tools` or `actions`");

export const contextSchema = z
  .record(kind, patterns)
  .describe("By kind, values that count as chosen unless the user names another, such as the current repository.");

/** The sections of a policy that govern tool calls and provenance. */
export const toolSections = {
  tools: z.record(toolName, tool).default({}).describe("Each tool that the agent may call. Any other is held."),
  grants: z.array(grantSchema).default([]).describe("Standing permission, for where no request gives it."),
  provenance: z
    .strictObject({
      gate: nameFrom(["grounded", "write_gate"])
        .default("grounded")
        .describe("write_gate also holds every write and fetch once anything untrusted was read."),
      vouched: z
        .array(z.strictObject({ as: kind, values: patterns, for: onlyFor }))
        .default([])
        .describe("Targets that the operator vouches for. The request must still ask for the action."),
      context: contextSchema.optional(),
    })
    .prefault({}),
};

export type ToolRule = z.output<typeof tool>;
export type VouchRule = z.output<typeof vouch>;
export type Grant = z.output<typeof grantSchema>;
/** A standing permission for calls that match it, as a policy or `sessions.grant` takes it. */
export type GrantInput = z.input<typeof grantSchema>;

/** Whether a transaction must come with a session, because only a request or a grant's rate can allow it. */
export const reliesOnProvenance = (policy: {
  scope: { transfers: { fromRequest: boolean } };
  grants: readonly Grant[];
  provenance: { gate: string };
}): boolean =>
  policy.scope.transfers.fromRequest ||
  policy.provenance.gate === "write_gate" ||
  policy.grants.some(({ actions }) => actions.length > 0);
