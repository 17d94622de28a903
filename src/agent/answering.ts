// One request from its words to its reply: parse it, decide who answers, and have them do it.
import { zoned } from "../base/calendar.ts";
import { Failure, messageOf } from "../base/errors.ts";
import type { Services } from "../base/services.ts";
import { atMost } from "../base/waiting.ts";
import type { Conversation } from "../memory/conversations.ts";
import type { Hit } from "../memory/recall.ts";
import { termsIn } from "../memory/terms.ts";
import { memoryLine } from "../memory/tools.ts";
import type { Message } from "../models/provider.ts";
import type { Point, Value } from "../plant/point.ts";
import { type Acting, byCode, choicesOf, valuesOf } from "./by-code.ts";
import { chosenAmong } from "./chooser.ts";
import { type ForLoop, forLoop } from "./interpretation.ts";
import { hasGoal } from "./language/goals.ts";
import type { Names } from "./language/names.ts";
import { parse } from "./language/parse.ts";
import type { Parse, Reading, Topic } from "./language/reading.ts";
import type { AgentParts } from "./parts.ts";
import { rememberedMessages } from "./prompt.ts";
import { MODEL_FAILURES } from "./route.ts";
import { thought } from "./thought.ts";
import type { Thread } from "./threads.ts";

const MAX_LISTED = 4;
const RECALL_WAIT_MS = 4000;

/** A request in its conversation. */
export interface Turn {
  /** This turn's, which has its run. It is filled in with what the turn leaves open. */
  thread: Thread;
  before: Thread | undefined;
  conversation: Conversation;
  isNamed: boolean;
  /** What it means, if that is known already: a choice by its number, or a mention of the stop. */
  given: Reading[] | undefined;
  names: Names;
  fixed(): Promise<Message>;
}

export class Answering {
  private readonly startedMs: number;
  private readonly last: Topic;
  private readonly parsed: Parse;
  private readonly acting: Acting;
  private recalled: Promise<Hit[]> | undefined;

  constructor(
    private readonly turn: Turn,
    private readonly parts: AgentParts,
    private readonly services: Services,
  ) {
    const { thread, names, conversation } = turn;
    this.startedMs = services.clock.now();
    this.last = this.lastTopic();
    this.parsed = this.parse();
    const { targets } = this.parsed;
    this.acting = { run: thread.run, names, say: services.say, parts, history: conversation.turns, targets };
  }

  /** Whatever the model says or fails to, the reply ends with what the gate did. */
  async finish(): Promise<void> {
    const { parsed, parts, turn } = this;
    const { run, say } = this.acting;
    parsed.needsJudgement ||= await this.asksForMemory();
    const loop = turn.given ? undefined : await forLoop(run, parsed, parts);
    this.noteIntent(loop);
    const [best] = parsed.readings;
    const mayWrite = run.background?.risk || (loop && loop.intent.risk !== "none");
    if (run.background && best?.kind === "refusal" && !mayWrite) throw new Failure("invalid_arguments", best.why(say));
    turn.thread.topic = parsed.topic;
    const words = loop ? await this.byLoop(loop) : await this.byReadings(await this.ranked());
    // A model may only have repeated the report.
    const report = parts.toolbox.report(run);
    run.finish([report.includes(words) ? "" : words, ...report, run.afterword].filter(Boolean).join("\n"));
    this.keep(words, loop);
  }

  /** After a restart, only the transcript tells what "it" is. */
  private lastTopic(): Topic {
    const { before, conversation } = this.turn;
    const find = (name: string) => this.parts.plant.find(name) ?? [];
    if (!before) return { points: (conversation.turns.at(-1)?.points ?? []).flatMap(find).slice(0, 1) };
    const previous = before.run.previous.flatMap(([name, value]) =>
      [find(name)].flat().map((point): [Point, Value] => [point, value]),
    );
    return { ...before.topic, previous };
  }

  private parse(): Parse {
    const { plant, site, alarms, peers } = this.parts;
    const { thread, names, given } = this.turn;
    const parsed = parse(thread.run.request, {
      names,
      last: this.last,
      now: zoned(this.startedMs, site.timezone).toPlainDateTime(),
      value: ({ name }) => plant.value(name),
      ringing: () => (alarms() ?? []).filter((alarm) => alarm.active || !alarm.acknowledged).map(({ name }) => name),
      peers: peers().map(({ name }) => name),
    });
    return given ? { ...parsed, readings: given, needsJudgement: false } : parsed;
  }

  /** "Where are the compressor's spare belts?" names a point, and asks for what is remembered. */
  private async asksForMemory(): Promise<boolean> {
    const [best] = this.parsed.readings;
    if (best?.kind !== "read" || best.isSure) return false;
    const asked = termsIn(best.unaccounted.join(/\p{sc=Han}/u.test(this.acting.run.request) ? "" : " "));
    return (await this.recall()).some(({ text }) => termsIn(text).some((term) => asked.includes(term)));
  }

  private recall(): Promise<Hit[]> {
    this.recalled ??= this.search();
    return this.recalled;
  }

  /** A memory that is slow or broken keeps no request from its answer. */
  private async search(): Promise<Hit[]> {
    const { run } = this.acting;
    const { recall, settings } = this.parts.siteMemory;
    if (run.background?.risk) return [];
    const search = recall.relevant(run.request, settings.top_k, run);
    search.catch((error) => this.services.log.warn("memory.not_searched", { error: messageOf(error) }));
    const hits = (await atMost(this.services.clock, RECALL_WAIT_MS, search)) ?? [];
    if (hits.length > 0) run.note("recall", { memories: hits.map(({ id, score }) => ({ id, score })) });
    return hits;
  }

  private noteIntent(loop: ForLoop | undefined): void {
    const { readings, mood, targets, isComplex } = this.parsed;
    const [best] = readings;
    this.acting.run.note("intent", {
      kind: best?.kind ?? mood,
      value: best?.kind === "set" ? best.to : undefined,
      unaccounted: best?.unaccounted,
      targets: targets.map(({ name }) => name),
      confidence: confidenceIn(best),
      risk: loop?.intent.risk,
      complex: isComplex,
    });
  }

  private async ranked(): Promise<readonly Reading[]> {
    const { models } = this.parts;
    const { readings } = this.parsed;
    if (!models || this.turn.given) return readings;
    return await chosenAmong(readings, models.primary, this.turn.fixed, this.acting);
  }

  private byReadings(readings: readonly Reading[]): Promise<string> {
    const { thread, given } = this.turn;
    const [first] = readings;
    thread.run.note("route", { route: "matcher", why: first?.isSure ? "a plain request" : "the likeliest reading" });
    thread.choices = choicesOf(readings);
    // A choice by its number leaves the words of the order in the turn before.
    const topic = given ? this.last : this.parsed.topic;
    if (first?.kind === "set") thread.topic = { ...topic, isOpen: !hasGoal(first), points: [first.point] };
    return byCode(readings, this.acting);
  }

  private async byLoop(loop: ForLoop): Promise<string> {
    const { run } = this.acting;
    const hits = await this.recall();
    // Whatever the model would do for a person is read back.
    if (!run.background) run.readBack = "";
    try {
      return await thought(loop, hits, this.acting, this.turn.fixed, this.services);
    } catch (error) {
      const isUnreached = error instanceof Failure && ["no_model", ...MODEL_FAILURES].includes(error.code);
      if (!isUnreached || run.background || run.actions.length > 0) throw error;
      return await this.withoutModel(error, hits);
    }
  }

  /** The best that code and memory have. If that is nothing, the model's failure stands. */
  private async withoutModel(failure: Failure, hits: readonly Hit[]): Promise<string> {
    const { mood, readings, targets, boxes } = this.parsed;
    const { say } = this.services;
    const { site, models } = this.parts;
    if (mood === "question" && hits.length > 0) return say.recalled(hits.map((hit) => memoryLine(hit, site.timezone)));
    const [best] = readings;
    if (boxes.length > 0) throw failure;
    if (best && best.kind !== "read") return await this.byReadings(readings);
    const points = best?.points ?? targets;
    if (points.length === 0) throw failure;
    const values = await valuesOf(points.slice(0, MAX_LISTED), this.acting);
    const told = mood === "question" ? values : `${values} ${say.nothingChanged}`;
    return `${told}\n${models ? failure.message : say.restNeedsModel}`;
  }

  /** A program that polls with plain questions makes no conversation worth keeping. */
  private keep(words: string, loop: ForLoop | undefined): void {
    const { toolbox, siteMemory } = this.parts;
    const { run } = this.acting;
    const isWorthIt = this.turn.isNamed || loop !== undefined || toolbox.effects(run).length > 0;
    if (!(run.background ? run.background.keepsConversation : isWorthIt)) return;
    const { request, reply, actions } = run.summary;
    siteMemory.conversations.add(this.turn.conversation, {
      timeMs: this.startedMs,
      role: run.caller.role,
      request,
      reply,
      actions,
      messages: rememberedMessages(request, actions, this.services.redact(words || reply)),
      points: this.parsed.targets.map(({ name }) => name),
      skills: loop?.offer.skills ?? [],
      written: toolbox.written(run),
    });
  }
}

/** For the trace alone. */
function confidenceIn(reading: Reading | undefined): number {
  if (!reading) return 0;
  return reading.isSure ? 1 : Number((0.8 / (1 + Math.max(0, reading.cost))).toFixed(2));
}
