import * as z from "zod";
import type { Typed } from "../base/command.ts";
import { Failure } from "../base/errors.ts";
import { explain } from "../config/explain.ts";
import { duration } from "../config/fields.ts";
import { locateRegister, type RegisterRange, TABLES } from "../drivers/modbus/layout.ts";
import { type BusAddress, busAddress } from "../drivers/modbus/url.ts";
import { baudRate } from "../links/wire.ts";

export interface ScanOptions {
  addresses: BusAddress[];
  /** Set for a bare port, which may have an MCU on it. */
  mcu: { path: string; baudRate: number } | undefined;
  units: number[];
  timeoutMs: number;
  register: Omit<RegisterRange, "count"> | undefined;
}

/** The likeliest first. */
const BAUDS = [9600, 19200, 38400, 115200, 2400, 4800, 57600];
const PARITIES = ["none", "even", "odd"] as const;

const whole = z.string().transform((given) => (/^(?:\d+|0x[\da-f]+)$/i.test(given) ? Number(given) : given));
const list = <Item>(item: z.ZodType<Item, string>) =>
  z
    .string()
    .transform((given) => given.split(","))
    .pipe(z.array(item).max(64));
const unitRange = z.string().transform((given, context) => {
  const [, first = "", last = first] = /^(\d+)(?:-(\d+))?$/.exec(given) ?? [];
  if (Number(first) >= 1 && Number(first) <= Number(last) && Number(last) <= 255)
    return range(Number(first), Number(last));
  context.addIssue("must be units from 1 to 255, such as 3 or 1-10,17");
  return z.NEVER;
});

const scanFlags = z.object({
  unit: list(unitRange).optional(),
  baud: list(whole.pipe(baudRate)).optional(),
  parity: list(z.enum(PARITIES)).optional(),
  timeout: duration("10ms", "60s").optional(),
  register: whole.pipe(z.int()).optional(),
  address: whole.pipe(z.int().min(0).max(0xffff)).optional(),
  table: z.enum(TABLES).optional(),
});

export function scanOptions(target: string, { flags }: Typed): ScanOptions {
  const { data, error } = scanFlags.safeParse(flags, { error: explain });
  if (!data)
    throw new Failure("usage", error.issues.map(({ path, message }) => `--${String(path[0])} ${message}.`).join("\n"));
  const isPath = /^\.{0,2}\//.test(target);
  const url = isPath
    ? `rtu://${Bun.pathToFileURL(target).pathname}`
    : target.includes("://")
      ? target
      : `tcp://${target}`;
  const parsed = busAddress.safeParse(url);
  if (!parsed.success)
    throw new Failure("usage", `What to scan ${parsed.error.issues[0]?.message}, a port's path, or a host.`);
  const address = parsed.data;
  const { endpoint } = address;
  if (endpoint.kind === "tcp" && (data.baud || data.parity))
    throw new Failure("usage", "--baud and --parity are for a serial port.");

  const register = registerOf(data);
  const everyUnit = [...range(1, 247), ...(address.framing === "tcp" ? [255] : [])];
  const units = [...new Set(data.unit?.flat() ?? (register ? [1] : everyUnit))];
  if (register && units.length > 1)
    throw new Failure("usage", "A register is read from one unit. Give --unit a single number.");
  if (endpoint.kind === "tcp")
    return { addresses: [address], mcu: undefined, units, register, timeoutMs: data.timeout ?? 500 };

  const bauds = data.baud ?? (/[?&]baud=/.test(url) ? [endpoint.baudRate] : BAUDS);
  const parities = data.parity ?? (/[?&]parity=/.test(url) ? [endpoint.parity] : PARITIES);
  const addresses = bauds.flatMap((baudRate) =>
    parities.map((parity) => ({ ...address, endpoint: { ...endpoint, baudRate, parity } })),
  );
  const mayBeMcu = isPath && !register && !data.unit && !data.parity;
  const mcu = mayBeMcu ? { path: endpoint.path, baudRate: data.baud?.[0] ?? 115200 } : undefined;
  return { addresses, mcu, units, register, timeoutMs: data.timeout ?? (units.length > 16 ? 100 : 500) };
}

function registerOf({ register, address, table }: z.output<typeof scanFlags>): ScanOptions["register"] {
  if (register === undefined && address === undefined && table === undefined) return undefined;
  const isNumbered = register !== undefined && address === undefined && table === undefined;
  // Below 10001 it would be a coil, and is far more likely a wire address that lacks its table.
  const place = isNumbered && register > 10_000 ? locateRegister(String(register)) : undefined;
  if (place) return place;
  if (register === undefined && address !== undefined) return { table: table ?? "holding", address };
  throw new Failure("usage", "Name a register as --register 40011, or from 0 as --table holding --address 10.");
}

function range(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}
