"""Notes of the worktrees that hold nothing of value and may have no member: while one is made, or removed.

What a kill leaves of these is deleted by the next engine.
"""

from pathlib import Path

from pydantic import BaseModel

from golutra_py.protocol.files import write_private
from golutra_py.protocol.locations import data_dir


class Unowned(BaseModel, frozen=True):
    worktree: str
    workspace: str
    branch: str | None  # that goes with it


def note(worktree: str, workspace: str, branch: str | None) -> None:
    (file := _file(worktree)).parent.mkdir(0o700, exist_ok=True)
    write_private(file, Unowned(worktree=worktree, workspace=workspace, branch=branch).model_dump_json())


def forget(worktree: str) -> None:
    _file(worktree).unlink(missing_ok=True)


def noted() -> list[Unowned]:
    return [Unowned.model_validate_json(file.read_bytes()) for file in data_dir().glob("unowned/*.json")]


def _file(worktree: str) -> Path:
    return data_dir() / "unowned" / f"{Path(worktree).name}.json"
