import type { Agent } from "../agent/agent.ts";
import type { RunLog } from "../agent/run-log.ts";
import type { DiagnosisRequest } from "../automation/engine.ts";
import type { Services } from "../base/services.ts";
import type { Home } from "../config/home.ts";
import { readTool } from "../plant/operations.ts";
import { writeTool } from "../safety/operations.ts";
import type { Tool } from "../skills/load.ts";
import type { Store } from "../store/store.ts";
import { JobStore } from "../tasks/jobs/job.ts";
import { earlierFailures, planTool } from "../tasks/plans/plan.ts";
import type { ReportScheduler } from "../tasks/reports/reports.ts";
import { Decisions, type Subject } from "../tasks/rollout/decisions.ts";
import { proposePromotions, type RolloutParts } from "../tasks/rollout/operations.ts";
import { type TaskParts, Tasks } from "../tasks/tasks.ts";
import type { SiteConfig } from "./config.ts";
import type { ConfigEditor } from "./config-editor.ts";
import type { Learning, SiteLearning } from "./learning.ts";
import type { Records } from "./records.ts";
import type { Reflex } from "./reflex.ts";
import { type RuleParts, RuleService } from "./rules/operations.ts";

export interface WorkParts {
  home: Home;
  store: Store;
  reflex: Reflex;
  records: Records;
  learning: SiteLearning;
  runs: RunLog;
  configEditor: ConfigEditor;
  config(): SiteConfig;
  test: RuleParts["test"];
  agent(): Agent;
  diagnose(request: DiagnosisRequest): void;
}

/** What the agent of one config has of it. */
export interface Work {
  /** The tools for a plan and a rule, if `agent.tools` has them. */
  drafts(): Tool[];
  failuresAbout(points: readonly string[]): Promise<string[]>;
}

/** What goes on with nobody there, and the way that it gets there: tasks, plans, rollout and spoken rules. */
export class SiteWork {
  readonly tasks: Tasks;
  readonly jobParts: TaskParts;
  readonly ruleService: RuleService;
  readonly rollout: RolloutParts;
  reports: ReportScheduler | undefined;

  constructor(
    private readonly parts: WorkParts,
    private readonly services: Services,
  ) {
    const { home, store, reflex, records, learning, agent, diagnose } = parts;
    const { plant, watcher, gate, leases, devices, catchUp } = reflex;
    const { audit, saved, lockouts, logbook } = records;
    const decisions = new Decisions(store, () => this.subjects(), services);
    audit.noted.on((entry) => decisions.hear(entry));
    this.jobParts = {
      home: home.folder,
      plans: new Map(),
      store,
      plant,
      watcher,
      gate,
      leases,
      audit,
      saved,
      lockouts,
      decisions,
      agent,
      diagnose,
      jobStore: new JobStore(store, saved, services),
      refresh: (names, signal) =>
        devices.refresh(
          names.map((name) => plant.point(name)),
          signal,
        ),
      async tool(name) {
        const basic = [readTool(plant, catchUp), writeTool(gate)].find((tool) => tool.name === name);
        return basic ?? (await learning.library.refresh().then(() => learning.library.tool(name)));
      },
      hasTool: (name) => /^(?:read|write)_point$/.test(name) || learning.library.tool(name) !== undefined,
      log: (who, text) => logbook.note(who, text),
      remember: (text, source) => learning.episodes.keep({ kind: "run", text, source }),
    };
    this.tasks = new Tasks(this.jobParts, services);
    this.ruleService = new RuleService({ ...parts, proposals: learning.proposals }, services);
    this.rollout = {
      decisions,
      audit,
      saved,
      proposals: learning.proposals,
      settings: () => parts.config().rollout,
      setMode: (name, mode) => parts.configEditor.setRollout(name, mode),
    };
    proposePromotions(this.rollout, services);
  }

  /** Changes nothing that runs. */
  build({ site }: SiteConfig, { library }: Learning): Work {
    const { services } = this;
    const planParts = { ...this.jobParts, timezone: site.timezone };
    const plans = library.allows("", "write_point") ? [planTool(planParts, services)] : [];
    return {
      drafts: () => [...plans, this.ruleService.tool].filter(({ name }) => library.allows("", name)),
      failuresAbout: (points) => earlierFailures(points, planParts, services),
    };
  }

  configure({ tasks, site, mqtt }: SiteConfig): Promise<void> {
    return this.tasks.configure({ tasks, timezone: site.timezone, broker: mqtt?.link.broker });
  }

  /** For the daemon, and again after each reload. */
  async scheduleReports(): Promise<void> {
    const { home, config, reflex, records } = this.parts;
    if (config().reports.some(({ trigger }) => trigger)) {
      const { ReportScheduler } = await import("../tasks/reports/reports.ts");
      const { saved, history, journal, audit } = records;
      const parts = {
        home: home.folder,
        config,
        plant: reflex.plant,
        watcher: reflex.watcher,
        saved,
        history,
        journal,
        audit,
      };
      this.reports ??= new ReportScheduler(parts, this.services);
    }
    this.reports?.start();
  }

  /** Another model is another agent. */
  private subjects(): Subject[] {
    const { agent, models, tasks } = this.parts.config();
    return [
      { name: "agent", mode: agent.rollout, print: models?.settings.name ?? "" },
      ...tasks.map(({ name, rollout, print }) => ({ name, mode: rollout, print })),
    ];
  }
}
