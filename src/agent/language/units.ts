/** By the quantity that they measure: a unit's size in the first of its row, and where its zero lies. The packs name them. */
const UNITS: Record<string, Record<string, number | [size: number, zero: number]>> = {
  share: { "%": 1, "/10": 10 },
  temperature: { "°C": 1, "°F": [5 / 9, -160 / 9], K: [1, -273.15] },
  pressure: { bar: 1, mbar: 1e-3, hPa: 1e-3, Pa: 1e-5, kPa: 0.01, MPa: 10, psi: 0.0689475729, inWC: 0.00249089 },
  power: { W: 1, mW: 1e-3, kW: 1e3, MW: 1e6 },
  energy: { Wh: 1, kWh: 1e3, MWh: 1e6 },
  current: { A: 1, mA: 1e-3 },
  voltage: { V: 1, mV: 1e-3, kV: 1e3 },
  "speed frequency": { Hz: 1 },
  "speed rotation": { rpm: 1 },
  speed: { "m/s": 1, "km/h": 1 / 3.6, mph: 0.44704, "m/min": 1 / 60, kn: 0.514444 },
  weight: { kg: 1, g: 1e-3, t: 1e3, lb: 0.45359237, catty: 0.5 },
  "flow weight": { "kg/h": 1, "g/h": 1e-3, "t/h": 1e3, "kg/min": 60, "g/min": 0.06 },
  flow: { "L/h": 1, "mL/h": 1e-3, "mL/min": 0.06, "L/min": 60, "L/s": 3600, "m³/h": 1e3, gpm: 227.1247, cfm: 1699.011 },
  volume: { L: 1, mL: 1e-3, "m³": 1e3, gal: 3.785412 },
  length: { m: 1, cm: 0.01, mm: 1e-3, in: 0.0254, ft: 0.3048 },
  concentration: { "mg/L": 1, ppm: 1 },
  time: { s: 1, min: 60, h: 3600, d: 86_400, week: 604_800, month: 2_592_000 },
};
/** Degrees of whatever scale the point has. */
export const DEGREES = "°";

const BY_SYMBOL = new Map(
  Object.entries(UNITS).flatMap(([measures, row]) =>
    Object.entries(row).map(([symbol, scale]) => {
      const [size, zero] = typeof scale === "number" ? [scale, 0] : scale;
      return [symbol, { measures, size, zero }] as const;
    }),
  ),
);

/** A key of the packs' `quantities`. Hertz and revolutions are both a speed, though neither converts to the other. */
export function quantityOf(symbol: string | undefined): string | undefined {
  return symbol === DEGREES ? "temperature" : BY_SYMBOL.get(symbol ?? "")?.measures.split(" ")[0];
}

/** Undefined if they measure different things. A difference of 9 °F is one of 5 °C. */
export function convert(amount: number, from?: string, to?: string, isDifference = false): number | undefined {
  if (from === undefined || from === to) return amount;
  const [source, target] = [BY_SYMBOL.get(from), BY_SYMBOL.get(to ?? "")];
  // "Slow it to 20 metres" leaves out the minute.
  if (to?.startsWith(`${from}/`)) return amount;
  if (from === DEGREES) return target?.measures === "temperature" ? amount : undefined;
  if (!source || source.measures !== target?.measures) return undefined;
  const exact = (amount * source.size + (isDifference ? 0 : source.zero - target.zero)) / target.size;
  // A unit that is no round multiple of the other would give more digits than were said.
  const isRound = Number(exact.toPrecision(8)) === Number(exact.toPrecision(12));
  if (source.measures === "temperature") return Number(exact.toFixed(1));
  return Number(exact.toPrecision(isRound ? 8 : 4));
}
