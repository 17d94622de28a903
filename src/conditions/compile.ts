import { nearest } from "../base/text.ts";
import { toMs } from "../config/fields.ts";
import {
  describeType,
  type Expression,
  type KnownPoint,
  type Part,
  type Reader,
  type Result,
  type Scope,
  type Tick,
  type Type,
} from "./expression.ts";
import { type Compiling, call } from "./functions.ts";
import { ExpressionError, type Node, parse, textOf } from "./parse.ts";

const DIGITS = 12;
/** The powers of ten that a double holds exactly. To round by one is much quicker than by way of a text. */
const SCALES = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const ARITHMETIC: Record<string, (a: number, b: number) => number | boolean> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

/** Parses and type-checks. Throws `ExpressionError`. */
export function compile(source: string, scope: Scope): Expression {
  const compiler = new Compiler(scope);
  const tree = parse(source, (word) => scope.points.has(word) || scope.alarms.has(word));
  return compiler.expression(source, compiler.part(tree));
}

/** For one part of an expression that has been checked whole. */
export function evaluatePart(node: Node, scope: Scope, reader: Reader): Result {
  return new Compiler(scope).part(node).evaluate(reader);
}

class Compiler implements Compiling {
  readonly windows: Expression["windows"] = [];
  tick: Tick = "never";
  private readonly points = new Set<string>();
  private readonly alarms = new Set<string>();
  private readonly timers: Expression[] = [];

  constructor(readonly scope: Scope) {}

  expression(source: string, { type, evaluate }: Part): Expression {
    const { points, alarms, windows, timers, tick } = this;
    return { source, type, points: [...points], alarms: [...alarms], windows, timers, tick, evaluate };
  }

  part(node: Node): Part {
    switch (node.kind) {
      case "literal": {
        const { value } = node;
        return {
          type: typeof value === "string" ? "text" : typeof value === "number" ? "number" : "boolean",
          evaluate: () => value,
        };
      }
      case "name": {
        const { name, type, states } = this.point(node);
        const read = (reader: Reader) => reader.value(name);
        // A wide integer comes as its digits.
        return { type, states, evaluate: type === "number" ? (reader) => numberOf(read(reader)) : read };
      }
      case "call":
        return call(node.name, node.operands, this);
      case "operator":
        return this.operator(node.operator, node.operands);
    }
  }

  numeric(name: string, operands: Node[], calculate: (...numbers: number[]) => number | boolean): Part {
    const parts = operands.map((operand) => secondsOf(operand) ?? this.typed(operand, "number", name));
    const [left, right] = parts;
    const ofMany = (reader: Reader) => {
      const numbers = parts.map((part) => part.evaluate(reader));
      return numbers.every((number) => typeof number === "number") ? tidy(calculate(...numbers)) : null;
    };
    if (!left || !right || parts.length > 2) return { type: "number", evaluate: ofMany };
    // Most are of two, and run at every sample, so these make no array.
    const evaluate = (reader: Reader) => {
      const a = left.evaluate(reader);
      const b = right.evaluate(reader);
      return typeof a === "number" && typeof b === "number" ? tidy(calculate(a, b)) : null;
    };
    return { type: "number", evaluate };
  }

  typed(node: Node, type: Type, user: string): Part {
    const part = this.part(node);
    if (!part.type || part.type === type) return part;
    let subject = "one side";
    if (node.kind === "name") subject = node.name;
    if (node.kind === "literal") subject = JSON.stringify(node.value);
    throw new ExpressionError(`${user} needs ${describeType(type)}, and ${subject} is ${describeType(part.type)}`);
  }

  point(node: Node | undefined): KnownPoint & { name: string } {
    const name = known("point", node, this.scope.points);
    this.points.add(name);
    return { name, ...this.scope.points.get(name) };
  }

  alarm(node: Node | undefined): string {
    const name = known("alarm", node, this.scope.alarms);
    this.alarms.add(name);
    return name;
  }

  timer(condition: Node): string {
    const inner = new Compiler(this.scope);
    const timer = inner.expression(JSON.stringify(condition), inner.typed(condition, "boolean", "since"));
    for (const point of timer.points) this.points.add(point);
    for (const alarm of timer.alarms) this.alarms.add(alarm);
    this.windows.push(...timer.windows);
    this.timers.push(...timer.timers, timer);
    return timer.source;
  }

  private operator(operator: string, operands: Node[]): Part {
    if (operator === "==" || operator === "!=") return this.equality(operator === "==", operands);
    const calculate = ARITHMETIC[operator];
    if (calculate) {
      const { evaluate } = this.numeric(operator, operands, calculate);
      return { type: /[<>]/.test(operator) ? "boolean" : "number", evaluate };
    }
    const [left, right] = operands.map((operand) => this.typed(operand, "boolean", operator));
    // One operand can settle it while another is unknown: a false one for `and`, and a true one for `or`.
    const settling = operator === "or";
    const evaluate = (reader: Reader) => {
      const a = left?.evaluate(reader) ?? null;
      if (!right) return a === null ? null : !a;
      const b = a === settling ? a : right.evaluate(reader);
      if (b === settling) return settling;
      return a === null || b === null ? null : !settling;
    };
    return { type: "boolean", evaluate };
  }

  private equality(isEqual: boolean, operands: Node[]): Part {
    const parts = operands.map((operand) => this.part(operand));
    const [left, right] = operands.map((operand, at) => asValueOf(operand, parts[1 - at]) ?? parts[at]);
    if (!left || !right) throw new ExpressionError("a comparison needs two sides");
    if (left.type && right.type && left.type !== right.type) {
      throw new ExpressionError(`it compares ${describeType(left.type)} with ${describeType(right.type)}`);
    }
    const evaluate = (reader: Reader) => {
      const [a, b] = [left.evaluate(reader), right.evaluate(reader)];
      return a === null || b === null ? null : (a === b) === isEqual;
    };
    return { type: "boolean", evaluate };
  }
}

function known(kind: string, node: Node | undefined, names: ReadonlySet<string> | Scope["points"]): string {
  const name = node?.kind === "name" ? node.name : textOf(node);
  if (name === undefined) throw new ExpressionError(`the name of ${kind === "alarm" ? "an" : "a"} ${kind} is needed`);
  if (names.has(name)) return name;
  const near = nearest(name, names.keys());
  throw new ExpressionError(`there is no ${kind} named ${name}${near ? `. Did you mean ${near}?` : ""}`);
}

/** A literal as a value of what it is compared with: one of its states, or a boolean's "on" or 1. */
function asValueOf(node: Node, other: Part | undefined): Part | undefined {
  if (node.kind !== "literal") return undefined;
  const word = String(node.value).toLowerCase();
  if (other?.type === "boolean" && /^(?:on|off|true|false|0|1)$/.test(word)) {
    const value = /on|true|1/.test(word);
    return { type: "boolean", evaluate: () => value };
  }
  if (!other?.states) return undefined;
  const spellings = typeof node.value === "boolean" ? [word, node.value ? "on" : "off"] : [word];
  const state = other.states.find((candidate) => spellings.includes(candidate.toLowerCase()));
  if (state === undefined) throw new ExpressionError(`${word} is none of the states ${other.states.join(", ")}`);
  return { type: "text", evaluate: () => state };
}

/** So that `age(level) > "5m"` reads as it should. */
function secondsOf(node: Node): Part | undefined {
  const seconds = /[a-z]$/.test(textOf(node) ?? "") ? toMs(textOf(node)) / 1000 : Number.NaN;
  return Number.isNaN(seconds) ? undefined : { type: "number", evaluate: () => seconds };
}

function numberOf(value: Result): number | null {
  return value !== null && Number.isFinite(Number(value)) ? Number(value) : null;
}

/** Twelve digits, so that 0.1 + 0.2 is 0.3. A division by 0 is unknown. */
function tidy(result: number | boolean): Result {
  if (typeof result === "boolean" || Number.isInteger(result)) return result;
  const scale = SCALES[DIGITS - 1 - Math.floor(Math.log10(Math.abs(result)))];
  return scale ? Math.round(result * scale) / scale : numberOf(result.toPrecision(DIGITS));
}
