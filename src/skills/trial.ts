import { join } from "node:path";
import * as z from "zod";
import { errorBody, Failure } from "../base/errors.ts";
import { en } from "../base/messages/en.ts";
import { ConfigDocument } from "../config/document.ts";
import { scalar, text } from "../config/fields.ts";
import { invalidConfig } from "../config/problems.ts";
import { loadTextFile } from "../config/text-file.ts";
import type { Value } from "../plant/point.ts";
import { answerWith, checkDeclared } from "./context.ts";
import { TOOL_FILE } from "./folder.ts";
import type { Processes } from "./processes.ts";
import type { Context, Kit } from "./skill.ts";
import { describeTools, outcomeOf } from "./user-tools.ts";

const values = z.record(z.string(), scalar).default({});
const cases = z
  .array(
    z.strictObject({
      tool: text(),
      arguments: z.record(z.string(), z.unknown()).default({}),
      undo: z.boolean().default(false),
      points: values,
      secrets: z.record(z.string(), text(4096)).default({}),
      /** All that it must write, and nothing else. */
      writes: values,
      says: text().optional(),
      fails: text().optional(),
    }),
  )
  .min(1)
  .max(200);

export interface Verdict {
  tool: string;
  /** Null if it passed. */
  fault: string | null;
}

/** Runs the cases of a skill's `tests.yaml` on points that exist only there. */
export async function tryOut(folder: string, site: Kit["site"], processes: Processes): Promise<Verdict[]> {
  const file = join(folder, "tests.yaml");
  const source = await loadTextFile(file);
  if (source === undefined)
    throw new Failure("not_found", `There is no ${file}. \`hermes-edge skills new\` writes an example.`);
  const document = ConfigDocument.of(file, source);
  const given = document.parse(cases, document.root, []);
  if (!given || document.problems.length > 0) throw invalidConfig(document.problems);
  const tools = await describeTools(folder, site, processes);
  const verdicts: Verdict[] = [];
  for (const one of given) {
    const tool = tools.find(({ name }) => name === one.tool);
    const written: Record<string, Value> = {};
    const context: Context = {
      read: async (point) =>
        written[point] ??
        one.points[point] ??
        Promise.reject(new Failure("bad_reading", `The case gives ${point} no value.`)),
      async write(point, value) {
        checkDeclared(tool ?? { name: one.tool, writes: [] }, point, en);
        written[point] = value;
      },
      health: async () => [],
      readRegisters: () => Promise.reject(new Failure("device_unavailable", "A test has no devices.")),
    };
    const request = { file: join(folder, TOOL_FILE), site, tool: one.tool, arguments: one.arguments, undo: one.undo };
    const options = {
      folder,
      secrets: one.secrets,
      timeoutMs: tool?.timeout ?? 10_000,
      signal: new AbortController().signal,
    };
    const answer = answerWith(() => context, en);
    const { message, code } = await processes
      .request(request, options, answer)
      .then((done) => ({ message: outcomeOf(done).message, code: undefined }), errorBody);
    const faults = [
      code !== one.fails && (code ? `It failed with ${code}: ${message}` : `It should have failed with ${one.fails}.`),
      !Bun.deepEquals(written, one.writes) && `It wrote ${JSON.stringify(written)}, not ${JSON.stringify(one.writes)}.`,
      one.says !== undefined &&
        !message.includes(one.says) &&
        `It said "${message}", which hasn't "${one.says}" in it.`,
    ];
    verdicts.push({ tool: one.tool, fault: faults.find((fault) => typeof fault === "string") ?? null });
  }
  return verdicts;
}
