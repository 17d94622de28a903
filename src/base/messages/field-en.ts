const BOARD_ADVICE = new Map([
  ["pin_not_allowed", " The chip, or the pin list of the sketch, forbids that use of it."],
  ["stopped", " Its stop input is active."],
  ["no_channel", " It has no PWM channel left."],
  ["sensor_failed", " Check the sensor's wiring and address."],
]);

/** Of what fails in the field: devices, buses, brokers, the disk, notifiers and models. */
const MODBUS_EXCEPTIONS: Record<number, string> = {
  1: "Illegal function (it doesn't have this way to read or write)",
  2: "Illegal data address (it has no such register)",
  3: "Illegal data value (it doesn't take this value or count)",
  4: "Server device failure",
  5: "Acknowledge (it has begun, and needs more time)",
  6: "Server device busy",
  7: "Negative acknowledge",
  8: "Memory parity error",
  10: "Gateway path unavailable (check the gateway's settings)",
  11: "Gateway target device failed to respond",
};

export const fieldEn = {
  // Points
  notReadYet: "It hasn't been read yet.",
  noInputValue: "What it is computed from has no value.",
  takenByReload: (point: string, device: string) => `A reload has taken ${point} from ${device}.`,
  pinNotSetUp: "Its pin isn't set up until the daemon runs. Start `hermes-edge run`.",

  // Sockets and serial ports. A cause is a clause, with no capital and no full stop.
  unreachable: (address: string, cause: string, isTcp: boolean) =>
    `Can't reach ${address}: ${cause}. Check its power, ${isTcp ? "network, url and unit" : "wiring, baud, parity and unit"}.`,
  networkErrors: {
    ECONNREFUSED: "the connection is refused",
    ECONNRESET: "it reset the connection",
    EHOSTUNREACH: "there is no route to it",
    ENETUNREACH: "the network is down",
    ENOTFOUND: "its name isn't known",
  } as Record<string, string>,
  hungUp: "it closed the connection",
  connectionReset: "it was reset",
  connectionLost: "the connection was lost",
  connectionClosed: "the connection was closed",
  noConnection: (ms: number) => `no connection was made within ${ms} ms`,
  unplugged: "it was unplugged",
  portStuck: "it takes no more bytes",
  cantOpen: (path: string, cause: string) => `Can't open ${path}: ${cause}.`,
  noSuchPort: "there is no such port. Check the cable, and look for it with `hermes-edge scan`",
  portDenied: "permission denied. Add the user to the dialout group, and log in again",
  notAPort: "it isn't a serial port",
  portInUse: (opener?: { name: string; pid: number }) =>
    `another program has it open. Stop that one (a daemon, a serial monitor, ModemManager)${opener ? `. It is ${opener.name}, pid ${opener.pid}` : ""}`,
  portOwned: (profile: string | undefined, home: string, pid: number) =>
    `it belongs to ${profile ? `the profile ${profile}` : "the site"} in ${home} (pid ${pid}). Stop that one, or use another port`,
  wrongBaud: (wanted: number, actual: number) => `it can't run at ${wanted} baud, and chose ${actual}`,
  noRs485: "its driver has no RS-485 mode. Leave rs485 out: USB adapters switch direction by themselves",

  // Modbus
  noReply: (ms: number) => `no reply came within ${ms} ms`,
  noReplyFromUnit: (unit: number, ms: number) => `no reply came from unit ${unit} within ${ms} ms`,
  onlyOtherTransaction: (found: number, wanted: number) =>
    `, only one with transaction id ${found} in place of ${wanted}. If that is its habit, set ignore_transaction_id`,
  onlyOtherUnit: (unit: number) => `, only one from unit ${unit}. If that is this device, give it that unit`,
  onlyOtherShape: ", only one of another length or address than was asked for",
  onlyNoise: ", only bytes that are no valid reply",
  replyBrokeOff: "its reply broke off",
  replyFromOtherUnit: (found: number, wanted: number) =>
    `its reply is from unit ${found} in place of ${wanted}. If that is its habit, set ignore_unit_id: true`,
  notModbusTcp: "what it sends isn't Modbus TCP (for RTU frames, use rtu+tcp://)",
  staleRefusal: "its refusal may be that of an earlier request",
  replyMalformed: "its reply is malformed",
  wrongLength: "a wrong length",
  wrongAddress: "another address",
  wrongFunction: "another function",
  modbusException: (code: number) =>
    `The device answered: Modbus exception ${code}: ${MODBUS_EXCEPTIONS[code] ?? "Unknown error"}.`,
  coilsFromZero:
    "Some relay boards answer only a read that begins at coil 0. For such a one, set coils_from_zero: true, or to its number of coils.",
  replyTooShort: "The device's reply is too short.",
  notOfType: (hex: string, type: string) => `The device reports 0x${hex}, which is no ${type}.`,
  meansNoValue: (raw: string) => `The device reports ${raw}, which stands for no value.`,
  notAState: (raw: number) => `The device reports ${raw}, which is none of the point's states.`,
  notText: "The device reports bytes that aren't text.",
  noScaleFactor: "The device reports no scale factor for it.",
  noScaleFactorToWrite: "The device reports no scale factor, so nothing was written.",
  overRegister: (value: string) => `${value} doesn't fit the register.`,
  betweenSteps: (step: number, value: string) => `The device now takes steps of ${step}, so it can't hold ${value}.`,
  registerEmpty: "The register holds no value, so the rest of it can't be kept. Nothing was written.",
  wouldReadInvalid: (value: string) => `${value} would make the register read as invalid, so nothing was written.`,

  // OPC UA, BACnet and SNMP. What follows a cause begins with its full stop.
  client: {
    unreachable: (url: string, cause: string) => `Can't use ${url}: ${cause}.`,
    answered: (word: string) => `The device answered: ${word}.`,
    reports: (status: string) => `The device reports ${status} for it.`,
    isText: (text: string) => `The device reports the text "${text}". Give the point type: text.`,
    notOnOrOff: (raw: number) => `The device reports ${raw}, which is neither on nor off. Give on_value and off_value.`,
    noScalar: "The device has no single number, switch or text there.",
    misfit: (value: string, type: string) => `${value} doesn't fit the device's type, ${type}. Nothing was written.`,
    loginRefused: (word: string) =>
      `it refuses the login (${word}). Check the user name, the passwords and their protocols`,
    noNamespace: (uri: string) => `The server has no namespace ${uri}.`,
    noEndpoint: (security: string, offered: string) =>
      `it offers no security: ${security} that is safe, only ${offered}`,
    untrusted: (device: string, hasChanged: boolean) =>
      `its certificate ${hasChanged ? "has CHANGED" : "isn't trusted yet"}. Check it with \`hermes-edge trust ${device}\``,
    notTrustedThere: (path: string, status: string) =>
      `it refuses a secure channel${status && ` (${status})`}. Have it trust this box's certificate, ${path}, and check both clocks`,
    otherDevice: (instance: number) => `the device there isn't instance ${instance}, so it is left alone`,
    noRoute: (network: number) => `the router has no way to network ${network}`,
    notRelinquished: (point: string, cause: string) => `Our command of ${point} still stands at its device. ${cause}`,
    checkRoute: ". Check network and mac",
    noSuchOid: (oid: string) =>
      `The agent has no ${oid}, or hides it from this login. A single value's OID ends in .0.`,
    checkCommunity: ". An agent is also silent to a wrong community",
    checkPrivacy: ". An agent may also be silent to a wrong privacy or privacy_password",
  },

  // Boards on a serial port
  portLost: (path: string, cause: string) => `Lost ${path}: ${cause}.`,
  boardSilent: (path: string, ms: number, baud: number) =>
    `The board on ${path} gave no reply within ${ms} ms. Check its power and cable, and that its sketch runs at ${baud} baud.`,
  boardGarbled: (path: string) => `The board on ${path} is garbled. Check its cable.`,
  boardRestarting: (path: string) => `The board on ${path} keeps restarting.`,
  wrongBoard: (path: string, found: string | undefined, wanted: string) =>
    `The board on ${path} is ${found ? `chip ${found}` : "one with no chip id"}, not ${wanted}, so it is left alone. Check which cable goes where.`,
  boardLacks: (capability: string) => `The board's sketch doesn't offer ${capability}.`,
  boardRefused: (op: string, pin: string | undefined, code: string) =>
    `The board answered ${pin === undefined ? op : `${op} on pin ${pin}`} with ${code}.${BOARD_ADVICE.get(code) ?? ""}`,
  boardRequestTooLong: (bytes: number, most: number) => `The request takes ${bytes} bytes, and a board reads ${most}.`,
  noUsableField: (field: string) => `The board's reply has no usable ${field}.`,

  // GPIO
  gpioLine: (offset: number, path: string) => `line ${offset} of ${path}`,
  noChips: "There is no /dev/gpiochip*. Load the chip's kernel driver, or pass the chip to the container.",
  noChip: (label: string, chips: string) =>
    `There is no GPIO chip ${label}. Connect it, or set chip to one of: ${chips}.`,
  whichChip: (line: number, chips: string) => `Line ${line} could be on any chip. Set chip to one of: ${chips}.`,
  severalChips: (label: string, chips: string) => `Several chips are labelled ${label}. Set chip to one of: ${chips}.`,
  severalLines: (name: string, lines: readonly string[]) =>
    `Several lines are named ${name}: ${lines.join(", ")}. Give the chip and the line's number.`,
  noLineNumbered: (line: number, chips: string, last: number) =>
    `There is no line ${line} on ${chips}. Its lines are 0 to ${last}.`,
  noLineNamed: (line: string, chips: string, nearest: string | undefined) =>
    `There is no line ${line} on ${chips}. ${nearest ? `Did you mean ${nearest}?` : "Give its number, or a name that gpioinfo lists."}`,
  chipNotPermitted: "not permitted. Let the service or the container use this device",
  chipDenied: (group: string, udevRule?: string) =>
    `permission denied. ${udevRule ? `Give it a group with the udev rule ${udevRule}. ` : ""}Add the user to the ${group} group, then log in again or restart the service`,
  chipGone: (line: string) => `The chip of line ${line} has gone. Connect it again.`,
  lineInUse: (line: string, user: string | undefined, isOurs: boolean) =>
    `Can't take ${line}: it is in use by ${user ? `"${user}"` : "the kernel"}. ${isOurs ? "Give each point a line of its own, and run only one hermes-edge on it." : "Stop that program or turn off that overlay, or use another line."}`,
  lineFails: (line: string, cause: string) =>
    `Can't use line ${line}: ${cause}. ${cause === "EINVAL" ? "GPIO needs Linux 5.10 or later, and a pin that has no other function." : "The kernel's log (dmesg) may say why."}`,
  lineReleased: "The line has been released.",
  lineIsOutput: (point: string, line: string) =>
    `${point} is on ${line}, an output now. hermes-edge run makes it an input.`,
  noEdges: (point: string) =>
    `${point} has no edge interrupt, so it is only polled, and a shorter pulse can be missed.`,
  edgeFlood: (point: string, edges: number) =>
    `${point} changes over ${edges} times a second. Check its wiring, or set pull or debounce.`,

  // Brokers, and the devices behind them
  notMqtt: "it doesn't speak MQTT",
  notAnsweredYet: "it hasn't answered yet",
  noConnack: "connack timeout",
  noAcknowledgement: "it acknowledges nothing",
  hungUpWith: (code: number | undefined) => `it hung up with code ${code}`,
  idTakenOver: "another client took over its id. Give each box a topic of its own",
  brokerNotAnsweredYet: (broker: string) => `${broker} hasn't answered yet.`,
  brokerSilent: (ms: number) => `The broker didn't answer within ${ms} ms.`,
  brokerRefused: (topic: string, cause: string) => `The broker refused ${topic}: ${cause}.`,
  noMessageYet: "No message has come for it yet.",
  noMessageFor: (seconds: number) => `No message has come from it for ${seconds} s.`,
  onlyRetained:
    "Only a retained message has come, and its age is unknown. Give the device a request, or trust_retained: true.",
  stateNotTold: (ms: number) => `The device didn't tell its state within ${ms} ms of the command.`,
  saysOffline: "Its availability topic says that it is offline.",
  availabilityUnknown: (said: string) => `Its availability topic says ${said}, which isn't known to mean online.`,
  messageTooLong: "Its message is too long.",
  messageNotObject: "Its message isn't a JSON object.",
  messageUnusable: (found: string, kind: string) => `Its message has ${found}, which is no ${kind} of this point's.`,
  keyNeverCame: (topic: string, path: string | undefined) => `Messages come on ${topic}, but none has had ${path}.`,
  lastKeys: (keys: string) => ` The last had ${keys || "no keys"}.`,

  // The disk
  diskTooSlow: "state.db doesn't keep up. Check the disk.",
  databaseClosed: "The database is closed.",
  databaseReplaced: (path: string) => `${path} was corrupt, and has just been replaced.`,
  noRoomToGrow: (path: string) => `${path} has no room to grow`,
  partlyWritten: (path: string) => `${path} took only a part of it`,

  // Notifiers
  noAnswerWithin: (seconds: number) => `it gave no answer within ${seconds} s`,
  answeredWith: (status: string, why?: string) => `it answered ${status}${why ? ` (${why})` : ""}`,
  chatMoved: (id: string) => `its chat has moved to ${id}`,

  // Models
  serverSays: (detail: string) => ` It says: ${detail}.`,
  keyRefused: (address: string, status: number) => `${address} refused the API key (HTTP ${status}). Check api_key.`,
  modelNotFound: (model: string, address: string, isOllama: boolean) =>
    `The model ${model} was not found at ${address}. ${isOllama ? `Run \`ollama pull ${model}\`, or correct` : "Check"} name and base_url.`,
  modelUnreachable: (model: string, address: string, isOllama: boolean) =>
    `Can't reach the model ${model} at ${address}. ${isOllama ? "Start Ollama (`ollama serve`)" : "Check the network"}, or correct base_url.`,
  modelFailed: (model: string, address: string, status: number | undefined, cause: string) =>
    `The model ${model} at ${address} failed: ${status ? `HTTP ${status}, ` : ""}${cause}.`,
  tokensSpent: (tokens: number) =>
    `Today's budget of ${tokens} tokens is spent. Wait for tomorrow, or raise daily_tokens.`,
  noBalance: "the account has no balance",
  notLoadedInTime: "it didn't load in time",
  modelSilent: (seconds: number) => `it was silent for ${seconds} s (model.timeout)`,
  replyOverChars: (chars: number) => `its reply is longer than ${chars} characters`,
  lineOverMiB: "it sent a line of over 1 MiB",
  replyOverMiB: "it sent a reply of over 1 MiB",
  notOllamaJson: "what it sends isn't Ollama's JSON",
  notModelList: "what it sends isn't a list of models",
  notChatReply: "what it sends isn't a chat reply",
  notChatCompletion: "what it sends isn't a chat completion",
  notEmbeddings: "what it sends isn't embeddings",
  tooManyCalls: "it sent too many tool calls",
  callTooLong: "it sent a tool call that is too long",
  endlessReasoning: "its reasoning doesn't end",
  noEmbeddingModel: "it is no embedding model",
  notPulled: (model: string) => `Ollama doesn't have it. Run \`ollama pull ${model}\``,
};
