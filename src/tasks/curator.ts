import { stat } from "node:fs/promises";
import * as z from "zod";
import { DAY_MS, isClockSet } from "../base/calendar.ts";
import type { Services } from "../base/services.ts";
import { likeness } from "../memory/terms.ts";
import type { Authoring } from "../skills/authoring.ts";
import { archive } from "../skills/folder.ts";
import type { Library } from "../skills/library.ts";
import type { Cutoffs } from "../store/ages.ts";
import type { Saved } from "../store/saved.ts";

const EVERY_DAYS = 7;
const UNUSED_DAYS = 90;
const ALIKE = 0.6;
export const USED_PREFIX = "skill-used:";
const LAST = "curator:last";
/** `folder` tells a skill that was restored from one that has lain there all the time. */
const usage = z.object({
  day: z.number(),
  folder: z.number().optional(),
  merged: z.array(z.string()).default([]),
  /** The `folder` whose archiving has been told. That comes first, so that a crash can't leave it untold. */
  told: z.number().optional(),
});

/** Once a week, tidies the skills that the agent wrote and nobody has pinned. It deletes nothing. */
export class Curator {
  constructor(
    private readonly parts: { library(): Library; authoring: Authoring; saved: Saved; ages: Cutoffs; root: string },
    private readonly services: Services,
  ) {}

  used(skill: string): void {
    const { saved } = this.parts;
    saved.set(USED_PREFIX + skill, { ...saved.get(USED_PREFIX + skill, usage), day: this.today });
  }

  async run(signal: AbortSignal): Promise<void> {
    const { saved, ages, root, authoring } = this.parts;
    const { clock, say, notices } = this.services;
    const library = this.parts.library();
    if (!isClockSet(clock.now()) || Math.abs(this.today - (saved.get(LAST, z.number()) ?? 0)) < EVERY_DAYS) return;
    await library.refresh();
    for (const name of saved.names(USED_PREFIX))
      if (!library.views.some((view) => view.name === name)) saved.set(USED_PREFIX + name, undefined);
    const kept = [];
    for (const { name, origin, pinned, folder, description } of library.views) {
      signal.throwIfAborted();
      if (origin !== "agent" || pinned || !folder) continue;
      const { ctimeMs } = await stat(folder);
      const before = saved.get(USED_PREFIX + name, usage);
      const use = {
        merged: [],
        ...before,
        day:
          before?.folder === ctimeMs && isClockSet(before.day * DAY_MS) ? Math.min(before.day, this.today) : this.today,
        folder: ctimeMs,
      };
      saved.set(USED_PREFIX + name, use);
      if (use.day * DAY_MS > ages.cutoff(UNUSED_DAYS * DAY_MS)) {
        kept.push({ name, description, use, body: await authoring.bodyOf(name) });
        continue;
      }
      if (use.told !== ctimeMs)
        notices.emit({ event: "skill.archived", message: say.skillArchived(name, UNUSED_DAYS) });
      saved.set(USED_PREFIX + name, { ...use, told: ctimeMs });
      await saved.flush();
      await archive(folder, root, name);
    }
    for (const [at, one] of kept.entries()) {
      signal.throwIfAborted();
      const twin = kept
        .slice(at + 1)
        .find(
          (other) =>
            !one.use.merged.includes(other.name) &&
            likeness(one.description + one.body, other.description + other.body) >= ALIKE,
        );
      if (!twin) continue;
      const more = twin.body.split("\n").filter((line) => !one.body.split("\n").includes(line));
      const body = more.length > 0 ? `${one.body}\n\n## From ${twin.name}\n\n${more.join("\n")}` : one.body;
      await authoring.draft(
        { ...one, body },
        `It is nearly the same as ${twin.name}, which would be archived.`,
        "the curator",
        twin.name,
      );
      saved.set(USED_PREFIX + one.name, { ...one.use, merged: [...one.use.merged, twin.name] });
    }
    saved.set(LAST, this.today);
  }

  private get today(): number {
    return Math.floor(this.services.clock.now() / DAY_MS);
  }
}
