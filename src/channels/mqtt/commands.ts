import { DAY_MS } from "../../base/calendar.ts";
import { type Envelope, Failure, failed, messageOf } from "../../base/errors.ts";
import type { Role } from "../../base/operation.ts";
import { RateLimit } from "../../base/rate.ts";
import type { Services } from "../../base/services.ts";
import { inSlices, jsonSliced } from "../../base/slices.ts";
import { canonicalJson, jsonOf } from "../../base/text.ts";
import { Deadline } from "../../base/waiting.ts";
import { isTopic } from "../../links/mqtt/broker.ts";
import type { Connection, Message } from "../../links/mqtt/connection.ts";
import { MAX_PAYLOAD_BYTES } from "../../links/mqtt/stream.ts";
import type { Service } from "../session.ts";
import type { Repeats } from "./repeats.ts";
import { bareWrite, checkExpiry, type Id, open, type Request, readRequest, readStop } from "./request.ts";
import { StopCopies, type Way } from "./stop-copies.ts";

const RATES = {
  looks: { perSecond: 100, burst: 500 },
  effects: { perSecond: 20, burst: 200 },
  stops: { perSecond: 1, burst: 20 },
};
const MAX_UNDER_WAY = 256;
const LONGEST_MS = DAY_MS;

export interface CommandParts {
  topic: string;
  role: Role;
  service: Service;
  repeats: Repeats;
  connection(way: Way): Connection;
  isStopped(): boolean;
}

/** Takes commands from `cmd/…` and `points/NAME/set`, and answers each. */
export class Commands {
  readonly stopCopies: StopCopies;
  /** Its role may no longer be the config's, so it takes nothing but the stop. */
  isClosing = false;
  private readonly rates: Record<keyof typeof RATES, RateLimit>;
  private readonly underWay = new Set<Promise<unknown>>();
  private readonly closing = new AbortController();
  /** Commands with an effect begin in the order that they came in, though some wait for the disk first. */
  private admitting: Promise<unknown> = Promise.resolve();
  private stops = 0;
  private lastStop: Promise<Envelope> | undefined;

  constructor(
    private readonly parts: CommandParts,
    private readonly services: Services,
  ) {
    const limit = (name: keyof typeof RATES) => new RateLimit(RATES[name], services.clock);
    this.rates = { looks: limit("looks"), effects: limit("effects"), stops: limit("stops") };
    this.stopCopies = new StopCopies(services.clock);
  }

  /** Gives whether the message was a command. */
  hear(message: Message, way: Way): boolean {
    const { topic, payload, retained, replayed } = message;
    const prefix = `${this.parts.topic}/`;
    const [, named, point] =
      (topic.startsWith(prefix) && /^(?:cmd\/([^/]*)|points\/([^/]*)\/set)$/.exec(topic.slice(prefix.length))) || [];
    if (named === undefined && point === undefined) return false;
    // With nothing in it, a retained message only deletes the one before.
    if (retained && payload.length === 0) return true;
    const command = named ?? "write";
    const { body, id } = point === undefined ? open(payload) : { body: bareWrite(point, payload), id: undefined };
    const answer = (reply: Envelope | Promise<Envelope>) => this.answer(command, id, message, way, reply);
    if (command === "estop" && !replayed) {
      const isSecond = this.stopCopies.isSecond(message, way);
      if (!isSecond) answer(this.stop(body));
      else if (way === "main" && !this.parts.isStopped() && this.parts.role !== "viewer") void this.stop(body);
      return true;
    }
    try {
      if (way === "main") answer(this.take(command, id, body, message));
    } catch (error) {
      answer(failed(error));
    }
    return true;
  }

  settled(): Promise<unknown> {
    return Promise.all(this.underWay);
  }

  cancel(): void {
    this.closing.abort(new Failure("cancelled", this.services.say.cancelled));
  }

  /** In a flood of stops, those that would change nothing share a reply, and spare the audit. */
  private stop(body: unknown): Promise<Envelope> {
    const { role, service, isStopped } = this.parts;
    const { given, caller } = readStop(body, role);
    const isRefused = caller.role === "viewer";
    if (isRefused && !this.rates.effects.take())
      return Promise.resolve(failed(new Failure("busy", this.services.say.busy)));
    if (!isRefused && isStopped() && this.lastStop && !this.rates.stops.take()) return this.lastStop;
    const reply = service.dispatch("estop", given, { caller, signal: new AbortController().signal });
    if (isRefused) return reply;
    this.stops++;
    this.lastStop = reply;
    return reply;
  }

  /** Throws what is refused out of hand. */
  private take(command: string, id: Id | undefined, body: unknown, { payload, retained }: Message): Promise<Envelope> {
    const { service, repeats, role } = this.parts;
    const { say } = this.services;
    const onlyLooks = service.onlyLooks(command);
    if (this.isClosing) throw new Failure("stopping", say.stopping);
    if (retained) throw new Failure("retained", say.commandRetained);
    if (payload.length > MAX_PAYLOAD_BYTES) throw new Failure("too_large", say.tooLong(MAX_PAYLOAD_BYTES));
    if (this.underWay.size >= MAX_UNDER_WAY || !this.rates[onlyLooks ? "looks" : "effects"].take())
      throw new Failure("busy", say.busy);
    // Under MQTT 3.1.1 the deletion of a retained command looks like an empty one, so that must have no effect.
    if (payload.length === 0 && !onlyLooks) throw new Failure("invalid_arguments", say.notAnObject);
    const request = readRequest(command, payload.length === 0 ? {} : body, role, say);
    if (id === undefined) return onlyLooks ? this.run(command, request) : this.inOrder(command, request, undefined);
    const key = JSON.stringify(id);
    const print = Bun.hash(canonicalJson([command, request.given])).toString(36);
    const earlier = repeats.recent(key, print);
    if (earlier) return earlier;
    const reply = onlyLooks ? this.run(command, request) : this.inOrder(command, request, { key, print });
    repeats.remember(key, print, reply);
    return reply;
  }

  private async inOrder(
    command: string,
    request: Request,
    id: { key: string; print: string } | undefined,
  ): Promise<Envelope> {
    const { repeats } = this.parts;
    const stops = this.stopCopies.isOvertaken ? -1 : this.stops;
    const admitted = this.admitting.then(() => id && repeats.claim(id.key, id.print));
    this.admitting = admitted;
    const earlier = await admitted;
    if (earlier) return earlier;
    const isOutdated = command === "estop-release" && stops !== this.stops;
    const reply = isOutdated
      ? failed(new Failure("changed", this.services.say.stoppedAgain))
      : await this.run(command, request);
    if (id) await repeats.settle(id.key, reply);
    return reply;
  }

  private async run(command: string, request: Request): Promise<Envelope> {
    const { clock, say } = this.services;
    try {
      checkExpiry(request, clock.now(), say);
    } catch (error) {
      return failed(error);
    }
    // A write that is still waiting for its bus when the time is up is dropped there.
    const leftMs = Math.min(LONGEST_MS, (request.expiresMs ?? Infinity) - clock.now());
    using deadline = new Deadline(
      clock,
      leftMs,
      () => new Failure("expired", say.expiredMeanwhile),
      this.closing.signal,
    );
    return await this.parts.service.dispatch(command, request.given, {
      caller: request.caller,
      signal: deadline.signal,
    });
  }

  private answer(
    command: string,
    id: Id | undefined,
    message: Message,
    way: Way,
    reply: Envelope | Promise<Envelope>,
  ): void {
    const { responseTopic, correlationData } = message;
    const usual = `${this.parts.topic}/reply/${command}`;
    const topic = responseTopic && this.isForReplies(responseTopic) ? responseTopic : usual;
    const send = async (envelope: Envelope, qos: 0 | 1) => {
      const properties = correlationData && { correlationData };
      const payload = envelope.ok ? await inSlices(jsonSliced({ id, ...envelope })) : jsonOf({ id, ...envelope });
      await this.parts.connection(way).publish(topic, payload, { qos, properties });
    };
    // A refusal out of hand waits for no acknowledgement, so that a flood's can't hold up the replies that matter.
    if (!(reply instanceof Promise)) {
      send(reply, 0).catch(() => {});
      return;
    }
    const work: Promise<unknown> = reply
      .then((envelope) => send(envelope, 1))
      .catch((error) => this.services.log.warn("mqtt.reply_lost", { command, error: messageOf(error) }))
      .then(() => this.underWay.delete(work));
    this.underWay.add(work);
  }

  /** The reply goes out with this box's rights at the broker, so it must not pose as a command, or as this box's state. */
  private isForReplies(topic: string): boolean {
    const isCommand = /(?:^|\/)(?:cmd\/[^/]*|cmnd\/.*|set|command(?:\/.*)?)$/.test(topic);
    const own = topic.startsWith(`${this.parts.topic}/`) ? topic.slice(this.parts.topic.length + 1) : "";
    return isTopic(topic) && !isCommand && !/^(?:status|stop|announce|events|points|alarms)(?:\/|$)/.test(own);
  }
}
