"""The window's language, and the words that several features share."""
