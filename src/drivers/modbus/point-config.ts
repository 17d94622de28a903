import * as z from "zod";
import type { Complain, ConfigDocument, Path } from "../../config/document.ts";
import { text } from "../../config/fields.ts";
import { commonPointSettings, definePoint, type FromDriver } from "../../plant/config.ts";
import type { Point } from "../../plant/point.ts";
import { pollPeriod } from "../poller.ts";
import { nonZero } from "../scaling.ts";
import { type Codec, NUMBER_TYPES, NumberCodec, type NumberTypeName, ORDERS, TextCodec } from "./codec.ts";
import { holdsBits, locateRegister, MAX_READ_REGISTERS, type RegisterRange, TABLES, type Table } from "./layout.ts";

/** Its span is what a read needs: its own registers, and its scale factor. */
export interface ModbusPoint extends RegisterRange {
  point: Point;
  codec: Codec;
  own: RegisterRange;
  pollMs: number;
}

/** What a point takes from its device. */
export interface Owner extends Pick<FromDriver, "device" | "guarded"> {
  pollMs: number;
  /** How long a poll may be held up on the bus. */
  slackMs: number;
}

const address = z.int().min(0).max(0xffff);
/** In quotes, a 64-bit sentinel survives any YAML or JSON tool. */
const sentinel = z.union(
  [
    z.number(),
    z
      .string()
      .regex(/^(?:-?\d+|0x[\da-f]+)$/i)
      .transform(Number),
  ],
  {
    error: "must be a number",
  },
);

export const pointSettings = z.strictObject({
  table: z.enum(TABLES).optional(),
  address: address.optional(),
  register: text(20)
    .refine(
      (given) => /^\d{1,6}$/.test(given),
      "must be in decimal, as 40001. For an address in hex, give table and address",
    )
    .optional(),
  type: z.enum([...(Object.keys(NUMBER_TYPES) as NumberTypeName[]), "string", "bit"]).optional(),
  length: z.int().min(1).max(MAX_READ_REGISTERS).optional(),
  low_byte_only: z.boolean().optional(),
  order: z.enum(ORDERS).optional(),
  scale: nonZero.optional(),
  offset: z.number().optional(),
  scale_factor: z.int().min(0).optional(),
  bit: z.int().min(0).max(31).optional(),
  invalid: z.array(sentinel).max(16).optional(),
  states: z.record(z.string(), text(64)).optional(),
  poll: pollPeriod.optional(),
  ...commonPointSettings.shape,
});

type Settings = z.output<typeof pointSettings>;

const LENGTHS: Record<string, [number, number]> = { bcd: [1, 3], mod10k: [2, 3] };
/** Points that are encoded alike share a codec, which keeps a large poll in the processor's cache. */
const CODECS = new WeakMap<ConfigDocument, Map<string, Codec>>();
const SCALING = ["scale", "offset", "scale_factor"] as const;

export function configurePoint(
  name: string,
  { pollMs: devicePollMs, slackMs, ...owner }: Owner,
  given: unknown,
  document: ConfigDocument,
  path: Path,
): ModbusPoint | undefined {
  const settings = document.parse(pointSettings, given, path);
  if (!settings) return undefined;
  const complain: Complain = (key, message) => document.complain([...path, key], message);
  if (/^\d+e\d+$/i.test(String(document.asTyped([...path, "address"], settings.address))))
    complain("address", "looks like hex, and YAML reads it as a power of ten. Put 0x before it");
  const place = locate(settings, complain);
  if (!place) return undefined;
  checkCombination(settings, place.table, complain);
  const factorAt = locateFactor(settings, place, complain);
  const exponentAt = factorAt === undefined ? undefined : factorAt - place.address;
  const codec = codecOf(settings, place.table, exponentAt, complain, CODECS.getOrInsert(document, new Map()));
  const own = { ...place, count: codec.registers };
  if (own.address + own.count > 0x10000) complain("address", `leaves no room for a ${settings.type} below 65536`);
  if (factorAt !== undefined && factorAt >= own.address && factorAt < own.address + own.count) {
    complain("scale_factor", "is one of the point's own registers");
  }
  const first = Math.min(own.address, factorAt ?? Infinity);
  const span = {
    table: own.table,
    address: first,
    count: Math.max(own.address + own.count, (factorAt ?? 0) + 1) - first,
  };
  const pollMs = settings.poll ?? devicePollMs;
  const identity = { ...owner, name, shape: codec.shape, freshForMs: 3 * pollMs + slackMs };
  return { ...span, own, pollMs, codec, point: definePoint(identity, settings, document, path) };
}

function locate({ table, address, register }: Settings, complain: Complain): Omit<RegisterRange, "count"> | undefined {
  if (register === undefined) {
    if (table !== undefined && address !== undefined) return { table, address };
    if (table === undefined) complain("table", `is missing. Give one of ${TABLES.join(", ")}`);
    if (address === undefined) complain("address", "is missing. Give the 0-based address, or register: 40001");
    return undefined;
  }
  if (table !== undefined || address !== undefined) {
    complain("register", "gives both the table and the address, so leave those out");
    return undefined;
  }
  const place = locateRegister(register);
  if (!place) complain("register", "must count from 1 (coils), 10001 (discrete), 30001 (input) or 40001 (holding)");
  return place;
}

/** The factor is a wire address. Beside `register:`, a number of that same kind is meant as one. */
function locateFactor(settings: Settings, place: Omit<RegisterRange, "count">, complain: Complain): number | undefined {
  const { scale_factor: given, register } = settings;
  if (given === undefined) return undefined;
  const isNear = (at: number) => at <= 0xffff && Math.abs(at - place.address) < MAX_READ_REGISTERS;
  const numbered = register === undefined ? undefined : locateRegister(String(given));
  if (numbered?.table === place.table && isNear(numbered.address)) return numbered.address;
  if (isNear(given)) return given;
  complain("scale_factor", `must be an address near the point's own, ${place.address}, so that one request reads both`);
  return undefined;
}

function checkCombination(settings: Settings, table: Table, complain: Complain): void {
  const { type = "uint16", length, bit, states, order } = settings;
  const forbid = (keys: readonly (keyof Settings)[], kind: string) => {
    for (const key of keys) if (settings[key] !== undefined) complain(key, `doesn't apply to ${kind}`);
  };
  if (table === "input" || table === "discrete") forbid(["write"], `the ${table} table, which is read-only`);
  if (holdsBits(table)) {
    const keys = ["order", "bit", "invalid", "length", "low_byte_only", ...SCALING] as const;
    forbid(type === "bit" ? keys : ["type", ...keys], `the ${table} table, which holds single bits`);
    return;
  }
  if (type === "string") {
    forbid([...SCALING, "bit", "states", "invalid"], "a string");
    if (length === undefined) complain("length", "is missing. Give the number of registers that the string takes");
    if (order === "CDAB" || order === "DCBA") complain("order", "of a string must be ABCD, or BADC for swapped bytes");
    return;
  }
  forbid(["low_byte_only"], "a number");
  const [least, most] = LENGTHS[type] ?? [];
  const { registers, nearest } = NUMBER_TYPES[type === "bit" ? "uint16" : type]();
  if (length !== undefined && (length < (least ?? registers) || length > (most ?? registers))) {
    complain("length", `of a ${type} must be ${least ? `${least} to ${most}` : registers}`);
  }
  if (bit !== undefined || states) forbid(SCALING, "a bit, or a point with states");
  if (nearest) forbid(["bit", "states", "scale_factor"], "a float");
  else if (!/^(?:bit|u?int16|u?int32)$/.test(type)) forbid(["bit"], `a ${type}`);
  else if ((bit ?? 0) >= registers * 16) complain("bit", "must be 0 to 15 for a 16-bit type");
  if (type === "bit" && bit === undefined) complain("bit", "is missing. Give its number, where 0 is the lowest");
}

function codecOf(
  settings: Settings,
  table: Table,
  exponentAt: number | undefined,
  complain: Complain,
  shared: Map<string, Codec>,
): Codec {
  const { length, order = "ABCD", scale = 1, offset = 0, invalid = [] } = settings;
  if (settings.type === "string") {
    const pairs = order === "BADC" ? "low byte first" : "high byte first";
    return new TextCodec(length ?? 1, settings.low_byte_only ? "low byte only" : pairs);
  }
  const type = settings.type === undefined || settings.type === "bit" ? "uint16" : settings.type;
  const bit = holdsBits(table) ? 0 : settings.bit;
  const range = bit === undefined ? NUMBER_TYPES[type](length) : { min: 0, max: 1 };
  const states = settings.states && readStates(settings.states, range, complain);
  const encoding = { type, length, order, scale, offset, invalid, bit, states, exponentAt };
  const key = JSON.stringify({ ...encoding, states: states && [...states] });
  return shared.getOrInsertComputed(key, () => new NumberCodec(encoding));
}

function readStates(
  given: Record<string, string>,
  { min, max }: { min: number; max: number },
  complain: Complain,
): Map<number, string> {
  const states = new Map(Object.entries(given).map(([raw, name]) => [raw.trim() ? Number(raw) : Number.NaN, name]));
  if (states.size === 0 || [...states.keys()].some((raw) => !Number.isInteger(raw) || raw < min || raw > max)) {
    complain("states", `must map whole numbers from ${min} to ${max} to names, as in { 0: shut, 1: open }`);
  } else if (new Set([...states.values()].map((name) => name.toLowerCase())).size < Object.keys(given).length) {
    complain("states", "must give each number a name of its own");
  }
  return states;
}
