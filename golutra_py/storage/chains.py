"""The table of chains. A chain is all that follows from one message of a person's, and has that message's id."""

import json
from typing import NamedTuple, TypedDict, Unpack

from golutra_py.protocol.ids import MemberId, MessageId
from golutra_py.storage.database import Database


class Chain(NamedTuple):
    used: int = 0  # deliveries between agents, since it began or was continued
    stopped: bool = False
    refused: tuple[MemberId, ...] = ()  # the user refused a request of theirs, so their hand-offs wait


class ChainFields(TypedDict, total=False):
    """The columns of a chain."""

    used: int
    stopped: bool
    refused: list[MemberId]


class ChainTable:
    """A chain gets its row when it first changes, and loses it with its last delivery."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, chain_id: MessageId) -> Chain:
        row = self._db.one("SELECT used, stopped, refused FROM chains WHERE id = ?", chain_id)
        return Chain(row["used"], row["stopped"], tuple(json.loads(row["refused"]))) if row else Chain()

    def update(self, chain_id: MessageId, **fields: Unpack[ChainFields]) -> None:
        self._db.all("INSERT OR IGNORE INTO chains (id) VALUES (?)", chain_id)
        self._db.update("chains", chain_id, **fields)

    def delete(self, chain_id: MessageId) -> None:
        self._db.all("DELETE FROM chains WHERE id = ?", chain_id)
