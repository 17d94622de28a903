// Each function that an expression can call.

import { WEEK_MS } from "../base/calendar.ts";
import { toMs } from "../config/fields.ts";
import {
  describeType,
  type Expression,
  type KnownPoint,
  type Part,
  quickest,
  type Reader,
  type Scope,
  type Tick,
  type Type,
} from "./expression.ts";
import { ExpressionError, type Node, textOf } from "./parse.ts";
import { isBetween, NEEDS_PLACE, parseTimeOfDay, parseWeekdays, type TimeOfDay } from "./time-of-day.ts";
import type { Statistic } from "./window.ts";

/** What a function has of the compiler. Each method checks its operand, and notes that the expression depends on it. */
export interface Compiling extends Pick<Expression, "windows" | "tick"> {
  scope: Scope;
  part(node: Node): Part;
  typed(node: Node, type: Type, user: string): Part;
  numeric(name: string, operands: Node[], calculate: (...numbers: number[]) => number): Part;
  point(node: Node | undefined): KnownPoint & { name: string };
  alarm(node: Node | undefined): string;
  /** Gives the name of a timer that runs while the condition is false. */
  timer(condition: Node): string;
}

interface Definition {
  /** Its operands, as an error shows them. */
  form: string;
  takes(count: number): boolean;
  /** If its result can change with no sample. */
  tick?: Tick;
  compile(operands: Node[], compiler: Compiling, name: string): Part;
}

const MAX_WINDOW_MS = WEEK_MS;
const NOTHING: Node = { kind: "literal", value: false };

const exactly = (wanted: number) => (count: number) => count === wanted;

function ofNumbers(form: string, takes: Definition["takes"], calculate: (...numbers: number[]) => number): Definition {
  return {
    form,
    takes,
    compile: (operands, compiler, name) => compiler.numeric(name, operands, calculate),
  };
}

function overWindow(statistic: Statistic): Definition {
  const compile: Definition["compile"] = ([subject, window], compiler) => {
    const { name: point, type } = compiler.point(subject);
    const windowMs = toMs(textOf(window));
    if (type === "text") throw new ExpressionError(`${statistic} needs a number, and ${point} isn't one`);
    if (!(windowMs >= 100 && windowMs <= MAX_WINDOW_MS))
      throw new ExpressionError(`the window of ${statistic} must be a duration from "100ms" to "7d", in quotes`);
    compiler.windows.push({ point, windowMs });
    return { type: "number", evaluate: (reader) => reader.statistic(statistic, point, windowMs) };
  };
  return { form: 'POINT, "5m"', takes: exactly(2), tick: "moment", compile };
}

const FUNCTIONS: Record<string, Definition> = {
  avg: overWindow("avg"),
  min: overWindow("min"),
  max: overWindow("max"),
  rate: overWindow("rate"),
  abs: ofNumbers("NUMBER", exactly(1), Math.abs),
  round: ofNumbers("NUMBER, DECIMALS", (count) => count === 1 || count === 2, round),
  floor: ofNumbers("NUMBER", exactly(1), Math.floor),
  ceil: ofNumbers("NUMBER", exactly(1), Math.ceil),
  sqrt: ofNumbers("NUMBER", exactly(1), Math.sqrt),
  pow: ofNumbers("NUMBER, EXPONENT", exactly(2), Math.pow),
  clamp: ofNumbers("NUMBER, LOW, HIGH", exactly(3), clamp),
  curve: {
    form: "X, X1, Y1, X2, Y2, …",
    takes: (count) => count >= 5 && count % 2 === 1,
    compile(operands, compiler) {
      const fixed = operands.filter((_, at) => at % 2 === 1).flatMap(fixedNumber);
      if (!isOrdered(fixed)) throw new ExpressionError("the X1, X2, … of curve must all rise, or all fall");
      return compiler.numeric("curve", operands, curve);
    },
  },
  if: { form: "CONDITION, A, B", takes: exactly(3), compile: choice },
  age: {
    form: "POINT",
    takes: exactly(1),
    tick: "moment",
    compile([subject], compiler) {
      const { name } = compiler.point(subject);
      return { type: "number", evaluate: (reader) => reader.ageSeconds(name) };
    },
  },
  since: {
    form: "CONDITION",
    takes: exactly(1),
    tick: "moment",
    compile([condition = NOTHING], compiler) {
      const timer = compiler.timer(condition);
      return { type: "number", evaluate: (reader) => reader.sinceSeconds(timer) };
    },
  },
  previous: {
    form: "COUNTER",
    takes: exactly(1),
    compile([subject], compiler) {
      const { name, type, hasPeriods } = compiler.point(subject);
      if (type && !hasPeriods)
        throw new ExpressionError(`previous needs a counter with a reset, and ${name} isn't one`);
      return { type: "number", evaluate: (reader) => reader.previous(name) };
    },
  },
  active: {
    form: "ALARM",
    takes: exactly(1),
    compile([subject], compiler) {
      const alarm = compiler.alarm(subject);
      return { type: "boolean", evaluate: (reader) => reader.isActive(alarm) };
    },
  },
  manual: {
    form: "OUTPUT",
    takes: exactly(1),
    tick: "moment",
    compile([subject], compiler) {
      const { name, type, isWritable } = compiler.point(subject);
      if (type && !isWritable) throw new ExpressionError(`manual needs an output, and ${name} is read-only`);
      return { type: "boolean", evaluate: (reader) => reader.isManual(name) };
    },
  },
  between: {
    form: '"22:00", "06:00"',
    takes: exactly(2),
    tick: "minute",
    compile([from, to], compiler) {
      if (JSON.stringify(from) === JSON.stringify(to)) throw new ExpressionError("between needs two different times");
      return between(timeOf(from, compiler), timeOf(to, compiler));
    },
  },
  daylight: {
    form: "",
    takes: exactly(0),
    tick: "minute",
    compile(_, compiler) {
      const sun = (value: string) => timeOf({ kind: "literal", value }, compiler);
      return between(sun("sunrise"), sun("sunset"));
    },
  },
  weekday: {
    form: '"mon-fri"',
    takes: exactly(1),
    tick: "minute",
    compile([given]) {
      const days = parseWeekdays(textOf(given) ?? "");
      if (!days) throw new ExpressionError('days are written "mon-fri" or "sat,sun", in quotes');
      const evaluate = (reader: Reader) => {
        const today = reader.today();
        return today && days.has(today.weekday);
      };
      return { type: "boolean", evaluate };
    },
  },
};

export function call(name: string, operands: Node[], compiler: Compiling): Part {
  const isOfNumbers = (name === "min" || name === "max") && operands.length > 1 && textOf(operands[1]) === undefined;
  if (isOfNumbers) return compiler.numeric(name, operands, Math[name]);
  const definition = Object.hasOwn(FUNCTIONS, name) ? FUNCTIONS[name] : undefined;
  if (!definition)
    throw new ExpressionError(`there is no function ${name}. There are ${Object.keys(FUNCTIONS).join(", ")}`);
  if (!definition.takes(operands.length)) throw new ExpressionError(`${name} is written ${name}(${definition.form})`);
  compiler.tick = quickest([compiler.tick, definition.tick]);
  return definition.compile(operands, compiler, name);
}

/** Whether its result can't be told from the values of its operands, so that an explanation must give it. */
export function readsMoreThanValues(name: string, operands: readonly Node[]): boolean {
  if (name === "min" || name === "max") return textOf(operands[1]) !== undefined;
  return name === "active" || name === "previous" || FUNCTIONS[name]?.tick !== undefined;
}

/** A half goes away from zero. */
export function round(number: number, decimals = 0): number {
  const scale = 10 ** Math.trunc(decimals);
  const rounded = Math.round(Number((Math.abs(number) * scale).toPrecision(15))) / scale;
  return number < 0 ? 0 - rounded : rounded;
}

/** Not a number if the limits are the wrong way round. */
export function clamp(number: number, low: number, high: number): number {
  return low > high ? Number.NaN : Math.min(high, Math.max(low, number));
}

/** Straight lines between the pairs, and level beyond the ends. */
function curve(x: number, ...pairs: number[]): number {
  const xs = pairs.filter((_, at) => at % 2 === 0);
  const ys = pairs.filter((_, at) => at % 2 === 1);
  if (!isOrdered(xs)) return Number.NaN;
  if ((xs[0] ?? 0) > (xs[1] ?? 0)) {
    xs.reverse();
    ys.reverse();
  }
  const next = xs.findIndex((one) => one > x);
  if (next <= 0) return ys.at(next) ?? Number.NaN;
  const [x0 = 0, x1 = 0] = xs.slice(next - 1);
  const [y0 = 0, y1 = 0] = ys.slice(next - 1);
  return y0 + ((y1 - y0) * (x - x0)) / (x1 - x0);
}

function isOrdered(numbers: readonly number[]): boolean {
  const directions = new Set(numbers.slice(1).map((number, at) => Math.sign(number - (numbers[at] ?? 0))));
  return directions.size <= 1 && !directions.has(0);
}

function fixedNumber(node: Node): number[] {
  return node.kind === "literal" && typeof node.value === "number" ? [node.value] : [];
}

/** The branch that isn't taken may be unknown. */
function choice([asked = NOTHING, first = NOTHING, second = NOTHING]: Node[], compiler: Compiling): Part {
  const condition = compiler.typed(asked, "boolean", "if");
  const [yes, no] = [compiler.part(first), compiler.part(second)];
  if (yes.type && no.type && yes.type !== no.type)
    throw new ExpressionError(`if gives ${describeType(yes.type)} or ${describeType(no.type)}. Make them of one kind`);
  const evaluate = (reader: Reader) => {
    const isTrue = condition.evaluate(reader);
    return isTrue === null ? null : (isTrue ? yes : no).evaluate(reader);
  };
  return { type: yes.type ?? no.type, evaluate };
}

type TimeReader = (reader: Reader) => TimeOfDay | undefined;

function timeOf(node: Node | undefined, compiler: Compiling): TimeReader {
  if (node?.kind === "name") {
    const { name, type } = compiler.point(node);
    if (type && type !== "text") throw new ExpressionError(`${name} must hold a time of day, such as "22:00"`);
    compiler.scope.usedAsTime?.(name);
    return (reader) => parseTimeOfDay(String(reader.value(name)));
  }
  const time = parseTimeOfDay(textOf(node) ?? "");
  if (!time) throw new ExpressionError('a time of day is written "22:00", "sunset" or "sunrise+30m", in quotes');
  if (time.after !== "midnight" && !compiler.scope.hasSun) throw new ExpressionError(NEEDS_PLACE);
  return () => time;
}

function between(from: TimeReader, to: TimeReader): Part {
  const evaluate = (reader: Reader) => {
    const [today, start, end] = [reader.today(), from(reader), to(reader)];
    return today && start && end ? isBetween(today, start, end) : null;
  };
  return { type: "boolean", evaluate };
}
