"""Splits a program's output into text, controls and escape sequences.

A regular expression takes the common, complete tokens. Everything else, and so whatever is cut by the end of a
read, goes through a state machine in the manner of DEC's terminals.
"""

import codecs
import re
from collections.abc import Callable
from functools import lru_cache

from golutra_py.terminal import passages, redraws
from golutra_py.terminal.commands import CONTROLS, Commands
from golutra_py.terminal.screen import Screen

MAX_SEQUENCE = 256  # characters between ESC and the final one; a longer sequence is ignored
MAX_STRING = 65_536  # characters in an OSC or DCS; a longer one is ignored
_MIN_SHORTCUT = 256  # characters; fewer are cheaper to draw than to look for a way around it

_IGNORED = r"\x00-\x06\x10-\x1a\x1c-\x1f\x7f-\x9f"  # controls that do nothing outside a sequence
_IGNORED_CONTROLS = re.compile(f"[{_IGNORED}]")
_TOKEN = re.compile(r"([^\x07-\x0f\x1b]*)(?:\x1b\[([0-;]{0,64})m|\x1b\[([ -?]{0,64}[@-~])|(\r\n|.)|\Z)", re.S)
_STRING_END = re.compile(r"[\x07\x18\x1a\x1b\x9c]")
_STRING_KINDS = "]PX^_"
_CANCEL = "\x18\x1a"


@lru_cache(maxsize=1)
def _decode(data: bytes) -> tuple[str, bytes]:
    """Return the text, and a last character that is not whole. A shell's recorder asks right after its screen."""
    text, used = codecs.utf_8_decode(data, "replace", False)
    return text, data[used:]


class Parser:
    def __init__(self, screen: Screen, commands: Commands, *, shortcuts: bool = True) -> None:
        """Without `shortcuts` every character is drawn. The result is the same, which tests make sure of."""
        self._screen = screen
        self._commands = commands
        self._shortcuts = shortcuts
        self._undecoded = b""
        self._state: Callable[[str, int], int] = self._ground
        self._collected = ""
        self._string_kind = ""
        self._no_jump_before = self._no_skip_before = 0  # positions in the text that is being parsed

    def feed(self, data: bytes) -> None:
        text, self._undecoded = _decode(self._undecoded + data)
        self._parse(text, skip_frames=True)

    def _parse(self, text: str, *, skip_frames: bool) -> None:
        never = len(text) + 1
        self._no_jump_before = 0 if self._shortcuts and len(text) >= _MIN_SHORTCUT else never
        self._no_skip_before = self._no_jump_before if skip_frames else never
        position = 0
        while position < len(text):
            position = self._state(text, position)

    # Each state consumes some text and returns the position after it.

    def _ground(self, text: str, position: int) -> int:
        screen = self._screen
        if position >= self._no_jump_before and (end := self._jump(text, position)):
            return end
        screen.catch_up()
        draw, set_style, csi = screen.draw, screen.set_style, self._commands.csi
        for token in _TOKEN.finditer(text, position):
            printable, sgr, sequence, control = token.groups()
            if printable:
                draw(printable if printable.isprintable() else _IGNORED_CONTROLS.sub("", printable))
            if sgr is not None:
                set_style(sgr)
            elif sequence:
                csi(sequence)
            elif control == "\r\n":
                screen.next_line()
                if token.end() >= self._no_jump_before and (end := self._jump(text, token.end())):
                    return end
            elif control == "\r":
                screen.carriage_return()
                if token.end() >= self._no_skip_before and (end := self._skip_frames(text, token.end())):
                    return end
            elif control == "\x1b":
                self._enter(self._escape)
                return token.end()
            elif control:
                CONTROLS[control](screen)
        return len(text)

    # Each shortcut returns the position after the text that it took care of, or None if it does not apply.

    def _jump(self, text: str, start: int) -> int | None:
        screen = self._screen
        if not screen.can_jump():
            return None
        passage = passages.find(text, start, screen.columns)
        end = start + len(passage.text)
        self._no_jump_before = max(end + 1, start + _MIN_SHORTCUT)
        if len(passage.text) < _MIN_SHORTCUT or not passage.lines_that_fill(screen.lines, screen.columns):
            return None
        screen.jump(passage)
        return end

    def _skip_frames(self, text: str, start: int) -> int | None:
        self._no_skip_before = start + _MIN_SHORTCUT
        if not self._screen.can_skip_frames():
            return None
        frames, end = redraws.thin_out(text, start, self._screen.columns)
        if end < start + _MIN_SHORTCUT:
            return None
        self._parse(frames, skip_frames=False)
        self._no_jump_before, self._no_skip_before = end, end + 2
        return end

    def _enter(self, state: Callable[[str, int], int]) -> None:
        self._state = state
        self._collected = ""

    def _escape(self, text: str, position: int) -> int:
        char = text[position]
        if not self._collected and char == "[":
            self._enter(self._csi)
        elif not self._collected and char in _STRING_KINDS:
            self._string_kind = char
            self._enter(self._string)
        else:
            self._collect(char, "0", self._commands.escape)
        return position + 1

    def _csi(self, text: str, position: int) -> int:
        self._collect(text[position], "@", self._commands.csi)
        return position + 1

    def _collect(self, char: str, first_final: str, dispatch: Callable[[str], None]) -> None:
        if char == "\x1b":
            self._enter(self._escape)
        elif char in _CANCEL or char > "\x7f":
            self._enter(self._ground)
        elif char in CONTROLS:
            CONTROLS[char](self._screen)
        elif first_final <= char <= "~":
            sequence = self._collected
            self._enter(self._ground)
            if len(sequence) <= MAX_SEQUENCE:
                dispatch(sequence + char)
        elif " " <= char <= "~" and len(self._collected) <= MAX_SEQUENCE:
            self._collected += char

    def _string(self, text: str, position: int) -> int:
        terminator = _STRING_END.search(text, position)
        end = terminator.start() if terminator else len(text)
        self._collected += text[position : min(end, position + MAX_STRING + 1 - len(self._collected))]
        if not terminator:
            return end
        char, payload = terminator[0], self._collected
        if char == "\x07" and self._string_kind != "]":
            return end + 1
        # ESC ends the string by itself; the backslash after it is then a sequence that does nothing.
        self._enter(self._escape if char == "\x1b" else self._ground)
        if char not in _CANCEL and len(payload) <= MAX_STRING:
            if self._string_kind == "]":
                self._commands.osc(payload, "\x07" if char == "\x07" else "\x1b\\")
            elif self._string_kind == "P":
                self._commands.dcs(payload)
        return end + 1
