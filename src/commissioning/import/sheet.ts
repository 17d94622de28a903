import { stripVTControlCharacters } from "node:util";
import { Failure } from "../../base/errors.ts";
import { clip, oneLine } from "../../base/text.ts";
import { readRecords } from "../decoding.ts";
import { isHeader } from "./headers.ts";

export const MAX_ROWS = 10_000;
const MAX_COLUMNS = 256;
const MAX_CELL_CHARS = 16_000;
const SEPARATORS = ["\t", ";", ",", "|"];
const SAMPLE_LINES = 200;

export interface Row {
  line: number;
  /** As typed, on one line and safe to print. */
  typed: string[];
  /** For reading: full-width characters and dashes are plain ones, and a cell that says "nothing" is empty. */
  cells: string[];
}

/** The rows that hold anything. */
export function readRows(text: string): Row[] {
  const lines = text.split(/\r\n?|\n/);
  const filled = lines.filter((line) => /[^\s,;|]/.test(line));
  if (filled.length > MAX_ROWS)
    throw new Failure("too_large", `The list has more than ${MAX_ROWS} lines. Split it, or keep the rows you need.`);
  const separator = findSeparator(filled.slice(0, SAMPLE_LINES));
  const records = split(lines.join("\n"), separator);
  const width = commonest(records.map(({ cells }) => cells.length)) ?? 0;
  for (const record of records) refuseSwallowedRows(record, separator, width);
  const rows = records.map(({ line, cells }) => toRow(line, cells)).filter(({ typed }) => typed.some(Boolean));
  for (let index = 0; index < width; index++) restoreWholeNumbers(rows, index);
  return rows;
}

/** Some exports write every whole number of a column as `100.0`, which alone would be bit 0 of register 100. */
function restoreWholeNumbers(rows: readonly Row[], index: number): void {
  const numeric = rows.map(({ cells }) => cells).filter((cells) => /^-?\d[\d.,]*$/.test(cells[index] ?? ""));
  if (numeric.length < 2 || !numeric.every((cells) => /^-?\d+[.,]0$/.test(cells[index] ?? ""))) return;
  for (const cells of numeric) cells[index] = cells[index]?.slice(0, -2) ?? "";
}

export function commonest<T>(values: readonly T[]): T | undefined {
  const groups = [...Map.groupBy(values, (value) => value)];
  return groups.sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
}

/** The one that gives a header, or else the one that gives the most lines the same number of cells. */
function findSeparator(lines: readonly string[]): string {
  const candidates = SEPARATORS.map((separator) => {
    const rows = lines.map((line) => line.slice(0, MAX_CELL_CHARS).split(separator, MAX_COLUMNS));
    const widths = rows.map((cells) => cells.length).filter((width) => width > 1);
    const width = commonest(widths) ?? 0;
    const header = rows.find((cells) => isHeader(toRow(0, cells).cells))?.length ?? 0;
    return { separator, header, width, even: widths.filter((other) => other === width).length };
  });
  return candidates.sort((a, b) => b.header - a.header || b.even - a.even || b.width - a.width)[0]?.separator ?? ",";
}

interface CsvRecord {
  line: number;
  cells: string[];
}

function split(text: string, delimiter: string): CsvRecord[] {
  const records: CsvRecord[] = [];
  let lastLine = 0;
  const keep = (cells: string[], lines: number) => {
    const line = lines - cells.join("").split("\n").length + 1;
    if (cells.slice(MAX_COLUMNS).some(Boolean))
      throw new Failure("too_large", `Line ${line} has more than ${MAX_COLUMNS} columns.`);
    if (cells.some((cell) => cell.trim())) records.push({ line, cells: cells.slice(0, MAX_COLUMNS) });
    lastLine = lines;
  };
  if (!readRecords(text, delimiter, keep)) throw unclosedQuote(lastLine + 1);
  return records;
}

/** Two stray quotes make one cell of all the rows between them. */
function refuseSwallowedRows({ line, cells }: CsvRecord, separator: string, width: number): void {
  for (const cell of cells) {
    const pieces = cell.split("\n");
    const isProse = cell.split(`${separator} `).length > 2 || cell.includes(`${separator}\n`);
    const holdsRow = pieces.slice(1, -1).some((piece) => piece.split(separator).length === width);
    const wrapsRow = pieces.length > 1 && cell.split(separator).length === width && !isProse;
    if (width > 2 && (holdsRow || wrapsRow)) throw unclosedQuote(line);
  }
}

function unclosedQuote(line: number): Failure {
  return new Failure(
    "usage",
    `A quote (") at or just after line ${line} isn't closed in its cell. Close or remove it.`,
  );
}

function toRow(line: number, given: readonly string[]): Row {
  // The config loader takes a replacement character for a file in the wrong encoding.
  const typed = given.map((cell) =>
    oneLine(stripVTControlCharacters(clip(cell, MAX_CELL_CHARS)))
      .normalize()
      .replaceAll("\uFFFD", "?"),
  );
  return { line, typed, cells: typed.map(plain) };
}

function plain(cell: string): string {
  const folded = cell.replace(/[\uFF01-\uFF5E℃℉]/g, (wide) => wide.normalize("NFKC")).replace(/[‐-―−]/g, "-");
  return /^(-+|\/|n\/a|n\.a\.|none|null|无|keine?)$/i.test(folded) ? "" : folded;
}

/** Thrown by whatever reads a row, when the row can't become a point. The message is the reason. */
export class Skip extends Error {}

export interface Skipped {
  line: number;
  reason: string;
}

/** Reads each row, and moves those that can't be read to `skipped`. */
export function sift<From extends { line: number }, To>(
  rows: readonly From[],
  skipped: Skipped[],
  read: (row: From) => To,
): To[] {
  return rows.flatMap((row) => {
    try {
      return [read(row)];
    } catch (error) {
      if (!(error instanceof Skip)) throw error;
      skipped.push({ line: row.line, reason: error.message });
      return [];
    }
  });
}

export function quoted(cell: string): string {
  return `"${clip(cell, 60)}"`;
}

/** `line 4`, or `lines 4, 7, 9 and 12 more`. */
export function linesOf(rows: readonly { line: number }[]): string {
  const first = rows.slice(0, 5).map(({ line }) => line);
  const more = rows.length > first.length ? ` and ${rows.length - first.length} more` : "";
  return `${rows.length === 1 ? "line" : "lines"} ${first.join(", ")}${more}`;
}
