import { stepsOf } from "../../automation/alarms/config.ts";

import type { Step } from "../../automation/steps/step.ts";
import { Wording } from "../../automation/steps/wording.ts";
import { triggerInputs } from "../../automation/triggers.ts";
import { localStamp } from "../../base/calendar.ts";
import { isoTime } from "../../base/clock.ts";
import type { Services } from "../../base/services.ts";
import { SimulatedClock } from "../../base/simulated-clock.ts";
import { adjustable } from "../../conditions/expression.ts";
import type { Change } from "../../plant/history/changes.ts";
import type { Point, Value } from "../../plant/point.ts";
import type { SiteConfig } from "../config.ts";
import { DryRunSite } from "../dry-run-site.ts";

interface Fired {
  name: string;
  count: number;
  /** The first 200. `until` is when an alarm cleared. */
  firings: { time: string; until: string | null }[];
  writes: { time: string; point: string; value: Value }[];
}

export interface Replay {
  from: string;
  to: string;
  /** For how long every input had a value. */
  covered_s: number;
  /** 0 where it had every change. */
  resolution_s: number;
  /** The points that it went by. */
  inputs: string[];
  unrecorded: string[];
  rules: Fired[];
}

const MAX_KEPT = 200;
const MAX_LISTED = 5;

export interface Source {
  fromMs: number;
  toMs: number;
  resolutionMs: number;
  batches(): AsyncIterable<Change[]> | Iterable<Change[]>;
}

/** The config with only these alarms and rules and those that they go by, and the points whose values they need. */
export function narrowed(config: SiteConfig, names: readonly string[]): { config: SiteConfig; inputs: Point[] } {
  const wanted = new Set(names);
  const needed = new Set<string>();
  const take = ({ points = [], alarms = [] }: Step["reads"] & {}) => {
    for (const alarm of alarms) wanted.add(alarm);
    for (const name of points.filter((point) => !needed.has(point))) {
      needed.add(name);
      take(config.points.find((point) => point.name === name)?.formula ?? {});
    }
  };
  const ofSteps = (steps: readonly Step[]) => steps.map(({ reads }) => reads);
  for (const name of wanted) {
    const alarms = config.alarms.filter((alarm) => alarm.name === name);
    const ofRules = config.rules
      .filter((rule) => rule.name === name)
      .flatMap((rule): Step["reads"][] => {
        if (rule.kind === "triggered") {
          const lasting = rule.trigger.kind === "when" ? adjustable(rule.trigger.forMs) : [];
          return [triggerInputs(rule.trigger), ...lasting, ...ofSteps(rule.steps)];
        }
        const readsOutputs = rule.goal.kind === "loop" || rule.goal.kind === "group";
        return [...rule.inputs, { points: readsOutputs ? rule.points : [] }];
      });
    for (const part of [
      ...alarms.flatMap((alarm) => [
        alarm.condition,
        alarm.suppressWhen,
        ...adjustable(alarm.onDelayMs, alarm.offDelayMs),
        ...ofSteps(stepsOf(alarm)),
      ]),
      ...ofRules,
    ])
      take(part ?? {});
  }
  // A value holds until the record says otherwise. Interlocks would need a record of their own.
  const points = config.points.map((point) => ({
    ...point,
    freshForMs: Infinity,
    isReplayed: true,
    write: point.write && { ...point.write, interlock: undefined, verify: false },
  }));
  const only = <Named extends { name: string }>(all: readonly Named[]) => all.filter(({ name }) => wanted.has(name));
  return {
    config: { ...config, points, alarms: only(config.alarms), rules: only(config.rules) },
    inputs: config.points.filter(({ name, formula }) => needed.has(name) && !formula),
  };
}

/** Plays a record to the very alarms and rules that run live, on a clock of its own. */
export async function replay(
  site: SiteConfig,
  names: readonly string[],
  source: Source,
  services: Services,
  signal: AbortSignal,
): Promise<Replay> {
  const { config, inputs } = narrowed(site, names);
  const clock = new SimulatedClock(source.fromMs);
  const rules = new Map(names.map((name): [string, Fired] => [name, { name, count: 0, firings: [], writes: [] }]));
  const now = () => isoTime(clock.now());
  const fire = (name: string) => {
    const fired = rules.get(name);
    if (fired && ++fired.count <= MAX_KEPT) fired.firings.push({ time: now(), until: null });
  };
  const dryRun = new DryRunSite(
    config,
    { ...services, clock },
    {
      ran: fire,
      moved({ by, point, value }) {
        const { writes } = rules.get(by) ?? {};
        const rule = config.rules.find(({ name }) => name === by);
        const goal = rule?.kind === "maintained" ? rule.goal : undefined;
        const startsAtRest = goal?.kind === "switch" && value === goal.off && writes?.length === 0;
        if (writes && writes.length < MAX_KEPT) writes.push({ time: now(), point, value });
        if (goal && !startsAtRest) fire(by);
      },
      heard({ event, alarm = "" }) {
        const last = rules.get(alarm)?.firings.at(-1);
        if (event === "alarm.raised") fire(alarm);
        else if (event === "alarm.cleared" && last) last.until ??= now();
      },
    },
  );
  const { plant } = dryRun;
  const unrecorded = new Set(inputs.map(({ name }) => name));
  let coveredMs = 0;
  const runTo = async (wallMs: number) => {
    const beforeMs = clock.now();
    await clock.runTo(wallMs, signal);
    if (inputs.every(({ name }) => plant.value(name) !== null)) coveredMs += clock.now() - beforeMs;
  };
  await dryRun.start();
  for await (const batch of source.batches()) {
    for (const [wallMs, changes] of Map.groupBy(batch, ([time]) => Math.max(time, source.fromMs))) {
      if (wallMs > source.toMs) break;
      await runTo(wallMs);
      plant.together(() => {
        for (const [, point, value] of changes) {
          // It was good until now, and its age counts from here.
          const good = value ?? plant.value(point);
          if (good !== null) plant.report(point, good);
          if (value === null) plant.reportBad(point, "");
        }
      });
      for (const [, point, value] of changes) if (value !== null) unrecorded.delete(point);
    }
  }
  await runTo(source.toMs);
  return {
    from: isoTime(source.fromMs),
    to: isoTime(source.toMs),
    covered_s: Math.round(coveredMs / 1000),
    resolution_s: source.resolutionMs / 1000,
    inputs: inputs.map(({ name }) => name),
    unrecorded: [...unrecorded],
    rules: [...rules.values()],
  };
}

/** `isRecent` if it ends now. */
export function describeReplay(
  played: Replay,
  isRecent: boolean,
  timezone: string | undefined,
  { say }: Services,
): string[] {
  const wording = new Wording({ find: () => undefined }, say);
  const at = (time: string) => localStamp(Date.parse(time), timezone);
  const spanMs = Date.parse(played.to) - Date.parse(played.from);
  const stretch = isRecent ? say.inTheLast(wording.time(spanMs, true)) : say.fromTo(at(played.from), at(played.to));
  const moment = ({ time, until }: Fired["firings"][number]) =>
    until ? `${at(time)} (${wording.time(Date.parse(until) - Date.parse(time), true)})` : at(time);
  if (played.unrecorded.length > 0 && played.rules.every(({ count }) => count === 0))
    return [say.noRecord(played.unrecorded)];
  const notes = [
    played.resolution_s > 0 ? say.atResolution(wording.time(played.resolution_s * 1000)) : say.atEveryChange,
    played.covered_s * 1000 < spanMs * 0.98 &&
      (played.unrecorded.length > 0
        ? say.noRecord(played.unrecorded)
        : say.covers(wording.time(played.covered_s * 1000, true))),
    played.rules.some(({ writes }) => writes.length > 0) && say.openLoop,
  ];
  const lines = played.rules.map(({ name, count, firings }) =>
    say.wouldHaveFired(name, count, stretch, firings.slice(0, MAX_LISTED).map(moment)),
  );
  return [...lines, notes.filter(Boolean).join(" ")];
}
