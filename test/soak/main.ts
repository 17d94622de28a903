// What scripts/soak runs.
import { startNeighbours } from "./neighbours.ts";
import { soak } from "./soak.ts";

const [minutes = 60, seed = Math.floor(Math.random() * 1e6)] = process.argv.slice(2).map(Number);
if (!(minutes > 0 && Number.isInteger(seed) && seed >= 0)) {
  console.error("Usage: scripts/soak [MINUTES [SEED]]");
  process.exit(2);
}
/** How far the end of the daemon's longest life may lie above its second quarter. The first is its warming up. */
const SLACK = { anonymousMib: 3, descriptors: 4, otherFilesMib: 8 };
const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];
const share = () => performance.now() / (minutes * 60_000);

console.log(`${minutes} minutes, seed ${seed}`);
await using neighbours = await startNeighbours();
const report = await soak({
  neighbours,
  ...{ seed, dwellMs: 6000, goesOn: () => share() < 1, mayKill: () => share() < 0.1 || share() > 0.95 },
  tell: ({ rounds, usage, violations }, faults) =>
    console.log(
      rounds,
      faults.join(", "),
      JSON.stringify(usage.at(-1), (_, value) => (typeof value === "number" ? Math.round(value) : value)),
      ...violations.slice(-1),
    ),
});

console.log(await neighbours.tally());

const [life = []] = [...Map.groupBy(report.usage, ({ pid }) => pid).values()].sort((a, b) => b.length - a.length);
const quarters = [0, 1, 2, 3].map((at) => life.slice((at * life.length) / 4, ((at + 1) * life.length) / 4));
console.table(report.faults);
for (const figure of [...Object.keys(SLACK), "databasesMib"]) {
  const medians = quarters.map((part) =>
    quantile(
      part.map((usage) => usage[figure]),
      0.5,
    ),
  );
  console.log(`${figure}, by quarter of the longest life: ${medians.map((median) => median?.toFixed(1)).join(", ")}`);
  if (medians[3] > medians[1] + SLACK[figure]) report.violations.push(`${figure} grew.`);
}
const reactions = [0.5, 1].map((at) => Math.round(quantile(report.reactionsMs, at)));
console.log(
  `${report.rounds} rounds, ${report.writes} writes judged, ${report.acknowledged} records acknowledged, ${report.delivered} notices delivered.`,
);
console.log(`An alarm on a 100 ms poll acted in ${reactions[0]} ms at the median, and ${reactions[1]} at worst.`);
console.log(report.violations.join("\n") || "No violation.");
process.exitCode = report.violations.length > 0 ? 1 : 0;
