"""Rows that left the top of the screen, kept in compact blocks and unpacked when someone reads them."""

import copy
import marshal
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TypeVar

from golutra_py.protocol.lines import Line, Run, Style
from golutra_py.terminal import layout, passages
from golutra_py.terminal.passages import Passage
from golutra_py.terminal.reflow import reflow
from golutra_py.terminal.row import is_cluster

_BLOCK_ROWS = 64  # a block ends with the first whole line past this, so that it can be reflowed alone
_MAX_BLOCK_ROWS = 512
MAX_BYTES = 32 * 1024 * 1024  # links and colours can make a row of any size; past this, old rows go early
_CLUSTER = "#" + layout.RIGHT_HALF

TextRow = tuple[str, bool]
_T = TypeVar("_T")


def _text_row(line: Line) -> TextRow:
    return (line.text, True) if line.wrapped else (line.text.rstrip(" "), False)


class _RowBlock:
    """Rows that were on the screen. After a resize they are counted at once but reflowed only when read."""

    def __init__(self, lines: list[Line]) -> None:
        styles: dict[Style, int] = {}
        rows = [
            ([(text, cells, styles.setdefault(style, len(styles))) for text, cells, style in runs], wrapped)
            for runs, wrapped in lines
        ]
        self.data = zlib.compress(marshal.dumps((rows, list(map(tuple, styles)))), 1)
        self._reflow_to: int | None = None
        self.count = len(lines)

    def lines(self) -> list[Line]:
        rows, fields = marshal.loads(zlib.decompress(self.data))
        styles = [Style(*style) for style in fields]
        lines = [
            Line(tuple([Run(text, cells, styles[style]) for text, cells, style in runs]), wrapped)
            for runs, wrapped in rows
        ]
        return reflow(lines, self._reflow_to) if self._reflow_to else lines

    def read(self, start: int, end: int) -> list[Line]:
        return _unpacked(self)[start:end]

    def texts(self) -> list[TextRow]:
        if self._reflow_to:
            return list(map(_text_row, self.lines()))
        rows, _ = marshal.loads(zlib.decompress(self.data))
        texts = [("".join([run[0] for run in runs]), wrapped) for runs, wrapped in rows]
        return [(text if wrapped else text.rstrip(" "), wrapped) for text, wrapped in texts]

    def reflowed(self, columns: int) -> "_Block":
        rows, _ = marshal.loads(zlib.decompress(self.data))
        shapes = [""]
        for runs, wrapped in rows:
            shapes[-1] += "".join([_CLUSTER[:cells] if is_cluster(text, cells) else text for text, cells, _ in runs])
            if not wrapped:
                shapes.append("")
        if not rows[-1][1]:
            shapes.pop()
        block = copy.copy(self)
        block.count = layout.count_rows([shape.rstrip(" ") for shape in shapes], columns)
        unchanged = len(shapes) == len(rows) and not rows[-1][1] and max(map(len, shapes)) <= columns
        block._reflow_to = None if unchanged else columns
        return block


class _PassageBlock:
    """Lines that scrolled past within one read, as the program wrote them."""

    def __init__(self, passage: Passage, style: Style, columns: int) -> None:
        self.data = passage.text.encode()
        self._compressed = False
        self._style = style
        self._columns = columns
        self.count = passage.rows

    def _passage(self) -> str:
        return (zlib.decompress(self.data) if self._compressed else self.data).decode()

    def _cells(self, columns: int) -> list[str]:
        return layout.to_cells(passages.plain_lines(self._passage()), columns)

    def compress(self) -> bool:
        if self._compressed:
            return False
        self.data, self._compressed = zlib.compress(self.data, 1), True
        return True

    def lines(self) -> list[Line]:
        return self.read(0, self.count)

    def read(self, start: int, end: int) -> list[Line]:
        """Draw only these rows: each frame of a flood asks for a few of thousands."""
        return passages.replay(self._passage(), self._style, self._columns, start, end)

    def texts(self) -> list[TextRow]:
        if layout.has_joining(self._passage()):  # cells leave such characters out
            return list(map(_text_row, self.lines()))
        return layout.text_rows(self._cells(self._columns), self._columns)

    def reflowed(self, columns: int) -> "_Block":
        block = copy.copy(self)
        block._columns = columns
        block.count = layout.count_rows(self._cells(columns), columns)
        return block


_Block = _RowBlock | _PassageBlock


@lru_cache(maxsize=8)
def _unpacked(block: _RowBlock) -> list[Line]:
    """Shared by all terminals: only the few that someone is reading hold unpacked rows."""
    return block.lines()


class Scrollback:
    """The lines numbered from `first` up to `end`. The oldest block may hold more, which no one can read."""

    def __init__(self, limit: int) -> None:
        self.end = 0
        self._limit = limit
        self._floor = 0  # no line below this number comes back when `end` goes down
        self._blocks: deque[_Block] = deque()
        self._blocks_start = 0
        self._recent: list[Line] = []

    @property
    def first(self) -> int:
        return max(self._floor, self.end - self._limit)

    def append(self, line: Line) -> None:
        self._recent.append(line)
        self.end += 1
        if len(self._recent) >= (_MAX_BLOCK_ROWS if line.wrapped else _BLOCK_ROWS):
            self._pack()

    def append_passage(self, passage: Passage, style: Style, columns: int) -> None:
        self._pack()
        block = _PassageBlock(passage, style, columns)
        self.end += block.count
        self._add(block)

    def pop(self) -> Line:
        """Take the newest line back. There must be one."""
        self._floor = self.first
        if not self._recent:
            self._recent = self._blocks.pop().lines()
        self.end -= 1
        return self._recent.pop()

    def clear(self) -> None:
        self._blocks.clear()
        self._recent = []
        self._floor = self._blocks_start = self.end

    def compress_some(self) -> bool:
        """A millisecond's work toward using less memory. False when nothing was left to do."""
        return any(isinstance(block, _PassageBlock) and block.compress() for block in self._blocks)

    def reflow(self, columns: int) -> None:
        self._trim()
        first = self.first
        expired = first - self._blocks_start
        if expired and self._blocks:
            self._blocks[0] = _RowBlock(self._blocks[0].lines()[expired:])
        else:
            del self._recent[:expired]
        self._blocks = deque(block.reflowed(columns) for block in self._blocks)
        self._recent = reflow(self._recent, columns)
        self._floor = self._blocks_start = first
        self.end = first + sum(block.count for block in self._blocks) + len(self._recent)
        self._trim()

    def read(self, start: int, end: int) -> list[Line]:
        return list(self._read(start, end, lambda block, low, high: block.read(low, high), lambda line: line))

    def read_text(self, start: int, end: int) -> list[TextRow]:
        return list(self._read(start, end, lambda block, low, high: block.texts()[low:high], _text_row))

    def _read(
        self, start: int, end: int, unpack: Callable[[_Block, int, int], list[_T]], convert: Callable[[Line], _T]
    ) -> Iterator[_T]:
        start = max(start, self.first)
        if start >= end:
            return
        recent_start = self.end - len(self._recent)
        if start < recent_start:
            number = self._blocks_start
            for block in self._blocks:
                if number < end and start < number + block.count:
                    yield from unpack(block, max(start - number, 0), end - number)
                number += block.count
        yield from map(convert, self._recent[max(start - recent_start, 0) : max(end - recent_start, 0)])

    def _pack(self) -> None:
        if self._recent:
            lines, self._recent = self._recent, []
            self._add(_RowBlock(lines))

    def _add(self, block: _Block) -> None:
        self._blocks.append(block)
        excess = sum([len(block.data) for block in self._blocks]) - MAX_BYTES
        while excess > 0:
            oldest = self._blocks.popleft()
            excess -= len(oldest.data)
            self._blocks_start += oldest.count
            self._floor = max(self._floor, self._blocks_start)
        self._trim()

    def _trim(self) -> None:
        while self._blocks and self._blocks_start + self._blocks[0].count <= self.first:
            self._blocks_start += self._blocks.popleft().count
