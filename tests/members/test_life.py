"""Adding, starting, stopping and removing members, also when the disk, the keyring or our own code fails."""

import asyncio
import sqlite3
import threading

import keyring
import pytest

from golutra_py.agents import reports
from golutra_py.protocol import requests
from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.events import MemberChanged
from golutra_py.protocol.models import Profile
from golutra_py.protocol.phrases import Phrase


def broken(*_, **__):
    raise ZeroDivisionError


async def test_a_member_and_its_chat_are_announced_in_one_event(office):
    await office.rest()
    office.events.clear()
    await office.add("ada")
    first = office.events[0]
    assert isinstance(first, MemberChanged)
    assert (first.member.name, first.chat) == ("ada", office.conversation("ada"))
    await office.send("ada", "hello")
    await office.control("ada", "remove")
    assert {event.workspace_id for event in office.events} == {office.workspace_id}


@pytest.mark.parametrize(("action", "queue", "starts"), [("stop", "cancelled", 1), ("restart", "delivered", 2)])
async def test_stop_cancels_the_queue_and_restart_keeps_it(office, action, queue, starts):
    ada = await office.add("ada", None)
    running, waiting = await office.send("ada", "one"), await office.send("ada", "two")
    await office.control("ada", action)
    assert (office.delivery(running).reason, office.delivery(waiting).state) == (Phrase.STOPPED.code(), queue)
    assert len(ada.launches) == starts


async def test_a_restart_resumes_the_conversation_unless_it_is_fresh(office):
    ada = await office.add("ada")
    ada.report(reports.ResumeIdChanged("abc"))
    await office.control("ada", "restart")
    await office.control("ada", "restart_fresh")
    assert [launch.session_id for launch in ada.launches] == [None, "abc", None]


async def test_each_start_of_a_program_that_keeps_dying_uses_up_a_message(office):
    ada = await office.add("ada", None)
    sent = [await office.send("ada", text) for text in ("one", "two", "three")]
    ada.start = lambda launch: (ada.launches.append(launch), ada.report(reports.Exited("Exit code 7")))
    ada.die()
    await office.rest()
    assert ([office.delivery(one).state for one in sent], len(ada.launches)) == (["failed"] * 3, 2)
    assert (office.member("ada").status, str(office.member("ada").detail)) == (
        "offline",
        f"{Phrase.EXITED}\nExit code 7",
    )


async def test_a_message_that_is_sent_during_a_removal_is_refused(office):
    await office.add("ada")
    chat_id = office.conversation("ada").id
    removal = asyncio.create_task(office.call(requests.ControlMember(member_id=1, action="remove")))
    await asyncio.sleep(0)
    with pytest.raises(NotFoundError):
        await office.call(requests.SendMessage(conversation_id=chat_id, text="hello"))
    assert (await office.send("#general", "@ada hello")).deliveries == []
    await removal


@pytest.mark.parametrize("change", ["remove", "rename", "dnd", "add", "clear"])
async def test_a_change_that_cannot_be_stored_changes_nothing(office, change):
    ada = await office.add("ada", None)
    await office.send("ada", "runs")
    await office.send("ada", "waits")
    member, before = office.member("ada"), (office.engine.teams.describe(office.workspace_id), office.flow("ada"))
    request = {
        "remove": requests.ControlMember(member_id=member.id, action="remove"),
        "rename": requests.UpdateMember(member_id=member.id, spec=member.spec.model_copy(update={"name": "eve"})),
        "dnd": requests.SetDnd(member_id=member.id, on=True),
        "add": requests.AddMember(workspace_id=office.workspace_id, name="bob", cli="claude"),
        "clear": requests.ClearConversation(conversation_id=office.conversation("ada").id),
    }[change]
    office.events.clear()
    with office.full_disk(), pytest.raises(sqlite3.OperationalError):
        await office.call(request)
    await office.rest()
    assert (office.engine.teams.describe(office.workspace_id), office.flow("ada")) == before
    assert (office.events, ada.state.busy) == ([], True)


async def test_on_a_full_disk_a_reply_waits_nothing_is_typed_and_stop_still_stops(office):
    ada = await office.add("ada", None)
    await office.send("ada", "one")
    await office.send("ada", "two")
    with office.full_disk():
        ada.finish("kept")
        await office.until(lambda: office.member("ada").status == "needs_you")
        assert office.member("ada").detail.phrase is Phrase.CANNOT_SAVE
        await office.control("ada", "stop")
        assert (ada.state.running, len(ada.prompts)) == (False, 1)
    await office.until(lambda: office.member("ada").status == "offline")
    assert office.flow("ada") == [("ann", "one", "ada answered"), ("ada", "kept"), ("ann", "two", "ada cancelled")]


async def test_stop_does_not_wait_for_a_locked_keyring(office, monkeypatch):
    asked, unlocked = threading.Event(), threading.Event()
    monkeypatch.setattr(keyring, "get_password", lambda *_: (asked.set(), unlocked.wait(), "key")[-1])
    office.store.profiles.save(Profile(name="work", cli="claude", key_in_keyring=True))
    ada = await office.add("ada", profile="work")
    await office.until(asked.is_set)
    assert office.member("ada").status == "starting"
    await asyncio.wait_for(office.control("ada", "stop"), 30)
    waiting = [thread for thread in threading.enumerate() if thread.name == "keyring"]
    assert [thread.daemon for thread in waiting] == [True]  # or the engine could not exit
    unlocked.set()
    waiting[0].join()
    await office.rest()
    assert (office.member("ada").status, ada.launches) == ("offline", [])


async def test_a_missing_key_is_the_reason_for_not_starting(office):
    office.store.profiles.save(Profile(name="work", cli="claude", key_variable="WORK_KEY"))
    await office.add("ada", profile="work")
    reason = Phrase.CANNOT_START.code(Phrase.KEY_NOT_IN_VARIABLE.code(name="work", variable="WORK_KEY"))
    assert office.delivery(await office.send("ada", "hello")).reason == office.member("ada").detail == reason


@pytest.mark.parametrize("where", ["start", "look", "send"])
async def test_a_fault_of_ours_fails_the_message_and_the_next_one_goes(office, where, caplog):
    ada = await office.add("ada")
    await office.control("ada", "stop")
    setattr(ada, where, broken)
    first = await office.send("ada", "one")
    await office.until(lambda: office.delivery(first).state == "failed")
    assert Phrase.UNEXPECTED in str(office.delivery(first).reason)
    assert (office.member("ada").status, "ZeroDivisionError" in caplog.text) == ("offline", True)
    delattr(ada, where)
    second = await office.send("ada", "two")
    await office.until(lambda: office.delivery(second).state == "answered")


async def test_two_requests_for_one_name_make_one_member(office):
    results = await asyncio.gather(office.add("ada"), office.add("ADA"), return_exceptions=True)
    assert [isinstance(result, RefusedError) for result in results] == [False, True]
