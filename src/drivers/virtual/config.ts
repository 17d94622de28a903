import * as z from "zod";
import type { Sliced } from "../../base/slices.ts";
import { isRecord } from "../../base/text.ts";
import type { Expression } from "../../conditions/expression.ts";
import { round } from "../../conditions/functions.ts";
import type { Path } from "../../config/document.ts";
import { expression, namedBlocks, scalar, text } from "../../config/fields.ts";
import { commonPointSettings, configuredValue, definePoint } from "../../plant/config.ts";
import type { Point, Shape } from "../../plant/point.ts";
import type { SiteScope } from "../../plant/site-scope.ts";
import { blocksOf, type ConfiguredDriver } from "../driver.ts";
import { COUNTER_KINDS, configureCounter, counterSettings } from "./counter-config.ts";
import { keepComputed, VirtualDevice, type VirtualPoint } from "./device.ts";

export const deviceSettings = z.strictObject({ driver: z.literal("virtual"), points: namedBlocks });
export const pointSettings = z.strictObject({
  initial: scalar.optional(),
  value: expression.optional(),
  states: z.array(text(64)).min(1).max(64).optional(),
  decimals: z.int().min(0).max(9).optional(),
  ...counterSettings.shape,
  ...commonPointSettings.shape,
});

const KINDS = ["initial", "value", ...COUNTER_KINDS] as const;
const COUNTER = { noun: "this kind of counter", keys: ["write", "decimals", "reset"] };
const OWN_KEYS: Record<(typeof KINDS)[number], { noun: string; keys: string[] }> = {
  initial: { noun: "a setpoint", keys: ["write", "states"] },
  value: { noun: "a computed point", keys: ["decimals"] },
  on_time: COUNTER,
  count: COUNTER,
  increase: COUNTER,
  integral: { ...COUNTER, keys: [...COUNTER.keys, "per"] },
};

const SHAPES: Record<"number" | "boolean" | "text", Shape> = {
  number: { kind: "number", min: -1e15, max: 1e15, stored: (value) => value },
  boolean: { kind: "boolean" },
  text: { kind: "text", maxBytes: 200 },
};

/** Comes after the other drivers, since a computed point's type follows from theirs. */
export function* configureVirtual(given: ReadonlyMap<string, unknown>, scope: SiteScope): Sliced<ConfiguredDriver> {
  const { document } = scope;
  const blocks = new Map<string, { device: string; block: unknown }>();
  for (const [device, settings] of given) {
    document.parse(deviceSettings, settings, ["devices", device]);
    for (const [name, block] of blocksOf(settings, "points")) blocks.set(name, { device, block });
  }
  const members: VirtualPoint[] = [];
  const begun = new Set<string>();
  const depths = new Map<string, number>();
  const visit = (name: string, trail: readonly string[]): void => {
    const { device, block } = blocks.get(name) ?? {};
    if (device === undefined) return;
    const path = ["devices", device, "points", name];
    if (trail.includes(name))
      document.complain([...path, keyOfInput(block)], `depends on itself: ${[...trail, name].join(" → ")}`);
    if (begun.has(name)) return;
    begun.add(name);
    const member = configurePoint({ name, device }, block, scope, path, (input) => {
      visit(input, [...trail, name]);
      return depths.get(input) ?? -1;
    });
    if (!member) return;
    members.push(member);
    scope.add(member.point);
    if ("depth" in member) depths.set(name, member.depth);
  };
  for (const name of blocks.keys()) {
    visit(name, []);
    yield;
  }
  return {
    points: members.map(({ point }) => point),
    reopens: "always",
    compute(plant, watcher) {
      for (const member of members) if ("computed" in member) keepComputed(member, plant, watcher);
    },
    async open(plant, services, { only, access }) {
      const names = [...given.keys()].filter((name) => only?.has(name) ?? true);
      if (!access) throw new Error("Virtual points need the site's services.");
      return names.map(
        (name) =>
          new VirtualDevice(
            name,
            members.filter(({ point }) => point.device === name),
            { plant, ...access },
            services,
          ),
      );
    },
  };
}

function configurePoint(
  identity: Pick<Point, "name" | "device">,
  given: unknown,
  scope: SiteScope,
  path: Path,
  /** Gives the depth of an input that is computed itself, or else -1. */
  define: (input: string) => number,
): VirtualPoint | undefined {
  const { document } = scope;
  const settings = document.parse(pointSettings, given, path);
  if (!settings) return undefined;
  const { initial, states, decimals } = settings;
  const pointOf = (shape: Shape) => definePoint({ ...identity, shape, freshForMs: Infinity }, settings, document, path);
  const [kind, other] = KINDS.filter((key) => settings[key] !== undefined);
  if (!kind || other) {
    const choices =
      "initial, for a setpoint; value, for a computed point; or on_time, count, integral or increase, for a counter";
    return void document.complain(path, `needs exactly one of these: ${choices}`);
  }
  const { noun, keys } = OWN_KEYS[kind];
  for (const key of ["write", "states", "decimals", "reset", "per"] as const)
    if (settings[key] !== undefined && !keys.includes(key))
      document.complain([...path, key], `doesn't apply to ${noun}`);
  if (kind === "initial") {
    const point = pointOf(states ? { kind: "state", states } : shapeOf(initial));
    point.initial = configuredValue(point, initial ?? "", document, [...path, "initial"]);
    return point.initial === undefined ? undefined : { point };
  }
  const source = settings[kind] ?? "";
  const draft = scope.expression(source, undefined, [...path, kind]);
  const depth = Math.max(-1, ...(draft?.points ?? []).map(define)) + 1;
  if (!draft) return undefined;
  // Now that its inputs have their types, it is checked against them.
  if (kind !== "value") {
    const point = configureCounter(pointOf(SHAPES.number), kind, settings, scope, path);
    return point && { point };
  }
  const formula = scope.expression(source, decimals === undefined ? undefined : "number", [...path, "value"]);
  if (!formula?.type) return undefined;
  const computed = decimals === undefined ? formula : roundedTo(decimals, formula);
  return { point: { ...pointOf(SHAPES[formula.type]), formula }, computed, depth };
}

function keyOfInput(block: unknown): string {
  return KINDS.find((key) => isRecord(block) && key in block) ?? "value";
}

function shapeOf(initial: unknown): Shape {
  if (/^(?:on|off|true|false)$/.test(String(initial))) return SHAPES.boolean;
  return typeof initial === "number" ? SHAPES.number : SHAPES.text;
}

function roundedTo(decimals: number, formula: Expression): Expression {
  const evaluate: Expression["evaluate"] = (reader) => {
    const exact = formula.evaluate(reader);
    return exact === null ? null : round(Number(exact), decimals);
  };
  return { ...formula, evaluate };
}
