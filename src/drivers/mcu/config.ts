import * as z from "zod";
import { riskOf } from "../../base/operation.ts";
import { flatMapSliced } from "../../base/slices.ts";
import type { Complain, ConfigDocument, Path } from "../../config/document.ts";
import { duration, namedBlocks, text } from "../../config/fields.ts";
import { baudRate, portPath } from "../../links/wire.ts";
import type { Value } from "../../plant/point.ts";
import { blocksOf, type Configure, type CustomOp, chosen, type Driver } from "../driver.ts";
import { pollPeriod } from "../poller.ts";
import type { McuDeviceConfig } from "./device.ts";
import { configurePoint, type McuPoint, pointSettings } from "./point-config.ts";

export const deviceSettings = z.strictObject({
  driver: z.literal("mcu"),
  port: portPath,
  baud: baudRate.default(115200),
  poll: pollPeriod.prefault("1s"),
  timeout: duration("10ms", "60s").prefault("1s"),
  heartbeat: z
    .union([z.literal(false), duration("100ms", "60s")], { error: "must be a duration from 100ms to 60s, or false" })
    .prefault("3s"),
  chip_id: z.string().min(1).max(64).optional(),
  points: namedBlocks,
  ops: namedBlocks,
});

const configure: Configure = function* (given, document) {
  const configured = yield* flatMapSliced(given, ([name, settings]) => configureDevice(name, settings, document));
  const devices = configured.flatMap(({ device }) => device ?? []);
  return {
    points: configured.flatMap(({ points }) => points.map(({ point }) => point)),
    ops: configured.flatMap(({ ops }) => ops),
    ports: devices.map(({ name, endpoint }) => ({ device: name, path: endpoint.path })),
    async open(plant, services, options) {
      const { McuDevice } = await import("./device.ts");
      return chosen(devices, options).map((device) => new McuDevice(device, plant, services, options.dial));
    },
  };
};

export const mcu: Driver = { configure, schemas: () => ({ device: deviceSettings, point: pointSettings }) };

function configureDevice(
  name: string,
  given: unknown,
  document: ConfigDocument,
): { points: McuPoint[]; ops: CustomOp[]; device?: McuDeviceConfig } {
  const path = ["devices", name];
  const settings = document.parse(deviceSettings, given, path);
  const { poll: pollMs = 0, timeout: timeoutMs = 0, heartbeat } = settings ?? {};
  const freshForMs = 3 * pollMs + timeoutMs;
  const points = blocksOf(given, "points").flatMap(([point, own]) => {
    const identity = { name: point, device: name, freshForMs, guarded: heartbeat !== false };
    return configurePoint(identity, own, document, [...path, "points", point]) ?? [];
  });
  const ops = blocksOf(given, "ops").flatMap(
    ([op, own]) => configureOp({ device: name, name: op, timeoutMs }, own, document, [...path, "ops", op]) ?? [],
  );
  checkPins(points, document, path);
  if (!settings) return { points, ops };

  const heartbeatMs = heartbeat ? Math.round(heartbeat) : undefined;
  const endpoint = { kind: "serial", path: settings.port, baudRate: settings.baud, parity: "none" } as const;
  const device = { name, endpoint, pollMs, timeoutMs, freshForMs, heartbeatMs, chipId: settings.chip_id, points };
  warnOfHeartbeat(device, document, path);
  return { points, ops, device };
}

function checkPins(points: readonly McuPoint[], document: ConfigDocument, path: Path): void {
  for (const { point, pin } of points) {
    const first = points.find((other) => other.pin === pin)?.point;
    if (pin !== undefined && first !== point) {
      document.complain([...path, "points", point.name, "pin"], `is the pin of ${first?.name} too`);
    }
  }
}

function warnOfHeartbeat({ heartbeatMs, points }: McuDeviceConfig, document: ConfigDocument, path: Path): void {
  if (heartbeatMs === undefined) return;
  for (const { point } of points.filter(({ point }) => point.write?.onExit === "keep")) {
    const where = [...path, "points", point.name, "write", "on_exit"];
    document.warn(
      where,
      "lasts only until the board misses its heartbeat. For longer, give the device heartbeat: false",
    );
  }
}

const NAME = /^[a-z][a-z0-9_]{0,23}$/;
/** These would pass by a point's limits, or by the host's own care of the board. */
const RESERVED_OPS = ["gpio_set", "pwm_set", "configure", "inspect", "heartbeat", "hello"];
const RESERVED_ARGUMENTS = ["op", "id", "crc", "result", "error", "event"];

const argumentSettings = z.strictObject({
  type: z.enum(["number", "integer", "boolean", "string"]),
  description: text().optional(),
  min: z.number().optional(),
  max: z.number().optional(),
  enum: z.array(text(64)).min(1).max(64).optional(),
});

export const opSettings = z.strictObject({
  description: text(300),
  risk: z.enum(["none", "low", "high"]).default("high"),
  timeout: duration("10ms", "60s").optional(),
  arguments: z.record(z.string(), argumentSettings).default({}),
});

function configureOp(
  { device, name, timeoutMs }: Pick<CustomOp, "device" | "name" | "timeoutMs">,
  given: unknown,
  document: ConfigDocument,
  path: Path,
): CustomOp | undefined {
  const checkName = (word: string, reserved: readonly string[], where: Path) => {
    if (reserved.includes(word)) document.complain(where, "is a name that the protocol keeps for itself");
    if (!NAME.test(word)) document.complain(where, "must be named with at most 24 lower-case letters, digits and _");
  };
  checkName(name, RESERVED_OPS, path);
  if (!/^[\w-]{1,39}$/.test(device)) {
    document.complain(path, "becomes a tool, so its device's name must be at most 39 ASCII letters, digits, _ and -");
  }
  const settings = document.parse(opSettings, given, path);
  if (!settings) return undefined;
  const shape = Object.entries(settings.arguments).map(([key, argument]) => {
    const where = [...path, "arguments", key];
    checkName(key, RESERVED_ARGUMENTS, where);
    const schema = schemaOf(argument, (subkey, message) => document.complain([...where, subkey], message));
    return [key, argument.description ? schema.describe(argument.description) : schema] as const;
  });
  const { description, risk, timeout = timeoutMs } = settings;
  return {
    device,
    name,
    description,
    risk: riskOf(name, risk),
    timeoutMs: timeout,
    input: z.strictObject(Object.fromEntries(shape)),
  };
}

function schemaOf(
  { type, min, max, enum: choices }: z.output<typeof argumentSettings>,
  complain: Complain,
): z.ZodType<Value> {
  const isNumber = type === "number" || type === "integer";
  if (!isNumber && (min ?? max) !== undefined) complain(min === undefined ? "max" : "min", "is a limit for numbers");
  if (choices && type !== "string") complain("enum", "is a list of choices for a string");
  if (min !== undefined && max !== undefined && min > max) complain("min", `must not be above max, which is ${max}`);
  if (type === "boolean") return z.boolean();
  if (type === "string") return choices ? z.enum(choices) : z.string().max(64);
  const number = type === "integer" ? z.int() : z.number();
  const above = min === undefined ? number : number.min(min);
  return max === undefined ? above : above.max(max);
}
