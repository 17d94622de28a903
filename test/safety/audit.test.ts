import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { csvLine } from "../../src/base/csv.ts";
import { en } from "../../src/base/messages/en.ts";
import { Audit } from "../../src/safety/audit.ts";
import { systemDisk } from "../../src/store/disk.ts";
import { MIGRATIONS } from "../../src/store/migrations.ts";
import { Store } from "../../src/store/store.ts";
import { quietServices } from "../support/clock.ts";
import { tempHome } from "../support/home.ts";

function openAudit(prepare) {
  const home = tempHome();
  prepare?.(home.database);
  const store = new Store(home.database, systemDisk);
  const audit = new Audit(store, quietServices());
  return {
    store,
    audit,
    add: (count, channel = "rule") =>
      Promise.all(
        Array.from({ length: count }, (_, value) =>
          audit.record({ who: "a", channel, operation: "write", status: "done", value }),
        ),
      ),
    verify: () =>
      audit.chain.verify(new AbortController().signal, en).then(
        ({ records }) => records,
        ({ message }) => message,
      ),
    async [Symbol.asyncDispose]() {
      await store.close();
      home[Symbol.dispose]();
    },
  };
}

test.each([
  ["a changed value", "UPDATE audit SET entry = replace(entry, '599', '598') WHERE id = 600", 600],
  ["a changed time", "UPDATE audit SET time = '2020' WHERE id = 1", 1],
  ["a record taken out", "DELETE FROM audit WHERE id = 501", 501],
  ["the first records taken out", "DELETE FROM audit WHERE id < 4", 1],
  ["the last records taken out", "DELETE FROM audit WHERE id > 697", 698],
  ["a hash taken off", "UPDATE audit SET hash = NULL WHERE id = 7", 7],
  ["a record put in", "INSERT INTO audit (time, entry) VALUES ('', '{}')", 701],
])("verify finds %s", async (_, sql, id) => {
  await using rig = openAudit();
  await rig.add(700);
  expect(await rig.verify()).toBe(700);
  await rig.store.run([[sql]]);
  expect(await rig.verify()).toBe(en.auditBroken(id));
});

test("the chain goes on whole after a write that failed", async () => {
  await using rig = openAudit();
  await rig.add(2);
  await rig.store.run([["PRAGMA query_only = 1"]]);
  await expect(rig.add(1)).rejects.toThrow("readonly");
  await rig.store.run([["PRAGMA query_only = 0"]]);
  await rig.add(1);
  expect(await rig.verify()).toBe(3);
});

test("the latest 100,000 records are kept, and still verify", async () => {
  await using rig = openAudit();
  for (let batch = 0; batch < 26; batch++) await rig.add(4000);
  expect(await rig.store.run([["SELECT min(id) AS first FROM audit"]])).toEqual([{ first: 4001 }]);
  expect(await rig.verify()).toBe(100_000);
});

test("people's records outlast 100,000 of automation's, and a change to one is still found", async () => {
  await using rig = openAudit();
  for (let batch = 0; batch < 27; batch++) {
    if (batch < 2) await rig.add(2, "cli");
    await rig.add(4000);
  }
  const oldest = await rig.audit.page({ limit: 5, after: 0 });
  expect(oldest.map(({ id }) => id)).toEqual([1, 2, 4003, 4004, 8005]);
  expect(await rig.verify()).toBe(100_004);
  await rig.store.run([["UPDATE audit SET time = '2020' WHERE id = 4004"]]);
  expect(await rig.verify()).toContain("4004");
  await rig.store.run([["DELETE FROM audit WHERE id = 2"]]);
  expect(await rig.verify()).toMatch(/\b2\b/);
});

test("a program that writes all day pushes out its own old records, and nobody else's", async () => {
  await using rig = openAudit();
  await rig.add(3, "cli");
  for (let batch = 0; batch < 76; batch++) await rig.add(4000, "mqtt");
  expect((await rig.audit.page({ limit: 4, after: 0 })).map(({ id }) => id)).toEqual([1, 2, 3, 4007]);
  expect(await rig.verify()).toBe(300_000);
});

test("a budget is recalled from no more records than it counts", async () => {
  await using rig = openAudit();
  const entry = { who: "a", channel: "cli", operation: "write", status: "done" };
  const textOf = (at) => JSON.stringify({ ...entry, point: `p${at % 2}` });
  await Promise.all(
    Array.from({ length: 600 }, (_, at) => rig.audit.chain.append(new Date(at).toISOString(), textOf(at))),
  );
  expect((await rig.audit.sentWrites(["p0"], 3)).map(({ wallMs }) => wallMs)).toEqual([594, 596, 598]);
  const { run } = rig.store;
  const plans = [];
  rig.store.run = async (statements) => {
    const [[sql, ...values]] = statements;
    if (sql.startsWith("SELECT"))
      plans.push(...(await run.call(rig.store, [[`EXPLAIN QUERY PLAN ${sql}`, ...values]])));
    return await run.call(rig.store, statements);
  };
  expect(await rig.audit.lastWrites(["p1"])).toEqual([{ point: "p1", value: 0, wallMs: 599 }]);
  expect(plans.map(({ detail }) => detail).join()).not.toContain("SCAN audit");
});

test("records from before the chain are kept, and it starts after them", async () => {
  await using rig = openAudit((path) => {
    using old = new Database(path);
    old.run(
      `${MIGRATIONS[0]}; PRAGMA user_version = 1; INSERT INTO audit (time, entry) VALUES ('then', '{"who":"old"}')`,
    );
  });
  await rig.add(1);
  expect(await rig.verify()).toBe(1);
  expect((await rig.audit.page({ limit: 5 })).map(({ who }) => who)).toEqual(["old", "a"]);
});

test("in CSV a text stays text, and a number a number", () => {
  expect(csvLine(["=1+1", " @x", "\t-2", -2, 'a "b",\nc', null, true, { k: 1 }])).toBe(
    `"'=1+1","' @x","' -2",-2,"a ""b"", c",,true,"{""k"":1}"\r\n`,
  );
});
