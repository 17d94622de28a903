// Fails if a folder under src/ imports from one that stands below it in docs/architecture.md, or if files import
// each other in a circle, even for a type.
import { dirname, join, relative } from "node:path";

/** These use nothing of Bun's. */
const FOR_BROWSERS = ["base/text.ts", "base/csv.ts", "safety/audit-columns.ts"];
const root = process.argv[2] ?? ".";
const architecture = await Bun.file(join(root, "docs/architecture.md")).text();
const order = [...architecture.matchAll(/^\| `(\w+)\/` +\|/gm)].map(([, folder]) => folder);
const rankOf = (path: string) => (path === "main.ts" ? order.length : order.indexOf(path.split("/")[0]));

const problems: string[] = [];
const imports = new Map<string, string[]>();
const source = join(root, "src");
for await (const file of new Bun.Glob("**/*.{ts,tsx}").scan(source)) {
  if (rankOf(file) < 0) problems.push(`src/${file}: its folder isn't in the table of docs/architecture.md`);
  const text = await Bun.file(join(source, file)).text();
  // Not the transpiler's scan, which leaves out imports of types.
  for (const [, specifier = ""] of text.matchAll(/(?:from|import|require)[ (]+"(\.[^"]+\.tsx?)"/g)) {
    const target = relative(source, join(source, dirname(file), specifier));
    imports.getOrInsert(file, []).push(target);
    const isType = new RegExp(`import type [^;]*"${RegExp.escape(specifier)}"`).test(text);
    if (file.startsWith("web/") && !target.startsWith("web/") && !isType && !FOR_BROWSERS.includes(target))
      problems.push(`src/${file} may take only types from ${target}`);
    if (target.startsWith("../skills/") && file.startsWith("skills/")) continue;
    if (target.startsWith("..") || rankOf(target) > rankOf(file))
      problems.push(`src/${file} must not import ${target}`);
  }
}

const cleared = new Set<string>();
function findCircles(file: string, trail: string[]): void {
  if (trail.includes(file))
    problems.push(`These import in a circle: ${[...trail.slice(trail.indexOf(file)), file].join(" → ")}`);
  if (trail.includes(file) || cleared.has(file)) return;
  for (const target of imports.get(file) ?? []) findCircles(target, [...trail, file]);
  cleared.add(file);
}
for (const file of imports.keys()) findCircles(file, []);

for (const problem of problems) console.error(problem);
process.exit(problems.length > 0 ? 1 : 0);
