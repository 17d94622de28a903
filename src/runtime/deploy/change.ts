// What a deploy does to the home's files. It is on record before the first is written, so that it can always be undone.
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { replaceFile, rewriteFile } from "../../base/files.ts";
import { flatMapSliced, type Sliced } from "../../base/slices.ts";
import { canonicalJson, parseJson } from "../../base/text.ts";
import type { Home } from "../../config/home.ts";
import { loadTextFile } from "../../config/text-file.ts";
import { commonPointSettings } from "../../plant/config.ts";
import { isVirtual, type Point } from "../../plant/point.ts";
import type { Renamable, SiteConfig } from "../config.ts";
import { DEPLOYED_FILE } from "./order.ts";

const RENAMABLE = ["points", "alarms", "rules"] as const;

/** By their paths within the home. Null is no file. */
const files = z.record(z.string().regex(DEPLOYED_FILE), z.string().nullable());
export type Files = z.output<typeof files>;

const change = z.object({
  before: files,
  after: files,
  /** The files that the deploy before it had brought. */
  broughtBefore: z.array(z.string()),
  /** The new names, by the old. */
  renames: z.record(z.enum(RENAMABLE), z.record(z.string(), z.string())),
});
export type Change = z.output<typeof change>;

export async function readChange(path: string): Promise<Change | undefined> {
  return change.safeParse(parseJson(await readFile(path, "utf8").catch(() => ""))).data;
}

/** A file that someone has edited on the box is first copied to `NAME.previous`. It can be run again. */
export async function replaceFiles(home: Home, from: Files, to: Files): Promise<void> {
  for (const [file, text] of Object.entries(to)) {
    const path = join(home.folder, file);
    const found = (await loadTextFile(path)) ?? null;
    if (found === text) continue;
    if (found !== null && found !== from[file]) await replaceFile(`${path}.previous`, found);
    await (text === null ? rm(path) : rewriteFile(path, text));
  }
}

export function renamesOf(before: SiteConfig, after: SiteConfig): Change["renames"] {
  const renamed = (kind: (typeof RENAMABLE)[number]) => {
    const old = new Set(before[kind].map(({ name }) => name));
    return Object.fromEntries(after[kind].flatMap(({ name, was }) => (was && old.has(was) ? [[was, name]] : [])));
  };
  return { points: renamed("points"), alarms: renamed("alarms"), rules: renamed("rules") };
}

/** Has the lock-outs and setpoints that followed a `was` follow it back. */
export function renameBack(config: SiteConfig, { renames }: Change): void {
  for (const kind of RENAMABLE) {
    const things: Renamable[] = config[kind];
    for (const thing of things) if (Object.hasOwn(renames[kind], thing.name)) thing.was = renames[kind][thing.name];
  }
}

/** For whoever opens the home after a process that ended in the middle of a deploy. */
export async function undoUnfinished(home: Home): Promise<Change | undefined> {
  const unfinished = await readChange(home.deployOnTrial);
  if (unfinished) await replaceFiles(home, unfinished.after, unfinished.before);
  return unfinished;
}

/** These say what a point's value means, and not where it is. */
const MEANING = [...Object.keys(commonPointSettings.shape), "poll", "scale", "offset", "states", "invalid"];

/** The outputs that the next config doesn't have, or has at another place. */
export function* abandonedBy(running: SiteConfig, next: SiteConfig): Sliced<Point[]> {
  const placeIn = ({ prints }: SiteConfig, name: string) => {
    const keys = Object.entries(JSON.parse(prints.points.get(name) ?? "{}"));
    return canonicalJson(Object.fromEntries(keys.filter(([key]) => !MEANING.includes(key))));
  };
  const kept = new Set(
    yield* flatMapSliced(next.points, ({ name, was = name, write }) =>
      write ? [name, was].map((known) => known + placeIn(next, name)) : [],
    ),
  );
  return yield* flatMapSliced(running.points, (point) =>
    point.write && !isVirtual(point) && !kept.has(point.name + placeIn(running, point.name)) ? point : [],
  );
}
