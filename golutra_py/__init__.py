"""Chat with a team of coding agents that run in real terminals."""

__version__ = "0.3.0"
