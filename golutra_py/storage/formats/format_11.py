"""Lets a task have agents of its own, and keeps the story of each attempt."""

STEP = """
ALTER TABLE workspaces ADD COLUMN parallel INTEGER NOT NULL DEFAULT 4;  -- task agents that may work at once
ALTER TABLE workspaces ADD COLUMN run_command TEXT NOT NULL DEFAULT '';
ALTER TABLE workspaces ADD COLUMN port INTEGER;  -- the first of its checking folder's ten
ALTER TABLE members ADD COLUMN port INTEGER;  -- the first of its ten
ALTER TABLE members ADD COLUMN task_id INTEGER;  -- that it was made for
ALTER TABLE conversations ADD COLUMN task_id INTEGER;  -- set once its task agent has gone; then it is only read
ALTER TABLE comments ADD COLUMN sent INTEGER NOT NULL DEFAULT 0;  -- then it stays until it is resolved
ALTER TABLE comments ADD COLUMN author TEXT NOT NULL DEFAULT '';  -- the reviewer's name; empty for the user
ALTER TABLE tasks ADD COLUMN waits_for TEXT;  -- why its agents do not start yet
ALTER TABLE turns ADD COLUMN waited REAL NOT NULL DEFAULT 0;  -- seconds in which a question waited for the user
ALTER TABLE attempts ADD COLUMN usage TEXT;
ALTER TABLE attempts ADD COLUMN clashes TEXT NOT NULL DEFAULT '[]';
"""
