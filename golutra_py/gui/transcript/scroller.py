"""Which rows are in view."""

from typing import NamedTuple

from golutra_py.gui.state.history import History
from golutra_py.gui.transcript.canvas import Canvas
from golutra_py.gui.transcript.rows import Rows
from golutra_py.protocol.ids import MessageId
from golutra_py.protocol.models import Message

BOTTOM_PADDING = 10


class Placed(NamedTuple):
    index_: int
    message: Message
    canvas: Canvas
    top: float


class Scroller:
    """The position is a message and an offset into it, so nothing that changes elsewhere moves the view.

    Without an anchor the view follows the end. Only rows in view are ever measured.
    """

    def __init__(self, history: History, rows: Rows) -> None:
        self._history = history
        self._rows = rows
        self.anchor: MessageId | None = None
        self.offset = 0.0
        self.placed: list[Placed] = []

    def move_to(self, message_id: MessageId | None, offset: float = 0) -> None:
        self.anchor, self.offset = message_id, offset

    def hold(self) -> None:
        """Stops following the end, and stays on what is in view."""
        if self.anchor is None and self.placed:
            self.move_to(self.placed[0].message.id, -self.placed[0].top)

    def scroll_by(self, pixels: float) -> None:
        self.hold()
        self.offset += pixels

    def place(self, height: int) -> None:
        """Fills `placed` for a view of that height."""
        history, rows = self._history, self._rows
        if not len(rows):
            self.placed = []
            return
        if self.anchor is not None:
            index, offset = self._normalise(min(history.index(self.anchor), len(rows) - 1), self.offset)
            self._fill(index, -max(offset, 0), height)
            last = self.placed[-1]
            if last.index_ == len(rows) - 1 and last.top + last.canvas.y + BOTTOM_PADDING <= height:
                self.anchor = None
        if self.anchor is None:
            index, offset = self._normalise(len(rows) - 1, rows[len(rows) - 1].y + BOTTOM_PADDING - height)
            self._fill(index, -offset, height)
        if self.anchor is not None or history.has_newer:
            self.move_to(self.placed[0].message.id, -self.placed[0].top)
        history.reading = self.anchor

    def extent(self, height: int) -> tuple[float, float]:
        """The top of the view and the furthest it can go, counted in messages, for the scroll bar."""
        if not self.placed:
            return 0, 0
        rows, first = self._rows, self.placed[0]
        index, offset = self._normalise(len(rows) - 1, rows[len(rows) - 1].y + BOTTOM_PADDING - height)
        return first.index_ + max(0, -first.top) / first.canvas.y, index + max(0, offset) / rows[index].y

    def _normalise(self, index: int, offset: float) -> tuple[int, float]:
        """The same position, counted from the row that it falls in."""
        rows = self._rows
        while offset < 0 and index > 0:
            index -= 1
            offset += rows[index].y
        while index < len(rows) - 1 and offset >= rows[index].y:
            offset -= rows[index].y
            index += 1
        return index, offset

    def _fill(self, first: int, top: float, height: int) -> None:
        self.placed, top = [], round(top)
        for index in range(first, len(self._rows)):
            self.placed.append(Placed(index, self._history.messages[index], self._rows[index], top))
            top += self.placed[-1].canvas.y
            if top >= height:
                break
