"""Adds background work, and lets a delivery wait for a usage limit to reset."""

STEP = """
CREATE TABLE background (
    id INTEGER PRIMARY KEY,
    member_id INTEGER NOT NULL REFERENCES members ON DELETE CASCADE,
    work_id TEXT NOT NULL,  -- the CLI's own
    kind TEXT NOT NULL,
    description TEXT NOT NULL,
    turn_id INTEGER,  -- the turn that started it
    ended_in INTEGER,  -- the turn in which the agent was told of its end; the row goes when that one ends
    UNIQUE (member_id, work_id)
);
ALTER TABLE deliveries ADD COLUMN resume_at REAL;
"""
