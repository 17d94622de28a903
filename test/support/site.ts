import { Database } from "bun:sqlite";
import { systemClock } from "../../src/base/clock.ts";
import { localSession } from "../../src/channels/session.ts";
import { loadOrLastGood } from "../../src/runtime/last-good.ts";
import { Runtime } from "../../src/runtime/runtime.ts";
import { scriptedDevice } from "./device.ts";
import { roomConfig, tempHome } from "./home.ts";

/** The whole runtime in this process, on a scripted device. With `serve: false` nothing polls. */
export async function openSite(sections = {}, { clock = systemClock, serve = true, registers, prepare } = {}) {
  const device = await scriptedDevice(registers);
  const home = tempHome(roomConfig(device.port, { ...sections, device: { poll: "20ms", ...sections.device } }));
  const site = Object.assign(siteOn(home, { clock, serve }), {
    device,
    async [Symbol.asyncDispose]() {
      device.intercept = undefined;
      await site.runtime.stop("asked");
      device[Symbol.dispose]();
      home[Symbol.dispose]();
    },
  });
  await prepare?.(site);
  await site.start();
  return site;
}

export function siteOn(home, { clock, dial, environment = {}, ...usual }) {
  const site = {
    home,
    notices: [],
    logged: "",
    as: (role) => localSession(site.runtime, { who: role, channel: "test", role }),
    call: (command, given = {}, options = {}) => site.as("admin").call(command, given, options),
    /** The result of a command that must succeed. */
    async get(command, given = {}, options = {}) {
      const envelope = await site.call(command, given, options);
      if (!envelope.ok) throw new Error(`${command}: ${envelope.error.code}: ${envelope.error.message}`);
      return envelope.result;
    },
    /** The error of a command that must fail. */
    async error(command, given = {}, options = {}) {
      const envelope = await site.call(command, given, options);
      if (envelope.ok) throw new Error(`${command} succeeded: ${JSON.stringify(envelope.result)}`);
      return envelope.error;
    },
    ask: (text, conversation) => site.get("ask", { text, conversation }),
    /** Says yes to each read-back, and gives the last answer. */
    async askAndApprove(text, conversation, options) {
      let answer = await site.get("ask", { text, conversation }, options);
      for (;;) {
        const waiting = answer.actions.find(({ status }) => status === "pending");
        if (!waiting) return answer;
        await site.call("approve", { approval: waiting.approval });
        answer = await site.get("runs-wait", { run: answer.run }, options);
      }
    },
    reading: async (point) => (await site.get("read", { points: [point] }))[0],
    /** What another process would find on disk now. */
    stored(sql) {
      using database = new Database(home.database, { readonly: true });
      return database.query(sql).all();
    },
    heard: (event) => site.notices.filter((notice) => notice.event === event),
    async start({ serve } = usual) {
      const sink = async (text) => {
        site.logged += text;
      };
      site.runtime = await Runtime.open(
        { home, ...loadOrLastGood(home, environment), environment, dial, clock, sinks: [sink], verbose: true },
        serve,
      );
      site.runtime.subscribe((notice) => site.notices.push(notice));
    },
    async restart() {
      await site.runtime.stop("asked");
      await site.start();
    },
  };
  return site;
}
