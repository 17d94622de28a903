import type { Cancel } from "../../base/clock.ts";
import { Failure, messageOf } from "../../base/errors.ts";
import type { Services } from "../../base/services.ts";
import { newId } from "../../base/text.ts";
import { onAbort } from "../../base/waiting.ts";
import type { Engine } from "../engine.ts";
import { notifiersOf, runSteps, type Step, type StepHost, setsOf } from "../steps/step.ts";
import { arm, triggerInputs } from "../triggers.ts";
import type { TriggeredConfig } from "./config.ts";
import type { LoopGuard } from "./loop-guard.ts";

/** Rules that set each other off with a `wait` of a second in between are a timer, not a loop. */
const DELIBERATE_MS = 900;
/** How many firings wait for a run to end. A schedule's turn is skipped. */
const MAY_WAIT = { when: 1, alarm: 1, report: 16, every: 0, calendar: 0 };

/** Runs its steps each time its trigger fires, one run at a time. */
export class TriggeredRule {
  /** Why its last run failed. */
  problem: string | undefined;
  lastRunWallMs: number | undefined;
  private disarm: Cancel = () => {};
  private running: AbortController | undefined;
  /** The chains of what came during a run. */
  private queued: string[][] = [];

  constructor(
    readonly config: TriggeredConfig,
    private readonly loopGuard: LoopGuard,
    private readonly engine: Engine,
    private readonly services: Services,
  ) {}

  start(): void {
    const { trigger, name } = this.config;
    this.disarm = arm(trigger, this.engine, this.services, () => {
      const chain = this.loopGuard.chainOf(name);
      if (!this.running) void this.run(chain);
      else if (this.queued.length < MAY_WAIT[trigger.kind]) this.queued.push(chain);
    });
  }

  /** A run that is under way goes on, since its last step may be the one that switches something off. */
  stop(): void {
    this.disarm();
    this.queued = [];
  }

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  cancel(): void {
    this.queued = [];
    this.running?.abort(new Failure("cancelled", this.services.say.cancelled));
  }

  private async run(chain: string[]): Promise<void> {
    const { name, steps, onFailure, trigger } = this.config;
    const { say, clock, notices } = this.services;
    this.running = new AbortController();
    const { signal } = this.running;
    this.lastRunWallMs = clock.now();
    this.engine.ran?.(name);
    try {
      await this.runList(steps, chain, signal, say.ruleRan(name, trigger.source), true);
      this.problem = undefined;
    } catch (error) {
      const message = say.stepFailed(name, messageOf(error));
      const isNews = message !== this.problem;
      this.problem = message;
      if (isNews) notices.emit({ event: "rule.failed", rule: name, message });
      await this.runList(onFailure, chain, signal, message, false);
    }
    this.running = undefined;
    const queued = this.queued.shift();
    if (queued) void this.run(queued);
  }

  /** Whatever a lease has left on goes safe, unless the list came to its end with no failure. */
  private async runList(
    steps: readonly Step[],
    chain: readonly string[],
    signal: AbortSignal,
    message: string,
    endsAtFailure: boolean,
  ): Promise<void> {
    const { leases } = this.engine;
    const run = newId("s");
    const interrupt = () => leases.interrupt((lease) => lease.run === run);
    const unlisten = onAbort(signal, interrupt);
    using _ = leases.onRevoked(run, () => this.cancel());
    const failed = (error: unknown) => {
      interrupt();
      // A later step may depend on this one, as a pump does on its valve.
      if (endsAtFailure) throw error;
    };
    try {
      await runSteps(steps, { ...this.host(run, chain, signal, message), failed });
    } finally {
      unlisten();
      leases.close(run);
    }
  }

  private host(run: string, chain: readonly string[], signal: AbortSignal, message: string): Omit<StepHost, "failed"> {
    const { engine, services, loopGuard } = this;
    const { plant, watcher } = engine;
    const { name, trigger, steps } = this.config;
    let [links, busyUntilMs] = [chain, services.clock.monotonic()];
    return {
      plant,
      watcher,
      services,
      signal,
      async set(point, value, isLease) {
        if (services.clock.monotonic() - busyUntilMs >= DELIBERATE_MS) links = [name];
        if (!loopGuard.allows(links, point, value)) return;
        await engine.awaitMinimumTime?.(point, value, run, signal);
        const { error } = await engine.write(
          { point, value, step: { run, isLease } },
          { caller: { who: name, channel: "rule", role: "operator" }, signal },
        );
        busyUntilMs = services.clock.monotonic();
        if (error) throw new Failure(error.code, error.message);
      },
      log: (text) => engine.log(name, text),
      notify: (notifiers, text) =>
        services.notices.emit({
          event: "notify",
          cause: "rule",
          notify: [...notifiers],
          rule: name,
          message: text ?? message,
        }),
      diagnose(afterMs) {
        const { points: inputs = [] } = triggerInputs(trigger);
        engine.diagnose({
          kind: "rule",
          name,
          message,
          inputs,
          outputs: setsOf(steps).map(({ point }) => point),
          notifiers: notifiersOf(steps),
          afterMs,
        });
      },
    };
  }
}
