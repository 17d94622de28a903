import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { Failure } from "../base/errors.ts";
import { replaceFile } from "../base/files.ts";
import { type Action, operation, type Rollout, rolloutFor } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import { clip, oneLine } from "../base/text.ts";
import { sourceOf } from "../memory/operations.ts";
import { termsIn } from "../memory/terms.ts";
import type { Turn } from "../memory/transcripts.ts";
import type { Proposal, Proposals } from "../safety/proposals.ts";
import { archive, exists } from "./folder.ts";
import type { Library, SkillView } from "./library.ts";
import type { Skill } from "./load.ts";
import { MAX_BODY_CHARS, readManifest, SKILL_NAME, writeManifest } from "./manifest.ts";

export interface SkillDraft {
  name: string;
  description: string;
  body: string;
}

/** The steps of these turns as a skill, in the gate's own words. Undefined if nothing was done. */
export function procedureOf(turns: readonly Turn[], name?: string): SkillDraft | undefined {
  const actions = turns.flatMap((turn) => turn.actions).filter(({ tool }) => !/^(?:skill_|memory$)/.test(tool));
  const show = ({ tool, arguments: given }: Turn["actions"][number]) =>
    `\`${tool} ${clip(JSON.stringify(given), 200)}\``;
  const steps = actions.filter(({ status }) => status === "done").slice(0, 12);
  const pitfalls = actions.filter(({ status }) => status === "refused" || status === "failed").slice(0, 4);
  const requests = turns.filter((turn) => turn.actions.length > 0).map(({ request }) => clip(oneLine(request), 120));
  const [first] = requests;
  if (steps.length === 0 || !first) return undefined;
  const slug = (text: string) =>
    text
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.filter((word) => termsIn(word).length > 0)
      .slice(0, 5)
      .join("-");
  const examples = requests.slice(0, 6).map((request) => `- "${request}"`);
  const procedure = steps.map((action, at) => `${at + 1}. ${show(action)}`);
  const warnings = pitfalls.map((action) => `- ${show(action)}: ${clip(oneLine(action.message), 160)}`);
  const sections = [`## When to Use\n\n${examples.join("\n")}`, `## Procedure\n\n${procedure.join("\n")}`];
  if (warnings.length > 0) sections.push(`## Pitfalls\n\n${warnings.join("\n")}`);
  return {
    name: (slug(name ?? first) || `procedure-${Bun.hash.crc32(name ?? first).toString(36)}`)
      .slice(0, 64)
      .replace(/-$/, ""),
    description: `Goes through ${steps.length} steps that worked before. Use it when asked: ${name ?? first}`,
    body: clip(sections.join("\n\n"), MAX_BODY_CHARS),
  };
}

/** How the agent writes skills: as Markdown only, and as proposals. */
export class Authoring {
  constructor(
    private readonly library: () => Library,
    private readonly proposals: Proposals,
    /** The home's own folder of skills. */
    private readonly root: string,
    private readonly services: Services,
  ) {
    proposals.acceptors.set("skill", (proposal) => this.accept(proposal));
  }

  /** A new skill, or a new body for one that is there. `replaces` is archived when it is accepted. */
  async draft({ name, description, body }: SkillDraft, why: string, who: string, replaces?: string): Promise<string> {
    const current = await this.current(name);
    const text = current
      ? current.text.replace(/^(\s*---.*?\n---[ \t]*\r?\n).*$/s, (_, head) => `${head}\n${body.trim()}\n`)
      : writeManifest(name, description, body, "agent");
    const other = replaces === undefined ? undefined : await this.current(replaces);
    const details = {
      base: fingerprintOf(current?.text),
      ...(replaces && { replaces, replaces_base: fingerprintOf(other?.text) }),
    };
    return await this.proposals.open({ kind: "skill", name, why, who, text, details });
  }

  /** Under a name that no skill has. */
  async draftNew(draft: SkillDraft, why: string, who: string): Promise<string> {
    await this.library().refresh();
    const isTaken = this.library().views.some(({ name }) => name === draft.name);
    const name = isTaken ? `${draft.name.slice(0, 50)}-${Bun.hash.crc32(draft.body).toString(36)}` : draft.name;
    return await this.draft({ ...draft, name }, why, who);
  }

  /** Adds a line under its Pitfalls. */
  async amend(name: string, pitfall: string, why: string, who: string): Promise<string> {
    const body = await this.bodyOf(name);
    const line = `- ${oneLine(pitfall)}`;
    const amended = /^## Pitfalls$/m.test(body)
      ? body.replace(/^## Pitfalls\n+/m, (heading) => `${heading}${line}\n`)
      : `${body}\n\n## Pitfalls\n\n${line}`;
    return await this.draft({ name, description: "", body: amended }, why, who);
  }

  /** Whole, where the library has only as much as a prompt can take. */
  async bodyOf(name: string): Promise<string> {
    const current = await this.current(name);
    if (!current) throw new Failure("not_found", this.services.say.noSkill(name));
    return current.text
      .replace(/^\s*---.*?\n---[ \t]*\r?\n/s, "")
      .replaceAll("\r\n", "\n")
      .trim();
  }

  private async current(name: string): Promise<{ view: SkillView; text: string } | undefined> {
    await this.library().refresh();
    const view = this.library().views.find((one) => one.name === name);
    if (!view) return undefined;
    if (!view.folder || view.origin === "installed")
      throw new Failure("forbidden", this.services.say.skillReadOnly(name, view.folder ? "installed" : "bundled"));
    const text = await readFile(join(view.folder, "SKILL.md"), "utf8").catch(() => undefined);
    return text === undefined ? undefined : { view, text };
  }

  private async accept({ name, text, details }: Proposal): Promise<string> {
    const { say } = this.services;
    if (readManifest(text, say.skillProposal, name, say).name !== name)
      throw new Failure("invalid_config", say.skillDraftMisnamed(name));
    await this.library().refresh(true);
    const current = await this.current(name);
    const other = details.replaces ? await this.current(details.replaces) : undefined;
    const folder = current?.view.folder ?? join(this.root, name);
    // A folder with code and no SKILL.md would begin to run.
    const isTaken = !current && (await exists(folder));
    if (
      isTaken ||
      fingerprintOf(current?.text) !== details.base ||
      (other && fingerprintOf(other.text) !== details.replaces_base)
    )
      throw new Failure("changed", say.skillDraftOutdated);
    await mkdir(folder, { recursive: true });
    await replaceFile(join(folder, "SKILL.md"), text);
    if (other?.view.folder) await archive(other.view.folder, this.root, other.view.name);
    await this.library().refresh(true);
    return say.skillSaved(join(folder, "SKILL.md"));
  }
}

function fingerprintOf(text: string | undefined): string {
  return text === undefined ? "" : Bun.hash(text).toString(36);
}

/** The agent's tools for skills themselves. */
export function skillsSkill(
  library: () => Library,
  authoring: Authoring,
  rollout: Rollout,
  used: (skill: string) => void,
  { say }: Services,
): Skill {
  const name = z.string().regex(SKILL_NAME, "must be lower-case words with hyphens between");
  const view = operation({
    name: "skill_view",
    description: "Read a skill's instructions.",
    input: z.strictObject({ name }),
    role: "viewer",
    run(given): Action {
      const skill = library().skills.find((one) => one.name === given.name);
      if (!skill) throw new Failure("not_found", say.noSkill(given.name));
      used(skill.name);
      return { tool: "skill_view", arguments: given, status: "done", message: skill.body || skill.description };
    },
  });
  const draft = operation({
    name: "skill_draft",
    description: "Propose a new skill, or a new body for one, in Markdown.",
    input: z.strictObject({
      name,
      description: z.string().trim().min(1).max(300),
      body: z.string().trim().min(1).max(MAX_BODY_CHARS),
    }),
    role: "operator",
    risk: "low",
    async run(given, { caller }): Promise<Action> {
      const action = { tool: "skill_draft", arguments: { name: given.name } };
      if (rolloutFor(caller, rollout) === "shadow")
        return { ...action, status: "shadowed", message: say.shadowed(say.proposingSkill(given.name)) };
      const proposal = await authoring.draft(given, "It was asked for.", sourceOf(caller));
      return { ...action, status: "done", message: say.proposed(proposal, "skill", given.name), result: { proposal } };
    },
  });
  return {
    name: "skills",
    description: "Read and draft skills.",
    body: "A draft changes nothing until an admin accepts it.",
    keywords: ["技能"],
    tools: [
      { ...view, isLong: true },
      { ...draft, needsOffer: true },
    ],
  };
}
