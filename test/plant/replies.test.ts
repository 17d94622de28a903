import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { ConfigDocument } from "../../src/config/document.ts";
import { report } from "../../src/drivers/driver.ts";
import { BlockDecoder } from "../../src/drivers/modbus/decoder.ts";
import { configurePoint } from "../../src/drivers/modbus/point-config.ts";
import { Plant } from "../../src/plant/plant.ts";
import { quietServices, TestClock } from "../support/clock.ts";
import { BAD } from "../support/simulated.ts";

const document = ConfigDocument.of("config.yaml", "{}", () => undefined);
const members = Object.entries({
  temp: { address: 0, type: "int16", invalid: [BAD] },
  level: { address: 1 },
  wide: { address: 3, type: "uint32" },
  flag: { address: 3, bit: 1 },
  amps: { address: 5, scale_factor: 6 },
}).map(([name, keys]) =>
  configurePoint(name, { device: "plc", pollMs: 1000, slackMs: 200 }, { table: "input", ...keys }, document, []),
);
const points = members.map(({ point }) => point);
const names = members.map(({ point }) => point.name);

/** A plant with all that can be seen of it. */
function rig(reporterOf) {
  const clock = new TestClock();
  const plant = new Plant(points, quietServices(clock));
  const [recorded, judged, heard] = [new Map(), new Map(), []];
  plant.recorders.push((name, value) => recorded.set(name, value));
  plant.startSweeping();
  const reply = reporterOf(plant);
  const steps = {
    reply,
    wait: (ms) => clock.advance(ms),
    bad: (name) => plant.reportBad(name, "lost"),
    readBack: (name) => plant.report(name, 7),
    watch: (name) => plant.watch(name, (value) => heard.push(`${name} ${value}`)),
    judge(name) {
      judged.set(name, plant.value(name));
      plant.watch(name, (value) => judged.set(name, value), "changes");
    },
    derive: (name) => plant.derive([name], { depth: 0, compute: () => heard.push(`from ${name}`) }),
    disable: (isOut) => plant.setOutOfService(() => isOut),
    redefine: (name) => plant.configure(points, new Set([name])),
    forget() {
      recorded.clear();
      plant.resample();
    },
  };
  const seen = () => ({
    readings: names.map((name) => [plant.reading(name), plant.ageMs(name), plant.readBack(name)]),
    recorded,
    judged,
    heard: heard.splice(0).sort(),
  });
  return { steps, seen };
}

test("to decode only what changed can't be told from decoding all", async () => {
  const registers = fc.array(fc.constantFrom(0, 0, 0, 0, 0, 2, BAD), { minLength: 7, maxLength: 7 });
  const step = fc.oneof(
    { weight: 6, arbitrary: fc.tuple(fc.constant("reply"), registers) },
    { weight: 4, arbitrary: fc.tuple(fc.constant("wait"), fc.constantFrom(100, 1000, 3000, 5000)) },
    {
      weight: 3,
      arbitrary: fc.tuple(
        fc.constantFrom("bad", "readBack", "watch", "judge", "derive", "redefine", "forget"),
        fc.constantFrom(...names),
      ),
    },
    fc.tuple(fc.constant("disable"), fc.boolean()),
  );
  const agrees = async (history) => {
    const sparing = rig((plant) => {
      const decoder = new BlockDecoder(members, 0, plant);
      return (given) => decoder.report(given);
    });
    const plain = rig(
      (plant) => (given) =>
        plant.together(() => {
          for (const { point, codec, own } of members) report(plant, point, codec.decode(given, own.address));
        }),
    );
    for (const [kind, given] of history) {
      for (const { steps } of [sparing, plain]) await steps[kind](given);
      expect(sparing.seen()).toEqual(plain.seen());
    }
  };
  await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 40 }), agrees), {
    seed: 1,
    numRuns: 200,
  });
});

test("a reply that is as before reaches no recorder, and keeps its points fresh", async () => {
  const clock = new TestClock();
  const plant = new Plant(points, quietServices(clock));
  const decoder = new BlockDecoder(members, 0, plant);
  const recorded = [];
  decoder.report([1, 2, 3, 0, 0, 5, 0]);
  plant.recorders.push((name) => recorded.push(name));
  await clock.advance(60_000);
  decoder.report([1, 2, 3, 0, 0, 5, 1]);
  expect(recorded).toEqual(["amps"]);
  expect(plant.reading("temp")).toMatchObject({ value: 1, quality: "good" });
});

test("a watcher of changes hears nothing of a repeat, until another wants every sample", () => {
  const plant = new Plant(points, quietServices(new TestClock()));
  const decoder = new BlockDecoder(members, 0, plant);
  const heard = [];
  const poll = (...levels) => {
    for (const level of levels) decoder.report([1, level, 3, 0, 0, 5, 0]);
    return heard.splice(0);
  };
  plant.watch("level", (value) => heard.push(value), "changes");
  expect(poll(2, 2, 3, 3)).toEqual([2, 3]);
  plant.watch("level", () => heard.push("sample"));
  expect(poll(3, 3).filter((one) => one === "sample")).toHaveLength(2);
});
