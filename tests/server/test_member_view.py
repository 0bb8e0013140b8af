"""A member reads the channels and its own direct chat, and no other."""

from dataclasses import replace

import pytest

from golutra_py.agents import reports
from golutra_py.agents.observations import QuestionKind, ShownQuestion
from golutra_py.protocol import requests, sessions
from golutra_py.protocol.errors import ForbiddenError
from golutra_py.protocol.team_tools import ReadConversation
from golutra_py.protocol.tools import SpawnArguments
from golutra_py.server.app import listener_for
from golutra_py.server.guard import Caller
from golutra_py.server.tool_team import read_conversation
from golutra_py.shells.agent import Agent
from tests.rig.scripted_runner import BUSY, in_order


async def read_by_tool(office, reader, name):
    agent = Agent(reader, office.member(reader).id)
    transcript = await read_conversation(office.engine, ReadConversation(conversation=name), agent)
    return [message.text for message in transcript.messages]


def heard_by(office, name):
    """Return, as one text, what that member hears of all the events so far."""
    listener = listener_for(office.engine, Caller(office.member(name).id))
    return "\n".join(event.model_dump_json() for event in map(listener.heard, office.events) if event)


async def test_no_request_and_no_tool_reads_a_teammates_chat(office):
    await office.add("ada")
    await office.add("bob")
    private = await office.send("bob", "secret", key="known")
    await office.send("#general", "for all")
    await office.send("ada", "for ada")
    assert [await read_by_tool(office, "ada", name) for name in ("#general", "ada")] == [["for all"], ["for ada", "ok"]]
    with pytest.raises(ForbiddenError):
        await read_by_tool(office, "ada", "bob")
    for request in (
        requests.ListMessages(conversation_id=private.conversation_id),
        *(requests.GetThread(message_id=message.id) for message in office.history("bob")),
        requests.ReadScreen(member_id=office.member("bob").id),
    ):
        assert await office.call(request, by="bob")
        with pytest.raises(ForbiddenError):
            await office.call(request, by="ada")
    with pytest.raises(ForbiddenError):
        await office.send("bob", "x", key="known", by="ada")


async def test_the_team_and_the_events_tell_nothing_of_a_teammates_chat(office):
    await office.add("ada")
    bob = await office.add("bob", None, extra_args=["--key", "secret argument"])
    for name in ("#general", "ada", "bob"):
        await office.call(requests.SaveDraft(conversation_id=office.conversation(name).id, text="unsent"))
    await office.send("#general", "for all")
    await office.send("bob", "secret message")
    bob.report(reports.Progress(reports.Reply("secret reply")))
    bob.set_state(replace(BUSY, question=ShownQuestion(QuestionKind.PERMISSION, "secret question", ("No",))))
    await office.rest()

    async def known_to(name):
        teams = [
            await office.call(kind(path="."), by=name) for kind in (requests.OpenWorkspace, requests.FindWorkspace)
        ]
        return "".join(team.model_dump_json() for team in teams) + heard_by(office, name)

    adas, bobs = await known_to("ada"), await known_to("bob")
    assert all(f"secret {what}" in bobs for what in ("argument", "message", "reply", "question"))
    assert ("for all" in adas, "secret" in adas, "unsent" in adas + bobs) == (True, False, False)


async def test_a_member_hears_only_of_the_sessions_that_it_can_list(office):
    await office.add("ada")
    await office.call(sessions.OpenSession(cwd=str(office.project), shell="sh", name="the user's"))
    place = await office.engine.workplaces.of(office.member("ada").id)
    office.engine.sessions.open(
        Agent("ada", office.member("ada").id), SpawnArguments(shell="sh", name="its own"), place
    )
    await office.rest()
    assert ("its own" in heard_by(office, "ada"), "the user's" in heard_by(office, "ada")) == (True, False)


async def test_a_member_gets_the_answer_to_what_it_asked_in_a_teammates_chat_and_nothing_around_it(office):
    ada = await office.add("ada", "Thanks")
    await office.add("bob", in_order("secret reply", "the answer"))
    await office.send("bob", "secret message")
    asked = await office.send("bob", "a question", by="ada")
    thread = await office.call(requests.GetThread(message_id=asked.id), by="ada")
    assert [one.text for one in thread] == ["a question", "the answer"]
    for told in (heard_by(office, "ada"), ada.prompts[0]):
        assert ("the answer" in told, "secret" in told) == (True, False)


async def test_what_a_teammate_tells_the_user_after_a_members_answer_stays_private(office):
    await office.add("ada", "my answer")
    await office.add("bob", in_order("@ada look", "secret summary"))
    await office.send("bob", "go")
    answer = office.history("bob")[2]
    assert [one.text for one in await office.call(requests.GetThread(message_id=answer.id), by="ada")] == ["my answer"]
    assert office.history("bob")[3].text == "secret summary" and "secret" not in heard_by(office, "ada")
