// Manual, latches, `disable` and halts keep machines still while someone works on them. Their owners keep them in one file.
import * as z from "zod";
import { ALARM_PREFIX, lockedAlarm } from "../automation/alarms/record.ts";
import { holds } from "../automation/alarms/response.ts";
import { lockedRule, RULE_PREFIX } from "../automation/rules/rules.ts";
import { Failure } from "../base/errors.ts";
import type { Messages } from "../base/messages/en.ts";
import { CATALOGUES } from "../base/messages/index.ts";
import type { Home } from "../config/home.ts";
import { MANUAL_PREFIX } from "../safety/manual.ts";
import { systemDisk } from "../store/disk.ts";
import { Latch } from "../store/latch.ts";
import type { Saved, Values } from "../store/saved.ts";
import { lockedTask, TASK_PREFIX } from "../tasks/tasks.ts";
import type { SiteConfig } from "./config.ts";

export const DEVICE_PREFIX = "device:";
/** In `state.db`, once the file has what that had. */
export const MOVED_KEY = "lockouts:moved";

const anything = z.unknown();
const savedAlarm = z.object({
  flags: z.object({ latched: z.boolean(), disabled: z.boolean() }),
  progress: z.object({ holds }).optional(),
});

/** A lock-out whose subject the config doesn't have. */
export interface Orphan {
  key: string;
  name: string;
  state: keyof Messages["lockoutKinds"];
}

/**
 * Takes over the lock-outs of a `state.db` from before the file, or all that it knows of them if the file is lost.
 * Gives whether some may be missing even so. `hadDatabase` is whether there was a `state.db` before this start.
 */
export function openLockouts(
  lockouts: Latch,
  saved: Saved,
  database: { hadDatabase: boolean; isWhole: boolean },
): boolean {
  const hasMoved = saved.get(MOVED_KEY, anything) === true;
  if (lockouts.found === "good" && hasMoved) return false;
  const moving = adoptLockouts(lockouts, saved);
  if (lockouts.found !== "good") lockouts.rewrite();
  void lockouts.eventually().then(() => {
    for (const key of moving) saved.set(key, undefined);
    if (saved.isLoaded) saved.set(MOVED_KEY, true);
  });
  if (lockouts.found === "missing") return hasMoved || (database.hadDatabase && !database.isWhole);
  return lockouts.found === "unreadable";
}

/** Adds the lock-outs that `state.db` knows of. Gives the keys that it needs no longer. */
export function adoptLockouts(lockouts: Values, saved: Values): string[] {
  const adopt = (key: string, value: unknown) => lockouts.set(key, lockouts.get(key, anything) ?? value);
  const keysOf = (...prefixes: string[]) =>
    prefixes.flatMap((prefix) => saved.names(prefix).map((name) => prefix + name));
  const moving = keysOf(MANUAL_PREFIX, RULE_PREFIX, DEVICE_PREFIX);
  for (const key of moving) adopt(key, saved.get(key, anything));
  for (const key of keysOf(TASK_PREFIX)) {
    const { paused, disabled } = saved.get(key, lockedTask) ?? {};
    if (paused || disabled) adopt(key, { paused: paused || undefined, disabled: disabled || undefined });
  }
  for (const key of keysOf(ALARM_PREFIX)) {
    const { flags, progress } = saved.get(key, savedAlarm) ?? {};
    if (flags?.latched || flags?.disabled)
      adopt(key, { disabled: flags.disabled, latch: flags.latched ? (progress?.holds ?? []) : undefined });
  }
  return moving;
}

export function orphansOf(config: SiteConfig, lockouts: Values): Orphan[] {
  const namesOf = (things: readonly { name: string; was?: string }[]) =>
    new Set(things.flatMap(({ name, was = name }) => [name, was]));
  const lacking = (
    prefix: string,
    known: Pick<ReadonlySet<string>, "has">,
    stateOf: (key: string) => Orphan["state"],
  ) =>
    lockouts
      .names(prefix)
      .filter((name) => !known.has(name) && !name.includes(":"))
      .map((name) => ({ key: prefix + name, name, state: stateOf(prefix + name) }));
  return [
    ...lacking(MANUAL_PREFIX, namesOf(config.points.filter(({ write }) => write)), () => "manual"),
    ...lacking(ALARM_PREFIX, namesOf(config.alarms), (key) =>
      lockouts.get(key, lockedAlarm)?.latch ? "latched" : "disabled",
    ),
    ...lacking(RULE_PREFIX, namesOf(config.rules), (key) =>
      lockouts.get(key, lockedRule)?.halted ? "halted" : "disabled",
    ),
    ...lacking(DEVICE_PREFIX, config.prints.devices, () => "disabled"),
    ...lacking(TASK_PREFIX, namesOf(config.tasks), () => "disabled").filter(
      ({ key }) => lockouts.get(key, lockedTask)?.disabled,
    ),
  ];
}

export function orphanRefusal(orphans: readonly Orphan[], say: Messages): Failure {
  return new Failure(
    "invalid_config",
    orphans.map(({ name, state }) => say.orphaned(name, say.lockoutKinds[state])).join("\n"),
  );
}

/** For a command that runs no runtime: what a reload or a start would say against the config, if anything. */
export function refusalByLockouts(config: SiteConfig, home: Home): Failure | undefined {
  const orphans = orphansOf(config, new Latch(home.lockouts, systemDisk));
  return orphans.length > 0 ? orphanRefusal(orphans, CATALOGUES[config.site.language]) : undefined;
}
