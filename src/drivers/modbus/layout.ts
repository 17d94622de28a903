export const TABLES = ["coil", "discrete", "input", "holding"] as const;
export type Table = (typeof TABLES)[number];

// Modbus Application Protocol 1.1b3, 6.1 to 6.4 and 6.12.
export const MAX_READ_REGISTERS = 125;
export const MAX_WRITE_REGISTERS = 123;

export function holdsBits(table: Table): boolean {
  return table === "coil" || table === "discrete";
}

/** A run of bits or registers. `address` is the 0-based one on the wire. */
export interface RegisterRange {
  table: Table;
  address: number;
  count: number;
}

const TABLE_BY_DIGIT: Record<number, Table> = { 0: "coil", 1: "discrete", 3: "input", 4: "holding" };

/** Where a Modicon number such as 40011 or 400011 points. Only its zero tells the coil 012001 from the discrete input 12001. */
export function locateRegister(typed: string): Omit<RegisterRange, "count"> | undefined {
  const register = Number(typed);
  const digits = typed.length > 5 ? 100_000 : 10_000;
  const table = TABLE_BY_DIGIT[Math.floor(register / digits)];
  const number = register % digits;
  return table && number >= 1 && number <= 0x10000 ? { table, address: number - 1 } : undefined;
}

/** The function that reads each table. */
export const READ_FUNCTIONS: Record<Table, number> = { coil: 1, discrete: 2, holding: 3, input: 4 };
export const COIL_ON = 0xff00;

export function tableReadBy(code: number | undefined): Table | undefined {
  return TABLES.find((table) => READ_FUNCTIONS[table] === code);
}

/** How many bytes that many bits or registers take on the wire. */
function packedBytes(table: Table, count: number): number {
  return holdsBits(table) ? Math.ceil(count / 8) : 2 * count;
}

/** Their count of bytes, and then the bits, lowest first, or the registers, high byte first. */
export function pack(table: Table, values: readonly number[]): Buffer {
  const data = Buffer.alloc(1 + packedBytes(table, values.length));
  data[0] = data.length - 1;
  for (const [at, value] of values.entries()) {
    const byteAt = 1 + (at >> 3);
    if (!holdsBits(table)) data.writeUInt16BE(value, 1 + 2 * at);
    else if (value) data[byteAt] = data.readUInt8(byteAt) | (1 << (at & 7));
  }
  return data;
}

/** Reads what `pack` made, from `from` to the end of `frame`. Undefined if it isn't `count` values long. */
export function unpack(table: Table, count: number, frame: Buffer, from: number): number[] | undefined {
  const bytes = packedBytes(table, count);
  if (frame[from] !== bytes || frame.length !== from + 1 + bytes) return undefined;
  const areBits = holdsBits(table);
  const byteAt = (at: number) => frame[from + 1 + at] ?? 0;
  const values = new Array<number>(count);
  for (let at = 0; at < count; at++)
    values[at] = areBits ? (byteAt(at >> 3) >> (at & 7)) & 1 : (byteAt(2 * at) << 8) | byteAt(2 * at + 1);
  return values;
}
