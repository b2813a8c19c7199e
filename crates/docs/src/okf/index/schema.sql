CREATE TABLE IF NOT EXISTS meta (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;

-- A row for each Markdown file. A reserved file has no id and no card. A key is never used twice.
CREATE TABLE IF NOT EXISTS pages (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL,
    stamp INTEGER,
    digest INTEGER NOT NULL,
    id TEXT,
    type TEXT,
    length INTEGER NOT NULL,
    passages INTEGER NOT NULL,
    card TEXT,
    ties TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS pages_by_path ON pages (path);
CREATE INDEX IF NOT EXISTS pages_by_id ON pages (id, type, length, passages);

CREATE TABLE IF NOT EXISTS tags (page INTEGER, tag TEXT, PRIMARY KEY (page, tag)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS tags_by_name ON tags (tag);

CREATE TABLE IF NOT EXISTS passages (key INTEGER PRIMARY KEY, heading TEXT, anchor TEXT, skip INTEGER, text TEXT NOT NULL);

-- The row id says all that ranking needs; see posting.rs.
CREATE VIRTUAL TABLE IF NOT EXISTS postings
    USING fts5(terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii);
CREATE VIRTUAL TABLE IF NOT EXISTS stems USING fts5vocab(postings, row);
CREATE TABLE IF NOT EXISTS common (stem TEXT PRIMARY KEY, gaps BLOB NOT NULL);

-- Words before stemming, for prefixes and typos. One whose last page has gone may stay.
CREATE TABLE IF NOT EXISTS words (word TEXT PRIMARY KEY) WITHOUT ROWID;

-- Filled on first need after a change, with the summary in `meta`.
CREATE TABLE IF NOT EXISTS links (source INTEGER, target INTEGER, PRIMARY KEY (source, target)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS links_by_target ON links (target);
