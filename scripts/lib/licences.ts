// Prints the licence of Bun, and of each package that the last build took code from.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Those that name their licence only there. */
const IN_README: Record<string, string> = { precond: "MIT" };

const read = (file: string) => readFileSync(file, "utf8").trim();
const section = (title: string, text: string) => console.log(`${"=".repeat(78)}\n${title}\n\n${text}\n`);

const inputs = ["dist/bundled.json", "dist/web/bundled.json"].flatMap((file) =>
  Object.keys(JSON.parse(read(file)).inputs),
);
const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));

console.log("hermes-edge is compiled with the following. To link it with another Bun, build it from its source.\n");
section(`Bun ${Bun.version}`, read("node_modules/bun-types/docs/project/license.mdx").replace(/^---.*?---\s*/s, ""));
for (const folder of [...folders].sort()) {
  const { name, version, license = IN_README[name], author } = JSON.parse(read(join(folder, "package.json")));
  const files = readdirSync(folder).filter((file) => /^(?:licen[cs]e|copying|notice)/i.test(file));
  if (/GPL|MPL|EPL|CDDL|EUPL|SSPL/.test(license) && !/\bOR\b/.test(license)) throw new Error(`${name} is copyleft.`);
  if (!license && files.length === 0) throw new Error(`${name} has no licence.`);
  const texts = files.map((file) => read(join(folder, file)));
  section(
    `${name.replace(/-linux-\w+$/, "")} ${version} (${license})`,
    texts.join("\n\n") || `By ${author?.name ?? author}. The package names its licence, and has no text of it.`,
  );
}
