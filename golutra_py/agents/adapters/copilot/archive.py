"""Copilot CLI's stored conversations: a folder for each, with its events and its name."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from golutra_py.agents.adapters.copilot.conversation import CopilotSession
from golutra_py.agents.adapters.copilot.lines import Event
from golutra_py.agents.adapters.kit.archived_turns import Timed, parsed
from golutra_py.agents.adapters.kit.file_archive import FileArchive, listing, open_record, record_in
from golutra_py.agents.adapters.kit.settings import setting_at
from golutra_py.agents.observations import Recorded
from golutra_py.agents.record_file import Json
from golutra_py.agents.shapes import parse_json

_NAME = re.compile(r"^name: (?:[|>][\d+-]*\r?\n)?(.*(?:\n(?: .*|\r?$))*)", re.MULTILINE)  # a YAML scalar
_WORKSPACE_BYTES = 65_536


class CopilotArchive(FileArchive):
    request_mark = b'"type":"user.message"'

    def files(self) -> dict[str, str]:
        return {name: f"{path}/events.jsonl" for name, path in listing(self.folder / "session-state").items()}

    def identify(self, key: str, first_line: bytes) -> str | None:
        return key if setting_at(record_in(first_line), "data", "context", "cwd") == self.cwd else None

    def own_title(self, conversation_id: str, path: str) -> str:
        with suppress(OSError), open_record(Path(path).with_name("workspace.yaml")) as file:
            if name := _NAME.search(file.read(_WORKSPACE_BYTES).decode(errors="replace")):
                return _unquoted(name[1].strip())
        return ""

    def entries(self, records: list[Json]) -> Iterable[Timed]:
        session = CopilotSession(self.cwd)

        def parse(record: Json) -> Iterator[Recorded]:
            event = Event.of(record)
            if event.is_persons_prompt:  # the end of a turn is not stored
                session.is_working = setting_at(record, "data", "delivery") == "steering"
            return session.parse(event)

        return parsed(records, parse)


def _unquoted(scalar: str) -> str:
    if scalar.startswith("'") and scalar.endswith("'"):
        return scalar[1:-1].replace("''", "'")
    return text if scalar.startswith('"') and isinstance(text := parse_json(scalar), str) else scalar
