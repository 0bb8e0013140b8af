"""Reads the user's settings, key bindings and arguments for Gemini CLI. Their files are never changed."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from golutra_py.agents.adapter import home_in
from golutra_py.agents.adapters import commented_json

DEFAULT_KEYS = {
    "input.submit": ("enter",),
    "input.newline": ("ctrl+enter", "cmd+enter", "alt+enter", "shift+enter", "ctrl+j"),
    "cursor.end": ("ctrl+e", "end"),
    "edit.deleteLeftAll": ("ctrl+u",),
    "edit.deleteLeft": ("backspace", "ctrl+h"),
}
_PLAIN_KEYS = {"enter": b"\r", "ctrl+e": b"\x05", "ctrl+u": b"\x15", "backspace": b"\x7f", "end": b"\x1b[F"}
_MODIFIERS = {"shift": 1, "alt": 2, "option": 2, "opt": 2, "ctrl": 4, "cmd": 8, "meta": 8}
_KEY_CODES = {"enter": 13, "tab": 9, "space": 32, "backspace": 127}


def gemini_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("GEMINI_CLI_HOME") or home_in(env)) / ".gemini"


def setting(env: Mapping[str, str], cwd: str, name: str) -> Any:
    """Return the setting with that dotted name: the project's, else the user's, else None."""
    for folder in (Path(cwd, ".gemini"), gemini_folder(env)):
        value = commented_json.read(folder / "settings.json")
        for part in name.split("."):
            value = value.get(part) if isinstance(value, dict) else None
        if value is not None:
            return value
    return None


def bindings_file(env: Mapping[str, str]) -> Path:
    return gemini_folder(env) / "keybindings.json"


def key_for(env: Mapping[str, str], command: str) -> bytes:
    """Return a key that is bound to the command; nothing if the user left it none that we can send."""
    bindings = commented_json.read(bindings_file(env))
    taken = _bound_keys(bindings, "input.newline")  # the CLI looks for these first
    return next((key for key in _bound_keys(bindings, command) if key and key not in taken), b"")


def _bound_keys(bindings: Any, command: str) -> list[bytes]:
    keys = [_encode(key) for key in DEFAULT_KEYS[command]]
    for binding in bindings if isinstance(bindings, list) else ():
        if not isinstance(binding, dict) or binding.get("command") not in (command, f"-{command}"):
            continue
        several = binding.get("keys")
        named = [_encode(str(key)) for key in (binding.get("key"), *(several if isinstance(several, list) else ()))]
        keys = keys + named if binding["command"] == command else [key for key in keys if key not in named]
    return keys


def _encode(key: str) -> bytes:
    """Return what a terminal sends for the key, as a rule in the `CSI u` form, which the CLI always reads."""
    key = key.strip().lower()
    if key in _PLAIN_KEYS:
        return _PLAIN_KEYS[key]
    *modifiers, name = key.split("+")
    code = ord(name) if len(name) == 1 else _KEY_CODES.get(name)
    if code is None or not set(modifiers) <= _MODIFIERS.keys():
        return b""
    return f"\x1b[{code};{1 + sum({_MODIFIERS[modifier] for modifier in modifiers})}u".encode()


def take_flag(arguments: Sequence[str], *names: str) -> tuple[str | None, list[str]]:
    """Return the last value of a flag ("" if it has none, None if it is absent), and the other arguments."""
    value, others, rest = None, [], list(arguments)
    while rest:
        argument = rest.pop(0)
        name, equals, given = argument.partition("=")
        if name not in names:
            others.append(argument)
        else:
            value = rest.pop(0) if not equals and rest and not rest[0].startswith("-") else given
    return value, others
