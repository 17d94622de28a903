import { existsSync, readdirSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { systemClock } from "../base/clock.ts";
import type { Sliced } from "../base/slices.ts";
import { atMost } from "../base/waiting.ts";
import type { ConfigDocument } from "./document.ts";
import { loadTextFile, readTextFile } from "./text-file.ts";

const COMPARE_WAIT_MS = 500;

export const YAML = /^[^.].*\.ya?ml$/;

/** The files that a config is read from. */
export interface Sources {
  /** Undefined if it isn't there. */
  read(file: string): string | undefined;
  list(folder: string): string[];
}

/** Parses one file of a config. */
export type OpenDocument = (file: string, source: string) => Sliced<ConfigDocument>;

/** By their paths within the home. */
export type Texts = Record<string, string>;

export const DISK: Sources = {
  read: readTextFile,
  list: (folder) => (existsSync(`${folder}/.`) ? readdirSync(folder) : []),
};

/** Puts a copy of each file that is read into `texts`. */
export function copiedInto(texts: Texts, home: string, sources: Sources): Sources {
  const read = (file: string) => {
    const text = sources.read(file);
    if (text !== undefined) texts[relative(home, file)] = text;
    return text;
  };
  return { ...sources, read };
}

export function keptSources(home: string, texts: Texts): Sources {
  return {
    read: (file) => texts[relative(home, file)],
    list: (folder) =>
      Object.keys(texts).flatMap((file) => (dirname(file) === relative(home, folder) ? basename(file) : [])),
  };
}

/** The files that are no longer as in `texts`, and those that have come since. */
export async function changedSince(home: string, texts: Texts): Promise<string[]> {
  const listed = async (folder: string) =>
    (await readdir(join(home, folder)).catch(() => []))
      .filter((name) => YAML.test(name))
      .map((name) => join(folder, name));
  const files = new Set([...Object.keys(texts), ".env", ...(await listed("rules")), ...(await listed("tasks"))]);
  const changed = [];
  for (const file of files)
    if ((await loadTextFile(join(home, file)).catch(() => null)) !== texts[file]) changed.push(file);
  return changed;
}

export function* hashOf(texts: Texts): Sliced<string> {
  const hasher = new Bun.CryptoHasher("sha256");
  for (const file of Object.keys(texts).sort()) {
    if (file !== ".env") hasher.update(`${file}\0`).update(`${texts[file]}\0`);
    yield;
  }
  return hasher.digest("hex").slice(0, 12);
}

/** Gives the function that compares the files on disk with what runs. A disk that stalls neither holds it up nor gathers reads. */
export function fileComparer(home: string, running: () => Texts): () => Promise<string[]> {
  let comparing: Promise<string[]> | undefined;
  return async () => {
    comparing ??= changedSince(home, running()).finally(() => {
      comparing = undefined;
    });
    return (await atMost(systemClock, COMPARE_WAIT_MS, comparing)) ?? [];
  };
}
