// `scan` of a device that can say what it has: from an address, or from a name in the config, to a block of points.
import { Failure, hasCode } from "../base/errors.ts";
import { redactor } from "../base/log.ts";
import { quietServices } from "../base/services.ts";
import { clip, oneLine } from "../base/text.ts";
import { keptSources } from "../config/sources.ts";
import { DRIVERS } from "../drivers/config.ts";
import { BY_ADDRESS, type Found, type FoundPoint, MAX_FOUND } from "../drivers/driver.ts";
import { loadConfig, type SiteConfig } from "../runtime/config.ts";
import { type Invocation, type Outcome, tell } from "./invocation.ts";

type Keys = Record<string, unknown>;

/** Undefined if the target is none of theirs. An address that fits two drivers is tried with each. */
export async function scanPoints(target: string, invocation: Invocation): Promise<Outcome | undefined> {
  const { home, environment, flags } = invocation;
  if (/^[\p{L}_][\p{L}\p{N}_-]*$/u.test(target) && (await Bun.file(home.config).exists())) {
    const found = await scanIn(loadConfig(home, environment), target, invocation);
    return found && show(found, undefined, invocation);
  }
  const failures: string[] = [];
  for (const [driver, { settingsToScan }] of Object.entries(DRIVERS)) {
    const own = settingsToScan?.(target, flags);
    if (!own) continue;
    const settings = { driver, ...own, timeout: flags.timeout };
    const texts = { "config.yaml": JSON.stringify({ devices: { [BY_ADDRESS]: settings } }) };
    try {
      const found = await scanIn(
        loadConfig(home, environment, keptSources(home.folder, texts)),
        BY_ADDRESS,
        invocation,
      );
      return found && show(found, settings, invocation);
    } catch (error) {
      if (hasCode(error, "invalid_config"))
        throw new Failure("usage", error.message.replaceAll(new RegExp(`^.*devices\\.${BY_ADDRESS}\\.`, "gm"), "Its "));
      if (!hasCode(error, "device_unavailable")) throw error;
      failures.push(`${driver}: ${error.message}`);
    }
  }
  if (failures.length > 0) throw new Failure("device_unavailable", failures.join("\n"));
  return undefined;
}

async function scanIn(
  { drivers, secrets }: SiteConfig,
  device: string,
  { flags }: Invocation,
): Promise<Found | undefined> {
  const driver = drivers.find(({ devices }) => devices.includes(device));
  return await driver?.scan?.(device, quietServices({ redact: redactor(secrets) }), flags);
}

/** With `settings`, the whole device. */
function show(found: Found, settings: Keys | undefined, invocation: Invocation): Outcome {
  const names = new Set<string>();
  const listed = found.points.slice(0, MAX_FOUND).map((point) => ({ ...point, name: freeName(point.label, names) }));
  const points = Object.fromEntries(listed.map((point) => [point.name, keysOf(point)]));
  const complete = found.points.length <= MAX_FOUND;
  const lines = listed.map(({ name, value, isWritable }) => {
    const notes = [value && `now ${clip(oneLine(value), 40)}`, isWritable && "takes writes"].filter(Boolean);
    return `  ${name}: ${flow(points[name])}${notes.length > 0 ? ` # ${notes.join(", ")}` : ""}`;
  });
  const device = settings && { ...settings, ...found.settings };
  // What was typed for a secret belongs in `.env`.
  if (device && invocation.flags.community) device.community = "$" + "{SNMP_COMMUNITY}";
  const keys = Object.entries(device ?? {}).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}: ${flow(value)}`,
  );
  const block = [...keys, "points:", ...lines];
  const heading = `# ${listed.length} points${complete ? "" : ", and there are more"}. Keep those that you need, and give each output a \`write\`.`;
  const whole = device
    ? [
        "devices:",
        `  ${freeName(found.name ?? String(device.driver), new Set())}:`,
        ...block.map((line) => `    ${line}`),
      ]
    : block;
  tell(invocation, [heading, ...whole].join("\n"));
  return { result: { device, points, complete, yaml: whole.join("\n") } };
}

/** A device's text stays text: it can't name a variable, or end the line. */
function tidy(text: string, maxChars: number): string {
  return clip(oneLine(text).replaceAll("${", "$ {").trim(), maxChars);
}

function keysOf({ keys, label, unit, states }: FoundPoint): Keys {
  const taken = new Set<string>();
  const named = states.map(([number, text]) => {
    const name = tidy(text, 50);
    const own = name === "" || taken.has(name.toLowerCase()) ? `${name || "state"} ${number}` : name;
    taken.add(own.toLowerCase());
    return [number, own];
  });
  const all = {
    ...keys,
    label: tidy(label, 200) || undefined,
    unit: tidy(unit ?? "", 24) || undefined,
    states: named.length > 0 ? Object.fromEntries(named) : undefined,
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}

function flow(value: unknown): string {
  if (typeof value !== "object" || value === null || Array.isArray(value))
    return JSON.stringify(value).replace(
      /[\p{Cc}\p{Zl}\p{Zp}]/gu,
      (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
  return `{ ${Object.entries(value)
    .map(([key, inner]) => `${key}: ${flow(inner)}`)
    .join(", ")} }`;
}

/** `Line.SupplyTemp 2` gives `line_supply_temp_2`. */
function freeName(label: string, taken: Set<string>): string {
  const words = label
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? ["device"];
  const base = [...words.join("_").replace(/^(?=\p{N}|(?:true|false|null|on|off|and|or|not)$)/u, "p_")]
    .slice(0, 56)
    .join("");
  let name = base;
  for (let count = 2; taken.has(name); count++) name = `${base}_${count}`;
  taken.add(name);
  return name;
}
