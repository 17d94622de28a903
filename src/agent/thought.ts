// A request's way through the loop, and what code adds to the model's words.
import { Failure } from "../base/errors.ts";
import type { Services } from "../base/services.ts";
import type { Hit } from "../memory/recall.ts";
import { termsIn } from "../memory/terms.ts";
import { memoryLine } from "../memory/tools.ts";
import type { Message } from "../models/provider.ts";
import type { Acting } from "./by-code.ts";
import { byModel } from "./by-model.ts";
import type { ForLoop } from "./interpretation.ts";
import type { Intent } from "./mandate.ts";

/** Gives the words before the gate's report. */
export async function thought(
  { intent, offer }: ForLoop,
  hits: readonly Hit[],
  acting: Acting,
  fixed: () => Promise<Message>,
  services: Services,
): Promise<string> {
  const { run, parts, names, history, say } = acting;
  const { models, plant, settings, site } = parts;
  if (!models) throw new Failure("no_model", say.noModel(plant.points[0]?.label ?? "alarms"));
  for (const skill of offer.skills ?? []) parts.used(skill);
  await plant.learnNames();
  const recalled = hits.map((hit) => memoryLine(hit, site.timezone));
  const words = await byModel(
    { run, intent, names, models, fixed: await fixed(), history, offer, recalled },
    parts,
    services,
  );
  // To a person these are replies. A background request has failed.
  if (run.background && (words === say.gaveUp || words === say.outOfSteps(settings.max_iterations)))
    throw new Failure("gave_up", words);
  run.afterword = leftUndone(intent, words, acting);
  const files = citations(run.request, words, hits);
  if (files.length > 0) return `${words}\n${say.sources(files)}`;
  // A small model often passes over the very fact that was asked for.
  const isPassedOver =
    !run.background &&
    intent.kind === "question" &&
    hits[0]?.kind === "fact" &&
    drawnOn(run.request, words, hits).length === 0;
  return isPassedOver ? `${words}\n${say.recalled(recalled.slice(0, 1))}` : words;
}

/** What someone could take for done, and wasn't even tried. */
function leftUndone(
  { kind, risk, mandate }: Intent,
  words: string,
  { run, parts: { toolbox, plant }, say }: Acting,
): string | undefined {
  const tried = toolbox.effects(run).map((action) => action.arguments.point);
  if (run.actions.some(({ tool }) => toolbox.isDraft(tool))) return undefined;
  if (tried.length > 0) {
    const untried = mandate?.expected.map(({ name }) => name).filter((name) => !tried.includes(name)) ?? [];
    return untried.length > 0 ? say.notChanged(untried) : undefined;
  }
  if (kind === "command") return [mandate?.refusal?.(say), say.nothingChanged].filter(Boolean).join(" ");
  const speaksOfOutput = risk !== "none" && plant.lexicon.likeliest(words).some((point) => point.write);
  return speaksOfOutput ? say.nothingChanged : undefined;
}

/** The files that an answer draws on, and doesn't name itself. */
function citations(request: string, answer: string, hits: readonly Hit[]): string[] {
  const used = drawnOn(request, answer, hits).filter(({ kind }) => kind === "document");
  return used.map(({ source }) => source).filter((source) => !answer.includes(source.replace(/:\d+$/, "")));
}

/** Those that have a word of the answer which the request hasn't. */
function drawnOn(request: string, answer: string, hits: readonly Hit[]): Hit[] {
  const asked = new Set(termsIn(request));
  const news = new Set(termsIn(answer).filter((term) => !asked.has(term)));
  return hits.filter(({ text }) => termsIn(text).some((term) => news.has(term)));
}
