"""The phone page, and the keys to its door. It shows what the engine decides."""
