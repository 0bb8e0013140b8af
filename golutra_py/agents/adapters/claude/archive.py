"""Claude Code's stored conversations: a transcript for each, in a folder for each project."""

from collections.abc import Iterable, Iterator

from golutra_py.agents.adapters.claude.record import ClaudeRecord
from golutra_py.agents.adapters.kit.archived_turns import Timed, branch_of, parsed
from golutra_py.agents.adapters.kit.file_archive import FileArchive, dashed, is_namesake, listing
from golutra_py.agents.record_file import Json

_NAME_CHARS = 200  # a longer name is cut here, and gets a hash


class ClaudeArchive(FileArchive):
    request_mark = b'"type":"user"'
    title_marks = (b'"customTitle":', b'"aiTitle":')

    def files(self) -> dict[str, str]:
        name, projects = dashed(self.cwd), self.folder / "projects"
        cut = [path for other, path in listing(projects).items() if other.startswith(f"{name[:_NAME_CHARS]}-")]
        folders = cut if len(name) > _NAME_CHARS else [str(projects / name)]
        return {key: path for folder in folders for key, path in listing(folder, ".jsonl").items()}

    def is_from_here(self, request: Json) -> bool:
        is_cut = len(dashed(self.cwd)) > _NAME_CHARS
        return request.get("cwd") == self.cwd if is_cut else not is_namesake(request.get("cwd"), self.cwd)

    def title_in(self, record: Json) -> object:
        return record.get("customTitle") or record.get("aiTitle")

    def entries(self, records: list[Json]) -> Iterable[Timed]:
        return parsed(_kept([one for one in records if not one.get("isSidechain")]), ClaudeRecord(self.cwd).parse)


def _kept(records: list[Json]) -> Iterator[Json]:
    """Yield the present branch. Calls that ran at once, and their results, hang off its side."""
    leaf = None
    for record in records:
        if record.get("uuid") or record.get("explicit"):  # a rewind that no prompt has followed names the leaf
            leaf = None if record.get("uuid") else record.get("leafUuid")
    kept = branch_of(records, "uuid", lambda one: one.get("parentUuid") or one.get("logicalParentUuid"), leaf)
    for record in records:
        is_of_a_call = record.get("type") == "assistant" or "toolUseResult" in record
        if (own := str(record.get("uuid"))) in kept or (is_of_a_call and str(record.get("parentUuid")) in kept):
            kept.add(own)
            yield record
