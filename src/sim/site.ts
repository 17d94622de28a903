import { Database } from "bun:sqlite";
import { isoTime } from "../base/clock.ts";
import { type Envelope, Failure } from "../base/errors.ts";
import type { Sink } from "../base/log.ts";
import type { Role } from "../base/operation.ts";
import { SimulatedClock } from "../base/simulated-clock.ts";
import { homeAt } from "../config/home.ts";
import { keptSources, type Texts } from "../config/sources.ts";
import { type Dial, endpointName } from "../links/wire.ts";
import { type HomeState, merge } from "../profiles/merge.ts";
import { loadConfig, type SiteConfig } from "../runtime/config.ts";
import { loadLastGood } from "../runtime/last-good.ts";
import { Runtime, type Simulation } from "../runtime/runtime.ts";
import { readStop } from "../safety/stop.ts";
import { latchText, readLatch } from "../store/latch.ts";
import type { SimulatedBus } from "./bus.ts";
import { SimulatedDisk } from "./disk.ts";
import { SimulatedProcess } from "./process.ts";

// The runtime loads these when it first needs them, which takes real time, during which simulated time would run on.
import "../drivers/modbus/device.ts";
import "../drivers/virtual/device.ts";
import "../runtime/dry-run-site.ts";

/** No file of it is ever opened. */
const HOME = homeAt("/nonexistent/simulation");
const START_WALL_MS = Date.UTC(2027, 0, 4, 8);

/** Comes when every promise that can settle has. */
function nextTurn(): Promise<unknown> {
  return new Promise((resolve) => process.nextTick(resolve));
}

interface Options {
  startWallMs?: number;
  /** How long the disk takes. */
  writeMs?: number;
  sinks?: Sink[];
  neverPauses?: boolean;
  /** In place of the files. */
  config?(): SiteConfig;
}

/** The real runtime on a simulated clock, disk and buses. The same calls always give the same history. */
export class SimulatedSite {
  readonly clock: SimulatedClock;
  readonly disk: SimulatedDisk;
  /** By `HOST:PORT`, or a serial port's path. */
  readonly buses = new Map<string, SimulatedBus>();
  process: SimulatedProcess;
  /** Set while the daemon takes commands. */
  runtime: Runtime | undefined;
  private backup: (HomeState & { bytes: Uint8Array }) | undefined;
  private readonly parsed = new WeakMap<Texts, SiteConfig>();

  constructor(
    /** The config's files as they are on disk. An edit is a new object. */
    public files: Texts,
    private readonly observe: Simulation["observe"],
    private readonly options: Options = {},
  ) {
    this.clock = new SimulatedClock(options.startWallMs ?? START_WALL_MS);
    this.disk = new SimulatedDisk(options.writeMs);
    this.process = new SimulatedProcess(this.clock);
  }

  /** Resolves when the daemon takes commands, for which time must pass. */
  async start(): Promise<void> {
    const process = new SimulatedProcess(this.clock, this.options.neverPauses);
    const disk = this.disk.mount(process);
    const dial: Dial = async (endpoint, listener) => {
      const bus = this.buses.get(endpointName(endpoint));
      if (!bus) throw new Failure("device_unavailable", `Nothing is simulated at ${endpointName(endpoint)}.`);
      return bus.open(listener, process);
    };
    const simulation = { disk, load: () => this.load(), observe: this.observe };
    this.process = process;
    let config: SiteConfig | undefined;
    try {
      config = this.load();
    } catch (error) {
      config = loadLastGood(HOME, {}, disk);
      if (!config) throw error;
    }
    const { sinks = [] } = this.options;
    this.runtime = await Runtime.open({ home: HOME, config, clock: process, sinks, dial, simulation }, true);
  }

  /** As `kill -9` does. */
  kill(): void {
    this.process.isAlive = false;
    // Nothing of this reaches the disk or a bus. It lets go of listeners that would keep the runtime in memory.
    void this.runtime?.stop("fault");
    this.runtime = undefined;
  }

  /** As SIGTERM does. */
  async stop(): Promise<void> {
    const { runtime, process } = this;
    this.runtime = undefined;
    await new Promise<void>((resolve) => process.receive(resolve));
    await runtime?.stop("asked");
    process.isAlive = false;
  }

  /** Gives whether there was anything to back up. */
  backUp(): boolean {
    const bytes = this.disk.state?.serialize();
    if (bytes) this.backup = { ...this.holdings(), bytes };
    return bytes !== undefined;
  }

  /** The last backup's state, with the daemon stopped. The config stays as it is. */
  restore(): void {
    const { backup, disk } = this;
    if (!backup) return;
    const database = Database.deserialize(backup.bytes, { strict: true });
    const nowMs = this.clock.now();
    const caller = { who: "admin", channel: "cli", role: "admin" } as const;
    const merged = merge(this.holdings(), { ...backup, database }, { caller, backupTime: isoTime(nowMs), nowMs });
    disk.replaceState(database);
    disk.files.set(HOME.lockouts, latchText(merged.lockouts));
    if (merged.stop) disk.files.set(HOME.latch, latchText(merged.stop));
  }

  /** Never resolves if the daemon dies first. */
  command(name: string, given: object, role: Role = "admin"): Promise<Envelope> {
    const { runtime, process } = this;
    const call = { caller: { who: role, channel: "cli", role }, signal: new AbortController().signal };
    return new Promise((resolve) => process.receive(() => runtime?.dispatch(name, given, call).then(resolve)));
  }

  /** Lets time pass, up to the limit or until `isOver`. All that one timer sets off is done before the next fires. */
  async pass(limitMs: number, isOver = () => false): Promise<void> {
    const endMs = this.clock.monotonic() + limitMs;
    do {
      await nextTurn();
      // A bus takes one such turn itself.
      if (this.buses.size > 0) await nextTurn();
    } while (!isOver() && this.clock.step(endMs));
  }

  /** Lets time pass until the work is done. Undefined if it isn't by the limit. */
  async finish<T>(work: Promise<T>, limitMs: number): Promise<{ result: T } | undefined> {
    let outcome: PromiseSettledResult<T> | undefined;
    void Promise.allSettled([work]).then(([settled]) => {
      outcome = settled;
    });
    // The work may take a turn of its own, as a reload's dry run does.
    await nextTurn();
    await nextTurn();
    await this.pass(limitMs, () => outcome !== undefined);
    if (outcome?.status === "rejected") throw outcome.reason;
    return outcome && { result: outcome.value };
  }

  [Symbol.dispose](): void {
    this.kill();
    this.disk[Symbol.dispose]();
  }

  private holdings(): HomeState {
    const disk = this.disk.mount(this.process);
    const lockouts = readLatch(HOME.lockouts, disk);
    return { hasRun: true, database: this.disk.state, lockouts, stop: readStop(HOME.latch, disk) };
  }

  private load(): SiteConfig {
    if (this.options.config) return this.options.config();
    return this.parsed.getOrInsertComputed(this.files, (texts) => ({
      ...loadConfig(HOME, {}, keptSources(HOME.folder, texts)),
      texts,
    }));
  }
}
