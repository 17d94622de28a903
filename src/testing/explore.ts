// Random histories from a test's start, and the shortest of them that breaks something.
import { stringify } from "yaml";
import { zoned } from "../base/calendar.ts";
import type { SiteConfig } from "../runtime/config.ts";
import type { TestFailure } from "../runtime/site-tests.ts";
import { Dice } from "../sim/dice.ts";
import { Histories } from "./histories.ts";
import { type Step, written } from "./steps.ts";
import type { Test } from "./suite.ts";
import { type Outcome, play } from "./trial.ts";

/** Plays `count` histories. Gives the first failure, with its history made as short as it can be. */
export async function explore(
  site: SiteConfig,
  test: Test,
  count: number,
  seed: number,
): Promise<TestFailure | undefined> {
  const histories = new Histories(site, test);
  for (let number = 0; number < count; number++) {
    const steps = histories.draw(new Dice(Bun.hash.xxHash32(`${seed} ${number}`)));
    const outcome = await play(site, { ...test, steps }, true);
    if (!outcome.failure) continue;
    const { failure, played } = await shortened(outcome, (some) => play(site, { ...test, steps: some }, true));
    return failure && { ...failure, test: asTest(site, test, played, `found with seed ${seed}`) };
  }
  return undefined;
}

/** Leaves out steps and shortens waits, for as long as the same thing still breaks. */
async function shortened(first: Outcome, replay: (steps: Step[]) => Promise<Outcome>): Promise<Outcome> {
  let best = first;
  const improves = async (steps: Step[]) => {
    const outcome = await replay(
      steps.map((step) => (step.kind === "command" ? { ...step, refused: undefined } : step)),
    );
    const isSame = outcome.breach?.key === first.breach?.key;
    if (isSame) best = { ...outcome, played: joined(outcome.played) };
    return isSame;
  };
  for (let size = Infinity; sizeOf(best.played) < size; ) {
    size = sizeOf(best.played);
    for (let length = Math.ceil(best.played.length / 2); length >= 1; length = Math.floor(length / 2)) {
      for (let at = 0; at < best.played.length; )
        if (!(await improves(best.played.toSpliced(at, length)))) at += length;
    }
    for (let at = 0; at < best.played.length; at++) {
      let step = best.played[at];
      while (step?.kind === "wait" && step.forMs > 1000) {
        if (!(await improves(best.played.with(at, { ...step, forMs: Math.floor(step.forMs / 2000) * 1000 })))) break;
        step = best.played[at];
      }
    }
  }
  return best;
}

function sizeOf(steps: readonly Step[]): number {
  return steps.reduce((sum, step) => sum + 1e9 + (step.kind === "wait" ? step.forMs : 0), 0);
}

/** With no two waits in a row, and each in whole seconds. */
function joined(steps: readonly Step[]): Step[] {
  const all: Step[] = [];
  for (const step of steps) {
    const last = all.at(-1);
    if (step.kind !== "wait") all.push(step);
    else if (last?.kind === "wait") all.splice(-1, 1, { ...last, forMs: last.forMs + step.forMs });
    else all.push(step);
  }
  return all.map((step) => (step.kind === "wait" ? { ...step, forMs: Math.ceil(step.forMs / 1000) * 1000 } : step));
}

/** To paste under `tests:` in the same file. */
function asTest({ site }: SiteConfig, test: Test, steps: readonly Step[], name: string): string {
  const start = zoned(test.startWallMs, site.timezone).toPlainDateTime().toString({ smallestUnit: "second" });
  const block = { start, ...test.own, given: Object.fromEntries(test.given), steps: steps.map(written) };
  return stringify({ [`${test.name}, ${name}`]: block }).replace(/^(?=.)/gm, "  ");
}
