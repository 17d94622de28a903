import type { AuditRecord } from "./audit.ts";

/** Of the audit as CSV, at the shell and in the browser. */
export const AUDIT_COLUMNS: (keyof AuditRecord)[] = [
  "id",
  "time",
  "who",
  "channel",
  "role",
  "run",
  "operation",
  "point",
  "previous",
  "value",
  "arguments",
  "status",
  "check",
  "code",
  "message",
  "reason",
  "approval",
  "decided_by",
  "override",
  "unchanged",
  "hash",
  "skipped",
];
