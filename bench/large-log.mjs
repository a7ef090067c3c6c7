// Stores with a long history: copies of one signed payment and of one refusal, ten seconds apart. So 10,000 records
// cover a day and four hours, and a million cover 116 days. The copies' hashes do not verify.
// INTERCEPT_BENCH_DATA names a folder in which they are kept for the next run. On PostgreSQL their schemas then stay too.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Intercept } from "@intercept/sdk";
import Database from "libsql";
import { approved, runSql, scratchFolder, storeOn } from "./support.mjs";

const KEPT = process.env.INTERCEPT_BENCH_DATA;
const folder = KEPT ?? scratchFolder();
/** So many records, spread evenly over the log, are one rare agent's. As many are blocked, and as many pay one address. */
export const RARE = 50;
export const [RARE_AGENT, RARE_ADDRESS] = ["rare", "R".repeat(44)];
export const isRareAgents = (seq, records) => seq % (records / RARE) === 2;
export const signatureOf = (seq) => `${"S".repeat(78)}${1e9 + seq}`;

async function realRows(cluster) {
  const { nodeUrl, priceUrl, keyFile, policy } = await cluster.describe();
  const store = join(scratchFolder(), "store.db");
  const intercept = new Intercept({ policy, rpcUrl: nodeUrl, priceApi: { url: priceUrl }, store, signer: keyFile });
  const [first, second] = await cluster.transactions("small", 2);
  approved(await intercept.sign(first.transaction, { intent: first.intent }));
  await intercept.sign(second.transaction, { intent: first.intent });
  await intercept.close();
  const rows = new Database(store).prepare("select * from audit join actions using (seq) order by seq").all();
  return { policy, rows };
}

function copiesOf(row, { records, end }, which) {
  const every = records / RARE;
  const { recipients, attempts } = JSON.parse(row.json);
  const text = (number) => `cast(${number} as text)`;
  const at = `${end} - (${records} - i) * 10000`;
  const id = `'00000000-0000-7000-8000-00' || ${text("1000000000 + i")}`;
  const agent = `case when i % ${every} = 2 then '${RARE_AGENT}' else '${row.agent}' end`;
  const signature = `'${signatureOf(0).slice(0, -10)}' || ${text("1000000000 + i")}`;
  const address = `case when i % ${every} = 3 then '${RARE_ADDRESS}' else '${"A".repeat(34)}' || ${text("1000000000 + i")} end`;
  const changes = [
    [`"seq":${row.seq},`, `'"seq":' || ${text("i")} || ','`],
    [row.at, text(at)],
    [row.id, id],
    [`"agentId":"${row.agent}"`, `'"agentId":"' || ${agent} || '"'`],
    [JSON.parse(row.body).data.landing.messageHash, `'${"0".repeat(54)}' || ${text("1000000000 + i")}`],
    ...attempts.flatMap((attempt) => (attempt.signature ? [[attempt.signature, signature]] : [])),
  ];
  const changed = (json, more = []) =>
    [...changes, ...more].reduce(
      (sql, [from, to]) => `replace(${sql}, '${from}', ${to})`,
      `'${json.replaceAll("'", "''")}'`,
    );
  const insert = (table, columns) => `
    with recursive n(i) as (select cast(1 as bigint) union all select i + 1 from n where i < ${records})
    insert into ${table} select ${columns} from n where ${which};`;
  const story = changed(
    row.json,
    recipients.map((each) => [each, address]),
  );
  return [
    insert(
      "audit",
      `i, ${id}, ${at}, 'decision', ${agent}, null, '${row.verdict}', '${row.hash}', '${row.signature}', ${changed(row.body)}`,
    ),
    insert("actions", `i, ${at}, ${agent}, null, 'transaction', '${row.state}', 0, ${story}`),
    insert("action_terms", `${address}, i`),
    insert("action_terms", `${signature}, i`),
  ].join("");
}

/** Each approval counts a cent against its agent's limits, as the ledger would have it. */
const SPENDING = `
  insert into buckets select name || agent, (at + 86400999) / 1000 * 1000, 10000
    from audit, (select 'daily:' as name union select 'dailyLoss:' union select 'unlistedDestinations:') limits
    where verdict = 'approved';
  insert into meters select meter, sum(amount), 0 from buckets group by meter;`;

/** The store's options, the policy of its busy agent, and the time of its last copy. */
export async function largeLog(cluster, database, records) {
  const name = `bench_log_${records}`;
  const { options, remove } = await storeOn(database, folder, KEPT && name);
  const factsFile = join(folder, `${name}.${database}.json`);
  if (!existsSync(factsFile)) {
    const { policy, rows } = await realRows(cluster);
    const empty = new Intercept({ policy, ...options });
    await empty.audit.list().finally(() => empty.close());
    const facts = { policy, records, end: Date.now() };
    const copies = ["<>", "="].map((is, at) => copiesOf(rows[at], facts, `i % ${records / RARE} ${is} 1`));
    const analyze = database === "SQLite" ? "" : "analyze audit, actions, action_terms, buckets";
    await runSql(options, `${copies.join("")} ${SPENDING} ${analyze}`);
    writeFileSync(factsFile, JSON.stringify(facts));
  }
  return { options, ...JSON.parse(readFileSync(factsFile, "utf8")), remove: () => KEPT ?? remove() };
}
