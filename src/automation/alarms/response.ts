import * as z from "zod";
import { Failure, messageOf } from "../../base/errors.ts";
import { type Notice, SEVERITIES } from "../../base/events.ts";
import { messageIn } from "../../base/messages/phrase.ts";
import type { Caller } from "../../base/operation.ts";
import type { Services } from "../../base/services.ts";
import { scalar } from "../../config/fields.ts";
import type { Value } from "../../plant/point.ts";
import { isPulse } from "../../plant/values.ts";
import type { Engine } from "../engine.ts";
import { notifiersOf, runSteps, type Step, type StepHost, setsOf } from "../steps/step.ts";
import { type AlarmConfig, stepsOf } from "./config.ts";
import { type Outline, outline, outlineOf, placeIn } from "./outline.ts";

/** The step of a list that is under way, and the list as it was. */
const place = z.object({ step: z.number(), outline });
type Place = z.output<typeof place>;

export const holds = z.array(z.tuple([z.string(), scalar]));

/** How far an alarm's steps have got. Its own place is that of `on_raise`. */
export const progress = place.extend({
  /** The place of its raise among all alarms'. */
  order: z.number(),
  holds,
  /** Of each level that has begun. */
  escalations: z.array(place).default([]),
});
export type Progress = z.output<typeof progress>;

export interface OwningAlarm {
  config: AlarmConfig;
  /** Sends a notice of the alarm's, unless it is shelved or folded. */
  emit(notice: Notice): void;
  noticeOf(list: number): Notice;
  save(): void;
  /** While it is kept active, a start would run its `on_clear` anyway. */
  readonly record: { readonly isKeptActive: boolean; clearsTo(point: string): unknown };
}

/** Runs one alarm's steps, and states the claims that they make. List 0 is `on_raise`, and each escalation comes after. */
export class Response {
  /** Set while the alarm is active. */
  progress: Progress | undefined;
  private running = new AbortController();
  /** After a restart its holds keep others out, but nothing is written or run until it has been judged. */
  private isPending = false;
  /** Its steps or its points have changed since those holds, so until then it keeps others from all that it may set. */
  private isOutdated = false;
  private claimed: string[] = [];

  constructor(
    private readonly alarm: OwningAlarm,
    private readonly engine: Engine,
    private readonly services: Services,
  ) {}

  restore(kept: Progress): void {
    this.progress = kept;
    this.isPending = true;
    this.isOutdated =
      kept.outline.print !== this.alarm.config.outline.print || this.currentHolds().length < kept.holds.length;
    for (let list = 0; list <= kept.escalations.length; list++) this.engine.leases.renew(runOf(kept, list));
    // A chattering alarm leaves its run-on's leases on disk. Its holds have those points now.
    for (const [point] of kept.holds) this.engine.leases.close(this.clearRun, point);
    this.claimHolds();
  }

  raise(order: number): void {
    const { outline } = this.alarm.config;
    this.cancel();
    this.dropStarts();
    this.progress = { order, holds: [], step: 0, outline, escalations: [] };
    this.run(this.progress, 0, false);
    this.interruptClearing();
  }

  escalate(level: number): void {
    const { progress } = this;
    const { outline } = this.alarm.config.escalations[level - 1] ?? {};
    if (!progress || !outline) return;
    progress.escalations[level - 1] = { step: 0, outline };
    this.run(progress, level, false);
  }

  /** After a restart or a reload. */
  resume(): void {
    const { progress, isPending } = this;
    if (!progress) return;
    const lists = this.listsOf(progress);
    const isEdited = lists.some(({ place, outline }) => place.outline.print !== outline.print);
    this.isPending = false;
    if (isEdited) this.applyEdits(progress);
    this.claimHolds();
    if (isPending || isEdited) for (const list of lists.keys()) this.run(progress, list, true);
  }

  /** Lets go of the holds. With a notice, it has cleared, and `on_clear` runs. */
  end(notice?: Notice): void {
    const { onClear } = this.alarm.config;
    const { leases } = this.engine;
    const { progress, claimed } = this;
    this.cancel();
    this.progress = undefined;
    this.isPending = false;
    this.claimHolds();
    const next = notice ? setsOf(onClear).map(({ point }) => point) : [];
    const isOwn = ({ run }: { run: string }) => progress !== undefined && run.startsWith(runOf(progress, ""));
    leases.interrupt((lease) => isOwn(lease) && next.includes(lease.point), { isTakenOver: true });
    leases.interrupt(isOwn);
    this.interruptClearing();
    if (!notice) {
      this.dropStarts();
      return;
    }
    // What it held is now left to a step that comes after a wait, which makes it a lease.
    const waitsAt = onClear.findIndex(({ waits }) => waits);
    const later = waitsAt < 0 ? [] : setsOf(onClear.slice(waitsAt));
    for (const point of claimed)
      if (later.some((set) => set.point === point)) this.recordLease(this.clearRun, point, false);
    const host = this.host(notice, (...set) => this.setOnClear(...set));
    this.runList(onClear, this.clearRun, host);
  }

  /** Ends an `on_clear` that is under way. */
  cancelClearing(): void {
    if (this.progress) return;
    this.cancel();
    this.interruptClearing();
  }

  /** Its steps go no further, and what it holds stays. */
  halt(): void {
    this.cancel();
    this.interruptClearing();
  }

  /** Another alarm takes its state over. */
  withdraw(): void {
    this.progress = undefined;
    this.claimHolds();
  }

  private cancel(): void {
    this.running.abort(new Failure("cancelled", this.services.say.cancelled));
    this.running = new AbortController();
  }

  private get caller(): Caller {
    return { who: this.alarm.config.name, channel: "alarm", role: "operator" };
  }

  private get clearRun(): string {
    return `on_clear:${this.alarm.config.name}`;
  }

  /** What its `on_clear` has set, and that still waits, has lost its reason. */
  private dropStarts(): void {
    const { name, onClear } = this.alarm.config;
    for (const { point } of setsOf(onClear)) this.engine.claims.dropUnsafeFallback(point, name);
  }

  private interruptClearing(): void {
    this.engine.leases.interrupt(({ run }) => run === this.clearRun, { comesAgain: this.alarm.record.isKeptActive });
  }

  /** Those that have begun, each with its steps as they are now. */
  private listsOf(progress: Progress): { place: Place; outline: Outline; steps: readonly Step[] }[] {
    const { outline, onRaise, escalations } = this.alarm.config;
    const removed = { outline: outlineOf([], []), steps: [] };
    const levels = progress.escalations.map((place, at) => ({ place, ...(escalations[at] ?? removed) }));
    return [{ place: progress, outline, steps: onRaise }, ...levels];
  }

  /** Its steps were edited. Of those that are past, only the ones whose values have changed have an effect, and at once. */
  private applyEdits(progress: Progress): void {
    const { plant } = this.engine;
    const lists = this.listsOf(progress);
    const changed = new Set<string>();
    for (const { place, outline } of lists) {
      const before = new Map(Object.entries(place.outline.sets).map(([point, print]) => [plant.renamed(point), print]));
      for (const point of [...before.keys(), ...Object.keys(outline.sets)])
        if (before.get(point) !== outline.sets[point]) changed.add(point);
    }
    const holds = new Map(this.currentHolds().filter(([point]) => !changed.has(point)));
    const set = (point: string, value: Value) => {
      if (changed.has(point) && !isPulse(plant.point(point), value)) holds.set(point, value);
    };
    this.cancel();
    const host = {
      ...this.host(this.alarm.noticeOf(0), set),
      log() {},
      notify() {},
      diagnose() {},
      failed() {},
      skipsWaits: true,
    };
    for (const { place, outline, steps } of lists) {
      if (place.outline.print !== outline.print)
        place.step = Math.min(steps.length, placeIn(outline, place.outline, place.step));
      place.outline = outline;
      void runSteps(steps.slice(0, place.step), host);
    }
    progress.holds = [...holds];
  }

  /** If it `isResumed`, it may be going over steps a second time up to its next wait, so pulses are left out there. */
  private run(progress: Progress, list: number, isResumed: boolean): void {
    const { place = progress, steps = [] } = this.listsOf(progress)[list] ?? {};
    const repeatsUntil = isResumed ? (place.outline.waits.find((index) => index >= place.step) ?? Infinity) : -1;
    const run = runOf(progress, list);
    if (isResumed) this.recordLeasesAgain(progress, run, steps, place.step);
    const set: StepHost["set"] = (point, value, isLease) => {
      if (!isPulse(this.engine.plant.point(point), value)) this.hold(progress, run, point, value, isLease);
      else if (place.step > repeatsUntil) this.pulse(point, value, true);
    };
    this.runList(steps, run, this.host(this.alarm.noticeOf(list), set), place.step, (step) => {
      place.step = step;
      this.alarm.save();
    });
  }

  /** A full disk may have kept an earlier place than the leases' file did, and with it a hold whose lease was closed. */
  private recordLeasesAgain(progress: Progress, run: string, steps: readonly Step[], from: number): void {
    const isSetIn = (part: readonly Step[], point: string) => setsOf(part).some((set) => set.point === point);
    for (const [point] of progress.holds)
      if (isSetIn(steps.slice(0, from), point) && isSetIn(steps.slice(from), point)) this.recordLease(run, point, true);
  }

  /** A lease that is still open at the end has lost its closing step to a branch, or to a failure. */
  private runList(
    steps: readonly Step[],
    run: string,
    host: StepHost,
    from = 0,
    reached?: (step: number) => void,
  ): void {
    const { leases } = this.engine;
    let hasFailed = false;
    const failed = (error: unknown) => {
      hasFailed = true;
      host.failed(error);
    };
    const listener = leases.onRevoked(run, () => this.cancel());
    const running = runSteps(steps, { ...host, failed }, from, (step) => {
      reached?.(step);
      if (step < steps.length) return;
      if (hasFailed) leases.interrupt((lease) => lease.run === run);
      else leases.close(run);
    });
    void Promise.resolve(running).finally(() => listener[Symbol.dispose]());
  }

  private host(notice: Notice, set: StepHost["set"]): StepHost {
    const { engine, services, alarm } = this;
    const { plant, watcher } = engine;
    const { name, severity, runbook, condition, onRaise } = alarm.config;
    return {
      plant,
      watcher,
      services,
      set,
      signal: this.running.signal,
      log: (text) => engine.log(name, text),
      notify: (notifiers, text) =>
        alarm.emit({
          event: "notify",
          cause: notice.event,
          notify: [...notifiers],
          alarm: name,
          severity,
          message: text ?? notice.message,
        }),
      diagnose: (afterMs) => {
        const subject = {
          kind: "alarm",
          name,
          message: notice.message,
          runbook: runbook?.({ plant, watcher, services }),
          inputs: condition.points,
        } as const;
        const outputs = setsOf(stepsOf(alarm.config)).map(({ point }) => point);
        engine.diagnose({ ...subject, outputs, notifiers: notifiersOf(onRaise), afterMs });
      },
      // The steps after it may be the ones that protect the plant, so they go on.
      failed: (error) =>
        alarm.emit({
          event: "alarm.step_failed",
          alarm: name,
          message: services.say.stepFailed(name, messageOf(error)),
        }),
    };
  }

  private hold(progress: Progress, run: string, point: string, value: Value, isLease: boolean): void {
    const { claims, leases } = this.engine;
    progress.holds = [...progress.holds.filter(([name]) => name !== point), [point, value]];
    this.claimHolds();
    if (isLease) this.recordLease(run, point, true);
    // The alarm may clear before the closing value has had its turn.
    else if (leases.has(run, point)) this.closeWith(run, point, value);
    if (claims.winner(point)?.owner !== this.caller.who) this.engine.noteKeptOut(point, value, this.caller);
    this.alarm.save();
  }

  private setOnClear(point: string, value: Value, isLease: boolean): void {
    const { plant, claims, leases } = this.engine;
    const { clearRun: run, caller } = this;
    const { signal } = this.running;
    if (isPulse(plant.point(point), value)) {
      this.pulse(point, value, false);
      return;
    }
    if (!isLease) {
      this.closeWith(run, point, value);
      return;
    }
    const leased = claims.at(point, "sequence");
    const isOthers = leased !== undefined && leased.owner !== caller.who;
    if (isOthers || claims.above(point, "sequence")) {
      this.engine.noteKeptOut(point, value, caller);
      return;
    }
    // The steps after it don't wait for the disk, and its value does.
    leases.take({ run, point, owner: caller.who, channel: caller.channel }).then(
      () => signal.aborted || leases.claim(run, point, value, false),
      (error) => {
        leases.interrupt((lease) => lease.run === run && lease.point === point);
        const { say } = this.services;
        const message = say.stepFailed(caller.who, say.notRecorded(messageIn(say, error)));
        this.alarm.emit({ event: "alarm.step_failed", alarm: caller.who, message });
      },
    );
  }

  private closeWith(run: string, point: string, value: Value): void {
    const { who: owner, channel } = this.caller;
    this.engine.leases.close(run, point);
    const because = () => this.services.say.becauseStep(owner);
    this.engine.claims.fallBack(point, {
      owner,
      channel,
      value,
      ground: "automation",
      because,
      isRestated: () => this.alarm.record.isKeptActive,
    });
  }

  /** A lease on a value that has left already, and so can't wait for the disk. */
  private recordLease(run: string, point: string, isHeld: boolean): void {
    const { who: owner, channel } = this.caller;
    this.engine.leases.take({ run, point, owner, channel, isHeld }, true).catch(() => {});
  }

  private pulse(point: string, value: Value, isProtective: boolean): void {
    const { engine, caller } = this;
    const call = { caller, signal: new AbortController().signal };
    void engine.write({ point, value, isProtective }, call).then(({ status, message }) => {
      if (status !== "refused" && status !== "done")
        engine.pulseFailed(point, this.services.say.outputFailed(caller.who, point, message, false));
    });
  }

  private currentHolds(): Progress["holds"] {
    const { plant } = this.engine;
    const renamed = this.progress?.holds.map(([point, value]): [string, Value] => [plant.renamed(point), value]);
    return renamed?.filter(([point]) => plant.find(point)?.write) ?? [];
  }

  private claimHolds(): void {
    const { claims, watcher } = this.engine;
    const { progress, isPending } = this;
    const { name: owner, severity } = this.alarm.config;
    const holds = this.currentHolds();
    const because = () => watcher.explain(this.alarm.config.condition);
    const claim = { level: "alarm", ground: "hold", owner, channel: "alarm", because, isPending } as const;
    const reserved = progress && isPending && this.isOutdated ? setsOf(stepsOf(this.alarm.config)) : [];
    const wanted = new Map<string, Value | undefined>();
    for (const { point } of reserved) wanted.set(point, undefined);
    for (const [point, value] of holds) wanted.set(point, value);
    for (const point of this.claimed) if (!wanted.has(point)) claims.release(point, "alarm", owner);
    for (const [point, value] of wanted)
      claims.set(point, {
        ...claim,
        value,
        isRestated: () => this.alarm.record.clearsTo(point) !== undefined,
        severity: SEVERITIES.indexOf(severity),
        order: progress?.order,
      });
    this.claimed = [...wanted.keys()];
    if (progress) progress.holds = holds;
  }
}

/** By the raise's place, which a rename leaves as it is. */
function runOf({ order }: Progress, list: number | ""): string {
  return `raise:${order}:${list}`;
}
