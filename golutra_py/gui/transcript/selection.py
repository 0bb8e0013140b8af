"""Selected text, which may span paragraphs and messages."""

import re
from typing import NamedTuple

from PySide6.QtCore import QPointF, QTextBoundaryFinder

from golutra_py.gui.state.history import History
from golutra_py.gui.transcript.canvas import Canvas
from golutra_py.gui.transcript.rows import Rows
from golutra_py.gui.transcript.text import utf16_length


class Spot(NamedTuple):
    message_id: int
    text: int  # an index into the canvas's texts
    position: int

    @classmethod
    def nearest(cls, point: QPointF, message_id: int, canvas: Canvas) -> "Spot":
        if (index := canvas.nearest_text(point)) is None:
            return cls(message_id, 0, 0)
        text = canvas.texts[index]
        return cls(message_id, index, text.paragraph.position_at(point - text.origin))


class Selection(NamedTuple):
    origin: Spot
    end: Spot

    @classmethod
    def of_word(cls, spot: Spot, canvas: Canvas) -> "Selection":
        finder = QTextBoundaryFinder(QTextBoundaryFinder.BoundaryType.Word, canvas.texts[spot.text].paragraph.text)
        finder.setPosition(spot.position)
        if finder.toNextBoundary() < 0:
            finder.toEnd()
        end = finder.position()
        return cls(spot._replace(position=max(0, finder.toPreviousBoundary())), spot._replace(position=end))

    @classmethod
    def of_message(cls, message_id: int, canvas: Canvas) -> "Selection":
        return cls(Spot(message_id, 0, 0), Spot(message_id, len(canvas.texts), 0))

    @classmethod
    def of_first(cls, words: tuple[str, ...], message_id: int, canvas: Canvas) -> "Selection | None":
        """Select the first of the words that the message shows."""
        pattern = re.compile("|".join(map(re.escape, words)), re.IGNORECASE)
        for index, placed in enumerate(canvas.texts):
            if found := pattern.search(text := placed.paragraph.text):
                return cls(*(Spot(message_id, index, utf16_length(text[:end])) for end in found.span()))
        return None

    def ranges(self, message_id: int, canvas: Canvas) -> dict[int, tuple[int, int]]:
        """The selected part of each text of one message."""
        first, last = sorted(self)
        if not first.message_id <= message_id <= last.message_id:
            return {}
        return {
            index: (
                first.position if (message_id, index) == first[:2] else 0,
                last.position if (message_id, index) == last[:2] else text.paragraph.length,
            )
            for index, text in enumerate(canvas.texts)
            if first[:2] <= (message_id, index) <= last[:2]
        }

    def text(self, history: History, rows: Rows) -> str:
        first, last = sorted(self)
        pieces: list[str] = []
        for index in range(history.index(first.message_id), history.index(last.message_id + 1)):
            if leads_and_words := self.pieces(history.messages[index].id, rows[index]):
                pieces += ["\n" + leads_and_words[0], *leads_and_words[1:]]
        return "".join(pieces[1:])

    def pieces(self, message_id: int, canvas: Canvas) -> list[str]:
        """Return each selected text of one message, after what separates it from the one before."""
        return [
            piece
            for number, (start, end) in self.ranges(message_id, canvas).items()
            for piece in (canvas.texts[number].lead, canvas.texts[number].paragraph.slice(start, end))
        ]
