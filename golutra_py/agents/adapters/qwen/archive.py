"""Qwen Code's stored conversations: a recording for each, in a folder for each project."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from golutra_py.agents.adapter import expanded
from golutra_py.agents.adapters.kit.archived_turns import Timed, branch_of, parsed
from golutra_py.agents.adapters.kit.file_archive import FileArchive, dashed, is_namesake, listing
from golutra_py.agents.adapters.kit.settings import setting_at
from golutra_py.agents.adapters.qwen.recording import Recording
from golutra_py.agents.record_file import Json


class QwenArchive(FileArchive):
    request_mark = b'"type":"user"'
    title_marks = (b'"customTitle":',)

    def files(self) -> dict[str, str]:
        name = dashed(self.cwd.lower() if sys.platform == "win32" else self.cwd)
        return listing(projects_folder(self.folder, self.env, self.cwd) / name / "chats", ".jsonl")

    def is_from_here(self, request: Json) -> bool:
        return not is_namesake(request.get("cwd"), self.cwd)

    def title_in(self, record: Json) -> object:
        return setting_at(record, "systemPayload", "customTitle")

    def entries(self, records: list[Json]) -> Iterable[Timed]:
        records = [record for record in records if not record.get("isSidechain")]
        kept = branch_of(records, "uuid", lambda record: record.get("parentUuid"))
        return parsed((record for record in records if str(record.get("uuid")) in kept), Recording(self.cwd).parse)


def projects_folder(config_folder: Path, env: Mapping[str, str], cwd: str) -> Path:
    runtime = env.get("QWEN_RUNTIME_DIR")
    return (expanded(runtime, env, cwd) if runtime else config_folder) / "projects"
