import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ERROR_STATUS } from "../src/base/errors.ts";
import { ALL_COMMANDS } from "../src/cli/help.ts";
import { configOf, tempHome } from "./support/home.ts";

const root = join(import.meta.dir, "..");
const doc = (name) => readFileSync(join(root, name), "utf8");

test("the docs list every command and every error code", () => {
  const page = doc("docs/commands.md");
  const names = [...Object.keys(ERROR_STATUS), ...ALL_COMMANDS.keys()];
  expect(names.filter((name) => !new RegExp(`\`${name.replace("-", "[- ]")}[\` ]`).test(page))).toEqual([]);
});

test("the docs' own template serves the devices beside it", () => {
  const [, template, site] = [...doc("docs/commissioning.md").matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) => yaml);
  expect(configOf(site, { "templates/rack.yaml": template }).alarms).toHaveLength(3);
});

test("the import check fails on an import from a later folder, a type's too", async () => {
  using project = tempHome();
  await Bun.write(join(project.folder, "docs/architecture.md"), doc("docs/architecture.md"));
  await Bun.write(join(project.folder, "src/plant/a.ts"), 'import type { Gate } from "../safety/gate.ts";');
  const { exitCode, stderr } = await Bun.$`${process.execPath} ${root}/scripts/lib/check-imports.ts ${project.folder}`
    .quiet()
    .nothrow();
  expect(exitCode).toBe(1);
  expect(String(stderr)).toBe("src/plant/a.ts must not import safety/gate.ts\n");
});

test("an import circle fails the check, though it is only of types", async () => {
  using project = tempHome(undefined, {
    "docs/architecture.md": "| `plant/` | Points |\n",
    "src/plant/a.ts": 'import type { B } from "./b.ts";',
    "src/plant/b.ts": 'import type { A } from "./a.ts";',
  });
  const checked = Bun.$`${process.execPath} ${root}/scripts/lib/check-imports.ts ${project.folder}`;
  const { exitCode, stderr } = await checked.quiet().nothrow();
  expect(exitCode).toBe(1);
  expect(String(stderr)).toMatch(/^These import in a circle: plant\/\w.ts → plant\/\w.ts → plant\/\w.ts\n$/);
});

test("the docs and the examples give each template's device the rate that it ships at", () => {
  const page = doc("docs/commissioning.md");
  const shipsAt = (name) => /^# As shipped: (\d+) baud/m.exec(doc(`config/templates/${name}.yaml`))?.[1];
  const rows = [...page.matchAll(/^\| `([\w-]+)` .*\| (\d+) baud/gm)];
  const examples = [...(page + doc("config/starter.yaml")).matchAll(/template: ([\w-]+),.*baud=(\d+)/g)];
  expect(rows).toHaveLength(5);
  expect(examples).toHaveLength(2);
  for (const [, name, baud] of [...rows, ...examples]) expect(`${name} ${baud}`).toBe(`${name} ${shipsAt(name)}`);
});
