import { afterAll } from "bun:test";
import { chromium } from "playwright-core";

export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true };

/** One Chromium for a file's tests. */
export function useBrowser() {
  const executablePath = process.env.TEST_CHROMIUM;
  let browser;
  afterAll(() => browser?.close());
  /** In a browser profile of its own, unless it is a tab of `context`. */
  async function visit(site, role, { context, ...options } = {}) {
    browser ??= await chromium.launch({ executablePath, args: ["--no-proxy-server"] });
    const own = context ?? (await browser.newContext({ viewport: { width: 1024, height: 600 }, ...options }));
    const page = withHelpers(await own.newPage(), site);
    await page.goto(site.url + (role ? `/#token=${site.tokens[role]}` : ""));
    return Object.assign(page, { [Symbol.asyncDispose]: () => (context ? page.close() : own.close()) });
  }
  return { visit, hasChromium: Boolean(executablePath) };
}

/** `complaints` are the page's errors, and its requests to anywhere but the box. */
function withHelpers(page, site) {
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && complaints.push(line.text()));
  page.on("request", (request) => request.url().includes(site.url) || complaints.push(request.url()));
  const control = (name, role = "button") => page.getByRole(role, { name, exact: role === "button" }).first();
  return Object.assign(page, {
    ...{ complaints, control },
    press: (name, role) => control(name, role).click(),
    go: (name) => page.locator("nav").getByRole("link", { name }).click(),
    open: (place) => page.goto(`${site.url}/#/${place}`),
    sees: (text) => page.getByText(text).first().waitFor(),
    misses: (text) => page.getByText(text).first().waitFor({ state: "hidden" }),
    tile: (point) => page.locator(`[data-point=${point}]`),
    async say(text) {
      await page.locator(".say input").fill(text);
      await page.keyboard.press("Enter");
    },
    /** The text of the file that the button gives. */
    async download(name) {
      const [file] = await Promise.all([page.waitForEvent("download"), page.press(name)]);
      return await Bun.file(await file.path()).text();
    },
  });
}
