"""Adds turns, gives each step a row, stores codes in place of sentences, and lets a chat be cleared at once."""

# The sentences that format 1 stored, as they were worded then.
_SENTENCES = """
('starting', 'Waiting for it to start.'),
('busy', 'Waiting for its current turn to end.'),
('do_not_disturb', 'Not sent: do not disturb is on.'),
('draft', 'There is a draft in its terminal. Send or clear it there.'),
('trust', 'It asks whether to trust this folder. Answer in its terminal.'),
('sign_in', 'It needs you to sign in. Open its terminal.'),
('update', 'It asks about an update. Answer in its terminal.'),
('permission', 'It asks for permission.'),
('unknown_screen', 'Its terminal shows something other than the input box. Open it to see.'),
('interrupted', 'Interrupted.'),
('no_text', 'The turn ended without a reply.'),
('api_error', 'The turn ended with an error.'),
('exited', 'The program exited.'),
('stopped', 'The member was stopped.'),
('cannot_start', 'It could not be started.'),
('stale_session', 'Its earlier conversation could not be resumed, so it starts fresh.'),
('screen_fallback', 'Its own record could not be read, so replies are taken from the screen.'),
('unconfirmed', 'It was typed, but nothing shows that it arrived. Check the terminal before you retry.'),
('engine_stopped', 'The engine stopped during this turn.'),
('no_session_id', 'Its session id never showed, so this conversation cannot be resumed later.'),
('cut_short', 'Its record shows only part of the message. Check the terminal before you retry.'),
('pasted', 'Pasted into its terminal, without Enter.'),
('budget', 'Paused: the agents have used up this chain''s hand-offs.'),
('stopped_all', 'Stopped with everything else.'),
('no_answers', 'None of the members that were asked could answer.'),
('worktree_kept', 'A removed member''s worktree was kept, because it holds work that is not merged.'),
('database_set_aside', 'The chat database was damaged. It was set aside, and a new one was started.'),
('cancelled', 'Cancelled.')
"""


def _code_of(column: str) -> str:
    """Return SQL for the code of a stored sentence and its detail. An unknown one is kept whole, as the name."""
    return f"""CASE WHEN {column} != '' THEN coalesce(
        (SELECT json_object('name', code, 'detail', substr({column}, length(sentence) + 2)) FROM sentences
         WHERE instr({column} || char(10), sentence || char(10)) = 1),
        json_object('name', {column})
    ) END"""


STEP = f"""
CREATE TEMP TABLE sentences (code, sentence);
INSERT INTO sentences VALUES {_SENTENCES};

CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    member_id INTEGER NOT NULL,
    cause TEXT NOT NULL,  -- 'delivery', 'terminal' or 'background'
    delivery_id INTEGER,
    parent_id INTEGER,  -- the turn that started the background work
    chain_id INTEGER NOT NULL,
    reply_id INTEGER,
    started_at REAL NOT NULL,
    ended_at REAL,
    outcome TEXT,  -- the state that its delivery ended in; NULL while it runs
    usage TEXT,  -- JSON
    snapshot_before TEXT,
    snapshot_after TEXT
);
INSERT INTO turns (member_id, cause, delivery_id, chain_id, reply_id, started_at, ended_at, outcome)
SELECT d.member_id, 'delivery', d.id, d.chain_id, d.reply_id, d.sent_at,
    CASE WHEN d.state NOT IN ('sending', 'delivered') THEN coalesce(reply.finished_at, d.sent_at) END,
    CASE WHEN d.state IN ('queued', 'skipped') THEN 'failed'  -- an earlier try of a message that was sent again
         WHEN d.state NOT IN ('sending', 'delivered') THEN d.state END
FROM deliveries AS d LEFT JOIN messages AS reply ON reply.id = d.reply_id
WHERE d.sent_at IS NOT NULL ORDER BY d.sent_at;
INSERT INTO turns (member_id, cause, chain_id, reply_id, started_at)
SELECT member_id, 'background', -member_id, id, created_at FROM messages
WHERE streaming AND id NOT IN (SELECT reply_id FROM turns WHERE outcome IS NULL AND reply_id IS NOT NULL);
CREATE INDEX turns_by_member ON turns (member_id, id);
CREATE INDEX turns_by_delivery ON turns (delivery_id) WHERE delivery_id IS NOT NULL;
CREATE INDEX turns_by_reply ON turns (reply_id) WHERE reply_id IS NOT NULL;
CREATE INDEX turns_open ON turns (member_id) WHERE outcome IS NULL;

CREATE TABLE steps (
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    position INTEGER NOT NULL,
    step TEXT NOT NULL,  -- JSON
    PRIMARY KEY (message_id, position)
);
INSERT INTO steps SELECT messages.id, one.key, one.value FROM messages, json_each(steps) AS one WHERE steps != '[]';

CREATE TABLE new_messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation_id INTEGER NOT NULL,  -- which may be gone: see `cleared`
    author TEXT NOT NULL,
    author_kind TEXT NOT NULL,
    member_id INTEGER,
    text TEXT NOT NULL,
    streaming INTEGER NOT NULL DEFAULT 0,
    notice TEXT,  -- a code, as JSON
    reply_to INTEGER,
    created_at REAL NOT NULL,
    finished_at REAL,
    is_command INTEGER NOT NULL DEFAULT 0,
    client_key TEXT UNIQUE,
    posted_in INTEGER  -- the turn during which a member posted it by tool
);
INSERT INTO sqlite_sequence SELECT 'new_messages', seq FROM sqlite_sequence WHERE name = 'messages';
INSERT INTO new_messages
SELECT id, conversation_id, author, author_kind, member_id,
    CASE WHEN author_kind = 'system' OR text = notice THEN '' ELSE text END, streaming,
    CASE WHEN author_kind = 'system' THEN {_code_of("text")} ELSE {_code_of("notice")} END,
    reply_to, created_at, finished_at, is_command, client_key, NULL
FROM messages;
DROP TABLE messages;
ALTER TABLE new_messages RENAME TO messages;
CREATE INDEX messages_by_finish ON messages (conversation_id, finished_at);
CREATE INDEX messages_by_conversation ON messages (conversation_id, id);
CREATE INDEX messages_by_parent ON messages (reply_to) WHERE reply_to IS NOT NULL;
CREATE INDEX messages_by_turn ON messages (posted_in) WHERE posted_in IS NOT NULL;

CREATE TABLE new_deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    member_id INTEGER NOT NULL,
    member TEXT NOT NULL,  -- the name, which outlives the member
    state TEXT NOT NULL,
    reason TEXT,  -- a code, as JSON
    forced INTEGER NOT NULL DEFAULT 0,  -- goes past do-not-disturb
    chain_id INTEGER NOT NULL,
    -- Hand-offs: see chat/handoffs.py.
    asker_id INTEGER,
    debt_id INTEGER,
    returns TEXT NOT NULL DEFAULT '[]',  -- JSON
    answer_id INTEGER,
    failure TEXT,  -- a code, as JSON
    returned INTEGER NOT NULL DEFAULT 0
);
INSERT INTO sqlite_sequence SELECT 'new_deliveries', seq FROM sqlite_sequence WHERE name = 'deliveries';
INSERT INTO new_deliveries
SELECT id, message_id, member_id, member, state, {_code_of("reason")}, forced, chain_id,
    asker_id, debt_id, returns, answer_id, {_code_of("failure")}, returned
FROM deliveries;
DROP TABLE deliveries;
ALTER TABLE new_deliveries RENAME TO deliveries;
CREATE INDEX deliveries_by_chain ON deliveries (chain_id);
CREATE INDEX deliveries_by_answer ON deliveries (answer_id) WHERE answer_id IS NOT NULL;
CREATE INDEX deliveries_by_message ON deliveries (message_id);
CREATE INDEX deliveries_by_member ON deliveries (member_id, state, id);
CREATE INDEX deliveries_owed ON deliveries (member_id)
WHERE asker_id IS NOT NULL AND answer_id IS NULL AND failure IS NULL;
DELETE FROM chains WHERE id NOT IN (SELECT chain_id FROM deliveries) AND -id NOT IN (SELECT id FROM members);

CREATE TABLE cleared (  -- messages that are gone for every reader, and are still being erased
    conversation_id INTEGER PRIMARY KEY,
    up_to INTEGER NOT NULL
);
CREATE VIEW visible_messages AS SELECT * FROM messages
WHERE id > coalesce((SELECT up_to FROM cleared WHERE cleared.conversation_id = messages.conversation_id), 0);

CREATE TRIGGER erase_with_message AFTER DELETE ON messages BEGIN
    DELETE FROM message_words WHERE rowid = old.id;
    DELETE FROM turns WHERE reply_id = old.id AND outcome IS NOT NULL;
END;
CREATE TRIGGER erase_with_delivery AFTER DELETE ON deliveries BEGIN
    DELETE FROM turns WHERE delivery_id = old.id AND outcome IS NOT NULL;
    DELETE FROM chains WHERE id = old.chain_id AND NOT EXISTS (SELECT 1 FROM deliveries WHERE chain_id = old.chain_id);
END;
DROP TABLE sentences;
"""
