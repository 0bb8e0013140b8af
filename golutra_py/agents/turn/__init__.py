"""Decides how a turn goes, from what is observed of the CLI. The same for every CLI."""
