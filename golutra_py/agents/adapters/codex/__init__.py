"""Codex CLI: OSC 7501 for state, the rollout for text."""

from golutra_py.agents.adapters.codex.adapter import Codex

__all__ = ["Codex"]
