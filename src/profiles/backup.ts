import { Database } from "bun:sqlite";
import { chmod, copyFile, mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import * as tar from "tar";
import { isScalar } from "yaml";
import * as z from "zod";
import { version } from "../../package.json";
import { Failure, messageOf, orNothing } from "../base/errors.ts";
import { syncPath } from "../base/files.ts";
import { parseJson } from "../base/text.ts";
import { homeAt } from "../config/home.ts";
import { parseYaml } from "../config/syntax.ts";
import { readTextFile } from "../config/text-file.ts";
import { USUAL_STORE } from "../memory/config.ts";
import { keptTexts } from "../runtime/last-good.ts";
import { exists } from "../skills/folder.ts";
import { systemDisk } from "../store/disk.ts";
import { inventoryOf, isOutside, NOT_ITS_OWN, placesOf } from "./inventory.ts";
import { type Cleaned, withoutSecrets } from "./secrets.ts";

const LABEL = "hermes-edge-backup.json";
const label = z.object({ format: z.number(), time: z.string(), left_out: z.array(z.string()) });

/** Writes a `.tar.gz` that only its owner can read. Gives what it left out. */
export async function pack(home: string, file: string, secrets: boolean): Promise<string[]> {
  if (!(await exists(homeAt(home).config))) throw new Failure("not_found", `There is no ${homeAt(home).config}.`);
  if (await exists(file)) throw new Failure("already_exists", `${file} already exists, and is left as it is.`);
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const stage = await mkdtemp(join(dirname(file), ".staging-"));
  await using _ = { [Symbol.asyncDispose]: () => rm(stage, { recursive: true, force: true }) };
  const [copy, draft] = [join(stage, "home"), join(stage, "archive")];
  const leftOut = await copyHome(home, copy, { records: true, secrets });
  await writeFile(
    join(copy, LABEL),
    JSON.stringify({ format: 1, version, time: new Date().toISOString(), left_out: leftOut }),
  );
  await tar.create({ cwd: copy, file: draft, gzip: true, portable: true, mode: 0o600 }, await readdir(copy));
  syncPath(draft);
  await rename(draft, file);
  return leftOut;
}

/** Into an empty folder. Throws unless it is a whole backup, of a format that is known. */
export async function unpack(file: string, folder: string): Promise<z.output<typeof label>> {
  const filter = (path: string, entry: object) =>
    "type" in entry &&
    (entry.type === "File" || entry.type === "Directory") &&
    !NOT_ITS_OWN.test(path.replace(/^\.\//, ""));
  try {
    await tar.extract({ cwd: folder, file, strict: true, preserveOwner: false, filter });
  } catch (error) {
    throw new Failure("usage", `${file} can't be read as a backup: ${messageOf(error)}`);
  }
  const { data } = label.safeParse(parseJson(await readFile(join(folder, LABEL), "utf8").catch(() => "")));
  if (!data) throw new Failure("usage", `${file} isn't a backup of hermes-edge's.`);
  if (data.format > 1) throw new Failure("newer_data", `${file} is from a newer hermes-edge. Upgrade this one first.`);
  await rm(join(folder, LABEL));
  return data;
}

/** What a clone starts from, beside keys. */
const SET_UP = /^(?:config\.yaml|SOUL\.md|AGENTS\.md|skills|templates|rules|tasks|tests|certs?|tls)(?:\/|$)|\.crt$/;
/** The files that the schema's secret keys can stand in. */
export const CONFIG_FILE = /^config\.yaml$|^templates\/([^/]*)\.ya?ml$/;

interface Scope {
  records: boolean;
  secrets: boolean;
}

/** A file of the config without its secrets. One with errors gives way to the last good one, if there is any. */
export function cleaned(folder: string, path: string): (Cleaned & { isLastGood: boolean }) | undefined {
  const template = CONFIG_FILE.exec(path)?.[1];
  const texts = [orNothing(() => readTextFile(join(folder, path))), keptTexts(homeAt(folder), systemDisk)?.[path]];
  const [own, lastGood] = texts.map((text) => (text === undefined ? undefined : withoutSecrets(text, template)));
  return own ? { ...own, isLastGood: false } : lastGood && { ...lastGood, isLastGood: true };
}

/**
 * Copies a home, which may be running. Without `secrets` it takes only the files that it knows.
 * Gives what was left out: files, variables to set, and skills from elsewhere.
 * The copy has its memory inside it, so that it never shares the original's.
 */
export async function copyHome(from: string, to: string, { records, secrets }: Scope): Promise<string[]> {
  const home = homeAt(from);
  const { memory, skills, certificates } = placesOf(from);
  const ownMemory = isOutside(from, memory) ? USUAL_STORE : relative(from, memory);
  const leftOut = new Set(skills.filter((folder) => isOutside(from, folder)));
  const place = async (path: string) => {
    await mkdir(dirname(join(to, path)), { recursive: true, mode: 0o700 });
    return join(to, path);
  };
  const copyConfig = async (path: string) => {
    const clean = secrets ? undefined : cleaned(from, path);
    if (!secrets && (!clean || clean.isLastGood))
      leftOut.add(`${path} (it has errors${clean ? "; the last good one is in its place" : ""})`);
    for (const name of clean?.variables ?? []) leftOut.add(`\${${name}}`);
    const text = secrets ? readTextFile(join(from, path)) : clean?.text;
    if (text !== undefined) await writeFile(await place(path), withStore(text, ownMemory), { mode: 0o600 });
  };
  await mkdir(to, { recursive: true, mode: 0o700 });
  for (const [path, kind] of await inventoryOf(from)) {
    const source = join(from, path);
    const isSetUp = SET_UP.test(path) || kind === "secret" || certificates.includes(source);
    if (kind === "derived" && !(secrets && source === home.lastGood)) continue;
    if (!records && !isSetUp) continue;
    if (!secrets && kind !== "known") leftOut.add(kind === "unknown" ? path.replace(/^(\.[^/]*\/).*/, "$1") : path);
    else if (source === home.database || source === memory) await copyDatabase(source, await place(path));
    else if (CONFIG_FILE.test(path)) await copyConfig(path);
    else await copyFile(source, await place(path));
  }
  if (records && isOutside(from, memory) && (await exists(memory)))
    await copyDatabase(memory, await place(USUAL_STORE));
  return [...leftOut];
}

/** One moment of it, whatever the daemon writes meanwhile. */
async function copyDatabase(source: string, target: string): Promise<void> {
  using database = new Database(source, { readonly: true });
  database.run("PRAGMA busy_timeout = 5000");
  database.run("VACUUM INTO ?", [target]);
  await chmod(target, 0o600);
}

function withStore(source: string, path: string): string {
  const node = parseYaml(source).getIn(["memory", "vector_store"], true);
  return isScalar(node) && node.range && typeof node.value === "string" && node.value !== path
    ? source.slice(0, node.range[0]) + JSON.stringify(path) + source.slice(node.range[1])
    : source;
}
