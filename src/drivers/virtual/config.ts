import * as z from "zod";
import type { Sliced } from "../../base/slices.ts";
import type { Path } from "../../config/document.ts";
import { expression, namedBlocks, scalar, text } from "../../config/fields.ts";
import { commonPointSettings, configuredValue, definePoint } from "../../plant/config.ts";
import type { Point, Shape } from "../../plant/point.ts";
import type { SiteScope } from "../../plant/site-scope.ts";
import { blocksOf, type ConfiguredDriver } from "../driver.ts";
import { keepComputed, VirtualDevice, type VirtualPoint } from "./device.ts";

export const deviceSettings = z.strictObject({ driver: z.literal("virtual"), points: namedBlocks });
export const pointSettings = z.strictObject({
  initial: scalar.optional(),
  value: expression.optional(),
  states: z.array(text(64)).min(1).max(64).optional(),
  ...commonPointSettings.shape,
});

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
      document.complain([...path, "value"], `depends on itself: ${[...trail, name].join(" → ")}`);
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
  const { initial, value, states } = settings;
  const pointOf = (shape: Shape) => definePoint({ ...identity, shape, freshForMs: Infinity }, settings, document, path);
  if ((initial === undefined) === (value === undefined)) {
    return void document.complain(path, "needs either initial, for a setpoint, or value, for a computed point");
  }
  if (value === undefined) {
    const isSwitch = /^(?:on|off|true|false)$/.test(String(initial));
    const point = pointOf(
      states
        ? { kind: "state", states }
        : SHAPES[isSwitch ? "boolean" : typeof initial === "number" ? "number" : "text"],
    );
    const accepted = configuredValue(point, initial ?? "", document, [...path, "initial"]);
    return accepted === undefined ? undefined : { point: { ...point, initial: accepted }, initial: accepted };
  }
  for (const key of ["write", "states"] as const) {
    if (settings[key]) document.complain([...path, key], "doesn't apply to a computed point");
  }
  const draft = scope.expression(value, undefined, [...path, "value"]);
  const depth = Math.max(-1, ...(draft?.points ?? []).map(define)) + 1;
  // Now that its inputs have their types, it is checked against them.
  const computed = draft && scope.expression(value, undefined, [...path, "value"]);
  return computed?.type && { point: { ...pointOf(SHAPES[computed.type]), formula: computed }, computed, depth };
}
