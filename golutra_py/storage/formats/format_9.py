"""Keeps the usage of removed members."""

STEP = """
CREATE TABLE former_usage (  -- the rows of `usage` whose member was removed
    workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    member_id INTEGER NOT NULL,
    member TEXT NOT NULL,  -- its last name
    at REAL NOT NULL,
    model TEXT,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cached_tokens INTEGER NOT NULL,
    cost REAL,
    cost_is_estimate INTEGER NOT NULL
);
CREATE INDEX former_usage_by_time ON former_usage (workspace_id, at);
"""
