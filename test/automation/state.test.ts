import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { thresholdCondition } from "../../src/automation/alarms/config.ts";
import { dueAtMs, isActive, NORMAL, nameOf, nextState } from "../../src/automation/alarms/state.ts";

const PLAIN = { onDelayMs: 0, offDelayMs: 0, latch: false, escalations: [] };

/** Plays one sample a second, and draws the alarm: # is active. */
function play(threshold, samples, behaviour = {}) {
  const condition = thresholdCondition("p", threshold);
  let state = NORMAL;
  const draw = (sample, second) => {
    const abnormal = condition.isAbnormal({ value: () => sample }, state.abnormal);
    state = nextState({ ...PLAIN, ...behaviour }, state, { kind: "judge", abnormal, suppressed: false }, second * 1000);
    return isActive(state) ? "#" : ".";
  };
  return samples.map(draw).join("");
}

const above = { kind: "above", limit: 40, deadband: 2 };

test("an alarm raises past the limit, and clears only past the deadband", () => {
  expect(play(above, [40, 40.1, 39, 38.1, 38, 40])).toBe(".###..");
  expect(play({ ...above, kind: "below" }, [40, 39.9, 41.9, 42])).toBe(".##.");
  expect(play({ kind: "below", limit: 0.1, deadband: 0.2 }, [0, 0.29, 0.3])).toBe("##.");
  expect(play({ kind: "equals", value: false }, [true, false, true])).toBe(".#.");
});

test("a delay needs the condition all the way through", () => {
  expect(play(above, [41, 41, 30, 41, 41, 41], { onDelayMs: 2000 })).toBe(".....#");
  expect(play(above, [41, 30, 41, 30, 30], { offDelayMs: 1000 })).toBe("####.");
});

test("bad data never raises or clears, and pauses a delay", () => {
  expect(play(above, [41, null, null, 30])).toBe("###.");
  expect(play({ ...above, kind: "below" }, [null, null])).toBe("..");
  expect(play(above, [41, null, 41, 41, 41], { onDelayMs: 2000 })).toBe("...##");
});

test("over any order of samples, commands and waits, the life cycle keeps its rules", () => {
  const delay = fc.constantFrom(0, 300, 2000);
  const behaviours = fc.record({
    onDelayMs: delay,
    offDelayMs: delay,
    latch: fc.boolean(),
    escalations: fc.constant([{ afterMs: 1500 }, { afterMs: 4000 }]),
  });
  const judge = fc.record({
    kind: fc.constant("judge"),
    abnormal: fc.constantFrom(true, true, true, false, false, null),
    suppressed: fc.constantFrom(...Array(9).fill(false), true),
  });
  const command = fc.record({
    kind: fc.constantFrom("ack", "reset", "shelve", "unshelve", "disable", "enable", "enable"),
    forMs: fc.constant(3000),
  });
  const inputs = fc.array(
    fc.tuple(fc.oneof({ arbitrary: judge, weight: 4 }, command), fc.integer({ min: 0, max: 1500 })),
    { maxLength: 60, size: "max" },
  );
  const reached = new Set();
  const property = fc.property(behaviours, inputs, (behaviour, steps) => {
    let [state, nowMs, streak, raisedAtMs] = [NORMAL, 0, undefined, 0];
    for (const [input, waitMs] of steps) {
      nowMs += waitMs;
      const before = state;
      state = nextState(behaviour, before, input, nowMs);
      reached.add(nameOf(state));
      // The judgements that have agreed, with the gaps left out, worked out apart from the machine.
      const counts = input.kind === "judge" && input.abnormal !== null && !input.suppressed && !before.disabled;
      const isGap = input.kind === "judge" && input.abnormal === null && !input.suppressed && !before.disabled;
      if (streak?.isPaused) streak.sinceMs += waitMs;
      if (streak && input.kind === "judge") streak.isPaused = isGap;
      if (counts && streak?.abnormal !== input.abnormal) streak = { abnormal: input.abnormal, sinceMs: nowMs };
      else if ((input.kind === "judge" && !counts && !isGap) || input.kind === "disable") streak = undefined;
      const hasLasted =
        counts && nowMs - streak.sinceMs >= (input.abnormal ? behaviour.onDelayMs : behaviour.offDelayMs);
      const isForcedNormal = input.suppressed || input.kind === "disable";
      expect(state.abnormal).toBe(hasLasted ? input.abnormal : before.abnormal && !isForcedNormal);

      const [was, is] = [isActive(before), isActive(state)];
      if (is && !was) raisedAtMs = nowMs;
      if (is && !was) expect(state.unacknowledged).toBe(true);
      if (was && !is && behaviour.latch) expect(["reset", "disable"]).toContain(input.kind);
      if (before.latched && !state.latched) {
        expect(input.kind).toBe("reset");
        expect(before.abnormal).toBe(false);
        expect(before.blind && !before.suppressed).toBe(false);
      }
      if (before.unacknowledged && !state.unacknowledged) expect(["ack", "reset", "disable"]).toContain(input.kind);
      if (["ack", "shelve", "unshelve"].includes(input.kind)) expect(is).toBe(was);
      if (state.disabled) expect(is).toBe(false);
      expect(state.shelvedUntilMs ?? Infinity).toBeGreaterThan(nowMs);
      if (state.escalated > before.escalated) {
        expect(is).toBe(true);
        expect(state.unacknowledged).toBe(true);
        expect(state.shelvedUntilMs).toBeUndefined();
        expect(nowMs - raisedAtMs).toBeGreaterThanOrEqual(behaviour.escalations[before.escalated].afterMs);
      }
      // Until its timer is due, the same judgement changes nothing.
      const dueMs = dueAtMs(behaviour, state);
      if (input.kind === "judge" && dueMs > nowMs)
        expect(nextState(behaviour, state, input, Math.min(dueMs - 1, nowMs + 1e6))).toBe(state);
    }
  });
  fc.assert(property, { seed: 4, numRuns: Number(process.env.TEST_RUNS ?? 1000) });
  expect(reached.size).toBe(7);
});
