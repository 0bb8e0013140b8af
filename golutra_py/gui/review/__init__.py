"""Reviewing what a member changed: the diff, its file tree, and comments on its lines."""
