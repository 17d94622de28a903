// The pieces that every view is made of.
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Envelope } from "../base/errors.ts";
import type { Role } from "../base/operation.ts";
import type { CommandName, Results } from "../channels/session.ts";
import type { Value } from "../plant/point.ts";
import { call } from "./api.ts";
import type { Live } from "./live.ts";
import { t } from "./words.ts";

const ASK_AGAIN_MS = 10_000;

export interface ViewProps {
  live: Live;
  /** What follows the view's name in the address. */
  subject: string;
}

export function linkTo(view: string, subject = ""): string {
  return `#/${view}${subject && `/${encodeURIComponent(subject)}`}`;
}

export function shown(value: Value | null | undefined, unit?: string | null): string {
  if (value === null || value === undefined) return "—";
  if (typeof value === "boolean") return t(value ? "on" : "off");
  const text =
    typeof value === "number" && !Number.isInteger(value) ? String(Number(value.toPrecision(7))) : String(value);
  return unit ? `${text} ${unit}` : text;
}

/** In the browser's zone, with the date unless that is today. */
export function when(time: string | number | null): string {
  if (time === null) return "—";
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  const day = isToday ? {} : ({ month: "short", day: "numeric" } as const);
  return date.toLocaleString(document.documentElement.lang, {
    ...day,
    hour: "2-digit",
    minute: "2-digit",
    second: "2-digit",
    hourCycle: "h23",
  });
}

/** A command's reply, undefined until it comes. It is asked again now and then, unless `once`, and by the function. */
export function useAnswer<Name extends CommandName>(
  command: Name,
  given: object | undefined,
  once = false,
): [Envelope<Results[Name]> | undefined, () => void] {
  const asked = JSON.stringify(given);
  const [answer, setAnswer] = useState<{ asked: string; envelope: Envelope<Results[Name]> }>();
  const [round, setRound] = useState(0);
  const again = () => setRound((count) => count + 1);
  useEffect(() => {
    if (!given) return;
    const leaving = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    void call(command, given, { signal: leaving.signal }).then((envelope) => {
      if (leaving.signal.aborted) return;
      setAnswer({ asked, envelope });
      if (!once) timer = setTimeout(again, ASK_AGAIN_MS);
    });
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [command, asked, round]);
  return [answer && answer.asked === asked ? answer.envelope : undefined, again];
}

export function Loaded<Result>({
  from,
  children,
}: {
  from: Envelope<Result> | undefined;
  children(result: Result): ComponentChildren;
}) {
  if (!from) return <p class="quiet">{t("Loading…")}</p>;
  return from.ok ? children(from.result) : <Problem>{from.error.message}</Problem>;
}

export function Problem({ children }: { children: ComponentChildren }) {
  return (
    <p class="problem" role="alert">
      <span aria-hidden="true">✕ </span>
      {children}
    </p>
  );
}

export function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

interface TableProps<Row> {
  rows: readonly Row[];
  columns: [string, (row: Row) => ComponentChildren][];
  empty?: string;
}

/** A command's reply as a table. `arrange` picks and orders its rows. */
export function LoadedTable<Row>({
  from,
  arrange = (rows) => rows,
  ...table
}: Omit<TableProps<Row>, "rows"> & {
  from: Envelope<Row[]> | undefined;
  arrange?(rows: Row[]): Row[];
}) {
  return <Loaded from={from}>{(rows) => <Table rows={arrange(rows)} {...table} />}</Loaded>;
}

export function Table<Row>({ rows, columns, empty = t("None.") }: TableProps<Row>) {
  if (rows.length === 0) return <p class="quiet">{empty}</p>;
  return (
    <table>
      <thead>
        <tr>
          {columns.map(([title]) => (
            <th>{title}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {columns.map(([title, cell]) => (
              <td data-title={title}>{cell(row)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** A word that stands out only if it is abnormal, and then by a sign too. */
export function Flag({ abnormal, children }: { abnormal: boolean; children: ComponentChildren }) {
  return (
    <span class={abnormal ? "flag" : undefined}>
      {abnormal && <span aria-hidden="true">▲ </span>}
      {children}
    </span>
  );
}

interface ActProps {
  live: Live;
  needs?: Role;
  command: CommandName;
  given: object;
  label: string;
  main?: boolean;
  after?(envelope: Envelope): void;
}

/** A button for one command. Who hasn't the role doesn't see it. */
export function Act(props: ActProps) {
  // What it says of its last use belongs to those arguments alone.
  return props.live.has(props.needs ?? "operator") ? <Button key={JSON.stringify(props.given)} {...props} /> : null;
}

function Button({ live, command, given, label, main, after }: ActProps) {
  const [state, setState] = useState<{ isBusy?: boolean; error?: string }>({});
  const act = async () => {
    setState({ isBusy: true });
    const envelope = await call(command, given);
    setState({ error: envelope.ok ? undefined : envelope.error.message });
    after?.(envelope);
    void live.refresh();
  };
  return (
    <>
      <button
        type="button"
        class={main ? "main" : undefined}
        disabled={state.isBusy || !live.isConnected}
        onClick={act}
      >
        {label}
      </button>
      {state.error && <Problem>{state.error}</Problem>}
    </>
  );
}

export function wordsOf(envelope: Envelope): string {
  if (!envelope.ok) return envelope.error.message;
  const { result } = envelope;
  return typeof result === "object" && result && "message" in result ? String(result.message) : "";
}

/** The change in the gate's own words, and the two buttons. */
export function Confirmation({
  live,
  approval,
  after,
}: {
  live: Live;
  approval: string;
  after?(envelope: Envelope): void;
}) {
  const waiting = live.approvals.find((one) => one.approval === approval);
  if (!waiting) return null;
  return (
    <div class="card waiting">
      <p class="lines">
        <b>? {t("Confirm")}:</b> {waiting.change}
      </p>
      <p class="quiet">
        {waiting.run ? `${t("The agent, for")} ${waiting.who}` : waiting.who} · {t("until")} {when(waiting.expires)}
      </p>
      <div class="buttons">
        <Act {...{ live, after }} command="approve" given={{ approval }} label={t("Approve")} main />
        <Act {...{ live, after }} command="deny" given={{ approval }} label={t("Deny")} />
      </div>
    </div>
  );
}
