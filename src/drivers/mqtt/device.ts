import { type Cancel, every } from "../../base/clock.ts";
import { Failure, messageOf } from "../../base/errors.ts";
import { Emitter } from "../../base/events.ts";
import type { Messages } from "../../base/messages/en.ts";
import type { Services } from "../../base/services.ts";
import { flatMapSliced, type Sliced } from "../../base/slices.ts";
import { clip, isRecord } from "../../base/text.ts";
import { afterReading, answerDeadline, CATCH_UP_MS, unlessAborted } from "../../base/waiting.ts";
import type { Broker } from "../../links/mqtt/broker.ts";
import type { Connection, Message } from "../../links/mqtt/connection.ts";
import { MAX_PAYLOAD_BYTES } from "../../links/mqtt/stream.ts";
import { URGENCY } from "../../links/urgency.ts";
import type { Plant } from "../../plant/plant.ts";
import type { Point, Value } from "../../plant/point.ts";
import { holdsValue, isPulse, isResting } from "../../plant/values.ts";
import { type Device, NoValue, report, type WriteOptions } from "../driver.ts";
import { type DeviceHealth, HealthRecord } from "../health.ts";
import { Backlog } from "./backlog.ts";
import { availabilityIn, type Payload, readPayload } from "./payload.ts";
import type { MqttPoint } from "./point-config.ts";

export interface MqttDeviceConfig {
  name: string;
  broker: Broker;
  points: MqttPoint[];
  availability: string | undefined;
  /** What makes the device tell its state. */
  request: { topic: string; payload: string; everyMs: number | undefined } | undefined;
  trustsRetained: boolean;
  timeoutMs: number;
}

const CHECK_EVERY_MS = 1000;
const ANNOUNCE_AGAIN_MS = [2000, 3000, 10_000, 15_000, 30_000, 60_000];

interface Envelope {
  topic: string;
  replayed: boolean;
  /** Its place among the device's messages. */
  arrival: number;
}

interface Decoded {
  payload: Payload;
  values: { member: MqttPoint; value: Value | NoValue | undefined }[];
}

/** A device that publishes its state, and takes commands on a topic. */
export class MqttDevice implements Device {
  readonly name: string;
  readonly topics: ReadonlySet<string>;
  private readonly record: HealthRecord;
  private readonly freshForMs: number;
  /** Something has changed: the connection, or a point. */
  private readonly news: Emitter<void>;
  /** By point: the arrival of the last message that had its value. */
  private readonly heard = new Map<string, number>();
  /** By point: why the messages that have come gave it no value. */
  private readonly excuses = new Map<string, string>();
  private heardAtMs: number;
  /** What its availability topic last said against it. A live value outweighs a word that is old, or isn't known. */
  private absence: { cause: string; isOffline: boolean; yieldsToValues: boolean } | undefined;
  private isStandingBy = false;
  private wasConnected = false;
  private firstLook: Promise<void> | undefined;
  private timers: Cancel[] = [];
  private cancelAnnouncing: Cancel = () => {};
  private arrivals = 0;
  private readonly backlog: Backlog;

  constructor(
    readonly config: MqttDeviceConfig,
    private readonly hub: { readonly connection: Connection; remove(device: MqttDevice): Promise<void> },
    private readonly plant: Plant,
    private readonly services: Services,
  ) {
    const { name, broker, points, availability } = config;
    this.name = name;
    this.backlog = new Backlog((error) => services.log.error("mqtt.unread", { device: name, error: messageOf(error) }));
    this.topics = new Set([...points.flatMap(({ topics }) => topics), ...(availability ? [availability] : [])]);
    this.freshForMs = Math.max(0, ...points.map(({ point }) => point.freshForMs));
    this.record = new HealthRecord({ name, driver: "mqtt", address: broker.address }, this.freshForMs, services);
    this.news = new Emitter(services.log);
    this.heardAtMs = services.clock.monotonic();
  }

  async startPolling(): Promise<void> {
    const { clock } = this.services;
    const { request, points } = this.config;
    const isOverdue = () =>
      points.length > 0 && !this.record.lost && clock.monotonic() - this.heardAtMs > this.freshForMs;
    const judge = () => isOverdue() && this.record.lose(this.services.say.noMessageFor(this.freshForMs / 1000));
    let cancelJudging: Cancel | undefined;
    const check = () => {
      // After a pause of ours, its message may be waiting in the socket.
      if (isOverdue()) cancelJudging = afterReading(clock, CATCH_UP_MS, judge);
    };
    this.timers = [every(clock, CHECK_EVERY_MS, check), () => cancelJudging?.()];
    if (request?.everyMs) this.timers.push(every(clock, request.everyMs, () => this.ask()));
    await this.look();
  }

  /** It connects to the broker all the same, so that a write needn't wait for that. */
  standBy(): void {
    this.isStandingBy = true;
    this.record.standBy();
    void this.look();
  }

  /** It has only what the device last said. Before it has said anything, this waits a little. */
  async refresh(_points: readonly Point[], signal?: AbortSignal): Promise<void> {
    if (!this.hub.connection.isConnected || this.timers.length === 0) await unlessAborted(this.look(), signal);
    this.checkReachable();
  }

  async write(point: Point, value: Value, { signal, urgency, beforeSend }: WriteOptions): Promise<void> {
    const { timeoutMs, points } = this.config;
    const { connection } = this.hub;
    const { command } = points.find((member) => member.point.name === point.name) ?? {};
    if (!command) throw new Failure("read_only", this.services.say.readOnly(point.name));
    if (!connection.isConnected) await unlessAborted(this.look(), signal);
    // The safe value does no harm to a device that is gone, and the word that it is may be wrong.
    this.checkReachable(urgency === URGENCY.protective && isResting(point, value));
    using deadline = answerDeadline(
      this.services.clock,
      timeoutMs,
      () => new Error(this.services.say.brokerSilent(timeoutMs)),
    );
    let heardBefore: number | undefined;
    const leave = () => {
      for (const reason of [signal, deadline.signal]) reason.throwIfAborted();
      beforeSend();
      heardBefore = this.arrivals;
    };
    const properties = { messageExpiryInterval: Math.ceil(timeoutMs / 1000) };
    const isConfirmed = () =>
      (this.heard.get(point.name) ?? 0) > (heardBefore ?? 0) &&
      holdsValue(point, this.plant.readBack(point.name), value);
    try {
      await unlessAborted(
        connection.publish(command.topic, command.payload(value), { qos: 1, properties, beforeSend: leave }),
        deadline.signal,
      );
    } catch (error) {
      if (deadline.signal.aborted) connection.drop(this.services.say.noAcknowledgement);
      if (heardBefore === undefined) throw error;
      if (!deadline.signal.aborted && !(error instanceof Failure))
        throw new Failure("device_error", this.services.say.brokerRefused(command.topic, messageOf(error)));
      throw this.doubt(point, messageOf(error));
    }
    // A pulse's start isn't read back, and its length must not include a wait for that.
    if (!point.write?.verify || isPulse(point, value)) return;
    await this.until(isConfirmed);
    if ((this.heard.get(point.name) ?? 0) <= (heardBefore ?? 0))
      throw this.doubt(point, this.services.say.stateNotTold(timeoutMs));
  }

  health(): DeviceHealth {
    return this.record.report();
  }

  async close(): Promise<void> {
    for (const cancel of [...this.timers, this.cancelAnnouncing]) cancel();
    this.backlog.finish();
    await this.hub.remove(this);
  }

  connected(): void {
    const isBack = this.wasConnected || this.record.lost;
    this.wasConnected = true;
    this.ask();
    this.news.emit();
    if (isBack) this.announce(this.services.clock.monotonic(), 0);
  }

  /** The device may reach the broker later than we do, and a command from before that is lost. So this repeats until it speaks. */
  private announce(sinceMs: number, count: number): void {
    this.cancelAnnouncing();
    if (this.isOffline || !this.hub.connection.isConnected || (count > 0 && this.heardAtMs > sinceMs)) return;
    this.plant.reconnected.emit(this.name);
    const delayMs = ANNOUNCE_AGAIN_MS[count];
    if (delayMs) this.cancelAnnouncing = this.services.clock.after(delayMs, () => this.announce(sinceMs, count + 1));
  }

  /** A broker that restarts may forget that the device was offline, and then nothing would ever take that back. */
  disconnected(cause: string): void {
    this.backlog.finish();
    this.absence = undefined;
    this.lose(cause);
  }

  /** What it said before may have changed unheard, so none of that stands. */
  private lose(cause: string): void {
    this.record.lose(cause);
    this.plant.together(() => {
      for (const { point } of this.config.points) this.plant.reportBad(point.name, cause);
    });
    this.news.emit();
  }

  /** Messages take effect in the order that they came in. */
  hear({ topic, payload: bytes, replayed }: Message): void {
    const arrival = ++this.arrivals;
    const kept = bytes.length > MAX_PAYLOAD_BYTES ? undefined : bytes;
    this.backlog.add(this.read({ topic, replayed, arrival }, kept), kept?.length ?? 0);
  }

  private *read(envelope: Envelope, bytes: Buffer | undefined): Sliced<void> {
    this.take(envelope, yield* this.decode(envelope.topic, bytes));
  }

  /** With no bytes, they were too many to keep. */
  private *decode(topic: string, bytes: Buffer | undefined): Sliced<Decoded> {
    const members = this.config.points.filter(({ topics }) => topics.includes(topic));
    const hasTexts = members.some(({ point }) => point.shape.kind === "text" || point.shape.kind === "state");
    const payload = yield* readPayload(String(bytes ?? ""), hasTexts);
    const values = yield* flatMapSliced(members, (member) => ({
      member,
      value: bytes ? member.decode(payload) : new NoValue(this.services.say.messageTooLong),
    }));
    return { payload, values };
  }

  private take({ topic, replayed, arrival }: Envelope, { payload, values }: Decoded): void {
    const { availability, trustsRetained } = this.config;
    const hasValue = values.some(({ value }) => value !== undefined && !(value instanceof NoValue));
    const wasLost = this.record.lost;
    if (topic === availability) this.takeAvailability(payload, replayed, hasValue);
    else if (hasValue && !replayed && this.absence?.yieldsToValues) this.absence = undefined;
    if (replayed && (!trustsRetained || this.absence)) {
      for (const { member } of values) this.excuses.set(member.point.name, this.services.say.onlyRetained);
      return;
    }
    if (hasValue && !this.absence) {
      this.heardAtMs = this.services.clock.monotonic();
      this.record.read();
    }
    let keys: string | undefined;
    this.plant.together(() => {
      for (const { member, value } of values) {
        const { point } = member;
        if (value === undefined) {
          if (this.heard.has(point.name)) continue;
          keys ??= keysIn(payload, this.services.say);
          this.explainMiss(member, topic, keys);
          continue;
        }
        this.heard.set(point.name, arrival);
        report(this.plant, point, this.absence ? new NoValue(this.absence.cause) : value);
      }
    });
    for (const { member, value } of replayed || this.absence ? [] : values)
      if (value !== undefined && !(value instanceof NoValue)) this.plant.messages.emit(member.point.name);
    this.news.emit();
    // A retained message comes with a connection, and `connected` speaks for that.
    const isBack = (topic === availability && !replayed && !hasValue) || (wasLost && !this.record.lost);
    if (isBack && !this.isOffline) this.plant.reconnected.emit(this.name);
  }

  private takeAvailability(payload: Payload, isOld: boolean, hasValue: boolean): void {
    const said = availabilityIn(payload);
    if (said === "online" || (said === undefined && hasValue)) {
      this.absence = undefined;
      if (!hasValue) this.ask();
      return;
    }
    const unknown = this.services.say.availabilityUnknown(JSON.stringify(clip(payload.text, 60)));
    this.absence = {
      cause: said ? this.services.say.saysOffline : unknown,
      isOffline: said === "offline",
      yieldsToValues: isOld || !said,
    };
    this.lose(this.absence.cause);
    if (this.absence.yieldsToValues) this.ask();
  }

  /** A message without the point's key is passed over, but a point that has never had a value says that they come. */
  private explainMiss({ point: { name }, path }: MqttPoint, topic: string, keys: string): void {
    const excuse = this.services.say.keyNeverCame(topic, path) + keys;
    if (this.plant.wasSampled(name) && !this.absence) this.plant.reportBad(name, excuse);
    this.excuses.set(name, excuse);
  }

  private ask(): void {
    const { request } = this.config;
    if (request && !this.isStandingBy)
      this.hub.connection.publish(request.topic, request.payload, { qos: 0 }).catch(() => {});
  }

  /** The first poll: until each point has a value, there is no broker, or the time is up. */
  private look(): Promise<void> {
    const { points } = this.config;
    const { connection } = this.hub;
    const isOver = () =>
      this.record.lost || (connection.isConnected && points.every(({ point }) => this.plant.wasSampled(point.name)));
    this.firstLook ??= this.until(isOver).then(() => {
      for (const { point } of points.filter(
        (member) => this.plant.find(member.point.name) && !this.plant.wasSampled(member.point.name),
      ))
        this.plant.reportBad(point.name, this.excuses.get(point.name) ?? this.services.say.noMessageYet);
    });
    return this.firstLook;
  }

  private async until(isSo: () => boolean): Promise<void> {
    if (isSo()) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const unlisten = this.news.on(() => isSo() && resolve());
    const cancel = afterReading(this.services.clock, this.config.timeoutMs, resolve);
    await promise;
    cancel();
    unlisten();
  }

  private get isOffline(): boolean {
    return this.absence?.isOffline ?? false;
  }

  private checkReachable(evenOffline = false): void {
    const { isConnected, problem } = this.hub.connection;
    if (!isConnected)
      throw new Failure(
        "device_unavailable",
        problem ?? this.services.say.brokerNotAnsweredYet(this.config.broker.address),
      );
    if (this.isOffline && !evenOffline) throw new Failure("device_unavailable", this.services.say.saysOffline);
  }

  /** The value from before the command must not pass for its read-back. */
  private doubt({ name }: Point, cause: string): Failure {
    this.plant.reportBad(name, cause);
    this.ask();
    return new Failure("unknown", cause);
  }
}

function keysIn({ json }: Payload, say: Messages): string {
  return isRecord(json) ? say.lastKeys(clip(Object.keys(json).slice(0, 120).join(", "), 120)) : "";
}
