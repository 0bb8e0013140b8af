"""The rail of workspaces at the left edge of the window."""
