import { csvLine } from "../base/csv.ts";

/** The mark at its start has a spreadsheet read it as UTF-8. */
export function downloadCsv<Row>(file: string, columns: readonly (keyof Row)[], rows: readonly Row[]): void {
  const lines = rows.map((row) => csvLine(columns.map((column) => row[column])));
  const href = URL.createObjectURL(new Blob(["\uFEFF", csvLine(columns), ...lines], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
