import { join } from "node:path";
import * as z from "zod";
import { Failure } from "../base/errors.ts";
import { redactor } from "../base/log.ts";
import { type Call, operation, riskOf } from "../base/operation.ts";
import { clip, isRecord, printable } from "../base/text.ts";
import { onAbort } from "../base/waiting.ts";
import { explain } from "../config/explain.ts";
import type { Outcome } from "../safety/pipeline.ts";
import { answerWith, checkDeclared, lookingContext, type SkillParts, ToolWrites } from "./context.ts";
import { TOOL_FILE } from "./folder.ts";
import { siteOf, type Tool } from "./load.ts";
import type { Processes, Untimed } from "./processes.ts";
import { type DeclaredTool, declaredTools } from "./protocol.ts";
import type { Context, Kit } from "./skill.ts";

const DESCRIBE_TIMEOUT_MS = 10_000;
const MAX_MESSAGE_CHARS = 4000;

/** Loads the file in a process of its own, with no secrets and no context. Throws with the file and the line. */
export async function describeTools(folder: string, site: Kit["site"], processes: Processes): Promise<DeclaredTool[]> {
  const { say } = processes.services;
  const file = join(folder, TOOL_FILE);
  const options = { folder, timeoutMs: DESCRIBE_TIMEOUT_MS, signal: new AbortController().signal };
  const described = await processes.request({ file, site }, options, () =>
    Promise.reject(new Failure("forbidden", say.toolStillLoading)),
  );
  const { data, error } = declaredTools.safeParse(described, { error: explain });
  const [{ path = [], message = "" } = {}] = error?.issues ?? [];
  const [at = 0, ...keys] = path;
  if (!data) throw new Failure("invalid_config", say.toolMisdeclared(file, Number(at) + 1, keys.join("."), message));
  const looker = data.find(({ risk, writes }) => risk === "none" && writes.length > 0);
  if (looker) throw new Failure("invalid_config", say.toolWritesWithoutRisk(file, looker.name));
  return data;
}

/** Only what a tool returns as its message and result counts. It can't set a status. */
export function outcomeOf(done: unknown): Outcome {
  const { message, result } =
    isRecord(done) && "message" in done ? done : { message: done, result: typeof done === "object" ? done : undefined };
  const text = typeof message === "string" ? message : message === null ? "" : JSON.stringify(message);
  return { status: "done", message: clip(printable(text ?? ""), MAX_MESSAGE_CHARS), result: result ?? undefined };
}

export interface UserSkill {
  folder: string;
  secrets: Record<string, string>;
  /** Throws if its files are no longer those that were installed. */
  verify(): Promise<void>;
}

export function userTool(declared: DeclaredTool, skill: UserSkill, parts: SkillParts): Tool {
  const { name, description, writes } = declared;
  const { gate, say } = parts;
  const risk = riskOf(name, declared.risk);
  const input = z.fromJSONSchema(plainSchema(declared.parameters));
  const operationFor = (undo: boolean) =>
    operation({
      name,
      description,
      input,
      risk,
      actuates: risk !== "none",
      timeoutMs: null,
      role: risk === "none" ? "viewer" : "operator",
      run(given, call) {
        const run = (stop: AbortSignal, waiter: AbortSignal) =>
          runTool({ declared, skill, given, undo }, parts, { ...call, signal: stop }, waiter);
        const change = say.using(name, JSON.stringify(given), undo);
        return gate.effects.perform(
          { tool: name, arguments: isRecord(given) ? given : {}, risk, change, onlyWrites: writes.length > 0, run },
          call,
        );
      },
    });
  return { ...operationFor(false), writes, undo: declared.hasUndo ? operationFor(true) : undefined };
}

async function runTool(
  { declared, skill, given, undo }: { declared: DeclaredTool; skill: UserSkill; given: unknown; undo: boolean },
  parts: SkillParts,
  call: Call,
  waiter: AbortSignal,
): Promise<Outcome> {
  const { folder, secrets } = skill;
  const ending = new AbortController();
  const signal = AbortSignal.any([call.signal, ending.signal]);
  const unlisten = onAbort(waiter, () => ending.abort(waiter.reason));
  const writes = new ToolWrites(parts, { ...call, signal }, unlisten);
  const contextFor = (untimed: Untimed): Context => ({
    ...lookingContext(parts, signal),
    write(point, value) {
      checkDeclared(declared, point, parts.say);
      return writes.write(point, value, `tool ${declared.name}`, untimed);
    },
  });
  const answer = answerWith(contextFor, parts.say);
  const hide = redactor(Object.values(secrets));
  const hidden = (done: unknown) =>
    JSON.parse(JSON.stringify(done, (_, value) => (typeof value === "string" ? hide(value) : value)) ?? "null");
  const request = { file: join(folder, TOOL_FILE), site: siteOf(parts), tool: declared.name, arguments: given, undo };
  await skill.verify();
  const running = parts.processes
    .request(request, { folder, secrets, signal, timeoutMs: declared.timeout ?? parts.timeoutMs }, answer)
    .then(
      (done) => outcomeOf(hidden(done)),
      (error) => Promise.reject(error instanceof Failure ? new Failure(error.code, hide(error.message)) : error),
    )
    .finally(unlisten);
  return await writes.follow(running, () => ending.abort(new Failure("cancelled", parts.say.cancelled)));
}

const TYPES = ["string", "number", "integer", "boolean", "object", "array", "null"];
const LIMITS = ["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"];
const MAX_DEPTH = 5;

/**
 * What is safe to keep of a user's JSON schema. A pattern could hang the daemon or crash Ollama's runner, and an empty
 * enum breaks its grammar. The tool's own process checks the rest.
 */
export function plainSchema(given: unknown, depth = 0): Record<string, unknown> {
  if (!isRecord(given) || depth > MAX_DEPTH) return {};
  const inner = (schema: unknown) => plainSchema(schema, depth + 1);
  const isScalar = (value: unknown) => typeof value !== "object";
  const { type, properties, required, items, anyOf = given.oneOf, description } = given;
  const choices = "const" in given ? [given.const] : given.enum;
  const plain = {
    type: TYPES.find((known) => known === type),
    description: typeof description === "string" ? clip(description, 200) : undefined,
    enum: Array.isArray(choices) && choices.length > 0 && choices.every(isScalar) ? choices : undefined,
    properties: isRecord(properties)
      ? Object.fromEntries(Object.entries(properties).map(([key, one]) => [key, inner(one)]))
      : undefined,
    required: Array.isArray(required) ? required.map(String) : undefined,
    // An argument that the tool would ignore is a mistake, which the model can mend.
    additionalProperties: isRecord(properties) && !isRecord(given.additionalProperties) ? false : undefined,
    items: isRecord(items) ? inner(items) : undefined,
    anyOf: Array.isArray(anyOf) && anyOf.length > 0 ? anyOf.slice(0, 16).map(inner) : undefined,
    ...Object.fromEntries(
      LIMITS.map((key) => [
        key,
        typeof given[key] === "number" && Math.abs(given[key]) < 2 ** 31 ? given[key] : undefined,
      ]),
    ),
  };
  return Object.fromEntries(Object.entries(plain).filter(([, value]) => value !== undefined));
}
