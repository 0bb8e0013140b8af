"""Lets a conversation go on elsewhere or from an earlier point, and gives spending a ceiling."""

STEP = """
ALTER TABLE members ADD COLUMN hand_over TEXT;  -- JSON; until its next conversation has had a prompt
ALTER TABLE members ADD COLUMN remembers_after INTEGER NOT NULL DEFAULT 0;  -- the last turn that it was made to forget
ALTER TABLE turns ADD COLUMN remembers_after INTEGER NOT NULL DEFAULT 0;  -- its member's, when it began
ALTER TABLE turns ADD COLUMN folded_under INTEGER;  -- the message that is its fold's line
ALTER TABLE messages ADD COLUMN folded_under INTEGER;
ALTER TABLE messages ADD COLUMN folded INTEGER NOT NULL DEFAULT 0;  -- how many lie under it
ALTER TABLE deliveries ADD COLUMN tried TEXT NOT NULL DEFAULT '[]';  -- JSON: accounts at whose limit it has been
UPDATE deliveries SET circumstance = 'at_limit'
WHERE state = 'failed' AND json_extract(reason, '$.name') IN ('usage_limit', 'usage_limit_until');

CREATE INDEX turns_by_fold ON turns (folded_under) WHERE folded_under IS NOT NULL;
CREATE INDEX messages_by_fold ON messages (folded_under) WHERE folded_under IS NOT NULL;
CREATE INDEX attempts_by_chain ON attempts (message_id);

DROP VIEW visible_messages;
CREATE VIEW uncleared_messages AS SELECT * FROM messages
WHERE id > coalesce((SELECT up_to FROM cleared WHERE cleared.conversation_id = messages.conversation_id), 0);
CREATE VIEW visible_messages AS SELECT * FROM uncleared_messages WHERE folded_under IS NULL;

-- `storage/folds.py` explains the JSON of these two.
CREATE TABLE folds (id INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE, fold TEXT NOT NULL);
CREATE TABLE rewinds (id INTEGER PRIMARY KEY, rewind TEXT NOT NULL);

CREATE TABLE budgets (
    id INTEGER PRIMARY KEY,
    workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    task_id INTEGER UNIQUE REFERENCES tasks ON DELETE CASCADE,  -- NULL for the workspace's own
    ceiling TEXT NOT NULL,  -- JSON
    dollars REAL NOT NULL DEFAULT 0,
    tokens INTEGER NOT NULL DEFAULT 0,
    unpriced INTEGER NOT NULL DEFAULT 0  -- calls whose cost is not known
);
"""
