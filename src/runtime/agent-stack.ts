import { Agent } from "../agent/agent.ts";
import type { AgentParts } from "../agent/parts.ts";
import { Toolbox } from "../agent/toolbox.ts";
import { journalTool } from "../automation/journal.ts";
import { logbookTool } from "../automation/logbook.ts";
import type { Services } from "../base/services.ts";
import type { Models } from "../models/models.ts";
import { historyTool } from "../plant/history/operations.ts";
import { readTool } from "../plant/operations.ts";
import { writeTool } from "../safety/operations.ts";
import type { Skill, Tool } from "../skills/load.ts";
import type { Store } from "../store/store.ts";
import { comparisonTool } from "../tasks/comparison.ts";
import type { SiteConfig } from "./config.ts";
import type { Learning } from "./learning.ts";
import type { Records } from "./records.ts";
import type { Reflex } from "./reflex.ts";
import type { Work } from "./work.ts";

/** The parts that understand people. The plant is safe without them. */
export interface AgentStack extends Pick<AgentParts, "toolbox" | "plant" | "siteMemory"> {
  agent: Agent;
  models: Models | undefined;
  config: SiteConfig;
}

/** The skills over the site's own records. */
export function recordSkills(
  config: SiteConfig,
  { plant, alarms }: Reflex,
  records: Records,
  services: Services,
): Skill[] {
  const { timezone } = config.site;
  const history: Skill = {
    name: "history",
    description: "Tell what points and alarms did in the past.",
    body: "For anything in the past, call point_history or alarm_history. The values above are only as they are now.",
    keywords:
      "was, were, did, yesterday, today, night, overnight, week, month, earlier, trend, peak, average, hottest, coldest, highest, lowest, 昨天, 今天, 历史, 趋势, 最高, 最低".split(
        ", ",
      ),
    tools: [
      historyTool({ plant, history: records.history, timezone }, services),
      journalTool(records.journal, alarms, timezone, services),
    ],
  };
  const logbook: Skill = {
    name: "logbook",
    description: "Keep a note in the site's logbook.",
    body: "A note changes nothing in the plant.",
    keywords: ["logbook", "note", "记录", "日志"],
    tools: [logbookTool(records.logbook, config.agent.rollout, services)],
  };
  const comparison: Skill = {
    name: "comparison",
    description: "Compare yesterday with the day before.",
    body: "day_comparison does the sums.",
    keywords: ["day before", "前天"],
    tools: [comparisonTool({ plant, history: records.history, timezone }, records.journal, services)],
  };
  return [history, comparison, logbook];
}

/** A reload keeps the models if their settings are the same. */
export async function modelsFor(
  { models: settings }: SiteConfig,
  before: AgentStack | undefined,
  store: Store,
  services: Services,
): Promise<Models | undefined> {
  if (!settings) return undefined;
  if (before?.models && Bun.deepEquals(before.config.models, settings)) return before.models;
  return await (await import("../models/models.ts")).openModels(settings, store, services);
}

/** Runs under way end on the agent that they began on. */
export function buildAgentStack(
  config: SiteConfig,
  reflex: Reflex,
  given: Pick<AgentParts, "runs" | "peers" | "models"> & { learning: Learning; work: Work },
  services: Services,
): AgentStack {
  const { models, runs, peers, learning, work } = given;
  const { plant, gate, alarms, catchUp } = reflex;
  const { agent: settings, site, points } = config;
  const { library, siteMemory, episodes, curator } = learning;
  const basics: Tool[] = [readTool(plant, catchUp), ...(library.allows("", "write_point") ? [writeTool(gate)] : [])];
  const timed = basics.map((tool) => ({ ...tool, timeoutMs: settings.tool_timeout }));
  const parts: AgentParts = {
    settings,
    plant,
    catchUp,
    peers,
    models,
    siteMemory,
    runs,
    site: { agentName: settings.name, siteName: site.name, language: site.language, timezone: site.timezone, points },
    vocabulary: {
      ...{ language: site.language, words: site.words, points },
      alarms: config.alarms.map(({ name, message, condition }) => ({ name, message, point: condition.points[0] })),
    },
    stop: () => gate.stop.refusal(),
    approvals: gate.approvals,
    alarms: () => (reflex.watching ? alarms.list() : undefined),
    toolbox: new Toolbox(timed, work.drafts(), library, gate, plant, runs, services),
    failuresAbout: (names) => work.failuresAbout(names),
    remember: (episode) => episodes.keep(episode),
    used: (skill) => curator.used(skill),
  };
  return { agent: new Agent(parts, services), models, config, toolbox: parts.toolbox, plant, siteMemory };
}
