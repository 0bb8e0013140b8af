"""Codex CLI: OSC 7501 for state, the rollout for text."""
