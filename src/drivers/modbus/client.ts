// The eight functions that read and write: Modbus Application Protocol 1.1b3, 6.1 to 6.6, 6.11 and 6.12.
import type { Failure } from "../../base/errors.ts";
import type { Line } from "../../links/line.ts";
import { Unanswered } from "../../links/wire.ts";
import { COIL_ON, pack, READ_FUNCTIONS, type RegisterRange, unpack } from "./layout.ts";
import { ModbusException, type Target, type Transport } from "./transport.ts";

/** Firewalls and mobile networks forget a connection after half a minute at the soonest. */
const LONG_IDLE_MS = 25_000;
const WRITES = { coil: { one: 5, many: 15 }, register: { one: 6, many: 16 } };
const EXCEPTION_FLAG = 0x80;
/** The unit, the function and two words: all of a request but for the data of a multiple write, and all of a write's reply. */
const HEAD_BYTES = 6;
/** In a read's reply, after the unit and the function. */
const DATA_AT = 2;

export class Client {
  constructor(
    private readonly line: Line,
    private readonly transport: Transport,
  ) {}

  /** Bits come as 0 and 1. A gateway or a firewall may have dropped a connection unannounced, so a new one gets a try. */
  async read(target: Target, span: RegisterRange): Promise<number[]> {
    const { idleMs } = this.line;
    const request = requestOf(target.unit, READ_FUNCTIONS[span.table], span.address, span.count);
    try {
      return this.valuesIn(await this.exchange(request, target), span);
    } catch (error) {
      const mayBeDropped =
        idleMs !== undefined && error instanceof Unanswered && (error.hasHungUp || idleMs >= LONG_IDLE_MS);
      if (!mayBeDropped || this.line.isOpen) throw error;
      await this.line.connect({ ...target, routine: false });
      return this.valuesIn(await this.exchange(request, target), span);
    }
  }

  async write(target: Target, { table, address }: RegisterRange, values: number[]): Promise<void> {
    const { unit, writeFunction } = target;
    const [first = 0] = values;
    const isCoil = table === "coil";
    const { one, many } = isCoil ? WRITES.coil : WRITES.register;
    const request =
      values.length === 1 && writeFunction !== "multiple"
        ? requestOf(unit, one, address, isCoil ? first && COIL_ON : first)
        : requestOf(unit, many, address, values.length, pack(table, values));
    const echo = await this.exchange(request, target);
    if (echo.length !== HEAD_BYTES) throw this.malformed(this.line.say.wrongLength);
    if (echo.readUInt16BE(2) !== address) throw this.malformed(this.line.say.wrongAddress);
  }

  private async exchange(request: Buffer, target: Target): Promise<Buffer> {
    try {
      const reply = await this.transport.exchange(request, target);
      const [asked, answered, code] = [request.readUInt8(1), reply.readUInt8(1), reply.readUInt8(2)];
      if (answered === asked) return reply;
      if (answered !== (asked | EXCEPTION_FLAG)) throw this.malformed(this.line.say.wrongFunction);
      throw new ModbusException(code, this.line.say.modbusException(code));
    } finally {
      this.line.keepQuiet(target.delayMs ?? 0);
    }
  }

  private valuesIn(reply: Buffer, { table, count }: RegisterRange): number[] {
    const values = unpack(table, count, reply, DATA_AT);
    if (!values) throw this.malformed(this.line.say.wrongLength);
    return values;
  }

  /** After any doubt about a reply, a connection is never used again. */
  private malformed(how: string): Failure {
    const cause = `${this.line.say.replyMalformed} (${how})`;
    this.line.reset(cause);
    return this.line.unreachable(cause);
  }
}

/** `word` is a count, or the value of a single write. */
function requestOf(unit: number, code: number, address: number, word: number, data?: Buffer): Buffer {
  const head = Buffer.allocUnsafe(HEAD_BYTES);
  head.writeUInt8(unit, 0);
  head.writeUInt8(code, 1);
  head.writeUInt16BE(address, 2);
  head.writeUInt16BE(word, 4);
  return data ? Buffer.concat([head, data]) : head;
}
