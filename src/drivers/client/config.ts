// Makes a driver of a protocol that has a `Client`. Its library is loaded only when a device of it is opened or scanned.
import * as z from "zod";
import type { Services } from "../../base/services.ts";
import { flatMapSliced } from "../../base/slices.ts";
import type { Complain } from "../../config/document.ts";
import { duration, namedBlocks, text } from "../../config/fields.ts";
import { definePoint } from "../../plant/config.ts";
import type { Point } from "../../plant/point.ts";
import { blocksOf, type ConfiguredDriver, chosen, type Driver, type Found, type ShownCertificate } from "../driver.ts";
import { pollPeriod } from "../poller.ts";
import type { Client, ClientContext } from "./client.ts";
import type { ClientDeviceConfig } from "./device.ts";
import { type Member, shapeOf, type ValueSettings } from "./point.ts";

interface DeviceSettings {
  url: string;
  poll: number;
  timeout: number;
}

export interface Protocol<Settings extends DeviceSettings, Own extends ValueSettings, Address> {
  name: string;
  schemas(): { device: z.ZodType<Settings>; point: z.ZodType<Own> };
  /** What the schema can't see of a device's keys. */
  check?(settings: Settings, complain: Complain, warn: Complain): void;
  /** Where a point is, and the type that it has unless it says. `settings` are undefined if they are wrong. */
  locate(
    own: Own,
    settings: Settings | undefined,
    complain: Complain,
  ): { address: Address; usual?: "boolean" | "text" } & Pick<Point, "commandSlot">;
  secrets?(settings: Settings): (string | undefined)[];
  load(): Promise<(settings: Settings, context: ClientContext<Address>) => Client<Address>>;
  scan(settings: Settings, context: ClientContext<Address>, flags: Record<string, string | undefined>): Promise<Found>;
  certificate?(settings: Settings, context: ClientContext<Address>): Promise<ShownCertificate | undefined>;
  settingsToScan: Driver["settingsToScan"];
}

/** The keys that each such device has. The `url` comes out with its port. */
export function clientSettings(scheme: string, usualPort: number, usualTimeout: string) {
  const url = text(300).transform((given, context) => {
    const parsed = URL.parse(given);
    if (parsed?.protocol === `${scheme}:` && parsed.hostname && !parsed.username && !parsed.password) {
      parsed.port ||= String(usualPort);
      return parsed.href;
    }
    context.addIssue(`must be such as ${scheme}://HOST:${usualPort}, with no login in it`);
    return z.NEVER;
  });
  return {
    url,
    poll: pollPeriod.prefault("1s"),
    timeout: duration("10ms", "60s").prefault(usualTimeout),
    points: namedBlocks,
  };
}

export function clientDriver<Settings extends DeviceSettings, Own extends ValueSettings, Address>(
  protocol: Protocol<Settings, Own, Address>,
): Driver {
  const configure: Driver["configure"] = function* (given, document) {
    const schemas = protocol.schemas();
    const { folder } = document;
    const devices: (ClientDeviceConfig<Address> & { settings: Settings })[] = [];
    const points: Point[] = [];
    for (const [name, block] of given) {
      const path = ["devices", name];
      const settings = document.parse(schemas.device, block, path);
      const at = (how: "complain" | "warn") => (key: string, message: string) => document[how]([...path, key], message);
      if (settings) protocol.check?.(settings, at("complain"), at("warn"));
      // A request that gets no reply is tried once more.
      const freshForMs = settings ? 3 * settings.poll + 2 * settings.timeout : 0;
      const members = yield* flatMapSliced(blocksOf(block, "points"), ([point, keys]): Member<Address> | [] => {
        const where = [...path, "points", point];
        const own = document.parse(schemas.point, keys, where);
        if (!own) return [];
        const complain: Complain = (key, message) => document.complain([...where, key], message);
        const { address, usual = "number", commandSlot } = protocol.locate(own, settings, complain);
        const identity = { name: point, device: name, freshForMs, commandSlot, shape: shapeOf(own, usual, complain) };
        return { address, settings: own, point: definePoint(identity, own, document, where) };
      });
      for (const { point } of members) points.push(point);
      if (settings)
        devices.push({
          name,
          driver: protocol.name,
          url: settings.url,
          pollMs: settings.poll,
          freshForMs,
          members,
          settings,
        });
    }
    /** For a look at a device from outside the runtime. */
    const standalone = (device: string, services: Services): [Settings, ClientContext<Address>] => {
      const { settings } = devices.find(({ name }) => name === device) ?? {};
      if (!settings) throw new Error(`There is no device ${device}.`);
      return [
        settings,
        { device, folder, services, saved: undefined, listener: { samples() {}, pollNow() {}, interrupted() {} } },
      ];
    };
    const configured: ConfiguredDriver = {
      points,
      secrets: devices.flatMap(({ settings }) => protocol.secrets?.(settings) ?? []).filter((one) => one !== undefined),
      async open(plant, services, options) {
        const [{ ClientDevice }, connect] = await Promise.all([import("./device.ts"), protocol.load()]);
        return chosen(devices, options).map((config) => {
          const context = { device: config.name, folder, saved: options.access?.saved, services };
          return new ClientDevice(
            config,
            (listener) => connect(config.settings, { ...context, listener }),
            plant,
            services,
          );
        });
      },
      scan: (device, services, flags) => protocol.scan(...standalone(device, services), flags),
      certificate: async (device, services) => await protocol.certificate?.(...standalone(device, services)),
    };
    return configured;
  };
  return { configure, schemas: protocol.schemas, settingsToScan: protocol.settingsToScan };
}
