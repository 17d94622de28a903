// Answers a client's requests from the plant. Modbus Application Protocol 1.1b3, sections 6 and 7.
import { type ErrorCode, orNothing } from "../../base/errors.ts";
import { NoValue } from "../../drivers/driver.ts";
import {
  COIL_ON,
  holdsBits,
  MAX_READ_REGISTERS,
  MAX_WRITE_REGISTERS,
  pack,
  type RegisterRange,
  type Table,
  tableReadBy,
  unpack,
} from "../../drivers/modbus/layout.ts";
import type { Plant } from "../../plant/plant.ts";
import type { Value } from "../../plant/point.ts";
import type { Session } from "../session.ts";
import type { Served } from "./config.ts";

export const EXCEPTION = { function: 1, address: 2, value: 3, failure: 4, busy: 6 };

const WRITE_TABLES: Record<number, Table> = { 5: "coil", 6: "holding", 15: "coil", 16: "holding" };
const MAX_BITS = { read: 2000, written: 1968 };
/** Any other is a failure. */
const EXCEPTION_OF: Partial<Record<ErrorCode, number>> = {
  forbidden: EXCEPTION.function,
  read_only: EXCEPTION.address,
  invalid_value: EXCEPTION.value,
  out_of_range: EXCEPTION.value,
  busy: EXCEPTION.busy,
};

/** A reply's data, or an exception. */
type Answer = Buffer | number;

interface Write {
  point: string;
  value: Value;
}

export function isWrite(pdu: Buffer): boolean {
  return (pdu[0] ?? 0) in WRITE_TABLES;
}

export function replyTo(pdu: Buffer, answer: Answer): Buffer {
  const [code = 0] = pdu;
  return typeof answer === "number" ? Buffer.of(code | 0x80, answer) : Buffer.concat([Buffer.of(code), answer]);
}

export class RegisterMap {
  private readonly byAddress = new Map<string, Served[]>();

  constructor(
    points: readonly Served[],
    private readonly plant: Plant,
  ) {
    for (const point of points)
      for (let at = 0; at < point.count; at++)
        this.byAddress.getOrInsert(`${point.table} ${point.address + at}`, []).push(point);
  }

  /** A gap between points reads as 0, so that a client can ask for a block. */
  read(pdu: Buffer): Answer {
    const table = tableReadBy(pdu[0]);
    if (!table) return EXCEPTION.function;
    if (pdu.length !== 5) return EXCEPTION.value;
    const [address, count] = [pdu.readUInt16BE(1), pdu.readUInt16BE(3)];
    if (count < 1 || count > (holdsBits(table) ? MAX_BITS.read : MAX_READ_REGISTERS)) return EXCEPTION.value;
    const points = this.pointsIn({ table, address, count });
    if (points.length === 0 || address + count > 0x10000) return EXCEPTION.address;
    const values = new Array<number>(count).fill(0);
    for (const point of points) {
      const registers = this.registersOf(point);
      if (!registers) return EXCEPTION.failure;
      for (const [at, register] of registers.entries()) {
        const place = point.address + at - address;
        if (place >= 0 && place < count) values[place] = (values[place] ?? 0) | register;
      }
    }
    return pack(table, values);
  }

  /** It succeeds only if each point has its value. Several are all checked before the first is written. */
  async write(pdu: Buffer, session: Session): Promise<Answer> {
    const values = writtenIn(pdu);
    if (!values) return EXCEPTION.value;
    const range = { table: WRITE_TABLES[pdu[0] ?? 0] ?? "holding", address: pdu.readUInt16BE(1), count: values.length };
    const points = this.pointsIn(range);
    const hasGap = values.some((_, at) => !this.byAddress.has(`${range.table} ${range.address + at}`));
    const isCut = points.some(
      ({ address, count }) => address < range.address || address + count > range.address + range.count,
    );
    if (hasGap || isCut) return EXCEPTION.address;
    const writes: Write[] = [];
    // 256 for a switch in bit 0 isn't "off".
    const unowned = [...values];
    for (const { name, codec, address } of points) {
      const value = codec.decode(values, address - range.address);
      if (value instanceof NoValue) return EXCEPTION.value;
      writes.push({ point: name, value });
      const own = codec.needsCurrent ? codec.encode(value) : new Array<number>(codec.registers).fill(0xffff);
      for (const [at, bits] of own.entries())
        unowned[address - range.address + at] = (unowned[address - range.address + at] ?? 0) & ~bits;
    }
    if (unowned.some((bits) => bits !== 0)) return EXCEPTION.value;
    if (writes.some((write) => this.isGuardedByAnother(write, writes))) return EXCEPTION.failure;
    for (const dry_run of writes.length > 1 ? [true, false] : [false]) {
      for (const write of writes) {
        const reply = await session.call("write", { ...write, dry_run });
        if (!reply.ok) return EXCEPTION_OF[reply.error.code] ?? EXCEPTION.failure;
        // Modbus has no way to say "later", and a write that was answered as failed must not happen after all.
        if (reply.result.approval) await session.call("deny", { approval: reply.result.approval });
        const needsPerson = this.plant.find(write.point)?.write?.risk === "high";
        if (dry_run ? needsPerson : reply.result.status !== "done") return EXCEPTION.failure;
      }
    }
    return pdu.subarray(1, 5);
  }

  /** Its interlock would be checked against a value that the same request is about to change. */
  private isGuardedByAnother({ point, value }: Write, writes: readonly Write[]): boolean {
    const { interlock, safe } = this.plant.find(point)?.write ?? {};
    const changesGuard = (other: Write) =>
      other.point !== point && interlock?.points.includes(other.point) && this.plant.value(other.point) !== other.value;
    return value !== safe && writes.some(changesGuard);
  }

  private pointsIn({ table, address, count }: RegisterRange): Served[] {
    const found = Array.from({ length: count }, (_, at) => this.byAddress.get(`${table} ${address + at}`) ?? []);
    return [...new Set(found.flat())];
  }

  /** A value that is bad or stale, or doesn't fit its type, is never served as a number. */
  private registersOf({ name, codec }: Served): number[] | undefined {
    const value = this.plant.find(name) ? this.plant.value(name) : null;
    const { shape } = codec;
    const isTooLong = shape.kind === "text" && Buffer.byteLength(String(value)) > (shape.maxBytes ?? Infinity);
    return (value === null || isTooLong ? undefined : orNothing(() => codec.encode(value))) ?? codec.noValue?.();
  }
}

/** The values of a write. Undefined if the request is malformed. */
export function writtenIn(pdu: Buffer): number[] | undefined {
  if (pdu.length < 5) return undefined;
  const [code, operand] = [pdu[0], pdu.readUInt16BE(3)];
  if (code === 6) return pdu.length === 5 ? [operand] : undefined;
  if (code === 5) return pdu.length === 5 && [0, COIL_ON].includes(operand) ? [Number(operand === COIL_ON)] : undefined;
  const isCoils = code === 15;
  if (operand < 1 || operand > (isCoils ? MAX_BITS.written : MAX_WRITE_REGISTERS)) return undefined;
  return unpack(isCoils ? "coil" : "holding", operand, pdu, 5);
}
