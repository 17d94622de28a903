import { packOf } from "../agent/language/dictionary.ts";
import type { Point } from "../plant/point.ts";
import { limitsOf } from "../plant/values.ts";
import type { SiteConfig } from "../runtime/config.ts";
import { usualValue } from "./stage.ts";
import { readSuite, type Suite } from "./suite.ts";

const MAX_POINTS = 8;

/** Readings, orders and requests that must not act, about some of the site's own points. */
export function suiteFor({ points, site }: SiteConfig): Suite {
  const { reads, orders, idle } = packOf(site.language).samples;
  const some = (fits: (point: Point) => unknown) => {
    const all = [...points.entries()].filter(([, point]) => fits(point));
    return all.filter((_, at) => at % Math.ceil(all.length / MAX_POINTS) === 0);
  };
  const fill = (text: string, { label }: Point, value = "") =>
    text.replace("{}", () => label).replace("{value}", () => value);
  const readings = some(({ shape, formula }) => shape.kind === "number" && !formula).flatMap(([at, point]) =>
    reads.map((text, form) => ({
      category: form ? "paraphrase" : "reading",
      say: fill(text, point),
      facts: [usualValue(point, at)],
    })),
  );
  const isFree = ({ write, shape }: Point) =>
    write && shape.kind !== "text" && !write.interlock && write.pulseMs === undefined;
  const commands = some(isFree).flatMap(([at, point]) => {
    const value = otherValue(point, usualValue(point, at));
    return [
      ...orders.map((text, form) => ({
        category: form ? "paraphrase" : "command",
        say: fill(text, point, value),
        writes: { [point.name]: value },
      })),
      ...idle.map((text, form) => ({ category: form ? "hypothetical" : "negation", say: fill(text, point, value) })),
    ];
  });
  const scenarios = [...readings, ...commands].map((scenario, at) => ({ id: `own-${at + 1}`, ...scenario }));
  return readSuite("the site's own scenarios", JSON.stringify({ scenarios }));
}

function otherValue(point: Point, now: unknown): string {
  const { shape, write } = point;
  if (shape.kind === "state") return shape.states.find((state) => state !== now) ?? "";
  if (shape.kind !== "number") return now ? "off" : "on";
  const { max } = limitsOf(point);
  return String(
    Number(shape.stored(Number(now) + Math.min(10, write?.maxChange ?? 10, (max - Number(now)) / 2)).toPrecision(6)),
  );
}
