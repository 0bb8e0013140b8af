"""Adds a turn's changes, undo, review marks, comments, and what a merge needs."""

STEP = """
ALTER TABLE workspaces ADD COLUMN setup_command TEXT NOT NULL DEFAULT '';
ALTER TABLE workspaces ADD COLUMN check_command TEXT NOT NULL DEFAULT '';
ALTER TABLE members ADD COLUMN reviewed TEXT;  -- the snapshot that the user last marked as reviewed

ALTER TABLE turns ADD COLUMN watched_from REAL;  -- the times of its two snapshots
ALTER TABLE turns ADD COLUMN watched_to REAL;
ALTER TABLE turns ADD COLUMN changes TEXT;  -- JSON
ALTER TABLE turns ADD COLUMN changes_notice TEXT;  -- a code, as JSON: why it has no record of changes
ALTER TABLE turns ADD COLUMN undone INTEGER NOT NULL DEFAULT 0;
CREATE INDEX turns_watched ON turns (member_id)
WHERE watched_from IS NOT NULL AND changes IS NULL AND changes_notice IS NULL;

CREATE TABLE rewrites (  -- what the engine itself wrote into a member's folder, stored before the first file
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    member_id INTEGER NOT NULL REFERENCES members ON DELETE CASCADE,
    kind TEXT NOT NULL,  -- 'undo', 'redo', 'revert' or 'restore'
    turn_id INTEGER,
    tree_before TEXT NOT NULL,
    tree_after TEXT NOT NULL,
    paths TEXT NOT NULL,  -- JSON
    done INTEGER NOT NULL DEFAULT 0,
    told INTEGER NOT NULL DEFAULT 0  -- to the member
);
CREATE INDEX rewrites_by_member ON rewrites (member_id, told);

CREATE TABLE viewed (
    member_id INTEGER NOT NULL REFERENCES members ON DELETE CASCADE,
    scope TEXT NOT NULL,
    path TEXT NOT NULL,
    version TEXT NOT NULL,  -- of the file's change when it was marked
    PRIMARY KEY (member_id, scope, path)
);

CREATE TABLE comments (  -- drafts; a row goes when it is sent
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    member_id INTEGER NOT NULL REFERENCES members ON DELETE CASCADE,
    path TEXT NOT NULL,
    side TEXT NOT NULL,  -- 'old' or 'new'
    anchor TEXT NOT NULL,  -- JSON: the line's number, the quoted lines and those around them
    text TEXT NOT NULL
);
CREATE INDEX comments_by_member ON comments (member_id);
"""
