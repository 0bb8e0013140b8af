"""Adds usage, messages that join a turn, and the place of a reply's text among its steps."""

STEP = """
CREATE TABLE usage (  -- one row for each call of a model; it outlives a cleared chat
    member_id INTEGER NOT NULL REFERENCES members ON DELETE CASCADE,
    key TEXT NOT NULL,  -- the CLI's own
    turn_id INTEGER,
    at REAL NOT NULL,
    model TEXT,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cached_tokens INTEGER NOT NULL,
    cost REAL,  -- in US dollars
    cost_is_estimate INTEGER NOT NULL,  -- from list prices, and not from the CLI
    PRIMARY KEY (member_id, key)
);
CREATE INDEX usage_by_time ON usage (member_id, at);
CREATE INDEX usage_by_turn ON usage (turn_id) WHERE turn_id IS NOT NULL;
ALTER TABLE members ADD COLUMN gauges TEXT NOT NULL DEFAULT '{}';  -- JSON: model, context and limits
ALTER TABLE messages ADD COLUMN text_at INTEGER;
ALTER TABLE deliveries ADD COLUMN urgent INTEGER NOT NULL DEFAULT 0;  -- goes into the turn under way
ALTER TABLE deliveries ADD COLUMN joins INTEGER;  -- the delivery whose turn it shares, and so ends with
CREATE INDEX deliveries_by_join ON deliveries (joins) WHERE joins IS NOT NULL;
CREATE INDEX deliveries_urgent ON deliveries (member_id) WHERE urgent AND state = 'queued';
"""
