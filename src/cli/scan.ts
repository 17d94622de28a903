import { isatty } from "node:tty";
import { Failure } from "../base/errors.ts";
import { en } from "../base/messages/en.ts";
import { quietServices, type Services } from "../base/services.ts";
import { table } from "../base/style.ts";
import { oneLine } from "../base/text.ts";
import { type FoundUnits, findMcu, interpret, readAround, scanBus, scanPorts } from "../commissioning/scan.ts";
import type { Greeting } from "../drivers/mcu/board.ts";
import { ORDERS } from "../drivers/modbus/codec.ts";
import { holdsBits, type RegisterRange } from "../drivers/modbus/layout.ts";
import type { Target } from "../drivers/modbus/transport.ts";
import { type BusAddress, urlOf } from "../drivers/modbus/url.ts";
import { formatValue } from "../plant/values.ts";
import { type Invocation, type Outcome, tell } from "./invocation.ts";
import { type ScanOptions, scanOptions } from "./scan-options.ts";
import { scanPoints } from "./scan-points.ts";

/** Finds what is wired to the box. It only reads, and needs no config. */
export async function scan(invocation: Invocation): Promise<Outcome> {
  const [target] = invocation.operands;
  if (target === undefined) return await showPorts(invocation, quietServices());

  const listed = await scanPoints(target, invocation);
  if (listed) return listed;

  const { options, address, ...found } = await scanTarget(target, invocation);
  const { mcu, url, units, complete } = found;
  const [unit] = units;
  if (mcu) {
    const config = JSON.stringify({ driver: "mcu", port: options.mcu?.path, chip_id: mcu.chip_id });
    tell(invocation, `${oneLine(`Found ${describeMcu(mcu)}.`)}\nUnder devices:\n  io: ${oneLine(config)}`);
  }
  if (!address || unit === undefined) return { result: found };
  if (options.register)
    return await showRegister(
      address,
      { unit, timeoutMs: options.timeoutMs },
      options.register,
      invocation,
      quietServices(),
    );

  const line =
    address.endpoint.kind === "serial" ? { baud: address.endpoint.baudRate, parity: address.endpoint.parity } : {};
  const any = units.length > 200 ? " So many units are one device that answers to any." : "";
  tell(
    invocation,
    `Found ${units.length === 1 ? "unit" : "units"} ${ranges(units)} on ${url}${complete ? "" : ", so far"}.${any}`,
  );
  tell(invocation, `Under devices:\n  unit${unit}: { driver: modbus, url: "${url}", unit: ${unit} }`);
  return { result: { ...found, ...line } };
}

/** A board, or at least one unit. Throws if there is neither. `usualUnits` are tried where `--unit` isn't given. */
export async function scanTarget(target: string, invocation: Invocation, usualUnits?: number[]) {
  const services = quietServices();
  const options = scanOptions(target, invocation);
  if (usualUnits && !invocation.flags.unit) options.units = usualUnits;
  const mcu = options.mcu && (await findMcu(options.mcu.path, options.mcu.baudRate, services));
  if (mcu) return { options, address: undefined, mcu, url: null, units: [], complete: true };
  const stopping = new AbortController();
  process.once("SIGINT", () => stopping.abort());
  const { address, units } = await search(options, stopping.signal, invocation, services);
  const complete = !stopping.signal.aborted;
  if (address && units.length > 0) return { options, address, mcu: null, url: urlOf(address), units, complete };
  const isTcp = options.addresses[0]?.framing === "tcp";
  const check = isTcp
    ? "If it is a transparent gateway, scan rtu+tcp://HOST:PORT"
    : "Check its power and wiring (try A and B swapped)";
  const advice = `${check}, or give a slow device more with scan --timeout 1s.`;
  throw complete
    ? new Failure("device_unavailable", `No Modbus unit answered on ${oneLine(target)}. ${advice}`)
    : new Failure("cancelled", en.cancelled);
}

async function showPorts(invocation: Invocation, services: Services): Promise<Outcome> {
  const stray = Object.keys(invocation.flags).find((flag) => !["json", "verbose", "home", "profile"].includes(flag));
  if (stray) throw new Failure("usage", `--${stray} needs a port or a host to scan.`);
  const ports = await scanPorts(services);
  const rows = ports.map(({ path, stable_path, description, mcu, error }) => ({
    cells: [path, description, stable_path === path ? "" : stable_path, error ?? (mcu ? describeMcu(mcu) : "")],
  }));
  const listing = table(["PORT", "WHAT", "IN A CONFIG", "FOUND"], rows, invocation.paint);
  tell(
    invocation,
    ports.length === 0 ? "This machine has no serial port." : `${listing}\nFor Modbus units: hermes-edge scan PORT`,
  );
  return { result: { ports } };
}

/** Progress goes to standard error: one changing line on a terminal, and else a line for each setting. */
async function search(
  options: ScanOptions,
  signal: AbortSignal,
  { err }: Invocation,
  services: Services,
): Promise<FoundUnits> {
  const isLive = isatty(2);
  let last = "";
  const progress = (url: string, unit: number, found: readonly number[]) => {
    const count = `${options.units.indexOf(unit) + 1} of ${options.units.length}`;
    if (isLive)
      err.write(`\r\x1b[2K${url.replace(/.*\?/, "")}: unit ${unit} (${count}), ${found.length} found. Ctrl-C stops.`);
    else if (url !== last || unit % 50 === 0) err.write(`Trying ${url}, unit ${unit} (${count})\n`);
    last = url;
  };
  const probe = options.register ?? { table: "holding", address: 0 };
  try {
    return await scanBus({ ...options, probe, signal, progress }, services);
  } finally {
    if (isLive) err.write("\r\x1b[2K");
    await err.flushed();
  }
}

async function showRegister(
  address: BusAddress,
  target: Target,
  place: Omit<RegisterRange, "count">,
  invocation: Invocation,
  services: Services,
): Promise<Outcome> {
  const registers = await readAround(address, target, place, services);
  const { unit } = target;
  const values = interpret(registers, holdsBits(place.table));
  const rows = [...Map.groupBy(values, ({ type }) => type)].map(([type, own]) => {
    const shown = ORDERS.map((order) => own.find((one) => one.order === order)?.value);
    return {
      cells: [
        type,
        ...shown.map((value) => (value === undefined ? "" : value === null ? "-" : formatValue(value, undefined, en))),
      ],
    };
  });
  const hex = registers.map((register) => register.toString(16).toUpperCase().padStart(4, "0")).join(" ");
  const url = urlOf(address);
  tell(
    invocation,
    `${url} unit ${unit}, table ${place.table}, address ${place.address}: ${hex}\n${table(["TYPE", ...ORDERS], rows, invocation.paint)}`,
  );
  return { result: { url, unit, ...place, registers, values } };
}

function describeMcu({ firmware = "an unnamed sketch", version, chip, chip_id }: Greeting): string {
  return [firmware, version, chip && `on an ${chip}`, chip_id && `(chip id ${chip_id})`].filter(Boolean).join(" ");
}

/** `1-3, 17` */
function ranges(units: readonly number[]): string {
  const starts = units.filter((unit) => !units.includes(unit - 1)).sort((a, b) => a - b);
  const ends = units.filter((unit) => !units.includes(unit + 1)).sort((a, b) => a - b);
  return starts.map((start, at) => (ends[at] === start ? start : `${start}-${ends[at]}`)).join(", ");
}
