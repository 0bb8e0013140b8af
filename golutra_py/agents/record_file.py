"""Follows a JSON-lines file that a CLI appends to."""

import json
import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import AwareDatetime, ValidationError

from golutra_py.agents.adapters.kit.edits import short_path
from golutra_py.agents.observations import Recorded, UsedTool
from golutra_py.agents.shapes import Shape, parse_json
from golutra_py.protocol.files import open_plain

Json = dict[str, Any]
Parser = Callable[[Json], Iterable[Recorded]]
log = logging.getLogger(__name__)

_Entry = TypeVar("_Entry", bound=Recorded)
_TAIL_BYTES = 2000
_TICK_S = 0.0005
_SUMMARY_CHARS = 500
_TELLING_ARGUMENTS = ("command", "cmd", "file_path", "filePath", "path", "pattern", "query", "url", "description")


class _Stamped(Shape):
    timestamp: AwareDatetime


class RecordFile:
    """A file of JSON lines, and how far it has been read."""

    def __init__(
        self, path: Path, parse: Parser, *, since: float, skip_existing: bool = False, prefix: bytes = b""
    ) -> None:
        """Read the lines with `prefix`, skipping entries stamped before `since` (seconds since the epoch)."""
        self._prefix = prefix
        self.path = path
        self._parse = parse
        self._since = self.last_stamp = since
        self._offset = path.stat().st_size if skip_existing else 0
        self._tail = b""  # the last bytes read: if they are gone, the file was begun anew
        self._complained = False

    def read_new(self) -> list[Recorded]:
        try:
            with open(self.path, "rb", opener=open_plain) as file:
                file.seek(self._offset - len(self._tail))
                if file.read(len(self._tail)) != self._tail:
                    self._offset, self._tail, self._since = file.seek(0), b"", self.last_stamp + _TICK_S
                data = file.read() or b""
        except OSError:
            return []
        complete = data[: data.rfind(b"\n") + 1]
        self._offset += len(complete)
        self._tail = (self._tail + complete[-_TAIL_BYTES:])[-_TAIL_BYTES:]
        lines = (line for line in complete.splitlines() if line and line.startswith(self._prefix))
        return [entry for line in lines for entry in self.parse_line(line.removeprefix(self._prefix))]

    def parse_line(self, line: bytes) -> list[Recorded]:
        """Return a line's entries. One of unknown form is skipped; any other exception is a fault of ours."""
        record, stamp = parse_json(line), None
        try:
            if not isinstance(record, dict) or record.get("timestamp"):
                stamp = _Stamped.of(record).timestamp.timestamp()
                if stamp < self._since:
                    return []
                self.last_stamp = max(stamp, self.last_stamp)
            return [replace(one, at=stamp) if isinstance(one, UsedTool) else one for one in self._parse(record)]
        except ValidationError:
            if not self._complained:
                self._complained = True
                log.warning("Skipping entries of unknown form in %s", self.path.name)
            return []


def summarize(arguments: Any) -> str:
    """Return the argument that says most about a tool call."""
    if isinstance(arguments, dict):
        arguments = next((arguments[name] for name in _TELLING_ARGUMENTS if name in arguments), arguments or "")
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return text[:_SUMMARY_CHARS]


def with_short_path(entry: _Entry, folder: str) -> _Entry:
    """Return the entry with its file's path from the member's folder, if the file is in there."""
    if not (isinstance(entry, UsedTool) and entry.path):
        return entry
    short = short_path(entry.path, folder)
    summary, diff = (text.replace(entry.path, short) for text in (entry.summary, entry.diff))
    return replace(entry, path=short, summary=summary, diff=diff)
