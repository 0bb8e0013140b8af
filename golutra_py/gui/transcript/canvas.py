"""One laid-out item of the transcript: its text, its decoration and its buttons."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from golutra_py.gui.appearance.icons import paint_icon
from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.language.wording import translate
from golutra_py.gui.transcript.text import CAPTION, Face, Paragraph, Span, font_of, paragraph, token_color

BUTTON_HEIGHT = 24
_NARROWEST = 80
_BAND = 1024  # pixels; a long turn has thousands of things, which are not all looked at for every frame
_CENTERED = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


class PlacedText(NamedTuple):
    """A paragraph that can be selected. `lead` goes before it in copied text."""

    paragraph: Paragraph
    origin: QPointF
    top: float
    bottom: float
    lead: str


class Drawing(NamedTuple):
    top: float
    bottom: float
    paint: Callable[[QPainter], None]


@dataclass(eq=False)
class Control:
    """Something to click. Each is also an entry in its message's menu, which the keyboard reaches."""

    label: str
    run: Callable[[], object]
    icon: str = ""
    look: Literal["button", "quiet", "icon", "area"] = "button"
    caption: str = ""  # shown instead of the label
    copies: bool = False  # it says "Copied" for a moment
    area: QRectF = None  # type: ignore[assignment]  # set by whoever places it

    def width(self) -> float:
        return round(text_width(self.caption or self.label, CAPTION)) + (36 if self.icon else 20)

    def paint(self, painter: QPainter, *, hovered: bool, done: bool) -> None:
        if self.look == "area":
            return
        colors = theme().colors
        if hovered or self.look != "quiet":
            painter.setPen(colors.border if self.look != "quiet" else QColor(Qt.GlobalColor.transparent))
            painter.setBrush(colors.selected if hovered else colors.raised)
            painter.drawRoundedRect(self.area.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
        ink = colors.success if done else colors.text_strong if hovered or self.look == "button" else colors.text_muted
        icon = "check" if done else self.icon
        if self.look == "icon":
            paint_icon(painter, icon, self.area, ink, 14)
            return
        if icon:
            paint_icon(painter, icon, QRectF(self.area.x() + 6, self.area.y(), 16, self.area.height()), ink, 14)
        painter.setPen(ink)
        painter.setFont(font_of(CAPTION))
        text = translate("Transcript", "Copied") if done else self.caption or self.label
        painter.drawText(self.area.adjusted(26 if icon else 10, 0, 8, 0), _CENTERED, text)


class _Nearby(NamedTuple):
    """What touches a range of bands."""

    bands: tuple[float, float]
    behind: list[Drawing]
    texts: list[tuple[int, PlacedText]]
    controls: list[Control]


def _between(controls: list[Control], top: float, bottom: float) -> list[Control]:
    return [each for each in controls if each.area.bottom() >= top and each.area.top() <= bottom]


def text_width(text: str, face: Face) -> float:
    return QFontMetricsF(font_of(face)).horizontalAdvance(text)


def paint_line(painter: QPainter, area: QRectF, text: str, face: Face) -> None:
    """One line of text, shortened to fit."""
    painter.setFont(font_of(face))
    painter.setPen(token_color(face.color))
    painter.drawText(
        area, _CENTERED, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()) + 1)
    )


class Canvas:
    """Things are added from top to bottom, between `left` and `right`; `y` is where the next one goes."""

    def __init__(self, left: float, right: float, earlier: "Canvas | None" = None) -> None:
        self.left, self.right, self.y = left, right, 0.0
        self._written: dict[tuple[str | tuple[Span, ...], Face, int], Paragraph] = {}
        self._reusable = earlier._written if earlier else {}  # a long turn has more steps than the shared cache holds
        self._parts: dict[Hashable, Canvas] = {}
        self._reusable_parts = earlier._parts if earlier else {}
        self.content_top = 0.0  # below any separators
        self.texts: list[PlacedText] = []
        self.behind: list[Drawing] = []
        self.in_front: list[Drawing] = []
        self.controls: list[Control] = []
        self.hover_controls: list[Control] = []  # shown only under the pointer
        self._last_nearby: _Nearby | None = None
        self.ticking = False  # it shows the time, and needs repainting every second

    @property
    def width(self) -> int:
        return int(self.right - self.left)

    @contextmanager
    def inset(self, left: float, right: float = 0) -> Iterator[None]:
        before = self.left, self.right
        self.right -= right
        self.left = max(self.left, min(self.left + left, self.right - _NARROWEST))
        yield
        self.left, self.right = before

    @contextmanager
    def panel(self, fill: str, border: str = "", padding: tuple[int, int] = (12, 8)) -> Iterator[None]:
        """A rounded box around whatever is added inside: a code block, a notice, a card."""
        top, depth = self.y, len(self.behind)
        self.y += padding[1]
        with self.inset(padding[0], padding[0]):
            yield
        self.y += padding[1]
        self.box(QRectF(self.left, top, self.width, self.y - top), fill, border, radius=8)
        self.behind.insert(depth, self.behind.pop())

    def write(self, content: str | tuple[Span, ...], face: Face, lead: str = "\n") -> Paragraph:
        key = content, face, self.width
        if (laid_out := self._reusable.get(key)) is None:
            laid_out = paragraph((Span(content),) if isinstance(content, str) else content, face, self.width)
        self._written[key] = laid_out
        self.place(laid_out, self.left, lead)
        self.y += laid_out.height
        return laid_out

    def part(self, key: Hashable, write: Callable[["Canvas"], None]) -> None:
        """Add what `write` lays out, or what it did at the same place of the earlier canvas under the same key."""
        key = key, self.left, self.right, self.y
        if (part := self._reusable_parts.get(key)) is None:
            part = Canvas(self.left, self.right)
            part.y, part._reusable = self.y, self._reusable
            write(part)
            part._reusable = {}
        self._parts[key] = part
        self._written.update(part._written)
        self.append(part)

    def append(self, part: "Canvas") -> None:
        """Takes over what was laid out on another canvas, which began at this one's `y`."""
        self.texts += part.texts
        self.behind += part.behind
        self.controls += part.controls
        self.y = part.y

    def place(self, laid_out: Paragraph, x: float, lead: str) -> None:
        self.texts.append(PlacedText(laid_out, QPointF(x, self.y), self.y, self.y + laid_out.height, lead))

    def draw(self, area: QRectF, paint: Callable[[QPainter], None], *, in_front: bool = False) -> None:
        (self.in_front if in_front else self.behind).append(Drawing(area.top(), area.bottom(), paint))

    def caption(self, x: float, text: str, face: Face) -> float:
        """One line at `y` that cannot be selected. Returns where it ends."""
        area = QRectF(x, self.y, min(text_width(text, face) + 1, self.right - x), face.line_height)
        self.draw(area, lambda painter: paint_line(painter, area, text, face))
        return area.right()

    def icon(self, name: str, color: str, x: float, line_height: int = 20) -> None:
        area = QRectF(x, self.y, 14, line_height)
        self.draw(area, lambda painter: paint_icon(painter, name, area, token_color(color), 14))

    def check_box(self, state: Literal["todo", "doing", "done"], line_height: int) -> None:
        area = QRectF(self.left, self.y + (line_height - 14) // 2, 14, 14)
        if state == "done":
            self.box(area, "accent_fill", radius=4)
            self.draw(area, lambda painter: paint_icon(painter, "check", area, token_color("on_accent"), 12))
        else:
            self.box(area, "", "accent" if state == "doing" else "border_strong", radius=4)
        if state == "doing":
            self.box(area.adjusted(4, 4, -4, -4), "accent", radius=2)

    def box(self, area: QRectF, fill: str, border: str = "", radius: float = 0) -> None:
        def paint(painter: QPainter) -> None:
            painter.setPen(token_color(border) if border else QColor(Qt.GlobalColor.transparent))
            painter.setBrush(token_color(fill) if fill else QColor(Qt.GlobalColor.transparent))
            painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5) if border else area, radius, radius)

        self.draw(area, paint)

    def control(self, control: Control, area: QRectF) -> None:
        control.area = area
        self.controls.append(control)

    def buttons(self, controls: list[Control]) -> None:
        """A row of buttons that wraps."""
        x = self.left
        for control in controls:
            if x > self.left and x + control.width() > self.right:
                x, self.y = self.left, self.y + BUTTON_HEIGHT + 6
            self.control(control, QRectF(x, self.y, control.width(), BUTTON_HEIGHT))
            x += control.width() + 6
        self.y += BUTTON_HEIGHT

    def paint(self, painter: QPainter, top: float, bottom: float, selected: Mapping[int, tuple[int, int]]) -> None:
        """Everything but the controls, as far as it lies between `top` and `bottom`."""
        nearby = self._nearby(top, bottom)
        for drawing in nearby.behind:
            if drawing.bottom >= top and drawing.top <= bottom:
                drawing.paint(painter)
        for index, text in nearby.texts:
            if text.bottom >= top and text.top <= bottom:
                text.paragraph.paint(painter, text.origin, selected.get(index))
        for drawing in self.in_front:
            drawing.paint(painter)

    def controls_between(self, top: float, bottom: float) -> list[Control]:
        return _between(self._nearby(top, bottom).controls, top, bottom)

    def _nearby(self, top: float, bottom: float) -> _Nearby:
        """Return what is on or near that stretch. Nothing may be added to the canvas afterwards."""
        bands = top, bottom = top // _BAND * _BAND, (bottom // _BAND + 1) * _BAND
        if self._last_nearby is None or self._last_nearby.bands != bands:
            self._last_nearby = _Nearby(
                bands,
                [each for each in self.behind if each.bottom >= top and each.top <= bottom],
                [(index, each) for index, each in enumerate(self.texts) if each.bottom >= top and each.top <= bottom],
                _between(self.controls, top, bottom),
            )
        return self._last_nearby

    def control_at(self, point: QPointF) -> Control | None:
        return next((each for each in self.hover_controls + self.controls if each.area.contains(point)), None)

    def nearest_text(self, point: QPointF) -> int | None:
        def distance(index: int) -> tuple[float, float]:
            text = self.texts[index]
            left = text.origin.x()
            return (
                max(text.top - point.y(), point.y() - text.bottom + 0.5, 0),
                max(left - point.x(), point.x() - left - text.paragraph.width, 0),
            )

        return min(range(len(self.texts)), key=distance, default=None)

    def text_at(self, point: QPointF) -> PlacedText | None:
        for text in self.texts:
            if text.top <= point.y() < text.bottom and 0 <= point.x() - text.origin.x() <= text.paragraph.width:
                return text
        return None
