import { asData } from "../agent/prompt.ts";
import { WEEK_MS } from "../base/calendar.ts";
import type { Services } from "../base/services.ts";
import { clip, oneLine } from "../base/text.ts";
import { IDLE_END_MS } from "../memory/conversations.ts";
import { EPISODES } from "../memory/memories.ts";
import type { SiteMemory } from "../memory/site-memory.ts";
import { likeness } from "../memory/terms.ts";
import type { Header, Turn } from "../memory/transcripts.ts";
import type { Model } from "../models/model.ts";
import type { Cutoffs } from "../store/ages.ts";

const AGE_MS = WEEK_MS;
const MAX_SUMMARY_CHARS = 500;
/** Of the cap. The rest is for what comes before the next look, and for SQLite's log. */
const EVICT = { above: 0.85, downTo: 0.8 };

/** Summarises old conversations, and archives them once the summary is on disk. Gives whether it used the model. */
export async function age(
  siteMemory: SiteMemory,
  ages: Cutoffs,
  model: Model | undefined,
  signal: AbortSignal,
  services: Services,
): Promise<boolean> {
  const { transcripts, memories } = siteMemory;
  const beforeMs = ages.cutoff(AGE_MS);
  let hasAsked = false;
  for (;;) {
    // One from a time when the clock was unset is of no known age, and is taken as old.
    const due = await transcripts.where("archive IS NULL AND digested = turns AND last < ?", 20, beforeMs);
    if (due.length === 0) return hasAsked;
    for (const header of due.reverse()) {
      signal.throwIfAborted();
      if (header.summary === null) {
        const turns = await transcripts.turns(header.id);
        const asks = model !== undefined && turns.length > 1 && !header.by_viewer && !model.breaker.open;
        const summary = (asks && (await byModel(turns, model, signal))) || byCode(header, turns, services);
        const entry = {
          kind: "summary",
          text: summary,
          source: `conversation ${header.id}`,
          timeMs: header.last,
        } as const;
        hasAsked ||= asks;
        await memories.add(turns.length > 1 && !header.by_viewer ? [entry] : [], [
          transcripts.updating(header.id, { summary }),
        ]);
      }
      await transcripts.archive(header);
    }
  }
}

function byCode({ who }: Header, turns: readonly Turn[], { say }: Services): string {
  const changes = turns.flatMap(({ written }) => written).map(([point, value]) => `${point} = ${value}`);
  const requests = [...new Set(turns.map(({ request }) => clip(oneLine(request), 80)))];
  return clip(say.summary(who, requests.slice(0, 4), [...new Set(changes)].slice(-6)), MAX_SUMMARY_CHARS);
}

/** Undefined unless it keeps to the conversation's own words and numbers. */
async function byModel(turns: readonly Turn[], model: Model, signal: AbortSignal): Promise<string | undefined> {
  const said = clip(
    turns.map(({ request, reply }) => `Operator: ${clip(request, 200)}\nAssistant: ${clip(reply, 200)}`).join("\n"),
    model.promptRoom / 3,
  );
  const content = `${asData(said)}\n\nSummarise that conversation in two sentences. Keep its names and numbers.`;
  const request = { messages: [{ role: "user" as const, content }], tools: [], maxTokens: 120 };
  const completion = await model.completeWhenFree(request, { signal, heard() {} }).catch(() => signal.throwIfAborted());
  const summary = oneLine(completion?.whole ? completion.text : "");
  const numbersIn = (text: string) => new Set(text.match(/\d+(?:\.\d+)?/g));
  return summary.length <= MAX_SUMMARY_CHARS &&
    likeness(summary, said) >= 0.1 &&
    numbersIn(summary).isSubsetOf(numbersIn(said))
    ? summary
    : undefined;
}

/** Keeps the file under its cap: archives go first, then old episodes, and what lasts never. */
export async function evict(siteMemory: SiteMemory, ages: Cutoffs): Promise<void> {
  const { memories, transcripts, store } = siteMemory;
  if ((await memories.fullness()) <= EVICT.above) return;
  const oldest = (kinds: readonly string[], beforeMs: number) => async () => {
    const among =
      "id IN (SELECT id FROM memories INDEXED BY memories_by_time WHERE time < ? AND kind IN (SELECT value FROM json_each(?)) ORDER BY time LIMIT 50)";
    return (await memories.remove(among, beforeMs, JSON.stringify(kinds))).length;
  };
  const victims = [
    () => transcripts.evict(10, "archive IS NOT NULL"),
    oldest(EPISODES.slice(0, 3), ages.cutoff(AGE_MS)),
    oldest(EPISODES, ages.cutoff(AGE_MS)),
    () => transcripts.evict(10, `last < ${Math.floor(ages.cutoff(IDLE_END_MS))}`),
    oldest(EPISODES, Number.MAX_SAFE_INTEGER),
    () => transcripts.evict(1, "true"),
  ];
  for (const take of victims) {
    while ((await take()) > 0) {
      // The index gives its pages back only as it is merged.
      await store.run(
        ["memory_words", "turn_words"].map((index) => [`INSERT INTO ${index} (${index}, rank) VALUES ('merge', -200)`]),
      );
      if ((await memories.fullness()) <= EVICT.downTo) return;
    }
  }
}
