import { type Column, type Columns, titleOf } from "./columns.ts";
import type { Entry } from "./entries.ts";
import {
  type Direction,
  directionOf,
  type Factor,
  hasArithmetic,
  hintsAtScale,
  isFineUnit,
  isSmallWhole,
  type Measure,
  powersIn,
  type Reading,
  readConversion,
  readFactor,
  readMeasure,
  speaksOfOffset,
  speaksOfScale,
} from "./factors.ts";
import { roleOf, SCALE_ROLES } from "./headers.ts";
import { type DecimalMark, findDecimalMark, readNumber, readYesNo, tidy } from "./numbers.ts";
import { linesOf, quoted, Skip, sift } from "./sheet.ts";
import { readMeanings, readStates } from "./states.ts";

export interface Scaled {
  scale: number;
  offset: number;
  unit?: string;
  /** The row that holds its SunSpec exponent. */
  exponent?: Entry;
  /** The row has a scale of its own, so no remark about scales is meant for it. Decimal places may be only for show. */
  isStated: boolean;
}

const NO_SCALING = /^(raw|enum|taglist|no|false|linear|utf8)$/i;
const LINEAR_ROLES = ["rawLow", "rawHigh", "scaledLow", "scaledHigh"] as const;

/** Gathers a row's scale from wherever the list puts it. Whatever it can't be sure of skips the row. */
export class Scaling {
  /** The unknown columns that have turned out to hold conversions. */
  readonly converting = new Set<Column>();
  /** By what was inferred, the rows that it was applied to. */
  private readonly inferences = new Map<string, Set<number>>();
  private readonly mark: DecimalMark | undefined;
  private readonly readings = new Map<Column, Reading>();
  /** A row whose decimal places aren't its scale, which shows that the column is only for show. */
  private readonly overruled: Entry | undefined;
  private readonly byLabel: Map<string, Entry[]>;
  private readonly exponentRows: ExponentRows;
  /** The last row that was refused for a remark, or for standing under one. */
  private remarked: { index: number; remark: string } | undefined;

  constructor(
    private readonly entries: readonly Entry[],
    private readonly columns: Columns,
    private readonly asked: Direction | undefined,
    private readonly aboutScale: string | undefined,
  ) {
    this.mark = findDecimalMark(columns.with("offset", ...LINEAR_ROLES, ...SCALE_ROLES).flatMap(({ cells }) => cells));
    this.byLabel = Map.groupBy(entries, ({ label }) => label.toLowerCase());
    this.exponentRows = new ExponentRows(entries, columns);
    // Beside a factor, a precision only says how to show the result.
    const factors = columns.with("multiplier", "divisor", "gain", "scale", "exponent");
    for (const column of factors.length > 0 ? factors : columns.with("resolution", "decimals"))
      this.readings.set(column, this.readingOf(column, entries));
    const isOverruled = (entry: Entry) => {
      const { scale, isStated } = this.stated(entry, false);
      return isStated && ![1, scale].includes(this.byDecimals(entry));
    };
    const hasDecimals = [...this.readings.values()].includes("decimals");
    this.overruled = hasDecimals
      ? sift(entries, [], (entry) => (isOverruled(entry) ? entry : undefined)).find(Boolean)
      : undefined;
    this.inferences.clear();
  }

  /** What was inferred for the rows that have become points. */
  notesOn(imported: readonly { line: number }[]): string[] {
    return [...this.inferences].flatMap(([what, lines]) => {
      const rows = imported.filter(({ line }) => lines.has(line));
      return rows.length > 0 ? `${what}: ${linesOf(rows)}.` : [];
    });
  }

  of(entry: Entry, isFloat: boolean): Scaled {
    const stated = this.stated(entry, isFloat);
    const scale = stated.isStated || isFloat ? 1 : this.byDecimals(entry);
    if (scale === 1) return stated;
    if (this.overruled)
      throw new Skip(
        `Its decimal places may be only for show, as those on line ${this.overruled.line} are. Put the scale in a column of its own.`,
      );
    this.infer("Decimal places are taken as the scale", entry);
    return { ...stated, scale: stated.scale * scale };
  }

  private infer(what: string, entry: Entry): void {
    this.inferences.getOrInsert(what, new Set()).add(entry.line);
  }

  private byDecimals(entry: Entry): number {
    const [column] = [...this.readings].find(([, reading]) => reading === "decimals") ?? [];
    const cell = entry.cells[column?.index ?? -1];
    return column && cell && !NO_SCALING.test(cell)
      ? this.applied(this.factorIn(cell), "decimals", titleOf(column))
      : 1;
  }

  /** From all that the row says, but for its decimal places. */
  private stated(entry: Entry, isFloat: boolean): Scaled {
    const formula = this.columns.cell(entry, "formula");
    if (formula) throw new Skip(`It has the formula ${quoted(formula)}, and formulas are never evaluated.`);
    const { unit, factor } = this.measureOf(entry);
    const scales = [...(factor ? [this.applied(factor, this.asked, "its unit")] : []), ...this.conversionsOf(entry)];
    let exponent: Entry | undefined;
    for (const [column, reading] of this.readings) {
      const cell = entry.cells[column.index] ?? "";
      const onlyDescribes = reading === "decimals" || (isFloat && column.role === "resolution");
      if (cell === "" || NO_SCALING.test(cell) || onlyDescribes) continue;
      const [named, namesake] = readFactor(cell, ".") ? [] : (this.byLabel.get(cell.toLowerCase()) ?? []);
      if (named && !namesake && named !== entry) exponent = named;
      else scales.push(this.fromColumn(entry, column, reading));
    }
    const line = this.lineOf(entry);
    const [scale = 1, other] = new Set([...scales, line?.scale ?? 1].filter((each) => each !== 1));
    if (other !== undefined) throw new Skip(`It gives two scales, ${scale} and ${other}.`);
    if (scale === 0 || !Number.isFinite(scale)) throw new Skip(`Its scale is ${scale}.`);

    const offset = (line?.offset ?? 0) + this.numberIn(this.columns.cell(entry, "offset") || "0", "offset");
    const negate = this.columns.cell(entry, "negate");
    const sign = negate && readYesNo(negate) !== false ? -1 : 1;
    if (offset === 0) this.refuseOffsetInProse(entry);
    const byName = scale === 1 && !factor && !isFloat && !exponent ? this.exponentRows.of(entry) : undefined;
    if (byName) this.infer("Scale factors are matched to their rows by name", entry);
    exponent ??= byName;
    const isStated = scale !== 1 || (exponent ?? factor ?? line) !== undefined;
    return { scale: sign * scale, offset: sign * offset, unit, exponent, isStated };
  }

  private fromColumn(entry: Entry, column: Column, reading: Reading): number {
    const title = titleOf(column);
    const factor = this.factorIn(entry.cells[column.index] ?? "");
    const scale = this.applied(factor, reading, title);
    const role = roleOf(column.header);
    const isSaid = role === "multiplier" || role === "divisor" || (role === "scale" && (factor.definite || this.asked));
    const opposesFlag = this.asked && !factor.definite && reading !== this.asked;
    if (scale === 1 || (isSaid && !opposesFlag)) return scale;
    const how = reading === "divide" && !factor.definite ? "divided" : "multiplied";
    const what =
      reading === "exponent"
        ? `The numbers in ${title} are read as powers of ten`
        : `Raw values are ${how} by ${title}`;
    this.infer(opposesFlag ? `${what}, since --scaling is for columns that don't say` : what, entry);
    return scale;
  }

  /** From the columns that aren't known, whatever their headers. */
  private conversionsOf(entry: Entry): number[] {
    return [...this.columns.unknown(), ...this.columns.with("other")].flatMap((column) => {
      const cell = entry.cells[column.index] ?? "";
      const factor = readConversion(cell, this.mark);
      if (!factor && !hasArithmetic(cell)) return [];
      this.converting.add(column);
      if (!factor)
        throw new Skip(
          `${quoted(cell)} in ${titleOf(column)} isn't understood. Put the scale and the offset in columns of their own.`,
        );
      const scale = this.applied(factor, this.asked, titleOf(column));
      if (scale !== 1) this.infer(`The cells of ${titleOf(column)} are taken as scales`, entry);
      return [scale];
    });
  }

  /** From the unit's column or the scale's, or else from brackets that end the name: "Voltage (0.1 V)". */
  private measureOf(entry: Entry): Measure {
    const cell = this.columns.cell(entry, "unit");
    const listsValues = !cell.startsWith("=") && readMeanings(cell).size > 0;
    if (/^(see|refer|depend\w*|according|siehe)\b|^参?见/i.test(cell))
      throw new Skip(`Its unit, and so its scale, is given elsewhere: ${quoted(cell)}.`);
    const measure = listsValues ? {} : readMeasure(cell, this.mark);
    if (!measure) throw new Skip(`The unit ${quoted(cell)} holds a scale that isn't understood.`);
    const bracketed = /[([（]([^()[\]（）]{1,20})[)\]）]$/.exec(entry.label)?.[1] ?? "";
    const inName = readMeasure(bracketed.replace("℃", "°C"), this.mark);
    const nameScales = inName?.factor?.definite && speaksOfScale(bracketed);
    const inScale = [...this.readings.keys()].map(({ index }) => readMeasure(entry.cells[index] ?? "", this.mark));
    const unit = measure.unit ?? inScale.find((each) => each?.factor)?.unit;
    const sameUnit = !unit || !inName?.unit || unit === inName.unit;
    if (measure.factor || !nameScales || !sameUnit) return { ...measure, unit };
    this.infer("The scale is taken from the name", entry);
    return { unit: unit ?? inName.unit, factor: inName.factor };
  }

  private factorIn(cell: string): Factor {
    const step = cell.replace(/^1 ?(lsb|bit|count) ?= ?| ?\/ ?(lsb|bit|count)$/i, "");
    const factor =
      readFactor(step, this.mark) ??
      (/^[\d.,]+ ?[\p{L}°%]/u.test(step) ? readMeasure(step, this.mark)?.factor : undefined);
    if (factor) return factor;
    if (cell.startsWith("="))
      throw new Skip(`The scale ${quoted(cell)} is a formula, and formulas are never evaluated.`);
    throw new Skip(`The scale ${quoted(cell)} isn't understood.`);
  }

  private applied({ number, definite }: Factor, reading: Reading, where: string): number {
    if (definite || reading === "multiply") return number;
    if (reading === "divide") return tidy(1 / number);
    if (reading === undefined) {
      if (Math.abs(number) === 1) return number;
      throw new Skip(`The ${number} in ${where} may multiply or divide. Pass --scaling multiply or --scaling divide.`);
    }
    if (number === 0) return 1;
    if (reading !== "powers" && isSmallWhole(number)) return Number(`1e${reading === "exponent" ? number : -number}`);
    throw new Skip(
      `The ${number} in ${where} may be a factor, an exponent or decimal places. Name the column Multiplier, Exponent or Decimals.`,
    );
  }

  private readingOf({ role, index }: Column, entries: readonly Entry[]): Reading {
    if (role === "exponent" || role === "decimals") return role;
    if (role === "divisor") return "divide";
    const samples = entries.flatMap((entry) => {
      const factor = readFactor(entry.cells[index] ?? "", this.mark);
      const isFine = isFineUnit(this.columns.cell(entry, "unit"));
      return factor && !factor.definite ? [{ number: factor.number, isFine }] : [];
    });
    const shown =
      role === "multiplier" ? directionOf(samples, role) : (powersIn(samples) ?? directionOf(samples, role));
    return role === "multiplier" ? (shown ?? this.asked) : (this.asked ?? shown);
  }

  /** Two raw values and what they stand for, as SCADA tools give them. */
  private lineOf(entry: Entry): { scale: number; offset: number } | undefined {
    const cells = LINEAR_ROLES.map((role) => this.columns.cell(entry, role));
    const [mode] = this.columns.with("scale").filter((column) => column.cells.some((cell) => /^linear$/i.test(cell)));
    const isLinear = mode
      ? /^linear$/i.test(entry.cells[mode.index] ?? "")
      : cells.slice(0, 2).some(Boolean) && cells.slice(2).some(Boolean);
    if (!isLinear) return undefined;
    const [rawLow = 0, rawHigh = 0, low = 0, high = 0] = cells.map((cell) =>
      this.numberIn(cell, "end of its scaling range"),
    );
    const scale = (high - low) / (rawHigh - rawLow);
    return { scale: tidy(scale), offset: Number((low - rawLow * scale).toFixed(12)) };
  }

  private numberIn(cell: string, what: string): number {
    const number = readNumber(cell, this.mark);
    if (number === undefined) throw new Skip(`The ${what} ${quoted(cell)} isn't understood.`);
    return number;
  }

  private refuseOffsetInProse(entry: Entry): void {
    const remark = this.remarksOf(entry).find((cell) => speaksOfOffset(cell) && !readStates(cell));
    if (remark) throw new Skip(`${quoted(remark)} speaks of an offset. Put the offset in a column of its own.`);
  }

  private remarksOf(entry: Entry): string[] {
    const unknown = this.columns
      .unknown()
      .map(({ index }) => entry.cells[index] ?? "")
      .filter((cell) => !readConversion(cell, this.mark));
    return [...this.columns.cells(entry, "description", "note", "values"), ...unknown];
  }

  /** A remark in a merged cell is saved in its first row alone, though it is meant for the like rows under it. */
  private remarkAbove(entry: Entry): string | undefined {
    if (!this.remarked || this.entries[this.remarked.index + 1] !== entry) return undefined;
    const { index, remark } = this.remarked;
    const kindOf = (row: Entry) => `${this.columns.cell(row, "type")} ${this.columns.cell(row, "unit").split(" ")[0]}`;
    const isAlike = this.columns.cell(entry, "unit") !== "" && kindOf(entry) === kindOf(this.entries[index] ?? entry);
    const column = this.columns.all.find(({ cells }) => cells.includes(remark));
    return isAlike && column && !entry.cells[column.index] ? remark : undefined;
  }

  /**
   * For numbers that have no scale, or only that of their decimal places, in the list's order.
   * What the whole list says counts only where no column gives scales.
   */
  refuseScaleInProse(entry: Entry, scale: number): void {
    const hasColumn = [...this.readings.values()].some((reading) => reading !== "decimals");
    const headers = this.columns.all.filter((column) => !this.readings.has(column)).map(({ header }) => header);
    const general = hasColumn ? [] : [this.aboutScale ?? "", ...headers];
    // A number with a unit after it is a step, and any other may be a divisor.
    const agrees = (cell: string) =>
      Math.abs(scale) !== 1 &&
      [...cell.matchAll(/([\d.,]*\d)( ?(?![x×]|times)\p{L})?/gu)].some(
        ([, number = "", unit]) => readNumber(number) === scale || (!unit && readNumber(number) === tidy(1 / scale)),
      );
    const hints = this.columns
      .unknown()
      .map(({ index }) => entry.cells[index] ?? "")
      .filter(hintsAtScale);
    const speaks = (cell: string) =>
      /[\p{L}*×÷%=]/u.test(cell) ? speaksOfScale(cell) || hasArithmetic(cell) : /^\/ ?\d/.test(cell);
    const own = [...this.columns.cells(entry, "name"), ...this.remarksOf(entry), ...general].find(
      (cell) => (speaks(cell) || hints.includes(cell)) && !readStates(cell) && !agrees(cell),
    );
    const remark = own ?? this.remarkAbove(entry);
    if (!remark) return;
    this.remarked = { index: this.entries.indexOf(entry), remark };
    const where = own ? "" : ", above it,";
    throw new Skip(`${quoted(remark)}${where} speaks of a scale. Put the scale in a column of its own.`);
  }
}

const SUFFIX = /[_ ]sf$/i;
/** `W_SF` is not for `WH`, though `AC_Current_SF` is for `AC_CurrentA`. */
const MIN_PREFIX_CHARS = 4;

/** The rows of SunSpec scale factors that no column refers to, and that only their names tie to their values. */
class ExponentRows {
  private readonly rows: { stem: string; row: Entry }[];

  constructor(
    entries: readonly Entry[],
    private readonly columns: Columns,
  ) {
    const referred = new Set(
      columns.with(...SCALE_ROLES).flatMap(({ cells }) => cells.map((cell) => cell.toLowerCase())),
    );
    const all = entries.filter((entry) => this.isExponent(entry));
    this.rows = (all.some(({ label }) => referred.has(label.toLowerCase())) ? [] : all)
      .map((row) => ({ stem: row.label.toLowerCase().replace(SUFFIX, ""), row }))
      .sort((a, b) => b.stem.length - a.stem.length);
  }

  /** For a row with no scale of its own. Skips one that has a unit, unless its name picks out one factor. */
  of(entry: Entry): Entry | undefined {
    const [any] = this.rows;
    if (!any || this.isExponent(entry)) return undefined;
    const label = entry.label.toLowerCase();
    const hasUnit = this.columns.cell(entry, "unit") !== "";
    const [best, next] = this.rows.filter(
      ({ stem }) => label === stem || (hasUnit && stem.length >= MIN_PREFIX_CHARS && label.startsWith(stem)),
    );
    if (best && best.stem !== next?.stem) return best.row;
    if (!best && !hasUnit) return undefined;
    throw new Skip(
      `The list has scale factors, such as ${quoted(any.row.label)}, and doesn't say which is this row's. Name it in a column Scale.`,
    );
  }

  private isExponent(entry: Entry): boolean {
    const type = this.columns.cell(entry, "type");
    return /^sunssf$/i.test(type) || (SUFFIX.test(entry.label) && /^(s?int|[si])_?16$/i.test(type));
  }
}
