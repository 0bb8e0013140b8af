"""Claude Code: OSC 7501 for state, the transcript for text."""
