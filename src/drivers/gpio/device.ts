import { Failure } from "../../base/errors.ts";
import type { Services } from "../../base/services.ts";
import { type Gpio, kernelGpio } from "../../linux/gpio.ts";
import type { Plant } from "../../plant/plant.ts";
import type { Point, Value } from "../../plant/point.ts";
import type { Device, WriteOptions } from "../driver.ts";
import { type DeviceHealth, HealthRecord } from "../health.ts";
import { Poller } from "../poller.ts";
import { Input, type Line, Output } from "./line.ts";
import type { GpioPoint } from "./point-config.ts";

export interface GpioDeviceConfig {
  name: string;
  chip: string | undefined;
  pollMs: number;
  freshForMs: number;
  points: GpioPoint[];
}

export function openDevices(
  configs: readonly GpioDeviceConfig[],
  plant: Plant,
  services: Services,
  gpio = kernelGpio,
): Device[] {
  return configs.map((config) => new GpioDevice(config, gpio, plant, services));
}

class GpioDevice implements Device {
  readonly name: string;
  private readonly lines: readonly Line[];
  private readonly record: HealthRecord;
  private readonly poller: Poller;
  private state: "idle" | "owner" | "closed" = "idle";

  constructor(
    config: GpioDeviceConfig,
    gpio: Gpio,
    private readonly plant: Plant,
    private readonly services: Services,
  ) {
    const { name, chip, points, pollMs, freshForMs } = config;
    this.name = name;
    const failed = () => {
      this.poller.failed = true;
    };
    // Inputs go first: if a name and a number turn out to be one line, it is the output that finds it busy.
    this.lines = [
      ...points.filter(({ mode }) => mode === "input").map((point) => new Input(point, gpio, plant, services, failed)),
      ...points
        .filter(({ mode }) => mode === "output")
        .map((point) => new Output(point, gpio, plant, services, failed)),
    ];
    this.record = new HealthRecord({ name, driver: "gpio", address: chip ?? "/dev/gpiochip*" }, freshForMs, services);
    this.poller = new Poller(pollMs, () => this.sample(this.lines), this.record, services.clock);
  }

  startPolling(onlyLooks = false): Promise<void> {
    if (!onlyLooks) this.state = "owner";
    return this.poller.start();
  }

  standBy(): void {
    this.state = "owner";
    this.record.standBy();
  }

  async refresh(points: readonly Point[], signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    this.checkOpen();
    const lines = points.map((point) => this.lineOf(point));
    await this.sample(lines);
    const failure = firstFailure(lines);
    if (failure) throw failure;
  }

  async write(point: Point, value: Value, { signal, beforeSend }: WriteOptions): Promise<void> {
    const line = this.lineOf(point);
    if (!(line instanceof Output) || typeof value !== "boolean") throw new Error(`${point.name} can't be ${value}.`);
    signal.throwIfAborted();
    this.checkOpen();
    if (this.state !== "owner") throw new Failure("needs_daemon", this.services.say.pinNotSetUp);
    line.write(value, beforeSend);
  }

  health(): DeviceHealth {
    return this.record.report();
  }

  close(): void {
    this.state = "closed";
    this.poller.stop();
    for (const line of this.lines) line.close();
  }

  /** Health speaks for all of the lines, so that reading a good one doesn't hide a bad one. */
  private async sample(lines: readonly Line[]): Promise<void> {
    const wasLost = this.record.lost;
    const failedOutputs = lines.filter((line) => line instanceof Output && line.outcome instanceof Failure);
    await Promise.all(lines.map((line) => line.sample(this.state === "owner")));
    if (this.state === "closed") return;
    const failure = firstFailure(this.lines);
    const anyGood = this.lines.some(({ outcome }) => outcome === "good");
    if (anyGood) this.record.read();
    if (failure && anyGood) this.record.refused(failure.message);
    else if (failure) this.record.missed(failure.message);
    const isBack = (wasLost && anyGood) || failedOutputs.some(({ outcome }) => outcome === "good");
    if (isBack) this.plant.reconnected.emit(this.name);
  }

  private checkOpen(): void {
    if (this.state === "closed") throw new Failure("stopping", this.services.say.stopping);
  }

  private lineOf(point: Point): Line {
    const line = this.lines.find(({ config }) => config.point.name === point.name);
    if (!line) throw new Failure("changed", this.services.say.takenByReload(point.name, this.name));
    return line;
  }
}

function firstFailure(lines: readonly Line[]): Failure | undefined {
  return lines.map(({ outcome }) => outcome).find((outcome) => outcome instanceof Failure);
}
