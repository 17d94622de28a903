import * as z from "zod";
import type { Expression, Setting } from "../../conditions/expression.ts";
import type { Path } from "../../config/document.ts";
import { delay, duration, expression, quantity } from "../../config/fields.ts";
import type { WritablePoint } from "../../plant/point.ts";
import type { SiteScope } from "../../plant/site-scope.ts";
import { limitsOf } from "../../plant/values.ts";

const gain = z
  .union([z.number(), expression], { error: "must be a number, or a point" })
  .refine((given) => typeof given !== "number" || given > 0, "must be above 0. For cooling, set action: direct");

export const loopSettings = z.strictObject({
  measure: expression,
  setpoint: quantity,
  gain,
  integral: delay("0s", "7d").prefault(0),
  derivative: delay("0s", "1d").prefault(0),
  every: duration("50ms", "1h").prefault("1s"),
  action: z.enum(["reverse", "direct"]).default("reverse"),
  deadband: z.union([z.number().min(0), expression]).default(0),
  min: quantity.optional(),
  max: quantity.optional(),
  ramp: z
    .union(
      [
        z
          .number()
          .positive()
          .transform((perSecond) => ({ perSecond })),
        duration("100ms", "1d").transform((wholeRangeMs) => ({ wholeRangeMs })),
      ],
      {
        error: "must be how far the output may move in a second, or the time for its whole range, such as 30s",
      },
    )
    .optional(),
  cycle: duration("200ms", "1d").optional(),
});

export interface LoopGoal
  extends Record<"setpoint" | "gain" | "integralMs" | "derivativeMs" | "deadband" | "min" | "max", Setting> {
  kind: "loop";
  measure: Expression;
  everyMs: number;
  isDirect: boolean;
  ramp: z.output<typeof loopSettings>["ramp"];
  cycleMs: number | undefined;
}

export function readLoop(
  settings: z.output<typeof loopSettings>,
  point: WritablePoint,
  scope: SiteScope,
  path: Path,
): LoopGoal | undefined {
  const refuse = (where: Path, message: string) => void scope.document.complain([...path, ...where], message);
  const { name, shape, write, unit } = point;
  const { cycle } = settings;
  const measure = scope.expression(settings.measure, "number", [...path, "measure"]);
  if (cycle !== undefined && shape.kind !== "boolean")
    return refuse(["cycle"], `drives a switch, and ${name} isn't one`);
  if (cycle === undefined && shape.kind !== "number")
    return refuse([], `needs a number to set, and ${name} isn't one. To drive a switch, add cycle: 10m`);
  if (cycle !== undefined && cycle < (write.minOnMs ?? 0) + (write.minOffMs ?? 0))
    return refuse(["cycle"], `must be at least the min_on and the min_off of ${name} together`);
  const isShare = cycle !== undefined || unit === "%";
  const outer = cycle === undefined ? limitsOf(point) : { min: 0, max: 100 };
  const min = settings.min ?? write.min ?? Math.max(0, outer.min);
  const max = settings.max ?? write.max ?? (isShare ? Math.min(100, outer.max) : undefined);
  if (max === undefined) return refuse([], `needs max, since the write block of ${name} has none`);
  for (const [key, limit] of Object.entries({ min, max }))
    if (typeof limit === "number" && (limit < outer.min || limit > outer.max))
      return refuse([key], `must lie within ${outer.min} to ${outer.max}`);
  if (typeof min === "number" && typeof max === "number" && min >= max)
    return refuse(["min"], `must be below max, ${max}`);
  const number = (key: string, given: number | string) => scope.quantity(given, [...path, key]) ?? 0;
  const time = (key: "integral" | "derivative") => scope.delay(settings[key], [...path, key]) ?? 0;
  const tuning = {
    setpoint: number("setpoint", settings.setpoint),
    gain: number("gain", settings.gain),
    deadband: number("deadband", settings.deadband),
    min: number("min", min),
    max: number("max", max),
    integralMs: time("integral"),
    derivativeMs: time("derivative"),
  };
  const { every: everyMs, ramp, action } = settings;
  return measure && { kind: "loop", measure, ...tuning, everyMs, ramp, cycleMs: cycle, isDirect: action === "direct" };
}
