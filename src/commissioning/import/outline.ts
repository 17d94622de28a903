import type { Table } from "../../drivers/modbus/layout.ts";
import { speaksOfScale } from "./factors.ts";
import { isHeader, roleOf } from "./headers.ts";
import type { Row } from "./sheet.ts";
import { tablesInProse } from "./tables.ts";
import { type ByteOrder, readByteOrder } from "./types.ts";

/** Rows under one header. A sheet may hold several, each with columns of its own. */
export interface Block {
  /** Empty where the list has no header. */
  headers: string[];
  rows: Row[];
}

export interface Outline {
  /** What stands above the first header. */
  title: Row[];
  /** The first row of every header. */
  headerRows: Row[];
  blocks: Block[];
}

export function outline(rows: readonly Row[]): Outline {
  const found: Outline = { title: [], headerRows: [], blocks: [] };
  const byHeaders = new Map<string, Block>();
  let current = found.title;
  let secondRow: Row | undefined;
  for (const [index, row] of rows.entries()) {
    if (row === secondRow) continue;
    if (!isHeader(row.cells)) {
      current.push(row);
      continue;
    }
    const next = rows[index + 1];
    secondRow = next?.line === row.line + 1 && continuesHeader(next.cells, row.cells) ? next : undefined;
    const headers = secondRow ? joined(row.cells, secondRow.cells) : row.cells;
    const key = headers.join("\n").toLowerCase();
    const block = byHeaders.getOrInsert(key, { headers, rows: [] });
    found.headerRows.push(row);
    current = block.rows;
  }
  if (byHeaders.size === 0) return { title: [], headerRows: [], blocks: [{ headers: [], rows: [...rows] }] };
  return { ...found, blocks: [...byHeaders.values()] };
}

function continuesHeader(cells: readonly string[], upper: readonly string[]): boolean {
  const filled = cells.filter(Boolean);
  const named = filled.filter(roleOf);
  const mayBeData = upper.some(
    (above, at) => ["address", "offset"].includes(roleOf(above) ?? "") && /\d/.test(cells[at] ?? ""),
  );
  return isHeader(cells) || (named.length > 1 && named.length >= filled.length * 0.75 && !mayBeData);
}

/** The lower row is the more particular, as "Hex" and "Dec" are under "Address". */
function joined(upper: readonly string[], lower: readonly string[]): string[] {
  return Array.from({ length: Math.max(upper.length, lower.length) }, (_, index) => {
    const [above = "", below = ""] = [upper[index], lower[index]];
    return roleOf(below) ? below : `${above} ${below}`.trim();
  });
}

/** What the titles, headings and footnotes of a list say about its rows. */
export interface Prose {
  /** What stands above the first row or header. */
  title: string;
  /** Each names a table, or several, for the rows below it. */
  sections: { line: number; tables: Table[] }[];
  /** The title's, unless a heading says otherwise. */
  order?: ByteOrder;
  /** Such as "All temperatures in 0.1 °C", which doesn't say which rows those are. */
  aboutScale?: string;
}

export function isHeading({ cells }: Row): boolean {
  return new Set(cells.filter(Boolean)).size <= 2 && !cells.some((cell) => /^(0x[\da-f]+|[\d.]+)$/i.test(cell));
}

export function readProse(rows: readonly Row[], { title, headerRows }: Outline): Prose {
  const [above, headers] = [new Set(title), new Set(headerRows)];
  const isProse = (row: Row) => above.has(row) || (isHeading(row) && !headers.has(row));
  const start = rows.find((row) => !isProse(row))?.line ?? 0;
  const lines = rows.filter(isProse).map(({ line, cells }) => ({ line, text: cells.filter(Boolean).join(" ") }));
  const textOf = (some: typeof lines) => some.map(({ text }) => text).join(". ");
  const opening = textOf(lines.filter(({ line }) => line < start));
  const order = readByteOrder(opening);
  return {
    title: opening,
    sections: lines
      .map(({ line, text }) => ({ line, tables: tablesInProse(text) }))
      .filter(({ tables }) => tables.length > 0),
    order: order !== "unclear" && order === readByteOrder(textOf(lines)) ? order : undefined,
    aboutScale: lines.find(({ text }) => speaksOfScale(text))?.text,
  };
}
