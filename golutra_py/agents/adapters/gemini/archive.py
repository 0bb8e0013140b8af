"""Gemini CLI's stored conversations: a recording for each, in a folder that names its project."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from golutra_py.agents.adapters.gemini.record import Recording, is_copied_reply
from golutra_py.agents.adapters.kit.archived_turns import Timed, parsed
from golutra_py.agents.adapters.kit.file_archive import FileArchive, listing, open_record, record_in
from golutra_py.agents.adapters.kit.settings import setting_at
from golutra_py.agents.record_file import Json

_ID_CHARS = 8  # of a conversation's id, at the end of its recording's name
_PATH_BYTES = 32_768


class GeminiArchive(FileArchive):
    request_mark = b'"type":"user"'
    title_marks = (b'"summary":',)

    def files(self) -> dict[str, str]:
        paths: dict[str, str] = {}
        for project in filter(self._is_ours, listing(self.folder / "tmp").values()):
            for name, path in listing(f"{project}/chats", ".jsonl").items():
                key = name[-_ID_CHARS:]
                with suppress(OSError):  # each resume leaves an empty twin
                    if key not in paths or os.lstat(path).st_size > os.lstat(paths[key]).st_size:
                        paths[key] = path
        return paths

    def _is_ours(self, project: str) -> bool:
        with suppress(OSError), open_record(f"{project}/.project_root") as file:
            root = file.readline(_PATH_BYTES).decode(errors="replace").rstrip("\r\n")
            return os.path.normcase(root) == os.path.normcase(self.cwd)
        return False

    def key_of(self, conversation_id: str) -> str:
        return conversation_id[:_ID_CHARS]

    def identify(self, key: str, first_line: bytes) -> str | None:
        header = record_in(first_line)
        named = header.get("sessionId")
        return named if isinstance(named, str) and header.get("kind") != "subagent" else None

    def title_in(self, record: Json) -> object:
        return setting_at(record, "$set", "summary")

    def entries(self, records: list[Json]) -> Iterator[Timed]:
        recording = Recording()
        yield from parsed(_kept(records), recording.parse)
        yield from parsed(records[-1:], lambda _: recording.release())


def _kept(records: Iterable[Json]) -> list[Json]:
    kept: list[Json] = []
    for record in records:
        if "$rewindTo" in record:
            del kept[_start_of(record["$rewindTo"], kept) :]
        kept.append(record)
    return kept


def _start_of(message_id: object, records: list[Json]) -> int:
    """Return where the message is. For the copy that a compaction has made of a prompt, where its original is."""
    at = next((at for at, record in enumerate(records) if record.get("id") == message_id), len(records))
    reply = next((record for record in records[at:] if record.get("type") == "gemini"), {})
    if not is_copied_reply(reply):
        return at
    originals = (
        before for before in reversed(range(at)) if records[before].get("content") == records[at].get("content")
    )
    return next(originals, at)
