import * as z from "zod";
import { isoTime } from "../../base/clock.ts";
import type { Services } from "../../base/services.ts";
import type { Value } from "../../plant/point.ts";
import type { Alarms } from "../alarms/alarms.ts";
import type { Engine } from "../engine.ts";
import { describeRule, type RuleConfig } from "./config.ts";
import type { GroupView, LoopView } from "./controller.ts";
import { LoopGuard } from "./loop-guard.ts";
import { MaintainedRule } from "./maintained.ts";
import { TriggeredRule } from "./triggered.ts";

export interface RuleView {
  name: string;
  kind: RuleConfig["kind"] | "alarm";
  state: "enabled" | "disabled" | "halted";
  does: string;
  last_run: string | null;
  problem: string | null;
  file?: string;
  loop?: LoopView;
  group?: GroupView;
}

export const RULE_PREFIX = "rule:";
/** Why a rule doesn't run. A halt lasts only as long as the rule stays as it was. */
export const lockedRule = z.object({
  disabled: z.boolean().optional(),
  halted: z.string().optional(),
  print: z.string().optional(),
});

type Rule = MaintainedRule | TriggeredRule;

/** Every rule of the site. */
export class Rules {
  private rules = new Map<string, Rule>();
  private readonly started = new Set<Rule>();
  /** Rules that a reload has replaced, with a run still under way. */
  private retired: TriggeredRule[] = [];
  private readonly loopGuard: LoopGuard;

  constructor(
    private readonly engine: Engine,
    private readonly alarms: Pick<Alarms, "report" | "reported">,
    private readonly services: Services,
  ) {
    this.loopGuard = new LoopGuard(engine.plant, (names, why) => this.halt(names, why), services);
  }

  /** A rule that is unchanged goes on untouched. */
  configure(configs: readonly RuleConfig[]): void {
    const { engine, loopGuard, services } = this;
    const ruleOf = (config: RuleConfig): Rule => {
      const kept = this.rules.get(config.name);
      if (kept?.config.print === config.print) return Object.assign(kept, { config });
      return config.kind === "maintained"
        ? new MaintainedRule(config, loopGuard, engine, services)
        : new TriggeredRule(config, loopGuard, engine, services);
    };
    const before = [...this.rules.values()];
    this.rules = new Map(configs.map((config) => [config.name, ruleOf(config)]));
    const gone = before.filter((rule) => this.rules.get(rule.config.name) !== rule);
    for (const rule of gone) this.run(rule, false);
    this.retired = [...this.retired, ...gone]
      .filter((rule) => rule instanceof TriggeredRule)
      .filter(({ isRunning }) => isRunning);
  }

  start(): void {
    for (const name of this.alarms.reported("halted"))
      if (!this.rules.has(name)) this.alarms.report(`halted:${name}`, undefined);
    for (const rule of this.rules.values()) this.follow(rule);
  }

  stop(): void {
    for (const rule of this.rules.values()) this.run(rule, false);
    this.cancelRuns();
  }

  /** Of the rule with this name, or of all. */
  cancelRuns(name?: string): void {
    const names = name === undefined ? undefined : [name, this.rules.get(name)?.config.was];
    for (const rule of [...this.rules.values(), ...this.retired])
      if (rule instanceof TriggeredRule && (names?.includes(rule.config.name) ?? true)) rule.cancel();
  }

  /** Something outside has changed what a maintained rule keeps. */
  undone(rule: string, point: string, value: Value): void {
    this.loopGuard.allows([rule], point, value, true);
  }

  has(name: string): boolean {
    return this.rules.has(name);
  }

  /** Whether a maintained rule runs for that point. */
  keeps(point: string): boolean {
    return this.started.values().some((rule) => rule instanceof MaintainedRule && rule.config.points.includes(point));
  }

  /** Why a maintained rule wants what it does of that point, or nothing. */
  because(name: string, point: string): string {
    const rule = this.rules.get(name);
    return rule instanceof MaintainedRule ? rule.because(point) : "";
  }

  /** Enabling also ends a halt. */
  setEnabled(name: string, enabled: boolean): void {
    const rule = this.rules.get(name);
    this.engine.lockouts.set(RULE_PREFIX + name, enabled ? undefined : { disabled: true });
    if (rule) this.follow(rule);
  }

  list(): RuleView[] {
    return [...this.rules.values()].map((rule) => {
      const { config, lastRunWallMs } = rule;
      const { disabled, halted } = this.pauseOf(rule);
      return {
        name: config.name,
        kind: config.kind,
        state: disabled ? "disabled" : halted ? "halted" : "enabled",
        does: describeRule(config),
        last_run: lastRunWallMs === undefined ? null : isoTime(lastRunWallMs),
        problem: halted ?? (disabled ? null : (rule.problem ?? null)),
        ...(rule instanceof MaintainedRule && rule.view()),
      };
    });
  }

  private pauseOf({ config }: Rule): { disabled?: boolean; halted?: string } {
    const { disabled, halted, print } = this.engine.lockouts.get(RULE_PREFIX + config.name, lockedRule) ?? {};
    return { disabled, halted: print === config.print || print === config.formerPrint ? halted : undefined };
  }

  private follow(rule: Rule): void {
    const { disabled, halted } = this.pauseOf(rule);
    const runs = !disabled && !halted;
    const { name, print } = rule.config;
    if (!disabled) this.engine.lockouts.set(RULE_PREFIX + name, halted ? { halted, print } : undefined);
    this.alarms.report(`halted:${name}`, halted);
    this.run(rule, runs);
    if (!runs) this.cancelRuns(name);
  }

  private run(rule: Rule, runs: boolean): void {
    if (runs && !this.started.has(rule)) {
      this.started.add(rule);
      rule.start();
    } else if (!runs && this.started.delete(rule)) rule.stop();
  }

  private halt(names: readonly string[], why: string): void {
    const rules = names.flatMap((name) => this.rules.get(name) ?? []);
    for (const rule of rules) {
      const { name, print } = rule.config;
      this.engine.lockouts.set(RULE_PREFIX + name, { halted: why, print });
      this.follow(rule);
      this.services.notices.emit({ event: "rule.halted", rule: name, message: why });
    }
    for (const rule of rules) if (rule instanceof MaintainedRule) rule.makeSafe(why);
  }
}
