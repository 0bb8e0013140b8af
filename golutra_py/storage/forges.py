"""The table of forges that the user has added. It never holds a token."""

from golutra_py.protocol.pull_requests import ForgeAccount
from golutra_py.storage.database import Database


class ForgeTable:
    def __init__(self, database: Database) -> None:
        self._db = database

    def all(self) -> list[ForgeAccount]:
        return [
            ForgeAccount.model_validate_json(row[0]) for row in self._db.all("SELECT account FROM forges ORDER BY url")
        ]

    def find(self, url: str) -> ForgeAccount | None:
        return next((account for account in self.all() if account.url == url), None)

    def save(self, account: ForgeAccount) -> None:
        self._db.all("INSERT OR REPLACE INTO forges (url, account) VALUES (?, ?)", account.url, account)

    def delete(self, url: str) -> None:
        self._db.all("DELETE FROM forges WHERE url = ?", url)
