import { Database } from "bun:sqlite";
import { existsSync, readFileSync } from "node:fs";
import { copyFile, mkdir, readdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { parseEnv } from "node:util";
import { orNothing } from "../base/errors.ts";
import { replaceFile } from "../base/files.ts";
import { CATALOGUES } from "../base/messages/index.ts";
import type { Caller } from "../base/operation.ts";
import { type Environment, type Home, homeAt } from "../config/home.ts";
import { readTextFile } from "../config/text-file.ts";
import { Variables } from "../config/variables.ts";
import { changesBetween } from "../runtime/changes.ts";
import { loadConfig } from "../runtime/config.ts";
import { loadOrLastGood } from "../runtime/last-good.ts";
import { orphansOf } from "../runtime/lockouts.ts";
import { readStop } from "../safety/stop.ts";
import { openDatabase, refuseNewer } from "../store/database.ts";
import { systemDisk } from "../store/disk.ts";
import { LATCH_ROOM_BYTES, Latch, readLatch, writeLatch } from "../store/latch.ts";
import { CONFIG_FILE, cleaned, unpack } from "./backup.ts";
import { inventoryOf, isOutside, placesOf } from "./inventory.ts";
import { type HomeState, merge, type RestoreContext } from "./merge.ts";
import { stage } from "./swap.ts";

const MAX_NAMED = 12;

export interface Restored {
  time: string;
  left_out: string[];
  before: string | null;
  /** A memory file outside the home, which the config no longer names. */
  unused: string | null;
  /** What is now other than it was, or other than the backup has it. A sentence each. */
  differences: string[];
}

/**
 * Makes the home what the backup has, and moves what it had to a folder within it. The files that a backup leaves out
 * stay, as does all that `merge` keeps. The caller must hold the home's lock.
 */
export async function restore(file: string, home: Home, caller: Caller, environment: Environment): Promise<Restored> {
  using staged = stage(home);
  const copy = homeAt(staged.folder);
  const { time, left_out } = await unpack(file, copy.folder);
  const memory = placesOf(home.folder).memory;
  const copiedMemory = placesOf(copy.folder).memory;
  if (existsSync(copiedMemory)) refuseNewer(copiedMemory, "memory");
  const leaving = await keepOwnFiles(home, copy);
  await carrySecrets(home, copy);
  const ofState = await mergeState(home, copy, { caller, backupTime: time, nowMs: Date.now() });
  const differences = [...ofState, ...ofConfig(home, copy, environment), ...ofVariables(home, copy)];
  differences.push(...(await keepLinks(home, copy, leaving)));

  const before = `before-restore-${new Date().toISOString().replace(/\D/g, "").slice(0, 17)}`;
  const arriving = await readdir(copy.folder);
  // A latch file is replaced where it stands, so that no moment finds the home without it.
  const replaced = (await readdir(home.folder)).filter(
    (name) => (leaving.has(name) || arriving.includes(name)) && !name.endsWith(".latch"),
  );
  staged.commit({ before, leaving: replaced });
  const unused = isOutside(home.folder, memory) && memory !== placesOf(home.folder).memory ? memory : null;
  return { time, left_out, before: replaced.length > 0 ? join(home.folder, before) : null, unused, differences };
}

function topOf(path: string): string {
  return path.replace(/\/.*/, "");
}

/** Gives the names at the top that must make way. Secret and unknown files inside those are put into the copy. */
async function keepOwnFiles(home: Home, copy: Home): Promise<Set<string>> {
  const files = [...(await inventoryOf(home.folder))];
  // A backup that had to leave its config out doesn't take this one away.
  const stays = ([path, kind]: (typeof files)[number]) =>
    kind === "secret" || kind === "unknown" || path === "config.yaml";
  const leaving = new Set([
    ...(await readdir(copy.folder)),
    ...files.filter((one) => !stays(one)).map(([path]) => topOf(path)),
  ]);
  for (const [path] of files.filter(stays)) {
    const target = join(copy.folder, path);
    // The copy's config is loaded before it moves in, and needs these beside it.
    const isNeeded = leaving.has(topOf(path)) || path === ".env" || path === "config.yaml";
    if (!isNeeded || existsSync(target)) continue;
    await mkdir(dirname(target), { recursive: true, mode: 0o700 });
    await copyFile(join(home.folder, path), target);
  }
  return leaving;
}

/** A link at the top of the home stays if it leads to the same bytes. Gives a sentence for each that doesn't. */
async function keepLinks(home: Home, copy: Home, leaving: Set<string>): Promise<string[]> {
  const replaced: string[] = [];
  for (const entry of await readdir(home.folder, { withFileTypes: true })) {
    const [own, arriving] = [join(home.folder, entry.name), join(copy.folder, entry.name)];
    if (!entry.isSymbolicLink() || !existsSync(arriving)) continue;
    if (orNothing(() => readFileSync(own).equals(readFileSync(arriving)))) {
      await rm(arriving);
      leaving.delete(entry.name);
    } else replaced.push(`${entry.name} was a link, and is now a copy within the home.`);
  }
  return replaced;
}

function ofVariables(home: Home, copy: Home): string[] {
  const [own = {}, restored = {}] = [home, copy].map(({ env }) => parseEnv(readTextFile(env) ?? ""));
  const changed = Object.keys(own).filter((name) => own[name] !== restored[name]);
  return changed.length > 0 ? [`In .env, changed or gone: ${changed.join(", ")}.`] : [];
}

/** Those that the home's config has written out, and that the restored one has variables for, go to `.env`. */
async function carrySecrets(home: Home, copy: Home): Promise<void> {
  const kept = readTextFile(copy.env) ?? "";
  const known = new Variables({}, kept);
  const lines = [...(await inventoryOf(copy.folder)).keys()]
    .filter((path) => CONFIG_FILE.test(path))
    .flatMap((path) => {
      const wanted = readTextFile(join(copy.folder, path)) ?? "";
      return [...(cleaned(home.folder, path)?.values ?? [])].flatMap(([name, given]) => {
        const value = known.expand(given, () => {});
        const quote = ["'", "`"].find((mark) => !value.includes(mark));
        const isWanted = wanted.includes(`\${${name}}`) && known.peek(name) !== value;
        return quote && isWanted ? `${name}=${quote}${value}${quote}\n` : [];
      });
    });
  if (lines.length > 0) await replaceFile(copy.env, `${kept}\n${lines.join("")}`.trimStart());
}

async function mergeState(home: Home, copy: Home, context: RestoreContext): Promise<string[]> {
  const holdingsOf = (one: Home): Omit<HomeState, "database"> => ({
    hasRun: existsSync(one.database),
    lockouts: readLatch(one.lockouts, systemDisk),
    stop: readStop(one.latch, systemDisk),
  });
  const [own, backedUp] = [holdingsOf(home), holdingsOf(copy)];
  // A corrupt database is a good reason to restore.
  using present = orNothing(() => new Database(home.database, { readonly: true }));
  using database = openDatabase(copy.database);
  const merged = merge({ ...own, database: present }, { ...backedUp, database }, context);
  // The home's leases stay, so that its next start makes their outputs safe.
  for (const path of [copy.leases, copy.latch, copy.lockouts]) await rm(path, { force: true });
  await writeLatch(copy.lockouts, merged.lockouts, systemDisk, LATCH_ROOM_BYTES);
  if (merged.stop) await writeLatch(copy.latch, merged.stop, systemDisk);
  return merged.differences;
}

function ofConfig(home: Home, copy: Home, environment: Environment): string[] {
  const before = orNothing(() => loadOrLastGood(home, environment).config);
  const after = orNothing(() => loadConfig(copy, environment));
  if (!after) return ["The restored config doesn't load as it is. `hermes-edge check` says why."];
  const say = CATALOGUES.en;
  const changes = Object.entries(before ? changesBetween(before.prints, after.prints) : {})
    .filter(([, names]) => names.length > 0)
    .map(([how, names]) => {
      const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "";
      return `In the config, ${how}: ${names.slice(0, MAX_NAMED).join(", ")}${more}.`;
    });
  const orphans = orphansOf(after, new Latch(copy.lockouts, systemDisk)).map(
    ({ name, state }) =>
      `${name} is ${say.lockoutKinds[state]}, and the restored config has no such name, so the daemon will start under the emergency stop.`,
  );
  return [...changes, ...orphans];
}
