// Reads the manual's pages, so that tests can run what they show.
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const ROOT = join(import.meta.dir, "../..");
export const PAGES = ["README.md", "CONTRIBUTING.md", ...[...new Bun.Glob("docs/*.md").scanSync(ROOT)].sort()];

const FENCED = /^( *)```(\w*)\n(.*?)^\1```$/gms;

export const textOf = (page) => readFileSync(join(ROOT, page), "utf8");

/** A page without its code blocks. */
export const proseOf = (page) => textOf(page).replace(FENCED, "");

/** A page's code blocks. One has a `file` if the line before it ends in "`PATH`:". */
export function blocksOf(page) {
  const whole = textOf(page);
  return [...whole.matchAll(FENCED)].map(({ 1: indent, 2: language, 3: text, index }) => {
    const before = whole.slice(0, index);
    return {
      page,
      place: `${page}:${before.split("\n").length}`,
      language,
      file: /`([^`\s]+\.\w+)`:\s*$/.exec(before)?.[1],
      text: text.replace(new RegExp(`^${indent}`, "gm"), ""),
    };
  });
}

/** Splits a transcript at each line that begins with the prompt, or is ^C: what was typed, and what that showed. */
export function exchangesOf(transcript, prompt) {
  const exchanges = [];
  for (const line of transcript.split("\n")) {
    if (line === "^C") exchanges.push({ typed: line, shown: "" });
    else if (line.startsWith(prompt)) exchanges.push({ typed: line.slice(prompt.length), shown: "" });
    else exchanges.at(-1).shown += `${line}\n`;
  }
  return exchanges;
}

/** Without what differs from run to run: times, temperatures, a tank's level, and so the width of columns. */
export function steady(output) {
  return Bun.stripANSI(output)
    .replace(/\d{4}-\d\d-\d\d \d\d:\d\d(:\d\d)?/g, "TIME")
    .replace(/is \d+(\.\d)? °C/g, "is N °C")
    .replace(/(level +\(?)\d+ %/g, "$1N %")
    .replace(/\s+/g, " ")
    .trim();
}

/** Matches the whole of a `steady` output that reads as the page shows it, where … stands for any text. */
export function patternOf(shown) {
  const parts = steady(shown).split(/ ?… ?/);
  return new RegExp(`^${parts.map(RegExp.escape).join(".*")}$`);
}
