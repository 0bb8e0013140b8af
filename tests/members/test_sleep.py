"""An idle member's program is ended only when that loses nothing, and the next message resumes it."""

import asyncio

import pytest

from golutra_py.agents.observations import JobStarted, QuestionKind, ShownQuestion
from golutra_py.agents.reports import ResumeIdChanged, RunnerState
from golutra_py.protocol import requests
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.events import MemoryLow
from golutra_py.protocol.models import BackgroundJob
from golutra_py.protocol.phrases import Phrase

MINUTE, PLENTY, SHORT = 60, 40, 95


async def add_with_memory(office, name="ada"):
    runner = await office.add(name)
    runner.report(ResumeIdChanged("first"))
    await office.send(name, "hello")
    return runner


async def look(office, minutes, memory_percent=PLENTY):
    await office.engine.sleep.look(minutes * MINUTE, memory_percent)
    await office.rest()


async def test_the_next_message_resumes_a_sleeper(office):
    ada = await add_with_memory(office)
    await office.control("ada", "sleep")
    member = office.member("ada")
    assert (member.asleep, member.status, member.running, member.detail) == (
        True,
        "offline",
        False,
        Phrase.ASLEEP.code(),
    )

    assert office.delivery(await office.send("ada", "again")).state == "answered"
    assert [launch.session_id for launch in ada.launches] == [None, "first"]
    assert (office.member("ada").asleep, office.member("ada").status) == (False, "online")


async def test_a_message_that_comes_while_it_falls_asleep_is_answered(office):
    ada = await add_with_memory(office)
    stop, may_end = ada.stop, asyncio.Event()

    async def stop_slowly():
        await may_end.wait()
        await stop()

    ada.stop = stop_slowly
    falling = asyncio.create_task(office.control("ada", "sleep"))
    await office.rest()
    message = await office.send("ada", "again")
    assert office.delivery(message).state == "queued"
    may_end.set()
    await falling
    assert (office.delivery(message).state, len(ada.launches), office.member("ada").asleep) == ("answered", 2, False)


async def test_it_is_still_asleep_under_the_next_engine_and_no_longer_once_stopped(office):
    await add_with_memory(office)
    await office.control("ada", "sleep")
    await office.close()
    office.open()
    await office.rest()
    assert (office.member("ada").asleep, office.runner("ada").launches) == (True, [])
    await office.control("ada", "stop")
    await office.control("ada", "sleep")
    assert not office.member("ada").asleep


def works_in_the_background(runner):
    runner.report(JobStarted(BackgroundJob(id="w", kind="shell", description="server")))


def has_a_draft(runner):
    runner.set_state(RunnerState(running=True, obstacle=Phrase.DRAFT.code()))


def asks(runner):
    runner.set_state(
        RunnerState(running=True, question=ShownQuestion(QuestionKind.PERMISSION, "Run it?", ()), question_id="1")
    )


def works(runner):
    runner.set_state(RunnerState(running=True, busy=True))


@pytest.mark.parametrize(
    ("occupy", "reason"),
    [
        (works_in_the_background, Phrase.IN_BACKGROUND),
        (has_a_draft, Phrase.DRAFT),
        (asks, Phrase.QUESTION),
        (works, Phrase.AT_WORK),
    ],
)
async def test_a_member_with_something_to_lose_is_left_alone(office, occupy, reason):
    office.configure(sleep_after_minutes=5)
    occupy(await add_with_memory(office))
    await office.rest()
    await look(office, 0)
    await look(office, 60)
    with pytest.raises(RefusedError) as refusal:
        await office.control("ada", "sleep")
    assert (str(refusal.value), office.member("ada").running) == (f"ada cannot sleep now.\n{reason}", True)


async def test_a_member_that_has_just_ended_its_turn_is_waited_for(office):
    runner = await add_with_memory(office)
    works(runner)
    asyncio.get_running_loop().call_later(0.1, runner.set_state, RunnerState(running=True, ready=True))
    await office.control("ada", "sleep")
    assert office.member("ada").asleep


@pytest.mark.parametrize("cli", ["shell", "claude"])
async def test_a_program_that_could_not_resume_stays_awake(office, cli):
    await office.add("ada", cli=cli)
    await office.send("ada", "hello")
    with pytest.raises(RefusedError, match=Phrase.CANNOT_RESUME):
        await office.control("ada", "sleep")


async def test_idle_minutes_count_from_the_last_turn(office):
    office.configure(sleep_after_minutes=10)
    await add_with_memory(office)
    await office.add("bob")
    await look(office, 0)
    await office.send("ada", "more")
    await look(office, 9)
    assert [office.member(name).asleep for name in ("ada", "bob")] == [False, False]
    await look(office, 10)
    assert [office.member(name).asleep for name in ("ada", "bob")] == [False, True]
    await look(office, 19)
    assert office.member("ada").asleep


async def test_with_the_setting_off_nobody_sleeps_and_low_memory_is_told(office):
    def warnings():
        return sum(isinstance(event, MemoryLow) for event in office.events)

    await look(office, 0, SHORT)
    await add_with_memory(office)
    await look(office, 1)
    assert warnings() == 0
    await look(office, 1000, SHORT)
    assert (warnings(), office.member("ada").running) == (1, True)


async def test_a_sleeper_with_do_not_disturb_is_offline(office):
    await add_with_memory(office)
    await office.call(requests.SetDnd(member_id=office.member("ada").id, on=True))
    await office.control("ada", "sleep")
    assert (office.member("ada").status, office.member("ada").dnd) == ("offline", True)
