// The pieces that every view is made of.
import type { ComponentChildren, RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Envelope } from "../base/errors.ts";
import type { CommandName, Results } from "../channels/session.ts";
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

/** Whether the element is on the screen, or nearly. */
export function useNear<Kind extends Element>(): [RefObject<Kind | null>, boolean] {
  const element = useRef<Kind>(null);
  const [isNear, setNear] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setNear(entries.at(-1)?.isIntersecting ?? false), {
      rootMargin: "400px",
    });
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return [element, isNear];
}

/** A command's reply, undefined until it comes. It is asked again now and then, when `renewedBy` changes, and by the function. */
export function useAnswer<Name extends CommandName>(
  command: Name,
  given: object | undefined,
  { isOnce = false, renewedBy = 0 } = {},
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
      if (!isOnce) timer = setTimeout(again, ASK_AGAIN_MS);
    });
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [command, asked, round, renewedBy]);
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
      {title && <h2>{title}</h2>}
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
