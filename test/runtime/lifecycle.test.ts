import { describe, expect, test } from "bun:test";
import { MemoryGuard, mustStayReflexOnly, recordMemoryExit } from "../../src/runtime/memory-guard.ts";
import { quietServices } from "../support/clock.ts";
import { RACK3_HOT, ROOM_REGISTERS } from "../support/home.ts";
import { bench } from "../support/simulated.ts";
import { openSite } from "../support/site.ts";
import { until } from "../support/waiting.ts";

describe("an orderly exit", () => {
  const pumping = { alarms: { rack3_hot: { ...RACK3_HOT, on_raise: [{ set: "pump", to: "on" }] } } };
  const hot = { registers: { ...ROOM_REGISTERS, input: [245, 450] } };

  test("writes each safe value, a held point's too, unless the point says keep", async () => {
    const points = { fan1_speed: { table: "holding", address: 0, write: { safe: 0, on_exit: "keep" } } };
    await using site = await openSite({ ...pumping, points }, hot);
    await until(() => site.device.coil.get(0) === 1);
    expect(await site.runtime.stop("asked")).toEqual({ reason: "asked", unreached: [] });
    expect(site.device.coil.get(0)).toBe(0);
    expect([...site.device.holding.values()]).toEqual([40, 100, 0]);
    expect((await site.error("write", { point: "pump", value: "on" })).code).toBe("stopping");
  });

  test("for memory keeps held values, and makes the rest safe", async () => {
    await using site = await openSite(pumping, hot);
    await until(() => site.device.coil.get(0) === 1);
    await site.runtime.stop("memory");
    expect(site.device.coil.get(0)).toBe(1);
    expect(site.device.holding.get(1)).toBe(100);
  });

  test("ends even when the device hangs, and names what it couldn't reach", async () => {
    await using site = await openSite();
    site.device.intercept = () => true;
    expect((await site.runtime.stop("asked")).unreached).toEqual(["rack3_fan", "pump"]);
  });

  test("of a one-shot command writes nothing, and no alarm runs", async () => {
    await using site = await openSite(pumping, { ...hot, serve: false });
    expect((await site.reading("rack3_temp")).value).toBe(45);
    await site.runtime.stop("asked");
    expect(site.device.writes()).toEqual([]);
  });
});

describe("the memory cap", () => {
  function guarded() {
    const services = quietServices();
    const state = { usedMb: 10, sheds: 0, collections: 0, exits: 0 };
    const parts = {
      limitMb: () => 100,
      usedMb: () => state.usedMb,
      shed: () => state.sheds++,
      collect: () => state.collections++,
      exceeded: () => state.exits++,
    };
    const guard = new MemoryGuard(parts, services);
    guard.start();
    const spend = (usedMb, seconds) => {
      state.usedMb = usedMb;
      return services.clock.advance(seconds * 1000);
    };
    return { state, guard, spend, heard: services.heard };
  }

  test("sheds and refuses from 80 %, and recovers", async () => {
    const { state, guard, spend, heard } = guarded();
    await spend(79, 5);
    expect(guard.low).toBe(false);
    expect(state.sheds).toBe(0);
    await spend(80, 1);
    expect(guard.low).toBe(true);
    expect(state.sheds).toBe(1);
    await spend(60, 1);
    expect(heard.map(({ event }) => event)).toEqual(["memory.low", "memory.recovered"]);
  });

  test("collects garbage after 4 MiB of growth, and at most twice a minute", async () => {
    const { state, spend } = guarded();
    await spend(13, 600);
    expect(state.collections).toBe(0);
    await spend(14, 1);
    await spend(30, 29);
    expect(state.collections).toBe(1);
    await spend(30, 600);
    expect(state).toMatchObject({ collections: 2, sheds: 0 });
  });

  test("exits once after 10 s above the limit, and not for a spike", async () => {
    const { state, spend } = guarded();
    await spend(101, 10);
    await spend(99, 1);
    await spend(101, 10);
    expect(state.exits).toBe(0);
    await spend(101, 30);
    expect(state.exits).toBe(1);
  });

  test("only exits within the hour count", async () => {
    let kept;
    const store = {
      fact: async () => kept,
      async setFact(_key, value) {
        kept = value;
      },
    };
    for (const minute of [0, 20, 40]) await recordMemoryExit(store, minute * 60_000);
    expect(await mustStayReflexOnly(store, 59 * 60_000)).toBe(true);
    expect(await mustStayReflexOnly(store, 61 * 60_000)).toBe(false);
  });

  test("after three exits it starts with alarms and commands only, and says so", async () => {
    await using site = await openSite({ alarms: { rack3_hot: RACK3_HOT } });
    for (let exit = 0; exit < 3; exit++) {
      expect((await site.get("status")).memory.state).toBe("ok");
      await site.runtime.stop("memory");
      await site.start();
    }
    expect(await site.get("status")).toMatchObject({
      memory: { state: "reflex_only" },
      degraded: [expect.stringContaining("three times")],
    });
    expect((await site.error("ask", { text: "hello" })).code).toBe("low_memory");
    await site.get("write", { point: "rack3_fan", value: 10 });
    site.device.input.set(1, 450);
    await until(() => site.device.holding.get(1) === 100);
  });
});

describe("what keeps the watchdog from being fed", () => {
  test("is polling that has ceased, and never a device that is silent or out of service", async () => {
    await using site = await bench();
    site.device.isPlugged = false;
    await site.pass(120);
    expect(site.runtime.stalled()).toEqual([]);
    site.device.isPlugged = true;
    await site.get("disable", { name: "plc" });
    await site.pass(120);
    expect(site.runtime.stalled()).toEqual([]);
    await site.meanwhile(site.get("enable", { name: "plc" }));
    await site.pass(5);
    site.runtime.reflex.devices.open.get("plc").groups[0].poller.round = () => new Promise(() => {});
    await site.pass(60);
    expect(site.runtime.stalled()).toEqual(["plc"]);
  });

  test("is an alarm that can't be judged any more, even if its reading stays the same", async () => {
    await using site = await bench({ alarms: { hot: { point: "temp", above: 40 } } });
    site.runtime.reflex.alarms.configured.get("hot").judgeOnce = () => {
      throw new Error("A fault of ours");
    };
    await site.set("input", 0, 31);
    await site.pass(5);
    expect(site.runtime.stalled()).toEqual(["hot"]);
  });
});
