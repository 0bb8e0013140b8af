"""What is kept on the disk: the SQLite database, one module a table, and the settings file."""
