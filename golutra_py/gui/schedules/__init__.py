"""The page of schedules, and the dialog that adds one."""
