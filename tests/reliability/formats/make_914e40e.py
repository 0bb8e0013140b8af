"""Makes `914e40e.zip`: a git project and a data folder, as that release leaves them in the middle of a day's work.

It needs the release's own engine and test rig, so run it from the root of a checkout of 914e40e:

    PYTHONPATH=. .venv/bin/python PATH/TO/make_914e40e.py

`shown.json` in the archive holds what the release answered about this data.
"""

import asyncio
import json
import os
import shutil
from pathlib import Path

from golutra_py.protocol.records import Step

from golutra_py.agents.observations import Outcome
from golutra_py.protocol import changes, requests, schedules, tasks
from tests.board.team import BoardProject
from tests.changes.desk import Desk
from tests.merging.project import LINES
from tests.rig.office import Office

ROOT = Path("/tmp/golutra-released")
LIMIT_RESETS_AT = 1_000_000_000  # in the past, whenever the data is opened
NEVER_DUE = "36500d"


async def begin_the_project(project):
    project.git("init", "--quiet", "--template=")
    project.commit("First", **{"poem": LINES, "notes": "one\r\ntwo\r\n", "old": "old\n", ".gitignore": "*.log\n"})
    await project.set_commands(
        setup="echo ready >> setup.log", check="test -e setup.log && test ! -e broken && echo fine"
    )
    for name in ("ada", "eve"):
        await project.add(name, worktree=False)
    for name in ("bob", "cy", "dan"):
        await project.add(name)


async def leave_tasks(project):
    """Cy has one task done and one in review. Dan's has failed, and its work is still in his worktree."""
    project.does("cy", {"licence": "Free.\n"}, {"manual": "Read me.\n"})
    await project.reaches(await project.add_task("Add a licence", "cy", merge=True), "done")
    await project.reaches(await project.add_task("Write the manual", "cy", body="Keep it *short*."), "review")
    project.does("dan", {"parser": "half\n", "broken": ""})
    await project.reaches(await project.add_task("Write the parser", "dan"), "failed")


async def leave_unmerged_work(project, desk):
    """Bob has committed some of his work. The user has since changed another line of the same file."""

    def work():
        project.bob.edit("poem", "line 2\n", "bob's line\n")
        project.bob.commit("Begin", committed="committed\n")
        project.bob.edit("poem", "line 10\n", "bob's later line\n")
        project.bob.write("untracked", "untracked\n")

    project.does("bob", None)
    await desk.turn(work, "bob")
    project.edit("poem", "line 19\n", "ann's line\n")
    project.commit("Move on", later="later\n")


async def leave_turns(project, desk):
    """Ada has made two turns in the user's folder. The second is undone, and the first has a draft comment."""
    project.does("ada", None, None)
    await desk.begin("ada", "Tidy up.")
    desk.write({"src/new": "新\n", "notes": "one\r\n2\r\n", "old": None})
    await desk.end("ada", "Tidied.")
    await desk.begin("ada", "Draw a logo.")
    desk.write({"logo": b"\x89\x00\xff", "later": "later, with a logo\n"})
    await desk.undo(await desk.end("ada", "Drawn."))
    await desk.call(changes.AddComment(member_id=project.office.member("ada").id, path="notes", line=2, text="Why?"))


async def leave_a_paused_chain(office):
    office.runner("ada").answers = lambda prompt: "@eve your turn"
    office.runner("eve").answers = lambda prompt: "@ada your turn"
    await office.send("#general", "@ada agree on a name")
    await office.until(lambda: any(one.state == "skipped" for one in office.history("#general")[-1].deliveries))


async def leave_a_schedule(office):
    office.runner("ada").answers = lambda prompt: "All pass."
    spec = schedules.ScheduleSpec(name="tests", to="ada", text="Run the tests.", every=NEVER_DUE)
    await office.call(schedules.AddSchedule(workspace_id=office.workspace_id, spec=spec))
    await office.call(schedules.ControlSchedule(workspace_id=office.workspace_id, name="tests", action="run"))
    await office.until(lambda: office.history("ada")[-1].text == "All pass.")


async def leave_a_usage_limit(project, desk):
    project.does("eve", None)
    await desk.begin("eve", "Translate the poem.")
    steps = [Step(kind="tool", tool="Read", text="poem", status="ok", output="line 1")]
    project.office.runner("eve").finish("I began.", Outcome.LIMIT, "Try later", steps, LIMIT_RESETS_AT)
    await project.office.rest()


async def what_is_shown(office):
    team = await office.call(requests.FindWorkspace(path=str(office.project)))

    def messages():
        return [message for chat in team.conversations for message in office.history(chat.name)]

    await office.until(lambda: not any(one.streaming or one.changes_pending for one in messages()))
    listed = await office.call(tasks.ListTasks(workspace_id=office.workspace_id))
    shown = {
        "members": team.members,
        "messages": messages(),
        "tasks": [await office.call(tasks.GetTask(task_id=task.id)) for task in listed],
        "schedules": await office.call(schedules.ListSchedules(workspace_id=office.workspace_id)),
    }
    return {kind: [one.model_dump(mode="json") for one in records] for kind, records in shown.items()}


async def work_for_a_day():
    async with Office(ROOT / "project") as office:
        office.record_changes()
        project, desk = BoardProject(office, ROOT / "home"), Desk(office)
        await begin_the_project(project)
        await leave_tasks(project)
        await leave_unmerged_work(project, desk)
        await leave_turns(project, desk)
        await leave_a_paused_chain(office)
        await leave_a_schedule(office)
        await leave_a_usage_limit(project, desk)
        (ROOT / "shown.json").write_text(json.dumps(await what_is_shown(office), indent=1))


if __name__ == "__main__":
    os.environ["GOLUTRA_HOME"] = str(ROOT / "data")
    ROOT.mkdir()
    try:
        asyncio.run(work_for_a_day())
        shutil.make_archive(Path(__file__).with_name("914e40e"), "zip", ROOT)
    finally:
        shutil.rmtree(ROOT)
