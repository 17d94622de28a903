// Does what a reading says, through the same tools and gate as a model would.
import { Failure, unwrap } from "../base/errors.ts";
import type { Messages } from "../base/messages/en.ts";
import type { Turn } from "../memory/transcripts.ts";
import type { ToolCall } from "../models/provider.ts";
import type { Point } from "../plant/point.ts";
import { describeAllowed, formatValue, movedBy, parseValue } from "../plant/values.ts";
import { procedureOf } from "../skills/authoring.ts";
import { alarmsNow, answerTo, explain, labelAmong, type Why, whichOf } from "./answers.ts";
import { PLAN_TOOL, RULE_TOOL } from "./drafts.ts";
import { hasGoal } from "./language/goals.ts";
import type { Names } from "./language/names.ts";
import type { Reading, Setting } from "./language/reading.ts";
import type { AgentParts } from "./parts.ts";
import type { Run } from "./run.ts";

/** Up to this many reads are listed among the run's actions. */
const MAX_LISTED_READS = 4;
/** A read-back numbers up to this many readings, of those whose cost is this near the best one's. */
const RIVALS = { most: 4, margin: 0.45 };

export interface Acting {
  run: Run;
  parts: AgentParts;
  names: Names;
  history: readonly Turn[];
  /** The points that the request may be about. */
  targets: readonly Point[];
  say: Messages;
}

/** The readings that a number may choose among. The first is what a yes takes. */
export function choicesOf([best, ...others]: readonly Reading[]): Reading[] {
  if (best?.kind === "which") return others.slice(0, 8);
  if (!best || best.isSure || (best.kind === "set" && !hasGoal(best))) return [];
  const isRival = (one: Reading) =>
    one.cost - best.cost < RIVALS.margin && (one.kind !== "set" || (hasGoal(one) && one.point.write !== undefined));
  const rivals = others
    .filter(isRival)
    .toSorted((a, b) => a.cost - b.cost)
    .slice(0, RIVALS.most - 1);
  return rivals.length > 0 ? [best, ...rivals] : [];
}

/** A reading that acts, in plain words. Undefined for one whose own report says more. */
export function wordsFor(reading: Reading, among: readonly Reading[], say: Messages): string | undefined {
  if (reading.kind === "stop") return say.toStop;
  if (reading.kind === "alarm")
    return say.toAlarm(reading.command, reading.alarms, reading.forSeconds && say.duration(reading.forSeconds));
  if (reading.kind !== "set") return undefined;
  const { point, to, by } = reading;
  const label = labelAmong(
    point,
    among.flatMap((one) => (one.kind === "set" ? one.point : [])),
  );
  if (typeof to === "boolean") return say.toSwitch(label, to);
  if (to !== undefined) return say.toSet(label, formatValue(parseValue(point, to) ?? to, point.unit, say));
  if (typeof by === "number") return say.toMove(label, by > 0, formatValue(Math.abs(by), point.unit, say));
  if (typeof by === "object") return say.toMove(label, by.times > 1, `${Math.round(Math.abs(by.times - 1) * 100)} %`);
  return by && say.toMove(label, by === "up", undefined);
}

/** Acts on the first reading, which is read back unless it is sure. Gives the words before the gate's report. */
export async function byCode(readings: readonly Reading[], acting: Acting): Promise<string> {
  const { run, parts, say } = acting;
  const [best] = readings;
  if (!best) return "";
  if (!best.isSure) {
    const rivals = choicesOf(readings).slice(1);
    const said = [best, ...rivals].map((one) => wordsFor(one, [best, ...rivals], say));
    const [first, ...others] = said;
    run.readBack = [
      best.unaccounted.length > 0 ? say.notFollowed(best.unaccounted) : "",
      first === undefined ? "" : say.readBack(first),
      others.length > 0 ? say.orElse(others.map((words, at) => `(${at + 2}) ${words}`)) : "",
    ]
      .filter(Boolean)
      .join(" ");
  }
  const calls = await callsFor(best, readings, acting);
  const lines: string[] = typeof calls === "string" ? [calls] : [];
  for (const call of typeof calls === "string" ? [] : calls) {
    const action = await parts.toolbox.use(run, call);
    if (action.status !== "done") run.signal.throwIfAborted();
    if (!parts.toolbox.hasEffect(call.name)) lines.push(action.message);
  }
  // An answer needs no yes, but must not pass for one to the whole question.
  const isAnswer = best.kind === "read" || best.kind === "past";
  if (isAnswer && best.unaccounted.length > 0) lines.push(say.notFollowed(best.unaccounted));
  return lines.join("\n");
}

/** The calls that do it, or else the reply. */
async function callsFor(reading: Reading, readings: readonly Reading[], acting: Acting): Promise<ToolCall[] | string> {
  const { run, parts, names, targets, say } = acting;
  const { plant, toolbox } = parts;
  const call = (name: string, given: object) => [{ name, arguments: given }];
  switch (reading.kind) {
    case "set":
      return await writeFor(reading, acting);
    case "plan":
      return call(PLAN_TOOL.name, { steps: reading.steps });
    case "rule":
      return call(RULE_TOOL.name, { rules: reading.rules });
    case "read": {
      const { points, asks, unit } = reading;
      const [only, other] = points;
      if (only && !other && asks === "values" && !unit) return call("read_point", { point: only.name });
      if (points.length > MAX_LISTED_READS) await parts.catchUp(points, run.signal);
      else for (const { name } of points) await toolbox.use(run, { name: "read_point", arguments: { point: name } });
      return answerTo(reading, plant, names, say);
    }
    case "past":
      if ("choices" in reading.when) return say.whichDate(reading.when.choices);
      return reading.points.flatMap(({ name }) => call("point_history", { point: name, ...reading.when }));
    case "alarms":
      if (reading.when && "choices" in reading.when) return say.whichDate(reading.when.choices);
      return reading.when ? call("alarm_history", reading.when) : alarmsNow(parts.alarms(), say);
    case "why": {
      const why = unwrap(await run.dispatch("why", { point: reading.point.name })) as Why;
      return `${plant.describe(reading.point.name)} ${explain(reading.point, why, parts.site.timezone, say)}`;
    }
    case "alarm": {
      const { command, alarms, forSeconds } = reading;
      if (!parts.alarms()) throw new Failure("needs_daemon", say.alarmsNeedDaemon);
      if (alarms.length === 0) return say.nothingToAcknowledge;
      const given = alarms.map((alarm) => (forSeconds === undefined ? { alarm } : { alarm, for: forSeconds }));
      await toolbox.command(run, command, given, wordsFor(reading, [], say) ?? "");
      return "";
    }
    case "stop":
      if (reading.call === "doubt" && run.isPersons)
        await toolbox.command(run, "estop", [{ reason: run.request.slice(0, 500) }], say.toStop);
      return run.actions.some(({ status }) => status === "done") ? "" : (parts.stop()?.message ?? say.stopIsOff);
    case "note":
      return call("log_add", { text: reading.text });
    case "fact":
    case "preference":
      return call("memory", { action: "add", target: reading.kind === "fact" ? "fact" : "user", text: reading.text });
    case "skill": {
      const skill = procedureOf(acting.history, reading.name);
      return skill ? call("skill_draft", skill) : say.noProcedure;
    }
    case "peer":
      return call(reading.isOrder ? "peer_order" : "peer_ask", { box: reading.box, text: reading.text });
    case "which":
      return whichOf(reading.points, say, readings.length > 1);
    case "help": {
      const example = (fits: (point: Point) => boolean) => plant.points.find(fits)?.label;
      return say.help(
        example(({ write }) => !write),
        example(({ write, shape }) => write !== undefined && shape.kind === "boolean"),
      );
    }
    case "greeting":
      return say.greeting;
    case "withdrawn":
      return [say.nothingChanged, await valuesOf(targets.slice(0, 1), acting)].filter(Boolean).join(" ");
    case "refusal":
      return `${reading.why(say)} ${say.nothingChanged}`;
  }
}

export async function valuesOf(points: readonly Point[], { run, parts, names, say }: Acting): Promise<string> {
  await parts.catchUp(points, run.signal);
  return answerTo({ kind: "read", asks: "values", points: [...points] }, parts.plant, names, say);
}

async function writeFor({ point, to, by }: Setting, { run, parts, say }: Acting): Promise<ToolCall[] | string> {
  const { plant, catchUp } = parts;
  if (by !== undefined) await catchUp([point], run.signal);
  const from = plant.value(point.name);
  if (by !== undefined && typeof from !== "number") return `${plant.describe(point.name)} ${say.nothingChanged}`;
  const value = by === undefined ? to : movedBy(point, Number(from), by);
  if (value === undefined) return say.whatValue(point.label, describeAllowed(point, say));
  return [{ name: "write_point", arguments: { point: point.name, value } }];
}
