"""GitHub Copilot CLI: an extension of ours passes its events on and takes messages in."""

from golutra_py.agents.adapters.copilot.adapter import Copilot

__all__ = ["Copilot"]
