"""What a link that breaks between a request and its answer does to the request."""

import asyncio
import json
import subprocess

import pytest

from golutra_py.client import messages
from golutra_py.client.connection import Client
from golutra_py.protocol import requests
from golutra_py.protocol.errors import ConnectionLostError, EngineNotRunningError, EngineUnavailableError
from golutra_py.protocol.schedules import AddSchedule, ScheduleSpec
from golutra_py.protocol.tasks import AddTask, ListTasks, TaskSpec
from tests.gui.board.crew import Crew
from tests.rig.world import wait_for


async def lose_the_answer(far, calling, has_happened):
    """Cut the link once the engine has acted, while its answer is still on the way. Return the caller's task."""
    far.link.hold_answers()
    task = asyncio.create_task(calling)
    await asyncio.to_thread(wait_for, has_happened, "the request to arrive")
    far.link.cut()
    far.link.restore()
    return task


async def test_a_message_whose_answer_is_lost_is_sent_once_and_no_other_request_is_repeated(far, near, monkeypatch):
    world = far.world
    world.add("sh", "shell")
    chat_id = world.conversation("sh").id
    async with Client(far.host) as client:
        await client.call(requests.ListMessages(conversation_id=chat_id))
        sending = messages.send_once(client, requests.SendMessage(conversation_id=chat_id, text="echo once >>typed"))
        message = await (await lose_the_answer(far, sending, lambda: world.history("sh")))
        await messages.wait_until_settled(client, message.id)
        assert [one.id for one in world.history("sh") if one.author_kind == "user"] == [message.id]

        typed = world.project / "typed"
        keys = requests.PressKeys(member_id=world.member("sh").id, keys=["echo keys >>typed", "Enter"])
        with pytest.raises(ConnectionLostError):
            await (await lose_the_answer(far, client.call(keys), lambda: "keys" in typed.read_text()))
        await client.call(requests.ListMessages(conversation_id=chat_id))
        world.ask("sh", "echo last >>typed")
        assert typed.read_text().split() == ["once", "keys", "last"]

        far.link.down()
        monkeypatch.setattr(messages, "_FAR_PAUSES_S", (0, 0))
        with pytest.raises(EngineUnavailableError, match="may have been stored"):
            await messages.send_once(client, requests.SendMessage(conversation_id=chat_id, text="echo never"))


def test_send_waits_through_an_outage(far, near):
    world = far.world
    world.add("sh", "shell")
    text = "echo began >>typed; until [ -e go ]; do sleep 0.05; done; echo $((6 * 7))"
    command = [*near.command, "send", "sh", text, "--wait", "--check", "--json", "--workspace", far.place]
    with subprocess.Popen(command, env=near.env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as sending:
        try:
            wait_for((world.project / "typed").exists, "the command to begin")
            far.link.down()
            (world.project / "go").touch()
            world.settled(world.history("sh")[0])
            wait_for(lambda: far.link.refusals, "an attempt to connect")
            far.link.restore()
            (reply,) = json.loads(sending.communicate(timeout=100)[0])["replies"]
        finally:
            sending.kill()
    assert (sending.returncode, "42" in reply["text"]) == (0, True)
    assert (world.project / "typed").read_text() == "began\n"


@pytest.mark.full
async def test_a_task_and_a_schedule_go_on_while_the_link_is_down(far, near):
    world, gate, ticks = far.world, far.world.home / "go", far.world.home / "ticks"
    crew = Crew(world)
    ada = crew.add("ada", f"until [ -e {gate} ]; do sleep 0.05; done; echo written >notes")
    world.add("sh", "shell")
    async with Client(far.host) as client:
        task = TaskSpec(title="Write the notes", member_ids=[ada.id], merge=True)
        task_id = (await client.call(AddTask(workspace_id=ada.workspace_id, spec=task))).id
        schedule = ScheduleSpec(name="tick", to="sh", every="1s", text=f"test -e {gate} && touch {ticks}")
        await client.call(AddSchedule(workspace_id=ada.workspace_id, spec=schedule))
        far.link.down()
        await asyncio.to_thread(wait_for, lambda: not far.sessions(), "the connection's end")
        gate.touch()
        await asyncio.to_thread(world.until, lambda: ticks.exists() and crew.task(task_id).state == "done")
        far.link.restore()
        (task,) = await messages.call_repeatedly(client, ListTasks(workspace_id=ada.workspace_id))
    assert (task.state, crew.project.read("notes")) == ("done", "written\n")


@pytest.mark.full
@pytest.mark.parametrize("ending", ["crashed", "stopped"])
async def test_waiting_brings_back_a_far_engine_only_if_it_crashed(far, near, ending):
    world = far.world
    world.add("sh", "shell")
    message = world.send("sh", "touch began; sleep 600")
    wait_for((world.project / "began").exists, "the command to begin")
    async with Client(far.host) as client:
        await client.engine()
        far.link.down()
        waiting = asyncio.create_task(messages.wait_until_settled(client, message.id))
        await asyncio.to_thread(wait_for, lambda: far.link.refusals, "an attempt to connect")
        world.kill_engine() if ending == "crashed" else world.run("stop")
        far.link.restore()
        if ending == "crashed":
            await waiting
            assert world.delivery(message).state in ("failed", "uncertain")
        else:
            with pytest.raises(EngineNotRunningError):
                await waiting
            assert not (world.data / "engine.json").exists()
