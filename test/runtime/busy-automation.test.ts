import { expect, spyOn, test } from "bun:test";
import { BAD, bench, benchConfig } from "../support/simulated.ts";

const FOLLOW = { rules: { follow: { set: "valve", to: { value: "level" } } } };
const RESTLESS = {
  point: "temp",
  above: 40,
  on_raise: [{ set: "siren", to: "on" }, { log: "hot" }],
  on_clear: [{ set: "siren", to: "off" }],
};
const counted = (records) => records.reduce((sum, { skipped = 0 }) => sum + 1 + skipped, 0);

async function wander(site, seconds) {
  for (let second = 0; second < seconds; second++) await site.set("input", 1, 10 + (second % 80));
}

async function chatter(site, times) {
  for (let time = 0; time < times; time++) for (const value of [45, 20]) await site.set("input", 0, value);
}

/** What waits for the minute's write is lost. */
async function crash(site) {
  await site.clock.idle();
  for (const kept of [site.runtime.records.saved, site.runtime.records.leases]) kept.writeOut = async () => {};
  await site.crash();
}

async function restartAfterCrash(site) {
  await crash(site);
  site.device.written.length = 0;
  await site.start();
  await site.pass(5);
}

/** Counts the transactions that change something, from now on. */
function countCommits({ runtime: { store } }) {
  const { run } = store;
  const commits = { count: 0 };
  store.run = (statements, ...more) => {
    if (statements.some(([sql]) => /^\s*(?:INSERT|UPDATE|DELETE)/.test(sql))) commits.count++;
    return run.call(store, statements, ...more);
  };
  return commits;
}

test("a rule that follows a reading makes every write, and its few records count them all", async () => {
  await using site = await bench(FOLLOW);
  await wander(site, 700);
  const written = site.device.valuesAt("holding", 1);
  expect(written.length).toBeGreaterThan(690);
  const records = await site.get("audit", { limit: 1000, status: "done" });
  expect(records.length).toBeLessThan(40);
  expect(counted(records)).toBe(written.length);
  expect(records.at(-1).value).toBe(written.at(-1));
  const events = (await site.get("events", { limit: 1000 })).filter(({ event }) => event === "output.set");
  expect(counted(events)).toBe(written.length);
  expect(events.length).toBeLessThan(40);
});

test("ten minutes of a following rule and a chattering alarm take few commits", async () => {
  await using site = await bench({ ...FOLLOW, alarms: { restless: RESTLESS } });
  const busy = async (seconds) => {
    for (let second = 0; second < seconds; second++) {
      site.device.input.set(0, second % 2 ? 20 : 45);
      await site.set("input", 1, 10 + (second % 80));
    }
  };
  await busy(120);
  const commits = countCommits(site);
  await busy(600);
  expect(commits.count).toBeWithin(10, 30);
});

test("a person's write to a busy point is on disk before it leaves, after the rule's last", async () => {
  await using site = await bench(FOLLOW);
  await wander(site, 50);
  let onDisk;
  site.device.saw = ({ value }) => {
    if (value === 99) onDisk = site.stored("SELECT entry FROM audit ORDER BY id DESC LIMIT 9");
  };
  await site.meanwhile(site.get("write", { point: "valve", value: 99, override: true }));
  const entries = onDisk.map(({ entry }) => JSON.parse(entry)).filter(({ operation }) => operation === "write");
  expect(entries[0]).toMatchObject({ who: "admin", status: "sending", value: 99 });
  expect(entries.find(({ who }) => who !== "admin")).toMatchObject({ value: 59, skipped: expect.any(Number) });
});

test("a chattering alarm runs every step, and its history counts every raise", async () => {
  await using site = await bench({ alarms: { restless: RESTLESS } });
  await chatter(site, 100);
  expect(site.device.valuesAt("coil", 1).filter(Boolean)).toHaveLength(100);
  const [{ times }] = await site.runtime.records.journal.occurrences("restless", 0, site.clock.now() + 1);
  expect(times).toBe(100);
  const notes = await site.get("log-list", { limit: 200 });
  expect(notes).toHaveLength(31);
  expect(notes.at(-1).text).toContain("69");
});

test.each([
  ["raised, and is cool afterwards", 45, 20, 0],
  ["raised, and is still hot", 45, 45, 1],
  ["clear, and is cool afterwards", 20, 20, 0],
  ["clear, and is hot afterwards", 20, 45, 1],
])("an alarm that has long chattered has its output right after a crash while %s", async (_, before, after, siren) => {
  await using site = await bench({ alarms: { restless: RESTLESS } });
  await chatter(site, 60);
  await site.set("input", 0, before);
  await crash(site);
  site.device.input.set(0, after);
  await site.start();
  await site.pass(5);
  expect(site.device.coil.get(1)).toBe(siren);
  expect((await site.alarm("restless")).active).toBe(siren === 1);
});

test("a budget counts a busy rule's writes over a restart", async () => {
  await using site = await bench({ ...FOLLOW, write: { valve: { budget: { writes: 50, per: "1h" } } } });
  await wander(site, 45);
  await site.meanwhile(site.restart());
  await wander(site, 45);
  expect(site.device.valuesAt("holding", 1)).toHaveLength(50);
});

test("a flood of 1,000 alarms keeps each raise, write and note, and each point's changes before it", async () => {
  const numbers = Array.from({ length: 1000 }, (_, at) => at);
  const each = (prefix, make) => Object.fromEntries(numbers.map((at) => [`${prefix}${at}`, make(at)]));
  const alarm = (at) => ({ point: `in${at}`, above: 40, on_raise: [{ set: `out${at}`, to: "on" }, { log: "hot" }] });
  const points = {
    ...each("in", (at) => ({ table: "input", address: 10 + at })),
    ...each("out", (at) => ({ table: "coil", address: 10 + at, write: { safe: "off" } })),
  };
  const zeros = Array(1010).fill(0);
  await using site = await bench({ points, alarms: each("hot", alarm) }, { registers: { input: zeros, coil: zeros } });
  for (const value of [10, 20, 30, 50]) {
    for (const at of numbers) site.device.input.set(10 + at, value);
    await site.pass(1);
  }
  await site.pass(10);
  await site.runtime.records.settled();
  await site.runtime.records.history.settled();
  const count = (from) => site.stored(`SELECT count(*) AS n FROM ${from}`)[0].n;
  expect({
    raises: count("alarm_log"),
    events: count("events WHERE event ->> 'event' = 'alarm.raised'"),
    writes: count("audit WHERE entry ->> 'status' = 'done'"),
    notes: count("logbook"),
    samples: count("samples WHERE value >= 10"),
  }).toEqual({ raises: 1000, events: 1000, writes: 1000, notes: 1000, samples: 4000 });
  expect((await site.get("status")).degraded).toEqual([]);
  expect(site.logged).not.toMatch(/\.lost"|log\.dropped/);
});

test("a crash doesn't have a chattering alarm's on_clear undo a person's write", async () => {
  await using site = await bench({ alarms: { restless: { ...RESTLESS, on_clear: [{ set: "pump", to: "on" }] } } });
  await chatter(site, 60);
  await site.meanwhile(site.get("write", { point: "pump", value: false }));
  await site.pass(10);
  await restartAfterCrash(site);
  expect(site.device.coil.get(0)).toBe(0);
});

test("after a crash, a chattering alarm's escalation still waits its time", async () => {
  const escalate = { after: "20s", steps: [{ set: "pump", to: "on" }] };
  await using site = await bench({ alarms: { restless: { ...RESTLESS, escalate } } });
  await chatter(site, 60);
  await site.set("input", 0, 45);
  await restartAfterCrash(site);
  expect(site.device.coil.get(0)).toBe(0);
  await site.pass(20);
  expect(site.device.coil.get(0)).toBe(1);
});

test("a crash brings back no hold of a branch that a chattering alarm no longer takes", async () => {
  const on_raise = [{ if: "suction < 1", else: [{ set: "pump", to: "on" }] }];
  await using site = await bench({
    alarms: { restless: { ...RESTLESS, on_raise, on_clear: [{ set: "pump", to: "off" }] } },
  });
  await chatter(site, 60);
  await site.set("input", 2, 0);
  await site.set("input", 0, 45);
  await restartAfterCrash(site);
  expect(site.device.coil.get(0)).toBe(0);
});

test("a crash doesn't repeat the pulse of a chattering alarm's on_clear", async () => {
  const restless = { point: "temp", above: 40, on_clear: [{ set: "pump", to: "on" }] };
  await using site = await bench({ write: { pump: { pulse: "200ms" } }, alarms: { restless } });
  await chatter(site, 60);
  await site.pass(3);
  await restartAfterCrash(site);
  expect(site.device.valuesAt("coil", 0).filter(Boolean)).toEqual([]);
});

test.each([true, false])("a flag that a rule has often switched is still %p after a crash", async (flag) => {
  const rules = { low: { set: "flag", on_when: "level < 40", off_when: "level > 60" } };
  await using site = await bench({ rules, virtual: { flag: { initial: false, write: {} } } });
  for (let turn = 0; turn < 40 + Number(flag); turn++) {
    await site.set("input", 1, turn % 2 ? 70 : 30);
    await site.pass(7);
  }
  await site.set("input", 1, 50);
  await restartAfterCrash(site);
  expect((await site.reading("flag")).value).toBe(flag);
});

test("an interlock's trip amid a busy rule's writes is in the audit, and why says where the audit is rough", async () => {
  await using site = await bench({ ...FOLLOW, write: { valve: { safe: 0, interlock: "suction > 0" } } });
  const why = (wallMs) => site.get("why", { point: "valve", at: new Date(wallMs).toISOString() });
  await wander(site, 50);
  const busyMs = site.clock.now() - 5000;
  await site.set("input", 2, 0);
  await site.pass(3);
  const trippedMs = site.clock.now();
  await site.set("input", 2, 1);
  await wander(site, 20);
  expect(await why(trippedMs)).toMatchObject({ value: 0, owner: "interlock", because: undefined });
  expect((await why(site.clock.now() - 5000)).owner).toBe("follow");
  expect((await why(busyMs)).because).toContain("only some of the writes");
});

const TOTALLING = {
  rules: {
    add: {
      trigger: { every: "1s" },
      steps: [{ if: "suction < 1", else: [{ set: "total", to: { value: "total + 1" } }] }],
    },
  },
  virtual: { total: { initial: 0, write: {} } },
};

test("a chattering alarm's computed hold is back after a power cut, though its input can't be read", async () => {
  const on_raise = [{ set: "valve", to: { value: "level" } }];
  await using site = await bench({ alarms: { restless: { ...RESTLESS, on_raise } } });
  await chatter(site, 60);
  await site.set("input", 1, 77);
  await site.set("input", 0, 45);
  site.device.holding.set(1, 0);
  site.device.input.set(1, BAD);
  await restartAfterCrash(site);
  expect(site.device.holding.get(1)).toBe(77);
});

test("a crash and a blind start don't run the later steps of a chattering alarm that was clear", async () => {
  const on_raise = [{ wait: "20s" }, { set: "pump", to: "on" }];
  await using site = await bench({ alarms: { restless: { ...RESTLESS, on_raise } } });
  await chatter(site, 60);
  site.device.input.set(0, BAD);
  await restartAfterCrash(site);
  await site.pass(30);
  expect(site.device.valuesAt("coil", 0)).toEqual([]);
});

test("a chattering alarm holds its output after a power cut and an edit of its steps", async () => {
  await using site = await bench({ alarms: { restless: RESTLESS } });
  await chatter(site, 60);
  await site.set("input", 0, 45);
  site.device.coil.set(1, 0);
  const on_raise = [{ set: "siren", to: "on" }, { log: "very hot" }];
  site.edit(benchConfig({ alarms: { restless: { ...RESTLESS, on_raise } } }));
  await restartAfterCrash(site);
  expect(site.device.coil.get(1)).toBe(1);
});

test("a rename leaves a chattering alarm clear inside its deadband", async () => {
  const restless = { ...RESTLESS, deadband: 5 };
  await using site = await bench({ alarms: { restless } });
  await chatter(site, 60);
  await site.set("input", 0, 38);
  site.edit(benchConfig({ alarms: { renamed: { ...restless, was: "restless" } } }));
  await site.meanwhile(site.get("reload"));
  await site.pass(5);
  expect((await site.alarm("renamed")).active).toBe(false);
  expect(site.device.coil.get(1)).toBe(0);
});

test("a crash doesn't run a pulse that a reload has just given a chattering alarm's on_clear", async () => {
  const write = { pump: { pulse: "200ms" } };
  await using site = await bench({ write, alarms: { restless: RESTLESS } });
  await chatter(site, 60);
  site.edit(benchConfig({ write, alarms: { restless: { ...RESTLESS, on_clear: [{ set: "pump", to: "on" }] } } }));
  await site.meanwhile(site.get("reload"));
  await restartAfterCrash(site);
  expect(site.device.valuesAt("coil", 0).filter(Boolean)).toEqual([]);
});

test("a crash doesn't revive a chattering alarm's on_clear that the stop has cancelled", async () => {
  const steps = { on_raise: [{ set: "valve", to: 0 }], on_clear: [{ wait: "20s" }, { set: "valve", to: 80 }] };
  await using site = await bench({ alarms: { restless: { ...RESTLESS, ...steps } } });
  await chatter(site, 60);
  for (const command of ["estop", "estop-release"]) await site.meanwhile(site.get(command));
  await restartAfterCrash(site);
  await site.pass(60);
  expect(site.device.holding.get(1)).toBe(0);
});

test("a flag that a chattering alarm has set again, and never takes back, outlasts a crash", async () => {
  const restless = { ...RESTLESS, on_raise: [{ set: "tripped", to: true }] };
  await using site = await bench({ virtual: { tripped: { initial: false, write: {} } }, alarms: { restless } });
  await chatter(site, 60);
  await site.meanwhile(site.get("write", { point: "tripped", value: false }));
  await chatter(site, 1);
  await restartAfterCrash(site);
  expect((await site.reading("tripped")).value).toBe(true);
});

test("a rare rule's reset of a total that another keeps adding to is on disk with its copy", async () => {
  const steps = [
    { set: "last", to: { value: "total" } },
    { set: "total", to: 0 },
  ];
  const rules = { ...TOTALLING.rules, batch: { trigger: { when: "level > 90" }, steps } };
  await using site = await bench({ rules, virtual: { ...TOTALLING.virtual, last: { initial: 0, write: {} } } });
  await site.pass(200);
  await site.set("input", 1, 95);
  await restartAfterCrash(site);
  expect((await site.reading("last")).value).toBeGreaterThanOrEqual(200);
  expect((await site.reading("total")).value).toBeLessThan(10);
});

const RUN_ON = { ...RESTLESS, on_clear: [{ wait: "90s" }, { set: "siren", to: "off" }] };

test("a chattering alarm with a run-on seldom writes the leases' file", async () => {
  await using site = await bench({ alarms: { restless: RUN_ON } });
  await chatter(site, 60);
  const overwrite = spyOn(site.runtime.records.leases.disk, "overwrite");
  await chatter(site, 300);
  expect(overwrite.mock.calls.length).toBeLessThan(40);
  overwrite.mockRestore();
});

test.each([0, 5, 30, 58, 59, 60, 61, 75])("its run-on still ends after a crash %d s into it", async (seconds) => {
  await using site = await bench({ alarms: { restless: RUN_ON } });
  await chatter(site, 60);
  await site.pass(seconds);
  expect(site.device.coil.get(1)).toBe(1);
  await restartAfterCrash(site);
  await site.pass(95);
  expect(site.device.coil.get(1)).toBe(0);
});

test("its run-on ends after a crash, even if the alarm has left the config", async () => {
  await using site = await bench({ alarms: { restless: RUN_ON } });
  await chatter(site, 60);
  site.edit(benchConfig({ alarms: {} }));
  await restartAfterCrash(site);
  expect(site.device.coil.get(1)).toBe(0);
});

test("a crash while it is raised leaves its run-on whole, and raises no alarm", async () => {
  await using site = await bench({ alarms: { restless: RUN_ON } });
  await chatter(site, 60);
  await site.set("input", 0, 45);
  site.device.input.set(0, 20);
  await restartAfterCrash(site);
  await site.pass(60);
  expect(site.device.coil.get(1)).toBe(1);
  expect(await site.alarm("interrupted:restless")).toBeUndefined();
  await site.pass(30);
  expect(site.device.coil.get(1)).toBe(0);
});

const RESTARTING = { ...RESTLESS, on_raise: [{ set: "pump", to: "off" }], on_clear: [{ set: "pump", to: "on" }] };

test.each([
  [
    "another alarm has stopped",
    { alarms: { restless: RESTARTING, full: { point: "level", above: 90, on_raise: RESTARTING.on_raise } } },
    (site) => site.set("input", 1, 95).then(() => site.set("input", 1, 50)),
  ],
  [
    "a rule kept off until it was disabled",
    {
      alarms: { restless: RESTARTING },
      rules: { keep: { set: "pump", on_when: "level > 90", off_when: "level < 80" } },
    },
    (site) => site.meanwhile(site.get("disable", { name: "keep" })),
  ],
])("a crash doesn't have a chattering alarm's on_clear start a pump that %s", async (_, sections, stopPump) => {
  await using site = await bench(sections);
  await chatter(site, 60);
  await stopPump(site);
  await site.pass(3);
  await restartAfterCrash(site);
  expect(site.device.coil.get(0)).toBe(0);
});

test("while state.db fails, a chattering alarm's on_clear that hasn't arrived outlasts a crash", async () => {
  await using site = await bench({ alarms: { restless: RESTLESS } });
  site.runtime.records.saved.writeOut = () => Promise.reject(new Error("The disk is full"));
  await chatter(site, 60);
  await site.set("input", 0, 45);
  site.device.fault = ({ isWrite }) => isWrite && "refuse";
  await site.set("input", 0, 20);
  await crash(site);
  site.device.fault = undefined;
  await site.start();
  await site.pass(5);
  expect(site.device.coil.get(1)).toBe(0);
});

test("a setpoint that an on_clear reaches long after the chatter is saved at once", async () => {
  const restless = { ...RESTLESS, on_raise: [{ set: "mode", to: 1 }], on_clear: [{ set: "mode", to: 0 }] };
  const full = { point: "level", above: 90, on_raise: [{ set: "mode", to: 2 }] };
  await using site = await bench({ virtual: { mode: { initial: 0, write: {} } }, alarms: { restless, full } });
  await site.set("input", 1, 95);
  await chatter(site, 60);
  await site.pass(170);
  await site.set("input", 1, 50);
  await restartAfterCrash(site);
  expect((await site.reading("mode")).value).toBe(0);
});

test("a streamed setpoint that a person takes into manual is on disk as it is", async () => {
  await using site = await bench(TOTALLING);
  await site.pass(100);
  await site.meanwhile(site.get("manual", { point: "total" }));
  const { value } = await site.reading("total");
  await restartAfterCrash(site);
  expect((await site.reading("total")).value).toBe(value);
});

test("a crash doesn't repeat the dose of a chattering alarm", async () => {
  const on_raise = [{ set: "pump", to: "on" }, { wait: "300ms" }, { set: "pump", to: "off" }];
  await using site = await bench({ alarms: { restless: { ...RESTLESS, on_raise } } });
  await chatter(site, 60);
  await site.set("input", 0, 45);
  await site.pass(3);
  await restartAfterCrash(site);
  expect(site.device.valuesAt("coil", 0).filter(Boolean)).toEqual([]);
});

test("a crash loses none of the raises that a chattering alarm counts in a setpoint", async () => {
  const on_raise = [{ set: "total", to: { value: "total + 1" } }];
  await using site = await bench({ virtual: TOTALLING.virtual, alarms: { restless: { ...RESTLESS, on_raise } } });
  await chatter(site, 50);
  await restartAfterCrash(site);
  expect((await site.reading("total")).value).toBe(50);
});

test.each([20, 100])("what a step has added to a setpoint for %d s is on disk soon after it stops", async (seconds) => {
  await using site = await bench(TOTALLING);
  await site.pass(seconds);
  await site.set("input", 2, 0);
  await site.pass(6);
  const { value } = await site.reading("total");
  await restartAfterCrash(site);
  expect(value).toBeGreaterThanOrEqual(seconds);
  expect((await site.reading("total")).value).toBe(value);
});

test("a person's write to a setpoint that a step keeps adding to is on disk at once", async () => {
  await using site = await bench(TOTALLING);
  await site.pass(100);
  await site.meanwhile(site.get("write", { point: "total", value: 5000 }));
  await restartAfterCrash(site);
  expect((await site.reading("total")).value).toBeGreaterThanOrEqual(5000);
});

const EACH_SECOND = { rules: { push: { trigger: { every: "1s" }, steps: [{ set: "pump", to: "on" }] } } };

test.each([
  ["a rule that an interlock refuses", { ...EACH_SECOND, write: { pump: { interlock: "suction > 5" } } }],
  ["a rule that the device refuses", { ...EACH_SECOND, fault: ({ isWrite }) => isWrite && "refuse" }],
  ["a latched alarm whose cause comes and goes", { alarms: { restless: { ...RESTLESS, latch: true } } }],
  ["an interlock that keeps tripping", { ...FOLLOW, write: { valve: { safe: 0, interlock: "temp < 40" } } }],
  [
    "a rule that has a setpoint follow",
    { rules: { copy: { set: "kept", to: { value: "temp" } } }, virtual: { kept: { initial: 0, write: {} } } },
  ],
  ["a step that adds to a setpoint each second", TOTALLING],
  ["two chattering alarms with one siren", { alarms: { one: RESTLESS, two: { ...RESTLESS, above: 30 } } }],
  ["a chattering alarm with a run-on", { alarms: { restless: RUN_ON } }],
])("%s takes few commits", async (_, { fault, ...sections }) => {
  await using site = await bench(sections);
  site.device.fault = fault;
  await chatter(site, 60);
  const commits = countCommits(site);
  await chatter(site, 300);
  expect(commits.count).toBeWithin(10, 30);
});

test("an alarm that chatters against its output's minimum times takes few commits, though in bursts", async () => {
  await using site = await bench({ write: { siren: { min_on: "1m", min_off: "1m" } }, alarms: { restless: RESTLESS } });
  await chatter(site, 600);
  const commits = countCommits(site);
  await chatter(site, 300);
  expect(commits.count).toBeWithin(10, 100);
});

test("an alarm that has calmed down is on disk as it is", async () => {
  await using site = await bench({ alarms: { restless: RESTLESS } });
  await chatter(site, 60);
  await site.set("input", 0, 45);
  const { since } = await site.alarm("restless");
  await site.pass(61);
  await restartAfterCrash(site);
  expect(await site.alarm("restless")).toMatchObject({ active: true, since });
});
