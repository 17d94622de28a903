import { expect, test } from "bun:test";
import { en } from "../../src/base/messages/en.ts";
import { fieldsOf, unseal } from "../../src/channels/wecom/sealing.ts";
import { httpSite } from "../support/http-site.ts";
import { scriptedModel } from "../support/model-server.ts";
import { BARRED, lineOf } from "../support/roles.ts";
import { until } from "../support/waiting.ts";
import { EXAMPLE, wecomServer } from "../support/wecom.ts";

const USERS = { Lead: "operator", guest: "viewer", "mobile:13900000000": "admin", "mobile:13800000000": "viewer" };
const SEALED_EXAMPLE =
  "RypEvHKD8QQKFhvQ6QleEB4J58tiPdvo+rtK1I9qca6aM/wvqnLSV5zEPeusUiX5L5X/0lWfrf0QADHHhGd3QczcdCUpj911L3vg3W/sYYvuJTs3TUUkSUXxaccAS0qhxchrRYt66wiSpGLYL42aM6A8dTT+6k4aSknmPj48kzJs8qLjvd4Xgpue06DOdnLxAUHzM6+kDZ+HMZfJYuR+LtwGc2hgf5gsijff0ekUNXZiqATP7PF5mZxZ3Izoun1s4zG4LUMnvw2r+KqCKIw+3IQH03v+BCA9nMELNqbSf6tiWSrXJB3LAVGUcallcrw8V2t9EL4EhzJWrQUax5wLVMNS0+rUPA3k22Ncx4XXZS9o0MBH27Bo6BpNelZpS+/uh9KsNlY6bHCmJU9p8g7m3fVKn28H3KDYA5Pl/T8Z1ptDAVe0lXdQ2YoyyH2uyPIGHBZZIs2pDBS8R07+qN+E7Q==";

test("the published example of a message is read, and a tag in a user's text is text", () => {
  const query = new URLSearchParams(
    "msg_signature=477715d11cdb4164915debcba66cb864d751f3e6&timestamp=1409659813&nonce=1372623149",
  );
  expect(Object.fromEntries(fieldsOf(unseal(SEALED_EXAMPLE, query, EXAMPLE, en)))).toMatchObject({
    FromUserName: "mycreate",
    Content: "hello",
    MsgId: "4561255354251345929",
    AgentID: "218",
  });
  expect([...fieldsOf("<xml><A><![CDATA[</A><B>1</B>]]></A><B>2 &lt; 3</B></xml>")]).toEqual([
    ["A", "</A><B>1</B>"],
    ["B", "2 < 3"],
  ]);
});

test("the address is verified with the published example, and a forged, old or repeated callback does nothing", async () => {
  using wecom = wecomServer(USERS);
  await using site = await httpSite({ wecom: wecom.config });
  const echo = encodeURIComponent(
    "P9nAzCzyDtyTWESHep1vC5X9xho/qYX3Zpb4yKa9SKld1DsH3Iyt3tP3zNdtp+4RPcs8TgAE7OaBO+FZXvnaqQ==",
  );
  const verifying = `/wecom?msg_signature=5c45ff5e21c57e6ad56bac8758b79b1d9ac89fd3&timestamp=1409659589&nonce=263014780&echostr=${echo}`;
  expect(await (await site.fetch(verifying)).text()).toBe("1616140317555161061");
  const send = async ([path, request]) => (await site.fetch(path, undefined, request)).status;
  const order = (value, more) => wecom.callback("lead", `/write fan1_speed ${value}`, more);
  const [path, request] = order(1);
  const bad = [
    [path.replace("nonce=77", "nonce=78"), request],
    order(2, { corp: "other" }),
    order(3, { timeS: 1409659813 }),
  ];
  expect(await Promise.all(bad.map(send))).toEqual([403, 403, 409]);
  await send(wecom.callback("stranger", "/write fan1_speed 4"));
  const good = order(50);
  expect(await send(good)).toBe(200);
  expect(await send(good)).toBe(200);
  await until(() => wecom.sent.length === 1);
  await wecom.say(site.url, "lead", "/write fan1_speed 60");
  await site.restart();
  await send(good);
  expect(await wecom.say(site.url, "guest", "/write fan1_speed 5")).toContain("operator");
  expect(site.device.writes()).toEqual([
    [0, 50],
    [0, 60],
  ]);
  expect(wecom.sent).toHaveLength(3);
});

test("the callback is answered before the model is, a change is confirmed in the chat, and tokens and ids are kept", async () => {
  const thinking = Promise.withResolvers();
  using model = scriptedModel(() => thinking.promise);
  using wecom = wecomServer(USERS);
  await using site = await httpSite({ wecom: wecom.config, model: model.ollama });
  const [path, request] = wecom.callback("byphone", "how goes it?");
  expect((await site.fetch(path, undefined, request)).status).toBe(200);
  expect(wecom.sent).toEqual([]);
  thinking.resolve("Well. <a href=x>");
  await until(() => wecom.sent[0]?.text === "Well. ＜a href=x>");
  expect(await wecom.say(site.url, "byphone", "/whoami")).toBe("byphone (wecom), viewer");
  expect(await wecom.say(site.url, "lead", "set fan1_speed to 70")).toBe(
    "Confirm: set fan1_speed from 40 % to 70 %? [y/N]",
  );
  expect(wecom.calls.filter((call) => call !== "message/send")).toEqual([
    "gettoken",
    "user/getuserid",
    "user/getuserid",
  ]);
  wecom.access = "second";
  expect(await wecom.say(site.url, "lead", "是")).toBe("Done: set fan1_speed from 40 % to 70 %.");
  await wecom.say(site.url, "lead", "set fan1_speed to 80");
  expect(await wecom.say(site.url, "lead", "n")).toEqual(expect.stringMatching(/denied|not/i));
  expect(site.device.writes()).toEqual([[0, 70]]);
});

test("each command is refused below its role, and a token is never sent into a chat", async () => {
  // One user for each, since WeCom takes few messages a minute for one.
  const tries = Object.entries(BARRED).flatMap(([role, names]) => names.map((name) => [`${role}-${name}`, role, name]));
  using wecom = wecomServer({ ...Object.fromEntries(tries), boss: "admin" });
  await using site = await httpSite({ wecom: wecom.config });
  for (const [user, , name] of tries)
    expect(await wecom.say(site.url, user, lineOf(name))).toStartWith(`${name} needs the `);
  expect(await wecom.say(site.url, "boss", "/token create x")).toContain("Make it on the command line");
});

test("with two confirmations open, a bare yes writes nothing, and the reply says how to choose", async () => {
  using wecom = wecomServer(USERS);
  await using site = await httpSite({ wecom: wecom.config });
  await wecom.say(site.url, "lead", "/write door unlocked");
  await wecom.say(site.url, "lead", "set fan1_speed to 70");
  const [first, door] = (await wecom.say(site.url, "lead", "y")).split("\n");
  expect(first).toBe("Nothing was changed.");
  expect(site.device.writes()).toEqual([]);
  await wecom.say(site.url, "lead", door.split(":")[0]);
  expect(site.device.writes()).toEqual([[2, 1]]);
});
