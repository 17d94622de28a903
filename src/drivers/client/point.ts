// A point of a protocol whose values carry their own type: between what the device holds, and what the plant sees.
import * as z from "zod";
import { Failure } from "../../base/errors.ts";
import type { Messages } from "../../base/messages/en.ts";
import { clip } from "../../base/text.ts";
import type { Complain } from "../../config/document.ts";
import { text } from "../../config/fields.ts";
import { commonPointSettings } from "../../plant/config.ts";
import type { Grain, Point, Shape, Value } from "../../plant/point.ts";
import { NoValue } from "../driver.ts";
import { decimalOf, nonZero, scaled } from "../scaling.ts";

/** As the device has it. A whole number is a bigint only if its type has 64 bits. */
export type Raw = number | bigint | boolean | string;

export interface Sample {
  raw: Raw;
  grain?: Grain;
}

export interface Member<Address> {
  point: Point;
  address: Address;
  settings: ValueSettings;
}

const MAX_TEXT_BYTES = 255;
const LARGEST = 1e15;
const WIDE = { min: -(2n ** 63n), max: 2n ** 64n - 1n };

export const valueSettings = () =>
  z.strictObject({
    type: z.enum(["number", "boolean", "text"]).optional(),
    states: z.record(z.string(), text(64)).optional(),
    on_value: z.int().optional(),
    off_value: z.int().optional(),
    scale: nonZero.optional(),
    offset: z.number().optional(),
    invalid: z.array(z.number()).max(16).optional(),
    ...commonPointSettings.shape,
  });
export type ValueSettings = z.output<ReturnType<typeof valueSettings>>;

export function shapeOf(settings: ValueSettings, usual: "number" | "boolean" | "text", complain: Complain): Shape {
  const { states, on_value, off_value, scale = 1, offset = 0 } = settings;
  const type = states ? "state" : (settings.type ?? (on_value === undefined ? usual : "boolean"));
  if (states && settings.type) complain("type", "doesn't go with states");
  const kinds = { scale: "number", offset: "number", on_value: "boolean", off_value: "boolean" } as const;
  for (const key of ["scale", "offset", "on_value", "off_value"] as const)
    if (settings[key] !== undefined && type !== kinds[key]) complain(key, `applies only to a ${kinds[key]}`);
  if ((on_value === undefined) !== (off_value === undefined))
    complain(on_value === undefined ? "on_value" : "off_value", "is missing: give both or neither");
  else if (on_value !== undefined && on_value === off_value) complain("off_value", "must differ from on_value");

  if (type === "boolean") return { kind: "boolean" };
  if (type === "text") return { kind: "text", maxBytes: MAX_TEXT_BYTES };
  if (states) {
    const names = Object.values(states);
    if (names.length === 0 || !Object.keys(states).every((key) => /^(?:0|-?[1-9]\d*)$/.test(key)))
      complain("states", "must give names to whole numbers, such as { 1: stopped, 2: running }");
    if (new Set(names.map((name) => name.toLowerCase())).size < names.length)
      complain("states", "must give each number a name of its own");
    return { kind: "state", states: names };
  }
  const shape: Shape & { kind: "number" } = {
    kind: "number",
    min: -LARGEST,
    max: LARGEST,
    wide: scale === 1 && offset === 0 ? WIDE : undefined,
    stored(value) {
      const raw = rawOf(value, settings);
      if (shape.grain === "whole") return scaled(Math.round(raw), scale, offset);
      return scaled(shape.grain === "float32" ? decimalOf(Math.fround(raw), 32) : raw, scale, offset);
    },
  };
  return shape;
}

function rawOf(value: number, { scale = 1, offset = 0 }: ValueSettings): number {
  return scale === 1 && offset === 0 ? value : Number(((value - offset) / scale).toPrecision(14));
}

/** Notes in the shape how finely the device holds a number, which no config says. */
export function decode({ raw, grain }: Sample, { shape }: Point, settings: ValueSettings): Value | NoValue {
  const { states, on_value = 1, off_value = 0, scale = 1, offset = 0, invalid } = settings;
  if (typeof raw === "string" && shape.kind !== "text") return new NoValue((say) => say.client.isText(clip(raw, 40)));
  const number = Number(raw);
  if (typeof raw !== "string" && (!Number.isFinite(number) || invalid?.includes(number)))
    return new NoValue((say) => say.meansNoValue(String(raw)));
  switch (shape.kind) {
    case "text":
      return clip(String(raw).replace(/\0.*$/s, "").trim(), MAX_TEXT_BYTES);
    case "boolean":
      if (number === on_value || number === off_value) return number === on_value;
      return new NoValue((say) => say.client.notOnOrOff(number));
    case "state":
      return states?.[number] ?? new NoValue((say) => say.notAState(number));
    case "number":
      shape.grain = grain;
      if (shape.wide && typeof raw === "bigint" && !Number.isSafeInteger(number)) return String(raw);
      return scaled(grain === "float32" ? decimalOf(number, 32) : number, scale, offset);
  }
}

export function encode(value: Value, { shape }: Point, settings: ValueSettings): Raw {
  const { states = {}, on_value = 1, off_value = 0 } = settings;
  switch (shape.kind) {
    case "text":
      return String(value);
    case "boolean":
      return value ? on_value : off_value;
    case "state":
      return Number(Object.keys(states).find((key) => states[key] === value));
    case "number":
      return typeof value === "number" ? rawOf(value, settings) : BigInt(value);
  }
}

export function misfit(raw: Raw, type: string, say: Messages): Failure {
  return new Failure("out_of_range", say.client.misfit(clip(String(raw), 40), type));
}

/** For a device's integer type of so many bits. Throws if it doesn't fit, since it must never wrap. */
export function asWhole(raw: Raw, type: { name: string; bits: number; isSigned?: boolean }, say: Messages): bigint {
  if (typeof raw === "string" || Number.isNaN(raw)) throw misfit(raw, type.name, say);
  const whole = BigInt(typeof raw === "number" ? Math.round(raw) : raw);
  if (whole !== (type.isSigned ? BigInt.asIntN : BigInt.asUintN)(type.bits, whole)) throw misfit(raw, type.name, say);
  return whole;
}

export function asFloat(raw: Raw, type: string, say: Messages): number {
  if (typeof raw === "string") throw misfit(raw, type, say);
  return Number(raw);
}
