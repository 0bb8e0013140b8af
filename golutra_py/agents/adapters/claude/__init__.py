"""Claude Code: OSC 7501 for state, the transcript for text."""

from golutra_py.agents.adapters.claude.adapter import Claude

__all__ = ["Claude"]
