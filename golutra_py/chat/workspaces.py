"""Finds, makes and moves the workspace of a project folder."""

import contextlib
import sqlite3
from pathlib import Path

from golutra_py.chat.channels import GENERAL
from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.ids import MemberId, WorkspaceId
from golutra_py.protocol.locations import real_path
from golutra_py.protocol.models import Workspace
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.store import Store


def open_workspace(store: Store, path: str) -> Workspace:
    """Return the folder's workspace, which is made, with its `#general`, if there is none."""
    folder = real_path(path)
    workspace = store.workspaces.at(folder)
    if workspace is None or not store.conversations.of_workspace(workspace.id):
        with store.transaction():
            workspace = workspace or store.workspaces.add(_existing(folder))
            general = store.conversations.add_channel(workspace.id, GENERAL)
            if damaged := store.database.set_aside:
                store.messages.add_notice(general.id, Phrase.DATABASE_SET_ASIDE.code(str(damaged)))
    with contextlib.suppress(sqlite3.OperationalError):  # the chat can be read on a full disk
        store.workspaces.mark_opened(workspace.id)
    return workspace


def nearest_workspace(store: Store, path: str) -> Workspace | None:
    """Return the workspace of that folder, or else of the nearest folder above it."""
    folder = real_path(path)
    return next(filter(None, map(store.workspaces.at, (folder, *folder.parents))), None)


def workspace_id_for(store: Store, member_id: MemberId | None, path: str | None) -> WorkspaceId | None:
    """Return the id of the member's workspace, or else of the one whose folder or worktrees hold that path."""
    if member_id is not None and (member := store.members.find(member_id)):
        return member.workspace_id
    if path is None:
        return None
    for member in store.members.all():
        if member.worktree and real_path(path).is_relative_to(real_path(member.worktree)):
            return member.workspace_id
    workspace = nearest_workspace(store, path)
    return workspace.id if workspace else None


def move_workspace(store: Store, workspace_id: WorkspaceId, path: str) -> None:
    """Point a workspace at another folder. An unused workspace of that folder makes room."""
    workspace, folder = store.workspaces.get(workspace_id), real_path(path)
    other = store.workspaces.at(folder)
    if other and other.id == workspace.id:
        return
    if other and _is_used(store, other):
        raise RefusedError(Phrase.FOLDER_HAS_TEAM.code(folder=folder))
    with store.transaction():
        if other:
            store.workspaces.delete(other.id)
        store.workspaces.move(workspace.id, _existing(folder))


def _is_used(store: Store, workspace: Workspace) -> bool:
    return any(
        conversation.member_id or store.messages.page(conversation.id, before=None, after=None, limit=1)
        for conversation in store.conversations.of_workspace(workspace.id)
    )


def _existing(folder: Path) -> Path:
    if not folder.is_dir():
        raise NotFoundError(Phrase.NO_SUCH_FOLDER.code(folder=folder))
    return folder
