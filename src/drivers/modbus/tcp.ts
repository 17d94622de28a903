import type { Line } from "../../links/line.ts";
import { Unanswered } from "../../links/wire.ts";
import type { Target, Transport } from "./transport.ts";

const HEADER_BYTES = 6;

/** The unit id and the largest PDU. */
const MAX_BODY_BYTES = 254;
const NOTHING = Buffer.alloc(0);

/** Only a reply with the 16-bit id of the request in flight gets through. */
export class TcpTransport implements Transport {
  private transaction = 0;
  private received: Buffer = NOTHING;
  private awaited: { anyId: boolean; strayId?: number; deliver(body: Buffer): void } | undefined;

  constructor(private readonly line: Line) {}

  async exchange(
    request: Buffer,
    { unit, timeoutMs, ignoresTransactionId = false, ignoresUnitId }: Target,
  ): Promise<Buffer> {
    this.transaction = (this.transaction + 1) & 0xffff;
    const packet = Buffer.alloc(HEADER_BYTES + request.length);
    packet.writeUInt16BE(this.transaction, 0);
    packet.writeUInt16BE(request.length, 4);
    request.copy(packet, HEADER_BYTES);

    const { promise, resolve } = Promise.withResolvers<Buffer>();
    const awaited: typeof this.awaited = { anyId: ignoresTransactionId, deliver: resolve };
    this.awaited = awaited;
    const body = await this.line.exchange(packet, timeoutMs, promise).finally(() => {
      this.awaited = undefined;
    });
    const { say } = this.line;
    if (!body) {
      const heard = awaited.strayId === undefined ? "" : say.onlyOtherTransaction(awaited.strayId, this.transaction);
      const cause = say.noReply(timeoutMs) + heard;
      // The next reply would be taken for the rest of this one.
      if (this.received.length > 0) this.line.drop(say.replyBrokeOff);
      throw new Unanswered(this.line.unreachable(cause).message);
    }
    if (body[0] !== unit && !ignoresUnitId) {
      const cause = say.replyFromOtherUnit(body.readUInt8(0), unit);
      this.line.reset(cause);
      throw this.line.unreachable(cause);
    }
    return body;
  }

  data(bytes: Buffer): void {
    this.received = this.received.length > 0 ? Buffer.concat([this.received, bytes]) : bytes;
    while (this.received.length >= HEADER_BYTES) {
      const length = this.received.readUInt16BE(4);
      if (this.received.readUInt16BE(2) !== 0 || length < 3 || length > MAX_BODY_BYTES) {
        this.line.drop(this.line.say.notModbusTcp);
        return;
      }
      if (this.received.length < HEADER_BYTES + length) return;
      const id = this.received.readUInt16BE(0);
      const end = HEADER_BYTES + length;
      // A view of a small buffer costs more than a copy.
      const body = Buffer.allocUnsafe(length);
      this.received.copy(body, 0, HEADER_BYTES, end);
      this.received = this.received.length > end ? this.received.subarray(end) : NOTHING;
      if (this.awaited?.anyId || id === this.transaction) this.awaited?.deliver(body);
      else if (this.awaited) this.awaited.strayId = id;
    }
  }

  lost(): void {
    this.received = NOTHING;
  }
}
