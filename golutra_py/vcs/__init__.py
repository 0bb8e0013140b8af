"""Every call of git. It knows no chat."""
