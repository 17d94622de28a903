import { expect, test } from "bun:test";
import { bench } from "../support/simulated.ts";
import { problemsOf, siteTest } from "../support/site-test.ts";
import { until } from "../support/waiting.ts";
import { webhook } from "../support/webhook.ts";

const MEMBERS = ["a", "b", "c"];
function siteWith(rule, write = {}, more = {}) {
  const member = (name, at) => [
    [name, { table: "coil", address: at, write: { safe: "off", ...write[name] } }],
    [`${name}_runs`, { table: "discrete", address: at + 1 }],
  ];
  return {
    points: { pump: undefined, siren: undefined, ...Object.fromEntries(MEMBERS.flatMap(member)) },
    virtual: { wanted: { initial: 1, write: { min: 0, max: 9 } } },
    rules: { group: { stage: MEMBERS, demand: "wanted", delay: "30s", ...rule } },
    ...more,
  };
}
const PROOF = { proof: Object.fromEntries(MEMBERS.map((name) => [name, `${name}_runs`])) };
const PLANT = Object.fromEntries(MEMBERS.map((name) => [`${name}_runs`, { follows: name, lag: "2s" }]));
/** Exactly these run. */
const run = (names, more) => ({
  expect: MEMBERS.map((name) => (names.includes(name) ? name : `not ${name}`)).join(" and "),
  ...more,
});
const want = (count) => ({ command: `write wanted ${count}` });
const wait = (time) => ({ wait: time });

test.each([
  [
    "stages up and down, one at a time",
    {},
    {},
    [
      want(3),
      run("a", { for: "29s" }),
      wait("1s"),
      run("ab", { for: "29s" }),
      wait("1s"),
      run("abc"),
      wait("1m"),
      want(0),
      run("bc"),
      wait("30s"),
      run("c"),
      wait("30s"),
      run(""),
    ],
  ],
  [
    "starts the one that has run least, over a restart",
    {},
    {},
    [
      wait("1h"),
      want(0),
      wait("1m"),
      want(1),
      run("b"),
      wait("10m"),
      want(0),
      { restart: "orderly" },
      want(1),
      run("c"),
      wait("20m"),
      want(0),
      wait("1m"),
      want(1),
      run("b"),
    ],
  ],
  [
    "takes turns at each start",
    { rotate: "each_start", delay: 0 },
    {},
    [
      wait("1m"),
      want(0),
      want(1),
      run("b"),
      want(0),
      { restart: "orderly" },
      want(1),
      run("c"),
      wait("1s"),
      want(2),
      run("ac"),
      want(1),
      run("a"),
    ],
  ],
  [
    "keeps its order with no rotation",
    { rotate: "none", delay: 0 },
    {},
    [wait("1h"), want(2), run("ab"), want(1), run("a"), want(0), want(1), run("a")],
  ],
  [
    "counts one that runs in manual",
    {},
    {},
    [
      wait("1m"),
      { command: "write c on --override" },
      run("c"),
      want(2),
      wait("30s"),
      run("bc"),
      { command: "auto c" },
      run("bc", { for: "2m" }),
    ],
  ],
  [
    "replaces at once one that is taken off by hand",
    {},
    {},
    [{ command: "write a off --override" }, run("b"), { command: "auto a" }, run("b", { for: "2m" })],
  ],
  [
    "replaces one whose interlock trips",
    {},
    { a: { interlock: "not button" } },
    [{ set: { button: true } }, run("b"), { set: { button: false } }, run("b", { for: "2m" })],
  ],
  [
    "passes over one inside its min_off",
    { rotate: "none", delay: 0 },
    { a: { min_off: "5m" } },
    [want(0), want(1), run("b")],
  ],
  [
    "stops first the one that may stop",
    { rotate: "none", delay: 0 },
    { b: { min_on: "5m" } },
    [want(2), want(1), run("b")],
  ],
  [
    "replaces one that is lost, and stops it when it is back",
    {},
    {},
    [wait("1s"), { lose: "a" }, { expect: "b" }, { restore: "a" }, run("b", { within: "2s" })],
  ],
  [
    "leaves things be when the whole device is lost for a moment",
    {},
    {},
    [wait("1m"), { lose: "plc" }, wait("3s"), { restore: "plc" }, run("a", { for: "2m" })],
  ],
  [
    "takes over those that run after a crash",
    {},
    {},
    [wait("1m"), want(2), wait("1m"), want(1), run("b"), { restart: "crash" }, run("b", { for: "2m" })],
  ],
  [
    "starts one at a time after the stop",
    {},
    {},
    [
      want(2),
      wait("1m"),
      { command: "estop" },
      run(""),
      wait("1m"),
      { command: "estop-release" },
      run("c", { for: "29s" }),
      wait("1s"),
      run("bc"),
    ],
  ],
  ["is safe on bad data", { demand: "if(level > 50, 2, 1)" }, {}, [{ lose: "level" }, run("")]],
  [
    "is safe unless it is enabled",
    { enable_when: "button" },
    {},
    [run(""), { set: { button: true } }, run("a"), { set: { button: false } }, run("")],
  ],
  ["runs no more than it has", { delay: 0 }, {}, [want(9), run("abc")]],
  [
    "latches out one that doesn't prove, until a reset",
    PROOF,
    {},
    [
      { set: { a_runs: false } },
      run("a", { for: "9s" }),
      wait("1s"),
      run("b"),
      { expect: "active(a_unproved)" },
      want(3),
      { restart: "crash" },
      wait("2m"),
      run("bc"),
      { restore: "a_runs" },
      { command: "reset a_unproved" },
      run("abc", { within: "30s" }),
    ],
  ],
  [
    "fails over from one that stops running",
    { ...PROOF, prove_within: "3s" },
    {},
    [wait("1h"), { set: { a_runs: false } }, run("b", { within: "3s" })],
  ],
])("a group %s", async (_, rule, write, steps) => {
  expect(await siteTest(siteWith(rule, write), { plant: PLANT, steps })).toBeUndefined();
});

test("a member that takes no write gives way to the next", async () => {
  await using site = await bench(siteWith({}), {
    registers: { discrete: [0, 0, 0, 0] },
    prepare: ({ device }) => {
      device.fault = ({ isWrite, address }) => (isWrite && address === 0 ? "refuse" : undefined);
    },
  });
  await site.pass(15);
  expect([...site.device.coil.values()]).toEqual([0, 1, 0]);
});

test("a failed proof is told to those who hear of the runtime's alarms, and shows in why and the list", async () => {
  using hook = webhook();
  const notifiers = { pager: { type: "webhook", url: hook.url, runtime_alarms: true } };
  await using site = await bench(siteWith({ proof: { a: "a_runs" } }, {}, { notifiers }), {
    registers: { discrete: [0, 0, 0, 0] },
  });
  await site.pass(15);
  expect(await site.alarm("a_unproved")).toMatchObject({ active: true, latched: true });
  await until(
    async () =>
      (await site.pass(1)) ?? hook.received.some(({ body }) => body.includes("a was switched on, and doesn't run")),
    "the page",
  );
  const { claims } = await site.get("why", { point: "a" });
  expect(claims[1].because).toBe(
    "1 should run, by wanted (1), and the turn is with b; a is passed over: alarm a_unproved holds it",
  );
  const [{ group }] = await site.get("rules-list");
  expect(group).toMatchObject({
    demand: 1,
    members: [{ point: "a", running: false }, { running: true, passed_over: null }, {}],
  });
  expect((await site.get("describe", { point: "b" })).writers).toContainEqual(
    expect.objectContaining({ kind: "rule", name: "group" }),
  );
});

test("an alarm of that name in the config adds to the proof's", async () => {
  const alarms = { a_unproved: { severity: "critical", on_raise: [{ set: "valve", to: 70 }] } };
  const steps = [{ set: { a_runs: false } }, wait("11s"), run("b"), { expect: "valve == 70" }];
  expect(await siteTest(siteWith(PROOF, {}, { alarms }), { plant: PLANT, steps })).toBeUndefined();
});

test.each([
  [{ stage: ["a", "a"] }, "a second time"],
  [{ stage: ["a", "valve"] }, "which is no switch"],
  [{ stage: ["a", "button"] }, "read-only"],
  [{ proof: { d: "a_runs" } }, "is none of a, b, c"],
  [{ proof: { a: "a_rnus" } }, "Did you mean a_runs?"],
  [{ demand: undefined }, "demand is missing"],
])("%j is refused", (rule, message) => {
  expect(problemsOf(siteWith(rule))).toContain(message);
});

test("a member can have no other rule", () => {
  const site = siteWith({});
  expect(problemsOf({ ...site, rules: { ...site.rules, other: { set: "b", on_when: "button" } } })).toContain(
    "which the rule group keeps too",
  );
});
