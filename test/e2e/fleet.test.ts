import { afterAll, beforeAll, expect, test } from "bun:test";
import { installation } from "../support/binary.ts";
import { scriptedModel, write } from "../support/model-server.ts";
import { startBroker } from "../support/mosquitto.ts";
import { until } from "../support/waiting.ts";

const stack = new AsyncDisposableStack();
const boxes = {};
let model;
let broker;

// gw3 is a viewer to its peers, gw4 is permissive, gw5 is hot, and gw1 has a model.
beforeAll(async () => {
  broker = stack.use(await startBroker());
  const replies = [
    write("fan", 10),
    { name: "peer_read", arguments: { box: "gw5", point: "temp" } },
    "It is warm there.",
  ];
  model = stack.use(
    scriptedModel(...replies.map((reply) => (reply.name === "peer_read" ? JSON.stringify(reply) : reply))),
  );
  const start = async (number) => {
    const box = stack.use(
      installation({
        site: { name: `Hall ${number}` },
        ...(number === 1 && { model: model.ollama }),
        agent: { safety_level: number === 4 || number === 1 ? "permissive" : "strict" },
        devices: {
          own: {
            driver: "virtual",
            points: {
              temp: { initial: number === 5 ? 45 : 20, unit: "°C" },
              fan: { initial: 40, write: { min: 0, max: 100, safe: 100 } },
            },
          },
        },
        alarms: { hot: { point: "temp", above: 40 } },
        mqtt: {
          url: broker.url,
          topic: `plant/gw${number}`,
          role: number === 3 ? "viewer" : "operator",
          version: number % 2 ? 5 : "3.1.1",
        },
      }),
    );
    boxes[number] = Object.assign(box, { running: stack.use(await box.daemon()) });
  };
  await Promise.all(Array.from({ length: 10 }, (_, at) => start(at + 1)));
  for (const number of [1, 2, 4])
    await until(async () => (await boxes[number].json("fleet")).result.filter(({ online }) => online).length === 10);
});
afterAll(() => stack.disposeAsync());

const fanOf = async (number) => (await boxes[number].json("read", "fan")).result[0].value;
const ask = async (number, text) => (await boxes[number].json("ask", text)).result;

test("ten boxes announce themselves, and fleet lists them with their alarms", async () => {
  const { stdout } = await boxes[1].run("fleet");
  expect(stdout.trimEnd().split("\n")).toHaveLength(11);
  expect(stdout).toMatch(/gw5 +Hall 5 +[\d.]+ +[\da-f]{12} +online +hot\n/);
  expect((await broker.retained("plant/gw7/announce"))["plant/gw7/announce"].points).toEqual([
    { name: "temp", label: "temp", unit: "°C", writable: false },
    { name: "fan", label: "fan", unit: null, writable: true },
  ]);
});

test("a command goes to one, several or all, and each box's own role decides", async () => {
  const all = await boxes[1].json("fleet", "all", "write", "fan", "41", "--reason", "test");
  expect(all.exit).toBe(1);
  expect(all.result.flatMap(({ box, error }) => (error ? `${box} ${error.code}` : []))).toEqual(["gw3 forbidden"]);
  expect(await Promise.all([1, 3, 10].map(fanOf))).toEqual([41, 40, 41]);
  expect((await boxes[10].json("audit")).result.at(-1)).toMatchObject({
    who: expect.stringMatching(/@gw1$/),
    role: "operator",
    reason: "test",
  });
  expect((await boxes[1].run("fleet", "gw2,gw5", "read", "temp")).stdout).toMatch(
    /^gw2:\n.*\ntemp +20 °C.*\ngw5:\n.*\ntemp +45 °C/,
  );
  const slip = await boxes[1].json("fleet", "gw2,gw22", "write", "fan", "1");
  expect(slip.error.code).toBe("not_found");
  expect(await fanOf(2)).toBe(41);
});

test("a viewer gains no rights by going through a box", async () => {
  const heard = await broker.subscribe("plant/gw3/reply/fleet");
  await broker.publish("plant/gw3/cmd/fleet", {
    boxes: ["gw2"],
    command: "write",
    arguments: { point: "fan", value: 2, peer: { role: "admin" } },
  });
  expect((await heard.sees("plant/gw3/reply/fleet")).json.result[0].error.code).toBe("forbidden");
});

test("an agent asks a peer's agent, whose gate decides", async () => {
  expect((await ask(2, "what is temp on gw5?")).reply).toBe("gw5: temp is 45 °C.");
  expect((await ask(2, "set fan to 60 on gw4")).actions[0]).toMatchObject({ tool: "peer_order", status: "done" });
  expect((await ask(2, "gw3: set fan to 60")).actions[0].status).toBe("refused");
  const { reply, actions } = await ask(2, "tell gw6 to set fan to 60");
  expect(actions[0].status).toBe("pending");
  expect(await Promise.all([2, 3, 4, 6].map(fanOf))).toEqual([41, 40, 60, 41]);
  await boxes[2].json(.../`(fleet gw6 approve .*?)`/.exec(reply)[1].split(" "));
  expect(await fanOf(6)).toBe(60);
});

test("a model reads a peer's point, and can't write this box's in a peer's place", async () => {
  const { reply, actions } = await ask(1, "gw5 seems warm to me, so the fan should go to 10");
  expect(JSON.stringify(model.requests[0])).toContain("gw5 is another box. Its points: temp, fan");
  expect(actions).toMatchObject([{ tool: "peer_read", message: "gw5: temp is 45 °C." }]);
  expect(reply).toEqual(expect.stringContaining("It is warm there."));
  expect(await fanOf(1)).toBe(41);
});

test("agents don't talk in circles, pass a request on for ever, or stop each other", async () => {
  expect((await ask(2, "gw4: gw5: temp?")).reply).toBe("gw4: gw5: temp is 45 °C.");
  expect((await ask(2, "gw4: gw2: temp?")).reply).toEndWith("gw2 → gw4 → gw2.");
  expect((await ask(2, "gw4: gw1: gw5: temp?")).reply).toEndWith("gw2 → gw4 → gw1 → gw5.");
  expect((await boxes[2].json("ask", "gw4: emergency stop")).error.message).toContain("fleet gw4 estop");
  expect((await boxes[2].json("status")).result.stop).toBeFalsy();
  expect((await ask(2, "emergency stop, there is a fire at gw4")).reply).toContain("fleet gw4 estop");
  expect((await boxes[2].json("status")).result.stop).toBeTruthy();
  await boxes[2].json("estop-release");
});

test("a box that has died is listed as offline, and holds up no stop of the others", async () => {
  boxes[9].running.child.kill("SIGKILL");
  await until(async () => /gw9 +Hall 9 .* OFFLINE +unknown/.test((await boxes[1].run("fleet")).stdout));
  expect((await boxes[1].json("fleet", "gw9", "read")).result[0].error.code).toBe("peer_unavailable");
  const { result } = await boxes[1].json("fleet", "gw8,gw99,gw9,gw10", "estop");
  expect(result.map(({ ok, error }) => error?.code ?? ok)).toEqual([true, "not_found", "unknown", true]);
  expect((await boxes[1].run("fleet", "gw8")).stdout).toContain("STOPPED");
});

test("after a restart with no broker, all still means all, and the fleet works again once the broker is back", async () => {
  await broker.stop();
  boxes[2].running.child.kill("SIGTERM");
  await boxes[2].running.ended();
  stack.use(await boxes[2].daemon());
  const { exit, result } = await boxes[2].json("fleet", "all", "estop");
  expect(exit).toBe(1);
  expect(result.filter(({ ok }) => !ok)).toHaveLength(10);
  await broker.start();
  await until(async () => (await boxes[2].json("fleet", "gw7", "read")).exit === 0);
  expect((await boxes[2].json("fleet", "gw7", "estop")).exit).toBe(0);
});
