// Some devices keep a command for each party, and obey the highest. Ours must be taken back when we let the point go,
// or the device's own program never gets it again.
import { type Cancel, every } from "../base/clock.ts";
import { errorBody, Failure } from "../base/errors.ts";
import type { Services } from "../base/services.ts";
import { atMost } from "../base/waiting.ts";
import { URGENCY } from "../links/urgency.ts";
import type { Point } from "../plant/point.ts";
import type { Level } from "./claims.ts";
import type { OutputParts } from "./reconciler.ts";
import { RUNTIME } from "./stop.ts";

const LOOK_EVERY_MS = 500;
/** These keep an output for a while. What any other writes is meant to stay. */
const HOLDERS: readonly Level[] = ["stop", "interlock", "manual", "alarm", "rule"];

export class Relinquisher {
  /** Whether a maintained rule runs for the point. Between its two conditions it claims nothing, and still has it. */
  isRuled: (point: string) => boolean = () => false;
  /** The points to give back once nobody claims them. */
  private readonly owed = new Set<string>();
  private readonly underWay = new Set<string>();
  private readonly failing = new Set<string>();
  private cancelTimer: Cancel | undefined;

  constructor(
    private readonly parts: OutputParts,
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
    const level = this.owed.has(name) ? this.parts.claims.winner(name)?.level : undefined;
    if (!level || !HOLDERS.includes(level)) this.owed.delete(name);
  }

  /** One try for each, whatever claims it: for an exit, and for a reload that takes the points away. */
  async giveBackNow(points: readonly Point[], limitMs: number): Promise<void> {
    const sending = points.flatMap((point) =>
      point.commandSlot && !this.parts.isShadow ? this.send(point, () => true) : [],
    );
    if (sending.length > 0) await atMost(this.services.clock, limitMs, Promise.all(sending));
  }

  /** For a command with no daemon. */
  owedPoints(): Point[] {
    return [...this.owed].flatMap((name) => (this.isDue(name) && this.parts.plant.find(name)) || []);
  }

  close(): void {
    this.cancelTimer?.();
  }

  private isDue(name: string): boolean {
    return this.owed.has(name) && !this.parts.claims.winner(name) && !this.isRuled(name);
  }

  private look(): void {
    for (const name of this.owed) {
      const point = this.parts.plant.find(name);
      if (!point?.commandSlot) this.owed.delete(name);
      else if (this.isDue(name) && !this.underWay.has(name)) void this.send(point, () => this.isDue(name));
    }
  }

  /** Never throws. The audit has the first of a run of failures. */
  private async send(point: Point, isStillDue: () => boolean): Promise<void> {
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
      if (!claims.winner(name)) this.owed.delete(name);
      this.failing.delete(name);
      void audit.note({ ...entry, status: "done" });
    } catch (error) {
      if (error === overtaken || this.failing.has(name)) return;
      this.failing.add(name);
      void audit.note({ ...entry, status: "failed", ...errorBody(error) });
    } finally {
      this.underWay.delete(name);
    }
  }
}
