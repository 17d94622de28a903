import { hasCode } from "../../base/errors.ts";
import type { Services } from "../../base/services.ts";
import { sleep } from "../../base/waiting.ts";
import { Line } from "../../links/line.ts";
import { isRoutine, URGENCY } from "../../links/urgency.ts";
import type { Dial } from "../../links/wire.ts";
import { type Request, SilenceBudget } from "./budget.ts";
import { Client } from "./client.ts";
import { RtuTransport } from "./rtu.ts";
import { TcpTransport } from "./tcp.ts";
import { ModbusException, type Target, type Transport } from "./transport.ts";
import type { BusAddress } from "./url.ts";

/** Between two requests, it must wait for `rested`. */
export type BusTransaction<T> = (client: Client, rested: () => Promise<void>) => Promise<T>;

/** Its unit fell silent while the request waited for the line. */
const FELL_SILENT = Symbol("fell silent");
/** Its unit has missed another meanwhile, so it goes behind other units' polls that sat through that. */
const HAS_MISSED = Symbol("has missed");

/** The units behind one address: one request in flight, the most urgent first, and no dead unit starving the rest. */
export class Bus {
  /** How many requests had the line and got no answer. One that never got the line isn't counted. */
  misses = 0;
  private readonly line: Line;
  private readonly client: Client;
  private readonly budget: SilenceBudget;
  private readonly rested = () => this.line.rested();
  /** By unit, how many of its misses ended the connection. */
  private readonly resets = new Map<number, number>();
  /** By unit, its last missed request, and until when a late reply may be taken for that of one like it. */
  private readonly lastMisses = new Map<number, { subject: unknown; lateUntilMs: number }>();
  private readonly isSerial: boolean;

  constructor(
    { framing, endpoint, echo }: BusAddress,
    private readonly services: Services,
    dial?: Dial,
  ) {
    const listener = { data: (bytes: Buffer) => transport.data(bytes), lost: (cause: string) => transport.lost(cause) };
    this.line = new Line(endpoint, listener, services, dial);
    this.isSerial = endpoint.kind !== "tcp";
    this.budget = new SilenceBudget(services.clock);
    const transport: Transport =
      framing === "tcp" ? new TcpTransport(this.line) : new RtuTransport(this.line, echo, services.clock, this.budget);
    this.client = new Client(this.line, transport);
  }

  /** How often the connection was lost to this unit. A reset after another unit's miss is no loss. */
  disconnectsOf(unit: number): number {
    return this.line.breaks + (this.resets.get(unit) ?? 0);
  }

  isHitByNoise(unit: number): boolean {
    return this.budget.isHitByNoise(unit);
  }

  /** Gives `job` the bus. Only a protective write can get in between its requests, and only before a read's value. */
  use<T>(target: Target, request: Request, job: BusTransaction<T>): Promise<T> {
    if (!this.budget.holds(target.unit, request)) return this.enqueue(target, request, job);
    return this.budget.hold(target.unit, request, (tryUrgency) => this.enqueue(target, request, job, tryUrgency));
  }

  close(): Promise<void> {
    const closed = this.line.close();
    this.budget.close();
    return closed;
  }

  private enqueue<T>(target: Target, request: Request, job: BusTransaction<T>, tryUrgency?: number): Promise<T> {
    const { timeoutMs, connectDelayMs } = target;
    const urgency = tryUrgency ?? request.urgency;
    const turn = { urgency, routine: isRoutine(request.urgency), timeoutMs, connectDelayMs, signal: request.signal };
    const missBefore = this.lastMisses.get(target.unit);
    const take = async () => {
      if (tryUrgency === undefined && this.budget.holds(target.unit, request)) throw FELL_SILENT;
      const hasMissed = this.lastMisses.get(target.unit) !== missBefore;
      if (urgency === URGENCY.poll && hasMissed && this.budget.isShared) throw HAS_MISSED;
      return await this.run(target, request, job);
    };
    return this.line.use(turn, take).catch((error) => {
      if (error === HAS_MISSED) return this.enqueue(target, request, job, tryUrgency);
      if (error === FELL_SILENT) return this.use(target, request, job);
      throw error;
    });
  }

  private async run<T>(target: Target, request: Request, job: BusTransaction<T>): Promise<T> {
    const { clock } = this.services;
    const { unit } = target;
    // The line's silence may be cut short or left out, but not for a request like the one whose reply may be late.
    const lastMiss = this.lastMisses.get(unit);
    if (lastMiss && lastMiss.subject === request.subject) {
      const leftMs = lastMiss.lateUntilMs - clock.monotonic();
      if (leftMs > 0) await sleep(clock, Math.ceil(leftMs), request.signal);
    }
    const startedMs = clock.monotonic();
    try {
      const result = await job(this.client, this.rested);
      this.budget.answered(unit, request.subject);
      return result;
    } catch (error) {
      if (error instanceof ModbusException && !error.isFromGateway) this.budget.answered(unit, request.subject);
      else if (error instanceof ModbusException || hasCode(error, "device_unavailable"))
        this.missed(target, request, startedMs, error.message);
      throw error;
    }
  }

  private missed(target: Target, request: Request, startedMs: number, message: string): void {
    const { unit, timeoutMs, connectDelayMs = 0 } = target;
    const nowMs = this.services.clock.monotonic();
    this.misses++;
    const wasDead = this.budget.isDead(unit);
    const { silentUntilMs, isOpen } = this.line;
    const freeAtMs = Math.max(nowMs, silentUntilMs) + (isOpen ? 0 : connectDelayMs);
    // A pause of our own is not the unit's silence.
    this.budget.missed(unit, request, Math.max(startedMs, nowMs - 2 * timeoutMs), freeAtMs, message);
    if (!isOpen) this.resets.set(unit, (this.resets.get(unit) ?? 0) + 1);
    const lateUntilMs = Math.max(silentUntilMs, wasDead && this.isSerial ? nowMs + timeoutMs : 0);
    this.lastMisses.set(unit, { subject: request.subject, lateUntilMs });
    // Units die beside their neighbours, and the polls that came last are of units that answered a moment ago.
    if (!wasDead && !this.budget.isHitByNoise(unit)) this.line.reverse(URGENCY.poll);
  }
}
