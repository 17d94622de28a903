import { expect, test } from "bun:test";
import { connect } from "node:net";
import { join } from "node:path";
import { installation } from "../support/binary.ts";
import { scriptedDevice } from "../support/device.ts";
import { roomConfig } from "../support/home.ts";
import { problemsOf } from "../support/site-test.ts";
import { freePort, until } from "../support/waiting.ts";

const OPERATOR = { role: "operator", allow: ["127.0.0.0/8"] };
const holding = (address, more) => ({ table: "holding", address, ...more });

async function serving(points, server = OPERATOR, virtual = {}) {
  const stack = new AsyncDisposableStack();
  const device = stack.use(await scriptedDevice());
  const port = await freePort();
  const config = roomConfig(device.port, { modbus_server: { listen: port, ...server, points } });
  config.devices.own = { driver: "virtual", points: virtual };
  const box = stack.use(installation(config));
  stack.use(await box.daemon());
  const script = join(import.meta.dir, "../support/pymodbus_client.py");
  const ask = (...requests) => Bun.$`${process.env.TEST_PYTHON} ${script} ${port} ${JSON.stringify(requests)}`.json();
  return { box, device, port, ask, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

/** A bare connection, and what has come of it. */
function dial(port) {
  const socket = connect(port, "127.0.0.1").on("error", () => {});
  const heard = { socket, bytes: Buffer.alloc(0), isClosed: false };
  socket.on("data", (bytes) => Object.assign(heard, { bytes: Buffer.concat([heard.bytes, bytes]) }));
  socket.on("close", () => Object.assign(heard, { isClosed: true }));
  return heard;
}

test("pymodbus reads and writes each of its types, in both orders of words", async () => {
  const values = {
    INT16: -5,
    UINT16: 65_000,
    INT32: -70_000,
    UINT32: 4e9,
    INT64: -5e12,
    UINT64: 5e12,
    FLOAT32: 1.5,
    FLOAT64: -0.1,
  };
  const cases = Object.entries(values).flatMap(([type, value], at) =>
    Object.entries({ ABCD: "big", CDAB: "little" }).map(([order, words], second) => ({
      ...{ name: `${type}_${order}`.toLowerCase(), type, value, order, words },
      ...{ address: at * 10 + second * 4, count: Number(type.slice(-2)) / 16 },
    })),
  );
  const points = Object.fromEntries(
    cases.map(({ name, address, type, order }) => [name, holding(address, { type: type.toLowerCase(), order })]),
  );
  await using site = await serving(
    points,
    OPERATOR,
    Object.fromEntries(cases.map(({ name }) => [name, { initial: 0, write: {} }])),
  );
  const written = await site.ask(
    ...cases.map(({ address, value, type, words }) => ["write_registers", address, value, type, words]),
  );
  expect(new Set(written)).toEqual(new Set(["done"]));
  const wanted = cases.map(({ value }) => value);
  expect((await site.box.json("read", ...Object.keys(points))).result.map(({ value }) => value)).toEqual(wanted);
  expect(
    await site.ask(
      ...cases.map(({ address, count, type, words }) => ["read_holding_registers", address, count, type, words]),
    ),
  ).toEqual(wanted);
});

test("a block has swapped bytes, digits, texts, states, shared bits and gaps", async () => {
  const virtual = {
    ...{ a: { initial: 0x01020304 }, b: { initial: 0x01020304 }, digits: { initial: 1234 }, note: { initial: "Hi" } },
    ...{ lit: { initial: true }, hot: { initial: true } },
  };
  const points = {
    a: holding(0, { type: "uint32", order: "BADC" }),
    b: holding(2, { type: "uint32", order: "DCBA" }),
    digits: holding(5, { type: "bcd" }),
    note: holding(6, { type: "string", length: 1 }),
    door: holding(7, { states: { 5: "locked", 9: "unlocked" } }),
    lit: holding(8),
    hot: holding(8, { bit: 3 }),
    rack3_temp: holding(9, { scale: 0.1 }),
    pump: { table: "discrete", address: 2 },
  };
  await using site = await serving(points, {}, virtual);
  expect(
    await site.ask(["read_holding_registers", 0, 11], ["read_discrete_inputs", 0, 3], ["read_input_registers", 0, 5]),
  ).toEqual([[0x0201, 0x0403, 0x0403, 0x0201, 0, 0x1234, 0x4869, 5, 9, 305, 0], [false, false, false], "exception 2"]);
  expect((await site.box.run("modbus-map")).stdout).toContain(
    '"rack3_temp","Rack 3 temperature","holding",9,"400010",1,"uint16",,"ABCD",0.1,0,"°C",,"read","exception 4"',
  );
});

test("a value that is bad, or too large for its type, is never served as a number", async () => {
  const virtual = { as_float: { value: "rack3_temp" }, plain: { value: "rack3_temp" }, large: { initial: 70_000 } };
  const points = {
    rack3_temp: holding(0, { type: "int16", invalid: [0x8000] }),
    as_float: holding(1, { type: "float32" }),
    plain: holding(3),
    large: holding(4),
  };
  await using site = await serving(points, {}, virtual);
  site.device.input.set(1, 0x8000);
  await until(async () => (await site.box.json("read", "plain")).result[0].quality === "bad");
  const read = (...asked) => ["read_holding_registers", ...asked];
  expect(await site.ask(read(0, 1), read(1, 2, "FLOAT32"), read(3, 1), read(0, 4), read(4, 1))).toEqual([
    [0x8000],
    "NaN",
    ...Array(3).fill("exception 4"),
  ]);
});

test("a write passes the gate, and each refusal is an exception that writes nothing", async () => {
  const points = {
    ...{ fan1_speed: holding(0), rack3_fan: holding(1), door: holding(2), rack3_temp: holding(4) },
    ...{ wide: holding(6, { type: "uint32" }), pump: { table: "coil", address: 0 } },
  };
  await using site = await serving(points, OPERATOR, { wide: { initial: 0, write: {} } });
  const refused = [
    [["write_register", 0, 140], 3],
    [["write_registers", 0, [50, 140]], 3],
    [["write_register", 2, 1], 4],
    [["write_registers", 1, [50, 1]], 4],
    [["write_register", 2, 7], 3],
    [["write_register", 3, 1], 2],
    [["write_register", 4, 1], 2],
    [["write_register", 7, 1], 2],
  ];
  expect(await site.ask(...refused.map(([request]) => request))).toEqual(
    refused.map(([, code]) => `exception ${code}`),
  );
  expect(site.device.writes()).toEqual([]);
  expect((await site.box.json("approvals")).result).toEqual([]);
  expect(
    await site.ask(["write_registers", 0, [50, 60]], ["write_coil", 0, true], ["write_coils", 0, [false]]),
  ).toEqual(Array(3).fill("done"));
  expect(site.device.writes()).toEqual([
    [0, 50],
    [1, 60],
    [0, 0xff00],
    [0, 0],
  ]);
  expect((await site.box.json("audit")).result.at(-1)).toMatchObject({
    who: "127.0.0.1",
    channel: "modbus",
    status: "done",
  });
  await site.box.run("estop");
  expect(await site.ask(["write_coil", 0, true])).toEqual(["exception 4"]);
});

test("a stray bit moves no switch, and two that lock each other out aren't half written", async () => {
  const locking = (other) => ({ initial: false, write: { safe: false, interlock: `not ${other}` } });
  const points = { lit: holding(0), forward: { table: "coil", address: 0 }, reverse: { table: "coil", address: 1 } };
  await using site = await serving(points, OPERATOR, {
    lit: { initial: true, write: {} },
    forward: locking("reverse"),
    reverse: locking("forward"),
  });
  const asked = [
    ["write_register", 0, 256],
    ["read_holding_registers", 0, 1],
    ["write_coils", 0, [true, true]],
    ["read_coils", 0, 2],
    ["write_coils", 0, [true, false]],
  ];
  expect(await site.ask(...asked)).toEqual(["exception 3", [1], "exception 4", [false, false], "done"]);
});

test("by default it takes no write, and it drops garbage and a client too many", async () => {
  await using site = await serving({ fan1_speed: holding(0) }, {});
  expect(await site.ask(["write_register", 0, 50])).toEqual(["exception 1"]);
  const garbage = dial(site.port);
  garbage.socket.write("GET / HTTP/1.1\r\n\r\n");
  await until(() => garbage.isClosed);
  const clients = async () => (await site.box.json("status")).result.modbus_server.clients;
  await until(async () => (await clients()) === 0);
  const many = Array.from({ length: 17 }, () => dial(site.port));
  await until(() => many.some(({ isClosed }) => isClosed));
  expect(await clients()).toBe(16);
  const kept = many.find(({ isClosed }) => !isClosed);
  // Two requests in three pieces, of which the second is of an unknown function.
  for (const piece of ["00010000", "00060103000000010002", "00000002012b"])
    kept.socket.write(Buffer.from(piece, "hex"));
  await until(() => kept.bytes.length === 20);
  expect(kept.bytes.toString("hex")).toBe("000100000005010302002800020000000301ab01");
  expect((await site.box.json("doctor")).result.checks.find(({ check }) => check === "modbus").status).toBe("ok");
  for (const { socket } of many) socket.destroy();
});

test("a client that allow doesn't name gets no answer", async () => {
  await using site = await serving({ fan1_speed: holding(0) }, { allow: ["127.0.0.2"] });
  const client = dial(site.port);
  client.socket.write(Buffer.from("000100000006010300000001", "hex"));
  await until(() => client.isClosed);
  expect(client.bytes).toHaveLength(0);
});

test.each([
  [{ role: "operator" }, "needs allow"],
  [{ points: { temp: holding(0, { invalid: [99_999] }) } }, "must fit the type"],
  [{ allow: ["10.0.0.0/33"] }, "must be an address"],
  [{ points: { tmep: holding(0) } }, "Did you mean temp"],
  [{ points: { temp: holding(0, { type: "float32" }), level: holding(1) } }, "overlaps temp"],
  [{ points: { temp: { table: "coil", address: 0 } } }, "is a number, and these keys would serve a boolean"],
])("%j is refused", (modbus_server, message) => {
  expect(problemsOf({ modbus_server })).toContain(message);
});
