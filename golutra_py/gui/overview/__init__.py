"""The pages over all workspaces and machines: every member, what needs the user, and what has happened."""
