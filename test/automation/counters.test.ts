import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { Meter, useBetween } from "../../src/plant/meter.ts";
import { Dice } from "../../src/sim/dice.ts";
import { bench, benchConfig } from "../support/simulated.ts";
import { problemsOf, siteTest } from "../support/site-test.ts";

/** The total after each reading, a second apart. */
function totals(readings) {
  const meter = new Meter();
  let total = 0;
  return readings.map((value, at) => {
    total += meter.add(value, at * 1000);
    return Number(total.toFixed(6));
  });
}

describe("a meter", () => {
  test.each([
    ["a moment of 0", [7000, 0, 7002], 2],
    ["a night of 0", [7000, 0, 0, 0, 0, 7002], 2],
    ["a spike", [7000, 999_999, 7002], 2],
    ["a small spike", [7000, 7005, 7002], 2],
    ["a spike that counts along", [7000, 72_536, 72_537, 7002], 2],
    ["a dip", [7000, 6500, 7002], 2],
    ["a negative reading", [7000, -1, 7002], 2],
    ["a ramp as it wakes", [7000, 0, 3500, 7002], 2],
    ["0 and then all ones", [7000, 0, 65_535, 7002], 2],
    ["all ones and then 0", [7000, 4_294_967_295, 0, 7002], 2],
    ["two glitches in a row", [7000, 0, 7001, 0, 7002], 2],
    ["a last digit that flickers", [7000, 6999.9, 7000, 6999.9, 7000, 7002], 2],
    ["a glitch as its first reading", [0, 7000, 7001, 7002], 2],
    ["a glitch near its wrap", [9995, 0, 9997], 2],
    ["a wrap of 16 bits", [65_530, 65_535, 4], 10],
    ["a wrap of 16 bits in tenths", [6553, 6553.5, 0.4], 1],
    ["a wrap of 32 bits", [4_294_967_290, 4], 10],
    ["a wrap of a signed word", [32_760, 32_767, -32_766], 10],
    ["a wrap of five digits", [99_990, 99_999, 5], 15],
    ["a new meter at 0", [7000, 7002, 0, 1, 3], 5],
    ["a used meter that reads less", [7000, 7002, 1500, 1501, 1503], 5],
    ["a used meter that reads more", [7000, 7002, 52_000, 52_001, 52_003], 5],
    ["a reset of its own", [0, 20, 50, 0, 10], 60],
    ["a stale value as it wakes", [7000, 0, 6990, 7002], 2],
    ["a stale value after an hour", [7000, 7050, 0, 6900, 7100], 100],
    ["a dip that counts along", [7000, 7001, 6990, 6995, 7002], 2],
    ["a small spike that counts along", [7000, 7001, 7010, 7020, 7003], 3],
    ["a start while it sleeps", [0, 7000, 7010, 7020], 20],
    ["a new meter that starts at 0", [0, 50, 51], 51],
    ["a night of 0 near its wrap", [9900, 9950, 0], 50],
    ["a wrap through 0", [9900, 9950, 0, 10], 110],
    ["a reset, and the same day again", [10, 20, 30, 0, 10, 20, 30, 40], 60],
    ["large steps", [100, 250, 600, 1000], 900],
  ])("with %s", (_, readings, use) => {
    expect(totals(readings).at(-1)).toBe(use);
  });

  test("a wild spike never shows in the total", () => {
    expect(totals([7000, 999_999, 7002])).toEqual([0, 0, 2]);
    expect(totals([7000, 65_535, 7002])).toEqual([0, 0, 2]);
    expect(totals([7000, 0, 6990, 7002])).toEqual([0, 0, 0, 2]);
    expect(totals([7000, 7001, 65_535, 7002])).toEqual([0, 1, 1, 2]);
  });

  test("one glitch of any value, anywhere, leaves the total as it was", () => {
    const steps = fc.array(fc.integer({ min: 0, max: 40 }), { minLength: 3, maxLength: 30 });
    const glitch = fc.oneof(fc.constantFrom(0, -1, 65_535, 2 ** 32 - 1), fc.integer({ min: 0, max: 20_000 }));
    const property = fc.property(steps, glitch, fc.nat(), (rises, wrong, place) => {
      const clean = rises.map((_, at) => 7000 + rises.slice(0, at + 1).reduce((sum, rise) => sum + rise));
      const spoilt = clean.toSpliced(1 + (place % (clean.length - 1)), 0, wrong);
      expect(totals(spoilt).at(-1)).toBe(clean.at(-1) - clean[0]);
    });
    fc.assert(property, { seed: 20, numRuns: 2000 });
  });

  test("a step across the end of a stretch is shared by time", () => {
    const readings = [
      [0, 100],
      [1000, 110],
      [5000, 150],
    ];
    expect(useBetween(readings, 0, 2000)).toBe(20);
    expect(useBetween(readings, 2000, 9000)).toBe(30);
  });
});

const COUNTERS = {
  hours: { on_time: "button", write: {} },
  minutes_today: { on_time: "button", unit: "min", reset: "daily" },
  starts: { count: "button", reset: "hourly" },
  volume: { integral: "level", per: "1h", reset: "daily" },
  energy: { increase: "temp", reset: "daily" },
};
const SITE = { site: { timezone: "Europe/Berlin" }, virtual: COUNTERS };

test.each([
  [
    "each kind counts",
    {
      steps: [
        { set: { button: true, level: 30, temp: 5 } },
        { wait: "30m" },
        { expect: "hours == 0.5 and minutes_today == 30 and starts == 1 and volume == 15 and energy == 5" },
      ],
    },
  ],
  [
    "what is true from the first isn't an edge",
    { given: { button: true }, steps: [{ wait: "1s" }, { expect: "starts == 0" }] },
  ],
  [
    "a gap in the data is no edge",
    {
      steps: [
        { set: { button: true } },
        { lose: "plc" },
        { wait: "1m" },
        { restore: "plc" },
        { restart: "orderly" },
        { expect: "starts == 1" },
      ],
    },
  ],
  [
    "they hold on bad data",
    {
      given: { button: true },
      steps: [{ wait: "6m" }, { lose: "button" }, { wait: "1h" }, { expect: "hours == 0.1" }],
    },
  ],
  [
    "a write sets one",
    {
      given: { button: true },
      steps: [
        { command: "write hours 1200" },
        { restart: "crash" },
        { wait: "6m" },
        { expect: "hours == 1200.1" },
        { command: "write hours -1", refused: "out_of_range" },
      ],
    },
  ],
  [
    "a power cut loses a minute at most",
    { given: { button: true }, steps: [{ wait: "3599s" }, { restart: "crash" }, { expect: "minutes_today >= 59" }] },
  ],
  [
    "a reload loses nothing",
    {
      given: { button: true },
      steps: [{ wait: "90s" }, { command: "reload" }, { wait: "90s" }, { expect: "minutes_today == 3" }],
    },
  ],
  [
    "a reset keeps the last period",
    {
      start: "2027-01-04T23:30",
      given: { button: true },
      steps: [{ wait: "40m" }, { expect: "previous(minutes_today) == 30 and minutes_today == 10" }],
    },
  ],
  [
    "a reset that fell while it was off is made at the start",
    {
      start: "2027-01-04T23:30",
      given: { button: true },
      steps: [
        { wait: "10m" },
        { restart: "orderly", for: "1h" },
        { expect: "previous(minutes_today) == 10 and minutes_today == 0" },
      ],
    },
  ],
  [
    "a meter's use in an outage is picked up, and shared out at midnight",
    {
      start: "2027-01-04T23:00",
      given: { temp: 7000 },
      plant: { temp: { rate: 1 } },
      steps: [
        { wait: "30m" },
        { restart: "orderly", for: "1h" },
        { expect: "round(previous(energy)) == 60 and round(energy) == 30" },
      ],
    },
  ],
  [
    "the hour that comes twice in autumn is two periods",
    {
      start: "2027-10-31T01:30",
      steps: [
        { wait: "1h" },
        { set: { button: true } },
        { wait: "1h" },
        { expect: "previous(starts) == 1 and starts == 0" },
      ],
    },
  ],
])("%s", async (_, test) => {
  expect(await siteTest(SITE, test)).toBeUndefined();
});

test("a period that it saw none of has no total", async () => {
  const steps = [{ wait: "1m" }, { restart: "orderly", for: "50h" }, { expect: "previous(minutes_today) == 0" }];
  expect((await siteTest(SITE, { steps })).message).toContain("previous(minutes_today) (unknown)");
});

test("over a month with restarts, outages and a clock change, each is within 0.1 % of the exact figure", async () => {
  const virtual = {
    hours: { on_time: "button", reset: "monthly" },
    starts: { count: "button", reset: "monthly" },
    volume: { integral: "level", per: "1h", reset: "monthly" },
    energy: { increase: "temp", reset: "monthly" },
  };
  for (const [start, monthHours] of [
    ["2027-03-01T00:00", 743],
    ["2027-10-01T00:00", 745],
  ]) {
    const dice = new Dice(monthHours);
    const exact = { hours: 0, starts: 0, volume: 0, energy: 0 };
    const steps = [];
    // Each hour the machine runs for a while. It rests during an outage, which only the meter could tell of.
    for (let hour = 0; hour < monthHours; hour++) {
      const [minutes, flow] = [10 + dice.below(30), 20 + dice.below(60)];
      const upset = dice.below(60);
      exact.energy += minutes;
      const meter = 7000 + exact.energy;
      steps.push({ wait: "1m" }, { set: { button: true, level: flow } }, { wait: `${minutes - 5}m` });
      if (upset < 2) steps.push({ restart: upset === 0 ? "crash" : "orderly" });
      if (upset === 2) steps.push({ set: { temp: dice.pick(0, 999_999) } });
      steps.push({ wait: "5m" }, { set: { button: false, level: 0 } }, { wait: "2m" });
      if (upset === 3) steps.push({ lose: "plc" });
      steps.push({ set: { temp: meter } }, upset === 4 ? { restart: "crash", for: "10m" } : { wait: "10m" });
      steps.push({ restore: "plc" }, { wait: `${47 - minutes}m` });
      Object.assign(exact, {
        hours: exact.hours + minutes / 60,
        starts: exact.starts + 1,
        volume: exact.volume + (flow * minutes) / 60,
      });
    }
    steps.push(
      { wait: "1s" },
      ...Object.entries(exact).map(([name, total]) => ({ expect: `abs(previous(${name}) / ${total} - 1) < 0.001` })),
    );
    expect(await siteTest({ site: SITE.site, virtual }, { start, given: { temp: 7000 }, steps })).toBeUndefined();
  }
});

test("counting writes no audit record, and each view says what it didn't see", async () => {
  await using site = await bench({
    virtual: { hours: { on_time: "button", write: {}, reset: "daily", label: "Run hours" } },
  });
  await site.set("discrete", 0, 1);
  await site.pass(120);
  site.device.isPlugged = false;
  await site.pass(120);
  expect(await site.get("audit")).toEqual([]);
  expect((await site.reading("hours")).unseen_s).toBeWithin(115, 122);
  expect((await site.get("why", { point: "hours" })).because).toMatch(
    /time for which button \(unknown\) is true\. It had no data for 1 min/,
  );
  expect((await site.get("describe", { point: "hours" })).period).toMatchObject({ previous: null });
  expect((await site.get("points")).find(({ name }) => name === "hours").counts).toBe("on_time");
});

test("a counter keeps its total under a new name and a new unit", async () => {
  await using site = await bench({ virtual: { hours: { on_time: "button", write: {} } } });
  await site.get("write", { point: "hours", value: 2 });
  site.edit(benchConfig({ virtual: { minutes: { was: "hours", on_time: "button", unit: "min" } } }));
  await site.meanwhile(site.get("reload"));
  expect((await site.reading("minutes")).value).toBe(120);
});

test.each([
  [{ on_time: "level" }, "where true or false is needed"],
  [{ on_time: "button", unit: "kWh" }, "must be s, min or h"],
  [{ integral: "level" }, "needs per"],
  [{ increase: "temp", unit: "kWh" }, "isn't that of temp"],
  [{ count: "button", reset: "dayly" }, "must be hourly, daily, weekly, monthly or a cron"],
  [{ count: "button", write: { safe: 0 } }, "would wipe the counter"],
  [{ count: "button", value: "1" }, "needs exactly one of"],
  [{ count: "total > 1" }, "depends on itself"],
  [{ value: "previous(level)" }, "needs a counter with a reset"],
])("%j is refused", (total, message) => {
  expect(problemsOf({ virtual: { total } })).toContain(message);
});

test("the use of a counter that resets is what it counted, however few its values", async () => {
  const virtual = { starts: { count: "button", reset: "daily" } };
  await using site = await bench({ virtual }, { start: "2026-03-01T23:55:00Z" });
  for (const [starts, laterMs] of [
    [0, 0],
    [1, 86_000_000],
    [2, 86_000_000],
  ]) {
    for (let count = 0; count < starts; count++) for (const level of [1, 0]) await site.set("discrete", 0, level);
    await site.pass(70);
    site.clock.wallMs += laterMs;
    await site.pass(330);
  }
  const { message } = await site.get("call", { tool: "day_comparison", arguments: { point: "starts" } });
  expect(message).toStartWith("starts: 2 used yesterday, against 1 the day before");
  expect((await site.ask("starts yesterday?")).reply).toEndWith("it counted 2.");
});
