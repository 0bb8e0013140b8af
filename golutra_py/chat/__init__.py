"""Who gets a message: channels, routing and hand-offs. It writes rows and wakes members, and never calls one."""
