// A file of `tests/`, checked against the site that it tests.
import * as z from "zod";
import { wallTimeOf } from "../base/calendar.ts";
import { messageOf } from "../base/errors.ts";
import { nearest } from "../base/text.ts";
import type { Expression } from "../conditions/expression.ts";
import { ConfigDocument, type Path } from "../config/document.ts";
import { duration, expression, namedBlocks, scalar, section, text } from "../config/fields.ts";
import { invalidConfig } from "../config/problems.ts";
import { asMeant } from "../plant/config.ts";
import { isVirtual, type Value } from "../plant/point.ts";
import { SiteScope, typeOf } from "../plant/site-scope.ts";
import { parseValue } from "../plant/values.ts";
import type { SiteConfig } from "../runtime/config.ts";
import { commandIn } from "./commands.ts";
import { kindOf, type Step, stepSchemas } from "./steps.ts";

/** A Monday. */
const USUAL_START = "2027-01-04T08:00";
const MAX = { tests: 1000, steps: 10_000, nevers: 200 };

/** How an input answers to the rest of the plant. */
export type Model = { point: string; min: number; max: number } & (
  | { perMinute: Expression }
  | { follows: Expression; lagMs: number; delayMs: number }
);

export interface Never {
  when: Expression;
  forMs: number;
  /** It may be true, but not again this soon after it was. */
  againWithinMs: number | undefined;
  line: number;
}

export interface Test {
  name: string;
  file: string;
  line: number;
  startWallMs: number;
  given: ReadonlyMap<string, Value>;
  models: Model[];
  nevers: Never[];
  steps: Step[];
  /** Its own `plant` and `never`, as they were written. */
  own: object;
  /** All that its file has. */
  expressions: readonly Expression[];
}

const formula = z.union([z.number(), z.boolean(), expression]).transform(String);
const modelSettings = z.strictObject({
  rate: formula.optional(),
  follows: formula.optional(),
  lag: duration("0s", "7d").optional(),
  delay: duration("0s", "1h").optional(),
  min: z.number().optional(),
  max: z.number().optional(),
});
const neverSettings = z.strictObject({
  when: expression,
  for: duration("0s", "7d").prefault(0),
  again_within: duration("1ms", "7d").optional(),
});
const start = text(40).optional();
const shared = {
  start,
  given: z.record(z.string(), scalar).nullish(),
  plant: namedBlocks,
  never: z.array(z.unknown()).max(MAX.nevers).nullish(),
};
const fileSettings = section({ ...shared, tests: namedBlocks });
const testSettings = section({ ...shared, steps: z.array(z.unknown()).max(MAX.steps).nullish() });
type Shared = Pick<z.output<typeof testSettings>, keyof typeof shared>;

/** Throws all of the file's problems at once. */
export function readTests(file: string, source: string, site: SiteConfig): Test[] {
  const document = ConfigDocument.of(file, source);
  const tests = new SuiteReader(file, document, site).tests();
  if (document.problems.length > 0) throw invalidConfig(document.problems);
  return tests;
}

class SuiteReader {
  private readonly scope: SiteScope;

  constructor(
    private readonly file: string,
    private readonly document: ConfigDocument,
    private readonly site: SiteConfig,
  ) {
    this.scope = new SiteScope([], new Set(site.alarms.map(({ name }) => name)), document, site.site);
    // Copies, since an expression may mark a point as a time of day.
    for (const point of site.points) this.scope.add({ ...point });
  }

  tests(): Test[] {
    const { document, file } = this;
    const settings = document.parse(fileSettings, document.root, []);
    if (!settings) return [];
    const all = this.shared(settings, []);
    const blocks = Object.entries(settings.tests);
    if (blocks.length === 0 || blocks.length > MAX.tests)
      document.complain(["tests"], `must have 1 to ${MAX.tests} tests`);
    return blocks.slice(0, MAX.tests).flatMap(([name, block]) => {
      const path = ["tests", name];
      const test = document.parse(testSettings, block, path);
      if (!test) return [];
      const own = this.shared(test, path);
      if (!test.steps?.length && all.nevers.length + own.nevers.length === 0 && document.problems.length === 0)
        document.complain(path, "has no steps and no never, so it would check nothing");
      return {
        name,
        file,
        line: document.lineOf(path),
        startWallMs: own.startWallMs ?? all.startWallMs ?? this.startOf(USUAL_START, []),
        given: new Map([...all.given, ...own.given]),
        models: [...new Map([...all.models, ...own.models].map((model) => [model.point, model])).values()],
        nevers: [...all.nevers, ...own.nevers],
        steps: (test.steps ?? []).flatMap((step, at) => this.step(step, [...path, "steps", at]) ?? []),
        own: { plant: own.models.length > 0 ? test.plant : undefined, never: test.never ?? undefined },
        expressions: this.scope.expressions,
      };
    });
  }

  /** What a file says for all of its tests, or one test for itself. */
  private shared({ start, given, plant, never }: Shared, path: Path) {
    return {
      startWallMs: start === undefined ? undefined : this.startOf(start, [...path, "start"]),
      given: this.values(given ?? {}, [...path, "given"]),
      models: Object.entries(plant).flatMap(([name, block]) => this.model(name, block, [...path, "plant", name]) ?? []),
      nevers: (never ?? []).flatMap((block, at) => this.never(block, [...path, "never", at]) ?? []),
    };
  }

  private startOf(given: string, path: Path): number {
    const [, date, time = "00:00", offset] =
      /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?)(Z|[+-]\d\d:\d\d)?)?$/.exec(given) ?? [];
    const shownMs = Date.parse(`${date}T${time}${offset ?? "Z"}`);
    const isReal = !Number.isNaN(shownMs) && new Date(`${date}T00:00Z`).toISOString().startsWith(date ?? "");
    if (!isReal) this.document.complain(path, `must be a time such as ${USUAL_START}`);
    return offset ? shownMs : wallTimeOf(shownMs, this.site.site.timezone);
  }

  /** A write's limits don't bind them: a test may put the plant into any state. */
  private values(given: Record<string, Value>, path: Path): Map<string, Value> {
    const { document, scope } = this;
    const values = new Map<string, Value>();
    for (const [name, typed] of Object.entries(given)) {
      const where = [...path, name];
      const point = scope.point(name, where);
      const value = point && parseValue(point, asMeant(point, typed, document, where));
      if (point?.formula) document.complain(where, `is computed. Set what it comes from: ${point.formula.source}`);
      else if (value !== undefined) values.set(name, value);
      else if (point)
        document.complain(
          where,
          `must be ${point.shape.kind === "state" ? `one of ${point.shape.states.join(", ")}` : `a ${point.shape.kind}`}`,
        );
    }
    return values;
  }

  private model(name: string, block: unknown, path: Path): Model | undefined {
    const { document, scope } = this;
    const refuse = (message: string) => void document.complain(path, message);
    const settings = document.parse(modelSettings, block, path);
    const point = scope.point(name, path);
    if (!settings || !point) return undefined;
    const { rate, follows, lag, delay } = settings;
    const isShare = point.unit === "%" && rate !== undefined;
    const { min = isShare ? 0 : -Infinity, max = isShare ? 100 : Infinity } = settings;
    const isNumber = point.shape.kind === "number";
    if (point.formula || point.counter) return refuse("is worked out by the site itself");
    if ((rate === undefined) === (follows === undefined)) return refuse("needs either rate or follows");
    if (min > max) return refuse("has a min above its max");
    if (follows !== undefined) {
      const target = scope.expression(follows, typeOf(point.shape), [...path, "follows"]);
      // Only a number can be on its way.
      const times = isNumber
        ? { lagMs: lag ?? 0, delayMs: delay ?? 0 }
        : { lagMs: 0, delayMs: (lag ?? 0) + (delay ?? 0) };
      return target && { point: name, min, max, follows: target, ...times };
    }
    if (!isNumber) return refuse("has a rate, and is no number");
    if (lag !== undefined || delay !== undefined) return refuse("has a rate, which takes no lag or delay");
    const perMinute = scope.expression(rate ?? "", "number", [...path, "rate"]);
    return perMinute && { point: name, min, max, perMinute };
  }

  private never(block: unknown, path: Path): Never | undefined {
    const { document, scope } = this;
    const settings = document.parse(neverSettings, typeof block === "string" ? { when: block } : block, path);
    const when = scope.condition(settings?.when, [...path, "when"]);
    if (settings?.again_within && settings.for > 0) document.complain(path, "needs either for or again_within");
    return (
      settings &&
      when && { when, forMs: settings.for, againWithinMs: settings.again_within, line: document.lineOf(path) }
    );
  }

  private step(block: unknown, path: Path): Step | undefined {
    const { document, scope } = this;
    const line = document.lineOf(path);
    const kind = kindOf(block, (message) => document.complain(path, message));
    const read = <Given>(schema: z.ZodType<Given>) => document.parse(schema, block, path);
    switch (kind) {
      case undefined:
        return undefined;
      case "wait": {
        const given = read(stepSchemas.wait);
        return given && { kind, line, forMs: given.wait };
      }
      case "set":
        return { kind, line, values: this.values(read(stepSchemas.set)?.set ?? {}, [...path, "set"]) };
      case "expect": {
        const given = read(stepSchemas.expect);
        const condition = scope.condition(given?.expect, [...path, "expect"]);
        return given && condition && { kind, line, condition, withinMs: given.within, forMs: given.for };
      }
      case "lose":
      case "restore": {
        const name = kind === "lose" ? read(stepSchemas.lose)?.lose : read(stepSchemas.restore)?.restore;
        return name !== undefined && this.isReal(name, [...path, kind]) ? { kind, line, name } : undefined;
      }
      case "restart": {
        const given = read(stepSchemas.restart);
        return given && { kind, line, how: given.restart, downMs: given.for };
      }
      case "command": {
        const given = read(stepSchemas.command);
        try {
          return given && { kind, line, text: given.command, ...commandIn(given.command), refused: given.refused };
        } catch (error) {
          return void document.complain([...path, "command"], `is wrong: ${messageOf(error)}`);
        }
      }
    }
  }

  /** Whether it names a device or a point that isn't virtual. */
  private isReal(name: string, path: Path): boolean {
    const real = this.site.points.filter((point) => !isVirtual(point));
    const devices = this.site.drivers.flatMap((driver) => (driver.name === "virtual" ? [] : driver.devices));
    const names = new Set([...devices, ...real.map((point) => point.name)]);
    if (names.has(name)) return true;
    const near = nearest(name, names);
    this.document.complain(
      path,
      `must name a device or a point that isn't virtual.${near ? ` Did you mean ${near}?` : ""}`,
    );
    return false;
  }
}
