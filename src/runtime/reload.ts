import { hasCode } from "../base/errors.ts";
import type { Call } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import { flatMapSliced, type Pace } from "../base/slices.ts";
import { clip } from "../base/text.ts";
import type { Texts } from "../config/sources.ts";
import { setpointOf } from "../drivers/virtual/device.ts";
import type { Point, Value } from "../plant/point.ts";
import { holdsValue } from "../plant/values.ts";
import { Values } from "../store/saved.ts";
import { changesBetween } from "./changes.ts";
import type { SiteConfig } from "./config.ts";
import type { Move } from "./dry-run-site.ts";
import type { Records } from "./records.ts";
import type { Reflex } from "./reflex.ts";
import { carryOver, lossesOf } from "./renames.ts";
import { describeTests, type TestReport, type TestResult } from "./site-tests.ts";

export interface ReloadParts {
  reflex: Reflex;
  records: Records;
  config(): SiteConfig;
  /** Reads the config on disk, or else these files. Throws its problems. */
  load(texts?: Texts): Promise<SiteConfig>;
  test(config: SiteConfig): Promise<TestReport | undefined>;
  pace: Pace;
  /** Throws if the config would orphan a lock-out, other than those of the names to `forget`. */
  admit(config: SiteConfig, forget: readonly string[]): void;
  /** Changes over to a config. Only one such job runs at a time. */
  inTurn<T>(job: (apply: Apply) => Promise<T>): Promise<T>;
}

export interface Reloaded extends Record<"added" | "removed" | "changed" | "warnings", string[]> {
  applied: boolean;
  moves: { point: string; previous: Value | null; value: Value; by: string }[];
  /** Outputs that the config no longer has. They are left as they are. */
  abandoned: string[];
  /** Outputs whose command is taken back, so that their device decides. */
  relinquished?: string[];
  /** Of a dry run, if the home has tests. */
  tests?: TestResult[];
  tests_message?: string;
}

export type Apply = (config: SiteConfig, forget?: readonly string[]) => Promise<void>;

export async function reload(
  apply: Apply | undefined,
  forget: readonly string[],
  { caller }: Call,
  parts: ReloadParts,
  services: Services,
): Promise<Reloaded> {
  const { say, notices } = services;
  const { reflex, records } = parts;
  let next: SiteConfig;
  try {
    next = await parts.load();
    await parts.pace.pause();
    parts.admit(next, forget);
  } catch (error) {
    if (!apply || !hasCode(error, "invalid_config")) throw error;
    notices.emit({ event: "config.refused", message: say.reloadRefused(error.message) });
    reflex.alarms.report("config:refused", say.reloadRefused(error.message));
    throw error;
  }
  const current = parts.config();
  const changes = await parts.pace.run(changesBetween(current.prints, next.prints));
  const formerName = ({ name, was = name }: Point) =>
    current.prints.meaning.get(was) === next.prints.meaning.get(name) ? was : name;
  const outputs = new Set(next.points.filter(({ write }) => write).map(formerName));
  const isAbandoned = ({ name, write, commandSlot }: Point) => write && !commandSlot && !outputs.has(name);
  const abandoned = current.points.filter(isAbandoned).map(({ name }) => name);
  const relinquished = relinquishedBy(current, next);
  const result = {
    applied: apply !== undefined,
    ...changes,
    moves: await predictMoves(next, parts, services),
    abandoned,
    ...(relinquished.length > 0 && { relinquished }),
    warnings: [...next.warnings, ...lossesOf(current, next, records.saved, say).map(({ message }) => message)],
  };
  if (!apply) {
    const report = await parts.test(next);
    return { ...result, tests: report?.tests, tests_message: report && describeTests(report, say) };
  }
  await apply(next, forget);
  reflex.alarms.report("config:refused", undefined);
  const summary = Object.entries(changes).flatMap(([how, names]) =>
    names.length > 0 ? `${how} ${clip(names.join(", "), 300)}` : [],
  );
  const message = say.reloaded(summary.join("; "));
  notices.emit({ event: "config.reloaded", message });
  await records.audit.note({
    ...caller,
    operation: "reload",
    arguments: forget.length > 0 ? { forget } : undefined,
    status: "done",
    message,
  });
  return result;
}

/** Those that it removes, commands at another place or priority, or takes the maintained rule from. */
function relinquishedBy(current: SiteConfig, next: SiteConfig): string[] {
  const commanded = current.points.filter(({ commandSlot }) => commandSlot);
  if (commanded.length === 0) return [];
  const ruledIn = ({ rules }: SiteConfig) =>
    new Set(rules.flatMap((rule) => (rule.kind === "maintained" ? rule.points : [])));
  const [wasRuled, isRuled] = [ruledIn(current), ruledIn(next)];
  const heirs = new Map(next.points.map(({ name, commandSlot }) => [commandSlot, name]));
  return commanded.flatMap(({ name, commandSlot }) => {
    const heir = heirs.get(commandSlot);
    return heir === undefined || (wasRuled.has(name) && !isRuled.has(heir)) ? name : [];
  });
}

/** The outputs that the config would move at once, going by the values as they are. */
async function predictMoves(next: SiteConfig, parts: ReloadParts, services: Services): Promise<Reloaded["moves"]> {
  const { DryRunSite } = await import("./dry-run-site.ts");
  const { plant, claims } = parts.reflex;
  const { clock } = services;
  const still = { now: () => clock.now(), monotonic: () => clock.monotonic(), after: () => () => {} };
  parts.reflex.alarms.saveAsTheyAre();
  const liveState = {
    saved: parts.records.saved.copy(),
    lockouts: parts.records.lockouts.copy(),
    claimsOn: (point: string) => claims.of(point).filter(({ level }) => level === "stop" || level === "manual"),
  };
  carryOver(next, { ...liveState, leases: new Values() });
  const last = new Map<string, Move>();
  const listener = { moved: (move: Move) => last.set(move.point, move) };
  const { moving } = await parts.pace.run(parts.reflex.changesBy(next));
  await parts.pace.pause();
  const dryRun = new DryRunSite(next, { ...services, clock: still }, listener, liveState);
  const reporting = flatMapSliced(next.points, (point) => {
    const { name, was = name, formula, initial } = point;
    const old = parts.config().prints.points.has(name) ? name : was;
    const isSame = parts.config().prints.meaning.get(old) === next.prints.meaning.get(name);
    const read = isSame ? plant.value(old) : undefined;
    const value = initial === undefined ? read : setpointOf(point, liveState.saved);
    if (formula || value === undefined) return;
    const period = plant.periods.get(old);
    if (period) dryRun.plant.periods.set(name, period);
    if (value === null) dryRun.plant.reportBad(name, "");
    else dryRun.plant.report(name, value);
  });
  await parts.pace.run(reporting);
  await parts.pace.pause();
  await dryRun.start();
  await parts.pace.pause();
  const moved = new Set(moving.map(({ name }) => name));
  const ended = parts.reflex.leases
    .affectedBy((name) => moved.has(name))
    .flatMap(({ point, owner }) => {
      const value = plant.point(point).write?.safe;
      return value === undefined ? [] : { point, previous: plant.value(point), value, by: owner };
    });
  const begun = [...last.values()].flatMap(({ point, value, by }) => {
    const previous = dryRun.plant.value(point);
    return holdsValue(dryRun.plant.point(point), previous, value) ? [] : { point, previous, value, by };
  });
  return [...ended, ...begun];
}
