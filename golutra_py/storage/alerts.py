"""The table of alerts that are not sent yet, and the file with the services' addresses."""

import hashlib
import json
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter

from golutra_py.protocol.files import write_private
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.storage.database import Database


class StoredService(BaseModel, frozen=True):
    url: str = Field(repr=False)
    with_text: bool = False

    @property
    def name(self) -> str:
        return f"{self.url.partition(':')[0].lower()}-{hashlib.sha256(self.url.encode()).hexdigest()[:4]}"


_SERVICES = TypeAdapter(list[StoredService])


class ServiceFile:
    """A private file, since a keyring may be locked while the user is away, and a far machine has none."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> list[StoredService]:
        return _SERVICES.validate_json(self._path.read_bytes()) if self._path.exists() else []

    def write(self, services: list[StoredService]) -> None:
        write_private(self._path, _SERVICES.dump_json(services))


class UnsentAlert(BaseModel, frozen=True):
    """It is worded when it is sent, so that it tells how things stand then."""

    id: int
    service: str
    key: str | None  # of an attention entry
    board_id: WorkspaceId | None  # or else the workspace whose board has finished
    due_at: float


class AlertTable:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, service: str, due_at: float, *, key: str | None = None, board_id: WorkspaceId | None = None) -> None:
        self._db.insert("alerts", service=service, key=key, board_id=board_id, due_at=due_at)

    def all(self) -> list[UnsentAlert]:
        return [UnsentAlert.model_validate(dict(row)) for row in self._db.all("SELECT * FROM alerts ORDER BY id")]

    def delete(self, alerts: list[UnsentAlert]) -> None:
        ids = json.dumps([one.id for one in alerts])
        self._db.all("DELETE FROM alerts WHERE id IN (SELECT value FROM json_each(?))", ids)
