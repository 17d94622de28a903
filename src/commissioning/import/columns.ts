import { Failure } from "../../base/errors.ts";
import { findNotation, readAddress } from "./addresses.ts";
import { readFactor, readMeasure } from "./factors.ts";
import { type Role, roleOf, SCALE_ROLES, wordsOf } from "./headers.ts";
import { isPowerOfTen } from "./numbers.ts";
import type { Block } from "./outline.ts";
import { quoted, type Row } from "./sheet.ts";
import { readStates } from "./states.ts";
import { readAccess, readTables } from "./tables.ts";
import { readByteOrder, readType } from "./types.ts";

export interface Column {
  index: number;
  header: string;
  role?: Role;
  /** Its filled cells, headings left out. */
  cells: string[];
}

const COMMON_UNIT =
  /^([kmM]?(V|A|W|Wh|VA|[vV][aA][rR]h?|Ah|Hz|Pa|bar)( [AD]C)?|%|%RH|°[CF]?|K|s|min|h|rpm|ppm|m[3³](\/h)?)$/;

/** What a column's cells show it to be, and the share of them that must agree. The first match counts. */
const SIGNS: readonly (readonly [Role, number, (cell: string) => unknown])[] = [
  ["sign", 1, (cell) => /^(un)?signed$/i.test(cell)],
  ["table", 0.9, (cell) => cell.length < 30 && readTables(cell, false)],
  ["type", 0.6, readType],
  ["access", 0.9, (cell) => readAccess(cell)],
  ["order", 0.9, (cell) => cell.length < 30 && readByteOrder(cell)],
  ["unit", 0.3, (cell) => COMMON_UNIT.test(readMeasure(cell)?.unit ?? "")],
  ["values", 0.6, readStates],
];

/** A block's columns, each with the meaning that its header and its cells give it. */
export class Columns {
  readonly all: Column[];

  constructor({ headers, rows }: Block) {
    const width = rows.reduce((widest, { cells }) => Math.max(widest, cells.length), headers.length);
    const data = rows.filter(({ cells }) => cells.filter(Boolean).length > 1);
    this.all = Array.from({ length: width }, (_, index) => {
      const header = headers[index] ?? "";
      const cells = data.map((row) => row.cells[index] ?? "").filter(Boolean);
      return { index, header, cells, role: roleOf(header) };
    }).filter(({ cells }) => cells.length > 0);
    for (const column of this.all) column.role = checked(column);
    this.keepOneType();
    for (const column of this.unknown()) column.role = this.spare(shownBy(column));
    this.findAddress(data.length);
    this.findScale();
    this.findName();
  }

  with(...roles: readonly Role[]): Column[] {
    return this.all.filter(({ role }) => role !== undefined && roles.includes(role));
  }

  unknown(): Column[] {
    return this.all.filter(({ role }) => role === undefined);
  }

  /** The row's first filled cell with that meaning. */
  cell(row: Row, role: Role): string {
    return this.cells(row, role)[0] ?? "";
  }

  cells(row: Row, ...roles: readonly Role[]): string[] {
    return this.with(...roles)
      .map(({ index }) => row.cells[index] ?? "")
      .filter(Boolean);
  }

  private spare(role: Role | undefined): Role | undefined {
    return role && this.with(role).length === 0 ? role : undefined;
  }

  /** Beside "Type" may stand a "Format" that scales, or a "Point type" that is no data type. */
  private keepOneType(): void {
    const fit = (column: Column) => share(column, readType);
    const [, ...others] = this.with("type").sort((a, b) => fit(b) - fit(a) || a.header.length - b.header.length);
    for (const column of others) column.role = column.cells.some((cell) => /^fix\d$/i.test(cell)) ? "scale" : "note";
  }

  private findAddress(rowCount: number): void {
    if (this.with("address").length > 0) return;
    const candidates = [...this.with("offset"), ...this.unknown()].filter(
      (column) => holdsAddresses(column) && column.cells.length >= rowCount / 2 && variety(column) > 0.6,
    );
    const isCounter = ({ cells }: Column) =>
      cells.filter((cell) => /^\d+$/.test(cell)).every((cell, at) => cell === `${at + 1}`);
    const telling = candidates.filter((column) => !isCounter(column) && !holdsFactors(column));
    // Where no address can be read, each row's reason should show what stands under the header.
    const headed = this.unknown()
      .filter(({ header }) => roleOf(header) === "address")
      .slice(0, 1);
    for (const column of [headed, telling, candidates].find(({ length }) => length > 0) ?? []) column.role = "address";
  }

  /** A column of 0.1 and 10 scales, whatever it is called. To pass it over would import its rows unscaled. */
  private findScale(): void {
    if (this.with(...SCALE_ROLES).length > 0) return;
    const [found, another] = this.unknown().filter(holdsFactors);
    if (found && another)
      throw new Failure(
        "usage",
        `Both ${titleOf(found)} and ${titleOf(another)} look like scales. Give the columns headers, such as Scale and Default.`,
      );
    if (found) found.role = "scale";
  }

  private findName(): void {
    if (this.with("name", "description").length > 0) return;
    const isText = (column: Column) => share(column, (cell) => /\p{L}{2}|\p{sc=Han}/u.test(cell)) > 0.5;
    const distinct = ({ cells }: Column) => new Set(cells).size;
    const texts = [...this.unknown(), ...this.with("note")].filter(isText);
    const [name, next] = texts.sort((a, b) => distinct(b) - distinct(a));
    if (name) name.role = "name";
    if (next && !next.role && variety(next) <= 0.5) next.role = this.spare("group");
  }
}

/** Headers mislead: "Register" may stand over types, "Type" over tables, and "Function" over names. */
function checked(column: Column): Role | undefined {
  const { role, header, cells } = column;
  const fits = (read: (cell: string) => unknown) => share(column, read) >= 0.5;
  const isNumeric = fits((cell) => /^\d/.test(cell));
  switch (role) {
    case "address": {
      const isCount =
        /^(reg|寄存器)/i.test(header) &&
        cells.length > 2 &&
        variety(column) < 0.7 &&
        fits((cell) => /^[124]$/.test(cell));
      if (isCount) return "length";
      return holdsAddresses(column) ? role : shownBy(column);
    }
    case "function":
    case "table":
      return fits((cell) => readTables(cell, role === "function")) ? role : shownBy(column);
    case "type":
      return fits(readType) ? role : (shownBy(column) ?? role);
    case "length":
      return isNumeric && !fits(readType) ? role : shownBy(column);
    case "bit":
      return /^bit$/.test(wordsOf(header)) && cells.every((cell) => /^(16|32|64)$/.test(cell)) ? "length" : role;
    case "offset":
      return countsRegisters(column) ? "address" : role;
    case "name":
      if (cells.every((cell) => /^\d+$/.test(cell)) && /\b(number|no|nr|id)\b/.test(wordsOf(header))) return "other";
      return roleOf(header.replace(/name/i, "")) === "group" && variety(column) <= 0.5 ? "group" : role;
    case "station":
      return isNumeric ? role : undefined;
    case "order":
      return isNumeric && wordsOf(header) === "order" ? "other" : role;
    default:
      return role;
  }
}

/** An offset of values is 0 or the same in most rows. An offset of registers is another in each. */
function countsRegisters(column: Column): boolean {
  const isWhole = column.cells.every((cell) => /^(\d+|0x[\da-f]+|[\da-f]+h)$/i.test(cell));
  const zeros = column.cells.filter((cell) => cell === "0").length;
  return isWhole && new Set(column.cells).size > 1 && variety(column) > 0.4 && zeros <= column.cells.length / 2;
}

function shownBy(column: Column): Role | undefined {
  // A column of nothing but W is in watts, and one of nothing but "Input" says which way a signal goes.
  if (column.cells.every((cell) => cell === "W")) return "unit";
  if (column.cells.every((cell) => /^input$/i.test(cell)) && !/typ/i.test(column.header)) return undefined;
  return SIGNS.find(([, least, read]) => share(column, read) >= least)?.[0];
}

function holdsAddresses(column: Column): boolean {
  const notation = findNotation(column.header, column.cells);
  return share(column, (cell) => readAddress(cell, notation)) >= (column.role === "address" ? 0.1 : 0.5);
}

function holdsFactors(column: Column): boolean {
  const numbers = column.cells.flatMap((cell) => readFactor(cell, ".")?.number ?? []);
  const typical = numbers.filter((number) => isPowerOfTen(number) || (number > 0 && number < 1));
  return typical.length >= column.cells.length * 0.6 && typical.some((number) => number !== 1);
}

function share({ cells }: Column, read: (cell: string) => unknown): number {
  return cells.filter((cell) => read(cell)).length / cells.length;
}

function variety({ cells }: Column): number {
  return new Set(cells).size / cells.length;
}

export function titleOf({ header, index }: Column): string {
  return header ? quoted(header) : `column ${index + 1}`;
}
