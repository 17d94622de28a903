// What a home holds: which files are known to be the site's, and which are secret.

import { readdir, stat } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import { orNothing } from "../base/errors.ts";
import { isRecord } from "../base/text.ts";
import { homeAt } from "../config/home.ts";
import { parseYaml } from "../config/syntax.ts";
import { readTextFile } from "../config/text-file.ts";
import { Variables } from "../config/variables.ts";
import { USUAL_STORE } from "../memory/config.ts";
import { keptTexts } from "../runtime/last-good.ts";
import { systemDisk } from "../store/disk.ts";

/** What is no part of a site: other sites, and what only a running one has. */
export const NOT_ITS_OWN = /^(?:profiles|logs|control\.sock|before-restore-[^/]*|\.(?:staging-|restore)[^/]*)(?:\/|$)/;
/** Files that are half written, and earlier backups. */
const PASSING = /^(?:pending\/|memories\/)?[^/]*\.new$|^[^/]*\.(?:tar\.gz|tgz)$/;
const KNOWN =
  /^(?:config\.yaml|state\.db|(?:stop|lockouts|leases)\.latch|SOUL\.md|AGENTS\.md|certificates\/[^/]+\.crt|(?:memories|pending)\/[^/]+\.md|(?:templates|rules|tasks|tests)\/[^/.][^/]*\.ya?ml)$/;
/** In the folders whose files users name, nothing else tells. */
const KEY_FILE = /(?:^|\/)(?:\.env[^/]*|id_\w+)$|\.(?:key|pem|p12|pfx)$/;
/** Links are followed, so this ends one that leads in a circle. */
const MAX_DEPTH = 12;

/** `derived` files are remade from the others, and belong with them: a database's log, the last good config, and a deploy's record. */
export type Kind = "known" | "secret" | "derived" | "unknown";

/** The whole paths that the config gives. */
export interface Places {
  memory: string;
  skills: string[];
  files: string;
  certificates: string[];
  keys: string[];
}

/** Goes by the config even if that isn't valid, and by the last good one if it isn't YAML. */
export function placesOf(folder: string): Places {
  const home = homeAt(folder);
  const config = orNothing(() => parse(readTextFile(home.config)));
  const { memory, agent, skills, http, mqtt, devices, notifiers } =
    config ?? orNothing(() => parse(keptTexts(home, systemDisk)?.["config.yaml"])) ?? {};
  const env = orNothing(() => readTextFile(home.env));
  const variables = new Variables(process.env, env);
  const paths = (...given: unknown[]) =>
    given
      .flat()
      .filter((one) => typeof one === "string")
      .map((one) => resolve(folder, variables.expand(one, String)));
  const tls = [http?.tls, mqtt, ...Object.values(devices ?? {}), ...Object.values(notifiers ?? {})].filter(isRecord);
  return {
    memory: paths(memory?.vector_store)[0] ?? join(folder, USUAL_STORE),
    skills: paths("skills", agent?.skill_dirs),
    files: paths(skills?.files?.folder)[0] ?? join(folder, "files"),
    certificates: tls.flatMap(({ ca, cert }) => paths(ca, cert)),
    keys: tls.flatMap(({ key }) => paths(key)),
  };
}

function parse(text = "") {
  const yaml = parseYaml(text);
  return yaml.errors.length > 0 ? undefined : yaml.toJS();
}

export function isOutside(folder: string, path: string): boolean {
  return /^\.\.(?:\/|$)/.test(relative(folder, path));
}

/** Each file of the site, by its path within the home. */
export async function inventoryOf(folder: string): Promise<Map<string, Kind>> {
  const places = placesOf(folder);
  const files = new Map<string, Kind>();
  const walk = async (within: string, depth: number): Promise<void> => {
    for (const name of (await readdir(join(folder, within))).sort()) {
      const path = join(within, name);
      const stats = await stat(join(folder, path)).catch(() => undefined);
      if (NOT_ITS_OWN.test(path) || PASSING.test(path)) continue;
      if (stats?.isDirectory() && depth < MAX_DEPTH) await walk(path, depth + 1);
      else if (stats?.isFile()) files.set(path, await kindOf(path, folder, places));
    }
  };
  await walk("", 0);
  return files;
}

async function kindOf(path: string, folder: string, places: Places): Promise<Kind> {
  const { database, lastGood, deployed, deployOnTrial } = homeAt(folder);
  const whole = join(folder, path);
  const sidecarOf = whole.replace(/(?:\.corrupt-\d)?(?:-wal|-shm|-journal)?$/, "");
  if (KNOWN.test(path) || whole === places.memory) return "known";
  if ([lastGood, deployed, deployOnTrial].includes(whole) || [database, places.memory].includes(sidecarOf))
    return "derived";
  if (places.keys.includes(whole)) return "secret";
  if (places.certificates.includes(whole))
    return (await Bun.file(whole).text()).includes("PRIVATE KEY") ? "secret" : "known";
  if (KEY_FILE.test(path)) return "secret";
  const folders = [...places.skills, places.files, join(folder, "reports")].filter((one) => isOutside(one, folder));
  return folders.some((one) => !isOutside(one, whole)) ? "known" : "unknown";
}
