import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { Failure, hasCode } from "../base/errors.ts";
import { replaceFile } from "../base/files.ts";
import { DISK } from "../config/sources.ts";
import { readTextFile } from "../config/text-file.ts";
import { loadConfig } from "../runtime/config.ts";
import { refusalByLockouts } from "../runtime/lockouts.ts";
import { type Invocation, type Outcome, tell } from "./invocation.ts";
import { asOwner } from "./service-user.ts";

const NOTE = "hermes-edge-note.txt";
/** Notepad adds the .txt unasked, and Windows hides it. */
const CONFIGS = ["hermes-edge.yaml", "hermes-edge.yml", "hermes-edge.yaml.txt"];
const SECRETS = ["hermes-edge.env", "hermes-edge.env.txt"];

/** Takes a config that was dropped in a folder, such as a card's boot partition, if it is valid. A power cut only repeats it. */
export async function adopt(invocation: Invocation): Promise<Outcome> {
  const { home, operands } = invocation;
  const folder = resolve(operands[0] ?? "");
  if (!existsSync(folder)) throw new Failure("usage", `There is no folder ${folder}.`);
  const found = [CONFIGS, SECRETS].map((names) => names.filter((name) => existsSync(join(folder, name))));
  const [config, secrets] = found.map(([name]) => name && join(folder, name));
  const dropped = new Map([
    [home.env, secrets],
    [home.config, config],
  ]);
  if (!config && !secrets) {
    tell(invocation, `There is no ${CONFIGS[0]} in ${folder}.`);
    return { result: { adopted: false } };
  }
  const names = found.flat().join(" and ");
  const texts = new Map<string, string | undefined>();
  try {
    const rivals = found.find(({ length }) => length > 1);
    if (rivals) throw new Failure("invalid_config", `Leave only one of ${rivals.join(" and ")}.`);
    for (const [file, source] of dropped) if (source) texts.set(file, readTextFile(source));
    await asOwner(home.folder, () => install(invocation, texts));
  } catch (error) {
    if (!hasCode(error, "invalid_config")) throw error;
    const problems = error.message.replaceAll(home.config, config ? basename(config) : home.config);
    const advice = "The box goes on with the config that it had. Mend the file, and start the box again.";
    await leaveNote(folder, `NOT adopted: ${names}.\n${advice}\n\n${problems.replaceAll(`${folder}/`, "")}`);
    throw new Failure("invalid_config", problems);
  }
  // Left in place, it would undo at each boot what has been edited on the box since.
  if (config) renameSync(config, join(folder, "hermes-edge.adopted.yaml"));
  if (secrets) rmSync(secrets);
  await leaveNote(folder, `Adopted: ${names}.\nTo change the config, put a new ${CONFIGS[0]} here.`);
  tell(invocation, `Adopted ${names} into ${home.folder}.`);
  return { result: { adopted: true, config: home.config } };
}

async function install({ home, environment }: Invocation, texts: Map<string, string | undefined>): Promise<void> {
  const site = loadConfig(home, environment, { ...DISK, read: (file) => texts.get(file) ?? DISK.read(file) });
  if (site.isEmpty) throw new Failure("invalid_config", `${home.config} is empty.`);
  const refusal = refusalByLockouts(site, home);
  if (refusal) throw refusal;
  mkdirSync(home.folder, { recursive: true, mode: 0o700 });
  for (const [file, text = ""] of texts) {
    const before = existsSync(file) ? readFileSync(file, "utf8") : undefined;
    if (before !== undefined && before !== text) await replaceFile(`${file}.previous`, before);
    await replaceFile(file, text);
  }
}

/** A FAT partition takes a power cut badly, so it is written only if there is news. */
async function leaveNote(folder: string, text: string): Promise<void> {
  const [file, content] = [join(folder, NOTE), `${text}\n`.replaceAll("\n", "\r\n")];
  if (!existsSync(file) || readFileSync(file, "utf8") !== content) await replaceFile(file, content);
}
