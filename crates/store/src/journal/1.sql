-- One project. `token` is also kept in the project's `.forge/local/`, to follow a moved folder.
CREATE TABLE histories (
    id INTEGER PRIMARY KEY,
    worktree TEXT NOT NULL,
    folder TEXT NOT NULL,
    token TEXT NOT NULL,
    UNIQUE (worktree, folder)
) STRICT;

-- Only `state` is ever updated, and only away from 'pending'.
CREATE TABLE operations (
    history INTEGER NOT NULL,
    number INTEGER NOT NULL,
    time INTEGER NOT NULL, -- milliseconds since 1970
    kind TEXT NOT NULL,
    action TEXT NOT NULL,
    target INTEGER, -- the operation that an undo or a restore names
    state TEXT NOT NULL,
    PRIMARY KEY (history, number)
) STRICT, WITHOUT ROWID;
CREATE INDEX undos ON operations (history, target) WHERE kind = 'undo';

-- Each file's hash before and after an operation.
CREATE TABLE writes (
    history INTEGER NOT NULL,
    operation INTEGER NOT NULL,
    path TEXT NOT NULL,
    before TEXT,
    after TEXT,
    PRIMARY KEY (history, operation, path)
) STRICT, WITHOUT ROWID;

-- Each record before and after an operation, as JSON, with its place in its list.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    history INTEGER NOT NULL,
    operation INTEGER NOT NULL,
    path TEXT NOT NULL,
    list TEXT NOT NULL,
    record TEXT NOT NULL,
    before TEXT,
    before_index INTEGER,
    after TEXT,
    after_index INTEGER,
    moved INTEGER NOT NULL,
    lost INTEGER NOT NULL -- an outside change took away a version that no commit holds
) STRICT;
CREATE INDEX changes_by_operation ON changes (history, operation);
CREATE INDEX changes_by_path ON changes (history, path);

-- What Git must not get: raw turns, candidates, quotes, notices. The layers above give `kind` and `body` their meaning.
CREATE TABLE memos (
    id INTEGER PRIMARY KEY,
    history INTEGER NOT NULL,
    operation INTEGER, -- the operation that it came with, if a file changed
    time INTEGER NOT NULL,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    parent TEXT, -- the key of the memo that it came from, which lasts for good if this one does
    expires INTEGER,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX memos_by_kind ON memos (history, kind);
CREATE INDEX memos_by_key ON memos (key);
CREATE INDEX memos_by_expiry ON memos (expires) WHERE expires NOT NULL;

-- The tables below are bookkeeping, not history.

-- The bytes that each file had when its records were last journaled.
CREATE TABLE seen (
    history INTEGER NOT NULL,
    path TEXT NOT NULL,
    hash TEXT NOT NULL,
    stamp INTEGER,
    PRIMARY KEY (history, path)
) STRICT, WITHOUT ROWID;

-- Operations to offer for restore, until a write follows a brief that did.
CREATE TABLE offers (
    history INTEGER NOT NULL,
    operation INTEGER NOT NULL,
    shown INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (history, operation)
) STRICT, WITHOUT ROWID;
