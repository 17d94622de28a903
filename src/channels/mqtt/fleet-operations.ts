import * as z from "zod";
import { version } from "../../../package.json";

import { type Commands, commandsOn, type ExitState, type Typed } from "../../base/command.ts";
import { type Envelope, Failure, failed } from "../../base/errors.ts";
import { givenName } from "../../base/name.ts";
import {
  type Action,
  type Call,
  failedAction,
  operation,
  type Rollout,
  rolloutFor,
  STATUSES,
} from "../../base/operation.ts";
import type { Services } from "../../base/services.ts";
import { listing, type Paint } from "../../base/style.ts";
import { clip, isRecord, oneLine, printable } from "../../base/text.ts";
import { scalar } from "../../config/fields.ts";
import { pointName } from "../../plant/operations.ts";
import { formatValue } from "../../plant/values.ts";
import type { Audit } from "../../safety/audit.ts";
import type { Skill } from "../../skills/load.ts";
import { argumentsOf, checkOperands, findIn, flagsOf, spoken, takeName, unknown } from "../console/syntax.ts";
import type { Service } from "../session.ts";
import type { Fleet } from "./fleet.ts";

const WAIT_MS = { listing: 3000, command: 15_000, slow: 5 * 60_000 };
/** An agent may ask a second, and that one a third. */
const MAX_HOPS = 2;

interface BoxView {
  box: string;
  site: string | null;
  online: boolean;
  version: string;
  /** The hash of its config. */
  config: string;
  /** Null where the box gave no answer. */
  stopped: boolean | null;
  alarms: { name: string; severity: string }[] | null;
  error?: string;
}

type FleetResult = BoxView[] | ({ box: string; command: string } & Envelope)[];

export interface FleetParts {
  /** Throws if there is none to reach. */
  fleet(): Fleet;
  service: Service;
  audit: Audit;
}

const peerStatus = () =>
  z.object({
    site: z.string().nullable(),
    stop: z.unknown(),
    config: z.object({ hash: z.string().max(200).optional() }).optional(),
    alarms: z.array(z.object({ name: z.string(), severity: z.string(), active: z.boolean() })),
  });

const command = commandsOn<FleetParts>("access");

export const fleetCommands = [
  command({
    name: "fleet",
    summary: "List the boxes on the broker, or send a command to some of them",
    operands: "[BOXES] [COMMAND…]",
    forwards: true,
    examples: ["fleet", "fleet gw2 read rack3_temp", "fleet gw2,gw3 shelve rack3_hot --for 1h", "fleet all estop"],
    arguments: fleetArguments,
    input: () =>
      z
        .strictObject({
          boxes: z.union([z.literal("all"), z.array(givenName()).min(1).max(256)]).optional(),
          command: z
            .string()
            .regex(/^(?!fleet$)[a-z][a-z-]{0,39}$/, "must be a command other than fleet")
            .optional(),
          arguments: z.record(z.string(), z.unknown()).default({}),
        })
        .refine(({ boxes, command }) => boxes || !command, "needs boxes: a list of names, or all"),
    role: "viewer",
    delegates: true,
    timeoutMs: null,
    needsDaemon: true,
    async run({ boxes = "all", command, arguments: given }, parts, call): Promise<FleetResult> {
      const fleet = parts.fleet();
      // A slip in one name sends nothing to the others, unless it is a stop.
      const names = boxes === "all" ? [fleet.name, ...fleet.peers().map(({ name }) => name)] : [...new Set(boxes)];
      if (command !== "estop") for (const name of names) if (name !== fleet.name) fleet.peer(name);
      const problem = boxes === "all" ? fleet.problem : undefined;
      if (!command && problem && names.length === 1) throw new Failure("broker_unavailable", problem);
      if (!command) return await Promise.all(names.map((box) => viewOf(parts, box, call)));
      const limitMs = waitMsFor(command, parts.service);
      const sendTo = async (box: string) => {
        if (box !== fleet.name) fleet.peer(box);
        return await send(parts, box, command, given, call, limitMs);
      };
      const results = await Promise.all(
        names.map(async (box) => ({ box, command, ...(await sendTo(box).catch(failed)) })),
      );
      return problem
        ? [...results, { box: "*", command, ...failed(new Failure("broker_unavailable", problem)) }]
        : results;
    },
    returns:
      "[The boxes](fleet.md): `[{box, site, online, version, config, stopped, alarms}]`; with a command, `[{box, command, ok, result or error}]`",
    print: fleetView,
    standing: worstStanding,
  }),
];

function waitMsFor(command: string, { definitions }: Service): number {
  return findIn(definitions, command)?.isSlow ? WAIT_MS.slow : WAIT_MS.command;
}

async function send(parts: FleetParts, box: string, command: string, given: object, call: Call, limitMs: number) {
  const { service, audit } = parts;
  const fleet = parts.fleet();
  if (box === fleet.name) return await service.dispatch(command, given, call);
  const hasEffect = !service.onlyLooks(command);
  const reply = await fleet.send(box, command, given, call, { limitMs, hasEffect });
  const { status = "done", error } = reply.ok
    ? {}
    : failedAction(command, {}, new Failure(reply.error.code, reply.error.message));
  if (hasEffect)
    await audit.note({ ...call.caller, operation: "fleet", arguments: { box, command }, status, ...error });
  return reply;
}

async function viewOf(parts: FleetParts, box: string, call: Call): Promise<BoxView> {
  const fleet = parts.fleet();
  const known = box === fleet.name ? { site: null, online: true, version, config: "" } : fleet.peer(box);
  const reply = await send(parts, box, "status", {}, call, WAIT_MS.listing);
  const status = reply.ok ? peerStatus().safeParse(reply.result).data : undefined;
  return {
    box,
    site: status?.site ?? known.site,
    online: known.online,
    version: known.version,
    config: status?.config?.hash ?? known.config,
    stopped: status ? Boolean(status.stop) : null,
    alarms: status?.alarms.flatMap(({ name, severity, active }) => (active ? { name, severity } : [])) ?? null,
    error: reply.ok ? undefined : reply.error.message,
  };
}

function fleetArguments({ operands: [names, ...words], flags }: Typed, commands: Commands): object {
  const boxes = names === "all" ? names : names?.split(",");
  if (words.length === 0) return { boxes };
  const { name, operands } = takeName(words, (known) => Object.hasOwn(commands, known));
  const sent = findIn(commands, name);
  if (!sent) throw unknown("command", name, Object.keys(commands));
  const own = flagsOf(sent, commands);
  const stray = Object.keys(flagsOf({ forwards: true }, commands)).find((flag) => flag in flags && !(flag in own));
  if (stray) throw new Failure("usage", `${spoken(name)} has no option --${stray}.`);
  checkOperands(`fleet BOXES ${spoken(name)}`, sent, operands);
  return { boxes, command: name, arguments: argumentsOf(sent, { operands, flags }, commands) };
}

function worstStanding(result: FleetResult, commands: Commands): ExitState {
  const standings = result.map((one) => {
    if (!("command" in one)) return "done";
    if (!one.ok) return "failed";
    return isRecord(one.result) ? findIn(commands, one.command)?.standing?.(one.result, commands) : "done";
  });
  if (standings.includes("failed")) return "failed";
  return standings.includes("waits") ? "waits" : "done";
}

/** A peer's result is shown as its command's own, if it has that shape. */
function fleetView(result: FleetResult, paint: Paint, commands: Commands): string {
  const shown = (command: string, given: unknown) => {
    try {
      const sent = findIn(commands, command);
      if (sent) return sent.print(given, (_, text) => text, commands);
    } catch {}
    return JSON.stringify(given) ?? "";
  };
  const sections = result.flatMap((one) => {
    if (!("command" in one)) return [];
    const text = printable(one.ok ? shown(one.command, one.result) : one.error.message);
    const decided = text.replaceAll(/`hermes-edge (?=approve|deny)/g, () => `\`hermes-edge fleet ${one.box} `);
    return `${paint(one.ok ? "bold" : "red", `${oneLine(one.box)}:`)}${decided.includes("\n") ? "\n" : " "}${printable(decided)}`;
  });
  if (sections.length > 0) return sections.join("\n");
  const boxes = result.flatMap((one) => ("command" in one ? [] : one));
  return listing(
    "",
    ["BOX", "SITE", "VERSION", "CONFIG", "STATE", "ACTIVE ALARMS"],
    paint,
    boxes,
    ({ box, site, version, config, online, stopped, alarms }) => ({
      cells: [
        box,
        site ?? "",
        version,
        config,
        !online ? "OFFLINE" : stopped === null ? "NO ANSWER" : stopped ? "STOPPED" : "online",
        alarms ? clip(alarms.map(({ name }) => name).join(", "), 200) || "none" : "unknown",
      ],
      tone: stopped === false && alarms?.length === 0 ? undefined : "red",
    }),
  );
}

/** The agent's way to other boxes. There, it is an agent too, and has the lower of the two roles. */
export function fleetSkill({ fleet: reach, service, audit }: FleetParts, rollout: Rollout, { say }: Services): Skill {
  const exchange = async <T>(
    box: string,
    command: string,
    given: object,
    call: Call,
    schema: z.ZodType<T>,
  ): Promise<T> => {
    const fleet = reach();
    const via = [...(call.caller.via ?? []), fleet.name];
    if (command === "ask" && (via.includes(box) || via.length > MAX_HOPS))
      throw new Failure("forbidden", say.peerCircle([...via, box]));
    fleet.peer(box);
    const wait = {
      limitMs: waitMsFor(command, service),
      hasEffect: command === "ask" && call.caller.role !== "viewer",
    };
    const reply = await fleet.send(box, command, given, { ...call, caller: { ...call.caller, via } }, wait);
    if (!reply.ok) throw new Failure(reply.error.code, `${box}: ${clip(reply.error.message, 600)}`);
    const { data } = schema.safeParse(reply.result);
    if (data === undefined) throw new Failure("peer_unavailable", say.peerUnavailable(box, say.peerCauses.unreadable));
    return data;
  };
  const peerReadings = z.tuple([
    z.object({ value: scalar.nullable(), unit: z.string().nullable(), quality: z.string() }),
  ]);
  const peerAnswer = z.object({
    reply: z.string(),
    actions: z.array(z.object({ tool: z.string(), status: z.enum(STATUSES), approval: z.string().optional() })),
  });
  const request = z.strictObject({ box: givenName(), text: z.string().trim().min(1).max(2000) });
  const ask = async ({ box, text }: z.output<typeof request>, call: Call) => {
    const { isStopRequest } = await import("../../agent/language/stop.ts");
    if (isStopRequest(text)) throw new Failure("forbidden", say.peerStop(box));
    return await exchange(box, "ask", { text }, call, peerAnswer);
  };
  const order = async (given: z.output<typeof request>, call: Call): Promise<Action> => {
    const { box, text } = given;
    const action = { tool: "peer_order", arguments: given };
    const strictest = rolloutFor(call.caller, rollout);
    if (strictest === "shadow") return { ...action, status: "shadowed", message: say.shadowed(say.telling(box, text)) };
    const { reply, actions } = await ask(given, { ...call, caller: { ...call.caller, rollout: strictest } });
    const effects = actions.filter(
      ({ tool, status }) => status !== "done" || !/read|history|health|peer_ask/.test(tool),
    );
    const { status, approval } = effects.find((one) => one.status !== "done") ??
      effects[0] ?? { status: "refused" as const };
    const decide = status === "pending" && approval ? ` ${say.peerDecide(box, clip(approval, 40))}` : "";
    return { ...action, status, message: `${box}: ${clip(reply, 2000)}${decide}` };
  };
  const tools = [
    operation({
      name: "peer_read",
      description: "Get the value of another box's point.",
      input: z.strictObject({ box: givenName(), point: pointName }),
      role: "viewer",
      async run(given, call): Promise<Action> {
        const { box, point } = given;
        const [reading] = await exchange(box, "read", { points: [point] }, call, peerReadings);
        if (reading.quality !== "good") throw new Failure("bad_reading", `${box}: ${say.badReading(point, "")}`.trim());
        const message = `${box}: ${say.reading(point, formatValue(reading.value, reading.unit, say))}`;
        return { tool: "peer_read", arguments: given, status: "done", message, result: reading };
      },
    }),
    operation({
      name: "peer_ask",
      description: "Put a question to another box's agent.",
      input: request,
      role: "viewer",
      timeoutMs: null,
      async run(given, call): Promise<Action> {
        const { reply } = await ask(given, { ...call, caller: { ...call.caller, role: "viewer" } });
        return { tool: "peer_ask", arguments: given, status: "done", message: `${given.box}: ${clip(reply, 2000)}` };
      },
    }),
    operation({
      name: "peer_order",
      description: "Ask another box's agent to change something there.",
      input: request,
      role: "operator",
      risk: "low",
      actuates: true,
      timeoutMs: null,
      async run(given, call): Promise<Action> {
        const action = await order(given, call).catch((error) => failedAction("peer_order", given, error));
        const { status, message, error } = action;
        await audit.note({
          ...call.caller,
          operation: "peer_order",
          arguments: given,
          status,
          message,
          code: error?.code,
        });
        return action;
      },
    }),
  ];
  return {
    name: "fleet",
    description: "Reach the other boxes on the broker.",
    body: "The values above are this box's own. For another box's, call peer_read or peer_ask.",
    keywords: ["fleet"],
    tools,
  };
}
