"""Adds work and verdicts, and keeps what the engine must know of a delivery apart from the sentence about it.

Only git can tell the target and the base of a worktree that is there already, so the engine adds those rows.
"""

STEP = """
ALTER TABLE deliveries ADD COLUMN circumstance TEXT;
ALTER TABLE deliveries ADD COLUMN limit_resets_at REAL;
UPDATE deliveries SET
    circumstance = CASE json_extract(reason, '$.name')
        WHEN 'budget' THEN 'paused'
        WHEN 'in_background' THEN 'in_background'
        WHEN 'refused' THEN 'refused'
        WHEN 'engine_stopped' THEN 'lost'
        WHEN 'unconfirmed' THEN 'lost'
        WHEN 'background_lost' THEN 'lost'
    END,
    limit_resets_at = CASE json_extract(reason, '$.name')
        WHEN 'usage_limit_until' THEN CAST(json_extract(reason, '$.arguments.until') AS REAL)
    END
WHERE reason IS NOT NULL;

CREATE TABLE work (
    id INTEGER PRIMARY KEY REFERENCES members ON DELETE CASCADE,
    target TEXT,
    bases TEXT NOT NULL,  -- JSON
    arriving TEXT,
    belongings TEXT NOT NULL,  -- JSON
    move TEXT,  -- JSON
    detour TEXT,  -- JSON
    message TEXT,
    message_tree TEXT
);

CREATE TABLE verdicts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    tree TEXT NOT NULL,
    command TEXT NOT NULL,
    preparation TEXT NOT NULL,
    exit_code INTEGER NOT NULL,
    output TEXT NOT NULL,
    rewritten TEXT NOT NULL,  -- JSON
    flaky INTEGER NOT NULL
);
CREATE INDEX verdicts_by_tree ON verdicts (workspace_id, tree);

ALTER TABLE tasks ADD COLUMN target TEXT;
ALTER TABLE tasks ADD COLUMN awaits_commit INTEGER NOT NULL DEFAULT 0;
CREATE INDEX tasks_awaiting_commit ON tasks (id) WHERE awaits_commit;
ALTER TABLE attempts ADD COLUMN branch TEXT;
ALTER TABLE attempts ADD COLUMN flags TEXT NOT NULL DEFAULT '[]';  -- JSON
ALTER TABLE attempts ADD COLUMN tree TEXT;
ALTER TABLE attempts ADD COLUMN turn_id INTEGER;
ALTER TABLE attempts ADD COLUMN asked INTEGER NOT NULL DEFAULT 0;
ALTER TABLE attempts ADD COLUMN commit_message TEXT;
ALTER TABLE attempts ADD COLUMN earlier_branch TEXT;
ALTER TABLE attempts ADD COLUMN earlier_base TEXT;
ALTER TABLE attempts ADD COLUMN rivals_tests TEXT NOT NULL DEFAULT '[]';  -- JSON
ALTER TABLE attempts ADD COLUMN compared TEXT NOT NULL DEFAULT '';
ALTER TABLE attempts ADD COLUMN paths TEXT NOT NULL DEFAULT '[]';  -- JSON
UPDATE attempts SET asked = 1 WHERE state = 'merging';
"""
