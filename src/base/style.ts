// How results look to a person.
import type { Action, TraceEntry } from "./operation.ts";
import { oneLine, printable } from "./text.ts";

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };
export type Tone = keyof typeof CODES;
export type Paint = (tone: Tone | undefined, text: string) => string;

/** Colour is for terminals, and never the only sign of anything. See no-color.org. */
export function painter(isTerminal: boolean, environment: Readonly<Record<string, string | undefined>>): Paint {
  const colours = isTerminal && !environment.NO_COLOR && environment.TERM !== "dumb";
  return (tone, text) => (colours && tone ? `\x1b[${CODES[tone]}m${text}\x1b[0m` : text);
}

export interface Row {
  cells: readonly string[];
  tone?: Tone;
}

export function table(header: readonly string[], rows: readonly Row[], paint: Paint): string {
  const all = [{ cells: header, tone: "bold" } as const, ...rows].map((row) => ({
    ...row,
    cells: row.cells.map(oneLine),
  }));
  const widths = header.map((_, column) =>
    all.reduce((most, { cells }) => Math.max(most, Bun.stringWidth(cells[column] ?? "")), 0),
  );
  const pad = (cell: string, column: number) => cell + " ".repeat((widths[column] ?? 0) - Bun.stringWidth(cell));
  return all.map(({ cells, tone }) => paint(tone, cells.map(pad).join("  ").trimEnd())).join("\n");
}

export function listing<Item>(
  none: string,
  header: string[],
  paint: Paint,
  items: readonly Item[],
  row: (item: Item) => Row,
): string {
  return items.length === 0 ? none : table(header, items.map(row), paint);
}

let timeZone: string | undefined;
let hasShownTime = false;

/** In this process's zone, unless it is called from `inZone`. */
export function local(time: string | null): string {
  hasShownTime = true;
  return time ? new Date(time).toLocaleString("sv-SE", { timeZone }) : "";
}

/** The zone is asked for only if the text has a time in it. */
export async function inZone(askZone: () => Promise<string | undefined>, print: () => string): Promise<string> {
  hasShownTime = false;
  const text = print();
  if (!hasShownTime) return text;
  timeZone = await askZone();
  try {
    return print();
  } finally {
    timeZone = undefined;
  }
}

export function unsavedNote(unsaved: string | undefined): string {
  return unsaved ? ` A restart would undo that: ${unsaved}` : "";
}

export function howToDecide(approval: string | undefined): string {
  return approval ? `\nDecide with \`hermes-edge approve ${approval}\` or \`hermes-edge deny ${approval}\`.` : "";
}

export function actionView({ message, approval, status }: Pick<Action, "message" | "approval" | "status">): string {
  return printable(message) + (status === "pending" ? howToDecide(approval) : "");
}

export function messageView({ message }: { message: string }): string {
  return printable(message);
}

export function traceLine({ stage, at_ms, ...details }: TraceEntry): string {
  const fields = Object.entries(details).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  return printable(`${String(at_ms).padStart(6)} ms  ${stage.padEnd(7)} ${fields.join(" ")}`);
}
