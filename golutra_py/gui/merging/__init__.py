"""A member's branch in its header, and the dialogs that merge, commit and push its work."""
