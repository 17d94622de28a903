import type { Agent } from "../agent/agent.ts";
import { RunLog } from "../agent/run-log.ts";
import type { Cancel, Clock } from "../base/clock.ts";
import { type Envelope, Failure, failed, messageOf } from "../base/errors.ts";
import { Emitter, type Notice } from "../base/events.ts";
import { Logger, redactor, type Sink } from "../base/log.ts";
import { CATALOGUES } from "../base/messages/index.ts";
import type { Call, Operation } from "../base/operation.ts";
import { TurnQueue } from "../base/queue.ts";
import type { Services } from "../base/services.ts";
import { ownTurn, type Pace, SHARING, UNPAUSED } from "../base/slices.ts";
import { clip } from "../base/text.ts";
import { atMost } from "../base/waiting.ts";
import { ControlServer } from "../channels/control/server.ts";
import { isForModels } from "../channels/mcp/rights.ts";
import { fleetSkill } from "../channels/mqtt/fleet-operations.ts";
import type { Service } from "../channels/session.ts";
import type { Environment, Home } from "../config/home.ts";
import { keptSources, type Texts } from "../config/sources.ts";
import { keptSetpoint, SETPOINT_PREFIX, setpointOf } from "../drivers/virtual/device.ts";
import type { Dial } from "../links/wire.ts";
import { memoryUse } from "../linux/memory.ts";
import type { Models } from "../models/models.ts";
import { Plant } from "../plant/plant.ts";
import { RUNTIME } from "../safety/stop.ts";
import { type Disk, systemDisk } from "../store/disk.ts";
import { asidePaths } from "../store/protocol.ts";
import { Store } from "../store/store.ts";
import { Diagnoses, keyOf } from "../tasks/diagnoses.ts";
import { type AgentStack, buildAgentStack, modelsFor, recordSkills } from "./agent-stack.ts";
import { headOf } from "./catalogue.ts";
import { Channels, siteState } from "./channels.ts";
import { commandTable } from "./command-table.ts";
import { COMMANDS } from "./commands.ts";
import { loadConfig, loadConfigInSlices, type SiteConfig } from "./config.ts";
import { ConfigEditor } from "./config-editor.ts";
import { keepAsLastGood, lastGoodUnless, loadLastGood, refuseEmptied } from "./last-good.ts";
import { Learning } from "./learning.ts";
import { orphanRefusal, orphansOf } from "./lockouts.ts";
import { MemoryGuard, recordMemoryExit } from "./memory-guard.ts";
import { Records } from "./records.ts";
import { type BuiltReflex, exitValue, Reflex } from "./reflex.ts";
import type { Apply } from "./reload.ts";
import { lossesOf } from "./renames.ts";
import { isLarge, RequestQueue } from "./request-queue.ts";
import { loadStored } from "./stored.ts";
import { tellUntold } from "./untold.ts";
import { Work } from "./work.ts";

/** The socket opens after the first poll, so that the first `read` has values. A dead device delays it no longer. */
const FIRST_POLL_WAIT_MS = 3000;
/** A reply waits for what its command recorded, so that a crash loses nothing acknowledged. A hung disk gets this long. */
const RECORDS_WAIT_MS = 1000;
const EXIT_LIMIT_MS = 4700;
const MAX_WAITING_RELOADS = 8;

export interface RuntimeOptions {
  home: Home;
  config: SiteConfig;
  /** Why the config on disk isn't the one that is given. */
  refused?: string;
  /** For a command with no daemon that must act whatever the config. Any other is refused if that would orphan a lock-out. */
  orLastGood?: boolean;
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

/** A site that is ready to take the running one's place. */
interface Built {
  config: SiteConfig;
  before: SiteConfig | undefined;
  reflex: BuiltReflex;
  models: Models | undefined;
}

export type StopReason = "asked" | "memory" | "fault";

export interface Exit {
  reason: StopReason;
  /** Outputs that didn't reach their safe value. */
  unreached: string[];
}

/** One site, built from its config. It can answer commands as it is; `serve` makes it the daemon. */
export class Runtime implements Service {
  private readonly exit = Promise.withResolvers<Exit>();
  /** Resolves once the runtime has stopped, for whatever reason. */
  readonly stopped = this.exit.promise;
  readonly definitions = COMMANDS;
  readonly services: Services & { log: Logger };
  private readonly disk: Disk;
  private readonly pace: Pace;
  private readonly store: Store;
  private readonly records: Records;
  private readonly reflex: Reflex;
  private readonly diagnoses: Diagnoses;
  private readonly runs: RunLog;
  private readonly guard: MemoryGuard;
  private readonly control: ControlServer;
  private readonly learning: Learning;
  private readonly work: Work;
  private readonly channels: Channels;
  private readonly reloads: TurnQueue;
  private readonly largeRequests: RequestQueue;
  private readonly inFlight = new Set<Promise<unknown>>();
  config: SiteConfig;
  private commands: ReadonlyMap<string, Operation> = new Map();
  agentStack: AgentStack | undefined;
  private isReflexOnly = false;
  private hasStarted = false;
  private stopping = false;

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
    private readonly serves: boolean,
  ) {
    const { home, clock, sinks, verbose } = options;
    const log = new Logger(clock, (text) => services.redact(text), sinks, verbose);
    const services: Runtime["services"] = { clock, log, ...speechOf(config), notices: new Emitter<Notice>(log) };
    this.services = services;
    this.config = config;
    services.notices.on((notice) => this.hear(notice));
    const disk = options.simulation?.disk ?? systemDisk;
    this.disk = disk;
    this.pace = options.simulation || !serves ? UNPAUSED : SHARING;
    this.store = new Store(home.database, disk, "state", services);
    const plant = new Plant([], services);
    options.simulation?.observe(plant, services.notices);
    this.records = new Records(plant, this.store, { home, disk }, services);
    const diagnose: Diagnoses["request"] = (request) => this.diagnoses.request(request);
    this.reflex = new Reflex(plant, this.records, { home, disk, dial: options.dial, diagnose }, services);
    const agent = () => (this.agentStack?.models && !this.guard.low ? this.agentStack.agent : undefined);
    const { saved, history, journal, audit } = this.records;
    const timezone = () => this.config.site.timezone;
    this.diagnoses = new Diagnoses(
      { plant, alarms: this.reflex.alarms, saved, history, journal, audit, timezone, agent },
      services,
    );
    this.runs = new RunLog(this.store, saved, services);
    const thinking = {
      agentStack: () => (this.guard.low ? undefined : this.agentStack),
      isThinking: () => this.runs.active.size > 0,
    };
    this.learning = new Learning(
      config,
      { home, state: this.store, reflex: this.reflex, records: this.records, ...thinking },
      services,
    );
    const inQueue: RequestQueue["run"] = (job, signal) => this.largeRequests.run(job, signal);
    const configEditor = new ConfigEditor({ ...this.reloadParts(), home, inQueue }, services);
    const { store, reflex, records, learning, runs } = this;
    const live = { config: () => this.config, agent: () => this.agent(), diagnose };
    this.work = new Work({ home, store, reflex, records, learning, runs, configEditor, ...live }, services);
    this.control = new ControlServer(home, this, (pid) => this.learning.processes.includes(pid), services);
    const site = siteState(this.reflex, this.diagnoses, () => this.config.site.name);
    const { outbox } = this.records;
    this.channels = new Channels(
      {
        service: this,
        site,
        siteName: site.name,
        outbox,
        saved,
        audit,
        store: this.store,
        ages: records.ages,
        overAllPoints: (job, signal) => this.look(job, isLarge("points", {}, plant.points.length), signal),
      },
      services,
    );
    this.reloads = new TurnQueue(MAX_WAITING_RELOADS, () => new Failure("busy", services.say.busy));
    const shed = () => {
      plant.shed();
      this.learning.siteMemory.conversations.clear();
      Bun.gc(true);
    };
    const memory = { limitMb: () => this.config.memoryLimitMb, usedMb: () => memoryUse().anonymousMb };
    this.largeRequests = new RequestQueue(memory, services);
    this.guard = new MemoryGuard({ ...memory, shed, exceeded: () => void this.stop("memory") }, services);
  }

  async dispatch(command: string, given: unknown, call: Call): Promise<Envelope> {
    const { say, log } = this.services;
    const operation = this.commands.get(command);
    if (!operation) return failed(new Failure("unknown_command", say.noCommand(clip(command, 40))));
    if (this.stopping && command !== "estop") return failed(new Failure("stopping", say.stopping));
    if (call.caller.channel === "mcp" && !isForModels(headOf(operation))) {
      const refusal = new Failure("forbidden", say.onlyAPerson);
      await this.reflex.gate.noteRefusal(command, given, call.caller, refusal);
      return failed(refusal);
    }
    const acts = !this.onlyLooks(command);
    if (acts) this.learning.disturb();
    const run = () => this.reflex.gate.call(operation, given, call);
    const work = acts
      ? run().finally(() => atMost(this.disk.clock, RECORDS_WAIT_MS, this.records.settled()))
      : this.look(run, isLarge(command, given, this.config.points.length), call.signal);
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

  /** What only looks gives way: to the reflex path, to commands with an effect, and to the memory cap. */
  private async look<Result>(run: () => Promise<Result>, isLarge: boolean, signal: AbortSignal): Promise<Result> {
    if (this.pace === UNPAUSED) return await run();
    return await (isLarge ? this.largeRequests.run(run, signal) : ownTurn().then(run));
  }

  onlyLooks(command: string): boolean {
    const operation = this.commands.get(command);
    return !operation || !headOf(operation).effect;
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

  /** An orderly exit, within 5 s. Unless a person asked for it, held and manual outputs stay as they are. */
  stop(reason: StopReason): Promise<Exit> {
    if (!this.stopping) this.exit.resolve(this.shutDown(reason));
    return this.stopped;
  }

  private async start(): Promise<void> {
    const { home, clock, simulation } = this.options;
    const { log, say } = this.services;
    const { mustStayReflexOnly, unreadable } = await loadStored(this.store, this.records, this.disk, this.services);
    if (unreadable) void this.reflex.stop.engage(RUNTIME, say.lockoutsLost(unreadable));
    const { config, refused } = this.firstConfig();
    this.isReflexOnly = mustStayReflexOnly && this.serves;
    const before = this.serves ? lastGoodUnless(config, home, this.options.environment ?? {}, this.disk) : undefined;
    const { polled } = await this.apply(config, before);
    if (!this.serves) return;
    const { records, reflex, learning } = this;
    const proposals = simulation ? [] : await atMost(this.disk.clock, 1000, learning.proposals.list());
    tellUntold({ ...records, stop: reflex.stop.engaged, proposals }, say);
    const unread = this.records.saved.isLoaded ? undefined : say.stateNotLoaded;
    this.reflex.alarms.report("config:refused", refused && say.reloadRefused(refused));
    this.reflex.alarms.report("state:unread", unread);
    if (unread) this.services.notices.emit({ event: "state.unread", message: unread });
    if (this.isReflexOnly) log.warn("memory.reflex_only", { message: say.reflexOnly });
    if (!simulation) this.guard.start();
    await atMost(clock, FIRST_POLL_WAIT_MS, polled);
    this.hasStarted = true;
    if (!this.stopping) this.channels.configure(this.config);
    await atMost(this.disk.clock, 1000, Promise.all([this.channels.settled(), this.startTasks()]));
    if (simulation) return;
    // Reading the config leaves more garbage than hours of polling do.
    Bun.gc(true);
    await this.control.listen();
    log.info("ready", { home: home.folder, points: config.points.length, alarms: config.alarms.length });
  }

  /** A config that would orphan a lock-out gives way to the last good one. If that would too, it runs under the stop. */
  private firstConfig(): Pick<RuntimeOptions, "config" | "refused"> {
    const { config } = this;
    const { home, refused, environment = {}, orLastGood = this.serves } = this.options;
    const { lockouts } = this.records;
    const orphans = orphansOf(config, lockouts);
    if (orphans.length === 0) return { config, refused };
    const refusal = orphanRefusal(orphans, this.services.say);
    if (!orLastGood) throw refusal;
    const last = loadLastGood(home, environment, this.disk);
    if (last && orphansOf(last, lockouts).length === 0) return { config: last, refused: refusal.message };
    if (this.serves) void this.reflex.stop.engage(RUNTIME, refusal.message);
    return { config, refused };
  }

  private async startTasks(): Promise<void> {
    if (!this.isReflexOnly) await this.work.tasks.start();
    this.reflex.leases.expire();
  }

  private forgetOrphans(config: SiteConfig, names?: readonly string[]): void {
    const { lockouts } = this.records;
    for (const { key, name } of orphansOf(config, lockouts))
      if (names?.includes(name) ?? true) lockouts.set(key, undefined);
  }

  /** A setpoint that the config has moved stays moved, and someone is told. */
  private tellLosses(before: SiteConfig | undefined, config: SiteConfig): void {
    const { saved } = this.records;
    for (const { setpoint, message } of lossesOf(before, config, saved, this.services.say)) {
      this.services.log.warn("config.warning", { message });
      if (setpoint === undefined) continue;
      const point = this.reflex.plant.point(setpoint);
      if (keptSetpoint(point, saved) !== undefined) saved.set(SETPOINT_PREFIX + setpoint, setpointOf(point, saved));
      this.reflex.ownAlarms.raise(`setpoint:${setpoint}`, { point: setpoint, message });
    }
  }

  /** At the start, and at each reload. Before the swap, only the leases on outputs that move are ended. */
  private async apply(
    config: SiteConfig,
    before: SiteConfig | undefined,
    forget: readonly string[] = [],
  ): Promise<{ polled: Promise<unknown> }> {
    const built = await this.build(config, before);
    await this.pace.pause();
    if (this.hasStarted) this.admit(config, forget);
    const unreached = await this.reflex.endLeases(built.reflex.moving);
    if (this.stopping) throw new Failure("stopping", this.services.say.stopping);
    // A lock-out may have been taken meanwhile.
    if (this.hasStarted) this.admit(config, forget);
    const { polled, recording } = this.swap(built, forget, unreached);
    await Promise.all([recording, this.startServices(config)]);
    return { polled };
  }

  /** Makes all that can be made beside the running site, and changes nothing of it. */
  private async build(config: SiteConfig, before: SiteConfig | undefined): Promise<Built> {
    const reflex = await this.reflex.build(config, this.pace);
    const models = this.isReflexOnly ? undefined : await modelsFor(config, this.agentStack, this.store, this.services);
    return { config, before, reflex, models };
  }

  /** Puts the new site in the old one's place. It never waits, so no sample meets half of each. Tasks follow in `startServices`. */
  private swap({ config, before, models, ...built }: Built, forget: readonly string[], unreached: readonly string[]) {
    const { reflex, records, runs, learning, work, services, serves } = this;
    this.forgetOrphans(config, forget);
    this.config = config;
    Object.assign(services, speechOf(config));
    reflex.swap(built.reflex, unreached);
    const recording =
      serves &&
      records.start(config, { alarms: () => reflex.alarms.list(), isStopped: () => reflex.gate.stop.engaged !== null });
    const polled = Promise.resolve(serves && reflex.watch());
    if (serves) this.tellLosses(before, config);
    const fleet = { fleet: () => this.channels.fleet(), service: this, audit: records.audit };
    const skills = recordSkills(config, reflex, records, services);
    if (config.mqtt?.link.fleet && serves) skills.push(fleetSkill(fleet, config.agent.rollout, services));
    learning.configure(config, skills);
    this.commands = commandTable({ ...this.commandParts(), fleet }, services);
    if (this.hasStarted) this.channels.configure(config);
    const peers = () => this.channels.peers;
    this.agentStack?.agent.retire();
    if (!this.isReflexOnly)
      this.agentStack = buildAgentStack(config, reflex, { models, runs, learning, work, peers }, services);
    return { polled, recording };
  }

  /** What follows a swap, and may wait for the disk. */
  private async startServices(config: SiteConfig): Promise<void> {
    const { diagnoses, learning, work, services, serves } = this;
    if (!this.isReflexOnly) await learning.start(serves);
    await atMost(this.disk.clock, 1000, work.configure(config));
    if (!serves) return;
    this.reportDamage();
    this.agentStack?.agent.keepWarm();
    diagnoses.keepOnly(
      new Set([
        ...config.alarms.map(({ name }) => keyOf({ kind: "alarm", name })),
        ...[...config.rules, ...config.tasks].map(({ name }) => keyOf({ kind: "rule", name })),
      ]),
    );
    for (const message of config.warnings) services.log.warn("config.warning", { message });
    await this.pace.pause();
    const keeping = keepAsLastGood(this.options.home, config, this.disk).catch((error) =>
      services.log.warn("config.not_kept", { error: messageOf(error) }),
    );
    await atMost(this.disk.clock, 1000, keeping);
  }

  private commandParts() {
    const { reflex, records, runs, diagnoses, channels, learning, work } = this;
    return {
      reflex,
      records,
      runs,
      diagnoses,
      channels,
      learning,
      work,
      ...this.reloadParts(),
      log: this.services.log,
      home: this.options.home,
      agent: () => this.agent(),
      models: () => this.agentStack?.models,
      memoryState: () => (this.isReflexOnly ? "reflex_only" : this.guard.low ? "low" : "ok"),
    } as const;
  }

  private reloadParts() {
    const { home, environment = {}, clock, simulation } = this.options;
    const load = this.pace === SHARING ? loadConfigInSlices : loadConfig;
    const apply: Apply = async (config, forget) => {
      await atMost(clock, FIRST_POLL_WAIT_MS, (await this.apply(config, this.config, forget)).polled);
    };
    return {
      config: () => this.config,
      admit: (config: SiteConfig, forget: readonly string[]) => this.admit(config, forget),
      inTurn: <T>(job: (applying: typeof apply) => Promise<T>) => this.reloads.run(0, () => job(apply)),
      pace: this.pace,
      load: async () => {
        const config = simulation?.load() ?? (await load(home, environment));
        refuseEmptied(home, config, this.config);
        return config;
      },
      loadTexts: async (texts: Texts) => {
        return { ...(await load(home, environment, keptSources(home.folder, texts))), texts };
      },
    } as const;
  }

  private admit(config: SiteConfig, forget: readonly string[]): void {
    if (config === this.config) return;
    const orphans = orphansOf(config, this.records.lockouts).filter(({ name }) => !forget.includes(name));
    if (orphans.length > 0) throw orphanRefusal(orphans, this.services.say);
  }

  private hear({ event, ...fields }: Notice): void {
    this.services.log.info(event, event === "run.finished" ? { run: fields.run } : fields);
    if (event === "state.set_aside" && this.reflex.watching) this.reportDamage();
    // A stop that stood for a lock-out with no subject is released by an admin who has read that.
    if (event === "estop.released") this.forgetOrphans(this.config);
    const refusal = event === "estop.engaged" && this.reflex.gate.stop.refusal();
    if (refusal) for (const run of this.runs.active.values()) run.cancel(refusal);
  }

  /** It stands for as long as the file does, whichever process set that aside. */
  private reportDamage(): void {
    const file = [this.store, this.learning.siteMemory.store]
      .flatMap(({ path }) => asidePaths(path))
      .findLast((path) => this.disk.exists(path));
    this.reflex.alarms.report("state:corrupt", file && this.services.say.setAside(file));
  }

  private async shutDown(reason: StopReason): Promise<Exit> {
    const { clock, log } = this.services;
    const { stop, watching } = this.reflex;
    const startedMs = clock.monotonic();
    const within = (work: Promise<unknown>, reserveMs: number) =>
      atMost(clock, Math.max(0, EXIT_LIMIT_MS - reserveMs - (clock.monotonic() - startedMs)), work);
    this.stopping = true;
    if (watching) log.info("stopping", { reason });
    this.control.stopListening();
    this.guard.stop();
    this.reflex.halt(reason !== "asked");
    const finishing = Promise.allSettled([
      this.diagnoses.stop(),
      this.work.tasks.stop(),
      Promise.resolve(this.agentStack?.agent.stop()).then(() => this.learning.stop()),
      reason === "memory" && recordMemoryExit(this.store, clock.now()),
      ...this.inFlight,
    ]);
    // With no daemon, a plan that is cut short has yet to give up its leases.
    if (!watching) await within(finishing, 2000);
    const unreached = await this.reflex.secure();
    await within(finishing, 600);
    await within(Promise.allSettled([this.reflex.devices.close(), this.channels.close()]), 300);
    await this.control.close();
    await within(Promise.allSettled([stop.latch.close(), this.records.close()]), 200);
    await within(this.store.close(), 100);
    if (watching) log[unreached.length > 0 ? "error" : "info"]("stopped", { reason, unreached });
    await atMost(clock, 100, log.flushed());
    return { reason, unreached };
  }

  private agent(): Agent {
    const { say } = this.services;
    if (!this.agentStack) throw new Failure("low_memory", say.reflexOnly);
    if (this.guard.low) throw new Failure("low_memory", say.lowMemory);
    return this.agentStack.agent;
  }
}

function speechOf({ secrets, site }: SiteConfig): Pick<Services, "say" | "redact"> {
  return { say: CATALOGUES[site.language], redact: redactor(secrets) };
}
