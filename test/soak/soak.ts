import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { until } from "../support/waiting.ts";
import { FAULTS } from "./faults.ts";
import { startOperators } from "./operators.ts";
import { COOL, HIGH, HOT, LOW } from "./plant.ts";
import { startSite } from "./site.ts";

const MIB = 2 ** 20;

function seeded(seed) {
  let drawn = 0;
  const below = (limit) => Number(Bun.hash(`${drawn++}`, seed) % BigInt(limit));
  return { below, pick: (list) => list[below(list.length)] };
}

function usageOf({ daemon: { pid }, home }) {
  const sizes = readdirSync(home.folder, { recursive: true }).map((name) => [
    name,
    statSync(join(home.folder, name), { throwIfNoEntry: false })?.size ?? 0,
  ]);
  const total = (isMeant) => sizes.reduce((sum, [name, size]) => sum + (isMeant(name) ? size / MIB : 0), 0);
  return {
    pid,
    anonymousMib: /RssAnon:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024,
    descriptors: readdirSync(`/proc/${pid}/fd`).length,
    databasesMib: total((name) => name.endsWith(".db")),
    otherFilesMib: total((name) => !name.endsWith(".db")),
  };
}

/**
 * Rounds of up to three faults at once, while `goesOn(round)`. The seed decides the faults, and each comes once before any
 * comes again. `mayKill()` can spare the process, so that a leak has time to show.
 */
export async function soak({ seed, goesOn, mayKill = () => true, dwellMs, tell = () => {}, neighbours }) {
  const [plan, chance] = [seeded(seed), seeded(seed + 1)];
  const report = { violations: [], faults: {}, reactionsMs: [], usage: [], rounds: 0 };
  let [deck, current] = [[], []];
  const violated = (what) => report.violations.push(`Round ${report.rounds} (${current.join(", ")}): ${what}.`);
  await using site = await startSite(chance, violated, neighbours);
  const { plc, sump, known } = site.plant;
  await using operators = startOperators(site, chance, violated, (await neighbours?.habitsOn(site)) ?? []);

  function deal() {
    if (deck.length === 0)
      deck = Object.keys(FAULTS)
        .map((name) => [plan.below(1e6), name])
        .sort(([a], [b]) => a - b)
        .map(([, name]) => name);
    const hand = [];
    for (let left = 1 + plan.below(3); left > 0 && deck.length > 0; left--) {
      if (hand.some((name) => FAULTS[name].part === FAULTS[deck[0]].part)) break;
      hand.push(deck.shift());
    }
    return hand.filter((name) => name !== "kill -9" || mayKill());
  }

  const isActive = async (alarm) => (await site.call("alarms")).result?.find(({ name }) => name === alarm).active;
  const expect = (condition, what) =>
    until(condition, what).catch(async () =>
      violated(`${what} didn't happen; ${JSON.stringify((await site.call("status")).result?.degraded)}`),
    );

  async function engageStop() {
    const { ok, error } = await site.call("estop");
    known.isStopped = ok;
    if (!ok) violated(`the stop failed: ${error.message}`);
  }

  /** Each output that the daemon can reach must come to what the plant's state calls for. */
  async function expectOutputs(cutOff) {
    const [isHot, isFlooded] = [plc.input.get(0) === HOT, sump.input.get(0) === HIGH];
    if (!cutOff.includes("sump"))
      await expect(() => sump.coil.get(0) === Number(isFlooded && !known.isStopped), "the siren's following the level");
    if (cutOff.includes("plc")) return;
    if (isHot || known.isStopped) await expect(() => plc.holding.get(0) === 100, "the fan's going to full");
    if (plc.input.get(1) === 0 || known.isStopped) await expect(() => plc.coil.get(0) === 0, "the pump's stopping");
    await expect(async () => (await isActive("hot")) === isHot, "the alarm's following the temperature");
    known.isHeld = isHot;
  }

  for (; goesOn(report.rounds) && report.violations.length === 0; report.rounds++) {
    current = deal();
    const stopComes = ["before", "after"][plan.below(8)];
    const isStopping = stopComes !== undefined;
    if (stopComes === "before") await engageStop();
    const cures = [];
    for (const name of current) {
      cures.push(await FAULTS[name].inject(site, chance));
      report.faults[name] = (report.faults[name] ?? 0) + 1;
    }
    if (stopComes === "after") await engageStop();
    const cutOff = current.map((name) => FAULTS[name].part);
    known.isHeld = false;
    plc.input.set(0, plan.pick([COOL, HOT])).set(1, plan.below(2));
    sump.input.set(0, sump.input.get(0) === LOW ? HIGH : LOW);
    const changedAtMs = performance.now();
    await expectOutputs(["plc", ...cutOff]);
    if (!cutOff.includes("sump") && !isStopping) report.reactionsMs.push(performance.now() - changedAtMs);
    await expectOutputs(cutOff);
    await Bun.sleep(plan.below(dwellMs));

    for (const cure of cures) await cure();
    await expectOutputs([]);
    known.isStopped = false;
    if (isStopping) await expect(async () => (await site.call("estop-release")).ok, "the stop's release");
    await expectOutputs([]);
    await operators.checkRecords();
    if (report.violations.length === 0) report.usage.push(usageOf(site));
    tell(report, current);
  }

  current = ["at the end"];
  const degraded = async () =>
    (await site.call("status")).result?.degraded.filter((line) => !line.startsWith("Dead letters"));
  await until(async () => (await degraded())?.length === 0, "", 90_000).catch(async () =>
    violated(`still degraded: ${await degraded()}`),
  );
  await until(() => operators.undelivered().length === 0, "", 90_000).catch(() =>
    violated(`the webhook never got the events ${operators.undelivered().slice(0, 5)}`),
  );
  const verified = await site.call("audit-verify");
  if (!verified.ok) violated(verified.error.message);
  return { ...report, writes: known.writes, acknowledged: operators.told.count, delivered: operators.delivered.size };
}
