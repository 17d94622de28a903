// Takes the recorder through what most sites do: polls, an alarm, a write, history, MQTT, memory and a look at the status.
import { resolve } from "node:path";
import { scriptedEmbedder } from "../../test/support/embedder.ts";
import { scriptedModel } from "../../test/support/model-server.ts";
import { startBroker } from "../../test/support/mosquitto.ts";
import { startController } from "./bench/controller.ts";
import { siteOf, startDaemon } from "./bench/daemon.ts";

const [binary = "", order = ""] = process.argv.slice(2).map((path) => resolve(path));

await using broker = await startBroker();
using model = scriptedModel("All is within its limits.");
using embedder = scriptedEmbedder();
using controller = await startController(100);
const config = {
  ...siteOf(controller.port, 100, "100ms"),
  history: { step: "10s" },
  mqtt: { url: broker.url, topic: "site" },
  memory: { embedding_model: "small" },
  model: { ...model.cloud, fallback: { ...model.ollama, base_url: embedder.environment.OLLAMA_HOST } },
};
await using daemon = await startDaemon(binary, config, { env: { BUN_AOT_ORDER_OUT: order } });
await daemon.call("memory-add", { text: "The filter was changed." });
await daemon.call("memory-search", { text: "filter" });
// Past a full minute, at which state is saved.
await Bun.sleep(65_000);
await daemon.call("status");
await daemon.call("read");
await Bun.sleep(3000);
