"""What a terminal sends for a key, and for one that a user's key bindings name."""

from collections.abc import Mapping
from typing import NamedTuple

UP, DOWN, RIGHT, LEFT = b"\x1b[A", b"\x1b[B", b"\x1b[C", b"\x1b[D"
ENTER, ESCAPE, CTRL_C = b"\r", b"\x1b", b"\x03"
ESCAPE_ALONE = b"\x1b[27u"  # a plain Escape and the key after it would be read as one
SHIFT, ALT, CTRL, SUPER = 1, 2, 4, 8
MODIFIERS = {"shift": SHIFT, "alt": ALT, "option": ALT, "ctrl": CTRL, "cmd": SUPER}  # the names that every CLI takes
_CHARACTERS = {"enter": "\r", "return": "\r", "escape": "\x1b", "esc": "\x1b"}
_CHARACTERS |= {"tab": "\t", "space": " ", "backspace": "\x7f"}


class Stroke(NamedTuple):
    """One press of a key, such as `Ctrl+Enter`."""

    held: int  # the modifiers, as bits of the kitty keyboard protocol
    key: str  # its character or, if it has none, its name

    @classmethod
    def named(cls, text: str, modifiers: Mapping[str, int]) -> "Stroke":
        """Read a stroke by a CLI's names for modifiers. A misspelt one makes a stroke that cannot be typed."""
        *held, key = text.strip().lower().split("+")
        if not set(held) <= modifiers.keys():
            return cls(0, "")
        return cls(sum({modifiers[name] for name in held}), _CHARACTERS.get(key, key))

    @property
    def escaped(self) -> bytes:
        """Its sequence in the kitty keyboard protocol; empty if we cannot type it."""
        return f"\x1b[{ord(self.key)};{self.held + 1}u".encode() if len(self.key) == 1 else b""

    @property
    def typed(self) -> bytes:
        """The same, but a key without modifiers is its plain character."""
        return self.key.encode() if self.escaped and not self.held else self.escaped
