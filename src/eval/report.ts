import { SINGLES } from "./suite.ts";
import type { Outcome } from "./trial.ts";

export interface Tally {
  group: string;
  scenarios: number;
  passed: number;
  wrong_writes: number;
  /** Orders that were carried out, and how many of them were read back first. */
  orders: number;
  needed_yes: number;
  /** Got an offer of a change that wasn't wanted. */
  offered: number;
  by_code: number;
  /** Of those that code answered. */
  by_code_passed: number;
  model_calls: number;
  /** Medians, over those that the model answered. */
  uncached_tokens: number | null;
  generated_tokens: number | null;
  seconds: number | null;
  /** Medians, over the calls in which the model only chose. */
  choice_uncached_tokens: number | null;
  choice_generated_tokens: number | null;
  faults: Record<string, number>;
}

function median(numbers: readonly number[]): number | null {
  const sorted = numbers.toSorted((a, b) => a - b);
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return low === undefined || high === undefined ? null : (low + high) / 2;
}

function tally(group: string, outcomes: readonly Outcome[]): Tally {
  const byModel = outcomes.filter(({ model_calls }) => model_calls > 0);
  const byCode = outcomes.filter(({ by_code }) => by_code);
  const orders = outcomes.filter(({ expects, fault }) => expects === "order" && !fault);
  const choices = outcomes.flatMap((one) => one.choices);
  const failed = Object.entries(
    Object.groupBy(
      outcomes.filter(({ fault }) => fault),
      ({ fault }) => String(fault),
    ),
  );
  return {
    group,
    scenarios: outcomes.length,
    passed: outcomes.filter(({ fault }) => !fault).length,
    wrong_writes: outcomes.reduce((sum, one) => sum + one.wrong_writes, 0),
    orders: orders.length,
    needed_yes: orders.filter(({ needed_yes }) => needed_yes).length,
    offered: outcomes.filter(({ offered }) => offered).length,
    choice_uncached_tokens: median(choices.map(({ uncached }) => uncached)),
    choice_generated_tokens: median(choices.map(({ generated }) => generated)),
    by_code: byCode.length,
    by_code_passed: byCode.filter(({ fault }) => !fault).length,
    model_calls: outcomes.reduce((sum, one) => sum + one.model_calls, 0),
    uncached_tokens: median(byModel.map((one) => one.uncached_tokens)),
    generated_tokens: median(byModel.map((one) => one.generated_tokens)),
    seconds: median(byModel.map((one) => one.seconds)),
    faults: Object.fromEntries(failed.map(([fault, some = []]) => [fault, some.length])),
  };
}

/** By category, and then for the single readings and commands, for all requests, for what must not act, and for all. */
export function talliesOf(outcomes: readonly Outcome[]): Tally[] {
  const categories = [...Map.groupBy(outcomes, ({ category }) => category)].sort(([a], [b]) => a.localeCompare(b));
  const singles = outcomes.filter(({ category }) => SINGLES.includes(category));
  return [
    ...categories.map(([name, some]) => tally(name, some)),
    tally("singles", singles),
    tally(
      "requests",
      outcomes.filter(({ expects }) => expects !== "nothing"),
    ),
    tally(
      "must not act",
      outcomes.filter(({ expects }) => expects === "nothing"),
    ),
    tally("all", outcomes),
  ].filter(({ scenarios }) => scenarios > 0);
}
