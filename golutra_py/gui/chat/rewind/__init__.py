"""Going back in a conversation: edit and resend, and the messages that this folds away."""
