import { isClockSet, minuteOfDay } from "../base/calendar.ts";
import { type Cancel, every } from "../base/clock.ts";
import { Emitter } from "../base/events.ts";
import type { Messages } from "../base/messages/en.ts";
import type { Services } from "../base/services.ts";
import { type Expression, evaluatePart, type Reader, type Result } from "../conditions/expression.ts";
import { LEVELS, type Node, parse } from "../conditions/parse.ts";
import { type Statistic, Window } from "../conditions/window.ts";
import type { Plant } from "./plant.ts";
import { typeOf } from "./site-scope.ts";
import { formatValue } from "./values.ts";

const TICK_MS = 250;

/** Evaluates expressions on the plant, and says when one may have changed. */
export class Watcher implements Reader {
  /** Set by whoever judges the alarms. */
  alarms: Pick<Reader, "isActive"> & { isJudged(alarm: string): boolean } = {
    isActive: () => null,
    isJudged: () => false,
  };
  private timezone: string | undefined;
  private windows = new Map<string, Map<number, Window>>();
  private readonly alarmChanges: Emitter<string>;
  private readonly ticks: Emitter<void>;
  private ticking = { listeners: 0, stop: () => {} };
  private minute = { ofEpoch: Number.NaN, ofDay: 0 };

  constructor(
    private readonly plant: Plant,
    private readonly services: Services,
  ) {
    this.alarmChanges = new Emitter(services.log);
    this.ticks = new Emitter(services.log);
    plant.recorders.push((name, value) => {
      const windows = this.windows.size > 0 && this.windows.get(name);
      if (windows)
        for (const window of windows.values())
          window.add(value === null ? null : Number(value), services.clock.monotonic());
    });
  }

  /** A window that was kept before goes on with what it has, unless its point is redefined. */
  configure(expressions: readonly Expression[], timezone: string | undefined, redefined: Iterable<string> = []): void {
    const before = this.windows;
    for (const point of redefined) before.delete(point);
    this.windows = new Map();
    this.timezone = timezone;
    this.minute.ofEpoch = Number.NaN;
    for (const { point, windowMs } of expressions.flatMap(({ windows }) => windows)) {
      const window = before.get(point)?.get(windowMs) ?? new Window(windowMs);
      const value = this.plant.value(point);
      window.add(value === null ? null : Number(value), this.services.clock.monotonic());
      this.windows.set(point, (this.windows.get(point) ?? new Map<number, Window>()).set(windowMs, window));
    }
  }

  evaluate(expression: Expression): Result {
    return expression.evaluate(this);
  }

  /** The condition with its live values, or only the part of it that is `unmet`. */
  explain(condition: Explained | undefined, part: "whole" | "unmet" = "whole"): string {
    return condition ? explain(condition, part, { plant: this.plant, reader: this, say: this.services.say }) : "";
  }

  /** Until each of its points has had a first poll, an unknown result says nothing about the plant. */
  isReady({ points, alarms }: Pick<Expression, "points" | "alarms">): boolean {
    return (
      points.every((point) => this.plant.wasSampled(point)) && alarms.every((alarm) => this.alarms.isJudged(alarm))
    );
  }

  /** Calls the listener with each sample of their points, each change of their alarms, and as time passes. */
  watch(
    expressions: readonly (Pick<Expression, "points" | "alarms" | "isTimed"> | undefined)[],
    listener: () => void,
  ): Cancel {
    const given = expressions.filter((expression) => expression !== undefined);
    const alarms = new Set(given.flatMap((expression) => expression.alarms));
    const cancels = [...new Set(given.flatMap(({ points }) => points))].map((point) =>
      this.plant.watch(point, listener),
    );
    if (alarms.size > 0) cancels.push(this.alarmChanges.on((alarm) => alarms.has(alarm) && listener()));
    if (given.some(({ isTimed }) => isTimed)) cancels.push(this.onTick(listener));
    return () => {
      for (const cancel of cancels.splice(0)) cancel();
    };
  }

  alarmChanged(alarm: string): void {
    this.alarmChanges.emit(alarm);
  }

  isActive(alarm: string): boolean | null {
    return this.alarms.isActive(alarm);
  }

  value(point: string): Result {
    return this.plant.find(point) ? this.plant.value(point) : null;
  }

  ageSeconds(point: string): number {
    return this.plant.find(point) ? this.plant.ageMs(point) / 1000 : 0;
  }

  statistic(statistic: Statistic, point: string, windowMs: number): number | null {
    if (this.value(point) === null) return null;
    return this.windows.get(point)?.get(windowMs)?.statistic(statistic, this.services.clock.monotonic()) ?? null;
  }

  minuteOfDay(): number | null {
    const wallMs = this.services.clock.now();
    const ofEpoch = Math.floor(wallMs / 60_000);
    if (ofEpoch !== this.minute.ofEpoch) this.minute = { ofEpoch, ofDay: minuteOfDay(wallMs, this.timezone) };
    return isClockSet(wallMs) ? this.minute.ofDay : null;
  }

  private onTick(listener: () => void): Cancel {
    const { ticking } = this;
    if (ticking.listeners++ === 0) ticking.stop = every(this.services.clock, TICK_MS, () => this.ticks.emit());
    const unlisten = this.ticks.on(listener);
    return () => {
      unlisten();
      if (--ticking.listeners === 0) ticking.stop();
    };
  }
}

// A condition with its live values, such as `level (32 %) < fill_from (40 %)`.

export type Explained = Pick<Expression, "source" | "points" | "alarms">;

/** A rule that follows a value is explained at each of its writes. */
const trees = new WeakMap<Explained, Node>();

export function explain(
  condition: Explained,
  part: "whole" | "unmet",
  { plant, reader, say }: { plant: Plant; reader: Reader; say: Messages },
): string {
  const { source, points, alarms } = condition;
  const tree = trees.getOrInsertComputed(condition, () =>
    parse(source, (word) => points.includes(word) || alarms.includes(word)),
  );

  function resultOf(node: Node) {
    const typed = points.map((name) => {
      const shape = plant.find(name)?.shape;
      return [
        name,
        { type: shape && typeOf(shape), states: shape?.kind === "state" ? shape.states : undefined },
      ] as const;
    });
    return evaluatePart(node, { points: new Map(typed), alarms: new Set(alarms) }, reader);
  }

  function print(node: Node, outerLevel = 0): string {
    switch (node.kind) {
      case "literal":
        return typeof node.value === "string" ? `"${node.value}"` : formatValue(node.value, undefined, say);
      case "name":
        return `${node.name} (${formatValue(reader.value(node.name), plant.find(node.name)?.unit, say)})`;
      case "call": {
        const isOfNumbers = node.name !== "age" && node.name !== "active" && !node.operands.some(isText);
        const operands = node.operands.map((operand) =>
          operand.kind === "name" && !isOfNumbers ? operand.name : print(operand),
        );
        const call = `${node.name}(${operands.join(", ")})`;
        if (isOfNumbers) return call;
        const result = resultOf(node);
        return `${call} (${typeof result === "number" ? Number(result.toPrecision(6)) : (result ?? say.noValue)})`;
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

function isText(node: Node): boolean {
  return node.kind === "literal" && typeof node.value === "string";
}
