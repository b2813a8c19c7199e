-- All worktrees of a project now share the history whose `worktree` is ''.

-- The worktree whose own files it changed: '' for the main one, and NULL if it changed only what all share.
ALTER TABLE operations ADD COLUMN worktree TEXT;
UPDATE operations SET worktree = (SELECT worktree FROM histories WHERE id = history);
CREATE INDEX pending ON operations (history) WHERE state = 'pending';

-- The linked worktrees that the history has files of, until they are removed.
CREATE TABLE worktrees (
    history INTEGER NOT NULL,
    name TEXT NOT NULL,
    examined INTEGER NOT NULL, -- it was searched for files that belong in the shared directory
    PRIMARY KEY (history, name)
) STRICT, WITHOUT ROWID;

-- The last few days on which a memo was written, in that order. One wrong clock cannot move them all.
CREATE TABLE days (id INTEGER PRIMARY KEY, day INTEGER NOT NULL UNIQUE) STRICT;
INSERT INTO days (day) SELECT max(time) - max(time) % 86400000 FROM memos HAVING count(*) > 0;

-- Each linked worktree's history is appended to that one, with `@NAME/` before its paths.
INSERT OR IGNORE INTO histories (worktree, folder, token) SELECT '', folder, token FROM histories;
CREATE TEMP TABLE joined AS
    WITH sizes AS (SELECT *, (SELECT ifnull(max(number), 0) FROM operations WHERE history = id) AS size FROM histories)
    SELECT id AS old, worktree AS name, '@' || worktree || '/' AS prefix, first_value(id) OVER earlier AS new,
        sum(size) OVER earlier - size AS shift
    FROM sizes WINDOW earlier AS (PARTITION BY folder ORDER BY worktree != '', id);
DELETE FROM joined WHERE old = new;
UPDATE operations SET history = new, number = number + shift, target = target + shift FROM joined WHERE history = old;
UPDATE writes SET history = new, operation = operation + shift, path = prefix || path FROM joined WHERE history = old;
UPDATE changes SET history = new, operation = operation + shift, path = prefix || path FROM joined WHERE history = old;
UPDATE memos SET history = new, operation = operation + shift FROM joined WHERE history = old;
UPDATE offers SET history = new, operation = operation + shift FROM joined WHERE history = old;
UPDATE seen SET history = new, path = prefix || path FROM joined WHERE history = old;
INSERT INTO worktrees SELECT new, name, 0 FROM joined;
DELETE FROM histories WHERE worktree != '';
DROP TABLE joined;
