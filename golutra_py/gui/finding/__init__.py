"""The switcher, the search and the other lists to pick from."""
