"""Types into Gemini CLI, with the keys that the user's keybindings.json gives each command."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from golutra_py.agents.adapter import escape_mentions
from golutra_py.agents.adapters.gemini.dialogs import read_menu
from golutra_py.agents.adapters.gemini.frame import Frame
from golutra_py.agents.adapters.kit.keystrokes import ALT, ESCAPE, MODIFIERS, SUPER, Stroke
from golutra_py.agents.adapters.kit.settings import read_json
from golutra_py.agents.facets import Typing
from golutra_py.protocol.attachment_copies import copy_attachment, note_copy

if TYPE_CHECKING:
    from golutra_py.agents.adapters.gemini.adapter import Gemini

_DEFAULT_KEYS = {
    "input.submit": ("enter",),
    "input.newline": ("ctrl+enter", "cmd+enter", "alt+enter", "shift+enter", "ctrl+j"),
    "cursor.end": ("ctrl+e", "end"),
    "edit.deleteLeftAll": ("ctrl+u",),
    "edit.deleteLeft": ("backspace", "ctrl+h"),
}
_PLAIN_KEYS = {"enter": b"\r", "ctrl+e": b"\x05", "ctrl+u": b"\x15", "backspace": b"\x7f", "end": b"\x1b[F"}
_MODIFIERS = MODIFIERS | {"opt": ALT, "meta": SUPER}


class GeminiTyping(Typing["Gemini"]):
    enter_needs_gap = True

    def __init__(self, cli: "Gemini") -> None:
        super().__init__(cli)
        bindings = read_json(cli.folder / "keybindings.json")
        self._keys = {command: key_for(bindings, command) for command in _DEFAULT_KEYS}

    def steers(self) -> bool:
        return self.cli.steers

    def enter_keys(self) -> bytes:
        return self._keys["input.submit"]

    def clear_keys(self, text: str) -> bytes:
        """Begin with `i`, which leaves vim's normal mode, and in any other is deleted with the rest."""
        line = self._keys["cursor.end"] + self._keys["edit.deleteLeftAll"] + self._keys["edit.deleteLeft"]
        return b"i" + line * (text.count("\n") + 1) if self._keys["edit.deleteLeftAll"] else b""

    def interrupt_keys(self) -> bytes:
        """Choose to stop in the menu of a limit, which Escape does not close."""
        menu = read_menu(frame) if (frame := Frame.on(self.view())) else None
        return str(menu.choices.index("Stop") + 1).encode() if menu and "Stop" in menu.choices else ESCAPE

    def prepare(self, text: str) -> str:
        """Copy the files that it needs, and escape mentions: for `@bob` it would attach the file named most alike."""
        if file := self.cli.record.file:
            temporary = file.path.parents[1]  # the only folder outside the project that it reads unasked
            text = "\n".join([text, *self._copy_attachments(text, temporary), *self._copy_skills(text, temporary)])
        return escape_mentions(text) + " "

    def _copy_skills(self, text: str, temporary: Path) -> Iterable[str]:
        """Copy the skills again if one has come or gone since, and name the copy where the text names them."""
        if skills := self.launch.skills:
            copy = temporary / "team-skills"
            with suppress(OSError):  # the copy is given the folder's own time
                if copy.stat().st_mtime_ns != skills.stat().st_mtime_ns if copy.exists() else any(skills.iterdir()):
                    if self.launch.sandbox:
                        self.launch.sandbox.copy(skills, copy)
                    else:
                        shutil.rmtree(copy, ignore_errors=True)
                        shutil.copytree(skills, copy)
            if str(skills) in text:
                yield f"[golutra-py]: You can read those skills in {copy}"

    def _copy_attachments(self, text: str, temporary: Path) -> Iterable[str]:
        """Copy the attachments that the text names: --include-directories would ask for trust each time."""
        if (folder := self.launch.attachments) and str(folder) in text:
            for path in folder.rglob("*"):
                if str(path) in text and path.is_file():
                    with suppress(OSError):
                        into, sandbox = temporary / "attachments", self.launch.sandbox
                        copy = (
                            sandbox.copy(path, note_copy(path, folder, into))
                            if sandbox
                            else copy_attachment(path, folder, into)
                        )
                        yield f"[golutra-py]: You can read that attachment at {copy}"


def key_for(bindings: Any, command: str) -> bytes:
    """Return a key that is bound to the command; nothing if the user left it none that we can send."""
    taken = _bound_keys(bindings, "input.newline")  # the CLI looks for these first
    return next((key for key in _bound_keys(bindings, command) if key and key not in taken), b"")


def _bound_keys(bindings: Any, command: str) -> list[bytes]:
    keys = [_encode(key) for key in _DEFAULT_KEYS[command]]
    for binding in bindings if isinstance(bindings, list) else ():
        if not isinstance(binding, dict) or binding.get("command") not in (command, f"-{command}"):
            continue
        several = binding.get("keys")
        named = [_encode(str(key)) for key in (binding.get("key"), *(several if isinstance(several, list) else ()))]
        keys = keys + named if binding["command"] == command else [key for key in keys if key not in named]
    return keys


def _encode(key: str) -> bytes:
    """Return what a terminal sends for the key, as a rule in the `CSI u` form, which the CLI always reads."""
    return _PLAIN_KEYS.get(key.strip().lower()) or Stroke.named(key, _MODIFIERS).escaped
