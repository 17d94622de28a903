import { describe, expect, test } from "bun:test";
import { ConfigDocument } from "../../../src/config/document.ts";
import { configureDevice } from "../../../src/drivers/gpio/config.ts";
import { openDevices } from "../../../src/drivers/gpio/device.ts";
import { FLOOD } from "../../../src/drivers/gpio/line.ts";
import { Plant } from "../../../src/plant/plant.ts";
import { quietServices } from "../../support/clock.ts";
import { fakeChip, fakeGpio } from "./fake-chips.ts";

const POLL_MS = 1000;
const output = (line, more) => ({ line, mode: "output", write: {}, ...more });

function bench(points, { poll = "1s", ...chipSettings } = {}) {
  const chip = fakeChip("pinctrl-rp1", chipSettings);
  const services = quietServices();
  const warnings = [];
  services.log.warn = (event) => warnings.push(event);
  const document = ConfigDocument.of("config.yaml", "", undefined);
  const config = configureDevice("header", { driver: "gpio", poll, points }, document).device;
  expect(document.problems).toEqual([]);
  const all = config.points.map(({ point }) => point);
  const plant = new Plant(all, services);
  const [device] = openDevices([config], plant, services, fakeGpio([chip]));
  const samples = Object.fromEntries(all.map(({ name }) => [name, []]));
  for (const { name } of all) plant.watch(name, (value) => samples[name].push(value));
  const pass = (ms = 0) => services.clock.advance(ms);
  const settled = async (work) => (await Promise.all([work, pass(20)]))[0];
  const options = { urgency: 1, signal: new AbortController().signal, beforeSend() {} };
  return {
    ...{ chip, lines: chip.lines, device, plant, samples, warnings, pass },
    events: () => services.heard.map(({ event }) => event),
    start: () => settled(device.startPolling()),
    refresh: (name) => settled(device.refresh([plant.point(name)])),
    write: (name, value, more) => device.write(plant.point(name), value, { ...options, ...more }),
  };
}

describe("an input", () => {
  test("reports both edges of a pulse between two polls, inverted if it is active-low", async () => {
    const { lines, samples, start, pass } = bench({ door: { line: 0 }, leak: { line: 1, active_low: true } });
    await start();
    for (const line of [lines[0], lines[1]]) line.set(true, false);
    await pass();
    expect(samples).toEqual({ door: [false, true, false], leak: [true, false, true] });
  });

  test("isn't read until its pull has had time to act", async () => {
    const { lines, samples, device, pass } = bench({ door: { line: 0, pull: "up", debounce: "20ms" } });
    void device.startPolling();
    await pass(5);
    lines[0].set(true);
    await pass(20);
    expect(samples.door).toEqual([true]);
    expect(lines[0].settings).toEqual({ pull: "up", debounceMs: 20, edges: true });
  });

  test("stays good while it is still, and a lost event heals at the next poll", async () => {
    const { lines, plant, start, pass } = bench({ door: { line: 0 } });
    await start();
    await pass(10 * POLL_MS);
    expect(plant.value("door")).toBe(false);
    lines[0].high = true;
    await pass(POLL_MS);
    expect(plant.value("door")).toBe(true);
  });

  test("in a flood is sampled with its edges off, and gets them back afterwards", async () => {
    const { lines, samples, plant, warnings, start, pass } = bench({ door: { line: 0 } }, { poll: "1d" });
    await start();
    lines[0].set(...Array.from({ length: 10_000 }, (_, index) => index % 2 === 0));
    await pass();
    expect(samples.door.length).toEqual(FLOOD.edges + 2);
    expect(lines[0].settings.edges).toBe(false);
    lines[0].set(true);
    await pass(FLOOD.sampleMs);
    expect(plant.value("door")).toBe(true);
    await pass(FLOOD.windowMs);
    lines[0].set(false);
    await pass();
    expect(plant.value("door")).toBe(false);
    expect(warnings).toEqual(["gpio.flood"]);
  });

  test("with no interrupt is polled, and still debounced", async () => {
    const points = { door: { line: 0, debounce: "200ms" } };
    const { lines, samples, plant, warnings, start, pass } = bench(points, { interrupts: false, poll: "50ms" });
    await start();
    for (const high of [true, false, true, false]) {
      lines[0].set(high);
      await pass(100);
    }
    expect(samples.door).not.toContain(true);
    lines[0].set(true);
    await pass(250);
    expect(plant.value("door")).toBe(true);
    expect(warnings).toEqual(["gpio.polled"]);
  });

  test("is bad as soon as its chip goes, and has its edges again when the chip returns", async () => {
    const { chip, lines, plant, events, start, pass } = bench({ door: { line: 0 } });
    await start();
    chip.unplug();
    await pass();
    expect(plant.reading("door")).toMatchObject({ quality: "bad", error: expect.stringContaining("has gone") });
    await pass(2 * POLL_MS);
    chip.gone = false;
    await pass(POLL_MS);
    lines[0].set(true);
    await pass();
    expect(plant.value("door")).toBe(true);
    expect(events()).toEqual(["device.lost", "device.restored"]);
  });
});

describe("an output", () => {
  test.each([
    [{}, false],
    [{ active_low: true }, true],
    [{ write: { safe: "on" } }, true],
    [{ write: { safe: "on" }, active_low: true }, false],
  ])("that was an input starts safe, or else inactive: %j", async (settings, high) => {
    const { lines, start } = bench({ fan: output(0, settings) });
    lines[0].high = !high;
    await start();
    expect(lines[0].driven).toEqual([high]);
  });

  test("that was an output isn't driven until it is written", async () => {
    const { lines, plant, start, write } = bench({ fan: output(0, { write: { safe: "off" }, active_low: true }) });
    lines[0].isOutput = true;
    await start();
    expect(plant.value("fan")).toBe(true);
    expect(lines[0].driven).toEqual([]);
    await write("fan", false);
    expect(lines[0].driven).toEqual([true]);
  });

  test("doesn't move for a write that is aborted, refused at the last moment, or made after closing", async () => {
    const { lines, device, start, write } = bench({ fan: output(0) });
    await start();
    const beforeSend = () => {
      throw new Error("held");
    };
    await expect(write("fan", true, { signal: AbortSignal.abort(new Error("dropped")) })).rejects.toThrow("dropped");
    await expect(write("fan", true, { beforeSend })).rejects.toThrow("held");
    device.close();
    await expect(write("fan", true)).rejects.toMatchObject({ code: "stopping" });
    expect(lines[0].driven).toEqual([false]);
    expect(lines[0].consumer).toBeUndefined();
  });

  test("is kept through a bus error, in which a write is unknown", async () => {
    const { lines, plant, start, write, pass } = bench({ fan: output(0) });
    await start();
    lines[0].fault = "EIO";
    await expect(write("fan", true)).rejects.toMatchObject({ code: "unknown" });
    await pass(POLL_MS);
    expect(plant.reading("fan").quality).toBe("bad");
    lines[0].fault = undefined;
    await pass(POLL_MS);
    expect(plant.value("fan")).toBe(false);
    expect(lines[0].taken).toBe(1);
  });

  test("is taken afresh, and starts safe, when its chip returns", async () => {
    const { chip, lines, plant, start, write, pass } = bench({ fan: output(0, { write: { safe: "off" } }) });
    const reconnects = [];
    plant.reconnected.on((device) => reconnects.push(device));
    await start();
    await write("fan", true);
    chip.unplug();
    await pass(POLL_MS);
    chip.gone = false;
    lines[0].isOutput = false;
    await pass(POLL_MS);
    expect(lines[0].driven).toEqual([false, true, false]);
    expect(reconnects).toEqual(["header"]);
  });

  test("never drives a line that an input has under another name", async () => {
    const { lines, plant, start } = bench({ fan: output(0), door: { line: "EXP0" } }, { prefix: "EXP" });
    await start();
    expect(lines[0].driven).toEqual([]);
    expect(plant.reading("fan").error).toContain('in use by "hermes-edge:door"');
  });
});

test("a busy line is bad and stays in health while others are read, until it is free", async () => {
  const { lines, plant, device, start, refresh, write, pass } = bench({ door: { line: 0 }, fan: output(1) });
  lines[1].consumer = "w1-gpio";
  await start();
  await expect(write("fan", true)).rejects.toMatchObject({ code: "device_unavailable" });
  await refresh("door");
  const error = expect.stringContaining('"w1-gpio"');
  expect(device.health()).toMatchObject({ online: true, error });
  expect(plant.reading("fan")).toMatchObject({ error });
  lines[1].consumer = undefined;
  await pass(POLL_MS);
  expect(device.health().error).toBeNull();
  expect(plant.value("fan")).toBe(false);
  expect(lines[1].driven).toEqual([false]);
});

test("a lost line doesn't wait for a slow poll to be taken again", async () => {
  const { chip, plant, start, pass } = bench({ door: { line: 0 } }, { poll: "1h" });
  await start();
  chip.unplug();
  await pass();
  chip.gone = false;
  await pass(6000);
  expect(plant.value("door")).toBe(false);
});

test("closing while an input settles leaves the line free, and reports nothing", async () => {
  const { lines, samples, device, pass } = bench({ door: { line: 0 } });
  void device.startPolling();
  await pass(5);
  device.close();
  await pass(2 * POLL_MS);
  expect(lines[0].taken).toBe(1);
  expect(lines[0].consumer).toBeUndefined();
  expect(samples.door).toEqual([]);
});

describe("with no daemon", () => {
  test("an input is read and let go, even by two readers at once", async () => {
    const { lines, samples, refresh } = bench({ door: { line: 0, active_low: true } });
    await Promise.all([refresh("door"), refresh("door")]);
    expect(samples.door).toEqual([true, true]);
    expect(lines[0].consumer).toBeUndefined();
  });

  test("a line that turns out to be an output once it is taken stays one", async () => {
    const { lines, refresh } = bench({ door: { line: 0, pull: "up" } });
    const take = lines[0].take.bind(lines[0]);
    lines[0].take = (consumer) => {
      lines[0].isOutput = true;
      return take(consumer);
    };
    await expect(refresh("door")).rejects.toThrow("an output now");
    expect(lines[0].isOutput).toBe(true);
    expect(lines[0].consumer).toBeUndefined();
  });

  test("no output is taken, nor a line that is an output now", async () => {
    const { lines, plant, device, write } = bench({ fan: output(0), door: { line: 1, pull: "up" } });
    lines[1].isOutput = true;
    for (const point of plant.points) await expect(device.refresh([point])).rejects.toThrow("hermes-edge run");
    await expect(write("fan", true)).rejects.toMatchObject({ code: "needs_daemon" });
    expect(lines[0].taken).toBe(0);
    expect(lines[1].taken).toBe(0);
  });
});

test("a device that stands by takes no line until it is written to", async () => {
  const { device, plant, write, refresh, pass, samples } = bench({ siren: output(0) });
  device.standBy();
  await pass(5 * POLL_MS);
  expect(samples.siren).toEqual([]);
  plant.setOutOfService(() => true);
  await write("siren", true);
  await refresh("siren");
  expect(plant.readBack("siren")).toBe(true);
});

test("a run in shadow drives no line", async () => {
  const { device, lines, pass } = bench({ relay: output(0, { write: { safe: "off" } }) });
  await Promise.all([device.startPolling(true), pass(3 * POLL_MS)]);
  expect(lines[0]).toMatchObject({ isOutput: false, driven: [] });
});
