import * as z from "zod";
import { commandsOn, limitFlag, standingOfStatus, type Typed } from "../base/command.ts";
import { errorBody, Failure } from "../base/errors.ts";
import { type Action, type Call, operation, STATUSES } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import { actionView, listing, local, messageView, type Row } from "../base/style.ts";
import { clip, isRecord } from "../base/text.ts";
import { moment, type SiteTime, scalar } from "../config/fields.ts";
import { pointName } from "../plant/operations.ts";
import type { Plant } from "../plant/plant.ts";
import { checkRoleFor } from "./admission.ts";
import type { Audit, AuditRecord } from "./audit.ts";
import { AUDIT_COLUMNS } from "./audit-columns.ts";
import type { Gate } from "./gate.ts";

/** To a channel, an action that didn't succeed is an error. */
export function orThrow<Taken extends Action>(action: Taken): Taken {
  if (action.error) throw new Failure(action.error.code, action.error.message);
  return action;
}

export function writeTool(gate: Gate) {
  return operation({
    name: "write_point",
    description: "Change the value of a point.",
    input: z.strictObject({ point: pointName, value: scalar }),
    role: "operator",
    risk: "low",
    actuates: true,
    run(request, call): Promise<Action> {
      const { channel, via } = call.caller;
      const isChat = channel !== "task" && channel !== "mcp" && via === undefined;
      return gate.write({ ...request, offersOverride: isChat }, call);
    },
  });
}

interface Parts {
  gate: Gate;
  audit: Audit;
  plant: Plant;
}

const AUDIT_FLAGS = {
  ...limitFlag(),
  search: { value: "TEXT", help: "only those with this text, or of a point that is called so" },
  status: { value: "STATUS", help: "only those that ended so, such as refused" },
  since: { value: "WHEN", help: "a time, or how long ago" },
  before: { value: "N", help: "only those before this id" },
};

const command = commandsOn<Parts & SiteTime>("outputs");

const deciding = {
  operands: "ID",
  arguments: ({ operands: [approval] }: Typed) => ({ approval }),
  input: () => z.strictObject({ approval: z.string().min(1).max(64) }),
  role: "operator",
  risk: "low",
  needsDaemon: true,
  // A skill's tool may take this long.
  timeoutMs: 5 * 60_000,
  returns: "The action, with its status",
  print: messageView,
} as const;

export const safetyCommands = [
  command({
    name: "write",
    summary: "Write a value to a point, and read it back",
    operands: "POINT VALUE",
    flags: {
      override: { help: "take the point from an alarm or a rule, and keep the point in manual" },
      "dry-run": { help: "run every check, and write nothing" },
      reason: { value: "TEXT", help: "a note for the audit" },
    },
    examples: ["write rack3_fan 60", 'write pump on --reason "draining the tank"'],
    input: () =>
      z.strictObject({
        point: pointName,
        value: scalar,
        override: z.boolean().optional(),
        dry_run: z.boolean().optional(),
        reason: z.string().max(500).optional(),
      }),
    role: "operator",
    proposes: true,
    risk: "low",
    actuates: true,
    confirms: true,
    async run(request, { gate }, call) {
      const { point, value, previous, status, approval, message } = orThrow(await gate.write(request, call));
      return { point, value, previous, status, approval, message };
    },
    returns: "`{point, value, previous, status, approval?, message}`",
    print: actionView,
    standing: standingOfStatus,
  }),
  command({
    name: "approvals",
    summary: "List what waits for a confirmation",
    role: "viewer",
    needsDaemon: true,
    run: (_, { gate }) => gate.approvals.list(),
    returns: "`[{approval, tool, arguments, expires, change, who, run?}]`",
    print: (approvals, paint) =>
      listing("Nothing is waiting.", ["APPROVAL", "CHANGE", "ASKED BY", "EXPIRES"], paint, approvals, (waiting) => ({
        cells: [waiting.approval, waiting.change, asker(waiting), local(waiting.expires)],
      })),
  }),
  command({
    name: "approve",
    summary: "Confirm a waiting action",
    examples: ["approve a-1f2e3d4c"],
    ...deciding,
    run: ({ approval }, parts, call) => decide("approve", approval, call, parts).then(orThrow),
    standing: standingOfStatus,
  }),
  command({
    name: "deny",
    summary: "Refuse a waiting action",
    examples: ["deny a-1f2e3d4c"],
    ...deciding,
    run: ({ approval }, parts, call) => decide("deny", approval, call, parts),
  }),
  command({
    name: "audit",
    group: "records",
    summary: "Show the latest effects and refusals",
    flags: AUDIT_FLAGS,
    shell: { flags: { ...AUDIT_FLAGS, csv: { help: "print CSV: every record, unless --limit is given" } } },
    csv: { columns: () => AUDIT_COLUMNS, isPaged: true },
    examples: ["audit --limit 50", "audit --search pump --status refused", "audit --csv > audit.csv"],
    input: () =>
      z.strictObject({
        limit: z.int().min(1).max(1000).default(20),
        after: z.int().min(0).optional(),
        before: z.int().min(0).optional(),
        search: z.string().trim().max(200).optional(),
        status: z.enum([...STATUSES, "sending"]).optional(),
        since: moment.optional(),
      }),
    role: "viewer",
    run({ search = "", since, ...page }, parts) {
      const { audit, plant } = parts;
      const isCalled = (name: string) => name.toLowerCase().includes(search.toLowerCase());
      const points = search
        ? plant.points.filter(({ write, label, aliases }) => write && [label, ...aliases].some(isCalled))
        : [];
      audit.routine.releaseAll();
      return audit.page({
        ...page,
        text: search,
        points: points.map(({ name }) => name),
        fromMs: since?.(parts),
      });
    },
    returns: "The latest [records](safety.md#audit), or those after an id, oldest first",
    print: (records, paint) =>
      listing("There are no such records.", ["TIME", "WHO", "WHAT", "STATUS", ""], paint, records, auditRow),
  }),
  command({
    name: "audit-verify",
    group: "records",
    summary: "Check that no audit record was changed or removed",
    role: "viewer",
    timeoutMs: 120_000,
    run: (_, { audit, say }, { signal }) => audit.chain.verify(signal, say),
    returns: "`{records, head: {id, hash}}`",
    print: ({ records, head }) =>
      `The audit is intact: ${records} records.${records > 0 ? ` The last is ${head.id}, with the hash ${head.hash}.` : ""}`,
  }),
];

/** A decision that is refused out of hand is audited here. The approval records how any other went. */
function decide(
  verb: "approve" | "deny",
  approval: string,
  call: Call,
  { gate, audit, plant, say }: Parts & Services,
): Promise<Action> {
  try {
    if (call.caller.run !== undefined) throw new Failure("forbidden", say.agentCantApprove);
    const waiting = verb === "approve" ? gate.approvals.list().find((one) => one.approval === approval) : undefined;
    for (const point of pointsIn(waiting?.arguments ?? {}).flatMap((name) => plant.find(name) ?? []))
      checkRoleFor(point, call.caller, say);
    return gate.approvals[verb](approval, call);
  } catch (error) {
    void audit.note({ ...call.caller, operation: verb, approval, status: "refused", ...errorBody(error) });
    throw error;
  }
}

/** Those that a write or a plan would set. */
function pointsIn({ point, steps }: Record<string, unknown>): string[] {
  const planned = Array.isArray(steps) ? steps.filter(isRecord).map(({ set }) => set) : [];
  return [point, ...planned].filter((name) => typeof name === "string");
}

function auditRow(record: AuditRecord): Row {
  const { time, operation, point, previous, value, status, code, decided_by, reason } = record;
  const from = previous === undefined || previous === null ? "" : `${previous} → `;
  const what = point
    ? `${operation === "write" ? "" : `${operation} `}${point} ${from}${value ?? ""}`
    : `${operation} ${record.arguments ? clip(JSON.stringify(record.arguments), 60) : ""}`;
  const notes = [
    code,
    record.check === "dry_run" && "a dry run",
    record.override && "override",
    record.unchanged && "unchanged",
    decided_by && `decided by ${decided_by}`,
    reason,
    record.skipped && `and ${record.skipped} more before`,
  ]
    .filter(Boolean)
    .join(", ");
  return { cells: [local(time), `${asker(record)} (${record.channel})`, what, status, notes] };
}

function asker({ who, run }: { who: string; run?: string }): string {
  return run ? `agent for ${who}` : who;
}
