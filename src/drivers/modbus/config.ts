import * as z from "zod";
import { flatMapSliced } from "../../base/slices.ts";
import type { ConfigDocument, Path } from "../../config/document.ts";
import { duration, namedBlocks, scalar, text } from "../../config/fields.ts";
import { endpointName } from "../../links/wire.ts";
import { configuredValue } from "../../plant/config.ts";
import type { Point } from "../../plant/point.ts";
import { blocksOf, type Configure, chosen, type Driver, type Heartbeat } from "../driver.ts";
import { pollPeriod } from "../poller.ts";
import type { ModbusDeviceConfig } from "./device.ts";
import { holdsBits, MAX_READ_REGISTERS, MAX_WRITE_REGISTERS } from "./layout.ts";
import { configurePoint, type ModbusPoint, pointSettings } from "./point-config.ts";
import { busAddress, urlOf } from "./url.ts";

export const deviceSettings = z.strictObject({
  driver: z.literal("modbus"),
  url: busAddress,
  unit: z.int().min(0).max(255).default(1),
  poll: pollPeriod.prefault("1s"),
  timeout: duration("10ms", "60s").prefault("1s"),
  delay: duration("0s", "10s").prefault(0),
  connect_delay: duration("0s", "60s").prefault(0),
  retries: z.int().min(0).max(10).default(2),
  max_gap: z.int().min(0).max(123).default(16),
  max_read: z.int().min(1).max(MAX_READ_REGISTERS).default(MAX_READ_REGISTERS),
  write_function: z.enum(["auto", "single", "multiple"]).default("auto"),
  ignore_transaction_id: z.boolean().default(false),
  ignore_unit_id: z.boolean().default(false),
  coils_from_zero: z
    .union([z.boolean(), z.int().min(1).max(2000)], { error: "must be true, or how many coils to read" })
    .default(false),
  heartbeat: z.strictObject({ point: text(), every: duration("20ms", "1h"), value: scalar.optional() }).optional(),
  points: namedBlocks,
});

type Settings = z.output<typeof deviceSettings>;

const configure: Configure = function* (given, document) {
  const parsed = new Map<string, Settings | undefined>();
  for (const [name, own] of given) {
    parsed.set(name, document.parse(deviceSettings, own, ["devices", name]));
    yield;
  }
  const devices: ModbusDeviceConfig[] = [];
  const heartbeats: Heartbeat[] = [];
  const points: Point[] = [];
  for (const [name, settings] of parsed) {
    const path = ["devices", name];
    const neighbours = settings ? neighboursOf(name, settings, parsed, document) : [];
    // A request that gets no reply holds the bus for its timeout, and on RTU for as long again.
    const sharers = settings?.url.framing === "rtu" ? [settings, ...neighbours] : neighbours;
    const slackMs = (settings?.timeout ?? 0) + 2 * Math.max(0, ...sharers.map(({ timeout }) => timeout));
    const owner = { device: name, pollMs: settings?.poll ?? 0, slackMs, guarded: settings?.heartbeat !== undefined };
    const members = yield* flatMapSliced(
      blocksOf(given.get(name), "points"),
      ([point, block]) => configurePoint(point, owner, block, document, [...path, "points", point]) ?? [],
    );
    if (settings) {
      checkDevice(settings, members, document, path);
      const device = deviceOf(name, settings, members);
      checkTwins(device, devices, document);
      devices.push(device);
      heartbeats.push(...heartbeatOf(settings, members, document, [...path, "heartbeat"]));
    }
    for (const { point } of members) points.push(point);
    yield;
  }
  return {
    points,
    heartbeats,
    ports: devices.flatMap(({ name, bus: { endpoint } }) =>
      endpoint.kind === "serial" ? { device: name, path: endpoint.path, isBus: true } : [],
    ),
    reopens: "together",
    open: async (plant, services, options) =>
      (await import("./device.ts")).openDevices(chosen(devices, options), plant, services, options.dial),
  };
};

export const modbus: Driver = { configure, schemas: () => ({ device: deviceSettings, point: pointSettings }) };

function deviceOf(name: string, settings: Settings, points: ModbusPoint[]): ModbusDeviceConfig {
  return {
    name,
    points,
    bus: settings.url,
    unit: settings.unit,
    timeoutMs: settings.timeout,
    delayMs: settings.delay,
    connectDelayMs: settings.connect_delay,
    retries: settings.retries,
    maxGap: settings.max_gap,
    maxRead: settings.max_read,
    writeFunction: settings.write_function,
    ignoresTransactionId: settings.ignore_transaction_id,
    ignoresUnitId: settings.ignore_unit_id,
    coilsFromZero: settings.coils_from_zero,
  };
}

/** The other devices on its bus, with which it must agree. */
function neighboursOf(
  name: string,
  { url }: Settings,
  all: ReadonlyMap<string, Settings | undefined>,
  document: ConfigDocument,
): Settings[] {
  const sharing = [...all].flatMap(([other, settings]) =>
    settings && endpointName(settings.url.endpoint) === endpointName(url.endpoint) ? { other, settings } : [],
  );
  const [first] = sharing;
  if (first && !Bun.deepEquals(first.settings.url, url)) {
    const theirs = `${urlOf(first.settings.url)}${first.settings.url.echo ? ", with echo" : ""}`;
    document.complain(
      ["devices", name, "url"],
      `must be the same as that of ${first.other}, on the same bus: ${theirs}`,
    );
  }
  return sharing.filter(({ other }) => other !== name).map(({ settings }) => settings);
}

/** A forgotten `unit` would have one rack read and drive another. */
function checkTwins(
  device: ModbusDeviceConfig,
  earlier: readonly ModbusDeviceConfig[],
  document: ConfigDocument,
): void {
  for (const other of earlier.filter(({ unit, bus }) => unit === device.unit && Bun.deepEquals(bus, device.bus))) {
    const placeOf = ({ own }: ModbusPoint) => `${own.table} ${own.address}`;
    const theirs = new Map(other.points.map((member) => [placeOf(member), member]));
    const shared = device.points.filter((member) => theirs.has(placeOf(member)));
    if (shared.length === 0) continue;
    const bothWrite = shared.some((member) => member.point.write && theirs.get(placeOf(member))?.point.write);
    const message = `has the same url, unit and registers as ${other.name}. If it is another device, give its unit`;
    document[bothWrite ? "complain" : "warn"](["devices", device.name], message);
  }
}

function checkDevice(settings: Settings, members: readonly ModbusPoint[], document: ConfigDocument, path: Path): void {
  if (settings.url.framing === "rtu" && settings.unit === 0) {
    document.complain([...path, "unit"], "must not be 0 on RTU: every unit obeys that address, and none answers");
  }
  if (settings.url.framing === "rtu" && settings.ignore_unit_id)
    document.complain(
      [...path, "ignore_unit_id"],
      "is only for tcp://. On RTU, the unit is all that tells replies apart",
    );
  const mostBits = settings.coils_from_zero === true ? 2000 : settings.coils_from_zero || Infinity;
  const mostWritten = settings.write_function === "single" ? 1 : MAX_WRITE_REGISTERS;
  for (const { point, table, count, own } of members) {
    const where = [...path, "points", point.name];
    if (!holdsBits(table) && count > settings.max_read) {
      document.complain(where, `needs ${count} registers in one read, and max_read is ${settings.max_read}`);
    }
    if (holdsBits(table) && own.address >= mostBits)
      document.complain(where, `lies beyond the ${mostBits} coils that coils_from_zero reads`);
    if (point.write && own.count > mostWritten) {
      const why = `one write carries ${mostWritten} here, and a value must never be half written`;
      document.complain([...where, "write"], `needs ${own.count} registers, but ${why}`);
    }
  }
}

function heartbeatOf(
  { heartbeat, points }: Settings,
  members: readonly ModbusPoint[],
  document: ConfigDocument,
  path: Path,
): Heartbeat[] {
  if (!heartbeat) return [];
  const member = members.find(({ point }) => point.name === heartbeat.point);
  if (!member && Object.hasOwn(points, heartbeat.point)) return [];
  if (!member || (member.table !== "coil" && member.table !== "holding")) {
    document.complain([...path, "point"], "must name a coil or a holding register among this device's points");
    return [];
  }
  const { point } = member;
  if (point.write?.safe !== undefined || point.write?.budget) {
    document.complain([...path, "point"], "is written with every beat, so it can't have a safe value or a budget");
  }
  point.beats = true;
  if (heartbeat.value === undefined && point.shape.kind !== "number" && point.shape.kind !== "boolean") {
    document.complain([...path, "value"], `is missing. Only a number or a boolean can count by itself`);
  }
  const value =
    heartbeat.value === undefined ? undefined : configuredValue(point, heartbeat.value, document, [...path, "value"]);
  return [{ point, everyMs: heartbeat.every, value }];
}
