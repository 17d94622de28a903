// Good input, mangled, for each parser of our own. TEST_RUNS makes it longer.
import { expect, setDefaultTimeout, test } from "bun:test";
import * as fc from "fast-check";
import { parseReply } from "../src/agent/reply/parse.ts";
import { Failure } from "../src/base/errors.ts";
import { atOnce } from "../src/base/slices.ts";
import { importRegisterList } from "../src/commissioning/import/register-list.ts";
import { samplesIn } from "../src/commissioning/log/samples.ts";
import { compile } from "../src/conditions/compile.ts";
import { ExpressionError } from "../src/conditions/parse.ts";
import { encodeFrame, FrameReader } from "../src/drivers/mcu/frames.ts";
import { findReply } from "../src/drivers/modbus/rtu.ts";
import { availabilityIn, keysOf, readPayload, valueAt } from "../src/drivers/mqtt/payload.ts";
import { configOf, roomConfig } from "./support/home.ts";
import { MODEL_REPLIES } from "./support/model-replies.ts";
import { rtuBus, withCrc } from "./support/rtu-bus.ts";

const payloadOf = (text) => atOnce(readPayload(text, true));

const TIMES = Number(process.env.TEST_RUNS ?? 1);
setDefaultTimeout(TIMES * 60_000);
const runs = (usual) => ({ seed: 10, numRuns: usual * TIMES });
/** A CRC of 16 bits lets one mangled frame in 65,536 through. At the usual length, none may pass. */
const mayPassCrc = (usual) => Math.floor((usual * TIMES) / 65_536);
const AWKWARD = [
  "\0",
  "\n",
  '"',
  "{",
  "}",
  "[",
  "(",
  "\\",
  ",",
  "-",
  "1e999",
  "__proto__",
  "constructor",
  "\u202e",
  "温",
];

function mangled(...samples) {
  const piece = fc.oneof(fc.uint8Array({ maxLength: 4 }), fc.constantFrom(...AWKWARD).map(Buffer.from));
  const edit = fc.tuple(fc.nat(), fc.nat(6), piece, fc.constantFrom(1, 1, 1, 1, 2, 300));
  return fc.tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 4 })).map(([sample, edits]) =>
    edits.reduce((bytes, [place, cut, put, times]) => {
      const at = place % (bytes.length + 1);
      return Buffer.concat([bytes.subarray(0, at), ...Array(times).fill(put), bytes.subarray(at + cut)]);
    }, Buffer.from(sample)),
  );
}

test("serial lines: a mangled one gives no other checked frame, and the next line is read", () => {
  const [sent, next] = [{ id: 7, op: "adc_read", pin: 34, value: 1234, result: "ok" }, { event: "boot" }];
  let passed = 0;
  const property = fc.property(mangled(encodeFrame(sent, true)), fc.nat(60), (bytes, split) => {
    const reader = new FrameReader();
    const pieces = [bytes.subarray(0, split), bytes.subarray(split), Buffer.from("\n"), encodeFrame(next, true)];
    const checked = pieces.flatMap((piece) => [...reader.push(piece)]).filter((frame) => frame.checked);
    expect(checked.at(-1).fields).toEqual(next);
    if (checked.length > 2 || (checked.length === 2 && !Bun.deepEquals(checked[0].fields, sent))) passed++;
  });
  fc.assert(property, runs(3000));
  expect(passed).toBeLessThanOrEqual(mayPassCrc(3000));
});

test("RTU frames: what is taken for the reply is the reply", () => {
  const [request, reply] = [withCrc([1, 3, 0, 10, 0, 2]), withCrc([1, 3, 4, 1, 131, 2, 9])];
  let passed = 0;
  const property = fc.property(mangled(reply, Buffer.concat([request, reply])), fc.boolean(), (bytes, echoed) => {
    if (!(findReply(bytes, request, echoed) ?? reply).equals(reply)) passed++;
  });
  fc.assert(property, runs(5000));
  expect(passed).toBeLessThanOrEqual(mayPassCrc(5000));
});

test("TCP frames: a mangled reply is a value or a named failure, and the device is read again after it", async () => {
  const property = fc.asyncProperty(mangled(Buffer.from([0, 0, 0, 5, 1, 3, 2, 0, 7])), async (bytes) => {
    using rig = await rtuBus(
      { plc: { points: { p: { table: "holding", address: 0 } } } },
      { url: "tcp://127.0.0.1:1", holding: { 0: 7 } },
    );
    rig.intercept = (request) => rig.requests.length === 1 && rig.sendAfter(1, request.answer().subarray(0, 2), bytes);
    const first = await rig.read("p");
    expect(first instanceof Failure || first === null || Number.isInteger(first)).toBe(true);
    const later = [];
    for (let tries = 0; tries < 2; tries++) later.push(await rig.clock.advance(5000).then(() => rig.read("p")));
    expect(later.at(-1)).toBe(7);
    expect(later.filter((one) => one !== 7 && !(one instanceof Failure))).toEqual([]);
  });
  await fc.assert(property, runs(150));
});

test("conditions: refused in words, or compiled to something that gives no NaN", () => {
  const scope = {
    points: new Map([
      ["a", { type: "number" }],
      ["door", { type: "text", states: ["shut"] }],
    ]),
    alarms: new Set(["hot"]),
  };
  const reader = {
    value: (name) => ({ a: 7, door: "shut" })[name],
    ageSeconds: () => 1,
    isActive: () => true,
    today: () => ({ minute: 0, weekday: 1 }),
  };
  const samples = [
    'not (a + 1.5) / 2 >= -3 and door == "shut"',
    'active(hot) or between("22:00", "06:00") or age(a) > "1m"',
    "abs(a % 3) * min(a, 2)",
  ];
  const property = fc.property(mangled(...samples), (bytes) => {
    try {
      const result = compile(String(bytes), scope).evaluate(reader);
      return typeof result !== "number" || Number.isFinite(result);
    } catch (error) {
      return error instanceof ExpressionError;
    }
  });
  fc.assert(property, runs(5000));
});

test("model replies: always an answer, a call or a rejection", () => {
  const property = fc.property(mangled(...MODEL_REPLIES.map(({ content }) => content)), (bytes) => {
    const reply = parseReply({ text: String(bytes), calls: [], whole: true }, ["read_point", "write_point"]);
    expect(["answer", "call", "invalid"]).toContain(reply.kind);
  });
  fc.assert(property, runs(3000));
});

test("register lists: refused in words, or points with real addresses and scales", () => {
  const samples = [
    "Address,Name,Type,Scale,Unit\n0,Voltage,uint16,0.1,V\n0x10,Power,float32,1,kW\n20,Energy,int32,/100,kWh\n",
    '寄存器;名称;数据类型;单位\r\n40001;"温度";S16;0,1°C\r\n40002-40005;型号;string;\r\n40006.3;报警;bit;\r\n',
  ];
  const property = fc.property(mangled(...samples), fc.constantFrom("wire", "modicon"), (bytes, addressing) => {
    try {
      const { points } = importRegisterList(bytes, {
        addressing,
        table: "holding",
        order: "ABCD",
        scaling: "multiply",
      });
      return Object.values(points).every(
        ({ address, scale = 1 }) =>
          Number.isInteger(address) && address >= 0 && address < 2 ** 16 && Number.isFinite(scale) && scale !== 0,
      );
    } catch (error) {
      return error instanceof Failure;
    }
  });
  fc.assert(property, runs(1000));
});

test("paths: refused, or keys that find the value that they were put under", () => {
  const samples = ["ENERGY.Power", "$['probe-2'].watts", '{{ value_json["a b"][0] }}', "/a~1b/16.7.0"];
  const property = fc.property(mangled(...samples), (bytes) => {
    const keys = keysOf(String(bytes));
    if (!keys) return;
    expect(
      valueAt(
        keys.reduceRight((inner, key) => ({ [key]: inner }), 7),
        keys,
      ),
    ).toBe(7);
    expect(valueAt({}, keys)).toBeUndefined();
  });
  fc.assert(property, runs(3000));
});

test("MQTT messages: never a throw, and good JSON means what it says", () => {
  const samples = ['{"air":nan,"tank":62.5,"id":007,}\0ab', '{"a":[1,"x,]"],"alive":false}', "\x02 21,5 °C\r\n"];
  const property = fc.property(mangled(...samples), (bytes) => {
    const payload = payloadOf(String(bytes));
    expect([undefined, "online", "offline"]).toContain(availabilityIn(payload));
    if (payload.json === undefined) return;
    expect(payload.asTyped()).toBeDefined();
    expect(payloadOf(JSON.stringify(payload.json)).json).toEqual(JSON.parse(JSON.stringify(payload.json)));
  });
  fc.assert(property, runs(3000));
});

test("logs: refused in words, or changes in order with real times and values", () => {
  const { points } = configOf(roomConfig(1));
  const site = { inputs: points.filter(({ name }) => name === "rack3_temp"), points, timezone: "Europe/Berlin" };
  const samples = [
    "Datum;Zeit (UTC+1);rack3_temp\n;;°C\n25.10.2026;02:00;20,5\n25.10.2026;02:30;1.200,5\nSumme;;3\n",
    'entity_id,state,last_changed\nsensor.rack3_temp,"1,200.5","Oct 25, 2026 2:00 AM"\nsensor.rack3_temp,unknown,46320.5',
    "time,min,mean,max\n2026030314,1,2,3\n1772546700000,1,2,3\n13/03/26 14:00 +01:00,4,5,6\n",
  ];
  const property = fc.property(mangled(...samples), (bytes) => {
    try {
      const { changes } = samplesIn(String(bytes), site);
      return changes.every(
        ([wallMs, , value], at) =>
          wallMs >= (changes[at - 1]?.[0] ?? -1e8) && (value === null || Number.isFinite(value)),
      );
    } catch (error) {
      return error instanceof Failure;
    }
  });
  fc.assert(property, runs(1500));
});

test("configs: refused in words, or loaded", () => {
  const sample = `devices:
  plc:
    driver: modbus
    url: tcp://127.0.0.1:1
    points:
      a: &a { register: 012001, label: 007 }
      b: { <<: *a, register: 2, write: { safe: off, interlock: not a } }
alarms: { hot: { when: a and b, message: "{{a}}" } }
`;
  const property = fc.property(mangled(sample), (bytes) => {
    try {
      return Array.isArray(configOf(bytes).points);
    } catch (error) {
      return error.code === "invalid_config";
    }
  });
  fc.assert(property, runs(300));
});
