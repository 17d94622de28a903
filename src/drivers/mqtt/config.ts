import * as z from "zod";
import { flatMapSliced, type Sliced } from "../../base/slices.ts";
import { isRecord } from "../../base/text.ts";
import type { ConfigDocument } from "../../config/document.ts";
import { duration, namedBlocks } from "../../config/fields.ts";
import { brokerOf, brokerSettings, topicName } from "../../links/mqtt/broker.ts";
import { type Configure, chosen, type Driver } from "../driver.ts";
import type { MqttDeviceConfig } from "./device.ts";
import { blockAsTyped, configurePoint, pointSettings, render, staleAfter, template, topics } from "./point-config.ts";

export const deviceSettings = brokerSettings.extend({
  driver: z.literal("mqtt"),
  topic: topics.optional(),
  stale_after: staleAfter.prefault("15m"),
  availability: topicName.optional(),
  request: z
    .strictObject({ topic: topicName, payload: template.default(""), every: duration("1s", "1d").optional() })
    .optional(),
  trust_retained: z.boolean().default(false),
  timeout: duration("100ms", "8s").prefault("3s"),
  points: namedBlocks,
});

/** A device that names no broker of its own uses the site's. */
export function withSiteBroker(
  devices: Record<string, unknown>,
  mqtt: unknown,
  document: ConfigDocument,
): Record<string, unknown> {
  const own = Object.entries(isRecord(mqtt) ? mqtt : {}).filter(([key]) => key in brokerSettings.shape);
  const filled = (name: string, block: unknown) => {
    if (!isRecord(block) || block.driver !== "mqtt" || block.url !== undefined) return block;
    for (const [key] of own) document.derive(["devices", name, key], [{ document, path: ["mqtt", key] }]);
    return { ...Object.fromEntries(own), ...block };
  };
  return Object.fromEntries(Object.entries(devices).map(([name, block]) => [name, filled(name, block)]));
}

const configure: Configure = function* (given, document) {
  const devices: MqttDeviceConfig[] = [];
  for (const [name, block] of given) {
    const device = yield* configureDevice(name, block, document);
    if (device) devices.push(device);
  }
  return {
    points: devices.flatMap(({ points }) => points.map(({ point }) => point)),
    secrets: devices.flatMap(({ broker }) => broker.password ?? []),
    reopens: "together",
    async open(plant, services, options) {
      const { openDevices } = await import("./hub.ts");
      return openDevices(chosen(devices, options), plant, services);
    },
  };
};

export const mqtt: Driver = { configure, schemas: () => ({ device: deviceSettings, point: pointSettings }) };

function* configureDevice(
  name: string,
  given: unknown,
  document: ConfigDocument,
): Sliced<MqttDeviceConfig | undefined> {
  const path = ["devices", name];
  const settings = document.parse(deviceSettings, given, path);
  if (!settings) return undefined;
  const { topic, stale_after: freshForMs, availability, request } = settings;
  const pushes = request || settings.trust_retained ? "state" : "changes";
  const points = yield* flatMapSliced(
    Object.entries(settings.points),
    ([point, block]) =>
      configurePoint({ name: point, device: name, topics: topic, freshForMs, pushes }, block, document, [
        ...path,
        "points",
        point,
      ]) ?? [],
  );
  return {
    name,
    points,
    availability,
    trustsRetained: settings.trust_retained,
    timeoutMs: settings.timeout,
    broker: brokerOf(settings, document, path),
    request: request && {
      topic: request.topic,
      payload: render(blockAsTyped(request.payload, document, [...path, "request", "payload"]), ""),
      everyMs: request.every,
    },
  };
}
