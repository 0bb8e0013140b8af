"""Words for a member about changes: those that the user took back, and those of a teammate who writes to it."""

import asyncio
import contextlib
from collections.abc import Sequence

from golutra_py.protocol.changes import Scope
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MessageId
from golutra_py.storage.deliveries import StoredDelivery
from golutra_py.storage.members import StoredMember
from golutra_py.storage.rewrites import StoredRewrite
from golutra_py.storage.store import Store
from golutra_py.vcs.diffs import printable
from golutra_py.vcs.git import run_git
from golutra_py.work.changes.review import Review
from golutra_py.work.changes.tracker import ChangeTracker

_LIMIT_S = 2.0
_NAMED_FILES = 20
_REWRITES = {
    "undo": "The user undid one of your turns. Its changes are gone from: {}.",
    "redo": "The user brought back the changes of a turn that they had undone, in: {}.",
    "revert": "The user reverted changes in: {}.",
    "edit": "The user made edits of their own in: {}.",
    "restore": "The user took back a revert or an edit of their own, in: {}.",
    "rewind": "The user went back to another point of the chat, which changed: {}.",
}


def listed(paths: Sequence[str]) -> str:
    """Join names on one line, since a line break in a name could pass for the start of someone's message."""
    named = ", ".join(path if path.isprintable() else repr(path) for path in paths[:_NAMED_FILES])
    return named + (f" and {len(paths) - _NAMED_FILES} more" if len(paths) > _NAMED_FILES else "")


def rewrite_notes(rewrites: Sequence[StoredRewrite]) -> list[str]:
    sentences = [_REWRITES[one.kind].format(listed(one.paths)) for one in rewrites if one.paths]
    return [" ".join([*sentences, "Read those files again before you edit them."])] if sentences else []


async def teammate_notes(store: Store, tracker: ChangeTracker, delivery: StoredDelivery) -> list[str]:
    """Say where the changes are of each member whose words a delivery carries. A slow or failing git says nothing."""
    if not store.members.get(delivery.member_id).spec.is_agent:
        return []
    message = store.messages.get(delivery.message_id)
    author_ids = [ask.member_id for ask in filter(None, map(store.deliveries.find, delivery.returns))]
    author_ids = author_ids or ([message.member_id] if message.member_id and message.author_kind == "member" else [])
    notes = []
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_LIMIT_S):
            for author in filter(None, map(store.members.find, dict.fromkeys(author_ids))):
                with contextlib.suppress(RefusedError, OSError):
                    if paths := await _changed_by(store, tracker, author, delivery.chain_id):
                        notes.append(await _note(tracker, author, paths))
    return notes


async def _changed_by(store: Store, tracker: ChangeTracker, author: StoredMember, chain_id: MessageId) -> list[str]:
    """Return all files that a worktree has not merged; in a shared folder, those of the author's turns in the chain."""
    scopes, paths = [Scope(kind="unmerged", member_id=author.id)], []
    if not author.worktree:
        await tracker.folder(author).wait_for_changes()
        replies = filter(None, map(store.messages.find, store.turns.replies_in_chain(author.id, chain_id)))
        scopes = []
        for reply in replies:
            paths += [] if reply.undone else [change.path for change in reply.changes or []]
            scopes += [Scope(kind="turn", message_id=reply.id)] * reply.streaming
    for scope in scopes:
        paths += [printable(one.path) for one in (await Review(store, tracker).show(scope)).comparison.differences]
    return sorted(set(paths))


async def _note(tracker: ChangeTracker, author: StoredMember, paths: list[str]) -> str:
    found = await run_git(tracker.folder(author).objects.env, author.folder, "branch", "--show-current")
    branch = found.output.decode(errors="replace").strip()
    return (
        f"{author.name} works in {author.folder}{f', on the branch {branch}' if branch else ''}, and has changed: "
        f"{listed(paths)}. The tool read_changes gives the diff."
    )
