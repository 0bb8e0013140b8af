"""Requests about workspaces."""

from golutra_py.chat import workspaces
from golutra_py.protocol import requests
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.models import Member, Team, Workspace
from golutra_py.protocol.overview import (
    Counts,
    CountWorkspaces,
    ListActivities,
    ListAllMembers,
    MemberActivity,
)
from golutra_py.server.dispatch import handles, workspace_of
from golutra_py.server.engine import Engine
from golutra_py.server.guard import USER, Caller
from golutra_py.server.member_view import MemberView


@handles
async def open_workspace(engine: Engine, request: requests.OpenWorkspace, caller: Caller) -> Team:
    workspace_id = workspace_of(engine, caller) or workspaces.open_workspace(engine.store, request.path).id
    return await _team(engine, workspace_id, caller)


@handles
async def find_workspace(engine: Engine, request: requests.FindWorkspace, caller: Caller) -> Team | None:
    if own := workspace_of(engine, caller):  # a member keeps its workspace, whichever folder it has changed to
        return await _team(engine, own, caller)
    workspace = workspaces.nearest_workspace(engine.store, request.path)
    return await _team(engine, workspace.id, caller) if workspace else None


async def _team(engine: Engine, workspace_id: WorkspaceId, caller: Caller) -> Team:
    await engine.branches.refresh_if_quick(workspace_id)
    team = engine.teams.describe(workspace_id)
    return team if caller.member_id is None else MemberView(engine, caller.member_id).team(team)


@handles
def list_workspaces(engine: Engine, request: requests.ListWorkspaces) -> list[Workspace]:
    return engine.store.workspaces.recent()


@handles
async def move_workspace(engine: Engine, request: requests.MoveWorkspace) -> Team:
    workspaces.move_workspace(engine.store, request.workspace_id, request.path)
    await engine.branches.repair(request.workspace_id)
    return await _team(engine, workspaces.open_workspace(engine.store, request.path).id, USER)


@handles
def hide_workspace(engine: Engine, request: requests.HideWorkspace) -> None:
    engine.store.workspaces.hide(request.workspace_id)


@handles
def count_workspaces(engine: Engine, request: CountWorkspaces) -> dict[WorkspaceId, Counts]:
    return engine.overview.counts()


@handles
def list_all_members(engine: Engine, request: ListAllMembers) -> list[Member]:
    return [engine.teams.member(member.id).describe() for member in engine.store.members.all()]


@handles
async def list_activities(engine: Engine, request: ListActivities) -> list[MemberActivity]:
    return await engine.overview.activities()
