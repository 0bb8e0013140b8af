"""Styled text, broken into lines. Positions in it count UTF-16 units, as Qt does."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple, cast

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QTextCharFormat, QTextLayout, QTextOption

from golutra_py.gui.appearance.theme import BODY_PX, CAPTION_PX, UI_PX, theme

_LINE_BREAK = "\u2028"
_LONGEST_WORD = 5000  # Qt would look for the end of a longer one again for every line


class Face(NamedTuple):
    """How a whole paragraph is set. Colours are the names of design tokens."""

    pixels: int = BODY_PX
    line_height: int = 22
    color: str = "text"
    bold: bool = False
    mono: bool = False


BODY = Face()
SMALL = Face(UI_PX, 20, "text_muted")
CAPTION = Face(CAPTION_PX, 20, "text_muted")
CODE = Face(UI_PX, 20, mono=True)
SMALL_CODE = Face(CAPTION_PX, 18, mono=True)
DETAIL = Face(CAPTION_PX, 18, "text_muted", mono=True)


class Span(NamedTuple):
    text: str
    bold: bool = False
    italic: bool = False
    strike: bool = False
    code: bool = False
    color: str = ""
    link: str = ""


def token_color(name: str) -> QColor:
    return cast(QColor, getattr(theme().colors, name))


def utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def utf16_slice(text: str, start: int, end: int) -> str:
    return text.encode("utf-16-le", "surrogatepass")[2 * start : 2 * end].decode("utf-16-le", "replace")


class Paragraph:
    """Laid out once for one width, then painted wherever it is needed."""

    def __init__(self, spans: tuple[Span, ...], face: Face, width: int) -> None:
        self.face = face
        self.text = "".join(span.text for span in spans)
        self.links: list[tuple[int, int, str]] = []
        self.layout = QTextLayout(self.text.replace("\n", _LINE_BREAK), font_of(face))
        self.layout.setCacheEnabled(True)
        self.layout.setTextOption(_wrapping(max(map(len, self.text.split()), default=0) > _LONGEST_WORD))
        code_ranges = self._apply_styles(spans)
        self._break_lines(width)
        self._chips = [area.adjusted(-2, 2, 2, -1) for start, end in code_ranges for area in self.areas(start, end)]

    def paint(self, painter: QPainter, origin: QPointF, selected: tuple[int, int] | None = None) -> None:
        colors = theme().colors
        if self._chips:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colors.hover if not theme().is_dark else colors.selected)
            for chip in self._chips:
                painter.drawRoundedRect(chip.translated(origin), 4, 4)
        if selected:
            for area in self.areas(*selected):
                painter.fillRect(area.translated(origin), colors.selection)
        painter.setPen(token_color(self.face.color))
        self.layout.draw(painter, origin, [], painter.clipBoundingRect())

    def areas(self, start: int, end: int) -> Iterator[QRectF]:
        """One rectangle for each line that the range touches."""
        first = self.layout.lineForTextPosition(start)
        for number in range(first.lineNumber() if first.isValid() else 0, self.layout.lineCount()):
            line = self.layout.lineAt(number)
            if line.textStart() >= end:
                return
            ends = max(start, line.textStart()), min(end, line.textStart() + line.textLength())
            left, right = sorted(cast(tuple[float, int], line.cursorToX(position))[0] for position in ends)
            yield QRectF(left, number * self.face.line_height, right - left, self.face.line_height)

    def position_at(self, point: QPointF) -> int:
        number = int(point.y() // self.face.line_height)
        if number < 0:
            return 0
        return self.layout.lineAt(number).xToCursor(point.x()) if number < self.layout.lineCount() else self.length

    def link_at(self, point: QPointF) -> str:
        for start, end, target in self.links:
            if any(area.contains(point) for area in self.areas(start, end)):
                return target
        return ""

    def slice(self, start: int, end: int) -> str:
        return utf16_slice(self.text, start, end)

    def _apply_styles(self, spans: tuple[Span, ...]) -> list[tuple[int, int]]:
        formats, code_ranges, position = [], [], 0
        for span in spans:
            start, position = position, position + utf16_length(span.text)
            if any(span[1:]):
                formats.append(_range(start, position, _format(span._replace(text="", link=""), self.face.pixels)))
            if span.code:
                code_ranges.append((start, position))
            if span.link:
                self.links.append((start, position, span.link))
        self.length = position
        beside_code = {each for start, end in code_ranges for each in (start - 1, end) if 0 <= each < position}
        formats += [_range(each, each + 1, _wider_space()) for each in beside_code]
        self.layout.setFormats(formats)
        return code_ranges

    def _break_lines(self, width: int) -> None:
        # A fixed baseline keeps lines evenly spaced when emoji or CJK fonts are taller than the main one.
        baseline = round(self.face.line_height / 2 + self.face.pixels * 0.36)
        self.height, self.width, hanging = 0, 0.0, self._hanging_indent(width)
        self.layout.beginLayout()
        while (line := self.layout.createLine()).isValid():
            indent = hanging if self.height else 0
            line.setLineWidth(width - indent)
            line.setPosition(QPointF(indent, self.height + baseline - line.ascent()))
            self.height += self.face.line_height
            self.width = max(self.width, indent + line.naturalTextWidth())
        self.layout.endLayout()

    def _hanging_indent(self, width: int) -> int:
        """A wrapped line of code goes on to the right of where it began, so that it is not taken for a new one."""
        if self.face not in (CODE, SMALL_CODE) or "\n" in self.text:
            return 0
        blanks = len(self.text) - len(self.text.lstrip())
        return min(round((blanks + 2) * self.face.pixels * 0.6), width // 2)


@lru_cache(maxsize=1024)
def paragraph(spans: tuple[Span, ...], face: Face, width: int) -> Paragraph:
    """Cached, so that a growing reply lays out only its new paragraphs."""
    return Paragraph(spans, face, max(width, 12))


@cache
def font_of(face: Face) -> QFont:
    if face.mono:
        return theme().mono_font(face.pixels)
    return theme().ui_font(face.pixels, QFont.Weight.DemiBold if face.bold else QFont.Weight.Normal)


def forget_theme() -> None:
    for cached in (paragraph, font_of, _format):
        cached.cache_clear()


def _range(start: int, end: int, style: QTextCharFormat) -> QTextLayout.FormatRange:
    result = QTextLayout.FormatRange()
    result.start, result.length, result.format = start, end - start, style
    return result


@cache
def _wider_space() -> QTextCharFormat:
    """Makes room for the chip behind inline code."""
    result = QTextCharFormat()
    result.setFontWordSpacing(3)
    return result


@cache
def _format(style: Span, pixels: int) -> QTextCharFormat:
    result = QTextCharFormat()
    if style.code:
        result.setFontFamilies([theme().mono_family])
        result.setProperty(QTextCharFormat.Property.FontPixelSize, round(pixels * 0.9))
    if style.bold:
        result.setFontWeight(QFont.Weight.DemiBold)
    if style.color:
        result.setForeground(token_color(style.color))
    result.setFontItalic(style.italic)
    result.setFontStrikeOut(style.strike)
    return result


@cache
def _wrapping(anywhere: bool) -> QTextOption:
    option, mode = QTextOption(), QTextOption.WrapMode
    option.setWrapMode(mode.WrapAnywhere if anywhere else mode.WrapAtWordBoundaryOrAnywhere)
    option.setTabStopDistance(32)
    return option
