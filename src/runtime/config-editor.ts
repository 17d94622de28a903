import { rm } from "node:fs/promises";
import { join } from "node:path";
import { isScalar } from "yaml";
import { Failure } from "../base/errors.ts";
import { rewriteFile } from "../base/files.ts";
import type { Rollout } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import type { Home } from "../config/home.ts";
import { changedSince } from "../config/sources.ts";
import { parseYaml } from "../config/syntax.ts";
import { loadTextFile } from "../config/text-file.ts";
import type { SiteConfig } from "./config.ts";
import type { ReloadParts } from "./reload.ts";
import type { RequestQueue } from "./request-queue.ts";

/** By their paths within the home. Undefined removes one. */
type Files = Record<string, string | undefined>;

/** An admin's change to one file of the config. Edits to the others that wait on disk go on waiting for a reload. */
export class ConfigEditor {
  constructor(
    private readonly parts: Pick<ReloadParts, "config" | "inTurn" | "load" | "admit"> & {
      home: Home;
      requests: RequestQueue;
    },
    private readonly services: Services,
  ) {}

  /** The config on disk, or with `files` the one that runs with those, for a request to look at. Throws its problems. */
  preview(files: Files | undefined, signal: AbortSignal): Promise<SiteConfig> {
    const { home, config, load, requests } = this.parts;
    return requests.run(async () => {
      if (files) return await this.amended(files);
      return (await changedSince(home.folder, config().texts)).length === 0 ? config() : await load();
    }, signal);
  }

  private amended(files: Files): Promise<SiteConfig> {
    const entries = Object.entries({ ...this.parts.config().texts, ...files });
    const kept = entries.flatMap(([file, text]) => (text === undefined ? [] : [[file, text]]));
    return this.parts.load(Object.fromEntries(kept));
  }

  /** The lock-outs of the names to `forget` go with them. */
  amend(files: Files, forget: readonly string[] = []): Promise<void> {
    const { home, config, inTurn, admit } = this.parts;
    const { say, notices } = this.services;
    return inTurn(async (apply) => {
      const next = await this.amended(files);
      admit(next, forget);
      for (const [file, text] of Object.entries(files)) {
        const path = join(home.folder, file);
        const found = await loadTextFile(path);
        if (found !== config().texts[file] && found !== text) throw new Failure("changed", say.editedOnDisk(file));
        await (text === undefined ? rm(path, { force: true }) : rewriteFile(path, text));
      }
      await apply(next, forget);
      notices.emit({ event: "config.reloaded", message: say.reloaded(`changed ${Object.keys(files).join(", ")}`) });
    });
  }

  /** Only that word of the file changes. */
  setRollout(name: string, mode: Rollout): Promise<void> {
    const { origins, texts } = this.parts.config();
    const file = origins.get(`tasks.${name}`) ?? "config.yaml";
    const text = texts[file] ?? "";
    const node = parseYaml(text).getIn(name === "agent" ? ["agent", "rollout"] : ["rollout"], true);
    if (!isScalar(node) || !node.range || String(node.value).includes("$"))
      throw new Failure("invalid_config", this.services.say.rolloutNotWritten(file, mode));
    return this.amend({
      [file]: text.slice(0, node.range[0]) + (node.type === "PLAIN" ? mode : `"${mode}"`) + text.slice(node.range[1]),
    });
  }
}
