"""Turns a policy and a command into a confined command."""
