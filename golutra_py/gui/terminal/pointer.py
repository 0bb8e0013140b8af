"""The mouse over a terminal: reports for a program that asked for them, else selection, links and scrolling."""

import html
import time

from PySide6.QtCore import QObject, QPointF, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QMouseEvent, QSinglePointEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from golutra_py.gui.terminal.cells import CellEdge, CellRange, Hyperlink, link_at, whole_line_at, word_at
from golutra_py.gui.terminal.keyboard import MAC
from golutra_py.gui.terminal.viewport import Viewport
from golutra_py.protocol.frames import Modes

Button, Modifier = Qt.MouseButton, Qt.KeyboardModifier

WHEEL_NOTCH = 120
DRAG_SCROLL_MS = 40
PRESSES_ONLY, WITH_DRAGS, WITH_ALL_MOTION = 9, 1002, 1003

_BUTTON_CODES = {Button.LeftButton: 0, Button.MiddleButton: 1, Button.RightButton: 2}
_NO_BUTTON, _MOTION, _WHEEL_UP, _WHEEL_DOWN = 3, 32, 64, 65
_LARGEST_LEGACY_COORDINATE = 223


def encode_mouse(code: int, row: int, column: int, modes: Modes, *, released: bool = False) -> bytes:
    if modes.mouse_sgr:
        return f"\x1b[<{code};{column + 1};{row + 1}{'m' if released else 'M'}".encode()
    if max(row, column) >= _LARGEST_LEGACY_COORDINATE:
        return b""
    return b"\x1b[M" + bytes((32 + (code | _NO_BUTTON if released else code), 33 + column, 33 + row))


class Pointer(QObject):
    """Turns the mouse's events into a selection, or reports them to the program.

    Signals: `selected` when a selection is complete, `zoomed` with a number of steps.
    """

    selected = Signal()
    zoomed = Signal(int)

    def __init__(self, viewport: Viewport) -> None:
        super().__init__(viewport)
        self._viewport = viewport
        self._anchor: CellRange | None = None  # what the press selected, while the button is down
        self._clicks = 0
        self._last_click = (0.0, CellEdge(0, 0))
        self._position = QPointF()
        self._reported: CellEdge | None = None
        self._reported_buttons = Button.NoButton
        self._pressed_link: Hyperlink | None = None
        self._wheel_remainder = 0.0
        self._drag_timer = QTimer(self, singleShot=True, interval=DRAG_SCROLL_MS)
        self._drag_timer.timeout.connect(self._drag)

    def belongs_to_program(self, modifiers: Qt.KeyboardModifier) -> bool:
        """Shift takes the mouse back from the program."""
        state = self._viewport.link.state
        return bool(state.modes.mouse_tracking) and state.alive and not modifiers & Modifier.ShiftModifier

    def link_under(self, position: QPointF) -> Hyperlink | None:
        return link_at(self._viewport.link.lines, self._viewport.place_at(position))

    def press(self, event: QMouseEvent) -> None:
        left = event.button() == Button.LeftButton
        opening = left and event.modifiers() & Modifier.ControlModifier
        self._pressed_link = self.link_under(event.position()) if opening else None
        if self._pressed_link:
            return
        if self.belongs_to_program(event.modifiers()):
            if event.button() in _BUTTON_CODES:
                self._reported_buttons |= event.button()
                self._viewport.link.type(self._report(event, _BUTTON_CODES[event.button()]))
        elif left:
            self._begin_selection(event)

    def move(self, event: QMouseEvent) -> None:
        viewport, self._position = self._viewport, event.position()
        if self._anchor:
            self._drag()
            return
        tracking = viewport.link.state.modes.mouse_tracking if self.belongs_to_program(event.modifiers()) else 0
        held = next((code for button, code in _BUTTON_CODES.items() if self._reported_buttons & button), _NO_BUTTON)
        wanted = tracking == WITH_ALL_MOTION or (tracking == WITH_DRAGS and held != _NO_BUTTON)
        if wanted and viewport.place_at(self._position) != self._reported:
            viewport.link.report(self._report(event, _MOTION + held))
        self.hover(self.link_under(self._position))

    def release(self, event: QMouseEvent) -> None:
        if self._reported_buttons & event.button():
            self._reported_buttons &= ~event.button()
            if self._viewport.link.state.modes.mouse_tracking > PRESSES_ONLY:
                self._viewport.link.type(self._report(event, _BUTTON_CODES[event.button()], released=True))
        elif event.button() == Button.LeftButton:
            if self._pressed_link and self._pressed_link == self.link_under(event.position()):
                QDesktopServices.openUrl(QUrl(self._pressed_link.url))
            elif self._anchor and self._viewport.selection:
                self.selected.emit()
            self._anchor = self._pressed_link = None

    def wheel(self, event: QWheelEvent) -> None:
        viewport, modes = self._viewport, self._viewport.link.state.modes
        zooming, reporting = event.modifiers() & Modifier.ControlModifier, self.belongs_to_program(event.modifiers())
        steps_a_notch = 1 if zooming or reporting else QApplication.wheelScrollLines()
        # A touchpad sends a notch in many small parts.
        self._wheel_remainder += event.angleDelta().y() * steps_a_notch / WHEEL_NOTCH
        steps = int(self._wheel_remainder)
        self._wheel_remainder -= steps
        if not steps:
            return
        if zooming:
            self.zoomed.emit(steps)
        elif reporting:
            viewport.link.report(self._report(event, _WHEEL_UP if steps > 0 else _WHEEL_DOWN) * abs(steps))
        elif modes.alternate:  # there is no scrollback, so the wheel moves in the pager or editor
            arrow = (b"\x1bO" if modes.application_cursor else b"\x1b[") + (b"A" if steps > 0 else b"B")
            viewport.link.type(arrow * abs(steps))
        else:
            viewport.scroll_to(viewport.top - steps)

    def hover(self, link: Hyperlink | None) -> None:
        viewport = self._viewport
        resting = (
            Qt.CursorShape.ArrowCursor if self.belongs_to_program(Modifier.NoModifier) else Qt.CursorShape.IBeamCursor
        )
        viewport.widget.setCursor(Qt.CursorShape.PointingHandCursor if link else resting)
        # A program chooses a link's label freely, so the tooltip shows where it really leads.
        hint = self.tr("⌘-click to open") if MAC else self.tr("Ctrl+click to open")
        target = bytes(QUrl(link.url).toEncoded().data()).decode()[:300] if link else ""
        viewport.widget.setToolTip(f"<nobr>{html.escape(target)}</nobr><br>{hint}" if link else "")
        if viewport.hovered != (span := link.span if link else None):
            viewport.hovered = span
            viewport.changed.emit()

    def _report(self, event: QSinglePointEvent, code: int, *, released: bool = False) -> bytes:
        state = self._viewport.link.state
        self._reported = line, column = self._viewport.place_at(event.position())
        if state.modes.mouse_tracking != PRESSES_ONLY:
            control = Modifier.MetaModifier if MAC else Modifier.ControlModifier
            code += 8 * bool(event.modifiers() & Modifier.AltModifier) + 16 * bool(event.modifiers() & control)
        return encode_mouse(code, max(0, line - state.top_line), column, state.modes, released=released)

    def _begin_selection(self, event: QMouseEvent) -> None:
        viewport, self._position = self._viewport, event.position()
        now, place = time.monotonic(), viewport.place_at(self._position)
        repeated = (
            place == self._last_click[1] and now - self._last_click[0] < QApplication.doubleClickInterval() / 1000
        )
        self._clicks, self._last_click = self._clicks % 3 + 1 if repeated else 1, (now, place)
        self._anchor = self._unit()
        extending = event.modifiers() & Modifier.ShiftModifier and not viewport.link.state.modes.mouse_tracking
        if extending and viewport.selection:
            kept = viewport.selection.end if place < viewport.selection.start else viewport.selection.start
            self._anchor = CellRange(kept, kept)
        self._drag()

    def _unit(self) -> CellRange:
        """The character edge, word or line under the pointer, for one, two or three clicks."""
        viewport = self._viewport
        place = viewport.place_at(self._position, nearest_edge=self._clicks == 1)
        if self._clicks == 1:
            return CellRange(place, place)
        if self._clicks == 2:
            return word_at(viewport.link.lines, place)
        return whole_line_at(viewport.link.lines, place, viewport.link.state.columns)

    def _drag(self) -> None:
        if not self._anchor:
            return
        viewport, y = self._viewport, self._position.y()
        if (beyond := min(y, 0) + max(y - viewport.widget.height(), 0)) and not self._drag_timer.isActive():
            viewport.scroll_to(viewport.top + int(beyond / 16) + (1 if beyond > 0 else -1))
            self._drag_timer.start()
        unit = self._unit()
        span = CellRange(min(self._anchor.start, unit.start), max(self._anchor.end, unit.end))
        viewport.selection = span if span.start != span.end else None
        viewport.changed.emit()
