import { printable } from "../base/text.ts";
import { isVirtual, isWritable } from "../plant/point.ts";
import { loadConfig } from "../runtime/config.ts";
import { refusalByLockouts } from "../runtime/lockouts.ts";
import { type Invocation, type Outcome, tell } from "./invocation.ts";

export function check(invocation: Invocation): Outcome {
  const { home, environment } = invocation;
  const config = loadConfig(home, environment);
  const refusal = refusalByLockouts(config, home);
  if (refusal) throw refusal;
  const { prints, points, alarms, rules, tasks, warnings } = config;
  const deviceCount = prints.devices.size;
  const outputs = points.filter(isWritable);
  const real = outputs.filter((point) => !isVirtual(point));
  const withoutSafe = real
    .filter(({ write, commandSlot }) => write.safe === undefined && write.pulseMs === undefined && !commandSlot)
    .map(({ name }) => name);
  const unguarded = real.filter(({ guarded }) => !guarded).map(({ name }) => name);
  const count = (number: number, noun: string) => `${number} ${noun}${number === 1 ? "" : "s"}`;
  const withGoal = (kind: string) =>
    rules.filter((rule) => rule.kind === "maintained" && rule.goal.kind === kind).length;
  const [counters, loops, groups] = [
    points.filter(({ counter }) => counter).length,
    withGoal("loop"),
    withGoal("group"),
  ];
  const contents = [
    count(deviceCount, "device"),
    `${count(points.length, "point")} (${outputs.length} writable)`,
    count(alarms.length, "alarm"),
    ...Object.entries({
      rule: rules.length,
      task: tasks.length,
      counter: counters,
      loop: loops,
      "staged group": groups,
    })
      .filter(([, number]) => number > 0)
      .map(([noun, number]) => count(number, noun)),
  ];
  const lines = [`${home.config} is valid: ${contents.join(", ")}.`, ...warnings];
  if (withoutSafe.length > 0)
    lines.push(`These outputs have no safe value, so an exit leaves them as they are: ${withoutSafe.join(", ")}.`);
  if (unguarded.length > 0)
    lines.push(`No heartbeat guards these outputs, so a crash leaves them as they are: ${unguarded.join(", ")}.`);
  tell(invocation, printable(lines.join("\n")));
  const counts = {
    devices: deviceCount,
    points: points.length,
    alarms: alarms.length,
    rules: rules.length,
    tasks: tasks.length,
    counters,
    loops,
    groups,
  };
  return { result: { config: home.config, ...counts, without_safe_value: withoutSafe, unguarded, warnings } };
}
