"""The archive of a CLI that keeps each conversation in a file of JSON lines."""

import os
import re
import stat
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO, ClassVar

from golutra_py.agents.adapters.kit.archived_turns import Timed, turns_of
from golutra_py.agents.archive import MAX_BYTES, Archive, Archived, ArchivedTurn, UnreadableError, as_title
from golutra_py.agents.observations import Prompted
from golutra_py.agents.record_file import Json
from golutra_py.agents.shapes import parse_json
from golutra_py.protocol.files import open_plain

_HEAD_BYTES = 16_000_000  # the first request is looked for no further; its line may hold images
_TAIL_BYTES = 65_536  # the CLIs write a title again before it is further from the end than this


class FileArchive(Archive, ABC):
    """A list reads only the ends of the newest files. An id is looked up among the names, and never made a path."""

    request_mark: ClassVar[bytes]  # in every line that has a request
    title_marks: ClassVar[tuple[bytes, ...]] = ()  # in the lines that have a title, the better kind first

    @abstractmethod
    def files(self) -> dict[str, str]:
        """Return, by `key_of` its id, the path of each conversation that may be this folder's."""

    @abstractmethod
    def entries(self, records: list[Json]) -> Iterable[Timed]:
        """Return the entries of these records, without those that a rewind has dropped."""

    def key_of(self, conversation_id: str) -> str:
        return conversation_id

    def identify(self, key: str, first_line: bytes) -> str | None:
        """Return the conversation's id; None if it is a sub-agent's or another folder's."""
        return key

    def is_from_here(self, request: Json) -> bool:
        """Say whether the line of the first request is this folder's, where the first line does not tell."""
        return True

    def title_in(self, record: Json) -> object:
        """Return the title in a line with one of the `title_marks`."""
        return None

    def inherited(self, first_line: bytes) -> list[tuple[str, int]]:
        """Return the files whose starts come before this one's lines, each with that start's length."""
        return []

    def own_title(self, conversation_id: str, path: str) -> str:
        """Return the title that the CLI has given it, if any."""
        with open_record(path) as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
            tail = file.read()
        for mark in self.title_marks:
            end = len(tail)
            while (at := tail.rfind(mark, 0, end)) >= 0:
                end = tail.rfind(b"\n", 0, at) + 1
                if isinstance(title := self.title_in(record_in(tail[end:].partition(b"\n")[0])), str):
                    return title
        return ""

    def recent(self, most: int) -> list[Archived]:
        dated = []
        for key, path in self.files().items():
            with suppress(OSError):
                if stat.S_ISREG((status := os.lstat(path)).st_mode):
                    dated.append((status.st_mtime, key, path))
        return list(islice(filter(None, (self._listed(*each) for each in sorted(dated, reverse=True))), most))

    def _listed(self, updated_at: float, key: str, path: str) -> Archived | None:
        with suppress(OSError, UnreadableError), open_record(path) as file:
            first_line = file.readline(_HEAD_BYTES)
            if conversation_id := self.identify(key, first_line):
                with closing(self._lines(file, first_line, _HEAD_BYTES)) as lines:
                    request = self._first_request(lines)
                if request is not None:
                    title = as_title(self.own_title(conversation_id, path)) or as_title(request)
                    return Archived(conversation_id, title, updated_at)
        return None

    def _first_request(self, lines: Iterable[bytes]) -> str | None:
        for record in (record_in(line) for line in lines if self.request_mark in line):
            for _, entry in self.entries([record]):
                if isinstance(entry, Prompted):
                    return entry.text if self.is_from_here(record) else None
        return None

    def read(self, conversation_id: str) -> list[ArchivedTurn]:
        key = self.key_of(conversation_id)
        if (path := self.files().get(key)) is None:
            raise UnreadableError.not_found()
        try:
            with open_record(path) as file:
                first_line = file.readline(_HEAD_BYTES)
                if os.fstat(file.fileno()).st_size + sum(size for _, size in self.inherited(first_line)) > MAX_BYTES:
                    raise UnreadableError.too_large()
                with closing(self._lines(file, first_line, MAX_BYTES)) as lines:
                    records = list(_records_in(lines))
        except FileNotFoundError:
            raise UnreadableError.not_found() from None
        except OSError as error:
            raise UnreadableError(f"The conversation could not be read: {error.strerror}.") from None
        turns = turns_of(self.entries(records), self.cwd)
        if self.identify(key, first_line) != conversation_id:
            raise UnreadableError.not_found()
        return turns

    def _lines(self, file: BinaryIO, first_line: bytes, most_bytes: int) -> Generator[bytes, None, None]:
        for path, size in self.inherited(first_line):
            with open_record(path) as earlier:
                yield from _lines_within(earlier, min(size, most_bytes))
        file.seek(0)
        yield from _lines_within(file, most_bytes)


def _lines_within(file: BinaryIO, size: int) -> Iterator[bytes]:
    while size > 0 and (line := file.readline(size)):
        size -= len(line)
        yield line


def _records_in(lines: Iterable[bytes]) -> Iterator[Json]:
    """Yield each line's record. A last line without its end is still being written."""
    for number, line in enumerate(lines, 1):
        if isinstance(record := parse_json(line), dict):
            yield record
        elif line.endswith(b"\n") and line.strip():
            raise UnreadableError.damaged(f"line {number:,} of its record cannot be read")


def open_record(path: str | Path) -> BinaryIO:
    """Open a file in a store, where a confined CLI may have put a link or a pipe."""
    return open(path, "rb", buffering=_TAIL_BYTES, opener=open_plain)


def record_in(line: bytes) -> Json:
    """Return a line's record, which is empty if the line is damaged."""
    return record if isinstance(record := parse_json(line), dict) else {}


def listing(folder: str | Path, suffix: str = "") -> dict[str, str]:
    """Return the paths in a folder, by their names without the suffix that they must have."""
    try:
        with os.scandir(folder) as entries:
            return {entry.name.removesuffix(suffix): entry.path for entry in entries if entry.name.endswith(suffix)}
    except OSError:
        return {}


def dashed(folder: str) -> str:
    """Return the name under which Claude Code and Qwen Code file a folder. They count in UTF-16."""
    return re.sub("[^a-zA-Z0-9]", lambda other: "-" if ord(other[0]) <= 0xFFFF else "--", folder)


def is_namesake(other: object, folder: str) -> bool:
    """Say whether that is another folder with the same `dashed` name, as `a/b` is for `a-b`."""
    return isinstance(other, str) and other != folder and dashed(other) == dashed(folder)
