import { Failure } from "../base/errors.ts";
import type { Messages } from "../base/messages/en.ts";
import { Batcher } from "../store/batcher.ts";
import type { Statement } from "../store/protocol.ts";
import type { Store } from "../store/store.ts";

export interface Link {
  id: number;
  hash: string;
}

interface Text {
  time: string;
  entry: string;
}

export interface Verified {
  records: number;
  /** Kept somewhere else, it shows whether the whole chain was written anew. */
  head: Link;
}

const MAX_RECORDS = 100_000;
/** People's records beyond those: a year at 270 writes a day, each with its `sending`. */
const MAX_KEPT = 200_000;
const ROWS_AT_ONCE = 500;

/** Counts records that were deleted from the end, so that their gap stays. */
const LAST_ID = "coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'audit'), 0)";
export const HEAD = `SELECT ${LAST_ID} AS id, coalesce((SELECT hash FROM audit ORDER BY id DESC LIMIT 1), '') AS hash`;
const MOVE_ANCHOR = `UPDATE audit_anchor SET (id, hash) = (SELECT id, hash FROM audit WHERE id = ?1)
  WHERE id < ?1 AND EXISTS (SELECT 1 FROM audit WHERE id = ?1 AND hash IS NOT NULL)`;
/** What a person did or agreed to, and every stop and deploy. Anyone can cause a viewer's refusals, so those don't count. */
const IS_PEOPLES = `entry ->> 'channel' NOT IN ('alarm', 'rule', 'task', 'runtime', 'device')
    AND NOT (entry ->> 'role' = 'viewer' AND entry ->> 'status' = 'refused')
  OR entry ->> 'decided_by' IS NOT NULL OR entry ->> 'operation' IN ('estop', 'deploy') AND entry ->> 'status' != 'refused'`;
const KEEP = `INSERT OR IGNORE INTO audit_kept (id, sender, prior)
  SELECT a.id, concat(entry ->> 'channel', ' ', entry ->> 'who'), iif(a.id = anchor.id + 1, anchor.hash, coalesce((SELECT hash FROM audit WHERE id = a.id - 1), ''))
  FROM audit_anchor AS anchor CROSS JOIN audit AS a WHERE a.id > anchor.id AND a.id <= ? AND (${IS_PEOPLES}) ORDER BY a.id`;
const PRUNE_EVERY = 1000;
/** Whoever has the most gives way, so that a SCADA or a script which writes all day can't push out anyone else. */
const PAST_KEEPING = `SELECT id FROM audit_kept
  WHERE sender = (SELECT sender FROM audit_kept GROUP BY sender ORDER BY count(*) DESC, min(id) LIMIT 1)
  ORDER BY id LIMIT max(0, (SELECT count(*) FROM audit_kept) - ${MAX_KEPT})`;
const DROP =
  "DELETE FROM audit WHERE id > (SELECT id FROM audit_anchor) AND id < ? AND id NOT IN (SELECT id FROM audit_kept)";
const DROP_ANCHOR = "DELETE FROM audit WHERE id = ? AND id NOT IN (SELECT id FROM audit_kept)";
/** Each that stays, and each that should. */
const KEPT_PAGE = `SELECT id, time, entry, hash, prior FROM (
    SELECT id FROM (SELECT id FROM audit_kept WHERE id > ?1 AND id <= ?2 ORDER BY id LIMIT ${ROWS_AT_ONCE}) UNION
    SELECT id FROM (SELECT id FROM audit WHERE id > ?1 AND id <= ?2 AND hash IS NOT NULL ORDER BY id LIMIT ${ROWS_AT_ONCE})
  ) LEFT JOIN audit USING (id) LEFT JOIN audit_kept USING (id) ORDER BY id LIMIT ${ROWS_AT_ONCE}`;
const FIRST_PAGE = `
  SELECT id, '' AS time, '' AS entry, hash FROM audit_anchor UNION ALL
  SELECT * FROM (SELECT id, time, entry, hash FROM audit WHERE id > (SELECT id FROM audit_anchor) ORDER BY id LIMIT ${ROWS_AT_ONCE})`;
const NEXT_PAGE = `SELECT id, time, entry, hash FROM audit WHERE id > ? ORDER BY id LIMIT ${ROWS_AT_ONCE}`;

function linkAfter({ id, hash }: Link, { time, entry }: Text): Link {
  return { id: id + 1, hash: Bun.CryptoHasher.hash("sha256", `${hash}\n${id + 1}\n${time}\n${entry}`, "hex") };
}

/** Adds records after `last`, and drops those past the bound that aren't people's. */
export function appending(last: Link, texts: readonly Text[]): { statements: Statement[]; head: Link } {
  const statements: Statement[] = [];
  let head = last;
  for (const text of texts) {
    head = linkAfter(head, text);
    statements.push(["INSERT INTO audit VALUES (?, ?, ?, ?)", head.id, text.time, text.entry, head.hash]);
  }
  const dropped = head.id - MAX_RECORDS;
  if (dropped > 0) statements.push([KEEP, dropped], [DROP, dropped], [MOVE_ANCHOR, dropped], [DROP_ANCHOR, dropped]);
  if (dropped > 0 && head.id % PRUNE_EVERY < texts.length)
    statements.push(
      ...["audit", "audit_kept"].map((table): Statement => [`DELETE FROM ${table} WHERE id IN (${PAST_KEEPING})`]),
    );
  return { statements, head };
}

/** The audit's rows. Each hash covers the one before. The anchor is the last link that was dropped for age. */
export class AuditChain {
  private head: (Link & { replacements: number }) | undefined;
  private readonly batcher = new Batcher<Text>((texts) => this.write(texts));

  constructor(private readonly store: Store) {}

  append(time: string, entry: string): Promise<void> {
    return this.batcher.add({ time, entry });
  }

  /** Resolves when all that was appended is on disk, or lost. */
  settled(): Promise<unknown> {
    return this.batcher.settled();
  }

  /** Throws at the first record that was changed, removed or put in. */
  async verify(signal: AbortSignal, say: Messages): Promise<Verified> {
    const broken = (id: number) => new Failure("audit_broken", say.auditBroken(id));
    await this.settled();
    const [last] = await this.store.run<Link>([[HEAD]]);
    let [anchor, ...page] = await this.store.run<Link & Text>([[FIRST_PAGE]]);
    if (!anchor) throw broken(1);
    let head: Link = { id: anchor.id, hash: anchor.hash };
    while (page.length > 0) {
      for (const row of page) {
        head = linkAfter(head, row);
        if (row.id !== head.id || row.hash !== head.hash) throw broken(head.id);
      }
      signal.throwIfAborted();
      page = await this.store.run([[NEXT_PAGE, head.id]]);
    }
    if (head.id < (last?.id ?? 0)) throw broken(head.id + 1);
    const kept = await this.verifyKept(anchor.id, signal, broken);
    return { records: kept + head.id - anchor.id, head };
  }

  /** Behind the anchor the chain has gaps, so each record is checked against the hash that came before it. Gives their number. */
  private async verifyKept(untilId: number, signal: AbortSignal, broken: (id: number) => Failure): Promise<number> {
    let count = 0;
    for (let after = 0; ; ) {
      const page = await this.store.run<Link & Text & { prior: string }>([[KEPT_PAGE, after, untilId]]);
      for (const row of page)
        if (linkAfter({ id: row.id - 1, hash: row.prior }, row).hash !== row.hash) throw broken(row.id);
      count += page.length;
      after = page.at(-1)?.id ?? untilId;
      if (page.length < ROWS_AT_ONCE) return count;
      signal.throwIfAborted();
    }
  }

  private async write(texts: readonly Text[]): Promise<void> {
    const kept = this.head?.replacements === this.store.replacements ? this.head : undefined;
    const last = kept ?? (await this.store.run<Link>([[HEAD]], "audit"))[0] ?? { id: 0, hash: "" };
    // A job that timed out may still land, so after any failure the head is read again.
    this.head = undefined;
    const { statements, head } = appending(last, texts);
    const { replacements } = this.store;
    await this.store.run(statements, "audit");
    this.head = { ...head, replacements };
  }
}
