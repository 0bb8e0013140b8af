"""SQL that fills a chat with very many messages."""

# Every other message is a question with its delivery and turn, and the next one is its reply.
FILL = """
    BEGIN;
    WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
    INSERT INTO messages (id, conversation_id, author, author_kind, text, created_at, finished_at)
    SELECT n, {chat}, iif(n % 2, 'ann', 'sh'), iif(n % 2, 'user', 'member'),
        'The parser gives up on line ' || n || ' of module m' || abs(random() % 5000) || ', so please look again.', n, n
    FROM numbers;
    INSERT INTO message_words (rowid, words) SELECT id, lower(text) FROM messages;
    INSERT INTO deliveries (id, message_id, member_id, member, state, chain_id)
    SELECT id, id, {member}, 'sh', 'answered', id FROM messages WHERE id % 2;
    INSERT INTO turns (member_id, cause, delivery_id, chain_id, reply_id, started_at, ended_at, outcome)
    SELECT member_id, 'delivery', id, id, id + 1, id, id, 'answered' FROM deliveries;
    COMMIT;
    PRAGMA wal_checkpoint(TRUNCATE);
"""
