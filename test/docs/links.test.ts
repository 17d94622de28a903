import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { PAGES, proseOf, ROOT } from "../support/manual.ts";

/** As GitHub makes them of headings. */
function anchorsOf(page) {
  return [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .replace(/\]\(.*?\)/g, "")
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

/** The links that stay inside the project. */
function linksOf(page) {
  const targets = [...proseOf(page).matchAll(/\]\(([^)\s]+)\)/g)].map(([, target]) => target);
  return targets
    .filter((target) => !/^https?:/.test(target))
    .map((target) => {
      const [path, anchor] = target.split("#");
      return { target, file: path ? join(dirname(page), path) : page, anchor };
    });
}

function resolves({ file, anchor }) {
  return existsSync(join(ROOT, file)) && (anchor === undefined || anchorsOf(file).includes(anchor));
}

test.each([...PAGES, "CHANGELOG.md", "firmware/README.md"])("every link and anchor in %s resolves", (page) => {
  const broken = linksOf(page).filter((link) => !resolves(link));
  expect(broken.map(({ target }) => target)).toEqual([]);
});

test("the README links to every page", () => {
  const linked = new Set(["README.md", ...linksOf("README.md").map(({ file }) => file)]);
  expect(PAGES.filter((page) => !linked.has(page))).toEqual([]);
});
