// The two goals that need no memory but a delay: on and off by conditions, and a value that follows a formula.
import type { Services } from "../../base/services.ts";
import { type Expression, readSetting, type Setting } from "../../conditions/expression.ts";
import type { Value } from "../../plant/point.ts";
import { acceptValue } from "../../plant/values.ts";
import type { Engine } from "../engine.ts";
import { type Controller, Delayed } from "./controller.ts";

export interface Delays {
  onMs: Setting;
  offMs: Setting;
}

export interface SwitchGoal {
  kind: "switch";
  onWhen: Expression;
  offWhen: Expression | undefined;
  on: Value;
  off: Value;
  delays: Delays;
}

export interface FollowGoal {
  kind: "follow";
  value: Expression;
}

/** Between `on_when` and `off_when` it asks for nothing. */
export function switching(goal: SwitchGoal, { watcher }: Engine, { say }: Services): Controller {
  const { onWhen, offWhen, delays } = goal;
  const delayed = new Delayed();
  const wish = () => {
    const on = watcher.evaluate(onWhen);
    const off = offWhen ? watcher.evaluate(offWhen) : on === false;
    if (off === true) return false;
    return on === null || off === null ? null : on === true || undefined;
  };
  const reason = () => {
    if (offWhen && watcher.evaluate(offWhen) === true) return watcher.explain(offWhen);
    return watcher.evaluate(onWhen) === true ? watcher.explain(onWhen) : say.isFalse(watcher.explain(onWhen, "unmet"));
  };
  return {
    decide(nowMs) {
      const wanted = wish();
      const delayMs = readSetting(wanted ? delays.onMs : delays.offMs, watcher);
      if (wanted === null || delayMs === null) return null;
      const isOn = delayed.update(wanted, delayMs, nowMs);
      return { values: [isOn === undefined ? undefined : goal[isOn ? "on" : "off"]], dueMs: delayed.dueMs };
    },
    rest: () => delayed.reset(),
    because() {
      if (delayed.dueMs !== undefined) return say.inDelay(reason());
      if (wish() !== undefined) return reason();
      return [onWhen, offWhen].map((condition) => say.isFalse(watcher.explain(condition, "unmet"))).join("; ");
    },
  };
}

export function following(goal: FollowGoal, point: string, { plant, watcher }: Engine, { say }: Services): Controller {
  return {
    decide() {
      const value = watcher.evaluate(goal.value);
      return value === null ? null : { values: [acceptValue(plant.point(point), value, say)] };
    },
    because: () => watcher.explain(goal.value),
  };
}
