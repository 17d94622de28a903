import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { configOf } from "../support/home.ts";
import { NEVER, read, scriptedModel, write } from "../support/model-server.ts";
import { BAD, benchConfig, HOT } from "../support/simulated.ts";
import { until } from "../support/waiting.ts";
import { call, PERMISSIVE, workSite } from "../support/work.ts";

const FILL = [
  { set: "valve", to: 80 },
  { log: "opened" },
  { wait: "2s" },
  { if: "level > 60", else: [{ set: "pump", to: "on" }] },
  { set: "fan", to: 70 },
];
const promptOf = (request) => request.messages.map(({ content }) => content).join("\n");

test.each([
  [
    "steps: [{ set: fann, to: 1 }]",
    "tasks/a.yaml:1: tasks.a.steps.0.set is wrong: There is no point named fann. Did you mean fan?",
  ],
  ["role: operator\n\ntrigger: { cron: soon }\ninstruction: Go", "tasks/a.yaml:3: tasks.a.trigger.cron is wrong"],
  ["instruction: Go\nverify: lvel > 1", "tasks/a.yaml:2"],
  ["tools: [read_point]\nsteps: [{ call: box_health }]", "must have box_health"],
  ["role: viewer", "needs either instruction or steps"],
  ["instruction: Do {{payload}}", "takes no {{…}}"],
  ["instruction: Go\nresult: { file: reports/../SOUL.md }", "must lie in the home's reports/"],
  ["instruction: Go\ntrigger: { topic: a/b }", "needs the mqtt section"],
  ["steps: [{ log: a, after: [1] }]", "must name earlier steps"],
  ["steps: [{ for_each: 'x*', steps: [{ log: a }] }]", "fits 1 to 64 points"],
  ["instruction: Go\ntimout: 1m", 'Did you mean "timeout"?'],
])("%p is refused", (text, message) => {
  expect(() => configOf(benchConfig(), { "tasks/a.yaml": text })).toThrow(message);
});

test("fixed steps need no model and no confirmation, but a viewer's, a manual point's and a high risk's don't run", async () => {
  await using site = await workSite(
    {
      fill: { steps: FILL },
      look: { role: "viewer", steps: [{ set: "fan", to: 1 }] },
      loud: { steps: [{ set: "siren", to: "on" }] },
    },
    { write: { siren: { risk: "high" } } },
  );
  await site.get("manual", { point: "fan" });
  expect((await site.run("fill")).error.code).toBe("manual");
  expect((await site.run("look")).error.code).toBe("forbidden");
  expect((await site.run("loud")).result.status).toBe("pending");
  expect(site.writes()).toEqual(["valve=80", "pump=1"]);
  const [dead] = await site.jobs("fill", { dead: true });
  expect(site.heard("task.failed")).toHaveLength(2);
  expect((await site.get("status")).degraded).toEqual([expect.stringContaining("Dead letters: 2")]);
  await site.get("auto", { point: "fan" });
  expect((await site.perform("tasks-retry", { job: dead.job })).result.status).toBe("done");
  await site.get("tasks-cancel", { job: (await site.jobs("look"))[0].job });
  expect(site.writes()).toEqual(["valve=80", "pump=1", "fan=70"]);
  expect(await site.notes()).toEqual(["opened"]);
  expect((await site.get("status")).degraded).toEqual([]);
  expect((await site.get("describe", { point: "valve" })).writers).toContainEqual({
    kind: "task",
    name: "fill",
    value: 80,
    when: "by hand",
  });
});

test("a crash at every step boundary doubles no write, and the job either ends or is a dead letter", async () => {
  const endings = new Set();
  for (let nth = 1, isCut = true; isCut; nth++)
    for (const isSaved of [false, true]) {
      await using site = await workSite({ fill: { steps: FILL } });
      const hasFailed = site.cutPowerAt(nth, isSaved);
      void site.call("tasks-run", { name: "fill" });
      await site.pass(3);
      isCut = hasFailed();
      await site.powerCycle();
      await site.pass(3);
      const [job] = await site.jobs("fill");
      const all = ["valve=80", "pump=1", "fan=70"];
      endings.add(`${job?.status} ${job?.error?.code}`);
      expect(site.writes()).toEqual(job?.status === "done" ? all : all.slice(0, site.writes().length));
      expect((await site.notes()).length).toBeLessThanOrEqual(1);
      expect(job?.dead ?? false).toEqual(job?.status === "failed");
    }
  expect([...endings].sort()).toEqual(["done undefined", "failed interrupted", "undefined undefined"]);
});

test("after a restart, a wait serves only its rest, and a job whose writes no longer stand doesn't go on", async () => {
  const steps = (first) => [first, { wait: "60s" }, { set: "siren", to: "on" }];
  await using site = await workSite({
    kept: { steps: steps({ set: "valve", to: 80 }) },
    lost: { steps: steps({ set: "pump", to: "on" }) },
  });
  for (const name of ["kept", "lost"]) await site.get("tasks-run", { name, wait: false });
  await site.pass(50);
  await site.meanwhile(site.restart());
  await site.pass(12);
  expect((await site.jobs()).map(({ status, error }) => error?.message ?? status)).toEqual([
    "done",
    "pump no longer has the on that an earlier step set.",
  ]);
});

test("a confirm step parks it, is asked again after a restart, and can be conditional", async () => {
  await using site = await workSite({
    drain: {
      steps: [
        { confirm: "Drain {{level}}?", when: "level > 60" },
        { set: "valve", to: { value: "level" } },
      ],
    },
  });
  expect((await site.run("drain")).result.status).toBe("done");
  await site.set("input", 1, 90);
  expect((await site.run("drain")).result.status).toBe("pending");
  await site.decide("deny");
  await site.run("drain");
  await site.pass(600);
  await site.meanwhile(site.restart());
  await site.pass(1);
  expect((await site.get("approvals"))[0].change).toBe("let the task drain go on (Drain 90 %?)");
  await site.decide();
  expect((await site.jobs()).map(({ status }) => status)).toEqual(["done", "cancelled", "done"]);
  expect(site.device.valuesAt("holding", 1)).toEqual([50, 90]);
});

test("verify decides, whatever the model says; a timeout undoes; the stop cancels", async () => {
  using model = scriptedModel("All is well.");
  const slow = [{ set: "valve", to: 80 }, { wait: "1h" }];
  await using site = await workSite(
    {
      cool: { instruction: "Look after the room.", verify: "temp < 15" },
      slow: { timeout: "5s", on_error: "undo", steps: slow },
      long: { steps: slow },
    },
    { model: model.ollama },
  );
  expect((await site.run("cool")).error.code).toBe("verify_failed");
  expect((await site.run("slow")).error.code).toBe("timeout");
  expect(site.writes()).toEqual(["valve=80", "valve=0"]);
  await site.set("input", 0, 10);
  expect((await site.run("cool")).result.result).toBe("All is well.");
  await site.get("tasks-run", { name: "long", wait: false });
  await site.pass(1);
  await site.perform("estop");
  await site.pass(1);
  expect((await site.jobs("long"))[0]).toMatchObject({ status: "cancelled", dead: false });
});

test("an instruction has only its tools, needs a confirmation as the agent does, and sees its last result and the preferences", async () => {
  using model = scriptedModel(call("log_add", { text: "x" }), write("fan", 70), "First.", "Second.");
  await using site = await workSite(
    {
      air: {
        tools: ["read_point", "write_point"],
        instruction: "The room is stuffy.",
        memory: { store_conversation: true, store_tool_results: true },
        result: { file: "reports/air.md" },
      },
    },
    { model: model.ollama },
    { files: { "memories/USER.md": "Prefers Kelvin." } },
  );
  expect((await site.run("air")).result.status).toBe("pending");
  expect(site.writes()).toEqual([]);
  expect(await site.notes()).toEqual([]);
  await site.decide();
  await until(() => site.heard("task.finished").length > 0);
  await site.run("air");
  expect(promptOf(model.requests.at(-1))).toMatch(/Prefers Kelvin.*last result: First\. Done: set fan/s);
  expect(readFileSync(join(site.home.folder, "reports/air.md"), "utf8")).toMatch(
    /^## 2026-03-01 12:00\n\nFirst\..*\n\nSecond\.\n\n$/s,
  );
  expect(await site.get("conversations-list")).toHaveLength(2);
  expect((await site.get("memory-list")).map(({ text }) => text)).toEqual(["Done: set fan from 40 % to 70 %."]);
});

test("a model's choice picks a branch, whose writes are the agent's, and each item has a context of its own", async () => {
  using model = scriptedModel(
    "High.",
    (request) =>
      `Saw ${promptOf(request)
        .match(/Found so far: .*/g)
        .join(" ")}`,
  );
  await using site = await workSite(
    {
      pick: {
        steps: [
          { choose: "How is the load?", cases: { low: [{ set: "fan", to: 10 }], high: [{ set: "fan", to: 90 }] } },
        ],
      },
      each: {
        steps: [{ for_each: ["temp", "level"], steps: [{ read: "{{item}}" }, { ask: "Why is {{item}} like that?" }] }],
      },
    },
    { model: model.ollama },
  );
  await site.run("pick");
  expect((await site.get("approvals"))[0].change).toBe("set fan from 40 % to 90 %");
  expect((await site.run("each")).result.result.split("\n").filter((line) => line.startsWith("Saw"))).toEqual([
    "Saw Found so far: Rack 3 temperature is 20 °C.",
    "Saw Found so far: level is 50 %.",
  ]);
});

test("twenty tasks at once leak nothing into each other's context", async () => {
  const secretsIn = (text) => [...new Set(text.match(/word\d+x/g))];
  using model = scriptedModel((request) =>
    request.messages.length === 2 ? read("level") : `Got ${secretsIn(promptOf(request))}`,
  );
  const names = Array.from({ length: 20 }, (_, at) => `t${at}`);
  const task = (at) => ({
    trigger: { webhook: "all" },
    steps: [{ report: `word${at}x` }, { wait: "1s" }, { ask: "What do you see?" }],
  });
  await using site = await workSite(Object.fromEntries(names.map((name, at) => [name, task(at)])), {
    model: model.ollama,
  });
  for (const round of [1, 2]) {
    await site.get("tasks-trigger", { webhook: "all" });
    await site.pass(0);
    expect((await site.jobs()).filter(({ status }) => status === "running")).toHaveLength(20);
    await site.pass(1);
    await until(() => site.heard("task.finished").length === 20 * round);
  }
  expect(
    site
      .heard("task.finished")
      .filter(({ task, message }) => message !== `word${task.slice(1)}x\nGot word${task.slice(1)}x`),
  ).toEqual([]);
  expect(model.requests.map((request) => secretsIn(promptOf(request)).length)).toEqual(Array(80).fill(1));
});

test("a person goes before an alarm, and that before a schedule; a full queue refuses", async () => {
  using model = scriptedModel(NEVER);
  const blocking = Array.from({ length: 8 }, (_, at) => [`b${at}`, { instruction: "Why?" }]);
  const noting = (text, trigger) => ({ trigger, steps: [{ log: text }] });
  await using site = await workSite(
    {
      ...Object.fromEntries(blocking),
      clock: noting("schedule", { every: "3s" }),
      hot: noting("alarm", { alarm: "hot" }),
      hand: noting("person"),
    },
    { model: { ...model.ollama, timeout: "1h" }, alarms: { hot: HOT } },
  );
  const blocked = [];
  for (const [name] of blocking) blocked.push((await site.get("tasks-run", { name, wait: false })).job);
  await site.pass(10);
  await site.set("input", 0, 45);
  await site.get("tasks-run", { name: "hand", wait: false });
  for (let count = 0; count < 16; count++) await site.get("tasks-run", { name: "b7", wait: false });
  expect((await site.error("tasks-run", { name: "b7", wait: false })).code).toBe("busy");
  for (const job of blocked.slice(0, 5)) await site.get("tasks-cancel", { job }).then(() => site.pass(0));
  expect(await site.notes()).toEqual(["person", "alarm", "schedule"]);
});

test("recovery: a read is tried again, then the model mends the arguments, and then it tries another tool", async () => {
  using model = scriptedModel(read("level"), read("levl"), "No idea.", call("point_history", { point: "level" }));
  const mended = {
    tools: ["read_point", "point_history"],
    steps: [{ call: "read_point", with: { point: "levl" }, recover: true }],
  };
  await using site = await workSite(
    {
      again: { steps: [{ read: "temp" }] },
      mended,
      plain: { steps: [{ call: "read_point", with: { point: "levl" } }] },
      once: { steps: [{ set: "fan", to: 9 }] },
    },
    { model: model.ollama },
  );
  await site.set("input", 0, BAD);
  site.clock.after(3000, () => site.device.input.set(0, 21));
  expect((await site.run("again")).result.result).toBe("Rack 3 temperature is 21 °C.");
  expect((await site.run("plain")).error.code).toBe("unknown_point");
  expect(model.requests).toHaveLength(0);
  expect((await site.run("mended")).result.result).toBe("level is 50 %.");
  expect((await site.run("mended")).result.result).toStartWith("level was highest");
  let tries = 0;
  site.device.fault = ({ isWrite }) => isWrite && ++tries && "refuse";
  expect((await site.run("once")).error.code).toBe("device_error");
  expect(tries).toBe(1);
});

test("a model's failed write fails the task, whatever it says after", async () => {
  using model = scriptedModel(write("fan", 170), "That went well.");
  await using site = await workSite(
    { air: { instruction: "The room is stuffy." } },
    { model: model.ollama, ...PERMISSIVE },
  );
  expect((await site.run("air")).error.code).toBe("out_of_range");
});

test("the example of a morning report compares two days, at nine", async () => {
  const files = {
    "tasks/morning-report.yaml": readFileSync(join(import.meta.dir, "../../config/tasks/morning-report.yaml"), "utf8"),
  };
  const sections = { points: { energy: { table: "input", address: 3, unit: "kWh" } }, alarms: { hot: HOT } };
  await using site = await workSite({}, sections, {
    files,
    start: "2026-03-01T10:00:00Z",
    registers: { input: [20, 50, 1, 1000] },
  });
  for (const [used, raises] of [
    [100, 1],
    [125, 2],
  ]) {
    await site.pass(61);
    for (let count = 0; count < raises; count++) for (const temp of [45, 20]) await site.set("input", 0, temp);
    const meter = site.device.input.get(3);
    // It wakes with a 0, and has a spike.
    for (const value of [0, meter + 1, 60_000, meter + used]) {
      await site.set("input", 3, value);
      await site.pass(61);
    }
    await site.pass(61);
    site.clock.wallMs += used === 100 ? 86_400_000 : 81_900_000;
  }
  await site.pass(400);
  expect(site.heard("task.finished").at(-1).message).toBe(
    "energy: 125 kWh used yesterday, against 100 kWh the day before (+25 %). Not all of those days is recorded.\nAlarms: 2 yesterday (hot ×2), against 1 the day before.",
  );
});

test("no guard is passed by: not by a task's skip, a shadowed step, a restart or a retry", async () => {
  const start = { set: "pump", to: "on" };
  await using site = await workSite(
    {
      unanswered: { on_error: "skip", steps: [{ confirm: "Go?", within: "2s" }, start] },
      shadowed: { steps: [{ ask: "set valve to 80" }, { ...start, after: [1] }, { verify: "valve > 50" }, start] },
      restarted: { steps: [{ verify: "siren" }, { wait: "20s" }, start] },
      retried: { steps: [{ confirm: "Go?", when: "level > 95" }, { verify: "temp > 30" }, start] },
    },
    { agent: { rollout: "shadow" } },
  );
  await site.get("write", { point: "siren", value: "on" });
  for (const name of ["unanswered", "shadowed", "restarted", "retried"])
    await site.get("tasks-run", { name, wait: false });
  await site.pass(5);
  await site.meanwhile(site.restart());
  await site.pass(30);
  const jobs = await site.jobs();
  expect(jobs.map(({ error }) => error.code)).toEqual(["expired", "verify_failed", "verify_failed", "verify_failed"]);
  site.device.input.set(0, 31);
  await site.set("input", 1, 99);
  expect((await site.perform("tasks-retry", { job: jobs[3].job })).result.status).toBe("pending");
  expect(site.device.valuesAt("coil", 0)).not.toContain(1);
});
