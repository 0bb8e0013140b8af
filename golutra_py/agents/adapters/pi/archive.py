"""Pi's stored conversations: a session file for each, whose lines form a tree."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from golutra_py.agents.adapter import expanded
from golutra_py.agents.adapters.kit.archived_turns import Timed, branch_of, parsed
from golutra_py.agents.adapters.kit.file_archive import FileArchive, listing, record_in
from golutra_py.agents.adapters.kit.settings import read_json, setting_at
from golutra_py.agents.adapters.pi.calls import PiCall
from golutra_py.agents.observations import Prompted, Recorded, Said, ToolEnded
from golutra_py.agents.record_file import Json
from golutra_py.agents.shapes import CamelShape, Flag, Shape, Text, at


class _Call(Shape):
    id: str
    name: str
    arguments: Json = at("arguments", default={})


class _Message(CamelShape):
    role: str
    text: Text = at("content", default="")
    stop_reason: str = ""
    tool_call_id: str = ""
    is_error: Flag = False
    patch: str = at("details.patch", default="")


class PiArchive(FileArchive):
    request_mark = b'"role":"user"'
    title_marks = (b'"type":"session_info"',)

    def files(self) -> dict[str, str]:
        return {name.partition("_")[2]: path for name, path in listing(self._sessions(), ".jsonl").items()}

    def _sessions(self) -> Path:
        """Return the folder that the user has chosen for all conversations, or else this project's."""
        files = (Path(self.cwd, ".pi/settings.json"), self.folder / "settings.json")
        settings = (setting_at(read_json(file), "sessionDir") for file in files)
        if chosen := self.env.get("PI_CODING_AGENT_SESSION_DIR") or next(filter(None, settings), None):
            return expanded(str(chosen), self.env, self.cwd)
        name = re.sub(r"[/\\:]", "-", re.sub(r"^[/\\]", "", self.cwd))
        return self.folder / "sessions" / f"--{name}--"

    def identify(self, key: str, first_line: bytes) -> str | None:
        return key if record_in(first_line).get("cwd") == self.cwd else None

    def title_in(self, record: Json) -> object:
        return record.get("name")

    def entries(self, records: list[Json]) -> Iterable[Timed]:
        kept = branch_of(records, "id", lambda record: record.get("parentId"))
        return parsed(
            (one for one in records if one.get("type") == "message" and str(one.get("id")) in kept), self._parse
        )

    def _parse(self, record: Json) -> Iterator[Recorded]:
        message = _Message.of(record.get("message"))
        match message.role:
            case "user":
                yield Prompted(message.text)
            case "assistant" if message.stop_reason != "error":
                yield Said(record["id"], message.text)
                for call in _Call.list_of(record["message"].get("content")):
                    yield PiCall(call.id, call.name, call.arguments, self.cwd).as_step()
            case "toolResult":
                yield ToolEnded(message.tool_call_id, message.is_error, message.text, message.patch)
