import * as z from "zod";
import { Failure, messageOf } from "../base/errors.ts";
import { parseJson } from "../base/text.ts";
import type { Environment, Home } from "../config/home.ts";
import { keptSources, type Texts } from "../config/sources.ts";
import { type Disk, systemDisk } from "../store/disk.ts";
import { loadConfig, type SiteConfig } from "./config.ts";

const lastGood = z.object({ version: z.literal(1), files: z.record(z.string(), z.string()) });

function readKept(home: Home, disk: Disk): string | undefined {
  try {
    return disk.read(home.lastGood);
  } catch {
    return undefined;
  }
}

function contentOf({ texts }: SiteConfig): string {
  return JSON.stringify({ version: 1, files: texts });
}

/** Keeps the files of a config that runs. */
export async function keepAsLastGood(home: Home, config: SiteConfig, disk: Disk): Promise<void> {
  const content = contentOf(config);
  if (content !== readKept(home, disk)) await disk.replace(home.lastGood, content);
}

export function keptTexts(home: Home, disk: Disk): Texts | undefined {
  return lastGood.safeParse(parseJson(readKept(home, disk) ?? "")).data?.files;
}

export function loadLastGood(home: Home, environment: Environment, disk: Disk): SiteConfig | undefined {
  const texts = keptTexts(home, disk);
  try {
    return texts && loadConfig(home, environment, keptSources(home.folder, texts));
  } catch {
    return undefined;
  }
}

/** The last good config, if it isn't this one. */
export function lastGoodUnless(
  config: SiteConfig,
  home: Home,
  environment: Environment,
  disk: Disk,
): SiteConfig | undefined {
  return contentOf(config) === readKept(home, disk) ? undefined : loadLastGood(home, environment, disk);
}

/** A power cut can leave a file empty, and an empty config is a valid site with nothing in it. */
export function refuseEmptied(home: Home, config: SiteConfig, before: SiteConfig | undefined): void {
  if (!config.isEmpty || !before || before.isEmpty) return;
  throw new Failure("invalid_config", `${home.config} is empty. If that is meant, write \`devices: {}\` in it.`);
}

/** The config on disk; or, if that is broken, the last one that ran, with the reason. */
export function loadOrLastGood(home: Home, environment: Environment): { config: SiteConfig; refused?: string } {
  const loadKept = () => loadLastGood(home, environment, systemDisk);
  try {
    const config = loadConfig(home, environment);
    if (config.isEmpty) refuseEmptied(home, config, loadKept());
    return { config };
  } catch (error) {
    // Whatever is wrong with the file, the plant must not be left without its alarms.
    const config = loadKept();
    if (!config) throw error;
    return { config, refused: messageOf(error) };
  }
}
