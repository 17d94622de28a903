import { expect, test } from "bun:test";
import { join } from "node:path";
import * as fc from "fast-check";
import { main } from "../../src/cli/cli.ts";
import { importRegisterList, pointsYaml } from "../../src/commissioning/import/register-list.ts";
import { configOf, tempHome } from "../support/home.ts";

async function run(list, ...flags) {
  using folder = tempHome(undefined, { "list.csv": list });
  const printed = { out: "", err: "" };
  const screen = (name) => ({ flushed: async () => {}, write: (text) => (printed[name] += text) });
  const streams = { out: screen("out"), err: screen("err"), interactive: false };
  const status = await main(["import", join(folder.folder, "list.csv"), ...flags], { HOME: folder.folder }, streams);
  return { status, ...printed };
}

/** The points of a device that has the block pasted under it. */
function loaded(yaml) {
  const device = "devices:\n  plc:\n    driver: modbus\n    url: tcp://127.0.0.1:5020\n";
  return configOf(device + yaml.replace(/^/gm, "    "), {}, { SECRET: "leaked" }).points;
}

const LIST =
  "Address,Name,Type,Unit,Access,Values\n0,Level,u16,0.1%,RW,\n1,Clock,date,,R,\n2,Door,u16,,R,0=shut;1=open\n";

test("points go to standard output, and skipped rows to standard error", async () => {
  const { status, out, err } = await run(LIST, "--table", "holding");
  expect(status).toBe(0);
  expect(out).toBe(`points:
  level: { table: holding, address: 0, type: uint16, scale: 0.1, unit: "%", label: Level }
  door: { table: holding, address: 2, type: uint16, label: Door, states: { 0: shut, 1: open } }
`);
  expect(err).toContain('Line 3 is skipped. The type "date" isn\'t understood.');
});

test("--json gives the points and the skipped rows", async () => {
  const { result } = JSON.parse((await run(LIST, "--table", "holding", "--json")).out);
  expect(result).toMatchObject({ points: { level: { table: "holding", address: 0 } }, skipped: [{ line: 3 }] });
});

test.each([
  ["a missing flag", LIST, [], 2, "--table"],
  ["an unknown order", LIST, ["--order", "LE"], 2, "ABCD, CDAB, BADC, DCBA"],
  ["a list with no usable row", "Address,Name,Type\n0,Clock,date", [], 2, "Line 2 is skipped"],
  ["a file over 2 MiB", "x".repeat(2 * 1024 * 1024 + 1), [], 1, "larger than 2 MiB"],
])("%s prints no points", async (_, list, flags, status, message) => {
  expect(await run(list, ...flags)).toEqual({ status, out: "", err: expect.stringContaining(message) });
});

test("text from the list stays text, in the config and on a terminal", async () => {
  const labels = [
    "${SECRET}",
    "x }, write: { max: 9",
    "=SUM(A1)",
    "*a #b",
    "0x10",
    "null ok",
    "__proto__",
    "\x1b[2Jred\u202e",
  ];
  const rows = labels.map((label, at) => `${at}\t${label}\tu16`);
  const { out, err } = await run(
    ["Address\tName\tType", ...rows, "9\tBell\t\x07date"].join("\n"),
    "--table",
    "holding",
  );
  expect(loaded(out).map(({ label, write }) => write ?? label)).toEqual(["$ {SECRET}", ...labels.slice(1, -1), "red"]);
  expect((out + err).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
});

test("whatever is printed loads as a config, read-only, and no row vanishes", () => {
  const text = fc.oneof(fc.string({ unit: "grapheme" }), fc.string({ size: "large" }));
  const mostly = (...cells) =>
    fc.oneof({ weight: 12, arbitrary: fc.constantFrom(...cells) }, { weight: 1, arbitrary: text });
  const row = fc.tuple(
    fc.constantFrom("0", "1", "2", "3.4", "3.b8", "4.20", "5-6", "8~11", "0x20", "65535", "70000"),
    fc.oneof(text, fc.constantFrom("SF", "Level", "on", "constructor", "\uFFFDC", "é".repeat(300), "${SECRET}")),
    mostly(
      "",
      "u16",
      "int",
      "int8",
      "s32",
      "u64",
      "half",
      "float",
      "float16",
      "double",
      "bool",
      "string",
      "bcd",
      "mod10k",
    ),
    mostly("", "", "", "1", "0.1", "-1", "0", "/10", "1e99", "SF"),
    mostly("", "", "V", "0.1V", "%", "${SECRET}", "a very long unit, longer than any should be"),
    mostly("", "", "0=no;1=yes", "0=a;1=A;2=${SECRET}", "-1=low;70000=high", "0xFFFF=invalid", "0=1;1=true"),
    fc.constantFrom("3", "3", "4", "1", "2"),
    fc.constantFrom("", "", "CDAB", "DCBA"),
  );
  let imported = 0;
  const property = fc.property(fc.array(row, { minLength: 1, maxLength: 12 }), (rows) => {
    const lines = rows.map((cells) => cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join("\t"));
    const list = ["Address\tName\tType\tMultiplier\tUnit\tValues\tFC\tOrder", ...lines].join("\n");
    const { points, skipped } = importRegisterList(Buffer.from(list), {
      addressing: "wire",
      table: "input",
      order: "ABCD",
    });
    const expected = Object.entries(points).map(([name, { label = name, unit }]) => ({ name, label, unit }));
    expect(expected.length + skipped.length).toBe(rows.length);
    if (expected.length === 0) return;
    imported += expected.length;
    const found = loaded(pointsYaml(points)).map(({ name, label, unit, write }) => ({ name, label, unit, write }));
    expect(found).toEqual(expected);
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
  expect(imported).toBeGreaterThan(200);
});
