// What a compiled expression is, and what it needs of a site.
import type { Day } from "./time-of-day.ts";
import type { Statistic } from "./window.ts";

/** Null is unknown: some data that the result depends on is bad or stale. */
export type Result = number | boolean | string | null;
export type Type = "number" | "boolean" | "text";

export interface Reader {
  value(point: string): Result;
  /** Since its last good sample. */
  ageSeconds(point: string): number;
  statistic(statistic: Statistic, point: string, windowMs: number): number | null;
  /** Since the condition of that timer was last true. */
  sinceSeconds(timer: string): number | null;
  /** A counter's total for its last period. */
  previous(point: string): number | null;
  isManual(point: string): boolean;
  isActive(alarm: string): boolean | null;
  /** Null while the clock is unset. */
  today(): Day | null;
}

/** A point that has errors of its own has no type, and fits anywhere. */
export interface KnownPoint {
  type?: Type;
  states?: readonly string[];
  isWritable?: boolean;
  /** It is a counter with a `reset`. */
  hasPeriods?: boolean;
}

export interface Scope {
  points: ReadonlyMap<string, KnownPoint>;
  alarms: ReadonlySet<string>;
  /** Whether the site has a latitude and a longitude. */
  hasSun?: boolean;
  /** Is told of each point that stands for a time of day. */
  usedAsTime?(point: string): void;
}

/** What can change an expression's result. */
export interface Inputs {
  points: string[];
  alarms: string[];
  tick: Tick;
}

/** How often time alone can change it. */
export type Tick = "never" | "minute" | "moment";

export function quickest(ticks: readonly (Tick | undefined)[]): Tick {
  return (["moment", "minute"] as const).find((tick) => ticks.includes(tick)) ?? "never";
}

/** All that any of them goes by. */
export function inputsOf(parts: readonly (Partial<Inputs> | undefined)[]): Inputs {
  return {
    points: [...new Set(parts.flatMap((part) => part?.points ?? []))],
    alarms: [...new Set(parts.flatMap((part) => part?.alarms ?? []))],
    tick: quickest(parts.map((part) => part?.tick)),
  };
}

export interface Expression extends Inputs {
  source: string;
  type: Type | undefined;
  windows: { point: string; windowMs: number }[];
  /** The condition of each `since`, the innermost first. The source of one is its timer's name. */
  timers: Expression[];
  evaluate(reader: Reader): Result;
}

/** A limit or a delay: fixed, or read from points so that an operator can adjust it. A delay is in milliseconds. */
export type Setting = number | Expression;

export function readSetting(setting: Setting, reader: Reader): number | null {
  const value = typeof setting === "number" ? setting : setting.evaluate(reader);
  return typeof value === "number" ? value : null;
}

/** Those that aren't fixed. */
export function adjustable(...settings: (Setting | undefined)[]): Expression[] {
  return settings.filter((setting) => typeof setting === "object");
}

const KINDS = { number: "a number", boolean: "true or false", text: "a text" };

export function describeType(type: Type): string {
  return KINDS[type];
}

/** One node of an expression, compiled. */
export interface Part {
  type: Type | undefined;
  states?: readonly string[];
  evaluate(reader: Reader): Result;
}
