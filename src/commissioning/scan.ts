import { hasCode, messageOf } from "../base/errors.ts";
import type { Services } from "../base/services.ts";
import { NoValue } from "../drivers/driver.ts";
import { Board, type Greeting } from "../drivers/mcu/board.ts";
import { Bus } from "../drivers/modbus/bus.ts";
import {
  type ByteOrder,
  NUMBER_TYPES,
  NumberCodec,
  type NumberTypeName,
  ORDERS,
  TextCodec,
} from "../drivers/modbus/codec.ts";
import { holdsBits, type RegisterRange } from "../drivers/modbus/layout.ts";
import { ModbusException, type Target } from "../drivers/modbus/transport.ts";
import { type BusAddress, urlOf } from "../drivers/modbus/url.ts";
import { listPorts } from "../links/serial/ports.ts";
import { URGENCY } from "../links/urgency.ts";
import type { Dial } from "../links/wire.ts";
import type { Value } from "../plant/point.ts";

export interface Search {
  /** The settings to try, the likeliest first. */
  addresses: readonly BusAddress[];
  units: readonly number[];
  timeoutMs: number;
  /** What is read to see whether a unit is there. A refusal shows that too. */
  probe: Omit<RegisterRange, "count">;
  /** Aborting ends the search with what it has. */
  signal: AbortSignal;
  progress(url: string, unit: number, found: readonly number[]): void;
}

export interface FoundUnits {
  address: BusAddress | undefined;
  units: number[];
}

/**
 * All units of a bus share its settings, so the search ends with the first setting that gets an answer.
 * The first unit is tried at every setting before the others are tried at any.
 */
export async function scanBus(search: Search, services: Services, dial?: Dial): Promise<FoundUnits> {
  const { addresses, units, signal } = search;
  const sweep = (address: BusAddress, some: readonly number[]) => sweepUnits(address, some, search, services, dial);
  const [first, others] = [units.slice(0, 1), units.slice(1)];
  for (const address of addresses) {
    const found = await sweep(address, first);
    if (found.length > 0) return { address, units: [...found, ...(await sweep(address, others))] };
  }
  for (const address of addresses) {
    const found = await sweep(address, others);
    if (found.length > 0 || signal.aborted) return { address: found.length > 0 ? address : undefined, units: found };
  }
  return { address: undefined, units: [] };
}

async function sweepUnits(
  address: BusAddress,
  units: readonly number[],
  { timeoutMs, probe, signal, progress }: Search,
  services: Services,
  dial?: Dial,
): Promise<number[]> {
  const bus = new Bus(address, services, dial);
  const found: number[] = [];
  try {
    for (const unit of units) {
      if (signal.aborted) break;
      progress(urlOf(address), unit, found);
      if (await answers(bus, { unit, timeoutMs, isProbe: true }, probe)) found.push(unit);
    }
  } finally {
    await bus.close();
  }
  return found;
}

/** Throws if the port or the host itself can't be reached. */
function answers(bus: Bus, target: Target, probe: Search["probe"]): Promise<boolean> {
  return bus.use(target, { urgency: URGENCY.command }, (client) =>
    client.read(target, { ...probe, count: 1 }).then(
      () => true,
      (error) => error instanceof ModbusException && !error.isFromGateway,
    ),
  );
}

interface FoundPort {
  path: string;
  stable_path: string;
  description: string;
  mcu: Greeting | null;
  /** Why it couldn't be opened. */
  error: string | null;
}

/** Opening the port may reset the board, so it is asked for as long as a boot takes. */
const BOOT_TRIES = 4;
const HELLO_MS = 250;

/** Only USB ports are opened unasked: a built-in one may be a console, or a live bus. */
export async function scanPorts(services: Services): Promise<FoundPort[]> {
  const found = (await listPorts()).map(async ({ path, stablePath, vendorId, productId, manufacturer, product }) => {
    const description = vendorId
      ? [manufacturer, product, `(USB ${vendorId}:${productId})`].filter(Boolean).join(" ")
      : "built in";
    const port = { path, stable_path: stablePath, description, mcu: null, error: null };
    try {
      return vendorId ? { ...port, mcu: await findMcu(path, 115200, services) } : port;
    } catch (error) {
      return { ...port, error: messageOf(error) };
    }
  });
  return await Promise.all(found);
}

/** Sends only `hello`, so a minimal sketch isn't found. Throws if the port can't be opened. */
export async function findMcu(path: string, baudRate: number, services: Services): Promise<Greeting | null> {
  const board = new Board({ kind: "serial", path, baudRate, parity: "none" }, { event() {}, lost() {} }, services);
  const greet = () =>
    board.greet(HELLO_MS, undefined).catch((error) => {
      if (!hasCode(error, "device_unavailable")) throw error;
      return null;
    });
  try {
    return await board.line.use({ urgency: 0, routine: false, timeoutMs: HELLO_MS }, async () => {
      let greeting: Greeting | null = null;
      for (let tries = 0; tries < BOOT_TRIES && !greeting; tries++) greeting = await greet();
      return greeting;
    });
  } finally {
    await board.line.close();
  }
}

interface Interpretation {
  type: NumberTypeName | "string" | "bit";
  order: ByteOrder;
  /** Null if the registers hold no value of this type. */
  value: Value | null;
}

/** As many registers from there as the widest type needs, or as the device has. */
export async function readAround(
  address: BusAddress,
  target: Target,
  place: Omit<RegisterRange, "count">,
  services: Services,
): Promise<number[]> {
  const bus = new Bus(address, services);
  const read = (count: number) =>
    bus.use(target, { urgency: URGENCY.command }, (client) => client.read(target, { ...place, count }));
  try {
    for (const count of holdsBits(place.table) ? [] : [4, 2].filter((wide) => place.address + wide <= 0x10000)) {
      try {
        return await read(count);
      } catch (error) {
        if (!(error instanceof ModbusException)) throw error;
      }
    }
    return await read(1);
  } finally {
    await bus.close();
  }
}

/** What the registers would be in every type and order. */
export function interpret(registers: readonly number[], isBit: boolean): Interpretation[] {
  if (isBit) return [{ type: "bit", order: "ABCD", value: registers[0] === 1 }];
  const orNull = (value: Value | NoValue) => (value instanceof NoValue ? null : value);
  const numbers = (Object.keys(NUMBER_TYPES) as NumberTypeName[]).flatMap((type) => {
    const { registers: needed, shares } = NUMBER_TYPES[type]();
    const orders = shares ? ORDERS.slice(0, 1) : ORDERS.filter((order) => needed > 1 || /ABCD|BADC/.test(order));
    return (needed > registers.length ? [] : orders).map((order) => {
      const codec = new NumberCodec({ type, order, scale: 1, offset: 0, invalid: [] });
      return { type, order, value: orNull(codec.decode(registers)) };
    });
  });
  const texts = (["ABCD", "BADC"] as const).map((order) => {
    const codec = new TextCodec(registers.length, order === "ABCD" ? "high byte first" : "low byte first");
    return { type: "string", order, value: orNull(codec.decode(registers)) } as const;
  });
  return [...numbers, ...texts];
}
