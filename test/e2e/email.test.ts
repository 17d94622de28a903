import { expect, test } from "bun:test";
import { installation } from "../support/binary.ts";
import { makeCertificate, startMailServer } from "../support/mail.ts";
import { problemsOf } from "../support/site-test.ts";
import { freePort, until } from "../support/waiting.ts";

const OFFICE = { type: "email", from: "box@example.com", to: "office@example.com", timeout: "1m" };

/** The daemon, with an alarm whose message has the text of `note`, and a mail server that can be started. */
async function mailing(more = {}, password = "s3cret%2Fpass", sections = {}) {
  const stack = new AsyncDisposableStack();
  const port = await freePort();
  const points = { hot: { initial: false, write: {} }, note: { initial: "", write: {} } };
  const box = stack.use(
    installation({
      ...sections,
      site: { name: "Kühlhaus 冷库" },
      devices: { own: { driver: "virtual", points } },
      alarms: {
        warm: {
          when: "hot",
          severity: "high",
          message: "Warm {{note}}\nBcc: thief@example.com\n.\nRCPT TO:<thief@example.com>",
        },
      },
      notifiers: {
        office: {
          ...OFFICE,
          url: `smtp://box%40example.com:${password}@127.0.0.1:${port}`,
          ca: "cert.pem",
          min_severity: "high",
          ...more,
        },
      },
    }),
  );
  for (const name of ["other.pem", "cert.pem"]) await makeCertificate(box.home.folder, name);
  const daemon = stack.use(await box.daemon());
  const serve = async () => stack.use(await startMailServer(port, box.home.folder)).nextMail;
  const problem = () =>
    until(async () => (await box.json("status")).result.degraded.find((one) => one.includes("office")));
  const finding = async () => (await box.json("doctor")).result.checks.find(({ check }) => check === "email");
  return { box, daemon, serve, problem, finding, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

test("an alarm is mailed over STARTTLS once the server is there, and its text adds no header and no recipient", async () => {
  await using site = await mailing();
  await site.box.run("write", "hot", "on");
  await site.problem();
  const nextMail = await site.serve();
  const { to, headers, text } = await nextMail();
  expect(to).toEqual(["office@example.com"]);
  expect(headers.subject).toStartWith("Kühlhaus 冷库: ALARM warm (high): Warm");
  expect(headers).toMatchObject({
    from: "box@example.com",
    to: "office@example.com",
    "auto-submitted": "auto-generated",
  });
  expect(headers.bcc).toBeUndefined();
  expect(text).toContain("RCPT TO:<thief@example.com>");
  expect((await site.finding()).status).toBe("ok");
});

test("a recipient that is refused shows in status, and the others get each mail once", async () => {
  await using site = await mailing({ to: ["office@example.com", "nobody@example.com"], ca: undefined });
  const nextMail = await site.serve();
  await site.box.run("write", "hot", "on");
  expect((await nextMail()).text).toContain("ALARM warm");
  expect(await site.problem()).toContain("nobody@example.com");
  await site.box.run("write", "hot", "off");
  expect((await nextMail()).text).toContain("Cleared warm");
});

test.each([
  ["a wrong password", {}, "wrong-password", /535/],
  ["a certificate that isn't trusted", { ca: "other.pem" }, undefined, /certificate/],
])("%s shows in status and doctor, and no password does", async (_, more, password, cause) => {
  await using site = await mailing(more, password);
  await site.serve();
  await site.box.run("write", "hot", "on");
  expect(await site.problem()).toMatch(cause);
  expect((await site.finding()).message).toMatch(cause);
  expect(site.daemon.stderr).not.toMatch(/wrong-password|s3cret/);
});

test.each([
  [{ url: "https://127.0.0.1" }, "must be such as smtp://"],
  [{ to: "a@example.com, b@example.com" }, "address"],
  [{ from: "box@example.com\r\nBcc: a@example.com" }, "must be one address"],
])("%j is refused", (more, message) => {
  expect(problemsOf({ notifiers: { office: { ...OFFICE, url: "smtp://127.0.0.1:1", ...more } } })).toContain(message);
});

test("a report on schedule comes as an attachment", async () => {
  const reports = { daily: { points: ["hot"], trigger: { cron: "*/2 * * * * *" }, notify: "office" } };
  await using site = await mailing({}, undefined, { reports });
  const { text, files } = await (await site.serve())();
  expect(text).toContain("hot: no data. Excursions: 0. Gaps: 1.");
  expect(Object.entries(files)).toEqual([[expect.stringMatching(/^daily-.*\.html$/), expect.stringContaining("<svg")]]);
});
