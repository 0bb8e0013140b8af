"""Requests about workspaces."""

from golutra_py.chat import workspaces
from golutra_py.protocol import requests
from golutra_py.protocol.records import Team, Workspace
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine
from golutra_py.server.guard import Caller


@handles
def open_workspace(engine: Engine, request: requests.OpenWorkspace, caller: Caller) -> Team:
    return _own_team(engine, caller) or engine.teams.describe(workspaces.open_workspace(engine.store, request.path).id)


@handles
def find_workspace(engine: Engine, request: requests.FindWorkspace, caller: Caller) -> Team | None:
    if team := _own_team(engine, caller):
        return team
    workspace = workspaces.nearest_workspace(engine.store, request.path)
    return engine.teams.describe(workspace.id) if workspace else None


def _own_team(engine: Engine, caller: Caller) -> Team | None:
    """Return a member's own workspace, whichever folder it has changed to; None for the user."""
    if caller.member_id is None:
        return None
    return engine.teams.describe(engine.store.members.get(caller.member_id).workspace_id)


@handles
def list_workspaces(engine: Engine, request: requests.ListWorkspaces) -> list[Workspace]:
    return engine.store.workspaces.recent()


@handles
def move_workspace(engine: Engine, request: requests.MoveWorkspace) -> Team:
    workspaces.move_workspace(engine.store, request.workspace_id, request.path)
    return engine.teams.describe(workspaces.open_workspace(engine.store, request.path).id)


@handles
def hide_workspace(engine: Engine, request: requests.HideWorkspace) -> None:
    engine.store.workspaces.hide(request.workspace_id)
