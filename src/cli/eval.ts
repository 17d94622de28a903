import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Failure, messageOf } from "../base/errors.ts";
import { table } from "../base/style.ts";
import { clip, oneLine } from "../base/text.ts";
import { homeAt } from "../config/home.ts";
import { keptSources } from "../config/sources.ts";
import { readTextFile } from "../config/text-file.ts";
import { BUNDLED_SUITES } from "../eval/bundled.ts";
import { suiteFor } from "../eval/generated.ts";
import { type Tally, talliesOf } from "../eval/report.ts";
import { readSuite, type Suite } from "../eval/suite.ts";
import { type Outcome as Played, playSuite, type Way } from "../eval/trial.ts";
import { modelSettings, ollamaAddress } from "../models/config.ts";
import { loadConfig, type SiteConfig } from "../runtime/config.ts";
import { type Invocation, type Outcome, tell } from "./invocation.ts";

/** Scores the agent on a simulated plant. No device of any config is ever opened. */
export async function evaluate(invocation: Invocation): Promise<Outcome> {
  const { flags, err } = invocation;
  const own = existsSync(invocation.home.config)
    ? () => loadConfig(invocation.home, invocation.environment)
    : undefined;
  const speaker = speakerOf(invocation, own);
  const only = flags.only?.split(",");
  const suites = suitesOf(invocation, own).map((suite) => ({
    ...suite,
    scenarios: suite.scenarios.filter(({ id, category }) => !only || only.includes(id) || only.includes(category)),
  }));
  const ways: Way[] = "native" in flags ? ["agent", "native"] : ["agent"];
  const total = ways.length * suites.reduce((sum, { scenarios }) => sum + scenarios.length, 0);
  if (total === 0) throw new Failure("usage", "No scenario fits those options.");
  const outcomes: Played[] = [];
  let unfinished: string | undefined;
  try {
    for (const way of ways)
      for (const suite of suites)
        for await (const outcome of playSuite({ ...siteOf(suite, own), ...speaker }, suite, way))
          err.write(`[${outcomes.push(outcome)}/${total}] ${progressOf(outcome, invocation.verbose)}\n`);
  } catch (error) {
    if (outcomes.length === 0) throw error;
    // What has been played may have taken hours.
    unfinished = messageOf(error);
    err.write(`Stopped after ${outcomes.length} of ${total}: ${oneLine(unfinished)}\n`);
  }
  const reports = [...Map.groupBy(outcomes, ({ way }) => way)].map(([way, some]) => ({
    way,
    fixed_tokens: Math.max(...some.map((one) => one.fixed_tokens)),
    tallies: talliesOf(some),
  }));
  const model = speaker.models?.settings.name ?? null;
  for (const { way, fixed_tokens, tallies } of reports) {
    const heading = `${way === "native" ? "Native tool calling" : "The agent"}, with ${model ?? "no model"}`;
    const faults = Object.entries(tallies.at(-1)?.faults ?? {}).map(([fault, count]) => `${fault} ${count}`);
    tell(invocation, `\n${oneLine(heading)}${model ? `. The fixed prompt has up to ${fixed_tokens} tokens.` : ""}`);
    tell(invocation, `${tableOf(tallies, invocation)}\nFailures: ${faults.join(", ") || "none"}`);
  }
  return { result: { model, reports, outcomes, unfinished }, exitStatus: unfinished ? 1 : 0 };
}

function progressOf({ way, id, fault, seconds, say, reply }: Played, verbose: boolean): string {
  const detail = verbose ? ` ${say.join(" / ")} → ${clip(reply, 300)}` : "";
  return oneLine(`${way} ${id}: ${fault ?? "ok"} (${seconds.toFixed(1)} s)${detail}`);
}

/** The model and the embedder that are tried: the one named, or else the home's. */
function speakerOf(
  { flags, environment }: Invocation,
  own: (() => SiteConfig) | undefined,
): Pick<SiteConfig, "models" | "embedding"> {
  if ("no-model" in flags && flags.model) throw new Failure("usage", "Give --model or --no-model, not both.");
  if ("no-model" in flags) return { models: undefined, embedding: undefined };
  const { models, embedding } = own?.() ?? {};
  const address = ollamaAddress(environment.OLLAMA_HOST);
  if (!models && !flags.model)
    throw new Failure("usage", "Name a model with --model, or in the home's config. --no-model scores code alone.");
  const given = models?.settings ?? modelSettings.parse({ name: flags.model, temperature: 0 });
  // A cold prompt takes minutes on a small board. A fallback would blur whose score it is.
  const settings = {
    ...given,
    name: flags.model ?? given.name,
    timeout: 600_000,
    fallback: flags.model ? undefined : given.fallback,
  };
  return { models: { ollamaAddress: address, timezone: undefined, ...models, settings }, embedding };
}

function suitesOf({ operands, flags, home }: Invocation, own: (() => SiteConfig) | undefined): Suite[] {
  if ("site" in flags && !own) throw new Failure("usage", `--site needs ${home.config}.`);
  const generated = "site" in flags && own ? [suiteFor(own())] : [];
  const names = operands.length + generated.length > 0 ? operands : Object.keys(BUNDLED_SUITES);
  const read = (name: string) => {
    const source = Object.hasOwn(BUNDLED_SUITES, name) ? BUNDLED_SUITES[name] : readTextFile(resolve(name));
    if (source === undefined)
      throw new Failure("usage", `${name} is no file, and none of ${Object.keys(BUNDLED_SUITES).join(", ")}.`);
    return readSuite(name, source);
  };
  return [...generated, ...names.map(read)];
}

function siteOf({ config, file }: Suite, own: (() => SiteConfig) | undefined): SiteConfig {
  const home = homeAt(resolve(file));
  if (config) return loadConfig(home, {}, keptSources(home.folder, { "config.yaml": JSON.stringify(config) }));
  if (!own) throw new Failure("usage", `${file} has no config, and neither has the home.`);
  return own();
}

function tableOf(tallies: readonly Tally[], { paint }: Invocation): string {
  const share = (part: number, whole: number) => (whole > 0 ? `${part} (${Math.floor((100 * part) / whole)} %)` : "-");
  const header = [
    "CATEGORY",
    "N",
    "PASSED",
    "WRONG WRITES",
    "NEEDED A YES",
    "WRONG OFFERS",
    "NO MODEL",
    "OF THOSE RIGHT",
    "CALLS",
    "UNCACHED",
    "GENERATED",
    "SECONDS",
  ];
  const rows = tallies.map((one) => ({
    cells: [
      ...[one.group, String(one.scenarios), share(one.passed, one.scenarios), String(one.wrong_writes)],
      ...[share(one.needed_yes, one.orders), share(one.offered, one.scenarios)],
      ...[share(one.by_code, one.scenarios), share(one.by_code_passed, one.by_code), String(one.model_calls)],
      ...[one.uncached_tokens, one.generated_tokens, one.seconds].map((median) =>
        median === null ? "-" : String(Math.round(median * 10) / 10),
      ),
    ],
  }));
  return table(header, rows, paint);
}
