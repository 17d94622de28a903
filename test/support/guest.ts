import { once } from "node:events";
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { $ } from "bun";
import { linesOf } from "../../src/base/lines.ts";
import { until } from "./waiting.ts";

const ARM64_BINARY = join(import.meta.dir, "../../dist/hermes-edge-linux-arm64");
const SCRIPTS = join(import.meta.dir, "../guest");
const MACHINE = ["-M", "virt", "-accel", "tcg", "-cpu", "cortex-a53", "-nodefaults", "-nic", "none"];
const TRACES = ["pl061_set_output", "usb_serial_set_baud", "usb_serial_set_data"];
/** Page table isolation, which KASLR turns on, makes QEMU flush its TLB at each system call. */
const KERNEL_FLAGS = "console=ttyAMA0 quiet panic=-1 cryptomgr.notests nokaslr mitigations=off init_on_alloc=0";
/** A try starts several processes on the guest's one core, which is then missing to whatever is being waited for. */
const REST_BETWEEN_TRIES_MS = 250;

/** For a test or a hook, and for one wait in it. Emulation on a loaded machine is slow. */
export const GUEST_LIMIT_MS = 900_000;
export const WAIT_LIMIT_MS = 300_000;

/** The board's own chip, with edge interrupts. Its eight lines are given the names GPIO0 to GPIO7. */
export const PL061 = { label: "9030000.pl061", node: "/pl061@9030000", directions: 0x9030400 };
/** A chip of eight inputs with no interrupt. Its register is a byte of the memory that the kernel is kept out of. */
export const PLAIN_CHIP = { label: "7ff00000.gpio", node: "/gpio@7ff00000", register: 0x7ff00000 };

/**
 * Boots Debian's arm64 kernel, with no network and with `hermes-edge` on the PATH: in a bare system in memory, or from
 * the second partition of `image`. `serial` is a pty that is /dev/ttyUSB0 from the start.
 */
export async function bootGuest({ image, serial } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "hermes-edge-guest-"));
  const at = (name) => join(folder, name);
  const [shell, monitor, wires] = ["shell", "monitor", "wires"].map((name) => new Channel(at(name)));
  let qemu;
  async function stop() {
    qemu?.kill("SIGKILL");
    await qemu?.exited;
    for (const channel of [shell, monitor, wires]) channel.close();
    rmSync(folder, { recursive: true, force: true });
  }
  try {
    await Promise.all([makeInitrd(folder, image ? [] : [ARM64_BINARY]), makeDeviceTree(at("tree.dtb"))]);
    const system = image
      ? ["-m", "512", "-drive", `file=${image},format=raw,if=virtio`]
      : ["-m", "1024", "-dtb", at("tree.dtb")];
    const adapter = ["-chardev", `serial,id=mcu,path=${serial}`, "-device", "usb-serial,chardev=mcu,always-plugged=on"];
    qemu = Bun.spawn(
      [
        ...["qemu-system-aarch64", ...MACHINE, "-display", "none", "-no-reboot", "-serial", `file:${at("console")}`],
        ...["-kernel", join(process.env.TEST_GUEST, "kernel"), "-initrd", at("initrd"), ...system],
        ...["-append", `${KERNEL_FLAGS} ${image ? "root=/dev/vda2" : "mem=1022M"}`],
        ...["-device", "qemu-xhci", "-device", "virtio-serial-pci", "-device", "virtserialport,chardev=shell"],
        ...["-chardev", `socket,id=shell,path=${at("shell")}`, "-qmp", `unix:${at("monitor")}`],
        ...["-chardev", `file,id=log,path=${at("log")}`, "-device", "virtserialport,chardev=log"],
        ...(serial ? adapter : []),
        ...["-qtest", `unix:${at("wires")}`, "-qtest-log", "none"],
        ...["-D", at("trace"), ...TRACES.flatMap((event) => ["-trace", event])],
      ],
      { stdout: "ignore", stderr: "pipe" },
    );
    const died = qemu.exited.then(async () => {
      const kernelSaid = await Bun.file(at("console")).text().catch(String);
      throw new Error(`The guest stopped.\n${await qemu.stderr.text()}\n${kernelSaid}`);
    });
    await Promise.race([Promise.all([shell.next(), monitor.next()]), died]);
    const guest = new Guest(shell, monitor, wires, { trace: at("trace"), log: at("log") }, stop);
    await guest.command("qmp_capabilities");
    return guest;
  } catch (error) {
    await stop();
    throw error;
  }
}

class Guest {
  private adapters = 0;

  constructor(
    private readonly shell,
    private readonly monitor,
    private readonly wires,
    private readonly files,
    /** A power cut. */
    readonly stop,
  ) {}

  [Symbol.asyncDispose]() {
    return this.stop();
  }

  /** Runs a script as root, under `sh -e`. What it starts in the background must redirect its output. */
  async run(script) {
    const [status, ...texts] = (await this.shell.ask(Buffer.from(script).toBase64())).split(",");
    const [stdout, stderr] = texts.map((text) => Buffer.from(text, "base64").toString());
    return { status: Number(status), stdout, stderr };
  }

  /** The output of a script that must succeed. */
  async sh(script) {
    const { status, stdout, stderr } = await this.run(script);
    if (status !== 0) throw new Error(`${script}\nended with ${status}:\n${stdout}${stderr}`);
    return stdout.trim();
  }

  /** Waits until a script succeeds. `explain` is a script whose output goes into the error if it never does. */
  async until(script, explain = "dmesg | tail") {
    const succeeds = async () => {
      if ((await this.run(script)).status === 0) return true;
      await Bun.sleep(REST_BETWEEN_TRIES_MS);
      return false;
    };
    await until(succeeds, script, WAIT_LIMIT_MS).catch(async (error) => {
      throw new Error(`${error.message}\n${(await this.run(explain)).stdout}`);
    });
  }

  /** All that scripts have written to descriptor 4. Reading it costs the guest nothing. */
  log() {
    return readFileSync(this.files.log, "utf8");
  }

  /** For small files. */
  async put(path, contents) {
    await this.sh(`mkdir -p "$(dirname '${path}')"; echo '${Buffer.from(contents).toBase64()}' | base64 -d >'${path}'`);
  }

  /** Every level that a line of the PL061 has changed to since the boot, at which it was 0. */
  outputHistory(line) {
    return this.traced(new RegExp(`setting output ${line} to (\\d)`, "g")).map(([level]) => Number(level));
  }

  output(line) {
    return this.outputHistory(line).at(-1) ?? 0;
  }

  async isOutput(line) {
    return ((Number(await this.wire(`readl ${PL061.directions}`)) >> line) & 1) === 1;
  }

  /** Drives a line of the PL061 from outside. It has no effect while the line is an output. */
  async setInput(line, level) {
    this.pl061 ??= await this.findPl061();
    await this.wire(`set_irq_in ${this.pl061} unnamed-gpio-in ${line} ${level}`);
  }

  /** High and then low, each for as long as the guest's kernel takes to notice. The line must be watched for edges. */
  async pulseInput(line) {
    for (const level of [1, 0]) {
      const before = await this.interrupts(line);
      await this.setInput(line, level);
      await until(async () => (await this.interrupts(line)) > before, `an interrupt of line ${line}`, WAIT_LIMIT_MS);
    }
  }

  /** How many interrupts a line of the PL061 has caused. NaN while nothing watches it for edges. */
  async interrupts(line) {
    const table = await this.sh("cat /proc/interrupts");
    return Number(new RegExp(`(\\d+) +${PL061.label} +${line} +Edge +\\S`).exec(table)?.[1]);
  }

  /** One bit for each line. */
  async setPlainInputs(bits) {
    await this.wire(`writeb ${PLAIN_CHIP.register} ${bits}`);
  }

  /** Plugs in an FTDI adapter whose far end is a pty of the host's, and waits for /dev/ttyUSB0. */
  async plugSerial(ptyPath) {
    const id = `adapter${++this.adapters}`;
    await this.command("chardev-add", { id, backend: { type: "serial", data: { device: ptyPath } } });
    await this.command("device_add", { driver: "usb-serial", id, chardev: id, "always-plugged": true });
    await this.until("ls /dev/ttyUSB*");
  }

  async unplugSerial() {
    const id = `adapter${this.adapters}`;
    await this.command("device_del", { id });
    await this.until("! ls /dev/ttyUSB*");
    // QEMU frees the adapter some time after it has removed it.
    const letGo = () => this.command("chardev-remove", { id }).catch(() => false);
    await until(letGo, "QEMU to let go of the pty", WAIT_LIMIT_MS);
  }

  /** What the guest's driver last told the adapter. */
  serialSettings() {
    const [baud] = this.traced(/baud rate (\d+)/g).at(-1);
    const [parity, dataBits, stopBits] = this.traced(/parity (\w), data bits (\d), stop bits (\d)/g).at(-1);
    return { baud: Number(baud), frame: `${dataBits}${parity}${stopBits}` };
  }

  /** A command of QEMU's machine protocol. */
  async command(execute, given = {}) {
    const isReply = (line) => !("event" in JSON.parse(line));
    const reply = JSON.parse(await this.monitor.ask(JSON.stringify({ execute, arguments: given }), isReply));
    if (reply.error) throw new Error(`${execute}: ${reply.error.desc}`);
    return reply.return;
  }

  /** A command of QEMU's qtest protocol, which reaches pins and registers. */
  private async wire(command) {
    const [status, value] = (await this.wires.ask(command)).split(" ");
    if (status !== "OK") throw new Error(`${command}: ${status} ${value}`);
    return value;
  }

  private async findPl061() {
    const parts = await this.command("qom-list", { path: "/machine/unattached" });
    return `/machine/unattached/${parts.find(({ type }) => type === "child<pl061>").name}`;
  }

  private traced(pattern) {
    return [...readFileSync(this.files.trace, "utf8").matchAll(pattern)].map((match) => match.slice(1));
  }
}

/** A socket that QEMU connects to, with one request at a time and a line for each reply. */
class Channel {
  private turn = Promise.resolve();

  constructor(path) {
    this.server = createServer().listen(path);
    this.connected = once(this.server, "connection").then(([socket]) => {
      this.socket = socket;
      return linesOf(socket, 2 ** 24);
    });
  }

  async next() {
    const { done, value } = await (await this.connected).next();
    if (done) throw new Error("The guest has stopped.");
    return value;
  }

  ask(request, isReply = () => true) {
    const reply = this.turn.then(async () => {
      await this.connected;
      this.socket.write(`${request}\n`);
      for (;;) {
        const line = await this.next();
        if (isReply(line)) return line;
      }
    });
    this.turn = reply.catch(() => {});
    return reply;
  }

  close() {
    this.socket?.destroy();
    this.server.close();
  }
}

/** The kernel unpacks one archive after another: the cached root, then the files of this checkout. */
async function makeInitrd(folder, binaries) {
  const root = join(folder, "root");
  mkdirSync(join(root, "usr/local/bin"), { recursive: true });
  for (const [from, to] of [
    ...binaries.map((binary) => [binary, "usr/local/bin/hermes-edge"]),
    ...["init", "shell"].map((name) => [join(SCRIPTS, name), name]),
  ]) {
    copyFileSync(from, join(root, to));
    chmodSync(join(root, to), 0o755);
  }
  const pack = 'cat "$0" >../initrd && chmod -R a+rX . && find . | cpio --quiet -o -H newc -R 0:0 >>../initrd';
  await $`sh -c ${pack} ${join(process.env.TEST_GUEST, "root.cpio")}`.cwd(root);
  rmSync(root, { recursive: true });
}

/** QEMU's own description of the board, with names for the PL061's lines and with the plain chip added. */
async function makeDeviceTree(file) {
  await $`qemu-system-aarch64 ${MACHINE} -m 1024 -display none -M dumpdtb=${file}`.quiet();
  const names = Array.from({ length: 8 }, (_, line) => `GPIO${line}`);
  await $`fdtput -t s ${file} ${PL061.node} gpio-line-names ${names}`;
  const { node, register } = PLAIN_CHIP;
  await $`fdtput -p -t s ${file} ${node} compatible wd,mbl-gpio`;
  await $`fdtput -t s ${file} ${node} reg-names dat`;
  await $`fdtput -t u ${file} ${node} reg 0 ${register} 0 1`;
  await $`fdtput -t u ${file} ${node} "#gpio-cells" 2`;
  await $`fdtput ${file} ${node} gpio-controller`;
}
