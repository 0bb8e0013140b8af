"""Gemini CLI: the window title for state, the chat recording for text."""
