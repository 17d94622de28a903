import { Failure, orNothing } from "../base/errors.ts";
import { en, type Messages } from "../base/messages/en.ts";
import { clip } from "../base/text.ts";
import { parseTimeOfDay } from "../conditions/time-of-day.ts";
import type { Point, Value } from "./point.ts";

const BOOLEANS = new Map([
  ...["true", "on", "1", "开"].map((word) => [word, true] as const),
  ...["false", "off", "0", "关"].map((word) => [word, false] as const),
]);
const PERCENT_ENDS = new Map([
  ...["on", "open", "开"].map((word) => [word, "max"] as const),
  ...["off", "closed", "关"].map((word) => [word, "min"] as const),
]);

/** Stricter than `Number`, which takes an empty text for 0. */
export function parseNumber(text: string): number | undefined {
  const number = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text) : Number.NaN;
  return Number.isFinite(number) ? number : undefined;
}

/** Reads `given` as a value of the point's kind, or gives undefined. Limits aren't checked. */
export function parseValue(point: Point, given: Value): Value | undefined {
  const text = String(given).trim();
  const word = text.toLowerCase();
  switch (point.shape.kind) {
    case "boolean":
      return BOOLEANS.get(word);
    case "state":
      return point.shape.states.find((state) => state.toLowerCase() === word);
    case "text":
      if (point.shape.timeOfDay) {
        const time = parseTimeOfDay(text);
        return time && (time.after === "midnight" || point.shape.timeOfDay !== "clock") ? word : undefined;
      }
      return Buffer.byteLength(text) <= point.shape.maxBytes && !/[\p{Cc}\uFFFD]/u.test(text.toWellFormed())
        ? text
        : undefined;
    case "number": {
      // Only as text: a number that large has already been rounded.
      const isWide = point.shape.wide && typeof given === "string" && /^-?\d{16,20}$/.test(text);
      if (isWide && !Number.isSafeInteger(Number(text))) return String(BigInt(text));
      const end = point.unit === "%" ? PERCENT_ENDS.get(word) : undefined;
      if (end === "max") return point.write?.max ?? Math.min(point.shape.max, 100);
      // On a drive that also runs backwards, the lowest value is full reverse.
      if (end === "min") return Math.max(point.write?.min ?? 0, 0);
      const withUnit = point.unit && text.endsWith(point.unit);
      return parseNumber(withUnit ? text.slice(0, -String(point.unit).length).trimEnd() : text);
    }
  }
}

/** The value that writing `given` would set, rounded as the device stores it. Throws if it can't be written. */
export function acceptValue(point: Point, given: Value, say: Messages): Value {
  const refusal = (code: "invalid_value" | "out_of_range") =>
    new Failure(code, say.takes(point.name, describeAllowed(point, say), clip(String(given), 40) || '""'));
  const value = parseValue(point, given);
  if (value === undefined) throw refusal("invalid_value");
  if (point.shape.kind !== "number") return value;
  if (typeof value !== "number") {
    const { min, max } = exactLimitsOf(point);
    if (BigInt(value) < min || BigInt(value) > max) throw refusal("out_of_range");
    return value;
  }
  const { min, max } = limitsOf(point);
  if (value < min || value > max) throw refusal("out_of_range");
  const stored = point.shape.stored(value);
  // A float32 drops the digits past its seventh, which must not take a value past its limit.
  const rounded = Math.fround(stored) === Math.fround(value) && !Number.isInteger(stored) ? value : stored;
  if (!(rounded >= min && rounded <= max)) throw refusal("out_of_range");
  return rounded;
}

export function takesValue(point: Point, value: Value): boolean {
  return orNothing(() => acceptValue(point, value, en)) !== undefined;
}

/** Whether a reading shows that the device holds `written`. */
export function holdsValue({ shape }: Point, reading: Value | null, written: Value): boolean {
  if (reading === written) return true;
  if (shape.kind !== "number" || typeof written !== "number" || typeof reading !== "number") return false;
  return reading === shape.stored(written) || shape.isRounded?.(reading, written) === true;
}

export function limitsOf({ shape, write }: Point): { min: number; max: number } {
  const natural = shape.kind === "number" ? shape : { min: 0, max: 0 };
  return { min: write?.min ?? natural.min, max: write?.max ?? natural.max };
}

function exactLimitsOf(point: Point): { min: number | bigint; max: number | bigint } {
  const wide = point.shape.kind === "number" ? point.shape.wide : undefined;
  return wide ? { min: point.write?.min ?? wide.min, max: point.write?.max ?? wide.max } : limitsOf(point);
}

export function describeAllowed(point: Point, say: Messages): string {
  switch (point.shape.kind) {
    case "boolean":
      return say.oneOf([say.on, say.off]);
    case "state":
      return say.oneOf(point.shape.states);
    case "text":
      return point.shape.timeOfDay ? say.timeOfDay(point.shape.timeOfDay !== "clock") : say.text(point.shape.maxBytes);
    case "number": {
      const { min, max } = exactLimitsOf(point);
      return say.range(formatValue(min, undefined, say), formatValue(max, point.unit, say));
    }
  }
}

export function formatValue(value: Value | bigint | null, unit: string | null | undefined, say: Messages): string {
  if (value === null) return say.noValue;
  if (typeof value === "boolean") return value ? say.on : say.off;
  if (typeof value === "string") return value;
  return unit ? `${value} ${unit}` : String(value);
}

/** What a pulse point holds between pulses. */
export function restingValue({ shape, write }: Point): Value {
  return write?.safe ?? (shape.kind === "boolean" ? false : 0);
}

export function isPulse(point: Point, value: Value): boolean {
  return point.write?.pulseMs !== undefined && value !== restingValue(point);
}

/** Its safe value, or the end of a pulse: no limit stands in the way of either. */
export function isResting(point: Point, value: Value): boolean {
  return value === (point.write?.pulseMs === undefined ? point.write?.safe : restingValue(point));
}

export function isOn(value: Value): boolean {
  return Number(value) !== 0;
}

/** A difference, a factor, or one notch. */
export type Adjustment = number | { times: number } | "up" | "down";

/** A notch is one degree, or a tenth of the point's range, and stops at its ends. Undefined if it has no range to go by. */
export function movedBy({ unit, write }: Point, from: number, by: Adjustment): number | undefined {
  const {
    min = unit === "%" ? 0 : undefined,
    max = unit === "%" ? 100 : undefined,
    maxChange = Infinity,
  } = write ?? {};
  const tidy = (value: number) => Number(value.toPrecision(12));
  if (typeof by !== "string")
    return tidy(typeof by === "number" ? from + by : Number((from * by.times).toPrecision(5)));
  if (min === undefined || max === undefined) return undefined;
  const notch = Math.min(/^°[CF]$/.test(unit ?? "") ? 1 : (max - min) / 10, maxChange);
  return tidy(by === "up" ? Math.max(from, Math.min(max, from + notch)) : Math.min(from, Math.max(min, from - notch)));
}
