import { type Cancel, every } from "../base/clock.ts";
import type { Notice } from "../base/events.ts";
import type { Services } from "../base/services.ts";
import type { Saved } from "../store/saved.ts";
import { isFor, type SenderConfig } from "./config.ts";

const CHECK_MS = 1000;
const PREFIX = "remind:";

export interface ActiveNotice {
  name: string;
  message: string;
  severity: string;
  active: boolean;
  acknowledged: boolean;
  shelved: boolean;
}

export interface ReminderParts {
  saved: Saved;
  alarms(): ActiveNotice[];
  /** Those that repeat. */
  notifiers(): { config: SenderConfig; isBehindWith(alarm: string): boolean }[];
}

/** Tells a notifier again of each alarm that it was told of, until that is acknowledged or clears. */
export class Reminders {
  /** By `NOTIFIER ALARM`: when it was last told. After a restart, the wait begins anew. */
  private readonly toldAtMs = new Map<string, number>();
  private readonly cancels: Cancel[];

  constructor(
    private readonly parts: ReminderParts,
    private readonly services: Services,
  ) {
    const { clock, notices } = services;
    for (const key of parts.saved.names(PREFIX)) this.toldAtMs.set(key, clock.monotonic());
    this.cancels = [notices.on((notice) => this.hear(notice)), every(clock, CHECK_MS, () => this.check())];
  }

  stop(): void {
    for (const cancel of this.cancels) cancel();
  }

  private hear(notice: Notice): void {
    const { alarm, event, cause = event } = notice;
    if (!alarm || (cause !== "alarm.raised" && cause !== "alarm.escalated")) return;
    for (const { config } of this.parts.notifiers().filter((one) => isFor(one.config, notice))) {
      this.toldAtMs.set(`${config.name} ${alarm}`, this.services.clock.monotonic());
      this.parts.saved.set(`${PREFIX}${config.name} ${alarm}`, true);
    }
  }

  private check(): void {
    if (this.toldAtMs.size === 0) return;
    const { clock, notices, say } = this.services;
    const alarms = new Map(this.parts.alarms().map((alarm) => [alarm.name, alarm]));
    const notifiers = this.parts.notifiers();
    for (const [key, atMs] of this.toldAtMs) {
      const [name = "", of = ""] = key.split(" ");
      const [notifier, alarm] = [notifiers.find(({ config }) => config.name === name), alarms.get(of)];
      if (!notifier || !alarm?.active || alarm.acknowledged) {
        this.toldAtMs.delete(key);
        this.parts.saved.set(PREFIX + key, undefined);
      } else if (
        !alarm.shelved &&
        !notifier.isBehindWith(of) &&
        clock.monotonic() - atMs >= (notifier.config.repeat ?? Infinity)
      ) {
        this.toldAtMs.set(key, clock.monotonic());
        const message = say.stillUnacknowledged(of, alarm.severity, alarm.message);
        notices.emit({ event: "alarm.repeated", alarm: of, severity: alarm.severity, notify: [name], message });
      }
    }
  }
}
