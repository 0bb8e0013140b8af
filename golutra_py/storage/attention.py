"""The table that says of each entry of the attention list since when it waits, and what the user has had of it."""

import json
from collections.abc import Collection
from dataclasses import astuple, dataclass

from golutra_py.storage.database import Database


@dataclass
class AttentionRow:
    key: str
    since: float
    is_dismissed: bool = False
    is_alerted: bool = False


class AttentionTable:
    def __init__(self, database: Database) -> None:
        self._db = database

    def all(self) -> list[AttentionRow]:
        return [AttentionRow(*row) for row in self._db.all("SELECT * FROM attention")]

    def save(self, row: AttentionRow) -> None:
        self._db.all("INSERT OR REPLACE INTO attention VALUES (?, ?, ?, ?)", *astuple(row))

    def delete(self, keys: Collection[str]) -> None:
        self._db.all("DELETE FROM attention WHERE key IN (SELECT value FROM json_each(?))", json.dumps([*keys]))
