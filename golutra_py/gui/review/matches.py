"""Counts and locates what is looked for in a diff. A file's rows are needed only to go to one of its matches."""

import asyncio
import re
import time
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import NamedTuple
from weakref import WeakKeyDictionary

from golutra_py.gui.review.document import DiffDocument
from golutra_py.gui.review.rows import CodeLine, CodeRow, Row
from golutra_py.gui.review.section import Section
from golutra_py.gui.transcript.text import utf16_length
from golutra_py.protocol.changes import LONGEST_SHOWN, ReadDiffTexts

_LINES_AT_ONCE = 25_000
_SLICE_S = 0.004


class Hit(NamedTuple):
    """A match in a file. Hits sort in the order of reading."""

    row_index: int
    on_the_right: bool
    start: int
    end: int


class FileHits:
    """The matches in a file's rows, by their number from 0."""

    def __init__(self, rows: list[Row], texts: list[str], pattern: re.Pattern[str]) -> None:
        self.rows = rows
        self._pattern = pattern
        counts = map(len, map(pattern.findall, texts))
        self._before = list(accumulate(counts, initial=0))  # each row, and the end

    def __len__(self) -> int:
        return self._before[-1]

    def __getitem__(self, number: int) -> Hit:
        row_index = bisect_right(self._before, number) - 1
        return self._in_row(row_index)[number - self._before[row_index]]

    def locate(self, here: Hit) -> tuple[int, bool]:
        """Return the number of the first match at or after this place, and whether it is exactly there."""
        hits = self._in_row(here.row_index)
        return self._before[here.row_index] + bisect_left(hits, here._replace(end=0)), here in hits

    def _in_row(self, index: int) -> list[Hit]:
        return [
            Hit(index, line.kind != "removed", *(utf16_length(line.text[:at]) for at in match.span()))
            for line in _lines(self.rows[index])
            for match in self._pattern.finditer(line.text, 0, LONGEST_SHOWN)
        ]


class DiffTexts:
    """What is searched, kept from one letter to the next. The engine gives it for many unread files at once."""

    def __init__(self, document: DiffDocument) -> None:
        self._document = document
        self._texts: WeakKeyDictionary[Section, str] = WeakKeyDictionary()
        self._of_rows: WeakKeyDictionary[Section, tuple[list[Row], list[str]]] = WeakKeyDictionary()
        self._reading: asyncio.Task[None] | None = None
        self._failure: Exception | None = None  # of the last reading

    def of_rows(self, section: Section) -> list[str]:
        if section not in self._of_rows or self._of_rows[section][0] is not section.rows:
            texts = ["\n".join([line.text[:LONGEST_SHOWN] for line in _lines(row)]) for row in section.rows]
            self._of_rows[section] = section.rows, texts
        return self._of_rows[section][1]

    async def of_unread(self, section: Section) -> str:
        while section not in self._texts:
            if self._reading is None or self._reading.done():
                self._reading = self._document.mirror.spawn(self._read_from(section))
            await asyncio.shield(self._reading)  # the next letter ends this search, but needs the same texts
            if self._failure:
                raise self._failure
        return self._texts[section]

    async def _read_from(self, first: Section) -> None:
        document = self._document
        batch, lines = [first], first.file.added + first.file.removed
        for section in document.sections[document.indexes.get(first.file.path, 0) + 1 :]:
            if not section.is_read and section not in self._texts:
                if (lines := lines + section.file.added + section.file.removed + 10) > _LINES_AT_ONCE:
                    break
                batch.append(section)
        request = ReadDiffTexts(member_id=document.member_id, files=[section.file for section in batch])
        try:
            self._texts.update(zip(batch, await document.mirror.call(request), strict=True))
            self._failure = None
        except Exception as error:  # those who wait for it report it
            self._failure = error


class Matches:
    """The matches of one pattern, in a file's rows if it has been read and otherwise in its bare text."""

    def __init__(self, document: DiffDocument, texts: DiffTexts, pattern: re.Pattern[str]) -> None:
        self._document = document
        self._texts = texts
        self._pattern = pattern
        self._counts: WeakKeyDictionary[Section, int] = WeakKeyDictionary()
        self._hits: WeakKeyDictionary[Section, FileHits] = WeakKeyDictionary()
        self._pause_at = 0.0

    def counted(self) -> list[int | None]:
        """Return each file's count as far as it is known."""
        return [self._counts.get(section) for section in self._document.sections]

    async def count(self, section: Section) -> int:
        """Return a file's count. A run of calls pauses now and then, which leaves the window free."""
        if time.monotonic() > self._pause_at:
            await asyncio.sleep(0)
            self._pause_at = time.monotonic() + _SLICE_S
        if section.unfolded:  # those lines are not in the bare text
            await self._document.read(section)
        if section.is_read:
            return len(self.in_rows(section))
        if section not in self._counts:
            text = await self._texts.of_unread(section)
            self._counts.setdefault(section, len(self._pattern.findall(text)))
        return self._counts[section]

    def in_rows(self, section: Section) -> FileHits:
        hits = self._hits.get(section)
        if hits is None or hits.rows is not section.rows:
            hits = self._hits[section] = FileHits(section.rows, self._texts.of_rows(section), self._pattern)
            if section.is_read:
                self._counts[section] = len(hits)
        return hits


def _lines(row: Row) -> list[CodeLine]:
    """Return a row's lines. Context that stands on both sides is one line."""
    return list(dict.fromkeys(row.lines)) if isinstance(row, CodeRow) else []
