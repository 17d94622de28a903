import { expect, test } from "bun:test";
import { BAD, bench, benchConfig, HOT } from "../support/simulated.ts";

const fill = { set: "pump", on_when: "level < 60", off_when: "level > 90" };
const BUSY = {
  alarms: { hot: { ...HOT, latch: true } },
  rules: { fill },
  write: { pump: { interlock: "suction > 0" } },
};

async function busySite(more) {
  const site = await bench({ ...BUSY, ...more });
  await site.set("input", 0, 45);
  site.device.written.length = 0;
  site.reload = (sections, given) => {
    site.edit(benchConfig({ ...BUSY, ...more, ...sections }));
    return site.meanwhile(site.get("reload", given));
  };
  return site;
}

test("a reload moves no output, loses no state, and keeps the connection while the wiring is the same", async () => {
  await using site = await busySite();
  await site.get("ack", { alarm: "hot" });
  await site.get("manual", { point: "siren" });
  const before = await site.alarm("hot");
  const alarms = { ...BUSY.alarms, cold: { point: "temp", below: 5 } };
  expect(await site.reload({ alarms, write: { ...BUSY.write, valve: { max: 50 } } })).toMatchObject({
    added: ["alarms.cold"],
    changed: ["points.valve"],
    moves: [],
  });
  expect(site.device.dials).toBe(1);
  expect((await site.error("write", { point: "valve", value: 60 })).code).toBe("out_of_range");
  await site.reload({ points: { spare: { table: "holding", address: 2 } } });
  await site.pass(30);
  expect(site.device.dials).toBe(2);
  expect((await site.reading("spare")).quality).toBe("good");
  expect(site.device.written).toEqual([]);
  expect(await site.alarm("hot")).toEqual(before);
  expect((await site.get("status")).manual).toHaveLength(1);
  expect((await site.error("write", { point: "fan", value: 1 })).code).toBe("held");
  await site.set("input", 2, BAD);
  expect(site.device.coil.get(0)).toBe(0);
});

test("a dry run names the outputs that would move and changes nothing, and the reload then moves just those", async () => {
  await using site = await busySite();
  const changed = {
    alarms: {
      hot: { ...HOT, on_raise: [{ set: "fan", to: 80 }, { log: "again" }] },
      wet: { when: "double > 9", on_raise: [{ set: "siren", to: "on" }] },
    },
    write: { pump: { interlock: "suction > 5" } },
    virtual: { double: { value: "level * 2" } },
  };
  const { moves } = await site.reload(changed, { dry_run: true });
  expect(moves.map(({ point, value, by }) => `${by} ${point} ${value}`).sort()).toEqual([
    "hot fan 80",
    "interlock pump false",
    "wet siren true",
  ]);
  await site.pass(5);
  expect(await site.get("alarms")).toHaveLength(1);
  expect(site.device.written).toEqual([]);
  await site.reload(changed);
  await site.pass(5);
  expect(site.device.written.map(({ value }) => value).sort()).toEqual([0, 1, 80]);
  expect(await site.get("log-list")).toEqual([]);
});

test("a delay, a window and a rule's run go on through a reload", async () => {
  const alarms = { slow: { point: "temp", above: 40, on_delay: "10s" }, peak: { when: 'max(level, "1m") > 70' } };
  const horn = {
    trigger: { when: "temp > 40" },
    steps: [{ set: "siren", to: "on" }, { wait: "10s" }, { set: "siren", to: "off" }],
  };
  await using site = await busySite({ alarms, rules: { horn } });
  for (const level of [80, 50]) await site.set("input", 1, level);
  await site.reload({ rules: {} });
  await site.pass(8.5);
  expect((await site.get("alarms")).map(({ active }) => active)).toEqual([true, true]);
  expect(site.device.valuesAt("coil", 1)).toEqual([0]);
});

test("a point that now means something else never shows its old value, and a waiting confirmation ends", async () => {
  await using site = await busySite({ write: { siren: { risk: "high" } } });
  const { approval } = await site.get("write", { point: "siren", value: "on" });
  site.device.fault = () => "lose";
  await site.reload({ points: { level: { table: "input", address: 1, scale: 10 } } });
  expect((await site.reading("level")).value).toBeNull();
  expect((await site.error("approve", { approval })).code).toBe("not_found");
});

test("a removed alarm lets go of its output and leaves it as it is, and so does a removed output", async () => {
  await using site = await busySite();
  expect(
    (await site.reload({ alarms: {}, rules: {}, points: { pump: { table: "coil", address: 0 } } }, { forget: ["hot"] }))
      .abandoned,
  ).toEqual(["pump"]);
  await site.pass(5);
  expect(site.device.written).toHaveLength(0);
  expect((await site.get("write", { point: "fan", value: 1 })).status).toBe("done");
});

test.each([
  ["alarms: {a: {point: tmp, above: 1}}", "There is no point named tmp"],
  ["a: [", "config.yaml:1"],
  ["", "is empty"],
  ["devices: &d { plc: *d }", "inside the very block"],
])(
  "the config %j is refused, by a reload and by a start, and the last good one goes on with an alarm",
  async (text, message) => {
    await using site = await busySite();
    site.edit(text);
    expect(await site.error("reload")).toEqual({ code: "invalid_config", message: expect.stringContaining(message) });
    await site.crash();
    await site.start();
    await site.set("holding", 0, 0);
    expect(site.device.holding.get(0)).toBe(100);
    expect((await site.alarm("config:refused")).active).toBe(true);
    expect((await site.get("status")).degraded).toEqual([expect.stringContaining(message)]);
    await site.reload({});
    expect((await site.alarm("config:refused")).active).toBe(false);
  },
);

test("a device that is out of service isn't spoken to, raises no alarm, and comes back when enabled", async () => {
  await using site = await bench({ alarms: { plc: HOT } });
  expect((await site.error("disable", { name: "plc" })).message).toBe(
    "plc names more than one thing. Say alarm:plc or device:plc.",
  );
  await site.get("disable", { name: "device:plc" });
  await site.crash();
  let requests = 0;
  site.device.fault = () => void requests++;
  await site.start();
  await site.pass(10);
  expect(requests).toBe(0);
  expect((await site.reading("temp")).quality).toBe("bad");
  expect((await site.error("write", { point: "fan", value: 1 })).code).toBe("disabled");
  await site.get("enable", { name: "device:plc" });
  expect((await site.reading("temp")).value).toBe(20);
  expect(site.heard("alarm.raised")).toEqual([]);
});

test.each([
  ["the skills", "learning"],
  ["the agent", "work"],
])("a reload that fails while it builds %s leaves the running site whole", async (_, part) => {
  await using site = await busySite();
  const { runtime } = site;
  const { config, agentStack } = runtime;
  const tools = agentStack.toolbox.names;
  const changed = {
    site: { timezone: "UTC", language: "zh" },
    agent: { tools: ["read_point"] },
    memory: { vector_store: "other.db" },
    points: { spare: { table: "holding", address: 2 } },
    alarms: { ...BUSY.alarms, cold: { point: "temp", below: 5 } },
  };
  const { siteMemory } = runtime.learning;
  runtime[part].build = () => {
    throw new Error("out of luck");
  };
  await expect(site.reload(changed)).rejects.toThrow("out of luck");

  await site.set("input", 1, 70);
  expect(runtime.config).toBe(config);
  expect(runtime.agentStack).toBe(agentStack);
  expect(runtime.learning.siteMemory).toBe(siteMemory);
  expect(agentStack.toolbox.names).toEqual(tools);
  expect((await site.reading("level")).value).toBe(70);
  expect((await site.error("read", { points: ["spare"] })).code).toBe("unknown_point");
  expect(await site.alarm("cold")).toBeUndefined();
  expect((await site.ask("rack 3 temperature?")).reply).toBe("Rack 3 temperature is 45 °C.");
  expect(site.device.dials).toBe(1);
  expect(site.device.written).toEqual([]);

  delete runtime[part].build;
  await site.reload(changed);
  expect(runtime.agentStack.toolbox.names).toEqual(["read_point"]);
  expect((await site.reading("spare")).quality).toBe("good");
});

test("a reload's tools are made for its own devices and in its own language", async () => {
  await using site = await bench({ agent: { rollout: "shadow" } });
  const config = benchConfig({ site: { language: "zh" }, agent: { rollout: "shadow" } });
  site.edit({ ...config, devices: { renamed: config.devices.plc } });
  await site.meanwhile(site.get("reload"));
  expect((await site.get("call", { tool: "modbus_health" })).message).toContain("renamed");
  expect((await site.error("call", { tool: "nothing" })).message).toMatch(/\p{sc=Han}/u);
  const use = { caller: { who: "a", channel: "test", role: "admin", run: "r" }, signal: new AbortController().signal };
  const logbook = site.runtime.learning.library.skills.find(({ name }) => name === "logbook").tools[0];
  expect((await logbook.run({ text: "hello" }, use)).message).toMatch(/\p{sc=Han}/u);
});
