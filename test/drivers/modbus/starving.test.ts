import { expect, test } from "bun:test";
import { bench } from "../../support/simulated.ts";

test.each([
  ["ignores writes is still polled", ({ isWrite }) => isWrite && "lose", { value: 33, quality: "good" }],
  ["is silent has bad points, and not old ones", () => "lose", { quality: "bad" }],
])("under a stream of commands, a unit that %s", async (_, fault, reading) => {
  await using site = await bench();
  site.device.fault = fault;
  site.device.input.set(0, 33);
  let isOver = false;
  const insist = async (point) => {
    for (let turn = 0; !isOver; turn++) await site.call("write", { point, value: 50 + (turn % 40) });
  };
  const commands = [insist("fan"), insist("valve")];
  await site.pass(20);
  const seen = site.runtime.reflex.plant.reading("temp");
  isOver = true;
  await site.meanwhile(Promise.all(commands));
  expect(seen).toMatchObject(reading);
});
