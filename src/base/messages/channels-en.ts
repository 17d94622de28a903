/** Of HTTP, the control socket, WeCom's callback and the fleet. */
export const channelsEn = {
  noRoute: (path: string) => `There is no ${path}. /openapi.json lists what there is.`,
  needsPost: "Send this as a POST.",
  tooManyOpen: (kind: "commands" | "streams", each: number, all: number) =>
    `At most ${each} ${kind} may be open for a token, and ${all} in all.`,
  bodyNotObject: "The body must be a JSON object with the command's arguments.",
  bodyTooLarge: (maxBytes: number) => `The body may have up to ${maxBytes} bytes.`,
  bodyNotUtf8: "The body isn't UTF-8.",
  foreignHost: (name: string) => `This box doesn't answer to the name "${name}". Add it to http.hosts.`,
  foreignPage: "A page from elsewhere may not call this box. If it is yours, add its name to http.hosts.",
  noSuchRecipients: (addresses: readonly string[]) =>
    `the server didn't take the last mail for ${addresses.join(", ")}`,
  noModbusServer: "This site has no modbus_server in its config.",
  exportFailed: (name: string, cause: string) => `The export ${name} fails, and will catch up: ${cause}`,
  exportDropped: (name: string, cause: string) => `The database of the export ${name} has dropped some steps: ${cause}`,
  cannotListen: (address: string, cause: string, section = "http") =>
    `${section}: can't listen on ${address}: ${cause}`,
  requestFailed: "The request failed. The daemon's log says why.",
  noControlSocket: (path: string, cause: string) => `Can't open the control socket ${path}: ${cause}.`,
  needsJsonLine: 'Send one line of JSON: {"command": "…", "arguments": {…}}.',
  socketNotForSkills: "A skill reaches the plant only through its context.",
  needsDaemonUser: "Run this as the daemon's user.",
  callbackForged: "The signature, the key or the company's id doesn't fit.",
  callbackTooOld: "The callback's time is over five minutes from this box's.",
  restartNeedsRun: "Only a daemon that was started with `hermes-edge run` can restart.",
  restartFailed:
    "The new version didn't come up, so the old one runs again, with the outputs safe. The log says why. `estop-release` lets it go on.",
  restartEdited: (files: readonly string[]) =>
    `Edits to ${files.join(", ")} aren't in force, so the daemon goes on as it is. Reload first, or use \`restart --reload\`.`,
  deploy: {
    movesSetpoints: (points: readonly string[]) =>
      `The new config doesn't allow the present value of ${points.join(", ")}. Write one that it allows first.`,
    saidNothing: "It has sent nothing since the deploy. If it speaks rarely, give a longer --watch.",
    unsigned:
      "This isn't signed by a key of mqtt.deploy_keys. Send it with `hermes-edge fleet BOXES deploy FOLDER`, or `rollback`.",
    replayed: "This order is old, or was meant for another box. Send it anew.",
    noBundle: "The order has no bundle, or one with files that none may have.",
    noRollback: "The order isn't one to roll back.",
    onTrial: "The last deploy is still being watched. Try again when `deployment` shows its end.",
    nothingToUndo: "There is no deploy to undo.",
    locksOut: "The new config has no mqtt.deploy_keys, so it could never be undone from afar.",
    movesTopic: (from: string, to: string) =>
      `The new config would change mqtt.topic from ${from} to ${to}. Take the box's name from its .env.`,
    unchanged: (hash: string) => `It runs this config already (${hash}).`,
    watching: (hash: string, time: string) => `The deployed config ${hash} runs, and is watched for ${time}.`,
    done: (hash: string) => `The deployed config ${hash} runs, and the box has stayed well.`,
    lostBroker: "The broker was lost.",
    cutShort: "The daemon ended in the middle of it.",
    wentBack: (cause: string, hash: string) => `The deploy was undone, and the config ${hash} runs again. ${cause}`,
    stuck: (cause: string, refusal: string) => `The deploy went badly, and can't be undone. ${cause} ${refusal}`,
    rolledBack: (hash: string) => `The last deploy is undone, and the config ${hash} runs again.`,
  },
  peerCauses: {
    offline: "it is offline",
    wentOffline: "it went offline",
    crowded: "too many commands are under way",
    brokerLost: "the connection to the broker was lost",
    tooLong: "its reply is too long",
    unreadable: "its reply can't be read",
  },
  peerSilent: (seconds: number) => `it didn't answer within ${seconds} s`,
};
