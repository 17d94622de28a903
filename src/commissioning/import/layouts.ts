import type { Columns } from "./columns.ts";
import type { Entry } from "./entries.ts";
import { readYesNo } from "./numbers.ts";
import { commonest, quoted, Skip } from "./sheet.ts";
import { type NamedType, readType } from "./types.ts";

/** How a value lies in its registers, in the config's terms. */
export interface Layout {
  type: string;
  registers: number;
  length?: number;
  bit?: number;
  /** Set for an integer. */
  range?: [number, number];
  /** The list gave no type, or no sign. */
  assumed?: boolean;
}

const BITS_IN = { register: 16, byte: 8, bit: 1 };
type LengthUnit = keyof typeof BITS_IN;

const LENGTHS = { string: [1, 125], bcd: [1, 3], mod10k: [2, 3] } as const;

/** Settles what a row leaves open, such as the width of "int" or the unit of "length", from the block's other rows. */
export class Layouts {
  private readonly types = new Map<Entry, NamedType | undefined>();
  private readonly byAddress: Map<string, Entry[]>;
  private readonly byTypeName: Map<string, Entry[]>;
  private readonly gaps = new Map<Entry, number>();
  private readonly widths = new Map<string, number | undefined>();
  private readonly lengthUnit: LengthUnit | undefined;
  private readonly sizeUnit: LengthUnit | undefined;
  private readonly countsBitsFromOne: boolean;

  constructor(
    entries: readonly Entry[],
    private readonly columns: Columns,
  ) {
    for (const entry of entries) this.types.set(entry, readType(columns.cell(entry, "type")));
    this.byAddress = Map.groupBy(entries, (entry) => `${familyOf(entry)} ${entry.written.number}`);
    this.byTypeName = Map.groupBy(entries, (entry) => this.typeName(entry));
    for (const family of Map.groupBy(entries, familyOf).values()) {
      const numbers = [...new Set(family.map(({ written }) => written.number))].sort((a, b) => a - b);
      const gaps = new Map(numbers.map((number, at) => [number, (numbers[at + 1] ?? Number.NaN) - number]));
      for (const entry of family) this.gaps.set(entry, gaps.get(entry.written.number) ?? Number.NaN);
    }
    const header = columns.with("length")[0]?.header ?? "";
    this.lengthUnit = unitIn(header) ?? this.findUnit(entries, (entry) => Number(columns.cell(entry, "length")));
    this.sizeUnit = this.findUnit(entries, (entry) => this.named(entry)?.size);
    const bits = entries.flatMap((entry) => ((this.named(entry)?.bits ?? 16) <= 16 ? (entry.bits ?? []) : []));
    this.countsBitsFromOne = bits.includes(16) && bits.includes(1) && !bits.includes(0);
  }

  named(entry: Entry): NamedType | undefined {
    return this.types.get(entry);
  }

  of(entry: Entry): Layout {
    const cell = this.columns.cell(entry, "type");
    const named = cell ? this.named(entry) : { kind: "integer" as const };
    if (!named) throw new Skip(`The type ${quoted(cell)} isn't understood.`);
    if (entry.bits && this.countsBitsFromOne) throw new Skip("The list's bits run from 1 to 16. Number them from 0.");
    const { kind } = named;
    if (entry.bits && kind !== "integer" && kind !== "boolean")
      throw new Skip(`The type ${quoted(cell)} has no single bits.`);
    switch (kind) {
      case "reserved":
        throw new Skip("It is reserved.");
      case "boolean":
        return this.integer(entry, { kind, signed: false, bits: 16 });
      case "integer":
        return this.integer(entry, named);
      case "float": {
        const stated = this.statedRegisters(entry);
        const bits = named.bits ?? (stated === 4 && this.gaps.get(entry) !== 2 ? 64 : 32);
        return { type: `float${bits}`, registers: this.checkedWidth(entry, bits / 16) };
      }
      default: {
        const length = this.statedRegisters(entry) ?? this.defaultLength(named);
        const [least, most] = LENGTHS[kind];
        if (length === undefined)
          throw new Skip(`The length of this ${kind} isn't given, or may be in bytes or in registers.`);
        if (length < least || length > most)
          throw new Skip(`A ${kind} has ${least} to ${most} registers, not ${length}.`);
        return { type: kind, registers: length, length };
      }
    }
  }

  private integer(entry: Entry, named: NamedType): Layout {
    const [low, high = low] = entry.bits ?? [];
    const spansByte = low !== undefined && low % 8 === 0 && high === low + 7;
    const bits = spansByte ? 8 : (named.bits ?? (low !== undefined && low === high ? 16 : this.openWidth(entry)));
    const signed = this.isSigned(entry, named);
    if (bits === 8 && (spansByte || this.isByteStart(entry))) return this.byte(entry, named, signed);
    if (low !== undefined && low === high) {
      const width = Math.max(bits, 16);
      if (width > 32) throw new Skip("A bit is read from one register or two. Give the register that holds it.");
      if (low >= width) throw new Skip(`Bit ${low} is outside its ${width}-bit value.`);
      return { type: `uint${width}`, registers: width / 16, bit: low, range: [0, 1] };
    }
    if (low !== undefined && (low !== 0 || high !== bits - 1))
      throw new Skip(`Bits ${low} to ${high} are a field, and a point is a bit, a byte or whole registers.`);
    if (![16, 32, 64].includes(bits)) throw new Skip(`No integer type has ${bits / 16} registers.`);
    if (signed === undefined && bits > 16)
      throw new Skip(`It has ${bits} bits, and may be signed, unsigned or a float.`);
    const registers = this.checkedWidth(entry, bits / 16);
    return {
      ...integerOf(bits, signed),
      registers,
      assumed: named.signed === undefined && !this.columns.cell(entry, "sign"),
    };
  }

  /** `100.b8` with an 8-bit type is the high byte, unless the list goes through that register bit by bit. */
  private isByteStart(entry: Entry): boolean {
    const startsByte = ({ bits }: Entry) => !bits || (bits[0] % 8 === 0 && bits[0] === bits[1]);
    return !entry.bits || this.sharing(entry).every(startsByte);
  }

  private byte(entry: Entry, { half }: NamedType, signed: boolean | undefined): Layout {
    const others = this.sharing(entry).filter((other) => other !== entry);
    const start = half ? { h: 8, l: 0 }[half] : entry.bits?.[0];
    if (
      start === undefined &&
      others.some((other) => !other.bits && !this.named(other)?.half && this.named(other)?.bits === 8)
    )
      throw new Skip("It shares its register with another byte, and the list doesn't say which is the high one.");
    if ((start ?? 0) > 8) throw new Skip(`Bit ${start} is outside its register.`);
    const fillsRegister = start === undefined && others.length === 0 && !signed && this.statedRegisters(entry) === 1;
    if (fillsRegister) return { ...integerOf(16, false), registers: 1 };
    const { type, range } = integerOf(8, signed);
    return { type: `${type}${start === 8 ? "h" : "l"}`, range, registers: this.checkedWidth(entry, 1) };
  }

  private isSigned(entry: Entry, named: NamedType): boolean | undefined {
    const cell = this.columns.cell(entry, "sign");
    const stated = /^(un)?signed$|^[su]$|^[有无]符号$/i.test(cell) ? /^[s有]/i.test(cell) : readYesNo(cell);
    if (cell && stated === undefined) throw new Skip(`The sign ${quoted(cell)} isn't understood.`);
    const goesNegative = this.columns
      .cells(entry, "values")
      .some((range) =>
        /^[([]?-\d[\d.,]*($| ?(~|-|\.\.|…|to|bis|[,;] ?\+?\d)| ?[\p{L}°%]+ ?(~|\.\.|…|to|bis))/u.test(range),
      );
    const isShifted = Number.parseFloat(this.columns.cell(entry, "offset")) < 0;
    const remarks = this.columns.cells(entry, "description", "note");
    const saysSigned = remarks.some((remark) =>
      /\bsigned|^(s|i|s?int) ?16$|s complement|mit vorzeichen|vorzeichenbehaftet|有符号|补码/i.test(remark),
    );
    const signed = stated ?? named.signed ?? (saysSigned || undefined);
    if (!goesNegative || isShifted) return signed;
    if (signed === false) throw new Skip("Its type is unsigned, but its range is negative.");
    return true;
  }

  /** The bits of a type such as "int", or of none: what the row states, or else what rows of that type show. */
  private openWidth(entry: Entry): number {
    const name = this.typeName(entry);
    if (!this.widths.has(name)) this.widths.set(name, this.usualWidth(name));
    const registers = this.statedRegisters(entry) ?? this.widths.get(name);
    if (registers !== undefined) return registers * 16;
    throw new Skip(`${name ? `The type ${quoted(name)}` : "It has no type, and"} may be one register or two.`);
  }

  private usualWidth(name: string): number | undefined {
    const alike = (this.byTypeName.get(name) ?? []).filter(({ bits }) => !bits);
    const gaps = alike.map((entry) => this.gaps.get(entry));
    const stated = new Set(alike.flatMap((entry) => this.countOf(entry) ?? []));
    if (gaps.includes(1)) return 1;
    if (name && stated.size === 1) return [...stated][0];
    const twos = gaps.filter((gap) => gap === 2).length;
    const evens = gaps.filter((gap = 1) => gap % 2 === 0).length;
    const stepsByTwo = twos >= Math.max(2, alike.length / 2) || (twos > 0 && evens >= Math.max(3, alike.length - 1));
    const besideShort = /^u?int/.test(name) && [...this.byTypeName.keys()].some((other) => other.includes("short"));
    return stepsByTwo || besideShort || stated.size > 1 ? undefined : 1;
  }

  private checkedWidth(entry: Entry, registers: number): number {
    const stated = this.statedRegisters(entry) ?? registers;
    // The first row of a run may carry the length of the whole run.
    const startsRun = stated > registers && this.gaps.get(entry) === registers;
    if (stated === registers || startsRun) return registers;
    throw new Skip(
      `Its type takes ${registers} ${registers === 1 ? "register" : "registers"}, but the list gives it ${stated}.`,
    );
  }

  private statedRegisters(entry: Entry): number | undefined {
    const cell = this.columns.cell(entry, "length");
    const count = this.countOf(entry);
    if (
      count === undefined &&
      cell &&
      (!/^\d+$/.test(cell) || (cell !== "1" && !this.named(entry)?.bits && this.named(entry)?.kind !== "float"))
    )
      throw new Skip(`The length ${quoted(cell)} isn't understood, or may be in bytes or in registers.`);
    return count;
  }

  private countOf(entry: Entry): number | undefined {
    const [, count, word = ""] = /^(\d{1,4}) ?(\p{L}*)$/u.exec(this.columns.cell(entry, "length")) ?? [];
    return entry.written.registers ?? inRegisters(Number(count), word ? unitIn(word) : this.lengthUnit);
  }

  private defaultLength({ kind, size, bits = 16 }: NamedType): number | undefined {
    return kind === "bcd" ? bits / 16 : inRegisters(size, this.sizeUnit);
  }

  /** The unit in which most counts match their row's type or, failing that, the room up to the next row. */
  private findUnit(entries: readonly Entry[], countOf: (entry: Entry) => number | undefined): LengthUnit | undefined {
    const votes = entries.flatMap((entry) => {
      const { kind, bits } = this.named(entry) ?? {};
      const typed = bits ?? (kind === "float" ? 32 : undefined);
      const room = typed ?? (entry.written.registers ?? this.gaps.get(entry) ?? 0) * 16;
      return (["register", "byte", "bit"] as const).filter((unit) => (countOf(entry) ?? 0) * BITS_IN[unit] === room);
    });
    return commonest(votes);
  }

  private sharing(entry: Entry): Entry[] {
    return this.byAddress.get(`${familyOf(entry)} ${entry.written.number}`) ?? [];
  }

  private typeName(entry: Entry): string {
    return this.columns.cell(entry, "type").toLowerCase();
  }
}

function familyOf({ written, tables }: Entry): string {
  return written.table ?? tables[0] ?? "";
}

function integerOf(bits: number, signed: boolean | undefined): Pick<Layout, "type" | "range"> {
  const min = signed ? -(2 ** (bits - 1)) : 0;
  return { type: `${signed ? "" : "u"}int${bits}`, range: [min, min + 2 ** bits - 1] };
}

function unitIn(text: string): LengthUnit | undefined {
  if (/byte|字节|char/i.test(text)) return "byte";
  if (/reg|word|wort|wört|寄存器|字/i.test(text)) return "register";
  return /bit|位/i.test(text) ? "bit" : undefined;
}

function inRegisters(count: number | undefined, unit: LengthUnit | undefined): number | undefined {
  return count && unit ? Math.ceil((count * BITS_IN[unit]) / 16) : undefined;
}
