// The life of the process that owns a site: its start, each command, and its orderly exit.
import type { Cancel, Clock } from "../base/clock.ts";
import { hasEffect, isForModels } from "../base/command.ts";
import { type Envelope, Failure, failed, messageOf } from "../base/errors.ts";
import { Emitter, type Notice } from "../base/events.ts";
import { Logger, type Sink } from "../base/log.ts";
import type { Call } from "../base/operation.ts";
import { TurnQueue } from "../base/queue.ts";
import type { Services } from "../base/services.ts";
import { SHARING, UNPAUSED } from "../base/slices.ts";
import { clip } from "../base/text.ts";
import { atMost } from "../base/waiting.ts";
import { ControlServer } from "../channels/control/server.ts";
import { isCommand, type Service } from "../channels/session.ts";
import type { Environment, Home } from "../config/home.ts";
import { keptSources, type Texts } from "../config/sources.ts";
import type { Dial } from "../links/wire.ts";
import { memoryUse } from "../linux/memory.ts";
import { Plant } from "../plant/plant.ts";
import { RUNTIME } from "../safety/stop.ts";
import { type Disk, systemDisk } from "../store/disk.ts";
import { commandTable } from "./command-table.ts";
import { COMMANDS } from "./commands.ts";
import { loadConfig, loadConfigInSlices, type SiteConfig } from "./config.ts";
import type { Change } from "./deploy/change.ts";
import type { Deployer } from "./deploy/deployer.ts";
import { lastGoodUnless, loadLastGood, refuseEmptied } from "./last-good.ts";
import { orphanRefusal, orphansOf } from "./lockouts.ts";
import { MemoryGuard, recordMemoryExit } from "./memory-guard.ts";
import { exitValue } from "./reflex.ts";
import { RequestQueue, rowsOf } from "./request-queue.ts";
import { FIRST_POLL_WAIT_MS, type Host, Site, speechOf } from "./site.ts";
import { runTestsApart } from "./site-tests.ts";
import type { MemoryState } from "./status.ts";
import { loadStored } from "./stored.ts";
import { tellUntold } from "./untold.ts";

/** A reply waits for what its command recorded, so that a crash loses nothing acknowledged. A hung disk gets this long. */
const RECORDS_WAIT_MS = 1000;
const EXIT_LIMIT_MS = 4700;
/** Reloads take turns, and so do previews. So one of either may wait for one of the other. */
const MAX_WAITING_LOADS = 1;

export interface RuntimeOptions {
  home: Home;
  config: SiteConfig;
  /** Why the config on disk isn't the one that is given. */
  refused?: string;
  /** For a command with no daemon that must act whatever the config. Any other is refused if that would orphan a lock-out. */
  orLastGood?: boolean;
  /** It polls and decides, and writes nothing to the plant. */
  isShadow?: boolean;
  /** Throws if the next daemon can't be expected to come up. Without it, there is no restart. */
  checkRestart?(): Promise<void>;
  /** This process takes the site back after a restart that failed. It must get to the outputs, whatever the next version did to the home. */
  resumed?: { config: SiteConfig; stopReason: string | undefined };
  /** The unfinished deploy whose files have just been put back. */
  undone?: Change;
  /** For a reload. */
  environment?: Environment;
  clock: Clock;
  sinks: readonly Sink[];
  verbose?: boolean;
  /** In place of real sockets and ports. */
  dial?: Dial;
  /** In place of the machine. The runtime then opens no control socket, and doesn't watch the process's memory. */
  simulation?: Simulation;
}

export interface Simulation {
  disk: Disk;
  /** In place of reading the config's files at a reload. */
  load(): SiteConfig;
  /** Called before the first sample. */
  observe(plant: Plant, notices: Emitter<Notice>): void;
}

export type StopReason = "asked" | "restart" | "memory" | "fault";

const KEPT_AT_EXIT = { asked: "none", restart: "all", memory: "owned", fault: "owned" } as const;

export interface Exit {
  reason: StopReason;
  /** Outputs that didn't reach their safe value. */
  unreached: string[];
  /** Set if the outputs were left as they are, for a daemon that must come up within this time. */
  restartWithinMs?: number;
}

/** It can answer commands as it is; `serve` makes it the daemon. */
export class Runtime implements Service {
  private readonly exit = Promise.withResolvers<Exit>();
  /** Resolves once the runtime has stopped, for whatever reason. */
  readonly stopped = this.exit.promise;
  readonly definitions = COMMANDS;
  readonly services: Services & { log: Logger };
  private readonly host: Host;
  private readonly site: Site;
  private readonly store: Site["store"];
  private readonly records: Site["records"];
  private readonly reflex: Site["reflex"];
  private readonly learning: Site["learning"];
  private readonly work: Site["work"];
  private readonly guard: MemoryGuard;
  private readonly control: ControlServer;
  private readonly operations: ReturnType<typeof commandTable>;
  /** One config is read or tested at a time, since the unit's memory has room for one more process. */
  private readonly loads: TurnQueue;
  private readonly inFlight = new Set<Promise<unknown>>();
  private isReflexOnly = false;
  private stopping = false;
  private deploys: Promise<Deployer> | undefined;

  /** The caller must hold the home's lock. */
  static async open(options: RuntimeOptions, serve: boolean): Promise<Runtime> {
    // Kept apart, so that the first config is freed at a reload.
    const { config, ...lasting } = options;
    const runtime = new Runtime(lasting, config, serve);
    try {
      await runtime.start();
      return runtime;
    } catch (error) {
      await runtime.stop("fault");
      throw error;
    }
  }

  private constructor(
    private readonly options: Omit<RuntimeOptions, "config">,
    config: SiteConfig,
    serves: boolean,
  ) {
    const { home, clock, sinks, verbose, dial, simulation, environment = {}, isShadow = false } = options;
    const log = new Logger(clock, (text) => services.redact(text), sinks, verbose);
    const services: Runtime["services"] = { clock, log, ...speechOf(config), notices: new Emitter<Notice>(log) };
    this.services = services;

    const plant = new Plant([], services);
    simulation?.observe(plant, services.notices);
    const pace = simulation || !serves ? UNPAUSED : SHARING;
    const memory = { limitMb: () => this.config.memoryLimitMb, usedMb: () => memoryUse().anonymousMb };
    this.loads = new TurnQueue(MAX_WAITING_LOADS, () => new Failure("busy", services.say.busy));
    this.host = {
      ...{ home, dial, pace, serves, isShadow },
      disk: simulation?.disk ?? systemDisk,
      isSimulated: simulation !== undefined,
      service: this,
      requests: new RequestQueue(memory, services, pace),
      memoryState: () => this.memoryState(),
      isStopping: () => this.stopping,
      load: (texts) => this.loads.run(0, () => this.load(texts)),
      test: async ({ texts }, tests) =>
        simulation ? undefined : await this.loads.run(0, () => runTestsApart(home, environment, texts, tests)),
      prepareRestart: () => this.prepareRestart(),
    };
    this.site = new Site(config, plant, this.host, services);
    this.store = this.site.store;
    this.records = this.site.records;
    this.reflex = this.site.reflex;
    this.learning = this.site.learning;
    this.work = this.site.work;
    this.operations = commandTable(this.site, this.host, () => this.deployer(), services);
    this.control = new ControlServer(home, this, (pid) => this.learning.processes.includes(pid), services);
    const shed = () => {
      plant.shed();
      this.agentStack?.agent.shed();
      this.learning.siteMemory.conversations.clear();
    };
    const collect = () => void Bun.gc(true);
    this.guard = new MemoryGuard({ ...memory, shed, collect, exceeded: () => void this.stop("memory") }, services);
  }

  get config(): SiteConfig {
    return this.site.config();
  }

  get agentStack(): Site["agentStack"] {
    return this.site.agentStack;
  }

  async dispatch(command: string, given: unknown, call: Call): Promise<Envelope> {
    const { say, log } = this.services;
    const { disk, requests } = this.host;
    const operation = this.operations.get(command);
    if (!operation) return failed(new Failure("unknown_command", say.noCommand(clip(command, 40))));
    if (this.stopping && command !== "estop") return failed(new Failure("stopping", say.stopping));
    if (call.caller.channel === "mcp" && !isForModels(operation.definition)) {
      const refusal = new Failure("forbidden", say.onlyAPerson);
      await this.reflex.gate.noteRefusal(command, given, call.caller, refusal);
      return failed(refusal);
    }
    const acts = hasEffect(operation);
    if (acts) this.learning.disturb();
    const run = () => this.reflex.gate.call(operation, given, call);
    const work = acts
      ? run().finally(() => atMost(disk.clock, RECORDS_WAIT_MS, this.records.settled()))
      : requests.look(rowsOf(operation.definition, given, this.config.points.length), run, call.signal);
    this.inFlight.add(work);
    try {
      return { ok: true, result: await work };
    } catch (error) {
      if (!(error instanceof Failure)) log.error("command.failed", { command, error: messageOf(error) });
      return failed(error);
    } finally {
      this.inFlight.delete(work);
    }
  }

  onlyLooks(command: string): boolean {
    return !isCommand(command, COMMANDS) || !hasEffect(COMMANDS[command]);
  }

  /** The outputs that an orderly exit moves. */
  get securedOnExit(): string[] {
    return this.config.points.filter((point) => exitValue(point) !== undefined).map(({ name }) => name);
  }

  /** The devices and alarms that have ceased to turn, by a fault of ours. A device that doesn't answer is none of them. */
  stalled(): string[] {
    const { devices, alarms } = this.reflex;
    return [...devices.health().flatMap(({ name, stalled }) => (stalled ? name : [])), ...alarms.stalled()];
  }

  subscribe(listener: (notice: Notice) => void): Cancel {
    return this.services.notices.on(listener);
  }

  /** An orderly exit, within 5 s. Unless a person asked for it, held and manual outputs stay as they are, and at a restart all do. */
  stop(reason: StopReason, restartWithinMs?: number): Promise<Exit> {
    if (!this.stopping) this.exit.resolve(this.shutDown(reason, restartWithinMs));
    return this.stopped;
  }

  private async start(): Promise<void> {
    const { home, clock, simulation, resumed, undone } = this.options;
    const { disk, serves } = this.host;
    const { log, say } = this.services;
    const { mustStayReflexOnly, unreadable } = await loadStored(
      this.store,
      this.records,
      disk,
      this.services,
      !!resumed,
    );
    if (resumed?.stopReason) void this.reflex.stop.engage(RUNTIME, resumed.stopReason);
    if (unreadable) void this.reflex.stop.engage(RUNTIME, say.lockoutsLost(unreadable));
    const { config, refused } = this.firstConfig();
    this.isReflexOnly = mustStayReflexOnly && serves;
    const before = serves ? lastGoodUnless(config, home, this.options.environment ?? {}, disk) : undefined;
    const { polled } = await this.site.start(config, before);
    if (!serves) return;
    const { records, reflex, learning } = this;
    const proposals = simulation ? [] : await atMost(disk.clock, 1000, learning.proposals.list());
    tellUntold({ ...records, stop: reflex.stop.engaged, proposals }, say);
    const unread = this.records.saved.isLoaded ? undefined : say.stateNotLoaded;
    this.reflex.alarms.report("config:refused", refused && say.reloadRefused(refused));
    this.reflex.alarms.report("state:unread", unread);
    if (unread) this.services.notices.emit({ event: "state.unread", message: unread });
    if (undone)
      await atMost(
        disk.clock,
        1000,
        this.deployer().then((deployer) => deployer.concludeUndone(undone)),
      );
    if (this.host.isShadow) log.warn("shadow", { message: say.inShadow });
    if (this.isReflexOnly) log.warn("memory.reflex_only", { message: say.reflexOnly });
    if (!simulation) this.guard.start();
    await atMost(clock, FIRST_POLL_WAIT_MS, polled);
    if (!this.stopping) this.site.channels.configure(this.config);
    await atMost(disk.clock, 1000, Promise.all([this.site.channels.settled(), this.startTasks()]));
    if (simulation) return;

    await this.control.listen();
    log.info("ready", { home: home.folder, points: config.points.length, alarms: config.alarms.length });
  }

  /** A config that would orphan a lock-out gives way to the last good one. If that would too, it runs under the stop. */
  private firstConfig(): Pick<RuntimeOptions, "config" | "refused"> {
    const { config } = this;
    const { disk, serves } = this.host;
    const { home, refused, environment = {}, orLastGood = serves } = this.options;
    const { lockouts } = this.records;
    const orphans = orphansOf(config, lockouts);
    if (orphans.length === 0) return { config, refused };
    const refusal = orphanRefusal(orphans, this.services.say);
    if (!orLastGood) throw refusal;
    const last = loadLastGood(home, environment, disk);
    if (last && orphansOf(last, lockouts).length === 0) return { config: last, refused: refusal.message };
    if (serves) void this.reflex.stop.engage(RUNTIME, refusal.message);
    return { config, refused };
  }

  private deployer(): Promise<Deployer> {
    const { site, host, services } = this;
    this.deploys ??= import("./deploy/deployer.ts").then(({ Deployer }) => new Deployer(site, host, services));
    return this.deploys;
  }

  private async prepareRestart(): Promise<(withinMs: number) => void> {
    const { checkRestart } = this.options;
    if (!checkRestart) throw new Failure("needs_daemon", this.services.say.restartNeedsRun);
    await this.loads.run(0, checkRestart);
    return (withinMs) => void this.stop("restart", withinMs);
  }

  private async startTasks(): Promise<void> {
    if (!this.isReflexOnly) await this.work.tasks.start();
    this.reflex.leases.expire();
  }

  private async load(texts: Texts | undefined): Promise<SiteConfig> {
    const { home, environment = {}, simulation } = this.options;
    const load = this.host.pace === SHARING ? loadConfigInSlices : loadConfig;
    if (texts) return await load(home, environment, keptSources(home.folder, texts));
    const config = simulation?.load() ?? (await load(home, environment));
    refuseEmptied(home, config, this.config);
    return config;
  }

  private memoryState(): MemoryState {
    if (this.isReflexOnly) return "reflex_only";
    return this.guard.low ? "low" : "ok";
  }

  private async shutDown(reason: StopReason, restartWithinMs: number | undefined): Promise<Exit> {
    const { clock, log } = this.services;
    const { stop, watching } = this.reflex;
    const startedMs = clock.monotonic();
    const within = (work: Promise<unknown>, reserveMs: number) =>
      atMost(clock, Math.max(0, EXIT_LIMIT_MS - reserveMs - (clock.monotonic() - startedMs)), work);
    this.stopping = true;
    if (watching) log.info("stopping", { reason });
    this.control.stopListening();
    this.guard.stop();
    this.work.reports?.stop();
    this.reflex.halt(KEPT_AT_EXIT[reason]);
    const finishing = Promise.allSettled([
      this.site.diagnoses.stop(),
      this.work.tasks.stop(),
      Promise.resolve(this.agentStack?.agent.stop()).then(() => this.learning.stop()),
      reason === "memory" && recordMemoryExit(this.store, clock.now()),
      ...this.inFlight,
    ]);
    // With no daemon, a plan that is cut short has yet to give up its leases.
    if (!watching) await within(finishing, 2000);
    const unreached = await this.reflex.secure();
    await within(finishing, 600);
    await within(Promise.allSettled([this.reflex.devices.close(restartWithinMs), this.site.channels.close()]), 300);
    await this.control.close();
    await within(Promise.allSettled([stop.latch.close(), this.records.close()]), 200);
    await within(this.store.close(), 100);
    if (watching) log[unreached.length > 0 ? "error" : "info"]("stopped", { reason, unreached });
    await atMost(clock, 100, log.flushed());
    return { reason, unreached, restartWithinMs };
  }
}
