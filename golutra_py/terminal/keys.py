"""Key names and pasted text, as the bytes that a program expects."""

import re

from golutra_py.terminal.screen import Screen

_SHIFT, _ALT, _CONTROL = 1, 2, 4
_MODIFIERS = {"S": _SHIFT, "M": _ALT, "C": _CONTROL}
_KEY = re.compile(r"((?:[CMScms]-)*)(.+)", re.S)

_CHARACTERS = {"enter": "\r", "escape": "\x1b", "tab": "\t", "btab": "\x1b[Z", "bspace": "\x7f", "space": " "}
_CURSOR_KEYS = {"up": "A", "down": "B", "right": "C", "left": "D", "home": "H", "end": "F"}
_FIRST_FUNCTION_KEYS = {"f1": "P", "f2": "Q", "f3": "R", "f4": "S"}
_NUMBERED_KEYS = {
    **dict.fromkeys(("ic", "insert"), 2),
    **dict.fromkeys(("dc", "delete"), 3),
    **dict.fromkeys(("ppage", "pageup", "pgup"), 5),
    **dict.fromkeys(("npage", "pagedown", "pgdn"), 6),
    **{f"f{key}": code for key, code in enumerate((15, 17, 18, 19, 20, 21, 23, 24), start=5)},
}
_CONTROL_ALIASES = {" ": "\0", "2": "\0", "6": "\x1e", "-": "\x1f", "/": "\x1f", "?": "\x7f", "\x7f": "\b"}

_UNSAFE_IN_PASTE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def encode_keys(keys: list[str], screen: Screen) -> bytes:
    """tmux's key names, in any letter case. Anything else is literal text."""
    return "".join(_encode(key, screen.application_cursor) or key for key in keys).encode(errors="replace")


def _encode(key: str, application_cursor: bool) -> str | None:
    match = _KEY.fullmatch(key)
    if not match:
        return None
    modifiers = sum({_MODIFIERS[letter] for letter in match[1][::2].upper()})
    name = match[2].lower()
    if final := _CURSOR_KEYS.get(name) or _FIRST_FUNCTION_KEYS.get(name):
        if modifiers:
            return f"\x1b[1;{modifiers + 1}{final}"
        return ("\x1bO" if application_cursor or name in _FIRST_FUNCTION_KEYS else "\x1b[") + final
    if name in _NUMBERED_KEYS:
        return f"\x1b[{_NUMBERED_KEYS[name]}" + (f";{modifiers + 1}~" if modifiers else "~")
    if name not in _CHARACTERS and len(match[2]) > 1:
        return None
    text = _CHARACTERS.get(name, match[2])
    if modifiers & _SHIFT:
        text = _CHARACTERS["btab"] if text == "\t" else text.upper()
    if modifiers & _CONTROL:
        is_letter = len(text) == 1 and text.isascii() and "@" <= text.upper() <= "_"
        text = chr(ord(text) & 0x1F) if is_letter else _CONTROL_ALIASES.get(text, text)
    return "\x1b" + text if modifiers & _ALT else text


def sanitize_for_bracketed_paste(text: str) -> str:
    """Return the text without the controls that could end the paste early or act as keys."""
    return _UNSAFE_IN_PASTE.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def bracketed_paste(text: str) -> bytes:
    return b"\x1b[200~" + sanitize_for_bracketed_paste(text).encode(errors="replace") + b"\x1b[201~"
