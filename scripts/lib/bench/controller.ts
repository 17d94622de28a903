import { answerPdu, replyPacket, serveModbus } from "../../../src/sim/modbus-server.ts";

export const THRESHOLD = 50;

/** A Modbus TCP server on which a tenth of the registers change at each read. It times coil 0's following register 0. */
export async function startController(registerCount: number, requestMs = 0) {
  const holding = new Map(Array.from({ length: registerCount }, (_, address) => [address, 0]));
  const registers = { holding, coil: new Map([[0, 0]]), input: new Map(), discrete: new Map() };
  const controller = {
    port: 0,
    firstRequestAtMs: 0,
    reads: 0,
    unanswered: 0,
    reactionsMs: [] as number[],
    /** Of register 0, for each time that it crosses the threshold. */
    readsACrossing: 3,
  };
  let [turns, crossedAtMs] = [0, 0];
  let line = Promise.resolve();

  function answer(pdu: Buffer): Buffer {
    const [address, count] = [pdu.readUInt16BE(1), pdu.readUInt16BE(3)];
    if (pdu[0] !== 3) return answerPdu(registers, pdu);
    controller.reads++;
    for (let at = address + 1 + (turns % 10); at < address + count; at += 10)
      holding.set(at, Math.floor(Math.random() * 1000));
    const crosses = address === 0 && ++turns % controller.readsACrossing === 0;
    if (crosses) holding.set(0, 2 * THRESHOLD - (holding.get(0) ?? 0));
    const reply = answerPdu(registers, pdu);
    if (crosses && crossedAtMs > 0) controller.unanswered++;
    if (crosses) crossedAtMs = performance.now();
    return reply;
  }

  const server = await serveModbus((header, pdu, socket) => {
    const nowMs = performance.now();
    controller.firstRequestAtMs ||= nowMs;
    if (pdu[0] === 5 && crossedAtMs > 0 && (pdu[3] === 0xff) === (holding.get(0) ?? 0) > THRESHOLD) {
      controller.reactionsMs.push(nowMs - crossedAtMs);
      crossedAtMs = 0;
    }
    const reply = () => void socket.write(replyPacket(header, answer(pdu)));
    if (requestMs === 0) reply();
    else line = line.then(() => Bun.sleep(requestMs)).then(reply);
  });
  return Object.assign(controller, { port: server.port, [Symbol.dispose]: server.close });
}
