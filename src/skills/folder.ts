import { lstat, mkdir, readdir, readFile, rename, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import * as z from "zod";
import { Failure, systemCode } from "../base/errors.ts";
import { replaceFile } from "../base/files.ts";
import { en, type Messages } from "../base/messages/en.ts";
import { parseJson } from "../base/text.ts";
import { loadTextFile } from "../config/text-file.ts";
import { type Manifest, readManifest } from "./manifest.ts";

export const TOOL_FILE = "tools.ts";
export const PIN_FILE = ".pinned";
const MAX = { skills: 1000, files: 200, bytes: 4 * 1024 * 1024 };

export function exists(path: string): Promise<boolean> {
  return lstat(path).then(Boolean, () => false);
}

/** Those with a SKILL.md, directly inside or one category deep. */
export async function skillFolders(root: string, depth = 2): Promise<string[]> {
  const names = (await readdir(root).catch(() => [])).filter(
    (name) => !name.startsWith(".") && name !== "node_modules",
  );
  const found = [];
  for (const name of names.sort().slice(0, MAX.skills)) {
    const folder = join(root, name);
    if (await exists(join(folder, "SKILL.md"))) found.push(folder);
    else if (depth > 1) found.push(...(await skillFolders(folder, depth - 1)));
  }
  return found.slice(0, MAX.skills);
}

export async function manifestIn(folder: string, say: Messages = en): Promise<Manifest> {
  const file = join(folder, "SKILL.md");
  const text = await loadTextFile(file);
  if (text === undefined) throw new Failure("not_found", say.skillFileMissing(file));
  return readManifest(text, file, basename(folder), say);
}

/** By their paths within it. Throws on a link, which could lead anywhere, and past the bounds. */
export async function filesIn(folder: string, say: Messages = en): Promise<Map<string, Buffer>> {
  const files = new Map<string, Buffer>();
  const left = { ...MAX };
  const walk = async (within: string) => {
    const names = (await readdir(join(folder, within))).filter((one) => one !== ".git" && one !== PIN_FILE);
    for (const name of names.sort()) {
      const path = join(within, name);
      const stats = await lstat(join(folder, path));
      left.bytes -= stats.size;
      if (--left.files < 0 || left.bytes < 0) throw new Failure("too_large", say.skillTooLarge(folder, MAX.files));
      if (stats.isDirectory()) await walk(path);
      else if (stats.isFile()) files.set(path, await readFile(join(folder, path)));
      else throw new Failure("forbidden", say.skillHasLink(join(folder, path)));
    }
  };
  await walk("");
  return files;
}

/** Differs whenever SKILL.md does, or any file that `tools.ts` could import. */
export async function fingerprintOf(folder: string): Promise<string> {
  const files = ["SKILL.md", TOOL_FILE];
  if (await exists(join(folder, TOOL_FILE)))
    for await (const file of new Bun.Glob("**/*.{ts,mts,cts,js,mjs,cjs,json,yaml,toml}").scan(folder))
      if (files.push(file) > MAX.files) break;
  const stats = await Promise.all(files.sort().map((file) => stat(join(folder, file)).catch(() => undefined)));
  return String(Bun.hash(stats.map((one) => `${one?.ino}:${one?.ctimeMs}:${one?.size}`).join()));
}

export function hashOf(files: ReadonlyMap<string, Buffer>): string {
  const hasher = new Bun.CryptoHasher("sha256");
  for (const [path, bytes] of files) hasher.update(`${path}\0${bytes.length}\0`).update(bytes);
  return hasher.digest("hex");
}

const lock = z.object({
  version: z.literal(1),
  skills: z.record(z.string(), z.object({ source: z.string(), hash: z.string() })),
  taps: z.record(z.string(), z.string()),
});
export type Lock = z.output<typeof lock>;

/** What was installed from where, and the taps. One that can't be read is an error: it would unlock every skill. */
export async function readLock(root: string, say: Messages = en): Promise<Lock> {
  const file = join(root, ".lock.json");
  const text = await readFile(file, "utf8").catch((error) => (systemCode(error) === "ENOENT" ? undefined : ""));
  const found =
    text === undefined ? { version: 1 as const, skills: {}, taps: {} } : lock.safeParse(parseJson(text)).data;
  if (!found) throw new Failure("invalid_config", say.skillLockUnreadable(file));
  return found;
}

export async function writeLock(root: string, content: Lock): Promise<void> {
  await mkdir(root, { recursive: true });
  await replaceFile(join(root, ".lock.json"), `${JSON.stringify(content, null, 2)}\n`);
}

/** Nothing is deleted: an earlier one of that name gets its time after its name. */
export async function archive(folder: string, root: string, name: string): Promise<void> {
  const target = join(root, ".archive", name);
  await mkdir(join(root, ".archive"), { recursive: true });
  if (await exists(target)) await rename(target, `${target}.${Date.now()}`);
  await rename(folder, target);
}
