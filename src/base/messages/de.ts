import { durationOf } from "./duration.ts";
import { en, type Messages } from "./en.ts";

const TRENDS = { rising: "steigend", falling: "fallend", steady: "gleichbleibend", varying: "schwankend" };
const ON_ALARMS = { ack: "quittieren", shelve: "zurückstellen", unshelve: "wieder einblenden", reset: "zurücksetzen" };
const COMPARISONS: Record<string, string> = {
  ">": "liegt über",
  ">=": "ist mindestens",
  "<": "liegt unter",
  "<=": "ist höchstens",
  "==": "ist",
  "!=": "ist nicht",
};
/** Abbreviated, since a word would change with the case. */
const UNITS = { day: "Tg.", hour: "Std.", minute: "Min.", second: "Sek." };
const times = (count: number) => (count === 1 ? "einmal" : `${count}-mal`);
const perhaps = (nearest: string | undefined) => (nearest ? ` Meinten Sie ${nearest}?` : "");
const interlock = (condition: string, isUnknown: boolean) =>
  `Die Verriegelung (${condition}) ${isUnknown ? "hat keine aktuellen Daten" : "ist nicht erfüllt"}.`;

/**
 * What an operator meets. What only an admin or a program does stays in English.
 * A change is an infinitive, "Pumpe einschalten", and a condition a main clause, so that both fit after a colon.
 */
export const de: Messages = {
  ...en,

  duration: (seconds) => durationOf(seconds, ["d", "h", "min", "s"]),
  toSwitch: (label, isOn) => `${label} ${isOn ? "einschalten" : "ausschalten"}`,
  toMove: (label, isUp, amount) => `${label}${amount ? ` um ${amount}` : ""} ${isUp ? "erhöhen" : "senken"}`,
  toAlarm: (command, alarms, time) => `${alarms.join(", ")}${time ? ` für ${time}` : ""} ${ON_ALARMS[command]}`,
  notingResult: "Befund und Maßnahmen im Logbuch vermerken",
  toStop: "den Not-Aus auslösen",
  notFollowed: (words) => `„${words.join(" ")}“ habe ich nicht verstanden.`,
  readBack: (order) => `Soll ich ${order}?`,
  orElse: (rivals) => `Oder nennen Sie eine Nummer: ${rivals.join(", ")}.`,
  restNeedsModel: "Für mehr dazu braucht es ein Modell, und es ist keines eingerichtet.",
  tooManyOutputs: (most) => `Das sind mehr als die ${most} Ausgänge, die eine Anfrage ändern darf.`,
  nothingToAcknowledge: "Kein Alarm steht an oder wartet auf Quittierung.",
  noProcedure: "In diesem Gespräch gibt es noch keine Schritte zum Speichern.",
  stopIsOff: "Der Not-Aus ist NICHT ausgelöst. Um ihn auszulösen, sagen Sie „Not-Aus“.",
  greeting: "Hallo. Sagen Sie „Hilfe“, dann zeige ich, was ich kann.",
  help: (sensor = "Temperatur", output = "Pumpe") =>
    [
      "Sagen Sie es in Ihren Worten. Ich kann:",
      `- Werte nennen, aktuelle und frühere: „${sensor}?“, „Höchstwert ${sensor} gestern“`,
      `- Ausgänge ändern: „${output} einschalten“, „etwas mehr“, „mach das rückgängig“`,
      `- einen Ausgang erklären: „Warum ist ${output} aus?“`,
      "- Alarme nennen, quittieren und zurückstellen: „Gibt es Alarme?“, „quittieren“, „für eine Stunde zurückstellen“",
      `- eine Regel entwerfen: „Sobald ${sensor} über 40 steigt, sag mir Bescheid“`,
      "- etwas notieren: „Notiere: Filter gewechselt“",
      "„Not-Aus“ bringt jeden Ausgang in den sicheren Zustand. Was ich nicht ganz verstanden habe, frage ich erst nach.",
    ].join("\n"),
  whyHeld: (owner, because) => `Gehalten von ${owner}: ${because}`,
  whyFree: "Kein Alarm, keine Regel und keine Verriegelung hält diesen Ausgang.",
  whyLast: (time, who, from, to, because) =>
    `${time}: ${who} hat ihn von ${from} auf ${to} gestellt${because ? `: ${because}` : "."}`,
  whyIdle: (name, because) => `${name} könnte ihn ändern, tut es aber gerade nicht: ${because}`,

  on: "ein",
  off: "aus",
  noValue: "unbekannt",
  oneOf: (choices) => choices.join(" oder "),
  range: (min, max) => `${min} bis ${max}`,
  text: (maxBytes) => `einen Text von höchstens ${maxBytes} Bytes`,

  reading: (label, value) => `${label} ist ${value}.`,
  staleReading: (label, value, ageSeconds) =>
    `${label} hat keinen aktuellen Wert. Vor ${ageSeconds} s war er ${value}.`,
  badReading: (label, cause) => `${label} lässt sich nicht lesen. ${cause}`,
  unknownPoint: (name, nearest) => `Es gibt keinen Datenpunkt namens ${name}.${perhaps(nearest)}`,

  forbidden: (operation, least, role) => `${operation} erfordert die Rolle ${least}, und Sie haben ${role}.`,
  invalidArguments: (operation, problems) => `Falsche Argumente für ${operation}: ${problems}.`,
  readOnly: (point) => `${point} ist nur lesbar: In der Konfiguration fehlt der Block write.`,
  takes: (point, allowed, given) => `${point} erlaubt ${allowed}, nicht ${given}.`,
  held: (point, value, alarm) => `${point} wird auf ${value} gehalten, bis der Alarm ${alarm} geht.`,
  writesSpent: (point, writes, seconds) =>
    `${point} hat die erlaubten ${writes} Schreibvorgänge verbraucht. Der nächste ist in ${seconds} s möglich.`,
  maxChange: (point, most, from, to) =>
    `${point} darf sich auf einmal um höchstens ${most} ändern, also nicht von ${from} auf ${to}.`,
  minimumTime: (point, isOn, seconds) =>
    `${point} muss noch ${seconds} s ${isOn ? "eingeschaltet" : "ausgeschaltet"} bleiben.`,
  behindMotor: (point) => `Zuerst muss ${point} die Mindestlaufzeit (min_on) beenden.`,
  whyAhead: "Dieser Zeitpunkt liegt in der Zukunft.",
  pulsing: (point) => `Der letzte Impuls von ${point} ist noch nicht vorbei.`,
  interlocked: (point, condition, isUnknown) =>
    `${point} muss auf dem sicheren Wert bleiben. ${interlock(condition, isUnknown)}`,
  inManual: (point, who) => `${who} hat ${point} im Handbetrieb, bis \`auto ${point}\`.`,
  stopped: (who, reason) =>
    `Der Not-Aus ist ausgelöst (von ${who}${reason ? `: ${reason}` : ""}). Ein Admin hebt ihn mit \`estop-release\` auf.`,
  reloadedMeanwhile:
    "Die Konfiguration wurde nach der Anfrage neu geladen, daher wurde nichts geschrieben. Bitte fragen Sie erneut.",
  onlyAPerson: "Das darf nur ein Mensch.",
  outOfService: (name) => `${name} ist außer Betrieb, bis \`enable ${name}\`.`,
  outputNeedsDaemon: (subject) =>
    `${subject} braucht einen laufenden Dienst, der das Gerät betreut. Starten Sie ihn mit \`hermes-edge run\`.`,
  changed: (was, now) =>
    `Der Wert ging nach der Anfrage von ${was} auf ${now}, daher wurde nichts geschrieben. Bitte fragen Sie erneut.`,
  notRecorded: (cause) => `Es wurde nichts geschrieben, weil sich der Nachweis nicht speichern lässt. ${cause}`,
  notVerified: (point, wanted, found) => `An ${point} wurde ${wanted} gesendet, zurückgelesen wird aber ${found}.`,
  writeUnknown: (point, value, cause) =>
    `Es ist unklar, ob ${point} den Wert ${value} übernommen hat. Lesen Sie ihn vor einem neuen Versuch. ${cause}`,
  timedOut: (what, seconds) => `${what} dauerte länger als ${seconds} s und wurde abgebrochen.`,
  busy: "Zu viele Anfragen warten. Versuchen Sie es gleich noch einmal.",
  cancelled: "Abgebrochen.",
  stopping: "hermes-edge wird beendet.",

  change: (point, from, to) => `${point} von ${from} auf ${to} stellen`,
  overriding: (change, rule) =>
    `${change} und im Handbetrieb halten${rule ? `, mit Vorrang vor der Regel ${rule} wie bei --override` : ""}`,
  noting: (text) => `„${text}“ im Logbuch vermerken`,
  performing: (op, device, given) => `${op} auf ${device}${given && ` mit ${given}`} ausführen`,
  opUnknown: (change, cause) =>
    `Es ist unklar, ob dies geschehen ist, und es wird nicht erneut gesendet: ${change}. ${cause}`,
  unchanged: (point, value) => `Erledigt: ${point} ist bereits ${value}, daher wurde nichts gesendet.`,
  done: (change) => `Erledigt: ${change}.`,
  shadowed: (change) => `Schattenbetrieb, daher wurde nichts geschrieben. Vorgesehen war: ${change}.`,
  dryRun: (change, confirmed) =>
    `Probelauf, daher wurde nichts geschrieben. Vorgesehen war${confirmed ? ", nach Bestätigung" : ""}: ${change}.`,
  pending: (change) => `Wartet auf Bestätigung: ${change}.`,
  confirm: (change) => `Bitte bestätigen: ${change}? (ja/nein) [y/N] `,
  denied: (change) => `Abgelehnt, daher wurde nichts geschrieben: ${change}.`,
  expired: (change) => `Niemand hat rechtzeitig bestätigt, daher wurde nichts geschrieben: ${change}.`,
  noApproval: (id) =>
    `Es wartet keine Freigabe ${id}. Sie ist verbraucht, abgelaufen oder aus der Zeit vor einem Neustart.`,
  agentCantApprove: "Nur ein Mensch kann freigeben oder ablehnen.",

  alarmRaised: (severity, alarm, message, reading) =>
    `ALARM ${alarm} (${severity}): ${message ? `${message}. ` : ""}${reading}`,
  alarmCleared: (alarm, reading) => `Alarm ${alarm} ist gegangen: ${reading}`,
  suppressed: (condition) => `Er ist unterdrückt, solange gilt: ${condition}.`,
  alarmAcknowledged: (alarm, who) => `${who} hat ${alarm} quittiert.`,
  alarmShelved: (alarm, who, minutes) => `${who} hat ${alarm} für ${minutes} min zurückgestellt.`,
  alarmUnshelved: (alarm, raised) => `${alarm} ist nicht mehr zurückgestellt. ${raised}`.trim(),
  alarmEscalated: (seconds, raised) => `Seit ${seconds} s hat niemand quittiert. ${raised}`,
  alarmChattering: (alarm, isActive) =>
    `${alarm} flattert, daher werden die Meldungen zusammengefasst. Er ist jetzt ${isActive ? "AKTIV" : "nicht aktiv"}. Geben Sie ihm ein Totband oder eine Verzögerung.`,
  alarmFlood: (active, cleared) =>
    `Alarmflut, daher werden die Meldungen zusammengefasst.${active.length > 0 ? ` Außerdem AKTIV: ${active.join(", ")}.` : ""}${cleared.length > 0 ? ` Gegangen: ${cleared.join(", ")}.` : ""}`,
  noAlarm: (name, nearest) => `Es gibt keinen Alarm namens ${name}.${perhaps(nearest)}`,
  stillActive: (alarm, isBlind) =>
    `${alarm} lässt sich nicht zurücksetzen: ${isBlind ? "Keine aktuellen Daten zeigen, dass die Ursache behoben ist" : "Die Ursache besteht noch"}.`,
  activeAlarms: (alarms) => (alarms.length === 0 ? "Kein Alarm ist aktiv." : `Aktive Alarme: ${alarms.join("; ")}.`),
  blindAlarms: (alarms) => `Diesen Alarmen fehlt ein aktueller Messwert: ${alarms.join(", ")}.`,
  alarmsNeedDaemon: "Kein Alarm wird überwacht, weil der Dienst nicht läuft. Starten Sie ihn mit `hermes-edge run`.",
  outputFailed: (cause, point, error, retries) =>
    `${cause} kann ${point} nicht stellen${retries ? " und versucht es weiter" : ""}. ${error}`,
  outputDisturbed: (point, found, holder) =>
    `Etwas anderes hat ${point} auf ${found} gestellt, obwohl ${holder} den Ausgang hält. Er wird zurückgestellt.`,
  deviceLost: (device, cause) => `Die Verbindung zum Gerät ${device} ist verloren. ${cause}`,
  deviceRestored: (device) => `Das Gerät ${device} antwortet wieder.`,
  deviceRestarted: (device) =>
    `Das Gerät ${device} ist neu gestartet, seine Ausgänge gingen in den sicheren Zustand. Es wird neu eingerichtet.`,
  deviceSafe: (device, byStop) =>
    `Das Gerät ${device} hat seine Ausgänge in den sicheren Zustand gebracht, weil ${byStop ? "sein Stopp-Eingang aktiv ist" : "das Lebenszeichen ausblieb"}.`,
  noHeartbeat: (device) =>
    `Der Sketch von ${device} hat kein Lebenszeichen, daher bleiben seine Ausgänge bei einem Absturz, wie sie sind.`,
  heartbeatFailed: (point, cause) => `Das Lebenszeichen auf ${point} kommt nicht an. ${cause}`,
  interlockTripped: (point, condition, isUnknown) =>
    `${point} geht auf den sicheren Wert. ${interlock(condition, isUnknown)}`,
  manualTaken: (point, who) => `${who} hat ${point} in den Handbetrieb genommen.`,
  manualReleased: (point) => `${point} ist wieder in Automatik.`,
  manualDisturbed: (point, found, left, who) =>
    `Etwas anderes hat ${point} auf ${found} gestellt. ${who} hat den Ausgang im Handbetrieb, zuletzt auf ${left}, daher wird er nicht zurückgestellt.`,
  manualUnknown: (point, device) =>
    `${device} ist wieder verbunden. ${point} ist im Handbetrieb und lässt sich nicht zurücklesen. Bitte prüfen und neu schreiben.`,
  keepsChanging: (point) => `${point} muss immer wieder neu gestellt werden.`,
  heldByRule: (point, value, rule) =>
    `${point} wird von der Regel ${rule} auf ${value} gehalten. Zum Übernehmen schreiben Sie mit --override. Dann gilt Handbetrieb bis \`auto ${point}\`.`,
  leased: (point, owner) => `${point} wird von ${owner} gehalten, bis ein späterer Schritt den Ausgang stellt.`,
  handedBack: (point, rule) =>
    `Erledigt: ${point} ist an die Regel ${rule} zurückgegeben, daher wurde nichts gesendet.`,
  leaseInterrupted: (owner, point, safe) =>
    `${owner} wurde vor dem letzten Schritt an ${point} unterbrochen. ${safe === undefined ? "Der Ausgang hat keinen sicheren Wert und BLEIBT, WIE ER IST." : `Der Ausgang geht auf den sicheren Wert ${safe}.`}`,
  becauseLease: (owner) => `${owner} hat ihn gestellt und stellt ihn noch zurück.`,
  becauseInterrupted: (owner) => `${owner} hat ihn gestellt und kann ihn nicht mehr zurückstellen.`,
  becausePulse: "Der Impuls ist vorbei.",
  becauseStep: (alarm) => `Ein Schritt von ${alarm} hat ihn gestellt.`,
  unseen: (time) => `Für ${time} dieses Zeitraums fehlen Daten.`,
  loopHolds: (measure, setpoint, output, cycle) =>
    `um ${measure} auf ${setpoint} zu halten, braucht es ${output}${cycle ? ` von je ${cycle}` : ""}`,
  unproved: (member) => `${member} wurde eingeschaltet und läuft nicht`,
  inShadow: "Dies ist ein Schattenlauf: In die Anlage wird nichts geschrieben, auch nicht vom Not-Aus.",
  isFalse: (condition) => `${condition} ist nicht erfüllt`,
  isUnknown: (condition) => `${condition} ist unbekannt`,
  notFired: (trigger) => `Der Auslöser (${trigger}) hat nicht angesprochen.`,
  inDelay: (condition) => `${condition}, aber noch nicht für die ganze Verzögerung`,
  notReached: (alarm) => `${alarm} ist aktiv, und noch hält keiner seiner Schritte den Ausgang.`,
  notJudged: (owner) => `${owner} wartet auf die ersten Daten.`,
  onTheWire: "Der Schreibbefehl ist unterwegs.",
  alarmBlind: (alarm, reading) => `${alarm} hat keine Daten und kann weder kommen noch gehen. ${reading}`,
  setpointMoved: (point, from, to) =>
    `${point} war ${from}, was die Konfiguration nicht mehr erlaubt, und ist jetzt ${to}.`,
  stopInputUnknown: (input) => `der Eingang ${input} hat keine aktuellen Daten`,

  stopEngaged: (who, reason) => `NOT-AUS durch ${who}${reason ? `: ${reason}` : ""}.`,
  stopReport: (unsafe) =>
    `Der Not-Aus ist ausgelöst. ${unsafe.length > 0 ? `NICHT nachweislich sicher: ${unsafe.join(", ")}.` : "Jeder Ausgang steht auf seinem sicheren Wert."}`,
  stopReleased: (who) => `${who} hat den Not-Aus aufgehoben.`,
  stopFoundReleased: "Der Not-Aus wurde vor diesem Start aufgehoben.",
  notStopped: "Der Not-Aus war nicht ausgelöst.",
  stopInputActive: (input, isUnknown) =>
    `Der Not-Aus lässt sich nicht aufheben: Sein Eingang ${input} ${isUnknown ? "hat keine aktuellen Daten" : "ist noch aktiv"}.`,
  stopInputBlind: "Der Not-Aus-Eingang hat keine aktuellen Daten.",
  noSafeValue: "Der Ausgang hat keinen sicheren Wert und bleibt, wie er ist.",
  noAnswerYet: "Das Gerät hat noch nicht geantwortet.",
  latchUnreadable: (file) => `${file} lässt sich nicht lesen`,
  latchNotSaved: (cause) =>
    `Die Not-Aus-Datei lässt sich nicht schreiben, daher kann der Zustand bei einem Neustart verloren gehen. ${cause}`,
  stillStopped: "Der Not-Aus ist ausgelöst.",
  stoppedAgain: "Nach dieser Aufhebung kam ein weiterer Not-Aus, daher bleibt er ausgelöst.",

  unknownResult: (expression) => `${expression} hat keine aktuellen Daten.`,
  stepFailed: (owner, cause) => `Ein Schritt von ${owner} ist fehlgeschlagen. ${cause}`,
  ruleRan: (rule, trigger) => `Die Regel ${rule} ist gelaufen (${trigger}).`,
  ruleBlind: (rule) => `Die Regel ${rule} hat keine aktuellen Daten und hält ihren Ausgang sicher, soweit sie kann.`,
  rulesLoop: (rules) =>
    `Wegen einer Schleife angehalten: ${rules.join(", ")}. Konfiguration berichtigen und neu laden, oder \`enable\` verwenden.`,
  rulesFight: (rules, point) =>
    `Wegen eines Konflikts um ${point} angehalten: ${rules.join(", ")}. Konfiguration berichtigen und neu laden, oder \`enable\` verwenden.`,
  noSuchName: (name) => `Es gibt keinen Alarm, keine Regel, keine Aufgabe und kein Gerät namens ${name}.`,
  ambiguous: (name, choices) => `${name} ist mehrdeutig. Sagen Sie ${choices.join(" oder ")}.`,
  stillUnacknowledged: (alarm, severity, message) =>
    `ALARM ${alarm} (${severity}) ist noch aktiv, und niemand hat ihn quittiert. ${message}`.trim(),
  tooOldToSend: (since, active, count) =>
    `Meldungen ab ${since} ließen sich nicht rechtzeitig senden, und die alten entfallen. ${count > 0 ? `Jetzt aktive Alarme (${count}): ${active.join(", ")}.` : "Jetzt ist kein Alarm aktiv."}`,
  eventsDropped: "Ereignisse wurden vor dem Senden verworfen, weil mehr warteten, als der Ausgangspuffer fasst.",
  leftOn: (point) =>
    `${point} wurde in der Konfiguration geändert, bevor der letzte Schreibbefehl ankam, und kann noch eingeschaltet sein.`,
  leaseRevoked: (point) => `${point} wurde durch Neuladen oder Deaktivieren entzogen.`,

  noHistory: (label, stretch) => `Von ${label} ist nichts aufgezeichnet (${stretch}).`,
  past: (label, stretch, values, trend) =>
    `${label}: Höchstwert ${values.max} (${values.maxAt}), Tiefstwert ${values.min} (${values.minAt}). ` +
    `Von ${stretch} lag der Mittelwert bei ${values.mean}, Tendenz ${TRENDS[trend]} (von ${values.first} auf ${values.last}).`,
  pastShare: (label, stretch, percent, last) =>
    `${label} war von ${stretch} während ${percent} % der aufgezeichneten Zeit eingeschaltet, und am Ende ${last}.`,
  pastStates: (label, stretch, first, last) => `Von ${stretch} war ${label} anfangs ${first} und am Ende ${last}.`,
  occurrences: (alarm, count, last, time) =>
    `${alarm} kam ${times(count)}, zuletzt ${last}, und war ${time} lang aktiv.`,
  alarmsInPast: (stretch, lines, more) =>
    lines.length === 0
      ? `Von ${stretch} war kein Alarm aktiv.`
      : `Von ${stretch}: ${lines.join(" ")}${more > 0 ? ` Weitere aktive Alarme: ${more}.` : ""}`,

  diagnosis: (about) => `Diagnose zu ${about.join(", ")}:`,
  opinion: (text) => `Einschätzung des Modells, ungeprüft: ${text}`,
  diagnosisRequest: "Was ist die wahrscheinliche Ursache, und was sollte der Bediener als Nächstes prüfen?",
  standing: (alarm, isActive) => `${alarm} ist ${isActive ? "noch aktiv" : "nicht mehr aktiv"}.`,
  before: (label, value, seconds) => `${label} war ${seconds} s zuvor ${value}.`,
  actionTaken: (point, wanted, found, arrived) =>
    arrived
      ? `Die Maßnahme ist angekommen: ${point} ist ${found}.`
      : `Die Maßnahme ist NICHT angekommen: ${point} sollte ${wanted} sein und ist ${found}.`,
  effect: (label, trend, seconds, from, to) =>
    `In den ${seconds} s seither war ${label} ${TRENDS[trend]}: von ${from} auf ${to}.`,
  related: (readings) => `Im Zusammenhang: ${readings}`,
  earlierWrite: (time, who, change, status) => `${time}, ${who}: ${change} (${status}).`,
  noEarlier: (alarm) => `${alarm} kam in den 30 Tagen davor nicht.`,
  earlier: (text) => `In den 30 Tagen davor: ${text}`,
  runbook: (text) => `Handlungsanweisung: ${text}`,

  noModel: (example) =>
    `Dafür braucht es ein Modell, und es ist keines eingerichtet. Einfache Anfragen gehen trotzdem, etwa „${example}?“`,
  tooLong: (limit) => `Die Nachricht ist zu lang: Erlaubt sind ${limit} Zeichen.`,
  overContext: "Die Nachricht ist zu lang für den Kontext des Modells. Kürzen Sie sie, oder erhöhen Sie model.context.",
  gaveUp: "Das konnte ich nicht klären. Fragen Sie bitte einfacher, und nennen Sie den Datenpunkt.",
  outOfSteps: (steps) => `Ich habe nach ${steps} Schritten ohne Antwort aufgehört.`,
  nothingChanged: "Es wurde nichts geändert.",
  notChanged: (points) => `Nicht geändert: ${points.join(", ")}.`,
  onlyNow: "Ich kann nur sofort etwas ändern, nicht später und nicht auf Zeit.",
  onlyOnce: (point) => `Eine Anfrage ändert ${point} nur einmal. Bitte verlangen Sie jede Änderung einzeln.`,

  noBox: (name, nearest) => `Keine andere Box namens ${name} hat sich gemeldet.${perhaps(nearest)}`,
  peerUnavailable: (box, cause) => `${box} ist nicht erreichbar: ${cause}.`,
  peerUnknown: (box, cause) => `Es ist unklar, ob ${box} den Befehl ausgeführt hat: ${cause}.`,
  peerStop: (box) => `Ein Agent kann keine andere Box stoppen. Verwenden Sie \`fleet ${box} estop\`.`,
  peerDecide: (box, id) => `Entscheiden Sie mit \`fleet ${box} approve ${id}\` oder \`fleet ${box} deny ${id}\`.`,
  aboutPeer: (box) =>
    `Das nennt die Box ${box}, daher wird hier nichts geändert. Schreiben Sie „${box}: “ und dann die Anfrage.`,
  telling: (box, text) => `„${text}“ an ${box} weitergeben`,

  using: (tool, given, isUndo) =>
    `${tool}${given === "{}" ? "" : ` mit ${given}`} ${isUndo ? "rückgängig machen" : "ausführen"}`,
  remembering: (old, text) =>
    old === undefined
      ? `„${text}“ merken`
      : text === undefined
        ? `„${old}“ vergessen`
        : `„${text}“ statt „${old}“ merken`,
  notRemembered: "Das ist nicht gespeichert.",
  recalled: (lines) => `Aus dem Gedächtnis:\n${lines.join("\n")}`,
  nothingRecalled: "Dazu ist nichts gespeichert.",
  sources: (files) => `Quelle: ${files.join(", ")}`,
  mended: (raised, time, actions) => `${raised} Der Alarm ging nach ${time}. In der Zeit: ${actions.join("; ")}`,
  asked: (who, request, reports) => `${who} fragte „${request}“. ${reports.join(" ")}`,
  summary: (who, requests, changes) =>
    `${who} fragte: ${requests.join("; ")}${changes.length > 0 ? ` Geändert: ${changes.join(", ")}.` : ""}`,
  correction: (asked, meant) => `Nach „${asked}“ hat der Bediener berichtigt: „${meant}“`,
  proposed: (id, kind, name) => `Der Entwurf ${name} (${kind}) wartet auf einen Admin: \`proposals show ${id}\`.`,
  proposalsFull: (most) => `Es warten schon ${most} Vorschläge. Nehmen Sie zuerst einige an, oder lehnen Sie sie ab.`,

  consoleGreeting: (site, role, hasPin) =>
    `${site}. Ihre Rolle ist ${role}${hasPin ? "; /login erhöht sie" : ""}. /help zeigt die Befehle.`,
  helpHeading: "Geben Sie eine Anfrage ein, oder:",
  newConversation: "Ein neues Gespräch hat begonnen.",
  lineNoise: "Die Zeile war gestört und wurde verworfen. Geben Sie sie neu ein, und prüfen Sie Baudrate und UTF-8.",
  wrongPin: "Die PIN ist falsch.",
  lockedOut: (seconds) => `Zu viele falsche PINs. Versuchen Sie es in ${seconds} s wieder.`,
  loggedIn: (role) => `Ihre Rolle ist jetzt ${role}.`,
  loggedOut: "Abgemeldet.",
  lowMemory: "Der Speicher ist knapp, daher werden neue Anfragen abgelehnt. Alarme und Befehle funktionieren weiter.",
  memoryRecovered: "Es ist wieder genug Speicher frei.",
  reflexOnly:
    "Die Speichergrenze wurde dreimal in einer Stunde überschritten, daher laufen nur Alarme und Befehle. " +
    "Erhöhen Sie runtime.memory_limit_mb, und starten Sie neu.",

  compared: (left, operator, right) => `${left} ${COMPARISONS[operator]} ${right}`,
  joined: (operator, parts) => parts.join(operator === "and" ? " und " : " oder "),
  negated: (condition) => `nicht (${condition})`,
  lasting: (amount, unit) => `${amount} ${UNITS[unit]}`,
  inOrder: (steps) => steps.join(", dann "),
  toSet: (point, value) => `${point} auf ${value} stellen`,
  toWait: (time, until) => (until ? `höchstens ${time} warten, bis gilt: ${until}` : `${time} warten`),
  toBranch: (condition, yes, no) => `falls „${condition}“: ${yes || "nichts"}${no && `; sonst: ${no}`}`,
  toNotify: (notifiers) => `${notifiers.join(" und ")} benachrichtigen`,
  toDiagnose: "eine Diagnose erstellen",
  toRead: (points) => `${points.join(", ")} lesen`,
  toAsk: (request) => `den Agenten „${request}“ fragen`,
  toCall: (tool, given) => `${tool} ${given} verwenden`,
  toVerify: (condition) => `„${condition}“ prüfen`,
  toConfirm: (question) => `„${question}“ von einem Menschen bestätigen lassen`,
  toReport: "das Ergebnis ergänzen",
  toRepeat: (items) => `${items.join(", ")} durchgehen`,

  outcomes: {
    done: "Erledigt",
    shadowed: "Vorgesehen",
    undone: "Zurückgenommen",
    skipped: "Übersprungen",
    failed: "Fehlgeschlagen",
    left: "Verblieben",
  },
  notMet: (condition) => `Nicht erfüllt: ${condition}.`,
  afterUndone: (step) => `Schritt ${step} wurde nicht ausgeführt.`,
  otherBranch: (step) => `Das gilt nur, wenn die Bedingung von Schritt ${step} nicht erfüllt ist.`,
  mayHaveHappened: "Das lief während eines Neustarts, daher ist unklar, ob es geschehen ist. Es wird nicht wiederholt.",
  noLongerHolds: (point, value) => `${point} steht nicht mehr auf ${value}, wie ein früherer Schritt es gestellt hat.`,
  staysSafe: "Das bleibt so, denn es ist der sichere Wert.",
  cantUndo: "Das lässt sich nicht zurücknehmen.",
  notUndone: (cause) => `Das wurde nicht zurückgenommen: ${cause}`,
  verifyFailed: (condition, readings) => `Erwartet, aber nicht erfüllt: ${condition}. ${readings}`,
  noChoice: (choices) => `Das Modell hat nichts davon gewählt: ${choices.join(", ")}.`,
  taskAsks: (task, question) => `die Aufgabe ${task} fortsetzen (${question})`,
  nobodyConfirmed: (change) => `Niemand hat rechtzeitig bestätigt: ${change}.`,
  taskFailed: (task, job, cause) => `Die Aufgabe ${task} ist fehlgeschlagen (${job}). ${cause}`,
  nothingDone: "nichts tun",

  planOf: (steps) => `diesen Plan ausführen: ${steps.map((step, at) => `(${at + 1}) ${step}`).join("; ")}`,
  notNow: (step) => `${step} [gerade nicht erfüllt, daher übersprungen]`,
  onlyAfter: (step, earlier) => `${step} [nur nach ${earlier.join(", ")}]`,
  insteadOf: (step, other) => `${step} [anstelle von ${other}]`,
  onError: (step, how) => `${step} [bei einem Fehler: ${how === "skip" ? "weitermachen" : "anhalten"}]`,
  withUndo: (plan, undoing) => `${plan}. Falls ein Schritt fehlschlägt: ${undoing.join(", dann ")}`,
  failedBefore: (time, cause) => `Ein ähnlicher Plan ist fehlgeschlagen (${time}): ${cause}`,
  replanned: (cause, plan) => `${plan}. Das ist neu geplant. ${cause.replace(/\.$/, "")}`,
  basisChanged: (what) => `Seit der Planung hat sich dies geändert: ${what}.`,
  planRefused: (step, cause) => `Der Plan scheitert an Schritt ${step}. ${cause}`,
  noNotch: (point) => `${point} hat kein min und max. Sagen Sie bitte, um wie viel.`,
  planInterrupted: (report) => `Ein Neustart hat einen Plan abgebrochen, und er wird nicht fortgesetzt.\n${report}`,

  whenever: (condition, time) => `Sobald „${condition}“${time ? ` ${time} lang` : ""} gilt`,
  onAlarm: (alarm) => `Sobald der Alarm ${alarm} kommt`,
  eachPeriod: (time) => `Alle ${time}`,
  onSchedule: (source) =>
    source
      .replace(/^at (\d?\d:\d\d)$/, "Täglich um $1")
      .replace(/^at/, "Zum Zeitpunkt")
      .replace(/^cron/, "Nach dem Zeitplan"),
  alarmReads: (name, trigger, steps) => `${name}: ${trigger}, Alarm auslösen${steps && ` und ${steps}`}.`,
  thenClears: (steps) => `Wenn der Alarm geht: ${steps}.`,
  heldThenLeft: (points) =>
    `Der Alarm hält ${points.join(" und ")}, solange er ansteht, und stellt danach nichts zurück.`,
  alsoSets: (name, point, other, value) =>
    `Konflikt: ${name} stellt ${point}, und ${other} stellt denselben Ausgang auf ${value}.`,
  sameTrigger: (name, other) => `Hinweis: ${name} hat denselben Auslöser wie ${other}.`,
  feedsItself: (name, point) => `Hinweis: ${name} stellt ${point}, wovon der eigene Auslöser abhängt.`,
  behindInterlock: (point, condition) => `Hinweis: ${point} ändert sich nur, solange gilt: ${condition}.`,
  unconfirmedRisk: (point) => `Warnung: ${point} hat ein hohes Risiko, und vor dem Stellen wird niemand gefragt.`,
  trueAlready: (name, raises) =>
    `Hinweis: Die Bedingung von ${name} ist jetzt erfüllt. Die Regel greift daher ${raises ? "sofort" : "erst, wenn die Bedingung zwischendurch nicht erfüllt war"}.`,
  wouldHaveFired: (name, count, stretch, moments) =>
    count === 0
      ? `${name} hätte ${stretch} nicht ausgelöst.`
      : `${name} hätte ${stretch} ${times(count)} ausgelöst: ${moments.join(", ")}${count > moments.length ? ", …" : "."}`,
  inTheLast: (time) => `in den letzten ${time}`,
  fromTo: (from, to) => `von ${from} bis ${to}`,
  atEveryChange: "Bei jeder aufgezeichneten Änderung nachgerechnet.",
  atResolution: (time) =>
    `Mit einer Auflösung von ${time} nachgerechnet (Mittel- und Extremwerte), und feiner, wo vorhanden.`,
  covers: (time) => `Die Aufzeichnung deckt ${time} davon ab.`,
  noRecord: (points) => `Von ${points.join(", ")} ist nichts aufgezeichnet, daher sagt die Nachrechnung nichts aus.`,
  openLoop: "Was die Regel selbst verändert hätte, ist nicht berücksichtigt.",
  ruleWaits: (id) => `Nichts läuft, bis ein Admin zustimmt: \`proposals accept ${id}\`.`,
  ruleSaved: (file) => `Als ${file} gespeichert. Die Regel läuft ab jetzt, ohne Modell.`,
  ruleRemoved: (names) => `Entfernt: ${names.join(", ")}. Die Ausgänge bleiben, wie sie sind.`,
  standingOrder: "Das ist eine dauerhafte Anweisung, daher wird jetzt nichts geschrieben.",

  whichOne: (labels, more) =>
    labels.length === 0
      ? "Welchen Datenpunkt meinen Sie?"
      : `Was meinen Sie: ${labels.join(", ")}${more > 0 ? ` oder etwas anderes (${more} weitere)` : ""}?`,
  whichDate: (dates) => `Meinen Sie ${dates.join(" oder ")}?`,
  whatValue: (label, allowed) => `Worauf soll ${label} gestellt werden? Möglich ist ${allowed}.`,
  takesOnly: (label, allowed) => `${label} erlaubt ${allowed}.`,
  offBy: (gap, isAbove, limit) => `Das liegt ${gap} ${isAbove ? "über" : "unter"} ${limit}.`,
  higherBy: (label, gap) => `${label} ist um ${gap} höher.`,
  extremeOf: (labels, isHighest, count, value) =>
    `Der ${isHighest ? "höchste" : "niedrigste"} von ${count} Werten ist ${value}: ${labels.join(" und ")}.`,
  summed: (isMean, count, value) => `${isMean ? "Der Mittelwert" : "Die Summe"} von ${count} Werten ist ${value}.`,
  thoseOf: (count, of, state, labels) =>
    `${count} von ${of} ${count === 1 ? "ist" : "sind"} ${state}${count > 0 ? `: ${labels.join(", ")}` : ""}.`,
  wasAt: (label, value, time) => `${label} war ${value} (${time}).`,

  usedOn: (label, yesterday, before, change) =>
    `${label}: gestern ${yesterday} verbraucht, am Vortag ${before}${change}.`,
  meanOn: (label, yesterday, before, change) =>
    `${label}: gestern im Mittel ${yesterday}, am Vortag ${before}${change}.`,
  partlyRecorded: "Diese Tage sind nicht vollständig aufgezeichnet.",
  alarmsOn: (yesterday, before, each) =>
    `Alarme: gestern ${yesterday}${each.length > 0 ? ` (${each.join(", ")})` : ""}, am Vortag ${before}.`,
  textHasNoHistory: (point) => `${point} ist ein Text, und Texte haben keinen Verlauf.`,
};
