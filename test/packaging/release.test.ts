import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { parse } from "yaml";
import { version } from "../../package.json";
import { BINARY, launch } from "../support/binary.ts";
import { tempHome } from "../support/home.ts";
import { freePort } from "../support/waiting.ts";

const PROJECT = join(import.meta.dir, "../..");
const hasTools = ["dpkg-deb", "sfdisk", "debugfs", "mcopy"].every((tool) => Bun.which(tool));
const LOADER = { x64: "x86_64-linux-gnu/ld-linux-x86-64.so.2", arm64: "ld-linux-aarch64.so.1" }[process.arch];
const NAME = `hermes-edge-${version}-linux-${process.arch}`;

describe.if(hasTools)("a release", () => {
  let work;
  const at = (...path) => join(work.folder, ...path);
  beforeAll(async () => {
    work = tempHome();
    const script = 'source scripts/lib/setup.sh; source scripts/lib/package.sh; COMPRESSION=1 package "$@"';
    await $`bash -c ${script} package ${process.arch} ${BINARY} ${work.folder}`.cwd(PROJECT);
    await $`dpkg-deb -R ${at(readdirSync(work.folder).find((name) => name.endsWith(".deb")))} ${at("deb")}`;
  });
  afterAll(() => work[Symbol.dispose]());

  test("has the same files in its .deb and its tarball, and none of them is the user's data", async () => {
    await $`tar -xf ${at(`${NAME}.tar.gz`)} -C ${work.folder} && diff -r ${at("deb/usr")} ${at(NAME, "usr")}`;
    expect(readdirSync(at("deb")).sort()).toEqual(["DEBIAN", "usr"]);
    expect(await $`${at("deb/usr/bin/hermes-edge")} --version`.text()).toContain(version);
    const licences = readFileSync(at("deb/usr/share/doc/hermes-edge/THIRD-PARTY-LICENSES.txt"), "utf8");
    for (const name of [
      "Bun",
      "zod",
      "preact",
      "sqlite-vec",
      "mqtt-packet",
      "nodemailer",
      "uplot",
      "node-opcua-client",
      "precond",
      "@bacnet-js/client",
      "net-snmp",
    ])
      expect(licences).toMatch(new RegExp(`^${name} \\d`, "m"));
  });

  test.each([
    ["an Atom D525", "flags\t: fpu sse sse2 ssse3 lm movbe", 1],
    ["a Celeron J1900", "flags\t: fpu ssse3 sse4_1 sse4_2 popcnt lm", 0],
    ["a Pi", "Features\t: fp asimd evtstrm crc32 cpuid", 0],
  ])("checks the processor before it installs: %s", async (_, flags, status) => {
    writeFileSync(at("cpuinfo"), `processor\t: 0\n${flags}\n`);
    const check = $`${at("deb/DEBIAN/preinst")} install`.env({ ...process.env, CPUINFO: at("cpuinfo") });
    const { exitCode, stderr } = await check.quiet().nothrow();
    expect(exitCode).toBe(status);
    expect(String(stderr).includes("SSE4.2")).toBe(status === 1);
  });

  test.each(["hermes-edge.service", "hermes-edge@.service"])(
    "has %s, with room for the daemon and its skills",
    async (name) => {
      const file = at("deb/usr/lib/systemd/system", name);
      const unit = readFileSync(file, "utf8");
      expect(Number(/^MemoryMax=(\d+)M/m.exec(unit)[1])).toBeGreaterThan(128 + 64 + 4 * 64);
      expect(/^(?:After|Wants|Requires)=.*network/m.test(unit)).toBe(false);
      expect(/^ExecStart=.* --profile %i$/m.test(unit)).toEqual(name.includes("@"));
      if (Bun.which("systemd-analyze")) await $`systemd-analyze security --offline=true --threshold=30 ${file}`.quiet();
    },
  );

  describe("put in an image", () => {
    const ROOT = 12 * 2 ** 20;
    async function makeBase(name, { loader = LOADER, label = "dos", cloudInit = false } = {}) {
      using root = tempHome(undefined, {
        "usr/lib/systemd/systemd": "",
        [`usr/lib/${loader}`]: "",
        "etc/hostname": "pi",
        ...(cloudInit && { "usr/bin/cloud-init": "" }),
      });
      symlinkSync("usr/lib", join(root.folder, "lib"));
      const base = at(name);
      writeFileSync(base, "");
      truncateSync(base, 48 * 2 ** 20);
      await $`sfdisk -q ${base} < ${Buffer.from(`label: ${label}\n4MiB,8MiB,U\n12MiB,32MiB,L\n`)}`;
      await $`mformat -i ${base}@@4M -T 16384 :: && mke2fs -q -t ext4 -b 4096 -d ${root.folder} -E offset=${ROOT} ${base} 32M`.quiet();
      await $`mcopy -i ${base}@@4M - ::cmdline.txt < ${Buffer.from("console=serial0,115200 console=tty1 rootwait\n")}`;
      if (cloudInit) await $`mcopy -i ${base}@@4M - ::meta-data < ${Buffer.from("dsmode: local\n")}`;
      return base;
    }
    const image = (...words) =>
      $`${PROJECT}/scripts/image ${words} --release ${NAME}.tar.gz`.cwd(work.folder).quiet().nothrow();

    test.each(["dos", "gpt"])(
      "with a %s table gives a sound file system with the service, the site and a model",
      async (label) => {
        const base = await makeBase(`${label}.img`, { label });
        await $`gzip -1 ${base}`;
        using site = tempHome("site: { name: '${NAME}' }", {
          ".env": "NAME=Barn",
          "stop.latch": "x",
          "memories/my notes.md": "Hay",
        });
        const digest = `sha256:${"a".repeat(64)}`;
        using models = tempHome(undefined, {
          "manifests/registry.ollama.ai/library/tiny/1b": JSON.stringify({ config: { digest, size: 4 }, layers: [] }),
          [`blobs/${digest.replace(":", "-")}`]: "blob",
        });
        mkdirSync(join(models.folder, "bin"));
        await $`cp /bin/true ${models.folder}/bin/ollama && tar -czf ${at("ollama.tgz")} -C ${models.folder} bin`;
        const options = [
          "--site",
          site.folder,
          "--serial-console",
          "--ollama",
          "ollama.tgz",
          "--model",
          "tiny:1b",
          "--models",
          models.folder,
        ];
        const { exitCode, stderr } = await image(`${base}.gz`, "out.img", ...options);
        expect(exitCode).toBe(0);
        expect(String(stderr)).toBe("");

        const root = `${at("out.img")}?offset=${ROOT}`;
        const inside = (command) => $`debugfs -R ${command} ${root}`.text();
        await $`e2fsck -fn ${root} && sfdisk --verify ${at("out.img")}`.quiet();
        await inside(`dump /usr/bin/hermes-edge ${at("dumped")}`);
        await $`cmp ${at("dumped")} ${BINARY}`;
        expect(await inside("stat /usr/bin/hermes-edge")).toMatch(/Mode: +0755.*User: +0 +Group: +0/s);
        expect(await inside("stat /var/lib/hermes-edge")).toMatch(/Mode: +0750/);
        expect(await inside("ls /etc/systemd/system/multi-user.target.wants")).toMatch(
          /(?=.*ollama\.service)(?=.*hermes-edge\.service)/s,
        );
        const files = [
          "/etc/hostname",
          "/var/lib/hermes-edge/memories/my notes.md",
          "/var/lib/hermes-edge/stop.latch",
          `/var/lib/ollama/models/blobs/${digest.replace(":", "-")}`,
        ];
        expect(await Promise.all(files.map((file) => inside(`cat "${file}"`)))).toEqual(["pi", "Hay", "", "blob"]);
        expect(await $`mtype -i ${at("out.img")}@@4M ::cmdline.txt`.text()).toBe(
          "console=tty1 rootwait cgroup_enable=memory\n",
        );
        expect(await $`mtype -i ${at("out.img")}@@4M ::config.txt`.text()).toContain("enable_uart=1");
        await $`rm ${at("out.img")}`;
      },
    );

    test.if(Boolean(process.env.TEST_MODEL))(
      "has a model that a real Ollama serves from the image's files",
      async () => {
        const { TEST_OLLAMA, TEST_OLLAMA_HOME, TEST_EMBEDDER } = process.env;
        await $`mkdir -p ${at("program/bin")} ${at("dump")} && cp ${TEST_OLLAMA} ${at("program/bin")}`;
        const options = [
          "--ollama",
          "program",
          "--model",
          TEST_EMBEDDER,
          "--models",
          join(TEST_OLLAMA_HOME, ".ollama/models"),
        ];
        expect((await image(await makeBase("plain.img"), "served.img", ...options)).exitCode).toBe(0);
        await $`debugfs -R ${`rdump /var/lib/ollama/models ${at("dump")}`} ${`${at("served.img")}?offset=${ROOT}`}`.quiet();
        const host = `127.0.0.1:${await freePort()}`;
        const env = { HOME: at("dump"), OLLAMA_MODELS: at("dump/models"), OLLAMA_HOST: host, OLLAMA_NO_CLOUD: "1" };
        await using ollama = launch(["serve"], { binary: TEST_OLLAMA, env });
        await ollama.sees("Listening on", "stderr");
        const body = JSON.stringify({ model: TEST_EMBEDDER, input: "pump", keep_alive: 0 });
        const { embeddings } = await (await fetch(`http://${host}/api/embed`, { method: "POST", body })).json();
        ollama.child.kill();
        await ollama.child.exited;
        expect(embeddings[0]).toHaveLength(384);
      },
    );

    test("with --user and --wifi has a login and a network for the first boot", async () => {
      const key = `ssh-ed25519 ${"A".repeat(68)} me@pc`;
      writeFileSync(at("key.pub"), `${key}\n`);
      const base = await makeBase("cloud.img", { cloudInit: true });
      const login = ["--user", "ada", "--ssh-key", "key.pub", "--hostname", "barn", "--wifi", "on", "--country", "NO"];
      const made = await image(base, "login.img", ...login).env({ ...process.env, WIFI_PASSWORD: "01234567" });
      expect(String(made.stderr)).toBe("");
      const onCard = (name) => $`mtype -i ${at("login.img")}@@4M ::${name}`.text();
      const userData = await onCard("user-data");
      expect(userData).toStartWith("#cloud-config\n");
      expect(parse(userData, { version: "1.1" })).toMatchObject({
        hostname: "barn",
        users: [{ name: "ada", ssh_authorized_keys: [key], lock_passwd: true }],
        ssh_pwauth: false,
        runcmd: expect.arrayContaining([["systemctl", "enable", "--now", "ssh"]]),
      });
      expect(parse(await onCard("network-config"), { version: "1.1" }).network).toMatchObject({
        ethernets: { eth0: { dhcp4: true } },
        wifis: { wlan0: { "regulatory-domain": "NO", "access-points": { on: { password: "01234567" } } } },
      });
      expect(await onCard("cmdline.txt")).toEndWith(" cfg80211.ieee80211_regdom=NO\n");
      await $`rm ${at("login.img")}`;

      const { stderr } = await image(await makeBase("bookworm.img"), "no.img", ...login.slice(0, 4));
      expect(String(stderr)).toContain("needs a base that reads cloud-init's files");
    });

    test.each(["FEATURE_C30", "FEATURE_R30", "FEATURE_I30"])(
      "with the unknown %s asks for a newer e2fsprogs",
      async (feature) => {
        const base = await makeBase(`${feature}.img`);
        await $`debugfs -w -R ${`feature ${feature}`} ${`${base}?offset=${ROOT}`}`.quiet();
        const { stderr } = await image(base, "no.img");
        expect(String(stderr)).toMatch(/e2fsprogs \d[\d.]+ doesn't know\. Install a newer/);
      },
    );

    test("is refused in words, with nothing left behind, for each kind of bad input", async () => {
      const [good, old, cut] = [
        await makeBase("good.img"),
        await makeBase("old.img", { loader: "ld-linux-armhf.so.3" }),
        await makeBase("cut.img"),
      ];
      truncateSync(cut, 20 * 2 ** 20);
      writeFileSync(at("bad.yaml"), "alarm: {}");
      const cases = [
        [[old, "no.img"], "64-bit"],
        [[cut, "no.img"], "Download it again"],
        [["bad.yaml", "no.img"], "no partition table"],
        [[good, "no.img", "--site", "bad.yaml"], "bad.yaml:1"],
        [[good, "no.img", "--model", "tiny"], "needs --ollama"],
        [[good, "no.img", "--ollama", "deb"], "has no program"],
        [[good, good], "already exists"],
      ];
      for (const [words, said] of cases) {
        const { exitCode, stderr } = await image(...words);
        expect(exitCode).toBe(2);
        expect(String(stderr)).toEqual(expect.stringContaining(said));
      }
      expect(readdirSync(work.folder).filter((name) => name.startsWith("no.img"))).toEqual([]);
      expect(existsSync(good)).toBe(true);
    });
  });
});
