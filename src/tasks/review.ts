import { clausesOf } from "../agent/language/clauses.ts";
import { plainLexer } from "../agent/language/lexer.ts";
import { Failure } from "../base/errors.ts";
import type { Services } from "../base/services.ts";
import { canonicalJson, clip, oneLine } from "../base/text.ts";
import { IDLE_END_MS } from "../memory/conversations.ts";
import type { SiteMemory } from "../memory/site-memory.ts";
import { termsIn } from "../memory/terms.ts";
import type { Header, Turn } from "../memory/transcripts.ts";
import { type Authoring, procedureOf } from "../skills/authoring.ts";

const AFTER = { corrections: 2, procedures: 3 };
const MAX_SIGHTINGS = 5000;
/** Requests further apart than this aren't one procedure. */
const PAUSE_MS = 10 * 60_000;
const REVIEW = "the review";

const CORRECTION =
  /^(?:no|nope|not that(?: one)?|wrong|that'?s (?:wrong|not (?:it|right))|actually)\b[,.!:;]\s*(?=\S)|^(?=i meant?\b)|^(?:不对|错了|不是)[，,。！]?/i;
const STATES =
  /\b(?:is|are|has|have|needs?|runs?|feeds?|belongs?|serves?|takes?|means?|prefers?|likes?|was|were|gets?|comes?|keeps?)\b|[是在有]|喜欢|需要/i;
const HABIT = /\b(?:always|never|usually|every)\b|总是|从不|每[天周月年]/i;
const PASSING =
  /^(?:it|that|this|these|those|they|there|yes|no|ok|okay|thanks?|hi|hello|sorry|suppose|supposing|imagine|assume|assuming|say|if|maybe|perhaps)\b|\b(?:now|today|tonight|currently|too|seems?|feels?|(?:at|for) the moment|for a while|temporarily|probably|might|i think|i guess|(?:is|are) (?:at|reading|showing) -?\d+)\b|现在|今天|太|暂时|假[设如]|可能/i;

/** The sentences that tell something lasting, word for word: a small model would put in what nobody said. */
export function statementsIn(request: string): string[] {
  return request
    .split(/(?<=[.!?])\s+|(?<=[\n。！？])/)
    .map((sentence) => oneLine(sentence).replace(/^(?:by the way|btw|fyi|for the record|just so you know)[,:]? /i, ""))
    .filter((sentence) => {
      const moods = clausesOf(plainLexer().sentence(sentence.slice(0, 500), false)).map(({ mood }) => mood);
      const isTold = moods.every((mood) => !["order", "question", "forbid", "retract"].includes(mood))
        ? STATES.test(sentence) || HABIT.test(sentence)
        : HABIT.test(sentence) && moods.includes("forbid");
      return (
        isTold &&
        !/[?？]$/.test(sentence) &&
        !PASSING.test(sentence) &&
        termsIn(sentence).length >= 3 &&
        sentence.length <= 500
      );
    });
}

/** Goes through the turns that have left their window, for facts, corrections and procedures. A viewer's teach nothing. */
export class Review {
  constructor(
    private readonly siteMemory: SiteMemory,
    private readonly authoring: Authoring,
    private readonly services: Services,
  ) {}

  async run(signal: AbortSignal): Promise<void> {
    const { transcripts } = this.siteMemory;
    const endedBefore = this.services.clock.now() - IDLE_END_MS;
    for (;;) {
      const due = await transcripts.where("digested < turns AND (digested < passed OR last < ?)", 20, endedBefore);
      if (due.length === 0) return;
      for (const header of due.reverse()) {
        signal.throwIfAborted();
        await this.digest(header, header.last < endedBefore);
      }
    }
  }

  private async digest({ id, who, digested, passed, turns: count }: Header, hasEnded: boolean): Promise<void> {
    const { transcripts } = this.siteMemory;
    const to = hasEnded ? count : passed;
    const turns = await transcripts.turns(id);
    // First, so that a turn which can't be digested isn't tried for ever, and none counts twice.
    await transcripts.update(id, { digested: to });
    const source = `${who}, in conversation ${id}`;
    for (const [at, turn] of turns.slice(0, to).entries()) {
      if (at < digested || turn.role === "viewer") continue;
      await this.keepFacts(turn, source).catch(unlessRefused);
      await this.heedCorrection(turn, turns[at - 1], source).catch(unlessRefused);
      await this.heedRecovery(turn).catch(unlessRefused);
    }
    const own = hasEnded ? turns.filter(({ role }) => role !== "viewer") : [];
    for (const spell of spellsOf(own)) await this.heedProcedure(spell).catch(unlessRefused);
  }

  private async keepFacts({ request, actions, timeMs }: Turn, source: string): Promise<void> {
    const { siteMemory } = this;
    if (actions.some(({ tool }) => tool === "memory" || tool === "log_add")) return;
    for (const text of statementsIn(request))
      if (siteMemory.unknownNamesIn(text).length === 0) await siteMemory.learnFact(text, source, timeMs);
  }

  private async heedCorrection({ request }: Turn, before: Turn | undefined, source: string): Promise<void> {
    if (!before || !CORRECTION.test(request)) return;
    const [asked, meant] = [clip(oneLine(before.request), 120), clip(oneLine(request.replace(CORRECTION, "")), 160)];
    if (termsIn(meant).length === 0) return;
    const lesson = this.services.say.correction(asked, meant);
    this.siteMemory.checkAgainstSite(meant);
    const count = await this.sight([
      "correction",
      termsIn(meant)
        .filter((term) => !/^mean/.test(term))
        .sort(),
    ]);
    if (count === AFTER.corrections) await this.siteMemory.note("memory", undefined, lesson, source);
    const [skill] = before.skills;
    if (skill && count === 1) await this.authoring.amend(skill, lesson, "It was followed, and then corrected.", REVIEW);
  }

  /** Within one request, something failed and something else then worked. */
  private async heedRecovery(turn: Turn): Promise<void> {
    const at = turn.actions.findIndex(({ status }) => status === "failed" || status === "refused");
    const [failure, last] = [turn.actions[at], turn.actions.at(-1)];
    const isChange = (tool: string) => tool === failure?.tool || tool === "write_point";
    if (
      !failure ||
      last?.status !== "done" ||
      !isChange(last.tool) ||
      (await this.sight(["recovery", failure.tool, failure.arguments])) > 1
    )
      return;
    const why = "A step failed, and another way worked.";
    const [skill] = turn.skills;
    const draft = procedureOf([turn]);
    const pitfall = `${failure.tool} ${JSON.stringify(failure.arguments)} failed: ${clip(failure.message, 160)} What worked: ${last.tool} ${JSON.stringify(last.arguments)}.`;
    if (skill) await this.authoring.amend(skill, pitfall, why, REVIEW);
    else if (draft) await this.authoring.draftNew(draft, why, REVIEW);
  }

  private async heedProcedure(turns: readonly Turn[]): Promise<void> {
    const steps = turns
      .flatMap(({ actions }) => actions)
      .filter(({ status, tool }) => status === "done" && !/^(?:read_point|skill_|memory|log_add)/.test(tool));
    if (steps.length < 2 || turns.some(({ skills }) => skills.length > 0)) return;
    const count = await this.sight(["procedure", steps.map(({ tool, arguments: given }) => [tool, given])]);
    const draft = count === AFTER.procedures && procedureOf(turns);
    if (draft) await this.authoring.draftNew(draft, `The same steps were taken ${count} times.`, REVIEW);
  }

  /** How often this has been seen now. */
  private async sight(what: unknown): Promise<number> {
    const [row] = await this.siteMemory.store.run<{ count: number }>([
      [
        "DELETE FROM sightings WHERE key IN (SELECT key FROM sightings ORDER BY time DESC LIMIT -1 OFFSET ?)",
        MAX_SIGHTINGS,
      ],
      [
        "INSERT INTO sightings VALUES (?1, 1, ?2) ON CONFLICT DO UPDATE SET count = count + 1, time = ?2 RETURNING count",
        Bun.hash(canonicalJson(what)).toString(36),
        Math.floor(this.services.clock.now()),
      ],
    ]);
    return row?.count ?? 1;
  }
}

/** A full note, or a skill that can't be changed, ends only that lesson. */
function unlessRefused(error: unknown): void {
  if (!(error instanceof Failure) || error.code === "store_failed") throw error;
}

function spellsOf(turns: readonly Turn[]): Turn[][] {
  const spells: Turn[][] = [];
  for (const [at, turn] of turns.entries()) {
    if (turn.timeMs - (turns[at - 1]?.timeMs ?? -Infinity) > PAUSE_MS) spells.push([]);
    spells.at(-1)?.push(turn);
  }
  return spells;
}
