// A device behind a `Client`: polls, quality, loss and return, and the order of requests, alike for every such protocol.
import { Failure, hasCode, messageOf } from "../../base/errors.ts";
import { TurnQueue } from "../../base/queue.ts";
import type { Services } from "../../base/services.ts";
import { URGENCY } from "../../links/urgency.ts";
import type { Plant } from "../../plant/plant.ts";
import type { Point, Value } from "../../plant/point.ts";
import { type Device, NoValue, report, type WriteOptions } from "../driver.ts";
import { type DeviceHealth, HealthRecord } from "../health.ts";
import { Poller } from "../poller.ts";
import type { Client, Listener } from "./client.ts";
import { decode, encode, type Member, type Sample } from "./point.ts";

export interface ClientDeviceConfig<Address> {
  name: string;
  driver: string;
  url: string;
  pollMs: number;
  freshForMs: number;
  members: Member<Address>[];
}

interface Turn {
  urgency: number;
  signal?: AbortSignal;
}

const MAX_WAITING = 1024;
/** A controller shows a new value only after its next cycle. */
const SETTLE_MS = 3000;

export class ClientDevice<Address> implements Device {
  readonly name: string;
  readonly settleMs = SETTLE_MS;
  private readonly client: Client<Address>;
  private readonly members: ReadonlyMap<string, Member<Address>>;
  private readonly record: HealthRecord;
  private readonly poller: Poller;
  private readonly turns: TurnQueue;
  /** The device refuses any read that has one of these, so each is asked for alone. */
  private readonly readAlone = new Set<Member<Address>>();
  /** The most points in one read: that it has answered, and that it is taken to manage. */
  private readonly size = { proven: 1, most: Infinity };
  private connections = 0;
  private deliveries = 0;
  private mayHaveForgotten = false;
  private closed = false;

  constructor(
    private readonly config: ClientDeviceConfig<Address>,
    connect: (listener: Listener<Address>) => Client<Address>,
    private readonly plant: Plant,
    private readonly services: Services,
  ) {
    const { name, driver, url, members, pollMs, freshForMs } = config;
    this.name = name;
    this.members = new Map(members.map((member) => [member.point.name, member]));
    this.record = new HealthRecord({ name, driver, address: url }, freshForMs, services);
    this.poller = new Poller(pollMs, () => this.poll(), this.record, services.clock);
    // A busy loop's writes must leave the polls a share, or its alarms would go blind.
    const sharing = { priority: URGENCY.command, turns: 4 };
    this.turns = new TurnQueue(MAX_WAITING, () => new Failure("busy", services.say.busy), sharing);
    this.client = connect({
      samples: (...given) => this.deliver(...given),
      pollNow: () => this.poller.hurry(),
      interrupted: () => {
        this.mayHaveForgotten = true;
        this.poller.hurry();
      },
    });
  }

  startPolling(): Promise<void> {
    return this.poller.start();
  }

  standBy(): void {
    this.record.standBy();
  }

  async refresh(points: readonly Point[], signal?: AbortSignal): Promise<void> {
    const members = points.map((point) => this.member(point));
    await this.readAll(members, { urgency: URGENCY.command, signal });
  }

  write(point: Point, value: Value, options: WriteOptions): Promise<void> {
    const member = this.member(point);
    return this.send(options, () => this.client.prepareWrite(member, encode(value, point, member.settings)));
  }

  relinquish(point: Point, options: WriteOptions): Promise<void> {
    const member = this.member(point);
    return this.send(options, async () => async () => await this.client.relinquish?.(member));
  }

  health(): DeviceHealth {
    return this.record.report();
  }

  async close(): Promise<void> {
    this.closed = true;
    this.poller.stop();
    await this.client.close();
  }

  private async send(options: WriteOptions, prepare: () => Promise<() => Promise<void>>): Promise<void> {
    let wasSent = false;
    try {
      await this.use(options, async () => {
        const send = await prepare();
        options.signal.throwIfAborted();
        options.beforeSend();
        wasSent = true;
        await send();
      });
    } catch (error) {
      throw wasSent && !hasCode(error, "device_error") ? new Failure("unknown", messageOf(error)) : error;
    }
  }

  /** One request is in flight at a time, so no reply can be taken for another's. */
  private use<Result>({ urgency, signal }: Turn, job: () => Promise<Result>): Promise<Result> {
    const turn = async () => {
      try {
        if (!this.client.isOpen) await this.open();
        return await job();
      } catch (error) {
        if (hasCode(error, "device_error")) this.record.refused(error.message);
        if (hasCode(error, "device_unavailable") && !this.closed) this.record.missed(error.message);
        throw error;
      }
    };
    return this.turns.run(urgency, turn, signal);
  }

  private async open(): Promise<void> {
    if (!this.closed) await this.client.open();
    if (this.closed) {
      await this.client.close();
      throw new Failure("stopping", this.services.say.stopping);
    }
    this.mayHaveForgotten ||= this.connections++ > 0;
    // Only a poll announces it, and the next may be an hour away.
    this.poller.failed ||= this.mayHaveForgotten && !this.poller.running;
  }

  private async poll(): Promise<void> {
    const { members } = this.config;
    const deliveries = this.deliveries;
    try {
      if (members.length > 0) await this.readAll(members, { urgency: URGENCY.poll });
      else await this.use({ urgency: URGENCY.poll }, async () => this.deliver([], []));
    } catch (error) {
      // A fault of ours or of a library must not leave the points silently unread.
      if (!(error instanceof Failure)) this.markBad(members, messageOf(error));
      return;
    }
    if (this.closed) return;
    if (this.deliveries === deliveries) return this.record.gaveNothing();
    if (!this.mayHaveForgotten) return;
    this.mayHaveForgotten = false;
    this.plant.reconnected.emit(this.name);
  }

  /** Throws if the device doesn't answer. What is still unread is then bad, and so is all of a device that is lost. */
  private async readAll(members: readonly Member<Address>[], turn: Turn): Promise<void> {
    const singles = members.filter((member) => this.readAlone.has(member));
    const rest = members.filter((member) => !this.readAlone.has(member));
    try {
      while (rest.length > 0) {
        const batch = rest.slice(0, Math.min(this.client.batchSize, this.size.most));
        await this.read(batch, turn);
        rest.splice(0, batch.length);
      }
      for (; singles.length > 0; singles.shift()) await this.read(singles.slice(0, 1), turn);
    } catch (error) {
      if (hasCode(error, "device_unavailable"))
        this.markBad(this.record.lost ? this.config.members : [...rest, ...singles], error.message);
      throw error;
    }
  }

  /** A read that is refused is halved, until the point that spoils it is found, or a size that the device takes. */
  private async read(batch: readonly Member<Address>[], turn: Turn): Promise<void> {
    const refusal = await this.ask(batch, turn);
    const [first] = batch;
    if (refusal === undefined || !first) return;
    if (batch.length === 1) {
      this.readAlone.add(first);
      return this.markBad(batch, refusal);
    }
    const half = Math.ceil(batch.length / 2);
    await this.read(batch.slice(0, half), turn);
    await this.read(batch.slice(half), turn);
    const isTooLong = batch.length > this.size.proven && !batch.some((member) => this.readAlone.has(member));
    if (isTooLong) this.size.most = Math.min(this.size.most, half);
  }

  /** Gives why the device won't answer this read, if it won't. One lost datagram or connection spoils no value. */
  private async ask(batch: readonly Member<Address>[], turn: Turn): Promise<string | undefined> {
    const attempt = async () => {
      const wasOpen = this.client.isOpen;
      let hasAsked = false;
      try {
        await this.use(turn, async () => {
          hasAsked = true;
          // Delivered within the turn, so that a write which a value sets off is next.
          this.deliver(batch, await this.client.read(batch, turn.urgency === URGENCY.poll));
        });
        this.size.proven = Math.max(this.size.proven, batch.length);
        return undefined;
      } catch (error) {
        // It has just answered a short request, so a long one may be more than it, or the way to it, can carry.
        const mayBeTooLong = !wasOpen && hasAsked && batch.length > this.size.proven;
        if (hasCode(error, "device_error") || (hasCode(error, "device_unavailable") && mayBeTooLong))
          return error.message;
        throw error;
      }
    };
    return await attempt().catch((error) => {
      if (!hasCode(error, "device_unavailable") || this.record.lost) throw error;
      return attempt();
    });
  }

  private deliver(members: readonly Member<Address>[], samples: readonly (Sample | NoValue)[]): void {
    const { plant } = this;
    if (this.closed) return;
    this.deliveries++;
    this.mayHaveForgotten ||= this.record.lost;
    this.record.read();
    plant.together(() => {
      for (const [at, member] of members.entries()) {
        // The plant's own, which a reload may have put in the place of the member's.
        const point = plant.point(member.point.name);
        const sample = samples[at] ?? new NoValue((say) => say.replyTooShort);
        this.readAlone.delete(member);
        report(plant, point, sample instanceof NoValue ? sample : decode(sample, point, member.settings));
      }
    });
  }

  private markBad(members: readonly Member<Address>[], reason: string): void {
    if (this.closed) return;
    this.poller.failed = true;
    this.plant.together(() => {
      for (const { point } of members) this.plant.reportBad(point.name, reason);
    });
  }

  private member(point: Point): Member<Address> {
    const member = this.members.get(point.name);
    if (!member) throw new Failure("changed", this.services.say.takenByReload(point.name, this.name));
    return member;
  }
}
