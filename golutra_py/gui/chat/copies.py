"""Finds whose copy of a file a message is about."""

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from golutra_py.gui.state.mirror import Mirror
from golutra_py.protocol.changes import ListChanges, Scope
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.models import Change, Member, Message


def likely_owners(mirror: Mirror, path: str, message: Message, history: Sequence[Message]) -> list[Member]:
    """Return the members with a worktree: the author, those of its chain, those of its conversation, and the rest.

    There are none if the message's own turn changed the file.
    """
    if _has_file(message.changes or [], path):
        return []
    chain, by_id = [message], {each.id: each for each in history}
    while (earlier := chain[-1].reply_to) in by_id:
        chain.append(by_id.pop(earlier))
    nearest_first = sorted(history, key=lambda each: (each.id > message.id, abs(each.id - message.id)))
    ids = dict.fromkeys([*(each.member_id for each in (*chain, *nearest_first)), *mirror.members])
    return [member for each in ids if each and (member := mirror.members.get(each)) and member.spec.worktree]


async def find_owner(mirror: Mirror, path: str, members: Iterable[Member]) -> MemberId | None:
    """Return the first member whose unmerged work has the file, or whose folder the path leads into."""
    for member in members:
        if _as_path(path).is_relative_to(_as_path(member.folder)):
            return member.id
        try:
            work = await mirror.call(ListChanges(scope=Scope(kind="unmerged", member_id=member.id)))
        except RefusedError:  # its worktree cannot be read, so it has no copy to show
            continue
        if _has_file(work.files, path):
            return member.id
    return None


def _as_path(path: str) -> PurePosixPath:
    return PurePosixPath(path.replace("\\", "/"))


def _has_file(changes: Iterable[Change], path: str) -> bool:
    """Say whether a file that is still there has this path, or one that ends with it."""
    return any(f"/{each.path}".endswith(f"/{_as_path(path)}") for each in changes if each.status != "deleted")
