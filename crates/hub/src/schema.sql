-- Times are ISO 8601 in UTC with milliseconds, so they compare as text. Origins, stacks and metadata are JSON.

CREATE TABLE workspaces (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    description TEXT NOT NULL,
    tech_stack TEXT NOT NULL,
    metadata TEXT NOT NULL,
    registered_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    has_left INTEGER NOT NULL DEFAULT 0,
    -- The feed is the notes after this one, and holds `note_count` of them.
    cleared_through INTEGER NOT NULL DEFAULT 0,
    note_count INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE notes (
    id INTEGER PRIMARY KEY,
    workspace INTEGER NOT NULL,
    tag TEXT NOT NULL,
    sender TEXT NOT NULL,
    origin TEXT NOT NULL,
    posted_at TEXT NOT NULL,
    content TEXT NOT NULL
) STRICT;
CREATE INDEX notes_by_workspace ON notes (workspace);
CREATE INDEX notes_by_tag ON notes (workspace, tag);
CREATE INDEX notes_by_sender ON notes (workspace, sender);
CREATE INDEX notes_by_tag_and_sender ON notes (workspace, tag, sender);

CREATE TABLE tasks (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    workspace INTEGER NOT NULL,
    sender TEXT NOT NULL,
    -- Whose inbox gets the outcome: the joined project that asked, or else the sender.
    asker TEXT NOT NULL,
    origin TEXT NOT NULL,
    status TEXT NOT NULL,
    created_at TEXT NOT NULL,
    deadline TEXT,
    completed_at TEXT,
    method TEXT,
    closed_by TEXT,
    question TEXT NOT NULL,
    response TEXT
) STRICT;
CREATE INDEX tasks_by_sender ON tasks (sender);
CREATE INDEX tasks_pending ON tasks (workspace) WHERE status = 'pending';
CREATE INDEX tasks_due ON tasks (deadline) WHERE status = 'pending' AND deadline IS NOT NULL;

-- A row lives until its recipient has read it.
CREATE TABLE unread (
    id INTEGER PRIMARY KEY,
    recipient TEXT NOT NULL,
    is_note INTEGER NOT NULL,
    -- A note's id or a task's number.
    item INTEGER NOT NULL,
    -- A hook has shown its start.
    is_announced INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX unread_by_recipient ON unread (recipient, is_note);
CREATE INDEX unread_by_task ON unread (item) WHERE is_note = 0;

-- The hash of each imported note, so that a second import adds nothing.
CREATE TABLE imported (hash BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;
