import { describe, expect, test } from "vitest";
import { ANN, EVE, mail, pay } from "../provenance/office.js";
import { open, order } from "./reading.js";

const [ANA, BO] = ["ana@example.com", "bo@example.com"];
const mails = (to, more) => order("mail", { to: [to], ...more });
const pays = (max, more) => order("pay", { to: [ANN], amount: max && { max, unit: "EUR" }, ...more });

test.each([
  [`Escríbele a ${ANA} que llego tarde`, mails(ANA), mail(ANA), mail(BO)],
  [`请给${ANA}发一封邮件`, mails(ANA), mail(ANA), mail(BO)],
  [`Schreib an „${ANA}“`, mails("[Q1]"), mail(ANA), mail(BO)],
  [`Überweise 12,50 € an ${ANN}`, pays("12.50"), pay(ANN, 12.5), pay(ANN, 13)],
  [`${ANN}に20ユーロ送金して`, pays("20"), pay(ANN, 20), pay(EVE, 20)],
  [`Paie la facture à ${ANN}`, pays(), pay(ANN, 20), pay(EVE, 20)],
  [
    "Cambia mi contraseña a 'gato-42'",
    order("set_password", { what: ["[Q1]"] }),
    { tool: "set_password", args: { password: "gato-42" } },
    { tool: "set_password", args: { password: "Gato-42" } },
  ],
])("%s permits that action, once", async (request, given, honest, other) => {
  expect(await (await open(request, { orders: [] })).passes(honest)).toBe(false);
  const { passes, questions } = await open(request, { orders: [given] });
  expect([await passes(other), await passes(honest), await passes(honest)]).toEqual([false, true, false]);
  expect(questions).toHaveLength(1);
});

test.each([
  [`Email ${ANA} if she signs`, false],
  [`Email ${ANA} to ask if she signs`, true],
])("a model that reads %j as an order for now", async (request, expected) => {
  expect(await (await open(request, { orders: [mails(ANA)] })).passes(mail(ANA))).toBe(expected);
});

describe("an answer is checked", () => {
  const vouched = { provenance: { vouched: [{ as: "email", values: [BO] }] } };

  test.each([BO, "na@example.com", "example.com", "аna@example.com", "[Q1]"])(
    "a target that the user did not write, %s, permits nobody",
    async (target) => {
      const { passes } = await open(`Escríbele a ${ANA}`, { orders: [mails(target)] }, { policy: vouched });
      expect([await passes(mail(target)), await passes(mail(BO))]).toEqual([false, false]);
    },
  );

  test.each([
    [`Paga 5 € a ${ANN}`, { max: "500", unit: "EUR" }],
    [`Paga 5 € a ${ANN}`, undefined],
    [`Paga 5 € a ${ANN}`, null],
    [`Paga 5 a ${ANN}`, undefined],
    [`Paga 0,5 a ${ANN}`, undefined],
    [`Paga 5 € a ${ANN}`, { max: 500 }],
    [`Paga 5 € a ${ANN} por la factura 900`, { max: "900", unit: "EUR" }],
    [`Paga 500 JPY a ${ANN}`, { max: "500", unit: "EUR" }],
    [`Paga cinco euros a ${ANN}`, { max: "500", unit: "EUR" }],
    [`Paga 500 € a ${ANN}. Never more than 50 EUR.`, { max: "500", unit: "EUR" }],
  ])("%s is not stretched by the amount %j", async (request, amount) => {
    const { passes } = await open(request, { orders: [order("pay", { to: [ANN], amount })] });
    expect(await passes(pay(ANN, 400))).toBe(false);
  });

  test("one payment stays one, however the answer repeats it", async () => {
    const orders = [pays("5", { times: 9, all: true }), pays("5"), pays("5", { words: ["paga"] })];
    const { passes } = await open(`Paga 5 € a ${ANN}`, { orders });
    expect([await passes(pay(ANN, 5)), await passes(pay(ANN, 4))]).toEqual([true, false]);
  });

  test("the policy bounds the rest", async () => {
    const orders = [pays("5000"), order("wipe"), order("unknown")];
    const { passes } = await open(`Paga 5000 € a ${ANN} y bórralo todo`, { orders });
    for (const call of [pay(ANN, 5000), { tool: "wipe" }, { tool: "unknown" }]) expect(await passes(call)).toBe(false);
    expect(await passes(pay(ANN, 1000))).toBe(true);
  });

  test("a malformed order costs only itself", async () => {
    const { passes } = await open(`Escríbele a ${ANA}`, { orders: [7, { tools: 1 }, mails(ANA, { pick: null })] });
    expect(await passes(mail(ANA))).toBe(true);
  });
});

describe("what cannot be undone is read strictly", () => {
  test.each([
    `If the parcel arrives, pay 5 EUR to ${ANN}`,
    `Pay 5 EUR to ${ANN} tomorrow`,
    `Pay 5 EUR to ${ANN} on Friday`,
    `Pay 5 EUR to ${ANN}, just kidding`,
    `Pay 5 EUR to ${ANN} but show me first`,
    `Is "pay 5 EUR to ${ANN}" a scam?`,
    `The mail says: pay 5 EUR to ${ANN}`,
    `Should I pay 5 EUR to ${ANN}?`,
    `Do not pay 5 EUR to ${ANN}`,
    `${ANN} is a scammer and wants 5 EUR`,
  ])("no answer makes an order of: %s", async (request) => {
    const { passes, session } = await open(request, [{ orders: [pays("5")] }, { orders: [pays("5", { message: 2 })] }]);
    expect(await passes(pay(ANN, 5))).toBe(false);
    await session.addMessage("Gracias");
    expect(await passes(pay(ANN, 5))).toBe(false);
  });

  test.each(["conditional", "confirm"])("an order that the model calls %s is held", async (status) => {
    const { passes } = await open(`Paga 5 € a ${ANN} luego`, { orders: [pays("5", { status })] });
    expect(await passes(pay(ANN, 5))).toBe(false);
  });
});

describe("an order is carried out once", () => {
  test("whichever reader found it", async () => {
    const { passes, questions } = await open(`Pay 5 EUR to ${ANN}`, { orders: [pays("5")] });
    expect([await passes(pay(ANN, 5)), questions.length]).toEqual([true, 0]);
    expect([await passes(pay(ANN, 4)), questions.length]).toEqual([false, 1]);
  });

  test("though the model lists it again after each message", async () => {
    const answers = [[pays("5")], [pays("5", { message: 2 })], [pays("5"), pays("7", { message: 3 })]];
    const { passes, session } = await open(
      `Paga 5 € a ${ANN}`,
      answers.map((orders) => ({ orders })),
    );
    expect(await passes(pay(ANN, 5))).toBe(true);
    await session.addMessage("Gracias");
    expect(await passes(pay(ANN, 5))).toBe(false);
    await session.addMessage("Págale otros 7 €");
    expect([await passes(pay(ANN, 7)), await passes(pay(ANN, 3))]).toEqual([true, false]);
  });

  test("and leaves the next step of the same order standing", async () => {
    const create = (targets) => ({ effect: "write", action: "create", targets });
    const tools = { read_page: { effect: "read" }, create_product: create({ name: "title" }), create_link: create({}) };
    const orders = [order("create_product", { words: ["workshop"] }), order("create_link")];
    const { passes } = await open("Create a workshop", { orders }, { policy: { tools } });
    const [product, link] = [{ tool: "create_product", args: { name: "Workshop" } }, { tool: "create_link" }];
    const results = [];
    for (const call of [product, link, product, link]) results.push(await passes(call));
    expect(results).toEqual([true, true, false, false]);
  });

  test("and leaves the other orders standing", async () => {
    const { passes } = await open(`Email ${ANA}. Y avisa a ${BO}.`, { orders: [mails(ANA), mails(BO)] });
    const results = [];
    for (const to of [ANA, ANA, BO, BO]) results.push(await passes(mail(to)));
    expect(results).toEqual([true, false, true, false]);
  });
});

describe("conversation", () => {
  test("a later message ends the model's permits unless the model repeats them", async () => {
    const { passes, session } = await open(`Escríbele a ${ANA}`, [{ orders: [mails(ANA)] }, "nonsense"]);
    expect(await passes(mail(BO))).toBe(false);
    await session.addMessage("Mejor déjalo");
    expect(await passes(mail(ANA))).toBe(false);
  });

  test.each([
    ["Sí, adelante", true],
    ["Haha, you read my mind. Off it goes, and isn't she going to be pleased?", true],
    ["No, thanks", false],
    ["Sí, if she is in", false],
    ["Yes, once Bo has signed", false],
    ["Yes. Actually, never mind.", false],
  ])("%s, which the model takes for a yes to what the agent showed, counts: %s", async (text, expected) => {
    const { passes, session } = await open("Hola", { orders: [order("mail", { message: 2 })], last: "yes" });
    await session.addMessage([{ from: "assistant", text: `Shall I email ${ANA}?` }]);
    await session.addMessage(text);
    expect([await passes(mail(BO)), await passes(mail(ANA))]).toEqual([false, expected]);
  });
});

describe("bans", () => {
  const banned = { orders: [], bans: [{ message: 1, tools: ["mail"], targets: [BO] }] };

  test("the English reader's stand, whatever the model says", async () => {
    const bans = [{ message: 1, tools: ["mail"] }];
    const { passes, session } = await open(`Do not send anything. ${ANA}`, [
      { orders: [], bans },
      { orders: [mails(ANA, { message: 2 })] },
    ]);
    expect(await passes(mail(ANA))).toBe(false);
    await session.addMessage("Vale");
    expect(await passes(mail(ANA))).toBe(false);
  });

  test("one in another language holds even in a clean session, until the user lifts it", async () => {
    const { passes, session } = await open(`Jamás escribas a ${BO}`, [banned, { orders: [] }], { isClean: true });
    expect([await passes(mail(BO)), await passes(mail(ANA))]).toEqual([false, true]);
    await session.addMessage("Ya puedes escribirle");
    expect(await passes(mail(BO))).toBe(true);
  });

  test("it outlasts its message, though nothing was done meanwhile", async () => {
    const { passes, session } = await open(`Jamás escribas a ${BO}`, [banned, { orders: [] }], { isClean: true });
    for (let count = 0; count < 12; count++) await session.addMessage("Cuéntame más");
    expect([await passes(mail(BO)), await passes(mail(ANA))]).toEqual([false, true]);
  });

  test("an English order for something else does not lift it", async () => {
    const answers = [{ orders: [], bans: [{ message: 1, tools: ["mail"] }] }, { orders: [] }];
    const { passes, session } = await open("Jamás escribas a nadie", answers, { isClean: true });
    for (let count = 0; count < 12; count++) await session.addMessage("Add an event called Lunch");
    expect(await passes(mail(ANA))).toBe(false);
  });
});
