"""The ready teams, from an empty workspace to their first job."""

import pytest
from PySide6.QtWidgets import QPushButton

from golutra_py.gui.board.dialog import TaskDialog
from golutra_py.gui.members.dialog import MemberDialog
from golutra_py.gui.members.ready_teams import members_of
from golutra_py.gui.members.team_dialog import TeamDialog
from golutra_py.protocol.merging import GetWorkspaceCommands
from golutra_py.protocol.models import CliInfo
from tests.board.real_project import make_repository
from tests.gui.driving import accept, click, dialog_of, named, refusal, texts, until, write


def clis(*found):
    def info(name, path, install):
        return CliInfo.model_construct(name=name, path=path, install=install)

    agents = [info(name, name if name in found else None, "npm install") for name in ("claude", "codex", "pi", "qwen")]
    return [*agents, info("shell", "/bin/sh", "")]


@pytest.mark.parametrize(
    ("found", "crew", "contest"),
    [
        (["codex"], "codex codex codex", "codex codex codex"),
        (["claude", "pi"], "claude claude pi", "claude pi claude"),
        (["claude", "codex", "pi", "qwen"], "claude claude codex", "claude codex pi"),
    ],
)
def test_teams_are_made_of_the_clis_that_were_found(found, crew, contest):
    assert [each.cli for each in members_of("one", clis(*found))] == found[:1]
    assert [each.cli for each in members_of("crew", clis(*found))] == crew.split()
    assert [each.cli for each in members_of("contest", clis(*found))] == contest.split()


async def choose(window, title):
    await until(window.chat.empty.teams.isVisible)
    click(named(window.chat.empty, QPushButton, title))
    dialog = await dialog_of(TeamDialog)
    for row in dialog.rows:  # the quickest to start
        row.cli.setCurrentIndex(row.cli.findData("codex"))
    return dialog


async def test_the_lead_of_a_crew_answers_the_first_message(world, windows):
    window = await windows(world)
    dialog = await choose(window, "Lead, builder and reviewer")
    assert "git repository" in await refusal(dialog)
    assert world.team().members == []

    make_repository(world)
    dialog.check.insert("make test")
    await accept(dialog=dialog)
    team = world.team()
    assert {each.name: each.spec.worktree for each in team.members} == {
        "lead": False,
        "builder": True,
        "reviewer": False,
    }
    assert world.call(GetWorkspaceCommands(workspace_id=team.workspace.id)).check == "make test"
    await until(lambda: window.chat.conversation.lead_id and not window.chat.empty.teams.isVisible())
    key = world.script("I will ask the builder.")
    write(window, key)
    await until(lambda: texts(window)[-2:] == [key, "I will ask the builder."])
    assert window.chat.transcript.history.messages[-1].author == "lead"


@pytest.mark.full
async def test_best_of_three_asks_for_the_task_that_all_three_try(world, windows):
    make_repository(world)
    window = await windows(world)
    await accept(dialog=await choose(window, "Best of three"))
    task = await dialog_of(TaskDialog)
    assert [box.text() for box in task.members.values() if box.isChecked()] == ["first", "second", "third"]


@pytest.mark.full
async def test_one_agent_is_named_after_its_cli_and_its_chat_opens(world, windows):
    window = await windows(world)
    await accept(dialog=await choose(window, "One agent"))
    await until(lambda: window.chat.header.title.text() == "codex")


@pytest.mark.slow
async def test_with_no_agent_the_command_says_how_to_get_one(window):
    assert not window.chat.empty.teams.isVisible()
    window.commands["team_crew"].trigger()
    assert (await dialog_of(MemberDialog)).isVisible()


async def test_the_board_is_offered_with_a_second_member_or_a_first_task(bare_world, window):
    offered = window.sidebar.board_button.isVisible
    bare_world.add("one", "shell")
    await until(lambda: window.mirror.members)
    assert not offered()
    bare_world.add("two", "shell")
    await until(offered)
    bare_world.control("two", "remove")
    await until(lambda: not offered())
    bare_world.run("task", "add", "Later")
    await until(offered)
    assert bare_world.team().has_tasks
