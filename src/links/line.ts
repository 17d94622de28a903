import { connect } from "node:net";
import { Failure, systemCode } from "../base/errors.ts";
import type { Messages } from "../base/messages/en.ts";
import { TurnQueue } from "../base/queue.ts";
import type { Services } from "../base/services.ts";
import { afterReading, answerDeadline, backoffMs, onAbort, sleep } from "../base/waiting.ts";
import { DOUBTFUL_PROTECTIVE, URGENCY } from "./urgency.ts";
import {
  type Dial,
  type Endpoint,
  type TcpEndpoint,
  Unanswered,
  unreachable,
  type Wire,
  type WireListener,
} from "./wire.ts";

const MAX_WAITING_JOBS = 1024;
/** One write's read, send and read-back. Without it, a stream of commands would blind every alarm on the line. */
const COMMANDS_SHARE = { priority: URGENCY.command, turns: 3 };
/** How long a line that never falls silent can put off the next request. */
const MAX_BABBLE_MS = 2000;

export interface Turn {
  /** The lowest goes first. */
  urgency: number;
  /** It will come round again, so it backs off from what is dead. Any other turn always gets its try. */
  routine: boolean;
  /** How long connecting may take. */
  timeoutMs: number;
  connectDelayMs?: number;
  signal?: AbortSignal;
}

/** The one way to a port or a socket: one job at a time, the most urgent first, on a wire that is opened when needed. */
export class Line {
  /** How often the wire was lost, or couldn't be opened. Our own resets don't count. */
  breaks = 0;
  /** When this wire last brought anything. */
  private heardAtMs: number | undefined;
  private isResetting = false;
  private readonly queue: TurnQueue;
  private readonly closing = new AbortController();
  private wire: Wire | undefined;
  private released: Promise<void> | undefined;
  private outage: { failures: number; retryAtMs: number; error: unknown } | undefined;
  private quietUntilMs = 0;
  private readonly silence = { untilMs: 0, latestMs: 0 };
  /** How many turns have stepped aside in the middle of a silence. */
  private turnsAside = 0;
  private wake: (() => void) | undefined;
  private interrupt: (why: Failure) => void = () => {};

  constructor(
    readonly endpoint: Endpoint,
    private readonly listener: WireListener,
    private readonly services: Services,
    private readonly open: Dial = dial,
  ) {
    this.queue = new TurnQueue(MAX_WAITING_JOBS, () => new Failure("busy", services.say.busy), COMMANDS_SHARE);
  }

  get say(): Messages {
    return this.services.say;
  }

  get isOpen(): boolean {
    return this.wire !== undefined;
  }

  /** How long an open socket that has served before has been unused. */
  get idleMs(): number | undefined {
    const isKnown = this.endpoint.kind === "tcp" && this.heardAtMs !== undefined;
    return isKnown ? this.services.clock.monotonic() - (this.heardAtMs ?? 0) : undefined;
  }

  get silentUntilMs(): number {
    return this.silence.untilMs;
  }

  get isSilent(): boolean {
    return this.silence.untilMs > this.services.clock.monotonic();
  }

  use<T>(turn: Turn, job: () => Promise<T>): Promise<T> {
    const { promise, resolve, reject } = Promise.withResolvers<T>();
    const takeTurn = async () => {
      if (!this.wire) await this.connect(turn);
      await job().then(resolve, reject);
      // The turn lasts through the silence, so that what became urgent meanwhile goes next.
      await (this.isSilent && this.turnsAside === 0 ? this.sitOutSilence() : this.rested());
      // A write that follows from this read gets in before the next poll.
      if (turn.urgency === URGENCY.command) await new Promise((resolve) => process.nextTick(resolve));
    };
    this.queue.run(turn.urgency, takeTurn, turn.signal).catch(reject);
    if (turn.urgency <= DOUBTFUL_PROTECTIVE) this.wake?.();
    return promise;
  }

  /** Turns round the order of the turns that wait at this urgency. */
  reverse(urgency: number): void {
    this.queue.reverse(urgency);
  }

  /** Sends, and waits for `reply`. Gives undefined if the time runs out, and throws if the wire is lost. */
  exchange<T>(bytes: Uint8Array, timeoutMs: number, reply: Promise<T>): Promise<T | undefined> {
    if (!this.wire) return Promise.reject(this.unreachable(this.say.connectionLost));
    const { promise, resolve, reject } = Promise.withResolvers<T | undefined>();
    const cancelTimer = afterReading(this.services.clock, timeoutMs, () => {
      resolve(undefined);
      this.onPurpose(() => this.wire?.withdraw());
    });
    this.interrupt = reject;
    reply.then(resolve, reject);
    this.wire.send(bytes);
    return promise.finally(cancelTimer);
  }

  /** Out of turn, for a wire on which both ends may talk at once. */
  send(bytes: Uint8Array): void {
    this.wire?.send(bytes);
  }

  /** Nothing is sent for this long, by whoever waits with `rested`. */
  keepQuiet(forMs: number): void {
    this.quietUntilMs = Math.max(this.quietUntilMs, this.services.clock.monotonic() + forMs);
  }

  async rested(): Promise<void> {
    const { clock } = this.services;
    const latestMs = this.quietUntilMs + MAX_BABBLE_MS;
    const leftMs = () => Math.min(latestMs, this.quietUntilMs) - clock.monotonic();
    while (leftMs() > 0) await sleep(clock, Math.ceil(leftMs()), this.closing.signal);
  }

  /** Leaves the line to late replies for this long. Unlike `keepQuiet`, it doesn't hold up a protective turn. */
  keepSilent(forMs: number): void {
    const { silence } = this;
    silence.untilMs = Math.max(silence.untilMs, this.services.clock.monotonic() + forMs);
    silence.latestMs = silence.untilMs + MAX_BABBLE_MS;
  }

  /** Starts a silence over, within a bound, if one is being kept. */
  prolongSilence(forMs: number): void {
    const { silence } = this;
    const wantedMs = Math.min(silence.latestMs, this.services.clock.monotonic() + forMs);
    if (this.wake || this.isSilent) silence.untilMs = Math.max(silence.untilMs, wantedMs);
  }

  /** For the turn that has the line: waits for the end of the silence. Protective turns run meanwhile. */
  async sitOutSilence(): Promise<void> {
    const { clock } = this.services;
    while (this.isSilent) {
      this.closing.signal.throwIfAborted();
      if (this.queue.isWaiting(DOUBTFUL_PROTECTIVE)) {
        await this.rested();
        this.turnsAside++;
        await this.queue.stepAsideFor(DOUBTFUL_PROTECTIVE).finally(() => this.turnsAside--);
        continue;
      }
      const { promise, resolve } = Promise.withResolvers<void>();
      const cancel = afterReading(clock, Math.ceil(this.silence.untilMs - clock.monotonic()), resolve);
      this.wake = resolve;
      await promise;
      this.wake = undefined;
      cancel();
    }
    await this.rested();
  }

  unreachable(cause: string): Failure {
    return unreachable(this.endpoint, cause, this.say);
  }

  /** Gives up this wire. The next turn opens another. */
  drop(cause: string, hasHungUp = false): void {
    const { wire } = this;
    if (!wire) return;
    this.wire = undefined;
    this.heardAtMs = undefined;
    if (!this.isResetting) this.breaks++;
    // At once: while its descriptor is open, a replugged adapter comes back under another name.
    this.released = wire.close();
    const failure = this.unreachable(cause);
    this.interrupt(hasHungUp ? new Unanswered(failure.message, true) : failure);
    this.listener.lost(cause);
  }

  /** `drop`, when only one request failed and the wire itself is sound. */
  reset(cause: string): void {
    this.onPurpose(() => this.drop(cause));
  }

  /** Resolves when the port is free for another to open. */
  async close(): Promise<void> {
    this.closing.abort(new Failure("stopping", this.say.stopping));
    this.wake?.();
    this.drop(this.say.connectionClosed);
    await this.released;
  }

  private onPurpose(reset: () => void): void {
    this.isResetting = true;
    reset();
    this.isResetting = false;
  }

  /** For the turn that has the line, if the wire was lost in the middle of it. */
  async connect({ routine, timeoutMs, connectDelayMs = 0 }: Omit<Turn, "urgency">): Promise<void> {
    const { clock } = this.services;
    const { signal } = this.closing;
    signal.throwIfAborted();
    if (this.outage && routine && clock.monotonic() < this.outage.retryAtMs) throw this.outage.error;
    await this.released;
    const late = () => this.unreachable(this.say.noConnection(timeoutMs));
    using deadline = answerDeadline(clock, timeoutMs, late, signal);
    const data = (bytes: Buffer) => {
      this.heardAtMs = clock.monotonic();
      this.listener.data(bytes);
    };
    const listener = { data, lost: (cause: string) => this.drop(cause, true) };
    try {
      this.wire = await this.open(this.endpoint, listener, deadline.signal, this.services);
    } catch (error) {
      this.breaks++;
      const failures = (this.outage?.failures ?? 0) + 1;
      this.outage = { failures, retryAtMs: clock.monotonic() + backoffMs(failures), error };
      throw error;
    }
    this.outage = undefined;
    if (signal.aborted) await this.close();
    signal.throwIfAborted();
    this.keepQuiet(connectDelayMs);
    await this.rested();
  }
}

function dialTcp(
  endpoint: TcpEndpoint,
  listener: WireListener,
  signal: AbortSignal,
  services: Services,
): Promise<Wire> {
  const { promise, resolve, reject } = Promise.withResolvers<Wire>();
  const socket = connect({ host: endpoint.host, port: endpoint.port, noDelay: true });
  let isOpen = false;
  const close = async () => {
    isOpen = false;
    // A reset, not a close: after a close the kernel would still deliver an unsent write once the cable is back.
    if (socket.connecting) socket.destroy();
    else if (!socket.destroyed) socket.resetAndDestroy();
  };
  const fail = (cause: string) => {
    const wasOpen = isOpen;
    void close();
    reject(unreachable(endpoint, cause, services.say));
    if (wasOpen) listener.lost(cause);
  };
  const unlisten = onAbort(signal, () => {
    reject(signal.reason);
    void close();
  });
  socket.on("error", (error) => fail(services.say.networkErrors[systemCode(error) ?? ""] ?? error.message));
  socket.on("end", () => fail(services.say.hungUp));
  socket.on("close", () => fail(services.say.hungUp));
  socket.on("data", (bytes: Buffer) => isOpen && listener.data(bytes));
  socket.once("connect", () => {
    isOpen = true;
    resolve({ send: (bytes) => void socket.write(bytes), withdraw: () => fail(services.say.connectionReset), close });
  });
  return promise.finally(unlisten);
}

const dial: Dial = async (endpoint, listener, signal, services) => {
  if (endpoint.kind === "tcp") return await dialTcp(endpoint, listener, signal, services);
  const { openSerial } = await import("./serial/wire.ts");
  return await openSerial(endpoint, listener, services);
};
