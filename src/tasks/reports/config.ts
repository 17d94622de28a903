import * as z from "zod";
import { readTrigger, type Trigger } from "../../automation/triggers.ts";
import { DAY_MS } from "../../base/calendar.ts";
import { duration, namedBlocks, text } from "../../config/fields.ts";
import type { SiteScope } from "../../plant/site-scope.ts";

const MAX_POINTS = 24;

export const reportSettings = z.strictObject({
  title: text(120).optional(),
  points: z.array(text()).min(1).max(MAX_POINTS),
  step: duration("1m", "1d")
    .refine((stepMs) => DAY_MS % stepMs === 0, "must divide a day, as 15m or 1h does")
    .prefault("1h"),
  period: z.enum(["day", "week", "month"]).default("day"),
  trigger: z.unknown().optional(),
  notify: z
    .union([text(), z.array(text()).max(16)])
    .default([])
    .transform((given) => [given].flat()),
});

export type ReportConfig = Omit<z.output<typeof reportSettings>, "trigger"> & { name: string; trigger?: Trigger };

export function configureReports(given: unknown, scope: SiteScope, notifiers: ReadonlySet<string>): ReportConfig[] {
  const { document } = scope;
  return Object.entries(document.parse(namedBlocks, given, ["reports"]) ?? {}).flatMap(([name, block]) => {
    const path = ["reports", name];
    document.checkName(path);
    const settings = document.parse(reportSettings, block, path);
    if (!settings) return [];
    for (const [at, point] of settings.points.entries())
      if (scope.point(point, [...path, "points", at])?.shape.kind === "text")
        document.complain([...path, "points", at], "is a text, which has no history");
    for (const notifier of settings.notify.filter((one) => !notifiers.has(one)))
      document.complain([...path, "notify"], `is ${notifier}, which is no notifier`);
    const trigger = settings.trigger == null ? undefined : readTrigger(settings.trigger, [...path, "trigger"], scope);
    if (trigger && trigger.kind !== "calendar") document.complain([...path, "trigger"], "must be at or cron");
    if (settings.notify.length > 0 && settings.trigger == null)
      document.complain([...path, "notify"], "needs a trigger");
    return { ...settings, name, points: [...new Set(settings.points)], trigger };
  });
}
