"""The window's requests about shell sessions."""

from golutra_py.protocol.sessions import DestroySession, ListSessions, OpenSession, RenameSession, ShellSession
from golutra_py.protocol.tools import SpawnArguments
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine
from golutra_py.shells.agent import Agent


@handles
def list_sessions(engine: Engine, request: ListSessions) -> list[ShellSession]:
    return engine.sessions.describe()


@handles
async def open_session(engine: Engine, request: OpenSession) -> ShellSession:
    user = Agent(engine.settings.user_name(), is_user=True)
    place = await engine.workplaces.at(request.cwd, request.env)
    session = engine.sessions.open(user, SpawnArguments(shell=request.shell, name=request.name), place)
    return engine.sessions.describe_one(session)


@handles
def rename_session(engine: Engine, request: RenameSession) -> None:
    engine.sessions.rename(engine.sessions.get(request.session_id), request.name)


@handles
async def destroy_session(engine: Engine, request: DestroySession) -> None:
    await engine.sessions.destroy(engine.sessions.get(request.session_id))
