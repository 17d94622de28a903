// Every party states what it wants of an output, at a level, and one place works out who wins.
import * as z from "zod";
import { Emitter } from "../base/events.ts";
import type { Caller } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import { scalar } from "../config/fields.ts";
import type { Plant } from "../plant/plant.ts";
import type { Value } from "../plant/point.ts";
import { isOn, isResting, takesValue } from "../plant/values.ts";
import type { Values } from "../store/saved.ts";

/** The highest first. */
export const LEVELS = ["stop", "interlock", "exit", "manual", "alarm", "sequence", "rule", "fallback"] as const;
export type Level = (typeof LEVELS)[number];

const PROTECTIVE = ["stop", "interlock", "exit", "hold", "pulse"] as const;
/** Why a claim's value is written, as the audit's `check` has it. It decides which limits bind the write. */
const GROUNDS = [...PROTECTIVE, "lease", "bad_data", "automation", "manual"] as const;
export type Ground = (typeof GROUNDS)[number];

export interface Claim {
  level: Level;
  owner: string;
  channel: string;
  /** Undefined if it only keeps others out. */
  value: Value | undefined;
  since: number;
  ground: Ground;
  /** Among alarms the more severe wins, and then the earlier. */
  severity?: number;
  order?: number;
  /** It keeps others out, but isn't written: it hasn't been judged since the start, or its value goes through the gate. */
  isPending?: boolean;
  /** Though it is protective, it isn't written if a read shows the value there. */
  readsFirst?: boolean;
  /** After a crash its owner would work the value out again, so nothing of it need reach the disk at once. */
  isRestated?(): boolean;
  /** It is one of a loop's many values. The audit has the first of a run of them, and the history has the rest. */
  isLoopStep?: boolean;
  because(): string;
}

export type NewClaim = Omit<Claim, "since">;

export const FALLBACK_PREFIX = "fallback:";
const savedFallback = z.object({
  owner: z.string(),
  channel: z.string(),
  value: scalar,
  since: z.number(),
  ground: z.enum(GROUNDS),
  because: z.string(),
});

export function isProtective(ground: Ground): boolean {
  return PROTECTIVE.some((one) => one === ground);
}

export function wantsWrite(claim: Claim | undefined): claim is Claim & { value: Value } {
  return claim?.value !== undefined && !claim.isPending;
}

export function callerOf({ owner, channel }: Pick<Claim, "owner" | "channel">): Caller {
  return { who: owner, channel, role: channel === "runtime" ? "admin" : "operator" };
}

export function outranks(level: Level, other: Level): boolean {
  return LEVELS.indexOf(level) < LEVELS.indexOf(other);
}

function byRank(a: Claim, b: Claim): number {
  const byLevel = LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level);
  return byLevel || (b.severity ?? 0) - (a.severity ?? 0) || (a.order ?? 0) - (b.order ?? 0);
}

/** The claim that decides the output. */
export function arbitrate(claims: readonly Claim[]): Claim | undefined {
  const [top, ...rest] = claims.toSorted(byRank);
  if (!top || wantsWrite(top)) return top;
  // One that writes nothing yet doesn't hold up the very value that it names, and nothing holds up the end of a pulse.
  const next = arbitrate(rest);
  if (wantsWrite(next) && (next.value === top.value || next.ground === "pulse")) return next;
  return top;
}

/** The claims on every output. It writes nothing. */
export class Claims {
  readonly changed: Emitter<string>;
  /** Whether anything acts on them. With no daemon they only refuse. */
  isEnforced = false;
  /** The highest first. */
  private readonly byPoint = new Map<string, { claims: Claim[]; winner: Claim | undefined }>();
  /** By point: the claim whose value is known to be there. */
  private readonly met = new Map<string, Claim>();

  constructor(
    private readonly plant: Plant,
    /** Where fallbacks outlast a restart. */
    private readonly kept: Values,
    private readonly services: Services,
  ) {
    this.changed = new Emitter(services.log);
  }

  /**
   * Forgets what is no output any more, and takes up the fallbacks that were kept. `moved` points now mean something else.
   * Gives the outputs that are gone with a fallback unwritten.
   */
  configure(moved: ReadonlySet<string> = new Set()): string[] {
    const gone = this.kept.names(FALLBACK_PREFIX).filter((name) => !this.plant.find(name)?.write);
    for (const name of [...this.byPoint.keys()]) if (!this.plant.find(name)?.write) this.replace(name, []);
    for (const name of this.kept.names(FALLBACK_PREFIX)) {
      const point = this.plant.find(name);
      const saved = this.kept.get(FALLBACK_PREFIX + name, savedFallback);
      const fits = saved && point?.write && takesValue(point, saved.value);
      if (!fits || (moved.has(name) && !isResting(point, saved.value))) this.dropFallback(name);
      else if (!this.at(name, "fallback"))
        this.put(name, { ...saved, level: "fallback", because: () => saved.because });
    }
    return gone;
  }

  /** The highest first. */
  of(point: string): readonly Claim[] {
    return this.byPoint.get(point)?.claims ?? [];
  }

  at(point: string, level: Level): Claim | undefined {
    return this.of(point).find((claim) => claim.level === level);
  }

  /** The claim at that level, unless it is pending. */
  settled(point: string, level: Level): Claim | undefined {
    return this.of(point).find((claim) => claim.level === level && !claim.isPending);
  }

  /** The points with a fallback of the same owner that was made before this point's. */
  fallbacksBefore(point: string, owner: string): string[] {
    const points = this.kept.names(FALLBACK_PREFIX);
    return points.slice(0, points.indexOf(point)).filter((other) => this.at(other, "fallback")?.owner === owner);
  }

  /** The highest claim above that level which isn't pending. */
  above(point: string, level: Level): Claim | undefined {
    return this.of(point).find((claim) => outranks(claim.level, level) && !claim.isPending);
  }

  winner(point: string): Claim | undefined {
    return this.byPoint.get(point)?.winner;
  }

  /** Takes the place of its owner's claim at that level. */
  set(point: string, wanted: NewClaim, since = this.services.clock.now()): Claim {
    const old = this.of(point).find(({ level, owner }) => level === wanted.level && owner === wanted.owner);
    const isSame =
      old && old.value === wanted.value && old.ground === wanted.ground && !old.isPending === !wanted.isPending;
    const claim = isSame ? Object.assign(old, wanted) : { ...wanted, since };
    this.put(point, claim, old);
    if (wanted.level === "stop" || (wanted.level === "rule" && !wanted.isPending)) this.dropUnsafeFallback(point);
    return claim;
  }

  /** However briefly it stood, a claim that switches the output off or makes it safe still gets its write. */
  release(name: string, level: Level, owner?: string): void {
    const claim = this.of(name).find((one) => one.level === level && (owner ?? one.owner) === one.owner);
    if (!claim) return;
    const isUnwritten = this.isEnforced && claim === this.winner(name) && claim !== this.met.get(name);
    const others = this.of(name).filter((other) => other !== claim);
    this.replace(name, others);
    if (!isUnwritten || !wantsWrite(claim) || level === "sequence" || this.at(name, "fallback")) return;
    if (!isOn(claim.value) || isResting(this.plant.point(name), claim.value)) this.fallBack(name, claim);
  }

  /** Has the value written once, when no other claim stands. It takes the place of any fallback before it. */
  fallBack(point: string, wanted: Omit<NewClaim, "level"> & { value: Value }): void {
    const { owner, channel, value, ground, isRestated } = wanted;
    const saved = { owner, channel, value, ground, since: this.services.clock.now(), because: wanted.because() };
    const set = isRestated?.() ? "setSoon" : "set";
    // So that it comes last in the order of keys.
    this.kept[set](FALLBACK_PREFIX + point, undefined);
    this.kept[set](FALLBACK_PREFIX + point, saved);
    this.put(
      point,
      { ...saved, isRestated, level: "fallback", because: () => saved.because },
      this.at(point, "fallback"),
    );
    if (this.at(point, "stop") || this.settled(point, "rule")) this.dropUnsafeFallback(point);
    const met = this.met.get(point);
    if (met && met === this.winner(point)) this.arrived(point, met);
  }

  /** Drops the fallback unless it is the safe value or a lease's end. Those surprise nobody, and wait for a write that arrives. */
  dropUnsafeFallback(point: string, owner?: string): void {
    const fallback = this.at(point, "fallback");
    const isMeant = wantsWrite(fallback) && fallback.ground !== "lease" && (owner ?? fallback.owner) === fallback.owner;
    if (isMeant && !isResting(this.plant.point(point), fallback.value)) this.dropFallback(point);
  }

  dropFallback(point: string, mayWait = false): void {
    const others = this.of(point).filter(({ level }) => level !== "fallback");
    this.kept[mayWait ? "setSoon" : "set"](FALLBACK_PREFIX + point, undefined);
    if (others.length < this.of(point).length) this.replace(point, others);
  }

  /** The claim's value is at the output. */
  arrived(point: string, claim: Claim): void {
    const fallback = this.at(point, "fallback");
    const isLaterWrite = claim.level === "rule" || claim.level === "sequence";
    this.met.set(point, claim);
    // The `safe` of a lease is only there to end the lease's own value, which any write does.
    const endsLease = fallback?.ground === "lease" && claim.level !== "fallback";
    if (endsLease) this.dropFallback(point, fallback.isRestated?.() && claim.isRestated?.());
    else if (fallback && (fallback.value === claim.value || isLaterWrite)) this.dropFallback(point);
  }

  /** The claim whose value is known to be at the output. */
  known(point: string): Claim | undefined {
    return this.met.get(point);
  }

  /** The output may have any value. */
  forget(point: string): void {
    this.met.delete(point);
  }

  private put(point: string, claim: Claim, old?: Claim): void {
    this.replace(point, [...this.of(point).filter((other) => other !== old), claim]);
  }

  private replace(point: string, claims: Claim[]): void {
    if (claims.length === 0) this.byPoint.delete(point);
    else this.byPoint.set(point, { claims: claims.sort(byRank), winner: arbitrate(claims) });
    this.changed.emit(point);
  }
}
