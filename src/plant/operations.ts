import * as z from "zod";
import { commandsOn } from "../base/command.ts";
import { Failure } from "../base/errors.ts";
import { en } from "../base/messages/en.ts";
import { givenName } from "../base/name.ts";
import { type Action, operation } from "../base/operation.ts";
import { flatMapSliced, inSlices } from "../base/slices.ts";
import { listing, local } from "../base/style.ts";
import type { CatchUp, Plant } from "./plant.ts";
import { formatValue } from "./values.ts";

export const pointName = givenName();

const command = commandsOn<{ plant: Plant; catchUp: CatchUp }>("plant");

export const plantCommands = [
  command({
    name: "read",
    summary: "Read points, or all of them",
    operands: "[POINT…]",
    examples: ["read", "read rack3_temp rack3_fan --json"],
    arguments: ({ operands }) => ({ points: operands }),
    input: () => z.strictObject({ points: z.array(pointName).max(10_000).optional() }),
    role: "viewer",
    rows: ({ points }, sitePoints) => (Array.isArray(points) && points.length) || sitePoints,
    async run({ points: names }, { plant, catchUp }, { signal }) {
      const points = names?.length ? names.map((name) => plant.point(name)) : plant.points;
      await catchUp(points, signal);
      // A reload may take a point away between two slices.
      return await inSlices(flatMapSliced(points, ({ name }) => (plant.find(name) ? plant.reading(name) : [])));
    },
    returns: "`[{name, value, unit, quality, time, error?}]`",
    print: (readings, paint) =>
      listing("This site has no points.", ["POINT", "VALUE", "QUALITY", "TIME", ""], paint, readings, (reading) => ({
        cells: [
          reading.name,
          formatValue(reading.value, reading.unit, en),
          reading.quality,
          local(reading.time),
          reading.error ?? "",
        ],
        tone: reading.quality === "good" ? undefined : "yellow",
      })),
  }),
];

export function readTool(plant: Plant, catchUp: CatchUp) {
  return operation({
    name: "read_point",
    description: "Get the value of a point.",
    input: z.strictObject({ point: pointName }),
    role: "viewer",
    async run({ point }, { signal }): Promise<Action> {
      await catchUp([plant.point(point)], signal);
      const message = plant.describe(point);
      if (plant.value(point) === null) throw new Failure("bad_reading", message);
      return { tool: "read_point", arguments: { point }, status: "done", message };
    },
  });
}
