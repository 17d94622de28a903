import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Bus } from "../../../src/drivers/modbus/bus.ts";
import { findReply } from "../../../src/drivers/modbus/rtu.ts";
import { URGENCY } from "../../../src/links/urgency.ts";
import vectors from "../../data/modbus-vectors.json";
import { quietServices } from "../../support/clock.ts";
import { rtuBus, withCrc } from "../../support/rtu-bus.ts";
import { virtualWire } from "../../support/serial.ts";

const hex = (text) => Buffer.from(text.replaceAll(" ", ""), "hex");
const holding = (address, more) => ({ table: "holding", address, write: {}, ...more });
const TWO = { plc: { points: { a: holding(0), b: holding(100) } } };
const TWO_VALUES = { holding: { 0: 11, 100: 22 } };

/** Has the client make the vector's request, and gives what went on the wire and what came of the response. */
async function replay(framing, request, response) {
  const sent = [];
  const wire = virtualWire((bytes) => {
    sent.push(bytes);
    queueMicrotask(() => wire.send(framing === "tcp" ? [bytes[0], bytes[1], ...response.subarray(2)] : response));
  });
  const bus = new Bus({ framing, endpoint: { kind: "tcp", host: "wire", port: 1 } }, quietServices(), wire.dial);
  const body = framing === "tcp" ? request.subarray(6) : request;
  const [unit, code] = body;
  const table = { 1: "coil", 2: "discrete", 4: "input", 5: "coil", 15: "coil" }[code] ?? "holding";
  const span = { table, address: body.readUInt16BE(2), count: body.readUInt16BE(4) };
  const target = { unit, timeoutMs: 100, writeFunction: code > 6 ? "multiple" : "auto" };
  const nth = (at) => (code === 15 ? (body[7 + (at >> 3)] >> (at & 7)) & 1 : body.readUInt16BE(7 + at * 2));
  const values = () =>
    code > 6 ? Array.from({ length: span.count }, (_, at) => nth(at)) : [code === 5 ? 1 : span.count];
  const job = (client) => (code <= 4 ? client.read(target, span) : client.write(target, span, values()));
  const outcome = await bus.use(target, { urgency: 0 }, job).catch((error) => error);
  return { sent, outcome, span };
}

test.each(vectors.rtu.filter(({ response }) => response))("the RTU frames of $name", async (vector) => {
  const [request, response] = [hex(vector.request), hex(vector.response)];
  const { sent, outcome, span } = await replay("rtu", request, hex(vector.receivedOnWire ?? vector.response));
  expect(sent).toEqual([request]);
  const each = (value) => Array.from({ length: span.count }, (_, at) => value(at));
  if (response[1] > 0x80) expect(outcome.exception).toBe(response[2]);
  else if (response[1] > 4) expect(outcome).toBeUndefined();
  else if (response[1] > 2) expect(outcome).toEqual(each((at) => response.readUInt16BE(3 + at * 2)));
  else expect(outcome).toEqual(each((at) => Number(vector.coilsOn?.includes(at) ?? 0)));
});

test.each(vectors.tcp)("the TCP frames of $name", async ({ request, response }) => {
  const { sent, outcome } = await replay("tcp", hex(request), hex(response));
  expect(sent[0].subarray(2)).toEqual(hex(request).subarray(2));
  expect(outcome.exception ?? outcome).toEqual(hex(response)[7] > 0x80 ? 2 : [0x8000, 0]);
});

test("data that looks like a frame is not taken for one while the rest is on its way", () => {
  const request = withCrc([1, 3, 0, 0, 0, 4]);
  const reply = withCrc([1, 3, 8, ...withCrc([1, 0x83, 2]), 0, 0, 0]);
  for (let length = 0; length < reply.length; length++)
    expect(findReply(reply.subarray(0, length), request, false)).toBeUndefined();
  expect(findReply(reply, request, false)).toEqual(reply);
});

test("stray bytes around a frame, and another unit's frame, are passed over", async () => {
  using rig = await rtuBus(TWO, TWO_VALUES);
  rig.intercept = ({ answer }) => rig.sendAfter(1, [0, 1, 0xff], withCrc([2, 3, 2, 0, 99]), [1], answer(), [0]);
  expect(await rig.read("a")).toBe(11);
  expect(await rig.read("b")).toBe(22);
});

test("frames are 3.5 characters apart, and 1.75 ms above 19200 baud", async () => {
  for (const [baud, gapMs] of [
    [1200, 30],
    [9600, 4],
    [115200, 2],
  ]) {
    using rig = await rtuBus(TWO, { ...TWO_VALUES, url: `rtu:///dev/bus?baud=${baud}` });
    await rig.start();
    expect(rig.requests[1].atMs - (rig.requests[0].atMs + 1)).toBe(gapMs);
  }
});

test("a device gets its pause after connecting and between requests", async () => {
  using rig = await rtuBus({ plc: { ...TWO.plc, connect_delay: "2s", delay: "50ms", poll: "1h" } }, TWO_VALUES);
  await rig.start();
  expect(rig.requests.map(({ atMs }) => atMs)).toEqual([2000, 2051]);
});

test("a long reply on a slow line doesn't count against the timeout", async () => {
  const points = { text: { table: "holding", address: 0, type: "string", length: 100 } };
  using rig = await rtuBus({ plc: { points } }, { holding: Array(100).fill(0x4141), url: "rtu:///dev/bus?baud=2400" });
  rig.intercept = ({ answer }) => rig.sendAfter(900, answer());
  expect(await rig.read("text")).toBe("A".repeat(200));
});

test.each([150, 230, 290, 1000])("a reply %d ms late is not taken for the next request's", async (delayMs) => {
  using rig = await rtuBus(TWO, TWO_VALUES);
  rig.intercept = ({ answer, atMs }) =>
    rig.sendAfter(Math.max(1, delayMs + (rig.requests.length - 1) * 10 - atMs), answer());
  expect((await rig.read("a")).message).toContain("no reply came from unit 1 within 100 ms");
  let value;
  do value = await rig.read("b");
  while (value instanceof Error);
  expect(value).toBe(22);
  expect(await rig.read("a")).toBe(11);
  expect(rig.requests[1].atMs).toBeGreaterThanOrEqual(200);
});

test("an adapter that is unplugged in mid-request costs no silence", async () => {
  using rig = await rtuBus(TWO, TWO_VALUES);
  rig.intercept = () => rig.requests.length === 1 && rig.clock.after(1, rig.wire.cut);
  expect((await rig.read("a")).message).toEqual(expect.stringContaining("unplugged"));
  expect(await rig.read("b")).toBe(22);
  expect(rig.clock.monotonic()).toBeLessThan(50);
});

test("a reply that comes twice is not taken for the next request's", async () => {
  using rig = await rtuBus(TWO, TWO_VALUES);
  rig.intercept = ({ answer }) =>
    (rig.requests.length === 1 ? [10, 18] : [10]).map((ms) => rig.sendAfter(ms, answer()));
  await rig.start();
  expect(rig.plant.value("a")).toBe(11);
  expect(rig.plant.value("b")).toBe(22);
});

test("a double is found out even when it equals what its request got last time", async () => {
  const points = { a: holding(0), b: holding(100), c: holding(200) };
  for (const changesAt of [5, 6]) {
    using rig = await rtuBus({ plc: { points } }, { holding: { 0: 0, 100: 0, 200: 20 } });
    const seen = new Set();
    rig.plant.watch("c", (value) => seen.add(value));
    let freeAtMs = 0;
    rig.intercept = ({ answer, atMs }) => {
      const reply = answer();
      if (rig.requests.length === changesAt) rig.holding.set(100, 999);
      return (rig.requests.length === 5 ? [30, 30] : [30]).map((ms) => {
        freeAtMs = Math.max(freeAtMs, atMs) + ms;
        return rig.sendAfter(freeAtMs - atMs, reply);
      });
    };
    await rig.start();
    await rig.clock.advance(4000);
    expect(rig.plant.value("b")).toBe(999);
    expect([...seen]).toEqual([20]);
  }
});

test("a value that jitters around its neighbour's costs the long silence only at first", async () => {
  using rig = await rtuBus({ plc: { ...TWO.plc, poll: "100ms" } }, { holding: { 0: 0, 100: 0 } });
  rig.intercept = ({ address }) => void rig.holding.set(100, Number(rig.requests.at(-2)?.address === address));
  await rig.start();
  await rig.clock.advance(2000);
  const { skipped_polls } = rig.devices[0].health();
  await rig.clock.advance(2000);
  expect(rig.devices[0].health()).toMatchObject({ skipped_polls, errors: 0 });
});

test("a reply that equals the start of its request is still read", async () => {
  using rig = await rtuBus({ plc: { unit: 4, points: { a: holding(688) } } }, { holding: { 688: 0xb000 } });
  expect(await rig.read("a")).toBe(0xb000);
});

test("a unit that was away briefly gets its polls back at its next try", async () => {
  const unit = (unit) => ({ unit, poll: "100ms", timeout: "1s", points: { [`p${unit}`]: holding(0) } });
  using rig = await rtuBus({ u1: unit(1), u2: unit(2) }, { holding: [7] });
  rig.intercept = ({ unit, atMs }) => unit === 2 && atMs < 4500;
  await rig.start();
  await rig.clock.advance(14_000);
  expect(rig.plant.value("p2")).toBe(7);
});

test("a bit is never merged into a sentinel, and a sentinel is never written", async () => {
  const points = { flag: holding(0, { bit: 0, invalid: [0xffff] }), level: holding(1, { invalid: [9] }) };
  using rig = await rtuBus({ plc: { points } }, { holding: [0xffff, 0] });
  expect((await rig.write("flag", false)).code).toBe("bad_reading");
  expect((await rig.write("level", 9)).code).toBe("invalid_value");
  expect([...rig.holding.values()]).toEqual([0xffff, 0]);
});

test.each([
  ["by the option", "rtu:///dev/bus?echo=true", false],
  ["by the read before it", "rtu:///dev/bus", true],
])("an adapter's echo of a write is no success, as known %s", async (_, url, readsFirst) => {
  using rig = await rtuBus(TWO, { ...TWO_VALUES, url });
  let isThere = true;
  rig.intercept = ({ bytes, answer }) => rig.sendAfter(0, bytes) && (!isThere || rig.sendAfter(5, answer()));
  if (readsFirst) expect(await rig.read("a")).toBe(11);
  expect(await rig.write("a", 5)).toBeUndefined();
  isThere = false;
  expect((await rig.write("a", 6)).code).toBe("unknown");
});

test("the echo of a read that is itself a valid reply gives no value", async () => {
  const points = Object.fromEntries([0x300, 0x310].map((address) => [`c${address}`, { table: "coil", address }]));
  using rig = await rtuBus({ plc: { points } });
  rig.intercept = ({ bytes }) => rig.sendAfter(0, bytes);
  expect((await rig.read("c768")).code).toBe("device_unavailable");
});

test("with one unit of four dead, the rest keep most of their rate and never go stale", async () => {
  const units = [1, 2, 3, 4].map((unit) => [
    `u${unit}`,
    { unit, poll: "100ms", timeout: "500ms", points: { [`p${unit}`]: holding(0) } },
  ]);
  using rig = await rtuBus(Object.fromEntries(units), { holding: [7] });
  rig.intercept = ({ unit }) => unit === 3;
  await rig.start();
  await rig.clock.advance(13_000);
  rig.requests.length = 0;
  for (let tick = 0; tick < 140; tick++) {
    await rig.clock.advance(100);
    expect(["p1", "p2", "p3", "p4"].map((name) => rig.plant.value(name))).toEqual([7, 7, null, 7]);
  }
  expect(rig.requests.filter(({ unit }) => unit === 1).length).toBeGreaterThan(140 * 0.75);
  rig.intercept = undefined;
  await rig.clock.advance(8000);
  expect(rig.plant.value("p3")).toBe(7);
  expect(rig.heard.map(({ event }) => event)).toEqual(["device.lost", "device.restored"]);
});

test("a write that came up during the silence after a miss goes before the waiting poll", async () => {
  using rig = await rtuBus(TWO, TWO_VALUES);
  rig.intercept = () => rig.requests.length === 1;
  rig.devices[0].startPolling();
  await rig.clock.advance(150);
  await rig.write("a", 1, URGENCY.protective);
  expect(rig.requests.slice(0, 2).map(({ code }) => code)).toEqual([3, 6]);
});

test.each([
  ["auto", [6, 16, 5]],
  ["multiple", [16, 16, 15]],
])("write_function: %s uses the functions %j", async (write_function, codes) => {
  const points = {
    one: holding(0),
    two: holding(0, { type: "uint32" }),
    relay: { table: "coil", address: 0, write: {} },
  };
  using rig = await rtuBus({ plc: { write_function, points } }, { holding: [0, 0], coil: [0] });
  for (const [name, value] of Object.entries({ one: 1, two: 65538, relay: true })) await rig.write(name, value);
  expect(rig.requests.map(({ code }) => code)).toEqual(codes);
  expect([...rig.holding.values()]).toEqual([1, 2]);
  expect(rig.coil.get(0)).toBe(1);
});

test("a busy device is asked again, a bounded number of times, and a refused write isn't", async () => {
  using rig = await rtuBus(TWO, TWO_VALUES);
  rig.intercept = ({ refusal }) => rig.requests.length < 3 && rig.sendAfter(1, refusal(6));
  expect(await rig.write("a", 1)).toBeUndefined();
  expect(rig.holding.get(0)).toBe(1);
  for (const [exception, tries] of [
    [6, 3],
    [4, 1],
  ]) {
    rig.requests.length = 0;
    rig.intercept = ({ refusal }) => rig.sendAfter(1, refusal(exception));
    expect((await rig.write("a", 2)).code).toBe("device_error");
    expect(rig.requests.length).toEqual(tries);
  }
});

test("max_read and max_gap shape the reads", async () => {
  const points = Object.fromEntries([0, 1, 2, 3, 5].map((address) => [`p${address}`, holding(address)]));
  using rig = await rtuBus({ plc: { max_read: 3, max_gap: 0, points } }, { holding: [1, 2, 3, 4, 5, 6] });
  await rig.start();
  expect(rig.requests.map(({ address, bytes }) => ({ address, count: bytes[5] }))).toEqual([
    { address: 0, count: 3 },
    { address: 3, count: 1 },
    { address: 5, count: 1 },
  ]);
});

test("each point has its own poll rate and goes stale by it, and a slow one is retried soon after a failure", async () => {
  using rig = await rtuBus(
    { plc: { poll: "100ms", points: { a: holding(0), b: holding(100, { poll: "1h" }) } } },
    TWO_VALUES,
  );
  await rig.start();
  await rig.clock.advance(1000);
  expect([0, 100].map((at) => rig.requests.filter(({ address }) => address === at).length)).toEqual([11, 1]);
  expect(rig.plant.value("b")).toBe(22);
  rig.intercept = () => true;
  await rig.clock.advance(1000);
  expect(rig.plant.value("b")).toBeNull();
  rig.intercept = undefined;
  await rig.clock.advance(5000);
  expect(rig.plant.value("b")).toBe(22);
});

test("a value and its scale factor come in one request, and a write uses the factor of that moment", async () => {
  using rig = await rtuBus(
    { plc: { max_gap: 0, points: { watts: holding(0, { scale_factor: 3 }) } } },
    { holding: [975, 0, 0, 0xfffe] },
  );
  expect(await rig.read("watts")).toBe(9.75);
  rig.holding.set(0, 98).set(3, 0xffff);
  expect(await rig.read("watts")).toBe(9.8);
  expect(rig.requests.map(({ bytes }) => bytes[5])).toEqual([4, 4]);
  rig.holding.set(3, 1);
  expect(await rig.write("watts", 50)).toBeUndefined();
  expect(rig.holding.get(0)).toBe(5);
  expect((await rig.write("watts", 55)).code).toBe("invalid_value");
  expect(rig.holding.get(0)).toBe(5);
});

test("one coil is read back as the poll reads it, for boards that give all coils to any read", async () => {
  const points = Object.fromEntries([0, 1, 2].map((address) => [`relay${address}`, { table: "coil", address }]));
  using rig = await rtuBus({ plc: { points } });
  rig.intercept = () => rig.sendAfter(1, withCrc([1, 1, 1, 0b001]));
  expect(await rig.read("relay2")).toBe(false);
});

const faults = fc.oneof(
  { weight: 4, arbitrary: fc.constant({}) },
  fc.constant({ lost: true }),
  fc.record({ lateMs: fc.integer({ min: 1, max: 180 }) }),
  fc.record({ stallMs: fc.integer({ min: 200, max: 900 }) }),
  fc.record({ doubleAfterMs: fc.integer({ min: 0, max: 30 }) }),
  fc.record({ splitAt: fc.nat(12), splitMs: fc.nat(40) }),
  fc.record({ flip: fc.nat(55) }),
  fc.record({ noise: fc.uint8Array({ maxLength: 6 }) }),
  fc.record({ cutAt: fc.nat(6) }),
);

test.each(["rtu", "tcp", "rtu with protective writes"])(
  "over %s, no delayed, split, doubled or corrupted reply gives a wrong value",
  async (variant) => {
    const [framing] = variant.split(" ");
    const addresses = [0, 100, 200];
    const points = Object.fromEntries(addresses.map((address) => [`p${address}`, holding(address)]));
    const written = variant === framing ? {} : { out: holding(300, { poll: "1h" }) };
    const property = fc.asyncProperty(fc.array(faults, { minLength: 12, maxLength: 24 }), async (script) => {
      const url = framing === "tcp" ? "tcp://127.0.0.1:1" : undefined;
      using rig = await rtuBus({ plc: { poll: "50ms", points: { ...points, ...written } } }, { url });
      const delivered = [];
      for (const address of addresses)
        rig.plant.watch(`p${address}`, (value) => value !== null && delivered.push([address, value]));
      // The device answers in order, and promptly once it has caught up after a stall.
      let freeAtMs = 0;
      let stalledUntilMs = 0;
      rig.intercept = (request) => {
        const at = rig.requests.length - 1;
        // With no ids, a second stall while the first is being sorted out can't be told from a lost reply.
        const isSecondStall = script[at]?.stallMs && script.slice(Math.max(0, at - 6), at).some((one) => one.stallMs);
        const fault = request.atMs < stalledUntilMs || isSecondStall ? {} : (script[at] ?? {});
        rig.holding.set(request.address, request.address * 100 + (rig.requests.length % 100));
        let reply = request.answer();
        // TCP has its own checksum, so only its header can be wrong.
        if (fault.flip !== undefined) reply[fault.flip >> 3] ^= 1 << (fault.flip & 7);
        if (fault.cutAt !== undefined && framing === "rtu") reply = reply.subarray(0, fault.cutAt);
        const sendIn = (delayMs, bytes) => {
          freeAtMs = Math.max(freeAtMs, request.atMs) + delayMs;
          rig.sendAfter(freeAtMs - request.atMs, bytes);
        };
        if (variant !== framing && Object.keys(fault).length > 0 && request.code === 3)
          rig.clock.after((at * 67) % 400, () => rig.send("out", 1, URGENCY.protective));
        if (fault.lost) return true;
        sendIn(5 + (fault.lateMs ?? fault.stallMs ?? 0), [...(fault.noise ?? []), ...reply.subarray(0, fault.splitAt)]);
        if (fault.splitAt !== undefined) sendIn(fault.splitMs, reply.subarray(fault.splitAt));
        if (fault.doubleAfterMs !== undefined) sendIn(fault.doubleAfterMs, reply);
        if (fault.stallMs) stalledUntilMs = freeAtMs + 200;
        return true;
      };
      await rig.start();
      while (rig.requests.length < script.length + 12) await rig.clock.advance(100);
      expect(delivered.filter(([address, value]) => Math.floor(value / 100) !== address)).toEqual([]);
      await rig.clock.advance(1500);
      expect(addresses.map((address) => rig.plant.reading(`p${address}`).quality)).toEqual(["good", "good", "good"]);
    });
    await fc.assert(property, { seed: 5, numRuns: Number(process.env.TEST_RUNS ?? 150) });
  },
);

test("a stream of writes leaves a poll every fourth turn, and protective ones leave none", async () => {
  const pollsAmong = async (urgency) => {
    using rig = await rtuBus(
      { plc: { poll: "10ms", points: { p: holding(0, { write: {} }) } } },
      { holding: { 0: 0 } },
    );
    await rig.start();
    await rig.settle(Promise.all(Array.from({ length: 30 }, (_, value) => rig.write("p", value, urgency))));
    return rig.requests
      .map(({ code }) => code)
      .join("")
      .replace(/^3+|3+$/g, "");
  };
  expect(await pollsAmong(URGENCY.command)).toMatch(/^6{1,6}(?:36{1,5}){5,}$/);
  expect(await pollsAmong(URGENCY.protective)).toBe("6".repeat(30));
});

test("a write that follows from a read goes before the poll that is waiting", async () => {
  const points = { p: holding(0), polled: holding(100) };
  using rig = await rtuBus({ plc: { poll: "10ms", points } }, { ...TWO_VALUES, url: "tcp://wire:502" });
  rig.intercept = (request) => rig.sendAfter(15, request.answer());
  await rig.start();
  const [device, point] = [rig.devices[0], rig.plant.point("p")];
  const readThenWrite = async () => {
    await device.refresh([point]);
    // The gate takes many steps between the two.
    for (let step = 0; step < 50; step++) await undefined;
    await device.write(point, 5, { urgency: URGENCY.command, signal: new AbortController().signal, beforeSend() {} });
  };
  await rig.settle(readThenWrite());
  const written = rig.requests.findIndex(({ code }) => code === 6);
  expect(rig.requests.slice(written - 2, written).map(({ address }) => address)).toEqual([0, 0]);
});
