import type { AlarmView } from "../../automation/alarms/alarm.ts";
import type { Envelope } from "../../base/errors.ts";
import { isRecord } from "../../base/text.ts";
import type { StoredEvent } from "../../outbox/outbox.ts";
import type { JobView } from "../../tasks/jobs/job.ts";
import { Dice } from "../dice.ts";
import { SimulatedSite } from "../site.ts";
import { untoldOrRepeated } from "./events.ts";
import { Field } from "./field.ts";
import type { Fact } from "./knowledge.ts";
import { Model, type Violation } from "./model.ts";
import {
  type Edition,
  filesOf,
  type Happening,
  LEVELS,
  SETPOINT,
  type Site,
  stemOf,
  type TimedHappening,
  VALUES,
} from "./plan.ts";

const TICK_MS = 250;
/** What failed to be saved is tried again within this time. */
const DISK_RETRY_MS = 5200;
const LIMITS_MS = { start: 20_000, exit: 5000, command: 60_000 };
/** After the last fault: the least time, which outlasts every wait and delay that is drawn, and the most. */
const SETTLING = { leastMs: 7000, stepMs: 3000, mostMs: 60_000 };
/** Pauses that are longer together may make values stale. */
const EXCUSED_PAUSES_MS = 4500;

export interface Outcome {
  violation: Violation | undefined;
  writes: number;
}

/** Plays one history on one site. `tell` gets a line for each thing that happens. */
export async function play(
  site: Site,
  history: readonly TimedHappening[],
  seed: number,
  tell?: (line: string) => void,
): Promise<Outcome> {
  using trial = new Trial(site, seed, tell);
  await trial.run(history);
  return { violation: trial.model.violation, writes: trial.model.judged };
}

class Trial {
  readonly model: Model;
  private readonly world: SimulatedSite;
  private readonly field: Field;
  private edition: Edition = { names: {}, isNarrowed: false };
  /** By stem: the names that the daemon last ran with. */
  private readonly names = new Map<string, string>();
  private renames = 0;
  private backup: { edition: Edition; locked: [key: string, Fact][] } | undefined;
  private areEventsWhole = true;
  private diskFaultEndsAtMs = 0;
  private unsavedUntilMs = 0;
  private pausedMs = 0;
  private wokeAtMs = -Infinity;
  /** By name: the last `disable` or `enable`, whose reply alone says how things stand. */
  private readonly lastSwitch = new Map<string, object>();

  constructor(
    private readonly site: Site,
    seed: number,
    private readonly teller: ((line: string) => void) | undefined,
  ) {
    this.world = new SimulatedSite(filesOf(site, this.edition), (plant, notices) => {
      const { process } = this.world;
      plant.recorders.push((name, value) => process.isAlive && this.sampled(name, value));
      notices.on((notice) => {
        if (!process.isAlive) return;
        this.tell(`  ${notice.event}: ${notice.message}`);
        this.model.heard(notice);
      });
    });
    const { clock, buses } = this.world;
    this.field = new Field(site, new Dice(-seed), clock);
    this.model = new Model(site, this.field, clock);
    this.field.onWrite = (output, value, arrives) => {
      this.tell(`  WRITE o${output} = ${value}${arrives ? "" : ", in vain"}`);
      this.model.sent(output, value, arrives);
    };
    buses.set(site.framing === "rtu" ? "/simulated" : "127.0.0.1:1", this.field.bus);
  }

  async run(history: readonly TimedHappening[]): Promise<void> {
    await this.start();
    for (const { afterMs, ...happening } of history) {
      await this.pass(afterMs);
      if (this.model.violation) return;
      this.tell(JSON.stringify(happening));
      await this.happen(happening);
    }
    await this.settle();
  }

  [Symbol.dispose](): void {
    this.world[Symbol.dispose]();
  }

  private get nowMs(): number {
    return this.world.clock.monotonic();
  }

  private async happen(happening: Happening): Promise<void> {
    const { field, model, site } = this;
    switch (happening.kind) {
      case "input":
        return field.setInput(happening.input, LEVELS[happening.level]);
      case "outside":
        // Nothing can notice that of an output which isn't read back.
        return site.outputs[happening.output]?.verify ? this.changeOutside(happening.output) : undefined;
      case "reboot":
      case "silent":
      case "noisy":
      case "refusing":
        field.fail(happening.unit, happening.kind, happening.forMs);
        for (const [at, { unit }] of site.outputs.entries())
          if (happening.kind === "reboot" && unit === happening.unit) this.changeOutside(at);
        return model.interrupted();
      case "disk":
        return this.failDisk(happening.condition, happening.forMs);
      case "pause":
        return this.pause(happening.forMs);
      case "crash":
      case "restart":
      case "restore":
        return await this.restart(happening);
      case "backup":
        return this.backUp();
      case "write": {
        const { output, value, override } = happening;
        return void this.command("write", { point: this.nameOf(`o${output}`), value, override }).then(
          model.asked(output, value, override),
        );
      }
      case "manual":
      case "auto":
        return void this.setManual(`o${happening.output}`, happening.kind === "manual");
      case "estop":
      case "estop-release":
        return void this.setStop(happening.kind === "estop");
      case "disable":
      case "enable":
        return void this.setDisabled(happening.name, happening.kind === "disable");
      case "reset":
        return void this.reset(happening.name);
      case "tasks-run":
        return void this.command("tasks-run", { name: happening.name });
      case "setpoint": {
        const wasWorking = this.isDatabaseWorking;
        const reply = await this.finish(
          this.command("write", { point: this.nameOf("aim"), value: SETPOINT.written }),
          "command",
        );
        model.isSetpointKept ||= reply?.ok === true && wasWorking && this.isDatabaseWorking;
        return;
      }
      case "narrow":
        return await this.reload({ ...this.edition, isNarrowed: true });
      case "reload":
        return await this.reload(this.edition);
      case "rename": {
        const { name: stem, saysWas } = happening;
        const renamed = { name: `${stem}_${++this.renames}`, was: saysWas ? this.nameOf(stem) : undefined };
        // `was` names one step back, and a second can come before the disk has the first.
        if (stem === "aim" && this.edition.names.aim) model.isSetpointKept = false;
        return await this.reload({ ...this.edition, names: { ...this.edition.names, [stem]: renamed } });
      }
    }
  }

  private get isDatabaseWorking(): boolean {
    return this.world.disk.condition === "good" && this.world.disk.damage === undefined;
  }

  private changeOutside(output: number): void {
    this.model.changedOutside(output);
    this.field.setOutput(output, VALUES.outside);
  }

  private failDisk(condition: "full" | "read_only", forMs: number): void {
    const { disk, clock } = this.world;
    disk.condition = condition;
    this.diskFaultEndsAtMs = this.nowMs + forMs;
    if (condition === "read_only")
      this.unsavedUntilMs = Math.max(this.unsavedUntilMs, this.nowMs + forMs + DISK_RETRY_MS);
    clock.after(forMs, () => {
      if (this.nowMs >= this.diskFaultEndsAtMs) disk.condition = "good";
    });
  }

  private pause(forMs: number): void {
    if (this.world.process.isPaused) return;
    this.pausedMs = forMs + (this.nowMs < this.wokeAtMs + 5000 ? this.pausedMs : 0);
    if (this.pausedMs > EXCUSED_PAUSES_MS)
      for (let unit = 0; unit < this.site.units; unit++) this.field.doubt(unit, forMs);
    if (this.nowMs < this.unsavedUntilMs) this.unsavedUntilMs += forMs;
    this.wokeAtMs = this.nowMs + forMs;
    this.model.interrupted();
    this.world.process.pause(forMs);
  }

  private async restart({ kind, downMs, damage }: Extract<Happening, { downMs: number }>): Promise<void> {
    const { world, model } = this;
    const { files } = world.disk;
    if (kind !== "crash") {
      await this.pass(Math.max(0, this.wokeAtMs - this.nowMs) + 1);
      model.exiting();
      await this.finish(world.stop(), "exit");
      model.exited();
    }
    world.kill();
    model.died();
    this.wokeAtMs = Math.min(this.wokeAtMs, this.nowMs);
    if (kind === "restore") this.restore();
    this.areEventsWhole &&= damage === undefined;
    world.disk.damage = damage === "lock-outs" ? undefined : damage;
    if (world.disk.damage) model.isSetpointKept = false;
    const lockouts = [...files.keys()].find((path) => path.includes("lockouts"));
    if (damage === "lock-outs" && lockouts) {
      files.set(lockouts, "garbage");
      model.known.loseLockouts();
      model.known.set("stop", "", true);
    }
    await this.pass(downMs);
    await this.start();
  }

  private backUp(): void {
    if (!this.isDatabaseWorking || !this.world.backUp()) return;
    // What is yet to reach the disk may still be the other way there.
    const locked = [...this.model.known.facts].filter(
      ([key, fact]) => /^(?:stop|manual|disabled|latched) /.test(key) && (fact.may || !fact.isOnDisk),
    );
    this.backup = { edition: this.edition, locked };
  }

  /** What is locked now must stay so. What the backup has locked may be so again. */
  private restore(): void {
    const { backup, model } = this;
    if (backup?.edition !== this.edition || !this.isDatabaseWorking) return;
    this.world.restore();
    model.isSetpointKept = false;
    for (const [key, fact] of backup.locked) {
      fact.isSure &&= fact.value;
      if (key.startsWith("disabled u")) this.field.setOutOfService(Number(key.replace(/\D/g, "")), true);
    }
  }

  private async checkEvents(active: ReadonlySet<string>): Promise<void> {
    const ask = (name: string, limit: number) => this.finish(this.world.command(name, { limit }), "command");
    const [events, jobs] = [await ask("events", 1000), await ask("tasks-log", 200)];
    if (!events?.ok || !jobs?.ok) return;
    const wrong = untoldOrRepeated(events.result as StoredEvent[], jobs.result as JobView[], active, this.model.known);
    this.model.must(wrong === undefined, "each change is told once", wrong ?? "");
  }

  /** Whatever a crash has left in doubt is then commanded once more, as an operator would. */
  private async start(): Promise<void> {
    const { world } = this;
    const { known } = this.model;
    this.expectRenames();
    const starting = world.start();
    const { process } = world;
    const tick = () => {
      if (this.nowMs > this.wokeAtMs + TICK_MS) this.model.tick(this.nowMs >= this.unsavedUntilMs);
      process.after(TICK_MS, tick);
    };
    process.after(TICK_MS, tick);
    await this.finish(starting, "start");
    await this.look();
    for (const [key, { isSure, value }] of [...known.facts]) {
      const [subject, stem = ""] = key.split(" ");
      if (isSure) continue;
      if (subject === "stop") await this.finish(this.setStop(value), "command");
      if (subject === "manual") await this.finish(this.setManual(stem, value), "command");
      if (subject === "disabled") await this.finish(this.setDisabled(stem, value), "command");
    }
  }

  private async reload(edition: Edition): Promise<void> {
    if (edition !== this.edition) this.world.files = filesOf(this.site, edition);
    this.edition = edition;
    await this.pass(Math.max(0, this.wokeAtMs - this.nowMs));
    this.expectRenames();
    await this.finish(this.command("reload", {}), "command");
    // The reload may have switched it once more under its old name.
    for (const [stem, { name, was }] of Object.entries(this.edition.names))
      if (name !== this.nameOf(stem) && was !== this.nameOf(stem)) this.model.forgetSwitching(stem);
    await this.look();
  }

  private expectRenames(): void {
    for (const [stem, { name, was }] of Object.entries(this.edition.names))
      if (name !== this.nameOf(stem)) this.model.renaming(stem, was === this.nameOf(stem));
  }

  /** Asks for the alarms, and gives the stems of those that are active. */
  private async look(): Promise<Set<string>> {
    const { known } = this.model;
    const { points = [], alarms = [], rules = [] } = this.world.runtime?.config ?? {};
    for (const { name } of [...points, ...alarms, ...rules]) this.names.set(stemOf(name), name);
    const reply = await this.finish(this.world.command("alarms", {}), "command");
    const views = (reply?.ok ? reply.result : []) as AlarmView[];
    for (const { name, active, latched } of views) {
      const stem = stemOf(name);
      if (name.includes(":")) {
        known.raised.add(stem);
        continue;
      }
      this.model.must(latched || !known.fact("latched", stem).is, "a lock-out lasts", `${name} isn't latched`);
      if (!known.fact("latched", stem).isSure) known.set("latched", stem, latched);
      known.set("active", stem, active);
    }
    return new Set(views.filter(({ active }) => active).map(({ name }) => stemOf(name)));
  }

  private async setStop(isEngaged: boolean): Promise<void> {
    const { known } = this.model;
    const reply = await this.command(isEngaged ? "estop" : "estop-release", {});
    if (!known.fact("stop").isSure) known.set("stop", "", isEngaged || !reply.ok);
  }

  private async setManual(stem: string, isTaken: boolean): Promise<void> {
    const { known } = this.model;
    const reply = await this.command(isTaken ? "manual" : "auto", { point: this.nameOf(stem) });
    if (reply.ok && !known.fact("manual", stem).isSure) known.set("manual", stem, isTaken);
  }

  private async setDisabled(stem: string, isDisabled: boolean): Promise<void> {
    const { model, field } = this;
    const turn = {};
    const unit = stem.startsWith("u") ? Number(stem.slice(1)) : -1;
    this.lastSwitch.set(stem, turn);
    model.startsOver(stem);
    model.interrupted();
    model.known.set("disabled", stem, isDisabled, false);
    field.setOutOfService(unit, true);
    const reply = await this.command(isDisabled ? "disable" : "enable", { name: this.nameOf(stem) });
    if (!reply.ok || this.lastSwitch.get(stem) !== turn) return;
    model.startsOver(stem);
    model.known.set("disabled", stem, isDisabled);
    if (isRecord(reply.result) && reply.result.unsaved === undefined) model.known.fact("disabled", stem).age = Infinity;
    field.setOutOfService(unit, isDisabled);
  }

  private async reset(stem: string): Promise<void> {
    this.model.known.set("latched", stem, false, false);
    await this.command("reset", { alarm: this.nameOf(stem) });
  }

  private async settle(): Promise<void> {
    const { model } = this;
    await this.pass(Math.max(this.nowMs, this.field.faultsEndAtMs, this.diskFaultEndsAtMs, this.wokeAtMs) - this.nowMs);
    await this.pass(SETTLING.leastMs);
    const givesUpAtMs = this.nowMs + SETTLING.mostMs;
    while (!model.violation) {
      const active = await this.look();
      const wrong = model.unsettled(active);
      if (!wrong) return this.areEventsWhole && this.renames === 0 ? await this.checkEvents(active) : undefined;
      model.must(this.nowMs < givesUpAtMs, wrong.promise, wrong.details);
      await this.pass(SETTLING.stepMs);
    }
  }

  private sampled(name: string, value: Parameters<Model["sampled"]>[1]): void {
    if (this.teller && this.model.known.reading(stemOf(name)) !== value) this.tell(`  ${name} reads ${value}`);
    this.model.sampled(name, value);
  }

  private async command(name: string, given: object): Promise<Envelope> {
    const reply = await this.world.command(name, given);
    this.tell(`  ${name} is answered: ${reply.ok ? "ok" : reply.error.message}`);
    this.model.must(
      reply.ok || reply.error.code !== "internal",
      "no command crashes",
      `${name}: ${reply.ok || reply.error.message}`,
    );
    return reply;
  }

  private pass(ms: number): Promise<void> {
    return this.world.pass(ms, () => this.model.violation !== undefined);
  }

  private async finish<T>(work: Promise<T>, kind: keyof typeof LIMITS_MS): Promise<T | undefined> {
    const outcome = await this.world.finish(work, LIMITS_MS[kind]);
    this.model.must(outcome, "nothing hangs", `a ${kind} took over ${LIMITS_MS[kind]} ms`);
    return outcome?.result;
  }

  private nameOf(stem: string): string {
    return this.names.get(stem) ?? stem;
  }

  private tell(line: string): void {
    this.teller?.(`${(this.nowMs / 1000).toFixed(3).padStart(7)} ${line}`);
  }
}
