import crc16 from "modbus-serial/utils/crc16";
import type { Clock } from "../../base/clock.ts";
import type { Messages } from "../../base/messages/en.ts";
import { afterReading } from "../../base/waiting.ts";
import type { Line } from "../../links/line.ts";
import { byteMs, Unanswered } from "../../links/wire.ts";
import type { Target, Transport } from "./transport.ts";

/** An echo and a reply, each of the largest size, and as much noise again. */
const MAX_KEPT_BYTES = 1024;
const MAX_REMEMBERED = 1024;
// Modbus over Serial Line 1.02, 2.5.1.1.
const GAP_BYTES = 3.5;
const LEAST_GAP_MS = 1.75;
/** An FTDI adapter holds bytes back for this long. */
const USB_LATENCY_MS = 16;
const JITTERS_TO_TRUST = 2;

/** What is known of the units on the line. */
interface Units {
  /** Told of a unit that has replied, when it will take a long silence to know to what. */
  answered(unit: number): void;
  /** Told of a reply that came garbled. */
  heardNoise(): void;
  /** Whether it is taken for dead, while others wait for the line. */
  isDead(unit: number): boolean;
}

/**
 * An RTU reply doesn't say which request it answers. So one that could be another's is not believed:
 * the line stays silent until every straggler is in, and the request is asked again.
 */
export class RtuTransport implements Transport {
  private readonly byteMs: number;
  private received: Buffer = Buffer.alloc(0);
  private listen: (() => void) | undefined;
  /** The quiet that must follow whatever is heard. */
  private readonly gapMs: number;
  /** The request whose late replies are being waited out, and the silence that must follow each. */
  private stragglers: { request: Buffer; silenceMs: number } | undefined;
  private echoSeen = false;
  /** For each unit and function, the lengths of the replies that never came, and may yet. */
  private readonly owed = new Map<number, Set<number>>();
  /** The request before this one, if it was missed and nothing else was owed. */
  private onlyDebt: Buffer | undefined;
  /** By unit, its last request, if nothing at all has come of that, not even late. */
  private readonly mute = new Map<number, Buffer>();
  private last: { request: Buffer; reply: Buffer; atMs: number } | undefined;
  /** By request, how often its reply has differed from one moment to the next with no double to blame. */
  private readonly jitters = new Map<number, number>();

  constructor(
    private readonly line: Line,
    private readonly echoes: boolean,
    private readonly clock: Clock,
    private readonly units: Units,
  ) {
    this.byteMs = byteMs(line.endpoint);
    this.gapMs = this.byteMs && Math.max(GAP_BYTES * this.byteMs, LEAST_GAP_MS);
  }

  async exchange(request: Buffer, target: Target): Promise<Buffer> {
    const frame = Buffer.concat([request], request.length + CRC_BYTES);
    frame.writeUInt16LE(crc16(request), request.length);
    return (await this.exchangeFrames(frame, target)).subarray(0, -CRC_BYTES);
  }

  private async exchangeFrames(request: Buffer, target: Target): Promise<Buffer> {
    this.forgiveIfHeard();
    const owedBefore = this.owed.has(request.readUInt16BE(0));
    const followsClosely = isRead(request) && this.clock.monotonic() - (this.last?.atMs ?? 0) < USB_LATENCY_MS;
    const reply = await this.ask(request, target).catch((error) => {
      if (!owedBefore) this.onlyDebt = request;
      throw error;
    });
    const owed = this.owed.get(request.readUInt16BE(0));
    const mayBeLate = isException(reply) ? owed !== undefined : isRead(request) && owed?.has(reply.length);
    // A double would be right for a repeat of its request, but the true reply would then pass for the next one's.
    const mayBeDouble = this.last?.reply.equals(reply) && (followsClosely || !this.last.request.equals(request));
    if (isRead(request) && mayBeLate) return this.believe(request, await this.askAfterSilence(request, target));
    if (isRead(request) && mayBeDouble) return this.believe(request, await this.confirm(request, reply, target));
    if (!isException(reply) || !(mayBeLate || mayBeDouble)) return this.believe(request, reply);
    this.expectStragglers(request, target);
    this.owed.delete(request.readUInt16BE(0));
    throw this.line.unreachable(this.line.say.staleRefusal);
  }

  data(bytes: Buffer): void {
    this.received = Buffer.concat([this.received, bytes]).subarray(-MAX_KEPT_BYTES);
    this.line.keepQuiet(this.gapMs);
    if (this.stragglers && this.mayBeStraggler(bytes, this.stragglers.request))
      this.line.prolongSilence(this.stragglers.silenceMs);
    const newest = this.received.subarray(-bytes.length - 1);
    for (const [unit, request] of this.mute) if (holdsReplyStart(newest, request)) this.mute.delete(unit);
    this.listen?.();
  }

  lost(): void {
    this.listen = undefined;
  }

  private async ask(request: Buffer, { unit, timeoutMs, isProbe }: Target): Promise<Buffer> {
    const { promise, resolve } = Promise.withResolvers<Buffer>();
    const echoed = this.echoes || this.echoSeen;
    this.received = Buffer.alloc(0);
    if (this.stragglers && !this.line.isSilent) this.stragglers = undefined;
    this.listen = () => {
      const reply = findReply(this.received, request, echoed);
      if (reply) resolve(reply);
    };
    const travelMs = Math.ceil((request.length + replyBytes(request)) * this.byteMs);
    const found = await this.line.exchange(request, timeoutMs + travelMs, promise).catch((error) => {
      // A gateway may pass the reply on to the next connection. An unplugged adapter loses it.
      if (this.line.endpoint.kind === "tcp") this.missed(request, timeoutMs);
      throw error;
    });
    this.listen = undefined;
    const reply = found ?? (echoed ? undefined : replyLikeEcho(this.received, request));
    if (reply) this.mute.delete(unit);
    else if (!isProbe) this.missed(request, timeoutMs);
    if (isRead(request) && (reply || this.received.includes(request))) this.echoSeen = this.received.includes(request);
    if (reply) return reply;
    const { say } = this.line;
    const heard = this.received.subarray(this.echoSeen ? request.length : 0);
    const cause = say.noReplyFromUnit(unit, timeoutMs) + whatCameInstead(heard, request, say);
    throw new Unanswered(this.line.unreachable(cause).message);
  }

  private missed(request: Buffer, timeoutMs: number): void {
    const unit = request.readUInt8(0);
    const heardBytes = this.received.length - (this.echoes || this.echoSeen ? request.length : 0);
    if (heardBytes === replyBytes(request)) this.units.heardNoise();
    // A miss resets a gateway's connection, so there a late reply would go unheard.
    const isMute = this.line.endpoint.kind !== "tcp" && heardBytes <= 0;
    const isDead = isMute && this.mute.has(unit) && this.units.isDead(unit);
    if (isMute) this.mute.set(unit, request);
    else this.mute.delete(unit);
    this.owe(request);
    // No reply is to be expected of a dead unit, and if one comes, its address tells it from the next unit's.
    if (!isDead) this.line.keepSilent(timeoutMs);
  }

  /** Each debt makes a new set, so that its identity shows whether there has been another since. */
  private owe(request: Buffer): Set<number> {
    const key = request.readUInt16BE(0);
    const lengths = new Set(this.owed.get(key)).add(replyBytes(request));
    this.owed.set(key, lengths);
    return lengths;
  }

  /** A stray byte is none. The start of a reply is, and so is a frame's worth that nobody asked for, however garbled. */
  private mayBeStraggler(bytes: Buffer, request: Buffer): boolean {
    if (!this.listen && bytes.length >= EXCEPTION_BYTES) return true;
    return holdsReplyStart(this.received.subarray(-bytes.length - 1), request);
  }

  /** Bytes of just the right length were the missed reply, late or corrupted, so it won't come again. */
  private forgiveIfHeard(): void {
    const request = this.onlyDebt;
    this.onlyDebt = undefined;
    if (!request || this.received.length !== replyBytes(request) + (this.echoes || this.echoSeen ? request.length : 0))
      return;
    this.owed.delete(request.readUInt16BE(0));
  }

  /** A copy of the last reply counts only if it comes again, and nothing follows that. Gives the true reply. */
  private async confirm(request: Buffer, first: Buffer, target: Target): Promise<Buffer> {
    const isRepeat = this.last?.request.equals(request);
    this.line.keepQuiet(target.delayMs ?? 0);
    await this.line.rested();
    const askedAtMs = this.clock.monotonic();
    const second = await this.ask(request, target);
    const heardBytes = this.received.length;
    const listenMs = Math.min(target.timeoutMs, 2 * (this.clock.monotonic() - askedAtMs) + USB_LATENCY_MS);
    await new Promise<void>((resolve) => afterReading(this.clock, Math.ceil(listenMs), resolve));
    await this.line.rested();
    const isAlone = () => this.received.length < heardBytes + second.length;
    const key = Bun.hash.crc32(request);
    const jitters = this.jitters.get(key) ?? 0;
    // After a repeat of one request, any of its replies is right, and all that matters is that no other is on its way.
    if (isAlone() && (isRepeat || second.equals(first) || jitters >= JITTERS_TO_TRUST)) return second;

    const lastBefore = this.last;
    await this.awaitStragglers(request, target);
    // A write that went meanwhile has wiped what was heard.
    if (this.last === lastBefore && isAlone() && this.jitters.size < MAX_REMEMBERED) this.jitters.set(key, jitters + 1);
    // Nothing is owed for a double, so a device that stalls a reply behind could pass for one silence.
    await this.ask(request, target);
    return await this.askAfterSilence(request, target);
  }

  private async askAfterSilence(request: Buffer, target: Target): Promise<Buffer> {
    await this.awaitStragglers(request, target);
    return await this.ask(request, target);
  }

  /** Protective turns run meanwhile. The reply counts as owed to the end, so that a read of theirs doesn't believe it. */
  private async awaitStragglers(request: Buffer, target: Target): Promise<void> {
    const key = request.readUInt16BE(0);
    this.units.answered(target.unit);
    let debt: Set<number>;
    do {
      debt = this.owe(request);
      this.expectStragglers(request, target);
      await this.line.sitOutSilence();
    } while (this.owed.has(key) && this.owed.get(key) !== debt);
    this.owed.delete(key);
  }

  /** Wants as much silence as a missed request is given in all. */
  private expectStragglers(request: Buffer, { timeoutMs }: Target): void {
    this.stragglers = { request, silenceMs: 2 * timeoutMs };
    this.line.keepSilent(this.stragglers.silenceMs);
  }

  private believe(request: Buffer, reply: Buffer): Buffer {
    this.last = { request, reply, atMs: this.clock.monotonic() };
    return reply;
  }
}

const CRC_BYTES = 2;
/** No frame is shorter. */
const EXCEPTION_BYTES = 5;
const ACKNOWLEDGEMENT_BYTES = 8;
/** Unit, function, byte count and CRC. */
const READ_OVERHEAD_BYTES = 5;

function isRead(request: Buffer): boolean {
  return request.readUInt8(1) <= 4;
}

function isException(reply: Buffer): boolean {
  return reply.readUInt8(1) >= 0x80;
}

function replyBytes(request: Buffer): number {
  if (!isRead(request)) return ACKNOWLEDGEMENT_BYTES;
  const count = request.readUInt16BE(4);
  return READ_OVERHEAD_BYTES + (request.readUInt8(1) <= 2 ? Math.ceil(count / 8) : count * 2);
}

/**
 * The first whole reply to `request` among the bytes, by its unit, function, length and CRC. All else is noise.
 * `echoed` says that the first copy of the request is the adapter's echo. That of a read always is.
 */
export function findReply(received: Buffer, request: Buffer, echoed: boolean): Buffer | undefined {
  const length = replyBytes(request);
  let mayBeEcho = echoed || isRead(request);
  for (let start = 0; start < received.length; start++) {
    if (received[start] !== request[0]) continue;
    const rest = received.subarray(start);
    const sharesWithRequest = (bytes: number) => rest.compare(request, 0, bytes, 0, bytes) === 0;
    if (mayBeEcho && sharesWithRequest(Math.min(rest.length, request.length))) {
      mayBeEcho = isRead(request);
      start += request.length - 1;
      continue;
    }
    // Too little to judge, or the start of a reply whose data must not be searched for another.
    if (rest.length < EXCEPTION_BYTES) return undefined;
    const refuses = rest[1] === (request.readUInt8(1) | 0x80);
    const answers = isRead(request)
      ? sharesWithRequest(2) && rest[2] === length - READ_OVERHEAD_BYTES
      : sharesWithRequest(4);
    if (answers && rest.length < length) return undefined;
    const frame = rest.subarray(0, refuses ? EXCEPTION_BYTES : length);
    if ((refuses || answers) && crc16(frame) === 0) return frame;
  }
  return undefined;
}

/** Whether the bytes hold the unit and function with which a reply to `request`, or its refusal, begins. */
function holdsReplyStart(bytes: Buffer, request: Buffer): boolean {
  return bytes.some((byte, at) => at > 0 && bytes[at - 1] === request[0] && (byte & 0x7f) === request[1]);
}

/** A short reply can equal the start of its own request, and only the silence after it shows that it is no echo. */
function replyLikeEcho(received: Buffer, request: Buffer): Buffer | undefined {
  const isWhole = isRead(request) && received.length === replyBytes(request) && received.length < request.length;
  const fits = isWhole && received[2] === received.length - READ_OVERHEAD_BYTES && crc16(received) === 0;
  return fits && request.subarray(0, received.length).equals(received) ? received : undefined;
}

/** The end of a sentence that says that no reply came. */
function whatCameInstead(received: Buffer, request: Buffer, say: Messages): string {
  if (received.length === 0) return "";
  const isFrame = received.length >= EXCEPTION_BYTES && crc16(received) === 0 && received[1] === request[1];
  if (isFrame && received[0] !== request[0]) return say.onlyOtherUnit(received.readUInt8(0));
  return isFrame && !received.equals(request) ? say.onlyOtherShape : say.onlyNoise;
}
