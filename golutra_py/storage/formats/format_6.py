"""Adds the board: tasks, members' attempts at them, and schedules."""

STEP = """
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    client_key TEXT UNIQUE,
    spec TEXT NOT NULL,  -- JSON: title, body, members, the tasks before it, check and merge
    state TEXT NOT NULL,
    position REAL NOT NULL,
    held INTEGER NOT NULL DEFAULT 0,
    reason TEXT,  -- a code, as JSON
    note TEXT NOT NULL DEFAULT '',
    round INTEGER NOT NULL DEFAULT 0,  -- how often it has started
    start_commit TEXT,  -- that several members all start from
    creator_id INTEGER,  -- this and the next five are for a task that an agent added
    creator TEXT,
    parent_id INTEGER,
    chain_id INTEGER,  -- in which its creator hears of its end
    budget_chain_id INTEGER,  -- that pays for it
    untold INTEGER NOT NULL DEFAULT 0,  -- its creator has yet to hear
    created_at REAL NOT NULL
);
CREATE INDEX tasks_by_workspace ON tasks (workspace_id, position);
CREATE INDEX tasks_by_state ON tasks (state, position);
CREATE INDEX tasks_by_parent ON tasks (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX tasks_untold ON tasks (id) WHERE untold;

CREATE TABLE attempts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
    round INTEGER NOT NULL,
    member_id INTEGER NOT NULL,
    member TEXT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT,  -- a code, as JSON
    message_id INTEGER,  -- that delivered the task; also the id of its chain
    sent_back INTEGER NOT NULL DEFAULT 0,
    passed INTEGER,
    output TEXT,
    files INTEGER,
    added INTEGER,
    removed INTEGER,
    seconds REAL,
    tokens INTEGER,
    old_commit TEXT,
    new_commit TEXT,
    leftover TEXT,  -- its unmerged work is in the worktree: 'stays' until the next task, or 'goes' at once
    aside_branch TEXT,
    started_at REAL NOT NULL
);
CREATE INDEX attempts_by_task ON attempts (task_id, round);
CREATE INDEX attempts_by_member ON attempts (member_id, id);
CREATE INDEX attempts_by_state ON attempts (state);
CREATE INDEX attempts_to_set_aside ON attempts (id) WHERE leftover = 'goes';

CREATE TABLE schedules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    conversation_id INTEGER NOT NULL,
    spec TEXT NOT NULL,  -- JSON: name, text and timing
    next_at REAL,  -- NULL while it is paused
    last_message_id INTEGER
);

CREATE TABLE schedule_runs (
    id INTEGER PRIMARY KEY,
    schedule_id INTEGER NOT NULL REFERENCES schedules ON DELETE CASCADE,
    at REAL NOT NULL,
    outcome TEXT NOT NULL,  -- 'sent', 'skipped' or 'failed'
    reason TEXT,  -- a code, as JSON
    message_id INTEGER
);
CREATE INDEX runs_by_schedule ON schedule_runs (schedule_id, id);
"""
