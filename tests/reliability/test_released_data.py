"""A project and a data folder that the release 914e40e left in mid-work open whole, and the work goes on.

`formats/make_914e40e.py` made them and says what they hold. These tests use only requests and git.
"""

import asyncio
import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from golutra_py.protocol import changes, merging, requests, schedules, tasks
from tests.merging.project import LINES, Tree
from tests.rig.office import Office

pytestmark = pytest.mark.slow

ARCHIVE = Path(__file__).with_name("formats") / "914e40e.zip"
MADE_IN = "/tmp/golutra-released"
ADAS_EDITS = [" M notes", " D old", "?? src/new"]  # uncommitted, in the user's folder

# The fields that must read as they did then, by the name of what holds them.
COMPARED = {
    "members": "id name cli folder spec",
    "spec": "worktree approval role",
    "messages": "id conversation_id author author_kind text notice reply_to created_at undone steps changes deliveries",
    "steps": "kind tool text status output",
    "changes": "path status added removed",
    "deliveries": "id member state reason",
    "tasks": "id title body state reason member_ids check merge created_at attempts",
    "attempts": "member state reason passed sent_back files added removed output",
    "schedules": "name to text every paused next_at runs",
    "runs": "at outcome message_id",
}


def compared(kind, shown):
    """Return the part of some JSON that is compared. Where a sentence has its code beside it, the code counts."""
    if kind not in COMPARED:
        return shown
    if isinstance(shown, list):
        return [compared(kind, one) for one in shown]
    return {name: compared(name, shown.get(f"{name}_code", shown[name])) for name in COMPARED[kind].split()}


def unpack(root):
    """Unpack the archive as if it had been made at `root` a moment ago, so that no snapshot has expired."""
    shutil.unpack_archive(ARCHIVE, root)
    links = [*root.glob("project/.git/worktrees/*/gitdir"), *root.glob("data/worktrees/*/.git")]
    for file in (*links, root / "shown.json"):
        file.write_bytes(file.read_bytes().replace(MADE_IN.encode(), root.as_posix().encode()))
    with closing(sqlite3.connect(root / "data/chat.sqlite3")) as database, database:
        for table, column in (("workspaces", "path"), ("members", "worktree")):
            database.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (MADE_IN, str(root)))
    for generation in list(root.glob("data/snapshots/*/*")):
        generation.rename(generation.with_stem(str(time.time_ns())))


class Upgraded(Tree):
    """The user's checkout, with today's engine on the release's data."""

    def __init__(self, office, home):
        super().__init__(office.project, {"PATH": "/usr/bin:/bin", "HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1"})
        self.office = office

    async def call(self, request_class, **fields):
        if "env" in request_class.model_fields:
            fields["env"] = self.env
        return await self.office.call(request_class(**fields))

    def id_of(self, name):
        return self.office.member(name).id

    def worktree(self, name):
        return Tree(self.office.member(name).folder, self.env)

    def message(self, chat, text):
        return next(one for one in reversed(self.office.history(chat)) if one.text == text)

    def changed_since(self, commit, branch="main"):
        return self.git("diff", "--name-status", commit, branch).replace("\t", " ").splitlines()

    async def task(self, title):
        listed = await self.call(tasks.ListTasks, workspace_id=self.office.workspace_id)
        return next(one for one in listed if one.title == title)

    async def reviewed(self, title):
        """Return the task once it is in review."""
        async with asyncio.timeout(30):
            while (task := await self.task(title)).state != "review":
                await asyncio.sleep(0.01)
        return task

    async def answered(self, chat, text):
        """Wait until the last message with this text has been answered."""
        await self.office.until(lambda: self.message(chat, text).deliveries[0].state == "answered")


@pytest.fixture
async def project(tmp_path, monkeypatch):
    unpack(tmp_path)
    monkeypatch.setenv("GOLUTRA_HOME", str(tmp_path / "data"))
    async with Office(tmp_path / "project") as office:
        yield Upgraded(office, tmp_path / "home")


async def test_everything_is_shown_as_the_release_showed_it(project, tmp_path):
    then = json.loads((tmp_path / "shown.json").read_bytes())
    team = await project.call(requests.FindWorkspace, path=str(project.root))
    here = {"workspace_id": team.workspace.id}
    chats = [await project.call(requests.ListMessages, conversation_id=chat.id) for chat in team.conversations]
    board = [await project.call(tasks.GetTask, task_id=one.id) for one in await project.call(tasks.ListTasks, **here)]
    now = {
        "members": team.members,
        "messages": [message for chat in chats for message in chat],
        "tasks": board,
        "schedules": await project.call(schedules.ListSchedules, **here),
    }
    for message in now["messages"]:
        message.text = message.text_or_notice  # as the commands print it
    for kind, records in now.items():
        assert compared(kind, [one.model_dump(mode="json") for one in records]) == compared(kind, then[kind])
    assert [task.state for task in board] == ["done", "review", "failed"]
    assert (await project.call(merging.GetWorkspaceCommands, **here)).setup == "echo ready >> setup.log"
    assert [one.text for one in await project.call(requests.SearchMessages, query="tidied", **here)] == ["Tidied."]
    assert project.status == ADAS_EDITS


@pytest.mark.parametrize(
    ("title", "paths"),
    [("Add a licence", ["licence"]), ("Write the manual", ["manual"]), ("Write the parser", ["broken", "parser"])],
)
async def test_an_attempts_changes_can_be_read(project, title, paths):
    scope = changes.Scope(kind="attempt", attempt_id=(await project.task(title)).attempts[0].id)
    assert [file.path for file in (await project.call(changes.ListChanges, scope=scope)).files] == paths


async def test_a_turn_is_undone(project):
    reply = project.message("ada", "Tidied.")
    assert {one.by for one in reply.changes} == {"unsure"}  # it has no step that names them
    assert (await project.call(changes.UndoTurn, message_id=reply.id)).kept == ["notes", "old", "src/new"]
    result = await project.call(changes.UndoTurn, message_id=reply.id, everything=True)
    assert (result.files, result.conflicts) == (["notes", "old", "src/new"], [])
    assert (project.read("notes"), project.read("old"), project.status) == ("one\r\ntwo\r\n", "old\n", [])
    assert project.message("ada", "Tidied.").undone


async def test_an_undone_turn_is_redone(project):
    result = await project.call(changes.UndoTurn, message_id=project.message("ada", "Drawn.").id, redo=True)
    assert (result.files, result.conflicts) == (["later", "logo"], [])
    assert ((project.root / "logo").read_bytes(), project.read("later")) == (b"\x89\x00\xff", "later, with a logo\n")
    assert not project.message("ada", "Drawn.").undone


async def test_the_task_in_review_is_accepted(project):
    before = project.head
    task = await project.call(tasks.AcceptTask, task_id=(await project.task("Write the manual")).id)
    assert (task.state, task.attempts[0].state) == ("done", "accepted")
    assert (project.subjects[0], project.git("rev-parse", "main^")) == ("Write the manual", before)
    assert project.changed_since(before) == ["A manual"]
    assert (project.read("manual"), project.status) == ("Read me.\n", ADAS_EDITS)


async def test_a_worktrees_work_is_merged_and_nothing_else(project):
    before, bob = project.head, project.id_of("bob")
    shown = await project.call(changes.ListChanges, scope=changes.Scope(kind="unmerged", member_id=bob))
    assert [file.path for file in shown.files] == ["committed", "poem", "untracked"]

    result = await project.call(merging.MergeMember, member_id=bob)
    assert (result.outcome, result.commit, result.check.output) == ("done", project.head, "fine")
    assert project.changed_since(before) == ["A committed", "M poem", "A untracked"]
    poem = LINES.replace("line 2\n", "bob's line\n").replace("line 10\n", "bob's later line\n")
    assert (project.read("poem"), project.status) == (poem.replace("line 19\n", "ann's line\n"), ADAS_EDITS)


async def test_a_retried_task_goes_on_from_its_left_over_work(project):
    before, dan = project.head, project.office.runner("dan")

    def repair(prompt):
        (project.worktree("dan").root / "broken").unlink()
        return "Repaired."

    dan.answers = repair
    await project.call(tasks.RetryTask, task_id=(await project.task("Write the parser")).id)
    task = await project.reviewed("Write the parser")
    assert "that work is still in your folder" in dan.prompts[0]
    assert (await project.call(tasks.AcceptTask, task_id=task.id)).state == "done"
    assert (project.changed_since(before), project.read("parser")) == (["A parser"], "half\n")


async def test_left_over_work_is_set_aside_for_another_task(project):
    spec = tasks.TaskSpec(title="Something else", member_ids=[project.id_of("dan")])
    await project.call(tasks.AddTask, workspace_id=project.office.workspace_id, spec=spec)
    await project.reviewed("Something else")
    branch = (await project.task("Write the parser")).attempts[0].aside_branch
    assert project.git("show", f"{branch}:parser") == "half"
    assert (project.worktree("dan").head, project.worktree("dan").status) == (project.head, [])


async def test_the_paused_chain_continues(project):
    paused = project.message("#general", "@eve your turn")
    await project.call(requests.ControlDelivery, delivery_id=paused.deliveries[0].id, action="send")
    await project.answered("#general", "@eve your turn")
    reply = project.message("#general", "ok")
    assert (reply.author, reply.reply_to) == ("eve", paused.id)


async def test_a_member_resumes_after_its_usage_limit(project):
    delivery = project.message("eve", "Translate the poem.").deliveries[0]
    await project.call(requests.ControlDelivery, delivery_id=delivery.id, action="resume_at_reset")
    await project.answered("eve", "Translate the poem.")
    [prompt] = project.office.runner("eve").prompts
    assert "The usage limit has reset." in prompt


async def test_the_draft_comment_is_sent(project):
    ada = project.id_of("ada")
    message = await project.call(changes.SendComments, member_id=ada)
    assert message.text == "Comments on your changes:\n\n`notes:2`\n```\n2\n```\nWhy?"
    await project.answered("ada", message.text)
    assert [one.sent for one in await project.call(changes.ListComments, member_id=ada)] == [True]


async def test_the_schedule_runs_again(project):
    here = {"workspace_id": project.office.workspace_id}
    schedule = await project.call(schedules.ControlSchedule, name="tests", action="run", **here)
    assert [run.outcome for run in schedule.runs] == ["sent", "sent"]
    await project.answered("ada", "Run the tests.")
    assert project.message("ada", "ok").reply_to == schedule.runs[0].message_id
