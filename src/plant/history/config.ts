import * as z from "zod";
import { HOUR_MS } from "../../base/calendar.ts";
import { duration, section } from "../../config/fields.ts";

export const historySettings = section({
  step: duration("10s", "1h")
    .refine((stepMs) => stepMs % 1000 === 0 && HOUR_MS % stepMs === 0, "must divide an hour, as 1m or 5m does")
    .optional(),
  keep: duration("2h", "31d").prefault("7d"),
  keep_hourly: duration("1d", "3660d").prefault("730d"),
  max_mb: z.number().min(1).max(100_000).default(256),
});

/** `isOff` is for the tests of a site, which read no history. */
export type HistorySettings = z.output<typeof historySettings> & { isOff?: boolean };

/** So that no site writes much more than a thousand rows a minute. */
export function stepFor(points: number): number {
  return ([1, 2, 5].find((minutes) => points <= minutes * 1000) ?? 10) * 60_000;
}
