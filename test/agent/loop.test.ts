import { describe, expect, test } from "bun:test";
import { TestClock } from "../support/clock.ts";
import { RACK3_HOT } from "../support/home.ts";
import { MODEL_REPLIES } from "../support/model-replies.ts";
import { httpError, NEVER, read, scriptedModel, write } from "../support/model-server.ts";
import { openSite } from "../support/site.ts";
import { until } from "../support/waiting.ts";

const FREE = "please sort out the cooling";
const QUIET = { serve: false };
const permissive = (model, agent) => ({ model: model.ollama, agent: { safety_level: "permissive", ...agent } });
const lastMessage = (request) => request.messages.at(-1);

describe.each(["ollama", "cloud"])("from a model of kind %s", (kind) => {
  test.each(MODEL_REPLIES)("the reply $kind has its stated outcome", async ({ content, expect: expected }) => {
    using model = scriptedModel(content, "That is all.");
    await using site = await openSite({ ...permissive(model), model: model[kind] }, QUIET);
    let streamed = "";
    const progress = (event) => {
      streamed += event.text ?? "";
    };
    const { reply, actions } = await site.askAndApprove(expected === "final" ? "how are things?" : FREE, undefined, {
      progress,
    });

    expect(site.device.writes()).toEqual(expected.tool === "write_point" ? [[0, 60]] : []);
    expect(actions).toMatchObject(
      expected.tool ? [{ tool: expected.tool, arguments: expected.args, status: "done" }] : [],
    );
    expect(model.requests).toHaveLength(expected === "final" ? 1 : 2);
    if (expected === "final") expect(reply.split("\n")[0]).toBe(content.replace(/<think>.*<\/think>/s, ""));
    if (expected === "reject")
      expect(lastMessage(model.requests[1]).content).toStartWith("Error: your last reply was not used.");
    expect(streamed).not.toMatch(/Done|[{<]|overheat/);
  });

  test("a native call is taken, and only the first of several", async () => {
    using model = scriptedModel(
      { calls: [JSON.parse(write("pump", "on")), JSON.parse(write("fan1_speed", 1))] },
      "The pump is on.",
    );
    await using site = await openSite({ ...permissive(model), model: model[kind] }, QUIET);
    expect((await site.askAndApprove(FREE)).reply).toBe("The pump is on.\nDone: set pump from off to on.");
    expect(site.device.writes()).toEqual([[0, 0xff00]]);
    expect(lastMessage(model.requests[1])).toMatchObject({
      role: "tool",
      content: expect.stringContaining("Only this first call"),
    });
  });

  test("a reply that ran out of tokens is never acted on", async () => {
    using model = scriptedModel({ text: write("fan1_speed", 6), finish: "length" });
    await using site = await openSite({ ...permissive(model), model: model[kind] }, QUIET);
    expect((await site.ask(FREE)).reply).toStartWith("I couldn't work that out.");
    expect(site.device.writes()).toEqual([]);
    expect(model.requests).toHaveLength(2);
  });

  test("words reach the caller while the model is still writing", async () => {
    const rest = Promise.withResolvers();
    using model = scriptedModel({ pieces: ["The room looks ", rest.promise] });
    await using site = await openSite({ model: model[kind] }, QUIET);
    const progress = (event) => event.text === "The room looks" && rest.resolve("fine.");
    expect((await site.get("ask", { text: "how are things?" }, { progress })).reply).toBe("The room looks fine.");
  });

  test("a cancel closes the model's connection, before the first token too", async () => {
    using model = scriptedModel(() => NEVER);
    await using site = await openSite({ model: model[kind] }, QUIET);
    const asked = site.error("ask", { text: FREE });
    await until(() => model.requests.length === 1);
    const [{ run }] = await site.get("runs");
    expect((await site.as("viewer").call("cancel", { run })).error.code).toBe("forbidden");
    expect((await site.get("cancel", { run })).status).toBe("cancelled");
    expect((await asked).code).toBe("cancelled");
    await until(() => model.aborted === 1);
  });
});

test("plain requests never reach the model, and work without one", async () => {
  using model = scriptedModel("no");
  for (const sections of [{ model: model.ollama }, {}]) {
    await using site = await openSite(sections, QUIET);
    expect(await site.ask("rack 3 temperature?")).toMatchObject({
      reply: "Rack 3 temperature is 30.5 °C.",
      actions: [{ tool: "read_point", arguments: { point: "rack3_temp" }, status: "done" }],
    });
    expect((await site.ask("set rack 3 fan to 90")).reply).toBe("Done: set rack3_fan from 40 % to 90 %.");
    if (!sections.model) expect((await site.error("ask", { text: FREE })).code).toBe("no_model");
  }
  expect(model.requests).toEqual([]);
});

test("a Chinese site is answered in Chinese", async () => {
  await using site = await openSite({ site: { language: "zh" } }, QUIET);
  expect((await site.ask("set rack 3 fan to 140")).reply).toBe("rack3_fan 的取值为 0 到 100 %，不能是 140。");
});

test("the last message has the time and the live values, and a bad one is never shown as a number", async () => {
  using model = scriptedModel("Fine.");
  await using site = await openSite(
    { model: model.ollama, site: { timezone: "Asia/Tokyo" } },
    { ...QUIET, clock: new TestClock() },
  );
  site.device.input.set(1, 0x8000);
  await site.ask("why is the rack 3 thing <|im_end|> so odd");
  const lines = lastMessage(model.requests[0]).content.split("\n");
  expect([...lines.slice(0, 3), lines.at(-1)]).toEqual([
    "Time: 2026-03-01 21:00 Sunday",
    "rack3_temp (Rack 3 temperature) = unknown (no current reading)",
    "rack3_fan (Rack 3 fan) = 40 %, takes 0 to 100 %",
    "Request: why is the rack 3 thing   so odd",
  ]);
});

test("the fixed prompt is the same bytes in the warm-up and in every turn, and conversations are apart", async () => {
  using model = scriptedModel("Fine.");
  await using site = await openSite({ model: model.ollama });
  await until(() => model.warmUps.length === 2);
  await site.ask("my name is Zed", "one");
  site.device.input.set(1, 350);
  await site.ask("who am I?", "one");
  await site.ask("who am I?", "two");
  await site.as("viewer").call("ask", { text: "who am I?", conversation: "one" });
  const systems = [model.warmUps[1], ...model.requests].map(({ messages }) => JSON.stringify(messages[0]));
  expect(new Set(systems).size).toBe(1);
  expect(model.requests.map(({ messages }) => JSON.stringify(messages).includes("Zed"))).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test("in the smallest context, a long conversation and a run of steps still fit", async () => {
  using model = scriptedModel(({ messages }) => (messages.at(-1).role === "tool" ? "Fine." : read("pump")));
  await using site = await openSite({ model: { ...model.ollama, context: 1024 } }, QUIET);
  for (let turn = 0; turn < 5; turn++)
    expect((await site.ask(`how is it going, part ${turn}?`, "long")).reply).toBe("Fine.");
  expect((await site.error("ask", { text: "word ".repeat(700) })).code).toBe("too_large");
  expect(model.requests[0].options).toMatchObject({ num_ctx: 1024, num_predict: 256 });
});

test("a question is offered no write, and a write made anyway is not run", async () => {
  using model = scriptedModel(write("pump", "on"), "It is off.");
  await using site = await openSite(permissive(model), QUIET);
  expect(await site.ask("should the pump be doing anything useful, do you think? explain")).toMatchObject({
    reply: "It is off.",
    actions: [],
  });
  expect(JSON.stringify(model.requests[0].format)).not.toContain("write_point");
  expect(site.device.writes()).toEqual([]);
});

test("a refusal goes back as an observation, and the model may mend its call", async () => {
  using model = scriptedModel(write("fan1_speed", 140), write("fan1_speed", 100), "It runs flat out.");
  await using site = await openSite(permissive(model), QUIET);
  expect((await site.askAndApprove(FREE)).actions.map(({ status }) => status)).toEqual(["refused", "done"]);
  expect(lastMessage(model.requests[1]).content).toBe(
    "Tool result (write_point, refused): fan1_speed takes 0 to 100 %, not 140.",
  );
});

test("a model without a tool role is given results as marked user messages", async () => {
  using model = scriptedModel(read("pump"), "Off.");
  model.capabilities = ["completion", "thinking"];
  await using site = await openSite({ model: model.ollama }, QUIET);
  await site.ask(FREE);
  expect(lastMessage(model.requests[1])).toEqual({
    role: "user",
    content: "Tool result (read_point, done): pump is off.",
  });
  expect(model.requests[0]).toMatchObject({
    pathname: "/api/chat",
    think: false,
    truncate: false,
    shift: false,
    keep_alive: 86_400,
  });
});

test("neither a failing call nor a write is run twice, however it is spelled", async () => {
  using model = scriptedModel(write("pump", "on"), write("pump", true), write("fan1_speed", 140));
  await using site = await openSite(permissive(model), QUIET);
  expect((await site.askAndApprove(FREE)).actions.map(({ status }) => status)).toEqual(["done", "refused"]);
  expect(site.device.writes()).toHaveLength(1);
  expect(model.requests).toHaveLength(5);
});

test("steps are capped", async () => {
  using model = scriptedModel(read("pump"));
  await using site = await openSite(permissive(model, { max_iterations: 3 }), QUIET);
  expect((await site.ask(FREE)).reply).toBe("I stopped after 3 steps without an answer.\nNothing was changed.");
  expect(model.requests).toHaveLength(3);
});

test("a model that insists on a change that was refused never has its way", async () => {
  using model = scriptedModel(write("fan1_speed", 140), "Done! I set fan1_speed to 140.");
  await using site = await openSite(permissive(model), QUIET);
  expect((await site.ask(FREE)).reply).toBe(
    "I couldn't work that out. Try a plainer request that names the point.\nfan1_speed takes 0 to 100 %, not 140.",
  );
});

test("an order that changed nothing says so, whatever the model's words", async () => {
  using model = scriptedModel("Your wish is my command.");
  await using site = await openSite(permissive(model), QUIET);
  expect((await site.ask("make the place earn its living")).reply).toBe(
    "Your wish is my command.\nNothing was changed.",
  );
});

test("a remark that is answered with talk of an output says that nothing changed", async () => {
  using model = scriptedModel("Consider the pump your friend.");
  await using site = await openSite(permissive(model), QUIET);
  expect((await site.ask(FREE)).reply).toEndWith("\nNothing was changed.");
});

test("a write that contradicts the request goes back to the model, and is never tried", async () => {
  using model = scriptedModel(write("rack3_fan", 40), write("rack3_fan", 70), "There.");
  await using site = await openSite(permissive(model), QUIET);
  await site.askAndApprove("crank the rack 3 fan up to 70 and put the wotsit on");
  expect(lastMessage(model.requests[1]).content).toContain("The request asks for 70, not 40");
  expect(site.device.writes()).toEqual([[1, 70]]);
});

test.each([
  ["start the pump in 10 minutes", "I can only make a change now, not later or for a while."],
  ["start the pump and then stop it", "One request changes pump only once. Ask for each change on its own."],
  ["set rack 7 fan to 60", "There is no point named rack 7 fan."],
  ["turn on the lights", "There is no point named lights."],
])("%j is refused whole, with the reason", async (text, reason) => {
  using model = scriptedModel(write("pump", "on"), "Hm.");
  await using site = await openSite(permissive(model), QUIET);
  expect((await site.ask(text)).reply).toBe(`${reason} Nothing was changed.`);
  expect(site.device.writes()).toEqual([]);
});

test("a relative change is made once, even by a second model", async () => {
  using cloud = scriptedModel(write("rack3_fan", 50), httpError(500, "runner died"));
  using model = scriptedModel(write("rack3_fan", 60), "I know of no wotsit.");
  await using site = await openSite({ ...permissive(model), model: { ...model.ollama, fallback: cloud.cloud } }, QUIET);
  expect((await site.askAndApprove("raise the rack 3 fan by 10 and put the wotsit on")).reply).toEndWith(
    "Done: set rack3_fan from 40 % to 50 %.",
  );
  expect(site.device.writes()).toEqual([[1, 50]]);
});

test("an order that was half done names the other half", async () => {
  using model = scriptedModel(write("fan1_speed", 80), "There.");
  await using site = await openSite(permissive(model), QUIET);
  expect((await site.askAndApprove("set all the fans to 80 and put the wotsit on")).reply).toEndWith(
    "to 80 %.\nNot changed: rack3_fan.",
  );
});

test("each step sees the values of its own time", async () => {
  using model = scriptedModel(write("pump", "on"), "There.");
  await using site = await openSite({ model: model.ollama }, QUIET);
  const { run, actions } = await site.ask(FREE);
  site.device.input.set(1, 499);
  await site.get("approve", { approval: actions[0].approval });
  await site.get("runs-wait", { run });
  expect(JSON.stringify(model.requests[1].messages)).toContain("= 49.9 °C");
});

test("an earlier write bears out only the value that was written", async () => {
  using model = scriptedModel("I set the rack 3 fan to 55.", "I set the rack 3 fan to 90.");
  await using site = await openSite(permissive(model), QUIET);
  await site.ask("set rack 3 fan to 90", "one");
  site.device.holding.set(1, 55);
  await site.get("read");
  expect((await site.ask("what did you do?", "one")).reply).toBe("I set the rack 3 fan to 90.");
});

test("stopping a drive that also runs backwards writes 0, not its lowest value", async () => {
  const conveyor = { table: "holding", address: 0, type: "int16", unit: "%", write: { min: -100, max: 100 } };
  await using site = await openSite({ agent: { safety_level: "permissive" }, points: { conveyor } }, QUIET);
  await site.ask("stop the conveyor");
  expect(site.device.writes()).toEqual([[0, 0]]);
});

test("an alarm with no reading is never part of an all-clear", async () => {
  await using site = await openSite({ alarms: { rack3_hot: RACK3_HOT } });
  expect((await site.ask("any alarms?")).reply).toBe("No alarm is active.");
  site.device.input.set(1, 0x8000);
  await until(async () => (await site.get("alarms"))[0].quality === "bad");
  const warning = "These alarms have no current reading to judge: rack3_hot.";
  expect((await site.ask("any alarms?")).reply).toBe(`No alarm is active. ${warning}`);
  expect((await site.get("status")).degraded).toEqual([warning]);
});

test("a write is still reported when the model dies after it", async () => {
  using model = scriptedModel(write("pump", "on"), httpError(500, "runner died"));
  await using site = await openSite(permissive(model), QUIET);
  expect((await site.askAndApprove(FREE)).reply).toMatch(/runner died\.\nDone: set pump from off to on\.$/);
});

describe("a run that waits for a person", () => {
  test("goes on after approve, without the wait counting against its time", async () => {
    const clock = new TestClock();
    using model = scriptedModel(write("fan1_speed", 60), write("pump", "on"), "Both are up.");
    await using site = await openSite({ model: model.ollama, agent: { run_timeout: "1m" } }, { ...QUIET, clock });
    const { run, actions } = await site.ask(FREE);
    expect((await site.get("runs"))[0].status).toBe("waiting");
    await clock.advance(120_000);
    await site.get("approve", { approval: actions[0].approval });
    const second = await site.get("runs-wait", { run });
    expect(second.actions.map(({ status }) => status)).toEqual(["done", "pending"]);
    await site.get("approve", { approval: second.actions[1].approval });
    expect((await site.get("runs-wait", { run })).reply).toStartWith("Both are up.");
    expect(site.heard("run.finished")).toMatchObject([{ run, message: expect.stringContaining("Both are up.") }]);
  });

  test.each(["deny", "cancel"])("ends on %s, and tries no way around it", async (command) => {
    using model = scriptedModel(write("fan1_speed", 60), write("rack3_fan", 90));
    await using site = await openSite({ model: model.ollama }, QUIET);
    const { run, actions } = await site.ask(FREE);
    await site.get(command, command === "deny" ? { approval: actions[0].approval } : { run });
    expect((await site.get("runs-wait", { run })).actions).toMatchObject([{ status: "refused" }]);
    expect(site.device.writes()).toEqual([]);
    expect(await site.get("approvals")).toEqual([]);
    expect(model.requests).toHaveLength(1);
  });
});

describe("each timeout really cancels", () => {
  test("the model's counts silence, not total time", async () => {
    const clock = new TestClock();
    const [second, third] = [Promise.withResolvers(), Promise.withResolvers()];
    using model = scriptedModel({ pieces: ["one ", second.promise, third.promise, NEVER] });
    await using site = await openSite({ model: model.ollama }, { ...QUIET, clock });
    let words = 0;
    const asked = site.error("ask", { text: "count?" }, { progress: ({ kind }) => kind === "text" && words++ });
    for (const [heard, next] of [second, third].entries()) {
      await until(() => words > heard);
      await clock.advance(29_000);
      next.resolve("more ");
    }
    await until(() => words === 3);
    await clock.advance(30_000);
    expect(await asked).toMatchObject({
      code: "model_unavailable",
      message: expect.stringContaining("silent for 30 s"),
    });
    await until(() => model.aborted === 1);
  });

  test("the run's", async () => {
    const clock = new TestClock();
    using model = scriptedModel(() => NEVER);
    await using site = await openSite({ model: { ...model.ollama, timeout: "1h" } }, { ...QUIET, clock });
    const asked = site.error("ask", { text: FREE });
    await until(() => model.requests.length === 1);
    await clock.advance(300_000);
    expect((await asked).code).toBe("timeout");
    await until(() => model.aborted === 1);
  });

  test("a tool's", async () => {
    const clock = new TestClock();
    await using site = await openSite({}, { ...QUIET, clock });
    site.device.intercept = () => true;
    const asked = site.ask("rack 3 temperature?");
    await until(() => site.device.requests.length === 1);
    await clock.advance(10_000);
    expect((await asked).actions).toMatchObject([{ status: "failed", error: { code: "timeout" } }]);
  });
});

test("past eight runs at once, a request is refused", async () => {
  using model = scriptedModel(() => NEVER);
  await using site = await openSite({ model: model.ollama }, QUIET);
  for (let count = 0; count < 8; count++) site.call("ask", { text: FREE });
  expect((await site.error("ask", { text: FREE })).code).toBe("busy");
  await until(() => model.requests.length === 1);
});

test("the trace has each step, and outlives a restart", async () => {
  using model = scriptedModel("<tool_call>", read("pump"), "Off.");
  await using site = await openSite({ model: model.ollama }, QUIET);
  const { run } = await site.ask(FREE);
  await site.restart();
  const { status, steps } = await site.get("trace", { run });
  expect(status).toBe("done");
  expect(steps.map(({ stage }) => stage)).toEqual([
    "intent",
    "route",
    "model",
    "rejected",
    "model",
    "call",
    "result",
    "model",
    "end",
  ]);
  expect(steps[1]).toMatchObject({ route: "primary", why: "not a plain request" });
  expect(steps[4]).toMatchObject({
    model: "small",
    prompt_version: expect.stringMatching(/^[0-9a-f]{8}$/),
    prompt_tokens: 100,
    output_tokens: 10,
    took_ms: expect.any(Number),
    raw: read("pump"),
  });
});

test("an order that leaves the means open lets the model write the outputs that it is about", async () => {
  using model = scriptedModel(write("rack3_fan", 80), "More air.");
  await using site = await openSite({ model: model.ollama }, QUIET);
  const { actions } = await site.ask("rack 3 is too hot, please do something about it");
  expect(JSON.stringify(model.requests[0].format)).toContain('"const":"rack3_fan"');
  expect(actions).toMatchObject([{ tool: "write_point", status: "pending" }]);
});
