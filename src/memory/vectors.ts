import * as z from "zod";
import { messageOf } from "../base/errors.ts";
import { messageIn } from "../base/messages/phrase.ts";
import type { Services } from "../base/services.ts";
import { atMost, Deadline } from "../base/waiting.ts";
import type { Embedder } from "../models/ollama.ts";
import type { Statement } from "../store/protocol.ts";
import type { Store } from "../store/store.ts";

const BATCH = 16;
const WAIT_MS = { query: 3000, batch: 120_000, afterFailure: 60_000 };
const FACT = "embedding";
const space = z.object({ model: z.string(), dimensions: z.number() });

/** The bits find candidates quickly, and the bytes then measure them. */
export interface Vector {
  bits: Uint8Array;
  bytes: Uint8Array;
}

export function quantise(numbers: readonly number[]): Vector {
  const bits = new Uint8Array(Math.ceil(numbers.length / 8));
  const largest = numbers.reduce((most, number) => Math.max(most, Math.abs(number)), Number.MIN_VALUE);
  for (const [at, number] of numbers.entries()) if (number > 0) bits[at >> 3] = (bits[at >> 3] ?? 0) | (1 << (at & 7));
  return {
    bits,
    bytes: new Uint8Array(Int8Array.from(numbers, (number) => Math.round((number / largest) * 127)).buffer),
  };
}

/** Gives each memory its vector, in the background, and all of them anew for another model. */
export class Vectors {
  problem: string | undefined;
  private working: Promise<void> | undefined;
  private isWanted = false;
  private retryAtMs = -Infinity;
  private readonly stopping = new AbortController();

  constructor(
    private readonly embedder: Embedder,
    private readonly store: Store,
    private readonly services: Services,
  ) {}

  /** Undefined if there is none to be had soon, or none to compare it with. */
  async ofQuery(text: string, signal?: AbortSignal): Promise<Vector | undefined> {
    const stored = await this.store.fact(FACT, space);
    if (stored?.model !== this.embedder.model || this.services.clock.monotonic() < this.retryAtMs) return undefined;
    // A model that is still loading goes on with that, for the next question.
    const [numbers] = (await atMost(this.services.clock, WAIT_MS.query, this.embed([text], WAIT_MS.batch))) ?? [];
    signal?.throwIfAborted();
    return numbers?.length === stored.dimensions ? quantise(numbers) : undefined;
  }

  /** Resolves when no memory is left without a vector, or the model fails. Never throws. */
  catchUp(): Promise<void> {
    this.isWanted = true;
    this.working ??= this.work().finally(() => {
      this.working = undefined;
    });
    return this.working;
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.working;
  }

  private async work(): Promise<void> {
    try {
      while (this.isWanted && this.services.clock.monotonic() >= this.retryAtMs) {
        this.isWanted = false;
        while (await this.embedBatch()) this.stopping.signal.throwIfAborted();
      }
    } catch (error) {
      if (!this.stopping.signal.aborted) this.services.log.warn("memory.not_embedded", { error: messageOf(error) });
    }
  }

  private async embedBatch(): Promise<boolean> {
    const { store, embedder } = this;
    const stored = await store.fact(FACT, space);
    const isSame = stored?.model === embedder.model;
    // A trigger can't reach the table of bits unless sqlite-vec is loaded, so what was removed is noted until here.
    if (stored) await this.forgetRemoved();
    const next = `SELECT id, time, text FROM memories WHERE id > (SELECT iif(?, coalesce(max(id), 0), 0) FROM memory_vectors) ORDER BY id LIMIT ?`;
    const rows = await store.run<{ id: number; time: number; text: string }>([[next, Number(isSame), BATCH]]);
    if (rows.length === 0) return false;
    const all = await this.embed(
      rows.map(({ text }) => text),
      WAIT_MS.batch,
    );
    const dimensions = all[0]?.length ?? 0;
    const fits = isSame && stored.dimensions === dimensions;
    if (!fits) await this.startOver(dimensions);
    if (!fits && isSame) return true;
    await store.run(rows.flatMap(({ id, time }, at) => insertsOf(id, time, quantise(all[at] ?? []))));
    return true;
  }

  private async forgetRemoved(): Promise<void> {
    for (;;) {
      const rows = await this.store.run<{ id: number }>([["SELECT id FROM removed_vectors LIMIT 200"]]);
      if (rows.length === 0) return;
      const tables = ["memory_bits", "removed_vectors"];
      await this.store.run(
        rows.flatMap(({ id }) => tables.map((table): Statement => [`DELETE FROM ${table} WHERE rowid = ?`, id])),
      );
    }
  }

  private async startOver(dimensions: number): Promise<void> {
    await this.store.run([
      ["DROP TABLE IF EXISTS memory_bits"],
      ["DELETE FROM memory_vectors"],
      [
        `CREATE VIRTUAL TABLE memory_bits USING vec0(bits bit[${Math.ceil(dimensions / 8) * 8}], time integer, chunk_size=512)`,
      ],
      ["INSERT OR REPLACE INTO facts VALUES (?, ?)", FACT, JSON.stringify({ model: this.embedder.model, dimensions })],
    ]);
  }

  private async embed(texts: string[], limitMs: number): Promise<number[][]> {
    const { clock, say, redact } = this.services;
    using deadline = new Deadline(clock, limitMs, () => new Error(say.embeddingLate), this.stopping.signal);
    try {
      const vectors = await this.embedder.embed(texts, deadline.signal);
      this.problem = undefined;
      return vectors;
    } catch (error) {
      this.problem = redact(say.embeddingFailed(this.embedder.model, messageIn(say, error)));
      this.retryAtMs = clock.monotonic() + WAIT_MS.afterFailure;
      throw error;
    }
  }
}

/** Of a memory that was removed meanwhile, nothing is inserted. */
export function insertsOf(id: number, timeMs: number, { bits, bytes }: Vector): Statement[] {
  return [
    ["INSERT INTO memory_vectors SELECT id, ? FROM memories WHERE id = ?", bytes, id],
    [
      "INSERT INTO memory_bits (rowid, bits, time) SELECT id, vec_bit(?), CAST(? AS INTEGER) FROM memories WHERE id = ?",
      bits,
      timeMs,
      id,
    ],
  ];
}
