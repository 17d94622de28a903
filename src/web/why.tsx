import type { PointView } from "../runtime/describe.ts";
import { shown, when } from "./format.ts";
import { type Live, useLive } from "./live.ts";
import { Loaded, useAnswer } from "./parts.tsx";
import { t } from "./words.ts";

/** The result of `why`, asked again whenever the point may have changed hands. */
export function Why({ live, point }: { live: Live; point: PointView }) {
  useLive(live);
  const [why] = useAnswer("why", { point: point.name }, { renewedBy: live.refreshes });
  return (
    <Loaded from={why}>
      {({ because, claims, waiting, idle, last_change: last }) => (
        <ul class="why">
          {because && <li>{because}</li>}
          {claims.map(({ owner, value, since, because }) => (
            <li>
              <b>{t(owner)}</b> {value !== null && `${t("wants")} ${shown(value, point.unit)}`} · {when(since)} ·{" "}
              {because}
            </li>
          ))}
          {point.write && claims.length === 0 && <li>{t("Nothing claims it.")}</li>}
          {waiting && <li>{waiting.message}</li>}
          {last && (
            <li>
              {t("Last change")}: {shown(last.value, point.unit)} · {t(last.by)} · {when(last.time)}
            </li>
          )}
          {idle.map(({ name, because }) => (
            <li class="quiet">{`${name}: ${because}`}</li>
          ))}
        </ul>
      )}
    </Loaded>
  );
}
