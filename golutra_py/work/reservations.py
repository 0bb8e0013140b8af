"""Keeps turns out of a folder while the engine itself works in it: for an undo or a merge."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from pathlib import Path

from golutra_py.protocol.ids import MemberId


def share_files(one: str, other: str) -> bool:
    """Say whether two folders are the same, or one lies in the other."""
    return Path(one).is_relative_to(other) or Path(other).is_relative_to(one)


@dataclass(eq=False)
class _Reservation:
    folders: tuple[str, ...] = ()
    member_ids: tuple[MemberId, ...] = ()

    def covers(self, folder: str) -> bool:
        return any(share_files(folder, own) for own in self.folders)


class Reservations:
    """The folders that the engine has reserved for itself, and the turns that are under way in each."""

    def __init__(self, wake: Callable[[MemberId], None]) -> None:
        """`wake` is called with a member that was kept waiting, when a reservation ends."""
        self._wake = wake
        self._reservations: list[_Reservation] = []
        self._turns: dict[object, tuple[MemberId, str]] = {}
        self._kept_waiting: set[MemberId] = set()
        self._changed = asyncio.Event()

    def reserve(self, *folders: str) -> contextlib.AbstractAsyncContextManager[None]:
        """Wait for the turns and the earlier reservations in these folders to end. No message goes to a member there
        from now until the block ends. Name all folders in one call, or two could wait for each other."""
        return self._hold(_Reservation(folders))

    def reserve_members(self, *member_ids: MemberId) -> contextlib.AbstractAsyncContextManager[None]:
        """Do the same for these members alone, while their teammates in the same folder go on."""
        return self._hold(_Reservation(member_ids=member_ids))

    @contextlib.asynccontextmanager
    async def _hold(self, reservation: _Reservation) -> AsyncIterator[None]:
        self._reservations.append(reservation)
        try:
            while self._must_wait(reservation):
                await self._changed.wait()
            yield
        finally:
            self._reservations.remove(reservation)
            self._signal()
            while self._kept_waiting:
                self._wake(self._kept_waiting.pop())

    def working_in(self, folder: str) -> set[MemberId]:
        """Return the members who have a turn under way there."""
        return {member_id for member_id, place in self._turns.values() if share_files(folder, place)}

    def keeps_waiting(self, member_id: MemberId, folder: str) -> bool:
        """Say whether the folder is reserved. If so, the member is woken when that may have changed."""
        if is_reserved := any(one.covers(folder) or member_id in one.member_ids for one in self._reservations):
            self._kept_waiting.add(member_id)
        return is_reserved

    def turn_began(self, turn: object, member_id: MemberId, folder: str) -> None:
        self._turns[turn] = member_id, folder

    def turn_ended(self, turn: object) -> None:
        self._turns.pop(turn, None)
        self._signal()

    def _must_wait(self, reservation: _Reservation) -> bool:
        earlier = self._reservations[: self._reservations.index(reservation)]
        taken = {member_id for member_id, _ in self._turns.values()}.union(*(one.member_ids for one in earlier))
        return not taken.isdisjoint(reservation.member_ids) or any(
            self.working_in(folder) or any(one.covers(folder) for one in earlier) for folder in reservation.folders
        )

    def _signal(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
