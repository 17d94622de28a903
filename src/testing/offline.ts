// A site's config with nothing left in it that reaches the world. Its devices are the field's.
import { Failure } from "../base/errors.ts";
import type { Services } from "../base/services.ts";
import type { SiteDriver } from "../drivers/config.ts";
import type { Device, WriteOptions } from "../drivers/driver.ts";
import { HealthRecord } from "../drivers/health.ts";
import { URGENCY } from "../links/urgency.ts";
import type { Plant } from "../plant/plant.ts";
import { isVirtual, type Point, type Value } from "../plant/point.ts";
import type { Watcher } from "../plant/watcher.ts";
import type { SiteConfig } from "../runtime/config.ts";
import type { Field, Wiring } from "./field.ts";
import type { Test } from "./suite.ts";

const CAUSE = "The test has lost it.";

/** The daemon that runs now, as a test reaches it. */
export class DaemonLink implements Wiring {
  watcher: Watcher | undefined;
  private readonly devices = new Map<string, FieldDevice>();
  private readonly virtual = new Map<string, Device>();
  private plant: Plant | undefined;

  constructor(
    private readonly field: Field,
    /** The setpoints and counters that have yet to get their first values. */
    private readonly given: Map<string, Value>,
  ) {}

  changed(points: readonly Point[], isMessage: boolean): void {
    const { plant, field } = this;
    plant?.together(() => {
      for (const point of points) {
        const device = this.devices.get(point.device);
        if (device?.isPolling) device.report(point);
        else if (!device) this.setVirtual(point, field.values.get(point.name));
      }
    });
    for (const point of isMessage ? points : [])
      if (point.pushes && !field.isLost(point)) plant?.messages.emit(point.name);
  }

  deviceChanged(device: string): void {
    this.devices.get(device)?.follow();
  }

  /** The daemon is gone, and nothing more of it reaches the field. */
  cut(): void {
    for (const device of this.devices.values()) device.close();
    this.devices.clear();
    this.virtual.clear();
  }

  /** Past the gate, as if it had been so all along. */
  setVirtual(point: Point, value: Value | undefined): void {
    const options = { urgency: URGENCY.protective, signal: new AbortController().signal, beforeSend() {} };
    if (value !== undefined) void this.virtual.get(point.device)?.write(point, value, options);
  }

  /** The config that has these devices. */
  wire(site: SiteConfig, { expressions }: Pick<Test, "expressions">): SiteConfig {
    // A device tells only of changes, so a value never ages.
    const points = site.points.map((point) =>
      isVirtual(point) ? point : { ...point, freshForMs: Infinity, isReplayed: true },
    );
    const isPlain = ({ needs, asksModel }: SiteConfig["tasks"][number]) => needs.length === 0 && !asksModel;
    return {
      ...site,
      points,
      drivers: site.drivers.map((driver) => (driver.name === "virtual" ? this.tapped(driver) : this.standIn(driver))),
      expressions: [...site.expressions, ...expressions],
      tasks: site.tasks.filter(isPlain).map((task) => ({ ...task, result: { notify: [] } })),
      history: { ...site.history, isOff: true },
      skills: { ...site.skills, folders: [] },
      notifiers: [],
      exports: [],
      reports: [],
      models: undefined,
      embedding: undefined,
      mqtt: undefined,
      http: undefined,
      modbusServer: undefined,
      console: undefined,
      wecom: undefined,
    };
  }

  private standIn({ name, devices, points }: SiteDriver): SiteDriver {
    const open: SiteDriver["open"] = async (plant, services, { only, access }) => {
      [this.plant, this.watcher] = [plant, access?.watcher];
      return [...(only ?? devices)].map((device) => {
        const own = points.filter((point) => point.device === device);
        const made = new FieldDevice({ name: device, driver: name }, own, this.field, plant, services);
        this.devices.set(device, made);
        return made;
      });
    };
    return { name, devices, points, open };
  }

  private tapped(driver: SiteDriver): SiteDriver {
    const open: SiteDriver["open"] = async (plant, services, options) => {
      [this.plant, this.watcher] = [plant, options.access?.watcher];
      const devices = await driver.open(plant, services, options);
      for (const device of devices) {
        const startPolling = device.startPolling.bind(device);
        this.virtual.set(device.name, device);
        device.startPolling = () => {
          for (const point of driver.points.filter((one) => one.device === device.name)) {
            this.setVirtual(point, this.field.values.get(point.name) ?? this.given.get(point.name));
            this.given.delete(point.name);
          }
          return startPolling();
        };
      }
      return devices;
    };
    return { ...driver, open };
  }
}

/** It answers at once, and its loss is known at once. */
class FieldDevice implements Device {
  readonly name: string;
  isPolling = false;
  private isClosed = false;
  private readonly record: HealthRecord;

  constructor(
    identity: { name: string; driver: string },
    private readonly points: readonly Point[],
    private readonly field: Field,
    private readonly plant: Plant,
    services: Services,
  ) {
    this.name = identity.name;
    this.record = new HealthRecord({ ...identity, address: "the test" }, Infinity, services);
  }

  async startPolling(): Promise<void> {
    this.isPolling = true;
    this.poll();
  }

  standBy(): void {
    this.record.standBy();
  }

  /** It has been lost, or restored. */
  follow(): void {
    if (!this.isPolling) return;
    this.poll();
    if (!this.isLost) this.plant.reconnected.emit(this.name);
  }

  async refresh(points: readonly Point[]): Promise<void> {
    this.checkReachable();
    for (const point of points) this.report(point);
  }

  async write(point: Point, value: Value, { signal, beforeSend }: WriteOptions): Promise<void> {
    signal.throwIfAborted();
    this.checkReachable();
    if (this.field.isLost(point)) throw new Failure("device_error", CAUSE);
    beforeSend();
    this.field.write(point, value);
    this.report(point);
  }

  report(point: Point): void {
    const { plant, field } = this;
    const { name } = point;
    const value = field.values.get(name);
    if (!field.isLost(point) && value !== undefined) {
      plant.report(name, typeof value === "number" ? Math.round(value * 1e6) / 1e6 : value);
      return;
    }
    // It was good until now, and its age counts from here.
    const good = plant.value(name);
    if (good !== null) plant.report(name, good);
    plant.reportBad(name, CAUSE);
  }

  health() {
    return this.record.report();
  }

  close(): void {
    this.isPolling = false;
    this.isClosed = true;
  }

  private get isLost(): boolean {
    return this.field.lost.has(this.name);
  }

  private poll(): void {
    if (this.isLost) this.record.lose(CAUSE);
    else this.record.read();
    this.plant.together(() => {
      for (const point of this.points) this.report(point);
    });
  }

  private checkReachable(): void {
    if (this.isLost || this.isClosed) throw new Failure("device_unavailable", CAUSE);
  }
}
