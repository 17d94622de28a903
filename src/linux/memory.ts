// Apart from process.ts, since each start of the command line loads this, and needs no FFI.
import { readFileSync } from "node:fs";
import { orNothing } from "../base/errors.ts";

/** Resident or swapped. */
export function anonymousMbOf(pid: number): number {
  const status = orNothing(() => readFileSync(`/proc/${pid}/status`, "utf8")) ?? "";
  return mbIn(status, "RssAnon", "RssShmem", "VmSwap");
}

/** `anonymousMb` is resident or swapped out: what the kernel can't drop and read again. */
export function memoryUse(): { anonymousMb: number; residentMb: number } {
  const status = readFileSync("/proc/self/status", "utf8");
  return { anonymousMb: mbIn(status, "RssAnon", "VmSwap"), residentMb: mbIn(status, "VmRSS") };
}

function mbIn(status: string, ...fields: string[]): number {
  const kb = (field: string) => Number(new RegExp(`^${field}:\\s*(\\d+)`, "m").exec(status)?.[1] ?? 0);
  return fields.reduce((sum, field) => sum + kb(field), 0) / 1024;
}
