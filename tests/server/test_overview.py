"""Each workspace's counts, and what every member is at."""

import subprocess
import sys

import psutil

from golutra_py.agents.reports import RunnerState
from golutra_py.protocol.attention import ListAttention
from golutra_py.protocol.models import Status, Step
from golutra_py.protocol.overview import Counts, CountWorkspaces, ListActivities
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.requests import HideWorkspace, MarkRead, OpenWorkspace, UpdateConversation
from golutra_py.protocol.tasks import TaskSpec, TaskState
from golutra_py.terminal.memory import tree_memory


async def announced(office, **counts):
    await office.until(lambda: office.counts.get(office.workspace_id) == Counts(**counts))
    assert (await office.call(CountWorkspaces()))[office.workspace_id] == Counts(**counts)


async def test_counts_follow_a_turn_and_the_reading_of_its_reply(office, tmp_path):
    other = (await office.call(OpenWorkspace(path=str(tmp_path)))).workspace.id
    ada = await office.add("ada", None)
    await office.send("ada", "Go")
    await announced(office, working=1)
    ada.finish("Done")
    await announced(office, unread=1)
    assert (await office.call(CountWorkspaces()))[other] == Counts()

    chat_id = office.conversation("ada").id
    await office.call(UpdateConversation(conversation_id=chat_id, muted=True))
    await announced(office)
    await office.call(UpdateConversation(conversation_id=chat_id, muted=False))
    await announced(office, unread=1)
    await office.call(MarkRead(conversation_id=chat_id, up_to=office.history("ada")[-1].id))
    await announced(office)
    await office.call(HideWorkspace(workspace_id=other))
    assert list(await office.call(CountWorkspaces())) == [office.workspace_id]


async def test_the_tasks_that_are_counted_are_those_that_say_they_need_you(office):
    for state in TaskState:
        for held in (False, True):
            office.store.tasks.add(office.workspace_id, TaskSpec(title="A task"), state, held=held)
    counted = (await office.call(CountWorkspaces()))[office.workspace_id].needs_you
    listed = office.store.tasks.describe_all(office.workspace_id)
    waiting = {(task.state, task.held) for task in listed if task.needs_you}
    # In review with no attempt to accept, a task is with its pull request's reviewers.
    assert waiting == {("todo", True), ("waiting", True), ("review", True), ("failed", False), ("failed", True)}
    assert counted == len(waiting)
    assert [entry.task.id for entry in await office.call(ListAttention())] == [
        one.id for one in listed if one.needs_you
    ]


async def test_attention_lists_members_then_tasks_and_keeps_the_tasks_over_a_restart(office):
    task = office.store.tasks.add(office.workspace_id, TaskSpec(title="Parse dates"), TaskState.FAILED)
    ada = await office.add("ada")
    ada.set_state(RunnerState(running=True, obstacle=Phrase.DRAFT.code()))
    await office.send("ada", "Go")
    await announced(office, needs_you=2)
    card, failed = await office.call(ListAttention())
    assert (card.kind, card.member.name, card.text) == ("card", "ada", Phrase.DRAFT.code())
    assert (failed.kind, failed.task.title, failed.text) == ("task", "Parse dates", Phrase.TASK_FAILED.code())
    assert failed.since < card.since

    office.store.tasks.update(task.id, reason=Phrase.TASK_CONFLICTS.code())
    await office.control("ada", "remove")
    assert await office.call(ListAttention()) == [failed.model_copy(update={"text": Phrase.TASK_CONFLICTS.code()})]
    await office.close()
    office.open()
    assert [(entry.task.id, entry.since) for entry in await office.call(ListAttention())] == [(task.id, failed.since)]
    await office.call(HideWorkspace(workspace_id=office.workspace_id))
    assert await office.call(ListAttention()) == []


async def test_an_activity_names_the_message_then_the_latest_step_and_the_task(office):
    await office.add("ada", None)
    await office.add("bob")
    await office.send("ada", "Fix\nthe parser")
    ada, bob = await office.call(ListActivities())
    assert (ada.member.status, ada.doing, ada.task_id) == (Status.WORKING, "Fix the parser", None)
    assert (bob.member.status, bob.doing, bob.memory) == (Status.ONLINE, "", None)
    assert 0 <= ada.seconds <= bob.seconds

    reply_id = office.store.turns.open_for(ada.member.id).reply_id
    for position, text in enumerate(["ls", "pytest -x"]):
        step = Step(kind="tool", tool="Bash", text=text)
        office.store.database.all("INSERT INTO steps VALUES (?, ?, ?)", reply_id, position, step)
    task = office.store.tasks.add(office.workspace_id, TaskSpec(title="Parse dates"), TaskState.DOING)
    office.store.attempts.add(task.id, task.round, office.store.members.get(ada.member.id))
    ada, _ = await office.call(ListActivities())
    assert (ada.doing, ada.task_id, ada.task_title) == ("Bash pytest -x", task.id, "Parse dates")


def test_memory_is_that_of_the_whole_tree():
    child = "held = b'x' * 80_000_000; print(flush=True); input()"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    with subprocess.Popen([sys.executable, "-c", parent], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        own, sizes = psutil.Process(process.pid).memory_info().rss, tree_memory([process.pid])
        process.communicate(b"\n")
    assert own < 80_000_000 < sizes[process.pid] - own
    assert tree_memory([process.pid]) == {}
