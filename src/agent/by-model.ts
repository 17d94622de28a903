import type { AlarmView } from "../automation/alarms/alarm.ts";
import { localTime } from "../base/clock.ts";
import { type Action, hasRole } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import { clip, oneLine, printable } from "../base/text.ts";
import type { Turn } from "../memory/transcripts.ts";
import type { Model } from "../models/model.ts";
import type { Models } from "../models/models.ts";
import type { Completion, Message, ModelRequest, ToolCall, ToolSpec } from "../models/provider.ts";
import { estimateTokens } from "../models/tokens.ts";
import type { Plant } from "../plant/plant.ts";
import type { Point } from "../plant/point.ts";
import type { Tool } from "../skills/load.ts";
import { describeAlarm } from "./answers.ts";
import { PLAN_TOOL } from "./drafts.ts";
import { answerGrammar, replyGrammar } from "./grammar.ts";
import type { Names } from "./language/names.ts";
import { converse, type ModelReply } from "./loop.ts";
import type { Intent } from "./mandate.ts";
import type { Offer } from "./offer.ts";
import type { AgentParts } from "./parts.ts";
import { asData, buildPrompt, type Exchange, type PromptParts, toolLine, valueLine, versionOf } from "./prompt.ts";
import { type Facts, falseClaim } from "./reply/claims.ts";
import { type Grounds, ungrounded } from "./reply/grounds.ts";
import { parseReply, type Reply } from "./reply/parse.ts";
import { AnswerStream } from "./reply/stream.ts";
import { Route } from "./route.ts";
import type { Run } from "./run.ts";
import { mayUse, specOf } from "./toolbox.ts";

/** A site with no more points than this shows them all to a question that names none, which saves the model a step. */
const SMALL_SITE_POINTS = 12;
const MAX_SHOWN_ALARMS = 5;
/** An order that names no output is offered each of them, on a site with no more than this. */
const MAX_OFFERED_OUTPUTS = 24;

/** All that a model is given for one run. */
export interface ModelInput {
  run: Run;
  intent: Intent;
  names: Names;
  models: Models;
  fixed: Message;
  history: readonly Turn[];
  offer: Offer;
  recalled: readonly string[];
}

/** Has the model work on a request, and gives its words. */
export function byModel(input: ModelInput, parts: AgentParts, services: Services): Promise<string> {
  const { run, intent, models } = input;
  const { toolbox, settings } = parts;
  const route = new Route(models, intent.complex, run);
  const modelTurn = new ModelTurn(input, route, parts, services);
  return converse({
    maxSteps: settings.max_iterations,
    say: services.say,
    signal: run.signal,
    think: (steps, isLast) => modelTurn.think(steps, isLast),
    act: (call) => toolbox.use(run, call),
    hasEffect: (tool) => toolbox.hasEffect(tool),
    isLong: (tool) => toolbox.isLong(tool),
    isFinal: (action) => (run.background?.endsOnSuccess && !action.error) || toolbox.isFinal(action),
    identity: (call) => toolbox.identity(call),
    subject: (call) => toolbox.subject(call),
    escalate: () => route.handOver("unsure"),
  });
}

/** One turn of the model: build its prompt, stream its reply, and check what it says. */
class ModelTurn {
  /** The points whose values the prompt shows. */
  private readonly shown: readonly Point[];
  private hasReminded = false;

  constructor(
    private readonly input: ModelInput,
    private readonly route: Route,
    private readonly parts: AgentParts,
    private readonly services: Services,
  ) {
    this.shown = pointsToShow(input.intent, this.activeAlarms(), parts.plant);
  }

  async think(steps: readonly Exchange[], isLast: boolean): Promise<ModelReply> {
    const { run } = this.input;
    const facts = this.facts();
    const prompt = await this.prompt(steps);
    return await this.route.attempt(async (model) => {
      const stream = new AnswerStream(
        run.show.bind(run),
        (text) => !falseClaim(text, facts) && !ungrounded(text, facts),
      );
      try {
        const completion = await this.complete(model, this.request(model, prompt, isLast), stream);
        const reply = this.checked(parseReply(completion, this.parts.toolbox.names), facts);
        if (reply.kind === "invalid") run.note("rejected", { error: reply.error });
        if (reply.kind !== "answer") stream.retract();
        return { ...reply, raw: rawText(completion), original: completion.original };
      } catch (error) {
        stream.retract();
        throw error;
      }
    });
  }

  /** With the time and the live values as they are now: a step may come minutes after the last. */
  private async prompt(steps: readonly Exchange[]): Promise<PromptParts> {
    const { run, fixed, history, offer, recalled } = this.input;
    const { plant, site } = this.parts;
    await this.parts.catchUp(this.shown, run.signal);
    const facts = [
      ...recalled.map((line) => `Remembered ${line}`),
      ...offer.tools.map(specOf).map((tool) => `Tool ${toolLine(tool)}`),
      ...offer.advice,
      ...this.activeAlarms().map((alarm) => `Active alarm: ${describeAlarm(alarm)}`),
    ];
    const values = this.shown.map((point) => valueLine(point, plant.reading(point.name)));
    const context = [...values, ...facts.map((line) => oneLine(asData(line)))];
    const time = localTime(this.services.clock.now(), site.timezone);
    return { fixed, history, request: run.request, time, context, steps };
  }

  private activeAlarms(): AlarmView[] {
    return (this.parts.alarms() ?? []).filter(({ active }) => active).slice(0, MAX_SHOWN_ALARMS);
  }

  private async complete(model: Model, request: ModelRequest, stream: AnswerStream): Promise<Completion> {
    const { run, fixed } = this.input;
    const startedMs = run.elapsedMs();
    let firstTokenMs: number | undefined;
    const heard = (text: string) => {
      firstTokenMs ??= run.elapsedMs() - startedMs;
      stream.add(text);
    };
    const completion = await model[run.background ? "completeWhenFree" : "complete"](request, {
      signal: run.signal,
      heard,
    });
    run.note("model", {
      model: model.name,
      prompt_version: versionOf(fixed),
      prompt_tokens: completion.promptTokens,
      output_tokens: completion.outputTokens,
      first_token_ms: firstTokenMs,
      prompt_ms: completion.promptMs,
      output_ms: completion.outputMs,
      took_ms: run.elapsedMs() - startedMs,
      raw: rawText(completion),
    });
    return completion;
  }

  private request(model: Model, prompt: PromptParts, isLast: boolean): ModelRequest {
    const { run, intent } = this.input;
    const offered = this.input.offer.tools;
    const { toolbox } = this.parts;
    const mayWrite = intent.risk !== "none" && hasRole(run.caller, "operator");
    const usable = (tools: readonly Tool[]) =>
      tools.filter(({ name, risk }) => (mayWrite || risk === "none") && mayUse(run, name)).map(specOf);
    const tools = model.takesTools ? usable([...toolbox.basics, ...offered]) : [];
    // One that was refused may still be called with its arguments mended.
    const unused = offered.filter(
      ({ name }) => !run.actions.some(({ tool, status }) => tool === name && status !== "refused"),
    );
    const room = model.promptRoom - (model.takesTools ? estimateTokens(JSON.stringify(tools)) : 0);
    const messages = buildPrompt(prompt, room, this.services.say);
    const { looksOnce, answers } = run.background ?? {};
    const mustAnswer = isLast || answers || (looksOnce && prompt.steps.length > 0);
    return { messages, tools, format: mustAnswer ? answerGrammar(answers) : this.grammar(mayWrite, usable(unused)) };
  }

  /** Offers only what is still worth doing, since a small model does whatever it is offered. */
  private grammar(mayWrite: boolean, others: readonly ToolSpec[]): object {
    const { run, intent } = this.input;
    const { shown } = this;
    const drafting = others.filter(({ name }) => this.parts.toolbox.isDraft(name));
    const { mandate, kind, complex } = intent;
    // A plan is steered as a single write is: not towards outputs that the words don't single out.
    const isGuesswork = drafting.some(({ name }) => name === PLAN_TOOL.name) && mandate?.named.length === 0;
    if (isGuesswork) return answerGrammar();
    if (drafting.length > 0) return replyGrammar([], [], undefined, drafting);
    const touched = new Set(run.actions.map((action) => action.arguments.point));
    const tried = new Set(this.parts.toolbox.effects(run).map((action) => action.arguments.point));
    const canWrite = mayWrite && this.parts.toolbox.hasEffect("write_point") && mayUse(run, "write_point");
    const { points } = this.parts.plant;
    const allowed = (some: readonly Point[]) =>
      some.filter((point) => canWrite && point.write && mandate?.allows(point)).slice(0, MAX_OFFERED_OUTPUTS + 1);
    const named = allowed(mandate?.named ?? []);
    const open =
      kind === "command" ? [shown, points.filter(({ write }) => write).slice(0, MAX_OFFERED_OUTPUTS + 1)] : [];
    const candidates =
      [named, ...open.map(allowed)].find(({ length }) => length > 0 && length <= MAX_OFFERED_OUTPUTS) ?? [];
    // Left nothing else to do, a small model reads some other point, and reports that.
    const mayLookAround = mayUse(run, "read_point") && (intent.isGeneral || complex);
    const unread = mayLookAround ? points.filter((point) => !shown.includes(point) && !touched.has(point.name)) : [];
    const untried = !complex && tried.size > 0 ? [] : candidates.filter(({ name }) => !tried.has(name));
    return replyGrammar(unread, untried, (point) => mandate?.goal(point), others);
  }

  private checked(reply: Reply, facts: Facts & Grounds): Reply {
    if (reply.kind === "invalid") return reply;
    if (reply.kind === "call") {
      const { run, intent, offer } = this.input;
      const { toolbox } = this.parts;
      const calls = [reply.call, ...reply.others].filter(({ name }) => toolbox.hasEffect(name));
      const distinct = (keyOf: (call: ToolCall) => string) => new Set(calls.map(keyOf)).size;
      if (distinct((call) => toolbox.identity(call)) > distinct((call) => toolbox.subject(call)))
        return { kind: "invalid", error: "Its calls contradict each other, so none was run" };
      const error = toolbox.objection(run, reply.call, intent, offer.tools);
      return error ? { kind: "invalid", error } : reply;
    }
    const text = printable(reply.text);
    const claim = falseClaim(text, facts);
    const error = claim
      ? `No tool result bears out "${clip(claim.trim(), 120)}"`
      : (ungrounded(text, facts) ?? this.unreached());
    return error ? { kind: "invalid", error } : { kind: "answer", text };
  }

  /** Said once: an order that states its value hasn't even been tried. */
  private unreached(): string | undefined {
    const { run, intent } = this.input;
    const tried = this.parts.toolbox.effects(run).map((action) => action.arguments.point);
    const { mandate } = intent;
    const left = mandate?.expected.find(
      (point) => mandate.goal(point) !== undefined && mandate.allows(point) && !tried.includes(point.name),
    );
    if (
      !left ||
      mandate?.isConditional ||
      this.hasReminded ||
      intent.risk === "none" ||
      !hasRole(run.caller, "operator")
    )
      return undefined;
    this.hasReminded = true;
    return `${left.name} hasn't been changed. If that was asked for, call write_point`;
  }

  private facts(): Facts & Grounds {
    const { run, intent, names, history, offer, recalled } = this.input;
    const { plant, toolbox } = this.parts;
    const effects = toolbox.effects(run);
    const changeAsked = intent.kind !== "question";
    // "Did you set it?" may be answered from earlier turns. A new request to set it may not.
    const earlier = changeAsked ? [] : history.flatMap((turn) => turn.written);
    const subjectOf = (action: Action) => toolbox.subject({ name: action.tool, arguments: action.arguments });
    const done = new Set(effects.filter(({ status }) => status === "done").map(subjectOf));
    const touched = [...effects.map((action) => action.arguments.point), ...(history.at(-1)?.points ?? [])];
    const related = [...intent.targets, ...touched.flatMap((name) => plant.find(String(name)) ?? [])];
    return {
      lexicon: plant.lexicon,
      changeAsked,
      names,
      isStopped: this.parts.stop() !== undefined,
      related: intent.isGeneral || recalled.length + offer.advice.length > 0 ? undefined : related,
      told: [
        ...[run.request, ...recalled, ...offer.advice].map((text) => ({ text })),
        ...[...history.flatMap(({ actions }) => actions), ...run.actions].map(
          ({ message: text, arguments: { point } }) => ({ text, point }),
        ),
      ],
      targets: intent.targets,
      written: new Map([...earlier, ...toolbox.written(run)]),
      anyDone: earlier.length > 0 || done.size > 0,
      anyUndone: effects.some((action) => !done.has(subjectOf(action))),
      live: (name) => plant.value(name),
    };
  }
}

function rawText({ text, calls }: Completion): string {
  return text + calls.map((call) => JSON.stringify(call)).join("\n");
}

function pointsToShow(
  { kind, targets, complex, isGeneral }: Intent,
  alarms: readonly AlarmView[],
  plant: Plant,
): Point[] {
  if (kind === "command" && !complex && targets.some((point) => point.write)) return targets;
  const others =
    plant.points.length <= SMALL_SITE_POINTS && (targets.length === 0 || complex || isGeneral)
      ? plant.points
      : alarms.flatMap(({ point }) => plant.find(point ?? "") ?? []);
  return [...new Set([...targets, ...others])];
}
