import * as z from "zod";
import { isRecord, parseJson } from "../../base/text.ts";
import type { Complain, ConfigDocument, Path } from "../../config/document.ts";
import { duration, scalar, text } from "../../config/fields.ts";
import { topicName } from "../../links/mqtt/broker.ts";
import { commonPointSettings, definePoint } from "../../plant/config.ts";
import { isValue, type Point, type Shape, type Value } from "../../plant/point.ts";
import { parseValue } from "../../plant/values.ts";
import { NoValue } from "../driver.ts";
import { nonZero, scaled, withoutFloatNoise } from "../scaling.ts";
import { keysOf, numberIn, type Payload, unpadded, valueAt } from "./payload.ts";

export interface MqttPoint {
  point: Point;
  topics: string[];
  path: string | undefined;
  /** Undefined if the message isn't about this point. */
  decode(payload: Payload): Value | NoValue | undefined;
  command?: { topic: string; payload(value: Value): string };
}

const PLACEHOLDER = /\{\{\s*value\s*\}\}/g;
const MAX_TEXT_BYTES = 200;

export const topics = z.union([topicName.transform((topic) => [topic]), z.array(topicName).min(1).max(8)], {
  error: "must be a topic with no + or #, or a list of them",
});
export const staleAfter = duration("100ms", "31d");
export const template = z.union([text(2000), z.literal(""), z.record(z.string(), z.unknown())], {
  error: "must be a text, or a block of keys",
});

export const pointSettings = z.strictObject({
  topic: topics.optional(),
  path: z
    .union([text(), z.array(text()).min(1).max(16)], { error: "must be like ENERGY.Power, or a list of keys" })
    .optional(),
  type: z.enum(["number", "boolean", "text"]).optional(),
  states: z.array(text(64)).min(1).max(64).optional(),
  on_value: scalar.optional(),
  off_value: scalar.optional(),
  scale: nonZero.optional(),
  offset: z.number().optional(),
  stale_after: staleAfter.optional(),
  command_topic: topicName.optional(),
  command_payload: template.optional(),
  ...commonPointSettings.shape,
});
type Settings = z.output<typeof pointSettings>;

export function configurePoint(
  {
    name,
    device,
    pushes,
    ...usual
  }: Pick<Point, "name" | "device" | "freshForMs" | "pushes"> & { topics: string[] | undefined },
  given: unknown,
  document: ConfigDocument,
  path: Path,
): MqttPoint | undefined {
  const settings = document.parse(pointSettings, given, path);
  if (!settings) return undefined;
  const { topic = usual.topics, stale_after: freshForMs = usual.freshForMs, command_topic, command_payload } = settings;
  const shape = shapeOf(settings);
  checkKeys(settings, shape, topic, (key, message) => document.complain([...path, key], message));
  const point = definePoint({ name, device, shape, freshForMs, pushes }, settings, document, path);
  // What a device last said is no fresh read, so it can't show that a write is needless.
  if (point.write) point.write.always = true;
  const keys = settings.path === undefined ? undefined : keysOf(settings.path);
  if (settings.path !== undefined && !keys)
    document.complain(
      [...path, "path"],
      "must be like ENERGY.Power, values[0] or $['probe-2'].watts, with no wildcard or filter",
    );
  const [on, off] = (["on_value", "off_value"] as const).map((key) => {
    const typed = document.asTyped([...path, key], settings[key]);
    if (/^0x/i.test(typed ?? "") && typeof settings[key] === "number")
      document.warn(
        [...path, key],
        `is the number ${settings[key]}. If the device uses these very characters, put them in quotes`,
      );
    return /^0\d/.test(typed ?? "") ? typed : settings[key];
  });
  const payload = blockAsTyped(command_payload, document, [...path, "command_payload"]);
  const conversion = { ...settings, on_value: on, off_value: off };
  /** A device that counts in finer steps than the point's unit, and has only ever given whole ones, is sent whole ones. */
  let takesWhole =
    Math.abs(settings.scale ?? 1) < 1 || (settings.unit === "%" && !Number.isInteger(settings.scale ?? 1));
  return {
    point,
    topics: topic ?? [],
    path: keys?.join("."),
    decode(message) {
      if (keys && (typeof message.json !== "object" || message.json === null))
        return new NoValue((say) => say.messageNotObject);
      const isText = shape.kind === "text" || shape.kind === "state";
      const bare = typeof message.json === "string" ? message.json : message.text;
      const raw = keys ? valueAt(isText ? message.asTyped() : message.json, keys) : bare;
      if (raw === undefined) return undefined;
      if (takesWhole && isValue(raw)) takesWhole = Number.isInteger(numberIn(raw) ?? 0);
      return fromRaw(raw, point, conversion);
    },
    command:
      command_topic === undefined
        ? undefined
        : { topic: command_topic, payload: (value) => render(payload, toRaw(value, conversion, takesWhole)) },
  };
}

function shapeOf({ type, unit, states, on_value, off_value, scale = 1, offset = 0 }: Settings): Shape {
  if (states) return { kind: "state", states };
  if (type === "text") return { kind: "text", maxBytes: MAX_TEXT_BYTES };
  if (type === "boolean" || (!type && (on_value ?? off_value) !== undefined)) return { kind: "boolean" };
  /** As a fan of 3 speeds or a dimmer of 16 levels has. */
  const hasOddSteps = unit === "%" && !Number.isInteger(scale);
  const isRounded = (reading: number, written: number) => {
    const raw = (written - offset) / scale;
    // A raw value that people could have typed is one that the device should hold as it is.
    const needsRounding = Math.abs(scale) < 1 || hasOddSteps || Math.abs(raw - Number(raw.toFixed(3))) > 1e-9;
    const apart = Math.abs(reading - written);
    return (
      (scale !== 1 || offset !== 0) && needsRounding && (apart < 1 || hasOddSteps) && apart <= Math.abs(scale) * 0.5001
    );
  };
  return { kind: "number", min: -1e15, max: 1e15, stored: (value) => value, isRounded };
}

function checkKeys(settings: Settings, { kind }: Shape, heard: string[] | undefined, complain: Complain): void {
  const { write, command_topic, command_payload, on_value, off_value } = settings;
  if (!heard) complain("topic", "is missing, here and on the device");
  if (settings.states && settings.type) complain("type", "doesn't go with states");
  for (const [key, only] of [
    ["scale", "number"],
    ["offset", "number"],
    ["on_value", "boolean"],
    ["off_value", "boolean"],
  ] as const)
    if (settings[key] !== undefined && kind !== only) complain(key, `applies only to a ${only}`);
  if ((on_value === undefined) !== (off_value === undefined))
    complain(on_value === undefined ? "on_value" : "off_value", "is missing: give both or neither");
  else if (on_value !== undefined && isSame(on_value, off_value)) complain("off_value", "must differ from on_value");
  if (write && command_topic === undefined) complain("command_topic", "is missing, and write needs it");
  if (!write && (command_topic ?? command_payload) !== undefined)
    complain("write", "is missing, so the point is read-only. Add write: {}");
  if (command_topic && heard?.includes(command_topic) && write?.verify)
    complain(
      "command_topic",
      "is the point's own topic, so a command would confirm itself. Give write.verify: false if that is meant",
    );
  if (command_payload !== undefined && !JSON.stringify(command_payload).match(PLACEHOLDER))
    complain("command_payload", "needs {{value}} in it");
}

/** 1.0 is 1, but a word of 01 isn't. */
function isSame(raw: Value, other: Value | undefined): boolean {
  if (typeof other === "number") return numberIn(raw) === other;
  return String(raw).toLowerCase() === String(other).toLowerCase();
}

function fromRaw(
  given: unknown,
  point: Point,
  { on_value, off_value, scale = 1, offset = 0 }: Settings,
): Value | NoValue {
  const unusable = () =>
    new NoValue((say) => say.messageUnusable(JSON.stringify(given).slice(0, 60), point.shape.kind));
  if (!isValue(given)) return unusable();
  const raw = typeof given === "string" ? unpadded(given) : given;
  if (on_value !== undefined && (isSame(raw, on_value) || isSame(raw, off_value))) return isSame(raw, on_value);
  // With words of its own for on and off, only a JSON true or false counts besides: its 1 may well mean off.
  if (on_value !== undefined && typeof raw !== "boolean") return unusable();
  const isScaled = scale !== 1 || offset !== 0;
  const number = numberIn(raw, isScaled ? undefined : point.unit);
  if (point.shape.kind !== "number")
    return parseValue(point, raw) ?? (number === undefined ? undefined : parseValue(point, number)) ?? unusable();
  if (number === undefined || (Number.isInteger(number) && !Number.isSafeInteger(number))) return unusable();
  return scaled(withoutFloatNoise(number), scale, offset);
}

function toRaw(
  value: Value,
  { on_value = "ON", off_value = "OFF", scale = 1, offset = 0 }: Settings,
  isWhole: boolean,
): Value {
  if (typeof value === "boolean") return value ? on_value : off_value;
  if (typeof value !== "number") return value;
  const raw = (value - offset) / scale;
  return (isWhole ? Math.round(raw) : Number(raw.toPrecision(14))) + 0;
}

/** JSON has no 004711, so that is a text. 1.10 is sent with its zero. */
export function blockAsTyped<Given>(given: Given, document: ConfigDocument, path: Path): Given {
  const inner = (value: unknown, key: string | number) => blockAsTyped(value, document, [...path, key]);
  if (Array.isArray(given)) return given.map(inner) as Given;
  if (isRecord(given))
    return Object.fromEntries(Object.entries(given).map(([key, value]) => [key, inner(value, key)])) as Given;
  if (typeof given !== "number") return given;
  const typed = String(document.asTyped(path, given));
  if (/^(?:0|\+)\d/.test(typed)) return typed as Given;
  return (parseJson(typed) === given ? JSON.rawJSON(typed) : given) as Given;
}

/** In a block, a text that is nothing but `{{value}}` becomes the value itself, so a number stays one. */
export function render(given: z.output<typeof template> | undefined, raw: Value): string {
  const fill = (text: string, shown: string) => text.replace(PLACEHOLDER, () => shown);
  if (isRecord(given))
    return JSON.stringify(given, (_, inner) =>
      typeof inner !== "string" ? inner : inner !== "" && fill(inner, "") === "" ? raw : fill(inner, String(raw)),
    );
  const isJson = /^\s*(?:\[|\{(?!\{))/.test(given ?? "");
  return fill(given ?? "{{value}}", isJson ? JSON.stringify(String(raw)).slice(1, -1) : String(raw));
}
