import { RULE_TOOL, ruleDraft } from "../../agent/drafts.ts";
import type { RunLog } from "../../agent/run-log.ts";
import type { RuleView } from "../../automation/rules/rules.ts";
import { Wording } from "../../automation/steps/wording.ts";
import { DAY_MS, WEEK_MS } from "../../base/calendar.ts";
import { Failure, hasCode } from "../../base/errors.ts";
import { type Action, type Caller, operation, rolloutFor } from "../../base/operation.ts";
import { TurnQueue } from "../../base/queue.ts";
import type { Services } from "../../base/services.ts";
import { clip, isRecord } from "../../base/text.ts";
import { parseYaml } from "../../config/syntax.ts";
import { sourceOf } from "../../memory/operations.ts";
import { Recording } from "../../plant/history/changes.ts";
import type { Proposals } from "../../safety/proposals.ts";
import type { Tool } from "../../skills/load.ts";
import type { SiteConfig } from "../config.ts";
import type { ConfigEditor } from "../config-editor.ts";
import type { Records } from "../records.ts";
import type { Reflex } from "../reflex.ts";
import { describeTests, type TestReport } from "../site-tests.ts";
import { ruleFileOf } from "./drafting.ts";
import { alarmWords, conflictsOf, readBack, ruleWords } from "./read-back.ts";

const MAX_SPAN_MS = 366 * DAY_MS;

export interface RuleParts {
  reflex: Reflex;
  records: Records;
  proposals: Proposals;
  runs: RunLog;
  configEditor: ConfigEditor;
  config(): SiteConfig;
  test(config: SiteConfig): Promise<TestReport | undefined>;
}

/** The alarms and rules that a name stands for: one of them, or those of a file in `rules/`. With no name, all. */
export function namesIn(config: SiteConfig, asked: string | undefined): string[] {
  const all = [...config.alarms, ...config.rules].map(({ name }) => name);
  if (asked === undefined || all.includes(asked)) return asked === undefined ? all : [asked];
  const stemOf = (file: string) => file.replace(/^(?:.*\/)?|\.ya?ml$/g, "");
  return namesOfFiles(config, (file) => file.startsWith("rules/") && stemOf(file) === stemOf(asked));
}

function namesOfFiles({ origins }: SiteConfig, isWanted: (file: string) => boolean): string[] {
  return [...origins].flatMap(([key, file]) => (isWanted(file) ? key.replace(/^\w+\./, "") : []));
}

/** Spoken rules, from the draft to the file, and what the commands for all rules do. */
export class RuleService {
  /** One replay at a time, since each takes what time the alarms leave. */
  private readonly replays: TurnQueue;

  constructor(
    private readonly parts: RuleParts,
    private readonly services: Services,
  ) {
    this.replays = new TurnQueue(4, () => new Failure("busy", services.say.busy));
    parts.proposals.acceptors.set("rule", async ({ name, text }) => {
      const file = this.freeFile(name);
      await parts.configEditor.amend({ [file]: text });
      return services.say.ruleSaved(file);
    });
  }

  get tool(): Tool {
    const draft = operation({
      ...RULE_TOOL,
      input: ruleDraft,
      role: "operator",
      risk: "low",
      timeoutMs: null,
      run: async (given, { caller, signal }): Promise<Action> => {
        const { say, clock } = this.services;
        const { proposals, runs, configEditor, config } = this.parts;
        const said = runs.active.get(caller.run ?? "")?.summary.request ?? "";
        if (JSON.stringify(given).includes("${"))
          throw new Failure("invalid_arguments", say.invalidArguments(RULE_TOOL.name, "it takes no variables"));
        const { name, text } = ruleFileOf(given.rules, said, config(), (source) => this.wording.condition({ source }));
        const file = this.freeFile(name);
        const drafted = await this.checked(configEditor.preview({ [file]: text }, signal));
        const test = await this.test(
          drafted,
          namesOfFiles(drafted, (its) => its === file),
          clock.now() - WEEK_MS,
          undefined,
          signal,
        );
        test.message = [test.message, ...(await this.tried(drafted))].join("\n");
        const action = { tool: RULE_TOOL.name, arguments: given };
        if (rolloutFor(caller, config().agent.rollout) === "shadow")
          return {
            ...action,
            status: "shadowed",
            message: `${test.message}\n${say.shadowed(`propose the rule ${name}`)}`,
          };
        const proposal = await proposals.open({ kind: "rule", name, why: test.message, who: sourceOf(caller), text });
        return {
          ...action,
          status: "done",
          message: `${test.message}\n${say.ruleWaits(proposal)}`,
          result: { proposal, ...test },
        };
      },
    });
    return { ...draft, needsOffer: true };
  }

  /** Replays what a name stands for, as it is on disk, or a proposal. With no name, all. */
  async replay(asked: string | undefined, fromMs: number, untilMs: number | undefined, signal: AbortSignal) {
    const { configEditor, proposals } = this.parts;
    const proposal = asked?.startsWith("p-") ? await proposals.get(asked).catch(() => undefined) : undefined;
    const file = proposal?.kind === "rule" ? this.freeFile(proposal.name) : undefined;
    const site = await configEditor.preview(file ? { [file]: proposal?.text } : undefined, signal);
    const names = file ? namesOfFiles(site, (its) => its === file) : namesIn(site, asked);
    if (names.length === 0) throw new Failure("not_found", this.services.say.noRule(clip(asked ?? "…", 80)));
    return await this.test(site, names, fromMs, untilMs, signal);
  }

  async remove(name: string, caller: Caller) {
    const { reflex, records, configEditor, config } = this.parts;
    const { say } = this.services;
    const { origins, texts } = config();
    const names = namesIn(config(), name);
    const places = [...origins].filter(
      ([key, file]) => file.startsWith("rules/") && names.includes(key.replace(/^\w+\./, "")),
    );
    const [, file] = places[0] ?? [];
    if (!file) throw new Failure("not_found", (names.length > 0 ? say.notInRules : say.noRule)(clip(name, 80)));
    const document = parseYaml(texts[file] ?? "");
    for (const [key] of places) document.deleteIn(key.split("."));
    const isEmpty = Object.values(document.toJS() ?? {}).every(
      (named) => !isRecord(named) || Object.keys(named).length === 0,
    );
    const unlatched = names.filter((one) => !reflex.alarms.find(one)?.state.latched);
    await configEditor.amend({ [file]: isEmpty ? undefined : String(document) }, unlatched);
    await records.audit.note({
      ...caller,
      operation: "rules-remove",
      arguments: { name },
      status: "done",
      message: clip(texts[file] ?? "", 4000),
    });
    return { removed: names, message: say.ruleRemoved(names) };
  }

  private get wording(): Wording {
    return new Wording(this.parts.reflex.plant, this.services.say);
  }

  list(): (RuleView & { words: string })[] {
    const { rules, alarms } = this.parts.reflex;
    const { origins, alarms: configs, rules: ruleConfigs } = this.parts.config();
    const { wording } = this;
    const words = new Map(ruleConfigs.map((rule) => [rule.name, ruleWords(rule, wording)]));
    const spoken = configs.flatMap((alarm): (RuleView & { words: string })[] => {
      const [file, view] = [origins.get(`alarms.${alarm.name}`), alarms.find(alarm.name)?.view()];
      const state = view?.state === "out_of_service" ? "disabled" : "enabled";
      if (!file) return [];
      const does = `alarm when ${alarm.condition.source}`;
      return [
        {
          name: alarm.name,
          kind: "alarm",
          state,
          does,
          words: alarmWords(alarm, wording),
          last_run: view?.since ?? null,
          problem: null,
          file,
        },
      ];
    });
    return [
      ...rules.list().map((rule) => ({
        ...rule,
        words: words.get(rule.name) ?? "",
        file: origins.get(`rules.${rule.name}`) ?? "config.yaml",
      })),
      ...spoken,
    ];
  }

  /** What the site's tests say of a draft. Throws if it breaks one that passes without it. */
  private async tried(drafted: SiteConfig): Promise<string[]> {
    const { say } = this.services;
    const { test, config } = this.parts;
    const report = await test(drafted);
    if (!report) return [];
    const before = report.tests.every(({ passed }) => passed) ? undefined : await test(config());
    const breaks = report.tests.some(({ passed }, at) => !passed && before?.tests[at]?.passed);
    if (breaks) throw new Failure("tests_failed", say.breaksTests(describeTests(report, say)));
    return [describeTests(report, say)];
  }

  private freeFile(name: string): string {
    const file = `rules/${name}.yaml`;
    if (/^[\p{L}\p{N}_-]+$/u.test(name) && !(file in this.parts.config().texts)) return file;
    throw new Failure("already_exists", this.services.say.ruleFileExists(file));
  }

  /** A draft's faults go back to the model, which has no use for a file's name. */
  private async checked(preview: Promise<SiteConfig>): Promise<SiteConfig> {
    try {
      return await preview;
    } catch (error) {
      if (!hasCode(error, "invalid_config")) throw error;
      throw new Failure("invalid_arguments", error.message.replace(/^.*?:\d+: (?:alarms|rules)\.[^. ]+\.?/gm, ""));
    }
  }

  private async test(
    site: SiteConfig,
    names: string[],
    fromMs: number,
    untilMs: number | undefined,
    signal: AbortSignal,
  ) {
    const { reflex, records } = this.parts;
    const { services } = this;
    const toMs = Math.min(untilMs ?? Infinity, services.clock.now());
    if (!(toMs > fromMs && toMs - fromMs <= MAX_SPAN_MS))
      throw new Failure(
        "invalid_arguments",
        services.say.invalidArguments("rules test", "since must lie before until, by a year at most"),
      );
    const { describeReplay, narrowed, replay } = await import("./replay.ts");
    const recording = new Recording(records.history, narrowed(site, names).inputs, fromMs, toMs);
    const played = await this.replays.run(0, () => replay(site, names, recording, services, signal), signal);
    const words = readBack(site, names, this.wording);
    const conflicts = conflictsOf(site, names, reflex.watcher, this.wording);
    const message = [
      ...words,
      ...conflicts,
      ...describeReplay(played, untilMs === undefined, site.site.timezone, services),
    ].join("\n");
    return { ...played, words, conflicts, message };
  }
}
