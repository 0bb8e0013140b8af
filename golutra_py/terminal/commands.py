"""What each control and escape sequence does to the screen, and how queries are answered.

An answer is typed into the program, so none ever repeats text that the program chose.
"""

import re
from collections.abc import Callable
from functools import lru_cache, partial

from pyte import modes
from pyte.graphics import FG_BG_256

from golutra_py import __version__
from golutra_py.terminal.screen import Screen

MAX_TITLE = 1024
MAX_LINK = 2048
TITLE_OSCS = (0, 2)
STATUS_OSC = 7501
_MAX_PARAMETER = 65_535
_CELL_HEIGHT, _CELL_WIDTH = 18, 9  # pixels; nominal, since each viewer has its own font
_GRAPHEME_MODE = 2027
_MODIFY_OTHER_KEYS = 4

_CSI = re.compile(r"([<=>?]?)([0-9;:]*)([ -/]*[@-~])")
_OSC = re.compile(r"([0-9]{1,9})(?:;(.*))?", re.S)
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")

CONTROLS: dict[str, Callable[[Screen], None]] = {
    "\x07": Screen.bell,
    "\b": Screen.backspace,
    "\t": lambda screen: screen.horizontal_tab(),
    "\n": Screen.linefeed,
    "\v": Screen.linefeed,
    "\f": Screen.linefeed,
    "\r": Screen.carriage_return,
    "\x0e": partial(Screen.use_charset, slot=1),
    "\x0f": partial(Screen.use_charset, slot=0),
}

_ESCAPES: dict[str, Callable[[Screen], None]] = {
    "7": Screen.save_cursor,
    "8": Screen.restore_cursor,
    "=": lambda screen: screen.set_mode(66, private=True),
    ">": lambda screen: screen.reset_mode(66, private=True),
    "D": Screen.index,
    "E": Screen.next_line,
    "H": Screen.set_tab_stop,
    "M": Screen.reverse_index,
    "c": Screen.reset,
    "n": partial(Screen.use_charset, slot=2),
    "o": partial(Screen.use_charset, slot=3),
    "#8": Screen.alignment_display,
}

# CSI sequences by their prefix, intermediates and final character. These take one number, 0 if it is left out.
_EDITS: dict[str, Callable[[Screen, int], None]] = {
    "@": Screen.insert_characters,
    "A": Screen.cursor_up,
    "B": Screen.cursor_down,
    "C": Screen.cursor_forward,
    "D": Screen.cursor_back,
    "E": Screen.cursor_down1,
    "F": Screen.cursor_up1,
    "G": Screen.cursor_to_column,
    "I": Screen.tab,
    "J": Screen.erase_in_display,
    "?J": Screen.erase_in_display,
    "K": Screen.erase_in_line,
    "?K": Screen.erase_in_line,
    "L": Screen.insert_lines,
    "M": Screen.delete_lines,
    "P": Screen.delete_characters,
    "S": Screen.scroll_up,
    "T": Screen.scroll_down,
    "X": Screen.erase_characters,
    "Z": Screen.tab_back,
    "`": Screen.cursor_to_column,
    "a": Screen.cursor_forward,
    "b": Screen.repeat,
    "d": Screen.cursor_to_line,
    "e": Screen.cursor_to_later_line,
    "g": Screen.clear_tab_stop,
    "s": lambda screen, _: screen.save_cursor(),
    "u": lambda screen, _: screen.restore_cursor(),
    "!p": lambda screen, _: screen.soft_reset(),
    " @": Screen.scroll_left,
    " A": Screen.scroll_right,
    " q": Screen.set_cursor_style,
    "'}": Screen.insert_columns,
    "'~": Screen.delete_columns,
}

# Queries whose answer never changes, by name and first number.
_FIXED_ANSWERS = {
    ("c", 0): "\x1b[?62;22c",  # a VT220 with colour
    (">c", 0): "\x1b[>1;10;0c",
    (">q", 0): f"\x1bP>|golutra-py({__version__})\x1b\\",
    ("n", 5): "\x1b[0n",
    ("t", 16): f"\x1b[6;{_CELL_HEIGHT};{_CELL_WIDTH}t",
}


@lru_cache(maxsize=4096)
def _parse_csi(sequence: str) -> tuple[str, tuple[int, ...]]:
    """The name and at least one number. A malformed sequence has no name."""
    match = _CSI.fullmatch(sequence)
    if not match:
        return "", (0,)
    prefix, parameters, final = match.groups()
    return prefix + final, tuple(min(int(p.partition(":")[0] or 0), _MAX_PARAMETER) for p in parameters.split(";"))


def _x11_color(color: str) -> str:
    digits = color.removeprefix("#")
    return "rgb:" + "/".join(digits[start : start + 2] * 2 for start in (0, 2, 4))


class Commands:
    def __init__(self, screen: Screen, reply: Callable[[str], None], on_osc: Callable[[int, str], None]) -> None:
        self._screen = screen
        self._reply = reply
        self._on_osc = on_osc

    def escape(self, sequence: str) -> None:
        if sequence in _ESCAPES:
            _ESCAPES[sequence](self._screen)
        elif len(sequence) == 2 and sequence[0] in "()*+":
            self._screen.define_charset(sequence[1], sequence[0])

    def csi(self, sequence: str) -> None:
        """Apply a control sequence. `sequence` is what follows `ESC [`."""
        screen = self._screen
        name, numbers = _parse_csi(sequence)
        if name in _EDITS:
            _EDITS[name](screen, numbers[0])
        elif name in ("H", "f"):
            screen.cursor_position(*numbers[:2])
        elif name in ("h", "?h"):
            screen.set_mode(*numbers, private=name == "?h")
        elif name in ("l", "?l"):
            screen.reset_mode(*numbers, private=name == "?l")
        elif name == "m":
            screen.set_style(sequence[:-1])
        elif name == ">m" and numbers[0] == _MODIFY_OTHER_KEYS:
            screen.modify_other_keys = any(numbers[1:])
        elif name == "r":
            screen.set_margins(*numbers[:2])
        elif name == "t" and numbers[0] == 22:
            screen.push_title()
        elif name == "t" and numbers[0] == 23:
            screen.pop_title()
        elif answer := self._answer(name, numbers[0]):
            self._reply(answer)

    def _answer(self, name: str, number: int) -> str | None:
        screen = self._screen
        match name, number:
            case "n" | "?n", 6:
                y = screen.cursor.y - (screen.region.top if modes.DECOM in screen.mode else 0)
                return f"\x1b[{name[:-1]}{y + 1};{min(screen.cursor.x + 1, screen.columns)}R"
            case "$p" | "?$p", _:
                state = {None: 0, True: 1, False: 2}[screen.mode_state(number, private=name == "?$p")]
                always_on = (name, number) == ("?$p", _GRAPHEME_MODE)
                return f"\x1b[{name[:-2]}{number};{3 if always_on else state}$y"
            case "t", 14:
                return f"\x1b[4;{screen.lines * _CELL_HEIGHT};{screen.columns * _CELL_WIDTH}t"
            case "t", 18:
                return f"\x1b[8;{screen.lines};{screen.columns}t"
        return _FIXED_ANSWERS.get((name, number))

    def osc(self, body: str, terminator: str) -> None:
        match = _OSC.fullmatch(body)
        if not match:
            return
        screen = self._screen
        code, payload = int(match[1]), match[2] or ""
        if code in TITLE_OSCS:
            screen.set_title(_CONTROL_CHARACTERS.sub("", payload[:MAX_TITLE]))
        elif code == 8:
            link = _CONTROL_CHARACTERS.sub("", payload.partition(";")[2])
            screen.style = screen.style._replace(link=link if 0 < len(link) <= MAX_LINK else None)
        elif code == 4:
            fields = payload.split(";")
            for index, request in zip(fields[::2], fields[1::2], strict=False):
                if request == "?" and re.fullmatch("[0-9]{1,3}", index) and int(index) < 256:
                    self._reply(f"\x1b]4;{int(index)};{_x11_color(FG_BG_256[int(index)])}{terminator}")
        elif code in (10, 11, 12):
            foreground, background = screen.default_colors
            for slot, request in zip(range(code, 13), payload.split(";"), strict=False):
                if request == "?":
                    self._reply(f"\x1b]{slot};{_x11_color(background if slot == 11 else foreground)}{terminator}")
        elif code == STATUS_OSC and payload == "?":
            self._reply(f"\x1b]{STATUS_OSC};?\x1b\\")
        self._on_osc(code, payload)

    def dcs(self, body: str) -> None:
        """Requests for a capability or a setting are declined, so that the program need not wait for a timeout."""
        if body.startswith(("+q", "$q")):
            self._reply(f"\x1bP0{body[0]}r\x1b\\")
