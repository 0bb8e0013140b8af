"""The cursor of a diff, and what is selected from it within one file."""

from dataclasses import dataclass
from typing import NamedTuple

from golutra_py.gui.review.rows import CodeLine, CodeRow
from golutra_py.gui.review.scroller import RowPosition
from golutra_py.gui.transcript.text import utf16_length, utf16_slice
from golutra_py.protocol.changes import Side


class LineRange(NamedTuple):
    side: Side
    first: int
    last: int


@dataclass(frozen=True)
class Selection:
    """Runs from `anchor` to `cursor`: over whole lines or, with `columns`, from a character to a character."""

    anchor: RowPosition
    cursor: RowPosition
    side: Side = "new"  # matters only side by side
    columns: tuple[int, int] | None = None  # the anchor's and the cursor's

    @property
    def first(self) -> RowPosition:
        return min(self.anchor, self.cursor, key=lambda place: place.row_index)

    @property
    def last(self) -> RowPosition:
        return max(self.anchor, self.cursor, key=lambda place: place.row_index)

    def holds(self, place: RowPosition) -> bool:
        return place.section is self.cursor.section and self.first.row_index <= place.row_index <= self.last.row_index

    def side_in(self, row: CodeRow) -> Side:
        """Return the selected side, or the other if the cursor is on this row alone and that side is empty."""
        if self.anchor.row is self.cursor.row and row.cell(self.side) is None:
            return "new" if self.side == "old" else "old"
        return self.side

    def lines(self) -> list[tuple[int, CodeLine]]:
        """Return the selected lines with the indexes of their rows."""
        start = self.first.row_index
        rows = enumerate(self.cursor.section.rows[start : self.last.row_index + 1], start)
        return [
            (index, line) for index, row in rows if isinstance(row, CodeRow) and (line := row.cell(self.side_in(row)))
        ]

    def characters(self, row_index: int, line: CodeLine) -> tuple[int, int]:
        """Return the selected part of one of the lines."""
        start, end = 0, utf16_length(line.text.removesuffix("\r"))
        if self.columns is None:
            return start, end
        first, last = sorted([(self.anchor.row_index, self.columns[0]), (self.cursor.row_index, self.columns[1])])
        return first[1] if row_index == first[0] else start, last[1] if row_index == last[0] else end

    def text(self) -> str:
        return "\n".join(utf16_slice(line.text, *self.characters(index, line)) for index, line in self.lines())

    def line_range(self) -> LineRange | None:
        """Return what a comment would be about: the new lines, unless only the old side has what is selected."""
        lines = [line for _, line in self.lines()]
        kinds = {line.kind for line in lines}
        side: Side = "old" if "removed" in kinds and "added" not in kinds else "new"
        numbers = [number for line in lines if (number := line.number(side))]
        return LineRange(side, numbers[0], numbers[-1]) if numbers else None
