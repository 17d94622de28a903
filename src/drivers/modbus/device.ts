import { Failure, hasCode, messageOf } from "../../base/errors.ts";
import type { Services } from "../../base/services.ts";
import { sleep } from "../../base/waiting.ts";
import { URGENCY } from "../../links/urgency.ts";
import { type Dial, endpointName, Unanswered } from "../../links/wire.ts";
import type { Plant } from "../../plant/plant.ts";
import type { Point, Value } from "../../plant/point.ts";
import type { Device, WriteOptions } from "../driver.ts";
import { type DeviceHealth, HealthRecord } from "../health.ts";
import { Poller } from "../poller.ts";
import { HeldBack, type Request } from "./budget.ts";
import { Bus, type BusTransaction } from "./bus.ts";
import { BlockDecoder } from "./decoder.ts";
import { holdsBits, type RegisterRange } from "./layout.ts";
import type { ModbusPoint } from "./point-config.ts";
import { type Block, partOf, planReads, type ReadLimits, splitAtGaps, splitBlock } from "./read-plan.ts";
import { ModbusException, type Target } from "./transport.ts";
import { type BusAddress, urlOf } from "./url.ts";

export interface ModbusDeviceConfig extends Target, ReadLimits {
  name: string;
  bus: BusAddress;
  retries: number;
  /** Each read of bits begins at 0. A number is how many it asks for. */
  coilsFromZero: boolean | number;
  points: ModbusPoint[];
}

const BUSY_PAUSE_MS = 100;
/** An inverter or a drive shows a new value only after its next cycle. The most leaves a person's command time to answer. */
const SETTLE_MS = { least: 3000, most: 8000 };
/** Once may be noise. */
const STRIKES_TO_SPLIT = 2;

export function openDevices(
  configs: readonly ModbusDeviceConfig[],
  plant: Plant,
  services: Services,
  dial?: Dial,
): Device[] {
  const buses = new Map<string, Bus>();
  return configs.map((config) => {
    const key = endpointName(config.bus.endpoint);
    const bus = buses.getOrInsertComputed(key, () => new Bus(config.bus, services, dial));
    return new ModbusDevice(config, bus, plant, services);
  });
}

/** The points that share a poll rate. */
interface Group {
  blocks: Block<ModbusPoint>[];
  poller: Poller;
}

class ModbusDevice implements Device {
  readonly name: string;
  readonly settleMs: number;
  private readonly members: ReadonlyMap<string, ModbusPoint>;
  private readonly record: HealthRecord;
  private readonly groups: Group[];
  /** The points whose last read was answered with an exception. */
  private readonly refused = new Set<ModbusPoint>();
  private readonly decoders = new WeakMap<Block<ModbusPoint>, BlockDecoder>();
  private deliveries = 0;
  private probes = 0;
  /** The bus's count of them when it last answered. */
  private disconnects = 0;
  private mayHaveForgotten = false;
  private closed = false;

  constructor(
    private readonly config: ModbusDeviceConfig,
    private readonly bus: Bus,
    private readonly plant: Plant,
    private readonly services: Services,
  ) {
    const { name, unit, points } = config;
    this.name = name;
    this.settleMs = Math.min(SETTLE_MS.most, Math.max(SETTLE_MS.least, config.timeoutMs));
    this.members = new Map(points.map((member) => [member.point.name, member]));
    const freshForMs = points.reduce((least, { point }) => Math.min(least, point.freshForMs), Infinity);
    this.record = new HealthRecord(
      { name, driver: "modbus", address: `${urlOf(config.bus)} unit ${unit}` },
      freshForMs,
      services,
    );
    this.groups = [...Map.groupBy(points, ({ pollMs }) => pollMs)].map(([pollMs, members]) => {
      const poller = new Poller(pollMs, () => this.poll(group), this.record, services.clock);
      const group: Group = { blocks: planReads(members, config), poller };
      return group;
    });
  }

  async startPolling(): Promise<void> {
    await Promise.all(this.groups.map(({ poller }) => poller.start()));
  }

  standBy(): void {
    this.record.standBy();
  }

  async refresh(points: readonly Point[], signal?: AbortSignal): Promise<void> {
    const wanted = new Set(points.map((point) => this.member(point)));
    const blocks = this.groups
      .flatMap((group) => group.blocks)
      .flatMap((block) => {
        const members = block.members.filter((member) => wanted.has(member));
        // Bits are read as the poll reads them: some relay boards give all their coils, whichever one is asked for.
        return holdsBits(block.table) && members.length > 0 ? block : partOf(block, members);
      });
    for (let block = blocks.shift(); block; block = blocks.shift()) {
      try {
        blocks.unshift(...(await this.read(block, URGENCY.command, signal)));
      } catch (error) {
        if (hasCode(error, "device_unavailable")) this.markBad([block, ...blocks], error);
        throw error;
      }
    }
    this.pollSoonIfBack();
  }

  async readRaw(span: RegisterRange, signal: AbortSignal): Promise<number[]> {
    const values = await this.use({ urgency: URGENCY.command, signal }, (client) => client.read(this.config, span));
    if (!this.refusesAll) this.answered();
    return values;
  }

  async write(point: Point, value: Value, options: WriteOptions): Promise<void> {
    const member = this.member(point);
    const { codec, own } = member;
    let sent = false;
    const { urgency, signal } = options;
    const subject = urgency === URGENCY.heartbeat ? "heartbeat" : "write";
    await this.use({ urgency, signal, subject }, async (client, rested) => {
      sent = false;
      // Read in the same turn, so that nothing of ours changes the rest of the register in between.
      const current = codec.needsCurrent && !holdsBits(own.table) ? await client.read(this.config, member) : [];
      const registers = codec.encode(value, current, own.address - member.address, this.services.say);
      await rested();
      signal.throwIfAborted();
      options.beforeSend();
      sent = true;
      await client.write(this.config, own, registers).catch((error) => {
        sent = !(error instanceof ModbusException) || error.mayStillAct;
        throw error;
      });
      this.noteConnection();
    }).catch((error) => {
      throw sent ? new Failure("unknown", messageOf(error)) : error;
    });
    this.pollSoonIfBack();
  }

  health(): DeviceHealth {
    return this.record.report();
  }

  close(): Promise<void> {
    this.closed = true;
    for (const { poller } of this.groups) poller.stop();
    return this.bus.close();
  }

  /** A turn on the bus. A busy device has done nothing, so it is asked again, and others go in between. */
  private async use<T>(turn: Request, job: BusTransaction<T>): Promise<T> {
    for (let tries = 0; ; tries++) {
      try {
        return await this.bus.use(this.config, turn, job);
      } catch (error) {
        if (!(error instanceof ModbusException && error.isBusy) || tries >= this.config.retries) throw error;
        await sleep(this.services.clock, BUSY_PAUSE_MS * (tries + 1), turn.signal);
      }
    }
  }

  private async poll(group: Group): Promise<void> {
    const deliveriesBefore = this.deliveries;
    const refusedBefore = this.refused.size;
    const due = [...group.blocks];
    for (const block of due) {
      const missesBefore = this.bus.misses;
      try {
        const parts = await this.read(block, URGENCY.poll);
        if (parts.length === 0) continue;
        group.blocks = group.blocks.flatMap((other) => (other === block ? parts : other));
        due.push(...parts);
      } catch (error) {
        this.markBad(this.record.lost ? this.groups.flatMap(({ blocks }) => blocks) : [block], error);
        // Only a miss spends a retry. What fails short of the line fails at once, and would be asked again without end.
        if (this.bus.misses > missesBefore && this.bus.isHitByNoise(this.config.unit)) group.poller.hurry();
        if (!this.record.lost) continue;
        // A lost device costs one timeout a poll. The next poll starts elsewhere, in case only this block is ignored.
        if (!(error instanceof HeldBack)) group.blocks = [...group.blocks.filter((other) => other !== block), block];
        break;
      }
    }
    if (this.closed) return;
    if (this.deliveries > deliveriesBefore) {
      this.announceIfBack();
    } else if (this.refusesAll) {
      this.record.gaveNothing();
    } else if (this.refused.size > refusedBefore) {
      // Whether it refuses everything mustn't wait for a slow poll.
      for (const { poller } of this.groups) poller.failed = true;
    }
  }

  private get refusesAll(): boolean {
    return this.refused.size > 0 && this.refused.size === this.members.size;
  }

  private answered(): void {
    this.mayHaveForgotten ||= this.record.lost;
    this.noteConnection();
    this.record.read();
  }

  private noteConnection(): void {
    const disconnects = this.bus.disconnectsOf(this.config.unit);
    this.mayHaveForgotten ||= this.disconnects !== disconnects;
    this.disconnects = disconnects;
  }

  private announceIfBack(): void {
    if (!this.mayHaveForgotten || this.record.lost) return;
    this.mayHaveForgotten = false;
    this.plant.reconnected.emit(this.name);
  }

  /** Only a poll announces it, and the next may be an hour away. */
  private pollSoonIfBack(): void {
    if (this.mayHaveForgotten) for (const { poller } of this.groups) poller.failed = true;
  }

  /** Reads a block into the plant, or gives the blocks to read in its place. */
  private async read(block: Block<ModbusPoint>, urgency: number, signal?: AbortSignal): Promise<Block<ModbusPoint>[]> {
    const isMerged = block.members.length > 1;
    // Some devices meet a read that spans a missing register, or is too long, with silence or a hang-up.
    const hasGaps = () =>
      !this.config.coilsFromZero && planReads(block.members, { maxGap: 0, maxRead: Infinity }).length > 1;
    const isDoubted = isMerged && !block.isProven && (!holdsBits(block.table) || hasGaps());
    if (isDoubted && this.record.lost) await this.probe(block, urgency, signal);
    try {
      await this.request(block, urgency, signal);
      return [];
    } catch (error) {
      const isRefused = error instanceof ModbusException;
      if (isMerged && isRefused && error.isAboutAddress) return splitBlock(block);
      const mayBeShape = error instanceof Unanswered || (isRefused && !error.isBusy);
      if (isDoubted && mayBeShape && (await this.probe(block, urgency, signal))) {
        block.strikes = (block.strikes ?? 0) + 1;
        return block.strikes < STRIKES_TO_SPLIT ? [block] : splitAtGaps(block);
      }
      if (!isRefused) throw error;
      for (const member of block.members) this.refused.add(member);
      this.markBad([block], error);
      return [];
    }
  }

  /** Whether the device gives one member of the block alone. Throws if it is silent to that too. */
  private async probe(block: Block<ModbusPoint>, urgency: number, signal?: AbortSignal): Promise<boolean> {
    // A relay board that gives all its coils to any read is right only about the first.
    const at = holdsBits(block.table) ? 0 : this.probes++ % block.members.length;
    try {
      for (const part of partOf(block, block.members.slice(at, at + 1))) await this.request(part, urgency, signal);
      return true;
    } catch (error) {
      if (error instanceof ModbusException) return false;
      throw error;
    }
  }

  private async request(block: Block<ModbusPoint>, urgency: number, signal?: AbortSignal): Promise<void> {
    const { coilsFromZero } = this.config;
    const { table, address, count } = block;
    const isFromZero = coilsFromZero && holdsBits(table);
    const span = isFromZero
      ? { table, address: 0, count: coilsFromZero === true ? address + count : coilsFromZero }
      : block;
    try {
      // Delivered within the turn, so that a write which a value sets off is next on the line.
      const request = { urgency, signal, subject: block.members[0] };
      await this.use(request, async (client) =>
        this.deliver(block, await client.read(this.config, span), span.address),
      );
      block.isProven = true;
    } catch (cause) {
      const behindGateway = cause instanceof ModbusException && cause.isFromGateway;
      const error = behindGateway ? new Unanswered(cause.message) : cause;
      const { say } = this.services;
      // By its text, since a request that is held back repeats the message of the last miss.
      const isMalformed = messageOf(error).includes(say.replyMalformed);
      const hasLeft = error instanceof ModbusException || error instanceof Unanswered || isMalformed;
      const mayWantZero = table === "coil" && !isFromZero && !block.isProven && address > 0;
      if (error instanceof Error && hasLeft && mayWantZero) error.message += ` ${say.coilsFromZero}`;
      const isOnlyThisBlock = error instanceof HeldBack && !error.isUnitSilent;
      if (hasCode(error, "device_unavailable") && !isOnlyThisBlock && !this.closed) this.record.missed(error.message);
      if (error instanceof ModbusException) this.record.refused(error.message);
      throw error;
    }
  }

  /** `registers` begin at `first`. */
  private deliver(block: Block<ModbusPoint>, registers: readonly number[], first: number): void {
    this.deliveries++;
    if (this.refused.size > 0) for (const member of block.members) this.refused.delete(member);
    this.answered();
    this.decoders
      .getOrInsertComputed(block, () => new BlockDecoder(block.members, first, this.plant))
      .report(registers);
  }

  private markBad(blocks: readonly Block<ModbusPoint>[], error: unknown): void {
    if (this.closed) return;
    const members = blocks.flatMap((block) => block.members);
    for (const { point } of members) this.plant.reportBad(point.name, messageOf(error));
    for (const { poller } of this.groups) poller.failed ||= members.some(({ pollMs }) => pollMs === poller.periodMs);
  }

  private member(point: Point): ModbusPoint {
    const member = this.members.get(point.name);
    if (!member) throw new Failure("changed", this.services.say.takenByReload(point.name, this.name));
    return member;
  }
}
