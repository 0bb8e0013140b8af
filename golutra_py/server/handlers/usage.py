"""Requests about tokens and their cost."""

from golutra_py.members.usage import usage_of
from golutra_py.protocol import requests
from golutra_py.protocol.models import DayUsage, MemberUsage
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine


@handles
async def list_usage(engine: Engine, request: requests.ListUsage) -> list[MemberUsage]:
    sums = await engine.store.usage.by_member(request.workspace_id)
    removed = await engine.store.usage.of_removed(request.workspace_id)
    return [usage_of(one, sums.get(one.id)) for one in engine.teams.describe(request.workspace_id).members] + removed


@handles
async def list_usage_by_day(engine: Engine, request: requests.ListUsageByDay) -> list[DayUsage]:
    return await engine.store.usage.by_day(request.workspace_id, request.midnights)
