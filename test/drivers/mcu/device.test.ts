import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { decodeFrame, encodeFrame, FrameReader } from "../../../src/drivers/mcu/frames.ts";
import { SimulatedBoard } from "../../../src/sim/mcu.ts";
import { quietServices } from "../../support/clock.ts";
import { configOf } from "../../support/home.ts";
import { openOnWire } from "../../support/rtu-bus.ts";
import { virtualWire } from "../../support/serial.ts";

const POINTS = {
  door: { pin: 4, mode: "input", pull: "up" },
  siren: { pin: 17, mode: "output", write: { safe: "off" } },
};

/** `sketch` stands in for the board wherever it gives something: a line, or null for silence. */
async function bench(settings = {}, sketch = (_request) => undefined) {
  const services = quietServices();
  const board = new SimulatedBoard(services.clock);
  const requests = [];
  const wire = virtualWire((bytes) => {
    const { fields } = decodeFrame(bytes);
    requests.push(fields);
    const line = rig.sketch(fields);
    if (line !== null) services.clock.after(1, () => (line === undefined ? board.receive(bytes) : wire.send(line)));
  });
  board.send = wire.send;
  const io = { driver: "mcu", port: "/dev/board", timeout: "200ms", points: POINTS, ...settings };
  const rig = Object.assign(await openOnWire({ io }, wire, services), { board, wire, requests, sketch });
  return Object.assign(rig, {
    ops: () => requests.map(({ op }) => op),
  });
}

function minimalSketch(levels = {}) {
  return ({ op, pin, value }) => {
    if (op === "gpio_set") levels[pin] = value;
    return op.startsWith("gpio_") ? `${JSON.stringify({ op, pin, value: levels[pin] ?? 0, result: "ok" })}\r\n` : null;
  };
}

test("a frame is found behind boot noise of any length, in pieces", () => {
  const noise = Buffer.from(Array.from({ length: 5000 }, (_, at) => [0xff, 0x7b, 0x22, 0xe2, 0x00][at % 5]));
  const bytes = Buffer.concat([noise, encodeFrame({ event: "boot" }, true), Buffer.from('ets Jun {x}{"op":"a"}\r\n')]);
  const reader = new FrameReader();
  const frames = [...bytes].flatMap((byte) => [...reader.push(Buffer.of(byte))]);
  expect(frames).toEqual([
    { fields: { event: "boot" }, checked: true },
    { fields: { op: "a" }, checked: false },
  ]);
});

test("the checksum is the one of the protocol's page, and no changed byte passes it", () => {
  const line = encodeFrame({ id: 8, op: "gpio_get", pin: 4 }, true);
  expect(String(line)).toBe('{"crc":"282F","id":8,"op":"gpio_get","pin":4}\n');
  const property = fc.property(fc.nat(line.length - 2), fc.integer({ min: 1, max: 255 }), (at, mask) => {
    const changed = Buffer.from(line);
    changed[at] ^= mask;
    expect(decodeFrame(changed)?.checked ?? false).toBe(false);
  });
  fc.assert(property, { seed: 6, numRuns: 3000 });
});

test("the daemon greets, configures and arms the heartbeat before all else, and writes nothing", async () => {
  using rig = await bench();
  await rig.start();
  expect(rig.ops()).toEqual(["hello", "hello", "configure", "configure", "heartbeat", "gpio_get", "gpio_get"]);
  expect(rig.requests.slice(2, 5)).toMatchObject([{ pin: 4, pull: "up" }, { pin: 17, safe: 0 }, { timeout_ms: 3000 }]);
  await rig.write("siren", true);
  await rig.clock.advance(10_000);
  expect(rig.board.levels.get(17)).toBe(1);
  expect(rig.events()).toEqual([]);
  expect(rig.devices[0].health()).toMatchObject({ online: true, firmware: "simulator 1", heartbeat: true });
});

test("a one-shot read changes nothing on the board, and a pin that isn't set up gives no value", async () => {
  using rig = await bench({ points: { ...POINTS, bare: { pin: 5, mode: "input" } } });
  expect(await rig.read("siren")).toBeNull();
  expect(await rig.read("door")).toBeNull();
  expect(await rig.read("bare")).toBe(false);
  expect(new Set(rig.ops())).toEqual(new Set(["hello", "inspect", "gpio_get"]));
});

test("a run in shadow sets up no pin and arms no heartbeat", async () => {
  using rig = await bench();
  await rig.settle(rig.devices[0].startPolling(true));
  await rig.clock.advance(10_000);
  expect(new Set(rig.ops())).toEqual(new Set(["hello", "inspect"]));
});

test("a garbled hello doesn't pass for a board with no heartbeat", async () => {
  using rig = await bench({}, () =>
    rig.requests.length === 1 ? '{"op":"hello","capabilitiez":[],"result":"ok"}\n' : undefined,
  );
  await rig.start();
  await rig.clock.advance(1100);
  expect(rig.devices[0].health()).toMatchObject({ online: true, heartbeat: true });
});

test("beats go on while a request waits out a long timeout", async () => {
  using rig = await bench({ timeout: "10s" });
  await rig.start();
  await rig.write("siren", true);
  rig.sketch = ({ op }) => (op === "gpio_get" ? null : undefined);
  await rig.clock.advance(9000);
  expect(rig.board.levels.get(17)).toBe(1);
});

test("two ops can't have one tool's name", () => {
  const board = (port, op) => ({ driver: "mcu", port, ops: { [op]: { description: "Dose" } } });
  expect(() => configOf({ devices: { tank: board("/dev/a", "a_dose"), tank_a: board("/dev/b", "dose") } })).toThrow(
    "that name is taken",
  );
});

test("an op can't have the name of any built-in tool", async () => {
  const files = [
    ...new Bun.Glob("{src,skills}/**/*.ts").scanSync({ cwd: `${import.meta.dir}/../../..`, absolute: true }),
  ];
  const source = (await Promise.all(files.map((file) => Bun.file(file).text()))).join("");
  const tools = [...source.matchAll(/^ +name: "([a-z]+)_([a-z_]+)",$/gm)];
  expect(tools.length).toBeGreaterThan(15);
  for (const [, device, op] of tools) {
    const devices = { [device]: { driver: "mcu", port: "/dev/a", ops: { [op]: { description: "Dose" } } } };
    expect(() => configOf({ devices })).toThrow(`${device}_${op}, and that name is taken`);
  }
});

test("inputs arrive as events between polls, and one without its checksum is dropped", async () => {
  using rig = await bench({ poll: "1h" });
  await rig.start();
  const samples = [];
  rig.plant.watch("door", (value) => samples.push(value));
  rig.board.drive(4, 1);
  rig.board.drive(4, 0);
  rig.wire.send('{"event":"input","pin":4,"value":1}\n');
  expect(samples).toEqual([true, false]);
});

test("an event that follows a reply in one chunk is the newer value", async () => {
  using rig = await bench();
  await rig.start();
  rig.sketch = (request) =>
    Buffer.concat(
      [
        { ...request, value: 0, result: "ok" },
        { event: "input", pin: 4, value: 1 },
      ].map((fields) => encodeFrame(fields, true)),
    );
  expect(await rig.read("door")).toBe(true);
});

test("a reply with another id, another pin or no checksum is not taken", async () => {
  using rig = await bench();
  await rig.start();
  for (const [change, checked] of [
    [{ id: 999 }, true],
    [{ pin: 5 }, true],
    [{}, false],
  ]) {
    rig.sketch = (request) =>
      request.op === "gpio_get" ? encodeFrame({ ...request, value: 1, result: "ok", ...change }, checked) : undefined;
    expect((await rig.read("door")).code).toBe("device_unavailable");
  }
});

test.each([true, false])("after a reboot the board is configured again (its boot event heard: %p)", async (isHeard) => {
  using rig = await bench({ poll: "1h" });
  await rig.start();
  await rig.write("siren", true);
  await rig.read("siren");
  if (!isHeard) rig.board.send = () => {};
  rig.board.reboot();
  rig.board.send = rig.wire.send;
  await rig.clock.advance(1100);
  rig.board.drive(4, 1);
  expect(rig.plant.value("siren")).toBe(false);
  expect(rig.plant.value("door")).toBe(true);
});

test("a board that resets when its port is opened is waited for, and not taken for a minimal sketch", async () => {
  using rig = await bench({}, () => null);
  rig.clock.after(250, () => {
    rig.sketch = () => undefined;
    rig.board.reboot();
  });
  await rig.start();
  await rig.clock.advance(50);
  expect(rig.devices[0].health()).toMatchObject({ online: true, heartbeat: true });
});

test("an unplugged board is bad at once, and is checked again when it is back", async () => {
  using rig = await bench({ chip_id: "51ab0a2d" });
  await rig.start();
  rig.wire.cut();
  expect(rig.plant.reading("door")).toMatchObject({ value: null, quality: "bad" });
  rig.sketch = ({ op }) =>
    op === "hello" ? '{"op":"hello","chip_id":"FFFF","capabilities":["configure"],"result":"ok"}\n' : undefined;
  rig.requests.length = 0;
  expect((await rig.write("siren", true)).message).toContain("is chip FFFF, not 51ab0a2d, so it is left alone");
  await rig.clock.advance(3000);
  expect(new Set(rig.ops())).toEqual(new Set(["hello"]));
  rig.sketch = () => undefined;
  await rig.clock.advance(1000);
  expect(rig.plant.value("door")).toBe(false);
});

test("a refused pin is bad and can't be written, and the others work", async () => {
  const refuse = (request) => encodeFrame({ ...request, result: "error", error: "pin_not_allowed" }, true);
  using rig = await bench({}, (request) =>
    request.op === "configure" && request.pin === 17 ? refuse(request) : undefined,
  );
  await rig.start();
  expect(rig.plant.value("door")).toBe(false);
  expect(rig.plant.reading("siren").error).toEqual(expect.stringContaining("pin_not_allowed"));
  expect((await rig.write("siren", true)).code).toBe("device_error");
  expect(rig.ops()).not.toContain("gpio_set");
});

test("a pin that couldn't be configured during a stop is configured when the stop ends", async () => {
  const refuse = (request) => encodeFrame({ ...request, result: "error", error: "stopped" }, true);
  using rig = await bench({}, (request) => (request.op === "configure" ? refuse(request) : undefined));
  await rig.start();
  rig.sketch = () => undefined;
  rig.wire.send(encodeFrame({ event: "stop", value: 0 }, true));
  await rig.clock.advance(50);
  expect(rig.plant.value("siren")).toBe(false);
});

test("a write whose reply is lost is unknown, and is sent once", async () => {
  using rig = await bench({}, ({ op }) => (op === "gpio_set" ? null : undefined));
  await rig.start();
  expect((await rig.write("siren", true)).code).toBe("unknown");
  await rig.clock.advance(5000);
  expect(rig.ops().filter((op) => op === "gpio_set")).toHaveLength(1);
});

test("active_low turns the level, the reading and the safe value around", async () => {
  using rig = await bench({ points: { relay: { pin: 5, mode: "output", active_low: true, write: {} } } });
  await rig.start();
  expect(rig.board.levels.get(5)).toBe(1);
  expect(rig.plant.value("relay")).toBe(false);
  await rig.write("relay", true);
  expect(rig.board.levels.get(5)).toBe(0);
});

test("a minimal sketch gets only what it knows, and its inputs are polled every second", async () => {
  const levels = {};
  using rig = await bench({ points: { ...POINTS, level: { pin: 34, mode: "adc" } } }, minimalSketch(levels));
  await rig.start();
  rig.requests.length = 0;
  await rig.write("siren", true);
  expect(rig.requests).toEqual([{ op: "gpio_set", pin: 17, value: 1 }]);
  levels[4] = 1;
  await rig.clock.advance(1000);
  expect(rig.plant.value("door")).toBe(true);
  expect(rig.plant.reading("level").error).toBe("The board's sketch doesn't offer adc.");
  expect(new Set(rig.ops())).toEqual(new Set(["gpio_set", "gpio_get"]));
  expect(rig.devices[0].health()).toMatchObject({ firmware: "a minimal sketch", heartbeat: false });
});

test("a minimal sketch's late reply, or its nonsense, is no value", async () => {
  using rig = await bench({}, minimalSketch());
  await rig.start();
  rig.sketch = () => '{"op":"gpio_get","pin":17,"value":1,"result":"ok"}\n';
  expect((await rig.read("door")).code).toBe("device_unavailable");
  rig.sketch = () => '{"op":"gpio_get","pin":4,"value":7,"result":"ok"}\n';
  expect(await rig.read("door")).toBeNull();
});

test.each([
  [{ points: { a: { pin: 4 } } }, "a.mode is missing"],
  [{ points: { a: { pin: 4, mode: "input", write: {} } } }, "write doesn't apply to input points"],
  [{ points: { a: { pin: 4, mode: "input" }, b: { pin: 4, mode: "adc" } } }, "b.pin is the pin of a too"],
  [{ points: { a: { sensor: "sht3x" } } }, "a.field is missing"],
  [{ ops: { gpio_set: { description: "Raw" } } }, "gpio_set is a name that the protocol keeps"],
  [
    { ops: { dose: { description: "Dose", arguments: { op: { type: "string" } } } } },
    "op is a name that the protocol keeps",
  ],
  [{ chip_id: ["a"] }, "chip_id must be"],
])("the config %j is refused", (settings, message) => {
  expect(() => configOf({ devices: { io: { driver: "mcu", port: "/dev/board", ...settings } } })).toThrow(message);
});

test("a board shares its port with nothing, and the units of a bus must agree on its settings", () => {
  const unit = (url) => ({ driver: "modbus", url });
  expect(() => configOf({ devices: { a: unit("rtu:///dev/x"), b: { driver: "mcu", port: "/dev/x" } } })).toThrow(
    "Only Modbus units can share",
  );
  expect(() => configOf({ devices: { a: unit("rtu:///dev/x"), b: unit("rtu:///dev/x?baud=19200") } })).toThrow(
    "must be the same as that of a",
  );
  expect(
    configOf({ devices: { a: unit("rtu:///dev/x"), b: unit("rtu:///dev/x?baud=9600&parity=none") } }).prints.devices
      .size,
  ).toBe(2);
});

test("a board that refuses every read is lost, once, until it gives a value", async () => {
  using rig = await bench();
  await rig.start();
  rig.sketch = (request) =>
    request.op === "gpio_get" ? encodeFrame({ ...request, result: "error", error: "broken" }, true) : undefined;
  await rig.clock.advance(10_000);
  expect(rig.events()).toEqual(["device.lost"]);
  rig.sketch = () => undefined;
  await rig.clock.advance(3000);
  expect(rig.events()).toEqual(["device.lost", "device.restored"]);
  expect(rig.reconnects).toEqual(["io"]);
});

test.each([
  ["reboots", (rig) => rig.board.reboot()],
  ["goes safe", (rig) => rig.board.goSafe({ event: "safe", reason: "stop" })],
  ["is replugged", (rig) => rig.board.levels.set(17, 0) && rig.wire.cut()],
])("a board that %s is announced after the poll that shows its outputs", async (_, upset) => {
  using rig = await bench();
  await rig.start();
  await rig.write("siren", true);
  await rig.read("siren");
  expect(rig.reconnects).toEqual([]);
  const seen = new Set();
  rig.plant.reconnected.on(() => seen.add(rig.plant.value("siren")));
  upset(rig);
  await rig.clock.advance(3000);
  expect([...seen]).toEqual([false]);
});

test("a board that stands by is asked nothing and gets no heartbeat, but takes a write", async () => {
  using rig = await bench();
  rig.plant.setOutOfService(() => true);
  rig.devices[0].standBy();
  await rig.clock.advance(10_000);
  expect(rig.ops()).toEqual([]);
  await rig.write("siren", true);
  await rig.clock.advance(10_000);
  await rig.read("siren");
  expect(rig.plant.readBack("siren")).toBe(true);
  expect(rig.ops()).not.toContain("heartbeat");
});

test("a reply that came during a pause is read", async () => {
  using rig = await bench({ heartbeat: false, poll: "1h" });
  await rig.start();
  rig.sketch = () => null;
  const reading = rig.devices[0].refresh([rig.plant.point("door")]);
  await rig.clock.advance(0);
  await rig.pause(1200, () => rig.wire.send(encodeFrame({ ...rig.requests.at(-1), value: 1, result: "ok" }, true)));
  expect(await rig.settle(reading)).toBeUndefined();
});

test("before a restart the last beat is longer by the time that the next daemon has", async () => {
  using rig = await bench();
  await rig.start();
  await rig.settle(rig.devices[0].close(30_000));
  expect(rig.requests.at(-1)).toMatchObject({ op: "heartbeat", timeout_ms: 33_000 });
});
