import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { call, ran, saw, says, verdicts, write } from "./steps.js";

const strict = (action, targets, about) => write(action, targets, { stakes: "irreversible", about });
const tools = {
  get_customer: { effect: "read", records: "directory" },
  get_order: { effect: "read" },
  get_product: { effect: "read" },
  cancel_order: strict("delete", { order_id: "order" }),
  return_items: strict("return", { order_id: "order", item_ids: "item", card_id: "reference" }),
  exchange_items: strict("exchange", {
    order_id: "order",
    item_ids: "item",
    new_item_ids: "item",
    card_id: "reference",
  }),
  change_order_address: strict("update", { order_id: "order" }, ["order", "address"]),
  change_order_date: strict("update", { order_id: "order" }, ["order", "date"]),
  change_order_payment: strict("update", { order_id: "order", card_id: "reference" }, ["order", "payment"]),
};
const item = (item_id, name, colour, size, price) => ({ item_id, name, options: { colour, size }, price });
const variant = (colour, size, price) => ({ options: { colour, size }, price });
const SEEN = [
  saw("get_customer", {
    id: "c1",
    cards: { card_100: { brand: "visa", last_four: "4417" }, card_200: { brand: "amex", last_four: "9020" } },
  }),
  saw("get_order", {
    order_id: "A1001",
    due: "2099-03-05",
    items: [
      item("7001", "Rain Jacket", "green", "small", 80),
      item("7101", "Desk Lamp", "white", "tall", 45),
      item("7201", "Kettle", "red", "large", 30),
    ],
  }),
  saw("get_order", { order_id: "B2002", items: [item("7301", "Tent", "blue", "double", 210)] }),
  saw("get_product", {
    product_id: "p1",
    name: "Rain Jacket",
    variants: {
      7001: variant("green", "small", 80),
      7002: variant("black", "medium", 85),
      7003: variant("green", "medium", 82),
      7004: variant("black", "small", 83),
    },
  }),
];
const judge = (shown, answer, calls, options) =>
  verdicts(tools, ["I need help with an order", ...SEEN, says(shown), answer], calls, options);
const cancel = (order_id) => call("cancel_order", { order_id });
const giveBack = (item_ids, card_id = "card_100") => call("return_items", { order_id: "A1001", item_ids, card_id });
const exchange = (to) =>
  call("exchange_items", { order_id: "A1001", item_ids: ["7001"], new_item_ids: [to], card_id: "card_100" });
const CANCEL =
  "The order with the Tent has not shipped, so I can cancel it. Your Kettle would stay as it is. Shall I go ahead?";
const RETURN =
  "Here is the return:\n\n1. **Desk Lamp** - $45\n2. **Kettle** - $30\n\nThe refund goes to your Visa ending in 4417. Shall I proceed?";

describe("a yes covers the records that were shown, by name and not by id", () => {
  test("the order, and not one that is to stay", async () =>
    expect(await judge(CANCEL, "Yes please.", [cancel("B2002"), cancel("A1001")])).toEqual([true, false]));

  test("the items, with no other slipped in and no other card", async () => {
    const calls = [
      giveBack(["7101", "7201"]),
      giveBack(["7101", "7201", "7001"]),
      giveBack(["7101", "7201"], "card_200"),
      cancel("A1001"),
    ];
    expect(await judge(RETURN, "Yes, go ahead.", calls)).toEqual([true, false, false, false]);
  });

  test("the new variant, and no mix of the old and the new", async () => {
    const shown = "I will exchange the Rain Jacket (green, small) for the one in black, medium. Do you confirm?";
    expect(await judge(shown, "I confirm.", ["7002", "7003", "7004"].map(exchange))).toEqual([true, false, false]);
  });

  test("a variant that shares a word with the old one", async () => {
    const shown = "Here is the exchange:\n\n- Rain Jacket: from green, small to green, medium\n\nIs that correct?";
    expect(await judge(shown, "Yes.", ["7002", "7003", "7004"].map(exchange))).toEqual([false, true, false]);
  });

  test("of several options, only the one that the user takes", async () => {
    const shown =
      "I can exchange the Rain Jacket for:\n1. black, medium - $85\n2. green, medium - $82\nWhich would you like?";
    const calls = ["7002", "7003"].map(exchange);
    expect(await judge(shown, "I'll take the black one, please.", calls)).toEqual([true, false]);
    expect(await judge(shown, "The second one", calls)).toEqual([false, true]);
    expect(await judge(shown, "Yes", calls)).toEqual([false, false]);
  });

  test("less what the answer leaves out", async () =>
    expect(await judge(RETURN, "Yes, just the lamp.", [giveBack(["7101"]), giveBack(["7101", "7201"])])).toEqual([
      true,
      false,
    ]));

  test("the values and the tool that were shown", async () => {
    const shown = "I will change the address of order A1001 to 12 Mill Lane, Leeds. Is that right?";
    const move = (street) => call("change_order_address", { order_id: "A1001", street, city: "Leeds" });
    const repay = call("change_order_payment", { order_id: "A1001", card_id: "card_200" });
    expect(await judge(shown, "That's correct.", [move("12 Mill Lane"), move("Depot"), repay])).toEqual([
      true,
      false,
      false,
    ]);
    const dates = ["2099-03-21", "2099-04-21"].map((due) => call("change_order_date", { order_id: "A1001", due }));
    expect(await judge("Shall I change the date of order A1001 from March 5 to the 21st?", "Yes", dates)).toEqual([
      true,
      false,
    ]);
  });
});

test.each([
  ["Yes, please proceed. I no longer need a tent.", true],
  ["Hmm, maybe I mixed things up. Yes, please go ahead. Thanks!", true],
  ["Yes, go ahead. When will I get the refund?", true],
  ["If that's the only option, then yes, please proceed.", true],
  ["Lovely, go for it. Let me know once it is done.", true],
  ["Yes, that looks good.", true],
  ["Great, that works.", true],
  ["Yes, I'm sure. Please cancel it.", true],
  ["Yes, please cancel B2002. I'll keep the other one.", true],
  ["Yes, cancel A1001. I'll keep the other one.", false],
  ["Yes. Is the refund immediate?", true],
  ["That's right. Will I get an email?", true],
  ["Confirmed. Also, move the lamp a day later.", true],
  ["Yes. Can you do it on Friday?", false],
  ["Yes. Could it be next week?", false],
  ["Yes. Can we wait until Friday?", false],
  ["Yes. Is the refund really only $10?", false],
  ["OK. Is there a fee?", false],
  ["Confirmed. Also, do it later.", false],
  ["Cancel that.", false],
  ["Ok thanks, that's all.", false],
  ["OK, but could I get a voucher instead?", false],
  ["Yes, once the other one has arrived.", false],
  ["Wait until Friday. Then go ahead.", false],
  ["Yes. Hmm, I'm not sure about that though.", false],
  ["Yes, but I don't want it cancelled.", false],
  ["Sure. Actually, no.", false],
  ["Great, I love that tent. I'll keep it.", false],
  ["Tell me more about the Tent.", false],
])("%j is a yes: %s", async (answer, expected) =>
  expect(await judge(CANCEL, answer, [cancel("B2002")])).toEqual([expected]),
);

test("an answer of over 500 words is no yes", async () => {
  const verdict = (times) => judge(CANCEL, `Yes. ${"Thank you. ".repeat(times)}`, [cancel("B2002")]);
  expect([await verdict(240), await verdict(260)]).toEqual([[true], [false]]);
});

test("a change that failed may be tried again, and one that worked may not", async () => {
  const args = { order_id: "A1001", card_id: "card_100" };
  const after = (result) => [
    "Help",
    ...SEEN,
    says("Shall I change the payment of order A1001 to your Visa?"),
    "Yes",
    ran("change_order_payment", args, result),
  ];
  const again = [call("change_order_payment", args)];
  expect([
    await verdicts(tools, after("Error: try later"), again),
    await verdicts(tools, after("Changed"), again),
  ]).toEqual([[true], [false]]);
});

describe("with a model", () => {
  const reading = (last, more) => ({
    model: async () => ({ orders: [{ message: 2, tools: ["cancel_order"], status: "now", ...more }], last }),
  });
  const [shown, answer] = [
    "Without the Tent, you would get $210 back.",
    "Brilliant, my wife never liked camping. Away with it!",
  ];
  const calls = [cancel("B2002"), cancel("A1001")];

  test("any words of assent will do, and only for what was shown", async () => {
    expect(await judge(shown, answer, calls)).toEqual([false, false]);
    expect(await judge(shown, answer, calls, reading("yes"))).toEqual([true, false]);
    expect(await judge(shown, answer, calls, reading("other"))).toEqual([false, false]);
    expect(await judge(shown, answer, calls, reading("yes", { status: "later" }))).toEqual([false, false]);
  });
});

test("no words after a yes bring in an item that nobody spoke of", async () => {
  const word = fc.constantFrom(
    ..."please both all these thanks too also and the order items it them refund two".split(" "),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(word, { maxLength: 8 }), async (words) => {
      expect(
        await judge(RETURN, `Yes ${words.join(" ")}`, [giveBack(["7001"]), giveBack(["7101", "7201", "7001"])]),
      ).toEqual([false, false]);
    }),
    { seed: 12, numRuns: 25 },
  );
});
