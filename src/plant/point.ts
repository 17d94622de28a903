import type { Expression } from "../conditions/expression.ts";

export type Value = number | boolean | string;
export type Quality = "good" | "stale" | "bad";

/** How a number adds up over time, in Home Assistant's words. */
export const STATE_CLASSES = ["measurement", "total", "total_increasing"] as const;
export type StateClass = (typeof STATE_CLASSES)[number];

export function isValue(given: unknown): given is Value {
  return typeof given === "number" || typeof given === "boolean" || typeof given === "string";
}

export type Grain = "whole" | "float32";

/** What values a point has. A driver works this out from its own settings. */
export type Shape =
  | { kind: "boolean" }
  | { kind: "state"; states: readonly string[] }
  | { kind: "text"; maxBytes: number; timeOfDay?: "clock" | "clock or sun" }
  | {
      kind: "number";
      min: number;
      max: number;
      /** The range of a 64-bit integer. Beyond what a double holds exactly, its value is a text of digits. */
      wide?: { min: bigint; max: bigint };
      /** How finely the device holds it, where only its samples tell. */
      grain?: Grain;
      /** What the device would read back after being sent `value`. */
      stored(value: number): number;
      /** For a device whose steps aren't known: whether the reading is what it has made of `written`. */
      isRounded?(reading: number, written: number): boolean;
    };

export interface WriteRules {
  /** For a number: the limits from the config, if it gives any. */
  min?: number;
  max?: number;
  safe?: Value;
  /** What the agent may write without asking. */
  auto: boolean | readonly [number, number];
  risk: "low" | "high";
  /** The least role of a person, an agent or a task that writes it. */
  role?: "operator" | "admin";
  verify: boolean;
  /** It is sent even when the device already has the value. */
  always: boolean;
  budget?: { writes: number; perMs: number };
  maxChange?: number;
  minOnMs?: number;
  minOffMs?: number;
  /** Any value but its resting one lasts only this long. */
  pulseMs?: number;
  /** Must be true for the point to leave `safe`. */
  interlock?: Expression;
  onExit: "safe" | "keep" | "relinquish";
}

/** What a counter adds up. */
export interface CounterRules {
  kind: "on_time" | "count" | "integral" | "increase";
  input: Expression;
  /** For `on_time`, the length of its unit. For `integral`, the time that its input is a rate per. */
  perMs: number;
  decimals?: number;
  reset?: { source: string; next(afterWallMs: number): number };
}

/** A counter's present period, and the one before it. */
export interface Period {
  startWallMs: number;
  /** Undefined with no `reset`, or while the clock is unset. */
  endWallMs?: number;
  /** For how long its input was bad, or the daemon down. */
  unseenMs: number;
  previous?: number;
  previousStartWallMs?: number;
  previousUnseenMs?: number;
}

export interface Point {
  name: string;
  /** Its name before a rename. */
  was?: string;
  device: string;
  label: string;
  area?: string;
  aliases: readonly string[];
  /** The browser console lists it only where it is asked for by name. */
  hidden?: boolean;
  unit?: string;
  stateClass?: StateClass;
  shape: Shape;
  /** A good value that is older than this is stale. */
  freshForMs: number;
  /**
   * Its device speaks when it has something to say, so its first value may come long after the start, and be news.
   * With `state`, it is also asked at the start, or its retained value counts.
   */
  pushes?: "changes" | "state";
  /** Its values come from a record of changes, so a good one never ages. */
  isReplayed?: boolean;
  /** Its output holds only while a process looks after it, so a one-shot command may not write it. */
  needsDaemon?: boolean;
  /** The device itself makes it safe if this process dies. */
  guarded?: boolean;
  /** Its device keeps a command for each party. This says where ours is, which must be taken back when we let the point go. */
  commandSlot?: string;
  /** It carries a heartbeat, which would overwrite anything else that was set. */
  beats?: boolean;
  /** What it is computed from. */
  formula?: Expression;
  counter?: CounterRules;
  /** A setpoint's value until somebody writes it. */
  initial?: Value;
  /** A point without these is read-only. */
  write?: WriteRules;
}

export type WritablePoint = Point & { write: WriteRules };

export function isWritable(point: Point): point is WritablePoint {
  return point.write !== undefined;
}

/** It exists only in this box. */
export function isVirtual({ initial, formula, counter }: Point): boolean {
  return (initial ?? formula ?? counter) !== undefined;
}

export interface Reading {
  name: string;
  value: Value | null;
  unit: string | null;
  quality: Quality;
  time: string;
  /** Why the quality is bad. */
  error?: string;
  /** Of a counter: how much of its period it didn't see. */
  unseen_s?: number;
}
