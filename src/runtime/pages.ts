// The browser console's pages: a site's own, and one for each area.
import * as z from "zod";
import { commandsOn } from "../base/command.ts";
import { listing } from "../base/style.ts";
import type { Path } from "../config/document.ts";
import { text } from "../config/fields.ts";
import type { Point } from "../plant/point.ts";
import type { SiteScope } from "../plant/site-scope.ts";

const MAX = { pages: 100, groups: 50, points: 500 };

export interface Page {
  title: string;
  /** A group's title may be empty. */
  groups: { title: string; points: string[] }[];
}

const pointList = z.array(text()).min(1).max(MAX.points);
const titled = <Value extends z.ZodType>(value: Value, most: number) =>
  z.record(text(80), value).refine((all) => Object.keys(all).length <= most, `must have at most ${most} titles`);

export const pageSettings = titled(
  z.union([pointList, titled(pointList, MAX.groups)], {
    error: `must be a list of 1 to ${MAX.points} points, or titles that each have such a list`,
  }),
  MAX.pages,
);

export function configurePages(given: unknown, scope: SiteScope): Page[] {
  const settings = scope.document.parse(pageSettings, given ?? {}, ["pages"]) ?? {};
  const groupOf = (title: string, points: string[], path: Path) => {
    for (const [at, name] of points.entries()) scope.point(name, [...path, at]);
    return { title, points: [...new Set(points)] };
  };
  return Object.entries(settings).map(([title, page]) => ({
    title,
    groups: Array.isArray(page)
      ? [groupOf("", page, ["pages", title])]
      : Object.entries(page).map(([group, points]) => groupOf(group, points, ["pages", title, group])),
  }));
}

/** A page of the site's own takes the place of the area with its title. */
function areaPages(points: readonly Point[], own: readonly Page[]): Page[] {
  const areas = Map.groupBy(
    points.filter(({ hidden }) => !hidden),
    ({ area }) => area,
  );
  return [...areas].flatMap(([title, members]) =>
    title === undefined || own.some((page) => page.title === title)
      ? []
      : { title, groups: [{ title: "", points: members.map(({ name }) => name) }] },
  );
}

const command = commandsOn<{ config(): { pages: Page[]; points: Point[] } }>("plant");

export const pageCommands = [
  command({
    name: "pages",
    summary: "List the browser console's pages, with their points",
    role: "viewer",
    run: (_, { config }): Page[] => [...config().pages, ...areaPages(config().points, config().pages)],
    returns: "[The site's own](http.md#pages), and then one for each area: `[{title, groups: [{title, points}]}]`",
    print(pages, paint) {
      const rows = pages.flatMap((page) =>
        page.groups.map(({ title, points }) => [page.title, title, points.join(", ")]),
      );
      return listing("This site has no pages or areas.", ["PAGE", "GROUP", "POINTS"], paint, rows, (cells) => ({
        cells,
      }));
    },
  }),
];
