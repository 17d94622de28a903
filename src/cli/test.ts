import { relative, resolve } from "node:path";
import { Failure } from "../base/errors.ts";
import { printable } from "../base/text.ts";
import { loadConfig } from "../runtime/config.ts";
import { type TestResult, testFilesOf } from "../runtime/site-tests.ts";
import { type Exploring, runTest, testsIn, useZoneOf } from "../testing/run.ts";
import { type Invocation, type Outcome, tell } from "./invocation.ts";

const MAX_HISTORIES = 1_000_000;

export async function test(invocation: Invocation): Promise<Outcome> {
  const { home, environment, operands } = invocation;
  const exploring = exploringOf(invocation);
  const site = loadConfig(home, environment);
  const files = operands.length > 0 ? operands.map((file) => resolve(file)) : await testFilesOf(home);
  if (files.length === 0) throw new Failure("usage", `There is no test in ${home.tests}. See docs/testing.md.`);
  const tests: TestResult[] = [];
  useZoneOf(site);
  for (const one of testsIn(files, site)) {
    const result = await runTest(site, one, exploring);
    tests.push(result);
    tell(invocation, resultView(result, invocation));
  }
  const failed = tests.filter(({ passed }) => !passed).length;
  const explored = exploring ? `, each with up to ${exploring.histories} histories of seed ${exploring.seed}` : "";
  const message = `${tests.length - failed} passed, ${failed} failed${explored}.`;
  tell(invocation, message);
  return failed === 0 ? { result: { tests } } : { error: { code: "tests_failed", message, tests }, exitStatus: 1 };
}

function exploringOf({ flags }: Invocation): Exploring | undefined {
  const whole = (flag: string, least: number, most: number) => {
    const number = /^\d+$/.test(flags[flag] ?? "") ? Number(flags[flag]) : Number.NaN;
    if (!(number >= least && number <= most))
      throw new Failure("usage", `--${flag} must be a whole number from ${least} to ${most}.`);
    return number;
  };
  if ("explore" in flags)
    return { histories: whole("explore", 1, MAX_HISTORIES), seed: "seed" in flags ? whole("seed", 0, 2 ** 32) : 1 };
  if ("seed" in flags) throw new Failure("usage", "--seed goes with --explore.");
  return undefined;
}

function resultView({ name, failure }: TestResult, { paint, home }: Invocation): string {
  if (!failure) return `${paint("green", "pass")}  ${printable(name)}`;
  const { file, line, time, after_s, message, why, test: found } = failure;
  const shown = file.startsWith(`${home.folder}/`) ? relative(home.folder, file) : file;
  const details = [`${shown}:${line}, at ${time} (after ${after_s} s): ${message}`, ...why]
    .join("\n\n")
    .replace(/^(?=.)/gm, "      ");
  const history = found ? `\n\nThe shortest history that was found, to paste under tests:\n\n${found}` : "\n";
  return `${paint("red", "FAIL")}  ${printable(`${name}\n${details}${history}`)}`;
}
