"""The table of workspaces: the project folders that have a chat."""

import time
from pathlib import Path
from typing import Any

from golutra_py.protocol.errors import NotFoundError
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.locations import folded, real_path
from golutra_py.protocol.merging import WorkspaceCommands
from golutra_py.protocol.models import Workspace
from golutra_py.protocol.sandbox import SandboxChoices
from golutra_py.storage.database import Database


class WorkspaceTable:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, folder: Path) -> Workspace:
        return self.get(self._db.insert("workspaces", path=str(folder), opened_at=time.time()))

    def get(self, workspace_id: WorkspaceId) -> Workspace:
        row = self._db.one("SELECT * FROM workspaces WHERE id = ?", workspace_id)
        if row is None:
            raise NotFoundError("There is no such workspace.")
        return _workspace(row)

    def at(self, folder: Path) -> Workspace | None:
        row = self._db.one("SELECT * FROM workspaces WHERE path = ?", str(folder))
        row = row or next((one for one in self._db.all("SELECT * FROM workspaces") if _spells(one, folder)), None)
        return _workspace(row) if row else None

    def recent(self) -> list[Workspace]:
        """Return those that are not hidden, the most recently opened first."""
        rows = self._db.all("SELECT * FROM workspaces WHERE opened_at > 0 ORDER BY opened_at DESC")
        return [_workspace(row) for row in rows]

    def mark_opened(self, workspace_id: WorkspaceId) -> None:
        self._db.update("workspaces", workspace_id, opened_at=time.time())

    def hide(self, workspace_id: WorkspaceId) -> None:
        self._db.update("workspaces", workspace_id, opened_at=0)

    def move(self, workspace_id: WorkspaceId, folder: Path) -> None:
        self._db.update("workspaces", workspace_id, path=str(folder))

    def commands(self, workspace_id: WorkspaceId) -> WorkspaceCommands:
        row = self._db.one(
            "SELECT setup_command, check_command, run_command FROM workspaces WHERE id = ?", workspace_id
        )
        if row is None:
            raise NotFoundError("There is no such workspace.")
        return WorkspaceCommands(setup=row["setup_command"], check=row["check_command"], run=row["run_command"])

    def set_commands(self, workspace_id: WorkspaceId, commands: WorkspaceCommands) -> None:
        columns = {"setup_command": commands.setup, "check_command": commands.check, "run_command": commands.run}
        self._db.update("workspaces", self.get(workspace_id).id, **columns)

    def port(self, workspace_id: WorkspaceId) -> int | None:
        port: int | None = self._db.one("SELECT port FROM workspaces WHERE id = ?", self.get(workspace_id).id)[0]
        return port

    def set_port(self, workspace_id: WorkspaceId, port: int) -> None:
        self._db.update("workspaces", workspace_id, port=port)

    def given_ports(self) -> set[int | None]:
        """Return the first port of every checking folder and every member."""
        return {row[0] for row in self._db.all("SELECT port FROM workspaces UNION SELECT port FROM members")}

    def parallel(self, workspace_id: WorkspaceId) -> int:
        return int(self._db.one("SELECT parallel FROM workspaces WHERE id = ?", self.get(workspace_id).id)[0])

    def set_parallel(self, workspace_id: WorkspaceId, count: int) -> None:
        self._db.update("workspaces", self.get(workspace_id).id, parallel=count)

    def sandbox(self, workspace_id: WorkspaceId) -> SandboxChoices:
        row = self._db.one("SELECT sandbox FROM workspaces WHERE id = ?", workspace_id)
        if row is None:
            raise NotFoundError("There is no such workspace.")
        return SandboxChoices.model_validate_json(row["sandbox"])

    def set_sandbox(self, workspace_id: WorkspaceId, choices: SandboxChoices) -> None:
        self._db.update("workspaces", workspace_id, sandbox=choices)

    def delete(self, workspace_id: WorkspaceId) -> None:
        self._db.all("DELETE FROM workspaces WHERE id = ?", workspace_id)


def _spells(row: Any, folder: Path) -> bool:
    """Say whether the row names that folder in another letter case, as it does after the folder was so renamed."""
    return folded(row["path"]) == folded(str(folder)) and real_path(row["path"]) == folder


def _workspace(row: Any) -> Workspace:
    folder = Path(row["path"])
    return Workspace(id=row["id"], path=row["path"], name=folder.name or row["path"], exists=folder.is_dir())
