import { flatMapSliced, type Sliced } from "../base/slices.ts";
import { canonicalJson, isRecord } from "../base/text.ts";
import type { Point } from "../plant/point.ts";

type Block = Record<string, unknown>;
type Prints = ReadonlyMap<string, string>;

const KINDS = ["devices", "points", "alarms", "rules", "tasks", "notifiers", "settings"] as const;

export type Changes = Record<"added" | "removed" | "changed", string[]>;

/** What a config says of each thing, short enough to keep and compare. */
export interface Fingerprints extends Record<(typeof KINDS)[number], Prints> {
  /** Of a device: what its driver was opened with. While that stays, so does its connection. */
  wiring: Prints;
  /** Of a point: what its value depends on. While that stays, so does its last reading. */
  meaning: Prints;
}

/** No driver looks at these. */
const COSMETIC = ["was", "label", "area", "aliases", "hidden"];
const TIMING = ["points", "poll", "timeout", "heartbeat"];

function printOf(value: unknown): string {
  return Bun.hash(canonicalJson(value)).toString(36);
}

function without(block: unknown, keys: readonly string[]): Block {
  return Object.fromEntries(Object.entries(isRecord(block) ? block : {}).filter(([key]) => !keys.includes(key)));
}

export function* fingerprints(
  blocks: Record<"devices" | "alarms" | "rules" | "tasks" | "notifiers" | "settings", Block>,
): Sliced<Fingerprints> {
  const points = new Map<string, string>();
  const meaning = new Map<string, string>();
  const wiring = new Map<string, string>();
  for (const [deviceName, device] of Object.entries(blocks.devices)) {
    const own = printOf(without(device, TIMING));
    const wires: string[] = [];
    for (const [name, point] of Object.entries(isRecord(device) && isRecord(device.points) ? device.points : {})) {
      const write = isRecord(point) && isRecord(point.write) ? [point.write.safe, point.write.verify] : undefined;
      // Whole, since `describe` shows it.
      points.set(name, JSON.stringify(point));
      meaning.set(name, printOf([own, without(point, [...COSMETIC, "write", "poll"])]));
      wires.push(printOf([name, without(point, [...COSMETIC, "write"]), write]));
      yield;
    }
    wiring.set(deviceName, printOf([without(device, ["points"]), wires.sort().join()]));
  }
  return {
    devices: yield* printsOf(blocks.devices, (device) => without(device, ["points"])),
    alarms: yield* printsOf(blocks.alarms),
    rules: yield* printsOf(blocks.rules),
    tasks: yield* printsOf(blocks.tasks),
    notifiers: yield* printsOf(blocks.notifiers),
    settings: yield* printsOf(blocks.settings),
    points,
    wiring,
    meaning,
  };
}

function* printsOf(named: Block, part = (block: unknown) => block): Sliced<Prints> {
  const prints = new Map<string, string>();
  for (const [name, block] of Object.entries(named)) {
    prints.set(name, printOf(part(block)));
    yield;
  }
  return prints;
}

/** Those of `after` that are new, or other than they were. */
export function* differing(before: Prints | undefined, after: Prints): Sliced<Set<string>> {
  return new Set(yield* flatMapSliced(after, ([name, print]) => (before?.get(name) === print ? [] : name)));
}

/** The points whose readings from before say nothing now: those with a new meaning, and all that are computed from them. */
export function* redefinedPoints(
  before: Fingerprints | undefined,
  after: Fingerprints,
  points: readonly Point[],
): Sliced<Set<string>> {
  const redefined = yield* differing(before?.meaning, after.meaning);
  for (const { name, formula } of points)
    if (formula?.points.some((input) => redefined.has(input))) redefined.add(name);
  return redefined;
}

/** Names are as `alarms.rack3_hot`, and a section's is its own. */
export function* changesBetween(before: Fingerprints, after: Fingerprints): Sliced<Changes> {
  const changes: Changes = { added: [], removed: [], changed: [] };
  for (const kind of KINDS) {
    const full = (name: string) => (kind === "settings" ? name : `${kind}.${name}`);
    for (const name of yield* differing(before[kind], after[kind]))
      changes[before[kind].has(name) ? "changed" : "added"].push(full(name));
    for (const name of before[kind].keys()) if (!after[kind].has(name)) changes.removed.push(full(name));
  }
  return changes;
}
