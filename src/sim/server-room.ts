import { type Clock, every } from "../base/clock.ts";
import { SimulatedBoard } from "./mcu.ts";
import { answerPdu, type Registers, replyPacket, serveModbus } from "./modbus-server.ts";

export const FAULTS = {
  overheat: "rack 3's load surges",
  fan: "rack 2's fan seizes, whatever it is set to",
  sensor: "rack 1's temperature sensor fails",
  leak: "water reaches the MCU's leak sensor",
  reboot: "the MCU restarts, once",
  offline: "the controller stops answering",
};
export type Fault = keyof typeof FAULTS;

// The register map, as in config/server-room.yaml.
const RACK_TEMPERATURES = [0, 1, 2];
const TANK_LEVEL = 3;
const RACK_FANS = [0, 1, 2];
const DOOR = 3;
const SUPPLY_AIR = 4;
const CHILLED_WATER = 4;
const PUMP = 0;
const LEAK_PIN = 4;
const NO_READING = 0x8000;

/** The supply air with the chilled water valve shut, and how far each per cent of it brings that down. */
const AIR = { warmestC: 30, perPercentC: 0.2, timeConstantS: 10 };
/** Degrees above the supply air that each rack's load gives with its fan at 25 %. */
const LOADS_C = [6, 20, 9];
const SURGE_C = 90;
const TIME_CONSTANT_S = 20;
const TICK_MS = 100;

/** Three racks that settle towards a temperature set by load, fan and a cooler, a tank that a pump drains, and a door. */
export class ServerRoom {
  readonly faults = new Set<Fault>();
  readonly registers: Registers = {
    coil: new Map([[PUMP, 0]]),
    discrete: new Map(),
    input: new Map(),
    holding: new Map([...RACK_FANS.map((address) => [address, 40] as const), [DOOR, 0], [CHILLED_WATER, 60]]),
  };
  private supplyC = this.settledSupply;
  private readonly temperatures = LOADS_C.map((_, rack) => this.settledAt(rack));
  private tankPercent = 35;

  constructor() {
    this.advance(0);
  }

  advance(seconds: number): void {
    const { input, coil } = this.registers;
    this.supplyC += (this.settledSupply - this.supplyC) * (1 - Math.exp(-seconds / AIR.timeConstantS));
    input.set(SUPPLY_AIR, Math.round(this.supplyC * 10));
    for (const [rack, address] of RACK_TEMPERATURES.entries()) {
      const goal = this.settledAt(rack);
      const celsius = goal + ((this.temperatures[rack] ?? goal) - goal) * Math.exp(-seconds / TIME_CONSTANT_S);
      this.temperatures[rack] = celsius;
      input.set(address, rack === 0 && this.faults.has("sensor") ? NO_READING : Math.round(celsius * 10));
    }
    const percentPerSecond = coil.get(PUMP) ? -1 : 0.02;
    this.tankPercent = Math.min(100, Math.max(0, this.tankPercent + percentPerSecond * seconds));
    input.set(TANK_LEVEL, Math.round(this.tankPercent));
  }

  /** Runs the room on the clock, behind a Modbus TCP server on a free loopback port and an MCU on a pty. */
  async serve(clock: Clock): Promise<{ port: number; mcu: string; close(): void }> {
    const board = new SimulatedBoard(clock);
    const pty = await board.serve();
    const server = await serveModbus((header, pdu, socket) => {
      if (!this.faults.has("offline")) socket.write(replyPacket(header, answerPdu(this.registers, pdu)));
    });
    const stop = every(clock, TICK_MS, () => {
      this.advance(TICK_MS / 1000);
      board.drive(LEAK_PIN, Number(this.faults.has("leak")));
      if (this.faults.delete("reboot")) board.reboot();
    });
    const close = () => {
      stop();
      server.close();
      void pty.close();
    };
    return { port: server.port, mcu: pty.path, close };
  }

  private get settledSupply(): number {
    return AIR.warmestC - AIR.perPercentC * (this.registers.holding.get(CHILLED_WATER) ?? 0);
  }

  private settledAt(rack: number): number {
    const seized = rack === 1 && this.faults.has("fan");
    const fanPercent = seized ? 0 : Math.min(100, this.registers.holding.get(RACK_FANS[rack] ?? 0) ?? 0);
    const load = rack === 2 && this.faults.has("overheat") ? SURGE_C : (LOADS_C[rack] ?? 0);
    return this.supplyC + load * (1.25 - fanPercent / 100);
  }
}
