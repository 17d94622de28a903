import { DAY_MS, HOUR_MS } from "../base/calendar.ts";
import { messageOf } from "../base/errors.ts";
import { en } from "../base/messages/en.ts";
import { nearest } from "../base/text.ts";
import { compile } from "../conditions/compile.ts";
import {
  describeType,
  type Expression,
  type KnownPoint,
  type Scope,
  type Setting,
  type Type,
} from "../conditions/expression.ts";
import { ExpressionError } from "../conditions/parse.ts";
import { type Place, parseTimeOfDay } from "../conditions/time-of-day.ts";
import type { ConfigDocument, Path } from "../config/document.ts";
import type { Point, Shape } from "./point.ts";

export function typeOf({ kind }: Shape): Type {
  return kind === "state" ? "text" : kind;
}

export function knownPoint({ shape, write, counter }: Point): KnownPoint {
  const states = shape.kind === "state" ? shape.states : undefined;
  return { type: typeOf(shape), states, isWritable: write !== undefined, hasPeriods: counter?.reset !== undefined };
}

const TIME_UNITS_MS = new Map(Object.entries({ ms: 1, s: 1000, min: 60_000, h: HOUR_MS, d: DAY_MS }));
const MAX_DELAY_MS = 21 * DAY_MS;

/** How long one of that unit is. Undefined if it isn't a unit of time. */
export function msOfUnit(unit: string): number | undefined {
  return TIME_UNITS_MS.get(unit);
}

/** The names that a config may refer to. A name whose own block is wrong is known too, so it is reported only once. */
export class SiteScope implements Scope {
  readonly points = new Map<string, KnownPoint>();
  /** Every expression that was compiled. */
  readonly expressions: Expression[] = [];
  private readonly valid = new Map<string, Point>();

  constructor(
    declared: Iterable<string>,
    readonly alarms: ReadonlySet<string>,
    readonly document: ConfigDocument,
    readonly place: Place = {},
  ) {
    for (const name of declared) this.points.set(name, {});
  }

  get hasSun(): boolean {
    return this.place.latitude !== undefined;
  }

  add(point: Point): void {
    this.valid.set(point.name, point);
    this.points.set(point.name, knownPoint(point));
  }

  /** A setpoint then takes nothing but a time of day. */
  usedAsTime(name: string): void {
    const point = this.valid.get(name);
    if (point?.shape.kind !== "text" || point.initial === undefined) return;
    const time = parseTimeOfDay(String(point.initial));
    if (!time || (time.after !== "midnight" && !this.hasSun))
      throw new ExpressionError(
        `${name} must hold a time of day, such as "22:00", and its initial is ${point.initial}`,
      );
    point.shape = { ...point.shape, timeOfDay: this.hasSun ? "clock or sun" : "clock" };
  }

  /** What the schema `quantity` has given. */
  quantity(given: number | string | undefined, path: Path): Setting | undefined {
    return typeof given === "string" ? this.expression(given, "number", path) : given;
  }

  /** What the schema `delay` has given. A point's unit says how long it is. */
  delay(given: number | string | undefined, path: Path): Setting | undefined {
    if (typeof given !== "string") return given;
    const point = this.point(given, path);
    const inUnits = point && this.expression(given, "number", path);
    if (!inUnits) return undefined;
    const unitMs = msOfUnit(point.unit ?? "s");
    if (!unitMs) return void this.document.complain(path, `is ${given}, whose unit must be ms, s, min, h or d`);
    const evaluate: Expression["evaluate"] = (reader) => {
      const count = inUnits.evaluate(reader);
      return count === null ? null : Math.min(MAX_DELAY_MS, Math.max(0, Number(count) * unitMs));
    };
    return { ...inUnits, evaluate };
  }

  point(name: string, path: Path): Point | undefined {
    if (!this.points.has(name)) {
      this.document.complain(path, `is wrong: ${en.unknownPoint(name, nearest(name, this.points.keys()))}`);
    }
    return this.valid.get(name);
  }

  /** The alarms that an expression asks about, itself or by way of computed points. */
  alarmsBehind({ points, alarms }: Pick<Expression, "points" | "alarms">): string[] {
    const reached = new Set(points);
    const formulaOf = (name: string) => this.valid.get(name)?.formula;
    for (const name of reached) for (const input of formulaOf(name)?.points ?? []) reached.add(input);
    return [...alarms, ...[...reached].flatMap((name) => formulaOf(name)?.alarms ?? [])];
  }

  condition(source: string | undefined, path: Path): Expression | undefined {
    return source === undefined ? undefined : this.expression(source, "boolean", path);
  }

  expression(source: string, wanted: Type | undefined, path: Path): Expression | undefined {
    try {
      const expression = compile(source, this);
      if (wanted && expression.type && expression.type !== wanted) {
        throw new ExpressionError(`it gives ${describeType(expression.type)}, where ${describeType(wanted)} is needed`);
      }
      this.expressions.push(expression);
      return expression;
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      return void this.document.complain(path, `is wrong: ${messageOf(error)}`);
    }
  }
}
