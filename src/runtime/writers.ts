// All that can write a point, as the config and the skills have it.
import { describeRule } from "../automation/rules/config.ts";
import { type Step, setsOf } from "../automation/steps/step.ts";
import type { Expression } from "../conditions/expression.ts";
import { isWritable, type Point, type Value, type WritablePoint } from "../plant/point.ts";
import { restingValue } from "../plant/values.ts";
import { isDeclared } from "../skills/context.ts";
import type { Library } from "../skills/library.ts";
import type { SiteConfig } from "./config.ts";

interface Writer {
  kind:
    | "stop"
    | "interlock"
    | "alarm"
    | "rule"
    | "task"
    | "operator"
    | "agent"
    | "heartbeat"
    | "pulse"
    | "exit"
    | "tool";
  name?: string;
  value?: Value;
  when: string;
}

export function writersOf(point: Point, config: SiteConfig, library: Library): Writer[] {
  return isWritable(point) ? [...configured(point, config), ...toolsFor(point.name, library)] : [];
}

function toolsFor(point: string, { skills }: Library): Writer[] {
  const tools = skills.flatMap((skill) => skill.tools).filter(({ writes = [] }) => isDeclared(writes, point));
  return tools.map(({ name }) => ({ kind: "tool", name, when: "it is used, with its caller's rights" }));
}

/** The strongest first. */
function configured(point: WritablePoint, { alarms, rules, tasks, agent }: SiteConfig): Writer[] {
  const { safe, interlock, onExit, pulseMs, risk, auto } = point.write;
  const shown = (to: Value | Expression) => (typeof to === "object" ? to.source : to);
  const setters = (kind: Writer["kind"], name: string, steps: readonly Step[], when: string): Writer[] =>
    setsOf(steps).flatMap((set) => (set.point === point.name ? { kind, name, value: shown(set.to), when } : []));
  const byRule = (rule: SiteConfig["rules"][number]): Writer[] => {
    const when = describeRule(rule);
    if (rule.kind === "maintained")
      return rule.points.includes(point.name) ? [{ kind: "rule", name: rule.name, when }] : [];
    return [
      ...setters("rule", rule.name, rule.steps, when),
      ...setters("rule", rule.name, rule.onFailure, "on_failure"),
    ];
  };
  const asksAlways =
    risk === "high" || agent.rollout === "approve" || (agent.safety_level === "strict" && auto === false);
  const asksOutside =
    agent.safety_level === "strict" && typeof auto === "object"
      ? `from ${auto[0]} to ${auto[1]}, and otherwise once confirmed`
      : "when asked";
  const writers: (Writer | false | undefined)[] = [
    safe !== undefined && { kind: "stop", value: safe, when: "the emergency stop is engaged" },
    interlock && { kind: "interlock", value: safe, when: `${interlock.source} isn't true` },
    ...alarms.flatMap(({ name, onRaise, escalations, onClear, condition }) => [
      ...setters("alarm", name, onRaise, `on_raise: ${condition.source}`),
      ...setters(
        "alarm",
        name,
        escalations.flatMap(({ steps }) => steps),
        "escalate",
      ),
      ...setters("alarm", name, onClear, "on_clear"),
    ]),
    ...rules.flatMap(byRule),
    ...tasks.flatMap(({ name, steps, trigger, role, rollout, tools, asksModel }): Writer[] => {
      if (role === "viewer" || rollout === "shadow") return [];
      const hasModelWrites = asksModel && (tools?.includes("write_point") ?? true);
      const byModel: Writer[] = hasModelWrites
        ? [{ kind: "task", name, when: "its model decides so, as the agent may" }]
        : [];
      return [...setters("task", name, steps, trigger.source), ...byModel];
    }),
    { kind: "operator", when: risk === "high" ? "with write, once confirmed" : "with write" },
    agent.rollout !== "shadow" && { kind: "agent", when: asksAlways ? "once confirmed" : asksOutside },
    point.beats && { kind: "heartbeat", when: "each beat" },
    pulseMs !== undefined && { kind: "pulse", value: restingValue(point), when: `${pulseMs} ms after any other value` },
    safe !== undefined && onExit === "safe" && { kind: "exit", value: safe, when: "the daemon exits in order" },
  ];
  return writers.filter((writer) => typeof writer === "object");
}
