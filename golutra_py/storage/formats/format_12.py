"""Lets a task begin at an issue and end as a pull request."""

STEP = """
CREATE TABLE forges (url TEXT PRIMARY KEY, account TEXT NOT NULL);  -- never a token

ALTER TABLE tasks ADD COLUMN remote TEXT;  -- whose copy of the target its work starts from; NULL for the user's own
ALTER TABLE tasks ADD COLUMN source TEXT;  -- JSON: the issue, pull request or branch that it was made from
ALTER TABLE tasks ADD COLUMN unconfirmed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE attempts ADD COLUMN description TEXT;  -- of its pull request: the title, and the text on the lines below
ALTER TABLE attempts ADD COLUMN is_described_by_user INTEGER NOT NULL DEFAULT 0;

-- `storage/pull_requests.py` explains the columns.
CREATE TABLE pull_requests (
    id INTEGER PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
    repository TEXT NOT NULL,
    source TEXT NOT NULL,
    branch TEXT NOT NULL,
    taken TEXT,
    sending TEXT,
    pushed_at REAL NOT NULL DEFAULT 0,
    shown TEXT,
    base_commit TEXT NOT NULL DEFAULT '',
    merge_commit TEXT,
    needs_you TEXT,
    looked_at TEXT NOT NULL DEFAULT '',
    stopped_at TEXT,
    fixes INTEGER NOT NULL DEFAULT 0,
    failed_commit TEXT,
    fixing TEXT NOT NULL DEFAULT '[]',
    unanswered TEXT NOT NULL DEFAULT '[]',
    excused TEXT NOT NULL DEFAULT '[]'
);

CREATE TABLE forge_comments (
    id INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL REFERENCES pull_requests ON DELETE CASCADE,
    key TEXT NOT NULL,
    comment TEXT NOT NULL,
    state TEXT NOT NULL,
    UNIQUE (task_id, key)
);
"""
