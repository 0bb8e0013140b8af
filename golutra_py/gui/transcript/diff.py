"""Lays a unified diff out in colour."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from golutra_py.gui.transcript.canvas import Canvas, text_width
from golutra_py.gui.transcript.text import DETAIL, SMALL_CODE, Span, token_color

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_PREAMBLE = re.compile(r"diff --git |[Ii]ndex:? |={10}|\\ No newline")
_COLORS = {"added": "success", "removed": "danger"}
_TINT_ALPHA = 32
_GAP = 8


class ShownDiffLine(NamedTuple):
    kind: Literal["file", "gap", "added", "removed", "kept"]
    text: str
    number: int | None = None  # in the new file; for a removed line, in the old one


def read_diff(diff: str) -> Iterator[ShownDiffLine]:
    """Yield the lines to show. Within a hunk nothing counts as a header, so no changed line can be left out."""
    old = new = old_end = new_end = 0
    numbered, old_name = False, ""
    lines = diff.replace("\r\n", "\n").removesuffix("\n").split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        in_hunk = old < old_end or new < new_end
        if hunk := _HUNK.match(line):
            if numbered:
                yield ShownDiffLine("gap", "⋯")
            old, new, numbered = int(hunk[1]), int(hunk[3]), True
            old_end, new_end = old + int(hunk[2] or 1), new + int(hunk[4] or 1)
        elif old_name:
            name = _file_name(line, "b/")
            yield ShownDiffLine("file", old_name if name == "/dev/null" else name)
            numbered, old_name = False, ""
        elif not in_hunk and line.startswith("--- ") and following.startswith("+++ "):
            old_name = _file_name(line, "a/") or "/dev/null"
        elif line.startswith("+"):
            yield ShownDiffLine("added", line, new if numbered else None)
            new += 1
        elif line.startswith("-"):
            yield ShownDiffLine("removed", line, old if numbered else None)
            old += 1
        elif not _PREAMBLE.match(line):
            yield ShownDiffLine("kept", line, new if numbered else None)
            old, new = old + 1, new + 1


def _file_name(header: str, prefix: str) -> str:
    return header[4:].partition("\t")[0].removeprefix(prefix)


def write_diff(canvas: Canvas, lines: list[ShownDiffLine]) -> None:
    widest = max((line.number or 0 for line in lines), default=0)
    gutter = round(text_width(str(widest), DETAIL)) + _GAP if widest else 0
    for line in lines:
        if line.kind == "file":
            canvas.write((Span(line.text, bold=True),), SMALL_CODE)
            continue
        top, color = canvas.y, _COLORS.get(line.kind)
        if line.number is not None:
            number = str(line.number)
            canvas.caption(canvas.left + gutter - _GAP - text_width(number, DETAIL), number, DETAIL)
        with canvas.inset(gutter):
            if color:
                canvas.write((Span(line.text[0], bold=True, color=color), Span(line.text[1:])), SMALL_CODE)
            else:
                canvas.write(line.text, DETAIL if line.kind == "gap" else SMALL_CODE)
        if color:
            _tint(canvas, QRectF(canvas.left - 4, top, canvas.width + 8, canvas.y - top), color)


def _tint(canvas: Canvas, area: QRectF, color: str) -> None:
    def paint(painter: QPainter) -> None:
        tint = QColor(token_color(color))
        tint.setAlpha(_TINT_ALPHA)
        painter.fillRect(area, tint)

    canvas.draw(area, paint)
