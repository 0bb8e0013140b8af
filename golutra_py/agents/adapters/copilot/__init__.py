"""GitHub Copilot CLI: an extension of ours passes its events on and takes messages in."""
