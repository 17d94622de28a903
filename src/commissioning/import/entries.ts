import type { Table } from "../../drivers/modbus/layout.ts";
import type { AddressSource } from "./address-columns.ts";
import { asModicon, findNotation, readAddress, type Written } from "./addresses.ts";
import type { Columns } from "./columns.ts";
import { SCALE_ROLES, wordsOf } from "./headers.ts";
import { type Block, isHeading, type Prose } from "./outline.ts";
import { commonest, quoted, type Row, Skip, type Skipped, sift } from "./sheet.ts";
import { type Access, readAccess, readTables, tablesInProse } from "./tables.ts";

/** A row that has an address, with what it says of where its value is. */
export interface Entry extends Row {
  label: string;
  written: Written;
  /** The tables that the list allows for it; none if it doesn't say. */
  tables: Table[];
  access?: Access;
  /** The lowest and highest bit, for a part of a register. */
  bits?: [number, number];
}

export function readEntries(
  block: Block,
  columns: Columns,
  source: AddressSource,
  { sections }: Prose,
  skipped: Skipped[],
): Entry[] {
  const checkShape = shapeCheck(block, columns, source);
  const labelOf = labelReader(columns);
  const inHeader = tablesInProse(source.column.header);
  let above: Written | undefined;
  return sift(block.rows, skipped, (row): Entry => {
    const bitCell = columns.cell(row, "bit");
    // Merged cells: the bits of a register follow it, with no address of their own.
    const inherited = bitCell && !row.cells[source.column.index] ? above : undefined;
    above = inherited;
    if (!inherited && !source.has(row) && isHeading(row))
      throw new Skip(`${quoted(row.typed.filter(Boolean).join(" "))} has no address: a heading or a remark.`);
    const written = inherited ?? withEnd(source.read(row), columns, row);
    above = written;
    checkShape(row);
    const section = sections.findLast(({ line }) => line < row.line)?.tables ?? [];
    const services = [inHeader, section].find((tables) => tables.length === 1) ?? [];
    const tables = statedTables(row, columns) ?? (written.table ? [] : services);
    const access = columns
      .with("access")
      .flatMap(({ index, header }) => readAccess(row.cells[index] ?? "", header) ?? []);
    return { ...row, label: labelOf(row), written, tables, access: access[0], bits: readBits(bitCell, written) };
  });
}

/** A separator too many or too few puts cells under the wrong headers. */
function shapeCheck({ headers, rows }: Block, columns: Columns, source: AddressSource): (row: Row) => void {
  const widths = rows.filter(source.has).map(({ cells }) => cells.length);
  const usual = commonest(widths) ?? 0;
  const isOnlyShortRow = widths.filter((width) => width < usual).length === 1 && widths.length > 3;
  const width = headers.length > 0 ? headers.length : usual;
  const decisive = columns.with("type", "unit", "offset", ...SCALE_ROLES);
  return ({ cells }) => {
    if (cells.slice(width).some(Boolean))
      throw new Skip(
        `It has ${cells.length} cells for ${width} columns. Put quotes around a cell that holds the separator.`,
      );
    if (isOnlyShortRow && cells.length < usual && decisive.some(({ index }) => index >= cells.length))
      throw new Skip(`It is cut short: it has ${cells.length} cells, and the other rows have ${usual}.`);
  };
}

/** The plainest header wins, then the fuller names; a row's empty name falls to the next column. */
function labelReader(columns: Columns): (row: Row) => string {
  const plainness = (header: string) => Number(/^((variable|tag|point) )?name$|^tag$/.test(wordsOf(header)));
  const names = columns
    .with("name")
    .sort((a, b) => plainness(b.header) - plainness(a.header) || b.cells.join("").length - a.cells.join("").length);
  const sources = [...names, ...columns.with("description")];
  return ({ cells, typed }) => typed[sources.find(({ index }) => cells[index])?.index ?? -1] ?? "";
}

function withEnd(written: Written, columns: Columns, row: Row): Written {
  const cell = columns.cell(row, "end");
  if (!cell) return written;
  const last = readAddress(cell, { ...findNotation("", [cell]), bareHex: written.hex });
  if (!last || last.number < written.number) throw new Skip(`The last address ${quoted(cell)} isn't understood.`);
  return { ...written, registers: last.number - written.number + 1 };
}

function statedTables(row: Row, columns: Columns): Table[] | undefined {
  let allowed: Table[] | undefined;
  for (const { index, role } of columns.with("table", "function")) {
    const cell = row.cells[index];
    if (!cell) continue;
    const tables = readTables(cell, role === "function");
    if (!tables) throw new Skip(`The table or function ${quoted(cell)} isn't understood.`);
    allowed = (allowed ?? tables).filter((table) => tables.includes(table));
    if (allowed.length === 0) throw new Skip("Its table and its function code disagree.");
  }
  return allowed;
}

function readBits(cell: string, { bit }: Written): Entry["bits"] {
  if (!cell) return bit === undefined ? undefined : [bit, bit];
  const match = /^(?:bit|b|d)? ?(\d{1,2})(?: ?(?:-|~|\.{2,3}|:) ?(?:bit|b|d)? ?(\d{1,2}))?$/i.exec(cell);
  if (!match) throw new Skip(`The bit ${quoted(cell)} isn't understood.`);
  const ends = [Number(match[1]), Number(match[2] ?? match[1])];
  return [Math.min(...ends), Math.max(...ends)];
}

const RESERVED =
  /^(reserved?|reserviert|res|rsvd?|spare|unused|not used|nicht (belegt|benutzt)|保留|预留|备用)( ?\d+| for .*| registers?)?$/;
const TOTAL = /^(total|sum|summe|合计|总计)$/;
const HALF = /\b(high|hi|low|lo|upper|lower) (word|16 ?bits?)\b|\b[ml]sw\b(?! first)|[高低](字(?!节|在)|16位)/;
const HALF_MARK = /( [hl]| [ml]sb| ?[高低]位)$/;
/** These end the names of halves, but also those of limits and of flags. */
const HIGH_OR_LOW = / (hi|high|lo|low)$/;
const LIMIT = /limit|alarm|warn|thresh|set ?point|trip|range|band|level|cut|tariff|scale|speed/;

/** Gives a check that skips the rows which are understood, but would be no good as points. */
export function exclusions(entries: readonly Entry[], columns: Columns): (entry: Entry) => void {
  const station = entries.map((entry) => columns.cell(entry, "station")).find(Boolean);
  const hasReadWrite = entries.some(({ access }) => access === "read-write");
  const mayBeHalf = (entry: Entry) => {
    const words = wordsOf(entry.label);
    const isMeasured = columns.cell(entry, "unit") !== "" && entry.access !== "read-write" && !LIMIT.test(words);
    return HALF_MARK.test(words) || (HIGH_OR_LOW.test(words) && isMeasured);
  };
  const stemOf = ({ label }: Entry) => wordsOf(label).replace(HALF_MARK, "").replace(HIGH_OR_LOW, "");
  const pairs = Map.groupBy(entries.filter(mayBeHalf), stemOf);
  const hasLongDiscretes = entries.some(
    ({ written }) => written.digits === 6 && asModicon(written)?.table === "discrete",
  );
  const halves = new Set([...pairs.values()].filter(areNeighbours).flat());
  return (entry) => {
    const words = wordsOf(entry.label);
    if (RESERVED.test(words)) throw new Skip("It is reserved.");
    if (TOTAL.test(words) && columns.with("type").length > 0 && !columns.cell(entry, "type"))
      throw new Skip("It is a spreadsheet's total.");
    if (entry.access === "write-only" || (entry.access === "write" && hasReadWrite))
      throw new Skip("It can only be written, so it has no reading.");
    const own = columns.cell(entry, "station");
    if (own && own !== station)
      throw new Skip(
        `It belongs to unit ${Number.parseInt(own, 10)}, not to the first row's. Import each unit's rows on their own.`,
      );
    const { written } = entry;
    if (hasLongDiscretes && written.digits === 5 && asModicon(written)?.table === "discrete")
      throw new Skip(`Among addresses of six digits, ${written.number} may be a coil that has lost its leading zero.`);
    const isHalf = halves.has(entry) || (HALF.test(words) && !/first\b/.test(words));
    if (isHalf && !entry.bits && !/32|64|flag|bit[fm]/i.test(columns.cell(entry, "type")))
      throw new Skip("It is half of a 32-bit value. Make one row of the two, with a 32-bit type.");
  };
}

function areNeighbours([first, second]: readonly Entry[]): boolean {
  return first !== undefined && second !== undefined && Math.abs(first.written.number - second.written.number) === 1;
}
