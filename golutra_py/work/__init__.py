"""Where a member works and what it has made. It knows no member's loop and no CLI."""
