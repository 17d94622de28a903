import { Document, isMap, visit } from "yaml";
import { Failure } from "../../base/errors.ts";
import type { Table } from "../../drivers/modbus/layout.ts";
import { decode } from "../decoding.ts";
import { type AddressSource, findAddressSource } from "./address-columns.ts";
import type { Addressing, Written } from "./addresses.ts";
import { Columns, titleOf } from "./columns.ts";
import { type Entry, exclusions, readEntries } from "./entries.ts";
import type { Direction } from "./factors.ts";
import { roleOf } from "./headers.ts";
import { Layouts } from "./layouts.ts";
import { type Block, outline, type Prose, readProse } from "./outline.ts";
import { type Draft, draftPoint, findAddressing, type ImportedPoint, looksModicon, namePoints } from "./points.ts";
import { Scaling } from "./scaling.ts";
import { linesOf, readRows, type Skipped, sift } from "./sheet.ts";
import type { ByteOrder } from "./types.ts";

/** What the user knows and the list may not say. */
export interface Answers {
  addressing?: Addressing;
  table?: Table;
  order?: ByteOrder;
  scaling?: Direction;
}

export interface Imported {
  points: Record<string, ImportedPoint>;
  skipped: Skipped[];
  /** What was inferred, assumed or passed over. */
  notes: string[];
}

const NO_ADDRESSES = "Its part of the list has no column of addresses.";

interface BlockResult {
  drafts: Draft[];
  skipped: Skipped[];
  notes: string[];
  uncounted?: Uncounted;
}

/** Turns a register list into points. Every row ends as a point, in `skipped`, or in a note as a title. */
export function importRegisterList(bytes: Uint8Array, answers: Answers = {}): Imported {
  const { text, notes: ofEncoding } = decode(bytes);
  const rows = readRows(text);
  const parts = outline(rows);
  const { title, headerRows, blocks } = parts;
  const prose = readProse(rows, parts);
  const results = blocks.map((block) => importBlock(block, prose, answers));
  const drafts = results.flatMap((result) => result.drafts).sort((a, b) => a.line - b.line);
  const skipped = results.flatMap((result) => result.skipped);
  if (drafts.length === 0 && skipped.every(({ reason }) => reason === NO_ADDRESSES))
    throw new Failure(
      "usage",
      "The file has no rows with a register address. It needs a column of them, best under a header such as Address.",
    );
  requireFlags(drafts, results.find((result) => result.uncounted)?.uncounted);

  const misplaced = title.filter(
    ({ cells }) => cells.filter(Boolean).length > 2 && cells.some((cell) => /^\d/.test(cell)),
  );
  skipped.push(
    ...misplaced.map(({ line }) => ({ line, reason: "It stands above the header." })),
    ...headerRows.slice(1).map(({ line }) => ({ line, reason: "It is another header." })),
  );
  const notes = [
    ...ofEncoding,
    ...(title.length > 0 ? [`Above the header, and not imported: ${linesOf(title)}.`] : []),
    ...new Set(results.flatMap((result) => result.notes)),
    ...cautions(drafts, answers),
  ];
  return { points: namePoints(drafts), skipped: skipped.sort((a, b) => a.line - b.line), notes };
}

function importBlock(block: Block, prose: Prose, answers: Answers): BlockResult {
  const columns = new Columns(block);
  const source = findAddressSource(columns, block.rows, answers.addressing === "modicon");
  if (!source)
    return { drafts: [], skipped: block.rows.map(({ line }) => ({ line, reason: NO_ADDRESSES })), notes: [] };
  const skipped: Skipped[] = [];
  const entries = readEntries(block, columns, source, prose, skipped);
  if (entries.length === 0) return { drafts: [], skipped, notes: [] };

  const layouts = new Layouts(entries, columns);
  const scaling = new Scaling(entries, columns, answers.scaling, prose.aboutScale);
  const isBoolean = (entry: Entry) => layouts.named(entry)?.kind === "boolean";
  // A flag that describes the twin column gives the same addresses as this one does.
  const asked = answers.addressing && answers.addressing === source.twinCounts ? "wire" : answers.addressing;
  const shown = findAddressing(entries, source, prose.title, isBoolean);
  const mayBeModicon = looksModicon(entries);
  const addressing = asked ?? shown?.addressing ?? (mayBeModicon ? "modicon" : "wire");
  const order = answers.order ?? prose.order;

  const exclude = exclusions(entries, columns);
  const drafts = sift(entries, skipped, (entry) => {
    exclude(entry);
    return draftPoint(entry, { columns, layouts, scaling, addressing, table: answers.table, order });
  });
  const unknown = columns
    .unknown()
    .filter((column) => !scaling.converting.has(column))
    .map(titleOf);
  const notes = [
    ...addressNotes(source, entries, asked, shown),
    ...scaling.notesOn(drafts),
    ...(unknown.length > 0 ? [`Not understood, and not used: ${unknown.join(", ")}.`] : []),
  ];
  const example = asked || shown ? undefined : entries.findLast(({ written }) => written.number > 0);
  return { drafts, skipped, notes, uncounted: example && { ...example, mayBeModicon } };
}

/** An address of a block that doesn't show how it counts. */
interface Uncounted {
  line: number;
  written: Written;
  mayBeModicon: boolean;
}

/** Stops with every flag that the list needs, and why. */
function requireFlags(drafts: readonly Draft[], uncounted: Uncounted | undefined): void {
  const lacking = (flag: Draft["missing"][number]) => drafts.filter(({ missing }) => missing.includes(flag));
  const [noTable, noOrder] = [lacking("table"), lacking("order")];
  const asks = uncounted ? [askAddressing(uncounted)] : [];
  if (noTable.length > 0)
    asks.push(
      `--table holding|input|coil|discrete: no table is given for ${linesOf(noTable)}. Function 3 reads holding, 4 input, 1 coil and 2 discrete.`,
    );
  if (noOrder.length > 0)
    asks.push(
      `--order ABCD|CDAB|BADC|DCBA: no certain byte order is given for the values of several registers on ${linesOf(noOrder)}. ABCD has the high word first, and CDAB the low word.`,
    );
  if (asks.length === 0) return;
  const lines = asks.map((ask) => `  ${ask}`);
  throw new Failure(
    "usage",
    ["The list leaves open what a wrong guess would misread. Look in the device's manual, and pass:", ...lines].join(
      "\n",
    ),
  );
}

function askAddressing({ line, written: { number }, mayBeModicon }: Uncounted): string {
  const literal = `address ${number} (wire) or ${number - 1} (one-based)`;
  if (!mayBeModicon) return `--addressing wire|one-based: ${number} on line ${line} may be ${literal}.`;
  return `--addressing modicon|wire|one-based: ${number} on line ${line} may be a Modicon number, whose first digit is the table (modicon), or ${literal}. The last two need --table too, unless the list gives it.`;
}

/** Whatever was inferred about a block's addresses, and where the flag says otherwise than the list. */
function addressNotes(
  { column, twin, twinCounts }: AddressSource,
  entries: readonly Entry[],
  asked: Addressing | undefined,
  shown: { addressing: Addressing; because: string } | undefined,
): string[] {
  const notes: string[] = [];
  if (twin && twinCounts)
    notes.push(`${titleOf(column)} and ${titleOf(twin)} give the same registers, the second as ${twinCounts}.`);
  else if (twin) notes.push(`Addresses are taken from ${titleOf(column)}, and not from ${titleOf(twin)}.`);
  else if (roleOf(column.header) !== "address")
    notes.push(`Addresses are taken from ${titleOf(column)}, going by its cells.`);
  const unmarked = entries.filter(({ written, cells }) => written.hex && /^\d+$/.test(cells[column.index] ?? ""));
  if (unmarked.length > 0 && !/hex|进制/i.test(column.header))
    notes.push(`Addresses with no letter in them are read as hex, as the others are: ${linesOf(unmarked)}.`);
  if (shown && !asked) notes.push(`Addresses are read as ${shown.addressing}, because ${shown.because}.`);
  if (shown && asked && asked !== shown.addressing)
    notes.push(
      `Addresses are read as --addressing says, though they look ${shown.addressing}, because ${shown.because}.`,
    );
  return notes;
}

/** What was imported, but deserves a look. */
function cautions(drafts: readonly Draft[], { table, order }: { table?: Table; order?: ByteOrder }): string[] {
  const remarks: [readonly Draft[], string][] = [
    [
      drafts.filter(({ point }) => table && point.table !== table),
      "Some rows keep the table that the list gives them, since --table is for those that have none",
    ],
    [
      drafts.filter(({ point, registers }) => order && registers > 1 && point.order && point.order !== order),
      "Some rows keep the order that the list gives them, since --order is for those that have none",
    ],
    [
      drafts.filter(({ assumedType }) => assumedType),
      "No type or sign is given, so 16 bits are assumed, unsigned unless the range is negative",
    ],
    [
      drafts.filter(({ readOnlyByFlag }) => readOnlyByFlag),
      "Read-only rows are in the table of --table, though some devices keep them in the input or discrete table",
    ],
    [drafts.filter(({ point }) => point.offset !== undefined), "An offset is added after scaling"],
    [overlapping(drafts), "Some rows share a register, so an address or a type in the list may be wrong"],
  ];
  return remarks.filter(([rows]) => rows.length > 0).map(([rows, remark]) => `${remark}: ${linesOf(rows)}.`);
}

function overlapping(drafts: readonly Draft[]): Draft[] {
  const owners = new Map<string, Draft>();
  const found = new Set<Draft>();
  for (const draft of drafts) {
    for (const part of partsOf(draft)) {
      const owner = owners.get(part);
      if (owner) found.add(owner).add(draft);
      owners.set(part, draft);
    }
  }
  return [...found].sort((a, b) => a.line - b.line);
}

/** A bit is no rival to the word that holds it. */
function partsOf({ point: { table, address, type = "", bit }, registers }: Draft): string[] {
  if (bit !== undefined) return [`${table} ${address} ${bit}`];
  const halves = /8([hl])$/.exec(type)?.slice(1) ?? ["h", "l"];
  return Array.from({ length: registers }, (_, at) => halves.map((half) => `${table} ${address + at} ${half}`)).flat();
}

/** One line a point. The library quotes whatever would not read back as the same text. */
export function pointsYaml(points: Record<string, ImportedPoint>): string {
  const named = new Map(Object.entries(points).map(([name, point]) => [name, withNumberKeys(point)]));
  const document = new Document({ points: named }, { aliasDuplicateObjects: false, compat: "yaml-1.1" });
  visit(document, {
    Pair(_key, { value }, path) {
      const isPoint = path.filter(isMap).length === 2;
      if (isPoint && isMap(value)) value.flow = true;
    },
  });
  return document.toString({ lineWidth: 0 }).trimEnd();
}

function withNumberKeys({ states, ...rest }: ImportedPoint): object {
  return states ? { ...rest, states: new Map(Object.entries(states).map(([raw, name]) => [Number(raw), name])) } : rest;
}
