import { isIP } from "node:net";
import * as z from "zod";
import type { Path } from "../../config/document.ts";
import { listenAddress, namedBlocks, text } from "../../config/fields.ts";
import { NoValue } from "../../drivers/driver.ts";
import type { Codec } from "../../drivers/modbus/codec.ts";
import { holdsBits, type RegisterRange } from "../../drivers/modbus/layout.ts";
import { configurePoint, pointSettings } from "../../drivers/modbus/point-config.ts";
import type { Point } from "../../plant/point.ts";
import type { SiteScope } from "../../plant/site-scope.ts";

/** One of the site's points, as a client finds it. */
export interface Served extends RegisterRange {
  name: string;
  codec: Codec;
  settings: z.output<typeof servedSettings>;
}

export interface ModbusServerConfig {
  listen: { hostname: string; port: number };
  role: "viewer" | "operator";
  /** Undefined lets every client in. */
  allow: string[] | undefined;
  points: Served[];
}

function isNetwork(given: string): boolean {
  const [, address = "", bits = "0"] = /^([^/]+)(?:\/(\d+))?$/.exec(given) ?? [];
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
}

export const servedSettings = pointSettings.pick({
  ...{ table: true, address: true, register: true, type: true, length: true, order: true, low_byte_only: true },
  ...{ scale: true, offset: true, bit: true, invalid: true, states: true },
} as const);

export const modbusServerSettings = z.strictObject({
  listen: listenAddress.prefault("127.0.0.1:5502"),
  role: z.enum(["viewer", "operator"]).default("viewer"),
  allow: z
    .array(text().refine(isNetwork, "must be an address, or a network such as 192.0.2.0/24"))
    .min(1)
    .max(64)
    .optional(),
  points: namedBlocks,
});

export function configureModbusServer(given: unknown, scope: SiteScope): ModbusServerConfig | undefined {
  const { document } = scope;
  const settings = given == null ? undefined : document.parse(modbusServerSettings, given, ["modbus_server"]);
  if (!settings) return undefined;
  const { listen, role, allow } = settings;
  if (role === "operator" && !allow)
    document.complain(["modbus_server", "role"], "is operator, which needs allow, since Modbus has no login");
  const points = Object.entries(settings.points).flatMap(([name, block]) => {
    const path = ["modbus_server", "points", name];
    const point = scope.point(name, path);
    return (point && readServed(point, block, scope, path)) ?? [];
  });
  checkOverlaps(points, scope);
  return { listen, role, allow, points };
}

/** A switch in a register is its lowest bit, and states count from 0, unless the block says otherwise. */
function readServed({ name, shape }: Point, block: unknown, { document }: SiteScope, path: Path): Served | undefined {
  const settings = document.parse(servedSettings, block, path);
  if (!settings) return undefined;
  if (shape.kind === "state") settings.states ??= Object.fromEntries(shape.states.entries());
  const owner = { device: "", pollMs: 0, slackMs: 0 };
  let placed = configurePoint(name, owner, settings, document, path);
  if (placed && shape.kind === "boolean" && placed.codec.shape.kind === "number" && !holdsBits(placed.table))
    placed = configurePoint(name, owner, Object.assign(settings, { bit: 0 }), document, path);
  if (!placed) return undefined;
  const served = placed.codec.shape;
  if (served.kind !== shape.kind)
    return void document.complain(path, `is a ${shape.kind}, and these keys would serve a ${served.kind}`);
  const isSame =
    shape.kind !== "state" || served.kind !== "state" || Bun.deepEquals(new Set(shape.states), new Set(served.states));
  if (!isSame) return void document.complain([...path, "states"], "must name exactly the point's own states");
  const sentinel = placed.codec.noValue?.();
  if (settings.invalid?.length && !(sentinel && placed.codec.decode(sentinel) instanceof NoValue))
    return void document.complain(
      [...path, "invalid"],
      "must fit the type, and the point must have its registers to itself",
    );
  return { ...placed.own, name, codec: placed.codec, settings };
}

/** Bits and bytes may share a register. */
function checkOverlaps(points: readonly Served[], { document }: SiteScope): void {
  const taken = new Map<string, { name: string; mask: number }[]>();
  for (const { name, table, address, count, codec, settings } of points) {
    const byte = /8[hl]$/.exec(settings.type ?? "")?.[0];
    const bits = settings.bit !== undefined && codec.encode(true);
    for (let at = 0; at < count; at++) {
      const mask = bits ? (bits[at] ?? 0) : ({ "8h": 0xff00, "8l": 0xff, "": 0xffff }[byte ?? ""] ?? 0xffff);
      const users = taken.getOrInsert(`${table} ${address + at}`, []);
      const rival = users.find((user) => user.mask & mask);
      if (rival) {
        document.complain(["modbus_server", "points", name], `overlaps ${rival.name}, at ${table} ${address + at}`);
        break;
      }
      users.push({ name, mask });
    }
  }
}
