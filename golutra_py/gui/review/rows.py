"""The kinds of row that a diff is made of. A row never changes: a new one takes its place."""

from dataclasses import dataclass
from typing import Literal

from golutra_py.protocol.changes import Comment, Side


@dataclass(eq=False, slots=True)
class CodeLine:
    kind: Literal["context", "added", "removed"]
    text: str
    old: int | None  # its number on each side
    new: int | None
    hunk: int | None = None  # None for unfolded context
    no_newline: bool = False
    partner: "CodeLine | None" = None  # the line that it replaces, or that replaces it

    @property
    def side(self) -> Side:
        return "old" if self.kind == "removed" else "new"

    def number(self, side: Side) -> int | None:
        return self.old if side == "old" else self.new


class FileHeader:
    """A file's name and counts."""


class FileEnd:
    """The space below a file."""


@dataclass(eq=False, slots=True)
class CodeRow:
    """One line or, side by side, the old and the new one. A side may be empty."""

    cells: tuple[CodeLine] | tuple[CodeLine | None, CodeLine | None]
    starts_change: bool = False

    @property
    def lines(self) -> list[CodeLine]:
        return [line for line in self.cells if line]

    @property
    def hunk(self) -> int | None:
        return self.lines[0].hunk

    def cell(self, side: Side) -> CodeLine | None:
        return self.cells[0 if side == "old" else -1]

    def text_index(self, side: Side) -> int:
        """Return which of its canvas's texts shows that side."""
        return 0 if side == "old" else len(self.lines) - 1

    def number(self, side: Side) -> int | None:
        line = self.cell(side)
        return line.number(side) if line else None


@dataclass(eq=False)
class Gap:
    """Unchanged lines that are folded away."""

    old: range
    new: range
    heading: str  # of the hunk below
    at_start: bool
    at_end: bool

    def number(self, side: Side) -> int:
        return (self.old if side == "old" else self.new).start


@dataclass(eq=False)
class CommentRow:
    comment: Comment


@dataclass(eq=False)
class Note:
    """Something to say in place of lines, or beside them."""

    kind: Literal["loading", "failed", "binary", "too_large", "empty", "same", "mode", "link", "submodule", "cut_short"]


class Pictures:
    """An image before and after."""


Row = FileHeader | FileEnd | CodeRow | Gap | CommentRow | Note | Pictures
