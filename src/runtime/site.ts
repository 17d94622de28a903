// A site's parts, and how they change over from one config to the next: build beside what runs, then swap in one turn.
import type { Agent } from "../agent/agent.ts";
import { RunLog } from "../agent/run-log.ts";
import { Failure, messageOf } from "../base/errors.ts";
import { redactor } from "../base/log.ts";
import { CATALOGUES } from "../base/messages/index.ts";
import { TurnQueue } from "../base/queue.ts";
import type { Services } from "../base/services.ts";
import type { Pace } from "../base/slices.ts";
import { atMost } from "../base/waiting.ts";
import { fleetSkill } from "../channels/mqtt/fleet-operations.ts";
import type { Service } from "../channels/session.ts";
import type { Home } from "../config/home.ts";
import type { Texts } from "../config/sources.ts";
import { keptSetpoint, SETPOINT_PREFIX, setpointOf } from "../drivers/virtual/device.ts";
import type { Dial } from "../links/wire.ts";
import type { Plant } from "../plant/plant.ts";
import type { Disk } from "../store/disk.ts";
import { asidePaths } from "../store/protocol.ts";
import { Store } from "../store/store.ts";
import { Diagnoses, keyOf } from "../tasks/diagnoses.ts";
import { type AgentStack, buildAgentStack, modelsFor, recordSkills } from "./agent-stack.ts";
import { Channels, siteState } from "./channels.ts";
import type { SiteConfig } from "./config.ts";
import { ConfigEditor } from "./config-editor.ts";
import { keepAsLastGood } from "./last-good.ts";
import { type BuiltLearning, SiteLearning } from "./learning.ts";
import { orphanRefusal, orphansOf } from "./lockouts.ts";
import { Records } from "./records.ts";
import { type BuiltReflex, Reflex } from "./reflex.ts";
import type { Apply } from "./reload.ts";
import { lossesOf } from "./renames.ts";
import type { RequestQueue } from "./request-queue.ts";
import type { TestReport } from "./site-tests.ts";
import type { MemoryState } from "./status.ts";
import { SiteWork } from "./work.ts";

/** A start or a reload answers after the first poll, so that the next `read` has values. A dead device delays it no longer. */
export const FIRST_POLL_WAIT_MS = 3000;
const MAX_WAITING_RELOADS = 8;

/** What a site has from the process that it runs in. */
export interface Host {
  home: Home;
  disk: Disk;
  dial: Dial | undefined;
  pace: Pace;
  /** Whether this is the daemon. For a single command, nothing polls or listens. */
  serves: boolean;
  isShadow: boolean;
  /** It has no real home, so the chores that work on files there aren't done. */
  isSimulated: boolean;
  service: Service;
  requests: RequestQueue;
  memoryState(): MemoryState;
  isStopping(): boolean;
  /** Reads the config on disk, or else these files. Throws its problems. */
  load(texts?: Texts): Promise<SiteConfig>;
  /** Runs the home's tests, or else these, against a config, if there are any. */
  test(config: SiteConfig, tests?: Texts): Promise<TestReport | undefined>;
  /** Throws if a restart can't be expected to work. Gives what begins it. */
  prepareRestart(): Promise<(withinMs: number) => void>;
}

/** All that is made anew for each config. */
interface Built {
  config: SiteConfig;
  reflex: BuiltReflex;
  learning: BuiltLearning;
  agentStack: AgentStack | undefined;
}

export function speechOf({ secrets, site }: SiteConfig): Pick<Services, "say" | "redact"> {
  return { say: CATALOGUES[site.language], redact: redactor(secrets) };
}

/** Its notices say where they come from. It sends no ping, which would hide the death of the box that is in control. */
function announcingShadow(config: SiteConfig): SiteConfig {
  const site = { ...config.site, name: `${config.site.name ?? "hermes-edge"} (shadow)` };
  return { ...config, site, notifiers: config.notifiers.filter(({ type }) => type !== "ping") };
}

export class Site {
  readonly store: Store;
  readonly records: Records;
  readonly reflex: Reflex;
  readonly diagnoses: Diagnoses;
  readonly runs: RunLog;
  readonly learning: SiteLearning;
  readonly work: SiteWork;
  readonly channels: Channels;
  /** Undefined while the daemon keeps to the reflex path. */
  agentStack: AgentStack | undefined;
  private readonly reloads: TurnQueue;

  constructor(
    private running: SiteConfig,
    plant: Plant,
    private readonly host: Host,
    private readonly services: Services,
  ) {
    const { home, disk, dial, service, requests, load, test, memoryState, isShadow } = host;
    const { config, agent, admit, inTurn } = this;
    const diagnose: Diagnoses["request"] = (request) => this.diagnoses.request(request);
    const agentStack = () => (memoryState() === "ok" ? this.agentStack : undefined);
    const store = new Store(home.database, disk, "state", services);
    const records = new Records(plant, store, { home, disk }, services);
    const reflex = new Reflex(plant, records, { home, disk, dial, diagnose, isShadow }, services);
    const { saved, history, journal, audit, outbox, ages } = records;
    const diagnostician = () => agentStack()?.models && agentStack()?.agent;
    const timezone = () => config().site.timezone;
    this.diagnoses = new Diagnoses(
      { plant, alarms: reflex.alarms, saved, history, journal, audit, timezone, agent: diagnostician },
      services,
    );
    const runs = new RunLog(store, saved, services);
    const learning = new SiteLearning(running, { home, state: store, reflex, records, runs, agentStack }, services);
    const configEditor = new ConfigEditor({ home, requests, config, load, admit, inTurn }, services);
    this.work = new SiteWork(
      { home, store, reflex, records, learning, runs, configEditor, config, agent, diagnose, test },
      services,
    );
    const site = siteState(reflex, this.diagnoses, config);
    this.channels = new Channels(
      {
        ...{ service, site, outbox, saved, audit, store, ages },
        overAllPoints: (job, signal) => requests.look(plant.points.length, job, signal),
      },
      services,
    );
    this.store = store;
    this.records = records;
    this.reflex = reflex;
    this.runs = runs;
    this.learning = learning;
    this.reloads = new TurnQueue(MAX_WAITING_RELOADS, () => new Failure("busy", services.say.busy));
    services.notices.on(({ event }) => {
      if (event === "state.set_aside" && reflex.watching) this.reportDamage();
      // A stop that stood for a lock-out with no subject is released by an admin who has read that.
      if (event === "estop.released") this.forgetOrphans(config());
      const refusal = event === "estop.engaged" && reflex.stop.refusal();
      if (refusal) for (const run of runs.active.values()) run.cancel(refusal);
    });
  }

  readonly config = (): SiteConfig => this.running;

  /** Throws when no run may start now. */
  readonly agent = (): Agent => {
    const { say } = this.services;
    if (!this.agentStack) throw new Failure("low_memory", say.reflexOnly);
    if (this.host.memoryState() === "low") throw new Failure("low_memory", say.lowMemory);
    return this.agentStack.agent;
  };

  /** Throws if the config would orphan a lock-out, other than those of the names to `forget`. */
  readonly admit = (config: SiteConfig, forget: readonly string[]): void => {
    if (config === this.running) return;
    const orphans = orphansOf(config, this.records.lockouts).filter(({ name }) => !forget.includes(name));
    if (orphans.length > 0) throw orphanRefusal(orphans, this.services.say);
  };

  /** Runs a job that may change the config. Only one runs at a time. */
  readonly inTurn = <Result>(job: (apply: Apply) => Promise<Result>): Promise<Result> =>
    this.reloads.run(0, () => job((config, forget = []) => this.apply(config, forget)));

  /** Puts the first config in force. `before` is that of the last start, if it was another. */
  async start(config: SiteConfig, before: SiteConfig | undefined): Promise<{ polled: Promise<unknown> }> {
    const built = await this.build(config);
    await this.host.pace.pause();
    this.swap(built, []);
    return await this.startParts(config, before);
  }

  /** Before the swap, only the leases on outputs that move are ended. */
  private async apply(config: SiteConfig, forget: readonly string[]): Promise<void> {
    const { pace, serves, isStopping } = this.host;
    const before = this.running;
    const built = await this.build(config);
    await pace.pause();
    this.admit(config, forget);
    const unreached = await this.reflex.endLeases(built.reflex);
    if (isStopping()) throw new Failure("stopping", this.services.say.stopping);
    // A lock-out may have been taken meanwhile.
    this.admit(config, forget);
    this.forgetOrphans(config, forget);
    this.swap(built, unreached);
    if (serves) this.channels.configure(config);
    const { polled } = await this.startParts(config, before);
    await atMost(this.services.clock, FIRST_POLL_WAIT_MS, polled);
  }

  /** Does all that can fail, beside the running site. If it throws, that goes on as it was. */
  private async build(config: SiteConfig): Promise<Built> {
    const { records, runs, channels } = this;
    const { pace, serves, service, memoryState } = this.host;
    // Tools and the agent keep the language that they are made with. A run may outlast a reload, so it hides that one's secrets too.
    const { say, redact } = speechOf(config);
    const services: Services = { ...this.services, say, redact: (text) => this.services.redact(redact(text)) };
    const reflex = await this.reflex.build(config, pace);
    await pace.pause();

    const skills = recordSkills(config, this.reflex, records, services);
    const fleet = { fleet: () => channels.fleet(), service, audit: records.audit };
    if (config.mqtt?.link.fleet && serves) skills.push(fleetSkill(fleet, config.agent.rollout, services));
    const learning = this.learning.build(config, reflex.devices, skills, services);
    if (memoryState() === "reflex_only") return { config, reflex, learning, agentStack: undefined };

    const models = await modelsFor(config, this.agentStack, this.store, this.services);
    const work = this.work.build(config, learning);
    const parts = { models, runs, learning, work, peers: () => channels.peers };
    return { config, reflex, learning, agentStack: buildAgentStack(config, this.reflex, parts, services) };
  }

  /** It never waits, so no sample and no request meets half of each site. */
  private swap(built: Built, unreached: readonly string[]): void {
    this.running = built.config;
    Object.assign(this.services, speechOf(built.config));
    this.learning.swap(built.learning);
    this.agentStack?.agent.retire();
    this.agentStack = built.agentStack;
    // Last, since it alone sends events, and their listeners must find the new site.
    this.reflex.swap(built.reflex, unreached);
  }

  /** Polls and alarms start in the turn of the swap. What may wait for the disk follows. */
  private async startParts(config: SiteConfig, before: SiteConfig | undefined): Promise<{ polled: Promise<unknown> }> {
    const { reflex, records, learning, work } = this;
    const { serves, disk, memoryState, isShadow, isSimulated } = this.host;
    const forNotifiers = { alarms: () => reflex.alarms.list(), isStopped: () => reflex.stop.engaged !== null };
    const recording = serves && records.start(isShadow ? announcingShadow(config) : config, forNotifiers);
    const polled = Promise.resolve(serves && reflex.watch());
    if (serves) this.tellLosses(before, config);
    learning.resumeEpisodes();
    await Promise.all([recording, memoryState() !== "reflex_only" && learning.start(serves && !isSimulated)]);
    await atMost(disk.clock, 1000, work.configure(config));
    if (serves) await Promise.all([work.scheduleReports(), this.settleIn(config)]);
    return { polled };
  }

  /** The daemon's chores under a new config, the last of which is to keep it as the last good one. */
  private async settleIn(config: SiteConfig): Promise<void> {
    const { home, disk, pace } = this.host;
    const { log } = this.services;
    this.reportDamage();
    this.agentStack?.agent.keepWarm();
    this.diagnoses.keepOnly(
      new Set([
        ...config.alarms.map(({ name }) => keyOf({ kind: "alarm", name })),
        ...[...config.rules, ...config.tasks].map(({ name }) => keyOf({ kind: "rule", name })),
      ]),
    );
    for (const message of config.warnings) log.warn("config.warning", { message });
    await pace.pause();
    const keeping = keepAsLastGood(home, config, disk).catch((error) =>
      log.warn("config.not_kept", { error: messageOf(error) }),
    );
    await atMost(disk.clock, 1000, keeping);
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

  /** It stands for as long as the file does, whichever process set that aside. */
  private reportDamage(): void {
    const file = [this.store, this.learning.siteMemory.store]
      .flatMap(({ path }) => asidePaths(path))
      .findLast((path) => this.host.disk.exists(path));
    this.reflex.alarms.report("state:corrupt", file && this.services.say.setAside(file));
  }
}
