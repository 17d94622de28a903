import { expect, test } from "bun:test";
import { TestClock } from "../support/clock.ts";
import { openSite } from "../support/site.ts";
import { until } from "../support/waiting.ts";

/** Has SQLite refuse new rows in these tables, and gives the cure. */
async function failDisk({ runtime: { store } }, tables = ["audit", "events"]) {
  const each = (sql) => store.run(tables.map((table) => [sql(table)]));
  await each((table) => `CREATE TRIGGER no_${table} BEFORE INSERT ON ${table} BEGIN SELECT RAISE(FAIL, 'full'); END`);
  return () => each((table) => `DROP TRIGGER no_${table}`);
}

const gapsOf = async (site) => (await site.get("audit")).filter(({ operation }) => operation === "gap");

const loseRecords = ({ runtime }) =>
  Promise.all([1, 2, 3].map((value) => runtime.records.audit.note({ who: "hot", operation: "write", value })));

async function loseEvents({ runtime: { records } }) {
  for (let count = 0; count < 2001; count++)
    records.outbox.add({ event: "output.set", point: `point${count}`, message: "" });
  await records.outbox.flush().catch(() => {});
}

test.each([
  ["audit", loseRecords, 3, "3 audit records couldn't be saved, and are only in the log."],
  ["events", loseEvents, 201, "201 events were dropped, because the disk didn't take them."],
])(
  "a loss of %s is a problem until the disk is back, and then stands in the audit",
  async (of, lose, count, message) => {
    const clock = new TestClock();
    await using site = await openSite({}, { clock });
    const problems = () => site.runtime.records.problems();
    const cure = await failDisk(site);
    const time = new Date(clock.now()).toISOString();
    await lose(site);
    await clock.advance(5000);
    await site.runtime.records.settled();
    expect((await site.get("status")).degraded).toContain(message);

    await cure();
    await until(async () => (await clock.advance(1000)) ?? problems().length === 0);
    expect(await gapsOf(site)).toMatchObject([
      { who: "disk", arguments: { of, count, from: time, to: time }, message },
    ]);
    expect(site.notices.filter(({ event }) => event === "state.gap")).toMatchObject([{ message }]);
    await site.get("audit-verify");
  },
);

test("a daemon that is stopped just after the disk's return still records the gap", async () => {
  await using site = await openSite({}, { clock: new TestClock() });
  const cure = await failDisk(site);
  await loseRecords(site);
  await cure();
  await site.restart();
  expect((await gapsOf(site)).map((gap) => gap.arguments.count)).toEqual([3]);
});

test("events that the disk still refuses are a problem, and at the end are logged and counted", async () => {
  await using site = await openSite({}, { clock: new TestClock() });
  await failDisk(site, ["events"]);
  await site.get("manual", { point: "pump" });
  await loseRecords(site);
  expect(site.runtime.store.problem).toBeUndefined();
  expect((await site.get("status")).degraded).toEqual(["state.db: full."]);
  await site.restart();
  expect(site.logged).toContain("events.lost");
  // The exit sets outputs to their safe values, which makes events too.
  const refused = site.notices.slice(
    0,
    site.notices.findIndex(({ event }) => event === "state.gap"),
  );
  expect(refused.map(({ event }) => event)).toEqual(["manual.taken", "output.set", "output.set"]);
  expect((await gapsOf(site)).at(-1).arguments).toMatchObject({
    of: "events",
    count: 3,
  });
});
