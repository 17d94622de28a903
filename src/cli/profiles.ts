import { mkdir, readdir, rm, stat, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { Failure, messageOf } from "../base/errors.ts";
import { listing } from "../base/style.ts";
import { printable } from "../base/text.ts";
import { findDaemon } from "../channels/control/client.ts";
import { findHome, type Home } from "../config/home.ts";
import { tryLock } from "../linux/descriptor.ts";
import { userName } from "../linux/users.ts";
import { copyHome, pack } from "../profiles/backup.ts";
import { importHermesHome } from "../profiles/hermes-agent.ts";
import { restore as restoreHome } from "../profiles/restore.ts";
import { loadConfig } from "../runtime/config.ts";
import { exists, skillFolders } from "../skills/folder.ts";
import { agrees } from "./asking.ts";
import { STARTER } from "./init/text.ts";
import { type Invocation, type Outcome, tell } from "./invocation.ts";
import { awaitRestore } from "./ownership.ts";

function homeOf({ flags, environment }: Invocation, name: string | undefined): Home {
  return findHome({ home: flags.home, profile: name }, environment);
}

async function existing(
  invocation: Invocation,
  name = invocation.operands[0] ?? invocation.flags.profile,
): Promise<Home> {
  const home = homeOf(invocation, name);
  if (!(await exists(home.folder)))
    throw new Failure(
      "not_found",
      `There is no profile ${name ?? "default"}. \`hermes-edge profile list\` shows them.`,
    );
  await awaitRestore(home);
  return home;
}

/** If making it fails, nothing of it is left. */
async function making<T>(
  invocation: Invocation,
  name: string | undefined,
  make: (home: Home) => Promise<T>,
): Promise<T> {
  const home = homeOf(invocation, name ?? "");
  if (name === "default") throw new Failure("usage", "default is the name of the home itself.");
  if (await exists(home.folder))
    throw new Failure("already_exists", `The profile ${name} already exists, and is left as it is.`);
  await mkdir(home.folder, { recursive: true, mode: 0o700 });
  return await make(home).catch(async (error) => {
    await rm(home.folder, { recursive: true, force: true });
    throw error;
  });
}

function lockOrRefuse({ folder }: Home): void {
  if (!tryLock(folder))
    throw new Failure("already_running", `A daemon or a command is using ${folder}. Stop it first.`);
}

async function describe(invocation: Invocation, name: string) {
  const home = homeOf(invocation, name === "default" ? undefined : name);
  const known = {
    name,
    folder: home.folder,
    running: (await findDaemon(home)) !== undefined,
    skills: (await skillFolders(join(home.folder, "skills"))).length,
  };
  try {
    const { site, points, models } = loadConfig(home, invocation.environment);
    return {
      ...known,
      site: site.name ?? null,
      points: points.length,
      model: models?.settings.name ?? null,
      problem: null,
    };
  } catch (error) {
    return { ...known, site: null, points: null, model: null, problem: messageOf(error) };
  }
}

export async function list(invocation: Invocation): Promise<Outcome> {
  const root = homeOf(invocation, undefined);
  const names = (await readdir(join(root.folder, "profiles")).catch(() => []))
    .filter((name) => /^\w[\w-]{0,63}$/.test(name))
    .sort();
  const result = await Promise.all(
    [...((await exists(root.config)) ? ["default"] : []), ...names].map((name) => describe(invocation, name)),
  );
  const rows = listing(
    "There are no profiles.",
    ["PROFILE", "SITE", "STATE"],
    invocation.paint,
    result,
    ({ name, site, running, problem }) => ({
      cells: [name, site ?? "", running ? "running" : problem ? "config has errors" : "stopped"],
    }),
  );
  tell(invocation, rows);
  return { result };
}

export async function show(invocation: Invocation): Promise<Outcome> {
  const name = invocation.operands[0] ?? invocation.flags.profile ?? "default";
  if (name !== "default") await existing(invocation, name);
  const result = await describe(invocation, name);
  tell(
    invocation,
    printable(
      Object.entries(result)
        .flatMap(([key, value]) => (value === null ? [] : `${key.padEnd(9)}${value}`))
        .join("\n"),
    ),
  );
  return { result };
}

export function create(invocation: Invocation): Promise<Outcome> {
  const { operands, flags, home: source } = invocation;
  const [records, clones] = ["clone-all" in flags, "clone-all" in flags || "clone" in flags];
  return making(invocation, operands[0], async ({ folder, config }) => {
    if (clones && !(await exists(source.config)))
      throw new Failure("not_found", `There is no ${source.config} to clone.`);
    if (clones) await copyHome(source.folder, folder, { records, secrets: true });
    else await writeFile(config, STARTER);
    const next = clones
      ? "It names the same devices, ports and topic as the original: change those before both run."
      : `Edit ${config}.`;
    tell(invocation, `Made ${folder}. ${next}\nRun it with \`hermes-edge -p ${operands[0]} run\`.`);
    return { result: { name: operands[0], folder } };
  });
}

export async function remove(invocation: Invocation): Promise<Outcome> {
  const home = await existing(invocation);
  lockOrRefuse(home);
  if (!(await agrees(invocation, `Delete ${home.folder}, with its audit and memories? [y/N] `)))
    throw new Failure("denied", "Nothing was deleted. In a script, give --yes.");
  await rm(home.folder, { recursive: true });
  tell(invocation, `Deleted ${home.folder}.`);
  return { result: { folder: home.folder } };
}

async function write(invocation: Invocation, home: Home, given: string | undefined): Promise<Outcome> {
  const file = resolve(
    given ??
      `${basename(home.folder).replace(/^\./, "")}-${new Date().toISOString().slice(0, 16).replace(/\D/g, "")}.tar.gz`,
  );
  const secrets = "secrets" in invocation.flags;
  const leftOut = await pack(home.folder, file, secrets);
  const note =
    (secrets ? " It has the secrets in it." : "") + (leftOut.length > 0 ? ` Left out: ${leftOut.join(", ")}.` : "");
  tell(invocation, printable(`Wrote ${file}.${note}`));
  return { result: { file, secrets, left_out: leftOut } };
}

export function backup(invocation: Invocation): Promise<Outcome> {
  return write(invocation, invocation.home, invocation.operands[0]);
}

export async function exportProfile(invocation: Invocation): Promise<Outcome> {
  const [name, file] = invocation.operands;
  return await write(invocation, name === "default" ? homeOf(invocation, undefined) : await existing(invocation), file);
}

async function read(invocation: Invocation, home: Home): Promise<Outcome> {
  const caller = { who: await userName(process.getuid?.()), channel: "cli", role: "admin" } as const;
  const result = await restoreHome(resolve(invocation.operands[0] ?? ""), home, caller, invocation.environment);
  const lines = [
    `${home.folder} is restored from the backup of ${result.time}.`,
    ...result.differences,
    result.before && `What it had is in ${result.before}.`,
    result.unused && `Its memory is now inside it, and memory.vector_store no longer names ${result.unused}.`,
    result.left_out.length > 0 && `See that it has these, which the backup hasn't: ${result.left_out.join(", ")}.`,
  ];
  tell(invocation, printable(lines.filter(Boolean).join("\n")));
  return { result: { folder: home.folder, ...result } };
}

export async function restore(invocation: Invocation): Promise<Outcome> {
  const { home } = invocation;
  await mkdir(home.folder, { recursive: true, mode: 0o700 });
  lockOrRefuse(home);
  return await read(invocation, home);
}

export async function importProfile(invocation: Invocation): Promise<Outcome> {
  const [source = "", given] = invocation.operands;
  const stats = await stat(source).catch(() => undefined);
  if (!stats) throw new Failure("not_found", `There is no ${source}.`);
  const name = given ?? basename(resolve(source)).replace(/^\.|(?:-\d{12})?\.(?:tar\.gz|tgz)$/g, "");
  return await making(invocation, name, async (home) => {
    if (!stats.isDirectory()) return await read(invocation, home);
    const { taken, skipped } = await importHermesHome(resolve(source), home.folder);
    if (taken.length + skipped.length === 0)
      throw new Failure("not_found", `${source} has no SOUL.md, memories or skills.`);
    await writeFile(home.config, STARTER);
    tell(
      invocation,
      printable(
        [
          `Made ${home.folder}, with ${taken.join(", ") || "nothing yet"}.`,
          ...skipped,
          `Add your devices to ${home.config}.`,
        ].join("\n"),
      ),
    );
    return { result: { name, folder: home.folder, taken, skipped } };
  });
}
