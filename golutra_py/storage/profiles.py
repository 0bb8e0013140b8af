"""The table of provider profiles. It never holds a key."""

from golutra_py.protocol.errors import NotFoundError
from golutra_py.protocol.models import Profile, fold_name
from golutra_py.storage.database import Database


class ProfileTable:
    def __init__(self, database: Database) -> None:
        self._db = database

    def all(self) -> list[Profile]:
        rows = self._db.all("SELECT profile FROM profiles ORDER BY name")
        return [Profile.model_validate_json(row[0]) for row in rows]

    def find(self, name: str) -> Profile | None:
        return next((profile for profile in self.all() if fold_name(profile.name) == fold_name(name)), None)

    def get(self, name: str) -> Profile:
        if profile := self.find(name):
            return profile
        raise NotFoundError(f"There is no profile {name!r}. `golutra-py profile add` makes one.")

    def save(self, profile: Profile) -> None:
        self._db.all("INSERT OR REPLACE INTO profiles (name, profile) VALUES (?, ?)", fold_name(profile.name), profile)

    def delete(self, name: str) -> None:
        self._db.all("DELETE FROM profiles WHERE name = ?", fold_name(name))
