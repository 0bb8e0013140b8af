"""Handlers of the team tools. Only a member can call them, and only as itself."""

import sys

from golutra_py.members import earlier_turns
from golutra_py.protocol import team_tools
from golutra_py.protocol.changes import Scope
from golutra_py.protocol.errors import ForbiddenError
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.models import Team
from golutra_py.protocol.phrases import english
from golutra_py.protocol.tools import MAX_RESULT_CHARS, Arguments
from golutra_py.server.engine import Engine
from golutra_py.server.member_view import MemberView
from golutra_py.server.tool_routes import serves
from golutra_py.shells.agent import Agent

_LISTED_FILES = 200


def own_team(engine: Engine, agent: Agent) -> tuple[MemberId, Team]:
    if agent.member_id is None:
        raise ForbiddenError("The team tools are for members, which are started with their own token.")
    return agent.member_id, engine.teams.describe(engine.store.members.get(agent.member_id).workspace_id)


@serves(team_tools.LIST_TEAM)
async def list_team(engine: Engine, arguments: Arguments, agent: Agent) -> team_tools.Roster:
    await engine.branches.refresh_if_quick(own_team(engine, agent)[1].workspace.id)
    team = own_team(engine, agent)[1]
    members = [
        team_tools.Teammate(
            name=one.name, cli=one.cli, status=one.status, role=one.spec.role, folder=one.folder, branch=one.branch
        )
        for one in team.members
    ]
    channels = [one.name for one in team.conversations if one.member_id is None]
    return team_tools.Roster(you=agent.name, members=members, channels=channels)


@serves(team_tools.READ_CONVERSATION)
async def read_conversation(
    engine: Engine, arguments: team_tools.ReadConversation, agent: Agent
) -> team_tools.Transcript:
    member_id, team = own_team(engine, agent)
    conversation = team.conversation_named(arguments.conversation)
    MemberView(engine, member_id).require_readable(conversation.id)
    said: list[team_tools.SaidMessage] = []
    room = MAX_RESULT_CHARS
    for one in reversed(
        engine.store.messages.page(conversation.id, before=arguments.before, after=None, limit=arguments.limit)
    ):
        text = one.text_or_notice
        if said and len(text) > room:
            break
        text = text if len(text) <= room else f"{text[:room]} […]"
        said.append(team_tools.SaidMessage(id=one.id, author=one.author, text=text))
        room -= len(text)
    return team_tools.Transcript(messages=said[::-1])


@serves(team_tools.POST_MESSAGE)
async def post_message(engine: Engine, arguments: team_tools.PostMessage, agent: Agent) -> team_tools.Posted:
    member_id, team = own_team(engine, agent)
    conversation = team.conversation_named(arguments.conversation)
    message_id = engine.router.from_member(member_id, conversation.id, arguments.text)
    recipients = [
        team_tools.Recipient(member=one.member, state=one.state, reason=english(one.reason))
        for one in engine.store.messages.get(message_id).deliveries
    ]
    return team_tools.Posted(id=message_id, deliveries=recipients)


@serves(team_tools.READ_CHANGES)
async def read_changes(engine: Engine, arguments: team_tools.ReadChanges, agent: Agent) -> team_tools.MemberChanges:
    member = own_team(engine, agent)[1].member_named(arguments.member)
    found = await engine.review.changes(Scope(kind="unmerged", member_id=member.id), with_patch=True)
    patch, end = found.patch or "", arguments.offset + MAX_RESULT_CHARS
    return team_tools.MemberChanges(
        folder=member.folder,
        file_count=len(found.files),
        files=[] if arguments.offset else list(found.files[:_LISTED_FILES]),
        patch=patch[arguments.offset : end],
        next_offset=end if end < len(patch) else None,
    )


@serves(team_tools.READ_EARLIER_TURNS)
async def read_earlier_turns(
    engine: Engine, arguments: team_tools.ReadEarlierTurns, agent: Agent
) -> team_tools.EarlierTurns:
    member, read, skipped = engine.store.members.get(own_team(engine, agent)[0]), "", arguments.offset
    for turn in earlier_turns.newest_first(
        engine.store, member, up_to=min(arguments.up_to or sys.maxsize, sys.maxsize)
    ):
        words = earlier_turns.worded(engine.store, turn)[skipped:]
        if len(words) + len(read) > MAX_RESULT_CHARS:
            offset = 0 if read else skipped + MAX_RESULT_CHARS
            return team_tools.EarlierTurns(
                text=read or words[:MAX_RESULT_CHARS], next_up_to=turn.id, next_offset=offset
            )
        read, skipped = f"{words}\n{read}", 0
    return team_tools.EarlierTurns(text=read, next_up_to=None)
