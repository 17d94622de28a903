import * as z from "zod";
import { Failure } from "../base/errors.ts";
import type { Services } from "../base/services.ts";
import type { Pace } from "../base/slices.ts";
import { clip } from "../base/text.ts";
import { unlessAborted } from "../base/waiting.ts";
import type { Device, SiteAccess } from "../drivers/driver.ts";
import type { DeviceHealth } from "../drivers/health.ts";
import type { RegisterRange } from "../drivers/modbus/layout.ts";
import type { Dial } from "../links/wire.ts";
import type { Plant } from "../plant/plant.ts";
import type { Point } from "../plant/point.ts";
import type { Values } from "../store/saved.ts";
import { differing } from "./changes.ts";
import type { SiteConfig } from "./config.ts";
import { DEVICE_PREFIX } from "./lockouts.ts";

const disabled = z.object({ disabled: z.literal(true) });

export interface BuiltDevices {
  config: SiteConfig;
  open: Map<string, Device>;
  idle: ReadonlySet<string>;
}

/** The open devices. A reload, or taking one out of service, reopens only what it must. */
export class Devices {
  private open = new Map<string, Device>();
  /** Those of them that are out of service. They are open for what must make their outputs safe, and aren't polled. */
  private idle: ReadonlySet<string> = new Set();
  private config: SiteConfig | undefined;
  private polling = new WeakSet<Device>();
  private closing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly plant: Plant,
    private readonly lockouts: Values,
    private readonly options: { access: SiteAccess; dial?: Dial; isShadow: boolean },
    private readonly services: Services,
  ) {}

  /** Opens what the config needs anew, and touches nothing that runs. */
  async build(config: SiteConfig, pace: Pace): Promise<BuiltDevices> {
    const before = this.config?.prints.wiring;
    const rewired = await pace.run(differing(before, config.prints.wiring));
    const idle = new Set(config.prints.devices.keys().filter((name) => this.isDisabled(name)));
    await pace.pause();
    const opened = config.drivers.map(async (driver) => {
      const wanted = driver.devices;
      const fresh = wanted.filter(
        (name) => rewired.has(name) || idle.has(name) !== this.idle.has(name) || driver.reopens === "always",
      );
      // Units share their bus, so a new one can't be opened beside the old.
      const only = new Set(
        driver.reopens === "together" && (fresh.length > 0 || this.hasLost(driver.name, wanted)) ? wanted : fresh,
      );
      const kept = wanted.filter((name) => !only.has(name)).flatMap((name) => this.open.get(name) ?? []);
      return [...kept, ...(await driver.open(this.plant, this.services, { ...this.options, only }))];
    });
    return { config, idle, open: new Map((await Promise.all(opened)).flat().map((device) => [device.name, device])) };
  }

  swap({ config, idle, open }: BuiltDevices): void {
    const gone = [...this.open.values()].filter((device) => open.get(device.name) !== device);
    this.closing = Promise.allSettled([this.closing, ...gone.map((device) => device.close())]);
    this.open = open;
    this.config = config;
    this.idle = idle;
  }

  /** Resolves when each device that wasn't polling yet has had its first poll. */
  async startPolling(): Promise<void> {
    const fresh = [...this.open.values()].filter((device) => !this.polling.has(device));
    const start = async (device: Device) => {
      this.polling.add(device);
      // The port may still be the old one's.
      if (device.health().driver !== "virtual") await this.closing;
      if (this.open.get(device.name) !== device) return;
      if (!this.idle.has(device.name)) await device.startPolling(this.options.isShadow);
      else if (!this.options.isShadow) device.standBy?.();
    };
    this.markDisabled();
    await Promise.all(fresh.map(start));
  }

  /** Reads the points now, and all that they are computed from. Failures become bad quality. */
  async refresh(points: readonly Point[], signal: AbortSignal): Promise<void> {
    const inputs = [...new Set(points.flatMap((point) => point.formula?.points ?? []))].map((name) =>
      this.plant.point(name),
    );
    if (inputs.length > 0) await this.refresh(inputs, signal);
    if (this.idle.size > 0) this.markDisabled();
    const reads = [...Map.groupBy(points, ({ device }) => device)].map(([name, own]) =>
      this.inService(name)?.refresh(own, signal),
    );
    await unlessAborted(Promise.allSettled(reads), signal);
  }

  /** For `Outputs` alone. */
  get(name: string, evenDisabled = false): Device {
    const device = evenDisabled ? this.open.get(name) : this.inService(name);
    if (!device) throw new Failure("disabled", this.services.say.outOfService(name));
    return device;
  }

  isDisabled(name: string): boolean {
    return this.lockouts.get(DEVICE_PREFIX + name, disabled) !== undefined;
  }

  /** It takes effect with the next `build`. */
  setEnabled(name: string, enabled: boolean): void {
    this.lockouts.set(DEVICE_PREFIX + name, enabled ? undefined : { disabled: true });
  }

  /** Of those that run, or else of those that were `built`. */
  health(built?: BuiltDevices): DeviceHealth[] {
    const { config, open, idle } = built ?? { config: this.config, open: this.open, idle: this.idle };
    const unused = { address: "", online: false, last_read: null, errors: 0, skipped_polls: 0 };
    const healthOf = (name: string, driver: string) => {
      const device = idle.has(name) ? undefined : open.get(name);
      return device?.health() ?? { name, driver, ...unused, error: this.services.say.outOfService(name) };
    };
    return config?.drivers.flatMap((driver) => driver.devices.map((name) => healthOf(name, driver.name))) ?? [];
  }

  async readRegisters(name: string, span: RegisterRange, signal: AbortSignal): Promise<number[]> {
    const values = await this.inService(name)?.readRaw?.(span, signal);
    if (!values) throw new Failure("not_found", this.services.say.noModbusDevice(clip(name, 80)));
    return values;
  }

  async close(holdMs?: number): Promise<void> {
    const devices = [...this.open.values()];
    this.open = new Map();
    await Promise.all([this.closing, ...devices.map((device) => device.close(holdMs))]);
  }

  private hasLost(driver: string, wanted: readonly string[]): boolean {
    return [...this.open.values()].some((device) => device.health().driver === driver && !wanted.includes(device.name));
  }

  private inService(name: string): Device | undefined {
    return this.idle.has(name) ? undefined : this.open.get(name);
  }

  private markDisabled(): void {
    this.plant.setOutOfService((device) => this.idle.has(device));
  }
}
