import type { Cancel } from "./clock.ts";
import { messageOf } from "./errors.ts";
import type { Log } from "./log.ts";
import type { Asker } from "./operation.ts";

/** Tells listeners of one kind of event. One listener's error reaches neither the others nor the sender. */
export class Emitter<Event> {
  private readonly listeners = new Set<(event: Event) => void>();

  constructor(private readonly log: Log) {}

  on(listener: (event: Event) => void): Cancel {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  emit(event: Event): void {
    for (const listener of this.listeners) {
      try {
        listener(event);
      } catch (error) {
        this.log.error("listener.failed", { error: messageOf(error) });
      }
    }
  }
}

export const SEVERITIES = ["low", "medium", "high", "critical"] as const;

export const EVENTS = [
  "alarm.raised",
  "alarm.cleared",
  "alarm.acknowledged",
  "alarm.shelved",
  "alarm.unshelved",
  "alarm.escalated",
  "alarm.repeated",
  "alarm.chattering",
  "alarm.flood",
  "alarm.blind",
  "alarm.diagnosed",
  "alarm.step_failed",
  "notify",
  "rule.failed",
  "rule.halted",
  "estop.engaged",
  "estop.released",
  "interlock.tripped",
  "manual.taken",
  "manual.released",
  "device.lost",
  "device.restored",
  "device.restarted",
  "device.safe",
  "output.set",
  "output.shadowed",
  "output.failed",
  "output.disturbed",
  "output.interrupted",
  "setpoint.changed",
  "approval.requested",
  "run.finished",
  "report.made",
  "report.failed",
  "task.finished",
  "task.failed",
  "plan.interrupted",
  "proposal.opened",
  "skill.archived",
  "config.reloaded",
  "config.refused",
  "state.unread",
  "state.set_aside",
  "state.gap",
  "state.restored",
  "clock.jumped",
  "events.dropped",
  "memory.low",
  "memory.recovered",
] as const;

/** Something that operators hear of without asking. `message` is ready to show. */
export interface Notice {
  event: (typeof EVENTS)[number];
  message: string;
  /** Why it is only recorded, and nobody is told. */
  quiet?: "shelved" | "chatter" | "flood" | "shadow" | "repeat";
  /** How many like it before it have no event of their own. */
  skipped?: number;
  /** The notifiers that it is for. */
  notify?: string[];
  /** Of a `notify`: what ran its step, such as `alarm.raised`. */
  cause?: string;
  alarm?: string;
  severity?: string;
  rule?: string;
  device?: string;
  point?: string;
  approval?: string;
  proposal?: string;
  run?: string;
  /** Of a `run.finished`: whose run it was. */
  asker?: Asker;
  task?: string;
  job?: string;
  /** Of a `report.made`: its page, which an email attaches. */
  file?: string;
  /** Of a `task.finished`: where it is published too. */
  topic?: string;
}
