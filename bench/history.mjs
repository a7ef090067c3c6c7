// Searches and a replay on a log of a million records, beside the same on 10,000, and decisions while they run.
//   node bench/history.mjs [records]      INTERCEPT_TEST_POSTGRES=postgres://... adds PostgreSQL
import { randomUUID } from "node:crypto";
import { Intercept } from "@intercept/sdk";
import { RARE, RARE_ADDRESS, RARE_AGENT, isRareAgents, largeLog, signatureOf } from "./large-log.mjs";
import { DATABASES, race, rounded, signedByNewOwner, startProcess } from "./support.mjs";
import { decisionsUnder } from "./under-load.mjs";

const SIZES = [10_000, Number(process.argv[2] ?? 1_000_000)];
const HOUR_MS = 3_600_000;
const cluster = await startProcess("bench/cluster.mjs");
const { nodeUrl, priceUrl, keyFile, policy: live } = await cluster.describe();

/** Each checks how much it found. */
function queriesOn({ audit, actions }, { policy, end, records: size }) {
  const expecting = (count, query) => async () => {
    const found = await query();
    if (found !== count) throw new Error(`Found ${found} in place of ${count}.`);
  };
  const records = (count, filter) => expecting(count, async () => (await audit.list(filter)).entries.length);
  const stories = (count, filter) => expecting(count, async () => (await actions.list(filter)).actions.length);
  const hour = { since: end - HOUR_MS + 1, until: end + 1 };
  const ofBusyAgent = Array.from({ length: 360 }, (_, back) => size - back).filter((seq) => !isRareAgents(seq, size));
  return {
    "audit, text in the last hour": records(0, { ...hour, text: "nowhere" }),
    "audit, by agent": records(RARE, { agentId: RARE_AGENT }),
    "audit, by verdict": records(RARE, { decision: "blocked" }),
    "audit, by signature": records(1, { search: signatureOf(7) }),
    "audit, by address": records(RARE, { search: RARE_ADDRESS }),
    "actions, the last hour": stories(360, { ...hour, limit: 500 }),
    "actions, by agent": stories(RARE, { agentId: RARE_AGENT }),
    "actions, by state": stories(RARE, { state: "blocked" }),
    "actions, by signature": stories(1, { search: signatureOf(7) }),
    "actions, by address": stories(RARE, { search: RARE_ADDRESS }),
    "replay the last hour": expecting(
      ofBusyAgent.length,
      async () => (await audit.replay({ policy, since: hour.since })).replayed,
    ),
  };
}

async function compareSizes(logs) {
  const clients = logs.map(({ policy, options }) => new Intercept({ policy, ...options }));
  const [few, many] = logs.map((log, at) => queriesOn(clients[at], log));
  const rows = {};
  for (const name of Object.keys(few)) {
    const pace = name.startsWith("replay") ? { runs: 1, warmUp: 1 } : { runs: 21, warmUp: 10 };
    const { small, large } = await race({ small: few[name], large: many[name] }, pace);
    rows[name] = { "small ms": rounded(small.ms), "large ms": rounded(large.ms), ratio: rounded(large.ms / small.ms) };
  }
  for (const client of clients) await client.close();
  return rows;
}

async function decideMeanwhile(log) {
  const server = await startProcess("bench/serve.mjs");
  const { url, keys } = await server.start({
    ...(await signedByNewOwner({ ...live, agent: randomUUID(), mode: "enforced" })),
    ...log.options,
    rpcUrl: nodeUrl,
    priceApi: { url: priceUrl },
    signer: keyFile,
  });
  const queries = Object.entries(queriesOn(new Intercept({ url, apiKey: keys.owner }), log));
  const loads = Object.fromEntries(queries.filter(([name]) => /last hour|^audit, by [av]/.test(name)));
  return decisionsUnder(loads, { cluster, url, apiKey: keys.agent }).finally(server.stop);
}

for (const database of DATABASES) {
  const logs = [];
  try {
    for (const size of SIZES) logs.push(await largeLog(cluster, database, size));
    console.log(`${database}, in process: ${SIZES.map((size) => size.toLocaleString("en")).join(" and ")} records`);
    console.table(await compareSizes(logs));
    console.log(`${database}: signing through a server, while it answers one query after another on the large log`);
    console.table(await decideMeanwhile(logs[1]));
  } finally {
    for (const log of logs) await log.remove();
  }
}
cluster.stop();
