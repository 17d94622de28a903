import { systemClock } from "./base/clock.ts";
import { atMost } from "./base/waiting.ts";
import { main } from "./cli/cli.ts";
import { standardStreams } from "./cli/invocation.ts";

if (process.argv[2] === "--skill-process") await (await import("./skills/child.ts")).serveRequest();
if (process.argv[2] === "--yaml-process") await (await import("./config/outline.ts")).serveOutline();
if (process.argv[2] === "--test-process") await (await import("./testing/run.ts")).serveTests();

const streams = standardStreams(process.env);
const exitStatus = await main(process.argv.slice(2), process.env, streams);
// A result may be on its way into a pager, and is waited for. Standard error may have no reader at all.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(exitStatus));
await Promise.all([streams.out.flushed(), atMost(systemClock, 1000, streams.err.flushed())]);
process.exit(exitStatus);
