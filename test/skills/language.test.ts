// What an operator reads on a site with `language: zh` when a tool, a skill, a task or memory fails.
import { expect, test } from "bun:test";
import { learningSite } from "../support/learning.ts";
import { workSite } from "../support/work.ts";

const site = { language: "zh" };
const manifest = (name, more = "") => `---\nname: ${name}\ndescription: Does a thing. Use it when asked.\n${more}---\n`;
const failureOf = async (box, tool, given) => (await box.call("call", { tool, arguments: given })).error.message;

test("a user's tool fails in Chinese", async () => {
  const files = {
    "skills/own/SKILL.md": manifest("own"),
    "skills/own/tools.ts": `export default () => [
      { name: "quits", description: "d", risk: "none", run: () => process.exit(3) },
      { name: "strays", description: "d", risk: "none", run: (_, context) => context.write("fan", 1) },
    ];`,
  };
  await using box = await learningSite({ site }, { files });
  expect(await failureOf(box, "quits")).toBe("其进程已结束（退出码 3），没有返回结果。");
  expect(await failureOf(box, "strays")).toBe("strays 的 writes 中未声明 fan。");
});

test("a bundled tool refuses in Chinese", async () => {
  await using box = await learningSite({ site, agent: { tools: ["files", "commands", "skills"] } });
  expect(await failureOf(box, "file_read", { path: "a.txt" })).toBe("没有文件 a.txt。");
  expect(await failureOf(box, "command_run", { program: "true" })).toStartWith("不允许运行该命令。");
  expect(await failureOf(box, "skill_view", { name: "absent" })).toBe("没有名为 absent 的技能。");
  expect((await box.ask("start the pump")).reply).toContain("agent.tools 不允许使用 write_point。");
});

test("why a skill isn't ready is said in Chinese", async () => {
  const files = { "skills/mac/SKILL.md": manifest("mac", "platforms: [macos]\n") };
  await using box = await learningSite({ site }, { files });
  const reasons = Object.fromEntries((await box.get("skills-list")).map(({ name, reason }) => [name, reason]));
  expect(reasons).toMatchObject({ mac: "它适用于 macos，不适用于 Linux。", http: "agent.tools 中未列出它。" });
});

test.each([
  ["no front matter", { "SKILL.md": "Just text." }, "SKILL.md:1：文件必须以元数据开头"],
  ["no description", { "SKILL.md": "---\nname: own\n---\n" }, "SKILL.md:2：缺少 description"],
  ["no list of tools", { "SKILL.md": manifest("own"), "tools.ts": "export default 1;" }, "其默认导出必须是"],
  [
    "writes with no risk",
    {
      "SKILL.md": manifest("own"),
      "tools.ts": `export default () => [{ name: "spin", description: "d", risk: "none", writes: ["fan"], run() {} }];`,
    },
    "spin 声明了 writes",
  ],
  ["a lock that can't be read", { "SKILL.md": manifest("own"), "tools.ts": "", "../.lock.json": "{" }, "无法读取"],
])("a skill with %s is broken in Chinese", async (_, own, reason) => {
  const files = Object.fromEntries(Object.entries(own).map(([path, text]) => [`skills/own/${path}`, text]));
  await using box = await learningSite({ site }, { files });
  const skills = await box.get("skills-list");
  expect(skills.find(({ name }) => name === "own").reason).toContain(reason);
});

test("a task whose result can't be filed fails in Chinese", async () => {
  const tasks = { daily: { steps: [{ report: "Fine." }], result: { file: "reports/daily.md" } } };
  await using box = await workSite(tasks, { site }, { files: { reports: "A file, not a folder." } });
  expect((await box.run("daily")).error.message).toMatch(/^任务 daily 失败.*无法写入/);
});

test("memory refuses in Chinese", async () => {
  await using box = await learningSite({ site });
  expect(await failureOf(box, "memory", { action: "add", text: "fan_nine is loud" })).toContain("没有名为 fan_nine");
});
