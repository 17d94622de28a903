import { readFileSync } from "node:fs";
import { findDaemon } from "../../src/channels/control/client.ts";
import { Memories } from "../../src/memory/memories.ts";
import { insertsOf, quantise } from "../../src/memory/vectors.ts";
import { ollamaEmbedder } from "../../src/models/ollama.ts";
import { systemDisk } from "../../src/store/disk.ts";
import { Store } from "../../src/store/store.ts";
import { installation } from "../../test/support/binary.ts";
import { quietServices } from "../../test/support/clock.ts";
import { scriptedDevice } from "../../test/support/device.ts";
import { RACK3_HOT, roomConfig } from "../../test/support/home.ts";
import { startOllama } from "../../test/support/ollama.ts";
import { bench } from "../../test/support/simulated.ts";
import { ASKED_AT, recallAt3, siteYear, UNRELATED } from "../../test/support/site-year.ts";

const model = process.env.TEST_EMBEDDER ?? "";
await using ollama = await startOllama();
const { events, questions } = siteYear();
const percentile = (numbers: number[], share: number) =>
  numbers.toSorted((a, b) => a - b)[Math.ceil(numbers.length * share) - 1]?.toFixed(1);

async function quality(): Promise<void> {
  await using site = await bench(
    { memory: { embedding_model: model } },
    { start: ASKED_AT, environment: { OLLAMA_HOST: ollama.address } },
  );
  const { siteMemory } = site.runtime.learning;
  await siteMemory.memories.add(events);
  await siteMemory.vectors.catchUp();
  for (const by of ["words", "meaning", "both"]) {
    const { found, missed } = await recallAt3(siteMemory.recall, questions, by);
    console.log(`recall@3 by ${by}: ${found} of ${questions.length}`, process.argv.includes("-v") ? missed : "");
  }
  const prompted = await Promise.all(
    questions.map(async ({ question, answer }) =>
      (await siteMemory.recall.relevant(question, 3)).map(({ text }) => text === answer),
    ),
  );
  const stray = await Promise.all(UNRELATED.map((question) => siteMemory.recall.relevant(question, 3)));
  console.log(
    `in the prompt: the answer for ${prompted.filter((own) => own.includes(true)).length}, with ${prompted.flat().filter((is) => !is).length} others in all`,
  );
  console.log(
    `unrelated requests that get a memory: ${stray.filter((hits) => hits.length > 0).length} of ${UNRELATED.length}`,
  );
}

/** Embedding 100,000 texts would take hours, so each has a real one's vector, with noise. Questions' vectors are served ready. */
async function speed(count: number, real: number[][], asked: Map<string, number[]>): Promise<void> {
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { input = [] } = await request.json();
      for (const text of input)
        if (!asked.has(text)) asked.set(text, (await embedder.embed([text], AbortSignal.timeout(60_000)))[0]);
      return Response.json({ embeddings: input.map((text: string) => asked.get(text)) });
    },
  });
  using device = await scriptedDevice();
  using box = installation(
    roomConfig(device.port, { memory: { embedding_model: model }, alarms: { rack3_hot: RACK3_HOT } }),
    {},
    { OLLAMA_HOST: server.url.origin },
  );
  const store = new Store(`${box.home.folder}/data/memory.db`, systemDisk, "memory");
  const memories = new Memories(store, () => Infinity, quietServices());
  const all = siteYear(count)
    .events.slice(-count)
    .map((event) => ({ ...event, timeMs: event.timeMs - Date.parse(ASKED_AT) + Date.now() }));
  await store.run([["CREATE VIRTUAL TABLE memory_bits USING vec0(bits bit[384], time integer, chunk_size=512)"]]);
  await store.setFact("embedding", { model, dimensions: 384 });
  for (let at = 0; at < all.length; at += 500) {
    const some = all.slice(at, at + 500);
    const noisy = (n: number) =>
      quantise(real[n % real.length].map((number, place) => number + 0.02 * Math.sin(n * 12.9898 + place * 78.233)));
    await memories.add(some);
    await store.run(some.flatMap(({ timeMs }, n) => insertsOf(at + n + 1, Math.floor(timeMs), noisy(at + n))));
  }
  await store.close();
  await using daemon = await box.daemon();
  const session = await findDaemon(box.home);
  const round = async () => {
    const tookMs = [];
    for (const { question } of questions) {
      const startedMs = performance.now();
      if (!(await session.call("memory-search", { text: question, limit: 3 })).ok) throw new Error(question);
      tookMs.push(performance.now() - startedMs);
    }
    return tookMs;
  };
  /** From the reply that has the hot value to the write's arrival. */
  const reactions = async () => {
    const tookMs = [];
    for (let turn = 0; turn < 80; turn++) {
      const { promise, resolve } = Promise.withResolvers<void>();
      let toldMs = 0;
      device.intercept = (request) => {
        if (request.code === 4) toldMs ||= performance.now();
        if (request.isWrite && turn % 2 === 0) tookMs.push(performance.now() - toldMs);
        if (request.isWrite) resolve();
      };
      device.input.set(1, turn % 2 === 0 ? 450 : 300);
      await promise;
      await Bun.sleep(50);
    }
    return tookMs;
  };
  await round();
  const searches = [...(await round()), ...(await round()), ...(await round())];
  const rssMb = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${daemon.child.pid}/status`, "utf8"))?.[1]) / 1024;
  const calm = await reactions();
  let isSearching = true;
  const searching = (async () => {
    while (isSearching) await round();
  })();
  const busy = await reactions();
  isSearching = false;
  await searching;
  const fileMb = Bun.file(store.path).size / 2 ** 20;
  console.log(
    `${count} memories (${fileMb.toFixed(0)} MiB): search median ${percentile(searches, 0.5)} ms, p95 ${percentile(searches, 0.95)} ms; RSS ${rssMb.toFixed(1)} MiB`,
  );
  console.log(
    `  an alarm's reaction, median and p95: ${percentile(calm, 0.5)} and ${percentile(calm, 0.95)} ms; while searching ${percentile(busy, 0.5)} and ${percentile(busy, 0.95)} ms`,
  );
}

const embedder = ollamaEmbedder(ollama.address, model, undefined);
await quality();
if (!process.argv.includes("-q")) {
  const real = await embedder.embed(
    events.slice(0, 150).map(({ text }) => text),
    AbortSignal.timeout(300_000),
  );
  const asked = new Map();
  for (const count of [1000, 100_000]) await speed(count, real, asked);
}
