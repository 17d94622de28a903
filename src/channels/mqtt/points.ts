import type { Cancel, Clock } from "../../base/clock.ts";
import { jsonOf } from "../../base/text.ts";
import type { Plant } from "../../plant/plant.ts";
import type { Quality, Value } from "../../plant/point.ts";
import type { MqttConfig } from "./config.ts";
import type { Retained } from "./retained.ts";

/** What the broker last got of a point. */
interface Published {
  name: string;
  deadband: number;
  value: Value | null;
  quality: Quality | undefined;
  atMs: number;
  cancelWait: Cancel | undefined;
}

/** Publishes each point as it changes, within the deadband and the rate. A change of quality waits for neither. */
export class PointTopics {
  private points = new Map<string, Published>();
  private minIntervalMs = 0;
  readonly unwatch: Cancel;

  constructor(
    private readonly topic: string,
    private readonly plant: Plant,
    private readonly retained: Retained,
    private readonly clock: Clock,
  ) {
    const record = (name: string, value: Value | null) => this.see(name, value);
    plant.recorders.push(record);
    this.unwatch = () => {
      plant.recorders.splice(plant.recorders.indexOf(record), 1);
      this.configure({ deadbands: new Map(), minIntervalMs: 0 });
    };
  }

  configure({ deadbands, minIntervalMs }: Pick<MqttConfig, "deadbands" | "minIntervalMs">): void {
    for (const { cancelWait } of this.points.values()) cancelWait?.();
    const unsent = { value: null, quality: undefined, atMs: -Infinity, cancelWait: undefined };
    // An output's every change is someone's doing, and they expect to see it.
    const bandOf = (name: string) => (this.plant.point(name).write ? 0 : (deadbands.get(name) ?? 0));
    this.points = new Map([...deadbands.keys()].map((name) => [name, { name, deadband: bandOf(name), ...unsent }]));
    this.minIntervalMs = minIntervalMs;
    this.plant.resample();
  }

  topics(): string[] {
    return [...this.points.keys()].map((name) => this.topicOf(name));
  }

  publishAll(): void {
    for (const point of this.points.values()) this.publish(point);
  }

  private topicOf(name: string): string {
    return `${this.topic}/points/${name}`;
  }

  private see(name: string, value: Value | null): void {
    const point = this.points.get(name);
    if (!point) return;
    const quality = value === null ? this.plant.reading(name).quality : "good";
    if (quality !== point.quality) {
      this.publish(point);
      return;
    }
    if (value === null || value === point.value || point.cancelWait) return;
    if (typeof value === "number" && Number(Math.abs(value - Number(point.value)).toPrecision(12)) < point.deadband)
      return;
    const waitMs = point.atMs + this.minIntervalMs - this.clock.monotonic();
    if (waitMs <= 0) this.publish(point);
    else point.cancelWait = this.clock.after(waitMs, () => this.publish(point));
  }

  private publish(point: Published): void {
    point.cancelWait?.();
    point.cancelWait = undefined;
    this.retained.update(this.topicOf(point.name), () => {
      if (!this.points.has(point.name)) return "";
      const { name: _, ...reading } = this.plant.reading(point.name);
      Object.assign(point, { value: reading.value, quality: reading.quality, atMs: this.clock.monotonic() });
      return jsonOf(reading);
    });
  }
}
