"""The overview of every member, in all workspaces and on all machines."""
