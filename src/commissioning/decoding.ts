import { CsvError, parse } from "csv-parse/sync";
import { chardet } from "jschardet";
import { Failure } from "../base/errors.ts";

/** What spreadsheets and loggers save in the languages that we read. */
const ENCODINGS = ["ascii", "utf-8", "utf-16-le", "utf-16-be", "gb18030", "windows-1252"];

/** A list or a log as text. The notes say so if its encoding was a guess. */
export function decode(bytes: Uint8Array): { text: string; notes: string[] } {
  const { encoding, mimeType } = chardet.detect(bytes, { includeEncodings: ENCODINGS, maxBytes: bytes.length || 1 });
  const text = new TextDecoder(encoding?.replace(/-(?=[lb]e$)/, "") as Bun.Encoding).decode(bytes);
  // A few control characters pass for binary too.
  if (!encoding && (mimeType !== "application/octet-stream" || text.includes("\uFFFD")))
    throw new Failure("usage", "The file isn't CSV or TSV text. Open it in a spreadsheet and save it as CSV (UTF-8).");
  const guess = `The file isn't UTF-8, and is read as ${encoding}. If names look wrong, save it as UTF-8.`;
  return { text, notes: /^(?:gb|windows)/i.test(encoding ?? "") ? [guess] : [] };
}

/** Hands `keep` each record, with the line that it ends on. Gives false if it stopped at a quote that isn't closed. */
export function readRecords(
  text: string,
  delimiter: string,
  keep: (cells: string[], lastLine: number) => void,
): boolean {
  const tolerant = { relax_column_count: true, relax_quotes: true, skip_empty_lines: true, ltrim: delimiter !== "\t" };
  try {
    parse(text, {
      ...tolerant,
      delimiter,
      record_delimiter: "\n",
      on_record: (cells, { lines }) => void keep(cells, lines),
    });
    return true;
  } catch (error) {
    if (error instanceof CsvError) return false;
    throw error;
  }
}
