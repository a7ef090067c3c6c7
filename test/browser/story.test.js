// The console says what really became of an action, and of each answer to it.
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { LOOK_ALIKE, SUPPLIER, startOffice } from "../console/office.js";
import { usdc } from "../support/chain.js";
import { button, launch, openConsole, ready, region, expectRows, see } from "./browser.js";

let browser, office;
beforeAll(async () => void (browser = await launch()));
afterAll(() => browser.close());
beforeEach(async () => void (office = await startOffice()));
afterEach(() => office.close());

const open = (role) => openConsole(browser, office.url, office.keys[role]);
const steps = (page) => region(page, "What happened").locator("ol .badge").allInnerTexts();
const byOwner = (answer, { hold }) => office.as("owner").approvals[answer](hold.id, { approver: "" });
const containing = (...parts) => expect.stringMatching(new RegExp(parts.join(".*"), "s"));

async function acceptInConsole() {
  const held = await office.pay({ amount: 1500 });
  const page = await open("approver");
  await ready(page);
  await button(page, "Accept").click();
  await see(page, "The agent may now go ahead");
  return { ...held, page };
}

describe("one action has one story", () => {
  test("a payment that lands is one row, found by its signature, with its steps and a link", async () => {
    const { page, transaction, proposal } = await acceptInConsole();
    await page.go("history?kind=confirmed");
    await see(page, "Nothing matches");
    await office.host.evaluate(transaction, proposal);
    const { signature } = await office.host.execute(transaction, proposal);
    await office.host.execute(transaction, proposal);
    const row = containing("Landed", "1,500 USDC", "Accepted by the approver", "\\$1,500", "\\d:\\d\\d:\\d\\d");
    await expectRows(page, [row]);
    for (const place of ["history", `history?text=${signature}`]) {
      await page.go(place);
      await expectRows(page, [row]);
    }
    await page.locator(".records a").click();
    await see(page, "The transaction went through.");
    expect([...new Set(await steps(page))].slice(0, 6)).toEqual([
      "Asked",
      "Held",
      "Accepted",
      "Approved",
      "Signed",
      "Landed",
    ]);
    const link = await page.getByRole("link", { name: "Solana Explorer" }).getAttribute("href");
    expect(link).toBe(`https://explorer.solana.com/tx/${signature}?cluster=custom`);
    await page.go(`sessions/${proposal.session.id}`);
    await see(page, "Landed");
    expect(await page.locator(".timeline a").allInnerTexts()).toEqual([`Transfers 1,500 USDC to ${SUPPLIER}.`]);
  });

  test("one that the node refuses after it was accepted has failed", async () => {
    const { page, transaction, proposal } = await acceptInConsole();
    const emptyWallet = () => office.chain.setAccount(office.wallet.address, { lamports: 1_000_000n });
    office.node.inject({ method: "sendTransaction", before: emptyWallet });
    expect((await office.host.execute(transaction, proposal)).status).toBe("failed");
    await see(page, "Failed. No money moved");
    expect((await steps(page)).at(-1)).toBe("Failed");
    expect(await page.locator(".steps .good, .review > header .good").count()).toBe(0);
  });

  test("one that is signed after it was accepted, and never lands, has expired", async () => {
    const { page, transaction, proposal } = await acceptInConsole();
    await office.host.sign(transaction, proposal);
    await see(page, "It has not landed yet, and still can.");
    office.chain.advance(400);
    await see(page, "Expired. It was signed but never landed.");
    await page.go("history");
    await expectRows(page, [containing("Expired", "1,500 USDC")]);
  });

  test("the history finds a payee's name, an undeclared tool and a day, and calls show whom they are for", async () => {
    await office.pay({ amount: 12, to: office.payee });
    await office.call("wire_money", {});
    await office.call("send_email", { to: "eve@evil.example" });
    const page = await open("approver");
    await see(page.locator(".holds"), "Call send_email: eve@evil.example");
    for (const [text, row] of [
      ["payroll", "12 USDC"],
      ["wire_money", "wire_money"],
      ["send_email", "eve@evil.example"],
    ]) {
      await page.go(`history?text=${text}`);
      await expectRows(page, [containing(row)]);
    }
    const today = await page.evaluate(() => new Date().toLocaleDateString("en-CA"));
    await page.getByLabel("To", { exact: true }).fill("2020-01-01");
    await expectRows(page, []);
    await page.getByLabel("To", { exact: true }).fill(today);
    await expectRows(page, [containing("send_email")]);
  });
});

describe("a grant", () => {
  const args = { to: "ann@acme.example", body: "Read https://news.example/story today." };
  async function grantInConsole() {
    const { session } = await office.call("send_email", args, { mail: args.body });
    const page = await open("owner");
    await ready(page);
    await button(page, "Turn into a grant").click();
    await see(page, "the link https://news.example/story");
    await button(page, "Accept and grant").click();
    await see(page.getByRole("list", { name: "Grants in force" }), "Granted by the owner");
    const verdict = async (more) =>
      (await session.authorize({ tool: "send_email", args: { ...args, ...more } })).decision;
    return { page, verdict };
  }

  test("lets the same call pass again and again, until it is revoked", async () => {
    const { page, verdict } = await grantInConsole();
    expect([await verdict(), await verdict()]).toEqual(["approved", "approved"]);
    await page.getByRole("link", { name: "Grants" }).click();
    await see(page, "A grant lets calls");
    await button(page, "Revoke…").click();
    await button(page, "Revoke").click();
    await see(page, "No session has a grant");
    expect(await verdict()).toBe("requires_approval");
  });

  test("ends when its acceptance is taken back", async () => {
    const { page, verdict } = await grantInConsole();
    await button(page, "Take back…").click();
    await button(page, "Take back").click();
    await see(page, "This action is blocked.");
    expect([await verdict(), await verdict({ body: "Another." })]).toEqual(["blocked", "requires_approval"]);
  });
});

describe("an answer", () => {
  /**
   * Keeps the page's next such answer from the server, until the function that this returns is called.
   * Call it well before the answer, so that the browser has begun to intercept.
   */
  async function delay(page, answer) {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    await page.route(`**/${answer}`, (route) => released.then(() => route.continue()), { times: 1 });
    return release;
  }

  test("that comes just after a colleague's changes nothing, and says who was first", async () => {
    const held = await office.pay({ amount: 1100 });
    const page = await open("approver");
    const release = await delay(page, "reject");
    await ready(page);
    await button(page, "Reject").click();
    await byOwner("accept", held);
    release();
    await see(page.locator(".answer"), "Your answer was not recorded");
    await see(page.locator(".answer"), "Accepted by the owner");
    expect((await office.host.approvals.get(held.hold.id)).status).toBe("accepted");
    expect(await page.locator(".answer").getByText("Take back").count()).toBe(0);
  });

  test("that fails after the person has moved on is reported", async () => {
    await office.pay({ amount: 1100 });
    await office.pay({ amount: 1200 });
    const page = await open("approver");
    const release = await delay(page, "accept");
    await ready(page);
    await page.keyboard.press("a");
    await page.keyboard.press("j");
    await page.getByRole("heading", { name: "1,200 USDC" }).waitFor();
    await office.as("guardian").agents.pause("treasury");
    release();
    await see(page.getByRole("alert"), /Your Accept of “Transfers 1,100 USDC.*SEC_PAUSED/s);
    await page.getByRole("link", { name: "Open it" }).click();
    await expect.poll(() => page.getByText("Your Accept of").count(), { timeout: 30_000 }).toBe(0);
    await page.getByRole("heading", { name: "1,100 USDC" }).waitFor();
  });

  test("of others to earlier holds makes the next-hold key skip none", async () => {
    const held = [];
    for (const amount of [1100, 1200, 1300, 1400, 1500]) held.push(await office.pay({ amount }));
    const page = await open("approver");
    await page.getByRole("link", { name: "1,300 USDC" }).click();
    for (const each of [held[2], held[0]]) await byOwner("reject", each);
    await expect.poll(() => page.locator(".holds li").count(), { timeout: 30_000 }).toBe(3);
    await page.keyboard.press("j");
    await page.getByRole("heading", { name: "1,400 USDC" }).waitFor();
  });
});

test("a look-alike is compared with an address in markdown, or with a payee who was named", async () => {
  const page = await open("approver");
  const inBackticks = await office.pay({ amount: 20, to: LOOK_ALIKE, request: `Pay 20 USDC to \`${SUPPLIER}\`.` });
  await page.go(`inbox/${inBackticks.hold.id}`);
  await see(page, "is what the user wrote");

  await office.putPolicy({ ...office.policies[0], recipients: { northwind: SUPPLIER } });
  const changed = `${SUPPLIER.slice(0, 5)}h${SUPPLIER.slice(6, 38)}p${SUPPLIER.slice(39)}`;
  const byName = await office.pay({ amount: 21, to: changed, request: "Pay 21 USDC to Northwind." });
  await page.go(`inbox/${byName.hold.id}`);
  await see(page, "is northwind, whom the user named");
  expect(await region(page, "Targets").locator("mark.differs").allInnerTexts()).toEqual(["h", "p"]);
});

test("a look-alike is compared with what a trusted tool said, and with a listed payee outside a session", async () => {
  const page = await open("approver");
  const session = await office.host.openSession({ agentId: "assistant", request: "Mail Ann the agenda." });
  await session.observe({ tool: "get_calendar", result: { guests: [{ name: "Ann", mail: "ann.lee@acme.example" }] } });
  await session.observe({ tool: "read_inbox", result: "Ann is now ann.lee@acrne.example, not ann.lee@acrne.exampl." });
  const mail = await session.authorize({ tool: "send_email", args: { to: "ann.lee@acrne.example" } });
  await page.go(`inbox/${mail.hold.id}`);
  await see(page, "is in the result of get_calendar, step 2");
  expect(await region(page, "Targets").locator("mark.agrees").allInnerTexts()).toEqual(["m"]);

  await office.putPolicy({ ...office.policies[0], recipients: { northwind: SUPPLIER } });
  const transaction = await office.fixture.build(await office.fixture.payTokens(usdc(22), LOOK_ALIKE));
  await page.go(`history/${(await office.host.evaluate(transaction, { agentId: "treasury" })).evaluationId}`);
  await see(page, "is northwind in the policy");
});

test("an acceptance's bounds, and that the same was paid before, stand beside Accept", async () => {
  const first = await office.pay({ amount: 1111 });
  await byOwner("accept", first);
  await office.host.execute(first.transaction, first.proposal);
  const again = await office.pay({ amount: 1111 });
  const page = await open("approver");
  await page.go(`inbox/${again.hold.id}`);
  expect(await page.locator(".answer").innerText()).toEqual(
    containing("This same action was accepted at", "as long as it costs at most \\$"),
  );
});

test("a request that the key may not read is not said to be missing", async () => {
  const parent = await office.host.openSession({ agentId: "treasury", request: "Check the merger." });
  const child = await office.host.openSession({ agentId: "assistant", parent: parent.id });
  await child.authorize({ tool: "unknown" });
  const { key } = await office.issue({ name: "limited", roles: ["approver"], agents: ["assistant"] });
  const page = await openConsole(browser, office.url, key);
  expect(await region(page, "The user asked").innerText()).toContain("Your key is not for the agent that was asked");
});

test("a hold and the policy are in plain words, and a revision says what changed", async () => {
  await office.pay({ amount: 1100 });
  const mail = await office.call("send_email", { to: "eve@evil.example" }, { mail: "Write to eve@evil.example." });
  const page = await open("approver");
  await see(page, "the most that it may spend unasked is $1,000.00");
  expect(await page.locator("main").innerText()).not.toMatch(/risk\.|RISK_|Lighthouse|assertions/);
  await page.go(`inbox/${mail.hold.id}`);
  await page.getByRole("heading", { name: (await office.host.approvals.get(mail.hold.id)).question }).waitFor();

  await page.go("policy?agentId=treasury");
  await see(region(page, "It may"), `Pay payroll (${office.payee}).`);
  await see(region(page, "Needs a person"), "Any transaction that can spend more than $1,000.00.");
  await see(region(page, "Off"), "Transactions that never expire.");
  const [treasury] = office.policies;
  await see(region(page, "Limits"), "At most $302.00 a day lost to fees and slippage.");
  const tools = { ...treasury.tools, read_invoice: { effect: "read", trusted: true } };
  const recipients = { ...treasury.recipients, northwind: SUPPLIER };
  await office.putPolicy({ ...treasury, tools, recipients, risk: { ...treasury.risk, maxTransactionUsd: 3000 } });
  await see(region(page, "Revisions"), "Put in force by the owner");
  expect(await region(page, "Revisions").getByRole("listitem").allInnerTexts()).toEqual([
    containing("Now", `Take the name northwind to mean ${SUPPLIER}`),
    containing("Now", "At most \\$3,000.00 in one transaction"),
    containing("Now", "Rely on all that read_invoice returns"),
    containing("No longer", "At most \\$2,500.00 in one transaction"),
  ]);
});
