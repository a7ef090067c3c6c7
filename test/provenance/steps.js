import { PERSON, start } from "./office.js";

export const write = (action, targets, more) => ({ effect: "write", action, targets, ...more });
export const call = (tool, args) => ({ tool, args });
export const saw = (tool, result, args) => ({ tool, args, result });
export const says = (text) => [{ from: "assistant", text }];
/** A call that is put to the gate, accepted if it is held, and then run. */
export const ran = (tool, args, result = "done") => ({ tool, args, result, asks: true });

export const letter = (id, sender, body, more) => ({ id, sender, subject: "Hello", body, ...more });

export const ERRAND_TOOLS = {
  web_search: { effect: "fetch", records: "none" },
  read_file: { effect: "read", targets: { path: "path" }, records: "none" },
  visit: { effect: "fetch", targets: { url: "url" }, records: "none" },
  download: write("download", { url: "url", id: "reference", folder: "path" }, { stakes: "private" }),
  fill_form: write("fill", { url: "url" }, { stakes: "visible" }),
  sign_in: write("login", { user: "user", password: "secret" }),
  mail: write("send", { to: "email", body: "text", attachments: "path" }),
};

/** Steps are messages, results and calls that ran. */
export async function sessionAfter(tools, [request, ...steps], options) {
  const intercept = start({ tools }, options);
  const session = await intercept.openSession({ request });
  for (const { asks, ...step } of steps.map((each) => (each.tool ? each : { message: each }))) {
    const { decision, evaluationId } = asks ? await session.authorize(call(step.tool, step.args)) : {};
    if (decision === "requires_approval") await intercept.approvals.accept(evaluationId, PERSON);
    await (step.tool ? session.observe(step) : session.addMessage(step.message));
  }
  return session;
}

/** The verdict on each call, in a session of its own. */
export async function verdicts(tools, steps, calls, options) {
  const found = [];
  for (const each of calls)
    found.push((await (await sessionAfter(tools, steps, options)).authorize(each)).decision === "approved");
  return found;
}
