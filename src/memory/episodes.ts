import { HOUR_MS } from "../base/calendar.ts";
import { messageOf } from "../base/errors.ts";
import type { Notice } from "../base/events.ts";
import type { Services } from "../base/services.ts";
import { clip, oneLine } from "../base/text.ts";
import type { Audit } from "../safety/audit.ts";
import { Batcher } from "../store/batcher.ts";
import type { Entry, Memories } from "./memories.ts";

const MAX_CHARS = 1000;
/** An alarm that comes back this soon is the same fault. */
const SAME_FAULT_MS = HOUR_MS;
const MAX_ACTIONS = 4;

export interface EpisodeParts {
  memories(): Memories;
  audit: Pick<Audit, "page">;
  notesSince(wallMs: number): Promise<{ who: string; text: string }[]>;
}

/** Makes memories of what happens: alarms, what ended them, diagnoses, notes in the logbook, and changes that were asked for. */
export class Episodes {
  private readonly batcher = new Batcher<Entry>(async (entries) => void (await this.parts.memories().add(entries)));
  private readonly raised = new Map<string, { message: string; wallMs: number; atMs: number; isKept: boolean }>();
  private readonly keptAtMs = new Map<string, number>();
  private mending: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly parts: EpisodeParts,
    private readonly services: Services,
  ) {}

  hear({ event, alarm, message, quiet }: Notice): void {
    const { clock } = this.services;
    if (event === "alarm.diagnosed")
      this.keep({ kind: "diagnosis", text: message, source: `alarm ${alarm ?? ""}`.trim() });
    if (event === "estop.engaged" || event === "rule.halted")
      this.keep({ kind: "alarm", text: message, source: "runtime" });
    if (!alarm) return;
    if (event === "alarm.raised") {
      const isKept =
        quiet !== "chatter" && clock.monotonic() - (this.keptAtMs.get(alarm) ?? -Infinity) >= SAME_FAULT_MS;
      this.raised.set(alarm, { message, wallMs: clock.now(), atMs: clock.monotonic(), isKept });
      if (isKept) this.keptAtMs.set(alarm, clock.monotonic());
      if (isKept) this.keep({ kind: "alarm", text: message, source: `alarm ${alarm}` });
    }
    if (event === "alarm.cleared" && !quiet) this.noteMend(alarm);
  }

  /** For an alarm that was raised before a restart, as when the power was off for its repair. */
  resume(alarm: string, message: string, wallMs: number): void {
    const { clock } = this.services;
    const atMs = clock.monotonic() - Math.max(0, clock.now() - wallMs);
    if (!this.raised.has(alarm)) this.raised.set(alarm, { message, wallMs, atMs, isKept: true });
  }

  /** Never waits, and never throws. */
  keep(entry: Entry): void {
    const { clock, log } = this.services;
    this.batcher
      .add({ timeMs: clock.now(), ...entry, text: clip(oneLine(entry.text), MAX_CHARS) })
      .catch((error) => log.warn("memory.lost", { kind: entry.kind, error: messageOf(error) }));
  }

  async settled(): Promise<void> {
    await this.mending;
    await this.batcher.settled();
  }

  /** What was done while it was active. One of those things may have mended it, and the text claims no more. */
  private noteMend(alarm: string): void {
    const { clock, say } = this.services;
    const raise = this.raised.get(alarm);
    this.raised.delete(alarm);
    if (!raise) return;
    const [timeMs, seconds] = [clock.now(), (clock.monotonic() - raise.atMs) / 1000];
    const gather = async () => {
      const [records, notes] = await Promise.all([
        this.parts.audit.page({ limit: 200 }),
        this.parts.notesSince(raise.wallMs),
      ]);
      const writes = records.filter(
        ({ operation, status, unchanged, time }) =>
          operation === "write" && status === "done" && !unchanged && Date.parse(time) >= raise.wallMs,
      );
      const byPeople = writes.filter(({ channel }) => !["alarm", "rule", "runtime"].includes(channel));
      const own = writes.filter(({ who, check }) => who === alarm && check !== "automation");
      const noted = notes.filter(({ who }) => who !== alarm);
      const actions = [
        ...noted.slice(-MAX_ACTIONS).map(({ who, text }) => `${who}: ${clip(text, 200)}`),
        ...[...own, ...byPeople]
          .slice(-MAX_ACTIONS)
          .map(
            ({ who, point = "", previous, value }) => `${who}: ${say.change(point, String(previous), String(value))}`,
          ),
      ];
      if (actions.length > 0 && (raise.isKept || noted.length + byPeople.length > 0))
        this.keep({
          kind: "mend",
          text: say.mended(raise.message, say.duration(seconds), actions),
          source: `alarm ${alarm}`,
          timeMs,
        });
    };
    this.mending = this.mending.then(gather).catch(() => {});
  }
}
