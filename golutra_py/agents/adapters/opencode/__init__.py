"""OpenCode: its HTTP API as the way in, and that API's events for state and text."""
