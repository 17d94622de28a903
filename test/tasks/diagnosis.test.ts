import { expect, test } from "bun:test";
import { NEVER, scriptedModel, write } from "../support/model-server.ts";
import { bench, HOT } from "../support/simulated.ts";
import { until } from "../support/waiting.ts";

const hot = { ...HOT, runbook: "Check the filter.", on_raise: [...HOT.on_raise, { diagnose: true }] };
const overheat = async (site) => {
  await site.set("input", 0, 45);
  await site.pass(3);
};
const diagnosed = (site) => until(() => site.heard("alarm.diagnosed")[0]);

test("with no model the evidence is the report, stored with the alarm and sent as an event", async () => {
  await using site = await bench({ alarms: { hot }, points: { temp_outside: { table: "input", address: 1 } } });
  await overheat(site);
  await site.set("input", 0, 20);
  await site.pass(700);
  await site.get("write", { point: "fan", value: 5 });
  site.device.fault = ({ isWrite }) => isWrite && "refuse";
  await site.set("input", 0, 45);
  await site.set("input", 0, 48);
  await site.pass(2);
  await site.crash();
  await site.start({ serve: false });
  const { evidence, opinion } = (await site.alarm("hot")).diagnosis;
  expect(opinion).toBeNull();
  expect(evidence).toEqual([
    "ALARM hot (medium): Rack 3 temperature is 45 °C.",
    "hot is still active.",
    "The action has NOT arrived: fan should be 100 %, and is 5 %.",
    expect.stringMatching(/^Rack 3 temperature was 20 °C, \d+ s before\.$/),
    "In the 3 s since, Rack 3 temperature has been rising: 45 °C to 48 °C.",
    "In the 30 days before, hot was raised once, last at 2026-03-01 12:00, and was active for 4 s.",
    "Runbook: Check the filter.",
    expect.stringMatching(/^Related: temp_outside is 50\./),
    "At 2026-03-01 12:00, hot: set fan from 40 % to 100 % (done).",
    "At 2026-03-01 12:00, hot: set fan from 100 % to 30 % (done).",
    "At 2026-03-01 12:11, admin: set fan from 30 % to 5 % (done).",
    "At 2026-03-01 12:11, hot: set fan from 5 % to 100 % (device_error).",
  ]);
  expect(
    (await site.get("events", { limit: 99 })).findLast(({ event }) => event === "alarm.diagnosed").message,
  ).toContain(evidence.join("\n"));
});

test("a model reads the evidence and may look things up, but can write and note nothing", async () => {
  const lookUp = '{"name":"alarm_history","arguments":{}}';
  using model = scriptedModel(
    write("valve", 100),
    lookUp,
    '{"name":"log_add","arguments":{"text":"a"}}',
    '{"answer":"Likely a blocked filter."}',
  );
  await using site = await bench({ alarms: { hot }, model: model.ollama, agent: { safety_level: "permissive" } });
  await overheat(site);
  expect((await diagnosed(site)).message).toEndWith("The model's opinion, unchecked: Likely a blocked filter.");
  expect(model.requests[0].messages.at(-1).content).toContain("Runbook: Check the filter.");
  expect(model.requests[2].messages.at(-1).content).toContain("hot was raised once");
  expect(site.device.written).toHaveLength(1);
  expect(await site.get("log-list")).toEqual([]);
  expect((await site.alarm("hot")).diagnosis.opinion).toBe("Likely a blocked filter.");
});

test("with the model hung the evidence is there at once, and is sent when its time is up", async () => {
  using model = scriptedModel(() => NEVER);
  await using site = await bench({ alarms: { hot }, model: model.ollama });
  await overheat(site);
  await until(() => model.requests.length > 0);
  expect((await site.alarm("hot")).diagnosis.evidence.length).toBeGreaterThan(3);
  expect(site.heard("alarm.diagnosed")).toEqual([]);
  await site.pass(31);
  expect((await diagnosed(site)).message).not.toContain("opinion");
});

test("a person's request goes first, and the diagnosis starts over after it", async () => {
  using model = scriptedModel(() => NEVER, '{"answer":"Hello."}', '{"answer":"The filter."}');
  await using site = await bench({ alarms: { hot }, model: model.ollama });
  await overheat(site);
  await until(() => model.requests.length > 0);
  expect((await site.ask("hello there")).reply).toBe("Hello.");
  expect((await diagnosed(site)).message).toEndWith("The filter.");
});

test("a flood of fifty, spread over minutes, gives one diagnosis that each of its alarms has", async () => {
  const alarms = Object.fromEntries(
    Array.from({ length: 50 }, (_, at) => [
      `a${at}`,
      { point: "temp", above: 30 + at, on_raise: [{ diagnose: true }] },
    ]),
  );
  await using site = await bench({ alarms });
  for (let temp = 31; temp <= 80; temp++) {
    await site.set("input", 0, temp);
    await site.pass(temp > 50 ? 8 : 1);
  }
  const all = await site.get("alarms");
  expect(site.heard("alarm.diagnosed")).toHaveLength(1);
  expect(new Set(all.map(({ diagnosis }) => diagnosis.time)).size).toBe(1);
  expect(all[49].diagnosis.about).toHaveLength(50);
});
