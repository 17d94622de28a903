import { Failure } from "../../base/errors.ts";
import { asModicon, findNotation, readAddress, saidAddressings, type Written } from "./addresses.ts";
import { type Column, type Columns, titleOf } from "./columns.ts";
import { quoted, type Row, Skip } from "./sheet.ts";
import { readType } from "./types.ts";

/** Where a block's addresses stand. */
export interface AddressSource {
  column: Column;
  /** Another column gives the same registers counted in this way, which shows that this one counts from 0. */
  twinCounts?: "one-based" | "modicon";
  /** The column that was passed over. */
  twin?: Column;
  has(row: Row): boolean;
  read(row: Row): Written;
}

interface Reader {
  column: Column;
  read(row: Row): Written | undefined;
}

type Relation = (low: Written, high: Written) => boolean;

/** How two columns can give one register, and how the higher one then counts, if that shows. */
const RELATIONS: readonly (readonly [AddressSource["twinCounts"], Relation])[] = [
  ["one-based", (low, high) => high.number === low.number + 1],
  ["modicon", (low, high) => asModicon(high)?.address === low.number],
  [undefined, (low, high) => high.number === low.number],
  [
    undefined,
    (low, high) => high.number >= 30_000 && high.number % (high.digits > 5 ? 100_000 : 10_000) === low.number,
  ],
];

export function findAddressSource(
  columns: Columns,
  rows: readonly Row[],
  wantsModicon: boolean,
): AddressSource | undefined {
  const isHex = ({ read }: Reader) => Number(rows.some((row) => read(row)?.hex));
  const readers = columns
    .with("address")
    .map(readerOf)
    .sort((a, b) => isHex(b) - isHex(a));
  for (const [counts, relation] of RELATIONS) {
    for (const low of readers) {
      const high = readers.find((other) => other !== low && mostlyAgree(rows, low, other, relation));
      if (!high) continue;
      if (counts === "one-based" && mayBeFirstAndLast(columns, rows, low, high))
        return { ...sourceOf(low), twin: high.column };
      if (wantsModicon && counts !== "modicon") return { ...sourceOf(high), twin: low.column };
      return { ...sourceOf(low, { ...high, relation }), twin: high.column, twinCounts: counts };
    }
  }
  // An offset that matches no address counts from the start of some block.
  const absolute = readers.filter(({ column }) => !/offset|偏移/i.test(column.header));
  const [only, another] = absolute.length > 0 ? absolute : readers;
  const stray = readers.find(
    (reader) => only && !absolute.includes(reader) && reader !== only && !keepsPace(rows, reader, only),
  );
  // Or else it is an offset of values after all.
  if (stray) stray.column.role = "offset";
  if (only && another) {
    const both = `${titleOf(only.column)} and ${titleOf(another.column)}`;
    throw new Failure(
      "usage",
      `Both ${both} look like addresses, and they don't agree. Remove or rename the one that isn't.`,
    );
  }
  return only && sourceOf(only);
}

/** 101 and 102 may be one register counted in two ways, or the two registers of one value. */
function mayBeFirstAndLast(columns: Columns, rows: readonly Row[], low: Reader, high: Reader): boolean {
  const firsts = new Set(rows.map((row) => low.read(row)?.number));
  const isSaid = saidAddressings(low.column.header).includes("wire") || saidAddressings(high.column.header).length > 0;
  const rulesOut = (row: Row) => {
    const [first, last] = [low.read(row), high.read(row)];
    const bits = readType(columns.cell(row, "type"))?.bits ?? 32;
    return (
      first && last?.number === first.number + 1 && (firsts.has(last.number) || first.hex !== last.hex || bits !== 32)
    );
  };
  return !isSaid && !rows.some(rulesOut);
}

/** Whether the two mostly rise by the same steps. */
function keepsPace(rows: readonly Row[], one: Reader, other: Reader): boolean {
  const distances = rows.map((row) => (one.read(row)?.number ?? Number.NaN) - (other.read(row)?.number ?? Number.NaN));
  const known = distances.filter((distance) => !Number.isNaN(distance));
  return known.filter((distance, at) => distance === known[at - 1]).length >= known.length / 2;
}

function readerOf(column: Column): Reader {
  const notation = findNotation(column.header, column.cells);
  const lone = notation.bareHex ? undefined : loneHex(column.cells);
  if (lone)
    throw new Failure(
      "usage",
      `Only ${quoted(lone)} in ${titleOf(column)} looks like hex. If they all are, add (hex) to the header. If not, mend that cell.`,
    );
  return { column, read: ({ cells }) => readAddress(cells[column.index] ?? "", notation) };
}

/** A cell with a letter that, in hex, follows close on the cell above it. It may be a slip, or show the rest to be hex. */
function loneHex(cells: readonly string[]): string | undefined {
  return cells.find((cell, at) => {
    const above = cells[at - 1] ?? "";
    const step = Number(`0x${cell}`) - Number(`0x${above}`);
    return /^\d\w{0,3}$/.test(cell) && /[a-f]/i.test(cell) && cell.length === above.length && step > 0 && step <= 0x100;
  });
}

function mostlyAgree(rows: readonly Row[], low: Reader, high: Reader, relation: Relation): boolean {
  const verdicts = rows.flatMap((row) => {
    const [lower, higher] = [low.read(row), high.read(row)];
    return lower && higher ? [relation(lower, higher)] : [];
  });
  return verdicts.filter(Boolean).length > verdicts.length * 0.6;
}

function sourceOf(main: Reader, twin?: Reader & { relation: Relation }): AddressSource {
  const { column } = main;
  const read = (row: Row): Written => {
    const cell = row.cells[column.index] ?? "";
    const written = main.read(row);
    if (!written) throw new Skip(cell ? `The address ${quoted(cell)} isn't understood.` : "It has no address.");
    const other = twin?.read(row);
    if (!twin || !other) return written;
    if (!twin.relation(written, other))
      throw new Skip(`${titleOf(column)} and ${titleOf(twin.column)} give different registers.`);
    const prefixed = other.number - written.number > 1 || (written.number === 0 && other.digits > 4);
    const table = written.table ?? other.table ?? (prefixed ? asModicon(other)?.table : undefined);
    return { ...other, ...written, table };
  };
  return { column, has: (row) => main.read(row) !== undefined, read };
}
