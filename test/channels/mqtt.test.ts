import { expect, test } from "bun:test";
import { createServer } from "node:net";
import * as fc from "fast-check";
import { systemClock } from "../../src/base/clock.ts";
import { en } from "../../src/base/messages/en.ts";
import { Commands } from "../../src/channels/mqtt/commands.ts";
import { PointTopics } from "../../src/channels/mqtt/points.ts";
import { Repeats } from "../../src/channels/mqtt/repeats.ts";
import { checkExpiry } from "../../src/channels/mqtt/request.ts";
import { Connection } from "../../src/links/mqtt/connection.ts";
import { Framer } from "../../src/links/mqtt/stream.ts";
import { quietServices } from "../support/clock.ts";
import { configOf } from "../support/home.ts";
import { BAD, bench } from "../support/simulated.ts";
import { until } from "../support/waiting.ts";

const URL = "mqtt://127.0.0.1:1";

test("the framer gives the same packets however the bytes are split, and cuts one that is too long", () => {
  const packets = [
    [0xd0, 0],
    [0x30, 3, 0, 1, 97],
    [0x30, 130, 1, ...Array(130).fill(7)],
  ].map((bytes) => Buffer.from(bytes));
  const long = Buffer.concat([Buffer.from([0x30, 0x80, 0x80, 0x40]), Buffer.alloc(2 ** 20)]);
  const bytes = Buffer.concat([...packets, long, ...packets]);
  const property = fc.property(fc.array(fc.oneof(fc.nat(150), fc.nat(bytes.length))), (cuts) => {
    const framer = new Framer();
    const ends = [...cuts.sort((a, b) => a - b), bytes.length];
    const found = ends.flatMap((end, at) => [...framer.push(bytes.subarray(ends[at - 1] ?? 0, end))]);
    expect(found.toSpliced(3, 1)).toEqual([...packets, ...packets]);
    expect(found[3]).toHaveLength(4 + 384 * 1024);
    expect([...found[3].subarray(0, 4)]).toEqual([0x30, 0x80, 0x80, 24]);
  });
  fc.assert(property, { seed: 3, numRuns: 60 });
});

test.each([
  ["refuses it", (socket) => socket.end(Buffer.from([0x20, 2, 0, 1]))],
  ["hangs up", (socket) => socket.destroy()],
])("a broker that knows no MQTT 5 and %s is spoken to in 3.1.1", async (_, refuse) => {
  const server = createServer((socket) =>
    socket
      .on("error", () => {})
      .once("data", (bytes) => (bytes[8] === 5 ? refuse(socket) : socket.write(Buffer.from([0x20, 2, 0, 0])))),
  );
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { broker } = configOf({ mqtt: { url: `mqtt://127.0.0.1:${server.address().port}` } }).mqtt.link;
  const connection = new Connection(
    broker,
    { clientId: "a", filters: [], heard() {} },
    { ...quietServices(), clock: systemClock },
  );
  expect(await until(() => connection.isConnected)).toBe(true);
  await connection.close();
  server.close();
});

test("points are published past their deadband and at their rate, and a change of quality at once", async () => {
  await using site = await bench();
  const sent = [];
  const retained = { update: (_topic, payload) => sent.push(JSON.parse(payload()).value) };
  const topics = new PointTopics("t", site.runtime.reflex.plant, retained, site.clock);
  topics.configure({ deadbands: new Map([["temp", 3]]), minIntervalMs: 0 });
  for (const value of [20, 21, 22, 23, 24, BAD, BAD, 24]) await site.set("input", 0, value);
  expect(sent.splice(0)).toEqual([20, 23, null, 24]);
  topics.configure({ deadbands: new Map([["temp", 0]]), minIntervalMs: 4500 });
  for (const value of [1, 2, 3, 4, 4, 4, 5, BAD]) await site.set("input", 0, value);
  expect(sent).toEqual([1, 4, null]);
});

test("an id is forgotten after ten minutes, and not sooner for a clock that steps", async () => {
  await using site = await bench();
  const repeats = new Repeats(site.runtime.store, site.runtime.records.ages, site.runtime.services);
  const reply = { ok: true, result: 1 };
  await repeats.claim("a", "p");
  await repeats.settle("a", reply);
  repeats.remember("a", "p", Promise.resolve(reply));
  await site.pass(590);
  expect(await repeats.claim("a", "p")).toEqual(reply);
  site.clock.wallMs += 3_600_000;
  expect(await repeats.recent("a", "p")).toEqual(reply);
  await site.pass(20);
  expect(repeats.recent("a", "p")).toBeUndefined();
  expect(await repeats.claim("a", "p")).toBeUndefined();
});

test("with the clock unset, a command that expires is refused", () => {
  expect(() => checkExpiry({ expiresMs: Date.UTC(2099, 0) }, 60_000, en)).toThrow("clock is unset");
});

test("a release that a later stop has overtaken is refused", async () => {
  const [ran, replies] = [[], []];
  const service = { onlyLooks: () => false, dispatch: async (command) => ran.push(command) && { ok: true } };
  const connection = () => ({ publish: async (_topic, payload) => replies.push(JSON.parse(payload).error?.code) });
  const commands = new Commands(
    { topic: "t", role: "admin", service, connection, isStopped: () => true },
    quietServices(),
  );
  for (const [command, way] of [
    ["estop", "stop"],
    ["estop-release", "main"],
    ["estop", "main"],
    ["estop-release", "main"],
  ]) {
    commands.hear({ topic: `t/cmd/${command}`, payload: Buffer.from("{}") }, way);
    await commands.settled();
  }
  expect(ran).toEqual(["estop", "estop-release"]);
  expect(replies).toEqual([undefined, "changed", undefined]);
});

test.each([
  [{ mqtt: { url: "http://127.0.0.1" } }, "mqtt.url must be mqtt://"],
  [{ mqtt: { url: URL, topic: "a/#" } }, "mqtt.topic must be a topic"],
  [{ mqtt: { url: URL, topic: "a/" } }, "must not begin or end with /"],
  [{ mqtt: { url: URL, ca: "ca.crt" } }, "applies only to an mqtts://"],
  [{ mqtt: { url: "mqtts://127.0.0.1", cert: "a" } }, "mqtt.key is missing"],
  [{ mqtt: { url: URL, publish_points: { deadband: { nope: 1 } } } }, "no point named nope"],
  [{ console: { port: "/dev/null", pin: 12 } }, "at least 4 characters"],
  [{ console: { port: "/dev/null", pin: "1234", role: "admin" } }, "would raise nothing"],
  [{ console: { port: "/dev/null" }, devices: { io: { driver: "mcu", port: "/dev/null" } } }, "is the port of io too"],
])("the config %j is refused", (config, message) => {
  expect(() => configOf(config)).toThrow(message);
});
