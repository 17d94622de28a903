// The inside of a skill's process. It serves one request, and ends.

import { writeSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";
import { type Envelope, messageOf, systemCode } from "../base/errors.ts";
import { linesOf } from "../base/lines.ts";
import type { Messages } from "../base/messages/en.ts";
import { CATALOGUES, type Language } from "../base/messages/index.ts";
import { isRecord } from "../base/text.ts";
import { becomeSubordinate } from "../linux/process.ts";
import { parseArguments } from "../safety/admission.ts";
import { type ChildRequest, CONTEXT_METHODS } from "./protocol.ts";
import type { Context, SkillTool, ToolFile } from "./skill.ts";

export async function serveRequest(): Promise<never> {
  const output = becomeSubordinate();
  const lines = linesOf(Bun.stdin.stream(), 1024 * 1024);
  const next = async () => JSON.parse(String((await lines.next()).value));
  const send = (message: object) => {
    for (let rest = Buffer.from(`${JSON.stringify(message)}\n`); rest.length > 0; ) {
      try {
        rest = rest.subarray(writeSync(output, rest));
      } catch (error) {
        if (systemCode(error) !== "EAGAIN") throw error;
      }
    }
  };
  const request: ChildRequest & { language: Language } = await next();
  const fail = (error: unknown) => {
    send({ error: explain(error, request.file), code: systemCode(error) });
    return process.exit(1);
  };
  process.on("uncaughtException", fail).on("unhandledRejection", fail);
  let asking: Promise<unknown> = Promise.resolve();
  const ask = (method: string, given: unknown[]) => {
    const answer = asking.then(async () => {
      send({ ask: method, given });
      const reply: Envelope = await next();
      if (!reply.ok) throw Object.assign(new Error(reply.error.message), { code: reply.error.code, isRefusal: true });
      return reply.result;
    });
    asking = answer.catch(() => {});
    return answer;
  };
  const context: object = Object.fromEntries(
    CONTEXT_METHODS.map((method) => [method, (...given: unknown[]) => ask(method, given)]),
  );
  try {
    const done = await carryOut(request, context as Context, CATALOGUES[request.language]);
    // A write that the tool forgot to await is still its doing.
    await asking;
    send({ done: done ?? null });
    return process.exit(0);
  } catch (error) {
    return fail(error);
  }
}

async function carryOut(request: ChildRequest, context: Context, say: Messages): Promise<unknown> {
  const { default: define }: { default?: ToolFile } = await import(request.file);
  const tools: SkillTool[] | undefined =
    typeof define === "function" ? await define({ z, site: request.site, tool: (tool) => tool }) : undefined;
  if (!Array.isArray(tools) || tools.some((tool) => typeof tool?.run !== "function"))
    throw new Error(say.toolsNotExported);
  const inputOf = ({ parameters }: SkillTool) => parameters ?? z.object({});
  if (request.tool === undefined) {
    const schemaOf = (tool: SkillTool) =>
      inputOf(tool) instanceof z.ZodType ? z.toJSONSchema(inputOf(tool), { unrepresentable: "any", io: "input" }) : {};
    return tools.map((tool) => ({ ...tool, parameters: schemaOf(tool), hasUndo: typeof tool.undo === "function" }));
  }
  const tool = tools.find(({ name }) => name === request.tool);
  const act = request.undo ? tool?.undo : tool?.run;
  if (!tool || !act) throw new Error(say.toolGone(request.tool));
  return await act.call(
    tool,
    parseArguments({ name: tool.name, input: inputOf(tool) }, request.arguments, say),
    context,
  );
}

/** With the file and the line, where it is the skill's own fault. */
function explain(thrown: unknown, file: string): string {
  const error: unknown = thrown instanceof AggregateError ? thrown.errors[0] : thrown;
  const { position, stack = "", message = error, isRefusal, code } = isRecord(error) ? error : {};
  if (isRefusal || code === "invalid_arguments") return messageOf(message);
  const built = isRecord(position) && position.file ? `${position.file}:${position.line}` : undefined;
  const [thrownAt] = new RegExp(`${RegExp.escape(dirname(file))}/[^:\\n]+:\\d+`).exec(String(stack)) ?? [];
  return `${built ?? thrownAt ?? file}: ${messageOf(message)}`;
}
