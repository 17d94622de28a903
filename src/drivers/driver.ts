import type { X509Certificate } from "node:crypto";
import type * as z from "zod";
import type { Phrase } from "../base/messages/phrase.ts";
import type { Services } from "../base/services.ts";
import type { Sliced } from "../base/slices.ts";
import { isRecord } from "../base/text.ts";
import type { ConfigDocument } from "../config/document.ts";
import type { Dial } from "../links/wire.ts";
import type { Plant } from "../plant/plant.ts";
import type { Point, Value } from "../plant/point.ts";
import type { Watcher } from "../plant/watcher.ts";
import type { Saved } from "../store/saved.ts";
import type { Streams } from "../store/streams.ts";
import type { DeviceHealth } from "./health.ts";
import type { RegisterRange } from "./modbus/layout.ts";

/** Why what a device sent holds no value. */
export class NoValue {
  constructor(readonly reason: string | Phrase) {}
}

export function report(plant: Plant, { name }: Pick<Point, "name">, value: Value | NoValue): void {
  if (value instanceof NoValue) plant.reportBad(name, value.reason);
  else plant.report(name, value);
}

export interface WriteOptions {
  urgency: number;
  /** Aborting drops a write that is still waiting. One that has been sent runs to its end. */
  signal: AbortSignal;
  /** Called last before the bytes leave, after every wait. It throws to stop the write. */
  beforeSend(): void;
  /** A start would write it again, so a value that is kept on the box needn't reach the disk at once. */
  isRestated?: boolean;
  /** The rule whose step it is. It may be one of a stream. */
  rule?: string;
}

export interface Device {
  name: string;
  /** How long after a write it may still show the old value. Half a second if it isn't given. */
  settleMs?: number;
  /** Polls until closed. Resolves after the first poll, however that went. If it `onlyLooks`, it sets no pin up and arms no watchdog. */
  startPolling(onlyLooks?: boolean): Promise<void>;
  /** In place of `startPolling`, for a device that is out of service: it is asked nothing, but takes the daemon's writes. */
  standBy?(): void;
  /** Reads the points now, into the plant. Throws if the device doesn't answer. */
  refresh(points: readonly Point[], signal?: AbortSignal): Promise<void>;
  /** Throws `unknown` if the write may have arrived; any other error means that it had no effect. */
  write(point: Point, value: Value, options: WriteOptions): Promise<void>;
  /** For a point with a `commandSlot`: takes our command back. Throws as `write` does. */
  relinquish?(point: Point, options: WriteOptions): Promise<void>;
  /** Modbus only: registers or bits as they are, for diagnosis. */
  readRaw?(span: RegisterRange, signal: AbortSignal): Promise<number[]>;
  /** Sends one of its custom ops, once, and gives the reply's own fields. Throws as `write` does. */
  perform?(op: CustomOp, given: Record<string, Value>, options: WriteOptions): Promise<Record<string, unknown>>;
  health(): DeviceHealth;
  /** With `holdMs`, the next daemon comes within that time, and the outputs are to stay as they are until then. */
  close(holdMs?: number): void | Promise<void>;
}

/** A point that is written again and again, for the device's own watchdog. With no `value`, it counts or toggles. */
export interface Heartbeat {
  point: Point;
  everyMs: number;
  value: Value | undefined;
}

/** Something that a device can do, beyond its points. */
export interface CustomOp {
  device: string;
  name: string;
  description: string;
  input: z.ZodType<Record<string, Value>>;
  risk: "none" | "low" | "high";
  timeoutMs: number;
}

export function toolNameOf({ device, name }: CustomOp): string {
  return `${device}_${name}`;
}

export interface SiteAccess {
  saved: Saved;
  streams: Streams;
  watcher: Watcher;
}

export interface OpenOptions {
  /** The devices to open, if not all. */
  only?: ReadonlySet<string>;
  access?: SiteAccess;
  dial?: Dial;
}

export interface ConfiguredDriver {
  points: Point[];
  heartbeats?: Heartbeat[];
  ops?: CustomOp[];
  secrets?: string[];
  /** The serial ports that it will open. */
  ports?: { device: string; path: string; isBus?: boolean }[];
  /** When one device's settings change: all are opened anew `together`, or they are at every reload. Otherwise only that one is. */
  reopens?: "together" | "always";
  /** Keeps its computed points current on a plant that has no devices. */
  compute?(plant: Plant, watcher: Watcher): void;
  /** Asks one of its devices what it has. It only reads. */
  scan?(device: string, services: Services, flags: Flags): Promise<Found>;
  /** The one that the device shows now, if it must be trusted. */
  certificate?(device: string, services: Services): Promise<ShownCertificate | undefined>;
  /** Loads the driver's code. Nothing is connected before the first request. */
  open(plant: Plant, services: Services, options: OpenOptions): Promise<Device[]>;
}

/** Checks the settings of all of a driver's devices, by name. It touches no hardware. */
export type Configure = (devices: ReadonlyMap<string, unknown>, document: ConfigDocument) => Sliced<ConfiguredDriver>;

export interface Driver {
  configure: Configure;
  /** For the JSON Schema. */
  schemas(): { device: z.ZodType; point: z.ZodType };
  /** The keys of a device at the address that `scan` was given, if that may be this driver's. */
  settingsToScan?(target: string, flags: Flags): Record<string, unknown> | undefined;
}

type Flags = Record<string, string | undefined>;

/** The name of the device that `scan` makes of a bare address. */
export const BY_ADDRESS = "_scanned";
/** A scan may stop once it has more points than this. */
export const MAX_FOUND = 2000;

/** What a device says that it has. */
export interface Found {
  name: string | undefined;
  /** Further keys for the device. */
  settings: Record<string, unknown>;
  points: FoundPoint[];
}

export interface FoundPoint {
  label: string;
  /** The driver's own. */
  keys: Record<string, unknown>;
  unit: string | undefined;
  states: [number, string][];
  value?: string;
  isWritable?: boolean;
}

export interface ShownCertificate {
  certificate: X509Certificate;
  trusted: X509Certificate | undefined;
  /** This box's own, for the server to trust. */
  ownPath: string;
  accept(): Promise<void>;
}

/** A device's named blocks, as far as they can be had: they are checked even when its own keys are wrong. */
export function blocksOf(device: unknown, key: "points" | "ops"): [name: string, block: unknown][] {
  return Object.entries(isRecord(device) && isRecord(device[key]) ? device[key] : {});
}

export function chosen<Config extends { name: string }>(devices: readonly Config[], { only }: OpenOptions): Config[] {
  return devices.filter(({ name }) => only?.has(name) ?? true);
}
