import { describe, expect, test } from "bun:test";
import { localSession } from "../../src/channels/session.ts";
import { HOUSE, house } from "../support/house.ts";
import { scriptedModel, write } from "../support/model-server.ts";

const DOUBTFUL = "turn on the boiler like a champion";
const native = (...writes) => ({
  calls: writes.map(([point, value]) => ({ name: "write_point", arguments: { point, value } })),
});
const LEVELS = {
  permissive: [{ agent: { safety_level: "permissive" } }, HOUSE],
  "strict, inside write.auto": [
    { agent: { safety_level: "strict" } },
    { ...HOUSE, boiler: { ...HOUSE.boiler, write: { auto: true } } },
  ],
};

describe("a sentence that code doesn't wholly account for", () => {
  test("is read back with the words that weren't followed", async () => {
    await using site = await house();
    const { reply, actions } = await site.ask(DOUBTFUL, "a");
    expect(reply).toContain(`I didn't follow "champion". Shall I turn on Boiler?`);
    expect(actions).toMatchObject([{ tool: "write_point", status: "pending" }]);
    expect(await site.written()).toBe("");
  });

  test.each([
    ["yes", "boiler=true"],
    ["yes please", "boiler=true"],
    ["好的", "boiler=true"],
    ["no", ""],
    ["no // yes", ""],
    ["thanks // yes", ""],
    ["yes, but not now", ""],
    ["zone 1 temperature? // yes", ""],
    ["7", ""],
  ])("and then %p, writes %p", async (answer, written) => {
    await using site = await house();
    await site.talk(`${DOUBTFUL} // ${answer}`);
    expect(await site.written()).toBe(written);
  });

  test("is an ordinary approval, and under strict the only one", async () => {
    await using site = await house({ agent: { safety_level: "strict" } });
    const { run, actions } = await site.ask(DOUBTFUL, "a");
    await site.get("approve", { approval: actions[0].approval });
    expect((await site.get("runs-wait", { run })).actions).toMatchObject([{ status: "done" }]);
    expect(await site.written()).toBe("boiler=true");
  });

  test("numbers its close rivals, and a number takes that one alone", async () => {
    await using site = await house();
    expect(await site.talk("rouse the light")).toMatch(/Shall I turn on Attic light\? .*\(2\) turn on Cellar light/);
    await site.talk("2");
    expect(await site.written()).toBe("cellar_light=true");
    expect(await site.get("approvals")).toEqual([]);
  });

  test("is not answered after five minutes, or from another conversation", async () => {
    await using site = await house();
    await site.talk(DOUBTFUL);
    await site.call("ask", { text: "yes", conversation: "b" });
    await site.clock.advance(301_000);
    await site.talk("yes");
    expect(await site.written()).toBe("");
  });

  test.each(["mcp", "peer"])("gets no yes from a caller of kind %s", async (via) => {
    await using site = await house();
    const program = localSession(site.runtime, { who: "program", channel: "test", role: "admin", via });
    await site.talk(`${DOUBTFUL} // yes // 1`, program);
    expect(await site.written()).toBe("");
  });
});

describe.each(Object.keys(LEVELS))("under %s, a model's own call", (level) => {
  const [sections, points] = LEVELS[level];

  test.each([
    "turn on the boiler, no wait",
    "I wouldn't turn the boiler on",
    "den Boiler nicht einschalten",
    "n'allume pas le boiler",
    "it is freezing in this house",
  ])("writes nothing unasked after %p", async (text) => {
    using model = scriptedModel(native(["boiler", "on"]), "There.");
    await using site = await house({ ...sections, model: model.cloud }, points);
    await site.talk(text);
    expect(await site.written()).toBe("");
  });

  test("is written once the person has said yes", async () => {
    using model = scriptedModel(native(["boiler", "on"]), "There.");
    await using site = await house({ ...sections, model: model.cloud }, points);
    await site.talk("it is freezing in this house // yes");
    expect(await site.written()).toBe("boiler=true");
  });
});

test("of two calls that contradict each other, neither is run or offered", async () => {
  using model = scriptedModel(native(["boiler", "on"], ["boiler", "off"]), "I can't tell.");
  await using site = await house({ model: model.cloud });
  expect((await site.ask("it is freezing in this house")).actions).toEqual([]);
  expect(model.requests[1].messages.at(-1).content).toContain("contradict each other");
});

test("with native_tools, Ollama is sent the tools and no grammar", async () => {
  using model = scriptedModel(native(["boiler", "on"]), "There.");
  await using site = await house({ model: { ...model.ollama, native_tools: true } });
  expect((await site.askAndApprove("it is freezing in this house")).reply).toEndWith("set boiler from off to on.");
  const [first, second] = model.requests;
  expect(first.format).toBeUndefined();
  expect(first.tools.map((tool) => tool.function.name)).toEqual(["read_point", "write_point"]);
  expect(second.messages.at(-2).tool_calls).toHaveLength(1);
});

describe("the model as a chooser", () => {
  test("completes one of code's readings, which is then read back", async () => {
    using model = scriptedModel('"turn on Cellar light"');
    await using site = await house({ model: model.ollama });
    expect(await site.talk("rouse the light")).toContain("Shall I turn on Cellar light?");
    expect(model.requests[0].format.enum).toContain("turn on Attic light");
    expect(await site.written()).toBe("");
  });

  test.each([write("boiler", "on"), '"turn on Boiler"', "Zone 1 is fine."])("can't bring in %p", async (reply) => {
    using model = scriptedModel(reply);
    await using site = await house({ model: model.ollama });
    expect(await site.talk("rouse the light")).toContain("Shall I turn on Attic light?");
  });
});

describe("a model's answer goes back to it, and is never shown,", () => {
  test.each([
    ["with another point's number", "Zone 1 temperature is 24 °C.", "z1_temp is 18.5 °C, not 24"],
    ["with another unit", "Zone 1 temperature is 18.5 °F.", "z1_temp is 18.5 °C, not 18.5 °F"],
    ["about another point", "The mixer speed is 30 %.", "isn't about mixer_speed"],
    ["that the stop is engaged, by its short name", "The stop is engaged.", "not engaged"],
    ["that the stop is engaged, after another not", "Do not worry emergency stop is engaged.", "not engaged"],
    ["that the stop is engaged", "Emergency stop engaged. Everything is safe.", "not engaged"],
  ])("%s", async (_, wrong, reason) => {
    using model = scriptedModel(wrong, "Zone 1 temperature is 18.5 °C.");
    await using site = await house({ model: model.ollama });
    expect(await site.talk("should I worry about the zone 1 temperature?")).toBe("Zone 1 temperature is 18.5 °C.");
    expect(model.requests[1].messages.at(-1).content).toContain(reason);
  });

  test("with a number for something that the site doesn't measure", async () => {
    using model = scriptedModel("The pH of the water is 7.5.", "Nothing here measures that.");
    await using site = await house({ model: model.ollama });
    expect(await site.talk("what is the pH?")).toBe("Nothing here measures that.");
  });
});

test("a remembered fact that the model passes over is shown after its answer", async () => {
  using model = scriptedModel("Hard to say.", "Acme does.");
  await using site = await house({ model: model.ollama });
  await site.get("memory-add", { text: "Acme services the boiler" });
  expect((await site.ask("who services the boiler?")).reply).toEndWith("Acme services the boiler");
  expect((await site.ask("who services the boiler?")).reply).toBe("Acme does.");
});
