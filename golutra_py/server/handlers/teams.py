"""Requests that set a team up: a ready team, and the first lead."""

from golutra_py.chat import channels
from golutra_py.protocol import requests
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.models import Member
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine


@handles
async def add_team(engine: Engine, request: requests.AddTeam) -> list[Member]:
    return await engine.team_files.add_ready_team(request)


@handles
def find_first_lead(engine: Engine, request: requests.FindFirstLead) -> MemberId | None:
    return channels.first_lead_id(engine.store, engine.store.conversations.get(request.conversation_id))
