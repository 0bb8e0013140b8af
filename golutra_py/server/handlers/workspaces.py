"""Requests about workspaces."""

from golutra_py.chat import workspaces
from golutra_py.protocol import requests
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.models import Team, Workspace
from golutra_py.protocol.overview import (
    AttentionEntry,
    Counts,
    CountWorkspaces,
    ListActivities,
    ListAttention,
    MemberActivity,
)
from golutra_py.server.dispatch import handles, workspace_of
from golutra_py.server.engine import Engine
from golutra_py.server.guard import Caller


@handles
async def open_workspace(engine: Engine, request: requests.OpenWorkspace, caller: Caller) -> Team:
    return await _team(engine, workspace_of(engine, caller) or workspaces.open_workspace(engine.store, request.path).id)


@handles
async def find_workspace(engine: Engine, request: requests.FindWorkspace, caller: Caller) -> Team | None:
    if own := workspace_of(engine, caller):  # a member keeps its workspace, whichever folder it has changed to
        return await _team(engine, own)
    workspace = workspaces.nearest_workspace(engine.store, request.path)
    return await _team(engine, workspace.id) if workspace else None


async def _team(engine: Engine, workspace_id: WorkspaceId) -> Team:
    await engine.branches.refresh_if_quick(workspace_id)
    return engine.teams.describe(workspace_id)


@handles
def list_workspaces(engine: Engine, request: requests.ListWorkspaces) -> list[Workspace]:
    return engine.store.workspaces.recent()


@handles
async def move_workspace(engine: Engine, request: requests.MoveWorkspace) -> Team:
    workspaces.move_workspace(engine.store, request.workspace_id, request.path)
    await engine.branches.repair(request.workspace_id)
    return await _team(engine, workspaces.open_workspace(engine.store, request.path).id)


@handles
def hide_workspace(engine: Engine, request: requests.HideWorkspace) -> None:
    engine.store.workspaces.hide(request.workspace_id)


@handles
def count_workspaces(engine: Engine, request: CountWorkspaces) -> dict[WorkspaceId, Counts]:
    return engine.overview.counts()


@handles
def list_attention(engine: Engine, request: ListAttention) -> list[AttentionEntry]:
    return engine.overview.attention.entries()


@handles
async def list_activities(engine: Engine, request: ListActivities) -> list[MemberActivity]:
    return await engine.overview.activities()
