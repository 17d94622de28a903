import { describe, expect, test } from "bun:test";
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installation, run } from "../support/binary.ts";
import { scriptedDevice } from "../support/device.ts";
import { RACK3_HOT, ROOM_REGISTERS, roomConfig } from "../support/home.ts";
import { benchConfig } from "../support/simulated.ts";
import { until } from "../support/waiting.ts";
import { webhook } from "../support/webhook.ts";

const COOKBOOK = join(import.meta.dir, "../../config/cookbook");
const FILL = { fill: { set: "pump", on_when: "level < 40", off_when: "level > 80" } };
const FILLS = `tests:
  fills:
    given: { level: 30 }
    steps:
      - expect: pump
      - set: { level: 90 }
      - expect: not pump
`;
const siteWith = (tests, sections = { rules: FILL }) =>
  installation(benchConfig(sections), { "tests/site.yaml": tests });

test.each(readdirSync(COOKBOOK))("the cookbook's %s passes its own tests, and stands up to a search", async (name) => {
  const { stdout, status } = await run(["test", "--explore", "5", "--home", join(COOKBOOK, name)]);
  expect(stdout).toMatch(/\n[1-9]\d* passed, 0 failed/);
  expect(status).toBe(0);
  expect(readdirSync(join(COOKBOOK, name)).sort()).toEqual(["config.yaml", "tests"]);
});

test("a failure has its line, its time and why, in words and in JSON", async () => {
  const stays = "  stays on:\n    given: { level: 30 }\n    steps:\n      - wait: 90s\n      - expect: not pump\n";
  using box = siteWith(FILLS + stays);
  const { stdout, status } = await box.run("test");
  expect(status).toBe(1);
  expect(stdout).toContain(
    "pass  fills\nFAIL  stays on\n      tests/site.yaml:12, at 2027-01-04T08:01:30 (after 90 s)",
  );
  expect(stdout).toContain("level (30 %) < 40");
  expect(stdout).toEndWith("1 passed, 1 failed.\n");
  expect((await box.json("test")).error).toMatchObject({
    code: "tests_failed",
    tests: [
      { name: "fills", passed: true },
      { name: "stays on", passed: false, failure: { line: 12, after_s: 90 } },
    ],
  });
  writeFileSync(join(box.home.folder, "other.yaml"), FILLS);
  expect(await box.json("test", join(box.home.folder, "other.yaml"))).toEqual({
    ok: true,
    result: { tests: [{ name: "fills", passed: true }] },
    exit: 0,
  });
});

test("it opens no device and sends no notice", async () => {
  using device = await scriptedDevice();
  using hook = webhook();
  const alarms = {
    hot: { point: "rack3_temp", above: 40, on_raise: [{ notify: "pager" }, { set: "pump", to: "on" }] },
  };
  const tests = "tests:\n  hot:\n    steps:\n      - set: { rack3_temp: 45 }\n      - wait: 1m\n      - expect: pump\n";
  using box = installation(roomConfig(device.port, { alarms, notifiers: { pager: hook.config } }), {
    "tests/a.yml": tests,
  });
  expect((await box.run("test")).stdout).toContain("1 passed");
  expect(device.requests).toEqual([]);
  expect(hook.received).toEqual([]);
});

test.each([
  ["tests:\n  a:\n    steps:\n      - expect: pmup\n", /site\.yaml:4.*pump/s],
  ["tests:\n  a:\n    steps:\n      - wiat: 5s\n", /Did you mean wait/],
  ["tests:\n  a:\n    given: { pump: 7 }\n", /must be a boolean/],
  ["tests:\n  a:\n    steps:\n      - lose: plk\n", /Did you mean plc/],
  ["tests:\n  a:\n    steps:\n      - command: backup /tmp/x\n", /is wrong/],
  ["tests:\n  a:\n    start: 2027-02-30\n", /must be a time/],
  ["tests:\n  a: {}\n", /would check nothing/],
  ["", /must have 1 to 1000 tests/],
])("%j is refused before any test runs", async (tests, message) => {
  using box = siteWith(tests);
  const { status, stdout, stderr } = await box.run("test");
  expect(stderr).toMatch(message);
  expect(stdout).toBe("");
  expect(status).toBe(2);
});

describe("--explore", () => {
  test.each([
    ["interlock", "{ when: pump and suction < 1, for: 3s }", { interlock: "suction >= 1" }],
    ["min_off", "{ when: pump, again_within: 1m }", { min_off: "1m" }],
  ])("finds a missing %s, as a short test that fails until it is there", async (_, never, write) => {
    const tests = `never:\n  - ${never}\ntests:\n  idle:\n    given: { level: 60, suction: 2 }\n`;
    using box = siteWith(tests);
    expect((await box.json("test")).ok).toBe(true);
    const [{ failure }] = (await box.json("test", "--explore", "200")).error.tests;
    expect(failure.line).toBe(2);
    expect(failure.test.match(/^ +- /gm).length).toBeLessThan(5);
    expect((await box.json("test", "--explore", "200")).error.tests[0].failure).toEqual(failure);

    appendFileSync(join(box.home.tests, "site.yaml"), failure.test);
    expect((await box.json("test")).error.tests.map(({ passed }) => passed)).toEqual([true, false]);

    writeFileSync(box.home.config, JSON.stringify(benchConfig({ rules: FILL, write: { pump: write } })));
    writeFileSync(join(box.home.tests, "site.yaml"), tests);
    expect((await box.json("test", "--explore", "60")).ok).toBe(true);
  });
});

test("reload --dry-run reports the tests of the config on disk", async () => {
  using device = await scriptedDevice();
  const site = (limit) =>
    roomConfig(device.port, { rules: { cool: { set: "pump", on_when: `rack3_temp > ${limit}` } } });
  const tests = "tests:\n  cools:\n    given: { rack3_temp: 45 }\n    steps:\n      - expect: pump\n";
  using box = installation(site(40), { "tests/a.yaml": tests });
  await using _ = await box.daemon();
  expect((await box.json("reload", "--dry-run")).result.tests).toEqual([{ name: "cools", passed: true }]);
  writeFileSync(box.home.config, JSON.stringify(site(50)));
  expect((await box.run("reload", "--dry-run")).stdout).toContain('"cools" (a.yaml:5)');
  writeFileSync(join(box.home.tests, "a.yaml"), tests.replace("pump", "pmup"));
  expect((await box.run("reload", "--dry-run")).stdout).toContain("pmup");
});

test("a spoken rule that breaks a test isn't offered", async () => {
  using device = await scriptedDevice();
  const tests = "never: [pump]\ntests:\n  warm:\n    steps:\n      - set: { rack3_temp: 45 }\n      - wait: 1m\n";
  using box = installation(roomConfig(device.port), { "tests/a.yaml": tests });
  await using _ = await box.daemon();
  const say = async (limit) =>
    (await box.run("ask", `whenever rack 3 temperature is above ${limit}, turn on the pump`)).stdout;
  expect(await say(40)).toContain('"warm" (a.yaml:1)');
  expect((await box.json("proposals")).result).toEqual([]);
  expect(await say(50)).toContain("proposals accept");
});

test("init writes a first test, which passes, also with its examples switched on", async () => {
  using box = installation();
  await box.run("init", "--yes");
  expect((await box.run("test")).stdout).toContain("1 passed, 0 failed");
  const [file] = readdirSync(box.home.tests).map((name) => join(box.home.tests, name));
  for (const path of [box.home.config, file])
    writeFileSync(path, readFileSync(path, "utf8").replace(/^#(?=\w| {2})/gm, ""));
  expect((await box.run("test")).stdout).toContain("2 passed, 0 failed");
});

test("the manual's example passes on the site that it names", async () => {
  const [, example] = /```yml\n(.*?)```/s.exec(readFileSync(join(import.meta.dir, "../../docs/testing.md"), "utf8"));
  using box = installation(readFileSync(join(COOKBOOK, "pump-station/config.yaml"), "utf8"), {
    "tests/a.yaml": example,
  });
  expect((await box.run("test")).stdout).toContain("1 passed, 0 failed");
});

test("a run in shadow decides everything, and the device sees no write", async () => {
  using device = await scriptedDevice({ ...ROOM_REGISTERS, input: [245, 450], holding: [40, 40, 0, 0] });
  using hook = webhook();
  const sections = {
    device: { heartbeat: { point: "watchdog", every: "100ms" } },
    points: { watchdog: { table: "holding", address: 3, write: {} } },
    alarms: { hot: { ...RACK3_HOT, on_raise: [...RACK3_HOT.on_raise, { notify: "pager" }] } },
    rules: { cool: { set: "pump", on_when: "rack3_temp > 30" } },
    notifiers: { pager: hook.config },
  };
  using box = installation(roomConfig(device.port, sections));
  await using daemon = await box.daemon("--shadow");
  await daemon.sees("cool would set pump from off to on.", "stderr");
  await daemon.sees("hot would set rack3_fan from 40 % to 100 %.", "stderr");
  expect((await box.json("write", "fan1_speed", "70")).result.status).toBe("shadowed");
  expect((await box.json("status")).result.shadow).toBe(true);
  const records = (await box.json("audit")).result.map(({ point, status }) => `${point} ${status}`);
  expect(records.sort()).toEqual(["fan1_speed shadowed", "pump shadowed", "rack3_fan shadowed"]);
  expect((await until(() => hook.received[0])).body).toContain("(shadow)");
  expect((await box.run("estop")).stdout).toContain("shadow");
  daemon.child.kill("SIGTERM");
  await daemon.ended();
  expect(device.requests.length).toBeGreaterThan(0);
  expect(device.writes()).toEqual([]);
});

test("a run in shadow tells when the other controller disagrees, and leaves no loop's output or override behind", async () => {
  using device = await scriptedDevice({ ...ROOM_REGISTERS, holding: [0, 40, 0] });
  const pid = { measure: "rack3_temp", setpoint: 32.5, gain: 8, integral: "200ms", every: "50ms" };
  const rules = { hold: { set: "fan1_speed", pid }, rest: { set: "pump", on_when: "rack3_temp > 90" } };
  using box = installation(roomConfig(device.port, { rules }));
  await using shadow = await box.daemon("--shadow");
  await until(async () => (await box.json("rules")).result[0].loop.output === 100);
  device.coil.set(0, 1);
  await shadow.sees("rest would set pump from on to off.", "stderr");
  await box.run("write", "pump", "on", "--override");
  shadow.child.kill("SIGTERM");
  await shadow.ended();
  pid.integral = "1h";
  writeFileSync(box.home.config, JSON.stringify(roomConfig(device.port, { rules })));
  await using _ = await box.daemon();
  expect((await box.json("status")).result.manual).toEqual([]);
  const first = await until(() => device.requests.find(({ code }) => code === 6));
  expect(first.operand).toBeLessThan(50);
});

test.each([
  [
    "a never on a computed point whose input is lost",
    {
      never: ["pump and bar < 1"],
      given: { suction: 200 },
      steps: [{ command: "write pump on" }, { lose: "suction" }, { set: { suction: 5 } }],
    },
    [],
  ],
  ["a refusal that is of a typo", { steps: [{ command: "write pump onn", refused: true }] }, []],
  ["a search for a value that is compared with ==", { never: ["suction == 3"] }, ["--explore", "50"]],
])("%s doesn't pass", async (_, it, words) => {
  using box = siteWith(JSON.stringify({ tests: { it } }), { virtual: { bar: { value: "suction / 100" } } });
  expect((await box.json("test", ...words)).error.code).toBe("tests_failed");
});

test("a backup has the tests", async () => {
  using box = siteWith(FILLS);
  using other = installation();
  const file = join(box.home.folder, "site.tar.gz");
  await box.run("backup", file);
  await other.run("restore", file);
  expect((await other.run("test")).stdout).toContain("1 passed");
});

test.each([
  ["the daemon is down", "- restart: crash\n        for: 10m"],
  ["its device is lost", "- lose: plc\n      - wait: 10m"],
])("a never is broken by what the plant does while %s", async (_, outage) => {
  const tests = `plant:
  level: { rate: "if(pump, 10, 0)" }
never:
  - pump and level > 95
tests:
  overflows:
    given: { level: 30 }
    steps:
      - expect: pump
      ${outage}
`;
  using box = siteWith(tests);
  const { stdout, stderr } = await box.run("test");
  expect(stdout + stderr).toContain("This must never be so: pump (on)");
});
