import type { Cancel, Clock } from "../../base/clock.ts";
import { Failure } from "../../base/errors.ts";
import { afterReading, onAbort } from "../../base/waiting.ts";
import { DOUBTFUL_PROTECTIVE, isRoutine, URGENCY } from "../../links/urgency.ts";

/** Of any 20 s, the units that answer keep 15. */
const SHARE = { silentMs: 5000, answeringMs: 15_000 };
/** How often a unit that has missed is asked again out of turn. */
const RETRIES = { cleanLine: 1, noisyLine: 5 };
/** A line is noisy for this long after a garbled reply, or after a unit has missed a few and come back. */
const NOISY_FOR_MS = 120_000;
/** More units than this, missing at once, have died together. */
const MOST_HIT_BY_NOISE = 3;
/** An answer earns one credit. A miss passes for noise while its unit can pay for it: up to one request in five. */
const CREDIT = { perMiss: 4, most: 24 };
/** A read, a write and its read-back can all be held within the 10 s of a person's command. */
const MAX_HOLD_MS = 3000;
/** A failed poll or write comes again within 5 s, so a unit's turn is kept for it this long. */
const KEEP_TURN_MS = 6000;
/** A subject that a unit ignores is rationed for this long after its last miss. */
const FORGET_MS = 60_000;

export interface Request {
  urgency: number;
  signal?: AbortSignal;
  /** Tells a unit's requests apart, since it may answer some and never others. Compared by identity. */
  subject?: unknown;
}

/** A request that was never sent, because silence has had its share of the line. */
export class HeldBack extends Failure {
  constructor(
    message: string,
    /** Or else it ignores only this subject. */
    readonly isUnitSilent: boolean,
  ) {
    super("device_unavailable", message);
  }
}

/** What is known of one unit. */
class Account {
  /** It missed its last request. */
  isSilent = false;
  /** Its last miss was free. */
  mayBeNoise = false;
  credit = CREDIT.most;
  /** For each retry that was missed on the line since it last answered, whose it was. */
  spentRetries: Account[] = [];
  /** How often each subject was missed, since one of them was answered. */
  readonly misses = new Map<unknown, number>();
  /** The subjects that it keeps missing while it answers others. */
  readonly ignored = new Set<unknown>();
  lastMiss = { atMs: -Infinity, subject: undefined as unknown, message: "" };
  turnKeptUntilMs = -Infinity;

  get missCount(): number {
    return [...this.misses.values()].reduce((sum, count) => sum + count, 0);
  }

  /** The lowest is next: what may be noise, the newest first, and then whoever was tried longest ago. */
  get place(): number {
    return this.mayBeNoise ? -this.lastMiss.atMs : this.lastMiss.atMs;
  }

  forgetMisses(): void {
    this.misses.clear();
    this.ignored.clear();
    this.turnKeptUntilMs = -Infinity;
  }
}

interface Held {
  account: Account;
  request: Request;
  untilMs: number;
  start(tryUrgency?: number): Promise<void>;
  fail(error: unknown): void;
}

/** A protective write to a unit that may only have lost a read to noise. */
function isPressing({ account, request }: Held): boolean {
  return request.urgency === URGENCY.protective && account.mayBeNoise && request.subject !== account.lastMiss.subject;
}

/** How long the line is left to the units that answer after a miss: the 15 s, split among the misses that fit in 5. */
function pauseAfter(missMs: number): number {
  // To the 10 ms below, or a timer that fires 1 ms late would cost one try in five.
  const fitting = Math.floor(SHARE.silentMs / Math.max(10, missMs - (missMs % 10)));
  return fitting > 0 ? SHARE.answeringMs / fitting : (missMs * SHARE.answeringMs) / SHARE.silentMs;
}

/**
 * Rations the time that a line spends waiting for replies that don't come.
 *
 * 1. A unit that misses a reply is asked again: once on a clean line, and up to five times on a noisy one.
 * 2. If it still doesn't answer, its requests are held off the line, and it takes turns with the other silent units.
 * 3. After each turn that is missed, the line is left to the units that answer, so that they keep 15 s of any 20.
 */
export class SilenceBudget {
  private readonly accounts = new Map<number, Account>();
  private readonly held = new Set<Held>();
  private nextTurnAtMs = 0;
  private noisyUntilMs = 0;
  /** The end of the silence after the last miss. A try that must wait for it isn't given yet, in case a pressing one comes. */
  private lineFreeAtMs = 0;
  private isTrying = false;
  private isClosed = false;
  private cancelReview: Cancel | undefined;

  constructor(private readonly clock: Clock) {}

  /** Whether the line has several units. */
  get isShared(): boolean {
    return this.accounts.size > 1;
  }

  /** Whether the request must go through `hold`. A unit that has the line to itself never does. */
  holds(unit: number, { subject, urgency }: Request): boolean {
    const account = this.accountOf(unit);
    if (!this.isShared || this.isClosed) return false;
    // Polls overtake nobody, so one that is a retry can wait on the line like any other.
    if (urgency === URGENCY.poll && this.hasRetry(account) && this.isNoisy) return false;
    return this.isDoubtful(account, subject);
  }

  /** Whether it is silent beyond what noise explains, and another unit isn't. */
  isDead(unit: number): boolean {
    const account = this.accountOf(unit);
    return account.isSilent && !this.hasRetry(account) && this.anotherIsAlive(account);
  }

  /** Whether the line's noise explains the unit's last miss. */
  isHitByNoise(unit: number): boolean {
    const suspects = [...this.accounts.values()].filter(({ mayBeNoise }) => mayBeNoise);
    return this.isNoisy && this.hasRetry(this.accountOf(unit)) && suspects.length <= MOST_HIT_BY_NOISE;
  }

  /** Calls `send` with the urgency of its try, or with none if its unit answers again. Throws `HeldBack` if neither is soon. */
  hold<T>(unit: number, request: Request, send: (tryUrgency?: number) => Promise<T>): Promise<T> {
    const { promise, resolve, reject } = Promise.withResolvers<T>();
    const account = this.accountOf(unit);
    // A poll must get on to the blocks that its unit does answer.
    const holdMs = isRoutine(request.urgency) && !account.isSilent ? 0 : MAX_HOLD_MS;
    let unlisten: Cancel | undefined;
    const leave = () => {
      this.held.delete(held);
      unlisten?.();
    };
    const held: Held = {
      account,
      request,
      untilMs: this.clock.monotonic() + holdMs,
      start(tryUrgency) {
        leave();
        return send(tryUrgency).then(resolve, reject);
      },
      fail(error) {
        leave();
        reject(error);
      },
    };
    this.held.add(held);
    unlisten = onAbort(request.signal, () => held.fail(request.signal?.reason));
    // Not at once: a write to an answering unit that is asked for in the same instant goes first.
    this.reviewIn(0);
    return promise;
  }

  /** With no `subject`, the unit was heard, in reply to what may be anything that it missed. */
  answered(unit: number, subject?: unknown): void {
    const account = this.accountOf(unit);
    const isBack = subject === undefined ? account.misses.size > 0 : account.misses.has(subject);
    if (isBack) this.cameBack(account);
    account.isSilent = false;
    account.mayBeNoise = false;
    account.credit = Math.min(CREDIT.most, account.credit + 1);
    account.spentRetries = [];
    for (const held of [...this.held]) {
      if (!this.isDoubtful(held.account, held.request.subject)) void held.start();
    }
  }

  heardNoise(): void {
    this.noisyUntilMs = this.clock.monotonic() + NOISY_FOR_MS;
  }

  /** The line was given to the request from `fromMs` to `toMs`, for nothing. */
  missed(unit: number, { subject }: Request, fromMs: number, toMs: number, message: string): void {
    const account = this.accountOf(unit);
    const nowMs = this.clock.monotonic();
    const wasSilent = account.isSilent;
    if (!wasSilent && nowMs - account.lastMiss.atMs > FORGET_MS) account.forgetMisses();
    // Units that die together share their retries, or each would cost several misses to be found.
    if (wasSilent && account.mayBeNoise) {
      for (const each of this.accounts.values())
        each.spentRetries = [...each.spentRetries, account].slice(-RETRIES.noisyLine);
    }

    const missesBefore = account.misses.get(subject) ?? 0;
    const isIgnored = !wasSilent && missesBefore >= this.retriesAllowed;
    const isExcused = wasSilent ? this.hasRetry(account) : !isIgnored;
    account.mayBeNoise = isExcused && account.credit >= CREDIT.perMiss;
    if (isExcused) account.credit = Math.max(0, account.credit - CREDIT.perMiss);
    if (!account.mayBeNoise && this.anotherIsAlive(account)) {
      const missMs = toMs - fromMs;
      this.nextTurnAtMs = Math.max(this.nextTurnAtMs, fromMs) + missMs + pauseAfter(missMs);
    }

    if (isIgnored) account.ignored.add(subject);
    else account.isSilent = true;
    account.misses.set(subject, missesBefore + 1);
    account.lastMiss = { atMs: nowMs, subject, message };
    this.lineFreeAtMs = toMs;
    if (this.held.size > 0) this.reviewIn(0);
  }

  /** Lets all that is held go to the line, which is closed, and says so. */
  close(): void {
    this.isClosed = true;
    this.cancelReview?.();
    for (const held of [...this.held]) void held.start();
  }

  /** The retries that it took were no sign of units dying together, so the others get them back. */
  private cameBack(account: Account): void {
    if (account.missCount <= RETRIES.noisyLine) this.heardNoise();
    account.forgetMisses();
    for (const other of this.accounts.values()) other.spentRetries = other.spentRetries.filter((by) => by !== account);
  }

  private get isNoisy(): boolean {
    return this.clock.monotonic() < this.noisyUntilMs;
  }

  private get retriesAllowed(): number {
    return this.isNoisy ? RETRIES.noisyLine : RETRIES.cleanLine;
  }

  private hasRetry(account: Account): boolean {
    return account.mayBeNoise && account.spentRetries.length < this.retriesAllowed;
  }

  private accountOf(unit: number): Account {
    return this.accounts.getOrInsertComputed(unit, () => new Account());
  }

  private isDoubtful({ isSilent, ignored, lastMiss }: Account, subject: unknown): boolean {
    return isSilent || (ignored.has(subject) && this.clock.monotonic() - lastMiss.atMs <= FORGET_MS);
  }

  /** When none is, it is the cable, and there is nobody to make room for. */
  private anotherIsAlive(account: Account): boolean {
    return [...this.accounts.values()].some((other) => other !== account && (!other.isSilent || this.hasRetry(other)));
  }

  private reviewIn(delayMs: number): void {
    this.cancelReview?.();
    this.cancelReview = afterReading(this.clock, Math.ceil(delayMs), () => this.review());
  }

  private review(): void {
    const nowMs = this.clock.monotonic();
    const next = this.isTrying ? undefined : this.nextTry(nowMs);
    if (next) void this.giveTry(next);
    for (const { account, untilMs, fail } of [...this.held]) {
      if (untilMs > nowMs) continue;
      account.turnKeptUntilMs = nowMs + KEEP_TURN_MS;
      fail(new HeldBack(account.lastMiss.message, account.isSilent));
    }
    if (this.held.size === 0) return;
    const times = [this.nextTurnAtMs, this.lineFreeAtMs, ...[...this.held].map(({ untilMs }) => untilMs)];
    this.reviewIn(Math.min(...times.filter((atMs) => atMs > nowMs)) - nowMs);
  }

  private async giveTry(held: Held): Promise<void> {
    this.isTrying = true;
    // Behind the polls that wait, so that they don't sit through one miss after another.
    await held.start(isPressing(held) ? DOUBTFUL_PROTECTIVE : URGENCY.poll);
    this.isTrying = false;
    if (this.held.size > 0) this.reviewIn(0);
  }

  private nextTry(nowMs: number): Held | undefined {
    let isTurnFree = this.nextTurnAtMs <= nowMs;
    for (const account of [...this.accounts.values()].sort((a, b) => a.place - b.place)) {
      const next = this.nextOf(account);
      if (!next) {
        if (account.turnKeptUntilMs > nowMs) isTurnFree = false;
        continue;
      }
      if (this.lineFreeAtMs > nowMs && !isPressing(next)) continue;
      if (isTurnFree || this.hasRetry(account) || !this.anotherIsAlive(account)) return next;
    }
    return undefined;
  }

  /** The most urgent, but not what it missed last, if there is another to try. */
  private nextOf(account: Account): Held | undefined {
    const own = [...this.held].filter((held) => held.account === account);
    own.sort((a, b) => a.request.urgency - b.request.urgency);
    return own.find(({ request }) => request.subject !== account.lastMiss.subject) ?? own[0];
  }
}
