import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Agent } from "../agent/agent.ts";
import type { RunLog } from "../agent/run-log.ts";
import type { Services } from "../base/services.ts";
import type { Home } from "../config/home.ts";
import { Episodes } from "../memory/episodes.ts";
import { SiteMemory, type SiteMemorySettings, storePath } from "../memory/site-memory.ts";
import { memoryTools } from "../memory/tools.ts";
import type { Models } from "../models/models.ts";
import { Proposals } from "../safety/proposals.ts";
import { Authoring, skillsSkill } from "../skills/authoring.ts";
import type { SkillParts } from "../skills/context.ts";
import { Library, type LibrarySettings } from "../skills/library.ts";
import { loadSkills, type Skill } from "../skills/load.ts";
import { Processes } from "../skills/processes.ts";
import type { Store } from "../store/store.ts";
import { age, evict } from "../tasks/ageing.ts";
import { Curator } from "../tasks/curator.ts";
import { Idle } from "../tasks/idle.ts";
import { Review } from "../tasks/review.ts";
import type { SiteConfig } from "./config.ts";
import type { BuiltDevices } from "./devices.ts";
import type { Records } from "./records.ts";
import type { Reflex } from "./reflex.ts";

const UPKEEP_EVERY_MS = 5 * 60_000;

export interface LearningParts {
  home: Home;
  state: Store;
  reflex: Reflex;
  records: Records;
  /** Undefined when there is none, or no memory to spare. */
  agentStack(): { agent: Agent; models: Models | undefined } | undefined;
  runs: RunLog;
}

/** What the agent of one config has of it. */
export interface Learning extends Pick<SiteLearning, "siteMemory" | "episodes" | "curator"> {
  library: Pick<Library, "allows" | "skills" | "refresh">;
}

export interface BuiltLearning extends Learning {
  config: SiteConfig;
  memorySettings: SiteMemorySettings;
  librarySettings: LibrarySettings;
}

/** What the box remembers and what it can do, and the chores that keep both in order. */
export class SiteLearning {
  siteMemory: SiteMemory;
  readonly library: Library;
  readonly proposals: Proposals;
  readonly episodes: Episodes;
  readonly processes: Processes;
  readonly curator: Curator;
  private readonly authoring: Authoring;
  private idle: Idle | undefined;
  private embedding: SiteConfig["embedding"];
  private keptUpAtMs = -Infinity;

  constructor(
    private config: SiteConfig,
    private readonly parts: LearningParts,
    private readonly services: Services,
  ) {
    const { home, records } = parts;
    const root = join(home.folder, "skills");
    const library = () => this.library;
    this.siteMemory = this.memoryFor(config);
    this.processes = new Processes(() => this.config.skills.memory_limit_mb, services);
    this.proposals = new Proposals(join(home.folder, "pending"), records.audit, services);
    this.authoring = new Authoring(library, this.proposals, root, services);
    this.curator = new Curator(
      { library, authoring: this.authoring, saved: records.saved, ages: records.ages, root },
      services,
    );
    const skillParts = this.skillParts(config, undefined, services);
    this.library = new Library(
      { folders: [], allowed: [], skills: [], parts: skillParts, variable: config.variable },
      services.clock,
    );
    const notesSince = (wallMs: number) => records.logbook.list(20, wallMs);
    this.episodes = new Episodes(
      { memories: () => this.siteMemory.memories, audit: records.audit, notesSince },
      services,
    );
    records.logbook.added.on(({ who, text }) => this.episodes.keep({ kind: "log", text, source: who }));
    services.notices.on((notice) => {
      if (notice.event === "alarm.raised" || notice.event === "estop.engaged") this.disturb();
      this.episodes.hear(notice);
    });
  }

  /** Makes the config's skills, and changes nothing that runs. `others` are the runtime's own. */
  build(config: SiteConfig, devices: BuiltDevices, others: readonly Skill[], services: Services): BuiltLearning {
    const { library: running, authoring, episodes, curator } = this;
    const { folder } = this.parts.home;
    const isSameFile = this.siteMemory.store.path === storePath(folder, config.memory);
    const siteMemory = isSameFile ? this.siteMemory : this.memoryFor(config);
    const { rollout, tools: allowed } = config.agent;
    const parts = this.skillParts(config, devices, services);
    const noteUse = (skill: string) => curator.used(skill);
    const skills = [
      ...loadSkills(parts, config.skills, folder),
      ...others,
      ...memorySkills(siteMemory, config, services),
      skillsSkill(() => running, authoring, rollout, noteUse, services),
    ];
    const librarySettings = { folders: config.skills.folders, allowed, skills, parts, variable: config.variable };
    const next = new Library(librarySettings, services.clock);
    // The skills are always those in force, so that a run under way loses one that a later reload takes away.
    const library: Learning["library"] = {
      allows: (skill, tool) => next.allows(skill, tool),
      refresh: (anew) => running.refresh(anew),
      get skills() {
        return running.skills;
      },
    };
    return { config, siteMemory, episodes, curator, library, librarySettings, memorySettings: settingsOf(config) };
  }

  swap({ config, siteMemory, memorySettings, librarySettings }: BuiltLearning): void {
    if (siteMemory !== this.siteMemory) {
      void this.siteMemory.useEmbedder(undefined);
      this.embedding = undefined;
    }
    this.config = config;
    this.siteMemory = siteMemory;
    this.library.configure(librarySettings);
    siteMemory.settings = memorySettings;
    siteMemory.conversations.thaw();
  }

  /** For the alarms that were active before the start. */
  resumeEpisodes(): void {
    const { say } = this.services;
    for (const { name, active, since, severity, message } of this.parts.reflex.alarms.list())
      if (active && since)
        this.episodes.resume(name, say.alarmRaised(severity, name, message, "").trim(), Date.parse(since));
  }

  /** After `swap`. The daemon also looks at users' skills now, so that `status` knows of a broken one. */
  async start(serves: boolean): Promise<void> {
    const { embedding } = this.config;
    if (!Bun.deepEquals(embedding, this.embedding)) {
      this.embedding = embedding;
      this.keptUpAtMs = -Infinity;
      await this.siteMemory.useEmbedder(
        embedding &&
          (await import("../models/ollama.ts")).ollamaEmbedder(embedding.address, embedding.model, embedding.apiKey),
      );
    }
    if (!serves) return;
    void this.library.refresh();
    if (this.hasMemories) void this.siteMemory.vectors?.catchUp();
    this.idle ??= new Idle(
      {
        upkeep: () => this.upkeep(),
        whenIdle: (signal) => this.chores(signal),
        isBusy: () => this.parts.runs.active.size > 0,
      },
      this.services,
    );
  }

  disturb(): void {
    this.idle?.disturb();
  }

  problems(): string[] {
    return [...this.siteMemory.problems(), ...this.library.problems()];
  }

  async stop(): Promise<void> {
    this.processes.endAll();
    await Promise.all([this.idle?.stop(), this.episodes.settled(), this.siteMemory.useEmbedder(undefined)]);
  }

  /** A box that has never remembered anything opens no file for it. */
  private get hasMemories(): boolean {
    return existsSync(this.siteMemory.store.path);
  }

  private async upkeep(): Promise<void> {
    const { clock } = this.services;
    const isDue = clock.monotonic() - this.keptUpAtMs >= UPKEEP_EVERY_MS;
    if (!(isDue || this.siteMemory.vectors?.problem) || !this.hasMemories) return;
    this.keptUpAtMs = clock.monotonic();
    void this.siteMemory.vectors?.catchUp();
    await evict(this.siteMemory, this.parts.records.ages);
  }

  private async chores(signal: AbortSignal): Promise<void> {
    const { siteMemory, services } = this;
    const agentStack = this.parts.agentStack();
    if (this.hasMemories) {
      await new Review(siteMemory, this.authoring, services).run(signal);
      // The model has one cache, and a summary has just taken it from the fixed prompt.
      if (await age(siteMemory, this.parts.records.ages, agentStack?.models?.primary, signal, services))
        void agentStack?.agent.warm();
    }
    await this.curator.run(signal);
  }

  private memoryFor(config: SiteConfig): SiteMemory {
    const { home, state, reflex } = this.parts;
    return new SiteMemory(settingsOf(config), { home: home.folder, state, plant: reflex.plant }, this.services);
  }

  private skillParts({ drivers, agent }: SiteConfig, built: BuiltDevices | undefined, { say }: Services): SkillParts {
    const { gate, plant, catchUp, devices } = this.parts.reflex;
    return {
      gate,
      plant,
      catchUp,
      processes: this.processes,
      timeoutMs: agent.tool_timeout,
      say,
      ops: drivers.flatMap((driver) => driver.ops ?? []),
      health: () => devices.health(built),
      readRegisters: (...request) => devices.readRegisters(...request),
    };
  }
}

function settingsOf({ memory, site, prints }: SiteConfig): SiteMemorySettings {
  const names = [prints.points, prints.devices, prints.alarms, prints.rules, prints.tasks].flatMap((named) => [
    ...named.keys(),
  ]);
  return { ...memory, timezone: site.timezone, names: new Set(names) };
}

function memorySkills(siteMemory: SiteMemory, { agent }: SiteConfig, services: Services): Skill[] {
  const { memory, search, conversations } = memoryTools(siteMemory, agent.rollout, services);
  return [
    {
      name: "memory",
      description: "Keep lasting notes, and search what is remembered.",
      body: "Keep only what will still hold next month.",
      keywords: ["remember", "forget", "prefer", "keep in mind", "from now on", "记住", "忘记"],
      tools: [
        { ...memory, needsOffer: true },
        { ...search, isLong: true },
      ],
    },
    {
      name: "conversations",
      description: "Search what was said before.",
      body: "Quote what conversation_search finds.",
      keywords: [
        "said",
        "told",
        "talk",
        "talked",
        "discuss",
        "discussed",
        "mention",
        "mentioned",
        "did i say",
        "did i ask",
        "说过",
        "聊过",
      ],
      tools: [{ ...conversations, isLong: true }],
    },
  ];
}
