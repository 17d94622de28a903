import type { Clock } from "../../base/clock.ts";
import { type Fate, type Request, SimulatedBus } from "../bus.ts";
import type { Dice } from "../dice.ts";
import type { Registers } from "../modbus-server.ts";
import { FIRST_OUTPUT, LEVELS, type Site } from "./plan.ts";

type Fault = "silent" | "noisy" | "refusing" | "reboot";

interface Unit {
  registers: Registers;
  untilMs: Record<Fault, number>;
  /** A reboot that no request has met can't be noticed, so it lasts for at least two. */
  toMiss: number;
  /** When it first answered after its last fault. Infinity until it has. */
  backAtMs: number;
  /** Until then its points may be bad, for a reason that isn't its own. */
  doubtedUntilMs: number;
}

/** For what was asked during a fault to end, and for replies that are owed to be given up. */
const RECOVERY_MS = 4000;
const STRAY_BYTE_MS = 400;

/** The units of a drawn site, and their faults. */
export class Field {
  readonly bus: SimulatedBus;
  /** Is told of each write as it leaves, before the register changes. */
  onWrite: (output: number, value: number, arrives: boolean) => void = () => {};
  private readonly units: Unit[];
  private readonly invalidUntilMs = new Map<number, number>();
  private noisyUntilMs = -Infinity;

  constructor(
    private readonly site: Site,
    private readonly dice: Dice,
    private readonly clock: Clock,
  ) {
    this.bus = new SimulatedBus(site.framing, clock);
    const initial = (address: number) => {
      const { pulseMs, safe = 0 } = site.outputs[address - FIRST_OUTPUT] ?? {};
      if (address < FIRST_OUTPUT) return [address, LEVELS.mid] as const;
      return [address, pulseMs === undefined ? 0 : safe] as const;
    };
    this.units = Array.from({ length: site.units }, (_, at) => {
      const holding = new Map(
        Array.from({ length: FIRST_OUTPUT + site.outputs.length }, (_, address) => initial(address)),
      );
      const registers = { holding, input: new Map(), coil: new Map(), discrete: new Map() };
      const unit = {
        registers,
        untilMs: { silent: 0, noisy: 0, refusing: 0, reboot: 0 },
        toMiss: 0,
        backAtMs: -Infinity,
        doubtedUntilMs: -1,
      };
      this.bus.units.set(at + 1, { registers, fateOf: (request) => this.meet(unit, request) });
      return unit;
    });
  }

  valueOf(output: number): number {
    return this.registersOf(this.site.outputs[output]?.unit).get(FIRST_OUTPUT + output) ?? 0;
  }

  levelOf(input: number): number {
    return this.registersOf(this.site.inputs[input]).get(input) ?? 0;
  }

  setOutput(output: number, value: number): void {
    this.registersOf(this.site.outputs[output]?.unit).set(FIRST_OUTPUT + output, value);
  }

  setInput(input: number, value: number): void {
    if (this.levelOf(input) === LEVELS.invalid) this.invalidUntilMs.set(input, this.clock.monotonic() + RECOVERY_MS);
    this.registersOf(this.site.inputs[input]).set(input, value);
  }

  fail(at: number, fault: Fault, forMs: number): void {
    const unit = this.units[at];
    if (!unit) return;
    const untilMs = this.clock.monotonic() + forMs;
    const failsAgain = this.isTroubled(unit) && unit.backAtMs < Infinity;
    unit.untilMs[fault] = Math.max(unit.untilMs[fault], untilMs);
    unit.backAtMs = Infinity;
    if (fault === "reboot") unit.toMiss = 2;
    // On RTU a miss takes two timeouts, so while two units are found silent, or one that has just come back, another's values may grow old.
    if (this.site.framing === "rtu" && (failsAgain || this.units.filter((one) => this.isTroubled(one)).length > 1))
      for (const other of this.units.keys()) this.doubt(other, 4 * this.site.timeoutMs);
    if (fault !== "noisy") return;
    this.noisyUntilMs = Math.max(this.noisyUntilMs, untilMs + 2 * RECOVERY_MS);
    for (let afterMs = STRAY_BYTE_MS; afterMs < forMs; afterMs += STRAY_BYTE_MS)
      this.clock.after(afterMs, () => this.bus.strayByte());
  }

  /** Its points may be bad for a while. */
  doubt(at: number, forMs = 0): void {
    const unit = this.units[at];
    if (unit) unit.doubtedUntilMs = Math.max(unit.doubtedUntilMs, this.clock.monotonic() + forMs + RECOVERY_MS);
  }

  /** It is disabled, or was. */
  setOutOfService(at: number, isOut: boolean): void {
    const unit = this.units[at];
    if (unit) unit.doubtedUntilMs = isOut ? Infinity : this.clock.monotonic() + 2 * RECOVERY_MS;
  }

  get faultsEndAtMs(): number {
    return Math.max(...this.units.flatMap(({ untilMs }) => Object.values(untilMs)));
  }

  isSurelyReadable(stem: string): boolean {
    const at = Number(stem.slice(1));
    const isInput = stem.startsWith("i");
    const isInvalid =
      this.levelOf(at) === LEVELS.invalid || this.clock.monotonic() < (this.invalidUntilMs.get(at) ?? 0);
    const unit = this.units[(isInput ? this.site.inputs[at] : this.site.outputs[at]?.unit) ?? -1];
    return (
      !(isInput && isInvalid) &&
      unit !== undefined &&
      !this.isTroubled(unit) &&
      this.clock.monotonic() > Math.max(unit.doubtedUntilMs, this.noisyUntilMs)
    );
  }

  isSurelyReached(unit: number): boolean {
    return this.reachedWithinMs(unit) < Infinity;
  }

  /** The request in flight, and one timeout for each other unit to be found silent. */
  reachedWithinMs(at: number): number {
    const nowMs = this.clock.monotonic();
    const troubled = this.units.filter((unit) => this.isTroubled(unit));
    if (nowMs < this.noisyUntilMs || troubled.some((unit) => unit === this.units[at])) return Infinity;
    return (
      100 + 50 * this.site.outputs.length + (troubled.length > 0 ? troubled.length + 1 : 0) * (this.site.timeoutMs + 20)
    );
  }

  private isTroubled({ backAtMs }: Unit): boolean {
    return this.clock.monotonic() < backAtMs + RECOVERY_MS;
  }

  private registersOf(unit: number | undefined): Map<number, number> {
    return this.units[unit ?? -1]?.registers.holding ?? new Map();
  }

  private meet(unit: Unit, { isWrite, address, operand }: Request): Fate {
    const fate = this.fateOf(unit);
    const nowMs = this.clock.monotonic();
    if (Object.values(unit.untilMs).every((untilMs) => nowMs >= untilMs))
      unit.backAtMs = Math.min(unit.backAtMs, nowMs);
    if (isWrite) this.onWrite(address - FIRST_OUTPUT, operand, fate === "answered" || fate === "garbled");
    return fate;
  }

  private fateOf(unit: Unit): Fate {
    const nowMs = this.clock.monotonic();
    if (unit.toMiss > 0) {
      unit.toMiss--;
      unit.untilMs.reboot = Math.max(unit.untilMs.reboot, nowMs + 1);
    }
    if (nowMs < unit.untilMs.silent || nowMs < unit.untilMs.reboot) return "unheard";
    if (nowMs < unit.untilMs.refusing) return "refused";
    return nowMs < unit.untilMs.noisy
      ? this.dice.pick<Fate>("answered", "answered", "answered", "garbled", "unheard")
      : "answered";
  }
}
