import { readFile } from "node:fs/promises";
import { connect, isIP, type Socket } from "node:net";
import { Duplex } from "node:stream";
import { PhrasedError } from "../../base/messages/phrase.ts";
import { giveWay } from "../../base/waiting.ts";
import type { Broker } from "./broker.ts";

/** After this many, or this much, the event loop has a turn, so that a flood delays no poll. */
const AT_ONCE = { packets: 20, bytes: 64 * 1024 };

/** A socket to the broker, for the client to speak on. It hands over whole packets of bounded size, a few at a time. */
export async function openStream({ host, port, tls }: Broker): Promise<Duplex> {
  const [ca, cert, key] = await Promise.all(
    [tls?.ca, tls?.cert, tls?.key].map((file) => (file ? readFile(file) : undefined)),
  );
  const secure = tls && (await import("node:tls")).connect;
  const socket: Socket = secure
    ? secure({ host, port, ca, cert, key, servername: isIP(host) ? undefined : host })
    : connect({ host, port });
  socket.setNoDelay(true);
  const framer = new Framer();
  const stream = new Duplex({
    read() {},
    // A write's own error only says that it was cancelled. The socket's says why.
    writev: (chunks, done) => void socket.write(Buffer.concat(chunks.map(({ chunk }) => chunk)), () => done()),
    final: (done) => void socket.end(done),
    destroy(error, done) {
      // A reset: after a close the kernel would still deliver an unsent command once the cable is back.
      if (error && !tls && !socket.connecting && !socket.destroyed) socket.resetAndDestroy();
      else socket.destroy();
      done(error);
    },
  });
  const feed = async (bytes: Buffer) => {
    let fed = { packets: 0, bytes: 0 };
    for (const packet of framer.push(bytes)) {
      if (stream.destroyed) return;
      stream.push(packet);
      fed.bytes += packet.length;
      if (++fed.packets < AT_ONCE.packets && fed.bytes < AT_ONCE.bytes) continue;
      fed = { packets: 0, bytes: 0 };
      await giveWay();
    }
  };
  let feeding = Promise.resolve();
  socket.on("data", (bytes: Buffer) => {
    socket.pause();
    feeding = feeding
      .then(() => feed(bytes))
      .then(
        () => void setImmediate(() => socket.resume()),
        (error) => void stream.destroy(error),
      );
  });
  // The broker's last packet says why it hangs up, so that is read first.
  const end = (error?: Error) => void feeding.then(() => setImmediate(() => stream.destroy(error)));
  socket.on("error", end);
  socket.on("close", () => end());
  return stream;
}

/** A payload over this may have been cut. */
export const MAX_PAYLOAD_BYTES = 256 * 1024;
/** With room for a topic and properties of any usual size. */
const MAX_BODY_BYTES = MAX_PAYLOAD_BYTES + 128 * 1024;

/** Splits a broker's bytes into packets. A packet may be 256 MiB long, so one past the bound is cut there. */
export class Framer {
  private header: number[] = [];
  private pieces: Uint8Array[] = [];
  private toKeep = 0;
  private toCome: number | undefined;

  *push(bytes: Uint8Array): Generator<Buffer> {
    for (let at = 0; at < bytes.length; ) {
      if (this.toCome === undefined) this.takeHeader(bytes[at++] ?? 0);
      if (this.toCome === undefined) continue;
      const piece = bytes.subarray(at, at + this.toCome);
      const kept = piece.subarray(0, this.toKeep);
      if (kept.length > 0) this.pieces.push(kept);
      this.toKeep -= kept.length;
      this.toCome -= piece.length;
      at += piece.length;
      if (this.toCome > 0) continue;
      this.toCome = undefined;
      yield Buffer.concat(this.pieces.splice(0));
    }
  }

  /** MQTT 5, 2.1.1: a byte of type and flags, then the body's length at seven bits a byte. */
  private takeHeader(byte: number): void {
    if (this.header.push(byte) === 1) return;
    if (byte >= 128 && this.header.length === 5) throw new PhrasedError((say) => say.notMqtt);
    if (byte >= 128) return;
    const [type = 0, ...digits] = this.header.splice(0);
    this.toCome = digits.reduceRight((sum, digit) => sum * 128 + (digit & 127), 0);
    this.toKeep = Math.min(this.toCome, MAX_BODY_BYTES);
    const cut = [(this.toKeep & 127) | 128, ((this.toKeep >> 7) & 127) | 128, this.toKeep >> 14];
    this.pieces = [Uint8Array.from([type, ...(this.toKeep < this.toCome ? cut : digits)])];
  }
}
