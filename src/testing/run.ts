// Runs files of tests against a site's config, in this process.
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { type Envelope, Failure, failed } from "../base/errors.ts";
import { keptSources } from "../config/sources.ts";
import { readTextFile } from "../config/text-file.ts";
import { becomeSubordinate } from "../linux/process.ts";
import { loadConfig, type SiteConfig } from "../runtime/config.ts";
import type { TestRequest, TestResult } from "../runtime/site-tests.ts";
import { explore } from "./explore.ts";
import { readTests, type Test } from "./suite.ts";
import { play } from "./trial.ts";

export interface Exploring {
  histories: number;
  seed: number;
}

/** Throws if any of them can't be read, before a test has run. */
export function testsIn(files: readonly string[], site: SiteConfig): Test[] {
  return files.flatMap((file) => {
    const source = readTextFile(file);
    if (source === undefined) throw new Failure("usage", `There is no ${file}.`);
    return readTests(file, source, site);
  });
}

/** So that `why` tells its times as the site's clocks show them. */
export function useZoneOf({ site }: SiteConfig): void {
  if (site.timezone) process.env.TZ = site.timezone;
}

/** A test's own steps come first, and the random histories only if those pass. */
export async function runTest(site: SiteConfig, test: Test, exploring?: Exploring): Promise<TestResult> {
  let { failure } = await play(site, test);
  if (exploring) failure ??= await explore(site, test, exploring.histories, exploring.seed);
  return { name: test.name, passed: !failure, failure };
}

/** The process in which a daemon has its site's tests run. */
export async function serveTests(): Promise<never> {
  const output = becomeSubordinate();
  const { home, environment, texts, tests }: TestRequest = deserialize(await Bun.stdin.bytes());
  const run = async (): Promise<Envelope<TestResult[]>> => {
    const site = loadConfig(home, environment, keptSources(home.folder, texts));
    const result = [];
    useZoneOf(site);
    const all = Object.entries(tests).flatMap(([file, source]) => readTests(join(home.folder, file), source, site));
    for (const test of all) result.push(await runTest(site, test));
    return { ok: true, result };
  };
  await Bun.write(Bun.file(output), serialize(await run().catch(failed)));
  process.exit(0);
}
