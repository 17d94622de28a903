import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { age, evict } from "../../src/tasks/ageing.ts";
import { Review, statementsIn } from "../../src/tasks/review.ts";
import { DAY_MS, learningSite } from "../support/learning.ts";
import { NEVER, scriptedModel } from "../support/model-server.ts";
import { HOT } from "../support/simulated.ts";
import { routine } from "../support/site-year.ts";
import { until } from "../support/waiting.ts";

const earlier = (model) =>
  model.requests
    .at(-1)
    .messages.slice(1, -1)
    .flatMap(({ content }) => /^Request: why (\w)/.exec(content)?.[1] ?? [])
    .join("");

test("a window grows by appending and sheds half at once, outlasts a restart, and ends after 30 idle minutes", async () => {
  using model = scriptedModel("Because.");
  await using site = await learningSite({ model: model.ollama, memory: { short_window: 4 } });
  const seen = [];
  for (const letter of "abcdefghi") {
    if (letter === "g") await site.restart();
    await site.ask(`why ${letter}?`, "one");
    seen.push(earlier(model));
  }
  expect(seen).toEqual(["", "a", "ab", "abc", "abcd", "de", "def", "defg", "gh"]);
  await site.as("operator").call("ask", { text: "why x?", conversation: "one" });
  expect(earlier(model)).toBe("");
  await site.pass(30 * 60);
  await site.ask("why j?", "one");
  expect(earlier(model)).toBe("");

  const listed = await site.get("conversations-list");
  expect(listed.map(({ who, turns, state }) => `${who} ${turns} ${state}`)).toEqual([
    "admin 1 open",
    "operator 1 ended",
    "admin 9 ended",
  ]);
  const { conversation } = listed[2];
  expect((await site.as("viewer").call("conversations-show", { conversation })).error.code).toBe("not_found");
  await site.ask("why k?", (await site.get("conversations-resume", { conversation })).name);
  expect(earlier(model)).toBe("fghi");
});

test("one that doesn't fit in memory comes back from disk", async () => {
  using model = scriptedModel("Because.");
  await using site = await learningSite({ model: model.ollama });
  await site.ask("why a?", "first");
  for (let name = 0; name < 33; name++) await site.ask("fan?", String(name));
  expect(site.siteMemory().conversations.live.size).toBe(32);
  await site.ask("why b?", "first");
  expect(earlier(model)).toBe("a");
});

test.each([
  ["By the way, the east valve feeds the boiler. What is the level?", ["the east valve feeds the boiler."]],
  ["Never start the pump before the valve is open", ["Never start the pump before the valve is open"]],
  ["备用泵在东侧机房。", ["备用泵在东侧机房。"]],
  ["It is too warm in the hall", []],
  ["The tank is full right now", []],
  ["Suppose the pump is dry.", []],
  ["Rack 3 is at 45 degrees.", []],
  ["The main valve is closed for the moment", []],
  ["set the fan to 60, the room is hot", []],
  ["is the east valve the one for the boiler?", []],
  ["thanks, that is all", []],
])("of %p, this is kept: %j", (request, expected) => {
  expect(statementsIn(request)).toEqual(expected);
});

test("when idle, facts leave the window for memory, a repeated correction becomes a note, and a procedure a draft", async () => {
  using model = scriptedModel("I see.");
  await using site = await learningSite({ model: model.ollama, memory: { short_window: 2 } });
  for (const text of ["The east valve feeds the boiler.", "fan?", "The west gate is rusty."]) await site.ask(text, "a");
  expect(await site.texts("fact")).toEqual([]);
  await site.rest();
  expect(await site.texts("fact")).toEqual(["The east valve feeds the boiler."]);
  for (const day of [1, 2, 3]) {
    expect((await site.texts("note")).length).toEqual(Number(day > 2));
    expect(await site.get("proposals-list")).toHaveLength(0);
    for (const text of ["how is the big one doing?", "no, I meant the pump", "set valve to 80", "start the pump"])
      await site.ask(text, `day${day}`);
    site.leap(DAY_MS);
    await site.rest();
  }
  expect(await site.texts("note")).toEqual([
    'After "how is the big one doing?", the operator has corrected: "I meant the pump"',
  ]);
  const [proposal] = await site.get("proposals-list");
  expect(proposal.text).toContain(
    '2. `write_point {"point":"valve","value":80}`\n3. `write_point {"point":"pump","value":true}`',
  );
});

test("after seven days a conversation is summarised and archived, and its real words are still found", async () => {
  await using site = await learningSite();
  for (const text of ["set valve to 73", "what is the level?"]) await site.ask(text, "a");
  const state = async () => (await site.get("conversations-list"))[0].state;
  site.leap(6 * DAY_MS);
  await site.rest();
  expect(await state()).toBe("ended");
  site.leap(2 * DAY_MS);
  await site.rest();
  expect(await state()).toBe("archived");
  expect(await site.texts("summary")).toEqual([
    "admin asked: set valve to 73; what is the level? Changed: valve = 73.",
  ]);
  expect(await site.siteMemory().store.run([["SELECT count(turn) AS raw FROM turns"]])).toEqual([{ raw: 0 }]);
  const { result } = await site.get("call", { tool: "conversation_search", arguments: { text: "level" } });
  expect(result).toMatchObject([{ request: "what is the level?", reply: "level is 50 %." }]);
});

test.each([
  ["an alarm", (site) => site.set("input", 0, 45)],
  ["a person", (site) => site.ask("fan?")],
])("a summary gives way to %s at once, and nothing is archived without one", async (_, disturb) => {
  using model = scriptedModel(
    NEVER,
    "The valve was set to 99.",
    "The operator set the valve to 73, and asked for the level.",
  );
  await using site = await learningSite({ model: { ...model.ollama, timeout: "1h" }, alarms: { hot: HOT } });
  for (const name of "ab") for (const text of ["set valve to 73", "what is the level?"]) await site.ask(text, name);
  site.leap(8 * DAY_MS);
  await until(async () => (await site.pass(20)) ?? model.requests.length > 0);
  await disturb(site);
  await until(() => model.aborted > 0);
  expect((await site.get("conversations-list")).map(({ state }) => state)).toEqual(["ended", "ended"]);
  await site.rest();
  expect(await site.texts("summary")).toEqual([
    expect.stringMatching(/^admin asked/),
    "The operator set the valve to 73, and asked for the level.",
  ]);
});

test("a busy year stays under the size cap, keeps its facts, and loses archives first", async () => {
  await using site = await learningSite({ memory: { max_mb: 2 } });
  const [siteMemory, { services }] = [site.siteMemory(), site.runtime];
  const { signal } = new AbortController();
  await site.get("memory-add", { text: "The spare fuses are in the blue cabinet" });
  let mostBytes = 0;
  for (let day = 0; day < 365; day++) {
    const events = Array.from({ length: 40 }, (_, at) => routine(day * 40 + at));
    await siteMemory.memories.add(events);
    const conversation = await siteMemory.conversations.open({ who: "a", channel: "test" }, `day${day}`);
    for (const { text } of events.slice(0, 4))
      siteMemory.conversations.add(conversation, {
        timeMs: services.clock.now(),
        role: "operator",
        request: `${text}?`,
        reply: text,
        actions: [],
        skills: [],
        messages: [],
        points: [],
        written: [],
      });
    site.leap(DAY_MS);
    await new Review(siteMemory, undefined, services).run(signal);
    await age(siteMemory, site.runtime.records.ages, undefined, signal, services);
    await evict(siteMemory, site.runtime.records.ages);
    mostBytes = Math.max(mostBytes, statSync(siteMemory.store.path).size);
  }
  expect(mostBytes).toBeWithin(1.5 * 2 ** 20, 2 * 2 ** 20);
  expect((await site.search("spare fuses"))[0]).toContain("blue cabinet");
  const [{ count, oldest }] = await siteMemory.store.run([
    ["SELECT count(*) AS count, min(time) AS oldest FROM memories WHERE kind = 'log'"],
  ]);
  expect(count).toBeGreaterThan(3000);
  expect(services.clock.now() - oldest).toBeGreaterThan(150 * DAY_MS);
  expect((await site.get("conversations-list", { limit: 1000 })).length).toBeLessThan(40);
  expect((await site.error("memory-add", { file: "big.txt", text: "word ".repeat(9000) })).code).toBe("too_large");
});
