import * as z from "zod";
import type { Cancel } from "../base/clock.ts";
import { Emitter } from "../base/events.ts";
import type { Services } from "../base/services.ts";
import type { Plant } from "../plant/plant.ts";
import type { Point, Value } from "../plant/point.ts";
import { formatValue, isOn, isPulse, restingValue } from "../plant/values.ts";
import type { Values } from "../store/saved.ts";
import type { Claim, Claims } from "./claims.ts";

const PREFIX = "lease:";
const savedLease = z.object({
  /** The run of steps that is to set the point again. */
  run: z.string(),
  point: z.string(),
  owner: z.string(),
  channel: z.string(),
  /** An active alarm's hold keeps its value there, so only that alarm's run ends it. */
  isHeld: z.boolean().optional(),
});
export type Lease = z.output<typeof savedLease>;

interface OpenLease extends Lease {
  /** Its value may have left. */
  hasBegun: boolean;
  /** It is of the daemon's last life, and nobody has taken it up. */
  isInherited?: boolean;
  claim?: Claim;
  cancelPulse?: Cancel;
}

/** A value that is meant to last only a while: a pulse, or a `set` that a later step takes back. If that never comes, the point goes safe. */
export class Leases {
  /** One has ended with nobody taking the point over. `name` is what its alarm is called after. */
  readonly interrupted: Emitter<{ name: string; point: string; message: string }>;
  private readonly revoked: Emitter<Lease>;
  private readonly open = new Set<OpenLease>();

  constructor(
    private readonly plant: Plant,
    private readonly claims: Claims,
    private readonly kept: Values & { flush?(): Promise<void> },
    private readonly services: Services,
  ) {
    this.interrupted = new Emitter(services.log);
    this.revoked = new Emitter(services.log);
    for (const lease of kept.names(PREFIX).flatMap((key) => kept.get(PREFIX + key, savedLease) ?? [])) {
      this.open.add({ ...lease, hasBegun: true, isInherited: true });
    }
    claims.changed.on((point) => {
      const higher = this.open.size > 0 && claims.above(point, "sequence");
      if (!higher) return;
      // A person may pulse a point that they have in manual.
      const isSpared = (lease: Lease) => higher.level === "manual" && isOfPulse(lease);
      this.interrupt((lease) => lease.point === point && lease.claim !== undefined && !isSpared(lease));
    });
  }

  has(run: string | undefined, point: string): boolean {
    return this.find(run, point) !== undefined;
  }

  isPulsing(point: string): boolean {
    return this.has(pulseRun(point), point) || this.claims.at(point, "fallback")?.ground === "pulse";
  }

  /** Puts it on record. Resolves when that is durable, and throws if it can't be. */
  async take(lease: Lease, hasBegun = false): Promise<void> {
    if (!this.has(lease.run, lease.point)) {
      this.open.add({ ...lease, hasBegun });
      this.kept.set(keyOf(lease), lease);
    }
    await this.kept.flush?.();
  }

  /** Claims the point for it, unless it has ended meanwhile. A pending claim keeps others out, and isn't written. */
  claim(run: string, point: string, value: Value | undefined, isPending: boolean): Claim | undefined {
    const lease = this.find(run, point);
    if (!lease) return undefined;
    const { owner, channel } = lease;
    const because = () => this.services.say.becauseLease(owner);
    lease.hasBegun = true;
    lease.claim = this.claims.set(point, {
      level: "sequence",
      owner,
      channel,
      value,
      isPending,
      ground: "automation",
      because,
    });
    // For a higher claim that stood before it.
    this.claims.changed.emit(point);
    return lease.claim;
  }

  /** The pulse is on the wire. Its end is a protective write, whatever becomes of whoever began it. */
  endPulseIn(point: string, delayMs: number): void {
    const lease = this.find(pulseRun(point), point);
    if (lease)
      lease.cancelPulse = this.services.clock.after(delayMs, () =>
        this.interrupt((one) => one === lease, { isTakenOver: true }),
      );
  }

  /** An alarm's pulse leaves before its record does, so a point that the first read finds on is released too. */
  watchFirstRead({ name }: Point): void {
    const unwatch = this.plant.watch(name, (value) => {
      if (value === null) return;
      unwatch();
      if (isPulse(this.plant.point(name), value) && !this.isPulsing(name))
        this.goSafe({ run: pulseRun(name), point: name, owner: name, channel: "runtime" });
    });
  }

  /** Its closing step is done, or its run has come to its end without needing one. */
  close(run: string, point?: string): void {
    for (const lease of this.open) if (lease.run === run && (point ?? lease.point) === lease.point) this.remove(lease);
  }

  /** Its closing step leaves the point to a rule. Should the rule's value never arrive, the lease's must still end. */
  handBack(run: string, name: string, closing: Value): void {
    const lease = this.find(run, name);
    if (!lease) return;
    this.remove(lease);
    this.goSafe(lease, isOn(closing) ? undefined : closing);
  }

  /**
   * Ends these leases some other way. Unless `isTakenOver`, or a higher claim stands, that raises an alarm.
   * One that `comesAgain` in a moment may stay on disk meanwhile, since a start closes or interrupts it.
   */
  interrupt(isMeant: (lease: Readonly<OpenLease>) => boolean, { isTakenOver = false, comesAgain = false } = {}): void {
    const { say } = this.services;
    // The last first: a pump before the valve that was opened for it.
    for (const lease of [...this.open].reverse()) {
      if (!this.open.has(lease) || !isMeant(lease)) continue;
      this.remove(lease, comesAgain);
      if (!lease.hasBegun) continue;
      const point = this.plant.renamed(lease.point);
      const higher = this.claims.above(point, "sequence");
      const safe = this.goSafe({ ...lease, point, isRestated: () => comesAgain });
      if (isTakenOver || higher?.value !== undefined || higher?.level === "manual") continue;
      if (higher && safe !== undefined) continue;
      const name = ["alarm", "rule", "task"].includes(lease.channel) ? lease.owner : point;
      const shown = safe === undefined ? undefined : formatValue(safe, this.plant.find(point)?.unit, say);
      const message = this.plant.find(point) ? say.leaseInterrupted(lease.owner, point, shown) : say.leftOn(point);
      this.interrupted.emit({ name, point, message });
    }
  }

  /** All that the runs have which have one of these points. A later step may depend on it, so they end together. */
  affectedBy(isMeant: (point: string) => boolean): Lease[] {
    const claiming = [...this.open].filter(({ claim }) => claim !== undefined);
    const runs = new Set(claiming.filter(({ point }) => isMeant(point)).map(({ run }) => run));
    return claiming.filter(({ run }) => runs.has(run));
  }

  /** Interrupts these, and ends their runs. */
  revoke(leases: readonly Lease[]): void {
    this.interrupt((lease) => leases.includes(lease));
    for (const lease of leases) this.revoked.emit(lease);
  }

  onRevoked(run: string, end: (message: string) => void): Disposable {
    const { say } = this.services;
    return { [Symbol.dispose]: this.revoked.on((lease) => lease.run === run && end(say.leaseRevoked(lease.point))) };
  }

  /** The run goes on after a restart, and will close its leases itself. */
  renew(run: string): void {
    for (const lease of this.open) {
      if (lease.run !== run) continue;
      lease.isInherited = false;
      if (!lease.isHeld && this.plant.find(lease.point)?.write) this.claim(run, lease.point, undefined, true);
    }
  }

  /** Ends those of the last life that weren't renewed. */
  expire(isMeant: (lease: Lease) => boolean = () => true): void {
    this.interrupt((lease) => lease.isInherited === true && isMeant(lease));
  }

  private find(run: string | undefined, point: string): OpenLease | undefined {
    return this.open.values().find((lease) => lease.run === run && lease.point === point);
  }

  private remove(lease: OpenLease, mayWait = false): void {
    this.open.delete(lease);
    lease.cancelPulse?.();
    this.kept[mayWait ? "setSoon" : "set"](keyOf(lease), undefined);
    if (lease.claim) this.claims.release(lease.point, "sequence", lease.owner);
  }

  /** Gives the value, if there is one. `off` stands in for a `safe` that the point lacks. */
  private goSafe(
    { point: name, owner, channel, isRestated }: Lease & Pick<Claim, "isRestated">,
    off?: Value,
  ): Value | undefined {
    const { say } = this.services;
    const point = this.plant.find(name);
    if (point?.write?.pulseMs !== undefined) {
      const value = restingValue(point);
      this.claims.fallBack(name, {
        owner: "pulse",
        channel: "runtime",
        value,
        ground: "pulse",
        because: () => say.becausePulse,
      });
      return value;
    }
    const value = point?.write?.safe ?? off;
    if (value !== undefined)
      this.claims.fallBack(name, {
        owner,
        channel,
        value,
        ground: "lease",
        isRestated,
        because: () => say.becauseInterrupted(owner),
      });
    return value;
  }
}

export function pulseRun(point: string): string {
  return `pulse:${point}`;
}

function isOfPulse({ run, point }: Lease): boolean {
  return run === pulseRun(point);
}

function keyOf({ run, point }: Lease): string {
  return `${PREFIX}${run} ${point}`;
}
