import { giveWay } from "../../base/waiting.ts";
import { Dice } from "../dice.ts";
import { drawHistory, drawSite } from "./draw.ts";
import { filesOf, type Site, type TimedHappening } from "./plan.ts";
import { type Outcome, play } from "./trial.ts";

function draw(seed: number): { site: Site; history: TimedHappening[] } {
  const dice = new Dice(seed);
  const site = drawSite(dice);
  return { site, history: drawHistory(dice, site) };
}

/** Draws a site and a history from the seed, and plays them. */
export async function trySeed(seed: number, tell?: (line: string) => void): Promise<Outcome> {
  const { site, history } = draw(seed);
  // Frees what the last one left waiting for the event loop.
  await giveWay();
  return await play(site, history, seed, tell);
}

/** For a seed that fails: its config, and the shortest history found that breaks the same promise. */
export async function explainSeed(seed: number): Promise<string> {
  const { site, history } = draw(seed);
  const { violation } = await play(site, history, seed);
  let shortest = history;
  for (let at = history.length - 1; violation && at >= 0; at--) {
    // With the step's time kept, so that the rest still meet as they did.
    const [dropped, next, ...rest] = shortest.slice(at);
    const later = next && dropped ? [{ ...next, afterMs: dropped.afterMs + next.afterMs }, ...rest] : [];
    const shorter = [...shortest.slice(0, at), ...later];
    if ((await play(site, shorter, seed)).violation?.promise === violation.promise) shortest = shorter;
  }
  const lines: string[] = [];
  const last = (await play(site, shortest, seed, (line) => lines.push(line))).violation;
  const verdict = last ? `broke "${last.promise}" at ${last.atMs / 1000} s: ${last.details}` : "broke nothing";
  const files = Object.entries(filesOf(site, { names: {}, isNarrowed: false })).map(
    ([file, text]) => `${file}: ${text}`,
  );
  return [`Seed ${seed} ${verdict}.`, ...files, ...lines].join("\n");
}
