// A log's text as a table: what stands above its header, its titles and its rows.

import { Failure } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import { readRecords } from "../decoding.ts";

const MAX_LINES_ABOVE = 100;
const MAX_COLUMNS = 16_384;
const MAX_LINE_CHARS = 1_000_000;
const SEPARATORS = ["\t", ";", "|", ","];

export interface Row {
  line: number;
  /** In the order of the table's titles. */
  cells: string[];
}

export interface Table {
  above: string[];
  headerLine: number;
  titles: string[];
  rows: Row[];
  separator: string;
  /** Without a line end, the last row may be cut. With a quote left open, it is. */
  ending: "line end" | "cell" | "open quote";
}

/** Why a line of the log can't be read. The caller puts the file's name before it. */
export class BadLine extends Failure {
  constructor(line: number, why: string) {
    super("usage", `${line}: ${why}`);
  }
}

/** The header is the line that `fitness` rates highest, and the first of those. Undefined if it rates all as 0. */
export function readTable(text: string, fitness: (titles: string[]) => number): Table | undefined {
  // A power cut leaves zeros where the file's last block wasn't written.
  const lines = text.replaceAll("\0", "").split(/\r\n?|\n/);
  const candidates = lines.slice(0, MAX_LINES_ABOVE).flatMap((line, start) =>
    SEPARATORS.map((separator) => {
      const titles = line.slice(0, MAX_LINE_CHARS).split(separator, MAX_COLUMNS);
      const rating = titles.length > 1 ? fitness(titles.map((title) => plain(title.replaceAll('"', "")))) : 0;
      return { start, separator, rating };
    }),
  );
  const [best] = candidates.sort((a, b) => b.rating - a.rating);
  if (!best?.rating) return undefined;
  const { start, separator } = best;
  const last = lines.at(-1) ?? "";
  const isInQuotes = last.split('"').length % 2 === 0;
  if (isInQuotes) lines[lines.length - 1] = `${last}"`;
  const [header, ...rows] = split(lines.slice(start).join("\n"), separator, start);
  const titles = header?.cells ?? [];
  return {
    above: lines.slice(0, start).map(plain),
    headerLine: start + 1,
    titles,
    rows: aligned(rows, titles, fitness),
    separator,
    ending: rows.at(-1)?.line !== lines.length ? "line end" : isInQuotes ? "open quote" : "cell",
  };
}

function plain(cell: string): string {
  return /^[!-~]*$/.test(cell) ? cell : oneLine(cell.normalize("NFKC")).replace(/[‐-―−]/g, "-");
}

function split(text: string, delimiter: string, linesAbove: number): Row[] {
  const rows: Row[] = [];
  const keep = (given: string[], lines: number) => {
    const line = lines + linesAbove;
    if (given.length > MAX_COLUMNS) throw new BadLine(line, `This line has more than ${MAX_COLUMNS} cells.`);
    const cells = given.map(plain);
    if (cells.some(Boolean) && !cells[0]?.startsWith(rows.length > 0 ? "#" : "\n")) rows.push({ line, cells });
  };
  if (!readRecords(text, delimiter, keep))
    throw new BadLine((rows.at(-1)?.line ?? linesAbove) + 1, "A quote isn't closed.");
  return rows;
}

/** Files that were joined, and InfluxDB's tables, each bring a header of their own. `titles` gains their new columns. */
function aligned(rows: readonly Row[], titles: string[], fitness: (titles: string[]) => number): Row[] {
  const first = [...titles];
  const known = new Set(titles.filter((title) => /\p{L}/u.test(title)));
  let places: number[] | undefined;
  return rows.flatMap(({ line, cells }) => {
    if (cells.filter((cell) => known.has(cell)).length > 1 && fitness(cells) > 1) {
      titles.push(...cells.filter((cell) => !titles.includes(cell)));
      if (titles.length > MAX_COLUMNS) throw new BadLine(line, `The headers have more than ${MAX_COLUMNS} titles.`);
      places = cells.join("\n") === first.join("\n") ? undefined : cells.map((cell) => titles.indexOf(cell));
      return [];
    }
    if (cells.findLastIndex(Boolean) >= (places ?? first).length)
      throw new BadLine(line, "This line has more cells than the header. With a decimal comma, use ; between cells.");
    if (!places) return { line, cells };
    const moved = titles.map(() => "");
    for (const [from, to] of places.entries()) moved[to] = cells[from] ?? "";
    return { line, cells: moved };
  });
}
