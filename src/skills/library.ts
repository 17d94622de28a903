import { basename, join } from "node:path";
import { DAY_MS } from "../base/calendar.ts";
import { type Clock, systemClock } from "../base/clock.ts";
import { Failure, hasCode, messageOf } from "../base/errors.ts";
import type { SkillParts } from "./context.ts";
import {
  exists,
  filesIn,
  fingerprintOf,
  hashOf,
  type Lock,
  manifestIn,
  PIN_FILE,
  readLock,
  skillFolders,
  TOOL_FILE,
} from "./folder.ts";
import { type Skill, siteOf, type Tool } from "./load.ts";
import type { Manifest } from "./manifest.ts";
import type { DeclaredTool } from "./protocol.ts";
import { describeTools, userTool } from "./user-tools.ts";

const FRESH_FOR_MS = 200;
const FIRST_RETRY_MS = 60_000;
const LAST_RETRY_MS = DAY_MS;
/** These reach beyond the plant, so they are off until `agent.tools` names them. */
const OPT_IN = ["files", "commands", "http"];

export interface SkillView {
  name: string;
  description: string;
  origin: "bundled" | "local" | "installed" | "agent";
  state: "ready" | "off" | "hidden" | "broken";
  /** Why it isn't ready. */
  reason: string | null;
  folder: string | null;
  pinned: boolean;
  tools: string[];
  warnings: string[];
}

export interface LibrarySettings {
  /** The home's own is first. */
  folders: readonly string[];
  /** `agent.tools`. */
  allowed: readonly string[] | undefined;
  /** Those of the runtime's own. */
  skills: readonly Skill[];
  parts: SkillParts;
  variable(name: string): string | undefined;
}

/** What reading a folder gave, kept for as long as its files stay as they are. */
interface CachedFolder {
  fingerprint: string;
  manifest?: Manifest;
  tools?: DeclaredTool[];
  error?: string;
  /** Its code didn't load. That may be the box's fault, as in a slow boot, so it is tried again. */
  failure?: { message: string; atMs: number; waitMs: number };
}

/** Every skill of the site. Users' folders are looked at again whenever skills are needed, which is all that a reload takes. */
export class Library {
  /** Those that are ready, with the tools that are allowed. */
  skills: readonly Skill[] = [];
  views: readonly SkillView[] = [];
  private cache = new Map<string, CachedFolder>();
  private scanning: Promise<void> = Promise.resolve();
  private waiting: Promise<void> | undefined;
  private scannedAtMs = -Infinity;
  private users: { skill?: Skill; view: SkillView }[] = [];

  constructor(
    private settings: LibrarySettings,
    private readonly clock: Clock,
  ) {
    this.compose();
  }

  configure(settings: LibrarySettings): void {
    this.settings = settings;
    this.users = [];
    this.cache.clear();
    this.scannedAtMs = -Infinity;
    this.compose();
  }

  /** Never throws. With `anew`, even what hasn't changed is loaded again. */
  refresh(anew = false): Promise<void> {
    if (anew) this.cache.clear();
    else if (systemClock.monotonic() - this.scannedAtMs < FRESH_FOR_MS) return this.scanning;
    this.waiting ??= this.scanning.then(() => {
      this.waiting = undefined;
      return this.scan();
    });
    this.scanning = this.waiting;
    return this.scanning;
  }

  allows(skill: string, tool: string): boolean {
    const { allowed = ["default"] } = this.settings;
    return (
      allowed.includes(tool) || allowed.includes(skill) || (allowed.includes("default") && !OPT_IN.includes(skill))
    );
  }

  tool(name: string): Tool | undefined {
    return this.skills.flatMap(({ tools }) => tools).find((tool) => tool.name === name);
  }

  problems(): string[] {
    const { say } = this.settings.parts;
    const known = new Set([
      "default",
      "read_point",
      "write_point",
      "plan",
      "rule_draft",
      ...OPT_IN,
      ...this.views.flatMap(({ name, tools }) => [name, ...tools]),
    ]);
    const strays =
      this.scannedAtMs > -Infinity ? (this.settings.allowed?.filter((name) => !known.has(name)) ?? []) : [];
    return [
      ...this.views.flatMap(({ name, state, reason }) =>
        state === "broken" ? say.skillBroken(name, reason ?? "") : [],
      ),
      ...strays.map((name) => say.toolNotOfSite(name)),
    ];
  }

  private compose(): void {
    const own = this.settings.skills.map((skill) => ({
      skill,
      view: viewOf(skill.name, { description: skill.description, tools: skill.tools.map(({ name }) => name) }),
    }));
    const all = [...own, ...this.users].map(({ skill, view }) => {
      const tools = skill?.tools.filter(({ name }) => this.allows(view.name, name)) ?? [];
      const isOff = skill && skill.tools.length > 0 && tools.length === 0;
      return isOff
        ? { view: { ...view, state: "off", reason: this.settings.parts.say.skillNotAllowed } as const }
        : { view, skill: skill && { ...skill, tools } };
    });
    this.views = all.map(({ view }) => view);
    this.skills = all.flatMap(({ skill }) => skill ?? []);
  }

  private async scan(): Promise<void> {
    const { settings } = this;
    const folders = [...new Set((await Promise.all(settings.folders.map((root) => skillFolders(root)))).flat())];
    const lock = await readLock(settings.folders[0] ?? "", settings.parts.say).catch(messageOf);
    const names = new Set(settings.skills.map(({ name }) => name));
    const tools = new Set([
      "read_point",
      "write_point",
      ...settings.skills.flatMap((skill) => skill.tools.map(({ name }) => name)),
    ]);
    const users = [];
    for (const folder of folders) users.push(await this.load(folder, lock, { names, tools }));
    const usable = [...settings.skills, ...users.flatMap(({ skill }) => skill ?? [])].flatMap(({ name, tools: own }) =>
      own.filter((tool) => this.allows(name, tool.name)).flatMap((tool) => [name, tool.name]),
    );
    for (const user of users) {
      const needed = this.cache.get(user.view.folder ?? "")?.manifest?.needsTools ?? [];
      const missing = needed.filter((name) => ![...usable, "read_point", "write_point"].includes(name));
      if (!user.skill || missing.length === 0) continue;
      user.skill = undefined;
      user.view = { ...user.view, state: "hidden", reason: settings.parts.say.skillNeedsTools(missing) };
    }
    if (settings !== this.settings) return;
    this.cache = new Map([...this.cache].filter(([folder]) => folders.includes(folder)));
    this.users = users;
    this.scannedAtMs = systemClock.monotonic();
    this.compose();
  }

  private async load(
    folder: string,
    lock: Lock | string,
    taken: Record<"names" | "tools", Set<string>>,
  ): Promise<{ skill?: Skill; view: SkillView }> {
    const { parts, variable } = this.settings;
    const { say } = parts;
    const cached = await this.read(folder);
    const { manifest } = cached;
    const name = manifest?.name ?? basename(folder);
    const hash = typeof lock === "string" ? undefined : lock.skills[basename(folder)]?.hash;
    const origin = hash ? "installed" : manifest?.isByAgent ? "agent" : "local";
    const view = viewOf(name, { ...manifest, folder, origin, pinned: await exists(join(folder, PIN_FILE)) });
    const not = (state: "hidden" | "broken", reason = "") => ({ view: { ...view, state, reason } });
    if (!manifest) return not("broken", cached.error);
    const { platforms, secrets, description, body, keywords } = manifest;
    if (platforms.length > 0 && !platforms.some((platform) => /linux/i.test(platform)))
      return not("hidden", say.skillNotForLinux(platforms));
    const unset = secrets.filter((secret) => variable(secret) === undefined);
    if (unset.length > 0) return not("hidden", say.skillNeedsSecrets(unset));
    if (taken.names.has(name)) return not("broken", say.skillNameTaken(folder, name));
    const verify = async () => {
      if (typeof lock === "string") throw new Failure("forbidden", lock);
      if (hash && hashOf(await filesIn(folder, say)) !== hash) throw new Failure("forbidden", say.skillEdited(folder));
    };
    try {
      const hasTools = await exists(join(folder, TOOL_FILE));
      if (hash || hasTools) await verify();
      cached.tools ??= hasTools ? await this.describe(folder, cached) : [];
      const clash = cached.tools.find(
        (tool, at, all) => taken.tools.has(tool.name) || all.findIndex((other) => other.name === tool.name) < at,
      );
      if (clash) throw new Error(say.toolNameTaken(join(folder, TOOL_FILE), clash.name));
      const values = Object.fromEntries(secrets.map((secret) => [secret, variable(secret) ?? ""]));
      const tools = cached.tools.map((tool) => userTool(tool, { folder, secrets: values, verify }, parts));
      taken.names.add(name);
      for (const tool of tools) taken.tools.add(tool.name);
      return {
        skill: { name, description, body, keywords, tools, folder },
        view: { ...view, tools: tools.map((tool) => tool.name) },
      };
    } catch (error) {
      return not("broken", messageOf(error));
    }
  }

  /** A file that hangs as it loads costs its wait ever more rarely, and not at each request. */
  private async describe(folder: string, cached: CachedFolder): Promise<DeclaredTool[]> {
    const { parts } = this.settings;
    const { failure } = cached;
    if (failure && this.clock.monotonic() - failure.atMs < failure.waitMs) throw new Error(failure.message);
    try {
      return await describeTools(folder, siteOf(parts), parts.processes);
    } catch (error) {
      const message = messageOf(error).startsWith("/")
        ? messageOf(error)
        : `${join(folder, TOOL_FILE)}: ${messageOf(error)}`;
      const waitMs = failure ? Math.min(failure.waitMs * 2, LAST_RETRY_MS) : FIRST_RETRY_MS;
      if (!hasCode(error, "busy")) cached.failure = { message, atMs: this.clock.monotonic(), waitMs };
      throw new Error(message);
    }
  }

  private async read(folder: string): Promise<CachedFolder> {
    const fingerprint = await fingerprintOf(folder);
    const kept = this.cache.get(folder);
    if (kept?.fingerprint === fingerprint) return kept;
    const cached: CachedFolder = await manifestIn(folder, this.settings.parts.say).then(
      (manifest) => ({ fingerprint, manifest }),
      (error) => ({ fingerprint, error: messageOf(error) }),
    );
    this.cache.set(folder, cached);
    return cached;
  }
}

function viewOf(name: string, given: Partial<SkillView>): SkillView {
  const { description = "", origin = "bundled", folder = null, pinned = false, tools = [], warnings = [] } = given;
  return { name, description, origin, state: "ready", reason: null, folder, pinned, tools, warnings };
}
