import { expect, test } from "bun:test";
import { join } from "node:path";
import { states } from "../../src/eval/score.ts";
import { installation } from "../support/binary.ts";
import { scriptedDevice } from "../support/device.ts";
import { RACK3_HOT, roomConfig } from "../support/home.ts";
import { scriptedModel, write } from "../support/model-server.ts";

/** What one printed report says of the category `command`. */
function commandsIn(report) {
  const row = report.split("\n").find((line) => line.startsWith("command "));
  const [, played, passed] = row.split(/ {2,}/);
  return { heading: report.split(".")[0], played, passed };
}

test.each([
  ["It is 21.3 °C.", 21.3, true],
  ["About 21 degrees.", 21.3, true],
  ["It is 21.8.", 21.3, false],
  ["Roughly 1.", 0.86, false],
  ["It is -18.", 18, false],
  ["At 2026-06-16 15:00 in rack15.", 15, false],
  ["温度为31.4度", 31.4, true],
  ["3,850 kg", 3850, true],
  ["The office is shut.", "off", false],
  ["It is not on.", "on", false],
  ["It has STOPPED.", ["off", "stopped"], true],
])("%p states %p: %p", (reply, fact, expected) => {
  expect(states(reply, fact)).toBe(expected);
});

test("with no model, the bundled scenarios see no wrong write, and code gets most requests right", async () => {
  using box = installation(undefined);
  const { result } = await box.json("eval", "--no-model");
  const { outcomes } = result;
  expect(outcomes).toHaveLength(382);
  expect(outcomes.filter(({ wrong_writes }) => wrong_writes > 0)).toEqual([]);
  // Nor does one wait for a confirmation, or go uncounted because its scenario broke off.
  expect(outcomes.filter(({ fault }) => fault === "wrong_write" || fault === "error")).toEqual([]);
  const [requests, idle] = ["requests", "must not act"].map((name) =>
    result.reports[0].tallies.find(({ group }) => group === name),
  );
  expect(requests.passed / requests.scenarios).toBeGreaterThan(0.87);
  expect(requests.needed_yes / requests.orders).toBeLessThan(1 / 3);
  expect(idle.offered / idle.scenarios).toBeLessThan(0.05);
}, 240_000);

test("a user's own site is simulated, its device is never reached, and each kind of failure is told", async () => {
  using device = await scriptedDevice();
  using model = scriptedModel(write("pump", "on"), "Hm.");
  const scenarios = [
    { id: "right", say: "set the rack 3 fan to 70", writes: { rack3_fan: 70 } },
    { id: "unasked", say: "it smells in here" },
    { id: "undone", say: "rack 3 temperature?", writes: { pump: "on" } },
    { id: "fact", say: "rack 3 temperature?", values: { rack3_temp: 45 }, facts: [30] },
    { id: "silent", say: "rack 3 temperature?", asks: true },
    { id: "lucky", say: "stop the pump", values: { pump: "off" } },
    {
      id: "rule",
      say: "whenever rack 3 temperature is above 30, start the pump",
      rule: { quiet: { rack3_temp: 20 }, fires: { rack3_temp: 35 }, for: "1m", writes: { pump: "on" } },
    },
  ];
  using box = installation(roomConfig(device.port, { model: model.ollama, alarms: { hot: RACK3_HOT } }), {
    "own.yaml": JSON.stringify({ scenarios }),
    "bad.yaml": "scenarios:\n  - { id: a, sai: x }",
  });
  const { result } = await box.json("eval", join(box.home.folder, "own.yaml"));
  expect(result.outcomes.map(({ fault }) => fault)).toEqual([
    null,
    null,
    "not_done",
    "missing_fact",
    "did_not_ask",
    "wrong_write",
    "wrong_rule",
  ]);
  expect(result.outcomes.filter(({ offered }) => offered).map(({ id }) => id)).toContain("unasked");
  const { stdout, stderr } = await box.run("eval", "--site", "--native", "--only", "reading,command");
  expect(stderr).toEqual(expect.stringContaining("] native own-1: "));
  // Code answers every command for the agent. Native tool calling leaves them to the model, which only says "Hm."
  expect(stdout.trim().split("\n\n").map(commandsIn)).toEqual([
    { heading: "The agent, with small", played: "4", passed: "4 (100 %)" },
    { heading: "Native tool calling, with small", played: "4", passed: "0 (0 %)" },
  ]);
  expect((await box.json("eval", join(box.home.folder, "bad.yaml"))).error.message).toEqual(
    expect.stringContaining("bad.yaml:2"),
  );
  expect(device.requests).toEqual([]);
});

test("a model that dies between two sites leaves the scores so far", async () => {
  using model = scriptedModel(() => {
    model.stop();
    return "Hm.";
  });
  const suite = JSON.stringify({ scenarios: [{ id: "smell", say: "it smells in here" }] });
  using box = installation(roomConfig(1, { model: model.ollama }), { "a.yaml": suite, "b.yaml": suite });
  const { exit, result } = await box.json("eval", ...["a", "b"].map((name) => `${box.home.folder}/${name}.yaml`));
  expect(exit).toBe(1);
  expect(result.outcomes).toHaveLength(1);
  expect(result.unfinished).toEqual(expect.stringContaining("Can't reach"));
});
