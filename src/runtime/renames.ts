// `was: OLD_NAME`, and what a change of config would do to setpoints without it.

import { ALARM_PREFIX } from "../automation/alarms/record.ts";
import { GROUP_PREFIX } from "../automation/rules/group.ts";
import { LOOP_PREFIX } from "../automation/rules/loop.ts";
import { RULE_PREFIX } from "../automation/rules/rules.ts";
import type { Messages } from "../base/messages/en.ts";
import { COUNTER_PREFIX } from "../drivers/virtual/counter.ts";
import { keptSetpoint, SETPOINT_PREFIX, setpointOf } from "../drivers/virtual/device.ts";
import { formatValue, takesValue } from "../plant/values.ts";
import { FALLBACK_PREFIX } from "../safety/claims.ts";
import { MANUAL_PREFIX } from "../safety/manual.ts";
import type { Values } from "../store/saved.ts";
import type { Renamable, SiteConfig } from "./config.ts";
import { TOLD } from "./untold.ts";

const MAX_NAMED = 8;

/** Moves what is kept under old names. Doing it again changes nothing. */
export function carryOver(
  config: SiteConfig,
  { saved, lockouts, leases }: Record<"saved" | "lockouts" | "leases", Values>,
): void {
  const carry = (things: readonly Renamable[], values: Values, prefix: string) => {
    for (const { name, was } of things) if (was !== undefined) values.rename(prefix + was, prefix + name);
  };
  carry(config.points, lockouts, MANUAL_PREFIX);
  carry(config.points, saved, SETPOINT_PREFIX);
  carry(config.points, saved, COUNTER_PREFIX);
  carry(config.rules, saved, LOOP_PREFIX);
  carry(config.rules, saved, GROUP_PREFIX);
  carry(config.points, leases, FALLBACK_PREFIX);
  carry(config.alarms, lockouts, ALARM_PREFIX);
  carry(config.alarms, saved, ALARM_PREFIX);
  carry(config.rules, lockouts, RULE_PREFIX);
  carry(config.points, saved, TOLD.manual);
  carry(config.rules, saved, TOLD.halt);
}

export interface Loss {
  message: string;
  /** The setpoint whose value it changes, if any. */
  setpoint?: string;
}

/** What going from one config to the next does to setpoints and history, beyond what was asked. */
export function lossesOf(before: SiteConfig | undefined, next: SiteConfig, saved: Values, say: Messages): Loss[] {
  const setpoints = next.points.filter(({ initial }) => initial !== undefined);
  const losses = setpoints.flatMap((point): Loss | [] => {
    const kept = keptSetpoint(point, saved);
    if (kept === undefined || takesValue(point, kept)) return [];
    const [from = "", to = ""] = [kept, setpointOf(point, saved)].map((value) => formatValue(value, point.unit, say));
    return { setpoint: point.name, message: say.setpointMoved(point.name, from, to) };
  });
  if (!before) return losses;
  const carried = new Set(next.points.map(({ was }) => was));
  const gone = before.points.filter(({ name }) => !next.prints.points.has(name) && !carried.has(name));
  const added = next.points.filter(({ name, was }) => !before.prints.points.has(name) && was === undefined);
  if (gone.length === 0 || added.length === 0) return losses;
  const named = (points: readonly Renamable[]) => points.slice(0, MAX_NAMED).map(({ name }) => name);
  const wasSet = gone.some((point) => point.initial !== undefined && keptSetpoint(point, saved) !== undefined);
  const setpoint = wasSet ? added.find(({ initial }) => initial !== undefined)?.name : undefined;
  return [...losses, { setpoint, message: say.leftBehind(named(gone), named(added)) }];
}
