import { clip } from "../../base/text.ts";
import { holdsBits, type Table } from "../../drivers/modbus/layout.ts";
import type { AddressSource } from "./address-columns.ts";
import { type Addressing, asModicon, saidAddressings as says } from "./addresses.ts";
import type { Columns } from "./columns.ts";
import type { Entry } from "./entries.ts";
import { wordsOf } from "./headers.ts";
import type { Layout, Layouts } from "./layouts.ts";
import { readRaw } from "./numbers.ts";
import type { Scaled, Scaling } from "./scaling.ts";
import { quoted, Skip } from "./sheet.ts";
import { inert, readSentinels, readStates } from "./states.ts";
import { type ByteOrder, readByteOrder, readSwap, type StatedByteOrder, swapsBytes } from "./types.ts";

/** A point's settings as the config has them. There is no `write`: that is for the user to add. */
export interface ImportedPoint {
  table: Table;
  address: number;
  type?: string;
  length?: number;
  order?: ByteOrder;
  bit?: number;
  scale?: number;
  offset?: number;
  scale_factor?: number;
  invalid?: number[];
  states?: Record<number, string>;
  unit?: string;
  label?: string;
}

/** A point before it has a name. While a flag is `missing`, its settings are placeholders. */
export interface Draft {
  line: number;
  group: string;
  point: ImportedPoint;
  registers: number;
  missing: ("table" | "order")[];
  assumedType: boolean;
  /** The table is the flag's, and nothing in the row bears it out. */
  readOnlyByFlag: boolean;
}

/** What holds for all the rows of a block. */
export interface Conventions {
  columns: Columns;
  layouts: Layouts;
  scaling: Scaling;
  addressing: Addressing;
  table?: Table;
  order?: ByteOrder;
}

const MAX_LABEL_CHARS = 200;
const MAX_UNIT_CHARS = 24;
const MAX_SENTINELS = 16;
const MAX_EXPONENT_DISTANCE = 120;

/** SunSpec's "not implemented" values. */
const SUNSPEC_SENTINELS: Record<string, number> = {
  int16: 0x8000,
  uint16: 0xffff,
  int32: 0x80000000,
  uint32: 0xffffffff,
};

export function draftPoint(entry: Entry, conventions: Conventions): Draft {
  const { columns, layouts, scaling, addressing } = conventions;
  const place = locate(entry, addressing);
  const named = layouts.named(entry);
  const isBoolean = named?.kind === "boolean" && !entry.bits;
  const table = place.table ?? tableByAccess(entry, isBoolean, conventions.table);
  const draft: Draft = {
    line: entry.line,
    group: columns.cell(entry, "group"),
    point: { table: table ?? (isBoolean ? "coil" : "holding"), address: place.address },
    registers: 1,
    missing: table ? [] : ["table"],
    assumedType: false,
    readOnlyByFlag: !place.table && entry.access === "read" && (table === "holding" || table === "coil"),
  };
  const label = entry.label ? clip(inert(entry.label), MAX_LABEL_CHARS) : undefined;
  const scaled = scaling.of(entry, named?.kind === "float");
  const isScaled = scaled.scale !== 1 || scaled.offset !== 0 || scaled.exponent !== undefined;

  if (holdsBits(draft.point.table)) {
    const isNumber = (columns.cell(entry, "type") !== "" && named?.kind !== "boolean") || scaled.unit === "%";
    if (isNumber || isScaled || entry.bits?.[1] || entry.written.registers)
      throw new Skip(`It is no single bit, and the ${draft.point.table} table holds only those.`);
    return { ...draft, point: { ...draft.point, states: statesOf(entry, columns, [0, 1]), label } };
  }
  const isVague = columns.cells(entry, "table").some((cell) => /^input$/i.test(cell));
  if (isBoolean && (!place.table || isVague))
    throw new Skip(
      "It is a boolean with no bit, so it may be a coil or a discrete input. Import it with --table coil or --table discrete.",
    );

  const layout = layouts.of(entry);
  const { type, length, bit, registers, range } = layout;
  if (place.address + registers > 0x10000) throw new Skip("It runs past the last address, 65535.");
  const isNumber = type !== "string" && bit === undefined;
  if (!isNumber && isScaled)
    throw new Skip(`It has a scale, which a ${bit === undefined ? "string" : "bit"} can't have.`);
  const order = orderOf(entry, layout, conventions);
  const mayHaveStates = range && registers <= 2 && !isScaled && !named?.flags && !(isNumber && scaled.unit);
  const states = mayHaveStates ? statesOf(entry, columns, range) : undefined;
  if (isNumber && !states && !scaled.isStated) scaling.refuseScaleInProse(entry, scaled.scale);
  const point: ImportedPoint = {
    ...draft.point,
    type,
    length,
    order: order === "unclear" ? undefined : order,
    bit,
    scale: scaled.scale === 1 ? undefined : scaled.scale,
    offset: scaled.offset === 0 ? undefined : scaled.offset,
    scale_factor: scaled.exponent && exponentAddress(entry, scaled.exponent, layout, conventions),
    invalid: isNumber && !states ? sentinelsOf(entry, columns, layout, scaled) : undefined,
    states,
    unit: isNumber && scaled.unit ? clip(inert(scaled.unit), MAX_UNIT_CHARS) : undefined,
    label,
  };
  const missing = order === "unclear" ? [...draft.missing, "order" as const] : draft.missing;
  return { ...draft, point, registers, missing, assumedType: layout.assumed === true };
}

/** Only coils and holding registers can be written. */
function tableByAccess({ access }: Entry, isBoolean: boolean, asked: Table | undefined): Table | undefined {
  if (access === undefined || access === "read") return asked;
  if (asked) return holdsBits(asked) ? "coil" : "holding";
  return isBoolean ? undefined : "holding";
}

function orderOf(entry: Entry, { type, registers }: Layout, conventions: Conventions): StatedByteOrder | undefined {
  const { columns, layouts } = conventions;
  const phrases = columns.with("order").flatMap(({ header, index }) => {
    const cell = entry.cells[index];
    if (!cell) return [];
    const swap = readSwap(header, cell);
    if (swap) return [swap];
    // A header such as "Order (ABCD/CDAB)" lists the choices, and one such as "Word order" is half the phrase.
    return [readByteOrder(cell) && !/word order/i.test(header) ? cell : `${header.replace(/\(.*/, "")} ${cell}`];
  });
  const remarks = columns
    .cells(entry, "description", "note")
    .filter((cell) => /endian|word|字在前|cdab|dcba|badc/i.test(cell));
  const inColumn = phrases.length > 0 ? (readByteOrder(phrases.join(" ")) ?? "unclear") : undefined;
  const stated =
    layouts.named(entry)?.order ?? inColumn ?? (registers > 1 ? readByteOrder(remarks.join(" ")) : undefined);
  if (registers === 1 || type === "string") {
    const said = [...phrases, columns.cell(entry, "type"), ...columns.cells(entry, "description", "note")];
    const isSwapped = stated === "BADC" || stated === "DCBA" || said.some(swapsBytes);
    return isSwapped && !type.includes("8") ? "BADC" : undefined;
  }
  return stated && stated !== "unclear" ? stated : (conventions.order ?? "unclear");
}

function statesOf(entry: Entry, columns: Columns, [min, max]: [number, number]): ImportedPoint["states"] {
  const cells = [...columns.cells(entry, "values", "unit"), ...columns.cells(entry, "description", "note")];
  const states = cells.map(readStates).find(Boolean);
  if (!states || [...states.keys()].some((raw) => raw < min || raw > max)) return undefined;
  const isPlainBoolean = max === 1 && /^(on|yes|true|active|enabled?|ein|an|ja|开|是)$/i.test(states.get(1) ?? "");
  return isPlainBoolean ? undefined : Object.fromEntries(states);
}

function sentinelsOf(entry: Entry, columns: Columns, { type, registers, range }: Layout, { exponent }: Scaled) {
  const cell = columns.cell(entry, "invalid");
  const listed = cell
    .split(/[\s,;/]+/)
    .filter((word) => word && !/^nan$/i.test(word))
    .map(readRaw);
  if (!listed.every((raw) => raw !== undefined)) throw new Skip(`The invalid value ${quoted(cell)} isn't understood.`);
  const remarked = columns.cells(entry, "values", "description", "note").flatMap(readSentinels);
  const implied = exponent && !/^acc/i.test(columns.cell(entry, "type")) ? (SUNSPEC_SENTINELS[type] ?? []) : [];
  const fits = (raw: number) => raw >= (range?.[0] ?? -Number.MAX_VALUE) && raw <= 2 ** (registers * 16);
  const sentinels = [...new Set([listed, remarked, implied].flat())].filter(fits);
  if (sentinels.length > MAX_SENTINELS) throw new Skip(`It has more than ${MAX_SENTINELS} invalid values.`);
  return sentinels.length > 0 ? sentinels : undefined;
}

function exponentAddress(
  entry: Entry,
  exponent: Entry,
  { range, registers }: Layout,
  { addressing }: Conventions,
): number {
  const [value, factor] = [locate(entry, addressing), locate(exponent, addressing)];
  const isNear = value.table === factor.table && Math.abs(value.address - factor.address) <= MAX_EXPONENT_DISTANCE;
  const isInside = factor.address >= value.address && factor.address < value.address + registers;
  if (!isNear || isInside || !range)
    throw new Skip(`It can't be read as an integer in one request with its scale factor, on line ${exponent.line}.`);
  return factor.address;
}

const MAX_NAME_CHARS = 64;

/** Names each point after its label. Those that would share a name get their group, and then their address. */
export function namePoints(drafts: readonly Draft[]): Record<string, ImportedPoint> {
  const groupOf = withoutSharedStart(drafts.map(({ group }) => wordsOf(group)));
  const refinements = [
    (name: string, { group }: Draft) => nameOf(`${groupOf(wordsOf(group))} ${name}`),
    (name: string, { point }: Draft) =>
      nameOf(name, `_${point.address}${point.bit === undefined ? "" : `_${point.bit}`}`),
  ];
  let named = drafts.map((draft) => {
    const { label = "", table, address } = draft.point;
    return { draft, name: nameOf(wordsOf(label) || `${table} ${address}`) };
  });
  for (const refine of refinements) {
    const uses = Map.groupBy(named, ({ name }) => name);
    named = named.map(({ draft, name }) => ({
      draft,
      name: uses.get(name)?.length === 1 ? name : refine(name, draft),
    }));
  }
  const points = new Map<string, ImportedPoint>();
  for (const { draft, name } of named) {
    let unique = name;
    for (let number = draft.line; points.has(unique); number++) unique = nameOf(name, `_${number}`);
    points.set(unique, draft.point);
  }
  return Object.fromEntries(points);
}

/** No hyphens, which a condition would take for a minus. */
function nameOf(words: string, suffix = ""): string {
  const joined = words.trim().replaceAll(" ", "_");
  const valid = /^[\p{L}_]/u.test(joined) ? joined : `_${joined}`;
  return `${[...valid].slice(0, MAX_NAME_CHARS - suffix.length).join("")}${suffix}`;
}

function withoutSharedStart(groups: readonly string[]): (group: string) => string {
  const split = [...new Set(groups.filter(Boolean))].map((group) => group.split(" "));
  const differs = split[0]?.findIndex((word, at) => split.some((other) => other[at] !== word)) ?? -1;
  const shared = differs < 0 ? (split[0]?.length ?? 0) : differs;
  return (group) => group.split(" ").slice(shared).join(" ");
}

/** How the list counts and how it shows that, if it does. 40001 alone doesn't: some devices take it literally. */
export function findAddressing(
  entries: readonly Entry[],
  source: AddressSource,
  title: string,
  isBoolean: (entry: Entry) => boolean,
): { addressing: Addressing; because: string } | undefined {
  const written = entries.map((entry) => entry.written);
  const numbered = written.filter(({ number }) => number > 10_000);
  const prefixed = looksModicon(entries);
  const [said, alsoSaid] = [says(source.column.header), says(title)].find((ways) => ways.length > 0) ?? [];
  // "1-based" over 40001 leaves open whether the 4 is a table.
  const isClear =
    said && !alsoSaid && (said === "modicon" ? prefixed : !prefixed || says(source.column.header)[0] === "wire");
  const found = (addressing: Addressing, because: string) => ({ addressing, because });

  if (source.twinCounts)
    return found(
      "wire",
      source.twinCounts === "modicon"
        ? "a second column gives each register's Modicon number"
        : "a second column gives each register counted from 1",
    );
  if (isClear) return found(said, "the list says so");
  if (written.every(({ hex }) => hex)) return found("wire", "they are in hex");
  if (written.some(({ number }) => number === 0) && !numbered.some(({ number }) => number % 10_000 <= 1))
    return found("wire", "one of them is 0");
  if (written.every(({ modicon, number }) => modicon && number < 30_000))
    return found("one-based", "they are written as 4x0001 is");
  if (!prefixed) return undefined;
  if (numbered.every(({ digits }) => digits === 6)) return found("modicon", "they have six digits");
  return prefixesMatchRows(entries, isBoolean)
    ? found("modicon", "their first digits match the rows' tables")
    : undefined;
}

export function looksModicon(entries: readonly Entry[]): boolean {
  const valid = entries.filter(({ written }) => asModicon(written) && !written.table);
  const high = valid.filter(({ written }) => written.digits >= 5);
  return valid.length >= entries.length * 0.75 && high.length > 0;
}

/** Devices that take 30001 and 40001 literally have no coils beside them, or start far into each range. */
function prefixesMatchRows(entries: readonly Entry[], isBoolean: (entry: Entry) => boolean): boolean {
  const places = entries.flatMap((entry) => {
    const place = asModicon(entry.written);
    return place ? [{ ...place, entry }] : [];
  });
  const families = [...Map.groupBy(places, ({ table }) => table).values()];
  const startLow = families.every((family) => family.some(({ address }) => address < 1000));
  const hasBits = places.some(({ table }) => holdsBits(table));
  const agree = places.every(({ table, entry }) =>
    entry.tables.length > 0 ? entry.tables.includes(table) : hasBits && (!holdsBits(table) || isBoolean(entry)),
  );
  return families.length > 1 && startLow && agree;
}

/** The wire address, and the table if the list gives one. */
function locate({ written, tables }: Entry, addressing: Addressing): { table?: Table; address: number } {
  const place =
    addressing === "modicon" && !written.table
      ? asModicon(written)
      : { table: written.table, address: written.number - (addressing === "wire" ? 0 : 1) };
  if (!place) throw new Skip(`${written.number} is no Modicon number: those count from 1, 10001, 30001 or 40001.`);
  if (place.address < 0 || place.address > 0xffff)
    throw new Skip(`With ${addressing} addressing, ${written.number} is outside the addresses 0 to 65535.`);
  if (place.table && tables.length > 0 && !tables.includes(place.table))
    throw new Skip(`Its address is in the ${place.table} table, but the list puts it in the ${tables[0]} table.`);
  return { address: place.address, table: place.table ?? tables[0] };
}
