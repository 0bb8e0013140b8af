"""The viewer for a file that a message names."""
