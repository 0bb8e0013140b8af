"""What members change in their folders: recording it, showing it, taking it back and commenting on it."""
