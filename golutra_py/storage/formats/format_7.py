"""Lets a member be asleep."""

STEP = """
ALTER TABLE members ADD COLUMN asleep INTEGER NOT NULL DEFAULT 0;
"""
