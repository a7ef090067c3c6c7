import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";

const SLICE_MS = 0.5;
/** A turn of the event loop that takes longer than this had other work in it. */
const IDLE_TURN_MS = 0.1;
const GIVE_WAY_MS = 3;
/** A decision that was seen in one turn is likely to be waiting for a reply, and to be back within this time. */
const BUSY_MS = 10;

/**
 * For a long job to await between its steps. A decision takes several turns of the event loop, and would wait for a
 * slice in each, so the job stands aside for a while whenever it finds other work.
 */
export function pacer(): () => Promise<void> {
  let sliceBegan = performance.now();
  let busyUntil = 0;
  return async () => {
    const sliceEnded = performance.now();
    if (sliceEnded - sliceBegan < SLICE_MS) return;
    await nextTurn();
    if (performance.now() - sliceEnded > IDLE_TURN_MS) busyUntil = performance.now() + BUSY_MS;
    if (performance.now() < busyUntil) await sleep(GIVE_WAY_MS);
    sliceBegan = performance.now();
  };
}

/** The same items, at a pace that does not delay decisions. */
export async function* paced<Item>(items: Iterable<Item>): AsyncGenerator<Item> {
  const giveWay = pacer();
  for (const item of items) {
    yield item;
    await giveWay();
  }
}

export async function mapPaced<Item, Result>(items: Iterable<Item>, map: (item: Item) => Result): Promise<Result[]> {
  const results: Result[] = [];
  for await (const item of paced(items)) results.push(map(item));
  return results;
}
