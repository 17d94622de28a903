import * as z from "zod";
import { Failure } from "../../base/errors.ts";
import { nearest } from "../../base/text.ts";
import { sleep } from "../../base/waiting.ts";
import { adjustable, type Expression, inputsOf } from "../../conditions/expression.ts";
import type { Path } from "../../config/document.ts";
import { delay, duration, expression, text } from "../../config/fields.ts";
import { acceptValue, formatValue } from "../../plant/values.ts";
import { type StepKind, type StepReader, target } from "./reader.ts";
import { notifiersOf, runSteps, type Step, type StepHost, setsOf } from "./step.ts";

const POINT_IN_TEXT = /\{\{\s*([^{}\s]+)\s*\}\}/g;
/** Long enough for the other alarms of one upset to arrive, and for an action to be read back. */
const DIAGNOSE_AFTER_MS = 3000;

export function kind<Shape extends z.ZodRawShape>(
  shape: Shape,
  make: (settings: z.output<z.ZodObject<Shape>>, path: Path, reader: StepReader) => Step | undefined,
): StepKind & { schema: z.ZodType } {
  const schema = z.strictObject(shape);
  const read: StepKind = (given, path, reader) => {
    const settings = reader.scope.document.parse(schema, given, path);
    return settings && make(settings, path, reader);
  };
  return Object.assign(read, { schema });
}

/** The steps that need no model. */
export const BASIC_STEPS: Record<string, ReturnType<typeof kind>> = {
  set: kind({ set: text(), to: target }, (settings, path, reader) => {
    const output = reader.output(settings.set, [...path, "set"]);
    const to = output && reader.target(output, settings.to, [...path, "to"]);
    if (to === undefined) return undefined;
    const point = settings.set;
    const set = { point, to, isLease: false };
    const run = (host: StepHost) => {
      const value = typeof to === "object" ? known(to, host) : to;
      // A run outlasts a reload.
      const name = host.plant.renamed(point);
      return host.set(name, acceptValue(host.plant.point(name), value, host.services.say), set.isLease);
    };
    return {
      run,
      sets: [set],
      reads: typeof to === "object" ? to : undefined,
      words: (w) => w.say.toSet(w.label(point), w.value(point, to)),
    };
  }),

  wait: kind({ wait: delay("1ms", "7d"), until: expression.optional() }, (settings, path, { scope }) => {
    const until = scope.condition(settings.until, [...path, "until"]);
    const length = scope.delay(settings.wait, [...path, "wait"]) ?? 0;
    const run = (host: StepHost) => {
      if (host.skipsWaits) return undefined;
      const lengthMs = typeof length === "number" ? length : Number(known(length, host));
      const wait = (ms: number) => (until ? waitUntil(until, ms, host) : sleep(host.services.clock, ms, host.signal));
      return host.wait?.(lengthMs, wait) ?? wait(lengthMs);
    };
    return {
      run,
      waits: true,
      reads: inputsOf(adjustable(until, length)),
      words: (w) => w.say.toWait(w.time(length), until && w.condition(until)),
    };
  }),

  // biome-ignore lint/suspicious/noThenProperty: it is the config's key, and is never awaited
  if: kind({ if: expression, then: z.unknown().optional(), else: z.unknown().optional() }, (settings, path, reader) => {
    const condition = reader.scope.condition(settings.if, [...path, "if"]);
    if (!settings.then && !settings.else) reader.scope.document.complain(path, "needs then or else");
    const yes = reader.read(settings.then, [...path, "then"]);
    const no = reader.read(settings.else, [...path, "else"]);
    if (!condition) return undefined;
    const both = [...yes, ...no];
    return {
      run(host) {
        const judge = () => Boolean(known(condition, host));
        return runSteps((host.decide?.(judge) ?? judge()) ? yes : no, host);
      },
      words: (w) => w.say.toBranch(w.condition(condition), w.steps(yes), w.steps(no)),
      sets: setsOf(both),
      reads: inputsOf([condition, ...both.map(({ reads }) => reads)]),
      notifiers: notifiersOf(both),
      waits: both.some(({ waits }) => waits),
    };
  }),

  log: kind({ log: text(1000) }, (settings, path, reader) => {
    const fill = withValues(settings.log, [...path, "log"], reader);
    return {
      run: (host) => host.log(fill(host)),
      words: (w) => (settings.log === "{{ result }}" ? w.say.notingResult : w.say.noting(settings.log)),
    };
  }),

  notify: kind(
    {
      notify: z.union([z.string(), z.array(z.string()).min(1).max(16)], {
        error: "must be a notifier's name, or a list of them",
      }),
      message: text(1000).optional(),
    },
    ({ notify, message }, path, reader) => {
      const notifiers = [notify].flat();
      for (const name of notifiers.filter((given) => !reader.notifiers.has(given))) {
        const near = nearest(name, reader.notifiers);
        reader.scope.document.complain(
          [...path, "notify"],
          `names ${name}, which isn't under notifiers.${near ? ` Did you mean ${near}?` : ""}`,
        );
      }
      const fill = message === undefined ? undefined : withValues(message, [...path, "message"], reader);
      return {
        run: (host) => host.notify(notifiers, fill?.(host)),
        notifiers,
        words: (w) => w.say.toNotify(notifiers),
      };
    },
  ),

  diagnose: kind(
    {
      diagnose: z.union([z.boolean(), z.strictObject({ after: duration("0s", "1h") })], {
        error: "must be true, or { after: 2m }",
      }),
    },
    ({ diagnose }) => ({
      run: (host) => (diagnose ? host.diagnose(diagnose === true ? DIAGNOSE_AFTER_MS : diagnose.after) : undefined),
      words: (w) => w.say.toDiagnose,
    }),
  ),
};

export function known(asked: Expression, { watcher, services }: StepHost): number | boolean | string {
  const result = watcher.evaluate(asked);
  if (result === null) throw new Failure("bad_reading", services.say.unknownResult(asked.source));
  return result;
}

/** Ends when the condition is true or the time is up, whichever is first. */
export async function waitUntil(
  condition: Expression,
  limitMs: number,
  { watcher, services, signal }: StepHost,
): Promise<void> {
  const met = new AbortController();
  const look = () => watcher.evaluate(condition) === true && met.abort();
  const unwatch = watcher.watch([condition], look);
  look();
  await sleep(services.clock, limitMs, AbortSignal.any([signal, met.signal])).catch(() => {});
  unwatch();
}

export type Filler = (host: Pick<StepHost, "plant" | "watcher" | "services" | "variable">) => string;

/** `{{point}}` in a text stands for its value. */
export function withValues(template: string, path: Path, { scope, variables }: StepReader): Filler {
  for (const [, name = ""] of template.matchAll(POINT_IN_TEXT)) if (!variables.includes(name)) scope.point(name, path);
  return ({ plant, watcher, services, variable }) =>
    template.replace(POINT_IN_TEXT, (_, name: string) =>
      variables.includes(name)
        ? (variable?.(name) ?? "")
        : formatValue(watcher.value(name), plant.find(name)?.unit, services.say),
    );
}
