import type { Dice } from "../dice.ts";
import { type Alarm, type Happening, type Level, type Output, type Site, type TimedHappening, VALUES } from "./plan.ts";

function times<Item>(count: number, make: (at: number) => Item): Item[] {
  return Array.from({ length: count }, (_, at) => make(at));
}

/** Few outputs and many parties, since outputs go wrong where parties meet. */
export function drawSite(dice: Dice): Site {
  const units = dice.pick(1, 2, 2, 3);
  const inputs = times(4, (at) => at % units);
  const anyInput = () => dice.below(inputs.length);
  const outputs = times(dice.pick(1, 2, 2, 3, 4), (at): Output => {
    const safe = dice.pick(0, 0, 0, 0, 0, 0, VALUES.fullSpeed, undefined);
    const output = { unit: dice.below(units), safe, verify: dice.chance(85), keepsOnExit: dice.chance(20) };
    const interlock = safe === undefined ? undefined : dice.sometimes(35, anyInput());
    if (at > 0 && dice.chance(25)) return { ...output, interlock, pulseMs: dice.pick(300, 2000) };
    return { ...output, interlock, minOnMs: dice.sometimes(20, 3000), minOffMs: dice.sometimes(20, 3000) };
  });
  const steady = [...outputs.keys()].filter((at) => outputs[at]?.pulseMs === undefined);
  const anySteady = () => steady[dice.below(steady.length)] ?? 0;

  const alarms = times(dice.pick(0, 1, 1, 2, 3), (at): Alarm => {
    const output = dice.below(outputs.length);
    const alarm = {
      output,
      input: anyInput(),
      severity: dice.below(2),
      latch: dice.chance(25),
      delayMs: dice.pick(0, 0, 0, 2000),
      value: VALUES.hold + at,
    };
    if (!steady.includes(output)) return alarm;
    if (dice.chance(20)) return { ...alarm, burstMs: 1500 };
    const other = anySteady();
    return {
      ...alarm,
      value: dice.chance(25) ? 0 : alarm.value,
      onClear: dice.sometimes(60, { value: VALUES.onClear + at, waitMs: dice.sometimes(35, 2000) }),
      escalation: other === output ? undefined : dice.sometimes(50, { output: other, value: VALUES.escalation + at }),
    };
  });
  const rules = steady
    .filter(() => dice.chance(45))
    .map((output) => ({ output, input: anyInput(), value: VALUES.rule + output, hasBand: dice.chance(60) }));
  const sequences = times(dice.pick(0, 1, 1, 2), (at) => ({
    input: dice.sometimes(70, anyInput()),
    output: anySteady(),
    value: VALUES.lease + at,
    waitMs: dice.pick(500, 2000, 3000),
  }));
  const stopInput = dice.chance(12) ? inputs.push(dice.below(units)) - 1 : undefined;
  const line = {
    framing: dice.pick<Site["framing"]>("rtu", "tcp"),
    pollMs: dice.pick(500, 1000),
    timeoutMs: dice.pick(200, 500, 1000),
  };
  return { ...line, units, inputs, outputs, alarms, rules, sequences, stopInput };
}

/** Each history leaves out some kinds of happening, so that the others meet more often. */
export function drawHistory(dice: Dice, site: Site): TimedHappening[] {
  const output = () => dice.below(site.outputs.length);
  const unit = () => dice.below(site.units);
  const stems = (letter: string, things: readonly unknown[]) => things.map((_, at) => `${letter}${at}`);
  const alarms = stems("a", site.alarms);
  const rules = stems("r", site.rules);
  const tasks = stems("s", site.sequences).filter((_, at) => site.sequences[at]?.input === undefined);
  const switchable = [...alarms, ...rules, ...stems("s", site.sequences)];
  const disabled: string[] = [];
  let written = 0;
  let backups = 0;

  const input = (): Happening => ({
    kind: "input",
    input: dice.below(site.inputs.length),
    level: dice.pick<Level>("low", "low", "mid", "mid", "high", "high", "high", "invalid"),
  });
  const write = (): Happening => {
    const at = output();
    const value = dice.chance(35) ? (site.outputs[at]?.safe ?? 0) : VALUES.person + written++;
    return { kind: "write", output: at, value, override: dice.chance(25) };
  };
  const disable = (): Happening => {
    const earlier = disabled.pop();
    if (earlier) return { kind: "enable", name: earlier };
    const name = dice.pick(`u${unit()}`, ...switchable);
    disabled.push(name);
    return { kind: "disable", name };
  };
  const damage = () =>
    dice.sometimes(25, dice.pick<"corrupt" | "unreadable" | "lock-outs">("corrupt", "unreadable", "lock-outs"));
  const kinds: (() => Happening)[] = [
    write,
    disable,
    () => ({ kind: "outside", output: output() }),
    () => ({ kind: "silent", unit: unit(), forMs: dice.pick(300, 1500, 4000, 9000) }),
    () => ({ kind: dice.pick("noisy", "refusing"), unit: unit(), forMs: dice.pick(1000, 4000, 9000) }),
    () => ({ kind: "reboot", unit: unit(), forMs: 1000 }),
    () => ({ kind: "disk", condition: dice.pick("full", "full", "read_only"), forMs: dice.pick(1000, 6000) }),
    () => ({ kind: "pause", forMs: dice.pick(300, 1200, 3000) }),
    () => ({ kind: "crash", downMs: dice.pick(0, 2000), damage: damage() }),
    () => ({ kind: "restart", downMs: dice.pick(0, 2000) }),
    () => (backups++ % 2 === 0 ? { kind: "backup" } : { kind: "restore", downMs: 0 }),
    () => ({ kind: dice.pick("manual", "auto"), output: output() }),
    () => ({ kind: dice.pick("estop", "estop-release", "estop-release") }),
    () => ({ kind: dice.pick("reload", "setpoint", "narrow") }),
    () => ({ kind: "rename", name: dice.pick(`o${output()}`, "aim", ...alarms, ...rules), saysWas: dice.chance(60) }),
    () => (alarms.length > 0 ? { kind: "reset", name: `a${dice.below(alarms.length)}` } : input()),
  ];
  const chosen = kinds.filter(() => dice.chance(30));
  const step = (happening: Happening, afterMs = dice.pick(0, 5, 20, 300, 700, 1100)): TimedHappening => ({
    afterMs: afterMs + dice.below(30),
    ...happening,
  });
  const any = () => dice.pick(write, input, ...chosen, ...chosen)();

  // Each scene sets a party going, and then has things happen while it is at work.
  const openings = [
    ...tasks.map((name) => (): TimedHappening[] => [step({ kind: "tasks-run", name })]),
    ...site.rules.map(({ input }) => (): TimedHappening[] => [
      step({ kind: "input", input, level: dice.pick<Level>("low", "low", "high") }),
    ]),
    ...[...site.alarms, ...site.sequences].flatMap(({ input }) => {
      if (input === undefined) return [];
      const raise = () => step({ kind: "input", input, level: "high" });
      return [() => [raise()], () => [raise(), step(any(), site.pollMs), step({ kind: "input", input, level: "mid" })]];
    }),
  ];
  const scene = () => [
    ...dice.pick(() => [step(input())], ...openings)(),
    step(any(), dice.pick(0, site.pollMs, site.pollMs)),
    ...times(dice.below(4), () => step(any())),
  ];
  return times(2 + dice.below(3), scene).flat();
}
