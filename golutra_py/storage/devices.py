"""The table of paired devices, and the row that says where the phone page listens."""

from dataclasses import astuple, dataclass

from golutra_py.storage.database import Database


@dataclass(frozen=True)
class StoredDevice:
    id: int
    name: str
    session_hash: str
    paired_at: float
    seen_at: float


@dataclass(frozen=True)
class DoorAddress:
    port: int
    public_url: str | None

    @property
    def local_url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def url(self) -> str:
        return self.public_url or self.local_url


class DeviceTable:
    def __init__(self, database: Database) -> None:
        self._db = database

    def all(self) -> list[StoredDevice]:
        return [StoredDevice(*row) for row in self._db.all("SELECT * FROM devices ORDER BY id")]

    def with_session(self, session_hash: str) -> StoredDevice | None:
        row = self._db.one("SELECT * FROM devices WHERE session_hash = ?", session_hash)
        return StoredDevice(*row) if row else None

    def add(self, name: str, session_hash: str, now: float) -> None:
        self._db.insert("devices", name=name, session_hash=session_hash, paired_at=now, seen_at=now)

    def note_seen(self, device: StoredDevice, now: float) -> None:
        self._db.update("devices", device.id, seen_at=now)

    def delete(self, device: StoredDevice) -> None:
        self._db.all("DELETE FROM devices WHERE id = ?", device.id)

    def address(self) -> DoorAddress | None:
        row = self._db.one("SELECT port, public_url FROM phone_door")
        return DoorAddress(*row) if row else None

    def save_address(self, address: DoorAddress) -> None:
        self._db.all("INSERT OR REPLACE INTO phone_door VALUES (1, ?, ?)", *astuple(address))
