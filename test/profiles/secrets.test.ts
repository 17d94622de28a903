import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { withoutSecrets } from "../../src/profiles/secrets.ts";
import { configOf } from "../support/home.ts";

const HOOK = "notifiers:\n  hook:\n    type: webhook\n    url: ${U}\n";

test("a config loses the secrets that are written out in it, and nothing else", () => {
  const source =
    'model: { api_key: sk-1, max_tokens: 9 } # note\nmqtt:\n  url: mqtt://a:b@host\n  password: ${P}\nconsole: { pin: "0123" }\ndevices: { d: { points: { p: { pin: 4 } } } }\n';
  expect(withoutSecrets(source).text).toBe(
    source
      .replace("sk-1", '"${SECRET_MODEL_API_KEY}"')
      .replace("mqtt://a:b@host", '"${SECRET_MQTT_URL}"')
      .replace('"0123"', '"${SECRET_CONSOLE_PIN}"'),
  );
});

test.each([
  ["a body's key of any name", `${HOOK}    body: { pw: hunter2, text: "{{message}}" }\n`],
  ["a list in a body", `${HOOK}    body:\n      login: [me, hunter2]\n`],
  ["a body that is a text", `${HOOK}    body: user=me&pass=hunter2&text={{message}}\n`],
  ["a block text", `${HOOK}    body: |\n      <pw>hunter2</pw>\n    max_chars: 99\n`],
  ["a header of any name", `${HOOK}    headers: { Cookie: s=hunter2, Content-Type: text/plain }\n`],
  ["a number in a body", `${HOOK}    body: { code: 7654321, level: 5 }\n`],
  ["an address whose password has a slash", "mqtt: { url: 'mqtt://h' }\nsite: { name: 'mqtt://a:hunter2/x@h' }\n"],
  ["an address with no scheme", "site: { name: 'a:hunter2@h' }\n"],
  ["an address's query", "site: { name: 'http://h/x?api_key=hunter2' }\n"],
  ["a comment among headers", `${HOOK}    headers:\n      # X-Old: hunter2\n      X-New: \${U} # was 7654321\n`],
  ["headers that are commented out", `${HOOK}    # headers:\n    #   X-Old: hunter2\n`],
  ["an anchor elsewhere", "site: { name: &pw hunter2 }\nmqtt: { url: 'mqtt://h', username: a, password: *pw }\n"],
  [
    "a merged block",
    "mqtt: &broker { url: 'mqtt://h', username: a, password: hunter2 }\ndevices: { p: { <<: *broker, driver: mqtt } }\n",
  ],
  [
    "two names that give one variable",
    "notifiers:\n  甲: { type: slack, url: 'http://h/hunter2' }\n  乙: { type: slack, url: 'http://h/7654321' }\n",
  ],
])("a secret in %s is taken out, and the config means the same with its variables set", (_, source) => {
  const { text, values } = withoutSecrets(source);
  expect(text).not.toMatch(/hunter2|7654321/);
  const environment = { U: "http://127.0.0.1:1/x" };
  const restored = configOf(text, {}, { ...environment, ...Object.fromEntries(values) });
  expect(restored.prints).toEqual(configOf(source, {}, environment).prints);
});

test("a secret in a comment is cut, and other comments stay", () => {
  const kept = "# pin: 17\n# url: tcp://10.0.0.5\n# api_key: ${KEY}\nsite: { name: '# token: four' }\n";
  expect(withoutSecrets(`${kept}# password: hunter2\n#  url: https://h/hunter2\n`).text).toBe(
    `${kept}# password: …\n#  url: …\n`,
  );
});

test.each([
  "mqtt: { url: 'mqtt://h', pasword: hunter2 }",
  "mqt: { password: hunter2 }",
  "mqtt: { password:hunter2 }",
  "mqtt: { password: a,hunter2 }",
  "mqtt:\n  password: !hunter2",
  "mqtt:\n  password: *hunter2",
  "mqtt:\n  username: me\n    password hunter2",
  "mqtt: hunter2",
  "mqtt: { password: 'hunter2",
  `${HOOK}    headers: { Authorization:hunter2 }`,
])("%j can't be vouched for", (source) => {
  expect(withoutSecrets(source)).toBeUndefined();
});

test("every bundled site and template can be", () => {
  const folder = join(import.meta.dir, "../../config");
  const files = readdirSync(folder, { recursive: true }).filter((file) =>
    /^(?!tasks|docker|starter-test|.*\/tests\/).*\.yaml$/.test(file),
  );
  const isRefused = (file) =>
    !withoutSecrets(readFileSync(join(folder, file), "utf8"), file.startsWith("templates/") ? "name" : undefined);
  expect(files.length).toBeGreaterThan(5);
  expect(files.filter(isRefused)).toEqual([]);
});

test("a word of a body isn't blanked out of all output once it stands in a variable", () => {
  const { text, values } = withoutSecrets(`${HOOK}    body: { kind: failed }\n`);
  const { secrets } = configOf(text, {}, { U: "http://127.0.0.1:1/x", ...Object.fromEntries(values) });
  expect(secrets).not.toContain("failed");
});

test.each(["{ Authorization Bearer hunter2 }", "{ hunter2 }", "{ 'Bearer hunter2': x }"])(
  "the error about `headers: %s` doesn't quote it",
  (headers) => {
    const load = () => configOf(`${HOOK}    headers: ${headers}\n`, {}, { U: "http://127.0.0.1:1/x" });
    expect(load).toThrow("notifiers.hook.headers.…");
    expect(load).not.toThrow("hunter2");
  },
);
