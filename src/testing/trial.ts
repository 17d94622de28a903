// One test, played on the real runtime with a simulated clock, disk and plant.
import { zoned } from "../base/calendar.ts";
import { type Envelope, Failure } from "../base/errors.ts";
import { en } from "../base/messages/en.ts";
import { painter } from "../base/style.ts";
import { isRecord, parseJson } from "../base/text.ts";
import type { Reader, Result } from "../conditions/expression.ts";
import { explain } from "../plant/explain.ts";
import type { Value } from "../plant/point.ts";
import type { SiteConfig } from "../runtime/config.ts";
import type { TestFailure } from "../runtime/site-tests.ts";
import { type Why, whyView } from "../runtime/why.ts";
import { SimulatedSite } from "../sim/site.ts";
import { Field } from "./field.ts";
import { type Breach, Monitor } from "./monitor.ts";
import { DaemonLink } from "./offline.ts";
import type { Step } from "./steps.ts";
import type { Test } from "./suite.ts";

/** For a start, an exit or a command. A task that is run may take longer, and goes on meanwhile. */
const WAIT_LIMIT_MS = 60_000;
const MAX_EXPLAINED = 3;
/** These refusals are of a mistake in the test, and say nothing of the site. */
const MISTAKES = ["invalid_arguments", "unknown_point", "not_found", "invalid_value", "read_only"];

export interface Outcome {
  breach?: Breach;
  failure?: TestFailure;
  /** The steps that were played, as they went: a command says whether it was refused, and a last wait is cut short. */
  played: Step[];
}

/** A history that `isRandom` loses devices and crashes at will, so its `never` excuses what no logic could prevent. */
export async function play(site: SiteConfig, test: Test, isRandom = false): Promise<Outcome> {
  // Simulated time gives the real world no turn, so what has been printed goes out now.
  await new Promise(setImmediate);
  using trial = new Trial(site, test, isRandom);
  return await trial.play();
}

class Trial {
  private readonly world: SimulatedSite;
  private readonly field: Field;
  private readonly link: DaemonLink;
  private readonly monitor: Monitor;
  private readonly reader: Reader;

  constructor(
    private readonly site: SiteConfig,
    private readonly test: Test,
    isRandom: boolean,
  ) {
    const observe: ConstructorParameters<typeof SimulatedSite>[1] = (plant, notices) => {
      plant.recorders.push((point) => this.monitor.hear(point));
      notices.on(({ event }) => {
        if (event === "estop.engaged" || event === "estop.released") this.monitor.isStopped = event === "estop.engaged";
        this.monitor.hear();
      });
    };
    const log = async (lines: string) => {
      const [fault] = lines.split("\n").filter((line) => /"event":"(?:listener|command)\.failed"/.test(line));
      if (fault) this.monitor.fault(String(Reflect.get(Object(parseJson(fault)), "error")));
    };
    const options = {
      startWallMs: test.startWallMs,
      writeMs: 0,
      neverPauses: true,
      sinks: [log],
      config: () => config,
    };
    this.world = new SimulatedSite({}, observe, options);
    this.reader = this.readerOf((name) => this.field.values.get(name));
    this.field = new Field(site.points, test, this.reader, this.world.clock);
    this.link = new DaemonLink(this.field, new Map(test.given));
    this.field.wiring = this.link;
    const config = this.link.wire(site, test);
    this.monitor = new Monitor(
      test.nevers,
      this.field,
      { reader: this.readerOf((name) => this.answerableValue(name)), whole: isRandom ? undefined : this.reader },
      this.world.clock,
    );
  }

  async play(): Promise<Outcome> {
    const { clock } = this.world;
    const loops = this.site.rules.map((rule) =>
      "goal" in rule && rule.goal.kind === "loop" ? rule.goal.everyMs : Infinity,
    );
    const played: Step[] = [];
    // First, so that at each instant the plant has moved before a loop looks at it.
    this.field.start(Math.min(...loops));
    await this.start();
    await this.pass(0);
    for (const step of this.monitor.breach ? [] : this.test.steps) {
      const fromMs = clock.monotonic();
      const { breach = this.monitor.breach, refused } = await this.perform(step);
      if (step.kind === "wait") played.push({ ...step, forMs: clock.monotonic() - fromMs });
      else played.push(step.kind === "command" ? { ...step, refused } : step);
      if (breach) return await this.failed({ line: step.line, ...breach }, played);
    }
    // What the last step has brought about must not be so either.
    await this.pass(1);
    return this.monitor.breach ? await this.failed(this.monitor.breach, played) : { played };
  }

  [Symbol.dispose](): void {
    this.link.cut();
    this.world[Symbol.dispose]();
  }

  private async perform(step: Step): Promise<{ breach?: Breach; refused?: boolean }> {
    const { field } = this;
    switch (step.kind) {
      case "expect":
        return { breach: await this.expect(step) };
      case "command":
        return await this.command(step);
      case "wait":
        await this.pass(step.forMs);
        return {};
      case "set":
        this.set(step.values);
        break;
      case "lose":
      case "restore":
        field.setLost(step.name, step.kind === "lose");
        break;
      case "restart":
        await this.restart(step);
    }
    this.monitor.hear();
    await this.pass(0);
    return {};
  }

  private set(values: ReadonlyMap<string, Value>): void {
    const { field, link } = this;
    field.set(new Map([...values].filter(([name]) => field.values.has(name))));
    for (const [name, value] of values) {
      const point = field.points.get(name);
      if (point && !field.values.has(name)) link.setVirtual(point, value);
    }
  }

  private async expect({ condition, withinMs, forMs }: Step & { kind: "expect" }): Promise<Breach | undefined> {
    const isTrue = () => condition.evaluate(this.reader) === true;
    const breach = (message: string) => ({ key: "expect", condition, points: condition.points, message });
    await this.pass(withinMs, isTrue);
    if (this.monitor.breach) return undefined;
    if (!isTrue())
      return breach(withinMs > 0 ? `This wasn't so within ${en.duration(withinMs / 1000)}:` : "This isn't so:");
    await this.pass(forMs, () => !isTrue());
    return isTrue() ? undefined : breach(`This didn't stay so for ${en.duration(forMs / 1000)}:`);
  }

  private async command({ name, given, text, refused: wanted }: Step & { kind: "command" }) {
    let reply = await this.call(name, given);
    // As a person at a terminal would.
    const approval = reply?.ok && isRecord(reply.result) && reply.result.status === "pending" && reply.result.approval;
    if (approval) reply = await this.call("approve", { approval });
    await this.pass(0);
    const error = reply?.ok === false ? reply.error : undefined;
    const refused = error !== undefined;
    const isWrong = MISTAKES.includes(error?.code ?? "");
    const isRight = typeof wanted === "string" ? error?.code === wanted : wanted === refused && !isWrong;
    if (wanted === undefined || isRight) return { refused };
    const message = error
      ? `\`${text}\` was refused as ${error.code}: ${error.message}`
      : `\`${text}\` wasn't refused.`;
    const point = Reflect.get(given, "point");
    return { refused, breach: { key: "command", points: typeof point === "string" ? [point] : [], message } };
  }

  private async restart({ how, downMs }: Step & { kind: "restart" }): Promise<void> {
    const { world, field, monitor } = this;
    if (how === "orderly") await world.finish(world.stop(), WAIT_LIMIT_MS);
    this.link.cut();
    world.kill();
    monitor.hear();
    monitor.judge();
    // With no heartbeat, a device makes the outputs that it guards safe.
    for (const point of downMs > 0 ? field.points.values() : [])
      if (point.guarded && point.write?.safe !== undefined && !field.isLost(point))
        field.values.set(point.name, point.write.safe);
    monitor.isDown = true;
    monitor.hear();
    await this.pass(downMs);
    if (monitor.breach) return;
    await this.start();
    monitor.resume();
  }

  private async start(): Promise<void> {
    if (!(await this.world.finish(this.world.start(), WAIT_LIMIT_MS)))
      throw new Failure("internal", "The site didn't start.");
  }

  private async call(name: string, given: object): Promise<Envelope | undefined> {
    return (await this.world.finish(this.world.command(name, given), WAIT_LIMIT_MS))?.result;
  }

  /** Lets time pass until it is over, or something is broken. */
  private pass(limitMs: number, isOver?: () => boolean): Promise<void> {
    const { monitor } = this;
    return this.world.pass(limitMs, () => {
      monitor.judge();
      return monitor.breach !== undefined || (isOver?.() ?? false);
    });
  }

  /** Of an output, unknown while the daemon can't reach it. */
  private answerableValue(name: string): Result | undefined {
    const { field } = this;
    const point = field.lost.size > 0 ? field.points.get(name) : undefined;
    return point?.write && field.isLost(point) ? null : field.values.get(name);
  }

  /** A computed point is worked out from `own` too. Any other that it has no value for, and all that isn't a value, comes from the daemon. */
  private readerOf(own: (point: string) => Result | undefined): Reader {
    const daemon = () => this.link.watcher;
    const formulas = new Map(
      this.site.points.flatMap(({ name, formula }) => (formula ? [[name, formula] as const] : [])),
    );
    const reader: Reader = {
      value(point) {
        const value = formulas.has(point) ? formulas.get(point)?.evaluate(reader) : own(point);
        if (value === undefined) return daemon()?.value(point) ?? null;
        return typeof value === "number" ? Math.round(value * 1e6) / 1e6 : value;
      },
      ageSeconds: (point) => daemon()?.ageSeconds(point) ?? 0,
      statistic: (...asked) => daemon()?.statistic(...asked) ?? null,
      sinceSeconds: (timer) => daemon()?.sinceSeconds(timer) ?? null,
      previous: (point) => daemon()?.previous(point) ?? null,
      isManual: (point) => daemon()?.isManual(point) ?? false,
      isActive: (alarm) => daemon()?.isActive(alarm) ?? null,
      today: () => daemon()?.today() ?? null,
    };
    return reader;
  }

  private async failed(breach: Breach, played: Step[]): Promise<Outcome> {
    const { test, site, field, reader, world } = this;
    const { condition, points, line = test.line } = breach;
    const plant = { find: (name: string) => field.points.get(name) };
    const words = condition
      ? `${breach.message} ${explain(condition, "whole", { plant, reader, say: en })}`
      : breach.message;
    const { isDown } = this.monitor;
    const message = isDown
      ? `${words}\nThe daemon was down, so only a heartbeat to the device could have prevented it.`
      : words;
    const time = zoned(world.clock.now(), site.site.timezone).toPlainDateTime().toString({ smallestUnit: "second" });
    const after_s = world.clock.monotonic() / 1000;
    const why = [];
    for (const point of points.filter((name) => !isDown && plant.find(name)?.write).slice(0, MAX_EXPLAINED)) {
      const reply = await this.call("why", { point });
      if (reply?.ok) why.push(whyView(reply.result as Why, painter(false, {})));
    }
    return { breach, played, failure: { file: test.file, line, time, after_s, message, why } };
  }
}
