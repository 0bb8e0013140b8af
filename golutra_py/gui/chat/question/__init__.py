"""The card for a member who needs the user."""
