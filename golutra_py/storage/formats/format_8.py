"""Keeps what the engine must know of a delivery apart from the sentence that explains it."""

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
"""
