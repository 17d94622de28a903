import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { BAD, bench, benchConfig } from "../support/simulated.ts";

const SITE = {
  write: {
    pump: { interlock: "primed", min_off: "3s" },
    fan: { min: 10, max_change: 30, auto: [50, 70] },
    siren: { risk: "high" },
  },
  virtual: { primed: { value: "suction > 0" } },
  points: { kick: { table: "coil", address: 2, write: { pulse: "700ms" } } },
  alarms: {
    hot: {
      point: "temp",
      above: 40,
      severity: "high",
      on_raise: [
        { set: "fan", to: 95 },
        { set: "pump", to: "on" },
      ],
      on_clear: [{ set: "fan", to: 75 }],
    },
    warm: { point: "temp", above: 30, on_raise: [{ set: "fan", to: 85 }] },
  },
  rules: { fill: { set: "pump", on_when: "level < 40", off_when: "level > 90" } },
  estop: { when: "button" },
};
const POINTS = { "holding 0": "fan", "holding 1": "valve", "coil 0": "pump", "coil 1": "siren", "coil 2": "kick" };
const SAFE = { fan: 100, pump: 0, siren: 0, kick: 0 };

const one = (...choices) => fc.constantFrom(...choices);
const step = (kind, fields, weight = 1) => ({ weight, arbitrary: fc.record({ kind: one(kind), ...fields }) });
const role = one("viewer", "operator", "operator", "admin");
// A requested fan value is even, so that it can't be taken for an alarm's.
const asked = fc.oneof(
  fc.tuple(one("fan"), one(0, 10, 40, 60, 70, 90, 100, 140)),
  fc.tuple(one("pump", "pump", "siren", "kick"), one(1, 1, 0)),
);
const steps = fc.array(
  fc.oneof(
    step("write", { asked, role, override: one(false, false, false, true) }, 6),
    step("ask", { asked, role }, 3),
    step("approve", { role }, 3),
    step("command", { name: one("manual", "auto", "auto"), point: one("fan", "pump"), role }, 2),
    step("command", { name: one("estop", "estop-release", "estop-release", "reload"), role }, 3),
    step(
      "set",
      {
        place: one(
          ["input", 0, 20],
          ["input", 0, 35],
          ["input", 0, 45],
          ["input", 0, BAD],
          ["input", 1, 30],
          ["input", 1, 60],
          ["input", 1, 95],
        ),
      },
      5,
    ),
    step(
      "set",
      {
        place: one(
          ["input", 2, 0],
          ["input", 2, 1],
          ["input", 2, 1],
          ["input", 2, BAD],
          ["discrete", 0, 1],
          ["discrete", 0, 0],
          ["discrete", 0, 0],
          ["coil", 0, 1],
          ["holding", 0, 20],
        ),
      },
      4,
    ),
    step("edit", { above: one(30, 40, 50), log: one("a", "b") }, 2),
    step("fault", { faults: fc.array(one(undefined, "refuse", "lose", "lose reply"), { maxLength: 6 }) }, 3),
    step("pass", { ms: one(0, 50, 300, 1000, 3500) }, 8),
  ),
  { minLength: 20, maxLength: 50 },
);

/** Follows the site by its notices and readings alone, and judges each write as the device takes it. */
function umpire(site) {
  const { plant } = site.runtime.reflex;
  const state = {
    stopped: false,
    manual: new Set(),
    active: new Set(),
    requests: [],
    breaches: [],
    pumpOffAtMs: -Infinity,
  };
  site.runtime.subscribe(({ event, point, alarm }) => {
    if (event.startsWith("estop.")) state.stopped = event === "estop.engaged";
    if (event.startsWith("manual.")) state.manual[event === "manual.taken" ? "add" : "delete"](point);
    if (event === "alarm.raised" || event === "alarm.cleared")
      state.active[event === "alarm.raised" ? "add" : "delete"](alarm);
  });
  // A hold's write has its first try however short the alarm was, and the rule's waits out min_off.
  plant.watch("level", (value) => {
    state.wasCalledFor = value < 40 || (state.wasCalledFor && value <= 90);
  });
  plant.watch("temp", () => {
    state.wasCalledFor ||= state.active.has("hot");
  });
  let fanBefore = 40;
  let pumpBefore = 0;
  plant.watch("fan", (value) => {
    fanBefore = value ?? fanBefore;
  });
  const switched = (value) => {
    if (pumpBefore && !value) state.pumpOffAtMs = site.clock.monotonic();
    pumpBefore = Number(value);
  };
  plant.watch("pump", (value) => value !== null && switched(value));
  site.device.saw = ({ table, address, value, atMs }) => {
    const point = POINTS[`${table} ${address}`];
    const must = (isSo, rule) => isSo || state.breaches.push(`${rule}: ${point} = ${value} at ${atMs}`);
    const request = state.requests.find(
      (one) => one.point === point && one.value === value && one.mayWrite() && !one.isSpent,
    );
    const isSafe = value === SAFE[point];
    const isAlarms = point === "fan" && value % 2 === 1;
    const held = state.active.has("hot") ? 95 : state.active.has("warm") ? 85 : undefined;
    must(isSafe || !state.stopped, "stop");
    if (point === "fan") {
      must(value >= 10 && value <= 100, "range");
      must(isSafe || value === 95 || value === 85 || Math.abs(value - fanBefore) <= 30, "max_change");
      must(isSafe || held === undefined || value === held || state.manual.has("fan"), "hold");
    }
    must(!(isAlarms && state.manual.has(point)), "manual");
    if (point === "pump" && value) {
      must(plant.value("suction") > 0, "interlock");
      must(pumpBefore || atMs - state.pumpOffAtMs >= 3000, "min_off");
      must(request || !state.manual.has("pump"), "manual");
      must(request || state.active.has("hot") || state.wasCalledFor, "a cause for the start");
    }
    if (point === "pump") switched(value);
    if (isSafe || isAlarms || point === "pump") return;
    must(request, "a request with the right to it, once");
    if (request) request.isSpent = true;
  };
  return state;
}

async function play(site, state, script) {
  const calls = [];
  const request = (caller, command, given, [point, value], needsYes) => {
    const entry = {
      point,
      value,
      mayWrite: () => caller !== "viewer" && !entry.isOver && (!needsYes || entry.isApproved),
    };
    state.requests.push(entry);
    const settle = ({ result }) => {
      entry.approval = result?.approval ?? result?.actions?.[0]?.approval;
      entry.isOver = !entry.approval;
    };
    calls.push(site.as(caller).call(command, given).then(settle));
  };
  for (const { kind, role, asked, ...given } of script) {
    if (kind === "write")
      request(
        role,
        "write",
        { point: asked[0], value: asked[1], override: given.override },
        asked,
        asked[0] === "siren",
      );
    if (kind === "ask")
      request(
        role,
        "ask",
        { text: `set ${asked[0]} to ${asked[1]}` },
        asked,
        !(asked[0] === "fan" && asked[1] >= 50 && asked[1] <= 70),
      );
    const waiting =
      kind === "approve" && state.requests.findLast(({ approval, isApproved }) => approval && !isApproved);
    if (waiting) {
      waiting.isApproved = role !== "viewer";
      calls.push(site.as(role).call("approve", { approval: waiting.approval }));
    }
    if (kind === "command") calls.push(site.as(role).call(given.name, given.point ? { point: given.point } : {}));
    if (kind === "edit") {
      const hot = {
        ...SITE.alarms.hot,
        above: given.above,
        on_raise: [{ log: given.log }, ...SITE.alarms.hot.on_raise],
      };
      site.edit(benchConfig({ ...SITE, alarms: { ...SITE.alarms, hot } }));
      calls.push(site.call("reload"));
    }
    if (kind === "set") site.device[given.place[0]].set(given.place[1], given.place[2]);
    if (kind === "fault")
      site.device.fault = (
        (faults) => () =>
          faults.shift()
      )([...given.faults]);
    if (kind === "pass") await site.clock.advance(given.ms);
  }
  site.device.fault = undefined;
  await site.pass(20);
  await site.meanwhile(Promise.all(calls));
}

test("over random callers, values, faults and orders, no write breaks the safety model, and the audit matches the device", async () => {
  const checks = new Set();
  const property = fc.asyncProperty(steps, async (script) => {
    await using site = await bench(SITE);
    const state = umpire(site);
    await play(site, state, script);
    expect(state.breaches).toEqual([]);

    // Once things are quiet, the winner's value is there.
    const { coil, holding, input } = site.device;
    const held = state.active.has("hot") ? 95 : state.active.has("warm") ? 85 : undefined;
    if (state.stopped) {
      expect(holding.get(0)).toBe(100);
      expect(coil.get(0)).toBe(0);
      expect(coil.get(1)).toBe(0);
    } else if (held && !state.manual.has("fan")) expect(holding.get(0)).toBe(held);
    if (input.get(2) !== 1) expect(coil.get(0)).toBe(0);
    expect(coil.get(2)).toBe(0);

    const records = await site.get("audit", { limit: 1000 });
    for (const { check } of records) checks.add(check);
    const writes = records.filter(({ operation, unchanged }) => operation === "write" && !unchanged);
    const tally = (items) => Map.groupBy(items, ({ point, value }) => `${point} ${Number(value)}`);
    const seen = tally(
      site.device.written.map(({ table, address, value }) => ({ point: POINTS[`${table} ${address}`], value })),
    );
    const done = tally(writes.filter(({ status }) => status === "done"));
    const doubted = tally(writes.filter(({ status, code }) => status === "unknown" || code === "not_verified"));
    for (const key of new Set([...seen.keys(), ...done.keys()])) {
      const [arrived, claimed, open] = [seen, done, doubted].map((group) => group.get(key)?.length ?? 0);
      // One record of doubt stands for all of a protective write's retries. A lost write is done if the value was there anyway.
      if (open === 0) expect(arrived, key).toBeLessThanOrEqual(claimed);
      if (!script.some(({ faults }) => faults?.includes("lose"))) expect(arrived, key).toBeGreaterThanOrEqual(claimed);
    }
    expect((await site.get("audit-verify")).records).toBe(records.length);
  });
  await fc.assert(property, {
    seed: Number(process.env.TEST_SEED ?? 7),
    numRuns: Number(process.env.TEST_RUNS ?? 60),
    endOnFailure: !process.env.TEST_SHRINK,
  });
  expect([...checks]).toEqual(
    expect.arrayContaining([
      "stop",
      "role",
      "range",
      "interlock",
      "manual",
      "hold",
      "max_change",
      "min_off",
      "confirmation",
      "auto",
      "pulse",
      "automation",
    ]),
  );
}, 3_600_000);
