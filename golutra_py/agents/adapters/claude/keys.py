"""Finds the keys for an action under the user's keybindings.json."""

import json
from contextlib import suppress
from pathlib import Path

_Stroke = tuple[int, str]  # the modifiers as bits of the kitty keyboard protocol, and the key
_Chord = tuple[_Stroke, ...]

_MODIFIERS = {"shift": 1, "ctrl": 4, "control": 4} | dict.fromkeys(("alt", "opt", "option", "meta"), 2)
_MODIFIERS |= dict.fromkeys(("cmd", "command", "super", "win"), 8)
_ALIASES = {"return": "enter", "esc": "escape"}
_NAMED_KEYS = {"enter": "\r", "escape": "\x1b", "tab": "\t", "space": " ", "backspace": "\x7f"}
_DEFAULTS = {
    "enter": "chat:submit",
    "ctrl+x enter": "chat:queueSubmit",
    "escape": "chat:cancel",
    "ctrl+x ctrl+k": "chat:killAgents",
}


def keys_for(file: Path, *actions: str) -> bytes:
    """Return keys that do one of the actions in the input box; empty if none can be typed.

    A default binding comes first: it also works if Claude Code rejects the file.
    """
    own = _read(file)
    defaults = {_chord(keys): action for keys, action in _DEFAULTS.items()}
    for chord, action in (defaults | own).items():
        opens_another = any(bound and other != chord and other[: len(chord)] == chord for other, bound in own.items())
        if action in actions and not opens_another and (typed := _encode(chord)):
            return typed
    return b""


def _read(file: Path) -> dict[_Chord, str | None]:
    """Return the bindings that apply in the input box. Claude Code ignores a file that makes no sense."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        return {
            _chord(keys): action
            for block in json.loads(file.read_bytes())["bindings"]
            if block["context"] in ("Chat", "Global")
            for keys, action in block["bindings"].items()
        }
    return {}


def _chord(keys: str) -> _Chord:
    strokes = (stroke.split("+") for stroke in keys.lower().split())
    # A misspelt modifier makes a stroke that matches no other and cannot be typed.
    return tuple(
        (sum({_MODIFIERS[name] for name in names}), _ALIASES.get(key, key))
        if set(names) <= set(_MODIFIERS)
        else (0, "")
        for *names, key in strokes
    )


def _encode(chord: _Chord) -> bytes:
    """Return the chord in the kitty keyboard protocol: after a paste, several control bytes would pass for text."""
    strokes = [(modifiers, _NAMED_KEYS.get(key, key)) for modifiers, key in chord]
    if any(len(character) != 1 for _, character in strokes):
        return b""
    if len(strokes) == 1 and not strokes[0][0]:
        return strokes[0][1].encode()
    return "".join(f"\x1b[{ord(character)};{modifiers + 1}u" for modifiers, character in strokes).encode()
