"""What the window knows of the engine, and what it remembers itself."""
