import { LineCounter, parseDocument } from "yaml";
import { Failure } from "../base/errors.ts";
import { en, type Messages } from "../base/messages/en.ts";
import { clip, isRecord, oneLine } from "../base/text.ts";

export const SKILL_NAME = /^(?=.{1,64}$)[a-z\d]+(?:-[a-z\d]+)*$/;
/** As much as a small model's context can spare. */
export const MAX_BODY_CHARS = 2400;

/** What a SKILL.md says. */
export interface Manifest {
  name: string;
  description: string;
  /** The Markdown after the front matter: how to go about it. */
  body: string;
  /** Words of a request that call for it. */
  keywords: string[];
  platforms: string[];
  needsTools: string[];
  secrets: string[];
  isByAgent: boolean;
  warnings: string[];
}

function listOf(given: unknown): string[] {
  const items: unknown[] = Array.isArray(given) ? given : typeof given === "string" ? given.split(",") : [];
  return items
    .slice(0, 64)
    .flatMap((item) => clip(oneLine(String(isRecord(item) ? (item.name ?? "") : item)), 100) || []);
}

function frontMatterOf(head: string, file: string): Record<string, unknown> {
  const lineCounter = new LineCounter();
  const parse = (text: string, counter?: LineCounter) =>
    parseDocument(text, { lineCounter: counter, prettyErrors: false, logLevel: "error" });
  const strict = parse(head, lineCounter);
  // Other agents take "description: Use when: …", though it isn't YAML.
  const lenient =
    strict.errors.length > 0
      ? parse(head.replace(/^(description:) +([^"'>|\s].*)$/m, (_, key, rest) => `${key} ${JSON.stringify(rest)}`))
      : strict;
  const [error] = lenient.errors.length > 0 ? strict.errors : [];
  if (error)
    throw new Failure("invalid_config", `${file}:${lineCounter.linePos(error.pos[0]).line + 1}: ${error.message}`);
  const fields: unknown = lenient.toJS({ maxAliasCount: 100 });
  return isRecord(fields) ? fields : {};
}

/** Reads agentskills.io's form, and Hermes Agent's. Throws with the file and the line. */
export function readManifest(text: string, file: string, folderName: string, say: Messages = en): Manifest {
  const [, head, rest = ""] = /^\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)(.*)$/s.exec(text) ?? [];
  if (head === undefined) throw new Failure("invalid_config", say.skillWithoutFrontMatter(file));
  const fields = frontMatterOf(head, file);
  const metadata = isRecord(fields.metadata) ? fields.metadata : {};
  const hermes = isRecord(metadata.hermes) ? metadata.hermes : {};
  const description = typeof fields.description === "string" ? oneLine(fields.description) : "";
  if (description === "") throw new Failure("invalid_config", say.skillWithoutDescription(file));
  const stated = typeof fields.name === "string" ? fields.name : folderName;
  const name = stated
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "-")
    .replace(/^-|-$/g, "");
  if (!SKILL_NAME.test(name)) throw new Failure("invalid_config", say.skillMisnamed(file));
  const body = rest.trim();
  const warnings = [
    fields.name !== folderName && `Its name should be its folder's, ${folderName}, in lower case with hyphens.`,
    !/\b(?:when|whenever|if|before|after|during|use (?:it |this (?:skill )?)?(?:for|to|on))\b|时|当|用于/i.test(
      description,
    ) && 'Its description doesn\'t say when to use it. Add "Use it when …".',
    (/^use\b[^.]*\.?$/i.test(description) || description.length < 20) && "Its description doesn't say what it does.",
    description.length > 1024 && "Its description is over 1,024 characters.",
    body.length > MAX_BODY_CHARS && `The model is shown only the first ${MAX_BODY_CHARS} characters of its body.`,
  ];
  return {
    name,
    description: clip(description, 1024),
    body: clip(body, MAX_BODY_CHARS),
    keywords: listOf(metadata.keywords),
    platforms: listOf(fields.platforms),
    needsTools: [metadata.requires_tools, hermes.requires_tools, hermes.requires_toolsets].flatMap(listOf),
    secrets: [metadata.secrets, fields.required_environment_variables].flatMap(listOf),
    isByAgent: metadata.author === "agent",
    warnings: warnings.filter((warning) => typeof warning === "string").map((warning) => `${file}: ${warning}`),
  };
}

/** In the strict form, which every agent reads. */
export function writeManifest(name: string, description: string, body: string, author?: string): string {
  const metadata = author ? `metadata:\n  author: ${author}\n` : "";
  return `---\nname: ${name}\ndescription: ${JSON.stringify(oneLine(description))}\n${metadata}---\n\n${body.trim()}\n`;
}
