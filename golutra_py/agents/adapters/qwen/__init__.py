"""Qwen Code: the window title for state, its chat recording for text, and its input file as the way in."""
