import { createServer, type Socket } from "node:net";
import { EXCEPTION, writtenIn } from "../channels/modbus/register-map.ts";
import { pack, type Table, tableReadBy } from "../drivers/modbus/layout.ts";

/** A device's memory. Bits are 0 and 1, and an address that isn't in a table doesn't exist. */
export type Registers = Record<Table, Map<number, number>>;

const HEADER_BYTES = 7;
const MAX_CONNECTIONS = 16;

/** Answers one request's PDU: functions 1 to 6, 15 and 16. */
export function answerPdu(registers: Registers, pdu: Buffer): Buffer {
  const code = pdu[0] ?? 0;
  const refuse = (exception: number) => Buffer.from([code | 0x80, exception]);
  if (pdu.length < 5) return refuse(EXCEPTION.value);
  const address = pdu.readUInt16BE(1);
  const operand = pdu.readUInt16BE(3);

  const table = tableReadBy(code);
  if (table) {
    if (operand < 1 || operand > (code <= 2 ? 2000 : 125)) return refuse(EXCEPTION.value);
    const values = Array.from({ length: operand }, (_, index) => registers[table].get(address + index) ?? -1);
    if (values.includes(-1)) return refuse(EXCEPTION.address);
    return Buffer.concat([Buffer.of(code), pack(table, values)]);
  }

  if (![5, 6, 15, 16].includes(code)) return refuse(EXCEPTION.function);
  const values = writtenIn(pdu);
  if (!values) return refuse(EXCEPTION.value);
  const target = code === 5 || code === 15 ? registers.coil : registers.holding;
  if (values.some((_, index) => !target.has(address + index))) return refuse(EXCEPTION.address);
  for (const [index, value] of values.entries()) target.set(address + index, value);
  return pdu.subarray(0, 5);
}

/** The reply to a request that began with `header`. */
export function replyPacket(header: Buffer, pdu: Buffer): Buffer {
  const packet = Buffer.concat([header.subarray(0, HEADER_BYTES), pdu]);
  packet.writeUInt16BE(pdu.length + 1, 4);
  return packet;
}

export type RequestHandler = (header: Buffer, pdu: Buffer, socket: Socket) => void;

/** A Modbus TCP server on loopback. Port 0 takes a free one. */
export async function serveModbus(handle: RequestHandler, port = 0): Promise<{ port: number; close(): void }> {
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    let received: Buffer = Buffer.alloc(0);
    sockets.add(socket);
    socket.on("close", () => sockets.delete(socket));
    socket.on("error", () => socket.destroy());
    socket.on("data", (bytes: Buffer) => {
      received = Buffer.concat([received, bytes]);
      while (received.length >= HEADER_BYTES && received.length >= 6 + received.readUInt16BE(4)) {
        const end = Math.max(HEADER_BYTES, 6 + received.readUInt16BE(4));
        handle(received.subarray(0, HEADER_BYTES), received.subarray(HEADER_BYTES, end), socket);
        received = received.subarray(end);
      }
    });
  });
  server.maxConnections = MAX_CONNECTIONS;
  await new Promise<void>((resolve, reject) => server.on("error", reject).listen(port, "127.0.0.1", resolve));
  const address = server.address();
  return {
    port: typeof address === "object" && address ? address.port : port,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
