"""Opening and switching workspaces, and their team files."""
