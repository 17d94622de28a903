import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { Pid, TimeProportion } from "../../src/automation/rules/pid.ts";
import { bench, benchConfig } from "../support/simulated.ts";
import { problemsOf, siteTest } from "../support/site-test.ts";

const PID = { measure: "level", setpoint: "target", gain: 1.5, integral: "10s" };
const siteWith = (pid, rule, more) => ({
  virtual: { target: { initial: 0, write: { min: 0, max: 500 } }, gain: { initial: 1, write: { min: 0, max: 50 } } },
  write: { valve: { safe: 0 } },
  points: { valve: { table: "holding", address: 1, scale: 0.01, unit: "%", write: { min: 0, max: 100, safe: 0 } } },
  rules: { hold: { set: "valve", pid: { ...PID, ...pid }, ...rule } },
  ...more,
});
const PLANT = { level: { follows: "valve * 0.8", lag: "10s", delay: "3s" } };
const settled = [
  { command: "write target 40" },
  { wait: "5m" },
  { expect: "abs(level - 40) < 0.05 and abs(valve - 50) < 0.1" },
];

test.each([
  ["PI", { gain: 1.5, integral: 10, derivative: 0 }, 0.05],
  ["P", { gain: 1.5, integral: 0, derivative: 0 }, 0.05],
  // simple-pid doesn't filter its derivative.
  ["PID", { gain: 1.5, integral: 10, derivative: 1 }, 0.3],
])("the step response of a %s loop, on a lag with dead time, is that of simple-pid", async (_, tuning, tolerance) => {
  const script = join(import.meta.dir, "../support/pid_reference.py");
  const reference = await Bun.$`${process.env.TEST_PYTHON} ${script} ${JSON.stringify(tuning)}`
    .env({ PYTHONPATH: process.env.TEST_REFERENCES })
    .json();
  expect(Math.max(...reference)).toBeGreaterThan(20);
  const steps = reference.flatMap((level) => [{ wait: "1s" }, { expect: `abs(level - ${level}) < ${tolerance}` }]);
  const failure = await siteTest(siteWith(tuning), {
    plant: PLANT,
    steps: [{ wait: "10s" }, { command: "write target 40" }, ...steps],
  });
  expect(failure).toBeUndefined();
});

describe("a loop", () => {
  test.each([
    [
      "comes out of ten minutes at its limit at once, with no overshoot from windup",
      {},
      [
        ...settled,
        { command: "write target 200" },
        { wait: "10m" },
        { expect: "valve == 100" },
        { command: "write target 60" },
        { expect: "valve < 100", within: "1s" },
        { expect: "level > 40", for: "3m" },
        { expect: "abs(level - 60) < 0.1" },
      ],
    ],
    [
      "doesn't wind up under manual, and goes on from where that left it",
      {},
      [
        ...settled,
        { command: "write valve 20 --override" },
        { wait: "10m" },
        { command: "write valve 25" },
        { command: "auto valve" },
        { expect: "abs(valve - 25) < 0.01" },
        { wait: "1s" },
        { expect: "valve > 25 and valve < 30" },
      ],
    ],
    [
      "takes a crash with no bump",
      {},
      [...settled, { restart: "crash" }, { expect: "abs(valve - 50) < 0.1", for: "1m" }],
    ],
    [
      "is back at its output after an orderly restart",
      {},
      [...settled, { restart: "orderly" }, { expect: "abs(valve - 50) < 0.1" }],
    ],
    [
      "takes a changed gain with no bump",
      { gain: "gain", integral: "1h" },
      [
        { command: "write target 20" },
        { wait: "2m" },
        { expect: "valve > 11 and valve < 12" },
        { command: "write gain 3" },
        { expect: "valve > 11 and valve < 12.1", for: "10s" },
      ],
    ],
    [
      "goes safe on bad data, and starts again",
      {},
      [
        ...settled,
        { lose: "level" },
        { expect: "valve == 0" },
        { restore: "level" },
        { wait: "5m" },
        { expect: "abs(level - 40) < 0.05" },
      ],
    ],
    [
      "keeps to its own limits",
      { min: 10, max: 30 },
      [{ expect: "valve == 10" }, { command: "write target 200" }, { wait: "1m" }, { expect: "valve == 30" }],
    ],
    [
      "moves no faster than its ramp",
      { ramp: 2 },
      [{ command: "write target 200" }, { wait: "10s" }, { expect: "valve == 20" }],
    ],
    [
      "takes the time for its whole range as a ramp",
      { ramp: "50s" },
      [{ command: "write target 200" }, { wait: "10s" }, { expect: "valve == 20" }],
    ],
    [
      "rests inside its deadband",
      { deadband: 2 },
      [
        { command: "write target 1.5" },
        { expect: "valve == 0", for: "1m" },
        { command: "write target 3" },
        { expect: "valve > 0", within: "1s" },
      ],
    ],
    [
      "gives a step of the setpoint no kick from its derivative",
      { derivative: "10s", integral: 0 },
      [{ wait: "5s" }, { command: "write target 10" }, { wait: "1s" }, { expect: "valve == 15" }],
    ],
  ])("%s", async (_, pid, steps) => {
    expect(await siteTest(siteWith(pid), { plant: PLANT, steps })).toBeUndefined();
  });

  test("is safe while it isn't enabled, with its delays", async () => {
    const steps = [
      { command: "write target 40" },
      { expect: "valve == 0", for: "1m" },
      { set: { button: true } },
      { expect: "valve == 0", for: "4s" },
      { wait: "1m" },
      { set: { button: false } },
      { expect: "valve > 0", for: "9s" },
      { expect: "valve == 0", within: "1s" },
    ];
    expect(
      await siteTest(siteWith({}, { enable_when: "button", on_delay: "5s", off_delay: "10s" }), {
        plant: PLANT,
        steps,
      }),
    ).toBeUndefined();
  });

  test("follows an alarm's hold, and goes on from its value", async () => {
    const alarms = { flush: { when: "button", on_raise: [{ set: "valve", to: 90 }] } };
    const steps = [
      ...settled,
      { set: { button: true } },
      { wait: "10m" },
      { set: { button: false } },
      { expect: "valve > 80", for: "1s" },
    ];
    expect(await siteTest(siteWith({}, {}, { alarms }), { plant: PLANT, steps })).toBeUndefined();
  });

  test("with direct action, cools", async () => {
    const plant = { level: { follows: "60 - valve * 0.5", lag: "10s" } };
    const steps = [{ command: "write target 40" }, { wait: "5m" }, { expect: "abs(valve - 40) < 0.1" }];
    expect(await siteTest(siteWith({ action: "direct" }), { given: { level: 60 }, plant, steps })).toBeUndefined();
  });

  test("doesn't wind up while its device is lost", async () => {
    const site = siteWith(
      { measure: "felt" },
      {},
      { points: {}, virtual: { felt: { initial: 30 }, target: { initial: 31 } } },
    );
    const steps = [
      { wait: "1m" },
      { lose: "valve" },
      { wait: "10m" },
      { restore: "valve" },
      { wait: "40s" },
      { expect: "valve > 10 and valve < 22" },
    ];
    expect(await siteTest(site, { steps })).toBeUndefined();
  });

  test("drives a switch by time, and keeps its minimum times", async () => {
    const site = {
      write: { pump: { min_on: "1m", min_off: "1m" } },
      virtual: {
        minutes: { on_time: "pump", unit: "min" },
        starts: { count: "pump" },
        error: { initial: 25, write: { min: 0, max: 100 } },
      },
      rules: { heat: { set: "pump", pid: { measure: "level", setpoint: "error", gain: 1, cycle: "10m" } } },
    };
    const steps = [
      { wait: "3599s" },
      { expect: "abs(minutes - 15) < 0.01 and starts == 6" },
      { command: "write error 5" },
      { wait: "2h" },
      { expect: "abs(minutes - 21) < 1.01" },
    ];
    expect(
      await siteTest(site, {
        never: [
          { when: "pump", again_within: "1m" },
          { when: "not pump", again_within: "1m" },
        ],
        steps,
      }),
    ).toBeUndefined();
  });
});

test("the derivative's filter passes a tenth of a spike at most", () => {
  const tuning = { gain: 1, integralMs: 0, derivativeMs: 20_000, isDirect: true, deadband: 0, min: -1000, max: 1000 };
  const pid = new Pid(0);
  pid.step({ measure: 0, setpoint: 0 }, tuning, 100);
  expect(pid.step({ measure: 1, setpoint: 0 }, tuning, 100)).toBeWithin(10, 11);
});

test("a share of all or nothing never switches", () => {
  for (const share of [0, 1]) {
    const pulses = new TimeProportion({ cycleMs: 10_000, minOnMs: 2000, minOffMs: 2000 }, 0);
    const states = Array.from({ length: 100 }, (_, at) => {
      pulses.update(share, at * 1000);
      return pulses.isOn;
    });
    expect(new Set(states)).toEqual(new Set([share === 1]));
  }
});

test("the audit has a loop's changes of state, and its history has its writes", async () => {
  await using site = await bench(siteWith({ setpoint: 51 }));
  await site.pass(60);
  expect(site.device.valuesAt("holding", 1).length).toBeGreaterThan(50);
  await site.set("input", 1, 0x8000);
  await site.set("input", 1, 50);
  await site.pass(30);
  const records = await site.get("audit");
  expect(records.map(({ check }) => check)).toEqual(["automation", "bad_data", "automation"]);
  // The first came during the start, before the test listened.
  expect(site.heard("output.set")).toHaveLength(2);
  expect((await site.get("why", { point: "valve" })).claims[0].because).toMatch(
    /^holding level \(50 %\) at 51 takes [\d.]+ %$/,
  );
  expect((await site.get("rules-list"))[0]).toMatchObject({
    does: "valve holds level at 51",
    loop: { state: "controlling", measure: 50, setpoint: 51 },
  });
});

test("a reload with another gain makes no bump", async () => {
  await using site = await bench(siteWith({ setpoint: 60, integral: "1h" }));
  await site.pass(5);
  const before = (await site.reading("valve")).value;
  site.edit(benchConfig(siteWith({ setpoint: 60, integral: "1h", gain: 6 })));
  await site.meanwhile(site.get("reload"));
  await site.pass(3);
  expect(before).toBeWithin(15, 15.1);
  expect((await site.reading("valve")).value).toBeWithin(before, before + 0.2);
});

test.each([
  [{ gain: -2 }, {}, "For cooling, set action: direct"],
  [{ measure: "button" }, {}, "where a number is needed"],
  [{ cycle: "10m" }, {}, "drives a switch, and valve isn't one"],
  [{}, { set: "pump" }, "add cycle"],
  [{ max: 120 }, {}, "must lie within 0 to 100"],
  [{ min: 60, max: 50 }, {}, "must be below max"],
  [{}, { on_when: "button" }, "Use enable_when"],
  [{}, { on_delay: "5s" }, "needs on_when or enable_when"],
])("%j with %j is refused", (pid, rule, message) => {
  expect(problemsOf(siteWith(pid, rule))).toContain(message);
});

test.each([
  ["a sensor that keeps dropping out", [{ lose: "level" }, { restore: "level" }]],
  ["restarts", [{ restart: "orderly" }]],
])("%s adds nothing to a switch's share of its cycle", async (_, upset) => {
  const site = {
    virtual: { seconds: { on_time: "pump", unit: "s" } },
    rules: { heat: { set: "pump", pid: { measure: "level", setpoint: 20, gain: 1, cycle: "10m" } } },
  };
  const steps = Array(9)
    .fill([{ wait: "1m" }, ...upset])
    .flat();
  expect(await siteTest(site, { steps: [...steps, { expect: "abs(seconds - 120) < 2" }] })).toBeUndefined();
});
