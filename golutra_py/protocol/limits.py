"""Limits, set well above real use. Past one, the engine refuses at once and says which."""

MESSAGE_BYTES = 256 * 1024
QUEUE_LENGTH = 1000
MEMBERS = 50
CHANNELS = 200
STEP_CHARS = 8000
NAME_CHARS = 32
REQUEST_BYTES = 4 * 1024 * 1024
FILE_BYTES = 1024 * 1024
IMAGE_BYTES = 16 * 1024 * 1024
