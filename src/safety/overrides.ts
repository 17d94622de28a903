// How a person takes over: the emergency stop, and manual.

import * as z from "zod";
import { commandsOn } from "../base/command.ts";
import { Failure } from "../base/errors.ts";
import { en, type Messages } from "../base/messages/en.ts";
import type { Caller } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import { local, messageView, type Paint, table, unsavedNote } from "../base/style.ts";
import { printable } from "../base/text.ts";
import { atMost } from "../base/waiting.ts";
import { duration } from "../config/fields.ts";
import { pointName } from "../plant/operations.ts";
import type { Plant } from "../plant/plant.ts";
import { isVirtual, type Point, type Value } from "../plant/point.ts";
import { formatValue } from "../plant/values.ts";
import type { Latch } from "../store/latch.ts";
import { checkRoleFor } from "./admission.ts";
import type { Gate, GateParts } from "./gate.ts";
import type { StopView } from "./stop.ts";

/** The reply waits this long for the outputs. Those that aren't safe by then are still being written. */
const STOP_WAIT_MS = 3000;

interface StopReport {
  stop: StopView | null;
  /** False if the file doesn't have it, so that a restart would undo it. */
  latched: boolean;
  /** `safe` is null for an output that has no safe value, and is left as it is. */
  outputs: { point: string; safe: Value | null; reached: boolean; error?: string }[];
  message: string;
}

interface Parts extends Pick<GateParts, "plant" | "claims" | "stop" | "manual"> {
  gate: Gate;
  outputs: Pick<GateParts["outputs"], "reconciler" | "isShadow">;
  lockouts: Latch;
}

const command = commandsOn<Parts>("outputs");

export const estopCommand = command({
  name: "estop",
  summary: "Make every output safe, and refuse all writes until an admin releases the stop",
  shell: { summary: "Emergency stop: make outputs safe, and refuse all writes" },
  operands: "[REASON…]",
  flags: { reason: { value: "TEXT", help: "a note for the audit" } },
  examples: ["estop", "estop smoke in the pump room"],
  arguments: ({ operands, flags }) => ({ reason: flags.reason ?? (operands.join(" ") || undefined) }),
  // No argument is wrong enough to keep it from acting.
  input: () => z.object({ reason: z.string().optional().catch(undefined) }).catch({}),
  role: "operator",
  risk: "low",
  timeoutMs: null,
  async run({ reason }, parts, { caller }): Promise<StopReport> {
    const { plant, stop, claims, outputs, clock, say } = parts;
    const recorded = stop.engage(caller, reason);
    let unsaved: string | undefined = "";
    const latching = stop.latch.whyUnsaved().then((why) => {
      unsaved = why;
    });
    const tries = outputsOf(plant)
      .filter(({ needsDaemon }) => claims.isEnforced || !needsDaemon)
      .map(({ name }) => outputs.reconciler(name)?.push());
    await atMost(clock, STOP_WAIT_MS, Promise.all([recorded, latching, ...tries]));
    const report = safetyOf(parts, say);
    const latched = unsaved === undefined;
    const unsafe = report.filter(({ reached }) => !reached).map(({ point }) => point);
    const message = [say.stopReport(unsafe), ...(latched ? [] : [say.latchNotSaved(unsaved)])].join(" ");
    return { stop: stop.engaged, latched, outputs: report, message };
  },
  returns: "`{stop, latched, outputs: [{point, safe, reached, error?}], message}`",
  print: stopView,
});

export const overrideCommands = [
  estopCommand,
  command({
    name: "estop-release",
    summary: "Release the emergency stop",
    role: "admin",
    byPerson: true,
    async run(_, { plant, gate, stop, say }, { caller, signal }): Promise<StopReport> {
      const wasEngaged = stop.engaged !== null;
      await gate.readGuards(undefined, signal);
      await stop.release(caller);
      const report = outputsOf(plant).map(({ name, write }) => ({
        point: name,
        safe: write?.safe ?? null,
        reached: plant.value(name) === write?.safe,
      }));
      const message = [wasEngaged ? say.stopReleased(caller.who) : say.notStopped, ...stop.problems()].join(" ");
      return { stop: stop.engaged, latched: stop.latch.problem === undefined, outputs: report, message };
    },
    returns: "As `estop`",
    print: messageView,
  }),
  command({
    name: "manual",
    summary: "Take a point from alarms, rules and the agent",
    operands: "POINT",
    flags: { for: { value: "TIME", help: "give it back after this long" } },
    examples: ["manual pump --for 1h"],
    input: () => z.strictObject({ point: pointName, for: duration("100ms", "21d").optional() }),
    role: "operator",
    byPerson: true,
    run({ point, for: forMs }, parts, { caller }) {
      checkOutput(point, caller, parts);
      parts.manual.take(point, caller, forMs);
      return manualState(point, parts);
    },
    returns: "The reading, with `manual`: `{who, since, until}`",
    print: ({ name, manual, unsaved }) =>
      printable(
        `${name} is in manual${manual?.until ? ` until ${local(manual.until)}` : `, until \`auto ${name}\``}.${unsavedNote(unsaved)}`,
      ),
  }),
  command({
    name: "auto",
    summary: "Give a point back to alarms, rules and the agent",
    operands: "POINT",
    examples: ["auto pump"],
    input: () => z.strictObject({ point: pointName }),
    role: "operator",
    byPerson: true,
    run({ point }, parts, { caller }) {
      checkOutput(point, caller, parts);
      parts.manual.release(point, caller);
      return manualState(point, parts);
    },
    returns: "The reading, with `manual`: null",
    print: ({ name, unsaved }) => printable(`${name} is in automatic.${unsavedNote(unsaved)}`),
  }),
];

/** How each output stands under the stop. One that was safe isn't known to be so once its device is silent. */
export function safetyOf(
  { plant, claims, outputs }: Pick<Parts, "plant" | "claims" | "outputs">,
  say: Messages,
): StopReport["outputs"] {
  return outputsOf(plant).map((point) => {
    const { name, write, needsDaemon } = point;
    const { isRight, problem = say.noAnswerYet } = outputs.reconciler(name) ?? {};
    const unsafe = (error: string) => ({ point: name, safe: write?.safe ?? null, reached: false, error });
    if (write?.safe === undefined) return unsafe(say.noSafeValue);
    if (outputs.isShadow && !isVirtual(point)) return unsafe(say.inShadow);
    if (!isRight) return unsafe(needsDaemon && !claims.isEnforced ? say.outputNeedsDaemon(name) : problem);
    const isSilent = write.verify && plant.readBack(name) === null;
    return isSilent ? unsafe(say.noAnswerYet) : { point: name, safe: write.safe, reached: true };
  });
}

/** A setpoint moves nothing by itself, so one with no safe value is no cause for concern. */
function outputsOf(plant: Plant): Point[] {
  return plant.points.filter(
    (point) => point.write && !point.beats && (!isVirtual(point) || point.write.safe !== undefined),
  );
}

function checkOutput(point: string, caller: Caller, { plant, say }: Parts & Services): void {
  if (!plant.point(point).write) throw new Failure("read_only", say.readOnly(point));
  checkRoleFor(plant.point(point), caller, say);
}

/** `unsaved` says why a change that is in force would not outlast a restart. */
async function manualState(point: string, { plant, manual, lockouts }: Parts) {
  return { ...plant.reading(point), manual: manual.view(point) ?? null, unsaved: await lockouts.whyUnsaved() };
}

function stopView({ outputs, message }: StopReport, paint: Paint): string {
  const rows = outputs.map(({ point, safe, reached, error = "" }) => ({
    cells: [point, safe === null ? "none" : formatValue(safe, undefined, en), reached ? "yes" : "NO", error],
    tone: reached ? undefined : ("red" as const),
  }));
  return [
    ...(rows.length > 0 ? [table(["OUTPUT", "SAFE VALUE", "REACHED", ""], rows, paint)] : []),
    printable(message),
  ].join("\n");
}
