import { HOUR_MS } from "../base/calendar.ts";
import type { Cancel } from "../base/clock.ts";
import { ERROR_STATUS, type ErrorCode, errorBody, Failure } from "../base/errors.ts";
import type { Emitter } from "../base/events.ts";
import type { Services } from "../base/services.ts";
import { backoffMs } from "../base/waiting.ts";
import type { Device, WriteOptions } from "../drivers/driver.ts";
import { URGENCY } from "../links/urgency.ts";
import type { Plant } from "../plant/plant.ts";
import type { Point, Value, WritablePoint } from "../plant/point.ts";
import { acceptValue, formatValue, holdsValue, isOn, isResting } from "../plant/values.ts";
import type { Audit } from "./audit.ts";
import { type Claim, type Claims, callerOf, isProtective, outranks, wantsWrite } from "./claims.ts";
import { isCounted, type Limits, TooSoon } from "./limits.ts";

export interface OutputParts {
  plant: Plant;
  claims: Claims;
  limits: Limits;
  audit: Audit;
  /** In a run in shadow, nothing is sent to a real device. */
  isShadow?: boolean;
  /** Throws if it is out of service, unless `evenDisabled`. */
  device(name: string, evenDisabled?: boolean): Device;
  /** Judges the stop and the point's interlock by the data of this instant. */
  recheck(point: Point): void;
}

/** What it writes and reads through, and tells of its troubles. */
export interface Writer {
  /** A claim's write has begun to fail, or no longer does. */
  readonly problemChanged: Emitter<{ point: string; problem: string | undefined }>;
  /** Something outside has changed a value that a rule keeps. */
  readonly undone: Emitter<{ point: string; claim: Claim }>;
  reconciler(name: string): Reconciler | undefined;
  observe(point: Point, signal?: AbortSignal, evenDisabled?: boolean): Promise<Value | null>;
  send(point: WritablePoint, value: Value, options: WriteOptions, evenDisabled?: boolean): Promise<"done" | "shadowed">;
  isNeedless(point: WritablePoint, previous: Value | null, value: Value): boolean;
  describe(point: Point, previous: Value | null, value: Value): string;
}

/** What keeps a write back, and until when on the monotonic clock. */
export interface Delay {
  code: ErrorCode;
  message: string;
  untilMs: number;
}

export type NextAction = { kind: "nothing" } | { kind: "write" } | { kind: "wait"; delay: Delay };

/** `observed` is undefined when the output's value isn't known, and unknown is not right. */
export function nextAction(
  winner: Claim | undefined,
  observed: Value | undefined,
  limits: readonly Delay[],
  nowMs: number,
): NextAction {
  if (!wantsWrite(winner) || observed === winner.value) return { kind: "nothing" };
  const [delay] = limits.filter(({ untilMs }) => untilMs > nowMs).sort((a, b) => b.untilMs - a.untilMs);
  return delay ? { kind: "wait", delay } : { kind: "write" };
}

/** An output that stays as it was set for this long is no longer being fought over. */
const CALM_MS = 10_000;
const MOTOR_CHECK_MS = 250;
/** How long a device that was away may take to be back on its broker. */
const RETURN_MS = 180_000;
/** No timer takes a budget's months at one go. */
const LONGEST_TIMER_MS = HOUR_MS;
/** What must go safe does so even on a device that is out of service. */
const REACH_DISABLED = ["stop", "interlock", "exit", "pulse", "lease"];

/** Keeps one output at its winner's value: to the wire first, recorded after, and retried until it arrives. */
export class Reconciler {
  waiting: Delay | undefined;
  /** Why the winner's value doesn't arrive. */
  problem: string | undefined;
  /** The interlock's, lease's or rule's claim that the audit last named. */
  recorded: Claim | undefined;
  private requests = 0;
  private target: Claim | undefined;
  private attempt: AbortController | undefined;
  private retry: Delay | undefined;
  private failures = 0;
  /** Retries against a dead device would push all else out of the audit, so each kind of failure is told once. */
  private reportedCode: ErrorCode | undefined;
  private rewrites = { count: 0, atMs: -Infinity };
  private lastFound: Value | null | undefined;
  /** A fallback that switched off what can't be read back, until a sample or a later write settles it. */
  private unconfirmed: { claim: Claim & { value: Value }; untilMs: number } | undefined;
  /** The audit has a write of the loop that has the output now. */
  private isRunRecorded = false;
  private isDue = false;
  private cancelTimer: Cancel | undefined;
  private waiters: { isSo(): boolean; resolve(): void }[] = [];

  constructor(
    public point: WritablePoint,
    private readonly outputs: Writer,
    private readonly parts: OutputParts,
    private readonly services: Services,
  ) {}

  get isRight(): boolean {
    const winner = this.parts.claims.winner(this.point.name);
    return !wantsWrite(winner) || winner === this.parts.claims.known(this.point.name);
  }

  /** Looks once all who heard the same sample have had their say, so that no passing winner gets a write. */
  reconcileSoon(): void {
    if (this.isDue) return;
    this.isDue = true;
    queueMicrotask(() => {
      this.isDue = false;
      this.reconcile(this.parts.claims.isEnforced);
    });
  }

  /** Writes the winner's value even if it was there before, and even with no daemon. Resolves after that one try. */
  push(): Promise<void> {
    this.parts.claims.forget(this.point.name);
    this.retry = undefined;
    this.reconcile(true);
    return this.when(() => this.attempt === undefined);
  }

  when(isSo: () => boolean): Promise<void> {
    return isSo() ? Promise.resolve() : new Promise((resolve) => this.waiters.push({ isSo, resolve }));
  }

  /** For each sample of the output that no write of ours is in the middle of. */
  onSample(found: Value | null): void {
    const { point, lastFound, target } = this;
    const { say, notices } = this.services;
    this.lastFound = found;
    if (found === this.unconfirmed?.claim.value) this.unconfirmed = undefined;
    if (found === null || this.attempt || !wantsWrite(target)) return;
    if (target !== this.parts.claims.known(point.name)) {
      this.reconcileSoon();
      return;
    }
    const isWrong = point.write.verify && !holdsValue(point, found, target.value);
    if (isWrong && target.level === "rule") {
      this.parts.claims.forget(point.name);
      this.outputs.undone.emit({ point: point.name, claim: target });
      this.reconcileSoon();
      return;
    }
    // What can't be read back may have been lost in a gap, or with a change. The safe value does no harm twice.
    const hasMoved =
      lastFound !== undefined && found !== lastFound && found !== target.value && isResting(point, target.value);
    const isInDoubt = point.write.verify
      ? lastFound === null && target.level === "stop"
      : lastFound === null || hasMoved;
    if (isWrong || isInDoubt) this.writeAgain();
    if (!isWrong) return;
    const message = say.outputDisturbed(point.name, formatValue(found, point.unit, say), target.owner);
    notices.emit({
      event: "output.disturbed",
      point: point.name,
      alarm: target.level === "alarm" ? target.owner : undefined,
      message,
    });
  }

  /** Its device may have forgotten it. */
  reconnected(): void {
    const { name, write } = this.point;
    const { claim, untilMs = 0 } = this.unconfirmed ?? {};
    if (claim && !this.target && this.services.clock.monotonic() < untilMs) this.parts.claims.fallBack(name, claim);
    if (!this.isRight) this.retry = undefined;
    else if (this.target && (!write.verify || this.parts.plant.readBack(name) === null)) this.writeAgain();
    this.reconcileSoon();
  }

  /** While a request has the output, only a protective write goes on. */
  pauseForRequest(): Disposable {
    this.requests++;
    return {
      [Symbol.dispose]: () => {
        this.requests--;
        this.reconcileSoon();
      },
    };
  }

  /** Drops a write of its own that a request is about to overtake. */
  dropOvertakenWrite(): void {
    this.unconfirmed = undefined;
    if (this.target && !isProtective(this.target.ground)) this.abort();
  }

  halt(): void {
    this.abort();
    this.cancelTimer?.();
  }

  private reconcile(mayWrite: boolean): void {
    const { clock } = this.services;
    const winner = this.retarget();
    const isOvertaken = this.requests > 0 && winner !== undefined && !isProtective(winner.ground);
    this.cancelTimer?.();
    this.waiting = undefined;
    if (mayWrite && !this.attempt && !isOvertaken) {
      const observed = this.parts.claims.known(this.point.name)?.value;
      const action = nextAction(winner, observed, this.delays(), clock.monotonic());
      if (action.kind === "nothing") this.report(undefined);
      else if (action.kind === "write" && wantsWrite(winner)) void this.write(winner);
      else if (action.kind === "wait") {
        this.waiting = action.delay;
        const leftMs = Math.min(LONGEST_TIMER_MS, Math.ceil(action.delay.untilMs - clock.monotonic()));
        this.cancelTimer = clock.after(leftMs, () => this.reconcileSoon());
      }
    }
    for (const waiter of this.waiters.splice(0)) {
      if (waiter.isSo()) waiter.resolve();
      else this.waiters.push(waiter);
    }
  }

  /** Another controller has the output. Each time that it leaves the winner's value, that would have been written. */
  onShadowedSample(found: Value | null): void {
    const { point, lastFound = null, target } = this;
    if (found === null) return;
    this.lastFound = found;
    if (!wantsWrite(target) || !holdsValue(point, lastFound, target.value) || holdsValue(point, found, target.value))
      return;
    this.parts.claims.forget(point.name);
    this.reconcileSoon();
  }

  /** Follows a change of winner. */
  private retarget(): Claim | undefined {
    const { claims } = this.parts;
    const { point, target: old } = this;
    const winner = claims.winner(point.name);
    if (winner === old) return winner;
    this.target = winner;
    this.isRunRecorded &&= winner?.isLoopStep === true;
    this.auditRelease();
    const known = claims.known(point.name);
    if (winner && known && isMetBy(known, winner)) claims.arrived(point.name, winner);
    else if (known !== winner) claims.forget(point.name);
    if (!isRevision(point, old, winner)) {
      this.abort();
      this.failures = 0;
      this.retry = this.reportedCode = undefined;
    }
    return this.retarget();
  }

  /** The audit has the write of a claim, and for `why --at` it must have its end too. */
  private auditRelease(): void {
    const { recorded, point } = this;
    if (!recorded || this.parts.claims.at(point.name, recorded.level)?.owner === recorded.owner) return;
    this.recorded = undefined;
    const entry = { ...callerOf(recorded), operation: "release", point: point.name, level: recorded.level };
    if (this.requests === 0) void this.parts.audit.note({ ...entry, status: "done" });
  }

  private delays(): Delay[] {
    const { point, target, retry } = this;
    const delays = retry ? [retry] : [];
    if (!wantsWrite(target) || this.isRight || holdsValue(point, this.parts.plant.value(point.name), target.value))
      return delays;
    const ahead = target.level === "fallback" ? this.motorAhead(target) : undefined;
    if (ahead) delays.push(ahead);
    const limit = this.parts.limits.tooSoon(point, target.value, target.ground);
    if (!limit) return delays;
    this.fail(target, this.parts.plant.value(point.name), limit);
    return [...delays, { code: limit.code, message: limit.message, untilMs: limit.untilMs }];
  }

  /** An owner's fallbacks keep their order behind a motor's `min_on`, or its valve would shut while it runs. */
  private motorAhead({ owner }: Claim): Delay | undefined {
    const { claims } = this.parts;
    const motor = claims.fallbacksBefore(this.point.name, owner).find((name) => {
      const { point, problem } = this.outputs.reconciler(name) ?? {};
      const winner = claims.winner(name);
      return point?.write.minOnMs && !problem && winner?.level === "fallback" && !isOn(winner.value ?? true);
    });
    if (!motor || !claims.isEnforced) return undefined;
    const untilMs = this.services.clock.monotonic() + MOTOR_CHECK_MS;
    return { code: "min_on", message: this.services.say.behindMotor(motor), untilMs };
  }

  private async write(first: Claim & { value: Value }): Promise<void> {
    const { point, outputs } = this;
    const { plant, claims, limits, audit } = this.parts;
    const { say, notices, clock } = this.services;
    const attempt = new AbortController();
    const { signal } = attempt;
    const reachesDisabled = REACH_DISABLED.includes(first.ground);
    let claim = first;
    let previous = plant.value(point.name);
    this.attempt = attempt;
    try {
      const recalling = limits.recalling(point, claim.value, claim.ground);
      if (recalling) await recalling;
      if (!isProtective(claim.ground) || claim.readsFirst) {
        previous = await outputs.observe(point, signal, reachesDisabled);
        signal.throwIfAborted();
        if (wantsWrite(this.target)) claim = this.target;
        if (outputs.isNeedless(point, previous, claim.value)) {
          const entry = this.entryOf(claim, previous);
          if (!claim.readsFirst && !this.isRunRecorded)
            void audit.note({ ...entry, reason: claim.because(), status: "done", unchanged: true });
          return this.succeed(claim);
        }
      }
      const { value, ground } = claim;
      const beforeSend = () => {
        this.parts.recheck(this.point);
        this.retarget();
        signal.throwIfAborted();
        // A reload may have changed what the point takes.
        acceptValue(this.point, value, say);
        limits.check(this.point, previous, value, ground);
      };
      // A device that refuses its writes must not blind the alarms, so its retries take turns with the polls.
      const isRefusing = this.reportedCode === "device_error" || this.reportedCode === "not_verified";
      const urgency = isRefusing ? URGENCY.command : URGENCY.protective;
      const sending = outputs.send(
        point,
        value,
        { urgency, signal, beforeSend, isRestated: claim.isRestated?.() },
        reachesDisabled,
      );
      const reason = this.isRunRecorded && !isCounted(point, previous, value) ? undefined : claim.because();
      const status = await sending;
      if (reason !== undefined) {
        void audit.note({ ...this.entryOf(claim, previous), reason, status });
        const change = outputs.describe(point, previous, value);
        if (status === "done")
          notices.emit({ event: "output.set", point: point.name, message: say.outputSet(claim.owner, change) });
        else notices.emit({ event: "output.shadowed", point: point.name, message: say.shadowSet(claim.owner, change) });
      }
      if (!signal.aborted) this.succeed(claim);
    } catch (error) {
      if (error === signal.reason) return;
      const { code, message } = errorBody(error);
      if (signal.aborted)
        return void audit.note({ ...this.entryOf(claim, previous), status: ERROR_STATUS[code], code, message });
      claims.forget(point.name);
      const untilMs = error instanceof TooSoon ? error.untilMs : clock.monotonic() + backoffMs(++this.failures);
      this.retry = { code, message, untilMs };
      this.fail(claim, previous, error);
    } finally {
      if (this.attempt === attempt) this.attempt = undefined;
      this.reconcileSoon();
    }
  }

  private succeed(claim: Claim & { value: Value }): void {
    const { point, unconfirmed } = this;
    const mayBeLost =
      !point.write.verify && claim.level === "fallback" && (!isOn(claim.value) || isResting(point, claim.value));
    const untilMs = unconfirmed?.untilMs ?? this.services.clock.monotonic() + RETURN_MS;
    this.unconfirmed = mayBeLost ? { claim, untilMs } : undefined;
    this.recorded = ["interlock", "sequence", "rule"].includes(claim.level) ? claim : undefined;
    this.isRunRecorded = claim.isLoopStep === true && this.target?.isLoopStep === true;
    this.failures = 0;
    this.retry = this.reportedCode = undefined;
    this.parts.claims.arrived(this.point.name, claim);
    this.report(undefined);
  }

  private fail(claim: Claim, previous: Value | null, error: unknown): void {
    const { say, notices } = this.services;
    const { code, message } = errorBody(error);
    if (code === this.reportedCode) return;
    this.reportedCode = code;
    this.isRunRecorded = false;
    void this.parts.audit.note({ ...this.entryOf(claim, previous), status: ERROR_STATUS[code], code, message });
    // Automation that waits out a motor's minimum time is working as it should.
    if (!isProtective(claim.ground) && (code === "min_on" || code === "min_off")) {
      this.report(undefined);
      return;
    }
    const problem = say.outputFailed(claim.owner, this.point.name, message, this.parts.claims.isEnforced);
    notices.emit({ event: "output.failed", point: this.point.name, message: problem });
    this.report(problem);
  }

  /** At once the first two times, and then with the back-off of a failure. */
  private writeAgain(): void {
    const { clock, say } = this.services;
    const atMs = clock.monotonic();
    const count = atMs - this.rewrites.atMs < CALM_MS ? this.rewrites.count + 1 : 0;
    this.rewrites = { count, atMs };
    if (count > 1)
      this.retry = {
        code: "changed",
        message: say.keepsChanging(this.point.name),
        untilMs: atMs + backoffMs(count - 1),
      };
    this.parts.claims.forget(this.point.name);
    this.reconcileSoon();
  }

  private abort(): void {
    this.attempt?.abort(new Failure("cancelled", this.services.say.cancelled));
    this.attempt = undefined;
  }

  private report(problem: string | undefined): void {
    if (problem === this.problem) return;
    this.problem = problem;
    this.outputs.problemChanged.emit({ point: this.point.name, problem });
  }

  private entryOf(claim: Claim, previous: Value | null) {
    const { value, ground, level } = claim;
    return { ...callerOf(claim), operation: "write", point: this.point.name, previous, value, check: ground, level };
  }
}

/** A protective value that is there already needs no second write, unless a higher level now asks for it. */
function isMetBy(known: Claim, winner: Claim): boolean {
  const bothProtective = isProtective(known.ground) && isProtective(winner.ground);
  return bothProtective && winner.value === known.value && !outranks(winner.level, known.level);
}

/** Starting over at each new number would starve a device that is slower than the rule's input, and undo its back-off. */
function isRevision(point: WritablePoint, old: Claim | undefined, next: Claim | undefined): boolean {
  if (!wantsWrite(old) || !wantsWrite(next) || old.owner !== next.owner || old.ground !== next.ground) return false;
  const staysOn =
    typeof next.value === "number" && isOn(next.value) && isOn(old.value) && !isResting(point, next.value);
  return old.value === next.value || (old.level === "rule" && next.level === "rule" && staysOn);
}
