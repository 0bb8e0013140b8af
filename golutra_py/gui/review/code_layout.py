"""Lays out a row of code: its numbers, its tint, its syntax colours and its changed words."""

from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from golutra_py.gui.appearance.theme import CAPTION_PX, theme
from golutra_py.gui.language.wording import translate
from golutra_py.gui.review.colouring import Runs
from golutra_py.gui.review.rows import CodeLine, CodeRow
from golutra_py.gui.review.section import SIDES, Section
from golutra_py.gui.review.words import changed_words
from golutra_py.gui.transcript.canvas import Canvas, text_width
from golutra_py.gui.transcript.text import (
    CAPTION,
    SMALL_CODE,
    Face,
    Paragraph,
    Span,
    font_of,
    token_color,
    utf16_length,
)
from golutra_py.protocol.changes import LONGEST_SHOWN, Side

SIGN_WIDTH = 20

_NUMBER = Face(CAPTION_PX - 1, SMALL_CODE.line_height, "text_muted", mono=True)
_TO_THE_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_SIGNS = {"added": ("+", "success"), "removed": ("−", "danger")}
# Characters that would break the line, hide, or turn the text around are shown as signs of the same length.
_VISIBLE = {code: 0x2400 + code for code in range(32) if code != 9} | dict.fromkeys(
    [0x7F, 0x85, 0x200B, 0x2028, 0x2029, *range(0x202A, 0x202F), *range(0x2066, 0x206A), 0xFEFF], 0xFFFD
)


class Columns(NamedTuple):
    """Where one cell of a row lies."""

    left: int
    text_left: int
    right: int


def columns(section: Section, width: int, cells: int) -> list[Columns]:
    longest = max(section.diff.old_lines, section.diff.new_lines) if section.diff else 0
    number_width = round(text_width("0" * max(3, len(str(longest))), _NUMBER)) + 10
    if cells == 1:
        return [Columns(0, 2 * number_width + SIGN_WIDTH, width)]
    middle, gutter = width // 2, number_width + SIGN_WIDTH
    return [Columns(0, gutter, middle), Columns(middle, middle + gutter, width)]


def lay_out_code(section: Section, row: CodeRow, width: int) -> Canvas:
    """Return the row's canvas, which has one text for each of `row.lines`."""
    canvas, height = Canvas(0, width), 0.0
    cells = columns(section, width, len(row.cells))
    for line, cell in zip(row.cells, cells, strict=True):
        if line:
            canvas.left, canvas.right, canvas.y = cell.text_left, cell.right - 8, 0
            _write_line(canvas, section, line)
            height = max(height, canvas.y)
    canvas.y = height
    word_marks, canvas.behind = canvas.behind, []
    for side, line, cell in zip(SIDES, row.cells, cells, strict=False):
        area = QRectF(cell.left, 0, cell.right - cell.left, height)
        if line is None:
            canvas.box(area, "sunken")
        else:
            _draw_gutter(canvas, area, cell, line, SIDES if len(cells) == 1 else (side,), section.is_commented(line))
        if cell.left:
            canvas.box(QRectF(cell.left, 0, 1, height), "border")
    canvas.behind += word_marks
    return canvas


def _write_line(canvas: Canvas, section: Section, line: CodeLine) -> None:
    text = _shown_text(line)
    written = canvas.write(_spans(text, section.colours(line)), SMALL_CODE)
    if line.partner:
        _mark_words(canvas, written, line, text, _shown_text(line.partner))
    if (left_out := len(line.text) - LONGEST_SHOWN) > 0:
        several = translate("Review", "{count} more characters").format(count=f"{left_out:,}")
        _write_remark(canvas, translate("Review", "1 more character") if left_out == 1 else several)
    if line.no_newline and line.kind != "context":
        _write_remark(canvas, translate("Review", "No line break at the end of the file"))


def _write_remark(canvas: Canvas, text: str) -> None:
    canvas.caption(canvas.left, text, CAPTION)
    canvas.y += CAPTION.line_height


def _shown_text(line: CodeLine) -> str:
    """Return the text to paint. The carriage return of a CRLF shows only where it came or went."""
    ending_changed = line.partner is not None and not line.partner.text.endswith("\r")
    return (line.text if ending_changed else line.text.removesuffix("\r"))[:LONGEST_SHOWN].translate(_VISIBLE)


def _spans(text: str, runs: Runs) -> tuple[Span, ...]:
    spans, start = [], 0
    for length, color in runs:
        spans.append(Span(text[start : start + length], color=color))
        start += length
    return (*spans, Span(text[start:]))


def _mark_words(canvas: Canvas, written: Paragraph, line: CodeLine, text: str, other: str) -> None:
    ranges = changed_words(text, other)[0] if line.kind == "removed" else changed_words(other, text)[1]
    for start, end in ranges:
        for area in written.areas(utf16_length(text[:start]), utf16_length(text[:end])):
            canvas.box(area.translated(canvas.left, 0).adjusted(-1, 1, 1, -1), f"{line.kind}_word", radius=3)


def _draw_gutter(
    canvas: Canvas, area: QRectF, cell: Columns, line: CodeLine, sides: tuple[Side, ...], commented: bool
) -> None:
    number_width = (cell.text_left - SIGN_WIDTH - cell.left) / len(sides)
    numbers = [
        (QRectF(cell.left + place * number_width, 0, number_width - 2, SMALL_CODE.line_height), str(number))
        for place, side in enumerate(sides)
        if (number := line.number(side))
    ]

    def paint(painter: QPainter) -> None:
        colors = theme().colors
        if line.kind != "context":
            painter.fillRect(area, token_color(f"{line.kind}_line"))
            sign, color = _SIGNS[line.kind]
            painter.setPen(token_color(color))
            painter.setFont(font_of(SMALL_CODE))
            sign_area = QRectF(cell.text_left - SIGN_WIDTH, 0, SIGN_WIDTH, SMALL_CODE.line_height)
            painter.drawText(sign_area, Qt.AlignmentFlag.AlignCenter, sign)
        if commented:
            painter.fillRect(QRectF(cell.left, 0, 3, area.height()), colors.warning)
        painter.setPen(colors.text_muted)
        painter.setFont(font_of(_NUMBER))
        for number_area, text in numbers:
            painter.drawText(number_area, _TO_THE_RIGHT, text)

    canvas.draw(area, paint)
