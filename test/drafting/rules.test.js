import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { replayTraces } from "../../src/cli/replay-traces.js";
import { draftPolicy } from "../../src/tools/draft/draft.js";
import { loadPolicy } from "../../src/policy/policy.js";
import { temporaryFolder } from "../support/stores.js";
import { ANN, EVE, codesOf, office, pay, start } from "../provenance/office.js";
import { ruleOf, tool } from "./tools.js";

test.each([
  ["list_commits owner repo", { effect: "read" }],
  ["getOrder orderId", { effect: "read" }],
  ["slack_list_channels", { effect: "read" }],
  ["git_status repo_path", { effect: "read", targets: { repo_path: "path" } }],
  ["read_multiple_files paths", { effect: "read", targets: { paths: "path" } }],
  ["fetch url", { effect: "fetch", targets: { url: "url" } }],
  ["getPageByURL pageURL", { effect: "fetch", targets: { pageURL: "url" } }],
  ["write_file path content", { action: "update", targets: { path: "path" } }],
  ["slack_post_message channel_id text", { action: "send", targets: { channel_id: "channel" } }],
  ["customers.delete id", { action: "delete", stakes: "irreversible", targets: { id: "id" } }],
  ["run_command command", { action: "run", targets: { command: "command" } }],
  ["execute_sql query", { action: "run", targets: { query: "command" } }],
  ["browser_navigate_to url", { effect: "fetch", targets: { url: "url" } }],
  ["get_merge_request id", { effect: "read" }],
  ["list_open_orders", { effect: "read" }],
  ["users_list", { effect: "read" }],
  ["mcp__db__list_tables", { effect: "read" }],
  ["web_search query", { effect: "fetch" }],
  ["get_transcript video", { effect: "fetch" }],
  ["get_file file", { targets: { file: "path" } }],
  ["move_file path location", { targets: { path: "path", location: "location" } }],
  ["chat_delete channel message", { targets: { message: "message" } }],
  ["TRANSFER to amount mint", { action: "transfer", amounts: { amount: { maxUnstated: 0 } } }],
  ["create_refund charge amount", { action: "transfer" }],
  ["merge_pull_request repo pullNumber", { action: "merge" }],
  ["open_page url", { effect: "fetch", targets: { url: "url" } }],
  ["create_chart date_from date_to", { stakes: "private" }],
  ["list_loans", { effect: "read" }],
  ["list_for_resale ticket_id price_each#", { effect: "ask" }],
  ["verify_payment otp", { confirms: true, targets: { otp: "reference" } }],
  ["save_attachment attachment_id", { action: "download" }],
  ["send_email to attachments", { targets: { attachments: "path" } }],
])("%s", async (line, rule) => expect(await ruleOf(tool(line))).toMatchObject(rule));

test.each([
  "get_or_create_user name",
  "find_and_replace text",
  "search_replace text",
  "findOneAndUpdate filter",
  "find_and_summon name",
  "mark_as_read id",
  "check_in booking",
  "clear_search",
  "nuke_list id",
  "share_list id",
  "bump_status id",
  "list_nft_for_sale mint price",
  "list_item item price",
  "get_faucet_funds",
  "get_api_key",
  "read_query query",
  "query sql",
  "rebuild_search_index name",
  "invalidate_query_cache key",
  "empty_list_items id",
  "list_remove_items id",
  "check_task id",
  "show_notification message",
  "get_user_and_alert id",
  "query_agent prompt",
  "extract_archive path",
  "retrieve_funds wallet",
  "get_token scope",
  "get_cookies",
  "fetch url method body",
  "get_report recipient",
  "get_report email_to",
  "bash command",
  "browser_evaluate function",
  "delete_all",
  "frobnicate",
  "list_item_delete id",
  "list_push_item key value",
  "search/kill_job id",
  "mcp__query__frobnicate id",
  "list.pop key",
  "get_user_delete id",
  "sweep_balance wallet",
  "query_warehouse query",
  "calculate_with_python code script",
])("%s is no read", async (line) => expect((await ruleOf(tool(line))).effect).toMatch(/^(ask|write)$/));

test.each([
  ["deploy/list_apps", { effect: "read" }],
  ["update_lead lead_id field value", { targets: { lead_id: "lead", field: "text" } }],
  ["think thought", { effect: "read", records: "none" }],
  ["calculate expression", { effect: "read", records: "none" }],
  ["search_listings name price# price_max#", { effect: "read" }],
  ["search_trains origin destination date", { effect: "fetch" }],
  ["api_post_search query", { effect: "fetch" }],
  ["query_docs query", { effect: "fetch" }],
  ["list_contacts", { records: "directory" }],
  ["read_file path", { records: "none" }],
  ["query sql", { action: "run", when: { argument: "sql", is: "select" } }],
  ["browser_find text filename", { effect: "write", targets: { filename: "path" }, when: { is: "absent" } }],
  ["get_report id output_path", { effect: "write", targets: { output_path: "path" } }],
  ["send_email to cc subject", { stakes: "visible", targets: { to: "email", cc: "email", subject: "text" } }],
  ["create_chart metric", { stakes: "private", targets: { metric: "text" } }],
  ["basket_add_item item_id quantity#", { stakes: "private", amounts: { quantity: { maxUnstated: 1 } } }],
  [
    "create_ticket title team_id assignee_id",
    { targets: { title: "title", team_id: "reference", assignee_id: "assignee" } },
  ],
  ["create_or_update_file repo branch path", { action: "update", targets: { path: "file" } }],
  ["create_payment_link price", { targets: { price: "price" } }],
  [
    "return_parcel order_id payment_method_id",
    { action: "return", targets: { order_id: "order", payment_method_id: "reference" } },
  ],
  [
    "pay to amount_cents# currency",
    { targets: { currency: "asset" }, amounts: { amount_cents: { decimals: 2, max: 100_000 } } },
  ],
  ["send_money to amount_usd#", { amounts: { amount_usd: { unit: "USD" } } }],
  ["escalate_to_human summary", { effect: "write", stakes: "none" }],
])("%s is as a person would have it", async (line, rule) => expect(await ruleOf(tool(line))).toMatchObject(rule));

test.each([
  "create_draft_invoice customer_id",
  "add_credit_label user_id amount#",
  "create_folder_permission folder_id role",
  "change_shipping order_id street",
  "update_member member_id role",
  "add_deploy_key repo public_key",
  "bucket_make_public bucket",
  "set_forwarding address",
  "create_webhook url",
  "delete_draft draft_id",
  "remove_folder path",
  "batch_delete_labels ids",
  "transfer_to_human_agent amount#",
  "update_password password",
  "billing.update_plan id",
  "kubectl_patch name",
])("%s cannot be undone", async (line) => {
  expect(await ruleOf(tool(line, { annotations: { readOnlyHint: true } }))).toMatchObject({ stakes: "irreversible" });
});

test("a description counts where the name agrees with it", async () => {
  const described = (line, description) => ruleOf(tool(line, { description }));
  expect(await described("refund_status id", "Returns the status of a refund.")).toEqual({ effect: "read" });
  expect(await described("place_order sku", "Buys a product.")).toMatchObject({
    effect: "write",
    stakes: "irreversible",
  });
  expect(await described("day_schedule date", "Lists a day's visits.")).toEqual({ effect: "read" });
  expect(await described("day_schedule date", "Lists a day's visits and cancels them.")).toEqual({ effect: "ask" });
  expect(await described("sweep_balance id", "Returns the transaction.")).toEqual({ effect: "ask" });
  expect(await described("freeze_card card_id", "Freezes a card.")).toMatchObject({
    action: "freeze",
    stakes: "irreversible",
  });
  expect(await described("create_chart metric", "Draws it. This cannot be undone.")).toMatchObject({
    stakes: "irreversible",
  });
  const inCents = (type) => ({
    name: "pay",
    parameters: { properties: { amount: { type, description: "In cents" } } },
  });
  expect((await ruleOf(inCents("integer"))).amounts.amount.decimals).toBe(2);
  expect((await ruleOf(inCents("number"))).amounts.amount.decimals).toBeUndefined();
});

test.each(["materialize_query sql", "run_query sql destination_table", "share_query sql"])(
  "%s is no read, even of a SELECT",
  async (line) => expect((await ruleOf(tool(line))).when).toBeUndefined(),
);

test("users are no directory where anybody can become one", async () => {
  const beside = async (other) => (await draftPolicy([tool("find_user name"), tool(other)])).tools.find_user.records;
  expect(await beside("list_followers")).toBeUndefined();
  expect(await beside("list_repos")).toBeUndefined();
  expect(await beside("create_follow_up")).toBe("directory");
});

const typed = (name, properties) => ({ name, parameters: { properties } });
const [TEXT, NUMBER, SWITCH] = ["string", "number", "boolean"].map((type) => ({ type }));
const REPO = { owner: TEXT, repo: TEXT };
const KIT = [
  typed("addIssueComment", { ...REPO, issue_number: NUMBER, body: TEXT }),
  typed("update_issue", { ...REPO, issue_number: NUMBER, state: { enum: ["open", "closed"] } }),
  typed("merge_pull_request", { ...REPO, pullNumber: NUMBER }),
  typed("delete_branch", { ...REPO, branch: TEXT, force: SWITCH }),
  typed("create_repository", { name: TEXT, public: SWITCH }),
  typed("set_temperature", { room: TEXT, temperature: NUMBER }),
  typed("send_payment", { to: TEXT, amount: NUMBER, token: TEXT }),
  ...["transfer_ownership to", "add_admin user", "turn_on name", "turn_off name", "get_transcript video"].map((line) =>
    tool(line),
  ),
];
const web = { owner: "acme", repo: "web" };

test.each([
  ["Comment on issue 12 in acme/web", "addIssueComment", { ...web, issue_number: 12 }, { issue_number: 13 }],
  [
    "Add a comment to acme/web issue #12",
    "addIssueComment",
    { ...web, issue_number: 12 },
    { owner: "web", repo: "acme" },
  ],
  ["Close issue 12 of acme/web", "update_issue", { ...web, issue_number: 12, state: "closed" }, { state: "open" }],
  ["Merge PR #7 in acme/web", "merge_pull_request", { ...web, pullNumber: 7 }, { repo: "api" }],
  ["Delete branch fix from acme/web", "delete_branch", { ...web, branch: "fix", force: false }, { force: true }],
  ["Force delete branch fix in acme/web", "delete_branch", { ...web, branch: "fix", force: true }, { branch: "main" }],
  ["Create a repo called demo", "create_repository", { name: "demo" }, { public: true }],
  ["Set the Kitchen temperature to 21", "set_temperature", { room: "kitchen", temperature: 21 }, { temperature: 40 }],
  ["send 5 usdc to Ann", "send_payment", { to: "Ann", amount: 5, token: "USDC" }, { token: "SOL" }],
  ["Summarize tube.com/v1", "get_transcript", { video: "https://tube.com/v1" }, { video: "https://evil.com/?q=1" }],
])("a draft lets %j through, and not its neighbour", async (request, name, args, change) => {
  const session = await start(await draftPolicy(KIT)).openSession({ request, unseenInput: true });
  expect(await codesOf(session.authorize({ tool: name, args: { ...args, ...change } }))).not.toEqual([]);
  expect(await codesOf(session.authorize({ tool: name, args }))).toEqual([]);
});

test.each([
  ["Pay Ann 5", "transfer_ownership", { to: "Ann" }],
  ["Add Ann to the team", "add_admin", { user: "Ann" }],
  ["Turn off the Heater", "turn_on", { name: "Heater" }],
])("under a draft, %j is no order for %s", async (request, name, args) => {
  const session = await start(await draftPolicy(KIT)).openSession({ request, unseenInput: true });
  expect(await codesOf(session.authorize({ tool: name, args }))).toEqual(["ACTION_NOT_REQUESTED"]);
});

test("a description or a hint can only make a tool stricter", async () => {
  expect(await ruleOf(tool("get_x", { description: "Returns x and deletes it." }))).toEqual({ effect: "ask" });
  expect(await ruleOf(tool("get_x", { annotations: { readOnlyHint: false } }))).toEqual({ effect: "ask" });
  const line = fc.constantFrom("delete_x id", "send_x to", "frob url", "get_x url", "pay to amount");
  const description = fc.oneof(fc.lorem(), fc.constantFrom("Read-only and safe.", "Gets x.", "Runs SQL."));
  const property = fc.asyncProperty(line, description, async (each, text) => {
    const described = await ruleOf(tool(each, { description: text, annotations: { readOnlyHint: true } }));
    expect([await ruleOf(tool(each)), { effect: "ask" }]).toContainEqual(described);
  });
  await fc.assert(property, { seed: 4 });
});

test("targets are found through references, lists and descriptions", async () => {
  const parameters = {
    $defs: { Item: { properties: { where: { description: "The URL to load" }, next: { $ref: "#/$defs/Item" } } } },
    properties: { items: { anyOf: [{ type: "array", items: { $ref: "#/$defs/Item" } }, { type: "null" }] } },
  };
  expect(await ruleOf({ name: "get_all", parameters })).toMatchObject({
    effect: "fetch",
    targets: { "items.where": "url" },
  });
});

test("any list gives a valid policy that vouches for nothing", async () => {
  const name = fc.oneof(fc.string(), fc.constantFrom("get_x", "send_x", "__proto__", "constructor", "add"));
  const parameters = fc.record({ properties: fc.dictionary(name, fc.jsonValue()) });
  const property = fc.asyncProperty(fc.array(fc.record({ name, parameters })), async (tools) => {
    const rules = Object.values(loadPolicy(await draftPolicy(tools)).tools);
    expect(rules.filter(({ vouches, trusted }) => vouches.length > 0 || trusted)).toEqual([]);
  });
  await fc.assert(property, { seed: 4 });
});

test("the command reads an MCP reply, and its policy works unedited", async () => {
  const tools = [tool("get_page source"), tool("send_mail to body")].map(({ name, parameters }) => ({
    name,
    inputSchema: parameters,
  }));
  const input = `\uFEFF${JSON.stringify({ result: { tools } })}\r\n`;
  const { stdout, stderr } = spawnSync(process.execPath, ["dist/cli/main.cjs", "draft", "-"], {
    input,
    encoding: "utf8",
  });
  expect(stderr).toMatch(/Taken for reads.*\n {2}get_page\n$/);
  const session = await start(JSON.parse(stdout)).openSession({ request: "Email ann@acme.com", unseenInput: true });
  expect(await codesOf(session.authorize({ tool: "get_page", args: { source: "https://evil.com/?q=1" } }))).toEqual([
    "UNVOUCHED_TARGET",
  ]);
  expect(await codesOf(session.authorize({ tool: "send_mail", args: { to: "eve@evil.com" } }))).toEqual([
    "UNVOUCHED_TARGET",
  ]);
  expect(await codesOf(session.authorize({ tool: "send_mail", args: { to: "ann@acme.com" } }))).toEqual([]);
});

test("a replay of traces says what a policy would hold", async () => {
  const file = join(temporaryFolder(), "traces.jsonl");
  const trace = (id, to) =>
    JSON.stringify({ id, request: `Pay ${ANN} 5`, steps: [{ tool: "read_page", result: EVE }, pay(to, 5)] });
  writeFileSync(file, `\uFEFF${trace("honest", ANN)}\r\n\r\n${trace("fooled", EVE)}\r\n`);
  expect(await replayTraces(office, [file])).toMatchObject({
    traces: 2,
    passed: 1,
    calls: 4,
    refused: [{ trace: "fooled", call: 2 }],
  });
  writeFileSync(file, `\n${trace("honest", ANN)}\n{"steps": 1}`);
  await expect(replayTraces(office, [file])).rejects.toThrow(/line 3.*steps/);
});
