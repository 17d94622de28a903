import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { parse } from "yaml";
import schema from "../../config/config.schema.json";
import { CONFIG_SCHEMA } from "../../scripts/lib/config-schema.ts";

const root = join(import.meta.dir, "../..");
const texts = (pattern) =>
  [...new Bun.Glob(pattern).scanSync(root)].map((name) => readFileSync(join(root, name), "utf8"));
const MERGE = { merge: true };
const validate = new Ajv({ strict: false }).compile(schema);

function keysOf(node) {
  if (typeof node !== "object" || node === null) return [];
  return [...Object.keys(node.properties ?? {}), ...Object.values(node).flatMap(keysOf)];
}

test("config.schema.json is what scripts/schema writes, and covers every section", () => {
  expect(schema).toEqual(JSON.parse(JSON.stringify(CONFIG_SCHEMA)));
  expect(Object.keys(schema.properties).filter((name) => !schema.properties[name].type)).toEqual([]);
});

test("every site in the docs, the cookbook and the scenarios passes it", () => {
  const blocks = texts("docs/*.md").flatMap((page) =>
    [...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) => parse(yaml, MERGE)),
  );
  const sites = [
    ...blocks.filter((block) => Object.keys(block).every((key) => key in schema.properties)),
    ...[...texts("config/cookbook/*/config.yaml"), ...texts("config/server-room.yaml")].map((text) =>
      parse(text, MERGE),
    ),
    ...texts("scenarios/*.yaml").map((text) => parse(text, MERGE).config),
  ];
  expect(sites.length).toBeGreaterThan(25);
  expect(sites.flatMap((site) => (validate(site) ? [] : validate.errors.slice(-1)))).toEqual([]);
});

test.each([
  "devices: { plc: { driver: modbus, points: { a: { adress: 1 } } } }",
  "devices: { plc: { driver: modbus, points: { a: { table: holdings } } } }",
  "devices: { room: { template: xy-md02, urlx: a } }",
  "devices: { room: { template: xy-md02, points: { fan: { write: { mni: 0 } } } } }",
  "alarms: { hot: { on_raise: [{ if: a, then: [{ sett: fan }] }] } }",
])("it flags %s", (text) => expect(validate(parse(text, MERGE))).toBe(false));

test("the docs name every key", () => {
  const code = texts("docs/*.md").flatMap((page) => page.match(/```.*?```|`[^`]+`/gs) ?? []);
  // The packs explain the keys of `site.words`.
  const roles = texts("languages/*.yaml").flatMap((pack) => pack.match(/^ {2}"?\w+"?:/gm));
  const words = new Set([...code, ...roles].join(" ").match(/\w+/g));
  expect([...new Set(keysOf(schema))].filter((key) => !words.has(key))).toEqual([]);
});
