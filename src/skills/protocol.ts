import * as z from "zod";
import { duration } from "../config/fields.ts";
import type { Kit } from "./skill.ts";

/** The argument that makes the binary a skill's process. */
export const CHILD_COMMAND = "--skill-process";
export const MAX_OUTPUT_CHARS = 64 * 1024;

/** The first line that the process reads, with the site's `language`. With no `tool`, it describes its tools. */
export interface ChildRequest {
  file: string;
  site: Kit["site"];
  tool?: string;
  arguments?: unknown;
  undo?: boolean;
}

export const CONTEXT_METHODS = ["read", "write", "health", "readRegisters"] as const;

/** Each line that it writes. An `ask` is answered with an envelope, and anything else is its last. */
export const report = z.union([
  z.object({ ask: z.enum(CONTEXT_METHODS), given: z.array(z.unknown()) }),
  z.object({ error: z.string(), code: z.string().optional() }),
  z.object({ done: z.unknown() }),
]);

export const declaredTools = z
  .array(
    z.object({
      name: z.string().regex(/^[a-z][a-z\d_]{0,63}$/, "must be lower-case letters, digits and _"),
      description: z.string().min(1).max(300),
      risk: z.enum(["none", "low", "high"]),
      writes: z.array(z.string().max(200)).max(64).default([]),
      timeout: duration("50ms", "5m").optional(),
      hasUndo: z.boolean(),
      parameters: z.looseObject({ type: z.literal("object", { error: "must be a z.object" }) }),
    }),
  )
  .max(32);
export type DeclaredTool = z.output<typeof declaredTools>[number];
