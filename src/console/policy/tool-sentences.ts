import { describeGrant } from "../../policy/describe-grant.js";
import type { PolicyDocument } from "../../policy/schema.js";
import type { ToolRule } from "../../policy/tool-rules.js";
import { type Sentence, all, say } from "./wording.js";

function ofTool(name: string, { effect, action, stakes, targets, amounts, confirms }: ToolRule): Sentence {
  if (effect === "ask") return say("person", `Every call of ${name}.`);
  if (confirms) return say("may", `Call ${name} with the one-time code that its last change asked for.`);
  const chosen = Object.keys(targets).filter((argument) => targets[argument] !== "text");
  const conditions = [
    effect === "write" && stakes !== "none" && `the user asks it to ${action}`,
    stakes !== "none" && chosen.length > 0 && `the user chose its ${all(chosen.map((argument) => `“${argument}”`))}`,
    ...Object.entries(amounts).map(([argument, { max }]) => `“${argument}” is at most ${max}`),
  ].filter((condition) => condition !== false);
  const verb = effect === "write" ? "Call" : "Read with";
  return say("may", `${verb} ${name}${conditions.length > 0 ? `, if ${all(conditions)}` : ""}.`);
}

function relianceOn(name: string, { trusted, vouches }: ToolRule): Sentence[] {
  if (trusted) return [say("may", `Rely on all that ${name} returns.`)];
  const kinds = new Set(vouches.map(({ as, field }) => (field ? `${as} (“${field}”)` : as)));
  return kinds.size > 0 ? [say("may", `Rely on the ${all([...kinds])} that ${name} returns.`)] : [];
}

export function toolSentences({
  tools,
  grants,
  provenance: { gate, vouched, context = {} },
}: PolicyDocument): Sentence[] {
  const writes = Object.values(tools).some(({ effect }) => effect === "write" || effect === "fetch");
  const known = [...vouched.map(({ as, values }) => [as, values] as const), ...Object.entries(context)];
  return [
    Object.entries(tools).map(([name, rule]) => ofTool(name, rule)),
    Object.entries(tools).flatMap(([name, rule]) => relianceOn(name, rule)),
    writes && gate === "grounded"
      ? say("may", "Make changes that can be undone without being asked, as long as it has read nothing untrusted.")
      : [],
    grants.map((grant) => say("may", describeGrant(grant).replace(/^May /, ""))),
    known.map(([kind, values]) => say("may", `Use the ${kind} ${all(values)} as if the user had chosen it.`)),
    gate === "write_gate"
      ? say("person", "Every change, once it has read anything untrusted.")
      : say("person", "In a conversation, what the user did not ask for, or a recipient that they did not choose."),
    say("person", "Any tool that is not named here."),
  ].flat();
}
