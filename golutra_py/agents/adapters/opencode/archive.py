"""OpenCode's stored conversations: one SQLite database for all folders."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from golutra_py.agents.adapters.kit.archived_turns import Timed, turns_of
from golutra_py.agents.adapters.kit.settings import setting_at
from golutra_py.agents.adapters.opencode.lines import Info, Part
from golutra_py.agents.adapters.opencode.steps import read_tool
from golutra_py.agents.adapters.opencode.turn import has_words, read_prompt
from golutra_py.agents.archive import MAX_BYTES, Archive, Archived, ArchivedTurn, UnreadableError, as_title
from golutra_py.agents.observations import Prompted, Said
from golutra_py.agents.record_file import Json
from golutra_py.agents.shapes import parse_json
from golutra_py.sandbox.users_files import in_home

DATA = ".local/share/opencode"

_UNTITLED = "New session - "
_HERE = "parent_id IS NULL AND directory IN (:cwd, :slashed)"
_RECENT = f"""
SELECT id, title, time_updated FROM session
WHERE {_HERE} AND time_archived IS NULL AND EXISTS (SELECT 1 FROM message WHERE session_id = session.id)
ORDER BY time_updated DESC"""
_SIZE = "(SELECT total(length(CAST(data AS BLOB))) FROM {} WHERE session_id = :id)"
_SESSION = f"SELECT revert, {_SIZE.format('part')} + {_SIZE.format('message')} FROM session WHERE id = :id AND {_HERE}"
_MESSAGES = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
_PARTS = "SELECT id, data FROM part WHERE message_id = ? ORDER BY id"


class OpenCodeArchive(Archive):
    def recent(self, most: int) -> list[Archived]:
        with suppress(sqlite3.Error, UnreadableError), closing(self._open()) as database:
            listed = (self._listed(database, *row) for row in database.execute(_RECENT, self._here))
            return list(islice(filter(None, listed), most))
        return []

    def _listed(self, database: sqlite3.Connection, session_id: str, title: str, updated_ms: int) -> Archived | None:
        if title.startswith(_UNTITLED):
            title = ""
            with suppress(UnreadableError):
                entries = (entry for _, entry in _entries(database, session_id))
                title = next((entry.text for entry in entries if isinstance(entry, Prompted)), "")
        return Archived(session_id, as_title(title), updated_ms / 1000) if title else None

    def read(self, conversation_id: str) -> list[ArchivedTurn]:
        session_id = conversation_id.encode(errors="replace").decode()
        try:
            with closing(self._open()) as database:
                database.execute("BEGIN")  # one view of a conversation that may be going on
                if (row := database.execute(_SESSION, self._here | {"id": session_id}).fetchone()) is None:
                    raise UnreadableError.not_found()
                revert, size = row
                if size > MAX_BYTES:
                    raise UnreadableError.too_large()
                undone_from = setting_at(parse_json(revert or "{}"), "messageID")
                return turns_of(_entries(database, session_id, undone_from), self.cwd)
        except sqlite3.Error as error:
            raise UnreadableError.damaged(f"OpenCode's database cannot be read ({error})") from None

    @property
    def _here(self) -> dict[str, str]:
        return {"cwd": self.cwd, "slashed": Path(self.cwd).as_posix()}

    def _open(self) -> sqlite3.Connection:
        path = Path(self.cwd, in_home(self.env, DATA), self.env.get("OPENCODE_DB") or "opencode.db")
        if not path.is_file():
            raise UnreadableError.not_found()
        # Without a log nobody has it open, and a reader would otherwise make one.
        mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
        database = sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True, isolation_level=None)
        database.text_factory = lambda data: data.decode(errors="replace")
        return database


def _entries(database: sqlite3.Connection, session_id: str, undone_from: object = None) -> Iterator[Timed]:
    last_prompt, overflowed = None, False
    for message_id, data in database.execute(_MESSAGES, (session_id,)):
        if message_id == undone_from:
            return
        if (info := Info.maybe(_stored(data))) is None:
            continue
        at, rows = info.created / 1000, database.execute(_PARTS, (message_id,))
        stored = [_stored(part) | {"id": key, "messageID": message_id} for key, part in rows]
        parts = Part.list_of(stored)
        if info.role == "user":
            prompt = next(filter(None, map(read_prompt, parts)), None)
            if isinstance(prompt, Prompted) and not (overflowed and prompt == last_prompt):  # that is asked again
                last_prompt = prompt
                yield at, prompt
            overflowed = any(part.get("overflow") for part in stored)
        elif not info.summary:
            for part in parts:
                said = [Said(part.id, part.text)] if has_words(part) else []
                yield from ((at, entry) for entry in (read_tool(part) if part.type == "tool" else said))


def _stored(data: str) -> Json:
    if not isinstance(record := parse_json(data), dict):
        raise UnreadableError.damaged("one of its messages cannot be read")
    return record
