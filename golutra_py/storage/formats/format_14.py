"""Keeps what waits for the user, what was merged and when, the alerts to send, and the paired devices."""

STEP = """
ALTER TABLE members ADD COLUMN waits TEXT NOT NULL DEFAULT '[]';  -- JSON: questions and limits that ended its turns
ALTER TABLE tasks ADD COLUMN changed_at REAL;  -- when its state last changed
CREATE TRIGGER note_task_change AFTER UPDATE OF state ON tasks WHEN old.state != new.state BEGIN
    UPDATE tasks SET changed_at = (julianday('now') - 2440587.5) * 86400 WHERE id = new.id;
END;
CREATE INDEX deliveries_paused ON deliveries (chain_id) WHERE circumstance = 'paused';
CREATE INDEX turns_failed ON turns (ended_at) WHERE outcome IN ('failed', 'uncertain');

CREATE TABLE attention (
    key TEXT PRIMARY KEY,
    since REAL NOT NULL,
    is_dismissed INTEGER NOT NULL DEFAULT 0,
    is_alerted INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE merges (  -- of work that was no task's
    workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    member_id INTEGER NOT NULL,
    member TEXT NOT NULL,
    branch TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    at REAL NOT NULL
);

CREATE TABLE alerts (  -- that are not sent yet
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    service TEXT NOT NULL,  -- its name, never its address
    key TEXT,  -- of the attention entry
    board_id INTEGER,  -- or else the workspace whose board has finished
    due_at REAL NOT NULL
);

CREATE TABLE devices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    session_hash TEXT NOT NULL UNIQUE,
    paired_at REAL NOT NULL,
    seen_at REAL NOT NULL
);
CREATE TABLE phone_door (id INTEGER PRIMARY KEY CHECK (id = 1), port INTEGER NOT NULL, public_url TEXT);
"""
