import { DAY_MS, HOUR_MS } from "../../base/calendar.ts";
import { orNothing } from "../../base/errors.ts";
import type { Messages } from "../../base/messages/en.ts";
import type { Expression, Setting } from "../../conditions/expression.ts";
import { type Node, parse } from "../../conditions/parse.ts";
import type { Plant } from "../../plant/plant.ts";
import type { Value } from "../../plant/point.ts";
import { formatValue } from "../../plant/values.ts";

const UNITS = [
  ["day", DAY_MS],
  ["hour", HOUR_MS],
  ["minute", 60_000],
] as const;

/** Says in plain words what conditions and steps do. It has only them to go by, never a model's account of them. */
export class Wording {
  constructor(
    private readonly plant: Pick<Plant, "find">,
    readonly say: Messages,
  ) {}

  label(point: string): string {
    return this.plant.find(point)?.label ?? point;
  }

  value(point: string, value: Value | Expression | null): string {
    if (typeof value === "object" && value !== null) return value.source;
    return formatValue(value, this.plant.find(point)?.unit, this.say);
  }

  /** Exactly, or with `roughly` in the largest unit that fits twice. */
  time(ms: Setting, roughly = false): string {
    if (typeof ms !== "number") return this.label(ms.source);
    const [unit, size] = UNITS.find(([, size]) => (roughly ? ms >= 2 * size : ms >= size && ms % size === 0)) ?? [
      "second",
      1000,
    ];
    return this.say.lasting(roughly ? Math.round(ms / size) : ms / size, unit);
  }

  steps(steps: readonly { words(wording: Wording): string }[]): string {
    return this.say.inOrder(steps.map((step) => step.words(this)));
  }

  /** One with sums or functions in it is given as it is written. */
  condition({ source }: Pick<Expression, "source">): string {
    const tree = orNothing(() => parse(source, (word) => this.plant.find(word) !== undefined));
    return (tree && this.phrase(tree)) ?? source;
  }

  private phrase(node: Node, within?: string): string | undefined {
    const { say } = this;
    if (node.kind === "name") return say.compared(this.label(node.name), "==", say.on);
    if (node.kind !== "operator") return undefined;
    const { operator, operands } = node;
    if (/^[<>=!]/.test(operator)) {
      const point = operands.find((operand) => operand.kind === "name")?.name ?? "";
      const [left, right] = operands.map((operand) => this.operand(operand, point));
      return left && right && say.compared(left, operator, right);
    }
    const parts = /^[a-z]/.test(operator) ? operands.map((operand) => this.phrase(operand, operator)) : [undefined];
    if (!parts.every((part) => part !== undefined)) return undefined;
    const text = operator === "not" ? say.negated(parts.join()) : say.joined(operator, parts);
    return within && within !== operator ? `(${text})` : text;
  }

  private operand(node: Node, point: string): string | undefined {
    if (node.kind === "name") return this.label(node.name);
    if (node.kind === "literal") return this.value(point, node.value);
    const [zero, amount] = node.operands.map((operand) => (operand.kind === "literal" ? operand.value : undefined));
    const isNegative = node.kind === "operator" && node.operator === "-" && zero === 0 && typeof amount === "number";
    return isNegative ? this.value(point, -amount) : undefined;
  }
}
