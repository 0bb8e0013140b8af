"""One file of a diff, as rows."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, zip_longest
from pathlib import PurePosixPath

from PySide6.QtGui import QImage

from golutra_py.gui.review.colouring import Colouring, Runs
from golutra_py.gui.review.rows import CodeLine, CodeRow, CommentRow, FileEnd, FileHeader, Gap, Note, Pictures, Row
from golutra_py.gui.review.words import pair_lines
from golutra_py.protocol.changes import ChangedFile, Comment, FileDiff, Hunk, Side

LINK, SUBMODULE = "120000", "160000"  # git's modes
SIDES: tuple[Side, Side] = ("old", "new")

_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".ico")
_COLOURED_TOGETHER = 80  # lines of a hunk


class Section:
    """Holds what has been read of one version of a file, and what the reader did to it.

    `rows` is built when it is first needed. Call `forget_rows` after changing anything.
    """

    def __init__(self, file: ChangedFile, side_by_side: bool) -> None:
        self.file = file
        self.side_by_side = side_by_side
        self.folded = file.viewed
        self.diff: FileDiff | None = None
        self.error = ""
        self.texts: dict[Side, list[str]] = {}  # the whole file, once it was needed
        self.images: dict[Side, QImage] = {}
        self.unfolded: set[int] = set()  # by old line number, which the agent's next edit does not move
        self.comments: list[Comment] = []
        self.whole_colourings: dict[Side, Colouring] = {}
        self._hunk_colourings: dict[tuple[Side, int], tuple[Colouring, int]] = {}  # by line, with its index there

    @property
    def is_image(self) -> bool:
        return self.file.binary and PurePosixPath(self.file.path).suffix.lower() in _IMAGE_SUFFIXES

    @property
    def is_read(self) -> bool:
        return self.diff is not None or bool(self.error)

    @property
    def row_count(self) -> int:
        """Return how many of the rows are on show."""
        return 1 if self.folded else len(self.rows)

    @property
    def weight(self) -> int:
        """Return about how many lines tall it is, without building its rows."""
        return 2 if self.folded else self.file.added + self.file.removed + 10

    @cached_property
    def rows(self) -> list[Row]:
        rows: list[Row] = [FileHeader(), *self._notes(), *self._lines_and_gaps()]
        if self.diff and self.diff.cut_short:
            rows.append(Note("cut_short"))
        for comment in reversed(self.comments):
            rows.insert(_index_of_line(rows, comment.side, comment.end_line) + 1, CommentRow(comment))
        return [*rows, FileEnd()]

    def forget_rows(self) -> None:
        self.__dict__.pop("rows", None)

    def content_id(self, side: Side) -> str | None:
        return self.file.old_id if side == "old" else self.file.new_id

    def new_line_near(self, row_index: int) -> int:
        """Return the number in the new file of the row's line, or else of the next line or the last."""
        after, before = self.rows[row_index:], self.rows[:row_index][::-1]
        rows = [*before, *after] if after and isinstance(after[0], CommentRow) else [*after, *before]
        return next(filter(None, (row.number("new") for row in rows if isinstance(row, CodeRow))), 1)

    def is_commented(self, line: CodeLine) -> bool:
        return any(each.line <= (line.number(each.side) or 0) <= each.end_line for each in self.comments)

    def colours(self, line: CodeLine) -> Runs:
        """Return a line's syntax colours.

        They come from its hunk alone until the whole file has been lexed that far. That is quick, but wrong in a hunk
        that begins inside a string or a comment.
        """
        side, number = line.side, line.number(line.side) or 0
        if (whole := self.whole_colourings.get(side)) and whole.reached >= number:
            return whole.line(number - 1)
        if self.diff is None or line.hunk is None:
            return ()
        if (side, number) not in self._hunk_colourings:
            self._prepare_colours(self.diff.hunks[line.hunk], side)
        colouring, index = self._hunk_colourings[side, number]
        return colouring.line(index)

    def nearest(self, row: Row, index: int) -> int:
        """Return the index of the row that stands for one of an earlier layout or version, which was at `index`."""
        rows = self.rows
        if index < len(rows) and rows[index] is row:
            return index
        match row:
            case FileHeader():
                return 0
            case FileEnd():
                return len(rows) - 1
            case Gap():
                return _nearest_line(rows, CodeLine("context", "\n", row.old.start, row.new.start), index)
            case CodeRow():
                return _nearest_line(rows, row.lines[-1], index)
            case CommentRow():
                drafts = {each.comment.id: at for at, each in enumerate(rows) if isinstance(each, CommentRow)}
                return drafts.get(row.comment.id, min(index, len(rows)) - 1)
        return min(index, len(rows) - 1)

    def _prepare_colours(self, hunk: Hunk, side: Side) -> None:
        lines = [each for each in hunk.lines if (each.kind == "removed") == (side == "old")]
        for start in range(0, len(lines), _COLOURED_TOGETHER):
            part = lines[start : start + _COLOURED_TOGETHER]
            colouring = Colouring([each.text for each in part], self.file.path)
            for index, each in enumerate(part):
                self._hunk_colourings[side, each.new_line or each.old_line or 0] = colouring, index

    def _notes(self) -> Iterator[Row]:
        file = self.file
        modes = {file.old_mode, file.new_mode} - {None}
        if SUBMODULE in modes:
            yield Note("submodule")
        elif len(modes) > 1:
            yield Note("mode")
        elif LINK in modes:
            yield Note("link")
        if self.error:
            yield Note("failed")
        elif file.too_large:
            yield Note("too_large")
        elif self.diff is None:
            yield Note("loading")
        elif file.binary:
            yield Pictures() if self.images else Note("binary")
        elif not self.diff.hunks and SUBMODULE not in modes and len(modes) < 2:
            yield Note("same" if file.old_id == file.new_id else "empty")

    def _lines_and_gaps(self) -> Iterator[Row]:
        if not self.diff or not self.diff.hunks:
            return
        old = new = 1
        for number, hunk in enumerate(self.diff.hunks):
            first = hunk.old_start + (not hunk.old_count)
            yield from self._context(range(old, first), new - old, hunk.heading)
            yield from self._hunk_rows(hunk, number)
            old, new = first + hunk.old_count, hunk.new_start + (not hunk.new_count) + hunk.new_count
        if not self.diff.cut_short:
            yield from self._context(range(old, self.diff.old_lines + 1), new - old, "")

    def _context(self, old: range, shift: int, heading: str) -> Iterator[Row]:
        """Yield the lines between two hunks, as far as they are unfolded. `shift` makes an old number a new one."""
        texts, last = self.texts.get("new"), self.diff.old_lines if self.diff else 0
        runs = groupby(old, self.unfolded.__contains__) if texts and self.unfolded else [(False, old)] * bool(old)
        for shown, run in runs:
            numbers = run if isinstance(run, range) else list(run)
            if shown and texts:
                for number in numbers:
                    yield self._context_row(CodeLine("context", texts[number + shift - 1], number, number + shift))
            else:
                start, stop = numbers[0], numbers[-1] + 1
                new = range(start + shift, stop + shift)
                yield Gap(range(start, stop), new, heading * (stop == old.stop), start == 1, stop > last)

    def _context_row(self, line: CodeLine) -> CodeRow:
        return CodeRow((line, line) if self.side_by_side else (line,))

    def _hunk_rows(self, hunk: Hunk, number: int) -> Iterator[Row]:
        lines = (
            CodeLine(each.kind, each.text, each.old_line, each.new_line, number, each.no_newline) for each in hunk.lines
        )
        for is_context, run in groupby(lines, lambda line: line.kind == "context"):
            if is_context:
                yield from map(self._context_row, run)
            else:
                rows = self._changed_rows(list(run))
                rows[0].starts_change = True
                yield from rows

    def _changed_rows(self, lines: list[CodeLine]) -> list[CodeRow]:
        removed, added = ([line for line in lines if line.kind == kind] for kind in ("removed", "added"))
        pairs = pair_lines([line.text for line in removed], [line.text for line in added]) if removed and added else []
        for left, right in pairs:
            removed[left].partner, added[right].partner = added[right], removed[left]
        if not self.side_by_side or self.file.status in ("added", "deleted"):
            return [CodeRow((line,)) for line in lines]
        rows: list[CodeRow] = []
        for (left, right), (next_left, next_right) in zip([(0, 0), *pairs], [*pairs, (None, None)], strict=True):
            rows += map(CodeRow, zip_longest(removed[left:next_left], added[right:next_right]))
        return rows


def _index_of_line(rows: list[Row], side: Side, number: int) -> int:
    """Return the index of the row that holds this line, or else of the last one before it."""
    found = 0
    for index, row in enumerate(rows):
        first = row.number(side) if isinstance(row, CodeRow | Gap) else None
        if first is not None and first > number:
            break
        found = found if first is None else index
    return found


def _nearest_line(rows: list[Row], wanted: CodeLine, otherwise: int) -> int:
    """Return the index of the same line. Old numbers hold while the agent works; an added line is known by its text."""
    lines = [(index, line) for index, row in enumerate(rows) if isinstance(row, CodeRow) for line in row.lines]
    side: Side = "new" if wanted.old is None else "old"
    number = wanted.number(side) or 0
    alike = [(index, line) for index, line in lines if line.text == wanted.text and line.number(side)]
    if side == "old":
        alike = [(index, line) for index, line in alike if line.old == number]
    if alike:
        return min(alike, key=lambda each: abs((each[1].number(side) or 0) - number))[0]
    return _index_of_line(rows, side, number) if lines else min(otherwise, len(rows) - 1)
