import * as z from "zod";
import { flatMapSliced } from "../../base/slices.ts";
import type { ConfigDocument } from "../../config/document.ts";
import { namedBlocks, text } from "../../config/fields.ts";
import { blocksOf, type Configure, chosen, type Driver } from "../driver.ts";
import { pollPeriod } from "../poller.ts";
import type { GpioDeviceConfig } from "./device.ts";
import { configurePoint, type GpioPoint, isSameLine, pointSettings } from "./point-config.ts";

/** Keeps a short `poll` from making points stale whenever the box is busy for a moment. */
const LATE_POLL_MS = 1000;

export const deviceSettings = z.strictObject({
  driver: z.literal("gpio"),
  chip: text()
    .transform((chip) => (/^\d+$/.test(chip) ? `gpiochip${chip}` : chip))
    .optional(),
  poll: pollPeriod.prefault("1s"),
  points: namedBlocks,
});

const configure: Configure = function* (given, document) {
  const configured = yield* flatMapSliced(given, ([name, settings]) => configureDevice(name, settings, document));
  const devices = configured.flatMap(({ device }) => device ?? []);
  checkSharedLines(
    devices.flatMap((device) => device.points),
    document,
  );
  return {
    points: configured.flatMap(({ points }) => points.map(({ point }) => point)),
    open: async (plant, services, options) =>
      (await import("./device.ts")).openDevices(chosen(devices, options), plant, services),
  };
};

export const gpio: Driver = { configure, schemas: () => ({ device: deviceSettings, point: pointSettings }) };

export function configureDevice(
  name: string,
  given: unknown,
  document: ConfigDocument,
): { points: GpioPoint[]; device?: GpioDeviceConfig } {
  const path = ["devices", name];
  const settings = document.parse(deviceSettings, given, path);
  const freshForMs = settings ? 3 * settings.poll + LATE_POLL_MS : 0;
  const points = blocksOf(given, "points").flatMap(([point, own]) => {
    const identity = { name: point, device: name, freshForMs };
    return configurePoint(identity, settings?.chip, own, document, [...path, "points", point]) ?? [];
  });
  if (!settings) return { points };
  return { points, device: { name, chip: settings.chip, pollMs: settings.poll, freshForMs, points } };
}

function checkSharedLines(members: readonly GpioPoint[], document: ConfigDocument): void {
  for (const member of members) {
    const first = members.find((other) => isSameLine(other, member));
    if (!first || first === member) continue;
    const { device, name } = member.point;
    document.complain(
      ["devices", device, "points", name],
      `is on the same line as ${first.point.name}. A line can have only one point`,
    );
  }
}
