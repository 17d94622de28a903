import { existsSync, mkdirSync } from "node:fs";
import { totalmem } from "node:os";
import { join } from "node:path";
import { Failure, messageOf } from "../../base/errors.ts";
import { replaceFile } from "../../base/files.ts";
import { LANGUAGES } from "../../base/messages/index.ts";
import { keptSources } from "../../config/sources.ts";
import { readTextFile } from "../../config/text-file.ts";
import { ollamaAddress } from "../../models/config.ts";
import { loadConfig } from "../../runtime/config.ts";
import { askLine } from "../asking.ts";
import { type Invocation, type Outcome, tell } from "../invocation.ts";
import { prepareModel } from "../model.ts";
import { findDevices } from "./devices.ts";
import { configText, FIRST_TEST, modelFor, UNCONFIGURED } from "./text.ts";

/** Asks only at a terminal, and only what no flag has answered. */
export async function init(invocation: Invocation): Promise<Outcome> {
  const { home, flags, environment } = invocation;
  const refuseExisting = () => {
    if (existsSync(home.config) && readTextFile(home.config) !== UNCONFIGURED)
      throw new Failure("already_exists", `${home.config} already exists, and is left as it is.`);
  };
  refuseExisting();
  if ("no-model" in flags && flags.model) throw new Failure("usage", "Give --model or --no-model, not both.");
  const isGuided = invocation.interactive && !invocation.json && !("yes" in flags);
  const ask = async (question: string, usual: string) => {
    const answer = isGuided ? await askLine(invocation, `${question} [${usual}] `) : "";
    if (answer === undefined) throw new Failure("cancelled", "Cancelled. Nothing was written.");
    return answer || usual;
  };

  const name = flags.name ?? (await ask("What is the site called?", "My site"));
  let language = flags.language;
  while (language === undefined) {
    const answer = await ask(`Its language (${LANGUAGES.join(", ")})?`, "en");
    language = LANGUAGES.find((code) => code === answer.toLowerCase());
  }
  const gigabytes = totalmem() / 2 ** 30;
  const question = `This box has ${gigabytes.toFixed(1)} GB of memory. Which model, or none?`;
  const chosen = "no-model" in flags ? "none" : (flags.model ?? (await ask(question, modelFor(gigabytes) ?? "none")));
  const model = chosen === "none" ? undefined : chosen;
  const address = ollamaAddress(environment.OLLAMA_HOST);
  const check = (text: string) => loadConfig(home, {}, keptSources(home.folder, { "config.yaml": text }));
  const answers = { name, language, model, address: environment.OLLAMA_HOST ? address : undefined };
  check(configText({ ...answers, devices: [] }));

  const isLooking = isGuided || "yes" in flags || "pull" in flags;
  const isReady = model && isLooking ? await prepareModel(invocation, address, model, isGuided) : null;
  if (isReady) tell(invocation, `Ollama at ${address} has ${model}.`);
  const devices = await findDevices(invocation, isGuided ? ask : undefined);
  const text = configText({ ...answers, devices });
  check(text);
  refuseExisting();
  try {
    mkdirSync(home.folder, { recursive: true, mode: 0o700 });
    await replaceFile(home.config, text);
    if (!existsSync(home.tests)) {
      mkdirSync(home.tests);
      await replaceFile(join(home.tests, "site.yaml"), FIRST_TEST);
    }
  } catch (error) {
    throw new Failure("usage", `Can't write ${home.config}: ${messageOf(error)}. Choose another folder with --home.`);
  }
  const next =
    "Add your points to it, and run `hermes-edge check` and `hermes-edge test`. Then `hermes-edge run`, or `reload` if it runs.";
  tell(invocation, `Wrote ${home.config}.\n${next}`);
  return { result: { home: home.folder, config: home.config, model: model ?? null, model_ready: isReady, devices } };
}
