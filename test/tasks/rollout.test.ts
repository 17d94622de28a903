import { expect, test } from "bun:test";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scriptedModel, write } from "../support/model-server.ts";
import { until } from "../support/waiting.ts";
import { PERMISSIVE, workSite } from "../support/work.ts";

const DAY = 86_400_000;
const TASK = "role: operator\nrollout: shadow # for now\nsteps: [{ set: fan, to: 70 }, { set: siren, to: on }]\n";

test("a shadow task's device sees no write, and nobody is asked or told", async () => {
  using model = scriptedModel(write("valve", 30), "There.");
  const steps = [
    { confirm: "Go?" },
    { set: "pump", to: "on" },
    { log: "x" },
    { notify: "hook" },
    { call: "log_add", with: { text: "y" } },
    { ask: "It is dry in here." },
  ];
  await using site = await workSite(
    { try: { rollout: "shadow", steps, verify: "pump", result: { file: "reports/a.md", notify: "hook" } } },
    { model: model.ollama, ...PERMISSIVE, notifiers: { hook: { type: "webhook", url: "http://127.0.0.1:1" } } },
  );
  expect((await site.run("try")).result.status).toBe("shadowed");
  expect(site.writes()).toEqual([]);
  expect(await site.notes()).toEqual([]);
  expect(site.notices.filter(({ quiet }) => !quiet)).toEqual([]);
  expect(existsSync(join(site.home.folder, "reports"))).toBe(false);
  expect((await site.get("rollout-decisions"))[0].text).toMatch(
    /^Would do: set pump from off to on\..*set valve from 0 % to 30 %/,
  );
});

test("a task earns its next mode by two weeks of agreement, only an admin promotes, and high risk still asks", async () => {
  await using site = await workSite({}, { write: { siren: { risk: "high" } } }, { files: { "tasks/air.yaml": TASK } });
  const operator = site.as("operator");
  const standing = async () => (await site.get("rollout", { name: "air" }))[0];
  const earned = [];
  for (let day = 0; day < 17; day++) {
    await site.run("air");
    const [{ decision }] = await site.get("rollout-decisions", { open: true });
    await operator.call("rollout-mark", { decision, verdict: day === 1 ? "wrong" : "right" });
    earned.push((await standing()).earned);
    site.clock.wallMs += DAY + 1000;
  }
  expect(earned.indexOf("approve")).toBe(15);
  expect((await standing()).weeks.map(({ right, judged }) => `${right}/${judged}`)).toEqual(["3/4", "7/7", "6/6"]);
  const [{ proposal }, other] = await site.get("proposals-list");
  expect(other).toBeUndefined();
  expect((await operator.call("proposals-accept", { proposal })).error.code).toBe("forbidden");
  expect((await operator.call("rollout-promote", { name: "air" })).error.code).toBe("forbidden");
  await site.perform("proposals-accept", { proposal });
  expect(readFileSync(join(site.home.folder, "tasks/air.yaml"), "utf8")).toBe(TASK.replace("shadow", "approve"));

  await site.run("air");
  await site.decide();
  await site.decide("deny");
  expect(await standing()).toMatchObject({ mode: "approve", judged: 2, agreement: 50, earned: null });
  expect((await site.perform("rollout-promote", { name: "air" })).result.needs).toContain("95 % agreement");
  await site.get("write", { point: "fan", value: 5 });
  expect((await site.run("air")).result.status).toBe("pending");
  expect(site.writes()).toEqual(["fan=70", "fan=5", "fan=70"]);
});

test("the agent's shadowed writes are decisions; a promotion applies no other edit, and an edited task starts from nothing", async () => {
  await using site = await workSite({}, { agent: { rollout: "shadow" } }, { files: { "tasks/air.yaml": TASK } });
  await site.ask("set fan to 60");
  await site.get("write", { point: "fan", value: 5, dry_run: true });
  await site.run("air");
  await until(async () => (await site.get("rollout-decisions")).length === 2);
  writeFileSync(join(site.home.folder, "tasks/air.yaml"), TASK.replace("70", "99"));
  expect((await site.perform("rollout-promote", { name: "air" })).error.code).toBe("changed");
  await site.perform("rollout-promote", { name: "agent" });
  expect((await site.ask("set fan to 60")).actions[0].status).toBe("pending");
  expect((await site.get("rollout")).map(({ mode, decisions }) => `${mode} ${decisions}`)).toEqual([
    "approve 0",
    "shadow 1",
  ]);
  await site.perform("reload");
  expect((await site.get("rollout")).map(({ mode, decisions }) => `${mode} ${decisions}`)).toEqual([
    "approve 0",
    "shadow 0",
  ]);
});

test("a promotion that an admin has made by hand is no longer proposed", async () => {
  const task = { rollout: "shadow", steps: [{ set: "fan", to: 61 }] };
  await using site = await workSite({ air: task }, { rollout: { decisions: 1, period: "1d" } });
  for (const laterMs of [DAY + 1000, 0]) {
    await site.run("air");
    const [{ decision }] = await site.get("rollout-decisions", { open: true });
    await site.get("rollout-mark", { decision, verdict: "right" });
    site.clock.wallMs += laterMs;
  }
  expect(await site.get("proposals-list")).toHaveLength(1);
  await site.perform("rollout-promote", { name: "air" });
  expect(await site.get("proposals-list")).toEqual([]);
});
