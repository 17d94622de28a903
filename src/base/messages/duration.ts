const SIZES_S = [86_400, 3600, 60, 1];

/** "12 s", "1 h 5 min": the two largest units that it has. `units` are the language's, from days to seconds. */
export function durationOf(seconds: number, units: readonly string[]): string {
  const whole = Math.round(seconds);
  const counts = SIZES_S.map((size, at) => Math.floor((whole % (SIZES_S[at - 1] ?? Infinity)) / size));
  const first = whole === 0 ? counts.length - 1 : counts.findIndex((count) => count > 0);
  const parts = counts.map((count, at) =>
    at === first || (at === first + 1 && count > 0) ? `${count} ${units[at]}` : "",
  );
  return parts.filter(Boolean).join(" ");
}
