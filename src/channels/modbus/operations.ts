import { commandsOn } from "../../base/command.ts";
import { csvLine } from "../../base/csv.ts";
import { Failure } from "../../base/errors.ts";
import { holdsBits } from "../../drivers/modbus/layout.ts";
import type { Plant } from "../../plant/plant.ts";
import type { ModbusServerConfig, Served } from "./config.ts";

/** The first digit of a Modicon number. */
const DIGITS = { coil: 0, discrete: 1, input: 3, holding: 4 };

const command = commandsOn<{ plant: Plant; config(): { modbusServer: ModbusServerConfig | undefined } }>("access");

export const modbusServerCommands = [
  command({
    name: "modbus-map",
    summary: "Print the Modbus server's registers as CSV, for a SCADA",
    role: "viewer",
    run(_, { plant, config, say }) {
      const server = config().modbusServer;
      if (!server) throw new Failure("invalid_config", say.noModbusServer);
      const inOrder = server.points.toSorted((a, b) => DIGITS[a.table] - DIGITS[b.table] || a.address - b.address);
      // A register is written whole, so each point in it must take the write.
      const byRegister = Map.groupBy(inOrder, ({ table, address }) => `${table} ${address}`);
      const takesWrites = ({ name, table }: Served) => {
        const { write } = plant.point(name);
        return (
          server.role === "operator" &&
          write?.risk === "low" &&
          write.role !== "admin" &&
          (table === "coil" || table === "holding")
        );
      };
      return [...byRegister.values()].flatMap((some) =>
        some.map((served) => rowOf(served, some.every(takesWrites), plant)),
      );
    },
    returns:
      "[The map](integration.md#a-modbus-server): `[{point, label, table, address, register, type, access, when_bad, …}]`",
    print: (rows) =>
      [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)].map((cells) => csvLine(cells).trimEnd()).join("\n"),
  }),
];

function rowOf({ name, table, address, count, codec, settings }: Served, mayWrite: boolean, plant: Plant) {
  const { label, unit = null } = plant.point(name);
  const {
    type = holdsBits(table) ? "bit" : "uint16",
    order = "ABCD",
    scale = 1,
    offset = 0,
    bit = null,
    invalid,
    states,
  } = settings;
  return {
    point: name,
    label,
    table,
    address,
    register: `${DIGITS[table]}${String(address + 1).padStart(5, "0")}`,
    ...{ count, type, bit, order, scale, offset, unit },
    states: states
      ? Object.entries(states)
          .map((pair) => pair.join("="))
          .join(", ")
      : null,
    access: mayWrite ? "read, write" : "read",
    when_bad: codec.noValue?.() ? (invalid?.[0] ?? "NaN") : "exception 4",
  };
}
