import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { withTables } from "../../scripts/lib/manual.ts";
import { GROUPS } from "../../src/base/command.ts";
import { argumentsOf, spoken, typedCommand } from "../../src/channels/console/syntax.ts";
import { ALL_COMMANDS, generalHelp } from "../../src/cli/help.ts";
import { LOCAL_COMMANDS } from "../../src/cli/local-commands.ts";
import { COMMANDS, DEFINITIONS } from "../../src/runtime/commands.ts";

const root = join(import.meta.dir, "../..");
const read = (path) => readFileSync(join(root, path), "utf8");

test("the manual's tables are what scripts/manual writes", () => {
  const page = read("docs/commands.md");
  expect(page).toBe(withTables(page));
});

test("no two commands have the same name", () => {
  expect(ALL_COMMANDS.size).toBe(DEFINITIONS.length + LOCAL_COMMANDS.length);
});

test("the definition that CONTRIBUTING.md shows is the one in the source", () => {
  const [, shown] = /```ts\n(command\(.*?)```/s.exec(read("CONTRIBUTING.md"));
  const unindented = (text) => text.replace(/^ +/gm, "");
  expect(unindented(read("src/automation/logbook.ts"))).toContain(unindented(shown));
});

// These examples are for a shell, with its files.
const FOR_A_SHELL = /--csv|--file|--json|--verbose|\.csv| > /;
const examples = DEFINITIONS.flatMap(({ name, examples = [spoken(name)] }) =>
  examples.filter((line) => !FOR_A_SHELL.test(line)).map((line) => [line, name]),
);

test.each(examples)("the example `%s` gives input that its command takes", (line, name) => {
  const typed = typedCommand(`/${line}`, COMMANDS);
  expect(typed.name).toBe(name);
  expect(COMMANDS[name].input?.().safeParse(typed.given).error).toBeUndefined();
});

test("operands and flags give the keys of their names", () => {
  const flags = { "dry-run": {}, quiet: {}, limit: { value: "N" }, since: { value: "WHEN" }, at: { value: "WHEN" } };
  const typed = { operands: ["pump", "is", "loud"], flags: { "dry-run": "", limit: "5", since: "12" } };
  expect(argumentsOf({ operands: "POINT [TEXT…]", flags }, typed, COMMANDS)).toEqual({
    point: "pump",
    text: "is loud",
    dry_run: true,
    quiet: false,
    limit: 5,
    since: "12",
  });
});

test("the help has the everyday ten first, and then every command under its job", () => {
  const sections = generalHelp()
    .split("\n\n")
    .map((paragraph) => paragraph.split("\n"))
    .filter(([heading]) => heading.endsWith(":"));
  const headings = ["Every day", ...Object.values(GROUPS), "Options", "Examples"];
  expect(sections.map(([heading]) => heading.slice(0, -1))).toEqual(headings);
  const rowsOf = (heading) => sections[headings.indexOf(heading)].slice(1);
  expect(rowsOf("Every day")).toHaveLength(10);
  for (const { name, group } of ALL_COMMANDS.values())
    expect(rowsOf(GROUPS[group]).join("\n")).toContain(`  ${spoken(name)} `);
});

test("a command that goes to the daemon loads no package but zod, and few files", () => {
  const transpiler = new Bun.Transpiler({ loader: "ts" });
  const files = new Set(["src/main.ts", "src/cli/command.ts"]);
  const packages = new Set();
  for (const file of files) {
    const imports = transpiler.scanImports(read(file)).filter(({ kind }) => kind === "import-statement");
    for (const { path } of imports) {
      if (path.endsWith(".ts")) files.add(join(dirname(file), path));
      else if (!/^(?:\.|node:)/.test(path)) packages.add(path);
    }
  }
  expect([...packages]).toEqual(["zod"]);
  expect(files.size).toBeLessThan(120);
});
