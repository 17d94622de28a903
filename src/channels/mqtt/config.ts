import { hostname } from "node:os";
import * as z from "zod";
import { ROLES, type Role } from "../../base/operation.ts";
import { isRecord } from "../../base/text.ts";
import { duration, text } from "../../config/fields.ts";
import { type Broker, brokerOf, brokerSettings, topicName } from "../../links/mqtt/broker.ts";
import type { SiteScope } from "../../plant/site-scope.ts";

export interface MqttConfig {
  /** While this stays the same, so does the connection. */
  link: { broker: Broker; topic: string; clientId: string; role: Role; fleet: boolean; discoveryPrefix?: string };
  /** By the points that are published. */
  deadbands: ReadonlyMap<string, number>;
  minIntervalMs: number;
  deployKeys: string[];
}

const MAX_DISCOVERED_POINTS = 1000;
const MAX_DEPLOY_KEYS = 16;
export const DEPLOY_KEY_PREFIX = "ed25519:";

const deadband = z.number().min(0);
export const publishing = z.strictObject({
  only: z.array(text()).optional(),
  deadband: z
    .union([deadband, z.record(z.string(), deadband)], { error: "must be a number, or one for each of some points" })
    .default(0),
  min_interval: duration("0s", "1d").prefault(0),
});

const switchOrBlock = z.union([z.boolean(), z.record(z.string(), z.unknown())], {
  error: "must be true, false or a block",
});
export const discoverySettings = z.strictObject({ prefix: topicName.default("homeassistant") });

export const mqttSettings = brokerSettings.extend({
  topic: topicName.refine((topic) => !topic.split("/").includes(""), "must not begin or end with /").optional(),
  client_id: text(100).optional(),
  role: z.enum(ROLES).default("viewer"),
  publish_points: switchOrBlock.default(true),
  home_assistant: switchOrBlock.default(false),
  fleet: z.boolean().default(true),
  deploy_keys: z
    .array(z.string().regex(/^ed25519:[\w-]{43}$/, "must be a public key, as `hermes-edge keygen` prints it"))
    .max(MAX_DEPLOY_KEYS)
    .default([]),
});

export function configureMqtt(given: unknown, scope: SiteScope): MqttConfig | undefined {
  const { document } = scope;
  const settings = given == null ? undefined : document.parse(mqttSettings, given, ["mqtt"]);
  if (!settings) return undefined;
  const block = <T>(key: "publish_points" | "home_assistant", schema: z.ZodType<T>) =>
    settings[key] ? document.parse(schema, isRecord(settings[key]) ? settings[key] : {}, ["mqtt", key]) : undefined;
  const points = block("publish_points", publishing);
  const discovery = block("home_assistant", discoverySettings);
  const { only, deadband: bands = 0 } = points ?? {};
  for (const name of only ?? []) scope.point(name, ["mqtt", "publish_points", "only"]);
  for (const name of Object.keys(bands)) scope.point(name, ["mqtt", "publish_points", "deadband", name]);
  const names = points ? (only ?? [...scope.points.keys()]) : [];
  const bandOf = (name: string) =>
    typeof bands === "number" ? bands : Object.hasOwn(bands, name) ? (bands[name] ?? 0) : 0;
  if (discovery && names.length > MAX_DISCOVERED_POINTS)
    document.complain(
      ["mqtt", "home_assistant"],
      `takes at most ${MAX_DISCOVERED_POINTS} points. Choose them with publish_points.only`,
    );
  const { topic = `hermes/${hostname()}`, role, fleet } = settings;
  const clientId = settings.client_id ?? `hermes${Bun.hash.crc32(topic).toString(16).padStart(8, "0")}`;
  const broker = brokerOf(settings, document, ["mqtt"]);
  return {
    link: { broker, topic, clientId, role, fleet: fleet && topic.includes("/"), discoveryPrefix: discovery?.prefix },
    deadbands: new Map(names.map((name) => [name, bandOf(name)])),
    minIntervalMs: points?.min_interval ?? 0,
    deployKeys: settings.deploy_keys,
  };
}
