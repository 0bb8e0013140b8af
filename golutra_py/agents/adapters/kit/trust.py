"""Says whether a member's worktree gets the trust that the user gave a CLI for the project."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from golutra_py.agents.adapter import Launch
from golutra_py.agents.adapters.kit.settings import read_json, table_at
from golutra_py.agents.record_file import Json


def decisions_in(file: Path, launch: Launch) -> Json:
    """Return the content of a CLI's file of trusted folders."""
    return table_at(read_json(file)) if launch.project and launch.may_read(file) else {}


def inherits_trust(launch: Launch, decisions: Iterable[tuple[str | Path, bool]]) -> bool:
    """Say whether the project is trusted and the worktree not distrusted. The closest decision holds for a folder."""
    by_folder = {Path(folder).resolve(): is_trusted for folder, is_trusted in decisions if Path(folder).is_absolute()}

    def decision(folder: str) -> bool | None:
        path = Path(folder).resolve()
        return next((by_folder[one] for one in (path, *path.parents) if one in by_folder), None)

    return bool(launch.project) and decision(launch.project) is True and decision(launch.cwd) is not False


def by_levels(levels: Mapping[str, object]) -> list[tuple[Path, bool]]:
    """Return the decisions in a `trustedFolders.json`, as Gemini CLI and Qwen Code write it."""
    return [
        (Path(folder).parent if level == "TRUST_PARENT" else Path(folder), level in ("TRUST_FOLDER", "TRUST_PARENT"))
        for folder, level in levels.items()
    ]
