"""Requests about the engine, its settings and its profiles."""

from golutra_py.agents import catalog
from golutra_py.members import profiles
from golutra_py.members.launcher import TOOLS
from golutra_py.protocol import requests
from golutra_py.protocol.findings import Finding
from golutra_py.protocol.models import CliInfo, ListedModel, Profile, Settings
from golutra_py.server.dispatch import handles
from golutra_py.server.doctor import examine
from golutra_py.server.engine import Engine


@handles
async def list_clis(engine: Engine, request: requests.ListClis) -> list[CliInfo]:
    return engine.launcher.clis(await engine.environments.complete(request.env))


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
def list_profiles(engine: Engine, request: requests.ListProfiles) -> list[Profile]:
    return engine.store.profiles.all()


@handles
async def save_profile(engine: Engine, request: requests.SaveProfile) -> None:
    await profiles.save_profile(engine.store, request.profile, request.key, forget_key=request.forget_key)


@handles
async def list_models(engine: Engine, request: requests.ListModels) -> list[ListedModel]:
    env = await engine.environments.complete(request.env)
    return await profiles.list_models(engine.store, request.cli, request.profile, request.key, env)


@handles
async def delete_profile(engine: Engine, request: requests.DeleteProfile) -> None:
    await profiles.delete_profile(engine.store, request.name)


@handles
async def link_tools(engine: Engine, request: requests.LinkTools) -> None:
    await catalog.adapter_for(request.cli).link_tools(TOOLS, await engine.environments.complete(request.env))


@handles
async def diagnose(engine: Engine, request: requests.Diagnose) -> list[Finding]:
    return await examine(engine, request.env)
