// Some devices keep a command for each party, and obey the highest. Ours must be taken back when we let the point go,
// or the device's own program never gets it again.
import { type Cancel, every } from "../base/clock.ts";
import { errorBody, Failure } from "../base/errors.ts";
import type { Services } from "../base/services.ts";
import { atMost } from "../base/waiting.ts";
import { URGENCY } from "../links/urgency.ts";
import type { Point } from "../plant/point.ts";
import type { Values } from "../store/saved.ts";
import type { Level } from "./claims.ts";
import type { OutputParts } from "./reconciler.ts";
import { RUNTIME } from "./stop.ts";

const PREFIX = "relinquish:";
const LOOK_EVERY_MS = 500;
const RETRY_MS = 5000;
/** These keep an output for a while. What any other writes is meant to stay. */
const HOLDERS: readonly Level[] = ["stop", "interlock", "manual", "alarm", "rule"];

export class Relinquisher {
  /** Whether a maintained rule runs for the point. Between its two conditions it claims nothing, and still has it. */
  isRuled: (point: string) => boolean = () => false;
  /** The points to give back once nobody claims them. */
  private readonly owed = new Set<string>();
  private readonly underWay = new Set<string>();
  private readonly commanded = new Set<string>();
  private readonly failing = new Map<string, { message: string; retryAtMs: number }>();
  private cancelTimer: Cancel | undefined;

  constructor(
    private readonly parts: OutputParts,
    private readonly kept: Values,
    private readonly services: Services,
  ) {
    parts.claims.changed.on((point) => {
      const level = parts.plant.find(point)?.commandSlot && parts.claims.winner(point)?.level;
      if (level && HOLDERS.includes(level)) this.giveBack(point);
    });
  }

  /** As soon as nothing claims it, and again until the device has taken that. */
  giveBack(name: string): void {
    if (!this.parts.plant.find(name)?.commandSlot || this.parts.isShadow) return;
    this.owed.add(name);
    this.cancelTimer ??= every(this.services.clock, LOOK_EVERY_MS, () => this.look());
  }

  /** A write is leaving. Unless it is a holder's, its value stays. */
  sending(name: string): void {
    if (!this.parts.plant.find(name)?.commandSlot) return;
    const level = this.parts.claims.winner(name)?.level;
    this.commanded.add(name);
    if (!level || !HOLDERS.includes(level)) this.settle(name);
  }

  /** One try for each, whatever claims it: for an exit, and for a reload that takes the points away. Gives those that are left. */
  async giveBackNow(points: readonly Point[], limitMs: number): Promise<string[]> {
    const left = new Set(points.filter(({ commandSlot }) => commandSlot && !this.parts.isShadow));
    const isOurs = ({ name }: Point) => this.commanded.has(name) || this.owed.has(name);
    // One that this process hasn't written may have a command from an earlier one.
    const ordered = [...left].sort((a, b) => Number(isOurs(b)) - Number(isOurs(a)));
    const sending = ordered.map(async (point) => (await this.send(point, () => true)) && left.delete(point));
    if (sending.length > 0) await atMost(this.services.clock, limitMs, Promise.all(sending));
    return [...left].filter(isOurs).map(({ name }) => name);
  }

  /** Those that are due and not yet given back. They stay on record for the next process. */
  handOver(): Point[] {
    const due = [...this.owed].flatMap((name) => (this.isDue(name) && this.parts.plant.find(name)) || []);
    for (const { name } of due) this.kept.set(PREFIX + name, true);
    return due;
  }

  /** For the daemon: takes up what an earlier process couldn't give back. */
  resume(): void {
    for (const name of this.kept.names(PREFIX)) {
      if (this.parts.plant.find(name)?.commandSlot) this.giveBack(name);
      else this.kept.set(PREFIX + name, undefined);
    }
  }

  problems(): string[] {
    return [...this.failing].flatMap(([name, { message }]) =>
      this.isDue(name) ? this.services.say.client.notRelinquished(name, message) : [],
    );
  }

  close(): void {
    this.cancelTimer?.();
  }

  private settle(name: string): void {
    this.owed.delete(name);
    this.failing.delete(name);
    this.kept.set(PREFIX + name, undefined);
  }

  private isDue(name: string): boolean {
    return this.owed.has(name) && !this.parts.claims.winner(name) && !this.isRuled(name);
  }

  private look(): void {
    for (const name of this.owed) {
      const point = this.parts.plant.find(name);
      const isResting = this.services.clock.monotonic() < (this.failing.get(name)?.retryAtMs ?? 0);
      if (!point?.commandSlot) this.settle(name);
      else if (this.isDue(name) && !this.underWay.has(name) && !isResting)
        void this.send(point, () => this.isDue(name));
    }
  }

  /** Gives whether it went. The audit has the first of a run of failures. */
  private async send(point: Point, isStillDue: () => boolean): Promise<boolean> {
    const { claims, audit } = this.parts;
    const { name } = point;
    const overtaken = new Failure("cancelled", this.services.say.cancelled);
    const beforeSend = () => {
      if (!isStillDue()) throw overtaken;
      claims.forget(name);
    };
    const entry = { ...RUNTIME, operation: "relinquish", point: name };
    this.underWay.add(name);
    try {
      const options = { urgency: URGENCY.command, signal: new AbortController().signal, beforeSend };
      await this.parts.device(point.device, true).relinquish?.(point, options);
      if (!claims.winner(name)) this.settle(name);
      this.commanded.delete(name);
      void audit.note({ ...entry, status: "done" });
      return true;
    } catch (error) {
      if (error === overtaken) return false;
      const { code, message } = errorBody(error);
      if (!this.failing.has(name)) void audit.note({ ...entry, status: "failed", code, message });
      this.failing.set(name, { message, retryAtMs: this.services.clock.monotonic() + RETRY_MS });
      if (this.owed.has(name)) this.kept.set(PREFIX + name, true);
      return false;
    } finally {
      this.underWay.delete(name);
    }
  }
}
