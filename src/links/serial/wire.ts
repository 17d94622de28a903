import { SerialPortStream } from "@serialport/stream";
import type { Services } from "../../base/services.ts";
import type { SerialEndpoint, Wire, WireListener } from "../wire.ts";
import { serialBinding } from "./binding.ts";

const READ_POOL_BYTES = 4096;

export async function openSerial(
  { kind: _, ...options }: SerialEndpoint,
  listener: WireListener,
  services: Services,
): Promise<Wire> {
  const port = await serialBinding.open(options, services.say);
  const binding = { list: serialBinding.list, open: async () => port };
  const { promise: opened, resolve } = Promise.withResolvers<unknown>();
  const { path, baudRate } = options;
  const stream = new SerialPortStream({ binding, path, baudRate, highWaterMark: READ_POOL_BYTES }, resolve);
  let closing = false;
  const lost = () => closing || listener.lost(services.say.unplugged);
  stream.on("data", (bytes: Buffer) => closing || listener.data(bytes));
  stream.on("error", lost);
  stream.on("close", lost);
  await opened;
  return {
    send: (bytes) => void stream.write(bytes),
    withdraw() {
      // What is still in the stream found the kernel's queue full, and can't be taken back from there.
      if (stream.writableLength > 0) listener.lost(services.say.portStuck);
      else port.withdraw();
    },
    close() {
      closing = true;
      return port.close();
    },
  };
}
