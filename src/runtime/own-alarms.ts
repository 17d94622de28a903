import type { Alarms, SystemAlarm } from "../automation/alarms/alarms.ts";
import { stepsOf } from "../automation/alarms/config.ts";
import { notifiersOf } from "../automation/steps/step.ts";
import { type Cancel, every } from "../base/clock.ts";
import type { Notice } from "../base/events.ts";
import type { Services } from "../base/services.ts";
import type { Plant } from "../plant/plant.ts";
import type { Manual } from "../safety/manual.ts";
import { RUNTIME, type Stop } from "../safety/stop.ts";
import type { SiteConfig } from "./config.ts";
import type { Devices } from "./devices.ts";

const LOOK_EVERY_MS = 1000;
/** A point that has been left alone for this long is no longer disturbed. */
const DISTURBED_FOR_MS = 60_000;
const BLIND_AFTER_MS = 10_000;

/** The event that tells of each, by its name or by what comes before the colon. */
const EVENTS: Record<string, Notice["event"]> = {
  lost: "device.lost",
  failed: "output.failed",
  disturbed: "output.disturbed",
  interrupted: "output.interrupted",
  blind: "alarm.blind",
  halted: "rule.halted",
  stopped: "estop.engaged",
  setpoint: "setpoint.changed",
  config: "config.refused",
  "state:unread": "state.unread",
  "state:corrupt": "state.set_aside",
};

const eventOf = (alarm: string) => EVENTS[alarm] ?? EVENTS[alarm.replace(/:.*/, "")];

/** Every notifier that a step of an alarm names, unless it is told by the event already, or has opted out. */
export function ownNotifiers({ alarms, notifiers }: SiteConfig): (alarm: string) => string[] {
  const named = notifiersOf(alarms.flatMap(stepsOf));
  const senders = notifiers
    .filter((one) => one.type !== "ping")
    .filter(({ name, runtime_alarms }) => runtime_alarms ?? named.includes(name));
  return (alarm) => {
    const event = eventOf(alarm);
    return senders.filter(({ events }) => !event || !events?.includes(event)).map(({ name }) => name);
  };
}

/** Raises and clears the alarms whose causes are the runtime's own to see. */
export class OwnAlarms {
  private readonly disturbedAtMs = new Map<string, number>();
  private cancels: Cancel[] = [];

  constructor(
    private readonly parts: { plant: Plant; alarms: Alarms; devices: Devices; stop: Stop; manual: Manual },
    private readonly services: Services,
  ) {}

  start(): void {
    const { clock, notices } = this.services;
    if (this.cancels.length > 0) return;
    this.cancels = [notices.on((notice) => this.hear(notice)), every(clock, LOOK_EVERY_MS, () => this.look())];
    this.followStop();
  }

  stop(): void {
    for (const cancel of this.cancels) cancel();
  }

  /** Raises it, and sends its event. */
  raise(name: SystemAlarm, notice: Omit<Notice, "event">): void {
    const event = eventOf(name);
    if (event) this.services.notices.emit({ ...notice, event });
    this.parts.alarms.report(name, notice.message);
  }

  /** A device that was lost before a restart, or that a reload has removed or reopened, never says that it is back. */
  forgetLosses(): void {
    const { alarms, devices } = this.parts;
    for (const name of alarms.reported("lost")) {
      const isStillLost =
        devices.health().some((device) => device.name === name && !device.online) && !devices.isDisabled(name);
      if (!isStillLost) alarms.report(`lost:${name}`, undefined);
    }
  }

  private hear({ event, device, point = "", message }: Notice): void {
    const { alarms } = this.parts;
    if (event === "device.lost") alarms.report(`lost:${device}`, message);
    if (event === "device.restored") alarms.report(`lost:${device}`, undefined);
    if (event === "estop.engaged" || event === "estop.released") this.followStop();
    if (event !== "output.disturbed") return;
    this.disturbedAtMs.set(point, this.services.clock.monotonic());
    alarms.report(`disturbed:${point}`, message);
  }

  /** A stop that no person and no button engaged would otherwise page nobody. */
  private followStop(): void {
    const { alarms, stop } = this.parts;
    alarms.report("stopped:runtime", stop.engaged?.channel === RUNTIME.channel ? stop.refusal()?.message : undefined);
  }

  private look(): void {
    const { alarms, manual } = this.parts;
    this.forgetLosses();
    this.lookForBlind();
    for (const [point, atMs] of this.disturbedAtMs) {
      if (manual.disturbed.has(point) || this.services.clock.monotonic() - atMs < DISTURBED_FOR_MS) continue;
      this.disturbedAtMs.delete(point);
      alarms.report(`disturbed:${point}`, undefined);
    }
  }

  private lookForBlind(): void {
    const { plant, alarms } = this.parts;
    const reported = alarms.reported("blind");
    for (const name of reported)
      if (alarms.find(name)?.blindSinceMs === undefined) alarms.report(`blind:${name}`, undefined);
    for (const { config } of alarms.blindFor(BLIND_AFTER_MS)) {
      const unread = config.condition.points.filter((point) => plant.value(point) === null);
      const isExplained = unread.length > 0 && unread.every((point) => this.isAway(point));
      if (
        isExplained ||
        reported.includes(config.name) ||
        config.condition.alarms.some((other) => alarms.isActive(other) === null)
      )
        continue;
      const message = this.services.say.alarmBlind(config.name, unread[0] ? plant.describe(unread[0]) : "").trim();
      this.raise(`blind:${config.name}`, { alarm: config.name, message });
    }
  }

  /** Its device's own alarm, or whoever disabled that, already says why it has no value. */
  private isAway(name: string): boolean {
    const { plant, alarms, devices } = this.parts;
    const { device, formula } = plant.point(name);
    const unread = formula?.points.filter((input) => plant.value(input) === null) ?? [];
    if (unread.length > 0) return unread.every((input) => this.isAway(input));
    return devices.isDisabled(device) || alarms.isActive(`lost:${device}`) === true;
  }
}
