"""Decides what a key press means: a command of the panel, bytes for the program, or nothing of ours."""

import sys
from enum import Enum

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

from golutra_py.gui.state.preferences import Preferences
from golutra_py.protocol.frames import SHIFT_ENTER, Modes

Key, Modifier = Qt.Key, Qt.KeyboardModifier
MAC = sys.platform == "darwin"


class TerminalCommand(Enum):
    """A command with its default keys: elsewhere, then on macOS, where Qt calls the Command key Ctrl."""

    COPY = ("Ctrl+Shift+C Ctrl+Ins", "Ctrl+C")
    PASTE = ("Ctrl+Shift+V Shift+Ins", "Ctrl+V")
    SELECT_ALL = ("Ctrl+Shift+A", "Ctrl+A")
    FIND = ("Ctrl+Shift+F", "Ctrl+F")
    ZOOM_IN = ("Ctrl+= Ctrl++ Ctrl+Shift++",) * 2
    ZOOM_OUT = ("Ctrl+-",) * 2
    ZOOM_RESET = ("Ctrl+0",) * 2
    LINE_UP = ("Ctrl+Shift+Up", "Ctrl+Up")
    LINE_DOWN = ("Ctrl+Shift+Down", "Ctrl+Down")
    PAGE_UP = ("Shift+PgUp",) * 2
    PAGE_DOWN = ("Shift+PgDown",) * 2
    TOP = ("Ctrl+Shift+Home", "Ctrl+Home")
    BOTTOM = ("Ctrl+Shift+End", "Ctrl+End")
    NEXT_TAB = ("Ctrl+PgDown",) * 2
    PREVIOUS_TAB = ("Ctrl+PgUp",) * 2
    CLOSE_TAB = ("Ctrl+Shift+W", "Ctrl+W")
    LEAVE = ("Ctrl+Shift+L", "Ctrl+L")


SCROLLING = {
    TerminalCommand.LINE_UP,
    TerminalCommand.LINE_DOWN,
    TerminalCommand.PAGE_UP,
    TerminalCommand.PAGE_DOWN,
    TerminalCommand.TOP,
    TerminalCommand.BOTTOM,
}

_CURSOR_KEYS: dict[int, str] = {
    Key.Key_Up: "A", Key.Key_Down: "B", Key.Key_Right: "C", Key.Key_Left: "D",
    Key.Key_Clear: "E", Key.Key_End: "F", Key.Key_Home: "H",
}  # fmt: skip
_SS3_KEYS: dict[int, str] = {Key.Key_F1: "P", Key.Key_F2: "Q", Key.Key_F3: "R", Key.Key_F4: "S"}
_TILDE_KEYS: dict[int, int] = {
    Key.Key_Insert: 2, Key.Key_Delete: 3, Key.Key_PageUp: 5, Key.Key_PageDown: 6,
    **{Key.Key_F5 + index: code for index, code in enumerate((15, 17, 18, 19, 20, 21, 23, 24))},
}  # fmt: skip
_CONTROL_CODES = {
    **{ord(character): ord(character) & 0x1F for character in "@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_"},
    **dict(zip(b" 2345678/?", (0, 0, 27, 28, 29, 30, 31, 127, 31, 127), strict=True)),
}


_rebound: dict[TerminalCommand, str] = {}


def preference_of(command: TerminalCommand) -> str:
    return f"shortcuts/terminal_{command.name.lower()}"


def default_keys(command: TerminalCommand, *, mac: bool = MAC) -> list[str]:
    return command.value[mac].split()


def rebind(preferences: Preferences) -> None:
    """A key that the user chose replaces all of a command's default keys."""
    _rebound.clear()
    for command in TerminalCommand:
        if (keys := preferences.get(preference_of(command), default_keys(command)[0])) != default_keys(command)[0]:
            _rebound[command] = keys


def shortcuts(command: TerminalCommand, *, mac: bool = MAC) -> list[QKeySequence]:
    chosen = [_rebound[command]] if command in _rebound else default_keys(command, mac=mac)
    return [QKeySequence(keys) for keys in chosen]


def command_for(event: QKeyEvent, modes: Modes, *, mac: bool = MAC) -> TerminalCommand | None:
    pressed = QKeySequence(event.key() | (event.modifiers() & ~Modifier.KeypadModifier).value)
    command = next((command for command in TerminalCommand if pressed in shortcuts(command, mac=mac)), None)
    # A full-screen program has no scrollback, and may have its own use for these keys.
    return None if modes.alternate and command in SCROLLING else command


def encode_key(event: QKeyEvent, modes: Modes, *, mac: bool = MAC) -> bytes:
    """What xterm sends for this key; empty if the key is left to the window."""
    key, text, held = event.key(), event.text(), event.modifiers()
    control_key, system_key = Modifier.ControlModifier, Modifier.MetaModifier
    if mac:
        control_key, system_key = system_key, control_key
    shift, alt, control = (bool(held & each) for each in (Modifier.ShiftModifier, Modifier.AltModifier, control_key))
    if held & system_key:
        return b""
    if named := _named_key(key, modes, shift=shift, alt=alt, control=control):
        return named.encode()
    printable = bool(text) and text[0] >= " " and text != "\x7f"
    # Option on macOS and AltGr on Windows (reported as Ctrl+Alt) pick a character.
    if printable and alt and (not control if mac else control and sys.platform == "win32"):
        return text.encode()
    if control:
        if shift and Key.Key_A <= key <= Key.Key_Z:
            return b""  # keeps Ctrl+Shift+letter for the window's shortcuts
        if key in _CONTROL_CODES:
            text = chr(_CONTROL_CODES[key])
        elif printable or key < 0x80:  # else a non-Latin layout, for which the system supplies the control character
            return b""
    return b"\x1b" * (alt and bool(text)) + text.encode()


def _named_key(key: int, modes: Modes, *, shift: bool, alt: bool, control: bool) -> str:
    held = 1 + shift + 2 * alt + 4 * control
    escape = "\x1b" if alt else ""
    if letter := _CURSOR_KEYS.get(key) or _SS3_KEYS.get(key):
        if held > 1:
            return f"\x1b[1;{held}{letter}"
        return f"\x1bO{letter}" if modes.application_cursor or key in _SS3_KEYS else f"\x1b[{letter}"
    if code := _TILDE_KEYS.get(key):
        return f"\x1b[{code};{held}~" if held > 1 else f"\x1b[{code}~"
    if key in (Key.Key_Return, Key.Key_Enter):
        return SHIFT_ENTER.decode() if shift else escape + "\r"
    if key == Key.Key_Backtab or (key == Key.Key_Tab and shift):
        return "" if control else "\x1b[Z"
    if key == Key.Key_Tab:
        return "" if control else escape + "\t"
    if key == Key.Key_Backspace:
        return escape + ("\b" if control else "\x7f")
    return escape + "\x1b" if key == Key.Key_Escape else ""
