// scripts/measure-wear [HOURS] [FLIP_SECONDS]: exits 1 if the target is missed.
import { readFileSync } from "node:fs";
import { busyConfig, busyPlant } from "../../test/support/busy-site.ts";
import { simulatedSite } from "../../test/support/simulated.ts";

const MAX_MB_A_DAY = 150;
const hours = Number(process.argv[2] ?? 24);

/** What the kernel has been given for the disk, the write-ahead log and its checkpoints included. */
function writtenBytes(): number {
  return Number(/^write_bytes: (\d+)/m.exec(readFileSync("/proc/self/io", "utf8"))?.[1]);
}

// Pruning writes too, so it runs from the third hour on, as it would after a week.
await using site = await simulatedSite(
  { ...busyConfig(), history: { keep: "2h" } },
  busyPlant(Number(process.argv[3] ?? 1)),
);
const start = writtenBytes();
let logged = 0;
for (let hour = 1; hour <= hours; hour++) {
  const before = writtenBytes();
  await site.pass(3600);
  const writes = site.device.written.splice(0).length;
  logged += site.logged.length;
  site.logged = "";
  site.notices.length = 0;
  console.log(`Hour ${hour}: ${((writtenBytes() - before) / 1e6).toFixed(1)} MB, and ${writes} writes to outputs.`);
}
const aDay = (bytes: number) => (bytes / 1e6 / hours) * 24;
const mbADay = aDay(writtenBytes() - start + logged);
console.log(`${mbADay.toFixed(0)} MB written a day, of which ${aDay(logged).toFixed(1)} are the log.`);
if (mbADay === 0) console.log("Nothing reached a disk. Set TMPDIR to a folder that isn't in memory.");
process.exitCode = mbADay === 0 || mbADay > MAX_MB_A_DAY ? 1 : 0;
