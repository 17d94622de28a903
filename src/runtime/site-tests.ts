// A site's tests, as a daemon has them run: in a process of their own, since they take all the time that they can get.
import { readdir } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { deserialize, serialize } from "node:v8";
import { type Envelope, messageOf } from "../base/errors.ts";
import type { Messages } from "../base/messages/en.ts";
import type { Environment, Home } from "../config/home.ts";
import { type Texts, YAML } from "../config/sources.ts";
import { loadTextFile } from "../config/text-file.ts";
import { OWN_COMMAND } from "../linux/process.ts";

const TIMEOUT_MS = 120_000;
const MAX_LISTED = 5;

export interface TestFailure {
  file: string;
  line: number;
  /** On the site's simulated clock, and in seconds from the test's start. */
  time: string;
  after_s: number;
  message: string;
  /** What `why` says of each output that it is about. */
  why: string[];
  /** Of `--explore`: the history, as a test to paste. */
  test?: string;
}

export interface TestResult {
  name: string;
  passed: boolean;
  failure?: TestFailure;
}

export interface TestRequest {
  home: Home;
  environment: Environment;
  texts: Texts;
  tests: Texts;
}

/** `problem` is why they couldn't be run. */
export interface TestReport {
  tests: TestResult[];
  problem?: string;
}

export async function testFilesOf(home: Home): Promise<string[]> {
  const names = await readdir(home.tests).catch(() => []);
  return names
    .filter((name) => YAML.test(name))
    .sort()
    .map((name) => join(home.tests, name));
}

export async function testsOf(home: Home): Promise<Texts> {
  const tests: Texts = {};
  for (const file of await testFilesOf(home)) tests[relative(home.folder, file)] = (await loadTextFile(file)) ?? "";
  return tests;
}

/** These tests or else the home's, against the config that `texts` make. Undefined if there are none. It never throws. */
export async function runTestsApart(
  home: Home,
  environment: Environment,
  texts: Texts,
  given?: Texts,
): Promise<TestReport | undefined> {
  try {
    const tests = given ?? (await testsOf(home));
    if (Object.keys(tests).length === 0) return undefined;
    const request: TestRequest = { home, environment: { ...environment }, texts, tests };
    const options = {
      cwd: "/",
      env: { TZ: environment.TZ },
      stdin: serialize(request),
      stderr: "ignore",
      timeout: TIMEOUT_MS,
    } as const;
    const child = Bun.spawn([...OWN_COMMAND, "--test-process"], options);
    const [bytes, status] = await Promise.all([new Response(child.stdout).bytes(), child.exited]);
    if (status !== 0) throw new Error(`They take more than ${TIMEOUT_MS / 1000} s, or more memory than there is.`);
    const answer: Envelope<TestResult[]> = deserialize(bytes);
    return answer.ok ? { tests: answer.result } : { tests: [], problem: answer.error.message };
  } catch (error) {
    return { tests: [], problem: messageOf(error) };
  }
}

export function describeTests({ tests, problem }: TestReport, say: Messages): string {
  if (problem !== undefined) return say.testsNotRun(problem);
  const failures = tests.flatMap(({ name, failure }) =>
    failure ? `"${name}" (${basename(failure.file)}:${failure.line}): ${failure.message}` : [],
  );
  return failures.length === 0
    ? say.testsPass(tests.length)
    : say.testsFail(failures.slice(0, MAX_LISTED), failures.length, tests.length);
}
