import type { AlarmView } from "../automation/alarms/alarm.ts";
import type { Failure } from "../base/errors.ts";
import type { Entry } from "../memory/memories.ts";
import type { SiteMemory } from "../memory/site-memory.ts";
import type { Models } from "../models/models.ts";
import type { CatchUp, Plant } from "../plant/plant.ts";
import type { Approvals } from "../safety/approvals.ts";
import type { AgentSettings } from "./config.ts";
import type { Vocabulary } from "./language/names.ts";
import type { Site } from "./prompt.ts";
import type { RunLog } from "./run-log.ts";
import type { Toolbox } from "./toolbox.ts";

export interface AgentParts {
  settings: AgentSettings;
  site: Site & { timezone: string | undefined };
  plant: Plant;
  catchUp: CatchUp;
  /** Undefined when no alarms are being judged. */
  alarms(): AlarmView[] | undefined;
  /** The other boxes, each with its points' names. */
  peers(): { name: string; points: string }[];
  vocabulary: Vocabulary;
  /** What the emergency stop says to a write, if it is engaged. */
  stop(): Failure | undefined;
  approvals: Approvals;
  models: Models | undefined;
  toolbox: Toolbox;
  siteMemory: SiteMemory;
  remember(episode: Entry): void;
  used(skill: string): void;
  /** How the latest plans about these points failed. */
  failuresAbout(points: readonly string[]): Promise<string[]>;
  runs: RunLog;
}
