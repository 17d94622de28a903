// The views that are made of tiles: a page of the site's, and all points.
import { useMemo, useState } from "preact/hooks";
import type { PointView } from "../../runtime/describe.ts";
import type { Live } from "../live.ts";
import { linkTo, Problem, Section, type ViewProps } from "../parts.tsx";
import { Tile } from "../tile.tsx";
import { t } from "../words.ts";

const MAX_TILES = 2000;

function Tiles({ live, title, points }: { live: Live; title: string; points: readonly PointView[] }) {
  return (
    <Section title={title}>
      <div class="tiles">
        {points.map((point) => (
          <Tile key={point.name} {...{ live, point }} />
        ))}
      </div>
    </Section>
  );
}

export function Pages({ live, subject }: ViewProps) {
  const page = subject ? live.pages.find(({ title }) => title === subject) : live.pages[0];
  return (
    <>
      <div class="buttons tabs">
        {live.pages.map(({ title }) => (
          <a href={linkTo("pages", title)} aria-current={title === page?.title ? "page" : undefined}>
            {title}
          </a>
        ))}
      </div>
      {!page && <Problem>{t("There is no page {}.", subject)}</Problem>}
      {page?.groups.map(({ title, points }) => (
        <Tiles
          key={title}
          {...{ live, title }}
          points={points.slice(0, MAX_TILES).flatMap((name) => live.point(name) ?? [])}
        />
      ))}
    </>
  );
}

/** A hidden point is found, and not listed. */
function pointsFor(sought: string, points: readonly PointView[]): PointView[] {
  const words = sought.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = ({ name, label, aliases, area }: PointView) => {
    const names = [name, label, ...aliases, area].join(" ").toLowerCase();
    return words.every((word) => names.includes(word));
  };
  return points.filter(words.length > 0 ? fits : ({ hidden }) => !hidden);
}

export function Points({ live }: ViewProps) {
  const [sought, setSought] = useState("");
  const { groups, left } = useMemo(() => {
    const found = pointsFor(sought, live.points);
    const byPlace = new Map<string, PointView[]>();
    for (const point of found.slice(0, MAX_TILES)) {
      const place = point.area ?? point.device;
      byPlace.set(place, [...(byPlace.get(place) ?? []), point]);
    }
    return { groups: [...byPlace], left: found.length - MAX_TILES };
  }, [live.points, sought]);
  return (
    <>
      <input
        type="search"
        aria-label={t("Find a point")}
        placeholder={t("Find a point")}
        value={sought}
        onInput={({ currentTarget }) => setSought(currentTarget.value)}
      />
      {groups.map(([title, points]) => (
        <Tiles key={title} {...{ live, title, points }} />
      ))}
      {groups.length === 0 && <p class="quiet">{t("No point fits.")}</p>}
      {left > 0 && (
        <p>
          + {left} · {t("Find a point")}
        </p>
      )}
    </>
  );
}
