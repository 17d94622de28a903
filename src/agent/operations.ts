import * as z from "zod";
import { commandsOn, limitFlag } from "../base/command.ts";
import { Failure } from "../base/errors.ts";
import { type Call, hasRole } from "../base/operation.ts";
import { inSlices } from "../base/slices.ts";
import { howToDecide, listing, local, traceLine } from "../base/style.ts";
import { clip, oneLine, printable } from "../base/text.ts";
import type { Approvals } from "../safety/approvals.ts";
import type { Agent } from "./agent.ts";
import type { Words } from "./language/words.ts";
import type { Answer, Dispatch, RunSummary } from "./run.ts";
import { isVisible, type RunLog } from "./run-log.ts";

const MAX_REQUEST_CHARS = 4000;

const runId = () => z.strictObject({ run: z.string().min(1).max(64) });

/** A run that failed is an error, unless it used a tool first: the caller must still learn of that. */
function answerOf({ reply, run, actions, question, error }: RunSummary): Answer {
  if (error && actions.length === 0) throw new Failure(error.code, reply);
  return { reply, run, actions, question };
}

interface Parts {
  /** Throws when no run may start now. */
  agent(): Agent;
  runs: RunLog;
  service: { dispatch: Dispatch };
  config(): { site: { words: Words } };
  channels: { peers: readonly { name: string }[] };
  approvals: Approvals;
  /** Engages the emergency stop, and gives its report. */
  estop(reason: string, call: Call): Promise<string>;
}

const command = commandsOn<Parts>("agent");

export const agentCommands = [
  command({
    name: "ask",
    summary: "Ask or tell the agent something, in your own words",
    shell: { summary: "Ask or tell the agent something; - reads it from standard input" },
    operands: "TEXT…",
    flags: { conversation: { value: "NAME", help: "go on from the earlier turns of this name" } },
    examples: ['ask "rack 3 temperature?"', 'ask "give rack 2 more air, say 70" --conversation night --verbose'],
    input: () =>
      z.strictObject({
        text: z.string().trim().min(1),
        conversation: z.string().min(1).max(64).optional(),
        detach: z.boolean().optional(),
      }),
    role: "viewer",
    delegates: true,
    proposes: true,
    isSlow: true,
    timeoutMs: null,
    confirms: true,
    async run({ text, conversation, detach }, { agent, estop, service, config, channels, say }, call): Promise<Answer> {
      const { stopIn, mentionOf } = await import("./language/stop.ts");
      const stop = await inSlices(stopIn(text.slice(0, MAX_REQUEST_CHARS), config().site.words), { isUrgent: true });
      const box = stop === "engage" ? channels.peers.find(({ name }) => mentionOf(name, text))?.name : undefined;
      // "gw4: emergency stop" is not for this box. "Emergency stop, fire at gw4" may be.
      if (box && mentionOf(box, text)?.index === 0) throw new Failure("forbidden", say.peerStop(box));
      // It must work with the agent busy or gone, so it is no run of the agent's.
      if (stop === "engage" && !call.caller.via && call.caller.run === undefined) {
        const message = await estop(clip(text, 500), call);
        const reply = box ? `${message}\n${say.peerStop(box)}` : message;
        return { reply, run: "", actions: [{ tool: "estop", arguments: {}, status: "done", message }] };
      }
      if (text.length > MAX_REQUEST_CHARS) throw new Failure("too_large", say.tooLong(MAX_REQUEST_CHARS));
      const dispatch: Dispatch = (...given) => service.dispatch(...given);
      const signal = detach ? new AbortController().signal : call.signal;
      return answerOf(await agent().ask({ text, conversation, stop, dispatch }, { ...call, signal }));
    },
    returns:
      "`{reply, run, actions: [{tool, arguments, status, approval?, message, error?}], question?}`. With `detach`, the run goes on if the caller goes away.",
    print: answerView,
  }),
  command({
    name: "runs",
    summary: "List the latest runs",
    flags: limitFlag(),
    examples: ["runs --limit 5"],
    input: () => z.strictObject({ limit: z.int().min(1).max(500).default(20) }),
    role: "viewer",
    run: ({ limit }, { runs }, { caller }) => runs.latest(limit, caller),
    returns:
      "`[{run, status, request, reply, actions, who, channel, role, started}]`, newest first, of those that [you may see](security.md#who-sees-what-was-said)",
    print: (runs, paint) =>
      listing("No runs yet.", ["RUN", "STATUS", "STARTED", "REQUEST", "REPLY"], paint, runs, (run) => ({
        cells: [run.run, run.status, local(run.started), clip(run.request, 40), clip(run.reply, 60)],
      })),
  }),
  command({
    name: "runs-wait",
    summary: "Wait until a run ends or needs a confirmation, and give its reply",
    operands: "RUN",
    examples: ["runs wait r-5a6b7c8d"],
    input: runId,
    role: "viewer",
    needsDaemon: true,
    isSlow: true,
    timeoutMs: null,
    async run({ run: id }, { runs, approvals }, call) {
      const run = runs.active.get(id);
      if (!run || !isVisible(run.summary, call.caller)) return answerOf(await runs.trace(id, call.caller));
      const needsPerson = run.actions.some(({ approval }) => approval && approvals.isWaiting(approval));
      return answerOf(needsPerson ? run.summary : await run.follow(call, call.signal));
    },
    returns: "As `ask`, once the run ends or needs another confirmation",
    print: answerView,
  }),
  command({
    name: "cancel",
    summary: "Stop a run, and withdraw what it waits to have confirmed",
    operands: "RUN",
    examples: ["cancel r-5a6b7c8d"],
    input: runId,
    role: "viewer",
    delegates: true,
    needsDaemon: true,
    async run({ run: id }, { runs, say }, { caller, signal }): Promise<RunSummary> {
      const run = runs.active.get(id);
      if (!run) throw new Failure("not_found", say.notRunning(clip(id, 40)));
      const sees = isVisible(run.summary, caller);
      if (!sees && !hasRole(caller, "operator")) {
        throw new Failure("forbidden", say.forbidden("cancel", "operator", caller.role));
      }
      const stopped = run.follow({}, signal);
      run.cancel(new Failure("cancelled", say.cancelled));
      const summary = await stopped;
      return sees ? summary : { ...summary, request: "", reply: say.cancelled, actions: [], error: undefined };
    },
    returns: "The run. It is for an operator, or whoever asked.",
    print: ({ reply }) => printable(reply),
  }),
  command({
    name: "trace",
    summary: "Show each step of a run",
    operands: "RUN",
    examples: ["trace r-5a6b7c8d"],
    input: runId,
    role: "viewer",
    run: ({ run }, { runs }, { caller }) => runs.trace(run, caller),
    returns: "The run, with its [`steps`](agent.md#trace)",
    print: ({ run, status, who, started, request, steps }) =>
      [oneLine(`${run} (${status}), asked by ${who} at ${local(started)}: ${request}`), ...steps.map(traceLine)].join(
        "\n",
      ),
  }),
];

function answerView({ reply, actions }: Answer): string {
  const waiting = actions.find(({ status }) => status === "pending");
  return printable(reply) + (waiting ? howToDecide(waiting.approval) : "");
}
