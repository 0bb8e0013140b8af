"""What waits for the user, what happened while they were away, and the alerts that tell them."""
