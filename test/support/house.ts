import { PERMISSIVE, workSite } from "./work.ts";

const percent = (initial, label, more) => ({ initial, label, unit: "%", write: { min: 0, max: 100 }, ...more });
const switched = (label, more) => ({ initial: "off", label, write: {}, ...more });
const zone = (number, initial) => ({
  [`z${number}_temp`]: { initial, unit: "°C", label: `Zone ${number} temperature` },
  [`z${number}_set`]: { initial: 20, unit: "°C", label: `Zone ${number} setpoint`, write: { min: 5, max: 30 } },
  [`z${number}_damper`]: percent(40, `Zone ${number} damper`),
});
export const HOUSE = {
  ...{ ...zone(1, 18.5), ...zone(2, 24), ...zone(3, 21) },
  attic_light: switched("Attic light", { area: "Loft" }),
  attic_heater: switched("Heater", { area: "Loft" }),
  heater_current: { initial: 4, unit: "A", label: "Heater", area: "Loft" },
  cellar_light: switched("Cellar light"),
  breaker: switched("Main breaker"),
  boiler: switched("Boiler", { aliases: ["锅炉", "Kessel"] }),
  boiler_limit: { initial: 3, unit: "bar", label: "Boiler pressure limit", write: { min: 1, max: 5 } },
  boiler_pressure: { initial: 2, unit: "bar", label: "Boiler pressure" },
  program: { initial: "day", states: ["day", "night", "holiday"], label: "Program", write: {} },
  mixer: switched("Mixer"),
  mixer_speed: percent(30, "Mixer speed"),
  flush: switched("Flush sludge line"),
  gate: { initial: "closed", states: ["open", "closed"], label: "Gate", write: {} },
  freezer_set: { initial: -18, unit: "°C", label: "Freezer setpoint", write: { min: -30, max: 25 } },
};

/** A site to talk to, on which no write needs a confirmation. `talk` takes turns with ` // ` between, and gives the last reply. */
export async function house(sections = {}, points = HOUSE) {
  const site = await workSite({}, { devices: { own: { driver: "virtual", points } }, ...PERMISSIVE, ...sections });
  return Object.assign(site, {
    async talk(turns, session = site) {
      let envelope;
      for (const text of turns.split(" // ")) envelope = await session.call("ask", { text, conversation: "a" });
      return envelope.result?.reply ?? envelope.error.message;
    },
    /** As `boiler=true`, in order. */
    async written() {
      const done = (await site.get("audit")).filter(({ status, point }) => status === "done" && point in points);
      return done.map(({ point, value }) => `${point}=${value}`).join(" ");
    },
  });
}
