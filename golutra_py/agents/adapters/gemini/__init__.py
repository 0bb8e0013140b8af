"""Gemini CLI: the window title for state, the chat recording for text."""

from golutra_py.agents.adapters.gemini.adapter import Gemini

__all__ = ["Gemini"]
