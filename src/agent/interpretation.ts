// Decides what becomes of a request: code acts on a reading, a person is asked, or the loop takes it.

import { clip } from "../base/text.ts";
import { PLAN_TOOL, RULE_TOOL } from "./drafts.ts";
import { hasGoal } from "./language/goals.ts";
import type { Parse, Reading } from "./language/reading.ts";
import { type Intent, Mandate } from "./mandate.ts";
import { type Offer, offerFor } from "./offer.ts";
import type { AgentParts } from "./parts.ts";
import type { BackgroundRequest, Run } from "./run.ts";

const MAX_FACT_CHARS = 800;
/** Code's own readings of the past do what these would. */
const HISTORY_TOOLS = ["point_history", "alarm_history"];

export interface ForLoop {
  intent: Intent;
  offer: Offer;
}

/** Undefined if the best reading will do. A sure one waits for no skill to load. */
export async function forLoop(
  { request, background, signal }: Run,
  parsed: Parse,
  parts: AgentParts,
): Promise<ForLoop | undefined> {
  const { toolbox } = parts;
  const [best] = parsed.readings;
  const isUsable = best !== undefined && (!background || (best.isSure && !background.risk && !needsPerson(best)));
  const boxes = parts.peers().filter(({ name }) => parsed.boxes.includes(name));
  if (
    isUsable &&
    best.isSure &&
    !parsed.needsJudgement &&
    !["refusal", "which"].includes(best.kind) &&
    boxes.length === 0
  )
    return undefined;

  await toolbox.library.refresh();
  const advice = boxes.map(({ name, points }) => clip(`${name} is another box. Its points: ${points}`, MAX_FACT_CHARS));
  const usual =
    boxes.length > 0 ? { ...toolbox.offerWith("peer_read"), advice } : offerFor(request, toolbox.library.skills);
  const offer = background ? forBackground(usual, background, parts) : usual;
  const hasMeans = offer.tools.some(({ risk }) => risk !== "none");
  const isForSkill =
    Boolean(offer.skills?.length) ||
    (parsed.mood === "command" ? hasMeans : offer.tools.some(({ name }) => !HISTORY_TOOLS.includes(name)));
  if (isUsable && !parsed.needsJudgement && !(isForSkill && parts.models) && boxes.length === 0) return undefined;

  const { mood: kind, targets, isComplex: complex, isGeneral } = parsed;
  if (background?.risk) {
    const { risk, points = targets } = background;
    return {
      offer,
      intent: {
        kind: risk === "none" ? "question" : "command",
        targets: points,
        risk,
        complex: false,
        isGeneral: true,
      },
    };
  }
  const moved = parsed.orders.flat().flatMap(({ point, by }) => (by === undefined ? [] : point));
  await parts.catchUp(moved, signal);
  const mandate = new Mandate(request, parsed, parts.plant);
  const drafts = (name: string) =>
    background || boxes.length > 0 ? [] : toolbox.drafts.filter((tool) => tool.name === name);
  const intent: Intent = {
    kind,
    targets,
    complex,
    mandate,
    risk: "none",
    isGeneral: isGeneral || background !== undefined,
  };
  const drafting = parsed.isStanding ? drafts(RULE_TOOL.name) : [];
  if (drafting.length > 0)
    return { intent: { ...intent, risk: "low", complex: true }, offer: { tools: drafting, advice: [] } };
  if (mandate.refusal ? hasMeans && kind === "command" : parsed.mayWrite)
    intent.risk = targets.some((point) => point.write?.risk === "high") ? "high" : "low";
  const planning = complex && intent.risk !== "none" && !mandate.refusal ? drafts(PLAN_TOOL.name) : [];
  const failures = planning.length > 0 ? await parts.failuresAbout(targets.map(({ name }) => name)) : [];
  return { intent, offer: { ...offer, tools: [...planning, ...offer.tools], advice: [...offer.advice, ...failures] } };
}

/** Nobody is there to answer a background request's question, and it makes no plans or rules. */
function needsPerson(reading: Reading): boolean {
  return ["which", "plan", "rule", "greeting"].includes(reading.kind) || (reading.kind === "set" && !hasGoal(reading));
}

function forBackground(usual: Offer, { tools, facts, risk }: BackgroundRequest, { toolbox }: AgentParts): Offer {
  const listed = toolbox.library.skills.flatMap((skill) => skill.tools).filter(({ name }) => tools?.includes(name));
  const advice = [...(risk ? [] : usual.advice), ...facts.map((fact) => clip(fact, MAX_FACT_CHARS))];
  return { tools: tools ? listed : usual.tools, advice, skills: risk ? [] : usual.skills };
}
