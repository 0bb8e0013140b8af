"""The table of verdicts: what a check said of one tree."""

from pydantic import BaseModel, Json

from golutra_py.protocol.ids import WorkspaceId
from golutra_py.storage.database import Database

_KEPT = 500  # of each workspace


class Subject(BaseModel, frozen=True):
    """All that a verdict depends on."""

    workspace_id: WorkspaceId
    tree: str
    command: str
    preparation: str  # a digest of the set-up command and the included files


class Verdict(BaseModel, frozen=True):
    """The result of one run of a check."""

    exit_code: int
    output: str
    rewritten: Json[list[str]] | list[str] = []  # tracked files that the check itself changed
    made: Json[list[str]] | list[str] = []  # files and folders that it made, or wrote again if the work adds them
    flaky: bool = False  # it passed, but has failed on the same subject


class VerdictTable:
    """The latest verdicts of each workspace."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, subject: Subject, verdict: Verdict) -> None:
        self._db.insert("verdicts", **vars(subject), **vars(verdict))
        kept = "SELECT id FROM verdicts WHERE workspace_id = ?1 ORDER BY id DESC LIMIT ?2"
        self._db.all(
            f"DELETE FROM verdicts WHERE workspace_id = ?1 AND id NOT IN ({kept})", subject.workspace_id, _KEPT
        )

    def latest(self, subject: Subject) -> Verdict | None:
        condition = " AND ".join(f"{name} = ?" for name in vars(subject))
        row = self._db.one(f"SELECT * FROM verdicts WHERE {condition} ORDER BY id DESC", *vars(subject).values())
        return Verdict.model_validate(dict(row)) if row else None
