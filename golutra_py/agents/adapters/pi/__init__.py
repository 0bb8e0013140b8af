"""Pi: an extension of ours (`resources/pi-extension`) reports its turns, takes messages and asks for permission."""

from golutra_py.agents.adapters.pi.adapter import Pi

__all__ = ["Pi"]
