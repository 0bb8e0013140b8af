"""Reads a CLI's screen: its input box and dialogs, and the replies in its conversation."""
