import { readFileSync, realpathSync, writeFileSync } from "node:fs";
import { readdir, readFile, readlink } from "node:fs/promises";
import { setPriority } from "node:os";
import { join, resolve } from "node:path";
import { orNothing } from "../base/errors.ts";
import { libc } from "./libc.ts";

const MFD_CLOEXEC = 1;
const PRCTL = { deathSignal: 1, subreaper: 36, noNewPrivileges: 38 };
const SIGKILL = 9;
const SIGTERM = 15;

/** What starts this program again. Not its path, where an upgrade may have put another version. */
export const OWN_COMMAND = import.meta.url.includes("/$bunfs/")
  ? [`/proc/${process.pid}/exe`]
  : [process.execPath, "--no-install", "--no-env-file", join(import.meta.dir, "../main.ts")];

/** What starts the version that is installed under this program's name. Ask at the start, before an upgrade moves it. */
export function installedCommand(): string[] {
  if (!import.meta.url.includes("/$bunfs/")) return OWN_COMMAND;
  const named = Bun.which(process.argv0);
  return [named && realpathSync(named) === realpathSync("/proc/self/exe") ? resolve(named) : process.execPath];
}

/** It gets SIGTERM when the process that started it dies. */
export function endWithParent(): void {
  libc.prctl(PRCTL.deathSignal, SIGTERM, 0, 0, 0);
}

/** The path of a file that only this process's memory holds. */
export function fileInMemory(name: string, content: Uint8Array): string {
  const fd = libc.memfd_create(Buffer.from(`${name}\0`), MFD_CLOEXEC);
  if (fd < 0) throw new Error("memfd_create failed");
  writeFileSync(fd, content);
  return `/proc/self/fd/${fd}`;
}

/**
 * For a process that runs others' code: it dies with its parent, gains no rights, gives way for the CPU and for memory,
 * and keeps its orphans. Gives a descriptor of standard output, whose own number goes to standard error from here on.
 */
export function becomeSubordinate(): number {
  libc.prctl(PRCTL.deathSignal, SIGKILL, 0, 0, 0);
  libc.prctl(PRCTL.subreaper, 1, 0, 0, 0);
  libc.prctl(PRCTL.noNewPrivileges, 1, 0, 0, 0);
  try {
    setPriority(10);
    writeFileSync("/proc/self/oom_score_adj", "1000");
  } catch {}
  const output = libc.dup(1);
  libc.dup2(2, 1);
  return output;
}

function procFile(pid: number, name: string): string {
  return orNothing(() => readFileSync(`/proc/${pid}/${name}`, "utf8")) ?? "";
}

/** The process itself, its session's leader, and its forebears. */
export function lineageOf(pid: number): number[] {
  const [, parent = 0, , session = 0] = procFile(pid, "stat")
    .replace(/^.*\) /s, "")
    .split(" ")
    .map(Number);
  return [pid, session, ...(parent > 1 ? lineageOf(parent) : [])];
}

/** With its descendants, where the kernel lists them. */
export function familyOf(pid: number): number[] {
  const children = procFile(pid, `task/${pid}/children`).split(" ").filter(Boolean);
  return [pid, ...children.flatMap((child) => familyOf(Number(child)))];
}

/** Another process that has the file open, and all else that it has open. Only this user's show, unless it is root. */
export async function openerOf(file: string): Promise<{ pid: number; name: string; files: string[] } | undefined> {
  const pids = (await readdir("/proc")).map(Number).filter((pid) => pid > 0 && pid !== process.pid);
  const found = [];
  for (const pid of pids) {
    const fds = await readdir(`/proc/${pid}/fd`).catch(() => []);
    const files = await Promise.all(fds.map((fd) => readlink(`/proc/${pid}/fd/${fd}`).catch(() => "")));
    if (files.includes(file))
      found.push({ pid, name: (await readFile(`/proc/${pid}/comm`, "utf8").catch(() => "")).trim(), files });
  }
  return found.find(({ name }) => name.startsWith("hermes-edge")) ?? found[0];
}

/** Whether any thread of it is left. Until the last has ended, it keeps its locks and ports. */
export function isRunning(pid: number): boolean {
  const status = procFile(pid, "status");
  return status !== "" && !(/^State:\s+Z/m.test(status) && /^Threads:\s+1$/m.test(status));
}
