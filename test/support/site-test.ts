import { homeAt } from "../../src/config/home.ts";
import { keptSources } from "../../src/config/sources.ts";
import { loadConfig } from "../../src/runtime/config.ts";
import { runTest } from "../../src/testing/run.ts";
import { readTests } from "../../src/testing/suite.ts";
import { benchConfig } from "./simulated.ts";

const HOME = homeAt("/nonexistent/site");

/** Of `benchConfig`, with these sections. */
export function configOf(sections) {
  return loadConfig(
    HOME,
    {},
    keptSources(HOME.folder, { "config.yaml": JSON.stringify(benchConfig(sections), null, 1) }),
  );
}

export function problemsOf(sections) {
  try {
    configOf(sections);
    return "";
  } catch (error) {
    return error.message;
  }
}

/** Plays one test of `hermes-edge test` on that site. Gives its failure. */
export async function siteTest(sections, test, exploring) {
  const site = configOf(sections);
  const [read] = readTests("site.yaml", JSON.stringify({ tests: { it: test } }, null, 1), site);
  return (await runTest(site, read, exploring)).failure;
}
