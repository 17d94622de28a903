import { type Cancel, every } from "../../base/clock.ts";
import { Failure, hasCode, messageOf } from "../../base/errors.ts";
import type { Services } from "../../base/services.ts";
import { atMost } from "../../base/waiting.ts";
import { isRoutine, URGENCY } from "../../links/urgency.ts";
import type { Dial, SerialEndpoint } from "../../links/wire.ts";
import type { Plant } from "../../plant/plant.ts";
import type { Point, Value } from "../../plant/point.ts";
import { type CustomOp, type Device, report, type WriteOptions } from "../driver.ts";
import { type DeviceHealth, HealthRecord } from "../health.ts";
import { Poller } from "../poller.ts";
import { Board } from "./board.ts";
import type { Fields } from "./frames.ts";
import type { McuPoint } from "./point-config.ts";

export interface McuDeviceConfig {
  name: string;
  endpoint: SerialEndpoint;
  pollMs: number;
  timeoutMs: number;
  freshForMs: number;
  /** How long after the last beat the board goes safe. */
  heartbeatMs: number | undefined;
  chipId: string | undefined;
  points: McuPoint[];
}

const BEATS_PER_TIMEOUT = 3;
/** How long a restart waits for the board to take the beat that is to last through it. */
const LAST_BEAT_MS = 200;

/** A board, kept set up: whenever it may have forgotten its pins, they are configured again before anything else. */
export class McuDevice implements Device {
  readonly name: string;
  private readonly board: Board;
  private readonly record: HealthRecord;
  private readonly poller: Poller;
  private stopBeating: Cancel = () => {};
  /** Why a point can't be used on this board. */
  private readonly problems = new Map<McuPoint, Failure>();
  /** Counts the times that the board may have lost its set-up. */
  private generation = 0;
  private preparedGeneration = -1;
  /** Only the daemon sets pins up, and it beats only while it polls. A one-shot command changes nothing on the board. */
  private role: "one-shot" | "standing by" | "polling" = "one-shot";
  private wasSetUp = false;
  /** Counts the times that the board may have forgotten its outputs. */
  private resets = 0;
  private announcedResets = 0;
  private closed = false;

  constructor(
    private readonly config: McuDeviceConfig,
    private readonly plant: Plant,
    private readonly services: Services,
    dial?: Dial,
  ) {
    const { name, endpoint, pollMs, freshForMs } = config;
    this.name = name;
    const lost = (cause: string) => {
      this.generation++;
      this.markBad(config.points, services.say.portLost(endpoint.path, cause));
    };
    // A board that isn't armed has restarted or gone safe, even if its event was lost.
    const beat = ({ armed }: Fields) => armed === false && this.isPrepared && this.startOver();
    this.board = new Board(endpoint, { event: (fields) => this.hear(fields), beat, lost }, services, dial);
    this.record = new HealthRecord({ name, driver: "mcu", address: endpoint.path }, freshForMs, services);
    this.poller = new Poller(pollMs, () => this.poll(), this.record, services.clock);
  }

  startPolling(onlyLooks = false): Promise<void> {
    if (!onlyLooks) this.role = "polling";
    this.generation++;
    const polled = this.poller.start();
    const beat = () => this.isPrepared && this.beatMs && this.board.beat(this.beatMs);
    const { heartbeatMs } = this.config;
    if (heartbeatMs) this.stopBeating = every(this.services.clock, heartbeatMs / BEATS_PER_TIMEOUT, beat);
    return polled;
  }

  standBy(): void {
    this.role = "standing by";
    this.generation++;
    this.record.standBy();
  }

  async refresh(points: readonly Point[], signal?: AbortSignal): Promise<void> {
    const members = points.map((point) => this.member(point));
    for (const group of byRequest(members)) {
      await this.read(group, URGENCY.command, signal).catch((error) => {
        if (hasCode(error, "device_unavailable")) this.markBad(members, error.message);
        throw error;
      });
    }
  }

  async write(point: Point, value: Value, options: WriteOptions): Promise<void> {
    const member = this.member(point);
    await this.use(options, () => {
      const problem = this.problems.get(member);
      if (problem) throw problem;
      return this.send(member.write(value), this.config.timeoutMs, options);
    });
  }

  async perform({ name, timeoutMs }: CustomOp, given: Record<string, Value>, options: WriteOptions): Promise<Fields> {
    const reply = await this.use(options, () => this.send({ op: name, ...given }, timeoutMs, options));
    const isOwn = ([key, value]: [string, unknown]) => !["id", "op", "result"].includes(key) && given[key] !== value;
    return Object.fromEntries(Object.entries(reply).filter(isOwn));
  }

  health(): DeviceHealth {
    const { greeting } = this.board;
    const { firmware = "a minimal sketch", version = "", chip_id } = greeting ?? {};
    const guards = this.config.heartbeatMs === undefined ? undefined : this.board.can("heartbeat");
    return {
      ...this.record.report(),
      ...(greeting && { firmware: `${firmware} ${version}`.trim(), chip_id, heartbeat: guards }),
    };
  }

  async close(holdMs?: number): Promise<void> {
    this.closed = true;
    this.poller.stop();
    this.stopBeating();
    const { beatMs } = this;
    if (holdMs && beatMs && this.isPrepared) {
      const lastBeat = () => this.board.request({ op: "heartbeat", timeout_ms: beatMs + holdMs }, LAST_BEAT_MS);
      await atMost(this.services.clock, LAST_BEAT_MS, this.use({ urgency: URGENCY.heartbeat }, lastBeat));
    }
    await this.board.line.close();
  }

  private async use<T>(
    { urgency, signal }: { urgency: number; signal?: AbortSignal },
    job: () => Promise<T>,
  ): Promise<T> {
    const turn = { urgency, signal, routine: isRoutine(urgency), timeoutMs: this.config.timeoutMs };
    try {
      return await this.board.line.use(turn, async () => {
        if (!this.isPrepared) await this.prepare();
        return await job();
      });
    } catch (error) {
      if (hasCode(error, "device_error")) this.record.refused(error.message);
      if (hasCode(error, "device_unavailable") && !this.closed) this.record.missed(error.message);
      if (this.record.lost && !hasCode(error, "device_error")) this.generation++;
      throw error;
    }
  }

  private get isPrepared(): boolean {
    return this.preparedGeneration === this.generation;
  }

  private async prepare(): Promise<void> {
    const { points, timeoutMs, chipId, endpoint } = this.config;
    const probe = points.find(({ mode }) => mode === "input") ?? points.find(({ mode }) => mode === "output");
    const { chip_id: found } = await this.board.greet(timeoutMs, probe?.pin);
    // Taken after the greeting, since opening the port often resets the board.
    const { generation } = this;
    if (chipId !== undefined && found?.toLowerCase() !== chipId.toLowerCase()) {
      throw new Failure("device_unavailable", this.services.say.wrongBoard(endpoint.path, found, chipId));
    }
    this.problems.clear();
    for (const member of points) await this.configure(member);
    if (this.beatMs) await this.board.request({ op: "heartbeat", timeout_ms: this.beatMs }, timeoutMs);
    if (generation !== this.generation)
      throw new Failure("device_unavailable", this.services.say.boardRestarting(endpoint.path));
    this.preparedGeneration = generation;
    if (this.wasSetUp) this.resets++;
    this.wasSetUp = this.role !== "one-shot";
  }

  private async configure(member: McuPoint): Promise<void> {
    const { needs, setup } = member;
    const { timeoutMs } = this.config;
    try {
      if (needs && !this.board.can(needs)) throw new Failure("device_error", this.services.say.boardLacks(needs));
      if (!setup || !this.board.can("configure")) return;
      if (this.role !== "one-shot") await this.board.request(setup, timeoutMs);
      else if (!isSetUp(setup, await this.board.request({ op: "inspect", pin: member.pin }, timeoutMs)))
        throw new Failure("device_error", this.services.say.pinNotSetUp);
    } catch (error) {
      if (!hasCode(error, "device_error")) throw error;
      this.problems.set(member, error);
    }
  }

  /** The timeout to ask of the board, if it is to have a heartbeat. */
  private get beatMs(): number | undefined {
    return this.role === "polling" && this.board.can("heartbeat") ? this.config.heartbeatMs : undefined;
  }

  private send(request: Fields, timeoutMs: number, { signal, beforeSend }: WriteOptions): Promise<Fields> {
    signal.throwIfAborted();
    beforeSend();
    return this.board.request(request, timeoutMs).catch((error) => {
      throw hasCode(error, "device_unavailable") ? new Failure("unknown", error.message) : error;
    });
  }

  private async poll(): Promise<void> {
    const { points } = this.config;
    if (points.length === 0) {
      const ping = () => this.board.request({ op: "hello" }, this.config.timeoutMs, () => this.record.read());
      await this.use({ urgency: URGENCY.poll }, ping).catch(() => {});
    }
    // A reset that comes after the poll's first value is left to the next poll, which reads all that it changed.
    let resetsSeen: number | undefined;
    let refusals = 0;
    const groups = byRequest(points);
    for (const group of groups) {
      try {
        if (await this.read(group, URGENCY.poll)) resetsSeen ??= this.resets;
        else refusals++;
      } catch (error) {
        const isGone = this.record.lost || !this.isPrepared;
        this.markBad(isGone ? points : group, messageOf(error));
        if (isGone) return;
      }
    }
    if (this.closed) return;
    if (refusals > 0 && refusals === groups.length) this.record.gaveNothing();
    if (resetsSeen === undefined || resetsSeen === this.announcedResets) return;
    this.announcedResets = resetsSeen;
    this.plant.reconnected.emit(this.name);
  }

  /** Gives false if the read is refused. Throws only if the board doesn't answer. */
  private async read(
    group: readonly [McuPoint, ...McuPoint[]],
    urgency: number,
    signal?: AbortSignal,
  ): Promise<boolean> {
    const deliver = (reply: Fields) => {
      if (this.record.lost) this.resets++;
      this.record.read();
      for (const { point, decode } of group) report(this.plant, point, decode(reply));
    };
    try {
      await this.use({ urgency, signal }, async () => {
        const problem = this.problems.get(group[0]);
        if (problem) throw problem;
        await this.board.request(group[0].read, this.config.timeoutMs, deliver);
      });
      return true;
    } catch (error) {
      if (!hasCode(error, "device_error")) throw error;
      this.markBad(group, error.message);
      return false;
    }
  }

  private hear(fields: Fields): void {
    const { say, notices } = this.services;
    const device = this.name;
    if (fields.event === "input" && this.isPrepared) {
      const member = this.config.points.find(({ mode, pin }) => mode === "input" && pin === fields.pin);
      if (member && !this.problems.has(member)) report(this.plant, member.point, member.decode(fields));
    } else if (fields.event === "boot") {
      if (this.isPrepared) notices.emit({ event: "device.restarted", device, message: say.deviceRestarted(device) });
      this.startOver();
    } else if (fields.event === "safe" && this.isPrepared) {
      notices.emit({ event: "device.safe", device, message: say.deviceSafe(device, fields.reason === "stop") });
      this.resets++;
      this.poller.hurry();
    } else if (fields.event === "stop" && fields.value === 0 && this.problems.size > 0) {
      // While it was stopped, the board refused any change to an output's set-up.
      this.startOver();
    }
  }

  /** The poll that follows shows what the outputs are now, and announces that they may have changed. */
  private startOver(): void {
    this.generation++;
    this.poller.hurry();
  }

  private markBad(members: readonly McuPoint[], reason: string): void {
    if (this.closed) return;
    this.poller.failed = true;
    for (const { point } of members) this.plant.reportBad(point.name, reason);
  }

  private member(point: Point): McuPoint {
    const member = this.config.points.find((candidate) => candidate.point.name === point.name);
    if (!member) throw new Failure("changed", this.services.say.takenByReload(point.name, this.name));
    return member;
  }
}

/** A pin that floats, or is something else, would give a reading that means nothing. */
function isSetUp({ mode, pull = "none" }: Fields, found: Fields): boolean {
  const worksBare = found.mode === "unused" && (mode === "input" || mode === "adc");
  return (found.mode === mode || worksBare) && found.pull === pull;
}

/** A sensor's fields come in one reply. */
function byRequest(members: readonly McuPoint[]): [McuPoint, ...McuPoint[]][] {
  const groups = Map.groupBy(members, ({ read }) => JSON.stringify(read));
  return [...groups.values()].flatMap(([first, ...others]) => (first ? [[first, ...others]] : []));
}
