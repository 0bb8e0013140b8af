"""Qwen Code: the window title for state, its chat recording for text, and its input file as the way in."""

from golutra_py.agents.adapters.qwen.adapter import Qwen

__all__ = ["Qwen"]
