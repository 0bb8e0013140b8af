"""Codex's stored conversations: the rollouts of all folders together, in a folder for each day.

A rewind or a fork begins a rollout that has only what is new, and names the start of another as its history.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from golutra_py.agents.adapters.codex.rollout import Rollout
from golutra_py.agents.adapters.codex.subagents import Subagents
from golutra_py.agents.adapters.kit.archived_turns import Timed, parsed
from golutra_py.agents.adapters.kit.file_archive import FileArchive, listing, open_record, record_in
from golutra_py.agents.archive import UnreadableError
from golutra_py.agents.record_file import Json
from golutra_py.agents.shapes import Shape, at

_IDS_FROM = len("rollout-2000-01-01T00-00-00-")  # the thread's id and, after a rewind, `_` and the rollout's own


class _Base(Shape):
    rollout_id: str = at("payload.history_base.thread_id")
    size: int = at("payload.history_base.end_byte_offset", ge=0)


class CodexArchive(FileArchive):
    request_mark = b'"type":"UserMessage"'
    _rollouts: dict[str, str]  # by its own id, the path of each; as `files` last found them
    _names: dict[bytes, bytes]

    def files(self) -> dict[str, str]:
        folders = [str(self.folder / "sessions")]
        for _ in ("year", "month", "day"):
            folders = [path for folder in folders for path in listing(folder).values()]
        rollouts = {ids: path for folder in folders for ids, path in _rollouts_in(folder).items()}
        self._rollouts = {ids.rpartition("_")[2]: path for ids, path in rollouts.items()}
        self._names = self._read_names()
        return {ids.partition("_")[0]: rollouts[ids] for ids in sorted(rollouts)}  # a thread's newest comes last

    def identify(self, key: str, first_line: bytes) -> str | None:
        # Searched and not parsed: the line has 20 kB of instructions, in which every quote is escaped.
        return key if self._folder_mark in first_line and b'"source":{"subagent"' not in first_line else None

    @cached_property
    def _folder_mark(self) -> bytes:
        return b'"cwd":' + json.dumps(self.cwd, ensure_ascii=False).encode(errors="replace")

    def inherited(self, first_line: bytes) -> list[tuple[str, int]]:
        earlier: dict[str, int] = {}
        while b'"history_base":{' in first_line and (base := _Base.maybe(record_in(first_line))):
            path = self._rollouts.get(base.rollout_id) or self._put_away.get(base.rollout_id)
            if path is None or path in earlier:
                raise UnreadableError.damaged("the record of its earlier turns is gone")
            earlier[path] = base.size
            with open_record(path) as file:
                first_line = file.readline(base.size)
        return list(reversed(earlier.items()))

    @cached_property
    def _put_away(self) -> dict[str, str]:
        rollouts = _rollouts_in(str(self.folder / "archived_sessions"))
        return {ids.rpartition("_")[2]: path for ids, path in rollouts.items()}

    def own_title(self, conversation_id: str, path: str) -> str:
        name = record_in(self._names.get(conversation_id.encode(errors="replace"), b"")).get("thread_name")
        return name if isinstance(name, str) else ""

    def _read_names(self) -> dict[bytes, bytes]:
        """Return the last line for each thread in Codex's list of their names."""
        with suppress(OSError), open_record(self.folder / "session_index.jsonl") as file:
            return {line.partition(b'"id":"')[2].partition(b'"')[0]: line for line in file}
        return {}

    def entries(self, records: list[Json]) -> Iterable[Timed]:
        return parsed(records, Rollout(Subagents(lambda _: None), self.cwd, None).parse)


def _rollouts_in(folder: str) -> dict[str, str]:
    return {name[_IDS_FROM:]: path for name, path in listing(folder, ".jsonl").items() if name.startswith("rollout-")}
