"""Follows the transcripts of Claude Code's sub-agents, for their tokens and for what they ask to do."""

import time
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from golutra_py.agents.adapters.claude.calls import Calls
from golutra_py.agents.adapters.claude.lines import Message
from golutra_py.agents.adapters.claude.usage import Meter
from golutra_py.agents.observations import Recorded
from golutra_py.agents.record_file import Json, RecordFile

_INTERVAL_S = 0.3  # a long conversation has hundreds of these files


class Subagents:
    """The sub-agents of one conversation, each with its transcript and its calls."""

    def __init__(self, meter: Meter, folder: str, since: float) -> None:
        self._meter = meter
        self._folder = folder
        self._since = since
        self.calls: list[Calls] = []
        self._files: dict[Path, RecordFile] = {}
        self._sizes: dict[Path, int] = {}
        self._read_at = float("-inf")
        self._transcript: Path | None = None

    def read(self, transcript: Path, *, at_once: bool) -> list[Recorded]:
        """Return what is new beside the main transcript."""
        if not at_once and time.monotonic() - self._read_at < _INTERVAL_S:
            return []
        if transcript != self._transcript:
            self._transcript, self._files, self._sizes, self.calls = transcript, {}, {}, []
        self._read_at = time.monotonic()
        entries: list[Recorded] = []
        with suppress(OSError):
            for path in transcript.with_suffix("").glob("subagents/**/agent-*.jsonl"):
                status = path.stat()
                if status.st_mtime >= self._since and status.st_size != self._sizes.get(path):
                    self._sizes[path] = status.st_size
                    entries += (self._files.get(path) or self._open(path)).read_new()
        return entries

    def _open(self, path: Path) -> RecordFile:
        self.calls.append(calls := Calls(self._folder))
        self._files[path] = RecordFile(path, partial(self._parse, calls), since=self._since)
        return self._files[path]

    def _parse(self, calls: Calls, record: Json) -> Iterable[Recorded]:
        if record.get("type") == "user":
            list(calls.end(Message.of(record)))
        elif record.get("type") == "assistant":
            for block in Message.of(record).blocks:
                if block.type == "tool_use":
                    calls.begin(block)
        return self._meter.parse(record)
