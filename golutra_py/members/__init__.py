"""The life and the queue of each member: start, brief, send, follow, record."""
