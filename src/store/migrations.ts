/**
 * Entry N takes `state.db` from `user_version` N to N + 1. A released entry never changes: add another.
 * The file has one version, so the list is in one place; only the folder named in a comment uses a table.
 */
export const MIGRATIONS: readonly string[] = [
  `
  -- safety/
  CREATE TABLE audit (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time TEXT NOT NULL,
    entry TEXT NOT NULL
  ) STRICT;

  -- agent/
  CREATE TABLE runs (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    summary TEXT NOT NULL,
    trace TEXT NOT NULL
  ) STRICT;

  -- store/
  CREATE TABLE facts (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
  ) STRICT;
  `,
  `
  -- safety/: records up to the anchor are from before the chain, or have been dropped.
  ALTER TABLE audit ADD COLUMN hash TEXT;
  CREATE TABLE audit_anchor (id INTEGER NOT NULL, hash TEXT NOT NULL) STRICT;
  INSERT INTO audit_anchor SELECT coalesce(max(id), 0), '' FROM audit;

  -- store/
  CREATE TABLE saved (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;

  -- outbox/
  CREATE TABLE events (seq INTEGER PRIMARY KEY, event TEXT NOT NULL) STRICT;

  -- automation/
  CREATE TABLE logbook (id INTEGER PRIMARY KEY, time TEXT NOT NULL, who TEXT NOT NULL, text TEXT NOT NULL) STRICT;
  CREATE TABLE alarm_log (id INTEGER PRIMARY KEY, time INTEGER NOT NULL, alarm TEXT NOT NULL, event TEXT NOT NULL) STRICT;

  -- plant/
  CREATE TABLE history_points (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE) STRICT;
  CREATE TABLE rollup_times (
    hourly INTEGER NOT NULL,
    time INTEGER NOT NULL,
    rows INTEGER NOT NULL,
    PRIMARY KEY (hourly, time)
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE rollups (
    hourly INTEGER NOT NULL,
    time INTEGER NOT NULL,
    point INTEGER NOT NULL,
    min REAL NOT NULL,
    mean REAL NOT NULL,
    max REAL NOT NULL,
    seconds REAL NOT NULL,
    min_at INTEGER NOT NULL,
    max_at INTEGER NOT NULL,
    PRIMARY KEY (hourly, time, point)
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE samples (id INTEGER PRIMARY KEY, point INTEGER NOT NULL, time INTEGER NOT NULL, value REAL) STRICT;
  CREATE INDEX samples_by_point ON samples (point, time);
  `,
  `
  -- channels/
  CREATE TABLE command_ids (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    print TEXT NOT NULL,
    time INTEGER NOT NULL,
    repeats INTEGER NOT NULL DEFAULT 0,
    reply TEXT
  ) STRICT;
  `,
  `
  -- tasks/: a plan is a job with no task.
  CREATE TABLE jobs (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    task TEXT,
    shelf TEXT NOT NULL CHECK (shelf IN ('open', 'ended', 'dead')),
    job TEXT NOT NULL
  ) STRICT;
  CREATE INDEX jobs_by_shelf ON jobs (shelf);
  CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time INTEGER NOT NULL,
    name TEXT NOT NULL,
    print TEXT NOT NULL,
    mode TEXT NOT NULL,
    text TEXT NOT NULL,
    source TEXT,
    approval TEXT UNIQUE,
    verdict TEXT,
    marked_by TEXT
  ) STRICT;
  CREATE INDEX decisions_by_name ON decisions (name, time);
  `,
  // Lock-outs have a file of their own from here on. An older binary wouldn't see them, so the version keeps it out.
  "SELECT 1",
  `
  -- safety/: people's records that stay behind the anchor, each with the hash that came before it.
  CREATE TABLE audit_kept (id INTEGER PRIMARY KEY, sender TEXT NOT NULL, prior TEXT NOT NULL) STRICT;
  CREATE INDEX audit_kept_by_sender ON audit_kept (sender);
  `,
];

/** The same for the memory's file. `memory_bits` isn't here, since its width is the embedding model's. */
export const MEMORY_MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

  CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    time INTEGER NOT NULL,
    text TEXT NOT NULL,
    source TEXT NOT NULL
  ) STRICT;
  CREATE INDEX memories_by_kind ON memories (kind);
  CREATE INDEX memories_by_time ON memories (time);
  -- The words come already split, and this tokenizer leaves them so.
  CREATE VIRTUAL TABLE memory_words USING fts5(words, content = '', contentless_delete = 1, tokenize = 'ascii');
  CREATE TABLE memory_vectors (id INTEGER PRIMARY KEY, vector BLOB NOT NULL) STRICT;
  CREATE TABLE removed_vectors (id INTEGER PRIMARY KEY) STRICT;
  CREATE TRIGGER memory_removed AFTER DELETE ON memories BEGIN
    DELETE FROM memory_words WHERE rowid = old.id;
    INSERT INTO removed_vectors SELECT id FROM memory_vectors WHERE id = old.id;
    DELETE FROM memory_vectors WHERE id = old.id;
  END;

  CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    channel TEXT NOT NULL,
    who TEXT NOT NULL,
    by_viewer INTEGER NOT NULL,
    started INTEGER NOT NULL,
    last INTEGER NOT NULL,
    turns INTEGER NOT NULL,
    passed INTEGER NOT NULL,
    digested INTEGER NOT NULL DEFAULT 0,
    summary TEXT,
    archive BLOB
  ) STRICT;
  CREATE INDEX conversations_by_last ON conversations (last);
  CREATE INDEX conversations_by_name ON conversations (name);
  -- Once its conversation is archived, a turn keeps only its place and its words.
  CREATE TABLE turns (id INTEGER PRIMARY KEY AUTOINCREMENT, conversation TEXT NOT NULL, turn TEXT) STRICT;
  CREATE INDEX turns_by_conversation ON turns (conversation);
  CREATE VIRTUAL TABLE turn_words USING fts5(words, content = '', contentless_delete = 1, tokenize = 'ascii');
  CREATE TRIGGER turn_removed AFTER DELETE ON turns BEGIN
    DELETE FROM turn_words WHERE rowid = old.id;
  END;

  -- tasks/: how often a correction or a procedure has been seen.
  CREATE TABLE sightings (key TEXT PRIMARY KEY, count INTEGER NOT NULL, time INTEGER NOT NULL) STRICT;
  `,
];
