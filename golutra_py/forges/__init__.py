"""Issues, pull requests, their checks and comments. One module for each kind of host."""
