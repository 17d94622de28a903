// A condition with its live values, such as `level (32 %) < fill_from (40 %)`.

import type { Messages } from "../base/messages/en.ts";
import { readable } from "../base/text.ts";
import { evaluatePart } from "../conditions/compile.ts";
import type { Expression, Reader } from "../conditions/expression.ts";
import { readsMoreThanValues } from "../conditions/functions.ts";
import { LEVELS, type Node, parse } from "../conditions/parse.ts";
import type { Plant } from "./plant.ts";
import { knownPoint } from "./site-scope.ts";
import { formatValue } from "./values.ts";

export type Explained = Pick<Expression, "source" | "points" | "alarms">;

/** A rule that follows a value is explained at each of its writes. */
const trees = new WeakMap<Explained, Node>();

export function explain(
  condition: Explained,
  part: "whole" | "unmet",
  { plant, reader, say }: { plant: Pick<Plant, "find">; reader: Reader; say: Messages },
): string {
  const { source, points, alarms } = condition;
  const tree = trees.getOrInsertComputed(condition, () =>
    parse(source, (word) => points.includes(word) || alarms.includes(word)),
  );

  function resultOf(node: Node) {
    const typed = points.map((name) => {
      const point = plant.find(name);
      return [name, point ? knownPoint(point) : {}] as const;
    });
    return evaluatePart(node, { points: new Map(typed), alarms: new Set(alarms), hasSun: true }, reader);
  }

  function print(node: Node, outerLevel = 0): string {
    switch (node.kind) {
      case "literal":
        return typeof node.value === "string" ? `"${node.value}"` : formatValue(node.value, undefined, say);
      case "name":
        return `${node.name} (${formatValue(reader.value(node.name), plant.find(node.name)?.unit, say)})`;
      case "call": {
        const isOfValues = !readsMoreThanValues(node.name, node.operands);
        const showsValues = isOfValues || node.name === "between";
        const operands = node.operands.map((operand) =>
          operand.kind === "name" && !showsValues ? operand.name : print(operand),
        );
        const call = `${node.name}(${operands.join(", ")})`;
        if (isOfValues) return call;
        const result = resultOf(node);
        return `${call} (${typeof result === "number" ? readable(result) : (result ?? say.noValue)})`;
      }
      case "operator": {
        const { operator, operands } = node;
        const level = LEVELS.findIndex((operators) => operators.includes(operator));
        const [left, right] = operands;
        if (operator === "-" && left?.kind === "literal" && left.value === 0 && right)
          return `-${print(right, LEVELS.length)}`;
        const parts = operands.map((operand, at) => print(operand, level + at));
        const text = operator === "not" ? `not ${parts[0]}` : parts.join(` ${operator} `);
        return level < outerLevel ? `(${text})` : text;
      }
    }
  }

  function unmet(node: Node): Node[] {
    if (node.kind === "operator" && node.operator === "and") return node.operands.flatMap(unmet);
    return resultOf(node) === true ? [] : [node];
  }

  const nodes = part === "unmet" ? unmet(tree) : [];
  return nodes.length > 0 ? nodes.map((node) => print(node, Number(nodes.length > 1))).join(" and ") : print(tree);
}
