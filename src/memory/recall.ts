import { DAY_MS, startOfDay, zoned, zoneOf } from "../base/calendar.ts";
import type { Clock } from "../base/clock.ts";
import type { Call, Caller } from "../base/operation.ts";
import type { Store } from "../store/store.ts";
import { LASTING, type Memory, memoryOf, type Row, termsOfMemory, visibleTo } from "./memories.ts";
import { matching, termsIn } from "./terms.ts";
import type { Vector, Vectors } from "./vectors.ts";

export type Hit = Memory & { score: number };

export interface RecallParts {
  store: Store;
  vectors(): Pick<Vectors, "ofQuery"> | undefined;
  /** The names of the points that the words mean. */
  pointsMeant(text: string): string[];
  timezone(): string | undefined;
}

/** Ranking by a term that more memories have than this would take too long. */
const COMMON_FROM = 1500;
const MAX_TERMS = 16;
const CANDIDATES = { ranked: 40, newest: 20, near: 60 };
/** Of the score: the rest is the share of the question's words that the memory has, by their rarity. */
const MEANING_WEIGHT = 0.65;
/** Unrelated sentences lie about this near in common embedding models. */
const UNRELATED = 0.1;
/** A search lists what passes `listed`. What goes into a prompt unasked must pass `relevant`, and be near the best. */
const LEAST = { listed: 0.12, relevant: 0.3, byWordsAlone: 0.4, ofBest: 0.6, alike: 0.8 };
const ALL_TIME: [number, number] = [0, Number.MAX_SAFE_INTEGER];
const ANYTHING = /\b(?:happen(?:ed|ing)?|(?:went|going|gone) on|occurred|new)\b|发生了?(?:什么)?事?/gi;
const ABOUT_THE_PAST = /\b(?:was|were|did|had|who|when|before|earlier|ever|\w{3,}ed)\b|谁|过|了|何时|什么时候/i;

const FREQUENCIES = `
  SELECT value AS term, (SELECT coalesce(max(id), 0) FROM memories) AS last, (SELECT coalesce(min(id), 0) FROM memories) AS first,
    (SELECT json_array(count(*), min(rowid)) FROM (
      SELECT rowid FROM memory_words WHERE memory_words MATCH '"' || value || '"' ORDER BY rowid DESC LIMIT ${COMMON_FROM})) AS seen
  FROM json_each(?)`;
const byWords = (order: string, limit: number) => `
  SELECT m.id FROM memory_words JOIN memories AS m ON m.id = memory_words.rowid
  WHERE memory_words MATCH ? AND m.time BETWEEN ? AND ? ORDER BY ${order} LIMIT ${limit}`;
const NEAR = `SELECT rowid AS id FROM memory_bits WHERE bits MATCH vec_bit(?) AND k = ${CANDIDATES.near}`;
const CHOSEN = "WHERE m.id IN (SELECT value FROM json_each(?1))";
const MEASURED = `
  SELECT m.*, iif(v.id IS NULL, NULL, 1 - vec_distance_cosine(vec_int8(v.vector), vec_int8(?2))) AS nearness
  FROM memories AS m LEFT JOIN memory_vectors AS v USING (id)`;

interface Term {
  term: string;
  count: number;
  weight: number;
}

interface Query extends Timing {
  terms: Term[];
  /** Other words for the same, which count only in a memory's favour. */
  aliases: string[];
  vector: Vector | undefined;
  usesWords: boolean;
  reader: Caller | undefined;
}

type Scored = Hit & { hasVector: boolean };

/** Finds memories by their words and their meaning together. */
export class Recall {
  constructor(
    private readonly parts: RecallParts,
    private readonly clock: Clock,
  ) {}

  /** The best first. `by` is for comparing the two ways. */
  async search(text: string, limit: number, by: "words" | "meaning" | "both" = "both", call?: Call): Promise<Hit[]> {
    return (await this.find(text, limit, by, call)).slice(0, limit).map(({ hasVector: _, ...hit }) => hit);
  }

  /** Only what bears on the request. */
  async relevant(request: string, limit: number, call?: Call): Promise<Hit[]> {
    // A note is in the prompt already, and what someone once asked for must not colour what is asked now.
    const isWanted = ({ kind }: Hit) => kind !== "note" && (kind !== "run" || ABOUT_THE_PAST.test(request));
    const hits = limit > 0 ? (await this.find(request, limit, "both", call)).filter(isWanted) : [];
    const best = Math.max(...hits.map(({ score }) => score));
    const bears = ({ score, hasVector }: Scored) =>
      score >= Math.max(hasVector ? LEAST.relevant : LEAST.byWordsAlone, best * LEAST.ofBest);
    const isFirstOfItsText = (hit: Hit, at: number, all: Hit[]) =>
      all.findIndex(({ text }) => text === hit.text) === at;
    return hits.filter(bears).filter(isFirstOfItsText).slice(0, limit);
  }

  private async find(text: string, limit: number, by: "words" | "meaning" | "both", call?: Call): Promise<Scored[]> {
    const timing = timingOf(text, this.clock.now(), this.parts.timezone());
    const terms = termsIn(timing.window ? timing.rest.replace(ANYTHING, " ") : timing.rest, true).slice(0, MAX_TERMS);
    const [weighed, vector] = await Promise.all([
      this.weigh(terms),
      by === "words" || terms.length === 0 ? undefined : this.parts.vectors()?.ofQuery(timing.rest, call?.signal),
    ]);
    const aliases = this.parts.pointsMeant(timing.rest).flatMap((name) => termsIn(name, true));
    const query = {
      ...timing,
      terms: weighed,
      aliases: aliases.filter((term) => !terms.includes(term)),
      vector,
      usesWords: by !== "meaning",
      reader: call?.caller,
    };
    const hits = await this.within(query, timing.window ?? ALL_TIME, limit);
    // A fact has no time of its own, and may be what tells of that week.
    const isLasting = (hit: Hit) => LASTING.some((kind) => kind === hit.kind) && !hits.some(({ id }) => id === hit.id);
    const byName = async () => ({ ...query, terms: await this.weigh(termsIn(text, true).slice(0, MAX_TERMS)) });
    const others = timing.window
      ? (await this.within(terms.length > 0 ? query : await byName(), ALL_TIME, limit, false)).filter(isLasting)
      : [];
    const all = [...hits, ...others.map((hit) => ({ ...hit, score: Number((hit.score * LEAST.alike).toFixed(3)) }))];
    return ordered(all, timing.order);
  }

  private async weigh(terms: readonly string[]): Promise<Term[]> {
    const rows = await this.parts.store.run<{ term: string; first: number; last: number; seen: string }>([
      [FREQUENCIES, JSON.stringify(terms)],
    ]);
    return rows.map(({ term, first, last, seen }) => {
      const [count = 0, from = 0]: number[] = JSON.parse(seen);
      // Of a common term only the newest are counted, and how far back they reach tells its share.
      const among = last - (count < COMMON_FROM ? first : from) + 1;
      // A word that no memory has counts against all of them, by half.
      return { term, count, weight: Math.log(2 + among / Math.max(1, count)) * (count === 0 ? 0.5 : 1) };
    });
  }

  /** The search for near vectors takes most of the time, so a question has only one. */
  private async within(query: Query, window: [number, number], limit: number, seeksNear = true): Promise<Scored[]> {
    const { store } = this.parts;
    const ids = JSON.stringify(
      await this.candidates(seeksNear ? query : { ...query, vector: undefined }, window, limit),
    );
    const chosen = `${CHOSEN} AND ${visibleTo(query.reader)}`;
    const rows = await store.run<Row & { nearness?: number | null }>([
      query.vector
        ? [`${MEASURED} ${chosen}`, ids, query.vector.bytes]
        : [`SELECT * FROM memories AS m ${chosen}`, ids],
    ]);
    return rows
      .map((row) => ({ ...memoryOf(row), score: scoreOf(row, query), hasVector: typeof row.nearness === "number" }))
      .filter(({ score }) => score >= LEAST.listed);
  }

  /** One short job after another, so that an audit record never waits long behind a search. */
  private async candidates(
    { terms, aliases, vector, usesWords, order, window: asked }: Query,
    window: [number, number],
    limit: number,
  ): Promise<number[]> {
    const known = terms.filter(({ count }) => count > 0 && usesWords).sort((a, b) => b.weight - a.weight);
    const names = (some: readonly Term[]) => some.map(({ term }) => term);
    const rare = names(known.filter(({ count }) => count < COMMON_FROM));
    const newest = byWords(
      `memory_words.rowid ${order === "earliest" ? "ASC" : "DESC"}`,
      Math.max(limit, CANDIDATES.newest),
    );
    const groups = [known, known.slice(0, 3), known.slice(0, 2), known.slice(0, 1)].map((some) =>
      matching(names(some), "AND"),
    );
    const inTime = window === ALL_TIME ? "" : " AND time BETWEEN CAST(? AS INTEGER) AND CAST(? AS INTEGER)";
    const searches = [
      rare.length > 0 && [byWords("rank", Math.max(limit, CANDIDATES.ranked)), matching(rare, "OR"), ...window],
      ...[...new Set([...groups, usesWords ? matching(aliases, "AND") : ""])].map(
        (match) => match !== "" && [newest, match, ...window],
      ),
      vector && [NEAR + inTime, vector.bits, ...(inTime ? window : [])],
      terms.length === 0 &&
        asked && ["SELECT id FROM memories WHERE time BETWEEN ? AND ? ORDER BY time DESC LIMIT ?", ...window, limit],
    ] as (Parameters<Store["run"]>[0][number] | false | undefined)[];
    const ids = new Set<number>();
    for (const search of searches)
      for (const { id } of search ? await this.parts.store.run<{ id: number }>([search]) : []) ids.add(id);
    return [...ids];
  }
}

function scoreOf(row: Row & { nearness?: number | null }, { terms, aliases, usesWords }: Query): number {
  if (terms.length === 0) return 1;
  const own = new Set(termsOfMemory(row));
  const sum = (some: readonly Term[]) => some.reduce((total, { weight }) => total + weight, 0);
  const share = sum(terms.filter(({ term }) => own.has(term))) / sum(terms);
  const isAliased = aliases.length > 0 && aliases.every((term) => own.has(term));
  // Of two with the same words, the shorter is more about them.
  const words = (isAliased ? share + (1 - share) / 2 : share) * (1 - Math.min(0.1, own.size / 1000));
  const meaning =
    typeof row.nearness === "number" ? Math.max(0, (row.nearness - UNRELATED) / (1 - UNRELATED)) : undefined;
  if (!usesWords) return Number((meaning ?? 0).toFixed(3));
  const score = meaning === undefined ? words : MEANING_WEIGHT * meaning + (1 - MEANING_WEIGHT) * words;
  return Number((score * (isAboutAnother(own, terms) ? 0.5 : 1)).toFixed(3));
}

/** To an embedding, rack 2 and rack 3 are nearly the same. */
function isAboutAnother(own: ReadonlySet<string>, terms: readonly Term[]): boolean {
  const numbered = terms.map(({ term }) => term).filter((term) => term.includes("·"));
  const family = (term: string) => term.slice(0, term.indexOf("·") + 1);
  return numbered.some(
    (term) =>
      !numbered.some((one) => family(one) === family(term) && own.has(one)) &&
      [...own].some((other) => other.startsWith(family(term))),
  );
}

/** "The last time" wants the newest of those that are about as good as the best. */
function ordered(hits: Scored[], order: Timing["order"]): Scored[] {
  const byTime = (a: Hit, b: Hit) => (b.time.localeCompare(a.time) || b.id - a.id) * (order === "earliest" ? -1 : 1);
  hits.sort((a, b) => b.score - a.score || byTime(a, b));
  const alike = order ? hits.filter(({ score }) => score >= (hits[0]?.score ?? 0) * LEAST.alike) : [];
  return [...alike.sort(byTime), ...hits.slice(alike.length)];
}

interface Timing {
  /** The question without its words of time. */
  rest: string;
  window?: [fromMs: number, toMs: number];
  order?: "latest" | "earliest";
}

const MONTHS = "january february march april may june july august september october november december".split(" ");
const COUNTS = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");
const UNIT_DAYS: Record<string, number> = { day: 1, week: 7, month: 30, year: 365, 天: 1, 周: 7, 个月: 30, 年: 365 };
const COUNT = `(\\d{1,3}|an?|${COUNTS.join("|")})`;
const SORTINGS = [
  [
    /\b(?:the )?(?:last|previous) time\b|\b(?:most recent(?:ly)?|latest)\b|\blast(?= \w+ed\b|\W*$)|上一?次|最近一次|最后一次/i,
    "latest",
  ],
  [/\b(?:for )?(?:the )?first time\b|\bearliest\b|第一次|最早/i, "earliest"],
] as const;

type Span = [fromMs: number, toMs: number];

/** People are loose with these words, so each window is the widest that they could mean. */
export function timingOf(question: string, nowMs: number, timezone: string | undefined): Timing {
  const today = startOfDay(nowMs, timezone);
  const { year, month, day: date, dayOfWeek } = zoned(nowMs, timezone);
  // A month or a day past its range counts on into the next.
  const dayOf = (y: number, m: number, d: number) =>
    new Temporal.PlainDate(y, 1, 1)
      .add({ months: m - 1 })
      .add({ days: d - 1 })
      .toZonedDateTime(zoneOf(timezone)).epochMilliseconds;
  const monday = dayOf(year, month, date + 1 - dayOfWeek);
  const countOf = (word = "1") => Number(word) || Math.max(1, COUNTS.indexOf(word));
  const monthOf = (number: number, given?: string): Span => {
    const its = Number(given ?? (number > month ? year - 1 : year));
    return [dayOf(its, number, 1), dayOf(its, number + 1, 1)];
  };
  const ago = (count: string | undefined, unit = "day"): Span => {
    const days = UNIT_DAYS[unit] ?? 1;
    return [
      today - (countOf(count) + 1) * days * DAY_MS,
      today - ((countOf(count) - 1) * days - (days > 1 ? 0 : 1)) * DAY_MS,
    ];
  };
  const spans: [RegExp, (...groups: (string | undefined)[]) => Span][] = [
    [
      /\b(?:on )?(\d{4})-(\d\d)-(\d\d)\b/,
      (y, m, d) => [dayOf(Number(y), Number(m), Number(d)), dayOf(Number(y), Number(m), Number(d) + 1)],
    ],
    [/\blast night\b|\bovernight\b|昨晚/, () => [today - DAY_MS / 2, nowMs]],
    [/\byesterday\b|昨天/, () => [dayOf(year, month, date - 1), today]],
    [/\btoday\b|\bthis morning\b|今天/, () => [today, nowMs]],
    [new RegExp(`\\b(?:last|past) ${COUNT} (day|week|month|year)s\\b`), (count, unit) => [ago(count, unit)[0], nowMs]],
    [new RegExp(`\\b${COUNT} (day|week|month|year)s? ago\\b`), ago],
    [/(\d{1,3}) ?(天|周|个月|年)前/, ago],
    [/\bthis week\b|本周|这周/, () => [monday, nowMs]],
    [/\b(?:last|past) week\b|上周|上个?星期/, () => [monday - 7 * DAY_MS, nowMs]],
    [/\bthis month\b|本月|这个月/, () => [dayOf(year, month, 1), nowMs]],
    [/\b(?:last|past) month\b|上个?月/, () => [dayOf(year, month - 1, 1), nowMs]],
    [/\bthis year\b|今年/, () => [dayOf(year, 1, 1), nowMs]],
    [/\blast year\b|去年/, () => [dayOf(year - 1, 1, 1), dayOf(year, 1, 1)]],
    [
      new RegExp(`\\b(?:in|during|last) (${MONTHS.join("|")})(?: (\\d{4}))?\\b`),
      (name = "", y) => monthOf(MONTHS.indexOf(name) + 1, y),
    ],
    [/(?:(\d{4})年)?(?<!\d)(1[0-2]|[1-9])月份?/, (y, m) => monthOf(Number(m), y)],
  ];
  const text = question.toLowerCase();
  const [pattern, span] = spans.find(([one]) => one.test(text)) ?? [];
  const rest = pattern ? question.replace(new RegExp(pattern, "i"), " ") : question;
  const [words, order] = SORTINGS.find(([one]) => one.test(rest)) ?? [];
  return {
    rest: words ? rest.replace(words, " ") : rest,
    window: span?.(...(pattern?.exec(text)?.slice(1) ?? [])),
    order,
  };
}
