// What stands between the daemon and a real peer, to delay or lose the peer's replies.
import { createSocket } from "node:dgram";
import { connect, createServer } from "node:net";
import { pluggablePort } from "./serial.ts";
import { freePort } from "./waiting.ts";

/** `passes` is asked of each reply in turn, and may take its time. */
function relayed() {
  const relay = { delayMs: 0, passes: (_bytes) => true, requests: [] };
  const replyingBy = (send) => {
    let line = Promise.resolve();
    return (bytes) => {
      const dueAtMs = performance.now() + relay.delayMs;
      const pass = async () => {
        if (relay.delayMs > 0) await Bun.sleep(dueAtMs - performance.now());
        if (await relay.passes(bytes)) send(bytes);
      };
      line = line.then(pass).catch(() => {});
    };
  };
  return { relay, replyingBy };
}

export async function tcpRelay(target) {
  const { relay, replyingBy } = relayed();
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port: target, host: "127.0.0.1", noDelay: true });
    near.on("data", (bytes) => far.write(bytes));
    far.on(
      "data",
      replyingBy((bytes) => near.write(bytes)),
    );
    for (const socket of [near, far]) {
      sockets.add(socket);
      socket.on("error", () => {}).on("close", () => [near, far].map((one) => sockets.delete(one.destroy())));
    }
  });
  const port = await freePort();
  await new Promise((resolve) => server.listen(port, "127.0.0.1", resolve));
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return Object.assign(relay, { port, [Symbol.dispose]: close });
}

export async function udpRelay(target) {
  const { relay, replyingBy } = relayed();
  const near = createSocket("udp4");
  const fars = new Map();
  const farFor = (port) => {
    const far = createSocket("udp4").on("error", () => {});
    far.on(
      "message",
      replyingBy((bytes) => relay.reply(bytes, port)),
    );
    return far.bind(0, "127.0.0.1");
  };
  relay.reply = (bytes, port) => near.send(bytes, port, "127.0.0.1");
  near.on("error", () => {});
  near.on("message", (bytes, { port }) => {
    relay.requests.push(bytes);
    relay.lastPort = port;
    fars.getOrInsertComputed(port, farFor).send(bytes, target, "127.0.0.1");
  });
  await new Promise((resolve) => near.bind(0, "127.0.0.1", resolve));
  const close = () => [near, ...fars.values()].map((socket) => socket.close());
  return Object.assign(relay, { port: near.address().port, [Symbol.dispose]: close });
}

export async function serialRelay(target) {
  const { relay, replyingBy } = relayed();
  const far = Bun.spawn(["socat", "-", `FILE:${target},raw,echo=0`], { stdin: "pipe", stderr: "ignore" });
  const near = await pluggablePort((bytes) => far.stdin.write(bytes) && far.stdin.flush());
  const reply = replyingBy(near.send);
  void (async () => {
    for await (const bytes of far.stdout) reply(bytes);
  })();
  const close = () => far.kill("SIGKILL") ?? near[Symbol.asyncDispose]();
  return Object.assign(relay, { near, [Symbol.asyncDispose]: close });
}
