"""OpenCode: its HTTP API as the way in, and that API's events for state and text."""

from golutra_py.agents.adapters.opencode.adapter import OpenCode

__all__ = ["OpenCode"]
