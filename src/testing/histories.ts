// What may happen to a site, drawn at random: inputs that cross the config's own limits, losses, restarts and commands.

import { en } from "../base/messages/en.ts";
import { type Node, parse } from "../conditions/parse.ts";
import { isVirtual, isWritable, type Point, type Value } from "../plant/point.ts";
import { formatValue, limitsOf, takesValue } from "../plant/values.ts";
import type { SiteConfig } from "../runtime/config.ts";
import type { Dice } from "../sim/dice.ts";
import { commandIn } from "./commands.ts";
import { atRest } from "./field.ts";
import type { Step } from "./steps.ts";
import type { Test } from "./suite.ts";

const LENGTH_MS = 10 * 60_000;
const GAPS_S = [0, 1, 1, 2, 5, 5, 15, 30, 60, 130] as const;
/** A history keeps to a few points, since faults lie where several things meet on one. */
const FOCUS = { inputs: 4, outputs: 2 };

export class Histories {
  /** By input or setpoint: values on both sides of each limit that it is compared with. */
  private readonly values = new Map<Point, Set<Value>>();
  private readonly points: ReadonlyMap<string, Point>;
  private readonly outputs: Point[];
  /** The points of each `never`, and those that decide them. */
  private readonly suspects: Set<string>[];

  constructor(
    private readonly site: SiteConfig,
    private readonly test: Test,
  ) {
    this.points = new Map(site.points.map((point) => [point.name, point]));
    const conditions = [
      ...site.expressions,
      ...site.alarms.map(({ condition }) => condition),
      ...test.nevers.map(({ when }) => when),
    ];
    const isName = (word: string) => this.points.has(word) || site.alarms.some(({ name }) => name === word);
    for (const { points } of conditions)
      for (const point of points.flatMap((name) => this.sourcesOf(name))) this.addUsual(point);
    for (const { source } of conditions) this.addLimits(parse(source, isName));
    this.outputs = site.points.filter(
      (point) => isWritable(point) && !point.beats && !point.counter && !isVirtual(point),
    );
    this.suspects = test.nevers.map(({ when }) => this.deciding(when.points));
  }

  draw(dice: Dice): Step[] {
    const suspects = dice.chance(70) ? dice.oneOf(this.suspects) : undefined;
    const few = (all: readonly Point[], count: number) => {
      const likely = all.filter(({ name }) => suspects?.has(name));
      return Array.from({ length: count }, () => dice.oneOf(likely.length > 0 ? likely : all) ?? []).flat();
    };
    const focus = {
      inputs: few(
        [...this.values.keys()].filter((point) => !this.outputs.includes(point)),
        FOCUS.inputs,
      ),
      outputs: few(this.outputs, FOCUS.outputs),
    };
    const lost = new Set<string>();
    const steps: Step[] = [];
    for (let leftMs = LENGTH_MS; leftMs > 0; ) {
      const forMs = Math.min(leftMs, dice.pick(...GAPS_S) * 1000);
      steps.push(...this.happening(dice, focus, lost), ...(forMs > 0 ? [{ kind: "wait", forMs } as const] : []));
      leftMs -= forMs;
    }
    return steps;
  }

  private happening(dice: Dice, focus: Record<"inputs" | "outputs", Point[]>, lost: Set<string>): Step[] {
    const [input, output] = [dice.oneOf(focus.inputs), dice.oneOf(focus.outputs)];
    const roll = dice.below(100);
    if (roll < 55 && input) return this.change(input, dice);
    if (roll < 78 && output) return commands(dice.pick(...this.ordersFor(output, dice)));
    if (roll < 81) return commands(...this.site.alarms.filter(({ latch }) => latch).map(({ name }) => `reset ${name}`));
    if (roll < 83) return commands("estop");
    if (roll < 88) return commands("estop-release");
    if (roll < 92) return [{ kind: "restart", how: dice.pick("crash", "orderly"), downMs: dice.pick(0, 0, 20_000) }];
    const [back] = lost;
    if (back !== undefined && lost.delete(back)) return [{ kind: "restore", name: back }];
    const point = dice.oneOf([...focus.inputs, ...focus.outputs].filter((one) => !isVirtual(one)));
    if (!point) return [];
    const name = dice.chance(50) && !point.write ? point.name : point.device;
    lost.add(name);
    return [{ kind: "lose", name }];
  }

  /** A setpoint is written as an operator would, and so within its limits. */
  private change(point: Point, dice: Dice): Step[] {
    const value = dice.oneOf([...(this.values.get(point) ?? [])]);
    if (value === undefined) return [];
    if (point.write) return commands(`write ${point.name} ${quoted(value)}`);
    const follows = this.test.models.some((model) => model.point === point.name && "follows" in model);
    if (follows && !isVirtual(point) && dice.chance(60)) return [{ kind: "restore", name: point.name }];
    return [{ kind: "set", values: new Map([[point.name, value]]) }];
  }

  private ordersFor(point: Point, dice: Dice): [string, ...string[]] {
    const write = `write ${point.name} ${quoted(dice.oneOf(this.extremesOf(point)) ?? "")}`;
    return [
      write,
      `${write} --override`,
      `${write} --override`,
      `manual ${point.name}`,
      `auto ${point.name}`,
      `auto ${point.name}`,
    ];
  }

  private extremesOf(point: Point): Value[] {
    const { shape, write } = point;
    if (shape.kind !== "number")
      return shape.kind === "state" ? [...shape.states] : shape.kind === "boolean" ? [true, false] : [];
    const { min, max } = limitsOf(point);
    const usual = Number(this.usualOf(point));
    return write?.max === undefined ? [0, usual / 2, usual * 1.5 || 1] : [Math.max(min, write.min ?? 0), max];
  }

  private usualOf(point: Point): Value {
    return this.test.given.get(point.name) ?? atRest(point);
  }

  private addUsual(point: Point): void {
    if (!this.values.has(point)) this.add(point, [this.usualOf(point), ...this.extremesOf(point)]);
  }

  private add(point: Point, values: readonly Value[]): void {
    const known = this.values.getOrInsertComputed(point, () => new Set());
    const fits = (value: Value) => (point.write ? takesValue(point, value) : value !== "");
    for (const value of values.filter(fits)) known.add(value);
  }

  /** Each number in a comparison is taken for a limit of each input in it. */
  private addLimits(node: Node): void {
    if (node.kind !== "operator" && node.kind !== "call") return;
    for (const operand of node.operands) this.addLimits(operand);
    if (node.kind !== "operator" || !/^[<>=!]/.test(node.operator)) return;
    const leaves = leavesOf(node);
    const points = leaves.flatMap((leaf) => (typeof leaf === "string" ? this.sourcesOf(leaf) : []));
    const numeric = points.filter(({ shape }) => shape.kind === "number");
    for (const point of numeric) {
      const others = numeric.filter((other) => other !== point).map((other) => Number(this.usualOf(other)));
      const limits = [...leaves.filter((leaf) => typeof leaf === "number"), ...others];
      this.add(point, limits.flatMap(around));
    }
  }

  /** The inputs and setpoints that a point's value comes from. */
  private sourcesOf(name: string, seen = new Set<string>()): Point[] {
    const point = this.points.get(name);
    if (!point || seen.has(name)) return [];
    seen.add(name);
    const inputs = (point.formula ?? point.counter?.input)?.points;
    return inputs ? inputs.flatMap((input) => this.sourcesOf(input, seen)) : [point];
  }

  /** These, and all that the rules, alarms and interlocks which set them go by. */
  private deciding(names: readonly string[]): Set<string> {
    const found = new Set(names);
    for (const name of found) {
      const rules = this.site.rules.flatMap((rule) =>
        rule.kind === "maintained" && rule.points.includes(name) ? rule.inputs : [],
      );
      const alarms = this.site.alarms.filter(({ onRaise }) =>
        onRaise.some(({ sets }) => sets?.some(({ point }) => point === name)),
      );
      const inputs = [...rules, ...alarms.map(({ condition }) => condition), this.points.get(name)?.write?.interlock];
      for (const input of inputs.flatMap((one) => one?.points ?? [])) found.add(input);
      for (const source of this.sourcesOf(name)) found.add(source.name);
    }
    return found;
  }
}

/** Names and numbers. A negative number is a 0 and a minus to the parser. */
function leavesOf(node: Node): (string | number)[] {
  if (node.kind === "name") return [node.name];
  if (node.kind === "literal") return typeof node.value === "number" ? [node.value] : [];
  const leaves = node.operands.flatMap(leavesOf);
  const [zero, number] = leaves;
  const isNegative = node.kind === "operator" && node.operator === "-" && leaves.length === 2 && zero === 0;
  return isNegative && typeof number === "number" ? [-number] : leaves;
}

/** At a limit, just beside it, and well past it. */
function around(limit: number): number[] {
  const size = Math.abs(limit) || 1;
  return [limit, ...[-0.5, -0.02, 0.02, 0.5].map((share) => Number((limit + share * size).toPrecision(4)))];
}

function quoted(value: Value): string {
  const shown = formatValue(value, undefined, en);
  return /^[\w.-]+$/.test(shown) ? shown : `"${shown}"`;
}

function commands(...lines: string[]): Step[] {
  return lines.map((text) => ({ kind: "command", text, ...commandIn(text), refused: undefined }));
}
