import * as z from "zod";
import type { Sliced } from "../base/slices.ts";
import { isRecord } from "../base/text.ts";
import type { Place } from "../conditions/time-of-day.ts";
import type { ConfigDocument } from "../config/document.ts";
import { samePort } from "../links/wire.ts";
import { SiteScope } from "../plant/site-scope.ts";
import { bacnet } from "./bacnet/config.ts";
import { blocksOf, type ConfiguredDriver, type Driver, toolNameOf } from "./driver.ts";
import { gpio } from "./gpio/config.ts";
import { mcu } from "./mcu/config.ts";
import { modbus } from "./modbus/config.ts";
import { mqtt } from "./mqtt/config.ts";
import { opcua } from "./opcua/config.ts";
import { snmp } from "./snmp/config.ts";
import { configureVirtual } from "./virtual/config.ts";

export const DRIVERS: Record<string, Driver> = { modbus, mcu, gpio, mqtt, opcua, bacnet, snmp };

const BUILT_IN_TOOL =
  /^(?:(?:read|write)_point|modbus_(?:read|health)|(?:point|alarm)_history|log_add|peer_(?:read|ask|order)|(?:memory|conversation)_search|skill_(?:view|draft)|file_(?:list|read|write)|command_run|http_request|box_health|day_comparison|rule_draft)$/;

const driverChoice = z.looseObject({ driver: z.enum([...Object.keys(DRIVERS), "virtual"]) });

export type SiteDriver = ConfiguredDriver & { name: string; devices: string[] };

export interface DevicesConfig {
  drivers: SiteDriver[];
  scope: SiteScope;
}

/** `alarms` are the names that an interlock or a computed point may ask about. */
export function* configureDevices(
  devices: Record<string, unknown>,
  alarms: ReadonlySet<string>,
  document: ConfigDocument,
  place: Place,
): Sliced<DevicesConfig> {
  const owners = new Map<string, string>();
  const interlocks = new Map<string, string>();
  const byDriver = new Map<string, Map<string, unknown>>();
  for (const [name, settings] of Object.entries(devices)) {
    const path = ["devices", name];
    document.checkName(path);
    for (const [point, block] of blocksOf(settings, "points")) {
      const where = [...path, "points", point];
      document.checkName(where);
      if (owners.has(point)) document.complain(where, `is a point of ${owners.get(point)} too. Names must be unique`);
      owners.set(point, name);
      if (isRecord(block) && isRecord(block.write) && block.write.interlock !== undefined)
        interlocks.set(point, String(block.write.interlock));
      yield;
    }
    const driver = document.parse(driverChoice, settings, path)?.driver;
    if (driver) byDriver.set(driver, (byDriver.get(driver) ?? new Map()).set(name, settings));
  }
  const drivers: SiteDriver[] = [];
  const scope = new SiteScope(owners.keys(), alarms, document, place);
  for (const [name, own] of byDriver) {
    const driver = DRIVERS[name];
    if (driver) drivers.push({ ...(yield* driver.configure(own, document)), name, devices: [...own.keys()] });
  }
  for (const point of drivers.flatMap(({ points }) => points)) {
    scope.add(point);
    yield;
  }
  const virtual = byDriver.get("virtual");
  if (virtual)
    drivers.push({ ...(yield* configureVirtual(virtual, scope)), name: "virtual", devices: [...virtual.keys()] });
  for (const { name, device, write } of drivers.flatMap(({ points }) => points)) {
    const path = ["devices", device, "points", name, "write", "interlock"];
    if (write) write.interlock = scope.condition(interlocks.get(name), path);
    yield;
  }
  checkPorts(drivers, document);
  checkToolNames(drivers, document);
  return { drivers, scope };
}

function checkToolNames(drivers: readonly ConfiguredDriver[], document: ConfigDocument): void {
  const taken = new Set<string>();
  for (const op of drivers.flatMap((driver) => driver.ops ?? [])) {
    const name = toolNameOf(op);
    if (taken.has(name) || BUILT_IN_TOOL.test(name)) {
      document.complain(["devices", op.device, "ops", op.name], `would be the tool ${name}, and that name is taken`);
    }
    taken.add(name);
  }
}

function checkPorts(drivers: readonly ConfiguredDriver[], document: ConfigDocument): void {
  const ports = drivers.flatMap((driver) => driver.ports ?? []);
  for (const port of ports) {
    const first = ports.find(({ path }) => samePort(path, port.path)) ?? port;
    if (first === port || (first.isBus && port.isBus && first.path === port.path)) continue;
    document.complain(
      ["devices", port.device],
      `uses ${port.path}, as ${first.device} does. Only Modbus units can share a port, under one name`,
    );
  }
}
