import { expect, test } from "bun:test";
import { bench } from "../support/simulated.ts";
import { until } from "../support/waiting.ts";

/** A scripted mail server that puts `grey` off once. `mails` has the recipients of each mail that it took. */
function greylisting() {
  const mails = [];
  let isKnown = false;
  const answer = (line, session) => {
    if (session.isData) return line === "." ? mails.push(session.to) && "250 OK" : undefined;
    const [, to] = /^RCPT TO:<(\w+)@/.exec(line) ?? [];
    const isPutOff = to === "grey" && !isKnown;
    isKnown ||= isPutOff;
    if (isPutOff) return "450 Greylisted";
    if (to) session.to.push(to);
    session.isData = line === "DATA";
    return session.isData ? "354 Go on" : "250 OK";
  };
  const open = (socket) => {
    socket.data = { to: [], rest: "" };
    socket.write("220 mail\r\n");
  };
  const data = (socket, bytes) => {
    const lines = (socket.data.rest + bytes).split("\r\n");
    socket.data.rest = lines.pop();
    for (const reply of lines.map((line) => answer(line, socket.data))) if (reply) socket.write(`${reply}\r\n`);
  };
  const server = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { open, data } });
  return { mails, url: `smtp://127.0.0.1:${server.port}`, [Symbol.dispose]: () => server.stop(true) };
}

test("a recipient that is put off gets the mail later, and the other gets it once", async () => {
  using server = greylisting();
  const to = ["office@example.com", "grey@example.com"];
  const office = { type: "email", url: server.url, from: "box@example.com", to, min_severity: "low", timeout: "2m" };
  await using site = await bench({ alarms: { hot: { point: "temp", above: 40 } }, notifiers: { office } });
  await site.set("input", 0, 45);
  await until(async () => (await site.pass(5)) ?? server.mails.length === 2);
  expect(server.mails).toEqual([["office"], ["grey"]]);
});
