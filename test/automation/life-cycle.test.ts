import { describe, expect, test } from "bun:test";
import { configOf } from "../support/home.ts";
import { BAD, bench, benchConfig, HOT } from "../support/simulated.ts";

const notifiers = { pager: { type: "webhook", url: "http://127.0.0.1:1" } };
const paging = (more) => ({
  notifiers,
  alarms: { hot: { ...HOT, on_raise: [...HOT.on_raise, { notify: "pager" }], ...more } },
});
const told = (site) => site.notices.filter(({ notify, quiet }) => notify?.length && !quiet).map(({ event }) => event);
const fan = (site) => site.device.valuesAt("holding", 0);
const stateOf = async (site, name = "hot") => (await site.alarm(name))?.state;

test("an alarm is unacknowledged until someone says so, even after it has cleared", async () => {
  await using site = await bench(paging());
  await site.set("input", 0, 45);
  await site.set("input", 0, 20);
  expect(await site.alarm("hot")).toMatchObject({ active: false, acknowledged: false, state: "returned" });
  expect((await site.as("viewer").call("ack", { alarm: "hot" })).error.code).toBe("forbidden");
  expect((await site.error("ack", { alarm: "hto" })).message).toBe("There is no alarm named hto. Did you mean hot?");
  expect((await site.get("ack", { alarm: "hot" })).state).toBe("normal");
  await site.set("input", 0, 45);
  expect(await site.get("ack", { alarm: "hot" })).toMatchObject({ active: true, acknowledged: true });
  expect((await site.error("write", { point: "fan", value: 10 })).code).toBe("held");
});

test("only reset releases a latch, and only on good data that shows the cause gone", async () => {
  await using site = await bench(paging({ latch: true }));
  await site.set("input", 0, 45);
  expect((await site.error("reset", { alarm: "hot" })).code).toBe("still_active");
  await site.set("input", 0, 20);
  for (const [command, given] of [["ack"], ["shelve", { for: "1s" }]])
    await site.get(command, { alarm: "hot", ...given });
  await site.set("input", 0, BAD);
  expect((await site.error("reset", { alarm: "hot" })).message).toContain("no current data");
  await site.set("input", 0, 20);
  await site.get("disable", { name: "hot" });
  await site.get("enable", { name: "hot" });
  expect((await site.alarm("hot")).active).toBe(true);
  expect(fan(site)).not.toContain(30);
  expect((await site.get("reset", { alarm: "hot" })).state).toBe("normal");
  await site.pass(0);
  expect(fan(site).at(-1)).toBe(30);
});

test("a shelved alarm still acts, tells nobody, and speaks up when the time is over", async () => {
  await using site = await bench(paging({ escalate: { after: "5m", steps: [{ set: "siren", to: "on" }] } }));
  await site.get("shelve", { alarm: "hot", for: "10m" });
  await site.set("input", 0, 45);
  await site.pass(590);
  expect(fan(site)).toEqual([100]);
  expect(told(site)).toEqual([]);
  expect(site.device.coil.get(1)).toBe(0);
  await site.pass(10);
  expect(told(site)).toEqual(["alarm.unshelved"]);
  expect(await stateOf(site)).toBe("unacknowledged");
  expect(site.device.coil.get(1)).toBe(1);
});

test("each escalation comes once, and none after an acknowledgement", async () => {
  const escalate = ["1m", "2m", "3m"].map((after) => ({
    after,
    steps: [{ notify: "pager", message: `${after} at {{temp}}` }],
  }));
  await using site = await bench(paging({ escalate }));
  await site.set("input", 0, 45);
  await site.pass(130);
  await site.get("ack", { alarm: "hot" });
  await site.pass(300);
  expect(
    site
      .heard("notify")
      .slice(1)
      .map(({ message }) => message),
  ).toEqual(["1m at 45 °C", "2m at 45 °C"]);
});

test("a suppressed alarm doesn't raise, its delay starts when that ends, and bad data suppresses nothing", async () => {
  await using site = await bench({ alarms: { hot: { ...HOT, on_delay: "5s", suppress_when: "level > 40" } } });
  await site.set("input", 0, 45);
  await site.pass(60);
  expect(await stateOf(site)).toBe("suppressed");
  await site.set("input", 1, BAD);
  await site.pass(4.9);
  expect(fan(site)).toEqual([]);
  await site.pass(0.1);
  expect(fan(site)).toEqual([100]);
});

test("out of service, an alarm lets go and writes nothing, also after a restart", async () => {
  await using site = await bench(paging());
  await site.set("input", 0, 45);
  expect((await site.as("operator").call("disable", { name: "hot" })).error.code).toBe("forbidden");
  await site.get("disable", { name: "hot" });
  await site.get("write", { point: "fan", value: 50 });
  await site.crash();
  await site.start();
  await site.pass(5);
  expect(fan(site)).toEqual([100, 50]);
  expect((await site.get("status")).disabled).toEqual(["hot"]);
  await site.get("enable", { name: "hot" });
  await site.pass(0);
  expect(fan(site)).toEqual([100, 50, 100]);
});

test("conditions see rates, windows, ages and the time of day", async () => {
  const conditions = {
    rising: 'rate(temp, "10s") > 30',
    warm: 'avg(temp, "20s") > 29',
    mute: 'age(level) > "8s"',
    noon: 'between("12:01", "12:02")',
  };
  await using site = await bench({
    alarms: Object.fromEntries(Object.entries(conditions).map(([name, when]) => [name, { when }])),
  });
  const flips = [];
  site.runtime.subscribe(({ event, alarm }) =>
    flips.push(`${Math.round(site.clock.monotonic() / 1000)} ${event.slice(6)} ${alarm}`),
  );
  await site.pass(20);
  site.device.input.set(1, BAD);
  await site.set("input", 0, 30);
  await site.pass(110);
  expect(flips).toEqual([
    "21 raised rising",
    "28 raised mute",
    "31 cleared rising",
    "39 raised warm",
    "60 raised noon",
    "120 cleared noon",
  ]);
});

test("a lost device raises an alarm of its own, and clears no other", async () => {
  await using site = await bench(paging());
  await site.set("input", 0, 45);
  site.device.isPlugged = false;
  site.device.input.set(0, 20);
  await site.pass(30);
  expect((await site.get("alarms")).map(({ name, active }) => [name, active])).toEqual([
    ["hot", true],
    ["lost:plc", true],
  ]);
  site.device.isPlugged = true;
  await site.pass(10);
  expect(await stateOf(site)).toBe("returned");
  expect(await stateOf(site, "lost:plc")).toBe("returned");
  await site.get("ack", { alarm: "lost:plc" });
  expect(await site.get("alarms")).toHaveLength(1);
});

test("a protective write that fails, and a held point that is changed from outside, raise alarms", async () => {
  await using site = await bench(paging());
  site.device.fault = ({ isWrite }) => isWrite && "refuse";
  await site.set("input", 0, 45);
  expect((await site.alarm("failed:fan")).active).toBe(true);
  site.device.fault = undefined;
  await site.pass(5);
  await site.set("holding", 0, 5);
  expect(await stateOf(site, "failed:fan")).toBe("returned");
  expect(await stateOf(site, "disturbed:fan")).toBe("unacknowledged");
  expect(fan(site)).toEqual([100, 100]);
});

test("a chattering alarm does all its writes, and its notices fold into digests that end on its true state", async () => {
  await using site = await bench(paging());
  for (let cycle = 0; cycle < 11; cycle++) await site.set("input", 0, cycle % 2 ? 20 : 45);
  expect(fan(site)).toHaveLength(11);
  expect(told(site)).toEqual(["notify", "notify", "alarm.chattering"]);
  expect((await site.alarm("hot")).chattering).toBe(true);
  await site.pass(900);
  expect(site.heard("alarm.chattering").map(({ message }) => message.includes("now ACTIVE"))).toEqual([true, true]);
});

test("in a flood every alarm acts, and only the first ten and the critical ones are told singly", async () => {
  const alarm = (at) => ({
    point: "temp",
    above: 30 + at,
    severity: at === 13 ? "critical" : "high",
    on_raise: [{ set: `p${at}`, to: 1 }, { notify: "pager" }],
  });
  const each = (make) => Object.fromEntries(Array.from({ length: 15 }, (_, at) => [`p${at}`, make(at)]));
  await using site = await bench({ notifiers, alarms: each(alarm), virtual: each(() => ({ initial: 0, write: {} })) });
  await site.set("input", 0, 60);
  await site.pass(2);
  expect(site.heard("output.set")).toHaveLength(15);
  expect(told(site)).toEqual([...Array(11).fill("notify"), "alarm.flood"]);
  expect(site.heard("alarm.flood")[0].message).toContain("Also ACTIVE: p10, p11, p12, p14.");
});

test("an alarm that its own steps flip is slowed down, and starves nothing", async () => {
  const flip = { point: "x", equals: true, on_raise: [{ set: "x", to: false }], on_clear: [{ set: "x", to: true }] };
  await using site = await bench({ alarms: { flip }, virtual: { x: { initial: false, write: {} } } });
  await site.meanwhile(site.call("write", { point: "x", value: true }));
  await site.pass(10);
  expect(site.heard("alarm.raised").length).toBeWithin(1, 60);
});

test("a step that has no data is reported, and the steps after it still run", async () => {
  await using site = await bench({
    alarms: { hot: { ...HOT, on_raise: [{ set: "valve", to: { value: "level * 3" } }, ...HOT.on_raise] } },
  });
  await site.set("input", 0, 45);
  expect(site.heard("alarm.step_failed")[0].message).toBe("A step of hot failed. valve takes 0 to 100 %, not 150.");
  expect(fan(site)).toEqual([100]);
});

describe("after a crash", () => {
  test("a latch, its hold, its acknowledgement and its shelf are as they were, and nobody is paged again", async () => {
    await using site = await bench(paging({ latch: true }));
    await site.set("input", 0, 45);
    await site.set("input", 0, 20);
    await site.get("ack", { alarm: "hot" });
    const before = await site.get("shelve", { alarm: "hot", for: "1h" });
    await site.crash();
    site.device.holding.set(0, 0);
    await site.start();
    await site.pass(1);
    expect(await site.alarm("hot")).toEqual(before);
    expect(site.device.holding.get(0)).toBe(100);
    expect((await site.get("events", { limit: 100 })).filter(({ event }) => event === "notify")).toHaveLength(1);
  });

  test("an alarm whose cause has gone clears without its old value being written first", async () => {
    await using site = await bench(paging());
    await site.set("input", 0, 45);
    await site.crash();
    await site.start({ serve: false });
    expect((await site.error("write", { point: "fan", value: 10 })).code).toBe("held");
    await site.crash();
    site.device.input.set(0, 20);
    await site.start();
    await site.pass(1);
    expect(fan(site)).toEqual([100, 30]);
  });

  test("steps go on from the wait that they were in, and a pulse isn't sent again", async () => {
    const on_raise = [
      { set: "kick", to: "on" },
      { set: "siren", to: "on" },
      { wait: "1m" },
      { set: "siren", to: "off" },
    ];
    await using site = await bench({
      alarms: { hot: { ...HOT, on_raise } },
      points: { kick: { table: "coil", address: 2, write: { pulse: "200ms" } } },
    });
    await site.set("input", 0, 45);
    await site.pass(10);
    await site.crash();
    await site.start();
    await site.pass(61);
    expect(site.device.valuesAt("coil", 2)).toEqual([1, 0]);
    expect(site.device.valuesAt("coil", 1)).toEqual([1, 1, 0]);
  });
});

test.each([3_600_000, -3_600_000])("a wall clock stepped by %d ms changes no delay", async (stepMs) => {
  const sections = {
    write: { pump: { min_off: "50s" } },
    alarms: { hot: { ...HOT, on_delay: "10s", escalate: { after: "10s" } }, low: { point: "level", below: 0 } },
    rules: {
      tick: { trigger: { every: "30s" }, steps: [{ wait: "10s" }, { set: "valve", to: 5 }] },
      fill: { set: "pump", on_when: "temp > 40" },
    },
  };
  await using site = await bench(sections, { registers: { coil: [1, 0] } });
  await site.get("shelve", { alarm: "low", for: "25s" });
  await site.get("manual", { point: "siren", for: "35s" });
  const seen = [];
  site.runtime.subscribe(({ event }) => seen.push(`${site.clock.monotonic() / 1000} ${event}`));
  await site.set("input", 0, 45);
  site.clock.wallMs += stepMs;
  await site.pass(55);
  expect(seen).toEqual([
    "5 clock.jumped",
    "11 alarm.raised",
    "11 output.set",
    "21 alarm.escalated",
    "25 alarm.unshelved",
    "35 manual.released",
    "50 output.set",
  ]);
  expect(site.device.written.find(({ table, address }) => table === "holding" && address === 1).atMs).toBe(40_000);
});

test.each([
  [{ point: "temp", above: 1, when: "pump" }, "needs exactly one of above, below, equals and when"],
  [{ when: "temp" }, "it gives a number, where true or false is needed"],
  [{ when: "pump", deadband: 1 }, "Use clear_when"],
  [{ when: "pump", suppress_when: "active(alarm)" }, "depends on itself: alarm → alarm"],
  [{ point: "temp", above: 1, deadband: { value: 2 } }, "deadband must be a number, or text, not a block of keys"],
  [{ above: 1 }, "point is missing"],
  [{ when: "pump", on_raise: [{ notify: "pagr" }] }, "Did you mean pager?"],
  [{ when: "pump", on_raise: [{ wiat: 1 }] }, "isn't a step. Did you mean wait?"],
  [{ when: "pump", on_raise: [{ log: "a", wait: 1 }] }, "is both log and wait"],
  [{ when: "pump", on_raise: [{ log: "{{tmp}}" }] }, "Did you mean temp?"],
  [{ when: "pump", on_raise: [{ set: "siren", to: { value: "temp" } }] }, "where true or false is needed"],
  [{ when: "pump", escalate: { after: "1m", steps: [{ set: "temp", to: 1 }] } }, "temp is read-only"],
])("the alarm %j is refused", (alarm, message) => {
  expect(() => configOf(benchConfig({ notifiers, alarms: { alarm } }))).toThrow(message);
});

test("{{point}} in an alarm's message is its value, and an unknown name is refused", async () => {
  await using site = await bench({ alarms: { hot: { ...HOT, message: "It is at {{temp}}" } } });
  await site.set("input", 0, 45);
  expect(site.heard("alarm.raised")[0].message).toContain("It is at 45 °C");
  expect((await site.alarm("hot")).message).toBe("It is at 45 °C");
  await expect(bench({ alarms: { hot: { ...HOT, runbook: "See {{tmp}}" } } })).rejects.toThrow("no point named tmp");
});

test.each([
  [{ below: 4.2 }, false],
  [{ above: 4.2 }, false],
  [{ equals: 4.2 }, true],
])("a float32 of 4.2 with %j raises: %p", async (limit, isActive) => {
  const points = { bar: { table: "holding", address: 3, type: "float32" } };
  const registers = { holding: [40, 0, 0, 0x4086, 0x6666] };
  await using site = await bench({ points, alarms: { x: { point: "bar", ...limit } } }, { registers });
  await site.pass(2);
  expect((await site.alarm("x")).active).toBe(isActive);
});

test("an alarm whose deadband is unreadable is blind from its raise on, though no reading changes after it", async () => {
  await using site = await bench({ alarms: { hot: { point: "temp", above: 40, deadband: "level" } } });
  await site.set("input", 1, BAD);
  await site.set("input", 0, 45);
  await site.pass(15);
  expect(await site.alarm("hot")).toMatchObject({ active: true });
  expect(await site.alarm("blind:hot")).toMatchObject({ active: true });
});
