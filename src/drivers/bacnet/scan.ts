// Lists a device's objects as points. It asks that one device, and broadcasts nothing.
import { EngineeringUnits, PropertyIdentifier } from "@bacnet-js/client/dist/lib/enum.js";
import { Failure } from "../../base/errors.ts";
import type { Services } from "../../base/services.ts";
import { isRecord } from "../../base/text.ts";
import { type Found, type FoundPoint, MAX_FOUND } from "../driver.ts";
import { BacnetClient, firstOf } from "./client.ts";
import { wordOf } from "./link.ts";
import { type BacnetSettings, OBJECT_TYPES, type ObjectId } from "./settings.ts";

const { OBJECT_IDENTIFIER, OBJECT_LIST, OBJECT_NAME, UNITS, STATE_TEXT, PRIORITY_ARRAY } = PropertyIdentifier;
const MAX_LISTED = 10 * MAX_FOUND;
const MAX_STATES = 256;

/** Any other unit keeps the standard's word. */
const SYMBOLS: Record<string, string> = {
  ...{ "no-units": "", "degrees-celsius": "°C", "degrees-fahrenheit": "°F", "degrees-kelvin": "K" },
  ...{ "delta-degrees-kelvin": "K", percent: "%", "percent-relative-humidity": "%", "parts-per-million": "ppm" },
  ...{ pascals: "Pa", hectopascals: "hPa", kilopascals: "kPa", bars: "bar", millibars: "mbar" },
  ...{ "pounds-force-per-square-inch": "psi", "inches-of-water": "inH2O", "revolutions-per-minute": "rpm" },
  ...{ volts: "V", amperes: "A", milliamperes: "mA", hertz: "Hz", watts: "W", kilowatts: "kW", megawatts: "MW" },
  ...{ "watt-hours": "Wh", "kilowatt-hours": "kWh", "megawatt-hours": "MWh", "kilovolt-amperes": "kVA" },
  ...{ "cubic-meters": "m³", liters: "L", "cubic-meters-per-hour": "m³/h", "cubic-meters-per-second": "m³/s" },
  ...{ "liters-per-second": "L/s", "liters-per-minute": "L/min", "liters-per-hour": "L/h" },
  ...{ "cubic-feet-per-minute": "ft³/min", "us-gallons-per-minute": "gal/min", "meters-per-second": "m/s" },
  ...{ meters: "m", millimeters: "mm", luxes: "lx", kilograms: "kg", hours: "h", minutes: "min", seconds: "s" },
};

export async function scan(settings: BacnetSettings, services: Services): Promise<Found> {
  const client = new BacnetClient(settings, services);
  try {
    await client.open();
    const unnamed = new Failure("device_error", "It answers, but doesn't say its number. Give that with --instance.");
    const device = objectIn(firstOf(await client.property(client.device, OBJECT_IDENTIFIER))) ?? {
      ...client.device,
      instance: await client.link.whoIs().catch(() => Promise.reject(unnamed)),
    };
    const points: FoundPoint[] = [];
    const objects = await arrayOf(client, device, OBJECT_LIST, MAX_LISTED);
    for (const object of objects.flatMap((one) => objectIn(one) ?? []))
      if (points.length <= MAX_FOUND) points.push(...(await describe(client, object)));
    const name = firstOf(await client.property(device, OBJECT_NAME));
    return { name: typeof name === "string" ? name : undefined, settings: { instance: device.instance }, points };
  } finally {
    client.close();
  }
}

function objectIn(value: unknown): ObjectId | undefined {
  return isRecord(value) ? { type: Number(value.type), instance: Number(value.instance) } : undefined;
}

/** One that doesn't fit a reply is read item by item. Its length is item 0. */
async function arrayOf(client: BacnetClient, object: ObjectId, id: number, most: number): Promise<unknown[]> {
  const whole = await client.property(object, id);
  if (typeof whole !== "string") return whole.map(({ value }) => value);
  const length = Math.min(most, Number(firstOf(await client.property(object, id, 0)) ?? 0));
  const items = [];
  for (let index = 1; index <= length; index++) items.push(firstOf(await client.property(object, id, index)));
  return items;
}

async function describe(client: BacnetClient, object: ObjectId): Promise<FoundPoint[]> {
  const [kind] = Object.entries(OBJECT_TYPES).find(([, { type }]) => type === object.type) ?? [];
  if (!kind) return [];
  const ask = async (id: number, index?: number) => firstOf(await client.property(object, id, index));
  const name = `${kind}:${object.instance}`;
  const label = String((await ask(OBJECT_NAME)) ?? name);
  const units = /^(?:binary|multi)/.test(kind) ? undefined : await ask(UNITS);
  const word = typeof units === "number" ? wordOf(EngineeringUnits, units) : "no-units";
  const texts = kind.startsWith("multi") ? await arrayOf(client, object, STATE_TEXT, MAX_STATES) : [];
  const isWritable = !kind.endsWith("input") && (await ask(PRIORITY_ARRAY, 0)) !== undefined;
  const states = texts.map((text, at): [number, string] => [at + 1, String(text ?? "")]);
  return [{ label, keys: { object: name }, unit: SYMBOLS[word] ?? word, states, isWritable }];
}
