import { expect, test } from "bun:test";
import { configOf } from "../../support/home.ts";
import { restartable } from "../../support/peer.ts";
import { udpRelay } from "../../support/relay.ts";
import { runnable } from "../../support/running.ts";
import { freePort, until } from "../../support/waiting.ts";

const POINTS = {
  temp: { object: "analog-input:1" },
  valve: { object: "analog-output:1", write: { min: 0, max: 100 } },
  setpoint: { object: "analog-value:1", write: {} },
  filter: { object: "binary-input:1" },
  fan: { object: "binary-output:1", write: { safe: "off" } },
  mode: { object: "multi-state-output:1", states: { 1: "off", 2: "heat", 3: "cool" }, write: {} },
};

async function startDevice(settings) {
  const port = await freePort();
  const peer = await restartable("bacnet_device.py", { port, ...settings });
  const commands = (object) => peer.ask(object, "priorityArray");
  const commandsAre = (object, wanted) =>
    until(async () => Bun.deepEquals(await commands(object), wanted), `${object} to have ${JSON.stringify(wanted)}`);
  return { ...peer, port, commands, commandsAre };
}
const siteOn = ({ port }, keys, more) => ({
  devices: {
    ahu: {
      driver: "bacnet",
      url: `udp://127.0.0.1:${port}`,
      priority: 10,
      poll: "200ms",
      timeout: "20s",
      points: POINTS,
      ...keys,
    },
  },
  ...more,
});
const tags = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`tag${at}`, { object: `analog-value:${100 + at}` }]));
const areRight = (readings) => Object.values(readings).every((value, at) => value === at + 0.5);

test.each([
  ["a device", {}, {}],
  ["one with only single reads", { single_reads: true }, {}],
  ["one behind a router", { routed: true }, { network: 5, mac: 12, instance: 1234 }],
])("%s gives analog, binary and multi-state values with their quality, and takes writes", async (_, settings, keys) => {
  await using device = await startDevice(settings);
  await using box = runnable(siteOn(device, keys));
  await box.start();
  await box.readingsOnce((all) =>
    Bun.deepEquals(all, { temp: 18.3, valve: 10, setpoint: 20, filter: false, fan: false, mode: "off" }),
  );
  for (const [point, value] of Object.entries({ valve: 33.3, setpoint: 21.5, fan: true, mode: "cool" }))
    expect(`${point} ${await box.write(point, value)}`).toBe(`${point} done`);
  expect(await device.commands("multi-state-output:1")).toEqual({ 10: 3 });
  await device.ask("analog-input:1", "reliability", "open-loop");
  await device.ask("binary-input:1", "outOfService", true);
  await box.readingsOnce(({ temp, filter }) => /open-loop/.test(temp) && /out-of-service/.test(filter));
});

test.each([1476, 206])(
  "300 points each get their own value, from a device whose messages have %i bytes",
  async (max_apdu) => {
    await using device = await startDevice({ tags: 300, max_apdu });
    using relay = await udpRelay(device.port);
    // Each reply comes twice, and the one before it once more.
    let last;
    relay.passes = (bytes) => {
      for (const stray of [last ?? bytes, bytes]) relay.reply(stray, relay.lastPort);
      last = bytes;
      return true;
    };
    await using box = runnable(siteOn(relay, { points: tags(300), poll: "2s" }));
    await box.start();
    const readings = await box.readingsOnce((all) => Object.values(all).every((value) => typeof value === "number"));
    expect(areRight(readings)).toBe(true);
    expect(relay.requests.every((frame) => frame[1] === 0x0a && frame.length - 6 <= max_apdu)).toBe(true);
  },
);

test("a reply with the right invoke id and another object is no reply", async () => {
  await using device = await startDevice({ tags: 2, single_reads: true });
  using relay = await udpRelay(device.port);
  let first;
  relay.passes = (bytes) => {
    const isValue = bytes[6] === 0x30 && bytes[15] === 85;
    if (isValue && first) relay.reply(Buffer.from(first).fill(bytes[7], 7, 8), relay.lastPort);
    if (isValue) first ??= bytes;
    return true;
  };
  await using box = runnable(siteOn(relay, { points: tags(2) }));
  expect((await box.json("read")).result.map(({ value }) => value)).toEqual([0.5, 1.5]);
  expect(first).toBeDefined();
});

test("a command stands at its priority until the point is let go, and others' are never touched", async () => {
  await using device = await startDevice();
  const rules = {
    cool: { set: "mode", on_when: "temp > 25", off_when: "temp < 15", on_value: "cool", off_value: "off" },
  };
  const alarms = { dirty: { point: "filter", equals: "on", on_raise: [{ set: "fan", to: "on" }] } };
  await using box = runnable(siteOn(device, {}, { rules, alarms }));
  await device.ask("analog-output:1", "presentValue", 40, 14);
  await box.start();
  const [valve, fan, mode] = ["analog-output:1", "binary-output:1", "multi-state-output:1"];
  const temp = async (value) => {
    await device.ask("analog-input:1", "presentValue", value);
    await box.readingsOnce((all) => all.temp === value);
  };

  expect(await box.write("valve", 40)).toBe("done");
  await temp(30);
  await device.commandsAre(mode, { 10: 3 });
  await temp(20);
  await device.ask("binary-input:1", "presentValue", 1);
  await device.commandsAre(fan, { 10: 1 });
  await device.ask("binary-input:1", "presentValue", 0);
  await device.commandsAre(fan, {});
  // Neither a person's write nor a rule between its two conditions has let go meanwhile.
  expect(await device.commands(valve)).toEqual({ 10: 40, 14: 40 });
  expect(await device.commands(mode)).toEqual({ 10: 3 });
  await box.call("auto", { point: "valve" });
  await device.commandsAre(valve, { 14: 40 });
  await box.call("disable", { name: "cool" });
  await device.commandsAre(mode, {});

  await device.ask(valve, "presentValue", 5, 8);
  expect(await box.write("valve", 70)).toBe("not_verified");
  box.configure(siteOn(device, { points: { ...POINTS, valve: { ...POINTS.valve, priority: 7 } } }, { rules, alarms }));
  await box.call("reload");
  expect(await device.commands(valve)).toEqual({ 8: 5, 14: 40 });
  expect(await box.write("valve", 70)).toBe("done");
  await box.stop();
  expect(await device.commands(valve)).toEqual({ 8: 5, 14: 40 });
  expect(await device.commands(fan)).toEqual({ 10: 0 });
});

test("with no daemon a write stays, and auto relinquishes it", async () => {
  await using device = await startDevice();
  await using box = runnable(siteOn(device));
  await box.run("write", "valve", "55");
  expect(await device.commands("analog-output:1")).toEqual({ 10: 55 });
  await box.run("auto", "valve");
  expect(await device.commands("analog-output:1")).toEqual({});
});

test("a relinquish that can't be sent is made by the next daemon, and one for an object with no priorities needs no retry", async () => {
  await using device = await startDevice();
  using relay = await udpRelay(device.port);
  await using box = runnable(siteOn(device));
  await box.run("write", "valve", "55");
  box.configure(siteOn(relay, { timeout: "100ms" }));
  relay.passes = () => false;
  await box.run("auto", "valve");
  expect(await device.commands("analog-output:1")).toEqual({ 10: 55 });
  box.configure(siteOn(device));
  await box.start();
  await device.commandsAre("analog-output:1", {});
  await box.call("auto", { point: "setpoint" });
  const record = await until(async () => (await box.call("audit")).result.find(({ point }) => point === "setpoint"));
  expect(record).toMatchObject({ operation: "relinquish", status: "done" });
});

test("another device at the address is left alone, and doctor says so", async () => {
  await using device = await startDevice({ instance: 77 });
  await using box = runnable(siteOn(device, { instance: 1234 }));
  expect((await box.json("write", "fan", "on")).error.code).toBe("device_unavailable");
  expect((await box.run("doctor")).stdout).toContain("isn't instance 1234");
  expect(await device.commands("binary-output:1")).toEqual({});
});

test("a writable point needs a priority", () => {
  expect(() => configOf(siteOn({ port: 1 }, { priority: undefined }))).toThrow("valve.priority is missing");
});

test("scan, through a router, gives a config that runs, with names, units and states", async () => {
  await using device = await startDevice({ routed: true, tags: 120, max_apdu: 480 });
  await using box = runnable();
  const { stdout } = await box.run(
    "scan",
    `bacnet://127.0.0.1:${device.port}`,
    "--network",
    "5",
    "--mac",
    "12",
    "--timeout",
    "20s",
  );
  await Bun.write(box.home.config, stdout);
  const readings = (await box.json("read")).result;
  expect(readings).toHaveLength(126);
  expect(readings.slice(0, 6).map(({ name, value, unit }) => `${name} ${value} ${unit}`)).toEqual([
    ...["supply_temp 18.3 °C", "valve 10 %", "setpoint 20 °C"],
    ...["filter false null", "fan false null", "mode Off null"],
  ]);
  expect(stdout).toContain("instance: 1234");
});
