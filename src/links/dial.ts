import { connect } from "node:net";
import { systemCode } from "../base/errors.ts";
import type { Services } from "../base/services.ts";
import { onAbort } from "../base/waiting.ts";
import { type Dial, type TcpEndpoint, unreachable, type Wire, type WireListener } from "./wire.ts";

function dialTcp(
  endpoint: TcpEndpoint,
  listener: WireListener,
  signal: AbortSignal,
  services: Services,
): Promise<Wire> {
  const { promise, resolve, reject } = Promise.withResolvers<Wire>();
  const socket = connect({ host: endpoint.host, port: endpoint.port, noDelay: true });
  let isOpen = false;
  const close = async () => {
    isOpen = false;
    // A reset, not a close: after a close the kernel would still deliver an unsent write once the cable is back.
    if (socket.connecting) socket.destroy();
    else if (!socket.destroyed) socket.resetAndDestroy();
  };
  const fail = (cause: string) => {
    const wasOpen = isOpen;
    void close();
    reject(unreachable(endpoint, cause, services.say));
    if (wasOpen) listener.lost(cause);
  };
  const unlisten = onAbort(signal, () => {
    reject(signal.reason);
    void close();
  });
  socket.on("error", (error) => fail(services.say.networkErrors[systemCode(error) ?? ""] ?? error.message));
  socket.on("end", () => fail(services.say.hungUp));
  socket.on("close", () => fail(services.say.hungUp));
  socket.on("data", (bytes: Buffer) => isOpen && listener.data(bytes));
  socket.once("connect", () => {
    isOpen = true;
    resolve({ send: (bytes) => void socket.write(bytes), withdraw: () => fail(services.say.connectionReset), close });
  });
  return promise.finally(unlisten);
}

export const dial: Dial = async (endpoint, listener, signal, services) => {
  if (endpoint.kind === "tcp") return await dialTcp(endpoint, listener, signal, services);
  const { openSerial } = await import("./serial/wire.ts");
  return await openSerial(endpoint, listener, services);
};
