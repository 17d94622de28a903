import type { Duplex } from "node:stream";
import type { IPublishPacket, MqttClient } from "mqtt";
import type { Cancel, Clock } from "../../base/clock.ts";
import { Failure, messageOf, systemCode } from "../../base/errors.ts";
import type { Messages } from "../../base/messages/en.ts";
import { messageIn } from "../../base/messages/phrase.ts";
import type { Services } from "../../base/services.ts";
import { afterReading, atMost, backoffMs, sleep, unlessAborted } from "../../base/waiting.ts";
import type { Broker } from "./broker.ts";
import { openStream } from "./stream.ts";

// The package's own entry would load WebSocket and SOCKS support too.
const Client: typeof MqttClient = require("mqtt/lib/client").default;

const CONNECT_TIMEOUT_MS = 10_000;
/** The longest that a timer can be set for. */
const NEVER_MS = 2 ** 31 - 1;
/** A connection that ends sooner, as when two boxes share a client id, counts as a failed try. */
const STEADY_MS = 5000;
const MAX_UNACKNOWLEDGED = 10;
const MAX_WAITING = { messages: 1000, bytes: 4 * 1024 * 1024 };
/** CONNACK's codes for an unsupported version, in 3.1.1 and in 5. */
const WRONG_VERSION = [1, 132];

export interface Message {
  topic: string;
  payload: Buffer;
  /** It was stored at the broker. With `liveOnly` and MQTT 5: it is new, and was sent to be stored. */
  retained: boolean;
  /** It is from before the subscription. */
  replayed: boolean;
  responseTopic?: string;
  correlationData?: Buffer;
}

export interface Publication {
  qos: 0 | 1;
  retain?: boolean;
  properties?: IPublishPacket["properties"];
  /** Called last before the bytes leave. It throws to stop them. */
  beforeSend?(): void;
}

export interface Party {
  clientId: string;
  will?: { topic: string; payload: string };
  /** Subscribed to at each connection. One that is `liveOnly` asks for no stored messages. */
  filters: readonly { filter: string; liveOnly?: boolean }[];
  connected?(): void;
  lost?(): void;
  heard(message: Message): void;
}

interface Session {
  client: MqttClient;
  stream: Duplex;
  ended: AbortController;
  /** How many more may be sent before an acknowledgement. */
  credit: number;
  waiting: (() => void)[];
  waitingBytes: number;
}

/** A clean connection to a broker, made again for as long as it takes. Nothing is kept from one to be sent on the next. */
export class Connection {
  /** Why it isn't connected, or what the broker doesn't allow. */
  problem: string | undefined;
  private session: Session | undefined;
  private next = Promise.withResolvers<void>();
  private readonly closing = new AbortController();
  private readonly running: Promise<void>;

  constructor(
    private readonly broker: Broker,
    private readonly party: Party,
    private readonly services: Services,
  ) {
    this.running = this.run().catch(() => {});
  }

  get isConnected(): boolean {
    return this.session !== undefined;
  }

  async whenConnected(signal: AbortSignal): Promise<void> {
    while (!this.session) await unlessAborted(this.next.promise, signal);
  }

  /** Resolves on the broker's acknowledgement, or with QoS 0 once the socket takes more. */
  async publish(topic: string, payload: string, { beforeSend, ...options }: Publication): Promise<void> {
    const session = this.current();
    const { signal } = session.ended;
    if (options.qos === 1 && --session.credit < 0) await this.waitForCredit(session, payload.length);
    try {
      signal.throwIfAborted();
      if (session.stream.writableLength > MAX_WAITING.bytes) throw new Failure("busy", this.services.say.busy);
      beforeSend?.();
      await unlessAborted(session.client.publishAsync(topic, payload, options), signal);
    } finally {
      if (options.qos === 1) session.credit++;
      if (options.qos === 1) session.waiting.shift()?.();
    }
  }

  /** For as long as this connection lasts. */
  async subscribe(filter: string): Promise<void> {
    const { client, ended } = this.current();
    await unlessAborted(client.subscribeAsync(filter, { qos: 1 }), ended.signal);
  }

  /** Gives this connection up, with all that is unsent. */
  drop(cause: string): void {
    this.session?.ended.abort(this.unreachable(cause));
  }

  /** Without the last will. */
  async close(): Promise<void> {
    const { session } = this;
    if (session) await atMost(this.services.clock, 200, session.client.endAsync(false));
    this.closing.abort(new Failure("stopping", this.services.say.stopping));
    await this.running;
  }

  private current(): Session {
    if (this.session) return this.session;
    throw this.problem
      ? new Failure("broker_unavailable", this.problem)
      : this.unreachable(this.services.say.notAnsweredYet);
  }

  private async waitForCredit(session: Session, bytes: number): Promise<void> {
    if (session.waiting.length >= MAX_WAITING.messages || session.waitingBytes > MAX_WAITING.bytes) {
      session.credit++;
      throw new Failure("busy", this.services.say.busy);
    }
    session.waitingBytes += bytes;
    await new Promise<void>((resolve) => session.waiting.push(resolve));
    session.waitingBytes -= bytes;
  }

  private async run(): Promise<void> {
    const { clock, log } = this.services;
    const { levels, address } = this.broker;
    for (let failures = 1; ; failures++) {
      const startedMs = clock.monotonic();
      let failure: unknown;
      // The newest version is tried first each time, since a broker that was only starting up mustn't settle it.
      for (const level of levels) {
        failure = await this.converse(level).catch((error) => error);
        if (!(failure instanceof WrongVersion)) break;
      }
      this.closing.signal.throwIfAborted();
      if (messageOf(failure) !== this.problem)
        log.warn("mqtt.unreachable", { broker: address, error: messageOf(failure) });
      this.problem = messageOf(failure);
      this.party.lost?.();
      if (clock.monotonic() - startedMs > STEADY_MS) failures = 1;
      await sleep(clock, backoffMs(failures), this.closing.signal);
    }
  }

  /** One connection, from its first byte to its end, which it throws. */
  private async converse(level: 4 | 5): Promise<never> {
    const stream = await openStream(this.broker).catch((error) =>
      Promise.reject(this.unreachable(causeOf(error, this.services.say))),
    );
    const ended = new AbortController();
    const signal = AbortSignal.any([ended.signal, this.closing.signal]);
    const client = this.clientOn(stream, level, ended);
    const session: Session = { client, stream, ended, credit: 1, waiting: [], waitingBytes: 0 };
    try {
      const accepted = new Promise<number | undefined>((resolve) =>
        client.once("connect", ({ properties }) => resolve(properties?.receiveMaximum)),
      );
      session.credit = Math.min(MAX_UNACKNOWLEDGED, (await unlessAborted(accepted, signal)) ?? Infinity);
      // Messages can come ahead of the last subscription's answer, and must be able to have their reply.
      this.session = session;
      this.problem = undefined;
      await unlessAborted(this.subscribeAll(session), signal);
      this.services.log.info("mqtt.connected", { broker: this.broker.address, client: this.party.clientId, level });
      this.next.resolve();
      this.next = Promise.withResolvers();
      this.party.connected?.();
      return await unlessAborted(new Promise<never>(() => {}), signal);
    } finally {
      this.session = undefined;
      ended.abort(signal.reason);
      stream.destroy(signal.reason);
      client.end(true);
      for (const wake of session.waiting.splice(0)) wake();
    }
  }

  private clientOn(stream: Duplex, level: 4 | 5, ended: AbortController): MqttClient {
    const { username, password, keepaliveMs } = this.broker;
    const { clientId, will, filters } = this.party;
    const client = new Client(() => stream, {
      clientId,
      username,
      password,
      protocolVersion: level,
      clean: true,
      keepalive: Math.ceil(keepaliveMs / 1000),
      reconnectPeriod: 0,
      resubscribe: false,
      queueQoSZero: false,
      // The client's own timers would take a pause of ours for the broker's silence.
      connectTimeout: NEVER_MS,
      timerVariant: keepaliveTimer(this.services.clock),
      will: will && { topic: will.topic, payload: Buffer.from(will.payload), qos: 1, retain: true },
      // Pings go out on time, however much else is sent. The cache would hold 65,536 buffers.
      reschedulePings: false,
      writeCache: false,
      log() {},
    });
    let wasAnswered = false;
    const end = (error: unknown) => {
      const { message } = this.unreachable(causeOf(error, this.services.say));
      const code = error instanceof Error && "code" in error ? error.code : undefined;
      const isHungUpOn = !wasAnswered && (code === undefined || code === "ECONNRESET" || code === 129);
      const isVersion = !wasAnswered && (isHungUpOn || WRONG_VERSION.includes(Number(code)));
      ended.abort(new (isVersion ? WrongVersion : Failure)("broker_unavailable", message));
    };
    const cancelTimeout = afterReading(this.services.clock, CONNECT_TIMEOUT_MS, () => end(this.services.say.noConnack));
    ended.signal.addEventListener("abort", cancelTimeout);
    client.on("connect", () => {
      wasAnswered = true;
      cancelTimeout();
    });
    stream.on("error", end);
    client.on("error", end);
    client.on("disconnect", ({ reasonCode }) =>
      end(reasonCode === 142 ? this.services.say.idTakenOver : this.services.say.hungUpWith(reasonCode)),
    );
    // The client tells of a refusal only after it has closed the stream.
    client.on("close", () => setImmediate(end, this.services.say.hungUp));
    client.on("message", (topic, payload, { retain, properties = {} }) => {
      const isLive = level === 5 && filters.some(({ filter, liveOnly }) => liveOnly && matches(filter, topic));
      const { responseTopic, correlationData } = properties;
      try {
        if (!ended.signal.aborted)
          this.party.heard({
            topic,
            payload,
            retained: retain,
            replayed: retain && !isLive,
            responseTopic,
            correlationData,
          });
      } catch (error) {
        this.services.log.error("listener.failed", { topic, error: messageOf(error) });
      }
    });
    return client;
  }

  private async subscribeAll({ client }: Session): Promise<void> {
    const { address } = this.broker;
    const subscribe = ({ filter, liveOnly }: Party["filters"][number]) =>
      client.subscribeAsync(filter, { qos: 1, ...(liveOnly && { rh: 2, rap: true }) }).catch((error) => {
        this.problem = this.services.say.brokerForbids(address, filter, messageOf(error));
      });
    await Promise.all(this.party.filters.map(subscribe));
  }

  private unreachable(cause: string): Failure {
    return new Failure("broker_unavailable", this.services.say.brokerUnreachable(this.broker.address, cause));
  }
}

class WrongVersion extends Failure {}

/** `setInterval` for the client, which runs one at a time. */
function keepaliveTimer(clock: Clock) {
  let cancel: Cancel | undefined;
  const set = (action: () => void, periodMs = 0): number => {
    cancel = afterReading(clock, periodMs, () => {
      set(action, periodMs);
      action();
    });
    return 1;
  };
  return { set, clear: () => cancel?.() };
}

function causeOf(error: unknown, say: Messages): string {
  return say.networkErrors[systemCode(error) ?? ""] ?? messageIn(say, error).replace(/\.$/, "");
}

/** For filters with no `#`. */
function matches(filter: string, topic: string): boolean {
  const levels = topic.split("/");
  const wanted = filter.split("/");
  return wanted.length === levels.length && wanted.every((level, at) => level === "+" || level === levels[at]);
}
