import { describe, expect, test } from "bun:test";
import { configOf } from "../support/home.ts";
import { BAD, bench, benchConfig } from "../support/simulated.ts";

const fill = { set: "pump", on_when: "level < 40", off_when: "level > 90" };
const pump = (site) => site.device.valuesAt("coil", 0);
const siren = (site) => site.device.valuesAt("coil", 1);
const notes = async (site) => (await site.get("log-list", { limit: 100 })).map(({ time }) => time.slice(5, 16));
const states = async (site) => (await site.get("rules-list")).map(({ state }) => state);
const when = (condition, ...steps) => ({ trigger: { when: condition }, steps });

describe("a maintained rule", () => {
  test("applies at start, leaves its band alone, and goes safe on bad data", async () => {
    await using site = await bench({ rules: { fill } }, { registers: { input: [20, 30, 1] } });
    for (const level of [60, 95, 60, 30, BAD, 60]) await site.set("input", 1, level);
    expect(pump(site)).toEqual([1, 0, 1, 0]);
    expect((await site.get("audit"))[0]).toMatchObject({
      who: "fill",
      channel: "rule",
      check: "automation",
      status: "done",
    });
  });

  test("waits out a minimum time without calling it a fault, and retries a device's refusal", async () => {
    await using site = await bench({ rules: { fill }, write: { pump: { min_off: "30s" } } });
    for (const level of [30, 95, 30]) await site.set("input", 1, level);
    await site.pass(28);
    expect(pump(site)).toEqual([1, 0]);
    expect((await site.get("status")).degraded).toEqual([]);
    site.device.fault = ({ isWrite }) => isWrite && "refuse";
    await site.pass(3);
    expect((await site.alarm("failed:pump")).active).toBe(true);
    site.device.fault = undefined;
    await site.pass(6);
    expect(pump(site)).toEqual([1, 0, 1]);
  });

  test("yields to a hold, to manual and to the stop, and takes over again after each", async () => {
    const hot = { point: "temp", above: 40, on_raise: [{ set: "pump", to: "off" }] };
    await using site = await bench({ rules: { fill }, alarms: { hot } }, { registers: { input: [20, 30, 1] } });
    const takeovers = [
      [() => site.set("input", 0, 45), () => site.set("input", 0, 20)],
      [
        () => site.get("write", { point: "pump", value: "off", override: true }),
        () => site.get("auto", { point: "pump" }),
      ],
      [() => site.get("estop"), () => site.get("estop-release")],
    ];
    for (const step of takeovers.flat()) {
      await step();
      await site.pass(10);
    }
    expect(pump(site)).toEqual([1, 0, 1, 0, 1, 0, 1]);
  });

  test("follows a setpoint, which outlasts a restart, and a value computed from it", async () => {
    const virtual = { twice: { value: "aim * 2" }, aim: { initial: 10, write: { min: 0, max: 60 } } };
    await using site = await bench({ virtual, rules: { track: { set: "fan", to: { value: "twice" } } } });
    await site.get("write", { point: "aim", value: 35 });
    await site.pass(1);
    await site.crash();
    await site.start();
    await site.get("write", { point: "aim", value: 60 });
    await site.pass(1);
    expect(site.device.valuesAt("holding", 0)).toEqual([20, 70, 100]);
    expect((await site.get("status")).degraded).toEqual(["A step of track failed. fan takes 0 to 100 %, not 120."]);
  });
});

describe("a triggered rule", () => {
  test("runs on each edge, but not for what was true at start, nor across bad data", async () => {
    const rules = { horn: when("temp > 40", { set: "siren", to: "on" }, { wait: "2s" }, { set: "siren", to: "off" }) };
    await using site = await bench({ rules }, { registers: { input: [45, 50, 1] } });
    for (const temp of [45, BAD, 45]) await site.set("input", 0, temp);
    expect(siren(site)).toEqual([]);
    for (const temp of [20, 45, 20, 45]) await site.set("input", 0, temp);
    await site.pass(5);
    expect(siren(site)).toEqual([1, 0, 1, 0]);
    expect((await site.get("audit")).slice(0, 2).map(({ status }) => status)).toEqual(["sending", "done"]);
  });

  test("with for, needs its condition all the way through; with alarm, follows the raise", async () => {
    const rules = {
      slow: { trigger: { when: "temp > 40", for: "3s" }, steps: [{ log: "slow" }] },
      quick: { trigger: { alarm: "hot" }, steps: [{ log: "quick" }] },
    };
    await using site = await bench({ rules, alarms: { hot: { point: "temp", above: 40 } } });
    for (const temp of [45, 45, 20, 45, 45, 45, 45, 45]) await site.set("input", 0, temp);
    expect((await site.get("log-list")).map(({ text }) => text)).toEqual(["quick", "quick", "slow"]);
  });

  test("ends at a step that fails, runs on_failure, and never sends the write later", async () => {
    const rule = {
      ...when("temp > 40", { set: "valve", to: 100 }, { set: "pump", to: "on" }),
      on_failure: [{ set: "siren", to: "on" }],
    };
    await using site = await bench({ rules: { rule } });
    site.device.fault = ({ isWrite, table }) => isWrite && table === "holding" && "refuse";
    await site.set("input", 0, 45);
    site.device.fault = undefined;
    await site.pass(30);
    expect(site.device.written).toHaveLength(1);
    expect(siren(site)).toEqual([1]);
    expect(site.heard("rule.failed")).toHaveLength(1);
  });

  test("takes neither branch on bad data, and needs no confirmation on a high-risk point", async () => {
    const rule = when("temp > 40", {
      if: "level > 10",
      // biome-ignore lint/suspicious/noThenProperty: it is the config's key
      then: [{ set: "pump", to: "on" }],
      else: [{ set: "siren", to: "on" }],
    });
    await using site = await bench(
      { rules: { rule }, write: { pump: { risk: "high" } } },
      { registers: { input: [20, BAD, 1] } },
    );
    await site.set("input", 0, 45);
    expect(site.heard("rule.failed")[0].message).toBe("A step of rule failed. level > 10 has no current data.");
    expect(site.device.written).toEqual([]);
    site.device.input.set(1, 50);
    for (const temp of [20, 45]) await site.set("input", 0, temp);
    expect(pump(site)).toEqual([1]);
  });

  test("is cancelled by the stop, so that nothing starts after the release", async () => {
    await using site = await bench({ rules: { rule: when("temp > 40", { wait: "10s" }, { set: "pump", to: "on" }) } });
    await site.set("input", 0, 45);
    await site.get("estop");
    await site.get("estop-release");
    await site.pass(30);
    expect(pump(site)).toEqual([0]);
  });
});

describe("a schedule", () => {
  const scheduled = (trigger, start) =>
    bench({ site: { timezone: "Europe/Berlin" }, rules: { rule: { trigger, steps: [{ log: "now" }] } } }, { start });

  test("goes by the site's time zone", async () => {
    await using site = await scheduled({ at: "07:30" }, "2026-07-01T05:29:00Z");
    await site.pass(180);
    expect(await notes(site)).toEqual(["07-01T05:30"]);
  });

  test("makes up for nothing when the clock steps ahead, and repeats nothing when it steps back", async () => {
    await using site = await scheduled({ cron: "*/2 * * * *" }, "2026-03-01T12:01:00Z");
    await site.pass(90);
    site.clock.wallMs += 3_600_000;
    await site.pass(120);
    site.clock.wallMs -= 180_000;
    await site.pass(300);
    expect(await notes(site)).toEqual(["03-01T12:02", "03-01T13:04", "03-01T13:06"]);
  });

  test("waits for the clock to be set", async () => {
    await using site = await scheduled({ cron: "* * * * *" }, "1970-01-01T00:00:30Z");
    await site.pass(120);
    site.clock.wallMs = Date.parse("2026-03-01T12:00:00Z") - 110_000;
    await site.pass(60);
    expect(await notes(site)).toEqual(["03-01T12:01"]);
  });
});

describe("rules that", () => {
  test("set each other off are halted, stay so over a restart, and run again once enabled", async () => {
    const rules = {
      up: when("not siren", { set: "siren", to: "on" }),
      down: when("siren", { set: "siren", to: "off" }),
      other: fill,
    };
    await using site = await bench({ rules });
    await site.get("write", { point: "siren", value: "on" });
    await site.pass(10);
    expect(await states(site)).toEqual(["halted", "halted", "enabled"]);
    expect(siren(site).length).toBeLessThan(25);
    expect((await site.alarm("halted:up")).active).toBe(true);
    await site.crash();
    await site.start();
    await site.get("enable", { name: "down" });
    expect(await states(site)).toEqual(["halted", "enabled", "enabled"]);
    expect((await site.alarm("halted:down")).active).toBe(false);
  });

  test("chase their own output are halted, and it goes safe", async () => {
    await using site = await bench({ rules: { spin: { set: "pump", on_when: "not pump" } } });
    await site.pass(30);
    expect(await states(site)).toEqual(["halted"]);
    expect(site.device.coil.get(0)).toBe(0);
    expect(pump(site).length).toBeLessThan(25);
  });

  test("keep being undone from outside are halted", async () => {
    await using site = await bench({ rules: { fill } }, { registers: { input: [20, 30, 1] } });
    for (let turn = 0; turn < 20; turn++) await site.set("coil", 0, 0);
    expect(await states(site)).toEqual(["halted"]);
    expect(pump(site)).toHaveLength(11);
  });

  test("blink on purpose, or answer a handshake, run for good", async () => {
    const rules = {
      up: when("not siren", { wait: "1s" }, { set: "siren", to: "on" }),
      down: when("siren", { wait: "1s" }, { set: "siren", to: "off" }),
      answer: when("pump", { set: "pump", to: "off" }),
    };
    await using site = await bench({ rules });
    await site.get("write", { point: "siren", value: "on" });
    for (let turn = 0; turn < 60; turn++) await site.set("coil", 0, 1);
    expect(await states(site)).toEqual(Array(3).fill("enabled"));
    expect(siren(site)).toHaveLength(61);
    expect(pump(site)).toHaveLength(60);
  });
});

test("the logbook keeps what people and the agent note, with no confirmation, and a note is never an order", async () => {
  await using site = await bench();
  await site.get("log-add", { text: "Changed the filter" });
  expect((await site.ask("note that I will turn the pump on")).actions).toMatchObject([
    { tool: "log_add", status: "done" },
  ]);
  expect((await site.as("viewer").call("log-add", { text: "hi" })).error.code).toBe("forbidden");
  expect((await site.error("log-add", { text: "x".repeat(2001) })).code).toBe("too_large");
  expect((await site.get("log-list")).map(({ who, text }) => `${who}: ${text}`)).toEqual([
    "admin: Changed the filter",
    "agent for admin: I will turn the pump on",
  ]);
  expect(site.device.written).toEqual([]);
});

test.each([
  [{ rules: { r: { set: "pump", off_when: "level > 1" } } }, "needs on_when, to or pid"],
  [{ rules: { fill, cool: { set: "pump", on_when: "temp > 40" } } }, "is pump, which the rule fill keeps too"],
  [{ rules: { r: { set: "pump", to: "on" } } }, "must be { value: EXPRESSION }"],
  [{ rules: { r: { trigger: { every: 1, at: "07:00" }, steps: [{ log: "a" }] } } }, "needs exactly one of"],
  [{ rules: { r: { trigger: { cron: "61 * * * *" }, steps: [{ log: "a" }] } } }, "trigger.cron is wrong"],
  [{ rules: { r: { trigger: { cron: "0 0 30 2 *" }, steps: [{ log: "a" }] } } }, "that day never comes"],
  [{ rules: { r: { trigger: { at: "7 pm" }, steps: [{ log: "a" }] } } }, 'as "07:30"'],
  [{ rules: { r: { steps: [{ log: "a" }] } } }, "trigger is missing"],
  [{ virtual: { a: { value: "b + 1" }, b: { value: "a + 1" } } }, "depends on itself: a → b → a"],
  [{ virtual: { a: { initial: 70, write: { max: 60 } } } }, "initial can't be written"],
  [{ virtual: { a: { value: "temp", write: {} } } }, "doesn't apply to a computed point"],
])("%j is refused", (sections, message) => {
  expect(() => configOf(benchConfig(sections))).toThrow(message);
});

describe("a rule that follows a value", () => {
  const follow = (value) => ({ follow: { set: "fan", to: { value } } });

  test("is no loop when its input comes in one reply with its output", async () => {
    await using site = await bench({ points: { demand: { table: "holding", address: 2 } }, rules: follow("demand") });
    for (let value = 1; value <= 30; value++) await site.set("holding", 2, value);
    expect(site.heard("rule.halted")).toEqual([]);
    expect(site.device.holding.get(0)).toBe(30);
  });

  test("backs off from a failing device and reports it once, however its input moves", async () => {
    await using site = await bench({ rules: follow("level") });
    let tries = 0;
    await site.pass(1);
    site.device.fault = ({ isWrite }) => (isWrite && ++tries ? "refuse" : undefined);
    for (let value = 11; value <= 70; value++) await site.set("input", 1, value);
    expect(site.heard("output.failed")).toHaveLength(1);
    expect(tries).toBeWithin(10, 20);
    site.device.fault = undefined;
    await site.pass(6);
    expect(site.device.valuesAt("holding", 0)).toEqual([50, 70]);
  });

  test("writes although its input changes with every read that comes before a write", async () => {
    await using site = await bench({ virtual: { demand: { initial: 10, write: {} } }, rules: follow("demand") });
    const { plant } = site.runtime.reflex;
    let demand = 10;
    site.device.fault = () => void (demand < 90 && plant.report("demand", ++demand));
    await site.pass(60);
    const written = site.device.valuesAt("holding", 0);
    expect(written[1]).toBeLessThan(20);
    expect(written.at(-1)).toBe(90);
  });
});

test("no condition and no window sees a computed point from the reply before", async () => {
  await using site = await bench({
    virtual: { gap: { value: "temp - expected" }, expected: { value: "level - 30" } },
    alarms: { apart: { when: 'abs(temp - expected) > 5 or max(gap, "1m") > 5' } },
  });
  await site.pass(2);
  site.device.input.set(0, 40);
  await site.set("input", 1, 70);
  expect(site.heard("alarm.raised")).toEqual([]);
  await site.set("input", 1, 50);
  expect(site.heard("alarm.raised")).toHaveLength(1);
});
