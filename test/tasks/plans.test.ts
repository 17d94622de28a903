import { expect, test } from "bun:test";
import { scriptedModel } from "../support/model-server.ts";
import { HOT } from "../support/simulated.ts";
import { until } from "../support/waiting.ts";
import { call, PERMISSIVE, workSite } from "../support/work.ts";

const RACK = {
  points: {
    fan: { table: "holding", address: 0, unit: "%", label: "Rack 3 fan", write: { min: 0, max: 100, safe: 100 } },
  },
};
const NOTCH = "check rack 3; if it is over 15, raise its fan a notch and log it";
const THREE = "set valve to 80, then start the pump, then set fan to 70";
const FREE = "make things ready, then get it all going";
const plan = (...steps) => call("plan", { steps });
const shown = async (site) => (await site.get("approvals")).map(({ change }) => change);
const replyOf = async (site, { run }) => (await site.perform("runs-wait", { run })).result;

test("a request of several steps is shown whole, confirmed once, and carried out by code", async () => {
  await using site = await workSite({}, RACK);
  const asked = await site.ask(NOTCH);
  expect(await shown(site)).toEqual([
    "this plan: (1) read Rack 3 temperature, Rack 3 fan; (2) if Rack 3 temperature is above 15 °C: set Rack 3 fan from 40 % to 50 %; " +
      "(3) note what was found and done in the logbook [only after 2]. If a step fails: set Rack 3 fan to 40 %",
  ]);
  expect(site.writes()).toEqual([]);
  await site.decide();
  expect((await replyOf(site, asked)).actions.map(({ tool, status }) => `${tool} ${status}`)).toEqual([
    "plan done",
    "write_point done",
  ]);
  expect(site.writes()).toEqual(["fan=50"]);
  expect(await site.notes()).toEqual([
    "Rack 3 temperature is 20 °C. Rack 3 fan is 40 %.\nDone: set Rack 3 fan from 40 % to 50 %.",
  ]);
  expect((await site.get("audit")).at(-1).decided_by).toBe("admin");
  await site.set("input", 0, 10);
  expect((await site.ask(NOTCH)).reply).toMatch(
    /Skipped: set .* It isn't so that Rack 3 temperature is above 15 °C\.\nSkipped: note/,
  );
  expect((await site.as("viewer").call("ask", { text: THREE })).result.actions[0].status).toBe("refused");
});

test("a drift between confirmation and execution writes nothing, and the new plan needs a new yes", async () => {
  await using site = await workSite({}, RACK);
  const asked = await site.ask(NOTCH);
  site.device.holding.set(0, 75);
  expect((await site.decide()).result.status).toBe("pending");
  expect((await shown(site))[0]).toEqual(expect.stringMatching(/from 75 % to 85 %.*planned anew.*Rack 3 fan$/));
  expect(site.writes()).toEqual([]);
  site.device.input.set(0, 5);
  await site.decide();
  expect((await replyOf(site, asked)).reply).toEqual(expect.stringContaining("Skipped"));
  expect(site.writes()).toEqual([]);
});

test("a drift in the midst of it stops there, even in permissive, and a no leaves the rest", async () => {
  await using site = await workSite({}, PERMISSIVE);
  site.device.saw = () => site.device.holding.set(0, 55);
  const asked = await site.ask(THREE);
  expect((await shown(site))[0]).toContain("(2) set pump from off to on [Done]; (3) set fan from 55 % to 70 %");
  await site.decide("deny");
  expect((await replyOf(site, asked)).reply).toEndWith(
    "Done: set valve from 0 % to 80 %.\nDone: set pump from off to on.\nLeft: set fan to 70 %.",
  );
  expect(site.writes()).toEqual(["valve=80", "pump=1"]);
});

test("the dry run refuses a plan that can't end, but not one whose own step lifts an interlock", async () => {
  await using site = await workSite(
    {},
    { ...PERMISSIVE, alarms: { hot: HOT }, write: { pump: { interlock: "valve > 50" } } },
  );
  await site.set("input", 0, 45);
  expect((await site.ask(THREE)).reply).toBe(
    "The plan can't work, because of step 3. fan is held at 100 % until alarm hot clears.",
  );
  expect((await site.ask("start the pump, then set valve to 80")).reply).toContain("step 1");
  await site.ask("set valve to 80, then start the pump");
  expect(site.writes()).toEqual(["fan=100", "valve=80", "pump=1"]);
});

test.each([
  ["undo", ["valve=80", "siren=1", "pump=0", "siren=0", "valve=0"], ["Undone", "Undone", "Done", "Failed", "Left"]],
  ["stop", ["valve=80", "siren=1", "pump=0"], ["Done", "Done", "Done", "Failed", "Left"]],
  ["skip", ["valve=80", "siren=1", "pump=0", "valve=20"], ["Done", "Done", "Done", "Skipped", "Done"]],
])(
  "on_error: %s; undoing goes in reverse, and takes no point out of its safe value",
  async (on_error, writes, report) => {
    const sets = [
      ["valve", 80],
      ["siren", "on"],
      ["pump", "off"],
      ["fan", 70, on_error],
      ["valve", 20],
    ];
    using model = scriptedModel(plan(...sets.map(([set, to, on_error]) => ({ set, to, on_error }))), "It failed.");
    await using site = await workSite({}, { model: model.ollama }, { registers: { coil: [1, 0] } });
    const asked = await site.ask(FREE);
    expect((await shown(site))[0]).toEndWith("set siren to off, then set valve to 0 %");
    site.device.fault = ({ isWrite, table, address }) => isWrite && table === "holding" && address === 0 && "refuse";
    await site.decide();
    expect((await replyOf(site, asked)).reply.match(/^\w+(?=:)/gm)).toEqual(report);
    expect(site.writes()).toEqual(writes);
    if (on_error === "skip") return;
    model.script = [plan({ set: "fan", to: 60 }, { log: "x" })];
    await site.ask("the fan is loud, so make things ready, then make the rest ready");
    expect(
      `${model.requests.at(-1).messages.at(-1).content} ${await shown(site)}`.match(
        /A plan like it failed at 2026-03-01 12:00/g,
      ),
    ).toHaveLength(2);
  },
);

test("a model's plan is bound by the request and the site, goes back to it with the error, and reads together", async () => {
  using model = scriptedModel(
    plan({ set: "siren", to: "on" }),
    plan({ set: "fan", to: 70, when: "tmp > 1" }),
    plan({ read: "temp" }, { read: "level" }, { set: "fan", to: 70, when: "temp > 1" }, { log: "Set", after: [3] }),
  );
  await using site = await workSite({}, { model: model.ollama });
  await site.ask("see how things are, and then set the fan to 70 if that seems wise");
  expect(model.requests.map(({ messages }) => messages.at(-1).content).slice(1)).toEqual([
    expect.stringContaining("doesn't ask to change siren"),
    expect.stringContaining("no point named tmp. Did you mean temp?"),
  ]);
  expect((await shown(site))[0]).toMatch(/\(1\) read Rack 3 temperature, level; \(2\) if .*only after 2/);
});

test("a crash at every step boundary doubles no write, and the plan is reported and doesn't go on", async () => {
  const reports = new Set();
  for (let nth = 1, isCut = true; isCut; nth++)
    for (const isSaved of [false, true]) {
      await using site = await workSite({}, PERMISSIVE);
      const hasFailed = site.cutPowerAt(nth, isSaved);
      void site.ask(THREE);
      await until(() => hasFailed() || site.heard("run.finished").length > 0);
      await site.pass(0);
      isCut = hasFailed();
      const before = site.writes();
      await site.powerCycle();
      await site.pass(3);
      const [job] = await site.jobs();
      expect(site.writes()).toEqual(before);
      expect(before).toEqual(["valve=80", "pump=1", "fan=70"].slice(0, before.length));
      const told = (await site.get("events")).filter(({ event }) => event === "plan.interrupted");
      expect(told).toHaveLength(Number(job?.dead ?? 0));
      reports.add(job?.report.map((line) => line[0]).join(""));
    }
  expect([...reports]).toEqual([undefined, "FLL", "DLL", "DFL", "DDL", "DDF", "DDD"]);
});

test.each([
  ["if the pump is off, turn on the pump, otherwise turn off the pump", ["pump=1"]],
  ["if the level is over 60, raise the fan by 20, otherwise lower it by 10", ["fan=30"]],
  ["if the fan is below 50, set the fan to 80, otherwise set it to 20", ["fan=80"]],
])("%p takes one branch", async (text, writes) => {
  await using site = await workSite({}, PERMISSIVE);
  await site.ask(text);
  expect(site.writes()).toEqual(writes);
});

test("a model's plan whose second condition reads what the first has changed is sent back", async () => {
  using model = scriptedModel(
    plan({ set: "pump", to: "on", when: "not pump" }, { set: "pump", to: "off", when: "pump" }),
    "No.",
  );
  await using site = await workSite({}, { model: model.ollama, ...PERMISSIVE });
  expect((await site.ask(FREE)).reply).toEqual(expect.stringContaining("give instead_of"));
  expect(site.writes()).toEqual([]);
});
