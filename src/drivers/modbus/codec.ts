import { Failure } from "../../base/errors.ts";
import { en, type Messages } from "../../base/messages/en.ts";
import type { Shape, Value } from "../../plant/point.ts";
import { NoValue } from "../driver.ts";
import { decimalOf, readingOf, scaled, scaler, withoutFloatNoise } from "../scaling.ts";

/** How a number lies in registers, once they are in big-endian order. */
interface NumberType {
  registers: number;
  min: number;
  max: number;
  /** The true range of an integer too wide for a double; `min` and `max` are then the exact part of it. */
  wide?: { min: bigint; max: bigint };
  /** Set for a float: the nearest value that it can hold. */
  nearest?(raw: number): number;
  /** It leaves part of its register to others. */
  shares?: boolean;
  /** Undefined if the bits are no number of this type. */
  get(view: DataView): number | bigint | undefined;
  set(view: DataView, raw: number | bigint): void;
}

function integer(bits: 8 | 16 | 32, kind: "Int" | "Uint", byte = 0): NumberType {
  const min = kind === "Int" ? -(2 ** (bits - 1)) : 0;
  const [get, set] = [`get${kind}${bits}`, `set${kind}${bits}`] as const;
  const range = { registers: Math.ceil(bits / 16), min, max: min + 2 ** bits - 1, shares: bits === 8 };
  return { ...range, get: (view) => view[get](byte), set: (view, raw) => view[set](byte, Number(raw)) };
}

function wideInteger(kind: "Int" | "Uint"): NumberType {
  const min = kind === "Int" ? -(2n ** 63n) : 0n;
  const exact = { min: kind === "Int" ? Number.MIN_SAFE_INTEGER : 0, max: Number.MAX_SAFE_INTEGER };
  const [get, set] = [`getBig${kind}64`, `setBig${kind}64`] as const;
  const range = { registers: 4, ...exact, wide: { min, max: min + 2n ** 64n - 1n } };
  return { ...range, get: (view) => view[get](0), set: (view, raw) => view[set](0, BigInt(raw)) };
}

const MEANT = { 16: (held: number) => decimalOf(held, 16), 32: readingOf, 64: withoutFloatNoise };

/** Conditions, history and people all get the same decimal. */
function float(bits: 16 | 32 | 64, max: number, round: (raw: number) => number): NumberType {
  const meant = (held: number) => MEANT[bits](held);
  const nearest = (raw: number) => meant(round(raw));
  const [get, set] = [`getFloat${bits}`, `setFloat${bits}`] as const;
  const range = { registers: bits / 16, min: -max, max, nearest };
  return { ...range, get: (view) => meant(view[get](0)), set: (view, raw) => view[set](0, Number(raw)) };
}

/** Four decimal digits a register: written as hex digits in BCD, and as a plain number in mod10k. */
function decimal(registers: number, radix: 10 | 16): NumberType {
  const places = Array.from({ length: registers }, (_, index) => index);
  return {
    registers,
    min: 0,
    max: 10_000 ** registers - 1,
    get(view) {
      const groups = places.map((index) =>
        view
          .getUint16(index * 2)
          .toString(radix)
          .padStart(4, "0"),
      );
      return groups.every((group) => /^\d{4}$/.test(group)) ? Number(groups.join("")) : undefined;
    },
    set(view, raw) {
      const digits = String(raw).padStart(registers * 4, "0");
      for (const index of places)
        view.setUint16(index * 2, Number.parseInt(digits.slice(index * 4, index * 4 + 4), radix));
    },
  };
}

/** By name. The argument is the point's `length`. */
export const NUMBER_TYPES = {
  uint16: () => integer(16, "Uint"),
  int16: () => integer(16, "Int"),
  uint32: () => integer(32, "Uint"),
  int32: () => integer(32, "Int"),
  uint64: () => wideInteger("Uint"),
  int64: () => wideInteger("Int"),
  float16: () => float(16, 65504, Math.f16round),
  float32: () => float(32, 3.4028234663852886e38, Math.fround),
  float64: () => float(64, Number.MAX_VALUE, (raw) => raw),
  uint8h: () => integer(8, "Uint", 0),
  uint8l: () => integer(8, "Uint", 1),
  int8h: () => integer(8, "Int", 0),
  int8l: () => integer(8, "Int", 1),
  bcd: (length = 1) => decimal(length, 16),
  mod10k: (length = 2) => decimal(length, 10),
} satisfies Record<string, (length?: number) => NumberType>;

export type NumberTypeName = keyof typeof NUMBER_TYPES;

/** A is the most significant byte. `CDAB` reverses the registers, `BADC` swaps the bytes in each, `DCBA` does both. */
export const ORDERS = ["ABCD", "CDAB", "BADC", "DCBA"] as const;
export type ByteOrder = (typeof ORDERS)[number];

/** Turns registers into a point's value and back. Bits are passed as registers that hold 0 or 1. */
export interface Codec {
  readonly shape: Shape;
  readonly registers: number;
  /** Whether `encode` needs the registers as they are now. */
  readonly needsCurrent: boolean;
  /** `start` is where the value's own first register stands. */
  decode(registers: readonly number[], start?: number): Value | NoValue;
  encode(value: Value, current?: readonly number[], start?: number, say?: Messages): number[];
  /** The registers that say "no reading", if any can. */
  noValue?(): number[] | undefined;
}

export interface Encoding {
  type: NumberTypeName;
  length?: number;
  order: ByteOrder;
  scale: number;
  offset: number;
  /** Raw values that mean "no reading", as the number or as its bit pattern. */
  invalid: readonly number[];
  /** Set for a boolean: the bit of the register, or 0 for a coil or a discrete input. */
  bit?: number;
  states?: ReadonlyMap<number, string>;
  /** Where its SunSpec exponent stands, counted from its own first register. */
  exponentAt?: number;
}

/** SunSpec's range for a scale factor. Anything else, such as 0x8000, means that there is none. */
const MAX_EXPONENT = 10;

/** From here on, a sentinel of a float32 is meant as its bits. */
const FLOAT32_INFINITY = 0x7f80_0000;

export class NumberCodec implements Codec {
  readonly shape: Shape;
  readonly registers: number;
  readonly needsCurrent: boolean;
  private readonly type: NumberType;
  private readonly view: DataView;
  private readonly scaled: (raw: number) => number;

  constructor(private readonly encoding: Encoding) {
    const { type, length, scale, offset, bit, exponentAt } = encoding;
    this.type = NUMBER_TYPES[type](length);
    this.registers = this.type.registers;
    this.needsCurrent = this.type.shares || bit !== undefined || exponentAt !== undefined;
    this.view = new DataView(new ArrayBuffer(this.registers * 2));
    this.scaled = this.type.nearest ? (raw) => scaled(raw, scale, offset) : scaler(scale, offset);
    this.shape = this.describeShape();
  }

  decode(registers: readonly number[], start = 0): Value | NoValue {
    const { invalid, bit, states } = this.encoding;
    if (start + this.registers > registers.length) return new NoValue((say) => say.replyTooShort);
    const pattern = this.load(registers, start);
    const exact = this.type.get(this.view);
    if (exact === undefined) return new NoValue((say) => say.notOfType(pattern.toString(16), this.encoding.type));
    const whole = Number(exact);
    if (!Number.isFinite(whole) || (invalid.length > 0 && this.isSentinel(whole, pattern))) {
      return new NoValue((say) => say.meansNoValue(String(exact)));
    }
    const raw = bit === undefined ? whole : (whole >>> bit) & 1;
    if (states) return states.get(raw) ?? new NoValue((say) => say.notAState(raw));
    if (bit !== undefined) return raw === 1;
    if (this.keepsDigits && !Number.isSafeInteger(raw)) return String(exact);
    const scale = this.scaleIn(registers, start);
    if (scale === undefined) return new NoValue((say) => say.noScaleFactor);
    return scale === this.encoding.scale ? this.scaled(raw) : scaler(scale, this.encoding.offset)(raw);
  }

  encode(value: Value, current: readonly number[] = [], start = 0, say: Messages = en): number[] {
    const { bit, offset, exponentAt } = this.encoding;
    const scale = this.scaleIn(current, start);
    if (scale === undefined) throw new Failure("bad_reading", say.noScaleFactorToWrite);
    let raw = this.keepsDigits && typeof value === "string" ? BigInt(value) : this.rawOf(value, scale);
    const { min, max } = (typeof raw === "bigint" && this.type.wide) || this.type;
    if (!(raw >= min && raw <= max)) throw new Failure("out_of_range", say.overRegister(String(value)));
    // The gate checked the limits without knowing the factor, so rounding here could pass them.
    if (exponentAt !== undefined && scaler(scale, offset)(Number(raw)) !== value) {
      throw new Failure("invalid_value", say.betweenSteps(scale, String(value)));
    }
    const held = this.load(current, start);
    const keepsTheRest = current.length > 0 && (bit !== undefined || this.type.shares);
    if (keepsTheRest && this.isSentinel(Number(this.type.get(this.view)), held))
      throw new Failure("bad_reading", say.registerEmpty);
    if (bit !== undefined) raw = (Number(this.type.get(this.view)) & ~(1 << bit)) | (Number(raw) << bit);
    this.type.set(this.view, raw);
    const registers = this.unload();
    if (this.isSentinel(Number(this.type.get(this.view)), this.load(registers, 0))) {
      throw new Failure("invalid_value", say.wouldReadInvalid(String(value)));
    }
    return registers;
  }

  noValue(): number[] | undefined {
    const { type, view } = this;
    const [raw = type.nearest && Number.NaN] = this.encoding.invalid;
    if (raw === undefined || this.needsCurrent) return undefined;
    const isFloatPattern = type.nearest && this.registers === 2 && raw >= FLOAT32_INFINITY && raw < 2 ** 32;
    if (!isFloatPattern && !(raw > type.max) && !(raw < type.min)) type.set(view, raw);
    else {
      // A double rounds 64 ones up by one.
      const pattern = raw >= 2 ** 64 ? -1n : BigInt(Math.trunc(raw));
      for (let at = 0; at < this.registers; at++)
        view.setUint16(at * 2, Number(BigInt.asUintN(16, pattern >> BigInt(16 * (this.registers - 1 - at)))));
    }
    return this.unload();
  }

  /** An unscaled 64-bit integer that a double would round is given as its digits. */
  private get keepsDigits(): boolean {
    const { scale, offset, exponentAt, states } = this.encoding;
    return this.type.wide !== undefined && scale === 1 && offset === 0 && exponentAt === undefined && !states;
  }

  private get swapsBytes(): boolean {
    return this.encoding.order === "BADC" || this.encoding.order === "DCBA";
  }

  private place(index: number): number {
    return this.encoding.order === "CDAB" || this.encoding.order === "DCBA" ? this.registers - 1 - index : index;
  }

  /** Puts the registers into the view, and gives their bits as one number. */
  private load(registers: readonly number[], start: number): number {
    let pattern = 0;
    for (let index = 0; index < this.registers; index++) {
      this.view.setUint16(index * 2, registers[start + this.place(index)] ?? 0, this.swapsBytes);
      pattern = pattern * 0x10000 + this.view.getUint16(index * 2);
    }
    return pattern;
  }

  private unload(): number[] {
    return Array.from({ length: this.registers }, (_, at) => this.view.getUint16(this.place(at) * 2, this.swapsBytes));
  }

  private isSentinel(whole: number, pattern: number): boolean {
    return this.encoding.invalid.some((raw) => raw === pattern || (this.type.nearest?.(raw) ?? raw) === whole);
  }

  private scaleIn(registers: readonly number[], start: number): number | undefined {
    const { scale, exponentAt } = this.encoding;
    if (exponentAt === undefined) return scale;
    const exponent = ((registers[start + exponentAt] ?? 0x8000) << 16) >> 16;
    return Math.abs(exponent) <= MAX_EXPONENT ? Number((scale * 10 ** exponent).toPrecision(15)) : undefined;
  }

  private rawOf(value: Value, scale: number): number {
    const { offset, states } = this.encoding;
    if (typeof value === "string") return [...(states ?? [])].find(([, name]) => name === value)?.[0] ?? Number.NaN;
    if (typeof value === "boolean") return Number(value);
    const raw = (value - offset) / scale;
    return this.type.nearest ? raw : Math.round(raw) + 0;
  }

  private describeShape(): Shape {
    const { states, bit, scale, exponentAt } = this.encoding;
    if (states) return { kind: "state", states: [...states.values()] };
    if (bit !== undefined) return { kind: "boolean" };
    const reach = exponentAt === undefined ? 1 : 10 ** MAX_EXPONENT;
    const ends = [this.scaled(this.type.min * reach), this.scaled(this.type.max * reach)];
    const stored = (value: number) => {
      const raw = this.rawOf(value, scale);
      return exponentAt === undefined ? this.scaled(this.type.nearest?.(raw) ?? raw) : value;
    };
    const wide = this.keepsDigits ? this.type.wide : undefined;
    return { kind: "number", min: Math.min(...ends), max: Math.max(...ends), stored, wide };
  }
}

/** Text in registers, up to its first NUL: two bytes to a register, or only the low one. */
export class TextCodec implements Codec {
  readonly shape: Shape;
  readonly needsCurrent = false;

  constructor(
    readonly registers: number,
    private readonly layout: "high byte first" | "low byte first" | "low byte only",
  ) {
    this.shape = { kind: "text", maxBytes: layout === "low byte only" ? registers : registers * 2 };
  }

  decode(registers: readonly number[], start = 0): Value | NoValue {
    const bytes = registers.slice(start, start + this.registers).flatMap((register) => {
      const [high, low] = [register >> 8, register & 0xff];
      if (this.layout === "low byte only") return low;
      return this.layout === "high byte first" ? [high, low] : [low, high];
    });
    // Flash that was never written reads as 0xFF, which UTF-8 never has.
    const end = bytes.findIndex((byte) => byte === 0 || byte === 0xff);
    if (bytes[0] === 0xff) return new NoValue((say) => say.notText);
    const text = Buffer.from(end < 0 ? bytes : bytes.slice(0, end))
      .toString()
      .trim();
    return /[\p{Cc}\uFFFD]/u.test(text) ? new NoValue((say) => say.notText) : text;
  }

  encode(value: Value): number[] {
    const bytes = Buffer.alloc(this.registers * 2);
    bytes.write(String(value));
    return Array.from({ length: this.registers }, (_, at) => {
      if (this.layout === "low byte only") return bytes.readUInt8(at);
      return this.layout === "high byte first" ? bytes.readUInt16BE(at * 2) : bytes.readUInt16LE(at * 2);
    });
  }
}
