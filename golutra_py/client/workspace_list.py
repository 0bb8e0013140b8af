"""Lists the user's workspaces on every machine, with what is going on in each."""

import asyncio
from contextlib import suppress

from golutra_py.client.connection import Client
from golutra_py.client.far_workspaces import far_workspaces
from golutra_py.client.questions import SshQuestion
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.handshake import is_member
from golutra_py.protocol.overview import Counts, CountWorkspaces
from golutra_py.protocol.places import Place
from golutra_py.protocol.requests import ListWorkspaces

PATIENCE_S = 5


async def list_workspaces() -> dict[Place, Counts | None]:
    """Return this computer's workspaces, then the far ones.

    All hosts are asked at once. One that is slow or unreachable, would ask a question or runs no engine gives None.
    """
    far = [] if is_member() else far_workspaces()
    async with Client() as client:
        local, *others = await asyncio.gather(_count(client), *map(_count_far, {place.host for place in far}))
    known = {place: counts for other in others for place, counts in other.items()}
    return {**local, **{place: known.get(place) for place in far}}


async def _count(client: Client) -> dict[Place, Counts]:
    workspaces, counts = await client.call(ListWorkspaces()), await client.call(CountWorkspaces())
    return {Place(client.host, each.path): counts[each.id] for each in workspaces if each.id in counts}


async def _count_far(host: str | None) -> dict[Place, Counts]:
    with suppress(RefusedError, TimeoutError):
        async with Client(host, _decline, autostart=False) as client, asyncio.timeout(PATIENCE_S):
            return await _count(client)
    return {}


async def _decline(question: SshQuestion) -> None:
    return None
