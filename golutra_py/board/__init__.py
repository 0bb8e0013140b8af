"""Work that outlasts a turn. It speaks to members through the chat, as a person does."""
