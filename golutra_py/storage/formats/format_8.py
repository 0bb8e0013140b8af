"""Adds work, verdicts and the authors of changes, and keeps a delivery's facts apart from the sentence about it.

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
    message_tree TEXT,
    merged_at REAL,
    merged_into TEXT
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
    made TEXT NOT NULL,  -- JSON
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

-- In the user's folder, an earlier turn's change is the agent's if one of its steps names the file.
UPDATE turns SET changes = (
    SELECT json_group_array(json_set(change.value, '$.by', CASE
        WHEN members.worktree IS NOT NULL OR json_extract(members.spec, '$.cli') = 'shell' OR EXISTS (
            SELECT 1 FROM steps WHERE message_id = turns.reply_id AND json_extract(step, '$.kind') = 'tool' AND CASE
                WHEN json_extract(step, '$.path') IS NULL
                THEN instr(json_extract(step, '$.text'), json_extract(change.value, '$.path'))
                ELSE json_extract(step, '$.path') = json_extract(change.value, '$.path')
                    AND json_extract(step, '$.diff') IS NOT NULL
            END
        ) THEN 'agent' ELSE 'unsure'
    END)) FROM json_each(turns.changes) AS change JOIN members ON members.id = turns.member_id
) WHERE changes != '[]';
UPDATE turns SET snapshot_before = json_set(snapshot_before, '$.unsure', json((
    SELECT json_group_array(json_extract(value, '$.path')) FROM json_each(turns.changes)
    WHERE json_extract(value, '$.by') = 'unsure'
))) WHERE changes != '[]';
"""
