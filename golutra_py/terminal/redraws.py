"""Leaves out the frames of a progress bar that later frames cover, so that they are never drawn.

A frame is what stands between two carriage returns.
"""

import re
from functools import lru_cache

from golutra_py.terminal.layout import COMMON_TEXT, measurable_end, widen
from golutra_py.terminal.passages import COLOUR, plain_lines, style_changes

_FRAMES = re.compile(rf"{COMMON_TEXT}(?:(?:{COLOUR}|\r\n?|\x1b\[[02]?K){COMMON_TEXT})*")
_ERASES = ("\x1b[K", "\x1b[0K", "\x1b[2K")


@lru_cache(maxsize=8)
def thin_out(text: str, start: int, columns: int) -> tuple[str, int]:
    """Shorter output that draws the same as the frames from `start` on, and the position after those frames.

    The cursor must be in the first column. The result is kept, since a shell's recorder asks right after its screen.
    """
    end = text.rfind("\r", start, measurable_end(_FRAMES, text, start))
    if end < 0:
        return "", start
    frames = text[start:end].replace("\r\r\n", "\r\n") + "\r\n"
    lines = [
        _visible_frames(line, widen(plain), columns) if "\r" in line else line
        for line, plain in zip(frames.split("\r\n"), plain_lines(frames), strict=False)
    ]
    return "\r\n".join(lines), end


def _visible_frames(line: str, cells: str, columns: int) -> str:
    widths = list(map(len, cells.split("\r")))
    if max(widths) > columns or "\t" in cells:
        return line
    # A frame that erases leaves nothing of those before it. Any other covers those that are no wider.
    last_erase = max(map(line.rfind, _ERASES))
    erasing = line.count("\r", 0, last_erase) if last_erase >= 0 else -1
    visible, widest = [], -1
    for number in range(len(widths) - 1, erasing, -1):
        if widths[number] > widest:
            visible.append(number)
            widest = widths[number]
    if erasing >= 0:
        visible.append(erasing)
    frames, kept, start = line.split("\r"), [], 0
    for number in reversed(visible):
        colours = "".join([f"\x1b[{sgr}m" for sgr in style_changes("".join(frames[start:number]))])
        kept.append(colours + _as_in_a_passage(frames[number]))
        start = number + 1
    return "\r".join(kept).rstrip("\r")


def _as_in_a_passage(frame: str) -> str:
    """Rewrite a frame with the sequences that a passage may hold.

    In the first column, erasing the whole line and erasing to its end are the same.
    """
    return "\x1b[K" + frame[4:] if frame.startswith("\x1b[2K") else frame.replace("\x1b[0K", "\x1b[K")
