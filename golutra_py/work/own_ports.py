"""Gives each workplace ten ports of its own. They are stored, since a set-up may write them into a file."""

import random
from dataclasses import replace
from typing import TypeVar

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId, WorkspaceId
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.tcp import is_free
from golutra_py.storage.store import Store
from golutra_py.work.workplace import Workplace

Place = TypeVar("Place", bound=Workplace)

_EACH = 10
_FIRST_PORTS = range(20_000, 30_000, _EACH)  # below those that any system gives to outgoing connections


class OwnPorts:
    """Sets `PORT` in a workplace to the first of its ten, which it gets when they are first needed."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def for_member(self, member_id: MemberId, place: Place) -> Place:
        return _with_port(place, self._store.members.get(member_id).port or self.renew(member_id))

    def for_app(self, member_id: MemberId, place: Place) -> Place:
        """Name the first that is free, since the member may have left a server of its own on `PORT`."""
        first = self._store.members.get(member_id).port or self.renew(member_id)
        return _with_port(place, next(filter(is_free, range(first, first + _EACH)), first))

    def for_checking_folder(self, workspace_id: WorkspaceId, place: Place) -> Place:
        if (port := self._store.workspaces.port(workspace_id)) is None:
            self._store.workspaces.set_port(workspace_id, port := self._unused())
        return _with_port(place, port)

    def renew(self, member_id: MemberId) -> int:
        """Give the member other ports, and return the first."""
        self._store.members.update(member_id, port=(port := self._unused()))
        return port

    def _unused(self) -> int:
        """Pick by chance, so that neither another user's engine nor an old tab in the browser meets the same ones."""
        given = self._store.workspaces.given_ports()
        for first in random.sample(_FIRST_PORTS, len(_FIRST_PORTS)):
            if first not in given and all(map(is_free, range(first, first + _EACH))):
                return first
        raise RefusedError(Phrase.NO_FREE_PORTS.code())


def _with_port(place: Place, port: int) -> Place:
    return replace(place, env=place.env | {"PORT": str(port)})
