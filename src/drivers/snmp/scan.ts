// Walks an agent, and lists what it has as points. An agent tells no names, so only the standard objects here get one.
import snmp, { type Varbind } from "net-snmp";
import { Failure } from "../../base/errors.ts";
import type { Services } from "../../base/services.ts";
import { BUNDLED_TEMPLATES } from "../../config/bundled-templates.ts";
import { parseYaml } from "../../config/syntax.ts";
import { type Found, type FoundPoint, MAX_FOUND, NoValue } from "../driver.ts";
import { SYS_UPTIME } from "./client.ts";
import { Link, sampleOf } from "./link.ts";
import { numericOid, type SnmpSettings } from "./settings.ts";

type Known = { label: string; unit?: string; states?: Record<string, string> } & Record<string, unknown>;

const SYS_NAME = "1.3.6.1.2.1.1.5.0";
const INTERFACES = "1.3.6.1.2.1.2.2.1";
const UPS = "1.3.6.1.2.1.33";
const ENTERPRISES = "1.3.6.1.4.1";
const BULK = 20;

/** Of the interfaces' table (RFC 2863), by column. */
const COLUMNS: Record<number, Known> = {
  8: {
    label: "state",
    states: { 1: "up", 2: "down", 3: "testing", 4: "unknown", 5: "dormant", 6: "not present", 7: "lower layer down" },
  },
  10: { label: "received", unit: "B" },
  14: { label: "errors in" },
  16: { label: "sent", unit: "B" },
  20: { label: "errors out" },
};
const INTERFACE_NAME = 2;

export async function scan(settings: SnmpSettings, root: string | undefined, services: Services): Promise<Found> {
  const { data: wanted, error } = numericOid().optional().safeParse(root);
  if (error) throw new Failure("usage", `--oid ${error.issues[0]?.message}.`);
  const link = new Link(settings, services);
  link.open();
  try {
    const [name, uptime] = await link.get([SYS_NAME, SYS_UPTIME]);
    const columns = [INTERFACE_NAME, ...Object.keys(COLUMNS)].map((column) => `${INTERFACES}.${column}`);
    const varbinds = uptime && !wanted ? [uptime] : [];
    for (const one of wanted ? [wanted] : [UPS, ...columns, ENTERPRISES]) await walk(link, one, varbinds);
    if (wanted && varbinds.length === 0) varbinds.push(...(await link.get([wanted])));
    const known = knownObjects(varbinds);
    const points = varbinds.flatMap((varbind) => pointOf(varbind, known));
    return { name: Buffer.isBuffer(name?.value) ? String(name.value) : undefined, settings: {}, points };
  } finally {
    link.close();
  }
}

async function walk(link: Link, root: string, found: Varbind[]): Promise<void> {
  for (let last = root; found.length <= MAX_FOUND; ) {
    const next = await link.next(last, BULK);
    const within = next.filter((one) => one.oid.startsWith(`${root}.`) && !snmp.isVarbindError(one));
    found.push(...within);
    last = within.at(-1)?.oid ?? "";
    if (within.length === 0 || within.length < next.length) return;
  }
}

function knownObjects(varbinds: readonly Varbind[]): Map<string, Known> {
  const ups: Record<string, Known & { oid: string }> = parseYaml(BUNDLED_TEMPLATES.get("ups") ?? "").toJS().points;
  const known = new Map<string, Known>(Object.values(ups).map((point) => [point.oid, point]));
  known.set(SYS_UPTIME, { label: "uptime", unit: "s", scale: 0.01 });
  for (const { oid, value } of varbinds) {
    const [, index] = oid.split(`${INTERFACES}.${INTERFACE_NAME}.`);
    if (index === undefined) continue;
    for (const [column, kind] of Object.entries(COLUMNS))
      known.set(`${INTERFACES}.${column}.${index}`, { ...kind, label: `${value} ${kind.label}` });
  }
  return known;
}

function pointOf(varbind: Varbind, known: ReadonlyMap<string, Known>): FoundPoint[] {
  const { oid } = varbind;
  const sample = sampleOf(varbind);
  if (sample instanceof NoValue || oid.startsWith(`${INTERFACES}.${INTERFACE_NAME}.`)) return [];
  const {
    label = `oid ${oid.replace(/^1\.3\.6\.1\./, "")}`,
    unit,
    states = {},
    ...keys
  }: Partial<Known> = known.get(oid) ?? {};
  const type = typeof sample.raw === "string" ? "text" : undefined;
  const named = Object.entries(states).map(([number, name]): [number, string] => [Number(number), name]);
  return [{ label, unit, states: named, keys: { oid, type, ...keys }, value: String(sample.raw) }];
}
