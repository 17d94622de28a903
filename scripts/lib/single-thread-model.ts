// bun scripts/lib/single-thread-model.ts FROM NAME: gives a model of the tests' own Ollama a second name, under which it
// runs on one thread.
import { startOllama } from "../../test/support/ollama.ts";

const [from, model] = process.argv.slice(2);
await using ollama = await startOllama();
const body = JSON.stringify({ from, model, parameters: { num_thread: 1 }, stream: false });
const response = await fetch(`${ollama.address}/api/create`, { method: "POST", body, proxy: false });
if (!response.ok) throw new Error(`Couldn't make ${model} from ${from}: ${await response.text()}`);
