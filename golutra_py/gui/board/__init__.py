"""The task board: its columns, a task's own page, and the dialog that adds or edits a task."""
