"""Reaches an engine on another machine, through the `ssh` on PATH."""
