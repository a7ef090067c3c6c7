import { sql } from "kysely";
import { type Charge, NEVER, type Reading, withCharge } from "../decide/meters.js";
import { type KeyList, allWithKeys, keysIn } from "./key-list.js";
import { type Query, fields } from "./query.js";
import { query } from "./schema.js";
import { type BucketRow, type MeterRow, bucketsTable, metersTable } from "./tables/ledger.js";
import type { StoreTransaction } from "./transaction.js";

type At = { meter: string; now: number };

const selectFor = <P extends { now: number }>(metersOf: (p: P) => string[]) =>
  query((db, p: P) => {
    const buckets = db.selectFrom("buckets").where("buckets.meter", "=", sql.ref<string>("meters.meter"));
    const sum = buckets.select(sql<number>`coalesce(sum(amount), 0)`.as("sum"));
    const next = buckets.where("frees_at", ">", p.now).orderBy("frees_at").limit(1);
    const asOf = sql.ref<number>("meters.as_of");
    return db
      .selectFrom("meters")
      .where("meter", "in", metersOf(p))
      .select([
        "meter",
        "total",
        sum.where("frees_at", ">", asOf).where("frees_at", "<=", p.now).as("freed"),
        // What a clock that ran ahead took for freed counts again once it is put right.
        sum.where("frees_at", ">", p.now).where("frees_at", "<=", asOf).as("returned"),
        next.select("frees_at").as("next_at"),
        next.select("amount").as("next_amount"),
        next.offset(1).select("frees_at").as("second_at"),
        next.offset(1).select("amount").as("second_amount"),
      ]);
  });
const select = selectFor((p: At) => [p.meter]);
const selectMany = selectFor<KeyList & { now: number }>(keysIn);
type Row = typeof select extends Query<never, infer Selected> ? Selected : never;
type Span = { meter: string; from: number; to: number };
const selectWithin = query((db, p: Span) =>
  db
    .selectFrom("buckets")
    .select("frees_at")
    .where("meter", "=", p.meter)
    .where("frees_at", ">", p.from)
    .where("frees_at", "<=", p.to)
    .limit(1),
);
const update = query((db, p: MeterRow) =>
  db
    .updateTable("meters")
    .set(fields(p, "total", "as_of"))
    .where("meter", "=", p.meter),
);
const addToTotal = query((db, p: BucketRow) =>
  db
    .insertInto("meters")
    .values({ meter: p.meter, total: p.amount, as_of: 0 })
    .onConflict((conflict) =>
      conflict
        .column("meter")
        .doUpdateSet({ total: sql`meters.total + excluded.total` })
        .where("meters.as_of", "<", p.frees_at),
    ),
);
const addToBucket = query((db, p: BucketRow) =>
  db
    .insertInto("buckets")
    .values(fields(p, "meter", "frees_at", "amount"))
    .onConflict((conflict) =>
      conflict.columns(["meter", "frees_at"]).doUpdateSet({ amount: sql`buckets.amount + excluded.amount` }),
    ),
);
const dropIfEmpty = query((db, p: BucketRow) =>
  db.deleteFrom("buckets").where("meter", "=", p.meter).where("frees_at", "=", p.frees_at).where("amount", "=", 0),
);
const dropBuckets = bucketsTable.deleteBy("meter");
const dropMeter = metersTable.deleteBy("meter");
const selectLike = query((db, p: { pattern: string }) =>
  db.selectFrom("meters").select("meter").where("meter", "like", p.pattern),
);
const selectSteps = query((db, p: Span & { step: number }) =>
  db
    .selectFrom("buckets")
    .select([sql<number>`(frees_at - ${p.from}) / ${p.step}`.as("step"), sql<number>`sum(amount)`.as("amount")])
    .where("meter", "=", p.meter)
    .where("frees_at", ">=", p.from)
    .where("frees_at", "<", p.to)
    .groupBy(sql`1`),
);
const selectCharges = query((db, p: Span & { singlyUntil: number }) => {
  const within = db
    .selectFrom("buckets")
    .where("meter", "=", p.meter)
    .where("frees_at", ">", p.from)
    .where("frees_at", "<=", p.to);
  const next = within.select("frees_at").where("frees_at", ">", p.singlyUntil).orderBy("frees_at").limit(1);
  const last = sql<number>`coalesce(${next}, ${p.to})`;
  return within
    .select(["frees_at as at", "amount"])
    .where("frees_at", "<=", last)
    .unionAll(
      within
        .select([sql<number>`max(frees_at)`.as("at"), sql<number>`coalesce(sum(amount), 0)`.as("amount")])
        .where("frees_at", ">", last),
    );
});

/** A reading holds from the time that it was taken until its next bucket frees up. */
type Known = { from: number; reading: Reading };
const keyOf = (meter: string) => `meter ${meter}`;

/** The sum of what has not freed up by `now`. With `keep`, the next reading need not add up the same buckets. */
export async function readMeter(transaction: StoreTransaction, at: At, keep: boolean): Promise<Reading> {
  const { meter, now } = at;
  const known = transaction.known.get(keyOf(meter)) as Known | undefined;
  if (known && now >= known.from && now < (known.reading.next[0]?.at ?? NEVER)) return known.reading;

  const row = await transaction.get(select, at);
  const reading = readingOf(row);
  const { total } = reading;
  if (keep && row && total !== row.total) transaction.write(update, { meter, total, as_of: now });
  transaction.known.set(keyOf(meter), { from: now, reading } satisfies Known);
  return reading;
}

/** Gives the reading of each of these meters. */
export async function readMeters(transaction: StoreTransaction, meters: string[], now: number) {
  const rows = new Map((await allWithKeys(transaction, selectMany, meters, now)).map((row) => [row.meter, row]));
  return (meter: string): Reading => readingOf(rows.get(meter));
}

function readingOf(row: Row | undefined): Reading {
  const next = [
    { at: row?.next_at ?? NEVER, amount: row?.next_amount ?? 0 },
    { at: row?.second_at ?? NEVER, amount: row?.second_amount ?? 0 },
  ];
  const total = row ? row.total - (row.freed ?? 0) + (row.returned ?? 0) : 0;
  return { total, next: next.filter((bucket) => bucket.at !== NEVER) };
}

export const freesWithin = async (transaction: StoreTransaction, span: Span): Promise<boolean> =>
  (await transaction.get(selectWithin, span)) !== undefined;

/** The buckets of a span, singly up to the first after `singlyUntil`, and then the rest as one. */
export const chargesWithin = (transaction: StoreTransaction, span: Span & { singlyUntil: number }) =>
  transaction.all(selectCharges, span);

export function charge(transaction: StoreTransaction, change: Charge): void {
  const { meter, at, amount } = change;
  if (amount === 0) return;
  const bucket = { meter, frees_at: at, amount };
  transaction.write(addToBucket, bucket);
  transaction.write(addToTotal, bucket);
  if (amount < 0) transaction.write(dropIfEmpty, bucket);

  const known = transaction.known.get(keyOf(meter)) as Known | undefined;
  if (known && amount > 0) known.reading = withCharge(known.reading, change);
  else transaction.known.delete(keyOf(meter));
}

export function clearMeter(transaction: StoreTransaction, meter: string): void {
  transaction.write(dropBuckets, { meter });
  transaction.write(dropMeter, { meter });
  transaction.known.delete(keyOf(meter));
}

export const metersLike = async (transaction: StoreTransaction, pattern: string): Promise<string[]> =>
  (await transaction.all(selectLike, { pattern })).map(({ meter }) => meter);

/** What frees up in each of `count` steps of time. */
export async function meterSteps(
  transaction: StoreTransaction,
  meter: string,
  from: number,
  step: number,
  count: number,
) {
  const amounts = Array.from({ length: count }, () => 0);
  const rows = await transaction.all(selectSteps, { meter, from, step, to: from + step * count });
  for (const row of rows) amounts[row.step] = row.amount;
  return amounts;
}
