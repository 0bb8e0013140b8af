"""Requests about a member's app. None is open to members."""

from golutra_py.protocol import running
from golutra_py.protocol.models import Port
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine


@handles
async def run_app(engine: Engine, request: running.RunApp) -> None:
    await engine.servers.run_app(request.member_id, request.env)


@handles
async def await_app(engine: Engine, request: running.AwaitApp) -> list[Port]:
    return await engine.servers.until_app_listens(request.member_id)


@handles
async def stop_app(engine: Engine, request: running.StopApp) -> None:
    await engine.apps.stop(engine.store.members.get(request.member_id).id)
    await engine.servers.forget_ended(request.member_id)
