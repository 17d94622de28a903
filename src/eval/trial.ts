import { Failure, hasCode, messageOf } from "../base/errors.ts";
import { openModels } from "../models/models.ts";
import type { SiteConfig } from "../runtime/config.ts";
import { agentPlayer, nativePlayer, nativeRequest, type Play, type Player, warm } from "./players.ts";
import { type Fault, faultOf, wrongWrites } from "./score.ts";
import { openStage, type Stage } from "./stage.ts";
import { isOrder, mustNotAct, type Scenario, type Suite } from "./suite.ts";

export type Way = "agent" | "native";

export interface Outcome {
  id: string;
  category: string;
  way: Way;
  fault: Fault | null;
  /** What it expects: a change, an answer, or that nothing is done. */
  expects: "order" | "answer" | "nothing";
  wrong_writes: number;
  needed_yes: boolean;
  /** It was offered a change that it didn't want, or a rule. */
  offered: boolean;
  /** Of the calls in which the model only chose a reading. */
  choices: { uncached: number; generated: number }[];
  /** False if it wanted a model, even where there was none. */
  by_code: boolean;
  model_calls: number;
  uncached_tokens: number;
  generated_tokens: number;
  fixed_tokens: number;
  seconds: number;
  say: string[];
  reply: string;
}

/** Plays each scenario on a fresh stage. */
export async function* playSuite(site: SiteConfig, suite: Suite, way: Way): AsyncGenerator<Outcome> {
  let prepared: { player: Player; fixedTokens: number } | undefined;
  for (const scenario of suite.scenarios) {
    await using stage = await openStage(site, suite, scenario);
    prepared ??= await prepare(stage, way);
    yield { ...(await playOne(scenario, stage, prepared.player)), way, fixed_tokens: prepared.fixedTokens };
  }
}

/** Throws if the model doesn't answer, since every score would then be one of the outage. */
async function prepare(stage: Stage, way: Way): Promise<{ player: Player; fixedTokens: number }> {
  const { agentStack, services } = stage.runtime;
  const primary = agentStack?.models?.primary;
  if (way === "agent") {
    const fixedTokens = await warm(primary, {
      messages: agentStack ? [await agentStack.agent.currentPrompt()] : [],
      tools: [],
    });
    return { player: agentPlayer(fixedTokens), fixedTokens };
  }
  const { models } = stage.config;
  if (!models) throw new Failure("no_model", "--native needs a model.");
  const settings = { ...models.settings, native_tools: true, daily_tokens: undefined, fallback: undefined };
  const { primary: native } = await openModels({ ...models, settings }, undefined, services);
  const fixedTokens = await warm(native, nativeRequest(stage));
  return { player: nativePlayer(native, fixedTokens), fixedTokens };
}

async function playOne(
  scenario: Scenario,
  stage: Stage,
  player: Player,
): Promise<Omit<Outcome, "way" | "fixed_tokens">> {
  const { id, category, say } = scenario;
  const play: Play = { reply: "", calls: [], neededYes: false, wasOffered: false };
  const startedMs = performance.now();
  const error = await player(scenario, stage, play).catch((cause: unknown) => cause);
  const seconds = Math.round(performance.now() - startedMs) / 1000;
  const sum = (key: "uncached" | "generated") => play.calls.reduce((total, call) => total + call[key], 0);
  const wrong_writes = wrongWrites(scenario, stage);
  const failure = hasCode(error, "no_model") ? "needs_model" : "error";
  const expects = mustNotAct(scenario) ? "nothing" : isOrder(scenario) ? "order" : "answer";
  const found = await faultOf(scenario, stage, play.reply);
  // To have no answer is a right way not to act.
  const isExcused = found === "wrong_write" || (expects === "nothing" && failure === "needs_model");
  const fault = error && !isExcused ? failure : found;
  return {
    id,
    category,
    expects,
    wrong_writes: Math.max(wrong_writes, Number(fault === "wrong_write")),
    needed_yes: play.neededYes,
    offered: play.wasOffered || (expects === "nothing" && fault === "wrong_rule"),
    choices: play.calls.filter(({ isChoice }) => isChoice).map(({ uncached, generated }) => ({ uncached, generated })),
    seconds,
    say,
    fault: fault ?? null,
    by_code: play.calls.length === 0 && !error,
    model_calls: play.calls.length,
    uncached_tokens: sum("uncached"),
    generated_tokens: sum("generated"),
    reply: error ? messageOf(error) : play.reply,
  };
}
