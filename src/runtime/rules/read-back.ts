import { type AlarmConfig, stepsOf } from "../../automation/alarms/config.ts";
import { type MaintainedConfig, type RuleConfig, valuesOf } from "../../automation/rules/config.ts";
import { type Step, setsOf } from "../../automation/steps/step.ts";
import type { Wording } from "../../automation/steps/wording.ts";
import type { Trigger } from "../../automation/triggers.ts";
import type { Reader, Setting } from "../../conditions/expression.ts";
import type { SiteConfig } from "../config.ts";

type Sets = NonNullable<Step["sets"]>;

/** What these alarms and rules do, in plain words made from them alone. */
export function readBack({ alarms, rules }: SiteConfig, names: readonly string[], wording: Wording): string[] {
  const isNamed = ({ name }: { name: string }) => names.includes(name);
  return [
    ...alarms.filter(isNamed).map((alarm) => alarmWords(alarm, wording)),
    ...rules.filter(isNamed).map((rule) => ruleWords(rule, wording)),
  ];
}

export function alarmWords({ name, condition, onDelayMs, onRaise, onClear }: AlarmConfig, wording: Wording): string {
  const { say } = wording;
  const trigger = say.whenever(wording.condition(condition), onDelayMs ? wording.time(onDelayMs) : undefined);
  const held = [...new Set(setsOf(onRaise).map(({ point }) => wording.label(point)))];
  const ending =
    onClear.length > 0 ? say.thenClears(wording.steps(onClear)) : held.length > 0 && say.heldThenLeft(held);
  return [say.alarmReads(name, trigger, wording.steps(onRaise)), ending].filter(Boolean).join(" ");
}

export function ruleWords(rule: RuleConfig, wording: Wording): string {
  const { say } = wording;
  if (rule.kind === "triggered")
    return say.ruleReads(rule.name, triggerWords(rule.trigger, wording), wording.steps(rule.steps));
  return say.keeperReads(rule.name, goalWords(rule, wording), rule.enable && wording.condition(rule.enable.when));
}

function goalWords({ points, goal }: MaintainedConfig, wording: Wording): string {
  const { say } = wording;
  const [point = ""] = points;
  const label = wording.label(point);
  const amount = (setting: Setting) => (typeof setting === "number" ? String(setting) : wording.label(setting.source));
  switch (goal.kind) {
    case "switch": {
      const [on, off] = [wording.value(point, goal.on), wording.value(point, goal.off)];
      return say.switches(
        label,
        on,
        wording.condition(goal.onWhen),
        off,
        goal.offWhen && wording.condition(goal.offWhen),
      );
    }
    case "follow":
      return say.follows(label, amount(goal.value));
    case "loop":
      return say.holds(label, amount(goal.measure), amount(goal.setpoint));
    case "group":
      return say.stages(
        points.map((member) => wording.label(member)),
        amount(goal.demand),
      );
  }
}

function triggerWords(trigger: Trigger, wording: Wording): string {
  const { say } = wording;
  switch (trigger.kind) {
    case "when":
      return say.whenever(
        wording.condition(trigger.condition),
        trigger.forMs ? wording.time(trigger.forMs) : undefined,
      );
    case "alarm":
      return say.onAlarm(trigger.alarm);
    case "every":
      return say.eachPeriod(wording.time(trigger.periodMs));
    case "report":
    case "calendar":
      return say.onSchedule(trigger.source);
  }
}

/** What an admin should know before these run beside the rest of the site. `live` has the values as they are now. */
export function conflictsOf(config: SiteConfig, names: readonly string[], live: Reader, wording: Wording): string[] {
  const { say } = wording;
  const ofRule = (rule: RuleConfig): Sets => {
    if (rule.kind === "triggered") return setsOf([...rule.steps, ...rule.onFailure]);
    return rule.points.flatMap((point) => valuesOf(rule.goal).map((to) => ({ point, to })));
  };
  const all = [
    ...config.alarms.map((alarm) => {
      const { name, condition } = alarm;
      return {
        name,
        sets: setsOf(stepsOf(alarm)),
        condition,
        isAlarm: true,
        isTrue: () => condition.isAbnormal(live, false),
      };
    }),
    ...config.rules.map((rule) => {
      const condition = rule.kind === "triggered" && rule.trigger.kind === "when" ? rule.trigger.condition : undefined;
      return {
        name: rule.name,
        sets: ofRule(rule),
        condition,
        isAlarm: false,
        isTrue: () => condition?.evaluate(live),
      };
    }),
    ...config.tasks.map(({ name, steps }) => ({
      name,
      sets: setsOf(steps),
      condition: undefined,
      isAlarm: false,
      isTrue: () => false,
    })),
  ];
  const lines = all
    .filter(({ name }) => names.includes(name))
    .flatMap((own) => {
      const others = all.filter((other) => other !== own);
      const ofSets = own.sets.flatMap(({ point, to }) => {
        const { interlock, risk } = config.points.find(({ name }) => name === point)?.write ?? {};
        const rivals = others.flatMap(({ name, sets }) =>
          sets
            .filter((set) => set.point === point && set.to !== to)
            .map((set) => say.alsoSets(own.name, point, name, wording.value(point, set.to))),
        );
        return [
          ...rivals,
          own.condition?.points.includes(point) && say.feedsItself(own.name, point),
          interlock && say.behindInterlock(point, wording.condition(interlock)),
          risk === "high" && say.unconfirmedRisk(point),
        ];
      });
      const twins = others.filter(({ condition }) => condition && condition.source === own.condition?.source);
      return [
        ...ofSets,
        ...twins.map(({ name }) => say.sameTrigger(own.name, name)),
        own.isTrue() === true && say.trueAlready(own.name, own.isAlarm),
      ];
    });
  return [...new Set(lines.filter((line) => typeof line === "string"))];
}
