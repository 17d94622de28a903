import { Alarms } from "../automation/alarms/alarms.ts";
import type { DiagnosisRequest, Engine } from "../automation/engine.ts";
import { Rules } from "../automation/rules/rules.ts";
import type { Cancel } from "../base/clock.ts";
import { Failure } from "../base/errors.ts";
import { isAutomation } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import { flatMapSliced, type Pace, type Sliced } from "../base/slices.ts";
import { atMost } from "../base/waiting.ts";
import type { Home } from "../config/home.ts";
import type { Dial } from "../links/wire.ts";
import type { CatchUp, Plant } from "../plant/plant.ts";
import type { Point, Value } from "../plant/point.ts";
import { Watcher } from "../plant/watcher.ts";
import { Claims } from "../safety/claims.ts";
import { Gate } from "../safety/gate.ts";
import { Heartbeats } from "../safety/heartbeats.ts";
import { Interlocks } from "../safety/interlocks.ts";
import { Leases } from "../safety/leases.ts";
import { isCounted, Limits } from "../safety/limits.ts";
import { Manual } from "../safety/manual.ts";
import { Outputs } from "../safety/outputs.ts";
import { Stop } from "../safety/stop.ts";
import type { Disk } from "../store/disk.ts";
import { Streams } from "../store/streams.ts";
import { redefinedPoints } from "./changes.ts";
import type { SiteConfig } from "./config.ts";
import { type BuiltDevices, Devices } from "./devices.ts";
import { OwnAlarms, ownNotifiers } from "./own-alarms.ts";
import type { Records } from "./records.ts";

/** How long a reload waits for a leased output to go safe, before its name means something else. */
const MOVE_WAIT_MS = 2000;
/** Leaves time to save the audit within the 5 s that an exit may take. */
const EXIT_WAIT_MS = 4000;

/** The least of those that is left for the commands that are taken back. */
const GIVE_BACK_MS = 400;

export function exitValue({ write }: Point): Value | undefined {
  return write?.onExit === "safe" ? write.safe : undefined;
}

/** What a swap puts in place. */
export interface BuiltReflex {
  config: SiteConfig;
  devices: BuiltDevices;
  redefined: ReadonlySet<string>;
  moving: readonly Point[];
  /** The outputs that have an interlock already. */
  interlocked: ReadonlySet<string>;
  notifiersOf: Alarms["notifiersOf"];
}

interface ReflexOptions {
  home: Home;
  disk: Disk;
  dial?: Dial;
  isShadow: boolean;
  diagnose(request: DiagnosisRequest): void;
}

/** The parts that keep the plant safe, and how they are joined. The devices' write functions go only to `Outputs`. */
export class Reflex {
  readonly watcher: Watcher;
  readonly claims: Claims;
  readonly leases: Leases;
  readonly limits: Limits;
  readonly interlocks: Interlocks;
  readonly stop: Stop;
  readonly manual: Manual;
  readonly gate: Gate;
  readonly alarms: Alarms;
  readonly ownAlarms: OwnAlarms;
  readonly rules: Rules;
  readonly devices: Omit<Devices, "get">;
  readonly outputs: Pick<Outputs, "reconciler" | "isShadow">;
  /** Whether polls, alarms and rules run. A one-shot command has none. */
  watching = false;
  readonly catchUp: CatchUp = async (points, signal) =>
    this.watching ? undefined : await this.devices.refresh(points, signal);
  private readonly writer: Outputs;
  private readonly heartbeats: Heartbeats;
  private config: SiteConfig | undefined;
  private stopSweeping: Cancel = () => {};
  /** With no daemon: the one try that the `safe` of each interrupted lease gets. */
  private readonly tries: unknown[] = [];
  /** Those that an exit gives back to their devices. */
  private leaving: Point[] = [];

  constructor(
    readonly plant: Plant,
    private readonly records: Records,
    { home, disk, dial, diagnose, isShadow }: ReflexOptions,
    private readonly services: Services,
  ) {
    const { saved, lockouts, audit, logbook } = records;
    const watcher = new Watcher(plant, saved, services);
    const streams = new Streams(saved, services.clock);
    const devices = new Devices(plant, lockouts, { access: { saved, streams, watcher }, dial, isShadow }, services);
    const claims = new Claims(plant, records.leases, services);
    watcher.isManual = (point) => claims.at(point, "manual") !== undefined;
    const leases = new Leases(plant, claims, records.leases, services);
    const limits = new Limits(audit, services);
    audit.isCounted = ({ point: name = "", previous, value }) => {
      const point = plant.find(name);
      return point !== undefined && value !== undefined && isCounted(point, previous, value);
    };
    const interlocks = new Interlocks({ plant, watcher, claims }, services);
    const stop = new Stop(home.latch, { plant, watcher, claims, audit, disk }, services);
    const recheck = (point: Point) => {
      stop.check();
      interlocks.judge(point);
    };
    const outputs = new Outputs(
      {
        plant,
        claims,
        limits,
        audit,
        recheck,
        isShadow,
        kept: records.leases,
        device: (...which) => devices.get(...which),
      },
      services,
    );
    const manual = new Manual({ plant, claims, outputs, audit, lockouts }, services);
    const gate = new Gate(
      { plant, claims, leases, outputs, limits, stop, interlocks, manual, audit, catchUp: this.catchUp },
      services,
    );
    const engine: Engine = {
      plant,
      watcher,
      saved,
      lockouts,
      claims,
      leases,
      diagnose,
      isShadow,
      write: (request, call) => gate.write(request, call),
      awaitMinimumTime: (...step) => gate.awaitMinimumTime(...step),
      mustWait: (point, value) => limits.tooSoon(outputs.writable(point), value, "automation") !== undefined,
      log: (who, text) => logbook.note(who, text),
      noteKeptOut(point, value, caller) {
        const refusal = gate.refusal(plant.point(point), value, caller);
        if (refusal) void gate.noteRefusal("write", { point, value }, caller, refusal, value);
      },
      pulseFailed: (point, message) => {
        this.ownAlarms.raise(`failed:${point}`, { point, message });
        this.alarms.report(`failed:${point}`, undefined);
      },
    };
    this.watcher = watcher;
    this.devices = devices;
    this.claims = claims;
    this.leases = leases;
    this.limits = limits;
    this.interlocks = interlocks;
    this.stop = stop;
    this.manual = manual;
    this.gate = gate;
    this.outputs = this.writer = outputs;
    this.heartbeats = new Heartbeats(outputs, services);
    this.alarms = new Alarms(engine, services);
    audit.noted.on((entry) => {
      const { point, who, channel, level, operation, status } = entry;
      if (!point || status === "refused") return;
      // A rule that has the point would have it again after a start.
      if (level !== "rule" || operation === "release")
        this.alarms.noteWrite(point, channel === "alarm" ? who : undefined);
      if (!isAutomation(entry) && level !== "rule") streams.save();
    });
    this.rules = new Rules(engine, this.alarms, services);
    outputs.relinquisher.isRuled = (point) => this.rules.keeps(point);
    this.ownAlarms = new OwnAlarms({ plant, alarms: this.alarms, devices, stop, manual }, services);
    // A file that was lost isn't written anew before the stop that stands for it is on disk.
    for (const { first } of [lockouts, records.leases, saved]) first.push(stop.latch);
    this.connect();
  }

  /** Opens the config's devices, which connect to nothing yet, and works out what changes. It touches nothing that runs. */
  async build(config: SiteConfig, pace: Pace): Promise<BuiltReflex> {
    const devices = await this.devices.build(config, pace);
    await pace.pause();
    const changes = await pace.run(this.changesBy(config));
    const interlocked = new Set(this.plant.points.filter(({ write }) => write?.interlock).map(({ name }) => name));
    return { config, devices, ...changes, interlocked, notifiersOf: ownNotifiers(config) };
  }

  /** The points that the config gives another meaning, and the outputs that it moves or removes. */
  *changesBy(config: SiteConfig): Sliced<Pick<BuiltReflex, "redefined" | "moving">> {
    const redefined = yield* redefinedPoints(this.config?.prints, config.prints, config.points);
    const outputs = new Set(yield* flatMapSliced(config.points, ({ name, write }) => (write ? name : [])));
    const moving = this.plant.points.filter(({ name, write }) => write && (redefined.has(name) || !outputs.has(name)));
    return { redefined, moving };
  }

  /**
   * Changes over in one step. These parts outlast it, with their claims, latches and timers, so each is told of the config.
   * Within a paragraph the order is free. `unreached` are the outputs that `endLeases` couldn't make safe.
   */
  swap(built: BuiltReflex, unreached: readonly string[]): void {
    const { config, redefined, moving, interlocked } = built;
    const { agent, points } = config;
    this.config = config;
    this.gate.policy = { safetyLevel: agent.safety_level, rollout: agent.rollout };
    this.gate.approvals.withdrawAll(new Failure("changed", this.services.say.reloadedMeanwhile));
    this.alarms.notifiersOf = built.notifiersOf;
    this.limits.configure(points);
    this.alarms.saveAsTheyAre();
    this.devices.swap(built.devices);
    this.plant.configure(points, redefined);

    // These find their points in the plant.
    this.watcher.configure(config.expressions, config.site, redefined);
    this.writer.configure(redefined);
    this.records.configure(config);

    // The claims that were kept, under the names that the records have carried over.
    const gone = this.claims.configure(new Set(moving.map(({ name }) => name)));

    // These add their claims to those.
    this.stop.configure(config.stopInput);
    this.interlocks.configure(({ name }) => !interlocked.has(name));
    this.manual.configure();
    this.alarms.configure(config.alarms);
    this.rules.configure(config.rules);

    for (const point of new Set([...unreached, ...gone]))
      this.ownAlarms.raise(`interrupted:${point}`, { point, message: this.services.say.leftOn(point) });
  }

  /** Starts what isn't running yet. Resolves when every device has had its first poll. */
  watch(): Promise<void> {
    const { plant, devices, leases } = this;
    const isFirst = !this.watching;
    this.watching = this.claims.isEnforced = true;
    if (isFirst) {
      this.stopSweeping = plant.startSweeping();
      this.writer.relinquisher.resume();
      for (const point of plant.points)
        if (point.write?.pulseMs !== undefined && point.write.verify) leases.watchFirstRead(point);
      // A task's job may yet go on, which only `state.db` can tell.
      leases.expire(({ channel }) => channel !== "task");
    }
    const polled = devices.startPolling();
    this.alarms.start();
    this.ownAlarms.start();
    this.stop.watch();
    this.interlocks.judgeAll();
    const heartbeats = this.config?.drivers.flatMap((driver) => driver.heartbeats ?? []) ?? [];
    this.heartbeats.start(heartbeats.filter(({ point }) => !devices.isDisabled(point.device)));
    this.rules.start();
    return polled.then(() => this.ownAlarms.forgetLosses());
  }

  /** What keeps outputs from being as they should, a sentence each. */
  problems(): string[] {
    return [this.stop, this.writer, this.heartbeats].flatMap((part) => part.problems());
  }

  /** Refuses every request from now on, and has the outputs go safe that aren't `kept`. The `owned` ones are those that are held or in manual. Leases end in any case. */
  halt(kept: "none" | "owned" | "all"): void {
    const { plant, claims, gate } = this;
    const { say } = this.services;
    gate.isClosed = true;
    gate.approvals.withdrawAll(new Failure("stopping", say.stopping));
    this.stopSweeping();
    this.heartbeats.stop();
    this.ownAlarms.stop();
    this.manual.close();
    this.stop.close();
    const { relinquisher } = this.writer;
    relinquisher.close();
    this.leaving = relinquisher.handOver();
    if (!this.watching) return;
    for (const point of kept === "all" ? [] : plant.points) {
      const value = exitValue(point);
      const level = claims.winner(point.name)?.level;
      if (kept === "owned" && (level === "alarm" || level === "manual")) continue;
      // What keeps a machine still goes on doing so with no daemon.
      const isLockedOut = level === "stop" || level === "interlock" || level === "manual";
      const isGivenBack = point.commandSlot && value === undefined && point.write?.onExit !== "keep";
      if (isGivenBack && !isLockedOut && !this.leaving.includes(point)) this.leaving.push(point);
      if (value !== undefined) this.claimForExit(point, value);
    }
    this.rules.stop();
    this.alarms.stop();
    this.leases.interrupt(({ isHeld }) => !isHeld);
  }

  /** After `halt`. Gives the outputs that didn't reach their safe value in time. */
  async secure(): Promise<string[]> {
    const endsAtMs = this.services.clock.monotonic() + EXIT_WAIT_MS;
    const unreached = this.watching ? await this.writer.awaitSafe(this.plant.points, EXIT_WAIT_MS) : [];
    await atMost(this.services.clock, EXIT_WAIT_MS, Promise.all(this.tries));
    const leaving = this.leaving.filter(({ name }) => this.claims.winner(name)?.level !== "exit");
    const leftMs = Math.max(GIVE_BACK_MS, endsAtMs - this.services.clock.monotonic());
    unreached.push(...(await this.writer.relinquisher.giveBackNow(leaving, leftMs)));
    this.interlocks.close();
    this.watcher.close();
    this.writer.close();
    return unreached;
  }

  /** For outputs that are about to be left alone. They are held at their exit's value until the result is disposed of. */
  async holdSafe(points: readonly Point[]): Promise<Disposable> {
    for (const point of points) {
      const value = exitValue(point);
      if (value !== undefined) this.claimForExit(point, value);
    }
    for (const point of await this.writer.awaitSafe(points, MOVE_WAIT_MS))
      this.ownAlarms.raise(`interrupted:${point}`, { point, message: this.services.say.leftOn(point) });
    const release = () => {
      for (const { name } of this.gate.isClosed ? [] : points) this.claims.release(name, "exit");
    };
    return { [Symbol.dispose]: release };
  }

  private claimForExit(point: Point, value: Value): void {
    const { claims } = this;
    const { say } = this.services;
    // Something may have changed it since the last poll, even under a higher claim.
    claims.forget(point.name);
    // Had its turn come sooner, this would have undone it.
    claims.dropUnsafeFallback(point.name);
    claims.set(point.name, {
      level: "exit",
      ground: "exit",
      owner: "exit",
      channel: "runtime",
      value,
      because: () => say.stopping,
    });
  }

  private connect(): void {
    const { writer, alarms, rules, gate } = this;
    writer.problemChanged.on(({ point, problem }) => this.watching && alarms.report(`failed:${point}`, problem));
    writer.undone.on(({ point, claim }) => rules.undone(claim.owner, point, claim.value ?? 0));
    this.leases.interrupted.on(({ name, point, message }) => {
      this.ownAlarms.raise(`interrupted:${name}`, { point, message });
      if (!this.watching) this.tries.push(writer.reconciler(point)?.push());
    });
    this.services.notices.on(({ event }) => {
      if (event !== "estop.engaged" && event !== "estop.released") return;
      // What began before or during the stop must not start anything after it.
      rules.cancelRuns();
      alarms.cancelClearing();
      const refusal = this.stop.refusal();
      if (refusal) gate.approvals.withdrawAll(refusal);
    });
  }

  /** Before these points move, and for those of a device that has been disabled. Commands that nobody will look after are taken back. Gives those that didn't get safe. */
  async endLeases({ moving, config }: BuiltReflex): Promise<string[]> {
    const { plant, claims, devices, leases } = this;
    if (!this.watching) return [];
    const isMeant = (name: string) =>
      moving.some((point) => point.name === name) || devices.isDisabled(plant.find(name)?.device ?? "");
    leases.revoke(leases.affectedBy(isMeant));
    const ending = moving.filter(({ name }) => claims.winner(name)?.level === "fallback");
    const unreached = await this.writer.awaitSafe(ending, MOVE_WAIT_MS);
    const commanded = moving.filter(({ commandSlot }) => commandSlot);
    const slots = new Set(commanded.length > 0 ? config.points.map(({ commandSlot }) => commandSlot) : []);
    const abandoned = commanded.filter(({ commandSlot }) => !slots.has(commandSlot));
    return [...unreached, ...(await this.writer.relinquisher.giveBackNow(abandoned, MOVE_WAIT_MS))];
  }
}
