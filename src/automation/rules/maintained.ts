import { type Cancel, Wakeup } from "../../base/clock.ts";
import { messageOf } from "../../base/errors.ts";
import type { Services } from "../../base/services.ts";
import { readSetting } from "../../conditions/expression.ts";
import type { Value } from "../../plant/point.ts";
import type { Engine } from "../engine.ts";
import type { MaintainedConfig } from "./config.ts";
import { type Controller, type Decision, Delayed } from "./controller.ts";
import { Group } from "./group.ts";
import { Loop } from "./loop.ts";
import type { LoopGuard } from "./loop-guard.ts";
import { following, switching } from "./simple-goals.ts";

/** Claims the values that its goal asks for. On bad data, and while `enable_when` is false, it claims the safe ones. */
export class MaintainedRule {
  /** Why it can't work out a value. */
  problem: string | undefined;
  lastRunWallMs: number | undefined;
  private controller: Controller | undefined;
  private readonly enabled = new Delayed();
  private readonly wakeup: Wakeup;
  private unwatch: Cancel[] = [];
  /** The config in which its inputs have had their first samples. A reload may redefine them. */
  private readyIn: MaintainedConfig | undefined;
  /** It needn't hear of its own claims. */
  private isJudging = false;

  constructor(
    readonly config: MaintainedConfig,
    private readonly loopGuard: LoopGuard,
    private readonly engine: Engine,
    private readonly services: Services,
  ) {
    this.wakeup = new Wakeup(services.clock, () => this.judge());
  }

  start(): void {
    const { watcher, claims } = this.engine;
    const { inputs, points } = this.config;
    const judge = () => this.judge();
    this.controller = this.controllerOf();
    this.enabled.reset();
    this.unwatch = [watcher.watch([...inputs, { points: this.watchedOutputs }], judge)];
    // The stop lets go of its points one by one, and a group must choose among all of them.
    const judgeSoon = (point: string) => {
      if (!this.isJudging && points.includes(point)) this.wakeup.set(this.services.clock.monotonic());
    };
    if (this.watchedOutputs.length > 0) this.unwatch.push(claims.changed.on(judgeSoon));
    judge();
  }

  stop(): void {
    for (const cancel of this.unwatch.splice(0)) cancel();
    this.wakeup.cancel();
    this.controller = undefined;
    for (const point of this.config.points) this.engine.claims.release(point, "rule", this.config.name);
  }

  /** With nobody in control of it, a pump must not go on running. */
  makeSafe(why: string): void {
    const { points, name: owner } = this.config;
    for (const point of points) {
      const value = this.safeValueOf(point);
      if (value !== undefined)
        this.engine.claims.fallBack(point, { owner, channel: "rule", value, ground: "automation", because: () => why });
    }
  }

  view(): ReturnType<NonNullable<Controller["view"]>> | undefined {
    return this.controller?.view?.();
  }

  /** Why it wants what it does of that point, or nothing. */
  because(point: string): string {
    const { watcher } = this.engine;
    const { say } = this.services;
    const { inputs, enable } = this.config;
    if (this.problem) return `${this.problem} ${inputs.map((one) => watcher.explain(one)).join("; ")}`;
    if (!enable || this.enabled.value === true) return this.controller?.because(point) ?? "";
    if (watcher.evaluate(enable.when) === true) return say.inDelay(watcher.explain(enable.when));
    return say.isFalse(watcher.explain(enable.when, "unmet"));
  }

  /** A loop and a group go by their outputs too, and by who else has them. */
  private get watchedOutputs(): string[] {
    const { goal, points } = this.config;
    return goal.kind === "loop" || goal.kind === "group" ? points : [];
  }

  private controllerOf(): Controller {
    const { engine, services } = this;
    const { name, points, goal } = this.config;
    const [point = ""] = points;
    switch (goal.kind) {
      case "switch":
        return switching(goal, engine, services);
      case "follow":
        return following(goal, point, engine, services);
      case "loop":
        return new Loop({ name, point, goal }, engine, services);
      case "group":
        return new Group({ name, points, goal }, engine, services);
    }
  }

  private judge(): void {
    if (!this.controller || this.isJudging) return;
    this.isJudging = true;
    try {
      this.readyIn = this.readyIn === this.config || this.hasFirstSamples() ? this.config : undefined;
      if (this.readyIn) this.claimAll(this.decide(this.controller));
      else this.claimAsPending();
    } finally {
      this.isJudging = false;
    }
  }

  private hasFirstSamples(): boolean {
    const { plant, watcher } = this.engine;
    const isSeen = (point: string) => plant.wasSampled(point) || !plant.point(point).write?.verify;
    return this.config.inputs.every((input) => watcher.isReady(input)) && this.watchedOutputs.every(isSeen);
  }

  /** Or a write would be answered `done`, and undone at the first poll. */
  private claimAsPending(): void {
    const { claims } = this.engine;
    const { name: owner, points } = this.config;
    for (const point of points.filter((one) => !claims.at(one, "rule"))) {
      const pending = { value: this.safeValueOf(point), ground: "automation", isPending: true } as const;
      claims.set(point, { level: "rule", owner, channel: "rule", ...pending, because: () => this.because(point) });
    }
  }

  private claimAll({ values, dueMs = Infinity, isLoopStep }: Decision): void {
    const { points } = this.config;
    this.wakeup.set(Math.min(dueMs, this.enabled.dueMs ?? Infinity));
    // A claim that makes it loop or fight stops the rule.
    for (let at = 0; at < points.length && this.controller; at++) this.claim(points[at] ?? "", values[at], isLoopStep);
  }

  private decide(controller: Controller): Decision {
    const { say, clock } = this.services;
    const { name, points } = this.config;
    const nowMs = clock.monotonic();
    const isEnabled = this.isEnabled(nowMs);
    this.problem = undefined;
    if (isEnabled === undefined) return { values: [] };
    try {
      const decision = isEnabled ? controller.decide(nowMs) : null;
      if (decision) return decision;
      if (isEnabled !== false) this.problem = say.ruleBlind(name);
    } catch (error) {
      this.problem = say.stepFailed(name, messageOf(error));
    }
    controller.rest?.();
    return { values: points.map((point) => this.safeValueOf(point)) };
  }

  /** Null on bad data. Undefined while a first delay runs, during which the outputs stay as they were found. */
  private isEnabled(nowMs: number): boolean | null | undefined {
    const { watcher } = this.engine;
    const { enable } = this.config;
    if (!enable) return true;
    const wish = watcher.evaluate(enable.when);
    const delayMs = readSetting(wish ? enable.delays.onMs : enable.delays.offMs, watcher);
    if (wish !== null && delayMs !== null) return this.enabled.update(wish === true, delayMs, nowMs);
    this.enabled.update(false, 0, nowMs);
    return null;
  }

  private claim(point: string, value: Value | undefined, isLoopStep: boolean | undefined): void {
    const { claims } = this.engine;
    const { name: owner } = this.config;
    const ground = this.problem ? "bad_data" : "automation";
    if (value === undefined) {
      if (claims.winner(point)) claims.release(point, "rule", owner);
      return;
    }
    const standing = claims.settled(point, "rule");
    if (standing?.value === value && standing.ground === ground && standing.isLoopStep === isLoopStep) return;
    // A loop's output is meant to come back to it.
    const chain = isLoopStep ? [owner] : this.loopGuard.chainOf(owner);
    if (!this.loopGuard.allows(chain, point, value)) return;
    this.lastRunWallMs = this.services.clock.now();
    claims.set(point, {
      level: "rule",
      owner,
      channel: "rule",
      value,
      ground,
      isLoopStep,
      isRestated: () => this.isRestated,
      because: () => this.because(point),
    });
  }

  /** A switch and a group go by the state of their outputs, and so does a rule that reads its own. */
  private get isRestated(): boolean {
    const { goal, inputs, points } = this.config;
    const readsOwn = () => inputs.some((input) => input.points.some((point) => points.includes(point)));
    return goal.kind === "loop" || (goal.kind === "follow" && !readsOwn());
  }

  /** A switch that a loop or a group drives must not stay on for want of a `safe`. */
  private safeValueOf(name: string): Value | undefined {
    const point = this.engine.plant.find(name);
    const isDriven = this.watchedOutputs.length > 0 && point?.shape.kind === "boolean";
    return point?.write?.safe ?? (isDriven ? false : undefined);
  }
}
