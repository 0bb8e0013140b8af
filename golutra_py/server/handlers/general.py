"""Requests about the engine, its workspaces and its profiles."""

from pathlib import Path

from golutra_py.agents import catalog
from golutra_py.chat.launcher import TOOLS
from golutra_py.protocol import requests
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.records import Check, CliInfo, Profile, Settings, Team, Workspace, fold_name
from golutra_py.server.dispatch import handles
from golutra_py.server.doctor import examine
from golutra_py.server.engine import Engine
from golutra_py.server.guard import Caller


@handles
def open_workspace(engine: Engine, request: requests.OpenWorkspace, caller: Caller) -> Team:
    """A member gets its own workspace, whichever folder it has changed to."""
    if caller.member_id is None:
        return engine.teams.open(request.path)
    return engine.teams.describe(engine.teams.seat(caller.member_id).member.workspace_id)


@handles
def find_workspace(engine: Engine, request: requests.FindWorkspace, caller: Caller) -> Team | None:
    if caller.member_id is not None:
        return engine.teams.describe(engine.teams.seat(caller.member_id).member.workspace_id)
    folder = Path(request.path).resolve()
    for path in (folder, *folder.parents):
        if row := engine.store.database.one("SELECT id FROM workspaces WHERE path = ?", str(path)):
            return engine.teams.describe(row[0])
    return None


@handles
def list_workspaces(engine: Engine, request: requests.ListWorkspaces) -> list[Workspace]:
    return engine.store.roster.workspaces()


@handles
async def list_clis(engine: Engine, request: requests.ListClis) -> list[CliInfo]:
    return await engine.launcher.clis(request.env)


@handles
def get_settings(engine: Engine, request: requests.GetSettings) -> Settings:
    return engine.settings.read()


@handles
def save_settings(engine: Engine, request: requests.SaveSettings) -> None:
    engine.settings.write(request.settings)


@handles
def stop_engine(engine: Engine, request: requests.StopEngine) -> None:
    engine.stop_requested.set()


@handles
def move_workspace(engine: Engine, request: requests.MoveWorkspace) -> Team:
    with engine.store.transaction():
        engine.store.roster.move_workspace(engine.store.roster.workspace(request.workspace_id).id, request.path)
    return engine.teams.open(request.path)


@handles
def hide_workspace(engine: Engine, request: requests.HideWorkspace) -> None:
    engine.store.roster.hide_workspace(request.workspace_id)


@handles
def list_profiles(engine: Engine, request: requests.ListProfiles) -> list[Profile]:
    return engine.store.profiles.all()


@handles
async def save_profile(engine: Engine, request: requests.SaveProfile) -> None:
    adapter = catalog.adapter_for(request.profile.cli)
    if not adapter.takes_provider:
        raise RefusedError(f"{adapter.title} takes its provider only from its own configuration.")
    if (old := engine.store.profiles.find(request.profile.name)) and old.cli != request.profile.cli:
        raise RefusedError(f"There already is a profile {old.name}, for {old.cli}.")
    await engine.store.profiles.save(request.profile, request.key)


@handles
async def delete_profile(engine: Engine, request: requests.DeleteProfile) -> None:
    specs = (member.spec for member in engine.store.roster.members())
    if users := [spec.name for spec in specs if fold_name(spec.profile) == fold_name(request.name)]:
        raise RefusedError(f"That profile is used by {', '.join(users)}.")
    await engine.store.profiles.delete(request.name)


@handles
async def link_tools(engine: Engine, request: requests.LinkTools) -> None:
    await catalog.adapter_for(request.cli).link_tools(TOOLS, await engine.launcher.environment(request.env))


@handles
async def diagnose(engine: Engine, request: requests.Diagnose) -> list[Check]:
    return await examine(engine, request.env)
