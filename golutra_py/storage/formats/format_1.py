"""The first format."""

STEP = """
CREATE TABLE workspaces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL UNIQUE,
    opened_at REAL NOT NULL
);
CREATE TABLE members (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    spec TEXT NOT NULL,  -- JSON
    dnd INTEGER NOT NULL DEFAULT 0,
    running INTEGER NOT NULL DEFAULT 0,  -- still set at start-up only after a crash
    session_id TEXT,
    introduced TEXT NOT NULL DEFAULT '',  -- the introduction that this session has had
    known_team TEXT NOT NULL DEFAULT '',  -- the roster that this session was last told
    worktree TEXT,  -- the git worktree that we made for it
    subfolder TEXT NOT NULL DEFAULT ''  -- the workspace's place in its repository
);
CREATE TABLE conversations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    name TEXT NOT NULL,
    member_id INTEGER REFERENCES members ON DELETE CASCADE,
    read_up_to INTEGER NOT NULL DEFAULT 0,
    draft TEXT NOT NULL DEFAULT '',
    pinned INTEGER NOT NULL DEFAULT 0,
    muted INTEGER NOT NULL DEFAULT 0,
    lead_id INTEGER REFERENCES members ON DELETE SET NULL
);
CREATE TABLE seen (  -- up to when a member has been told of a channel's messages
    member_id INTEGER NOT NULL REFERENCES members ON DELETE CASCADE,
    conversation_id INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    up_to REAL NOT NULL,
    PRIMARY KEY (member_id, conversation_id)
);
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation_id INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    author TEXT NOT NULL,
    author_kind TEXT NOT NULL,
    member_id INTEGER,
    text TEXT NOT NULL,
    streaming INTEGER NOT NULL DEFAULT 0,
    steps TEXT NOT NULL DEFAULT '[]',  -- JSON
    notice TEXT NOT NULL DEFAULT '',
    reply_to INTEGER,
    created_at REAL NOT NULL,
    finished_at REAL,
    is_command INTEGER NOT NULL DEFAULT 0,
    client_key TEXT UNIQUE
);
CREATE VIRTUAL TABLE message_words USING fts5 (words, tokenize = 'unicode61 remove_diacritics 2');
CREATE TRIGGER forget_words AFTER DELETE ON messages BEGIN DELETE FROM message_words WHERE rowid = old.id; END;
CREATE INDEX messages_by_finish ON messages (conversation_id, finished_at);
CREATE INDEX messages_by_conversation ON messages (conversation_id, id);
CREATE INDEX messages_by_parent ON messages (reply_to) WHERE reply_to IS NOT NULL;
CREATE INDEX messages_streaming ON messages (id) WHERE streaming;
CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    member_id INTEGER NOT NULL,
    member TEXT NOT NULL,  -- the name, which outlives the member
    state TEXT NOT NULL,
    reason TEXT NOT NULL DEFAULT '',
    forced INTEGER NOT NULL DEFAULT 0,  -- goes past do-not-disturb
    sent_at REAL,
    reply_id INTEGER,
    chain_id INTEGER NOT NULL,
    -- Hand-offs: see handoffs.py.
    asker_id INTEGER,
    debt_id INTEGER,
    returns TEXT NOT NULL DEFAULT '[]',  -- JSON
    answer_id INTEGER,
    failure TEXT,
    returned INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE chains (  -- all that follows from one message of a person's, and named by its id
    id INTEGER PRIMARY KEY,
    used INTEGER NOT NULL DEFAULT 0,
    stopped INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE profiles (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,  -- folded
    profile TEXT NOT NULL  -- JSON, never with a key
);
CREATE INDEX deliveries_by_chain ON deliveries (chain_id);
CREATE INDEX deliveries_by_answer ON deliveries (answer_id) WHERE answer_id IS NOT NULL;
CREATE INDEX deliveries_by_message ON deliveries (message_id);
CREATE INDEX deliveries_by_member ON deliveries (member_id, state, id);
"""
