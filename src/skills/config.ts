import { resolve } from "node:path";
import * as z from "zod";
import type { ConfigDocument } from "../config/document.ts";
import { section, text } from "../config/fields.ts";

const risk = (usual: "low" | "high") => z.enum(["low", "high"]).default(usual);
const host = text().refine(
  (given) => /^[^/@?#*\s]+$/.test(given) && URL.canParse(`http://${given}`),
  "must be a host, perhaps with a port: 192.168.1.9:8080",
);

export const skillSettings = section({
  memory_limit_mb: z.number().min(16).max(4096).default(64),
  files: section({ folder: text(4096).default("files"), deny: z.array(text()).default([]) }),
  commands: section({ allow: z.array(text()).max(64).default([]), risk: risk("high") }),
  http: section({ hosts: z.array(host).max(64).default([]), risk: risk("low") }),
});

/** With whole paths. */
export type SkillSettings = z.output<typeof skillSettings> & { folders: string[] };

/** What a tool that writes files must never reach: the config, code that runs, and the records. */
const GUARDED = [
  "config.yaml",
  "templates",
  "rules",
  "tasks",
  "tests",
  "pending",
  "memories",
  "logs",
  "profiles",
  "data",
];

export function configureSkills(
  given: unknown,
  dirs: readonly string[],
  document: ConfigDocument,
): SkillSettings | undefined {
  const settings = document.parse(skillSettings, given, ["skills"]);
  if (!settings) return undefined;
  const whole = (path: string) => resolve(document.folder, path);
  const folders = [...new Set(["skills", ...dirs].map(whole))];
  const folder = whole(settings.files.folder);
  const isWithin = (inner: string, outer: string) => `${inner}/`.startsWith(outer.replace(/\/?$/, "/"));
  const overlap = [...GUARDED.map(whole), ...folders].find((path) => isWithin(path, folder) || isWithin(folder, path));
  if (overlap) document.complain(["skills", "files", "folder"], `overlaps ${overlap}. Give it a folder of its own`);
  return { ...settings, folders, files: { ...settings.files, folder } };
}
