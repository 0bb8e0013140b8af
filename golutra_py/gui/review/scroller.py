"""Which rows of a diff are in view."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

from golutra_py.gui.review.document import DiffDocument
from golutra_py.gui.review.rows import Row
from golutra_py.gui.review.section import Section
from golutra_py.gui.transcript.canvas import Canvas


class RowPosition(NamedTuple):
    """A row, and where it is. Places of one document compare in reading order."""

    file_index: int
    row_index: int
    section: Section
    row: Row


class Placed(NamedTuple):
    place: RowPosition
    canvas: Canvas
    top: int
    height: int


class Scroller:
    """The position is a row and an offset into it, so nothing that changes elsewhere moves the view.

    Only rows in view are ever measured. The scroll bar counts in the sections' weights.
    """

    def __init__(
        self,
        document: DiffDocument,
        canvas_of: Callable[[RowPosition], Canvas],
        height_of: Callable[[RowPosition], int],
    ) -> None:
        self._document = document
        self._canvas_of = canvas_of
        self._height_of = height_of
        self._starts = [0]
        self.top: RowPosition | None = None
        self.offset = 0
        self.placed: list[Placed] = []
        self.at_end = False

    def place_at(self, file_index: int, row_index: int = 0) -> RowPosition:
        section = self._document.sections[file_index]
        row_index = min(row_index, section.row_count - 1)
        return RowPosition(file_index, row_index, section, section.rows[row_index])

    def last_place(self) -> RowPosition:
        sections = self._document.sections
        return self.place_at(len(sections) - 1, sections[-1].row_count - 1)

    def beside(self, place: RowPosition, direction: int) -> RowPosition | None:
        """Return the row after this one, or before it."""
        sections, file_index = self._document.sections, place.file_index + direction
        if 0 <= place.row_index + direction < place.section.row_count:
            return self.place_at(place.file_index, place.row_index + direction)
        if 0 <= file_index < len(sections):
            return self.place_at(file_index, 0 if direction > 0 else sections[file_index].row_count - 1)
        return None

    def walk(self, start: RowPosition, direction: int) -> Iterator[RowPosition]:
        """Yield the rows beyond `start`."""
        place = self.beside(start, direction)
        while place:
            yield place
            place = self.beside(place, direction)

    def found_again(self, place: RowPosition | None) -> RowPosition | None:
        """Return what stands for a place now that the document has changed."""
        document = self._document
        if place is None or not document.sections:
            return None
        if (file_index := document.indexes.get(place.section.file.path)) is None:
            return self.place_at(min(place.file_index, len(document.sections) - 1))
        return self.place_at(file_index, document.sections[file_index].nearest(place.row, place.row_index))

    def follow_document(self) -> None:
        self._starts = [0, *accumulate(section.weight for section in self._document.sections)]
        earlier, self.top = self.top, self.found_again(self.top)
        if self.top is None or earlier is None or self.top.section.folded:
            self.offset = 0
        self.placed = []

    def move_to(self, place: RowPosition, offset: int = 0) -> None:
        self.top, self.offset = place, offset

    def place(self, height: int) -> None:
        """Fill `placed` for a view of that height."""
        self.placed, self.at_end = [], True
        if not self._document.sections:
            return
        self._fill(self.top or self.place_at(0), self.offset, height)
        last = self.placed[-1]
        self.at_end = self.beside(last.place, 1) is None and last.top + last.height <= height
        if self.at_end:
            self._fill(last.place, last.height - height, height)

    @property
    def total(self) -> int:
        return self._starts[-1]

    def position_of(self, placed: Placed, y: float) -> float:
        """Return how far down the document a point of the view is, between 0 and `total`."""
        place = placed.place
        rows = place.row_index + min(1, max(0, (y - placed.top) / placed.height))
        return self._starts[place.file_index] + place.section.weight * rows / place.section.row_count

    def move_to_position(self, position: float) -> None:
        file_index = min(bisect_right(self._starts, position), len(self._starts) - 1) - 1
        section = self._document.sections[file_index]
        rows = (position - self._starts[file_index]) / section.weight * section.row_count
        place = self.place_at(file_index, int(rows))
        self.move_to(place, round(rows % 1 * self._height_of(place)))

    def _fill(self, place: RowPosition, offset: int, height: int) -> None:
        while offset < 0 and (before := self.beside(place, -1)):
            place, offset = before, offset + self._height_of(before)
        while offset >= self._height_of(place) and (after := self.beside(place, 1)):
            place, offset = after, offset - self._height_of(place)
        self.move_to(place, max(offset, 0))
        self.placed, top = [], -self.offset
        following: RowPosition | None = place
        while following and (top < height or not self.placed):
            self.placed.append(Placed(following, self._canvas_of(following), top, self._height_of(following)))
            top += self.placed[-1].height
            following = self.beside(following, 1)
