import { resolve } from "node:path";
import { Failure } from "../base/errors.ts";
import type { Services } from "../base/services.ts";
import { nearest } from "../base/text.ts";
import { atMost } from "../base/waiting.ts";
import type { Embedder } from "../models/ollama.ts";
import type { Plant } from "../plant/plant.ts";
import type { Store } from "../store/store.ts";
import { type MemorySettings, USUAL_STORE } from "./config.ts";
import { Conversations } from "./conversations.ts";
import { type Entry, Memories, type Memory } from "./memories.ts";
import { type Notebook, Notes } from "./notes.ts";
import { Recall } from "./recall.ts";
import { Transcripts } from "./transcripts.ts";
import { Vectors } from "./vectors.ts";

const EMBED_WAIT_MS = 5000;

export interface SiteMemorySettings extends MemorySettings {
  timezone: string | undefined;
  /** Of every point, device, alarm and rule. */
  names: ReadonlySet<string>;
}

export interface UnknownName {
  name: string;
  nearest?: string;
}

export function storePath(home: string, { vector_store }: Pick<MemorySettings, "vector_store">): string {
  return resolve(home, vector_store || USUAL_STORE);
}

/** The parts of memory, on one file. The file is opened only when one of them needs it. */
export class SiteMemory {
  readonly store: Store;
  readonly memories: Memories;
  readonly recall: Recall;
  readonly transcripts: Transcripts;
  readonly conversations: Conversations;
  readonly notes: Notes;
  vectors: Vectors | undefined;

  constructor(
    public settings: SiteMemorySettings,
    private readonly parts: { home: string; state: Store; plant: Plant },
    private readonly services: Services,
  ) {
    const { home, state, plant } = parts;
    const store = state.beside(storePath(home, settings), "memory");
    const pointsMeant = (text: string) => {
      const [only, other] = plant.lexicon.likeliest(text);
      return only && !other ? [only.name] : [];
    };
    this.store = store;
    this.memories = new Memories(store, () => this.settings.max_mb * 2 ** 20, services);
    this.recall = new Recall(
      { store, pointsMeant, vectors: () => this.vectors, timezone: () => this.settings.timezone },
      services.clock,
    );
    this.transcripts = new Transcripts(store);
    this.conversations = new Conversations(this.transcripts, () => this.settings.short_window, services);
    this.notes = new Notes(home, services);
    this.memories.added.on(() => void this.vectors?.catchUp());
  }

  async useEmbedder(embedder: Embedder | undefined): Promise<void> {
    const before = this.vectors;
    this.vectors = undefined;
    await before?.stop();
    this.vectors = embedder && new Vectors(embedder, this.store, this.services);
  }

  /** What a text names as if the site had it, and the site hasn't: `rack9_temp`, or "rack 9" where there are three. */
  unknownNamesIn(text: string): UnknownName[] {
    const { names } = this.settings;
    const { lexicon } = this.parts.plant;
    const identifiers = [...new Set(text.match(/(?<![\w./@-])[a-z][a-z\d]*(?:_[a-z\d]+)+(?![\w/@]|\.\w)/gi))];
    const compared = identifiers.some((word) => !names.has(word)) ? [...names] : [];
    const parts = new Set(compared.flatMap((name) => name.toLowerCase().split(/[_\d-]+/)).filter(Boolean));
    const isLikeOurs = (word: string) =>
      word
        .toLowerCase()
        .split(/[_\d]+/)
        .some((part) => parts.has(part));
    const misnamed = identifiers
      .filter((word) => !names.has(word) && isLikeOurs(word))
      .map((name) => ({ name, nearest: nearest(name, names) }));
    const plain = identifiers.reduce((rest, word) => rest.replaceAll(word, ","), text);
    const numbered =
      plain.match(
        /\p{L}+(?: ?\d{1,3}| (?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve))\b(?![.:,/-]\d| ?(?:%|°|percent|degrees|times|min|hours?|days?|weeks?|months?))/gu,
      ) ?? [];
    return [...misnamed, ...[...new Set(numbered)].filter((phrase) => lexicon.lacks(phrase)).map((name) => ({ name }))];
  }

  /** For what the agent would remember. Throws if it names what the site hasn't. */
  checkAgainstSite(text: string): void {
    const { say } = this.services;
    const [unknown] = this.unknownNamesIn(text);
    if (unknown)
      throw new Failure("unknown_point", `${say.notRemembered} ${say.unknownPoint(unknown.name, unknown.nearest)}`);
  }

  /** Something that lasts. It is found by its words on return, and by its meaning too unless the model is slow. */
  async learn(entries: readonly Entry[]): Promise<Memory | undefined> {
    await this.memories.checkRoom(entries.reduce((sum, { text }) => sum + text.length, 0));
    let last: Memory | undefined;
    for (let at = 0; at < entries.length; at += 50) last = await this.memories.add(entries.slice(at, at + 50));
    if (this.vectors && entries.length === 1) await atMost(this.services.clock, EMBED_WAIT_MS, this.vectors.catchUp());
    return last;
  }

  /** A fact that is told again is kept once, with its latest time and source. */
  async learnFact(text: string, source: string, timeMs = this.services.clock.now()): Promise<void> {
    await this.learn([{ kind: "fact", text, source, timeMs }]);
    const same = "kind = 'fact' AND text = ?1";
    const latest = `SELECT id FROM memories WHERE ${same} ORDER BY time DESC, id DESC LIMIT 1`;
    await this.memories.remove(`${same} AND id != (${latest})`, this.services.redact(text));
  }

  /** Edits MEMORY.md or USER.md, and records where the entry came from. Gives whether anything changed. */
  async note(book: Notebook, old: string | undefined, text: string | undefined, source: string): Promise<boolean> {
    const { removed, isAdded } = await this.notes.edit(book, old, text);
    if (removed !== undefined) await this.memories.remove("kind = 'note' AND text = ?", removed);
    if (isAdded && text !== undefined) await this.memories.add([{ kind: "note", text, source }]);
    return isAdded || removed !== undefined;
  }

  problems(): string[] {
    return [this.store.problem, this.vectors?.problem, ...this.notes.problems].filter(
      (problem) => problem !== undefined,
    );
  }
}
