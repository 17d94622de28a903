import { csvLine } from "../base/csv.ts";

/** The mark at its start has a spreadsheet read it as UTF-8. */
export function download(file: string, texts: readonly string[]): void {
  const href = URL.createObjectURL(new Blob(["\uFEFF", ...texts], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function downloadCsv<Row>(file: string, columns: readonly (keyof Row)[], rows: readonly Row[]): void {
  download(file, [csvLine(columns), ...rows.map((row) => csvLine(columns.map((column) => row[column])))]);
}
