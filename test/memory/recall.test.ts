import { expect, test } from "bun:test";
import { chunksOf } from "../../src/memory/chunks.ts";
import { timingOf } from "../../src/memory/recall.ts";
import { scriptedEmbedder } from "../support/embedder.ts";
import { DAY_MS, lastMessage, learningSite } from "../support/learning.ts";
import { scriptedModel } from "../support/model-server.ts";
import { benchConfig, HOT } from "../support/simulated.ts";
import { until } from "../support/waiting.ts";

const add = async (site, ...texts) => {
  for (const text of texts) await site.get("memory-add", { text });
};

test("which rack had the temperature fault last time: a month and a restart later, with a model and with none", async () => {
  using model = scriptedModel("Rack 2.");
  const racks = {
    points: { rack2_temp: { table: "input", address: 1, label: "Rack 2 temperature" } },
    alarms: { rack3_hot: HOT, rack2_hot: { point: "rack2_temp", above: 60 } },
  };
  await using site = await learningSite(racks);
  await add(site, "The spare fuses are in the blue cabinet");
  for (const [address, value] of [
    [0, 45],
    [1, 70],
  ]) {
    await site.set("input", address, value);
    await site.get("log-add", { text: `Cleaned filter ${address}` });
    await site.set("input", address, 20);
    site.leap(DAY_MS);
  }
  site.leap(30 * DAY_MS);
  await site.restart();
  const question = "Which rack had the temperature fault last time?";
  expect((await site.ask(question)).reply).toMatch(/^From memory:\n\(2026-03-02 12:00\) ALARM rack2_hot/);
  expect((await site.texts("mend"))[0]).toEndWith(
    "It cleared after 1 s. Meanwhile: admin: Cleaned filter 0; rack3_hot: set fan from 40 to 100",
  );
  site.edit(benchConfig({ ...racks, model: model.ollama }));
  await site.restart();
  await site.ask(question);
  await site.ask("good morning, how are you?");
  const remembered = (at) =>
    lastMessage(model, at)
      .split("\n")
      .filter((line) => line.startsWith("Remembered"));
  expect(remembered(0)).toHaveLength(3);
  expect(remembered(0)[0]).toStartWith("Remembered (2026-03-02 12:00) ALARM rack2_hot");
  expect(remembered(0).join()).not.toContain("fuses");
  expect(remembered(1)).toEqual([]);
});

test.each([
  ["rack three", "Rack3 got a new door"],
  ["which fuse was replaced?", "Replacing the fuses took an hour"],
  ["F0021", "The drive showed f0021."],
  ["冷却塔风机有什么问题", "二号冷却塔的风机轴承有异响"],
  ["泵", "给水泵漏水"],
  ["ポンプ", "給水ポンプを交換した"],
  ["ปั๊มน้ำ", "เปลี่ยนปั๊มน้ำแล้ว"],
  ['valve" OR (NEAR * ^ -', "The valve sticks"],
  ["firmware 4.2", "Updated the firmware to 4.2"],
  ["Rack 3 temperature", "temp was recalibrated"],
])("%p finds %p, and keeps it word for word", async (query, text) => {
  await using site = await learningSite();
  await add(site, "Rack 2 got a new lamp", `${text}\n`, "The gate was painted");
  expect((await site.search(query)).slice(0, query.startsWith("Rack 3") ? 2 : 1)).toContain(`${text}\n`);
  expect(await site.search("zebra")).toEqual([]);
});

test.each([
  ["yesterday", "2026-03-10T23:00", "2026-03-11T23:00"],
  ["last week", "2026-03-01T23:00", "2026-03-12T10:00"],
  ["上周", "2026-03-01T23:00", "2026-03-12T10:00"],
  ["in July", "2025-06-30T22:00", "2025-07-31T22:00"],
  ["three days ago", "2026-03-07T23:00", "2026-03-10T23:00"],
  ["on 2026-01-05", "2026-01-04T23:00", "2026-01-05T23:00"],
  ["last year", "2024-12-31T23:00", "2025-12-31T23:00"],
])("in Berlin on Thursday 12 March, %p is from %s to %s UTC", (words, ...expected) => {
  const { window, rest } = timingOf(`pump ${words}`, Date.parse("2026-03-12T10:00Z"), "Europe/Berlin");
  expect(rest.trim()).toBe("pump");
  expect(window.map((ms) => new Date(ms).toISOString().slice(0, 16))).toEqual(expected);
});

test("words of time choose among episodes, and hide no fact", async () => {
  await using site = await learningSite();
  await add(site, "The pump is from 2019");
  for (const text of ["Greased the pump", "Painted the pump"]) {
    site.leap(40 * DAY_MS);
    await site.get("log-add", { text });
    await site.texts();
  }
  expect(await site.search("pump last week")).toEqual(["Painted the pump", "The pump is from 2019"]);
  expect((await site.search("pump for the first time"))[0]).toBe("The pump is from 2019");
  expect(await site.search("today")).toEqual(["Painted the pump"]);
});

test("keywords work while the embedding model is down, vectors catch up, and another model's replace them", async () => {
  using embedder = scriptedEmbedder();
  embedder.isDown = true;
  await using site = await learningSite({ memory: { embedding_model: "one" } }, { environment: embedder.environment });
  await add(site, "Mice chewed the cable", "The belt slips");
  expect(await site.search("cable")).toEqual(["Mice chewed the cable"]);
  expect(await site.search("rodents")).toEqual([]);
  expect((await site.get("status")).degraded.join()).toContain("by keywords alone");
  embedder.isDown = false;
  await site.rest();
  await site.siteMemory().vectors.catchUp();
  expect(await site.search("rodents")).toEqual(["Mice chewed the cable"]);
  embedder.dimensions = 20;
  site.edit(benchConfig({ memory: { embedding_model: "two" } }));
  await site.meanwhile(site.get("reload"));
  await until(async () => (await site.search("rodents")).length === 1);
  expect(embedder.embedded).toContain("two: The belt slips");
  await site.get("memory-forget", { memory: 1 });
  await site.siteMemory().vectors.catchUp();
  expect(await site.siteMemory().store.run([["SELECT rowid FROM memory_bits"]])).toEqual([{ rowid: 2 }]);
  expect(await site.search("rodents")).toEqual([]);
  expect(await site.search("cable")).toEqual([]);
  expect((await site.get("status")).degraded).toEqual([]);
});

test("a chat model isn't taken for an embedding model", async () => {
  using embedder = scriptedEmbedder();
  embedder.capabilities = ["completion"];
  await using site = await learningSite({ memory: { embedding_model: "chat" } }, { environment: embedder.environment });
  await add(site, "The belt slips");
  expect((await site.get("status")).degraded.join()).toEqual(expect.stringContaining("no embedding model"));
  expect(embedder.embedded).toEqual([]);
});

test("a file's pieces keep all its words, their heading and their line", () => {
  const long = "The filter is changed each month. ".repeat(40);
  const text = `Intro\n\n# Care\n\n${long}\n\n## Faults\nE4 means low flow.\n\n\`\`\`\n# not a heading\n\`\`\`\n${"风".repeat(700)}`;
  const chunks = chunksOf(text);
  expect(chunks.map(({ line, text }) => `${line} ${text.slice(0, 10)}`).slice(0, 5)).toEqual([
    "1 Intro",
    "5 Care: The ",
    "5 Care: The ",
    "5 Care: The ",
    "8 Care > Fau",
  ]);
  const words = (some) => some.replace(/Care|Faults|[\s#:>]/g, "");
  expect(words(chunks.map((chunk) => chunk.text).join(""))).toBe(words(text));
  expect(Math.max(...chunks.map((chunk) => chunk.text.length))).toBeLessThan(620);
});

test("a piece names every heading above it, and a heading with nothing under it is kept", () => {
  const headings = ["Drive"];
  const text =
    "## Fault 2310\n### Remedy\nCheck the load.\n## Q7 feeds it\n## Fault 3220\n### Remedy\nCheck the fuses.";
  expect(chunksOf(text, 1, headings).map((chunk) => chunk.text)).toEqual([
    "Drive > Fault 2310 > Remedy: Check the load.",
    "Drive > Q7 feeds it",
    "Drive > Fault 3220 > Remedy: Check the fuses.",
  ]);
  expect(headings).toEqual(["Drive", "Fault 3220", "Remedy"]);
});

test("a fact that is told again is the newest, a date finds a fact, and a mend outlasts a restart", async () => {
  await using site = await learningSite({ alarms: { hot: HOT } });
  for (const side of ["east", "west", "east"]) {
    await site.ask(`remember that the duty pump is the ${side} pump`);
    await site.pass(1);
  }
  expect(await site.search("duty pump")).toEqual(["the duty pump is the east pump", "the duty pump is the west pump"]);
  await add(site, "The battery was replaced on 2026-02-04");
  expect(await site.search("2026-02-04")).toEqual(["The battery was replaced on 2026-02-04"]);
  expect((await site.ask("remember that rack nine is noisy")).actions[0].status).toBe("refused");
  await site.set("input", 0, 45);
  await site.get("log-add", { text: "changed the filter" });
  await site.restart();
  await site.set("input", 0, 20);
  expect(await site.texts("mend")).toEqual([expect.stringContaining("changed the filter")]);
  expect(await site.search("what happened today")).toContain("changed the filter");
});

test("an answer from a manual cites it, and adding the file again replaces it", async () => {
  using model = scriptedModel("It means low flow.");
  await using site = await learningSite({ model: model.ollama });
  for (const meaning of ["a dirty probe", "low flow"])
    await site.get("memory-add", { file: "chiller.md", text: `# Faults\n\nError E4 means ${meaning}.` });
  expect((await site.ask("what does error E4 mean?")).reply).toBe("It means low flow.\nSource: chiller.md:3");
  expect(await site.texts("document")).toEqual(["Faults: Error E4 means low flow."]);
});
