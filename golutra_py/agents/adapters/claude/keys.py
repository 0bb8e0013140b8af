"""Types into Claude Code, with the keys that the user's keybindings.json gives each action."""

import json
import re
import sys
from contextlib import suppress
from pathlib import Path

from golutra_py.agents.adapter import Adapter
from golutra_py.agents.adapters.claude.screen import is_in_vim_insert_mode
from golutra_py.agents.adapters.kit.keystrokes import ALT, CTRL, CTRL_C, ESCAPE, MODIFIERS, SUPER, Stroke
from golutra_py.agents.facets import Typing
from golutra_py.terminal.keys import bracketed_paste

_Chord = tuple[Stroke, ...]

# Under a PTY's input buffer, so that no paste marker is split: Claude Code then loses text.
_WRITE_BYTES, _LINE_CHARS = (1000, 120) if sys.platform == "darwin" else (3000, 240)
# A longer paste reaches the model inside <pasted_content> tags, which it is told not to take orders from.
_SMALL_PASTE = re.compile(rf"(?:[^\n]{{0,{_LINE_CHARS}}}\n){{1,2}}|[^\n]{{1,{2 * _LINE_CHARS}}}")
SUBMIT = ("chat:submit", "chat:queueSubmit")
_MODIFIERS = MODIFIERS | {"control": CTRL, "opt": ALT, "meta": ALT, "command": SUPER, "super": SUPER, "win": SUPER}
_DEFAULTS = {
    "enter": "chat:submit",
    "ctrl+x enter": "chat:queueSubmit",
    "escape": "chat:cancel",
    "ctrl+x ctrl+k": "chat:killAgents",
}


class ClaudeTyping(Typing[Adapter]):
    def pastes(self, text: str) -> list[bytes]:
        writes = [b""]
        for piece in _SMALL_PASTE.findall(text):
            paste = bracketed_paste(piece)
            if len(writes[-1]) + len(paste) > _WRITE_BYTES:
                writes.append(b"")
            writes[-1] += paste
        return writes

    def enter_keys(self) -> bytes:
        return self._keys_for(*SUBMIT)

    def interrupt_keys(self) -> bytes:
        """Return Esc, or Ctrl+C where Esc does something else."""
        escape_works = self._keys_for("chat:cancel") == ESCAPE and not is_in_vim_insert_mode(self.view())
        return ESCAPE if escape_works else CTRL_C

    def clear_keys(self, text: str) -> bytes:
        return CTRL_C

    def stop_background_keys(self) -> bytes:
        return self._keys_for("chat:killAgents") * 2  # the first press only asks

    def _keys_for(self, *actions: str) -> bytes:
        return keys_for(self.cli.folder / "keybindings.json", *actions)  # read anew, since Claude Code follows edits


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
    return tuple(Stroke.named(stroke, _MODIFIERS) for stroke in keys.split())


def _encode(chord: _Chord) -> bytes:
    """Return the chord in the kitty keyboard protocol: after a paste, several control bytes would pass for text."""
    typed = [stroke.escaped if len(chord) > 1 else stroke.typed for stroke in chord]
    return b"".join(typed) if all(typed) else b""
